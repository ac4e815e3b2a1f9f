//! Arithmetic and rounding. Most of these have one form for a numeric and one for a double, which an integer takes.

use super::casts::NUMERIC;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::catalog::signature::{DOUBLE, INT, NUMBER};
use crate::plan::catalog::{MathFunction, NumericFunction, Typing};
use crate::plan::dialect::typings::{cast_all, double, first, fixed_point};
use crate::value::{Type, decimal};

entries! {
    NumericFunction in Numeric;
    /// To the nearest, at so many places. A double takes no places: cast it to numeric first.
    Round "round" (col: NUMBER, places: INT.optional()) -> rounding;
    /// Towards zero, at so many places.
    Truncate "trunc" (col: NUMBER, places: INT.optional()) -> rounding;
    /// Down to a whole number.
    Floor "floor" (col: NUMBER) -> rounding;
    /// Up to a whole number.
    Ceil "ceil" | "ceiling" (col: NUMBER) -> rounding;
    /// -1, 0 or 1.
    Sign "sign" (col: NUMBER) -> rounding;
    /// The quotient without its fraction, as a numeric.
    Quotient "div" (dividend: NUMBER, divisor: NUMBER) -> exact;
    /// The square root.
    Sqrt "sqrt" (col: NUMBER) -> either;
    /// The first number to the power of the second.
    Power "power" | "pow" | "^" (base: NUMBER, exponent: NUMBER) -> either;
    /// e to this power.
    Exp "exp" (col: NUMBER) -> either;
    /// The natural logarithm.
    Ln "ln" (col: NUMBER) -> either;
    /// The logarithm to base 10, or to the base that comes first.
    Log10 "log" | "log10" (col: NUMBER, number: NUMBER.optional()) -> logarithm;
    /// The number of the bucket, of `count` equal ones between two bounds, into which a value falls.
    Bucket "width_bucket" (col: NUMBER, low: NUMBER, high: NUMBER, count: INT) -> buckets;

    MathFunction in Math;
    /// Without its sign.
    Abs "abs" (col: NUMBER) -> first;
    /// 3.14159...
    Pi "pi" () -> double;
    /// Degrees as radians.
    Radians "radians" (col: DOUBLE) -> double;
    /// The sine.
    Sin "sin" (col: DOUBLE) -> double;
    /// The cosine.
    Cos "cos" (col: DOUBLE) -> double;
}

fn rounding(typing: &mut Typing) -> Result<Type> {
    let ty = typing.ty(0);
    let places = match typing.call.args.get(1) {
        None if !ty.is_fractional() => return cast_all(typing, Type::Double),
        None => Some(0),
        Some(_) if ty.is_floating() => {
            let (name, number) = (typing.call.name, &typing.call.args[0].span);
            return Err(Diagnostic::new(format!(
                "`{name}` takes no number of places for a {}",
                typing.dialect.type_name(&ty)
            ))
            .at(number)
            .help(format!(
                "cast it first: {name}(({})::numeric, {})",
                number.one_line(),
                typing.call.args[1].span.one_line()
            ))
            .kind(ErrorKind::TypeMismatch));
        }
        Some(places) if places.ty == places.written().ty => {
            places.literal_value().and_then(|places| u8::try_from(places.int()).ok())
        }
        Some(_) => None,
    };
    let fixed = decimal::shape(&ty)
        .zip(places)
        .and_then(|((precision, scale), places)| fixed_point(precision - scale + 1, places.min(99)));
    Ok(fixed.unwrap_or(NUMERIC))
}

fn either(typing: &mut Typing) -> Result<Type> {
    let has = |holds: fn(&Type) -> bool| typing.call.args.iter().any(|arg| holds(&arg.ty));
    if has(Type::is_fractional) && !has(Type::is_floating) { Ok(NUMERIC) } else { cast_all(typing, Type::Double) }
}

fn exact(typing: &mut Typing) -> Result<Type> {
    (0..2).try_for_each(|at| typing.insist(at, "an integer or a numeric", |ty| !ty.is_floating())).map(|()| NUMERIC)
}

fn logarithm(typing: &mut Typing) -> Result<Type> {
    if typing.call.args.len() == 2 { exact(typing) } else { either(typing) }
}

fn buckets(typing: &mut Typing) -> Result<Type> {
    let count = typing.call.args.split_off(3);
    either(typing)?;
    typing.call.args.extend(count);
    Ok(Type::Int)
}
