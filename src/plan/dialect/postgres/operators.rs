//! Operators, under their symbols, and the functions that choose among their arguments.

use super::casts::{self, NUMERIC, is_untyped};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::catalog::signature::{ANY, ARRAY, BOOLEAN, INT, QUANTITY, TEXT};
use crate::plan::catalog::{ArrayFunction, BitFunction, ConditionalFunction, Operator, Typing};
use crate::plan::dialect::Meeting;
use crate::plan::dialect::typings::{boolean, cast_all, common, first, fixed_point_result, operator};
use crate::value::Type;

entries! {
    Operator in Operator;
    /// Adds numbers or intervals, or moves a date by days and a timestamp by an interval.
    Add "+" (left: ANY, right: ANY) -> additive;
    /// Subtracts. Two dates give a number of days, and two timestamps an interval.
    Subtract "-" (left: ANY, right: ANY) -> additive;
    /// Multiplies numbers, or an interval by a number.
    Multiply "*" (left: ANY, right: ANY) -> multiplicative;
    /// Divides. Two integers give an integer: the fraction is dropped.
    Divide "/" (left: ANY, right: ANY) -> multiplicative;
    /// The remainder, with the sign of the left operand.
    Remainder "%" | "mod" (left: ANY, right: ANY) -> numeric;
    /// Changes the sign.
    Negate "unary -" (col: QUANTITY) -> first;
    /// Leaves a number as it is.
    Positive "unary +" (col: QUANTITY) -> first;
    /// Equal. NULL if either side is NULL.
    Equal "=" (left: ANY, right: ANY) -> comparison;
    /// Not equal. NULL if either side is NULL.
    NotEqual "<>" | "!=" (left: ANY, right: ANY) -> comparison;
    /// Equal, where NULL equals NULL.
    NullSafeEqual "is not distinct from" (left: ANY, right: ANY) -> comparison, Never;
    /// Less than.
    Less "<" (left: ANY, right: ANY) -> comparison;
    /// At most.
    LessOrEqual "<=" (left: ANY, right: ANY) -> comparison;
    /// Greater than.
    Greater ">" (left: ANY, right: ANY) -> comparison;
    /// At least.
    GreaterOrEqual ">=" (left: ANY, right: ANY) -> comparison;
    /// Within two bounds, both included.
    Between "between" (col: ANY, lower: ANY, upper: ANY) -> with_first, IfAny;
    /// Equal to one of a list. NULL, not false, if there is no match and the list has a NULL.
    In "in" (col: ANY, list: ANY.repeated()) -> comparison, IfAny;
    /// Whether a comparison holds for some element of an array or row of a subquery. ALL is its opposite.
    Any "any" (col: ANY, values: ANY, operator: TEXT.constant()) -> quantified, Handled;
    /// Both hold. False and NULL is false.
    And "and" (left: BOOLEAN, right: BOOLEAN) -> boolean, IfAny;
    /// Either holds. True or NULL is true.
    Or "or" (left: BOOLEAN, right: BOOLEAN) -> boolean, IfAny;
    /// The opposite. NOT NULL is NULL.
    Not "not" (col: BOOLEAN) -> boolean;
    /// Whether it is NULL.
    IsNull "is null" (col: ANY) -> boolean, Never;
    /// Whether it is not NULL.
    IsNotNull "is not null" (col: ANY) -> boolean, Never;

    ArrayFunction in Array;
    /// An array's element, counted from 1, or NULL.
    Subscript "[]" (array: ARRAY, position: ANY) -> subscript, Fallible;

    BitFunction in Bit;
    /// The bits that both have.
    And "&" (left: INT, right: INT) -> first;

    ConditionalFunction in Conditional;
    /// The first argument that is not NULL.
    Coalesce "coalesce" (col: ANY, cols: ANY.repeated()) -> common, IfAll;
    /// NULL if the two are equal, and else the first.
    NullIf "nullif" (col1: ANY, col2: ANY) -> null_if, Handled;
    /// The largest argument. NULLs are skipped.
    Greatest "greatest" (col: ANY, cols: ANY.repeated()) -> common, IfAll;
    /// The smallest argument. NULLs are skipped.
    Least "least" (col: ANY, cols: ANY.repeated()) -> common, IfAll;
}

/// Gives a quoted literal the type that `guess` makes of the other operand's.
fn resolve_literal(typing: &mut Typing, guess: impl Fn(&Type) -> Type) -> (Type, Type) {
    for at in 0..2 {
        if is_untyped(&typing.ty(at)) && !is_untyped(&typing.ty(1 - at)) {
            typing.cast(at, &guess(&casts::without_size(&typing.ty(1 - at))));
        }
    }
    (typing.ty(0), typing.ty(1))
}

fn additive(typing: &mut Typing) -> Result<Type> {
    use Type::*;
    let adds = operator(typing) == Operator::Add;
    let is_clock = |ty: &Type| ty.is_timestamp() || *ty == Time;
    let (left, right) = resolve_literal(typing, |other| if adds && is_clock(other) { Period } else { other.clone() });
    let swapped = adds && (right.is_datetime() || (left == Period && right == Time));
    let (moment, step) = (usize::from(swapped), usize::from(!swapped));
    match (typing.ty(moment), typing.ty(step)) {
        (Date, SmallInt | Int) => Ok(Date),
        (Date, Date) if !adds => Ok(Int),
        (Time, Time) if !adds => Ok(Period),
        (Period, Period | Time) => cast_all(typing, Period),
        (Time, Period) => Ok(Time),
        (own, Period | Time) if own.is_datetime() => {
            let ty = if own == Date { TimestampNtz } else { own };
            typing.cast(moment, &ty);
            typing.cast(step, &Period);
            Ok(ty)
        }
        _ if !adds && left.is_datetime() && right.is_datetime() => typing.unify_from(0).map(|_| Period),
        _ => numeric(typing),
    }
}

fn multiplicative(typing: &mut Typing) -> Result<Type> {
    let (left, right) =
        resolve_literal(typing, |other| if *other == Type::Period { Type::Double } else { other.clone() });
    let interval = match (&left, &right) {
        (Type::Period | Type::Time, _) if right.is_numeric() => 0,
        (_, Type::Period | Type::Time) if left.is_numeric() && operator(typing) == Operator::Multiply => 1,
        _ => return numeric(typing),
    };
    typing.cast(interval, &Type::Period);
    typing.cast(1 - interval, &Type::Double);
    Ok(Type::Period)
}

fn numeric(typing: &mut Typing) -> Result<Type> {
    let (left, right) = resolve_literal(typing, Type::clone);
    match casts::meet(&left, &right, true).filter(Type::is_numeric) {
        Some(ty) if ty.is_fractional() && operator(typing) == Operator::Divide => Ok(NUMERIC),
        Some(ty) if ty.is_fractional() => Ok(fixed_point_result(typing).unwrap_or(NUMERIC)),
        Some(ty) if ty.is_integer() || operator(typing) != Operator::Remainder => cast_all(typing, ty),
        _ => Err(refusal(typing)),
    }
}

fn comparison(typing: &mut Typing) -> Result<Type> {
    typing.dialect.unify(&mut typing.call.args, Meeting::Comparable, "a comparison").map(|_| Type::Boolean)
}

fn with_first(typing: &mut Typing) -> Result<Type> {
    (1..typing.call.args.len()).try_for_each(|at| typing.compare_with_first(at)).map(|()| Type::Boolean)
}

fn quantified(typing: &mut Typing) -> Result<Type> {
    let element = match typing.ty(1) {
        Type::Array(element) => element.ty.clone(),
        Type::String | Type::Void => Type::String,
        _ => return Err(typing.mismatch(1, "an array or a subquery")),
    };
    let ty = casts::meet(&typing.ty(0), &element, true).ok_or_else(|| refusal(typing))?;
    let ty = typing.dialect.resolved_type(&ty);
    typing.cast(0, &ty);
    typing.cast(1, &Type::array(ty, true));
    Ok(Type::Boolean)
}

fn subscript(typing: &mut Typing) -> Result<Type> {
    typing.insist(1, "a number", Type::is_numeric)?;
    typing.cast(1, &Type::Int);
    Ok(typing.ty(0).parts()[0].ty.clone())
}

/// The result has the type in which the operator takes the first argument, and one integer takes any other.
fn null_if(typing: &mut Typing) -> Result<Type> {
    let (own, other) = (typing.ty(0), typing.ty(1));
    let keeps = (own.is_integer() && other.is_integer()) || own.is_fractional() && !other.is_floating();
    if keeps || own.is_floating() || own.is_datetime() {
        return typing.compare_with_first(1).map(|()| own);
    }
    if matches!(own, Type::Varchar(_)) {
        typing.cast(0, &casts::TEXT);
    }
    let both = casts::meet(&typing.ty(0), &other, true).filter(Type::is_fractional);
    both.map_or_else(|| comparison(typing).map(|_| typing.ty(0)), Ok)
        .and_then(|ty| cast_all(typing, casts::without_size(&ty)))
}

fn refusal(typing: &Typing) -> Diagnostic {
    let [left, right] = [0, 1].map(|at| typing.call.args[at].written().ty.clone());
    let either = |holds: &dyn Fn(&Type) -> bool| holds(&left) || holds(&right);
    let help = match (&left, &right) {
        (Type::Date, Type::BigInt) => "a date moves by an integer, and a rank or a count is a bigint: write (...)::int",
        _ if either(&|ty| ty.is_datetime() || *ty == Type::Time) => {
            "move it by an interval, as in + n * INTERVAL '1 day'"
        }
        _ if either(&|ty| *ty == Type::Period) => "for its seconds as a number, write extract(epoch FROM ...)",
        _ if either(&|ty| *ty == Type::Boolean) => "for 1 or 0, write (condition)::int",
        _ if either(&Type::is_text) => "to join texts write ||; to compute with one, cast it, as in ::numeric",
        _ => "cast one side, as in ::numeric",
    };
    let [left, right] = [left, right].map(|ty| typing.dialect.type_name(&ty));
    Diagnostic::new(format!("`{}` does not work on {left} and {right}", typing.call.name))
        .help(help)
        .kind(ErrorKind::TypeMismatch)
}
