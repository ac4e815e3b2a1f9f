//! Types and values: how they are stored, compared, cast and printed.

pub(crate) mod cast;
pub(crate) mod collation;
mod column;
pub(crate) mod datetime;
pub(crate) mod decimal;
mod dictionary;
mod fault;
mod gather;
mod growing;
pub(crate) mod hash;
mod interner;
pub(crate) mod interval;
pub(crate) mod notation;
pub(crate) mod numeric;
pub(crate) mod order;
pub(crate) mod period;
mod picks;
pub(crate) mod plain;
pub(crate) mod print;
pub(crate) mod show;
mod table;
pub(crate) mod texts;
mod types;
mod zone;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

pub(crate) use collation::Collation;
pub(crate) use column::{Column, NO_ROW, with_validity};
pub(crate) use dictionary::{Dictionary, Numbering, Piece};
pub(crate) use fault::{Fault, OnFault};
pub(crate) use gather::inverse;
pub(crate) use growing::Growing;
pub(crate) use notation::Notation;
pub(crate) use period::Period;
pub(crate) use table::Table;
pub(crate) use types::{Field, Labels, Storage, Type, Unit};
pub(crate) use zone::Zone;

/// One cell, as it is stored. Its [`Type`] travels beside it and says what it means:
/// `Int(3)` may be the number 3, the date 1970-01-04 or an interval of three months.
///
/// Values of one type are ordered as they are stored: NULL first, NaN last, and -0.0 equal to 0.0. For the types that
/// have an order of their own, see [`order`].
#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    /// An integer, a date in days, a timestamp in microseconds, or an interval in months or microseconds.
    Int(i64),
    Double(f64),
    /// The digits of a decimal, without the point.
    Decimal(i128),
    Text(String),
    /// The elements of an array, the fields of a struct or the entries of a map.
    List(Vec<Value>),
}

macro_rules! accessors {
    ($($name:ident -> $ty:ty: $variant:ident($inner:ident) => $result:expr;)+) => {$(
        #[track_caller]
        pub(crate) fn $name(&self) -> $ty {
            match self {
                Self::$variant($inner) => $result,
                Self::Null => Default::default(),
                other => unreachable!("{other:?} is read as {}", stringify!($variant)),
            }
        }
    )+};
}

/// Analysis casts each argument to its type, so an accessor that meets another variant has found a fault in it, and
/// stops. NULL reads as a zero, which is what a column holds in its place.
impl Value {
    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    accessors! {
        int -> i64: Int(number) => *number;
        double -> f64: Double(number) => *number;
        digits -> i128: Decimal(digits) => *digits;
        text -> &str: Text(text) => text;
        list -> &[Value]: List(items) => items;
    }

    /// The digits of an integer or a decimal.
    pub(crate) fn exact_digits(&self) -> i128 {
        if let Self::Int(number) = self { (*number).into() } else { self.digits() }
    }

    /// How a number of any type compares with zero. None for NaN.
    pub(crate) fn sign(&self) -> Option<Ordering> {
        match self {
            Self::Double(number) => number.partial_cmp(&0.0),
            Self::Text(_) => Some(numeric::of(self, &Type::Numeric(None)).cmp(&0.into())),
            _ => Some(self.exact_digits().cmp(&0)),
        }
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.sign() == Some(Ordering::Less)
    }

    /// Anything but NaN and the infinities.
    pub(crate) fn is_finite(&self) -> bool {
        !matches!(self, Self::Double(number) if !number.is_finite())
    }

    /// The bytes of a text, or the items of a list: what a value holds beyond itself.
    pub(crate) fn contents(&self) -> (usize, &[Value]) {
        match self {
            Self::Text(text) => (text.len(), &[]),
            Self::List(items) => (0, items),
            _ => (0, &[]),
        }
    }

    /// Roughly the memory that it takes in a column.
    pub(crate) fn bytes(&self) -> usize {
        let (bytes, items) = self.contents();
        16 + bytes + items.iter().map(Self::bytes).sum::<usize>()
    }

    /// The keys and values of a map.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.list().iter().filter_map(|entry| entry.list().first().zip(entry.list().get(1)))
    }
}

/// Bits that order integers.
pub(crate) fn int_order(number: i64) -> u64 {
    number as u64 ^ 1 << 63
}

/// Bits that order doubles as Spark does.
pub(crate) fn double_order(number: f64) -> u64 {
    let bits = if number.is_nan() { f64::NAN.abs() } else { number + 0.0 }.to_bits();
    if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Double(a), Self::Double(b)) => double_order(*a).cmp(&double_order(*b)),
            (Self::Decimal(a), Self::Decimal(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => a.cmp(b),
            _ => other.is_null().cmp(&self.is_null()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Null => state.write_u8(0),
            Self::Bool(truth) => truth.hash(state),
            Self::Int(number) => number.hash(state),
            Self::Double(number) => double_order(*number).hash(state),
            Self::Decimal(digits) => digits.hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(items) => items.hash(state),
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(inner: $from) -> Self {
                Self::$variant(inner.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i64 => Int, i32 => Int, u32 => Int, f64 => Double, String => Text, &str => Text, Vec<Value> => List);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(inner: Option<T>) -> Self {
        inner.map_or(Self::Null, Into::into)
    }
}
