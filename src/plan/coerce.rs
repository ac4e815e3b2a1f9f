//! Spark's implicit casts: the type in which two values meet.

use super::Expr;
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Field, Type, decimal};

/// The type that holds both, without turning text into anything else.
pub(crate) fn wider(a: &Type, b: &Type, ansi: bool) -> Option<Type> {
    meet(a, b, ansi, false)
}

/// The type of a CASE, a coalesce or a UNION over both. In ANSI mode text gives way; outside it, text wins.
pub(crate) fn common(a: &Type, b: &Type, ansi: bool) -> Option<Type> {
    meet(a, b, ansi, true)
}

fn meet(a: &Type, b: &Type, ansi: bool, promote_text: bool) -> Option<Type> {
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
            if a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| super::same_name(&a.name, &b.name)) =>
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
pub(crate) fn comparable(a: &Type, b: &Type, ansi: bool) -> Option<Type> {
    match (a, b) {
        (Type::String, other) | (other, Type::String) if !ansi && other.is_decimal() => Some(Type::Double),
        (Type::String, other) | (other, Type::String) if !ansi && *other != Type::Void => Some(other.clone()),
        (Type::Boolean, other) | (other, Type::Boolean) if !ansi && other.is_numeric() => Some(other.clone()),
        // Structs are compared field by field, whatever the fields are called.
        (Type::Struct(own), Type::Struct(other)) if own.len() == other.len() => {
            let renamed =
                own.iter().zip(other.iter()).map(|(own, other)| Field { name: own.name.clone(), ..other.clone() });
            common(a, &Type::Struct(renamed.collect()), ansi)
        }
        _ => common(a, b, ansi),
    }
}

/// Whether Spark casts a `from` by itself where a `to` is wanted. A function also reads text; INSERT does not.
pub(crate) fn assignable(from: &Type, to: &Type) -> bool {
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

/// Casts all of `exprs` to the type in which `meet` brings them together. `what` names them in the error.
pub(crate) fn unify<'a>(
    exprs: impl IntoIterator<Item = &'a mut Expr>,
    meet: impl Fn(&Type, &Type) -> Option<Type>,
    what: &str,
) -> Result<Type> {
    let exprs: Vec<&mut Expr> = exprs.into_iter().collect();
    // Where text wins, it does so from any place in the list.
    let text_wins = meet(&Type::String, &Type::Int) == Some(Type::String);
    let mut ty = if text_wins && exprs.iter().any(|expr| expr.ty == Type::String) { Type::String } else { Type::Void };
    for expr in &exprs {
        ty = meet(&ty, &expr.ty).ok_or_else(|| {
            Diagnostic::new(format!("{what} cannot mix {} and {}", ty.sql(), expr.ty.sql()))
                .at(&expr.span)
                .label(format!("this is {}", expr.ty.sql()))
                .help("cast one side, so that both have the same type")
                .class("DATATYPE_MISMATCH")
        })?;
    }
    for expr in exprs {
        *expr = expr.clone().cast(&ty);
    }
    Ok(ty)
}
