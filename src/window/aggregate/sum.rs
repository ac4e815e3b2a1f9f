//! sum and avg.

use bigdecimal::BigDecimal;
use polars::prelude::{Int64Chunked, Int128Chunked, IntoSeries};

use super::slide::{Fold, slide};
use super::{FrameIter, doubles};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Column, Fault, Storage, Type, Value, cast, decimal};

struct DoubleSum<'a>(&'a [f64]);

impl Fold for DoubleSum<'_> {
    type State = f64;
    const ROUNDS: bool = true;

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn add(&self, sum: f64, position: usize) -> f64 {
        sum + self.0[position]
    }

    fn merge(&self, left: f64, right: f64) -> f64 {
        left + right
    }
}

/// Integers, intervals, or the digits of decimals.
struct ExactSum<'a, T>(&'a [T]);

impl<T: Copy + Into<i128>> Fold for ExactSum<'_, T> {
    type State = i128;
    const ROUNDS: bool = false;

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn add(&self, sum: i128, position: usize) -> i128 {
        self.merge(sum, self.0[position].into())
    }

    /// A sum that has overflowed stays at the limit, which no type can hold.
    fn merge(&self, left: i128, right: i128) -> i128 {
        left.checked_add(right).filter(|_| left != i128::MAX && right != i128::MAX).unwrap_or(i128::MAX)
    }
}

pub fn sum(values: &Column, ty: &Type, frames: FrameIter, ansi: bool) -> Result<Column> {
    match ty.storage() {
        Storage::Double => {
            Ok(doubles(slide(DoubleSum(values.doubles()), frames).map(|state| state.map(|(sum, _)| sum))))
        }
        Storage::Decimal => exact(values, ty, frames, ansi, |sum, _| decimal::rescale(sum, ty.scale(), ty)),
        _ => exact(values, ty, frames, ansi, |sum, _| Value::checked_int(sum, ty)),
    }
}

pub fn average(values: &Column, ty: &Type, frames: FrameIter, ansi: bool) -> Result<Column> {
    let scale = values.ty.scale();
    let mean = |sum: i128, count: usize, ty: &Type| {
        decimal::divide(&decimal::exact(sum, scale), &BigDecimal::from(count as u64), ty)
    };
    match ty {
        Type::Double => Ok(doubles(
            slide(DoubleSum(values.doubles()), frames).map(|state| state.map(|(sum, count)| sum / count as f64)),
        )),
        // Spark averages short decimals as doubles, which decides some roundings.
        Type::Decimal(..=15, _) => exact(values, ty, frames, ansi, |sum, count| {
            cast::cast(&(sum as f64 / count as f64 / 10f64.powi(scale.into())).into(), &Type::Double, ty)
        }),
        Type::Decimal(..) => exact(values, ty, frames, ansi, |sum, count| match sum {
            i128::MAX => {
                Err(Fault::ansi(Diagnostic::new("the sum has more than 38 digits").help("cast the column to DOUBLE")))
            }
            _ => mean(sum, count, ty),
        }),
        _ => exact(values, ty, frames, ansi, |sum, count| {
            Value::checked_int(mean(sum, count, &Type::Decimal(38, 0))?.digits(), ty)
        }),
    }
}

/// Applies `finish` to each frame's exact sum and count.
fn exact(
    values: &Column,
    ty: &Type,
    frames: FrameIter,
    ansi: bool,
    finish: impl Fn(i128, usize) -> Result<Value, Fault>,
) -> Result<Column> {
    let result = |(at, state): (usize, Option<(i128, usize)>)| {
        let value = state.map_or(Ok(Value::Null), |(sum, count)| finish(sum, count));
        value
            .or_else(|fault| fault.settle(ansi).map_err(|error| error.in_row(Some(at))))
            .map(|value| (!value.is_null()).then_some(value))
    };
    let series = if ty.is_decimal() {
        let results = slide(ExactSum(values.digits()), frames).enumerate().map(result);
        results.map(|value| Ok(value?.map(|value| value.digits()))).collect::<Result<Int128Chunked>>()?.into_series()
    } else {
        let results = slide(ExactSum(values.ints()), frames).enumerate().map(result);
        results.map(|value| Ok(value?.map(|value| value.int()))).collect::<Result<Int64Chunked>>()?.into_series()
    };
    Ok(Column::new(ty.clone(), series))
}
