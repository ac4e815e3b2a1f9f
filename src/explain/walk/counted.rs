//! The positions that count towards an aggregate. Millions that do not may lie between two of them, so each question
//! is answered from an index and a short stretch of bits.

use std::ops::Range;

use polars_arrow::bitmap::Bitmap;
use polars_arrow::bitmap::bitmask::BitMask;

use crate::parallel::{self, BLOCK};

pub(super) struct Counted {
    bits: Bitmap,
    /// For each block of positions, the numbers of its counted ones among all that count.
    numbers: Vec<Range<usize>>,
}

impl Counted {
    pub(super) fn new(bits: Bitmap) -> Self {
        let counts = parallel::blocks(bits.len()).into_iter().map(|block| set_bits(&bits, block));
        Self { numbers: parallel::consecutive(counts), bits }
    }

    pub(super) fn contains(&self, position: usize) -> bool {
        self.bits.get_bit(position)
    }

    /// The numbers of the counted ones among `positions`.
    pub(super) fn numbers(&self, positions: Range<usize>) -> Range<usize> {
        let before = |position: usize| {
            let block = (position / BLOCK).min(self.numbers.len() - 1);
            self.numbers[block].start + set_bits(&self.bits, block * BLOCK..position)
        };
        before(positions.start)..before(positions.end)
    }

    /// The position of the counted one with this number.
    pub(super) fn position(&self, number: usize) -> Option<usize> {
        let block = self.numbers.partition_point(|numbers| numbers.end <= number);
        BitMask::from_bitmap(&self.bits).nth_set_bit_idx(number - self.numbers.get(block)?.start, block * BLOCK)
    }
}

fn set_bits(bits: &Bitmap, positions: Range<usize>) -> usize {
    positions.len() - bits.null_count_range(positions.start, positions.len())
}
