//! Arithmetic and rounding.

use std::f64::consts;

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive};

use super::{Args, operator};
use crate::diagnostic::ErrorKind;
use crate::plan::catalog::{MathFunction, Operator};
use crate::value::{Fault, Type, Value, cast, decimal, hash};

pub(crate) fn apply(function: MathFunction, args: &Args) -> Result<Value, Fault> {
    use MathFunction::*;
    let x = || args[0].double();
    let logarithm = |of: f64, value: f64| if of <= 0.0 { Value::Null } else { value.into() };
    Ok(match function {
        Round => round(args, RoundingMode::HalfUp)?,
        BankersRound => round(args, RoundingMode::HalfEven)?,
        Floor if args.ty(0).is_floating() => whole(x().floor())?,
        Ceil if args.ty(0).is_floating() => whole(x().ceil())?,
        Floor => round(args, RoundingMode::Floor)?,
        Ceil => round(args, RoundingMode::Ceiling)?,
        Abs if args[0].is_negative() => operator::apply(Operator::Negate, args)?,
        Abs if args.result.is_floating() => x().abs().into(),
        Abs => args[0].clone(),
        Sign if args.ty(0).is_interval() => (args[0].int().signum() as f64).into(),
        Sign => if x() == 0.0 { x() } else { x().signum() }.into(),
        Sqrt => x().sqrt().into(),
        Cbrt => x().cbrt().into(),
        // C gives 1 for these, and Java NaN.
        Power if x().abs() == 1.0 && !args[1].double().is_finite() => f64::NAN.into(),
        Power => x().powf(args[1].double()).into(),
        Exp => x().exp().into(),
        Log if args.len() == 2 => logarithm(x().min(args[1].double()), args[1].double().ln() / x().ln()),
        Ln | Log => logarithm(x(), x().ln()),
        Log10 => logarithm(x(), x().log10()),
        Log2 => logarithm(x(), x().ln() / consts::LN_2),
        Log1p => logarithm(x() + 1.0, x().ln_1p()),
        PositiveRemainder => positive_remainder(args)?,
        TryDivide | TryAdd | TrySubtract | TryMultiply | TryRemainder => {
            operator::arithmetic(function.operator(), args).unwrap_or_default()
        }
        WidthBucket => width_bucket(x(), args[1].double(), args[2].double(), args[3].int()).into(),
        Pi => consts::PI.into(),
        RowId => {
            return Err(crate::diagnostic::Diagnostic::unsupported("monotonically_increasing_id here")
                .help("add it as a column first")
                .into());
        }
        E => consts::E.into(),
        Sin => x().sin().into(),
        Cos => x().cos().into(),
        Tan => x().tan().into(),
        Asin => x().asin().into(),
        Acos => x().acos().into(),
        Atan => x().atan().into(),
        // Adding zero turns -0.0 into 0.0.
        Atan2 => (x() + 0.0).atan2(args[1].double() + 0.0).into(),
        Radians => x().to_radians().into(),
        Degrees => x().to_degrees().into(),
        Tanh => x().tanh().into(),
        Expm1 => x().exp_m1().into(),
        Hypot => x().hypot(args[1].double()).into(),
        Rint => x().round_ties_even().into(),
        Factorial => (0..=20).contains(&args[0].int()).then(|| (1..=args[0].int()).product::<i64>()).into(),
        Hash => (hash_all(args, hash::murmur3) as i32).into(),
        XxHash64 => (hash_all(args, hash::xxhash64) as i64).into(),
    })
}

/// A double without a fraction as a BIGINT, and NaN as 0. Outside ANSI mode it is the nearest there is.
fn whole(number: f64) -> Result<Value, Fault> {
    if number.is_nan() {
        return Ok(0.into());
    }
    cast::cast(&number.into(), &Type::Double, &Type::BigInt)
        .map_err(|fault| Fault { error: fault.error.kind(ErrorKind::IntegerOverflow), ..fault })
}

/// A double is rounded as it prints, so 2.675 goes up although it is stored as 2.67499...
fn round(args: &Args, mode: RoundingMode) -> Result<Value, Fault> {
    // No double has a digit beyond these places.
    let scale = args.get(1).map_or(0, Value::int).clamp(-400, 400);
    if let Some(value) = u8::try_from(scale).ok().and_then(|scale| round_quickly(args, scale, mode)) {
        return Ok(value);
    }
    let rounded = |number: BigDecimal| {
        if scale < number.fractional_digit_count() { number.with_scale_round(scale, mode) } else { number }
    };
    match args[0] {
        Value::Double(number) => {
            let nearest = decimal::from_double(number).and_then(|exact| rounded(exact).to_string().parse().ok());
            Ok(args.result.narrow(nearest.unwrap_or(number)).into())
        }
        Value::Decimal(digits) => Ok(decimal::fit(&rounded(decimal::exact(digits, args.ty(0).scale())), args.result)
            .map_err(|fault| fault.error)?),
        _ => Value::checked_int(rounded(args[0].int().into()).to_i128().unwrap_or_default(), args.result),
    }
}

/// The common cases of [`round`], without a number of any length.
fn round_quickly(args: &Args, scale: u8, mode: RoundingMode) -> Option<Value> {
    match (&args[0], mode) {
        (Value::Double(number), RoundingMode::HalfUp | RoundingMode::HalfEven) => {
            Some(args.result.narrow(decimal::to_double(decimal::nearest_digits(*number, scale)?, scale)).into())
        }
        (Value::Decimal(digits), RoundingMode::HalfUp) if args.result.scale() == scale.min(args.ty(0).scale()) => {
            decimal::narrow(*digits, args.ty(0).scale(), args.result)
        }
        _ => None,
    }
}

/// `(r + n) % n` for a negative remainder `r`, so under a negative divisor it stays negative.
fn positive_remainder(args: &Args) -> Result<Value, Fault> {
    let (remainder, divisor) = (operator::arithmetic(Operator::Remainder, args)?, &args[1]);
    match (&remainder, args.result) {
        _ if !remainder.is_negative() || divisor.is_negative() => Ok(remainder),
        (Value::Double(rest), ty) => Ok((ty.narrow(rest + divisor.double()) % divisor.double()).into()),
        (Value::Decimal(rest), ty @ Type::Decimal(_, scale)) => {
            decimal::fit(&(decimal::exact(*rest, *scale) + decimal::exact(divisor.digits(), args.ty(1).scale())), ty)
        }
        _ => Ok((remainder.int() + divisor.int()).into()),
    }
}

fn width_bucket(value: f64, from: f64, to: f64, buckets: i64) -> Option<i64> {
    if !(1..i64::MAX).contains(&buckets) || value.is_nan() || from == to || !from.is_finite() || !to.is_finite() {
        return None;
    }
    let [value, from, to] = [value, from, to].map(|number| if from < to { number } else { -number });
    Some(match value {
        _ if value < from => 0,
        _ if value >= to => buckets + 1,
        _ => ((buckets as f64 * (value - from) / (to - from)) as i64).saturating_add(1),
    })
}

fn hash_all(args: &Args, hash: fn(&Value, &Type, u64) -> u64) -> u64 {
    args.iter().enumerate().fold(hash::SEED, |seed, (at, value)| hash(value, args.ty(at), seed))
}
