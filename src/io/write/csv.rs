//! A table as CSV that reads back as it was. `spark/driver.py` has Spark write the same.
//!
//! The csv crate cannot quote one cell and not another, and here the quotes tell `""` and `"NULL"` from NULL.

use std::io::{self, Write};

use itertools::Itertools;

use super::write_batches;
use crate::io::import::{NULLS, TOTALS};
use crate::value::{Table, Value, print};

/// NULL is an empty cell. Unless `raw`, text that a spreadsheet would run as a formula gets a `'` before it.
pub(crate) fn write_csv(table: &Table, raw: bool, out: &mut dyn Write) -> io::Result<()> {
    let name = |name| quoted(guarded(name, raw), false, table.fields.len());
    writeln!(out, "{}", table.fields.iter().map(|field| name(field.name.clone())).join(","))?;
    write_csv_rows(table, raw, out)
}

pub(crate) fn write_csv_rows(table: &Table, raw: bool, out: &mut dyn Write) -> io::Result<()> {
    let columns = table.columns();
    write_batches(table.height(), out, |rows, bytes| {
        for row in rows {
            // Readers pass over a row of nothing.
            if columns.iter().all(|column| column.is_null(row)) {
                bytes.extend(b"NULL");
            }
            for (at, (column, field)) in columns.iter().zip(&table.fields).enumerate() {
                bytes.extend((at > 0).then_some(b','));
                let cell = match column.get(row) {
                    Value::Null => continue,
                    Value::Text(text) if column.ty.is_text() => {
                        let is_special = text == field.name || has_meaning(&text);
                        quoted(guarded(text, raw), is_special, columns.len())
                    }
                    value => quoted(print::cell(&value, &column.ty), false, columns.len()),
                };
                bytes.extend(cell.as_bytes());
            }
            bytes.push(b'\n');
        }
        Ok(())
    })
}

/// Whether the reader would take this text, without quotes, for NULL or for the label of a row of totals.
fn has_meaning(text: &str) -> bool {
    NULLS.contains(&text) || TOTALS.iter().any(|label| label.eq_ignore_ascii_case(text.trim_end_matches(':')))
}

/// In a table of one column, nothing else shows that the separator is the comma.
fn quoted(text: String, is_special: bool, width: usize) -> String {
    let marks: &[u8] = if width == 1 { b",\"\r\n;|\t(" } else { b",\"\r\n" };
    let is_plain = !text.is_empty() && text.trim().len() == text.len() && !text.bytes().any(|c| marks.contains(&c));
    if is_plain && !is_special { text } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

fn guarded(text: String, raw: bool) -> String {
    if is_formula(&text) && !raw { format!("'{text}") } else { text }
}

/// The first column in which [`write_csv`] has a cell to guard.
pub(crate) fn column_with_formula(table: &Table) -> Option<&str> {
    let has_formula =
        |at: &usize| table.fields[*at].ty.is_text() && table.column(*at).texts().non_null_values_iter().any(is_formula);
    (0..table.fields.len()).find(has_formula).map(|at| table.fields[at].name.as_str())
}
