//! The arithmetic operators on plain values.

use std::sync::Arc;

use bigdecimal::BigDecimal;
use ruff_python_ast::{Operator, UnaryOp};

use super::{calendar, format, number};
use crate::diagnostic::exception::ExceptionKind::{OverflowError, ZeroDivisionError};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::{misuse, overflow, raise};
use crate::language::pyspark::limits;
use crate::language::pyspark::object::{Object, Shared};

pub(crate) fn binary(operator: Operator, left: &Object, right: &Object) -> Result<Object> {
    use Object::*;
    let result = match (left, right) {
        (Bool(a), Bool(b)) if operator.is_bit_and() => Some(Bool(a & b)),
        (Bool(a), Bool(b)) if operator.is_bit_or() => Some(Bool(a | b)),
        (Bool(a), Bool(b)) if operator.is_bit_xor() => Some(Bool(a ^ b)),
        (Decimal(_), Decimal(_) | Int(_)) | (Int(_), Decimal(_)) => number::decimal_arithmetic(operator, left, right)?,
        (Date(_) | DateTime(_) | TimeDelta(_), _) | (Int(_) | Float(_), TimeDelta(_)) => {
            calendar::arithmetic(operator, left, right)?
        }
        _ => match (left.as_int().zip(right.as_int()), left.as_float().zip(right.as_float())) {
            (Some((a, b)), _) => integers(operator, a, b)?,
            (_, Some((a, b))) => floats(operator, a, b)?.map(Float),
            _ => collections(operator, left, right)?,
        },
    };
    result.ok_or_else(|| {
        let (a, b) = (left.type_name(), right.type_name());
        let odd = if matches!(right, Native(_) | Method(_) | None) { right } else { left };
        let message = format!("unsupported operand type(s) for {operator}: '{a}' and '{b}'");
        match (left, right) {
            (View(..), _) | (_, View(..)) => {
                Diagnostic::unsupported("operators on a dict's keys or values").help("make a list or a set first")
            }
            (Str(_), _) | (_, Str(_)) => {
                misuse(odd, message).help("for a column, write F.col(\"name\"); to join text, use an f-string")
            }
            _ => misuse(odd, message),
        }
    })
}

pub(crate) fn zero_division(message: &str) -> Diagnostic {
    raise(ZeroDivisionError, message).help("test the divisor first")
}

/// The quotient rounded down, and the remainder with the divisor's sign.
pub(crate) fn floor_division(a: i128, b: i128) -> Result<(i128, i128)> {
    if b == 0 {
        return Err(zero_division("integer division or modulo by zero"));
    }
    let (quotient, remainder) = a.checked_div(b).zip(a.checked_rem(b)).ok_or_else(overflow)?;
    Ok(if remainder != 0 && (remainder < 0) != (b < 0) { (quotient - 1, remainder + b) } else { (quotient, remainder) })
}

fn integers(operator: Operator, a: i128, b: i128) -> Result<Option<Object>> {
    let power = |base: i128| u32::try_from(b).ok().and_then(|exponent| base.checked_pow(exponent));
    let result = match operator {
        Operator::Add => a.checked_add(b),
        Operator::Sub => a.checked_sub(b),
        Operator::Mult => a.checked_mul(b),
        Operator::FloorDiv => Some(floor_division(a, b)?.0),
        Operator::Mod => Some(floor_division(a, b)?.1),
        Operator::Pow if b >= 0 => power(a),
        Operator::LShift => power(2).and_then(|factor| a.checked_mul(factor)),
        Operator::RShift => power(2).map(|divisor| a.div_euclid(divisor)),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        Operator::Div if b == 0 => return Err(zero_division("division by zero")),
        // A float cannot hold such an int, so the exact quotient is rounded.
        Operator::Div if a.unsigned_abs().max(b.unsigned_abs()) > 1 << 53 && a != 0 => {
            return Ok((BigDecimal::from(a) / BigDecimal::from(b)).to_string().parse().ok().map(Object::Float));
        }
        _ => return Ok(floats(operator, a as f64, b as f64)?.map(Object::Float)),
    };
    result.map(|number| Some(Object::Int(number))).ok_or_else(overflow)
}

fn floats(operator: Operator, a: f64, b: f64) -> Result<Option<f64>> {
    let remainder = || match a % b {
        0.0 => 0f64.copysign(b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    };
    Ok(Some(match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mult => a * b,
        Operator::Div | Operator::FloorDiv | Operator::Mod if b == 0.0 => {
            return Err(zero_division("float division by zero"));
        }
        Operator::Div => a / b,
        Operator::FloorDiv => ((a - remainder()) / b).round().copysign(a / b),
        Operator::Mod => remainder(),
        Operator::Pow if a == 0.0 && b < 0.0 => return Err(zero_division("0.0 cannot be raised to a negative power")),
        Operator::Pow if a < 0.0 && b.fract() != 0.0 => return Err(Diagnostic::unsupported("complex numbers")),
        Operator::Pow if a.is_finite() && b.is_finite() && a.powf(b).is_infinite() => {
            return Err(raise(OverflowError, "Numerical result out of range"));
        }
        Operator::Pow => a.powf(b),
        _ => return Ok(None),
    }))
}

fn collections(operator: Operator, left: &Object, right: &Object) -> Result<Option<Object>> {
    use Object::{Bool, Dict, Int, List, Row, Set, Str, Tuple};
    let both = || Ok::<_, Diagnostic>([left.items()?, right.items()?].concat());
    Ok(Some(match (operator, left, right) {
        (Operator::Add, Str(a), Str(b)) => Object::text([a.value.as_str(), &b.value].concat()),
        (Operator::Add, List(_), List(_)) => Object::list(both()?),
        (Operator::Add, Tuple(_) | Row(_), Tuple(_) | Row(_)) => Object::tuple(both()?),
        (Operator::Mod, Str(template), _) => Object::text(format::percent(&template.value, right)?),
        (Operator::Mult, many @ (Str(_) | List(_) | Tuple(_)), times @ (Int(_) | Bool(_)))
        | (Operator::Mult, times @ (Int(_) | Bool(_)), many @ (Str(_) | List(_) | Tuple(_))) => {
            repeated(many, usize::try_from(times.as_int().unwrap_or(0).max(0)).unwrap_or(usize::MAX))?
        }
        (Operator::BitOr, Dict(_), Dict(_)) => {
            Object::dict([left, right].into_iter().filter_map(Object::pairs).flatten())?
        }
        (Operator::BitOr | Operator::BitAnd | Operator::Sub | Operator::BitXor, Set(a), Set(b)) => {
            let (a, b) = (a.get(), b.get());
            let kept = |key| match operator {
                Operator::BitAnd => a.contains_key(key) && b.contains_key(key),
                Operator::Sub => !b.contains_key(key),
                Operator::BitXor => a.contains_key(key) != b.contains_key(key),
                _ => true,
            };
            let all = a.iter().chain(b.iter().filter(|(key, _)| !a.contains_key(*key)));
            let items = all.filter(|(key, _)| kept(*key)).map(|(key, item)| (key.clone(), item.clone()));
            Set(Shared::new(items.collect()))
        }
        _ => return Ok(None),
    }))
}

fn repeated(many: &Object, times: usize) -> Result<Object> {
    if let Some(text) = many.as_text() {
        return limits::TEXT_SIZE.check(text.len().saturating_mul(times)).map(|()| Object::text(text.repeat(times)));
    }
    let items = many.items()?;
    let count = items.len().saturating_mul(times);
    limits::ITEMS.check(count)?;
    let items = items.into_iter().cycle().take(count);
    Ok(if matches!(many, Object::List(_)) { Object::list(items) } else { Object::tuple(items) })
}

pub(crate) fn unary(operator: UnaryOp, operand: &Object) -> Result<Object> {
    Ok(match (operator, operand, operand.as_int()) {
        (UnaryOp::Invert, _, Some(number)) => Object::Int(!number),
        (UnaryOp::UAdd, _, Some(number)) => Object::Int(number),
        (UnaryOp::USub, _, Some(number)) => Object::Int(number.checked_neg().ok_or_else(overflow)?),
        (UnaryOp::UAdd, Object::Float(_) | Object::Decimal(_) | Object::TimeDelta(_), _) => operand.clone(),
        (UnaryOp::USub, Object::Float(number), _) => Object::Float(-number),
        (UnaryOp::USub, Object::Decimal(number), _) => Object::Decimal(Arc::new(-&**number)),
        (UnaryOp::USub, Object::TimeDelta(micros), _) => Object::TimeDelta(micros.saturating_neg()),
        _ => {
            let error = misuse(operand, format!("bad operand type for unary {operator}: '{}'", operand.type_name()));
            let help = "for a descending key, write F.desc(\"name\")";
            return Err(if operand.as_text().is_some() { error.help(help) } else { error });
        }
    })
}
