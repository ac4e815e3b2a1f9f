//! The columns of a Parquet file as Spark sees them.
//!
//! Like Spark, this goes by the file's own schema and by the one that Spark has saved beside it. Polars would go by
//! Arrow's, and misreads the older layouts of a list.

use polars::prelude::{ArrowDataType, ArrowField, ArrowTimeUnit, DataType};
use polars_parquet::parquet::schema::Repetition;
use polars_parquet::parquet::schema::types::{
    GroupConvertedType, GroupLogicalType, ParquetType, PhysicalType, PrimitiveConvertedType, PrimitiveType,
};
use polars_parquet::read::FileMetadata;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use serde_json::Value as Json;

use super::from_polars;
use crate::diagnostic::{Language, Span};
use crate::value::{Field, Type};

/// How a value is decoded, and its type. The error says what it holds, for which there is no type.
pub(super) type Decoding = Result<(ArrowField, Type), &'static str>;

/// What the file's writer has said of a value beside the schema.
#[derive(Clone, Copy)]
struct Hint<'a> {
    spark: &'a Json,
    arrow: Option<&'a ArrowDataType>,
}

/// Each column with its name. `arrow` has them as Arrow's writers have described them.
pub(super) fn columns(metadata: &FileMetadata, arrow: &[ArrowField]) -> Vec<(String, Decoding)> {
    let spark = json(metadata, "org.apache.spark.sql.parquet.row.metadata");
    let whole = Hint { spark: &spark, arrow: Some(&ArrowDataType::Struct(arrow.to_vec())) };
    let column = |written: &ParquetType| (written.name().to_owned(), field(written, whole.field(written.name())));
    metadata.schema().fields().iter().map(column).collect()
}

pub(super) fn entry<'a>(metadata: &'a FileMetadata, key: &str) -> Option<&'a str> {
    let entry = metadata.key_value_metadata().iter().flatten().find(|entry| entry.key == key)?;
    Some(entry.value.as_deref().unwrap_or_default())
}

fn json(metadata: &FileMetadata, key: &str) -> Json {
    entry(metadata, key).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// The name of an index that pandas has saved as a range.
pub(super) fn range_index(metadata: &FileMetadata) -> Option<String> {
    Some(json(metadata, "pandas")["index_columns"][0]["name"].as_str()?.to_owned())
}

impl Hint<'_> {
    fn field(self, name: &str) -> Self {
        let spark = self.spark["fields"].as_array().into_iter().flatten().find(|field| field["name"] == name);
        let arrow = match self.arrow {
            Some(ArrowDataType::Struct(fields)) => fields.iter().find(|field| field.name == name),
            _ => None,
        };
        Self { spark: spark.map_or(&Json::Null, |field| &field["type"]), arrow: arrow.map(|field| &field.dtype) }
    }

    fn element(self) -> Self {
        Self { spark: &self.spark["elementType"], arrow: self.arrow.and_then(ArrowDataType::inner_dtype) }
    }
}

/// A field that is repeated is a list, even if nothing else says so.
fn field(written: &ParquetType, hint: Hint) -> Decoding {
    match written.get_field_info().repetition {
        Repetition::Repeated => {
            let (item, ty) = value(written, hint.element())?;
            Ok((ArrowField::new(item.name.clone(), list(item), false), Type::array(ty, true)))
        }
        _ => value(written, hint),
    }
}

fn list(item: ArrowField) -> ArrowDataType {
    ArrowDataType::LargeList(Box::new(item))
}

/// One value of a field, however often that is repeated.
fn value(written: &ParquetType, hint: Hint) -> Decoding {
    use GroupConvertedType::{List, Map, MapKeyValue};
    let (dtype, ty) = match written {
        ParquetType::PrimitiveType(leaf) => primitive(leaf, hint)?,
        ParquetType::GroupType { logical_type, converted_type, fields, .. } => {
            match (logical_type, converted_type, &fields[..]) {
                (Some(GroupLogicalType::List), _, [repeated]) | (_, Some(List), [repeated]) => {
                    let (item, ty) = element(written.name(), repeated, hint.element())?;
                    (list(item), Type::array(ty, true))
                }
                (Some(GroupLogicalType::Map), _, [entry]) | (_, Some(Map | MapKeyValue), [entry]) => map(entry, hint)?,
                (.., []) => return Err("a struct without fields"),
                _ => {
                    let parts = fields.iter().map(|part| field(part, hint.field(part.name())));
                    let (parts, types): (Vec<_>, Vec<_>) = parts.collect::<Result<_, _>>()?;
                    let named = fields.iter().zip(types).map(|(part, ty)| Field::new(part.name(), ty));
                    (ArrowDataType::Struct(parts), Type::Struct(named.collect()))
                }
            }
        }
    };
    let info = written.get_field_info();
    Ok((ArrowField::new(info.name.clone(), dtype, info.repetition == Repetition::Optional), ty))
}

/// By Parquet's rules for older writers, a list's repeated field can be the element itself, and not its wrapper.
fn element(list: &str, repeated: &ParquetType, hint: Hint) -> Decoding {
    let is_wrapper = repeated.name() != "array" && repeated.name() != format!("{list}_tuple");
    match repeated {
        ParquetType::GroupType { fields, .. } if is_wrapper && fields.len() == 1 => field(&fields[0], hint),
        _ => value(repeated, hint),
    }
}

/// A map is decoded as the list of its entries.
fn map(entry: &ParquetType, hint: Hint) -> Result<(ArrowDataType, Type), &'static str> {
    let (key, value) = match entry {
        ParquetType::GroupType { fields, .. } if fields.len() == 2 => (&fields[0], &fields[1]),
        _ => return Err("a map without values"),
    };
    let part = |written: &ParquetType, name: &str| {
        field(written, Hint { spark: &hint.spark[name], ..hint.element().field(written.name()) })
    };
    let ((key, key_type), (value, value_type)) = (part(key, "keyType")?, part(value, "valueType")?);
    let entry = ArrowField::new(entry.name().into(), ArrowDataType::Struct(vec![key, value]), false);
    Ok((list(entry), Type::map(key_type, value_type, true)))
}

fn primitive(leaf: &PrimitiveType, hint: Hint) -> Result<(ArrowDataType, Type), &'static str> {
    use ArrowDataType::*;
    let mut single = leaf.clone();
    single.field_info.repetition = Repetition::Required;
    let own = parquet_to_arrow_schema(&[ParquetType::PrimitiveType(single)]).into_iter_values().next();
    let dtype = match (own.map_or(Unknown, |field| field.dtype), hint.arrow) {
        // In nanoseconds, as Polars would have it, the years end at 2262.
        _ if leaf.physical_type == PhysicalType::Int96 => {
            return Ok((Timestamp(ArrowTimeUnit::Microsecond, None), Type::Timestamp));
        }
        _ if matches!(leaf.converted_type, Some(PrimitiveConvertedType::Json | PrimitiveConvertedType::Enum)) => {
            Utf8View
        }
        (_, Some(Null)) => Null,
        (Int64, Some(duration @ Duration(_))) => duration.clone(),
        (Binary | LargeBinary | BinaryView | FixedSizeBinary(_), _) => return Err("bytes or UUIDs"),
        (Time32(_) | Time64(_), _) => return Err("times of day"),
        (Interval(_), _) => return Err("intervals of months and days"),
        (Float16, _) => return Err("16-bit floats"),
        (Decimal(39.., _) | Decimal256(..), _) => return Err("decimals of more than 128 bits"),
        (own, _) => own,
    };
    // Spark saves an interval as its count of months or microseconds.
    let interval = hint.spark.as_str().filter(|name| name.starts_with("interval ") && matches!(dtype, Int32 | Int64));
    let ty = match interval {
        Some(name) => crate::language::sql::parse_type(&Span::source("", name, Language::Sql)).ok(),
        None => from_polars::spark_type(&DataType::from_arrow_dtype(&dtype)),
    };
    Ok((dtype, ty.ok_or("this kind of value")?))
}

/// What Spark would not read as it is read here: it knows no durations, and refuses nanoseconds.
pub(super) fn unlike_spark(dtype: &ArrowDataType) -> Option<&'static str> {
    let within = |part: &ArrowField| match part.dtype {
        ArrowDataType::Null => Some("values without a type within others in spark.read"),
        _ => unlike_spark(&part.dtype),
    };
    match dtype {
        ArrowDataType::Duration(_) => Some("Arrow's durations in spark.read"),
        ArrowDataType::Timestamp(ArrowTimeUnit::Nanosecond, _) => Some("timestamps of nanoseconds in spark.read"),
        ArrowDataType::LargeList(item) => within(item),
        ArrowDataType::Struct(fields) => fields.iter().find_map(within),
        _ => None,
    }
}
