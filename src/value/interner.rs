//! Gives each distinct text a number, in the order in which they first come.

use std::hash::BuildHasher;

use foldhash::HashMap;
use hashbrown::HashTable;
use polars_arrow::array::Utf8ViewArray;

use crate::parallel::BLOCK;

/// A table of more texts than this has left the cache, and sorting the rest is cheaper than looking them up.
const MAX_TEXTS: usize = 16 * BLOCK;
const BATCH: usize = 64;

/// Where a long text starts and ends among the letters, and its number.
type Entry = (u32, u32, u32);

#[derive(Default)]
pub(super) struct Interner {
    /// A text of up to 12 bytes lies in its view, which is hashed as one number.
    short: HashMap<u128, u32>,
    long: HashTable<Entry>,
    /// The texts end to end. Where they came from, each look at one would miss the cache.
    letters: String,
    ends: Vec<u32>,
    hasher: foldhash::fast::RandomState,
    rows: usize,
}

impl Interner {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether its texts have hardly repeated in so many rows that they will be too many, if the rows go on.
    pub(super) fn is_hopeless(&self) -> bool {
        self.rows >= MAX_TEXTS / 8 && self.len() >= self.rows - self.rows / 64
    }

    /// In the order of their numbers.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.ends
            .iter()
            .scan(0, |start, end| Some(&self.letters[std::mem::replace(start, *end) as usize..*end as usize]))
    }

    /// None once the texts are too many.
    pub(super) fn numbers(&mut self, texts: &Utf8ViewArray) -> Option<Vec<u32>> {
        let Self { short, long, letters, ends, hasher, rows } = self;
        *rows += texts.len();
        let mut numbers = vec![0; texts.len()];
        for (start, numbers, views) in
            itertools::izip!((0..).step_by(BATCH), numbers.chunks_mut(BATCH), texts.views().chunks(BATCH))
        {
            let text = |at: usize| texts.value(start + at);
            // Hashed first, so that the table's misses overlap.
            let hashes: [u64; BATCH] = std::array::from_fn(|at| {
                if at < numbers.len() && !views[at].is_inline() { hasher.hash_one(text(at).as_bytes()) } else { 0 }
            });
            // Then each one's likely entry is fetched with its letters, so that those misses overlap too.
            let likely = hashes.map(|hash| if hash == 0 { None } else { long.find(hash, |_| true).copied() });
            let ends_of =
                |(from, to, _): &Entry| letters.as_bytes()[*from as usize] ^ letters.as_bytes()[*to as usize - 1];
            std::hint::black_box(likely.iter().flatten().fold(0, |sum, entry| sum ^ ends_of(entry)));
            for (at, (number, view)) in numbers.iter_mut().zip(views).enumerate() {
                let is_it = |entry: &Entry| within(letters, entry) == text(at).as_bytes();
                let known = match view.is_inline() {
                    true => short.get(&view.as_u128()),
                    false => (likely[at].as_ref().filter(|entry| is_it(entry)))
                        .or_else(|| long.find(hashes[at], is_it))
                        .map(|(.., number)| number),
                };
                if let Some(known) = known {
                    *number = *known;
                    continue;
                }
                *number = ends.len() as u32;
                let entry = (letters.len() as u32, u32::try_from(letters.len() + text(at).len()).ok()?, *number);
                letters.push_str(text(at));
                ends.push(entry.1);
                if view.is_inline() {
                    short.insert(view.as_u128(), *number);
                } else {
                    long.insert_unique(hashes[at], entry, |entry| hasher.hash_one(within(letters, entry)));
                }
            }
            (ends.len() <= MAX_TEXTS && letters.len() <= 256 * MAX_TEXTS).then_some(())?;
        }
        Some(numbers)
    }
}

fn within<'a>(letters: &'a str, (from, to, _): &Entry) -> &'a [u8] {
    &letters.as_bytes()[*from as usize..*to as usize]
}
