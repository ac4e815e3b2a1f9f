//! Arithmetic and rounding.

use super::casts::{self, UNSIGNED};
use crate::diagnostic::Result;
use crate::plan::catalog::signature::{BIGINT, DOUBLE, NUMBER};
use crate::plan::catalog::{AggregateFunction, Function, MathFunction, NumericFunction, Operator, Typing};
use crate::plan::dialect::typings::{cast_all, double, fixed_point, int};
use crate::plan::{Expr, OnFault};
use crate::value::{Type, Value, decimal};

entries! {
    NumericFunction in Numeric;
    /// To the nearest, at so many places. A half goes away from zero, but in a double to the even neighbour.
    Round "round" (col: NUMBER, places: BIGINT.or(0).constant()) -> rounding;
    /// Towards zero, at so many places.
    Truncate "truncate" (col: NUMBER, places: BIGINT.constant()) -> rounding;
    /// Down to a whole number.
    Floor "floor" (col: NUMBER) -> whole;
    /// Up to a whole number.
    Ceil "ceil" | "ceiling" (col: NUMBER) -> whole;
    /// -1, 0 or 1.
    Sign "sign" (col: NUMBER) -> int;
    /// The square root, or NULL for a negative number.
    Sqrt "sqrt" (col: DOUBLE) -> double, Fallible;
    /// The first number to the power of the second.
    Power "pow" | "power" (base: DOUBLE, exponent: DOUBLE) -> double;
    /// e to this power.
    Exp "exp" (col: DOUBLE) -> double;
    /// The natural logarithm, or that to the base which comes first.
    Ln "ln" | "log" (col: DOUBLE, number: DOUBLE.optional()) -> double, Fallible;
    /// The logarithm to base 10.
    Log10 "log10" (col: DOUBLE) -> double, Fallible;

    MathFunction in Math;
    /// Without its sign.
    Abs "abs" (col: NUMBER) -> absolute;
    /// The logarithm to base 2.
    Log2 "log2" (col: DOUBLE) -> double, Fallible;
    /// Degrees as radians.
    Radians "radians" (col: DOUBLE) -> double;
    /// The sine.
    Sin "sin" (col: DOUBLE) -> double;
    /// The cosine.
    Cos "cos" (col: DOUBLE) -> double;
}

fn integer(ty: &Type) -> Type {
    if ty.is_unsigned() { UNSIGNED } else { Type::BigInt }
}

fn absolute(typing: &mut Typing) -> Result<Type> {
    let ty = typing.ty(0);
    typing.call.on_fault = OnFault::Raise;
    cast_all(typing, if ty.is_integer() { integer(&ty) } else { ty })
}

/// The result has no more places than the argument shows.
fn rounding(typing: &mut Typing) -> Result<Type> {
    let (ty, span) = (typing.ty(0), typing.call.args[1].span.clone());
    typing.call.on_fault = OnFault::Raise;
    if !ty.is_fractional() || typing.call.constant(1).is_null() {
        return Ok(if ty.is_integer() { integer(&ty) } else { ty });
    }
    let places = typing.call.constant(1).int().min(ty.scale().into());
    typing.call.args[1] = Expr::literal(places.into(), Type::BigInt, &span);
    let (places, shape) = (places.max(0) as u8, decimal::shape(&ty));
    Ok(shape
        .and_then(|(precision, scale)| fixed_point(precision - scale + 1, places))
        .unwrap_or(casts::decimal(places)))
}

/// An integer if that is sure to hold it, and else a decimal.
fn whole(typing: &mut Typing) -> Result<Type> {
    let ty = typing.ty(0);
    typing.call.on_fault = OnFault::Raise;
    Ok(match () {
        () if ty.is_integer() => integer(&ty),
        () if ty.is_floating() => ty,
        () if whole_digits(&typing.call.args[0]) < 18 => Type::BigInt,
        () => casts::decimal(0),
    })
}

/// How many digits MySQL allows for before the point.
fn whole_digits(expr: &Expr) -> usize {
    let expr = expr.written();
    let call = expr.call().or(expr.window().map(|window| &window.call));
    match (expr.literal_value(), call.map(|call| (call.function(), &call.args[..]))) {
        (Some(Value::Int(number)), _) => number.unsigned_abs().to_string().len(),
        (_, Some((Function::Operator(Operator::Divide), [a, b]))) => whole_digits(a) + usize::from(b.ty.scale()),
        (_, Some((Function::Operator(Operator::Multiply), [a, b]))) => whole_digits(a) + whole_digits(b),
        (_, Some((Function::Operator(Operator::Add | Operator::Subtract), [a, b]))) => {
            whole_digits(a).max(whole_digits(b)) + 1
        }
        (_, Some((Function::Aggregate(AggregateFunction::Avg), [value]))) => whole_digits(value),
        _ => decimal::shape(&expr.ty).map_or(20, |(precision, scale)| (precision - scale).into()),
    }
}
