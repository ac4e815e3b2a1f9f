//! Decimal arithmetic: exact, then rounded half up to the result's type.

use std::str::FromStr;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive};

use super::{Fault, Type, Value};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub(crate) const MAX_PRECISION: u8 = 38;
/// The powers of ten, of which a double holds those up to [`EXACT_POWERS`] exactly.
const POWERS: [i128; MAX_PRECISION as usize + 1] = {
    let (mut powers, mut at) = ([1; MAX_PRECISION as usize + 1], 1);
    while at < powers.len() {
        powers[at] = 10 * powers[at - 1];
        at += 1;
    }
    powers
};
const EXACT_POWERS: usize = 22;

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
        Type::Int | Type::Unsigned(..64) => Some((10, 0)),
        Type::BigInt | Type::Unsigned(_) => Some((20, 0)),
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
    if digits.unsigned_abs() < 1 << 53 && usize::from(scale) <= EXACT_POWERS {
        return digits as i64 as f64 / 10f64.powi(scale.into());
    }
    format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN)
}

/// Rounds `number` to the decimal type `ty`.
pub(crate) fn fit(number: &BigDecimal, ty: &Type) -> Result<Value, Fault> {
    let (digits, _) = number.with_scale_round(ty.scale().into(), RoundingMode::HalfUp).into_bigint_and_scale();
    digits.to_i128().filter(|digits| holds(ty, *digits)).map(Value::Decimal).ok_or_else(|| {
        Fault::or_null(
            Diagnostic::new(format!("{} does not fit in {}", number.to_plain_string(), ty.sql()))
                .help("use a DECIMAL with more digits before the point, or DOUBLE")
                .kind(ErrorKind::DecimalOverflow),
        )
    })
}

/// [`fit`] for digits that are at hand. It does not allocate.
pub(crate) fn rescale(digits: i128, scale: u8, ty: &Type) -> Result<Value, Fault> {
    narrow(digits, scale, ty).map_or_else(|| fit(&exact(digits, scale), ty), Ok)
}

/// [`fit`] within 128 bits. None if they are too few, or the type is.
pub(crate) fn narrow(digits: i128, scale: u8, ty: &Type) -> Option<Value> {
    narrowing(scale, ty)(digits).map(Value::Decimal)
}

/// The same for the digits of a whole column.
pub(crate) fn narrowing(scale: u8, ty: &Type) -> impl Fn(i128) -> Option<i128> + use<> {
    let (to, limit) = (ty.scale(), shape(ty).map_or(0, |(precision, _)| POWERS[usize::from(precision)].unsigned_abs()));
    move |digits| shifted(digits, scale, to).filter(|digits| digits.unsigned_abs() < limit)
}

/// Most digits fit in 64 bits, and the product of two such needs no check.
#[inline]
pub(crate) fn product(left: i128, right: i128) -> Option<i128> {
    match (i64::try_from(left), i64::try_from(right)) {
        (Ok(left), Ok(right)) => Some(i128::from(left) * i128::from(right)),
        _ => left.checked_mul(right),
    }
}

/// The digits of the same number at another scale, rounded half up. None if 128 bits are too few.
#[inline]
pub(crate) fn shifted(digits: i128, from: u8, to: u8) -> Option<i128> {
    if from == to {
        return Some(digits);
    }
    let power = *POWERS.get(usize::from(from.abs_diff(to)))?;
    if to >= from { product(digits, power) } else { Some(rounded_quotient(digits, power)) }
}

/// Rounded half up. The divisor is not zero.
#[inline]
pub(crate) fn rounded_quotient(dividend: i128, divisor: i128) -> i128 {
    let quotient = match (u64::try_from(dividend), u64::try_from(divisor)) {
        (Ok(dividend), Ok(divisor)) => (dividend / divisor).into(),
        _ => dividend / divisor,
    };
    let is_half = (dividend - quotient * divisor).unsigned_abs() >= divisor.unsigned_abs().div_ceil(2);
    quotient + i128::from(is_half) * dividend.signum() * divisor.signum()
}

/// The digits of a double as it prints, rounded to the nearest at `scale`. None where the double's own rounding could
/// tip that, as it does for 2.675.
pub(crate) fn nearest_digits(number: f64, scale: u8) -> Option<i128> {
    let scaled = number * *POWERS[..=EXACT_POWERS].get(usize::from(scale))? as f64;
    let is_clear = (scaled.abs().fract() - 0.5).abs() > scaled.abs() * 4.0 * f64::EPSILON;
    is_clear.then(|| i128::from(scaled.round() as i64))
}

/// [`divide`] for digits that are at hand, each with its scale. It seldom allocates.
pub(crate) fn divide_digits(dividend: (i128, u8), divisor: (i128, u8), ty: &Type) -> Result<Value, Fault> {
    let widened = (ty.scale() + divisor.1).checked_sub(dividend.1).and_then(|more| shifted(dividend.0, 0, more));
    match widened {
        Some(digits) => rescale(rounded_quotient(digits, divisor.0), ty.scale(), ty),
        None => divide(&exact(dividend.0, dividend.1), &exact(divisor.0, divisor.1), ty),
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
    shape(ty).is_some_and(|(precision, _)| digits.unsigned_abs() < POWERS[usize::from(precision)].unsigned_abs())
}
