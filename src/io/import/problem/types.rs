//! The types that the sites declare, and a column read in its type.

use super::super::grid::Grid;
use super::super::{Reading, number, typing};
use super::blocks::Row;
use crate::diagnostic::Result;
use crate::io::cells::Cell;
use crate::plan::same_name;
use crate::value::{Column, Notation, Type, Value};

pub(super) const NULLS: [&str; 7] = ["null", "NULL", "Null", "None", "NaN", "NaT", "<NA>"];

/// A decimal with no size has a precision of 0 here.
fn declared(text: &str) -> Option<Type> {
    let text = text.to_lowercase();
    let (name, size) = text.split_once(['(', '[']).unwrap_or((&text, ""));
    let sizes: Vec<u8> = size.split([',', ')']).filter_map(|number| number.trim().parse().ok()).collect();
    Some(match name.trim().trim_end_matches(" unsigned") {
        "int" | "integer" | "smallint" | "tinyint" | "serial" | "int4" | "int32" => Type::Int,
        "bigint" | "long" | "int8" | "int64" => Type::BigInt,
        "decimal" | "numeric" | "number" | "money" => match sizes[..] {
            [precision @ 1..=38, scale] if scale <= precision => Type::Decimal(precision, scale),
            _ => Type::Decimal(0, 0),
        },
        "float" | "double" | "real" | "double precision" | "float8" | "float64" => Type::Double,
        "varchar" | "char" | "text" | "string" | "str" | "object" | "enum" | "character varying" | "character"
        | "uuid" => Type::String,
        "bool" | "boolean" => Type::Boolean,
        "date" => Type::Date,
        "datetime" | "datetime64" | "timestamp" | "timestamp without time zone" => Type::Timestamp,
        "time" | "time without time zone" => Type::Time,
        _ => return None,
    })
}

pub(super) fn is_type(text: &str) -> bool {
    declared(text).is_some()
}

/// The decimal that holds these cells, if they are all numbers.
fn decimal<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Type> {
    let places = |cell: &str| {
        let amount = number::without_unit(cell, number::unit(cell).unwrap_or_default());
        u8::try_from(number::digits(&number::plain(&amount, number::Mark::Point)?)?.1.len()).ok()
    };
    let mut values = cells.filter(|cell| !cell.is_empty() && !NULLS.contains(cell));
    let scale = values.try_fold(0, |scale, cell| Some(places(cell)?.max(scale)))?;
    (scale <= 20).then(|| Type::Decimal(18 + scale, scale))
}

/// Column `at` of `rows`, in the type that the page declares for it, if its cells have that type.
pub(super) fn column(rows: &[Row], at: usize, type_name: Option<&str>, reading: &mut Reading) -> Result<Column> {
    let (name, rows) = (&rows[0].1[at], &rows[1..]);
    let cells = || rows.iter().map(|(_, cells)| cells[at].as_str());
    let read = |ty: Option<Type>| {
        let mut options = reading.options.clone();
        (options.types, options.keep_names) = (ty.into_iter().map(|ty| (name.clone(), ty)).collect(), true);
        options.nulls.extend(NULLS.map(str::to_owned));
        let mut grid = Grid::new(vec![name.clone()]);
        rows.iter().zip(cells()).for_each(|((line, _), cell)| grid.push(*line, [Cell::from(cell)].into_iter()));
        let mut own = Reading::new(reading.name.clone(), &options, reading.cancel);
        typing::table(grid, Vec::new(), &mut own).map(|table| (table.column(0), own.notes))
    };
    if let Some((_, ty)) = reading.options.types.iter().find(|(column, _)| same_name(column, name)) {
        return Ok(read(Some(ty.clone()))?.0);
    }
    let exact = decimal(cells());
    let as_declared = match type_name.and_then(declared) {
        Some(Type::Decimal(0, _)) => exact.clone().and_then(|ty| read(Some(ty)).ok()),
        // A cell with more places than its type would be rounded.
        Some(ty @ Type::Decimal(..)) if exact.as_ref().is_some_and(|exact| exact.scale() > ty.scale()) => None,
        Some(Type::Time) => read(Some(Type::String)).ok().and_then(|(texts, notes)| Some((times(&texts)?, notes))),
        Some(Type::Int) => read(Some(Type::Int)).or_else(|_| read(Some(Type::BigInt))).ok(),
        ty => ty.and_then(|ty| read(Some(ty)).ok()),
    };
    if let Some((column, _)) = as_declared {
        if type_name.is_some_and(|ty| ty.to_lowercase().starts_with("enum")) {
            reading.note(format!("`{name}` is an enum, and sorts here as text"));
        }
        return Ok(column);
    }
    // PostgreSQL rounds only decimals to so many places.
    let (column, notes) = read(exact.filter(|ty| ty.scale() > 0))?;
    reading.notes.extend(notes);
    if let Some(declared) = type_name {
        reading.note(format!("`{name}` is declared as {declared}, and is read as {}", column.ty));
    }
    Ok(column)
}

fn times(texts: &Column) -> Option<Column> {
    let time = |text: Value| Notation::MySql.cast(&text, &Type::String, &Type::Time).ok();
    Some(Column::from_values(&Type::Time, &texts.values().map(time).collect::<Option<Vec<_>>>()?))
}
