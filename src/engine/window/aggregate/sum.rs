//! sum and avg.

use std::ops::RangeInclusive;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

use super::doubles;
use super::fold::{Fold, Sets};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::window::Context;
use crate::value::{Column, Fault, OnFault, Storage, Type, Value, cast, decimal, with_validity};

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

/// PostgreSQL adds reals as reals.
struct FloatSum<'a>(&'a [f64]);

impl Fold for FloatSum<'_> {
    type State = f32;
    const ROUNDS: bool = true;

    fn add(&self, sum: f32, position: usize) -> f32 {
        sum + self.0[position] as f32
    }

    fn merge(&self, left: f32, right: f32) -> f32 {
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

/// The same, with the lowest and the highest sum on the way. Spark adds from left to right, and stops at an overflow
/// that later rows would have made up for.
struct RunningIntSum<'a>(&'a [i64]);

impl Fold for RunningIntSum<'_> {
    type State = (i128, [i128; 2]);
    const ROUNDS: bool = false;

    fn add(&self, state: Self::State, position: usize) -> Self::State {
        let number = self.0[position].into();
        self.merge(state, (number, [number; 2]))
    }

    fn merge(&self, (left, [low, high]): Self::State, (right, [then_low, then_high]): Self::State) -> Self::State {
        (left + right, [low.min(left + then_low), high.max(left + then_high)])
    }
}

/// The digits of decimals. Spark keeps this sum exact however far it strays, and checks only the result.
struct DecimalSum<'a>(&'a [i128]);

/// `low + wraps * 2^128`.
#[derive(Clone, Copy, Default)]
struct Wide {
    low: i128,
    wraps: i64,
}

impl Wide {
    fn exact(self, scale: u8) -> BigDecimal {
        BigDecimal::new((BigInt::from(self.wraps) << 128) + self.low, scale.into())
    }

    /// The sum over a count, as a decimal of type `ty`.
    fn divided(self, scale: u8, count: usize, ty: &Type) -> Result<Value, Fault> {
        match self.wraps {
            0 if count == 1 => decimal::rescale(self.low, scale, ty),
            0 => decimal::divide_digits((self.low, scale), (count as i128, 0), ty),
            _ => decimal::divide(&self.exact(scale), &BigDecimal::from(count as u64), ty),
        }
    }
}

impl Fold for DecimalSum<'_> {
    type State = Wide;
    const ROUNDS: bool = false;

    fn add(&self, sum: Wide, position: usize) -> Wide {
        self.merge(sum, Wide { low: self.0[position], wraps: 0 })
    }

    fn merge(&self, left: Wide, right: Wide) -> Wide {
        let (low, wrapped) = left.low.overflowing_add(right.low);
        Wide { low, wraps: left.wraps + right.wraps + if wrapped { right.low.signum() as i64 } else { 0 } }
    }
}

/// Whether some sum of these integers could leave `range`.
fn can_overflow(values: &Column, range: &RangeInclusive<i64>) -> bool {
    let numbers = values.ints();
    let largest = numbers.iter().fold(0, |bits, number| bits | number.unsigned_abs());
    u128::from(largest) * numbers.len() as u128 > *range.end() as u128
}

/// Whether some sum of these decimals could have more digits than `ty`.
fn can_outgrow(values: &Column, ty: &Type) -> bool {
    let largest = values.digits().iter().fold(0, |bits, digits| bits | digits.unsigned_abs());
    let most = i128::try_from(largest).ok().and_then(|largest| largest.checked_mul(values.len() as i128));
    !ty.is_decimal() || most.and_then(decimal::narrowing(ty.scale(), ty)).is_none()
}

pub(crate) fn sum(values: &Column, ty: &Type, sets: impl Sets, mut results: Results) -> Result<Column> {
    match ty.storage() {
        Storage::Double if *ty == Type::Float => {
            let (sums, validity) =
                with_validity(sets.states(FloatSum(values.doubles())).map(|state| Some(state?.0.into())));
            Ok(Column::from_doubles(ty, sums, validity))
        }
        Storage::Decimal if values.ty.is_integer() => {
            let (sums, validity) = with_validity(sets.states(IntSum(values.ints())).map(|state| Some(state?.0)));
            Ok(Column::from_digits(ty, sums, validity))
        }
        Storage::Double => Ok(doubles(sets.states(DoubleSum(values.doubles())).map(|state| state.map(|(sum, _)| sum)))),
        Storage::Decimal if !can_outgrow(values, ty) => {
            let (sums, validity) =
                with_validity(sets.states(DecimalSum(values.digits())).map(|state| Some(state?.0.low)));
            Ok(Column::from_digits(ty, sums, validity))
        }
        Storage::Decimal => exact(values, ty, sets, results, |sum, _| {
            // Spark's name for this overflow depends on the operator that it picks.
            sum.divided(ty.scale(), 1, ty).map_err(|fault| Fault { error: fault.error.without_kind(), ..fault })
        }),
        _ if can_overflow(values, &ty.int_range()) => {
            let sums = sets.states(RunningIntSum(values.ints())).enumerate().map(|(at, state)| {
                let ((sum, extremes), _) = state?;
                let checked = || {
                    let on_the_way = extremes.iter().try_for_each(|extreme| Value::checked_int(*extreme, ty).map(drop));
                    on_the_way.map_err(|fault| fault.or(ty.wrap(sum))).and(Value::checked_int(sum, ty))
                };
                Some(results.settle(at, &checked)?.int())
            });
            let (sums, validity) = with_validity(sums);
            results.error.map_or_else(|| Ok(Column::from_ints(ty, sums, validity)), Err)
        }
        _ => {
            let (sums, validity) = with_validity(sets.states(IntSum(values.ints())).map(|state| Some(state?.0 as i64)));
            Ok(Column::from_ints(ty, sums, validity))
        }
    }
}

pub(crate) fn average(values: &Column, ty: &Type, sets: impl Sets, results: Results) -> Result<Column> {
    let scale = values.ty.scale();

    match ty {
        Type::Double => Ok(doubles(
            sets.states(DoubleSum(values.doubles())).map(|state| state.map(|(sum, count)| sum / count as f64)),
        )),
        // Spark averages short decimals as doubles, which decides some roundings.
        Type::Decimal(..=15, _) => exact(values, ty, sets, results, |sum, count| {
            cast::cast(&(sum.low as f64 / count as f64 / 10f64.powi(scale.into())).into(), &Type::Double, ty)
        }),
        Type::Decimal(..) => exact(values, ty, sets, results, |sum, count| sum.divided(scale, count, ty)),
        _ => exact(values, ty, sets, results, |sum, count| {
            Value::checked_int(sum.divided(scale, count, &Type::Decimal(38, 0))?.digits(), ty)
        }),
    }
}

/// Applies `finish` to each frame's exact sum and count.
fn exact(
    values: &Column,
    ty: &Type,
    sets: impl Sets,
    mut results: Results,
    finish: impl Fn(Wide, usize) -> Result<Value, Fault>,
) -> Result<Column> {
    let result = |(at, state): (usize, Option<(Wide, usize)>)| {
        let (sum, count) = state?;
        results.settle(at, &|| finish(sum, count))
    };
    let column = if ty.is_decimal() {
        let widened: Vec<i128> = if values.ty.is_integer() {
            values.ints().iter().map(|number| i128::from(*number)).collect()
        } else {
            Vec::new()
        };
        let results = sets
            .states(DecimalSum(if values.ty.is_integer() { &widened } else { values.digits() }))
            .enumerate()
            .map(result);
        let (digits, validity) = with_validity(results.map(|value| Some(value?.digits())));
        Column::from_digits(ty, digits, validity)
    } else {
        let widened = |(low, count)| (Wide { low, wraps: 0 }, count);
        let results = sets.states(IntSum(values.ints())).map(|state| state.map(widened)).enumerate().map(result);
        let (numbers, validity) = with_validity(results.map(|value| Some(value?.int())));
        Column::from_ints(ty, numbers, validity)
    };
    results.error.map_or(Ok(column), Err)
}

/// Keeps the first error aside, so that the loop over the sums need not be able to stop.
pub(crate) struct Results<'a> {
    on_fault: OnFault,
    context: Context<'a>,
    error: Option<Diagnostic>,
}

impl<'a> Results<'a> {
    pub(crate) fn new(on_fault: OnFault, context: Context<'a>) -> Self {
        Self { on_fault, context, error: None }
    }

    /// The result with index `at`. None for a NULL, and for all results from an error on.
    #[inline(never)]
    fn settle(&mut self, at: usize, result: &dyn Fn() -> Result<Value, Fault>) -> Option<Value> {
        if self.error.is_some() {
            return None;
        }
        let settled = |fault: Fault| fault.settle(self.on_fault).map_err(|error| error.in_row(Some(at)));
        let value = self.context.check_cancelled().and_then(|()| result().or_else(settled));
        value.map_err(|error| self.error = Some(error)).ok().filter(|value| !value.is_null())
    }
}
