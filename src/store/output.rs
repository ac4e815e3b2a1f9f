//! Tables as JSON, CSV and Markdown.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use crate::diagnostic::printable;
use crate::value::datetime::SECOND;
use crate::value::{Table, Type, Value, print};

/// A cell in the form that the command-line contract gives.
pub fn json_value(value: &Value, ty: &Type) -> serde_json::Value {
    match (value, ty) {
        (Value::Null, _) => json!(null),
        (Value::Bool(truth), _) => json!(truth),
        (Value::Int(number), _) if ty.is_integer() => json!(number),
        (Value::Int(micros), Type::Interval(..)) if !ty.is_year_month() => json!(*micros as f64 / SECOND as f64),
        (Value::Double(number), _) if number.is_finite() => json!(number),
        (Value::List(items), Type::Array(element)) => items.iter().map(|item| json_value(item, &element.ty)).collect(),
        (Value::List(items), Type::Struct(fields)) => {
            items.iter().zip(fields.iter()).map(|(item, field)| json_value(item, &field.ty)).collect()
        }
        _ => json!(print::cell(value, ty)),
    }
}

/// One line: `{"columns":[...],"rows":[...]}`. It is written row by row, so a large table is never held twice.
pub fn write_json(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let columns: serde_json::Value =
        table.fields.iter().map(|field| json!({"name": field.name, "type": field.ty.to_string()})).collect();
    write!(out, "{{\"columns\":{columns},\"rows\":[")?;
    for (at, row) in table.rows().enumerate() {
        let cells: serde_json::Value =
            row.iter().zip(&table.fields).map(|(value, field)| json_value(value, &field.ty)).collect();
        write!(out, "{}{cells}", if at == 0 { "" } else { "," })?;
    }
    writeln!(out, "]}}")
}

/// NULL is an empty cell. Unless `raw`, text that a spreadsheet would run as a formula gets a `'` before it.
pub fn write_csv(table: &Table, raw: bool, out: &mut dyn Write) -> io::Result<()> {
    let guarded = |text: &str| {
        if !raw && text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.to_owned() }
    };
    let mut writer = csv::Writer::from_writer(out);
    let unwrapped = |error: csv::Error| {
        if let csv::ErrorKind::Io(error) = error.into_kind() { error } else { io::ErrorKind::InvalidData.into() }
    };
    writer.write_record(table.fields.iter().map(|field| guarded(&field.name))).map_err(unwrapped)?;
    for row in table.rows() {
        let cells = row.iter().zip(&table.fields).map(|(value, field)| match value {
            Value::Null => String::new(),
            Value::Text(text) => guarded(text),
            _ => print::cell(value, &field.ty),
        });
        writer.write_record(cells).map_err(unwrapped)?;
    }
    writer.flush()
}

pub fn write_markdown(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "| {} |", table.fields.iter().map(|field| markdown_text(&field.name)).join(" | "))?;
    writeln!(
        out,
        "|{}|",
        table.fields.iter().map(|field| if field.ty.is_numeric() { "---:" } else { "---" }).join("|")
    )?;
    for row in table.rows() {
        writeln!(
            out,
            "| {} |",
            row.iter()
                .zip(&table.fields)
                .map(|(value, field)| markdown_text(&print::cell(value, &field.ty)))
                .join(" | ")
        )?;
    }
    Ok(())
}

/// Text that Markdown shows as it is, also in a table's cell.
pub fn markdown_text(text: &str) -> String {
    let characters = printable(text).chars().collect_vec();
    let escaped = |(at, c): (usize, &char)| {
        // An underscore inside a word, as in `sale_date`, means nothing.
        let inside_word = at > 0
            && characters[at - 1].is_alphanumeric()
            && characters.get(at + 1).is_some_and(|next| next.is_alphanumeric());
        if "\\`*[]<>|&~$".contains(*c) || (*c == '_' && !inside_word) { format!("\\{c}") } else { c.to_string() }
    };
    characters.iter().enumerate().map(escaped).collect()
}
