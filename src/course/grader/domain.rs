//! The values that a column of a hidden table can hold.

use chrono::Datelike;
use fastrand::Rng;
use itertools::Itertools;

use crate::value::{Column, Type, Value, datetime};

/// Doubles are drawn as whole numbers of this fraction.
const DOUBLE_SCALE: f64 = 1e6;

pub(crate) enum Domain {
    /// In ascending order.
    Listed(Vec<Value>),
    /// Evenly spaced values. `marks` are the example's, as ascending numbers of steps from `first`.
    Steps { unit: Grain, first: i128, step: i128, marks: Vec<i128> },
}

/// What one whole number stands for.
#[derive(Clone, Copy)]
pub(crate) enum Grain {
    Int,
    Decimal,
    Double,
    Month,
}

impl Grain {
    fn number(self, value: &Value) -> i128 {
        match self {
            Self::Int => value.int().into(),
            Self::Decimal => value.digits(),
            Self::Double => ((value.double() * DOUBLE_SCALE).round() as i64).into(),
            Self::Month => {
                datetime::date(value.int()).map_or(0, |date| (date.year() - 1970) * 12 + date.month0() as i32).into()
            }
        }
    }

    fn value(self, number: i128) -> Value {
        match self {
            Self::Int => Value::Int(number as i64),
            Self::Decimal => Value::Decimal(number),
            Self::Double => Value::Double(number as f64 / DOUBLE_SCALE),
            Self::Month => datetime::add_months(0, number as i64).ok().into(),
        }
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Domain {
    pub(crate) fn listed(values: Vec<Value>) -> Self {
        Self::Listed(values.into_iter().filter(|value| !value.is_null()).sorted().dedup().collect())
    }

    pub(crate) fn of_example(column: &Column) -> Self {
        let values: Vec<Value> = column.values().filter(|value| !value.is_null()).sorted().dedup().collect();
        let is_first = |day: &Value| datetime::date(day.int()).is_ok_and(|date| date.day() == 1);
        let unit = match &column.ty {
            _ if values.len() < 2 => return Self::Listed(values),
            Type::Date if values.iter().all(is_first) => Grain::Month,
            ty if ty.is_integer() || ty.is_datetime() => Grain::Int,
            Type::Decimal(0..=30, _) => Grain::Decimal,
            Type::Double => Grain::Double,
            _ => return Self::Listed(values),
        };
        let first = unit.number(&values[0]);
        let distances = values.iter().map(|value| unit.number(value) - first);
        let step = distances.clone().fold(0, gcd).max(1);
        Self::Steps { unit, first, step, marks: distances.map(|distance| distance / step).collect() }
    }

    pub(crate) fn first(&self) -> Value {
        match self {
            Self::Listed(values) => values.first().cloned().unwrap_or_default(),
            Self::Steps { unit, first, .. } => unit.value(*first),
        }
    }

    /// NULL after the last of a list.
    pub(crate) fn after(&self, value: &Value) -> Value {
        match self {
            Self::Listed(values) => values.iter().find(|next| *next > value).cloned().unwrap_or_default(),
            Self::Steps { unit, step, .. } => unit.value(unit.number(value) + step),
        }
    }

    /// At most `size` values. An `identifier` may go past the example's range, so that a table can be longer.
    ///
    /// Each lies a step or two after the one before, or as far as two neighbours in the example are apart, give or
    /// take a step. Those are the distances at which a streak breaks or a frame ends.
    pub(crate) fn pool(&self, size: usize, identifier: bool, random: &mut Rng) -> Vec<Value> {
        let (unit, first, step, marks) = match self {
            Self::Listed(values) => return random.choose_multiple(values.iter().cloned(), size),
            Self::Steps { unit, first, step, marks } => (unit, first, step, marks),
        };
        let last = marks[marks.len() - 1].max(if identifier { size as i128 } else { 0 });
        let (mut at, tight) = (random.choice(marks).copied().unwrap_or(0), random.u8(..3) == 0);
        let positions = std::iter::repeat_with(|| {
            let neighbour = random.usize(1..marks.len());
            let gap = match random.u8(..6) {
                0..=4 if tight => 1,
                0 => 1,
                1 | 5 => 2,
                2 => marks[neighbour] - marks[neighbour - 1] + random.i128(-1..=1),
                _ => marks[neighbour] - marks[neighbour - 1],
            };
            let next = (at + gap) % (last + 1);
            std::mem::replace(&mut at, next)
        });
        positions.take(size * 4).unique().take(size).map(|position| unit.value(first + position * step)).collect()
    }
}
