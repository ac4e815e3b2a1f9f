//! `int`, `float`, `round` and `Decimal`.

use std::num::{IntErrorKind, NonZeroU64, ParseIntError};
use std::sync::Arc;

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use itertools::Itertools;
use ruff_python_ast::Operator;

use super::arithmetic::zero_division;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::{overflow, value_error};
use crate::language::pyspark::{Arg, Args, Object, limits};
use crate::value::decimal;

/// The significant digits that Python's Decimal keeps in a result.
const PRECISION: NonZeroU64 = NonZeroU64::new(28).unwrap();

/// The exact value of a finite number.
pub(crate) fn exact(object: &Object) -> Option<BigDecimal> {
    match object {
        Object::Decimal(number) => Some(BigDecimal::clone(number)),
        Object::Float(number) => BigDecimal::try_from(*number).ok(),
        other => other.as_int().map(BigDecimal::from),
    }
}

fn checked(number: BigDecimal) -> Result<Object> {
    limits::DECIMAL_DIGITS.check(number.digits().max(number.fractional_digit_count().unsigned_abs()) as usize)?;
    Ok(Object::Decimal(Arc::new(number)))
}

/// `Decimal(value)`.
pub(crate) fn decimal(args: &Args) -> Result<Object> {
    let Some(value) = args.optional("value")? else { return checked(BigDecimal::zero()) };
    limits::DECIMAL_DIGITS.check(value.object.len().unwrap_or(0))?;
    let number = value.object.as_text().map_or_else(|| exact(&value.object), |text| decimal::parse(text.trim()));
    checked(number.ok_or_else(|| Diagnostic::unsupported("a Decimal that is not a finite number").at(&value.span))?)
}

/// A result keeps its trailing zeros, as far as its operands had them.
pub(crate) fn decimal_arithmetic(operator: Operator, left: &Object, right: &Object) -> Result<Option<Object>> {
    let Some((a, b)) = exact(left).zip(exact(right)) else { return Ok(None) };
    let (a_scale, b_scale) = (a.fractional_digit_count(), b.fractional_digit_count());
    let (result, scale) = match operator {
        Operator::Add => (a + b, a_scale.max(b_scale)),
        Operator::Sub => (a - b, a_scale.max(b_scale)),
        Operator::Mult => (a * b, a_scale + b_scale),
        Operator::Div if b.is_zero() => return Err(zero_division("division by zero")),
        Operator::Div => {
            let quotient = (a / b).normalized();
            let needed = if quotient.is_zero() { i64::MIN } else { quotient.fractional_digit_count() };
            (quotient, needed.max(a_scale - b_scale))
        }
        _ => return Err(Diagnostic::unsupported(format!("{operator} on a Decimal"))),
    };
    let result = result.with_scale(scale);
    let too_long = result.digits() > PRECISION.get();
    checked(if too_long { result.with_precision_round(PRECISION, RoundingMode::HalfEven) } else { result }).map(Some)
}

/// A number as an int, rounded in this way.
pub(crate) fn whole(number: &Arg, mode: RoundingMode) -> Result<Object> {
    number.float()?;
    let exact = exact(&number.object).ok_or_else(|| value_error("cannot convert NaN or infinity to an integer"))?;
    exact.with_scale_round(0, mode).to_i128().map(Object::Int).ok_or_else(overflow)
}

/// The text of a number, in which an underscore may stand between two digits.
fn without_underscores(text: &str) -> Result<String> {
    super::text::check_digits(text)?;
    let is_digit = |letter: Option<char>| letter.is_some_and(|letter| letter.is_ascii_digit());
    let parts = text.trim().split('_');
    let is_valid =
        parts.clone().tuple_windows().all(|(a, b)| is_digit(a.chars().next_back()) && is_digit(b.chars().next()));
    Ok(if is_valid { parts.collect() } else { text.to_owned() })
}

pub(crate) fn int(value: &Arg) -> Result<Object> {
    let Some(text) = value.object.as_text() else { return whole(value, RoundingMode::Down) };
    let invalid = || value_error(format!("invalid literal for int() with base 10: {}", super::repr::quoted(text)));
    without_underscores(text)?.parse().map(Object::Int).map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => overflow(),
        _ => invalid(),
    })
}

pub(crate) fn float(value: &Arg) -> Result<Object> {
    let Some(text) = value.object.as_text() else { return value.float().map(Object::Float) };
    let invalid = |_| value_error(format!("could not convert string to float: {}", super::repr::quoted(text)));
    without_underscores(text)?.parse().map(Object::Float).map_err(invalid)
}

/// A half goes to the even neighbour, judged on the float's exact value.
pub(crate) fn round(args: &Args) -> Result<Object> {
    let ([number], [digits]) = args.bind(["number"], ["ndigits"])?;
    let Some(digits) = digits else { return whole(&number, RoundingMode::HalfEven) };
    let (float, digits) = (number.float()?, digits.int()?.clamp(-400, 400));
    let Some(exact) = exact(&number.object) else { return Ok(number.object) };
    let rounded = exact.with_scale_round(digits, RoundingMode::HalfEven);
    match number.object {
        Object::Decimal(_) => checked(rounded),
        Object::Float(_) => Ok(Object::Float(rounded.to_string().parse().unwrap_or(float).copysign(float))),
        _ => rounded.with_scale(0).to_i128().map(Object::Int).ok_or_else(overflow),
    }
}

pub(crate) fn method(number: &Object, args: &Args) -> Result<Object> {
    match (number, args.name.as_str()) {
        (Object::Float(number), "is_integer") => Ok(Object::Bool(number.fract() == 0.0)),
        (Object::Decimal(number), "normalize") => checked(number.normalized()),
        (Object::Decimal(number), "quantize") => {
            let ([like], [rounding]) = args.bind(["exp"], ["rounding"])?;
            let mode = match rounding.as_ref().map_or(Ok("ROUND_HALF_EVEN"), Arg::text)? {
                "ROUND_HALF_EVEN" => RoundingMode::HalfEven,
                "ROUND_HALF_UP" => RoundingMode::HalfUp,
                "ROUND_HALF_DOWN" => RoundingMode::HalfDown,
                "ROUND_UP" => RoundingMode::Up,
                "ROUND_DOWN" => RoundingMode::Down,
                "ROUND_CEILING" => RoundingMode::Ceiling,
                "ROUND_FLOOR" => RoundingMode::Floor,
                other => return Err(Diagnostic::unsupported(format!("the rounding {other}"))),
            };
            let scale = exact(&like.object).ok_or_else(|| like.wrong("a Decimal"))?.fractional_digit_count();
            checked(number.with_scale_round(scale, mode))
        }
        _ => Err(args.unsupported(number.type_name())),
    }
}
