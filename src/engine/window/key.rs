//! Keys of any types as one string of bits for each row, which sorts as the keys do.
//!
//! Each key takes only the bits that its values need: user ids below 100,000 take 17, and eight regions take 3.
//! The bits are worked out from the columns when they are asked for, and are not stored.

use std::ops::Range;

use polars_arrow::bitmap::Bitmap;

use super::ranks;
use crate::parallel::{self, BLOCK};
use crate::plan::Direction;
use crate::value::{Column, Storage, Type, double_order, int_order};

/// Bit 0 is the one that counts most.
#[derive(Default)]
pub(crate) struct PackedKey<'a> {
    parts: Vec<KeyPart<'a>>,
    pub bits: u32,
}

/// A number for each row, in the order of the values.
enum Numbers<'a> {
    Ints(&'a [i64]),
    Doubles(&'a [f64]),
    Truths(&'a Bitmap),
    Ranks(Vec<u32>),
    Codes(std::sync::Arc<crate::value::Dictionary>),
    Words(Vec<u64>),
}

struct KeyPart<'a> {
    source: Numbers<'a>,
    /// The other rows are NULL, and their bits are 0.
    valid: Option<&'a Bitmap>,
    /// A row's bits are `(number ^ flip) - least`. In a descending order `flip` is all ones.
    flip: u64,
    least: u64,
    bits: u32,
}

/// Evaluates `$body` with `$number` as the function from a row to its number. Each source gets a loop of its own.
macro_rules! with_numbers {
    ($source:expr, |$number:ident| $body:expr) => {
        match $source {
            Numbers::Ints(ints) => with_numbers!(@ $number = |row: usize| int_order(ints[row]), $body),
            Numbers::Doubles(doubles) => with_numbers!(@ $number = |row: usize| double_order(doubles[row]), $body),
            Numbers::Truths(truths) => with_numbers!(@ $number = |row: usize| u64::from(truths.get_bit(row)), $body),
            Numbers::Ranks(ranks) => with_numbers!(@ $number = |row: usize| u64::from(ranks[row]), $body),
            Numbers::Codes(known) => {
                let codes = &known.codes[..];
                with_numbers!(@ $number = |row: usize| u64::from(codes[row]), $body)
            }
            Numbers::Words(words) => with_numbers!(@ $number = |row: usize| words[row], $body),
        }
    };
    (@ $number:ident = $function:expr, $body:expr) => {{
        let $number = $function;
        $body
    }};
}

impl<'a> PackedKey<'a> {
    pub(crate) fn new(keys: impl IntoIterator<Item = (&'a Column, Direction)>) -> Self {
        keys.into_iter().fold(Self::default(), |key, (column, direction)| key.then(column, direction))
    }

    pub(crate) fn ascending(columns: &'a [Column]) -> Self {
        Self::new(columns.iter().map(|column| (column, Direction::ASCENDING)))
    }

    /// This key, with `column` to break its ties.
    pub(crate) fn then(mut self, column: &'a Column, direction: Direction) -> Self {
        let (valid, rows) = (column.validity(), column.len());
        if let Some(valid) = valid {
            self.add(Numbers::Truths(valid), None, !direction.nulls_first, rows);
        }
        let mut add = |source| self.add(source, valid, direction.descending, rows);
        match column.ty.storage() {
            Storage::Bool => add(Numbers::Truths(column.bools())),
            Storage::Int => add(Numbers::Ints(column.ints())),
            Storage::Double => add(Numbers::Doubles(column.doubles())),
            Storage::Decimal if column.ty == Type::Period => {
                add(Numbers::Words(parallel::convert(column.digits(), |digits| int_order((digits >> 64) as i64))))
            }
            Storage::Decimal if column.digits().iter().all(|digits| i64::try_from(*digits).is_ok()) => {
                add(Numbers::Words(parallel::convert(column.digits(), |digits| int_order(*digits as i64))));
            }
            Storage::Decimal => {
                add(Numbers::Words(parallel::convert(column.digits(), |digits| int_order((digits >> 64) as i64))));
                add(Numbers::Words(parallel::convert(column.digits(), |digits| *digits as u64)));
            }
            Storage::Text if column.ty.sorts_as_stored() => {
                add(column.dictionary().map_or_else(|| Numbers::Ranks(ranks::of_texts(column.texts())), Numbers::Codes))
            }
            Storage::Text => add(Numbers::Ranks(ranks::by_keys(column))),
            Storage::Nested => add(Numbers::Ranks(ranks::of_values(column))),
        }
        self
    }

    /// This key, with numbers that are already in order to break its ties.
    pub(crate) fn then_words(mut self, words: Vec<u64>) -> Self {
        let rows = words.len();
        self.add(Numbers::Words(words), None, false, rows);
        self
    }

    pub(crate) fn then_ranks(mut self, ranks: Vec<u32>) -> Self {
        let rows = ranks.len();
        self.add(Numbers::Ranks(ranks), None, false, rows);
        self
    }

    fn add(&mut self, source: Numbers<'a>, valid: Option<&'a Bitmap>, descending: bool, rows: usize) {
        const NONE: (u64, u64) = (u64::MAX, 0);
        let widen = |(min, max): (u64, u64), (low, high): (u64, u64)| (min.min(low), max.max(high));
        let extremes = parallel::map(parallel::blocks(rows), |block| {
            with_numbers!(&source, |number| match valid {
                None => block.map(|row| (number(row), number(row))).fold(NONE, widen),
                Some(valid) => {
                    block
                        .map(|row| if valid.get_bit(row) { (number(row), number(row)) } else { NONE })
                        .fold(NONE, widen)
                }
            })
        });
        let (min, max) = extremes.into_iter().fold(NONE, widen);
        let (flip, least) = if descending { (u64::MAX, !max) } else { (0, min) };
        let bits = bits(max.saturating_sub(min));
        self.parts.push(KeyPart { source, valid, flip, least, bits });
        self.bits += bits;
    }

    /// Writes the `wanted` bits, at most 64, of each of `rows` to the low end of its word.
    pub(crate) fn read(&self, wanted: Range<u32>, rows: impl Iterator<Item = usize> + Clone, words: &mut [u64]) {
        words.fill(0);
        let mut start = 0;
        for part in &self.parts {
            let end = start + part.bits;
            let own = wanted.start.max(start)..wanted.end.min(end);
            start = end;
            if own.is_empty() {
                continue;
            }
            let (width, below, flip, least) = (own.end - own.start, end - own.end, part.flip, part.least);
            let mask = u64::MAX >> (u64::BITS - width);
            // A shift by all 64 bits wraps to none, but then the word is still 0.
            let append = |word: &mut u64, number: u64, mask: u64| {
                *word = word.wrapping_shl(width) | (number ^ flip).wrapping_sub(least) >> below & mask;
            };
            let cells = words.iter_mut().zip(rows.clone());
            with_numbers!(&part.source, |number| match part.valid {
                None => cells.for_each(|(word, row)| append(word, number(row), mask)),
                Some(valid) => {
                    cells.for_each(|(word, row)| append(word, number(row), mask * u64::from(valid.get_bit(row))))
                }
            });
        }
    }

    /// The whole key of each row, where it has at most 32 bits.
    pub(crate) fn narrow(&self, rows: usize) -> Vec<u32> {
        parallel::fill(rows, |block, codes| {
            self.scan(0..self.bits, block.clone(), |rows, keys| {
                codes[rows.start - block.start..].iter_mut().zip(keys).for_each(|(code, key)| *code = *key as u32);
            });
        })
    }

    /// Hands the `wanted` bits of consecutive `rows` to `visit`, in batches that stay in the fastest cache.
    pub(crate) fn scan(&self, wanted: Range<u32>, rows: Range<usize>, mut visit: impl FnMut(Range<usize>, &[u64])) {
        const BATCH: usize = BLOCK / 16;
        let mut words = vec![0; rows.len().min(BATCH)];
        for start in rows.clone().step_by(BATCH) {
            let batch = start..rows.end.min(start + BATCH);
            let words = &mut words[..batch.len()];
            self.read(wanted.clone(), batch.clone(), words);
            visit(batch, words);
        }
    }
}

/// How many bits it takes to write `largest`.
pub(crate) fn bits(largest: u64) -> u32 {
    u64::BITS - largest.leading_zeros()
}
