//! Operators, under their symbols, with Spark's rules for the types of their results.

use super::rules::*;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::Expr;
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{Operator, Typing};
use crate::plan::dialect::Meeting;
use crate::plan::dialect::spark::casts;
use crate::value::{Type, Unit, Value, decimal};

entries! { Operator in Operator;
    /// Adds numbers or intervals, or moves a date or a timestamp forwards.
    Add "+" (left: ANY, right: ANY) -> additive;
    /// Subtracts. Two dates or timestamps give an interval.
    Subtract "-" (left: ANY, right: ANY) -> additive;
    /// Multiplies numbers, or an interval by a number.
    Multiply "*" (left: ANY, right: ANY) -> multiplicative;
    /// Divides. Two integers give a DOUBLE.
    Divide "/" (left: ANY, right: ANY) -> multiplicative, Fallible;
    /// Divides and drops the fraction.
    IntegerDivide "div" (left: ANY, right: ANY) -> integer_division, Fallible;
    /// The remainder, with the sign of the left operand.
    Remainder "%" | "mod" (left: ANY, right: ANY) -> numeric, Fallible;
    /// Changes the sign.
    Negate "unary -" | "negative" (col: QUANTITY) -> first;
    /// Leaves a number as it is.
    Positive "unary +" | "positive" (col: QUANTITY) -> first;
    /// Equal. NULL if either side is NULL.
    Equal "=" | "==" (left: ANY, right: ANY) -> comparison;
    /// Not equal. NULL if either side is NULL.
    NotEqual "!=" | "<>" (left: ANY, right: ANY) -> comparison;
    /// Equal, where NULL equals NULL: IS NOT DISTINCT FROM.
    NullSafeEqual "<=>" (left: ANY, right: ANY) -> comparison, Never;
    /// Less than.
    Less "<" (left: ANY, right: ANY) -> comparison;
    /// At most.
    LessOrEqual "<=" (left: ANY, right: ANY) -> comparison;
    /// Greater than.
    Greater ">" (left: ANY, right: ANY) -> comparison;
    /// At least.
    GreaterOrEqual ">=" (left: ANY, right: ANY) -> comparison;
    /// Within two bounds, both included.
    Between "between" (col: ANY, lower: ANY, upper: ANY) -> between, IfAny;
    /// Equal to one of a list. NULL, not false, if there is no match and the list has a NULL.
    In "in" (col: ANY, list: ANY.repeated()) -> membership, IfAny;
    /// Both hold. False and NULL is false.
    And "and" (left: BOOLEAN, right: BOOLEAN) -> boolean, IfAny;
    /// Either holds. True or NULL is true.
    Or "or" (left: BOOLEAN, right: BOOLEAN) -> boolean, IfAny;
    /// The opposite. NOT NULL is NULL.
    Not "not" (col: BOOLEAN) -> boolean;
    /// IS NULL.
    IsNull "isnull" (col: ANY) -> boolean, Never;
    /// IS NOT NULL.
    IsNotNull "isnotnull" (col: ANY) -> boolean, Never;
    /// An array's element, counted from 0, or a map's value for a key.
    Item "[]" (col: COLLECTION, key: ANY) -> super::map::lookup, Fallible;
}

/// The operator itself, or the one that a function such as `try_add` stands for.
fn operator(typing: &Typing) -> Operator {
    match typing.call.function() {
        crate::plan::catalog::Function::Operator(operator) => operator,
        crate::plan::catalog::Function::Math(function) => function.operator(),
        _ => Operator::Remainder,
    }
}

pub(super) fn additive(typing: &mut Typing) -> Result<Type> {
    let subtracts = operator(typing) == Operator::Subtract;
    let (left, right) = (typing.ty(0), typing.ty(1));
    // Outside ANSI mode, Spark reads text as a moment only where a date is taken from it.
    let reads_text = is_ansi(typing) || right == Type::Date;
    let is_moment = |ty: &Type| ty.is_datetime() || *ty == Type::Void || (*ty == Type::String && reads_text);
    if subtracts && (left.is_datetime() || right.is_datetime()) && is_moment(&left) && is_moment(&right) {
        let common = typing.dialect.unify(&mut typing.call.args, Meeting::Comparable, "a subtraction")?;
        return Ok(if common == Type::Date { Type::Interval(Unit::Day, Unit::Day) } else { Type::DAY_TIME });
    }
    let moves = |moment: &Type, step: &Type| moment.is_datetime() || (*moment == Type::String && step.is_interval());
    match (&left, &right) {
        _ if moves(&left, &right) => shift(typing, 0, 1),
        _ if moves(&right, &left) && !subtracts => shift(typing, 1, 0),
        _ if left.is_interval() || right.is_interval() => {
            let ty = typing.dialect.meet(Meeting::Wider, &left, &right).ok_or_else(|| refusal(typing))?;
            cast_both(typing, ty)
        }
        _ => numeric(typing),
    }
}

/// A date, a timestamp or its text, moved by days or an interval.
fn shift(typing: &mut Typing, moment: usize, step: usize) -> Result<Type> {
    let (moment_type, step_type) = (typing.ty(moment), typing.ty(step));
    let whole_days = step_type.is_year_month() || step_type == Type::Interval(Unit::Day, Unit::Day);
    match moment_type {
        Type::String if step_type.is_year_month() => Err(refusal(typing)),
        Type::String => Ok(Type::String),
        Type::Date if step_type == Type::Void || (step_type.is_interval() && !whole_days) => {
            typing.cast(moment, &Type::Timestamp);
            Ok(Type::Timestamp)
        }
        _ if step_type.is_interval() || step_type == Type::Void => Ok(moment_type),
        Type::Date => match casts::argument_type(Accepts::ExactInt, &step_type).filter(|_| step_type != Type::String) {
            Some(_) => {
                typing.cast(step, &Type::Int);
                Ok(Type::Date)
            }
            None => Err(typing.mismatch(step, "an INT number of days, or an interval,")),
        },
        _ => Err(refusal(typing)),
    }
}

pub(super) fn multiplicative(typing: &mut Typing) -> Result<Type> {
    let multiplies = operator(typing) == Operator::Multiply;
    let Some(interval) = (0..=usize::from(multiplies)).find(|at| typing.ty(*at).is_interval()) else {
        return numeric(typing);
    };
    let factor = casts::argument_type(Accepts::Number, &typing.ty(1 - interval)).ok_or_else(|| refusal(typing))?;
    typing.cast(1 - interval, &factor);
    Ok(if typing.ty(interval).is_year_month() { Type::YEAR_MONTH } else { Type::DAY_TIME })
}

fn integer_division(typing: &mut Typing) -> Result<Type> {
    let (left, right) = (typing.ty(0), typing.ty(1));
    let intervals = left.is_interval() && typing.dialect.meet(Meeting::Wider, &left, &right).is_some();
    if !intervals && numeric(typing)?.is_floating() {
        return Err(refusal(typing));
    }
    Ok(Type::BigInt)
}

/// Brings two numbers together. Decimals keep their own types, from which the result's follows.
pub(super) fn numeric(typing: &mut Typing) -> Result<Type> {
    use Operator::*;
    let operator = operator(typing);
    let (left, right) = (typing.ty(0), typing.ty(1));
    let as_number = |ty: &Type| if *ty == Type::String && !is_ansi(typing) { Type::Double } else { ty.clone() };
    let common = match typing.dialect.meet(Meeting::Common, &as_number(&left), &as_number(&right)) {
        Some(Type::Void) => Type::Double,
        Some(ty) if ty.is_numeric() => ty,
        _ => return Err(refusal(typing)),
    };
    if !common.is_decimal() {
        if operator == Divide && (left == Type::String || right == Type::String) {
            cast_both(typing, common.clone())?;
        }
        return cast_both(typing, if operator == Divide { Type::Double } else { common });
    }
    let [(p1, s1), (p2, s2)] = [0, 1].map(|at| operand_shape(&typing.call.args[at], &common));
    typing.cast(0, &Type::Decimal(p1, s1));
    typing.cast(1, &Type::Decimal(p2, s2));
    let (whole, scale) = match operator {
        Add | Subtract => ((p1 - s1).max(p2 - s2) + 1, s1.max(s2)),
        Multiply => (p1 - s1 + p2 - s2 + 1, s1 + s2),
        Divide => (p1 - s1 + s2, (s1 + p2 + 1).max(6)),
        _ => ((p1 - s1).min(p2 - s2), s1.max(s2)),
    };
    Ok(decimal::adjusted(whole + scale, scale))
}

/// Beside a decimal, an integer literal has only the digits that were typed.
fn operand_shape(operand: &Expr, common: &Type) -> (u8, u8) {
    match operand.literal_value() {
        Some(Value::Int(number)) if operand.ty != Type::TinyInt => (number.unsigned_abs().to_string().len() as u8, 0),
        _ => decimal::shape(&operand.ty).or(decimal::shape(common)).unwrap_or_default(),
    }
}

fn cast_both(typing: &mut Typing, ty: Type) -> Result<Type> {
    typing.cast(0, &ty);
    typing.cast(1, &ty);
    Ok(ty)
}

fn comparison(typing: &mut Typing) -> Result<Type> {
    // Outside ANSI mode a truth value can equal a number, but is never less or more than one.
    let orders = !matches!(operator(typing), Operator::Equal | Operator::NotEqual | Operator::NullSafeEqual);
    let strict = orders && mixes_truth_and_number(&typing.ty(0), &typing.ty(1));
    let meeting = if strict { Meeting::Wider } else { Meeting::Comparable };
    typing.dialect.unify(&mut typing.call.args, meeting, "a comparison")?;
    Ok(Type::Boolean)
}

fn mixes_truth_and_number(a: &Type, b: &Type) -> bool {
    (*a == Type::Boolean && b.is_numeric()) || (a.is_numeric() && *b == Type::Boolean)
}

/// Each bound is compared with the value on its own: `'10' BETWEEN '9' AND 11` once as text and once as a number.
fn between(typing: &mut Typing) -> Result<Type> {
    for at in [1, 2] {
        if mixes_truth_and_number(&typing.ty(0), &typing.ty(at)) {
            return Err(typing.mismatch(at, "a bound of the value's type"));
        }
        typing.compare_with_first(at)?;
    }
    Ok(Type::Boolean)
}

fn membership(typing: &mut Typing) -> Result<Type> {
    if matches!(typing.ty(0), Type::Struct(_)) {
        comparison(typing)
    } else {
        typing.unify_from(0).map(|_| Type::Boolean)
    }
}

pub(super) fn element(typing: &mut Typing) -> Result<Type> {
    Ok(typing.ty(0).element().map_or(Type::Void, |element| element.ty.clone()))
}

fn refusal(typing: &Typing) -> Diagnostic {
    let [left, right] = [0, 1].map(|at| typing.call.args[at].written().ty.clone());
    let help = match (&left, &right) {
        (Type::String, Type::String) if typing.call.name == "+" => {
            "to join texts use concat; to add them, cast them to numbers"
        }
        (Type::String, _) | (_, Type::String) => "cast the text first, or read a date with to_date or to_timestamp",
        _ if left.is_timestamp() || right.is_timestamp() => {
            "a timestamp moves by an interval, such as INTERVAL 30 MINUTES"
        }
        _ if left.is_interval() || right.is_interval() => {
            "for a plain number of days use datediff, and for seconds subtract unix_timestamps"
        }
        _ => "cast one side, so that both are numbers",
    };
    Diagnostic::new(format!("`{}` does not work on {} and {}", typing.call.name, left.sql(), right.sql()))
        .help(help)
        .kind(ErrorKind::TypeMismatch)
}
