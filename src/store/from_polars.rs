//! Polars' types and series as Spark's.

use polars::prelude::*;

use crate::diagnostic::Result;
use crate::value::{Column, Field, Storage, Type, Value};

/// The type that Spark gives a Parquet column which Polars reads as `dtype`.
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
        DataType::String | DataType::Categorical(..) | DataType::Enum(..) => Type::String,
        DataType::Date => Type::Date,
        // Spark's own timestamps are written as INT96, which Polars reads as nanoseconds without a zone.
        DataType::Datetime(TimeUnit::Nanoseconds, _) | DataType::Datetime(_, Some(_)) => Type::Timestamp,
        DataType::Datetime(_, None) => Type::TimestampNtz,
        DataType::Duration(_) => Type::DAY_TIME,
        DataType::List(element) => Type::array(spark_type(element)?, true),
        DataType::Struct(fields) => Type::Struct(
            fields
                .iter()
                .map(|field| Some(Field::new(field.name.as_str(), spark_type(&field.dtype)?)))
                .collect::<Option<_>>()?,
        ),
        _ => return None,
    })
}

/// `series`, whose [`spark_type`] is `ty`.
pub(crate) fn column(series: &Series, ty: &Type) -> Result<Column> {
    let stored = match (series.dtype(), ty) {
        (DataType::Datetime(unit, _) | DataType::Duration(unit), _) => {
            let counts = series.to_physical_repr().i64()?.clone();
            match unit {
                TimeUnit::Nanoseconds => counts.apply_values(|nanos| nanos.div_euclid(1000)),
                TimeUnit::Microseconds => counts,
                TimeUnit::Milliseconds => counts.apply_values(|millis| millis.saturating_mul(1000)),
            }
            .into_series()
        }
        (_, Type::Map(_)) => column(series, &ty.as_entries())?.series().clone(),
        (_, Type::Array(element)) => {
            let list = |row: usize| {
                Ok(series
                    .list()?
                    .get_as_series(row)
                    .map(|items| column(&items, &element.ty))
                    .transpose()?
                    .map(|items| items.values().collect::<Vec<_>>())
                    .into())
            };
            return Ok(Column::from_values(ty, &(0..series.len()).map(list).collect::<Result<Vec<Value>>>()?));
        }
        (_, Type::Struct(fields)) => {
            let parts: Vec<Column> = series
                .struct_()?
                .fields_as_series()
                .iter()
                .zip(fields.iter())
                .map(|(part, field)| column(part, &field.ty))
                .collect::<Result<_>>()?;
            let present = series.is_not_null();
            let row = |row: usize| {
                (present.get(row) == Some(true))
                    .then(|| parts.iter().map(|part| part.get(row)).collect::<Vec<_>>())
                    .into()
            };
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
    Ok(Column::new(ty.clone(), stored))
}
