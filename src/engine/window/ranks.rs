//! Each value's place among the distinct values of its column, for the types that are not numbers already.

use foldhash::HashMap;
use itertools::Itertools;
use polars_arrow::array::Utf8ViewArray;

use super::key::PackedKey;
use super::sort::{self, NEW_PEERS, Sorted};
use crate::parallel::{self, BLOCK};
use crate::value::texts::{shared_start, word_after};
use crate::value::{Column, Value, order};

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
    let mut numbers = column.dictionary().map_or_else(|| of_texts(column.texts()), |known| known.codes.to_vec());
    let mut examples = vec![0; numbers.iter().max().map_or(0, |most| *most as usize + 1)];
    let present = numbers.iter().zip(0u32..).filter(|(_, row)| !column.is_null(*row as usize));
    present.for_each(|(number, row)| examples[*number as usize] = row);
    // A number that no row has gets the key of any row that is not NULL.
    let any = (0..column.len() as u32).find(|row| !column.is_null(*row as usize));
    let Some(any) = any else { return numbers };
    examples.iter_mut().for_each(|row| *row = (*row).max(any));
    let keys = parallel::convert(&examples, |row| order::text_key(column.get(*row as usize).text(), &column.ty));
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

/// For texts that are too many for a dictionary. They are sorted by 16 bytes after those that all share, and then, where
/// these tie, by comparison.
pub(crate) fn of_texts(texts: &Utf8ViewArray) -> Vec<u32> {
    let (height, shared) = (texts.len(), shared_start(texts.values_iter()));
    let text = |row: &u32| texts.value(*row as usize);
    let words = |skipped: usize| {
        parallel::fill(height, |block, words: &mut [u64]| {
            words.iter_mut().zip(block).for_each(|(word, row)| *word = word_after(texts.value(row), skipped))
        })
    };
    let Sorted { rows: mut order, mut marks } =
        sort::sort(&PackedKey::default().then_words(words(shared)).then_words(words(shared + 8)), 0, height);
    let tie_start = |at: usize| marks[at..].iter().position(|mark| *mark != 0).map_or(marks.len(), |ahead| at + ahead);
    let mut cuts = vec![0];
    while let Some(last) = cuts.last().filter(|last| **last < height) {
        cuts.push(tie_start(height.min(last + BLOCK)));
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
                tied.extend(tie.iter().map(|at| (text(at), *at)));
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
