//! Operators, under their symbols, and the functions that choose among their arguments.

use super::casts::{self, UNSIGNED, as_number, is_time};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::catalog::signature::{ANY, ARRAY, BIGINT, BOOLEAN, NUMBER, TEXT};
use crate::plan::catalog::{Accepts, BitFunction, ConditionalFunction, Operator, Typing};
use crate::plan::dialect::Meeting;
use crate::plan::dialect::typings::{boolean, cast_all, common, first, fixed_point_result, operator};
use crate::plan::{Expr, OnFault};
use crate::value::notation::moment;
use crate::value::{Type, Value};

entries! {
    Operator in Operator;
    /// Adds numbers, or an INTERVAL to a date. Beside a plain number, a date counts as the number 20260131.
    Add "+" (left: ANY, right: ANY) -> additive;
    /// Subtracts. If either side is unsigned, as a rank is, a negative result is an error.
    Subtract "-" (left: ANY, right: ANY) -> additive;
    /// Multiplies.
    Multiply "*" (left: NUMBER, right: NUMBER) -> numeric;
    /// Divides, and shows four more places than the left side has. NULL for a divisor of 0.
    Divide "/" (left: NUMBER, right: NUMBER) -> numeric, Fallible;
    /// Divides and drops the fraction.
    IntegerDivide "div" (left: NUMBER, right: NUMBER) -> integer_division, Fallible;
    /// The remainder, with the sign of the left operand.
    Remainder "%" | "mod" (left: NUMBER, right: NUMBER) -> numeric, Fallible;
    /// Changes the sign.
    Negate "unary -" (col: NUMBER) -> signed;
    /// Leaves a value as it is.
    Positive "unary +" (col: ANY) -> first;
    /// Equal. In text, letter case and accents make no difference.
    Equal "=" (left: ANY, right: ANY) -> comparison;
    /// Not equal. NULL if either side is NULL.
    NotEqual "<>" | "!=" (left: ANY, right: ANY) -> comparison;
    /// Equal, where NULL equals NULL.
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
    Between "between" (col: ANY, lower: ANY, upper: ANY) -> compared, IfAny;
    /// Equal to one of a list. NULL, not false, if there is no match and the list has a NULL.
    In "in" (col: ANY, list: ANY.repeated()) -> membership, IfAny;
    /// Whether a comparison holds for some row of a subquery. ALL is its opposite.
    Any "any" (col: ANY, values: ARRAY, operator: TEXT.constant()) -> quantified, Handled;
    /// Both hold. Any number but 0 is true.
    And "and" (left: BOOLEAN, right: BOOLEAN) -> boolean, IfAny;
    /// Either holds. `||` means this too, and joins no texts.
    Or "or" (left: BOOLEAN, right: BOOLEAN) -> boolean, IfAny;
    /// The opposite. NOT NULL is NULL.
    Not "not" (col: BOOLEAN) -> boolean;
    /// Whether it is NULL.
    IsNull "is null" | "isnull" (col: ANY) -> boolean, Never;
    /// Whether it is not NULL.
    IsNotNull "is not null" (col: ANY) -> boolean, Never;

    BitFunction in Bit;
    /// The bits that both have.
    And "&" (left: BIGINT, right: BIGINT.constant()) -> mask;

    ConditionalFunction in Conditional;
    /// The first argument that is not NULL.
    Coalesce "coalesce" (col: ANY, cols: ANY.repeated()) -> common, IfAll;
    /// The first argument, or the second if the first is NULL.
    IfNull "ifnull" (col1: ANY, col2: ANY) -> common, IfAll;
    /// The second argument if the condition is true, and else the third.
    If "if" (condition: BOOLEAN, then: ANY, otherwise: ANY) -> branches, IfAny;
    /// NULL if the two are equal, and else the first.
    NullIf "nullif" (col1: ANY, col2: ANY) -> null_if, Handled;
    /// The largest argument. NULL if any is NULL.
    Greatest "greatest" (col1: ANY, col2: ANY, cols: ANY.repeated()) -> widest;
    /// The smallest argument. NULL if any is NULL.
    Least "least" (col1: ANY, col2: ANY, cols: ANY.repeated()) -> widest;
}

fn additive(typing: &mut Typing) -> Result<Type> {
    let adds = operator(typing) == Operator::Add;
    if adds && typing.ty(0).is_interval() {
        typing.call.args.reverse();
    }
    if typing.ty(1).is_interval() {
        let entry = super::RULES.function(if adds { "date_add" } else { "date_sub" });
        typing.call.entry = entry.expect("the catalog has both").0;
        return super::dates::moved(typing);
    }
    (0..2).try_for_each(|at| typing.accept(at, Accepts::Number))?;
    numeric(typing)
}

fn numeric(typing: &mut Typing) -> Result<Type> {
    let (operator, left, right) = (operator(typing), typing.ty(0), typing.ty(1));
    if !matches!(operator, Operator::Divide | Operator::Remainder) {
        typing.call.on_fault = OnFault::Raise;
    }
    match operator {
        _ if left.is_floating() || right.is_floating() => cast_all(typing, Type::Double),
        Operator::Divide => Ok(casts::decimal(left.scale() + 4)),
        _ if left.is_integer() && right.is_integer() => {
            let is_unsigned = left.is_unsigned() || (right.is_unsigned() && operator != Operator::Remainder);
            cast_all(typing, Type::BigInt).map(|signed| if is_unsigned { UNSIGNED } else { signed })
        }
        Operator::Multiply if left.scale() + right.scale() > 30 => Ok(casts::decimal(30)),
        Operator::Multiply => Ok(fixed_point_result(typing).unwrap_or(casts::decimal(left.scale() + right.scale()))),
        _ => Ok(fixed_point_result(typing).unwrap_or(casts::decimal(left.scale().max(right.scale())))),
    }
}

fn integer_division(typing: &mut Typing) -> Result<Type> {
    let operands = [typing.ty(0), typing.ty(1)];
    cast_all(typing, if operands.iter().all(Type::is_integer) { Type::BigInt } else { casts::decimal(30) })?;
    Ok(if operands.iter().any(Type::is_unsigned) { UNSIGNED } else { Type::BigInt })
}

fn signed(typing: &mut Typing) -> Result<Type> {
    typing.call.on_fault = OnFault::Raise;
    if typing.ty(0).is_integer() { cast_all(typing, Type::BigInt) } else { first(typing) }
}

fn mask(typing: &mut Typing) -> Result<Type> {
    if typing.call.constant(1).is_negative() { Err(Diagnostic::unsupported("a negative mask")) } else { Ok(UNSIGNED) }
}

/// A quoted date beside a date must be a valid one.
fn comparison(typing: &mut Typing) -> Result<Type> {
    let has_date = typing.call.args.iter().any(|arg| arg.ty.is_datetime());
    let is_bad = |arg: &&Expr| matches!(arg.literal_value(), Some(Value::Text(text)) if arg.ty.is_text() && moment(text).is_none());
    if let Some(text) = typing.call.args.iter().find(is_bad).filter(|_| has_date) {
        return Err(Diagnostic::new(format!("{} is not a date", text.span.text()))
            .at(&text.span)
            .help("write a whole date, as in '2026-01-31'; for a year or a month, compare year(day) or date_format(day, '%Y-%m')"));
    }
    compared(typing)
}

fn compared(typing: &mut Typing) -> Result<Type> {
    let args = &typing.call.args;
    let is_day = |arg: &Expr| match arg.literal_value() {
        Some(Value::Text(text)) => moment(text).is_some_and(|found| found.time.is_none()),
        _ => arg.ty == Type::Date,
    };
    if args.iter().any(|arg| arg.ty == Type::Date) && args.iter().all(is_day) {
        return cast_all(typing, Type::Date).map(|_| Type::Boolean);
    }
    // There MySQL goes on with a date of zeros, or compares the texts.
    let is_bad = |arg: &&Expr| matches!(arg.literal_value(), Some(Value::Text(text)) if arg.ty.is_text() && moment(text).is_none());
    if let Some(text) = args.iter().find(is_bad).filter(|_| args.iter().any(|arg| arg.ty.is_datetime())) {
        let error = Diagnostic::unsupported(format!("comparing a date with {}, which is none", text.span.text()));
        return Err(error.at(&text.span).help("write a date that exists, as in '2026-01-31'"));
    }
    typing.dialect.unify(&mut typing.call.args, Meeting::Comparable, "a comparison").map(|_| Type::Boolean)
}

fn membership(typing: &mut Typing) -> Result<Type> {
    let has = |holds: fn(&Type) -> bool| typing.call.args[1..].iter().any(|arg| holds(&arg.ty));
    if typing.ty(0).is_text() && has(Type::is_text) && has(Type::is_numeric) {
        return Err(Diagnostic::unsupported("texts and numbers in one list after IN").help("put all of them in quotes"));
    }
    compared(typing)
}

fn quantified(typing: &mut Typing) -> Result<Type> {
    let ty =
        casts::meet(&typing.ty(0), &typing.ty(1).parts()[0].ty, true).ok_or_else(|| typing.mismatch(0, "a value"))?;
    typing.cast(0, &ty);
    typing.cast(1, &Type::array(ty, true));
    Ok(Type::Boolean)
}

fn branches(typing: &mut Typing) -> Result<Type> {
    typing.unify_from(1)
}

fn null_if(typing: &mut Typing) -> Result<Type> {
    typing.compare_with_first(1).and_then(|()| first(typing))
}

/// A date beside a text is compared as a date, and the winner is written as one. A time is not.
fn widest(typing: &mut Typing) -> Result<Type> {
    let types: Vec<Type> = typing.call.args.iter().map(|arg| arg.ty.clone()).collect();
    match types.iter().filter(|ty| is_time(ty)).cloned().reduce(|a, b| if a == b { a } else { Type::TimestampNtz }) {
        Some(Type::Time) if types.iter().any(Type::is_text) => common(typing),
        Some(time) if types.iter().all(|ty| as_number(ty) == Type::Double || is_time(ty)) => cast_all(typing, time),
        _ => common(typing),
    }
}
