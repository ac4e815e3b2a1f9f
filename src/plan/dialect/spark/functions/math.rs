//! Arithmetic and rounding.

use super::operator::{additive, multiplicative, numeric};
use super::rules::*;
use crate::diagnostic::Result;
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{Function, MathFunction, Typing};
use crate::plan::{Call, CastMode, Expr, ExprKind};
use crate::value::{Type, decimal};

entries! { MathFunction in Math;
    /// Rounds to `scale` digits after the point. A half goes away from zero.
    Round "round" (col: NUMBER, scale: INT.or(0).constant()) -> rounded, Fallible;
    /// Like round, but a half goes to the even digit.
    BankersRound "bround" (col: NUMBER, scale: INT.or(0).constant()) -> rounded, Fallible;
    /// Rounds down, to a whole number or to `scale` digits after the point.
    Floor "floor" (col: NUMBER, scale: EXACT_INT.optional().constant()) -> directed, Fallible [spelt directed_name];
    /// Rounds up, to a whole number or to `scale` digits after the point.
    Ceil "ceil" | "ceiling" (col: NUMBER, scale: EXACT_INT.optional().constant()) -> directed, Fallible [spelt directed_name];
    /// The number without its sign.
    Abs "abs" (col: QUANTITY) -> first;
    /// -1.0, 0.0 or 1.0.
    Sign "signum" | "sign" (col: QUANTITY) -> sign, Fallible [spelt capitals];
    /// The square root.
    Sqrt "sqrt" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The cube root.
    Cbrt "cbrt" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The first number to the power of the second.
    Power "power" | "pow" (col1: DOUBLE.name_or_literal(), col2: DOUBLE.name_or_literal()) -> double [spelt capitals];
    /// e to the power of the number. exp(sum(ln(x))) is a product.
    Exp "exp" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The natural logarithm. NULL for zero or less, as with the other logarithms.
    Ln "ln" (col: DOUBLE) -> double, Fallible;
    /// The logarithm of the second number to the base of the first, or the natural logarithm of one number.
    Log "log" (arg1: DOUBLE.name_or_literal(), arg2: DOUBLE.optional()) -> double, Fallible [spelt logarithm_name];
    /// The logarithm to base 10.
    Log10 "log10" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The logarithm to base 2.
    Log2 "log2" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// ln(1 + x).
    Log1p "log1p" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The remainder, made positive: pmod(-1, 7) is 6.
    PositiveRemainder "pmod" (dividend: ANY.name_or_literal(), divisor: ANY.name_or_literal()) -> numeric, Fallible;
    /// `/`, but NULL for a division by zero.
    TryDivide "try_divide" (left: ANY, right: ANY) -> attempted, Fallible;
    /// `+`, but NULL for an overflow.
    TryAdd "try_add" (left: ANY, right: ANY) -> attempted, Fallible;
    /// `-`, but NULL for an overflow.
    TrySubtract "try_subtract" (left: ANY, right: ANY) -> attempted, Fallible;
    /// `*`, but NULL for an overflow.
    TryMultiply "try_multiply" (left: ANY, right: ANY) -> attempted, Fallible;
    /// `%`, but NULL for a division by zero.
    TryRemainder "try_mod" (left: ANY, right: ANY) -> attempted, Fallible;
    /// The value's bucket, from 1, among buckets of equal width from `min` to `max`. 0 is before the first.
    WidthBucket "width_bucket" (v: DOUBLE, min: DOUBLE, max: DOUBLE, numBucket: BIGINT.name_or_literal()) -> bigint, Fallible;
    /// 3.14159...
    Pi "pi" () -> double [spelt capitals];
    /// A number that grows from row to row. framewalk counts from 0, as Spark does on one task; on several it leaves gaps.
    RowId "monotonically_increasing_id" () -> bigint, Never;
    /// 2.71828...
    E "e" () -> double [spelt capitals];
    /// The sine of an angle in radians.
    Sin "sin" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The cosine of an angle in radians.
    Cos "cos" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The tangent of an angle in radians.
    Tan "tan" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The angle with this sine.
    Asin "asin" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The angle with this cosine.
    Acos "acos" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The angle with this tangent.
    Atan "atan" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The angle of a point, given as y and then x.
    Atan2 "atan2" (col1: DOUBLE.name_or_literal(), col2: DOUBLE.name_or_literal()) -> double [spelt capitals];
    /// Degrees as radians.
    Radians "radians" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// Radians as degrees.
    Degrees "degrees" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The hyperbolic tangent.
    Tanh "tanh" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// exp(x) - 1, the inverse of log1p.
    Expm1 "expm1" (col: DOUBLE) -> double, Fallible [spelt capitals];
    /// The distance of a point from the origin.
    Hypot "hypot" (col1: DOUBLE.name_or_literal(), col2: DOUBLE.name_or_literal()) -> double [spelt capitals];
    /// The nearest whole number, as a DOUBLE. A half goes to the even one.
    Rint "rint" (col: DOUBLE) -> double, Fallible;
    /// The factorial of 0 to 20, and else NULL.
    Factorial "factorial" (col: INT) -> bigint, Fallible;
    /// The 32-bit hash by which Spark sends rows to tasks.
    Hash "hash" (col: ANY, cols: ANY.repeated()) -> int, Never;
    /// A 64-bit hash.
    XxHash64 "xxhash64" (col: ANY, cols: ANY.repeated()) -> bigint, Never;
}

/// Spark writes the entry's first name in capitals, and any other as it is.
fn capitals(call: &Call, args: &[String]) -> Option<String> {
    (call.name == call.entry.names[0]).then(|| format!("{}({})", call.name.to_uppercase(), args.join(", ")))
}

fn directed_name(call: &Call, args: &[String]) -> Option<String> {
    capitals(call, args).filter(|_| args.len() == 1)
}

fn logarithm_name(call: &Call, args: &[String]) -> Option<String> {
    match args {
        [number] if written_in_pyspark(call) => Some(format!("ln({number})")),
        [number] => Some(format!("LOG(E(), {number})")),
        _ => capitals(call, args),
    }
}

/// The operator's type. Text that is no number gives NULL too.
fn attempted(typing: &mut Typing) -> Result<Type> {
    let ty = match typing.call.function() {
        Function::Math(MathFunction::TryAdd | MathFunction::TrySubtract) => additive(typing),
        Function::Math(MathFunction::TryRemainder) => numeric(typing),
        _ => multiplicative(typing),
    }?;
    for at in 0..2 {
        if typing.call.args[at].written().ty == Type::String {
            typing.rewrite(at, with_try_casts(&typing.call.args[at]));
        }
    }
    Ok(ty)
}

fn with_try_casts(arg: &Expr) -> Expr {
    let ExprKind::Cast(inner, CastMode::Implicit, _) = &*arg.kind else { return arg.clone() };
    Expr::new(ExprKind::Cast(with_try_casts(inner), CastMode::Try, Default::default()), arg.ty.clone(), true, &arg.span)
}

/// A decimal loses the digits that are rounded away, and gains one for a carry.
fn rounded(typing: &mut Typing) -> Result<Type> {
    let Type::Decimal(precision, scale) = typing.ty(0) else { return first(typing) };
    let whole = precision - scale + 1;
    let wanted = typing.call.constant(1).int().clamp(-i64::from(decimal::MAX_PRECISION), scale.into());
    let digits = wanted.unsigned_abs() as u8;
    Ok(if wanted < 0 { decimal::bounded(whole.max(digits + 1), 0) } else { decimal::bounded(whole + digits, digits) })
}

fn directed(typing: &mut Typing) -> Result<Type> {
    let given = typing.ty(0);
    if typing.call.args.len() == 1 {
        return match given {
            Type::Decimal(_, 0) => Ok(given),
            Type::Decimal(..) => rounded(typing),
            _ => Ok(Type::BigInt),
        };
    }
    typing.require(1, "a whole number", |_| true)?;
    let (precision, scale) = decimal::shape(&given).unwrap_or(match typing.call.args[0].written().ty {
        Type::Float => (14, 7),
        Type::Double => (30, 15),
        _ => (38, 18),
    });
    typing.cast(0, &Type::Decimal(precision, scale));
    rounded(typing)
}

fn sign(typing: &mut Typing) -> Result<Type> {
    if !typing.ty(0).is_interval() {
        typing.cast(0, &Type::Double);
    }
    Ok(Type::Double)
}
