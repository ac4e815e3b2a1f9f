//! Each value's place among the distinct values of its column, for the types that are not numbers already.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use hashbrown::HashTable;
use itertools::Itertools;
use polars_arrow::array::{MutableBinaryViewArray, Utf8ViewArray};

use super::key::PackedKey;
use super::sort::{self, NEW_PEERS, Sorted};
use crate::parallel::{self, BLOCK};
use crate::value::texts::of_array;
use crate::value::{Column, Dictionary, Type, Value, order};

/// A table of more texts than this has left the cache, and sorting the rest is cheaper than looking them up.
const MAX_REMEMBERED: usize = 16 * BLOCK;
const BATCH: usize = 64;

pub(crate) fn of_values(column: &Column) -> Vec<u32> {
    let mut seen: HashMap<Value, u32> = HashMap::default();
    let number = |value| {
        let next = seen.len() as u32;
        *seen.entry(value).or_insert(next)
    };
    let numbers: Vec<u32> = column.values().map(|value| order::key(&value, &column.ty)).map(number).collect();
    let mut distinct: Vec<(Value, u32)> = seen.into_iter().collect();
    distinct.sort_unstable();
    let mut ranks = vec![0; distinct.len()];
    distinct.iter().zip(0..).for_each(|((_, number), rank)| ranks[*number as usize] = rank);
    parallel::convert(&numbers, |number| ranks[*number as usize])
}

/// For a text with a collation, and for what else is stored as text. Each distinct one gets its sort key once.
pub(crate) fn by_keys(column: &Column) -> Vec<u32> {
    let (texts, mut numbers) =
        (column.texts(), dictionary(column).map_or_else(|| of_texts(column.texts()), |known| known.codes.clone()));
    let mut examples = vec![0; numbers.iter().max().map_or(0, |most| *most as usize + 1)];
    let present = numbers.iter().zip(0u32..).filter(|(_, row)| !column.is_null(*row as usize));
    present.for_each(|(number, row)| examples[*number as usize] = row);
    // A number that no row has gets the key of any row that is not NULL.
    let any = (0..column.len() as u32).find(|row| !column.is_null(*row as usize));
    let Some(any) = any else { return numbers };
    examples.iter_mut().for_each(|row| *row = (*row).max(any));
    let keys = parallel::convert(&examples, |row| order::text_key(texts.value(*row as usize), &column.ty));
    let (mut ranks, sorted) =
        (vec![0; keys.len()], (0..keys.len()).sorted_unstable_by_key(|at| &keys[*at]).collect_vec());
    for (rank, equal) in (0..).zip(sorted.chunk_by(|a, b| keys[*a] == keys[*b])) {
        equal.iter().for_each(|at| ranks[*at] = rank);
    }
    parallel::map(numbers.chunks_mut(BLOCK), |numbers| {
        numbers.iter_mut().for_each(|number| *number = ranks[*number as usize])
    });
    numbers
}

/// For texts that are too many for a dictionary.
pub(crate) fn of_texts(texts: &Utf8ViewArray) -> Vec<u32> {
    ranks(texts, &Vec::from_iter(0..texts.len() as u32))
}

/// Each core picks an example of each text in its share of the rows, and only the examples are sorted.
pub(crate) fn dictionary(column: &Column) -> Option<Arc<Dictionary>> {
    column.dictionary(|| {
        let texts = column.texts();
        let (shares, mut codes) = (parallel::shares(texts.len(), 4 * BLOCK), vec![0; texts.len()]);
        let lengths = || shares.iter().map(|share| share.len());
        let found = parallel::map(shares.iter().zip(parallel::split(&mut codes, lengths())), |(share, codes)| {
            examples(texts, share.start, codes)
        });
        let examples: Vec<Vec<u32>> = found.into_iter().collect::<Option<_>>()?;
        let rows = examples.concat();
        let mut ranks = ranks(texts, &rows);
        let mut in_order = vec![0; ranks.iter().max().map_or(0, |most| *most as usize + 1)];
        ranks.iter().zip(rows).for_each(|(rank, row)| in_order[*rank as usize] = row);
        let values = MutableBinaryViewArray::from_values_iter(in_order.iter().map(|row| texts.value(*row as usize)));
        let ranks = parallel::split(&mut ranks, examples.iter().map(Vec::len));
        parallel::map(parallel::split(&mut codes, lengths()).zip(ranks), |(codes, ranks)| {
            codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
        });
        Some(Dictionary { values: of_array(&Type::String, values.freeze()), codes })
    })
}

/// Rows, from `start` on, among which each text occurs. `numbers` gets the index of each row's example.
fn examples(texts: &Utf8ViewArray, start: usize, numbers: &mut [u32]) -> Option<Vec<u32>> {
    let (mut short, mut examples) = (HashMap::default(), Vec::new());
    // The long texts are copied end to end. Where they lie, each look at one would miss the cache.
    let (mut long, mut letters, hasher) =
        (HashTable::<(u32, u32, u32)>::new(), Vec::<u8>::new(), foldhash::fast::RandomState::default());
    let views = &texts.views()[start..];
    for (start, numbers, views) in
        itertools::izip!((start..).step_by(BATCH), numbers.chunks_mut(BATCH), views.chunks(BATCH))
    {
        let text = |at: usize| texts.value(start + at).as_bytes();
        // Hashed first, so that the table's misses overlap.
        let hashes: [u64; BATCH] = std::array::from_fn(|at| {
            if at < numbers.len() && !views[at].is_inline() { hasher.hash_one(text(at)) } else { 0 }
        });
        // Then each one's likely entry is fetched with its letters, so that those misses overlap too.
        let likely = hashes.map(|hash| if hash == 0 { None } else { long.find(hash, |_| true).copied() });
        std::hint::black_box(
            likely
                .iter()
                .flatten()
                .fold(0, |sum, (from, to, _)| sum ^ letters[*from as usize] ^ letters[*to as usize - 1]),
        );
        for (at, (number, view)) in numbers.iter_mut().zip(views).enumerate() {
            let mut add = || {
                examples.push((start + at) as u32);
                examples.len() as u32 - 1
            };
            // A text of up to 12 bytes lies in its view, which is hashed as one number.
            if view.is_inline() {
                *number = short
                    .get(&view.as_u128())
                    .copied()
                    .unwrap_or_else(|| *short.entry(view.as_u128()).or_insert_with(add));
                continue;
            }
            let own = |(from, to, _): &(u32, u32, u32)| *from as usize..*to as usize;
            let is_it = |entry: &(u32, u32, u32)| letters[own(entry)] == *text(at);
            *number = match likely[at].as_ref().filter(|entry| is_it(entry)).or_else(|| long.find(hashes[at], is_it)) {
                Some((.., known)) => *known,
                None => {
                    let entry = (letters.len() as u32, u32::try_from(letters.len() + text(at).len()).ok()?, add());
                    letters.extend(text(at));
                    long.insert_unique(hashes[at], entry, |entry| hasher.hash_one(&letters[own(entry)]));
                    entry.2
                }
            };
        }
        (examples.len() <= MAX_REMEMBERED && letters.len() <= 256 * MAX_REMEMBERED).then_some(())?;
    }
    Some(examples)
}

/// The rank of the text in each of `rows`. They are sorted by 16 bytes after those that all share, and then, where
/// these tie, by comparison.
fn ranks(texts: &Utf8ViewArray, rows: &[u32]) -> Vec<u32> {
    let text = |row: &u32| texts.value(*row as usize).as_bytes();
    // The text of a NULL is empty, and would hide what the others share.
    let present = || rows.iter().map(text).filter(|text| !text.is_empty());
    let first = present().next().unwrap_or_default();
    let shared = present()
        .fold(first.len(), |shared, text| first[..shared].iter().zip(text).take_while(|(a, b)| a == b).count());
    let words = |skipped: usize| {
        parallel::convert(rows, |row| {
            let rest = text(row).get(skipped..).unwrap_or_default();
            rest.iter().zip((0..8).rev()).fold(0, |word, (byte, place)| word | u64::from(*byte) << (8 * place))
        })
    };
    let Sorted { rows: mut order, mut marks } =
        sort::sort(&PackedKey::default().then_words(words(shared)).then_words(words(shared + 8)), 0, rows.len());
    let tie_start = |at: usize| marks[at..].iter().position(|mark| *mark != 0).map_or(marks.len(), |ahead| at + ahead);
    let mut cuts = vec![0];
    while let Some(last) = cuts.last().filter(|last| **last < rows.len()) {
        cuts.push(tie_start(rows.len().min(last + BLOCK)));
    }
    let lengths = || cuts.array_windows().map(|[start, end]| end - start);
    let pieces = parallel::split(&mut order, lengths()).zip(parallel::split(&mut marks, lengths()));
    parallel::map(pieces, |(mut order, marks)| {
        let mut tied = Vec::new();
        let lengths: Vec<usize> = marks.chunk_by(|_, mark| *mark == 0).map(<[u8]>::len).collect();
        for marks in parallel::split(marks, lengths) {
            let tie = order.split_off_mut(..marks.len()).unwrap_or_default();
            if tie.len() > 1 {
                tied.clear();
                tied.extend(tie.iter().map(|at| (text(&rows[*at as usize]), *at)));
                tied.sort_unstable_by_key(|(text, _)| *text);
                tie.iter_mut().zip(&tied).for_each(|(place, (_, at))| *place = *at);
                for (mark, [(before, _), (text, _)]) in marks[1..].iter_mut().zip(tied.array_windows()) {
                    *mark = if before == text { 0 } else { NEW_PEERS };
                }
            }
        }
    });
    Sorted { rows: order, marks }.ranks()
}
