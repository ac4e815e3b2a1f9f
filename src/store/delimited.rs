//! CSV and TSV files with a header line.

use std::path::Path;

use polars::prelude::{CsvReadOptions, SerReader};
use rayon::prelude::*;

use super::unreadable;
use crate::diagnostic::Result;
use crate::value::{Column, Field, Table, Type, cast, datetime};

/// Every cell is read as text first, so that a column's type is decided by all its rows.
pub fn read(path: &Path, separator: u8) -> Result<Table> {
    let options = CsvReadOptions::default()
        .with_infer_schema_length(Some(0))
        .map_parse_options(|options| options.with_separator(separator));
    let file = std::fs::File::open(path).map_err(|error| unreadable(path, error).help("check the path"))?;
    let frame = options.into_reader_with_file_handle(file).finish().map_err(|error| {
        let reason = error.to_string();
        unreadable(path, reason.lines().next().unwrap_or_default())
            .help("give UTF-8 text with a header line, and as many cells in each row")
    })?;
    let texts =
        frame.columns().par_iter().map(|column| Column::new(Type::String, column.as_materialized_series().clone()));
    let columns: Vec<Column> = texts.map(typed).collect();
    let fields =
        frame.columns().iter().zip(&columns).map(|(named, column)| Field::new(named.name().trim(), column.ty.clone()));
    Ok(Table::new(fields.collect(), &columns, frame.height()))
}

/// The column in the first type that reads all its cells, as Spark's `inferSchema` chooses.
fn typed(texts: Column) -> Column {
    if texts.series().null_count() == texts.len() {
        return texts;
    }
    let read_as = |ty: &Type| {
        let batch = |start: usize| {
            let cell = |row: usize| {
                let text = texts.get(row);
                (text.is_null() || looks_like(text.text(), ty))
                    .then(|| cast::cast(&text, &Type::String, ty).ok())
                    .flatten()
            };
            Some(Column::from_values(
                ty,
                &(start..texts.len().min(start + BATCH)).map(cell).collect::<Option<Vec<_>>>()?,
            ))
        };
        Some(Column::concat(ty, &(0..texts.len()).step_by(BATCH).map(batch).collect::<Option<Vec<_>>>()?))
    };
    const BATCH: usize = 1 << 16;
    [Type::Int, Type::BigInt, Type::Double, Type::Boolean, Type::Date, Type::Timestamp]
        .iter()
        .find_map(read_as)
        .unwrap_or(texts)
}

/// A cast reads more than we should guess: `007` is an identifier, `1d` is no number, and `2026` is no date.
fn looks_like(text: &str, ty: &Type) -> bool {
    let digits = text.trim().trim_start_matches(['-', '+']).as_bytes();
    let padded = matches!(digits, [b'0', b'0'..=b'9', ..]);
    match ty {
        Type::Boolean => ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text.trim())),
        Type::Date => text.trim().len() == 10 && text.matches('-').count() == 2,
        Type::Timestamp => text.trim().get(..10).and_then(datetime::parse_date).is_some(),
        // A whole number too long for a BIGINT would lose digits.
        Type::Double => {
            !padded
                && text.trim().parse::<f64>().is_ok()
                && (digits.len() < 19 || !digits.iter().all(u8::is_ascii_digit))
        }
        _ => !padded,
    }
}
