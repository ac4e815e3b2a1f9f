//! Functions that choose among their arguments.

use super::rules::*;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Expr;
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{ConditionalFunction, Typing};
use crate::plan::dialect::Meeting;
use crate::value::{Type, Value};

entries! { ConditionalFunction in Conditional;
    /// The first argument that is not NULL.
    Coalesce "coalesce" (col: ANY, cols: ANY.repeated()) -> common, IfAll;
    /// The first argument, or the second if the first is NULL.
    IfNull "nvl" | "ifnull" (col1: ANY, col2: ANY) -> common, IfAll;
    /// The second argument if the first is not NULL, and else the third.
    Nvl2 "nvl2" (col1: ANY, col2: ANY, col3: ANY) -> branches, IfAny;
    /// The second argument if the condition is true, and else the third.
    If "if" (condition: BOOLEAN, then: ANY, otherwise: ANY) -> branches, IfAny
        [spelt |_, args| Some(format!("(IF({}))", args.join(", ")))];
    /// The result after the first search that equals the value, where NULL equals NULL; else the last argument or NULL.
    Decode "decode" (col: ANY, search: ANY, results: ANY.repeated()) -> decode, Handled;
    /// NULL if the two are equal, and else the first.
    NullIf "nullif" (col1: ANY, col2: ANY) -> null_if, Handled;
    /// NULL for zero, and else the number.
    NullIfZero "nullifzero" (col: NUMBER) -> first, Fallible;
    /// Zero for NULL, and else the number.
    ZeroIfNull "zeroifnull" (col: NUMBER) -> zero_if_null, Never;
    /// The largest argument. NULLs are skipped.
    Greatest "greatest" (col1: ANY, col2: ANY, cols: ANY.repeated()) -> widest, IfAll;
    /// The smallest argument. NULLs are skipped.
    Least "least" (col1: ANY, col2: ANY, cols: ANY.repeated()) -> widest, IfAll;
    /// Whether the two are equal, where NULL equals NULL.
    EqualNull "equal_null" (col1: ANY, col2: ANY) -> equal_null, Never;
    /// Whether the value is NaN. NULL is not.
    IsNan "isnan" (col: DOUBLE) -> boolean, Never;
    /// The first argument, or the second if the first is NaN.
    NanVl "nanvl" (col1: DOUBLE, col2: DOUBLE) -> floating, IfAny;
}

fn branches(typing: &mut Typing) -> Result<Type> {
    typing.unify_from(1)
}

/// The two are compared in their common type, but the result keeps the type of the first.
fn null_if(typing: &mut Typing) -> Result<Type> {
    typing.compare_with_first(1)?;
    first(typing)
}

fn decode(typing: &mut Typing) -> Result<Type> {
    let count = typing.call.args.len();
    if count == 2 {
        return Err(Diagnostic::unsupported("`decode` of bytes"));
    }
    let is_compared = |at: usize| at == 0 || (at % 2 == 1 && at + 1 < count);
    for at in (1..count).filter(|at| is_compared(*at)) {
        typing.compare_with_first(at)?;
    }
    let results = typing.call.args.iter_mut().enumerate().filter(|(at, _)| !is_compared(*at));
    // Without a last argument, Spark falls back on a NULL that is text.
    let mut fallback = (count % 2 == 1).then(|| Expr::literal(Value::Null, Type::String, &Default::default()));
    typing.dialect.unify(results.map(|(_, arg)| arg).chain(&mut fallback), Meeting::Common, "decode")
}

fn floating(typing: &mut Typing) -> Result<Type> {
    let floats = typing.call.args.iter().all(|arg| arg.written().ty == Type::Float);
    Ok(if floats { Type::Float } else { Type::Double })
}

fn zero_if_null(typing: &mut Typing) -> Result<Type> {
    let ty = typing.dialect.meet(Meeting::Wider, &typing.ty(0), &Type::Int).unwrap_or(Type::Double);
    typing.cast(0, &ty);
    Ok(ty)
}

fn widest(typing: &mut Typing) -> Result<Type> {
    typing.dialect.unify(&mut typing.call.args, Meeting::Wider, typing.call.name)
}

fn equal_null(typing: &mut Typing) -> Result<Type> {
    typing.dialect.unify(&mut typing.call.args, Meeting::Comparable, typing.call.name)?;
    Ok(Type::Boolean)
}
