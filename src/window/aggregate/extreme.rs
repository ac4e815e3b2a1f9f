//! min and max, for any type: the position of the row that sorts first or last.

use super::FrameIter;
use super::slide::{Fold, slide};
use crate::plan::Direction;
use crate::value::Column;
use crate::window::Codes;

/// The highest code wins, and of equal ones the latest, as in Spark's max_by.
struct Highest(Vec<u64>);

impl Fold for Highest {
    type State = (u64, usize);
    const ROUNDS: bool = false;

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn add(&self, best: (u64, usize), position: usize) -> (u64, usize) {
        best.max((self.0[position], position))
    }

    fn merge(&self, left: (u64, usize), right: (u64, usize)) -> (u64, usize) {
        left.max(right)
    }
}

pub fn positions(values: &Column, largest: bool, frames: FrameIter) -> impl Iterator<Item = Option<usize>> {
    let codes = Codes::of(values, Direction { descending: !largest, nulls_first: true });
    slide(Highest(codes.values), frames).map(|state| state.map(|((_, position), _)| position))
}
