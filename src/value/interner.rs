//! Gives each distinct text a number, in the order in which they first come.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use polars_arrow::array::Utf8ViewArray;
use prefetch_index::prefetch_index;

use crate::parallel::BLOCK;

/// With more texts than this, sorting the rest is cheaper than looking them up.
const MAX_TEXTS: usize = 16 * BLOCK;
/// So many texts wait for memory at a time.
const BATCH: usize = 128;
/// In place of the number of a text that is not known yet.
pub(super) const NEW: u32 = u32::MAX;

/// A long text, with where it starts and ends among the letters.
#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    from: u32,
    to: u32,
    number: u32,
}

const FREE: Entry = Entry { hash: 0, from: 0, to: 0, number: NEW };

pub(super) struct Interner {
    /// A text of up to 12 bytes lies in its view, which is hashed as one number.
    short: HashMap<u128, u32>,
    /// Probed linearly, and at most half full. A library's table would not let an entry be fetched ahead, and
    /// a file that streams by keeps this one out of the cache.
    long: Vec<Entry>,
    /// The texts end to end.
    letters: String,
    ends: Vec<u32>,
    hasher: foldhash::fast::RandomState,
}

impl Default for Interner {
    fn default() -> Self {
        let (short, letters, ends, hasher) = Default::default();
        Self { short, long: vec![FREE; 2], letters, ends, hasher }
    }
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

    /// Writes the numbers of these rows. Entries and then letters are asked for ahead, so that the waits overlap.
    pub(super) fn look_up(&self, texts: &Utf8ViewArray, rows: Range<usize>, numbers: &mut [u32]) {
        let mut waiting = Vec::with_capacity(BATCH);
        for (start, numbers) in rows.step_by(BATCH).zip(numbers.chunks_mut(BATCH)) {
            for ((row, view), number) in (start..).zip(&texts.views()[start..]).zip(numbers) {
                if view.is_inline() {
                    *number = self.short.get(&view.as_u128()).copied().unwrap_or(NEW);
                } else {
                    let text = texts.value(row).as_bytes();
                    let hash = self.hash(text);
                    prefetch_index(&self.long, self.wrapped(hash as usize));
                    waiting.push((text, hash, FREE, number));
                }
            }
            for (_, hash, likely, _) in &mut waiting {
                *likely = self.long[self.probe(*hash, |_| true)];
                prefetch_index(&self.letters, likely.from as usize);
                prefetch_index(&self.letters, likely.to.saturating_sub(1) as usize);
            }
            for (text, hash, likely, number) in waiting.drain(..) {
                *number = if self.text(&likely) == text { likely } else { self.long[self.place(text, hash)] }.number;
            }
        }
    }

    /// The number of the text in `row`, which may have been added since it was looked up. None if the texts are too many.
    pub(super) fn add(&mut self, texts: &Utf8ViewArray, row: usize) -> Option<u32> {
        let (view, text, next) = (texts.views()[row], texts.value(row), self.len() as u32);
        (self.len() < MAX_TEXTS && self.letters.len() + text.len() <= 256 * MAX_TEXTS).then_some(())?;
        let (from, to) = (self.letters.len() as u32, (self.letters.len() + text.len()) as u32);
        let number = if view.is_inline() {
            *self.short.entry(view.as_u128()).or_insert(next)
        } else {
            self.make_room();
            let hash = self.hash(text.as_bytes());
            let place = self.place(text.as_bytes(), hash);
            if self.long[place].number == NEW {
                self.long[place] = Entry { hash, from, to, number: next };
            }
            self.long[place].number
        };
        if number == next {
            self.letters.push_str(text);
            self.ends.push(to);
        }
        Some(number)
    }

    fn make_room(&mut self) {
        if 2 * (self.len() - self.short.len()) >= self.long.len() {
            let larger = vec![FREE; 2 * self.long.len()];
            for entry in std::mem::replace(&mut self.long, larger).into_iter().filter(|entry| entry.number != NEW) {
                let place = self.probe(entry.hash, |_| false);
                self.long[place] = entry;
            }
        }
    }

    #[inline]
    fn hash(&self, text: &[u8]) -> u32 {
        self.hasher.hash_one(text) as u32
    }

    /// Of the text's entry, or of the free one that it would get.
    #[inline]
    fn place(&self, text: &[u8], hash: u32) -> usize {
        self.probe(hash, |entry| self.text(entry) == text)
    }

    #[inline]
    fn text(&self, entry: &Entry) -> &[u8] {
        &self.letters.as_bytes()[entry.from as usize..entry.to as usize]
    }

    #[inline]
    fn probe(&self, hash: u32, is_it: impl Fn(&Entry) -> bool) -> usize {
        let mut place = self.wrapped(hash as usize);
        loop {
            let entry = &self.long[place];
            if entry.hash == hash && is_it(entry) || entry.number == NEW {
                return place;
            }
            place = self.wrapped(place + 1);
        }
    }

    fn wrapped(&self, place: usize) -> usize {
        place & (self.long.len() - 1)
    }
}
