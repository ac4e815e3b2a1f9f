//! min and max, for any type: the position of the row that sorts first or last.

use super::fold::{Fold, Sets};
use crate::engine::window::Codes;
use crate::parallel;
use crate::plan::Direction;
use crate::value::{Collation, Column, Storage, double_order, int_order};

/// The highest code wins. For the first of a tie to win, codes count from 1, above that of the empty state.
struct Highest(Vec<u64>, Tie);

/// Values that compare as equal can look different, as 'a' and 'A' do in MySQL, which keeps the first.
#[derive(PartialEq)]
enum Tie {
    First,
    Latest,
}

impl Fold for Highest {
    type State = (u64, usize);
    const ROUNDS: bool = false;

    fn add(&self, best: (u64, usize), position: usize) -> (u64, usize) {
        self.merge(best, (self.0[position] + u64::from(self.1 == Tie::First), position))
    }

    fn merge(&self, left: (u64, usize), right: (u64, usize)) -> (u64, usize) {
        if left.0 > right.0 || (left.0 == right.0 && self.1 == Tie::First) { left } else { right }
    }
}

pub(crate) fn positions(values: &Column, largest: bool, sets: impl Sets) -> impl Iterator<Item = Option<usize>> {
    // NULLs are in no set, so they need no code of their own.
    let flip = if largest { 0 } else { u64::MAX };
    let codes = match values.ty.storage() {
        Storage::Int => parallel::convert(values.ints(), |number| int_order(*number) ^ flip),
        Storage::Double => parallel::convert(values.doubles(), |number| double_order(*number) ^ flip),
        _ => Codes::of(values, Direction { descending: !largest, nulls_first: true }).values,
    };
    let tie = if values.ty.collation().is_some_and(Collation::ignores_case) { Tie::First } else { Tie::Latest };
    sets.states(Highest(codes, tie)).map(|state| state.map(|((_, position), _)| position))
}
