//! A stable radix sort of rows by a [`PackedKey`] of any width.
//!
//! 1. The key's first bits partition the rows into buckets that fit in a core's cache.
//! 2. Each bucket is sorted by itself, as words that hold the key's next bits above the row's number.
//! 3. Where such words tie and the key has more bits, those rows fetch the next ones and are sorted again.

use super::key::{PackedKey, bits};
use crate::parallel::{self, BLOCK};

/// A bucket has about two to this power rows, if the keys are spread evenly.
const BUCKET_BITS: u32 = BLOCK.ilog2() - 3;
/// With more buckets than two to this power, partitioning the rows misses the cache.
const MAX_LEADING_BITS: u32 = 12;
const MAX_DIGIT_BITS: u32 = 11;
/// Fewer words than this are sorted by comparison.
const LEAST_FOR_RADIX: usize = BLOCK.isqrt();

/// How a row differs from the one before it. With neither, the mark is 0.
pub(crate) const NEW_PEERS: u8 = 1;
pub(crate) const NEW_PARTITION: u8 = 2;

pub(crate) struct Sorted {
    /// The row at each position.
    pub rows: Vec<u32>,
    pub marks: Vec<u8>,
}

impl Sorted {
    /// For each row, how many distinct keys come before its own.
    pub(crate) fn ranks(&self) -> Vec<u32> {
        let (mut ranks, mut seen) = (vec![0; self.rows.len()], 0);
        for (row, mark) in self.rows.iter().zip(&self.marks) {
            seen += u32::from(*mark != 0);
            ranks[*row as usize] = seen - 1;
        }
        ranks
    }
}

struct Sorter<'a> {
    key: &'a PackedKey<'a>,
    partition_bits: u32,
    row_bits: u32,
}

/// The first `partition_bits` of `key` are those of the partition.
pub(crate) fn sort(key: &PackedKey, partition_bits: u32, rows: usize) -> Sorted {
    let sorter = Sorter { key, partition_bits, row_bits: bits(rows as u64).max(1) };
    let leading = if rows <= BLOCK { 0 } else { (rows.ilog2() - BUCKET_BITS).min(MAX_LEADING_BITS).min(key.bits) };
    let (mut words, sizes) = sorter.partition(leading, rows);
    let (buckets, sizes): (Vec<u64>, Vec<usize>) = (0..).zip(sizes).filter(|(_, size)| *size > 0).unzip();
    let mut sorted = Sorted { rows: vec![0; rows], marks: vec![0; rows] };
    let tasks = itertools::izip!(
        0usize..,
        parallel::split(&mut words, sizes.iter().copied()),
        parallel::split(&mut sorted.rows, sizes.iter().copied()),
        parallel::split(&mut sorted.marks, sizes.iter().copied())
    );
    parallel::map(tasks, |(at, words, rows, marks)| {
        marks[0] = if at == 0 { NEW_PARTITION } else { sorter.mark(buckets[at - 1] ^ buckets[at], leading) };
        sorter.sort_bucket(words, marks, sorter.word_end(leading));
        rows.iter_mut().zip(words).for_each(|(row, word)| *row = sorter.row(*word));
    });
    sorted
}

impl Sorter<'_> {
    /// Where in the key a word ends that begins at bit `start`.
    fn word_end(&self, start: u32) -> u32 {
        self.key.bits.min(start + u64::BITS - self.row_bits)
    }

    fn row(&self, word: u64) -> u32 {
        (word & !(u64::MAX << self.row_bits)) as u32
    }

    /// The mark between two rows. `differing` has the bits in which their keys differ, up to the key's bit `end`.
    fn mark(&self, differing: u64, end: u32) -> u8 {
        u8::from(differing != 0) + u8::from(differing.unbounded_shr(end.saturating_sub(self.partition_bits)) != 0)
    }

    /// The rows' words, bucket after bucket by the key's first `leading` bits, and the size of each bucket.
    fn partition(&self, leading: u32, rows: usize) -> (Vec<u64>, Vec<usize>) {
        let (chunks, buckets) = (parallel::pieces(rows, (rows / 64).max(BLOCK)), 1 << leading);
        let counts = parallel::map(chunks.clone(), |chunk| {
            let mut counts = vec![0; buckets];
            self.key.scan(0..leading, chunk, |_, keys| keys.iter().for_each(|bucket| counts[*bucket as usize] += 1));
            counts
        });
        let mut words = vec![0; rows];
        let mut places: Vec<Vec<_>> = chunks.iter().map(|_| Vec::with_capacity(buckets)).collect();
        let lengths = (0..buckets).flat_map(|bucket| counts.iter().map(move |counts| counts[bucket]));
        for (at, place) in parallel::split(&mut words, lengths).enumerate() {
            places[at % chunks.len()].push(place.iter_mut());
        }
        let (end, row_bits) = (self.word_end(leading), self.row_bits);
        parallel::map(chunks.into_iter().zip(places), |(chunk, mut places)| {
            self.key.scan(0..end, chunk, |rows, keys| {
                let (places, width) = (&mut places[..], end - leading);
                for (row, key) in rows.zip(keys) {
                    let place = places[(key >> width) as usize].next().expect("the rows were counted");
                    *place = (key & !(u64::MAX << width)) << row_bits | row as u64;
                }
            });
        });
        (words, (0..buckets).map(|bucket| counts.iter().map(|counts| counts[bucket]).sum()).collect())
    }

    /// Sorts words that hold the key up to bit `end`, and marks all but the first.
    fn sort_bucket(&self, words: &mut [u64], marks: &mut [u8], end: u32) {
        let (mut spare, mut keys) = (Vec::new(), Vec::new());
        let mut waiting = vec![(0..words.len(), end)];
        while let Some((run, end)) = waiting.pop() {
            let words = &mut words[run.clone()];
            sort_words(words, &mut spare, self.row_bits);
            for (mark, [before, word]) in marks[run.start + 1..].iter_mut().zip(words.array_windows()) {
                *mark = self.mark((before ^ word) >> self.row_bits, end);
            }
            if end == self.key.bits {
                continue;
            }
            let mut start = run.start;
            for tie in words.chunk_by_mut(|a, b| (a ^ b) >> self.row_bits == 0) {
                if tie.len() > 1 {
                    keys.resize(tie.len(), 0);
                    self.key.read(end..self.word_end(end), tie.iter().map(|word| self.row(*word) as usize), &mut keys);
                    for (word, key) in tie.iter_mut().zip(&keys) {
                        *word = key << self.row_bits | u64::from(self.row(*word));
                    }
                    waiting.push((start..start + tie.len(), self.word_end(end)));
                }
                start += tie.len();
            }
        }
    }
}

/// Words with equal keys come in the order of their rows, so the rows' bits never need a pass.
fn sort_words(words: &mut [u64], spare: &mut Vec<u64>, row_bits: u32) {
    if words.len() < LEAST_FOR_RADIX {
        return words.sort_unstable();
    }
    if words.is_sorted() {
        return;
    }
    let width = bits(words.iter().fold(0, |differing, word| differing | word ^ words[0]) >> row_bits);
    let digit = MAX_DIGIT_BITS.min(words.len().ilog2());
    spare.resize(spare.len().max(words.len()), 0);
    let copy = &mut spare[..words.len()];
    if width <= digit {
        distribute(words, copy, row_bits, width);
        return words.copy_from_slice(copy);
    }
    // Two digits tell nearly all words apart, however many bits lie below them.
    let digit = digit.min(width.div_ceil(2));
    let low = row_bits + width.saturating_sub(2 * digit);
    distribute(words, copy, low, digit);
    distribute(copy, words, low + digit, digit);
    if low > row_bits {
        let ties = words.chunk_by_mut(|a, b| (a ^ b) >> low == 0);
        ties.filter(|tie| tie.len() > 1).for_each(|tie| sort_words(tie, spare, row_bits));
    }
}

/// One stable pass, by the `width` bits that have `low` bits below them.
fn distribute(from: &[u64], to: &mut [u64], low: u32, width: u32) {
    let mut places = [0u32; 1 << MAX_DIGIT_BITS];
    let digit = |word: &u64| (word >> low) as usize & ((1 << width) - 1) & ((1 << MAX_DIGIT_BITS) - 1);
    from.iter().for_each(|word| places[digit(word)] += 1);
    exclusive_prefix_sum(&mut places[..1 << width]);
    for word in from {
        let place = &mut places[digit(word)];
        to[*place as usize] = *word;
        *place += 1;
    }
}

/// Turns each count into the sum of those before it.
pub(crate) fn exclusive_prefix_sum(counts: &mut [u32]) {
    let mut sum = 0;
    for count in counts {
        (*count, sum) = (sum, sum + *count);
    }
}
