//! Gives each distinct text a number, in the order in which they first come.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use hashbrown::HashTable;
use polars_arrow::array::Utf8ViewArray;

use crate::parallel::BLOCK;

/// A table of more texts than this has left the cache, and sorting the rest is cheaper than looking them up.
const MAX_TEXTS: usize = 16 * BLOCK;
const BATCH: usize = 64;
/// In place of the number of a text that is not known yet.
pub(super) const NEW: u32 = u32::MAX;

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
}

impl Interner {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether so many `rows` have hardly repeated a text, so that the texts will be too many if the rows go on.
    pub(super) fn is_hopeless(&self, rows: usize) -> bool {
        rows >= MAX_TEXTS / 8 && self.len() >= rows - rows / 64
    }

    /// In the order of their numbers.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.ends
            .iter()
            .scan(0, |start, end| Some(&self.letters[std::mem::replace(start, *end) as usize..*end as usize]))
    }

    /// Adds to `numbers` those of these rows.
    pub(super) fn look_up(&self, texts: &Utf8ViewArray, rows: Range<usize>, numbers: &mut Vec<u32>) {
        let Self { short, long, letters, hasher, .. } = self;
        for (start, views) in rows.clone().step_by(BATCH).zip(texts.views()[rows].chunks(BATCH)) {
            let text = |at: usize| texts.value(start + at).as_bytes();
            // Hashed first, so that the table's misses overlap.
            let hashes: [u64; BATCH] = std::array::from_fn(|at| {
                if views.get(at).is_some_and(|view| !view.is_inline()) { hasher.hash_one(text(at)) } else { 0 }
            });
            // Then each one's likely entry is fetched with its letters, so that those misses overlap too.
            let likely = hashes.map(|hash| if hash == 0 { None } else { long.find(hash, |_| true).copied() });
            let ends_of =
                |(from, to, _): &Entry| letters.as_bytes()[*from as usize] ^ letters.as_bytes()[*to as usize - 1];
            std::hint::black_box(likely.iter().flatten().fold(0, |sum, entry| sum ^ ends_of(entry)));
            numbers.extend(views.iter().enumerate().map(|(at, view)| {
                let is_it = |entry: &Entry| within(letters, entry) == text(at);
                let known = match view.is_inline() {
                    true => short.get(&view.as_u128()),
                    false => (likely[at].as_ref().filter(|entry| is_it(entry)))
                        .or_else(|| long.find(hashes[at], is_it))
                        .map(|(.., number)| number),
                };
                known.copied().unwrap_or(NEW)
            }));
        }
    }

    /// The number of the text in `row`, which may have been added since it was looked up. None if the texts are too many.
    pub(super) fn add(&mut self, texts: &Utf8ViewArray, row: usize) -> Option<u32> {
        let Self { short, long, letters, ends, hasher } = self;
        let (view, text, next) = (texts.views()[row], texts.value(row), ends.len() as u32);
        (ends.len() < MAX_TEXTS && letters.len() + text.len() <= 256 * MAX_TEXTS).then_some(())?;
        let new = (letters.len() as u32, (letters.len() + text.len()) as u32, next);
        let number = if view.is_inline() {
            *short.entry(view.as_u128()).or_insert(next)
        } else {
            let is_it = |entry: &Entry| within(letters, entry) == text.as_bytes();
            let hash = |entry: &Entry| hasher.hash_one(within(letters, entry));
            long.entry(hasher.hash_one(text.as_bytes()), is_it, hash).or_insert(new).get().2
        };
        if number == next {
            letters.push_str(text);
            ends.push(new.1);
        }
        Some(number)
    }
}

fn within<'a>(letters: &'a str, (from, to, _): &Entry) -> &'a [u8] {
    &letters.as_bytes()[*from as usize..*to as usize]
}
