//! PostgreSQL's casts: which exist, which it adds by itself, and the type in which two values meet.

use crate::plan::Expr;
use crate::plan::catalog::Accepts;
use crate::plan::dialect::typings::wider_decimal;
use crate::value::Type::{self, *};
use crate::value::{Collation, Notation, datetime::DAY};

pub(super) const TEXT: Type = Text(Collation::ENGLISH);
pub(super) const NUMERIC: Type = Numeric(None);

/// A bare NULL or a quoted literal, which takes the type that its place asks for.
pub(super) fn is_untyped(ty: &Type) -> bool {
    matches!(ty, Void | String)
}

/// Without the length or the places that a column was declared with.
pub(super) fn without_size(ty: &Type) -> Type {
    match ty {
        Decimal(..) => NUMERIC,
        Varchar(_) => Varchar(None),
        Char(_) => Text(Collation::ENGLISH_PADDED),
        Array(element) => Type::array(without_size(&element.ty), true),
        _ => ty.clone(),
    }
}

pub(super) fn meet(a: &Type, b: &Type, compared: bool) -> Option<Type> {
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Void, other) | (other, Void) => other.clone(),
        (String, other) | (other, String) => without_size(other),
        (Array(a), Array(b)) => Type::array(meet(&a.ty, &b.ty, compared)?, true),
        _ if a.is_integer() && b.is_integer() => if a.bits() > b.bits() { a } else { b }.clone(),
        _ if a.is_numeric() && b.is_numeric() => match () {
            () if [a, b].contains(&&Double) || (compared && [a, b].contains(&&Float)) => Double,
            () if [a, b].contains(&&Float) => Float,
            // Each value keeps its own places: coalesce(price, 0) gives 0, not 0.00.
            () => wider_decimal(a, b).filter(|_| compared || a.scale() == b.scale()).unwrap_or(NUMERIC),
        },
        (Text(own), other) | (other, Text(own)) if *own == Collation::BYTES && other.collation().is_some() => {
            Text(*own)
        }
        _ if a.collation().is_some() && b.collation().is_some() => match (without_size(a), without_size(b)) {
            (first, _) if !compared => first,
            (TEXT, _) | (_, TEXT) => TEXT,
            (Varchar(_), other) | (other, _) => other,
        },
        (Date, TimestampNtz) | (TimestampNtz, Date) => TimestampNtz,
        _ if a.is_datetime() && b.is_datetime() => Timestamp,
        (Time, Period) | (Period, Time) if compared => Period,
        _ => return None,
    })
}

pub(super) fn argument_type(accepts: Accepts, given: &Type) -> Option<Type> {
    let (wanted, fits) = match accepts {
        Accepts::Any => return Some(given.clone()),
        Accepts::Array => return given.element().map(|_| given.clone()),
        Accepts::Map | Accepts::Collection | Accepts::Lambda => return None,
        Accepts::Number | Accepts::Quantity if given.is_numeric() => return Some(given.clone()),
        Accepts::Quantity if matches!(given, Period | Time) => return Some(Period),
        Accepts::Text if *given == Text(Collation::BYTES) => return Some(given.clone()),
        Accepts::Timestamp if *given == TimestampNtz => return Some(TimestampNtz),
        Accepts::Boolean => (Boolean, *given == Boolean),
        Accepts::Int | Accepts::ExactInt => (Int, matches!(given, SmallInt | Int)),
        Accepts::BigInt => (BigInt, given.is_integer()),
        Accepts::Double | Accepts::Number | Accepts::Quantity => (Double, given.is_numeric()),
        Accepts::Text => (TEXT, given.collation().is_some()),
        Accepts::Date => (Date, *given == Date),
        Accepts::Timestamp => (Timestamp, given.is_datetime()),
    };
    (fits || is_untyped(given)).then_some(wanted)
}

pub(super) fn assignable(from: &Type, to: &Type) -> bool {
    match (from, to) {
        _ if from == to || is_untyped(from) || to.collation().is_some() => true,
        (Array(from), Array(to)) => assignable(&from.ty, &to.ty),
        (Timestamp | TimestampNtz | Period, Time) | (Time, Period) => true,
        _ => (from.is_numeric() && to.is_numeric()) || (from.is_datetime() && to.is_datetime()),
    }
}

pub(super) fn exists(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Array(from), Array(to)) => exists(&from.ty, &to.ty),
        (Boolean, Int) | (Int, Boolean) => true,
        _ => from.collation().is_some() || assignable(from, to),
    }
}

pub(super) fn range_types(key: &Type, offset: &Expr) -> Option<(Type, Type)> {
    let takes = |fits: bool| fits || is_untyped(&offset.ty);
    let is_exact = offset.ty.is_integer() || offset.ty.is_fractional();
    match key {
        _ if key.is_integer() => takes(offset.ty.is_integer()).then(|| (key.clone(), BigInt)),
        Float | Double => takes(offset.ty.is_numeric()).then_some((Double, Double)),
        Decimal(..) | Numeric(_) => {
            let both = wider_decimal(key, &offset.ty).filter(|wider| wider.scale() == key.scale());
            takes(is_exact).then(|| both.map_or((NUMERIC, NUMERIC), |wider| (key.clone(), wider)))
        }
        Date | Timestamp | TimestampNtz | Time | Period => {
            let period =
                offset.literal_value().and_then(|value| Notation::Postgres.cast(value, &offset.ty, &Period).ok());
            let splits_days = period.is_some_and(|period| crate::value::Period::of(&period).micros % DAY != 0);
            let key = if *key == Date && splits_days { TimestampNtz } else { key.clone() };
            takes(matches!(offset.ty, Period | Time)).then_some((key, Period))
        }
        _ => None,
    }
}
