//! sum and avg.

use super::doubles;
use super::fold::{Fold, Sets};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Column, Fault, Storage, Type, Value, cast, decimal, with_validity};
use crate::window::Context;

struct DoubleSum<'a>(&'a [f64]);

impl Fold for DoubleSum<'_> {
    type State = f64;
    const ROUNDS: bool = true;

    fn add(&self, sum: f64, position: usize) -> f64 {
        sum + self.0[position]
    }

    fn merge(&self, left: f64, right: f64) -> f64 {
        left + right
    }
}

/// Integers or intervals. No table has enough of them to overflow the state.
struct IntSum<'a>(&'a [i64]);

impl Fold for IntSum<'_> {
    type State = i128;
    const ROUNDS: bool = false;

    fn add(&self, sum: i128, position: usize) -> i128 {
        sum + i128::from(self.0[position])
    }

    fn merge(&self, left: i128, right: i128) -> i128 {
        left + right
    }
}

/// The digits of decimals.
struct DecimalSum<'a>(&'a [i128]);

impl Fold for DecimalSum<'_> {
    type State = i128;
    const ROUNDS: bool = false;

    fn add(&self, sum: i128, position: usize) -> i128 {
        self.merge(sum, self.0[position])
    }

    /// A sum that has overflowed stays at the limit, which no type can hold.
    fn merge(&self, left: i128, right: i128) -> i128 {
        left.checked_add(right).filter(|_| left != i128::MAX && right != i128::MAX).unwrap_or(i128::MAX)
    }
}

pub(crate) fn sum(values: &Column, ty: &Type, sets: impl Sets, context: Context) -> Result<Column> {
    match ty.storage() {
        Storage::Double => Ok(doubles(sets.states(DoubleSum(values.doubles())).map(|state| state.map(|(sum, _)| sum)))),
        Storage::Decimal => exact(values, ty, sets, context, |sum, _| decimal::rescale(sum, ty.scale(), ty)),
        _ => {
            let (range, mut results) = (ty.int_range(), Results::new(context));
            let sums = sets.states(IntSum(values.ints())).enumerate().map(|(at, state)| {
                let (sum, _) = state?;
                let fitting = i64::try_from(sum).ok().filter(|sum| range.contains(sum));
                fitting.or_else(|| Some(results.settle(at, &|| Value::checked_int(sum, ty))?.int()))
            });
            let (sums, validity) = with_validity(sums);
            results.error.map_or_else(|| Ok(Column::from_ints(ty, sums, validity)), Err)
        }
    }
}

pub(crate) fn average(values: &Column, ty: &Type, sets: impl Sets, context: Context) -> Result<Column> {
    let scale = values.ty.scale();
    let mean = |sum: i128, count: usize, ty: &Type| decimal::divide_digits((sum, scale), (count as i128, 0), ty);
    match ty {
        Type::Double => Ok(doubles(
            sets.states(DoubleSum(values.doubles())).map(|state| state.map(|(sum, count)| sum / count as f64)),
        )),
        // Spark averages short decimals as doubles, which decides some roundings.
        Type::Decimal(..=15, _) => exact(values, ty, sets, context, |sum, count| {
            cast::cast(&(sum as f64 / count as f64 / 10f64.powi(scale.into())).into(), &Type::Double, ty)
        }),
        Type::Decimal(..) => exact(values, ty, sets, context, |sum, count| match sum {
            i128::MAX => {
                Err(Fault::ansi(Diagnostic::new("the sum has more than 38 digits").help("cast the column to DOUBLE")))
            }
            _ => mean(sum, count, ty),
        }),
        _ => exact(values, ty, sets, context, |sum, count| {
            Value::checked_int(mean(sum, count, &Type::Decimal(38, 0))?.digits(), ty)
        }),
    }
}

/// Applies `finish` to each frame's exact sum and count.
fn exact(
    values: &Column,
    ty: &Type,
    sets: impl Sets,
    context: Context,
    finish: impl Fn(i128, usize) -> Result<Value, Fault>,
) -> Result<Column> {
    let mut results = Results::new(context);
    let result = |(at, state): (usize, Option<(i128, usize)>)| {
        let (sum, count) = state?;
        results.settle(at, &|| finish(sum, count))
    };
    let column = if ty.is_decimal() {
        let results = sets.states(DecimalSum(values.digits())).enumerate().map(result);
        let (digits, validity) = with_validity(results.map(|value| Some(value?.digits())));
        Column::from_digits(ty, digits, validity)
    } else {
        let results = sets.states(IntSum(values.ints())).enumerate().map(result);
        let (numbers, validity) = with_validity(results.map(|value| Some(value?.int())));
        Column::from_ints(ty, numbers, validity)
    };
    results.error.map_or(Ok(column), Err)
}

/// Keeps the first error aside, so that the loop over the sums need not be able to stop.
struct Results<'a> {
    context: Context<'a>,
    error: Option<Diagnostic>,
}

impl<'a> Results<'a> {
    fn new(context: Context<'a>) -> Self {
        Self { context, error: None }
    }

    /// The result with index `at`. None for a NULL, and for all results from an error on.
    #[inline(never)]
    fn settle(&mut self, at: usize, result: &dyn Fn() -> Result<Value, Fault>) -> Option<Value> {
        if self.error.is_some() {
            return None;
        }
        let settled = |fault: Fault| fault.settle(self.context.ansi).map_err(|error| error.in_row(Some(at)));
        let value = self.context.check_cancelled().and_then(|()| result().or_else(settled));
        value.map_err(|error| self.error = Some(error)).ok().filter(|value| !value.is_null())
    }
}
