//! Whole-column shortcuts for the commonest operations. Each gives None where a row needs care, such as an overflow
//! or a zero divisor, and the row-by-row functions then decide.

use polars::prelude::{ChunkCompareEq, ChunkCompareIneq, IntoSeries};
use polars_arrow::bitmap::Bitmap;

use crate::plan::catalog::{Function, Operator};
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
        _ if relabels(from, to) => Some(Column::new(to.clone(), input.series().clone())),
        Type::Decimal(precision, 0)
            if from.is_integer() && decimal::shape(from).is_some_and(|(digits, _)| digits <= *precision) =>
        {
            Some(Column::from_digits(
                to,
                input.ints().iter().map(|number| i128::from(*number)).collect(),
                input.validity().cloned(),
            ))
        }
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
    let Function::Operator(operator) = function else { return None };
    let truths = match (operator, args) {
        (IsNull, [value]) => value.series().is_null(),
        (IsNotNull, [value]) => value.series().is_not_null(),
        (Not, [value]) => !value.series().bool().ok()?,
        (And, [left, right]) => left.series().bool().ok()? & right.series().bool().ok()?,
        (Or, [left, right]) => left.series().bool().ok()? | right.series().bool().ok()?,
        (Add | Subtract | Multiply | Divide, [left, right]) if left.ty == *ty && right.ty == *ty => {
            return arithmetic(operator, left, right);
        }
        (Equal | NotEqual, [left, _]) if !left.ty.equals_as_stored() => return None,
        (Less | LessOrEqual | Greater | GreaterOrEqual, [left, _]) if !left.ty.sorts_as_stored() => return None,
        // Polars, like Spark, takes NaN as equal to itself and larger than any number.
        (_, [left, right]) if matches!(left.ty.storage(), Storage::Int | Storage::Double | Storage::Text) => {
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

fn arithmetic(operator: Operator, left: &Column, right: &Column) -> Option<Column> {
    if [left, right].iter().any(|side| side.len() == 1 && side.is_null(0)) {
        return None;
    }
    let validity = [left, right].into_iter().filter_map(|side| side.validity().cloned()).reduce(|a, b| &a & &b);
    let (ty, valid) = (&left.ty, validity.as_ref());
    if *ty == Type::Double {
        let (left, right, finite) =
            (left.doubles(), right.doubles(), |number: f64| number.is_finite().then_some(number));
        let numbers = match operator {
            Operator::Add => zip(left, right, valid, |a, b| finite(a + b)),
            Operator::Subtract => zip(left, right, valid, |a, b| finite(a - b)),
            Operator::Multiply => zip(left, right, valid, |a, b| finite(a * b)),
            _ => zip(left, right, valid, |a, b| finite(a / b)),
        };
        return Some(Column::from_doubles(ty, numbers?, validity));
    }
    let range = ty.is_integer().then(|| ty.int_range())?;
    let (left, right, fits) = (left.ints(), right.ints(), |number: &i64| range.contains(number));
    let numbers = match operator {
        Operator::Add => zip(left, right, valid, |a, b| a.checked_add(b).filter(fits)),
        Operator::Subtract => zip(left, right, valid, |a, b| a.checked_sub(b).filter(fits)),
        Operator::Multiply => zip(left, right, valid, |a, b| a.checked_mul(b).filter(fits)),
        _ => zip(left, right, valid, |a, b| a.checked_div(b).filter(fits)),
    };
    Some(Column::from_ints(ty, numbers?, validity))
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
