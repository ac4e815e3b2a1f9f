//! bit_and, bit_or and bit_xor.

use super::fold::{Fold, Sets};
use crate::plan::catalog::AggregateFunction;
use crate::value::{Column, with_validity};

struct Bits<'a>(&'a [i64], fn(i64, i64) -> i64);

impl Fold for Bits<'_> {
    type State = Option<i64>;
    const ROUNDS: bool = false;

    fn add(&self, bits: Option<i64>, position: usize) -> Option<i64> {
        self.merge(bits, Some(self.0[position]))
    }

    fn merge(&self, left: Option<i64>, right: Option<i64>) -> Option<i64> {
        left.into_iter().chain(right).reduce(self.1)
    }
}

pub(super) fn combined(function: AggregateFunction, values: &Column, sets: impl Sets) -> Column {
    let operator: fn(i64, i64) -> i64 = match function {
        AggregateFunction::BitAnd => |a, b| a & b,
        AggregateFunction::BitOr => |a, b| a | b,
        _ => |a, b| a ^ b,
    };
    let (numbers, validity) = with_validity(sets.states(Bits(values.ints(), operator)).map(|state| state?.0));
    Column::from_ints(&values.ty, numbers, validity)
}
