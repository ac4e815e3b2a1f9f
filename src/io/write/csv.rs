//! A table as CSV that reads back as it was. `spark/driver.py` has Spark write the same.
//!
//! The csv crate cannot quote one cell and not another, and here the quotes tell `""` and `"NULL"` from NULL.

use std::io::{self, Write};

use itertools::Itertools;
use polars_arrow::bitmap::Bitmap;

use super::write_batches;
use crate::io::import::{NULLS, TOTALS};
use crate::parallel;
use crate::value::{Column, Table, plain, print};

/// NULL is an empty cell. Unless `raw`, text that a spreadsheet would run as a formula gets a `'` before it.
pub(crate) fn write_csv(table: &Table, raw: bool, out: &mut dyn Write) -> io::Result<()> {
    let name = |name| quoted(guarded(name, raw), false, table.fields.len());
    writeln!(out, "{}", table.fields.iter().map(|field| name(field.name.clone())).join(","))?;
    write_csv_rows(table, raw, out)
}

pub(crate) fn write_csv_rows(table: &Table, raw: bool, out: &mut dyn Write) -> io::Result<()> {
    write_batches(table, out, |batch, _, bytes| {
        let columns = batch.columns();
        let writers = columns
            .iter()
            .zip(&table.fields)
            .map(|(column, field)| writer(column, &field.name, raw, columns.len()))
            .collect_vec();
        let valid = columns.iter().map(Column::validity).collect_vec();
        for row in 0..batch.height() {
            let is_null = |valid: &Option<&Bitmap>| valid.is_some_and(|valid| !valid.get_bit(row));
            // Readers pass over a row of nothing.
            if valid.iter().all(is_null) {
                bytes.extend(b"NULL");
            }
            for (at, (write, valid)) in writers.iter().zip(&valid).enumerate() {
                if at > 0 {
                    bytes.push(b',');
                }
                if !is_null(valid) {
                    write(row, bytes);
                }
            }
            bytes.push(b'\n');
        }
        Ok(())
    })
}

/// Adds the cell of a row that is not NULL.
type CellWriter<'a> = Box<dyn Fn(usize, &mut Vec<u8>) + 'a>;

fn writer<'a>(column: &'a Column, name: &'a str, raw: bool, width: usize) -> CellWriter<'a> {
    let any = move |row: usize, bytes: &mut Vec<u8>| {
        bytes.extend(quoted(print::cell(&column.get(row), &column.ty), false, width).as_bytes())
    };
    match plain::writer(column) {
        Some(plain) => Box::new(move |row, bytes| plain(row, bytes).unwrap_or_else(|| any(row, bytes))),
        None if column.ty.is_text() => {
            let texts = column.texts();
            Box::new(move |row, bytes| {
                let text = texts.value(row);
                let is_special = text == name || has_meaning(text);
                let has_word_ends = [text.bytes().next(), text.bytes().last()]
                    .iter()
                    .all(|end| end.is_some_and(|end| end.is_ascii_alphanumeric()));
                let has_mark = text.bytes().fold(false, |found, c| found | (c == b',') | (c == b'"') | (c < b' '));
                match has_word_ends && !has_mark && !is_special && width > 1 {
                    true => bytes.extend(text.as_bytes()),
                    false => bytes.extend(quoted(guarded(text.to_owned(), raw), is_special, width).as_bytes()),
                }
            })
        }
        None => Box::new(any),
    }
}

/// Whether the reader would take this text, without quotes, for NULL or for the label of a row of totals.
fn has_meaning(text: &str) -> bool {
    let bare = text.trim_end_matches(':');
    bare.len() <= "grand total".len()
        && (NULLS.contains(&text) || TOTALS.iter().any(|label| label.eq_ignore_ascii_case(bare)))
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
    let has_formula = |column: &Column| {
        let in_block = |rows| {
            // A view starts with the first bytes of its text, which nearly always settle it.
            let block = column.slice(rows);
            block.texts().views().iter().enumerate().any(|(row, view)| {
                !view.prefix.to_le_bytes()[0].is_ascii_alphanumeric()
                    && !block.is_null(row)
                    && is_formula(block.texts().value(row))
            })
        };
        parallel::map(parallel::blocks(column.len()), in_block).contains(&true)
    };
    let is_guarded = |column: &Column| column.ty.is_text() && has_formula(column.stock()) && has_formula(column);
    table.columns().iter().position(is_guarded).map(|at| table.fields[at].name.as_str())
}
