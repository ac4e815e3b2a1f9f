//! Spark's casts: which exist, which it adds by itself, and the type in which two values meet.

use crate::plan::catalog::Accepts;
use crate::value::{Field, Type, decimal};

/// The type that holds both. With `promote_text`, text gives way in ANSI mode and wins outside it.
pub(super) fn meet(a: &Type, b: &Type, ansi: bool, promote_text: bool) -> Option<Type> {
    use Type::*;
    let field = |a: &Field, b: &Field| {
        Some(Field {
            name: a.name.clone(),
            ty: meet(&a.ty, &b.ty, ansi, promote_text)?,
            nullable: a.nullable || b.nullable,
        })
    };
    Some(match (a, b) {
        (Array(a), Array(b)) => Array(field(a, b)?.into()),
        (Map(a), Map(b)) => Map([field(&a[0], &b[0])?, field(&a[1], &b[1])?].into()),
        (Struct(a), Struct(b))
            if a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| crate::plan::same_name(&a.name, &b.name)) =>
        {
            Struct(a.iter().zip(b.iter()).map(|(a, b)| field(a, b)).collect::<Option<_>>()?)
        }
        _ if a == b => a.clone(),
        (Void, other) | (other, Void) => other.clone(),
        (String, other) | (other, String) if promote_text => match other {
            Array(_) | Struct(_) | Map(_) => return None,
            Boolean if !ansi => return None,
            _ if !ansi => String,
            Interval(..) => return None,
            _ if other.is_integer() => BigInt,
            _ if other.is_numeric() => Double,
            _ => other.clone(),
        },
        _ if a.is_integer() && b.is_integer() => if a.bits() > b.bits() { a } else { b }.clone(),
        (Float, other) | (other, Float) if other.is_integer() && !ansi => Float,
        _ if a.is_numeric() && b.is_numeric() => match decimal::shape(a).zip(decimal::shape(b)) {
            Some(((a_precision, a_scale), (b_precision, b_scale))) => {
                let whole = (a_precision - a_scale).max(b_precision - b_scale);
                let scale = a_scale.max(b_scale).min(decimal::MAX_PRECISION - whole);
                Decimal(whole + scale, scale)
            }
            None => Double,
        },
        (Date, TimestampNtz) | (TimestampNtz, Date) => TimestampNtz,
        _ if a.is_datetime() && b.is_datetime() => Timestamp,
        (Interval(a_first, a_last), Interval(b_first, b_last)) if a.is_year_month() == b.is_year_month() => {
            Interval(*a_first.min(b_first), *a_last.max(b_last))
        }
        _ => return None,
    })
}

/// The type in which `a = b` or `a < b` is decided.
pub(super) fn comparable(a: &Type, b: &Type, ansi: bool) -> Option<Type> {
    match (a, b) {
        (Type::String, other) | (other, Type::String) if !ansi && other.is_decimal() => Some(Type::Double),
        (Type::String, other) | (other, Type::String) if !ansi && *other != Type::Void => Some(other.clone()),
        (Type::Boolean, other) | (other, Type::Boolean) if !ansi && other.is_numeric() => Some(other.clone()),
        // Structs are compared field by field, whatever the fields are called.
        (Type::Struct(own), Type::Struct(other)) if own.len() == other.len() => {
            let renamed =
                own.iter().zip(other.iter()).map(|(own, other)| Field { name: own.name.clone(), ..other.clone() });
            meet(a, &Type::Struct(renamed.collect()), ansi, true)
        }
        _ => meet(a, b, ansi, true),
    }
}

/// The wider type, for the functions in which Spark widens no decimal.
pub(super) fn tightest(a: &Type, b: &Type, ansi: bool) -> Option<Type> {
    if let Some((a, b)) = a.element().zip(b.element()) {
        tightest(&a.ty, &b.ty, ansi)?;
    }
    let keeps = |ty: &Type, wider: &Type| !ty.is_decimal() || ty == wider;
    meet(a, b, ansi, false).filter(|wider| keeps(a, wider) && keeps(b, wider))
}

/// Whether Spark casts a `from` by itself where a `to` is wanted. A function also reads text; INSERT does not.
pub(super) fn assignable(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Void, _) => true,
        (Type::Array(from), Type::Array(to)) => assignable(&from.ty, &to.ty),
        (Type::Struct(from), Type::Struct(to)) => {
            from.len() == to.len() && from.iter().zip(to.iter()).all(|(from, to)| assignable(&from.ty, &to.ty))
        }
        (Type::Map(_), Type::Map(_)) => assignable(&from.as_entries(), &to.as_entries()),
        (Type::Array(_) | Type::Struct(_) | Type::Map(_), _) => false,
        (Type::Interval(..), Type::Interval(..)) => from.is_year_month() == to.is_year_month(),
        (_, Type::String) => true,
        _ => from == to || (from.is_numeric() && to.is_numeric()) || (from.is_datetime() && to.is_datetime()),
    }
}

/// The type to which an argument of type `given` is cast, or None if Spark refuses it.
pub(super) fn argument_type(accepts: Accepts, given: &Type) -> Option<Type> {
    let untyped = matches!(given, Type::Void | Type::String);
    let wanted = match accepts {
        Accepts::Any | Accepts::Lambda => return Some(given.clone()),
        Accepts::Map | Accepts::Collection if matches!(given, Type::Map(_)) => return Some(given.clone()),
        Accepts::Map => return None,
        Accepts::Array | Accepts::Collection if *given == Type::Void => return Some(Type::array(Type::Void, true)),
        Accepts::Array | Accepts::Collection => return given.element().map(|_| given.clone()),
        Accepts::Quantity if given.is_interval() => return Some(given.clone()),
        Accepts::Number | Accepts::Quantity if given.is_numeric() => return Some(given.clone()),
        Accepts::Timestamp if *given == Type::TimestampNtz => return Some(given.clone()),
        Accepts::ExactInt if !untyped && (!given.is_integer() || *given == Type::BigInt) => return None,
        Accepts::Boolean => Type::Boolean,
        Accepts::Int | Accepts::ExactInt => Type::Int,
        Accepts::BigInt => Type::BigInt,
        Accepts::Double | Accepts::Number | Accepts::Quantity => Type::Double,
        Accepts::Text => Type::String,
        Accepts::Date => Type::Date,
        Accepts::Timestamp => Type::Timestamp,
    };
    (untyped || assignable(given, &wanted)).then_some(wanted)
}

/// Whether Spark accepts `CAST(from AS to)`. ANSI mode forbids a few casts that only ever gave nonsense.
pub(super) fn exists(from: &Type, to: &Type, ansi: bool) -> bool {
    use Type::*;
    let exact = |ty: &Type| ty.is_integer() || ty.is_decimal();
    match (from, to) {
        _ if from == to => true,
        (Void, _) | (_, String) => true,
        (Array(from), Array(to)) => exists(&from.ty, &to.ty, ansi),
        (Struct(from), Struct(to)) => {
            from.len() == to.len() && from.iter().zip(to.iter()).all(|(from, to)| exists(&from.ty, &to.ty, ansi))
        }
        (Map(_), Map(_)) => exists(&from.as_entries(), &to.as_entries(), ansi),
        (Array(_) | Struct(_) | Map(_), _) | (_, Array(_) | Struct(_) | Map(_) | Void) => false,
        (String, _) => true,
        (Interval(..), Interval(..)) => from.is_year_month() == to.is_year_month(),
        (Interval(..), other) | (other, Interval(..)) => exact(other),
        _ if from.is_datetime() && to.is_datetime() => true,
        (TimestampNtz, _) | (_, TimestampNtz | Date) => false,
        (Date, _) | (Boolean, Timestamp) | (Timestamp, Boolean) => !ansi,
        _ => true,
    }
}

/// Whether the cast can turn a value into NULL, as far as Spark's schema knows.
pub(super) fn adds_nulls(from: &Type, to: &Type) -> bool {
    use Type::*;
    match (from, to) {
        _ if from == to => false,
        (_, String) | (Void, _) | (Date | Timestamp | TimestampNtz, Date | Timestamp | TimestampNtz) => false,
        (String | Date, _) => true,
        (_, Decimal(precision, scale)) => {
            decimal::shape(from).is_none_or(|(p, s)| p - s > precision - scale || s > *scale)
        }
        (Float | Double, Timestamp) => true,
        (Timestamp, _) => to.is_integer() && *to != BigInt,
        _ => to.is_integer() && (from.is_floating() || from.is_decimal()),
    }
}
