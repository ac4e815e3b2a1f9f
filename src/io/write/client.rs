//! A table as the clients of PostgreSQL and MySQL show it, and its cells in JSON.

use itertools::Itertools;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::json_value;
use crate::diagnostic::printable;
use crate::value::show::pad;
use crate::value::{Notation, Table, Type, Value};

/// A number that JSON can hold is one, and all else is the engine's own text.
pub(crate) fn json_cell(value: &Value, ty: &Type, notation: Notation) -> serde_json::Value {
    match (value, ty) {
        _ if notation == Notation::Spark || value.is_null() => json_value(value, ty),
        (Value::Bool(truth), _) if notation == Notation::MySql => json!(u8::from(*truth)),
        (Value::Bool(truth), _) => json!(truth),
        (Value::List(items), Type::Array(item)) => items.iter().map(|own| json_cell(own, &item.ty, notation)).collect(),
        _ => {
            let text = notation.print(value, ty);
            let number = match value {
                Value::Double(_) => text.parse().ok().and_then(serde_json::Number::from_f64),
                _ => text.parse().ok().filter(|_| ty.is_integer() || ty.is_unsigned()),
            };
            number.map_or(json!(text), serde_json::Value::Number)
        }
    }
}

/// psql's grid or mysql's box. NULL is spelt out in both, since psql's blank hides what a lesson is about.
pub(crate) fn grid(table: &Table, notation: Notation) -> String {
    let cell = |(value, ty): (&Value, &Type)| match value {
        Value::Null => "NULL".to_owned(),
        value => printable(&notation.print(value, ty)),
    };
    let types = || table.fields.iter().map(|field| &field.ty);
    let rows = table.rows().map(|row| row.iter().zip(types()).map(cell).collect_vec()).collect_vec();
    let names = table.fields.iter().map(|field| printable(&field.name)).collect_vec();
    let width = |at: usize| rows.iter().chain([&names]).map(|row| row[at].width()).max().unwrap_or_default();
    let widths = (0..names.len()).map(width).collect_vec();
    let line = |cells: &[String], aligned: bool| {
        let cells = cells.iter().zip(&widths).zip(types());
        cells.map(|((cell, width), ty)| pad(cell, *width, aligned && ty.is_numeric())).join(" | ")
    };
    let rule = widths.iter().map(|width| "-".repeat(width + 2)).join("+");
    if notation == Notation::MySql {
        let body = rows.iter().map(|row| format!("| {} |\n", line(row, true))).join("");
        return format!("+{rule}+\n| {} |\n+{rule}+\n{body}+{rule}+\n\n", line(&names, false));
    }
    let body = rows.iter().map(|row| format!(" {}\n", line(row, true).trim_end())).join("");
    let count = if rows.len() == 1 { "1 row".to_owned() } else { format!("{} rows", rows.len()) };
    format!(" {}\n{rule}\n{body}({count})\n\n", line(&names, false).trim_end())
}
