//! Type names.

use sqlparser::ast::{ArrayElemTypeDef, CharacterLength, DataType};

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::value::{Field, Type, Unit, decimal};

pub(crate) fn lower(ty: &DataType) -> Result<Type> {
    match ty {
        DataType::Array(ArrayElemTypeDef::AngleBracket(element)) => return Ok(Type::array(lower(element)?, true)),
        DataType::Map(key, value, ..) => return Ok(Type::map(lower(key)?, lower(value)?, true)),
        DataType::Struct(fields, _) => {
            let field = |field: &sqlparser::ast::StructField| {
                Ok(Field::new(field.field_name.as_ref().map_or("", |name| &name.value), lower(&field.field_type)?))
            };
            return fields.iter().map(field).collect::<Result<_>>().map(Type::Struct);
        }
        _ => {}
    }
    let text = ty.to_string().to_uppercase();
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let unit = |word: &str| Unit::named(word).map(|(unit, _)| unit).ok_or_else(|| unknown(&text));
    Ok(match words[..] {
        ["VOID"] => Type::Void,
        ["BOOLEAN"] => Type::Boolean,
        ["TINYINT" | "BYTE"] => Type::TinyInt,
        ["SMALLINT" | "SHORT"] => Type::SmallInt,
        ["INT" | "INTEGER"] => Type::Int,
        ["BIGINT" | "LONG"] => Type::BigInt,
        ["FLOAT" | "REAL"] => Type::Float,
        ["DOUBLE"] => Type::Double,
        ["DECIMAL" | "NUMERIC" | "DEC"] => Type::Decimal(10, 0),
        ["DECIMAL" | "NUMERIC" | "DEC", precision] => decimal_type(precision, "0")?,
        ["DECIMAL" | "NUMERIC" | "DEC", precision, scale] => decimal_type(precision, scale)?,
        ["STRING"] => Type::String,
        ["VARCHAR" | "CHAR" | "CHARACTER", length] if length != "MAX" => Type::String,
        ["DATE"] => Type::Date,
        ["TIMESTAMP" | "TIMESTAMP_LTZ"] => Type::Timestamp,
        ["TIMESTAMP_NTZ"] | ["TIMESTAMP", "WITHOUT", "TIME", "ZONE"] => Type::TimestampNtz,
        ["INTERVAL", only] => Type::Interval(unit(only)?, unit(only)?),
        ["INTERVAL", first, "TO", last]
            if unit(first)? < unit(last)? && (unit(first)? < Unit::Day) == (unit(last)? < Unit::Day) =>
        {
            Type::Interval(unit(first)?, unit(last)?)
        }
        ["BINARY" | "VARIANT" | "TIME" | "INTERVAL", ..] => {
            return Err(Diagnostic::unsupported(format!("the type {text}")));
        }
        ["VARCHAR" | "CHAR" | "CHARACTER"] => return Err(unknown(&text).kind(ErrorKind::TypeWithoutSize)),
        _ => return Err(unknown(&text)),
    })
}

/// The `n` of `VARCHAR(n)` or `CHAR(n)`, and whether it is the second.
pub(crate) fn length(ty: &DataType) -> Option<(usize, bool)> {
    match ty {
        DataType::Varchar(Some(CharacterLength::IntegerLength { length, .. })) => Some((*length as usize, false)),
        DataType::Char(Some(CharacterLength::IntegerLength { length, .. })) => Some((*length as usize, true)),
        _ => None,
    }
}

fn decimal_type(precision: &str, scale: &str) -> Result<Type> {
    match (precision.parse(), scale.parse()) {
        (Ok(precision @ 1..=decimal::MAX_PRECISION), Ok(scale)) if scale <= precision => {
            Ok(Type::Decimal(precision, scale))
        }
        _ => Err(Diagnostic::new(format!("there is no DECIMAL({precision},{scale})"))
            .help("the first number counts all digits, up to 38, and the second those after the point")
            .kind(match precision.parse() {
                Ok(..=decimal::MAX_PRECISION) => ErrorKind::ScaleTooLarge,
                _ => ErrorKind::PrecisionTooLarge,
            })),
    }
}

fn unknown(name: &str) -> Diagnostic {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let instead = match () {
        () if starts(&["TEXT", "VARCHAR", "NVARCHAR", "CHAR", "STR", "ENUM"]) => "STRING",
        () if starts(&["DATETIME", "TIMESTAMP"]) => "TIMESTAMP",
        () if starts(&["DOUBLE", "FLOAT", "NUMBER", "MONEY"]) => "DOUBLE or DECIMAL(10,2)",
        () if starts(&["BOOL", "BIT"]) => "BOOLEAN",
        () if starts(&["INT", "SERIAL", "SIGNED", "UNSIGNED"]) => "INT or BIGINT",
        () => "one of INT, BIGINT, DOUBLE, DECIMAL(10,2), STRING, BOOLEAN, DATE and TIMESTAMP",
    };
    Diagnostic::new(format!("Spark has no type {name}")).help(format!("write {instead}")).kind(ErrorKind::UnknownType)
}
