//! Keys of any types as one integer for each row, so that rows are compared as integers.

use super::key::PackedKey;
use super::sort;
use crate::parallel;
use crate::plan::Direction;
use crate::value::Column;
use polars_arrow::bitmap::{Bitmap, MutableBitmap};

/// Two rows have equal codes if their keys are equal, and the lower code if they sort first.
pub(crate) struct Codes<T = u64> {
    pub values: Vec<T>,
}

impl Codes {
    pub(crate) fn of_keys<'a>(keys: impl IntoIterator<Item = (&'a Column, Direction)>, rows: usize) -> Self {
        let key = PackedKey::new(keys);
        let values = match key.bits <= u64::BITS {
            true => parallel::fill(rows, |block, codes| key.read(0..key.bits, block, codes)),
            false => parallel::convert(&Codes::ranked(&key, rows).values, |rank| u64::from(*rank)),
        };
        Self { values }
    }

    pub(crate) fn of(column: &Column, direction: Direction) -> Self {
        Self::of_keys([(column, direction)], column.len())
    }

    /// The first row with each combination of values.
    pub(crate) fn first_rows(columns: &[Column], rows: usize) -> Bitmap {
        let (key, mut firsts) = (PackedKey::ascending(columns), MutableBitmap::from_len_zeroed(rows));
        if key.bits > rows.max(1).ilog2() + 4 {
            let sorted = sort::sort(&key, 0, rows);
            let starts = sorted.rows.iter().zip(&sorted.marks).filter(|(_, mark)| **mark != 0);
            starts.for_each(|(row, _)| firsts.set(*row as usize, true));
            return firsts.freeze();
        }
        // So few codes can be ticked off, a bit for each.
        let mut seen = vec![0u64; (1usize << key.bits).div_ceil(64)];
        key.scan(0..key.bits, 0..rows, |rows, codes| {
            for (row, code) in rows.zip(codes) {
                let (word, bit) = (&mut seen[*code as usize / 64], 1 << (code % 64));
                firsts.set(row, *word & bit == 0);
                *word |= bit;
            }
        });
        firsts.freeze()
    }
}

/// Codes that count up from 0 without gaps.
impl Codes<u32> {
    /// For rows that only need to be told apart.
    pub(crate) fn groups(columns: &[Column], rows: usize) -> Self {
        Self::ranked(&PackedKey::ascending(columns), rows)
    }

    pub(crate) fn dense(column: &Column, direction: Direction) -> Self {
        Self::ranked(&PackedKey::new([(column, direction)]), column.len())
    }

    pub(crate) fn count(&self) -> usize {
        self.values.iter().copied().max().map_or(0, |max| max as usize + 1)
    }

    pub(crate) fn ranked(key: &PackedKey, rows: usize) -> Self {
        if key.bits > rows.max(1).ilog2() {
            return Self { values: sort::sort(key, 0, rows).ranks() };
        }
        // So few codes can be ticked off in a table, with no sort.
        let (mut values, mut ranks) = (key.narrow(rows), vec![0u32; 1 << key.bits]);
        values.iter().for_each(|code| ranks[*code as usize] = 1);
        sort::exclusive_prefix_sum(&mut ranks);
        parallel::map(values.chunks_mut(parallel::BLOCK), |codes| {
            codes.iter_mut().for_each(|code| *code = ranks[*code as usize])
        });
        Self { values }
    }
}
