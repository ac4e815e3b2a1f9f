//! Spark's types as the Polars types that give the same types in Parquet.

use polars::prelude::*;

use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Column, Notation, Table, Type};

/// The table in types that Parquet has.
pub(crate) fn storable(table: &Table) -> Result<Table> {
    let (mut fields, columns) =
        (table.fields.clone(), Vec::from_iter(table.columns().into_iter().map(with_fixed_places)));
    for (field, column) in fields.iter_mut().zip(&columns) {
        check(&column.ty).map_err(|ty| {
            Diagnostic::unsupported(format!("writing {} to Parquet", ty.sql()))
                .help(format!("cast `{}` to another type", field.name))
        })?;
        field.ty = column.ty.clone();
    }
    Ok(Table::new(fields, &columns, table.height()))
}

pub(super) fn schema(table: &Table) -> PolarsResult<Schema> {
    let named = |(field, column): (&crate::value::Field, Column)| {
        Ok(Field::new(field.name.as_str().into(), series(column.series(), &column.ty)?.dtype().clone()))
    };
    table.fields.iter().zip(table.columns()).map(named).collect()
}

/// MySQL's quotients as decimals, if they fit.
fn with_fixed_places(column: Column) -> Column {
    let ty = column.ty.as_stored();
    if ty == column.ty {
        return column;
    }
    let values: Option<Vec<_>> =
        column.values().map(|value| Notation::MySql.cast(&value, &column.ty, &ty).ok()).collect();
    values.map_or(column, |values| Column::from_values(&ty, &values))
}

/// Spark would read an interval back as a plain number and a map as an array, and has no Parquet type for a bare NULL.
fn check(ty: &Type) -> Result<(), &Type> {
    match ty {
        Type::Void | Type::Interval(..) | Type::Map(_) | Type::Numeric(_) | Type::Time | Type::Period => Err(ty),
        Type::Array(element) => check(&element.ty),
        Type::Struct(fields)
            if fields.is_empty() || !itertools::Itertools::all_unique(&mut fields.iter().map(|field| &field.name)) =>
        {
            Err(ty)
        }
        Type::Struct(fields) => fields.iter().try_for_each(|field| check(&field.ty)),
        _ => Ok(()),
    }
}

pub(super) fn series(stored: &Series, ty: &Type) -> PolarsResult<Series> {
    let moments = |zone| Ok(stored.i64()?.clone().into_datetime(TimeUnit::Microseconds, zone).into_series());
    match ty {
        Type::TinyInt => stored.cast(&DataType::Int8),
        Type::SmallInt => stored.cast(&DataType::Int16),
        Type::Int => stored.cast(&DataType::Int32),
        Type::Float => stored.cast(&DataType::Float32),
        Type::Date => stored.cast(&DataType::Int32)?.cast(&DataType::Date),
        Type::Timestamp => moments(Some(TimeZone::UTC)),
        Type::TimestampNtz => moments(None),
        Type::Decimal(precision, scale) => {
            Ok(stored.i128()?.clone().into_decimal_unchecked((*precision).into(), (*scale).into()).into_series())
        }
        Type::Array(element) => Ok(stored.list()?.apply_to_inner(&|items| series(&items, &element.ty))?.into_series()),
        Type::Struct(fields) => {
            let named = |(part, field): (&Series, &crate::value::Field)| {
                Ok(series(part, &field.ty)?.with_name(field.name.as_str().into()))
            };
            let parts = stored.struct_()?.fields_as_series();
            let parts: Vec<Series> = parts.iter().zip(fields.iter()).map(named).collect::<PolarsResult<_>>()?;
            let rows = StructChunked::from_series(PlSmallStr::EMPTY, stored.len(), parts.iter())?;
            Ok(rows.with_outer_validity(stored.rechunk_validity()).into_series())
        }
        _ => Ok(stored.clone()),
    }
}
