//! Decimals of any length, each with its own number of places. They are stored as their text.

use std::str::FromStr;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive, Zero};

use super::{Fault, Type, Value, decimal};
use crate::diagnostic::Diagnostic;

const MAX_DIGITS: i64 = 1_500;
/// PostgreSQL gives a result that does not end at least so many digits.
const SIGNIFICANT: i64 = 16;
const MAX_PLACES: i64 = 1_000;

/// An integer, a decimal or a numeric.
pub(crate) fn of(value: &Value, ty: &Type) -> BigDecimal {
    match value {
        Value::Text(text) => read(text),
        _ => decimal::exact(value.exact_digits(), ty.scale()),
    }
}

fn read(text: &str) -> BigDecimal {
    BigDecimal::from_str(text).unwrap_or_default()
}

pub(crate) fn places(number: &BigDecimal) -> i64 {
    number.fractional_digit_count().max(0)
}

/// The power of ten of its first digit. It is not zero.
fn magnitude(number: &BigDecimal) -> i64 {
    number.digits() as i64 - number.fractional_digit_count() - 1
}

pub(crate) fn rounded(number: &BigDecimal, places: i64) -> BigDecimal {
    number.with_scale_round(places, RoundingMode::HalfUp)
}

/// With all its places, and no exponent.
pub(crate) fn text(number: &BigDecimal) -> String {
    let places = places(number) as usize;
    let digits = number.with_scale(places as i64).into_bigint_and_scale().0;
    let mut text = format!("{:0>width$}", digits.magnitude().to_string(), width = places + 1);
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    if digits.is_negative() { format!("-{text}") } else { text }
}

/// `number` as a value of any exact type, rounded half away from zero where the type has fewer places.
pub(crate) fn fit(number: &BigDecimal, ty: &Type) -> Result<Value, Fault> {
    match ty {
        Type::Numeric(_) if magnitude(number) > MAX_DIGITS || places(number) > MAX_DIGITS => Err(too_long()),
        Type::Numeric(_) => Ok(text(number).into()),
        Type::Decimal(..) => decimal::fit(number, ty),
        _ => {
            let beyond = if number.is_negative() { i128::MIN } else { i128::MAX };
            Value::checked_int(rounded(number, 0).to_i128().unwrap_or(beyond), ty)
        }
    }
}

pub(crate) fn too_long() -> Fault {
    Diagnostic::unsupported(format!("numbers of more than {MAX_DIGITS} digits")).help("round, or use a double").into()
}

pub(crate) fn to_double(number: &BigDecimal) -> f64 {
    text(number).parse().unwrap_or(f64::NAN)
}

/// Bytes that sort as the number does: its sign, its magnitude, its digits.
pub(super) fn key(text: &str) -> Vec<u8> {
    let number = read(text).normalized();
    if number.is_zero() {
        return vec![1];
    }
    let mut key = vec![2];
    key.extend(((magnitude(&number) + 0x8000) as u16).to_be_bytes());
    key.extend(number.as_bigint_and_scale().0.magnitude().to_string().bytes().chain([0]));
    if number.is_negative() {
        key.iter_mut().for_each(|byte| *byte = !*byte);
        key[0] = 0;
    }
    key
}

/// A sum keeps the places of the term that has more.
pub(crate) fn add(a: &BigDecimal, b: &BigDecimal) -> BigDecimal {
    (a + b).with_scale(places(a).max(places(b)))
}

pub(crate) fn multiply(a: &BigDecimal, b: &BigDecimal) -> BigDecimal {
    (a * b).with_scale(places(a) + places(b))
}

/// `a / b`, cut off after so many places. `b` is not zero.
pub(crate) fn truncated_quotient(a: &BigDecimal, b: &BigDecimal, places: i64) -> BigDecimal {
    let (divisor, divisor_scale) = b.as_bigint_and_scale();
    let dividend = a.with_scale_round(places + divisor_scale, RoundingMode::Down).into_bigint_and_scale().0;
    BigDecimal::new(dividend / &*divisor, places)
}

/// `a / b` as a value of `ty`.
pub(crate) fn divide(a: &BigDecimal, b: &BigDecimal, ty: &Type) -> Result<Value, Fault> {
    let places = match ty {
        Type::Numeric(Some(_)) => return fit(&truncated_quotient(a, b, hidden_places(a, b)), ty),
        Type::Numeric(None) => quotient_places(a, b),
        _ => ty.scale().into(),
    };
    fit(&rounded(&truncated_quotient(a, b, places + 1), places), ty)
}

/// MySQL works in words of nine digits, and keeps a word's worth that it does not show.
fn hidden_places(a: &BigDecimal, b: &BigDecimal) -> i64 {
    let whole_words = |places: i64| (places + 8) / 9 * 9;
    let (own, padded) = (places(a) + places(b), whole_words(places(a)) + whole_words(places(b)));
    whole_words(padded.max(own + 4)).min(72)
}

/// PostgreSQL works in digits of base 10,000, and guesses the size of a quotient from the first such digit of each side.
pub(crate) fn quotient_places(a: &BigDecimal, b: &BigDecimal) -> i64 {
    let ((a_weight, a_first), (b_weight, b_first)) = (leading_group(a), leading_group(b));
    let weight = a_weight - b_weight - i64::from(a_first <= b_first);
    places_for(4 * weight, &[a, b])
}

fn leading_group(number: &BigDecimal) -> (i64, BigInt) {
    let weight = if number.is_zero() { 0 } else { magnitude(number).div_euclid(4) };
    (weight, number.abs().with_scale_round(-4 * weight, RoundingMode::Down).into_bigint_and_scale().0)
}

/// The places for a result of about this magnitude. They are never fewer than an operand has.
fn places_for(magnitude: i64, operands: &[&BigDecimal]) -> i64 {
    operands.iter().map(|operand| places(operand)).fold(SIGNIFICANT - magnitude, i64::max).clamp(0, MAX_PLACES)
}

/// The root of a number that is not negative.
pub(crate) fn sqrt(number: &BigDecimal, places: Option<i64>) -> BigDecimal {
    let places = places.unwrap_or_else(|| places_for(2 * leading_group(number).0 + 1, &[number]));
    let digits = number.with_scale_round(2 * (places + 1), RoundingMode::Down).into_bigint_and_scale().0;
    rounded(&BigDecimal::new(digits.sqrt(), places + 1), places)
}

/// So many more places are worked out than are kept.
const GUARD: i64 = 30;

/// By the series of `2 atanh((x - 1) / (x + 1))`, once roots have brought the number near 1.
fn ln_to(number: &BigDecimal, places: i64) -> BigDecimal {
    let (places, one) = (places + GUARD + (-magnitude(number)).max(0), BigDecimal::from(1));
    let (mut near, mut factor) = (number.clone(), BigDecimal::from(2));
    while (&near - &one).abs() * 10 > one {
        (near, factor) = (sqrt(&near, Some(places)), factor.double());
    }
    let ratio = truncated_quotient(&(&near - &one), &(&near + &one), places);
    let (mut sum, mut power, mut odd) = (BigDecimal::zero(), ratio.clone(), 1);
    while !power.is_zero() {
        sum += truncated_quotient(&power, &odd.into(), places);
        (power, odd) = ((power * ratio.square()).with_scale(places), odd + 2);
    }
    sum * factor
}

fn exp_to(number: &BigDecimal, places: i64) -> Result<BigDecimal, Fault> {
    let size = to_double(number).abs();
    if size > 2_000.0 {
        return Err(too_long());
    }
    let (places, halvings) = (places + GUARD + (size / 2.0) as i64, size.max(1.0).log2() as u32 + 4);
    let small = truncated_quotient(number, &(1 << halvings).into(), places);
    let (mut sum, mut term, mut count) = (BigDecimal::zero(), BigDecimal::from(1), 1);
    while !term.is_zero() {
        sum += &term;
        (term, count) = (truncated_quotient(&(term * &small), &count.into(), places), count + 1);
    }
    Ok((0..halvings).fold(sum, |sum, _| sum.square().with_scale(places)))
}

/// PostgreSQL's guess at the magnitude of a logarithm.
fn ln_magnitude(number: &BigDecimal) -> i64 {
    match number - 1 {
        distance if BigDecimal::is_zero(&distance) => 0,
        distance if distance.abs() * 10 <= 1 => magnitude(&distance),
        _ => to_double(&ln_to(number, 0)).abs().log10() as i64,
    }
}

/// The logarithm of a positive number, to a positive base other than 1 or else to e.
pub(crate) fn log(base: Option<&BigDecimal>, number: &BigDecimal) -> BigDecimal {
    let Some(base) = base else {
        let places = places_for(ln_magnitude(number), &[number]);
        return rounded(&ln_to(number, places), places);
    };
    let places = places_for(ln_magnitude(number) - ln_magnitude(base), &[base, number]);
    let [top, bottom] = [number, base].map(|side| ln_to(side, places + 2 * self::places(base)));
    rounded(&truncated_quotient(&top, &bottom, places + GUARD / 2), places)
}

pub(crate) fn exp(number: &BigDecimal) -> Result<BigDecimal, Fault> {
    let places = places_for((to_double(number).clamp(-1e4, 1e4) * std::f64::consts::LOG10_E) as i64, &[number]);
    Ok(rounded(&exp_to(number, places)?, places))
}

/// The base is positive, or the exponent is whole. Zero has no negative power.
pub(crate) fn power(base: &BigDecimal, exponent: &BigDecimal) -> Result<BigDecimal, Fault> {
    if base.is_zero() && !exponent.is_integer() {
        return Ok(BigDecimal::zero().with_scale(SIGNIFICANT));
    }
    let size = if base.is_zero() { 0.0 } else { to_double(exponent) * to_double(&base.abs()).log10() };
    if size.is_nan() || size.abs() > 800.0 || magnitude(exponent) > 9 {
        return Err(too_long());
    }
    let places = places_for(size as i64, &[base, exponent]);
    let whole = exponent
        .to_i32()
        .filter(|whole| exponent.is_integer() && u64::from(whole.unsigned_abs()) * base.digits() < 5_000);
    let exact = match whole {
        Some(whole) => {
            let (digits, scale) = base.as_bigint_and_scale();
            let raised = BigDecimal::new(digits.pow(whole.unsigned_abs()), scale * i64::from(whole.unsigned_abs()));
            if whole < 0 { truncated_quotient(&1.into(), &raised, places + 1) } else { raised }
        }
        None if base.is_zero() => BigDecimal::zero(),
        None => {
            let raised = exp_to(&(ln_to(&base.abs(), places + size.abs() as i64) * exponent), places)?;
            if base.is_negative() && !exponent.half().is_integer() { -raised } else { raised }
        }
    };
    Ok(rounded(&exact, places))
}
