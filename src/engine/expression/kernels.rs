//! Whole-column shortcuts for the commonest operations. Each gives None where a row needs care, such as an overflow
//! or a zero divisor, and the row-by-row functions then decide.

use polars::prelude::{ChunkCompareEq, ChunkCompareIneq, IntoSeries};
use polars_arrow::bitmap::Bitmap;

use crate::plan::catalog::{DateFunction, Function, MathFunction, Operator};
use crate::value::datetime::DAY;
use crate::value::{Column, Storage, Type, decimal};

/// Whether a cast leaves what is stored as it is.
pub(crate) fn relabels(from: &Type, to: &Type) -> bool {
    from == to
        || (*from == Type::Float && *to == Type::Double)
        || (from.is_integer() && to.is_integer() && holds_all(&to.int_range(), &from.int_range()))
        || (from.is_text()
            && matches!(to, Type::Text(own) if own.pads || from.collation().is_none_or(|collation| !collation.pads)))
}

fn holds_all(wide: &std::ops::RangeInclusive<i64>, narrow: &std::ops::RangeInclusive<i64>) -> bool {
    wide.contains(narrow.start()) && wide.contains(narrow.end())
}

/// `then` where `holds`, and `otherwise` elsewhere. Each has all rows, or one that stands for all.
pub(crate) fn choose(holds: &Bitmap, then: Column, otherwise: Column, ty: &Type) -> Column {
    let (steps, second) = ([&otherwise, &then].map(|side| u32::from(side.len() > 1)), otherwise.len() as u32);
    let pick = |(row, holds): (u32, bool)| row * steps[usize::from(holds)] + second * u32::from(holds);
    Column::concat(ty, [&otherwise, &then]).take(&(0..holds.len() as u32).zip(holds).map(pick).collect::<Vec<_>>())
}

pub(crate) fn cast(input: &Column, to: &Type) -> Option<Column> {
    let from = &input.ty;
    match to {
        _ if relabels(from, to) => Some(input.clone().with_type(to)),
        Type::Decimal(..) if from.is_integer() => {
            let narrow = decimal::narrowing(0, to);
            Some(Column::from_digits(
                to,
                each(input.ints(), input, |number| narrow(number.into()))?,
                input.validity().cloned(),
            ))
        }
        Type::Decimal(..) if from.is_decimal() => rescaled(input, to),
        _ if to.is_integer() && from.is_integer() => {
            let range = to.int_range();
            ints(input, to, |number| range.contains(&number).then_some(number))
        }
        Type::Date if from.is_timestamp() => ints(input, to, |micros| Some(micros.div_euclid(DAY))),
        Type::Double if from.is_decimal() => {
            let numbers = input.digits().iter().map(|digits| decimal::to_double(*digits, from.scale()));
            Some(Column::from_doubles(to, numbers.collect(), input.validity().cloned()))
        }
        Type::Double if from.is_integer() => Some(Column::from_doubles(
            to,
            input.ints().iter().map(|number| *number as f64).collect(),
            input.validity().cloned(),
        )),
        _ => None,
    }
}

pub(crate) fn call(function: Function, args: &[Column], ty: &Type) -> Option<Column> {
    use Operator::*;
    let operator = match (function, args) {
        (Function::Operator(operator), _) => operator,
        (Function::Date(DateFunction::DateAdd), [left, right]) => return integers(Add, left, right, ty),
        (Function::Date(DateFunction::DateSub | DateFunction::DateDiff), [left, right]) => {
            return integers(Subtract, left, right, ty);
        }
        (Function::Math(MathFunction::Round), [number, places])
            if number.ty.is_decimal() && ty.is_decimal() && places.len() == 1 =>
        {
            let places = Some(places.get(0)).filter(|places| !places.is_null())?.int();
            return (i64::from(ty.scale()) == places.min(number.ty.scale().into())).then(|| rescaled(number, ty))?;
        }
        _ => return None,
    };
    let truths = match (operator, args) {
        (IsNull, [value]) => value.series().is_null(),
        (IsNotNull, [value]) => value.series().is_not_null(),
        (Not, [value]) => !value.series().bool().ok()?,
        (And, [left, right]) => left.series().bool().ok()? & right.series().bool().ok()?,
        (Or, [left, right]) => left.series().bool().ok()? | right.series().bool().ok()?,
        (Add | Subtract | Multiply | Divide, [left, right]) => {
            let all = |holds: fn(&Type) -> bool| [&left.ty, &right.ty, ty].into_iter().all(holds);
            return match () {
                () if all(Type::is_decimal) => decimals(operator, left, right, ty),
                () if all(|ty| *ty == Type::Double) => doubles(operator, left, right),
                () if all(Type::is_integer) => integers(operator, left, right, ty),
                () if matches!(operator, Add | Subtract)
                    && left.ty == Type::Date
                    && *ty == Type::Date
                    && right.ty.is_integer() =>
                {
                    integers(operator, left, right, ty)
                }
                () => None,
            };
        }
        (Equal | NotEqual, [left, _]) if !left.ty.equals_as_stored() => return None,
        (Less | LessOrEqual | Greater | GreaterOrEqual, [left, _]) if !left.ty.sorts_as_stored() => return None,
        // Polars, like Spark, takes NaN as equal to itself and larger than any number.
        (_, [left, right])
            if matches!(left.ty.storage(), Storage::Int | Storage::Double | Storage::Text) || left.ty.is_decimal() =>
        {
            let (left, right) = (left.series(), right.series());
            match operator {
                Equal => left.equal(right),
                NotEqual => left.not_equal(right),
                Less => left.lt(right),
                LessOrEqual => left.lt_eq(right),
                Greater => left.gt(right),
                GreaterOrEqual => left.gt_eq(right),
                _ => return None,
            }
            .ok()?
        }
        _ => return None,
    };
    Some(Column::new(Type::Boolean, truths.into_series()))
}

/// Which rows have both operands. None if one is NULL in all rows.
fn both_valid(left: &Column, right: &Column) -> Option<Option<Bitmap>> {
    let sides = [left, right];
    let is_null = sides.iter().any(|side| side.len() == 1 && side.is_null(0));
    (!is_null).then(|| sides.into_iter().filter_map(|side| side.validity().cloned()).reduce(|a, b| &a & &b))
}

fn doubles(operator: Operator, left: &Column, right: &Column) -> Option<Column> {
    let validity = both_valid(left, right)?;
    let (left, right, valid) = (left.doubles(), right.doubles(), validity.as_ref());
    let finite = |number: f64| number.is_finite().then_some(number);
    let numbers = match operator {
        Operator::Add => zip(left, right, valid, |a, b| finite(a + b)),
        Operator::Subtract => zip(left, right, valid, |a, b| finite(a - b)),
        Operator::Multiply => zip(left, right, valid, |a, b| finite(a * b)),
        _ => zip(left, right, valid, |a, b| finite(a / b)),
    };
    Some(Column::from_doubles(&Type::Double, numbers?, validity))
}

/// Whole numbers, or counts of days.
fn integers(operator: Operator, left: &Column, right: &Column, ty: &Type) -> Option<Column> {
    let (validity, range) = (both_valid(left, right)?, ty.int_range());
    let (left, right, valid, fits) =
        (left.ints(), right.ints(), validity.as_ref(), |number: &i64| range.contains(number));
    let numbers = match operator {
        Operator::Add => zip(left, right, valid, |a, b| a.checked_add(b).filter(fits)),
        Operator::Subtract => zip(left, right, valid, |a, b| a.checked_sub(b).filter(fits)),
        Operator::Multiply => zip(left, right, valid, |a, b| a.checked_mul(b).filter(fits)),
        _ => zip(left, right, valid, |a, b| a.checked_div(b).filter(fits)),
    };
    Some(Column::from_ints(ty, numbers?, validity))
}

/// Within 128 bits, which nearly always are enough.
fn decimals(operator: Operator, left: &Column, right: &Column, ty: &Type) -> Option<Column> {
    let (validity, own, other) = (both_valid(left, right)?, left.ty.scale(), right.ty.scale());
    let (left, right, valid) = (left.digits(), right.digits(), validity.as_ref());
    let digits = match operator {
        Operator::Multiply => {
            let narrow = decimal::narrowing(own + other, ty);
            zip(left, right, valid, |a, b| narrow(decimal::product(a, b)?))
        }
        Operator::Divide => {
            let (more, narrow) = ((ty.scale() + other).checked_sub(own)?, decimal::narrowing(ty.scale(), ty));
            zip(left, right, valid, |a, b| {
                narrow(decimal::rounded_quotient(decimal::shifted(a, 0, more)?, Some(b).filter(|b| *b != 0)?))
            })
        }
        _ => {
            let (scale, sign) = (own.max(other), if operator == Operator::Add { 1 } else { -1 });
            let narrow = decimal::narrowing(scale, ty);
            zip(left, right, valid, |a, b| {
                narrow(decimal::shifted(a, own, scale)?.checked_add(decimal::shifted(
                    b.wrapping_mul(sign),
                    other,
                    scale,
                )?)?)
            })
        }
    };
    Some(Column::from_digits(ty, digits?, validity))
}

fn rescaled(input: &Column, to: &Type) -> Option<Column> {
    let digits = each(input.digits(), input, decimal::narrowing(input.ty.scale(), to))?;
    Some(Column::from_digits(to, digits, input.validity().cloned()))
}

fn ints(input: &Column, to: &Type, operation: impl Fn(i64) -> Option<i64>) -> Option<Column> {
    Some(Column::from_ints(to, each(input.ints(), input, operation)?, input.validity().cloned()))
}

/// `operation` on each of the `values` of `column`. None if it fails on a row that is not NULL.
fn each<T: Copy, R: Default>(values: &[T], column: &Column, operation: impl Fn(T) -> Option<R>) -> Option<Vec<R>> {
    let mut failed = false;
    let result = |(row, value): (usize, &T)| {
        operation(*value).unwrap_or_else(|| {
            failed |= !column.is_null(row);
            R::default()
        })
    };
    let results = values.iter().enumerate().map(result).collect();
    (!failed).then_some(results)
}

/// `operation` on each row, where a side of one row stands for all. None if it fails on a row that is not NULL.
fn zip<T: Copy + Default>(
    left: &[T],
    right: &[T],
    valid: Option<&Bitmap>,
    operation: impl Fn(T, T) -> Option<T>,
) -> Option<Vec<T>> {
    let mut failed = false;
    let mut result = |row: usize, left: &T, right: &T| {
        operation(*left, *right).unwrap_or_else(|| {
            failed |= valid.is_none_or(|valid| valid.get_bit(row));
            T::default()
        })
    };
    let results = match (left, right) {
        ([left], _) => right.iter().enumerate().map(|(row, right)| result(row, left, right)).collect(),
        (_, [right]) => left.iter().enumerate().map(|(row, left)| result(row, left, right)).collect(),
        _ => left.iter().zip(right).enumerate().map(|(row, (left, right))| result(row, left, right)).collect(),
    };
    (!failed).then_some(results)
}
