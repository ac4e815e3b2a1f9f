//! Data types: Spark's, and those that only PostgreSQL or MySQL has.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;

use crate::value::Collation;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// The type of a bare `NULL`.
    Void,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    /// Precision and scale.
    Decimal(u8, u8),
    String,
    Date,
    Timestamp,
    TimestampNtz,
    /// Its first and last unit, as in `INTERVAL DAY TO SECOND`.
    Interval(Unit, Unit),
    Array(Arc<Field>),
    Struct(Arc<[Field]>),
    /// Its key and its value. It is stored as an array of such pairs.
    Map(Arc<[Field; 2]>),
    /// An integer of so many bits that cannot be negative. Values from 2^63 up are not supported.
    Unsigned(u8),
    /// A decimal of any length, in which each value has its own number of places. MySQL's quotient is one, of which
    /// only so many places are shown.
    Numeric(Option<u8>),
    /// Text under a collation. Beside it, `String` is a literal whose type is not yet known.
    Text(Collation),
    /// PostgreSQL's, with its longest length.
    Varchar(Option<u32>),
    /// PostgreSQL's, which is padded with spaces.
    Char(u32),
    /// Stored as its label, and sorted by that label's place.
    Enum(Arc<Labels>),
    /// Microseconds from midnight.
    Time,
    /// PostgreSQL's interval: see [`super::Period`].
    Period,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Labels {
    pub name: String,
    pub values: Vec<String>,
}

impl Labels {
    pub(crate) fn position(&self, label: &str) -> Option<usize> {
        self.values.iter().position(|own| own == label)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

/// A column of a table, a field of a struct, or the element of an array.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub ty: Type,
    /// Only `printSchema` shows this, so it takes no part in equality.
    pub nullable: bool,
}

/// Which variant of [`super::Value`], and which Polars type, holds a type's values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Storage {
    Bool,
    Int,
    Double,
    Decimal,
    Text,
    Nested,
}

impl Field {
    pub(crate) fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, nullable: true }
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.ty == other.ty
    }
}

impl Type {
    pub(crate) const DAY_TIME: Self = Self::Interval(Unit::Day, Unit::Second);
    pub(crate) const YEAR_MONTH: Self = Self::Interval(Unit::Year, Unit::Month);

    pub(crate) fn array(element: Self, contains_null: bool) -> Self {
        Self::Array(Arc::new(Field { name: "element".into(), ty: element, nullable: contains_null }))
    }

    pub(crate) fn element(&self) -> Option<&Field> {
        if let Self::Array(element) = self { Some(element) } else { None }
    }

    pub(crate) fn map(key: Self, value: Self, contains_null: bool) -> Self {
        let field = |name: &str, ty, nullable| Field { name: name.into(), ty, nullable };
        Self::Map(Arc::new([field("key", key, false), field("value", value, contains_null)]))
    }

    /// An array's element, a struct's fields, or a map's key and value.
    pub(crate) fn parts(&self) -> &[Field] {
        match self {
            Self::Array(element) => std::slice::from_ref(element),
            Self::Struct(fields) => fields,
            Self::Map(entry) => &entry[..],
            _ => &[],
        }
    }

    pub(crate) fn has_map(&self) -> bool {
        matches!(self, Self::Map(_)) || self.parts().iter().any(|part| part.ty.has_map())
    }

    /// The array of structs in which a map is stored.
    pub(crate) fn as_entries(&self) -> Self {
        Self::array(Self::Struct(self.parts().into()), false)
    }

    pub(crate) fn storage(&self) -> Storage {
        match self {
            Self::Boolean => Storage::Bool,
            Self::Float | Self::Double => Storage::Double,
            Self::Decimal(..) | Self::Period => Storage::Decimal,
            Self::String | Self::Text(_) | Self::Varchar(_) | Self::Char(_) | Self::Enum(_) | Self::Numeric(_) => {
                Storage::Text
            }
            Self::Array(_) | Self::Struct(_) | Self::Map(_) => Storage::Nested,
            _ => Storage::Int,
        }
    }

    /// Whether a value of it can be typed as text.
    pub(crate) fn is_plain(&self) -> bool {
        self.storage() != Storage::Nested && *self != Self::Void
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt | Self::Unsigned(_))
    }

    pub(crate) fn is_unsigned(&self) -> bool {
        matches!(self, Self::Unsigned(_))
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self, Self::String | Self::Text(_) | Self::Varchar(_) | Self::Char(_) | Self::Enum(_))
    }

    pub(crate) fn collation(&self) -> Option<Collation> {
        match self {
            Self::Text(collation) => Some(*collation),
            Self::Varchar(_) => Some(Collation::ENGLISH),
            Self::Char(_) => Some(Collation::ENGLISH_PADDED),
            _ => None,
        }
    }

    /// A decimal, with a fixed number of places or without.
    pub(crate) fn is_fractional(&self) -> bool {
        matches!(self, Self::Decimal(..) | Self::Numeric(_))
    }

    pub(crate) fn is_floating(&self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub(crate) fn is_decimal(&self) -> bool {
        matches!(self, Self::Decimal(..))
    }

    pub(crate) fn is_numeric(&self) -> bool {
        self.is_integer() || self.is_floating() || self.is_fractional()
    }

    pub(crate) fn is_timestamp(&self) -> bool {
        matches!(self, Self::Timestamp | Self::TimestampNtz)
    }

    pub(crate) fn is_datetime(&self) -> bool {
        self.is_timestamp() || *self == Self::Date
    }

    pub(crate) fn is_interval(&self) -> bool {
        matches!(self, Self::Interval(..))
    }

    /// An interval that is counted in months, not in microseconds.
    pub(crate) fn is_year_month(&self) -> bool {
        matches!(self, Self::Interval(Unit::Year | Unit::Month, _))
    }

    /// The type once a value has been stored, which keeps only the places that it shows.
    pub(crate) fn as_stored(&self) -> Self {
        match self {
            Self::Numeric(Some(places @ ..=20)) => Self::Decimal(super::decimal::MAX_PRECISION, *places),
            _ => self.clone(),
        }
    }

    pub(crate) fn scale(&self) -> u8 {
        if let Self::Decimal(_, scale) | Self::Numeric(Some(scale)) = self { *scale } else { 0 }
    }

    /// The width in Spark of a type that is stored as [`Storage::Int`].
    pub(crate) fn bits(&self) -> u32 {
        match self {
            Self::TinyInt => 8,
            Self::SmallInt => 16,
            Self::Int | Self::Date => 32,
            Self::Unsigned(bits) => (*bits).into(),
            _ if self.is_year_month() => 32,
            _ => 64,
        }
    }

    pub(crate) fn int_range(&self) -> RangeInclusive<i64> {
        let max = i64::MAX >> (64 - self.bits());
        if self.is_unsigned() { 0..=max.saturating_mul(2) | 1 } else { -max - 1..=max }
    }

    /// What Java's overflow makes of `number` in this type.
    pub(crate) fn wrap(&self, number: i128) -> i64 {
        let spare = 64 - self.bits();
        (number as i64) << spare >> spare
    }

    /// Rounds a double to this type's precision.
    pub(crate) fn narrow(&self, number: f64) -> f64 {
        if *self == Self::Float { f64::from(number as f32) } else { number }
    }

    /// The name in SQL text, such as `DECIMAL(8,2)`.
    pub(crate) fn sql(&self) -> String {
        match self {
            Self::Array(element) => format!("ARRAY<{}>", element.ty.sql()),
            Self::Map(entry) => format!("MAP<{}, {}>", entry[0].ty.sql(), entry[1].ty.sql()),
            Self::Struct(fields) => {
                format!(
                    "STRUCT<{}>",
                    fields.iter().map(|field| format!("{}: {}", field.name, field.ty.sql())).join(", ")
                )
            }
            _ => self.to_string().to_uppercase(),
        }
    }
}

/// The spelling of `df.dtypes`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal(precision, scale) => write!(f, "decimal({precision},{scale})"),
            Self::TimestampNtz => f.write_str("timestamp_ntz"),
            Self::Unsigned(64) => f.write_str("bigint unsigned"),
            Self::Unsigned(_) => f.write_str("int unsigned"),
            Self::Numeric(_) => f.write_str("numeric"),
            Self::Text(_) => f.write_str("text"),
            Self::Varchar(_) => f.write_str("varchar"),
            Self::Char(length) => write!(f, "char({length})"),
            Self::Enum(labels) => f.write_str(&labels.name),
            Self::Period => f.write_str("interval"),
            Self::Interval(first, last) if first == last => write!(f, "interval {first}"),
            Self::Interval(first, last) => write!(f, "interval {first} to {last}"),
            Self::Array(element) => write!(f, "array<{}>", element.ty),
            Self::Map(entry) => write!(f, "map<{},{}>", entry[0].ty, entry[1].ty),
            Self::Struct(fields) => {
                write!(f, "struct<{}>", fields.iter().map(|field| format!("{}:{}", field.name, field.ty)).join(","))
            }
            simple => f.write_str(&format!("{simple:?}").to_lowercase()),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
