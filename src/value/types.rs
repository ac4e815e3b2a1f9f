//! Spark's data types.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

/// A column of a table, a field of a struct, or the element of an array.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// Only `printSchema` shows this, so it takes no part in equality.
    pub nullable: bool,
}

/// Which variant of [`super::Value`], and which Polars type, holds a type's values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Bool,
    Int,
    Double,
    Decimal,
    Text,
    Nested,
}

impl Field {
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, nullable: true }
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.ty == other.ty
    }
}

impl Type {
    pub const DAY_TIME: Self = Self::Interval(Unit::Day, Unit::Second);
    pub const YEAR_MONTH: Self = Self::Interval(Unit::Year, Unit::Month);

    pub fn array(element: Self, contains_null: bool) -> Self {
        Self::Array(Arc::new(Field { name: "element".into(), ty: element, nullable: contains_null }))
    }

    pub fn element(&self) -> Option<&Field> {
        if let Self::Array(element) = self { Some(element) } else { None }
    }

    pub fn map(key: Self, value: Self, contains_null: bool) -> Self {
        let field = |name: &str, ty, nullable| Field { name: name.into(), ty, nullable };
        Self::Map(Arc::new([field("key", key, false), field("value", value, contains_null)]))
    }

    /// An array's element, a struct's fields, or a map's key and value.
    pub fn parts(&self) -> &[Field] {
        match self {
            Self::Array(element) => std::slice::from_ref(element),
            Self::Struct(fields) => fields,
            Self::Map(entry) => &entry[..],
            _ => &[],
        }
    }

    pub fn has_map(&self) -> bool {
        matches!(self, Self::Map(_)) || self.parts().iter().any(|part| part.ty.has_map())
    }

    /// The array of structs in which a map is stored.
    pub fn as_entries(&self) -> Self {
        Self::array(Self::Struct(self.parts().into()), false)
    }

    pub fn storage(&self) -> Storage {
        match self {
            Self::Boolean => Storage::Bool,
            Self::Float | Self::Double => Storage::Double,
            Self::Decimal(..) => Storage::Decimal,
            Self::String => Storage::Text,
            Self::Array(_) | Self::Struct(_) | Self::Map(_) => Storage::Nested,
            _ => Storage::Int,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt)
    }

    pub fn is_floating(&self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub fn is_decimal(&self) -> bool {
        matches!(self, Self::Decimal(..))
    }

    pub fn is_numeric(&self) -> bool {
        self.is_integer() || self.is_floating() || self.is_decimal()
    }

    pub fn is_timestamp(&self) -> bool {
        matches!(self, Self::Timestamp | Self::TimestampNtz)
    }

    pub fn is_datetime(&self) -> bool {
        self.is_timestamp() || *self == Self::Date
    }

    pub fn is_interval(&self) -> bool {
        matches!(self, Self::Interval(..))
    }

    /// An interval that is counted in months, not in microseconds.
    pub fn is_year_month(&self) -> bool {
        matches!(self, Self::Interval(Unit::Year | Unit::Month, _))
    }

    pub fn scale(&self) -> u8 {
        if let Self::Decimal(_, scale) = self { *scale } else { 0 }
    }

    /// The width in Spark of a type that is stored as [`Storage::Int`].
    pub fn bits(&self) -> u32 {
        match self {
            Self::TinyInt => 8,
            Self::SmallInt => 16,
            Self::Int | Self::Date => 32,
            _ if self.is_year_month() => 32,
            _ => 64,
        }
    }

    pub fn int_range(&self) -> RangeInclusive<i64> {
        let max = i64::MAX >> (64 - self.bits());
        -max - 1..=max
    }

    /// What Java's overflow makes of `number` in this type.
    pub fn wrap(&self, number: i128) -> i64 {
        let spare = 64 - self.bits();
        (number as i64) << spare >> spare
    }

    /// Rounds a double to this type's precision.
    pub fn narrow(&self, number: f64) -> f64 {
        if *self == Self::Float { f64::from(number as f32) } else { number }
    }

    /// The name in SQL text, such as `DECIMAL(8,2)`.
    pub fn sql(&self) -> String {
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
