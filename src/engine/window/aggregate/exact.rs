//! Sums, means and variances that are exact at any length, and the sums of intervals.

use bigdecimal::{BigDecimal, Zero};

use super::fold::{Fold, Sets};
use crate::diagnostic::Result;
use crate::memory;
use crate::plan::catalog::AggregateFunction;
use crate::value::{Column, Fault, Period, Type, Value, numeric};

/// The sums of the values and, if they are asked for, of their squares.
struct Sums {
    values: Vec<BigDecimal>,
    squares: bool,
}

impl Fold for Sums {
    type State = (BigDecimal, BigDecimal);
    const ROUNDS: bool = false;

    fn add(&self, state: Self::State, position: usize) -> Self::State {
        let value = &self.values[position];
        self.merge(
            state,
            (value.clone(), if self.squares { numeric::multiply(value, value) } else { BigDecimal::zero() }),
        )
    }

    fn merge(&self, left: Self::State, right: Self::State) -> Self::State {
        (numeric::add(&left.0, &right.0), numeric::add(&left.1, &right.1))
    }
}

struct Periods<'a>(&'a [i128]);

impl Fold for Periods<'_> {
    type State = Period;
    const ROUNDS: bool = false;

    fn add(&self, sum: Period, position: usize) -> Period {
        sum.plus(Period::of(&Value::Decimal(self.0[position])))
    }

    fn merge(&self, left: Period, right: Period) -> Period {
        left.plus(right)
    }
}

/// Whether a result of this type is worked out here.
pub(super) fn takes(ty: &Type) -> bool {
    matches!(ty, Type::Numeric(_) | Type::Period)
}

pub(super) fn evaluate(function: AggregateFunction, values: &Column, ty: &Type, sets: impl Sets) -> Result<Column> {
    let results: Result<Vec<Value>, Fault> = if *ty == Type::Period {
        let finish = |(sum, count): (Period, usize)| match function {
            AggregateFunction::Sum => sum.value(),
            _ => sum.scaled(|part| part / count as f64),
        };
        sets.states(Periods(values.digits())).map(|state| state.map_or(Ok(Value::Null), finish)).collect()
    } else {
        memory::check(values.len() * 128)?;
        let squares = !matches!(function, AggregateFunction::Sum | AggregateFunction::Avg);
        let fold = Sums { values: values.values().map(|value| numeric::of(&value, &values.ty)).collect(), squares };
        sets.states(fold)
            .map(|state| state.map_or(Ok(Value::Null), |(sums, count)| finish(function, sums, count as u64, ty)))
            .collect()
    };
    Ok(Column::from_values(ty, &results.map_err(|fault| fault.error)?))
}

fn finish(
    function: AggregateFunction,
    (sum, squares): (BigDecimal, BigDecimal),
    count: u64,
    ty: &Type,
) -> Result<Value, Fault> {
    use AggregateFunction::*;
    let freedom = match function {
        Sum => return numeric::fit(&sum, ty),
        Avg => return numeric::divide(&sum, &count.into(), ty),
        VarSamp | StddevSamp if count == 1 => return Ok(Value::Null),
        VarSamp | StddevSamp => count - 1,
        _ => count,
    };
    let spread = numeric::add(&numeric::multiply(&count.into(), &squares), &-numeric::multiply(&sum, &sum));
    if spread.is_zero() {
        return numeric::fit(&0.into(), ty);
    }
    let variance = numeric::divide(&spread, &(count * freedom).into(), ty)?;
    let exact = numeric::of(&variance, ty);
    if matches!(function, VarSamp | VarPop) {
        Ok(variance)
    } else {
        numeric::fit(&numeric::sqrt(&exact, Some(numeric::places(&exact))), ty)
    }
}
