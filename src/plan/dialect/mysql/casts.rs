//! The type in which two values meet. MySQL casts anything to anything.

use crate::plan::catalog::Accepts;
use crate::plan::dialect::typings::wider_decimal;
use crate::value::Type::{self, *};
use crate::value::{Collation, Unit};

pub(super) const TEXT: Type = Text(Collation::INSENSITIVE);
pub(super) const UNSIGNED: Type = Unsigned(64);

/// A decimal that shows so many places, and may hold more.
pub(super) fn decimal(places: u8) -> Type {
    Numeric(Some(places.min(30)))
}

pub(super) fn is_time(ty: &Type) -> bool {
    ty.is_datetime() || *ty == Time
}

/// What arithmetic makes of a value. A date is then its digits, as in 20260131.
pub(super) fn as_number(ty: &Type) -> Type {
    match ty {
        Boolean | Date | Time => Int,
        TimestampNtz => BigInt,
        // A variable, which shows its own digits only by itself.
        Numeric(None) => decimal(30),
        _ if ty.is_numeric() && *ty != Float => ty.clone(),
        _ => Double,
    }
}

pub(super) fn meet(a: &Type, b: &Type, compared: bool) -> Option<Type> {
    let collation = |ty: &Type| ty.collation().unwrap_or(Collation::INSENSITIVE);
    let text = || Text(collation(a).beside(collation(b)));
    Some(match (a, b) {
        _ if a.is_interval() || b.is_interval() => return None,
        (Void, Enum(_)) | (Enum(_), Void) if !compared => text(),
        (Void, Numeric(None)) | (Numeric(None), Void) => decimal(30),
        (Void, other) | (other, Void) => other.clone(),
        _ if a.is_text() && b.is_text() => text(),
        _ if a == b => a.clone(),
        _ if is_time(a) && is_time(b) => TimestampNtz,
        (Time, other) | (other, Time) if other.is_text() => text(),
        (time, other) | (other, time) if compared && is_time(time) && (other.is_text() || *time != Date) => {
            if *time == Time { Time } else { TimestampNtz }
        }
        _ if !compared && [a, b].iter().any(|ty| ty.is_text() || is_time(ty)) => text(),
        (Float, other) | (other, Float) if !compared && other.is_integer() => Float,
        _ => numbers(&as_number(a), &as_number(b), compared),
    })
}

fn numbers(a: &Type, b: &Type, compared: bool) -> Type {
    let wider = if a.bits() > b.bits() { a } else { b };
    match () {
        () if a.is_floating() || b.is_floating() => Double,
        () if a.is_fractional() || b.is_fractional() => {
            wider_decimal(a, b).unwrap_or(decimal(a.scale().max(b.scale())))
        }
        () if a.is_unsigned() == b.is_unsigned() => wider.clone(),
        () if compared || ![a, b].contains(&&UNSIGNED) => BigInt,
        () => Decimal(20, 0),
    }
}

pub(super) fn argument_type(accepts: Accepts, given: &Type) -> Option<Type> {
    Some(match accepts {
        Accepts::Any => given.clone(),
        _ if given.is_interval() => return None,
        Accepts::Boolean => Boolean,
        Accepts::Int | Accepts::ExactInt | Accepts::BigInt => BigInt,
        Accepts::Double => Double,
        Accepts::Number | Accepts::Quantity => as_number(given),
        Accepts::Text => given.collation().map_or(TEXT, Text),
        Accepts::Date => Date,
        Accepts::Timestamp => TimestampNtz,
        Accepts::Array => given.element().map(|_| given.clone())?,
        Accepts::Map | Accepts::Collection | Accepts::Lambda => return None,
    })
}

pub(super) fn range_types(key: &Type, offset: &Type) -> Option<(Type, Type)> {
    let both = |ty: Type| (ty.clone(), ty);
    match (key, offset) {
        (Date, Interval(unit, _)) if *unit > Unit::Day => Some((TimestampNtz, offset.clone())),
        (_, Interval(..)) => is_time(key).then(|| (key.clone(), offset.clone())),
        _ if !(key.is_numeric() || *key == Boolean) || !offset.is_numeric() => None,
        _ if as_number(key).is_integer() && offset.is_integer() => {
            Some((if key.is_unsigned() { UNSIGNED } else { BigInt }, BigInt))
        }
        _ => Some(both(numbers(&as_number(key), offset, true))),
    }
}
