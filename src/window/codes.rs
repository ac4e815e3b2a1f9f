//! Keys of any types as one small integer for each row, so that rows are sorted and compared as integers.

use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::plan::Direction;
use crate::value::{Column, Storage, double_order};

/// Below this many rows, starting the threads costs more than it saves.
const PARALLEL_ROWS: usize = 50_000;

/// Two rows have equal codes if their keys are equal, and the lower code if they sort first.
pub struct Codes {
    pub values: Vec<u64>,
    /// No code has more bits.
    pub bits: u32,
}

impl Codes {
    pub fn of_keys<'a>(keys: impl IntoIterator<Item = (&'a Column, Direction)>, rows: usize) -> Self {
        let codes = keys.into_iter().map(|(column, direction)| Self::of(column, direction));
        codes.reduce(Self::then).unwrap_or_else(|| Self { values: vec![0; rows], bits: 0 })
    }

    /// Codes that count up from 0 without gaps, for rows that only need to be told apart.
    pub fn groups(columns: &[Column], rows: usize) -> Self {
        Self::of_keys(columns.iter().map(|column| (column, Direction::ASCENDING)), rows).dense()
    }

    pub fn of(column: &Column, direction: Direction) -> Self {
        let mut values: Vec<u64> = match column.ty.storage() {
            Storage::Bool => column.bools().iter().map(u64::from).collect(),
            Storage::Int => column.ints().iter().map(|number| (*number as u64) ^ 1 << 63).collect(),
            Storage::Double => column.doubles().iter().map(|number| double_order(*number)).collect(),
            Storage::Decimal => ranks(column.digits().iter()),
            Storage::Text => ranks(column.texts().values_iter()),
            Storage::Nested => ranks(column.values()),
        };
        let valid = column.validity();
        let extremes = |values: &[u64]| {
            let present = values.iter().enumerate().filter(|(row, _)| valid.is_none_or(|valid| valid.get_bit(*row)));
            present.fold((u64::MAX, 0), |(min, max), (_, value)| (min.min(*value), max.max(*value)))
        };
        let (mut min, mut max) = extremes(&values);
        if valid.is_some() && (min, max) == (0, u64::MAX) {
            // Every code is taken, and NULL needs one too.
            values = ranks(values.iter());
            (min, max) = extremes(&values);
        }
        let top = max.saturating_sub(min) + u64::from(valid.is_some());
        let lift = u64::from(valid.is_some() && direction.nulls_first);
        for (row, value) in values.iter_mut().enumerate() {
            *value = match valid {
                Some(valid) if !valid.get_bit(row) => {
                    if direction.nulls_first {
                        0
                    } else {
                        top
                    }
                }
                _ if direction.descending => max - *value + lift,
                _ => *value - min + lift,
            };
        }
        Self { values, bits: bits(top) }
    }

    /// The codes of this key, with `next` to break its ties.
    fn then(mut self, mut next: Self) -> Self {
        // Dense codes have at most 32 bits, so two of them always fit.
        if self.bits + next.bits > u64::BITS {
            self = self.dense();
        }
        if self.bits + next.bits > u64::BITS {
            next = next.dense();
        }
        self.values.iter_mut().zip(&next.values).for_each(|(high, low)| *high = high.unbounded_shl(next.bits) | low);
        Self { bits: self.bits + next.bits, ..self }
    }

    /// The same order, with codes that count up from 0 without gaps.
    pub fn dense(self) -> Self {
        let values = ranks(self.values.iter());
        Self { bits: bits(values.iter().copied().max().unwrap_or(0)), values }
    }

    /// How many different dense codes there are.
    pub fn count(&self) -> usize {
        self.values.iter().max().map_or(0, |max| *max as usize + 1)
    }
}

pub fn bits(largest: u64) -> u32 {
    u64::BITS - largest.leading_zeros()
}

pub fn sort<T: Ord + Send>(items: &mut [T]) {
    if items.len() < PARALLEL_ROWS { items.sort_unstable() } else { items.par_sort_unstable() }
}

/// Each value's place among the distinct values. Only those are sorted.
fn ranks<T: Hash + Ord + Send>(values: impl Iterator<Item = T>) -> Vec<u64> {
    let mut seen: HashMap<T, u64> = HashMap::default();
    let number = |value| {
        let next = seen.len() as u64;
        *seen.entry(value).or_insert(next)
    };
    let mut numbers: Vec<u64> = values.map(number).collect();
    let mut distinct: Vec<(T, u64)> = seen.into_iter().collect();
    sort(&mut distinct);
    let mut ranks = vec![0; distinct.len()];
    distinct.iter().zip(0..).for_each(|((_, number), rank)| ranks[*number as usize] = rank);
    numbers.iter_mut().for_each(|number| *number = ranks[*number as usize]);
    numbers
}
