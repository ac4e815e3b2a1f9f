//! Decimal arithmetic: exact, then rounded half up to the result's type.

use std::str::FromStr;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive};

use super::{Fault, Type, Value};
use crate::diagnostic::Diagnostic;

pub(crate) const MAX_PRECISION: u8 = 38;

/// The type with that many digits, cut to Spark's 38.
pub(crate) fn bounded(precision: u8, scale: u8) -> Type {
    Type::Decimal(precision.min(MAX_PRECISION), scale.min(MAX_PRECISION))
}

/// The type of an operator's result. Past 38 digits Spark gives up scale, down to 6, to save the whole part.
pub(crate) fn adjusted(precision: u8, scale: u8) -> Type {
    if precision <= MAX_PRECISION {
        return Type::Decimal(precision, scale);
    }
    Type::Decimal(MAX_PRECISION, MAX_PRECISION.saturating_sub(precision - scale).max(scale.min(6)))
}

/// The precision and scale that hold every value of an exact type.
pub(crate) fn shape(ty: &Type) -> Option<(u8, u8)> {
    match ty {
        Type::TinyInt => Some((3, 0)),
        Type::SmallInt => Some((5, 0)),
        Type::Int => Some((10, 0)),
        Type::BigInt => Some((20, 0)),
        Type::Decimal(precision, scale) => Some((*precision, *scale)),
        _ => None,
    }
}

/// The narrowest type of a literal such as `12.50`.
pub(crate) fn literal_type(number: &BigDecimal) -> Option<Type> {
    let scale = number.fractional_digit_count();
    let precision = (number.digits() as i64 - scale.min(0)).max(scale);
    (precision <= i64::from(MAX_PRECISION)).then(|| Type::Decimal(precision as u8, scale.max(0) as u8))
}

pub(crate) fn exact(digits: i128, scale: u8) -> BigDecimal {
    BigDecimal::new(digits.into(), scale.into())
}

/// The decimal that a double prints as, which is the one Spark rounds. None for NaN and the infinities.
pub(crate) fn from_double(number: f64) -> Option<BigDecimal> {
    parse(&format!("{number:e}"))
}

pub(crate) fn parse(text: &str) -> Option<BigDecimal> {
    // A huge exponent would take minutes to scale, and fits no type.
    BigDecimal::from_str(text).ok().filter(|number| !text.contains('_') && number.fractional_digit_count().abs() < 2000)
}

pub(crate) fn to_double(digits: i128, scale: u8) -> f64 {
    // Both operands are exact in a double, so their quotient is correctly rounded.
    if digits.unsigned_abs() < 1 << 53 && scale <= 22 {
        return digits as f64 / 10f64.powi(scale.into());
    }
    format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN)
}

/// Rounds `number` to the decimal type `ty`.
pub(crate) fn fit(number: &BigDecimal, ty: &Type) -> Result<Value, Fault> {
    let (digits, _) = number.with_scale_round(ty.scale().into(), RoundingMode::HalfUp).into_bigint_and_scale();
    digits.to_i128().filter(|digits| holds(ty, *digits)).map(Value::Decimal).ok_or_else(|| {
        Fault::ansi(
            Diagnostic::new(format!("{} does not fit in {}", number.to_plain_string(), ty.sql()))
                .help("use a DECIMAL with more digits before the point, or DOUBLE")
                .class("NUMERIC_VALUE_OUT_OF_RANGE"),
        )
    })
}

/// [`fit`] for digits that are at hand, without allocating when no rounding is needed.
pub(crate) fn rescale(digits: i128, scale: u8, ty: &Type) -> Result<Value, Fault> {
    let widened = ty.scale().checked_sub(scale).and_then(|more| digits.checked_mul(10i128.pow(more.into())));
    match widened {
        Some(digits) if holds(ty, digits) => Ok(Value::Decimal(digits)),
        _ => fit(&exact(digits, scale), ty),
    }
}

/// `dividend / divisor` in the decimal type `ty`. The divisor is not zero.
pub(crate) fn divide(dividend: &BigDecimal, divisor: &BigDecimal, ty: &Type) -> Result<Value, Fault> {
    // One digit more than the type keeps, cut off and not rounded, so that the result is rounded only once.
    let scale = i64::from(ty.scale()) + 1;
    let ((top, top_scale), (bottom, bottom_scale)) = (dividend.as_bigint_and_scale(), divisor.as_bigint_and_scale());
    let shift = BigInt::from(scale + bottom_scale - top_scale);
    let power = BigInt::from(10).pow(shift.abs().to_u32().unwrap_or(0));
    let quotient = if shift.is_negative() { &*top / (&*bottom * power) } else { &*top * power / &*bottom };
    fit(&BigDecimal::new(quotient, scale), ty)
}

fn holds(ty: &Type, digits: i128) -> bool {
    shape(ty).is_some_and(|(precision, _)| digits.unsigned_abs() < 10u128.pow(precision.into()))
}
