//! Operators. Integers overflow into an error, and division by zero is one.

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};

use super::Args;
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind};
use crate::plan::catalog::Operator;
use crate::value::datetime::{self, DAY};
use crate::value::{Fault, Period, Storage, Type, Value, cast, decimal, numeric, order};

pub(crate) fn apply(operator: Operator, args: &Args) -> Result<Value, Fault> {
    use Operator::*;
    let truth = |value: &Value| (!value.is_null()).then(|| value.is_true());
    Ok(match operator {
        Add | Subtract | Multiply | Divide | IntegerDivide | Remainder => arithmetic(operator, args)?,
        Negate => match &args[0] {
            Value::Double(number) => (-number).into(),
            period if *args.result == Type::Period => Period::of(period).negated().value()?,
            number @ Value::Text(_) => numeric::fit(&-numeric::of(number, args.result), args.result)?,
            Value::Decimal(digits) => Value::Decimal(-digits),
            number => Value::checked_int(-i128::from(number.int()), args.result)?,
        },
        Positive => args[0].clone(),
        Equal | NullSafeEqual | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
            holds(operator, &args[0], &args[1], args.ty(0)).into()
        }
        Any if args[1].is_null() => Value::Null,
        Any => {
            let operator = crate::plan::catalog::comparison(args[2].text());
            let test = |item: &Value| {
                (!item.is_null() && !args[0].is_null()).then(|| holds(operator, &args[0], item, args.ty(0)))
            };
            connect(true, args[1].list().iter().map(test))
        }
        Between => unreachable!("the evaluator makes two comparisons of it"),
        In if args[0].is_null() => Value::Null,
        In => connect(
            true,
            args[1..].iter().map(|item| (!item.is_null()).then(|| order::equal(item, &args[0], args.ty(0)))),
        ),
        And => connect(false, args.iter().map(truth)),
        Or => connect(true, args.iter().map(truth)),
        Not => (!args[0].is_true()).into(),
        IsNull => args[0].is_null().into(),
        IsNotNull => (!args[0].is_null()).into(),
        Item if matches!(args.ty(0), Type::Map(_)) => super::map::get(&args[0], &args[1]),
        Item => {
            let (items, index) = (args[0].list(), args[1].int());
            usize::try_from(index).ok().and_then(|at| items.get(at)).cloned().ok_or_else(|| {
                let error = Diagnostic::new(format!("there is no element [{index}] in an array of {}", items.len()));
                Fault::or_null(
                    error
                        .help("positions count from 0; get(array, position) gives NULL for a missing one")
                        .kind(ErrorKind::NoSuchIndex),
                )
            })?
        }
    })
}

fn holds(comparison: Operator, left: &Value, right: &Value, ty: &Type) -> bool {
    match comparison {
        Operator::NotEqual => !order::equal(left, right, ty),
        Operator::Less => order::compare(left, right, ty).is_lt(),
        Operator::LessOrEqual => order::compare(left, right, ty).is_le(),
        Operator::Greater => order::compare(left, right, ty).is_gt(),
        Operator::GreaterOrEqual => order::compare(left, right, ty).is_ge(),
        _ => order::equal(left, right, ty),
    }
}

/// Three-valued OR (`decisive` is true) or AND (false): one decisive operand settles it, even beside a NULL.
pub(crate) fn connect(decisive: bool, operands: impl IntoIterator<Item = Option<bool>>) -> Value {
    let mut result = Value::Bool(!decisive);
    for operand in operands {
        match operand {
            Some(truth) if truth == decisive => return decisive.into(),
            Some(_) => {}
            None => result = Value::Null,
        }
    }
    result
}

/// `args[0] operator args[1]`, for one of the six arithmetic operators.
pub(crate) fn arithmetic(operator: Operator, args: &Args) -> Result<Value, Fault> {
    use Operator::*;
    let (left, right, result) = (&args[0], &args[1], args.result);
    if matches!(operator, Divide | IntegerDivide | Remainder) && right.sign().is_some_and(|sign| sign.is_eq()) {
        let fault = division_by_zero(args);
        return Err(if args.ty(0).is_interval() { fault.error.into() } else { fault });
    }
    if [result, args.ty(0), args.ty(1)].contains(&&Type::Period) {
        return super::period::arithmetic(operator, args);
    }
    if [result, args.ty(0)].iter().any(|ty| matches!(ty, Type::Numeric(_))) {
        return super::numeric::arithmetic(operator, args);
    }
    if result.is_datetime() || *result == Type::String {
        return shift(operator == Subtract, args);
    }
    if result.is_interval() && matches!(operator, Multiply | Divide) {
        return scale_interval(operator, args);
    }
    match args.ty(0).storage() {
        Storage::Double => Ok(result.narrow(float_operation(operator)(left.double(), right.double())).into()),
        Storage::Decimal if operator == Divide => {
            decimal::divide_digits((left.digits(), args.ty(0).scale()), (right.digits(), args.ty(1).scale()), result)
        }
        Storage::Decimal => {
            small_decimal_arithmetic(operator, args).map_or_else(|| decimal_arithmetic(operator, args), Ok)
        }
        _ => {
            let (left, right) = (i128::from(left.int()), i128::from(right.int()));
            let exact = match operator {
                Add => left + right,
                Subtract if *args.ty(0) == Type::Date && result.is_interval() => (left - right) * i128::from(DAY),
                Subtract => left - right,
                Multiply => left * right,
                Remainder => left % right,
                _ => left / right,
            };
            Value::checked_int(exact, result)
        }
    }
}

pub(crate) fn float_operation(operator: Operator) -> fn(f64, f64) -> f64 {
    match operator {
        Operator::Add => |a, b| a + b,
        Operator::Subtract => |a, b| a - b,
        Operator::Multiply => |a, b| a * b,
        Operator::Remainder => |a, b| a % b,
        _ => |a, b| a / b,
    }
}

/// A sum, difference or product within 128 bits, which nearly always are enough.
fn small_decimal_arithmetic(operator: Operator, args: &Args) -> Option<Value> {
    let [(left, left_scale), (right, right_scale)] = [0, 1].map(|at| (args[at].digits(), args.ty(at).scale()));
    let (digits, scale) = match operator {
        Operator::Add | Operator::Subtract => {
            let (scale, right) = (left_scale.max(right_scale), if operator == Operator::Add { right } else { -right });
            let [left, right] =
                [(left, left_scale), (right, right_scale)].map(|(digits, from)| decimal::shifted(digits, from, scale));
            (left?.checked_add(right?)?, scale)
        }
        Operator::Multiply => (left.checked_mul(right)?, left_scale + right_scale),
        _ => return None,
    };
    decimal::narrow(digits, scale, args.result)
}

fn decimal_arithmetic(operator: Operator, args: &Args) -> Result<Value, Fault> {
    let [left, right] = [0, 1].map(|at| decimal::exact(args[at].digits(), args.ty(at).scale()));
    match operator {
        Operator::Add => decimal::fit(&(left + right), args.result),
        Operator::Subtract => decimal::fit(&(left - right), args.result),
        Operator::Multiply => decimal::fit(&(left * right), args.result),
        Operator::Remainder => decimal::fit(&(left % right), args.result),
        _ => {
            let whole = Type::Decimal(decimal::MAX_PRECISION, 0);
            cast::cast(&decimal::divide(&(&left - &left % &right), &right, &whole)?, &whole, args.result)
        }
    }
}

/// A date, a timestamp or its text, moved by days or an interval.
fn shift(backwards: bool, args: &Args) -> Result<Value, Fault> {
    let (moment, step) = if args.ty(0) == args.result { (0, 1) } else { (1, 0) };
    let amount = if backwards { args[step].int().saturating_neg() } else { args[step].int() };
    let is_text = *args.result == Type::String;
    let start =
        if is_text { cast::cast(&args[moment], &Type::String, &Type::Timestamp)? } else { args[moment].clone() };
    let (start, step) = (start.int(), args.ty(step));
    let later = |start: i64, amount: i64| start.checked_add(amount).map(Value::Int).ok_or_else(datetime::out_of_range);
    match args.result {
        Type::Date if step.is_year_month() => datetime::add_months(start, amount).map(Value::Int),
        Type::Date => later(start, if step.is_interval() { amount / DAY } else { amount }),
        Type::String => cast::cast(&later(start, amount)?, &Type::Timestamp, &Type::String),
        _ if step.is_year_month() => datetime::add_months_to_timestamp(start, amount).map(Value::Int),
        _ => later(start, amount),
    }
}

fn scale_interval(operator: Operator, args: &Args) -> Result<Value, Fault> {
    let (interval, factor) = if args.ty(0).is_interval() { (0, 1) } else { (1, 0) };
    let amount = args[interval].int();
    let scaled = match &args[factor] {
        Value::Double(factor) => decimal::from_double(float_operation(operator)(amount as f64, *factor)),
        exact => {
            let factor = decimal::exact(exact.exact_digits(), args.ty(factor).scale());
            Some(if operator == Operator::Divide && !factor.is_zero() {
                BigDecimal::from(amount) / factor
            } else {
                factor * amount
            })
        }
    };
    let rounded = scaled.and_then(|scaled| scaled.with_scale_round(0, RoundingMode::HalfUp).to_i64());
    let error = || Diagnostic::new("the interval is too long").help("use a smaller factor").into();
    rounded.filter(|amount| args.result.int_range().contains(amount)).map(Value::Int).ok_or_else(error)
}

pub(crate) fn division_by_zero(args: &Args) -> Fault {
    let [dividend, divisor] = [0, 1].map(|at| &args.call.args[at].span);
    let (function, kind) = match args.call.name {
        "%" | "mod" | "pmod" => ("try_mod", ErrorKind::RemainderByZero),
        _ if args.ty(0).is_interval() && !args.ty(1).is_interval() => ("try_divide", ErrorKind::IntervalByZero),
        _ => ("try_divide", ErrorKind::DivisionByZero),
    };
    let mended = match divisor.dialect {
        DialectName::Spark => {
            format!("{}{function}({}, {})", divisor.language.pick("", "F."), dividend.one_line(), divisor.one_line())
        }
        _ => format!("nullif({}, 0) in its place", divisor.one_line()),
    };
    let error = Diagnostic::new("division by zero").at(divisor).label("this is 0");
    Fault::or_null(error.help(format!("to get NULL for such rows, write {mended}")).kind(kind))
}
