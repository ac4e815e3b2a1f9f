//! Polars' types and series as Spark's.

use polars::prelude::*;

use super::calendar::Calendar;
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Column, Storage, Type, Value};

/// The type of a value that is no list and no struct, and which Polars reads as `dtype`.
pub(crate) fn spark_type(dtype: &DataType) -> Option<Type> {
    Some(match dtype {
        DataType::Null => Type::Void,
        DataType::Boolean => Type::Boolean,
        DataType::Int8 => Type::TinyInt,
        DataType::Int16 | DataType::UInt8 => Type::SmallInt,
        DataType::Int32 | DataType::UInt16 => Type::Int,
        DataType::Int64 | DataType::UInt32 => Type::BigInt,
        DataType::UInt64 => Type::Decimal(20, 0),
        DataType::Float32 => Type::Float,
        DataType::Float64 => Type::Double,
        DataType::Decimal(precision, scale) => Type::Decimal(*precision as u8, *scale as u8),
        DataType::String => Type::String,
        DataType::Date => Type::Date,
        DataType::Datetime(TimeUnit::Nanoseconds, _) | DataType::Datetime(_, Some(_)) => Type::Timestamp,
        DataType::Datetime(_, None) => Type::TimestampNtz,
        DataType::Duration(_) => Type::DAY_TIME,
        _ => return None,
    })
}

pub(super) fn column(series: &Series, ty: &Type, calendar: Calendar) -> Result<Column> {
    let stored = match (series.dtype(), ty) {
        (DataType::Datetime(unit, _) | DataType::Duration(unit), _) => {
            let counts = series.to_physical_repr().i64()?.clone();
            match unit {
                TimeUnit::Nanoseconds if counts.iter().flatten().any(|nanos| nanos % 1000 != 0) => {
                    let construct = format!("times finer than a microsecond, as in `{}`", series.name());
                    return Err(Diagnostic::unsupported(construct)
                        .help("round them to microseconds before you save the file, or save them as whole numbers"));
                }
                TimeUnit::Nanoseconds => counts.apply_values(|nanos| nanos / 1000),
                TimeUnit::Microseconds => counts,
                TimeUnit::Milliseconds => counts.apply_values(|millis| millis.saturating_mul(1000)),
            }
            .into_series()
        }
        (_, Type::Map(_)) => column(series, &ty.as_entries(), calendar)?.series().clone(),
        (_, Type::Array(element)) => {
            let list = |row: usize| {
                let Some(items) = series.list()?.get_as_series(row) else { return Ok(Value::Null) };
                Ok(column(&items, &element.ty, calendar)?.values().collect::<Vec<_>>().into())
            };
            return Ok(Column::from_values(ty, &(0..series.len()).map(list).collect::<Result<Vec<Value>>>()?));
        }
        (_, Type::Struct(fields)) => {
            let parts = series.struct_()?.fields_as_series();
            let parts = parts.iter().zip(fields.iter()).map(|(part, field)| column(part, &field.ty, calendar));
            let (parts, present) = (parts.collect::<Result<Vec<Column>>>()?, series.is_not_null());
            let values = |row: usize| parts.iter().map(|part| part.get(row)).collect::<Vec<_>>();
            let row = |row: usize| (present.get(row) == Some(true)).then(|| values(row)).into();
            return Ok(Column::from_values(ty, &(0..series.len()).map(row).collect::<Vec<Value>>()));
        }
        (_, Type::String) => series.cast(&DataType::String)?,
        _ => series.to_physical_repr().cast(&match ty.storage() {
            Storage::Bool => DataType::Boolean,
            Storage::Double => DataType::Float64,
            Storage::Decimal => DataType::Int128,
            _ => DataType::Int64,
        })?,
    };
    let column = Column::new(ty.clone(), stored);
    if !calendar.moves(ty) {
        return Ok(column);
    }
    let rebased = |(row, count): (usize, &i64)| if column.is_null(row) { Ok(0) } else { calendar.rebase(*count, ty) };
    let counts = column.ints().iter().enumerate().map(rebased).collect::<Result<_>>()?;
    Ok(Column::from_ints(ty, counts, column.validity().cloned()))
}
