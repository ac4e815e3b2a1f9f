//! Tables as JSON, CSV, Parquet and Markdown.

pub(crate) mod client;
pub(crate) mod csv;
mod json;
mod parquet;
pub(crate) mod to_polars;

use std::io::{self, Write};

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, ErrorKind, Result, printable};
use crate::parallel;
use crate::value::{Field, Table, Value, print};

pub(crate) use csv::{column_with_formula, write_csv, write_csv_rows};
pub(crate) use json::{json_table, json_value, write_json, write_json_lines};
pub(crate) use parquet::{ROW_GROUP_ROWS, row_groups, write_parquet};

/// How many rows a core writes out at a time.
const BATCH_ROWS: usize = 1 << 12;

/// All cores spell rows while this thread writes, and only a few batches are held at a time. `spell` is also told
/// where its batch starts.
pub(super) fn write_batches(
    table: &Table,
    out: &mut dyn Write,
    spell: impl Fn(&Table, usize, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let height = table.height();
    let batch = |start: &usize| {
        let mut bytes = Vec::with_capacity(64 * BATCH_ROWS.min(height));
        spell(&table.slice(*start..height.min(start + BATCH_ROWS)), *start, &mut bytes).map(|()| bytes)
    };
    if height <= BATCH_ROWS {
        return out.write_all(&batch(&0)?);
    }
    let (starts, (sender, spelt)) = ((0..height).step_by(BATCH_ROWS).collect_vec(), std::sync::mpsc::sync_channel(1));
    std::thread::scope(|scope| {
        let speller = move || starts.chunks(16).try_for_each(|starts| sender.send(parallel::map(starts, batch))).ok();
        std::thread::Builder::new().stack_size(parallel::STACK_BYTES).spawn_scoped(scope, speller)?;
        spelt.into_iter().flatten().try_for_each(|bytes| out.write_all(&bytes?))
    })
}

/// Where columns are found by name, two cannot have the same.
pub(crate) fn check_names(table: &Table) -> Result<()> {
    table.fields.iter().duplicates_by(|field| field.name.to_lowercase()).next().map_or(Ok(()), |twice| {
        Err(Diagnostic::new(format!("this kind of file cannot have two columns `{}`", twice.name))
            .help("give one of them another name")
            .kind(ErrorKind::DuplicateColumn))
    })
}

pub(crate) fn write_markdown(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let cells =
        |row: Vec<Value>| row.iter().zip(&table.fields).map(|(value, field)| print::cell(value, &field.ty)).collect();
    markdown_table(&table.fields, table.rows().map(cells)).try_for_each(|line| writeln!(out, "{line}"))
}

/// Its lines.
pub(crate) fn markdown_table(
    fields: &[Field],
    rows: impl Iterator<Item = Vec<String>>,
) -> impl Iterator<Item = String> {
    let line = |cells: Vec<String>| format!("| {} |", cells.iter().map(|cell| markdown_text(cell)).join(" | "));
    let rule = fields.iter().map(|field| if field.ty.is_numeric() { "---:" } else { "---" }).join("|");
    let names = line(fields.iter().map(|field| field.name.clone()).collect());
    [names, format!("|{rule}|")].into_iter().chain(rows.map(line))
}

/// Text that Markdown shows as it is, also in a table's cell.
pub(crate) fn markdown_text(text: &str) -> String {
    let characters = printable(text).chars().collect_vec();
    let escaped = |(at, c): (usize, &char)| {
        // An underscore inside a word, as in `sale_date`, means nothing.
        let is_letter = |at: usize| characters.get(at).is_some_and(|c| c.is_alphanumeric());
        let inside_word = at > 0 && is_letter(at - 1) && is_letter(at + 1);
        if "\\`*[]<>|&~$".contains(*c) || (*c == '_' && !inside_word) { format!("\\{c}") } else { c.to_string() }
    };
    characters.iter().enumerate().map(escaped).collect()
}
