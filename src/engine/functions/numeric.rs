//! Arithmetic and rounding that is exact on numbers of any length, and checked on doubles.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive};

use super::Args;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::plan::catalog::{NumericFunction, Operator};
use crate::value::{Fault, Notation, Type, Value, decimal, numeric};

pub(super) fn apply(function: NumericFunction, args: &Args) -> Result<Value, Fault> {
    use NumericFunction::*;
    let sign = |at: usize| args[at].sign().map_or(1, |sign| sign as i64);
    let is_one = || if let Value::Double(number) = args[0] { number == 1.0 } else { exact(args, 0) == 1 };
    let is_whole = || {
        if let Value::Double(number) = args[1] {
            number.fract() == 0.0 || !number.is_finite()
        } else {
            exact(args, 1).is_integer()
        }
    };
    let outside = |what: &str| {
        let error = Diagnostic::new(format!("there is no {what}")).help("leave such rows out with CASE or nullif");
        error.kind(ErrorKind::OutsideDomain)
    };
    match function {
        Bucket => bucket(args),
        Sign if matches!(args[0], Value::Double(number) if number.is_nan()) => Ok(0.0.into()),
        Sign => Notation::Postgres.cast(&sign(0).into(), &Type::Int, args.result),
        Sqrt if sign(0) < 0 => Err(Fault::or_null(outside("square root of a negative number"))),
        Ln | Log10 if (0..args.len()).any(|at| sign(at) <= 0) => {
            Err(Fault::or_null(outside("logarithm of zero or of a negative number")))
        }
        Ln | Log10 if args.len() == 2 && is_one() => Err(Fault::or_null(outside("logarithm to base 1"))),
        Power if sign(0) == 0 && sign(1) < 0 => Err(outside("negative power of zero").into()),
        Power if sign(0) < 0 && !is_whole() => Err(outside("power with a fraction of a negative number").into()),
        Quotient if sign(1) == 0 => Err(super::operator::division_by_zero(args)),
        _ if args.result.is_floating() => Ok(of_double(function, args).into()),
        _ => of_exact(function, args),
    }
}

fn exact(args: &Args, at: usize) -> BigDecimal {
    numeric::of(&args[at], args.ty(at))
}

/// PostgreSQL's `width_bucket`. On doubles it divides first, which can put a value on an edge into the bucket before.
fn bucket(args: &Args) -> Result<Value, Fault> {
    let count = args[3].int();
    let refusal = |what: &str| {
        let error =
            Diagnostic::new(format!("`width_bucket` needs {what}")).help("leave such rows out with CASE or nullif");
        Err(error.kind(ErrorKind::OutsideDomain).into())
    };
    if count <= 0 {
        return refusal("a count of 1 or more");
    }
    let (order, within): ([_; 3], Box<dyn Fn() -> i64>) = if let Value::Double(number) = args[0] {
        let (low, high) = (args[1].double(), args[2].double());
        if number.is_nan() || !(high - low).is_finite() {
            return Err(Diagnostic::unsupported("`width_bucket` of NaN, or between infinite bounds").into());
        }
        let order = [(low, high), (number, low), (number, high)].map(|(a, b)| (a + 0.0).total_cmp(&(b + 0.0)));
        (order, Box::new(move || (count as f64 * ((number - low) / (high - low))) as i64))
    } else {
        let [number, low, high] = [0, 1, 2].map(|at| exact(args, at));
        let order = [low.cmp(&high), number.cmp(&low), number.cmp(&high)];
        let quotient = move || numeric::truncated_quotient(&((&number - &low) * count), &(&high - &low), 0);
        (order, Box::new(move || quotient().to_i64().unwrap_or(count)))
    };
    match order {
        [Ordering::Equal, ..] => refusal("two different bounds"),
        [direction, to_low, _] if to_low == direction => Ok(0i64.into()),
        [direction, _, to_high] if to_high != direction => {
            Notation::Postgres.cast(&(count + 1).into(), &Type::BigInt, args.result)
        }
        _ => Ok((within().min(count - 1) + 1).into()),
    }
}

fn places(args: &Args) -> i64 {
    args.get(1).map_or(0, Value::int).clamp(-1_000, 1_000)
}

fn of_double(function: NumericFunction, args: &Args) -> f64 {
    use NumericFunction::*;
    let number = args[0].double();
    let at_places = |whole: fn(f64) -> f64| match 10f64.powi(places(args).abs() as i32) {
        power if places(args) < 0 => {
            if power.is_finite() {
                whole(number / power) * power
            } else {
                0.0
            }
        }
        power if (number * power).is_finite() => whole(number * power) / power,
        _ => number,
    };
    match function {
        Round => at_places(f64::round_ties_even),
        Truncate => at_places(f64::trunc),
        Floor => number.floor(),
        Ceil => number.ceil(),
        Sign => number.signum(),
        Quotient => (number / args[1].double()).trunc(),
        Sqrt => number.sqrt(),
        Power => number.powf(args[1].double()),
        Exp => number.exp(),
        Ln | Log10 if args.len() == 2 => args[1].double().ln() / number.ln(),
        Ln => number.ln(),
        Log10 => number.log10(),
        Bucket => unreachable!("a bucket is a whole number"),
    }
}

fn of_exact(function: NumericFunction, args: &Args) -> Result<Value, Fault> {
    use NumericFunction::*;
    if function == Round
        && args.ty(0).is_decimal()
        && args.result.is_decimal()
        && places(args) == i64::from(args.result.scale())
    {
        return decimal::rescale(args[0].digits(), args.ty(0).scale(), args.result);
    }
    let number = exact(args, 0);
    let result = match function {
        Round => numeric::rounded(&number, places(args)),
        Truncate => number.with_scale_round(places(args), RoundingMode::Down),
        Floor => number.with_scale_round(0, RoundingMode::Floor),
        Ceil => number.with_scale_round(0, RoundingMode::Ceiling),
        Sign => number.signum(),
        Quotient => numeric::truncated_quotient(&number, &exact(args, 1), 0),
        Sqrt => numeric::sqrt(&number, None),
        Power => numeric::power(&number, &exact(args, 1))?,
        Exp => numeric::exp(&number)?,
        Ln | Log10 if args.len() == 2 => numeric::log(Some(&number), &exact(args, 1)),
        Ln => numeric::log(None, &number),
        Log10 => numeric::log(Some(&10.into()), &number),
        Bucket => unreachable!("a bucket is a whole number"),
    };
    numeric::fit(&result, args.result)
}

/// One of the six operators on exact numbers. A divisor is not zero.
pub(super) fn arithmetic(operator: Operator, args: &Args) -> Result<Value, Fault> {
    let (left, right) = (exact(args, 0), exact(args, 1));
    let whole = || numeric::truncated_quotient(&left, &right, 0);
    let result = match operator {
        Operator::Add => numeric::add(&left, &right),
        Operator::Subtract => numeric::add(&left, &-right),
        Operator::Multiply => numeric::multiply(&left, &right),
        Operator::Divide => return numeric::divide(&left, &right, args.result),
        Operator::Remainder => numeric::add(&left, &-numeric::multiply(&whole(), &right)),
        _ => whole(),
    };
    numeric::fit(&result, args.result).map_err(|fault| fault.error.into())
}

/// `1,234.50`.
pub(super) fn grouped(args: &Args) -> String {
    let places = args[1].int().clamp(0, 30);
    let text = match args[0] {
        Value::Double(number) => {
            let power = 10f64.powi(places as i32);
            let rounded =
                if (number * power).is_finite() { (number * power).round_ties_even() / power } else { number };
            format!("{rounded:.*}", places as usize)
        }
        _ => numeric::text(&numeric::rounded(&exact(args, 0), places)),
    };
    let (start, end) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    let marked =
        |(at, c): (usize, char)| (at > start && at < end && (end - at) % 3 == 0).then_some(',').into_iter().chain([c]);
    text.char_indices().flat_map(marked).collect()
}
