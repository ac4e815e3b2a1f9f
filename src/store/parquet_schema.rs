//! The columns of a Parquet file as Spark sees them, where Polars would see something else, or panic.

use polars::prelude::{ArrowDataType, ArrowField, DataType};
use polars_parquet::parquet::schema::types::{
    GroupConvertedType, GroupLogicalType, ParquetType, PrimitiveConvertedType,
};
use polars_parquet::read::FileMetadata;

use super::from_polars;
use crate::value::Type;

/// `field` without what only Arrow's readers know of it, and with JSON and enums as text.
pub(super) fn plain(field: &ArrowField, metadata: &FileMetadata) -> ArrowField {
    use PrimitiveConvertedType::{Enum, Json};
    match written(field, metadata) {
        Some(ParquetType::PrimitiveType(leaf)) if matches!(leaf.converted_type, Some(Json | Enum)) => {
            ArrowField::new(field.name.clone(), ArrowDataType::Utf8View, field.is_nullable)
        }
        _ => bare(field),
    }
}

fn bare(field: &ArrowField) -> ArrowField {
    let dtype = match field.dtype.to_storage() {
        ArrowDataType::LargeList(item) | ArrowDataType::FixedSizeList(item, _) => {
            ArrowDataType::LargeList(Box::new(bare(item)))
        }
        ArrowDataType::Struct(fields) => ArrowDataType::Struct(fields.iter().map(bare).collect()),
        other => other.clone(),
    };
    ArrowField { dtype, ..field.clone() }
}

fn written<'a>(field: &ArrowField, metadata: &'a FileMetadata) -> Option<&'a ParquetType> {
    metadata.schema().fields().iter().find(|written| written.name() == field.name.as_str())
}

/// The type of a [`plain`] field. The error says what it holds, for which there is none.
pub(super) fn spark_type(field: &ArrowField, metadata: &FileMetadata) -> Result<Type, &'static str> {
    check(&field.dtype)?;
    let ty = from_polars::spark_type(&DataType::from_arrow_field(field)).ok_or("this kind of value")?;
    // Polars reads a map as the list of its entries.
    match (written(field, metadata), ty.element().map(|entry| entry.ty.parts())) {
        (Some(written), _) if maps_in(written) > usize::from(is_map(written)) => Err("a map within another value"),
        (Some(written), Some([key, value])) if is_map(written) => Ok(Type::map(key.ty.clone(), value.ty.clone(), true)),
        _ => Ok(ty),
    }
}

fn check(dtype: &ArrowDataType) -> Result<(), &'static str> {
    use ArrowDataType::*;
    match dtype {
        List(item) | LargeList(item) | Map(item, _) => check(&item.dtype),
        Struct(fields) => fields.iter().try_for_each(|field| check(&field.dtype)),
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Err("bytes or UUIDs"),
        Time32(_) | Time64(_) => Err("times of day"),
        Interval(_) => Err("intervals of months and days"),
        Float16 => Err("16-bit floats"),
        Decimal(39.., _) | Decimal256(..) => Err("decimals of more than 128 bits"),
        _ => Ok(()),
    }
}

fn is_map(written: &ParquetType) -> bool {
    matches!(
        written,
        ParquetType::GroupType { logical_type: Some(GroupLogicalType::Map), .. }
            | ParquetType::GroupType { converted_type: Some(GroupConvertedType::Map), .. }
    )
}

fn maps_in(written: &ParquetType) -> usize {
    match written {
        ParquetType::GroupType { fields, .. } => {
            usize::from(is_map(written)) + fields.iter().map(maps_in).sum::<usize>()
        }
        ParquetType::PrimitiveType(_) => 0,
    }
}

/// The name of an index that pandas has saved as a range.
pub(super) fn range_index(metadata: &FileMetadata) -> Option<String> {
    let pandas = metadata.key_value_metadata().iter().flatten().find(|entry| entry.key == "pandas")?;
    let pandas: serde_json::Value = serde_json::from_str(pandas.value.as_ref()?).ok()?;
    Some(pandas["index_columns"][0]["name"].as_str()?.to_owned())
}
