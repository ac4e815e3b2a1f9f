//! A column of text as its distinct values, and a number for each row.
//!
//! It is made as a file is read, or when a key or a function first wants it, and follows the rows as they are gathered.
//! So each text is hashed once in a query, however often it is sorted, grouped or joined.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use itertools::Itertools;
use polars_arrow::array::{MutableBinaryViewArray, Utf8ViewArray, View};
use polars_arrow::bitmap::Bitmap;

use super::gather::joined_validity;
use super::interner::{Interner, NEW};
use super::picks::Picks;
use super::texts::{of_array, shared_start, word_after};
use super::{Column, Type};
use crate::memory::Promise;
use crate::parallel::{self, BLOCK};

#[derive(Debug)]
pub(crate) struct Dictionary {
    /// In the order of their bytes, and without NULL. Some may be in no row.
    pub values: Column,
    /// The index of each row's value. That of a NULL row is arbitrary.
    pub codes: Arc<Vec<u32>>,
}

/// A column's clones share it. None inside says that the values are too many.
pub(super) type Slot = Arc<OnceLock<Option<Arc<Dictionary>>>>;

impl Column {
    /// None unless it is of text that has few enough values.
    pub(crate) fn dictionary(&self) -> Option<Arc<Dictionary>> {
        let make = || {
            let (numbering, whole) =
                (Numbering { is_wanted: true, ..Default::default() }, of_array(&self.ty, self.texts().clone()));
            let mut numbers = vec![0; self.len()];
            let tasks = parallel::pieces(self.len(), 4 * BLOCK).into_iter().zip(numbers.chunks_mut(4 * BLOCK));
            let pieces = parallel::map(tasks, |(rows, numbers)| numbering.add(whole.slice(rows), numbers));
            let interner = numbering.interner.into_inner().unwrap_or_else(PoisonError::into_inner);
            pieces.iter().all(Piece::is_numbered).then(|| Arc::new(Dictionary::new(&interner, numbers)))
        };
        parallel::once(self.dictionary.as_ref()?, make).clone()
    }

    pub(super) fn known_dictionary(&self) -> Option<Arc<Dictionary>> {
        self.dictionary.as_ref()?.get()?.clone()
    }

    /// Only the codes take memory, until something wants the texts side by side.
    pub(super) fn of_dictionary(ty: &Type, dictionary: Dictionary, validity: Option<Bitmap>) -> Self {
        let promise = Promise::new(dictionary.codes.len() * size_of::<View>());
        let mut column =
            Self::of_picks(ty, Picks::new(dictionary.values.clone(), dictionary.codes.clone(), validity, promise));
        column.dictionary = Some(Arc::new(Some(Arc::new(dictionary)).into()));
        column
    }
}

/// Numbers the texts of a column's pieces on all cores, each while it is still in cache. Its characters can then be freed.
#[derive(Default)]
pub(crate) struct Numbering {
    /// One for all cores, so that it stays in the cache that they share.
    interner: RwLock<Interner>,
    /// How many rows have been begun.
    rows: AtomicUsize,
    has_given_up: AtomicBool,
    /// The texts are a key, whose dictionary is of use even if none repeats.
    is_wanted: bool,
}

pub(crate) enum Piece {
    Numbered { rows: usize, validity: Option<Bitmap> },
    Plain(Column),
}

impl Numbering {
    /// Writes the piece's `numbers`. It stays as it is if it is not of text, or once the texts have turned out too many.
    pub(crate) fn add(&self, piece: Column, numbers: &mut [u32]) -> Piece {
        if piece.dictionary.is_none() || self.has_given_up.load(Relaxed) {
            return Piece::Plain(piece);
        }
        if self.number(piece.texts(), numbers).is_none() {
            self.has_given_up.store(true, Relaxed);
            return Piece::Plain(piece);
        }
        Piece::Numbered { rows: piece.len(), validity: piece.validity().cloned() }
    }

    fn number(&self, texts: &Utf8ViewArray, numbers: &mut [u32]) -> Option<()> {
        for rows in parallel::pieces(texts.len(), BLOCK / 16) {
            let numbers = &mut numbers[rows.clone()];
            self.rows.fetch_add(rows.len(), Relaxed);
            self.interner.read().unwrap_or_else(PoisonError::into_inner).look_up(texts, rows.clone(), numbers);
            if numbers.contains(&NEW) {
                let mut interner = self.interner.write().unwrap_or_else(PoisonError::into_inner);
                for (row, number) in rows.zip(numbers).filter(|(_, number)| **number == NEW) {
                    *number = interner.add(texts, row)?;
                }
                (self.is_wanted || !interner.is_hopeless(self.rows.load(Relaxed))).then_some(())?;
            }
        }
        Some(())
    }

    /// The column that has these pieces, whose `numbers` lie end to end.
    pub(crate) fn column(self, ty: &Type, pieces: Vec<Piece>, numbers: Vec<u32>) -> Column {
        let places = parallel::consecutive(pieces.iter().map(Piece::len));
        let interner = self.interner.into_inner().unwrap_or_else(PoisonError::into_inner);
        let repeats = places.last().is_some_and(|last| interner.len() <= last.end / 4);
        if repeats && pieces.iter().all(Piece::is_numbered) {
            let validity = |piece| if let Piece::Numbered { validity, .. } = piece { validity } else { None };
            let validity = joined_validity(&places, pieces.into_iter().map(validity).collect());
            return Column::of_dictionary(ty, Dictionary::new(&interner, numbers), validity);
        }
        let texts = of_texts(interner.texts());
        let plain = |(piece, rows): (Piece, std::ops::Range<usize>)| match piece {
            Piece::Numbered { validity, .. } => texts.take_valid(&numbers[rows], validity).with_type(ty),
            Piece::Plain(column) => column,
        };
        Column::concat(ty, &parallel::map(pieces.into_iter().zip(places), plain))
    }
}

impl Dictionary {
    /// Each of the interner's `numbers` becomes the rank of its text.
    fn new(interner: &Interner, mut numbers: Vec<u32>) -> Self {
        let shared = shared_start(interner.texts());
        let sorted =
            interner.texts().zip(0..).map(|(text, number)| (word_after(text, shared), text, number)).sorted_unstable();
        let mut ranks = vec![0; interner.len()];
        sorted.as_slice().iter().zip(0..).for_each(|((.., number), rank)| ranks[*number] = rank);
        parallel::map(numbers.chunks_mut(BLOCK), |numbers| {
            numbers.iter_mut().for_each(|number| *number = ranks[*number as usize]);
        });
        Self { values: of_texts(sorted.map(|(_, text, _): (_, _, usize)| text)), codes: numbers.into() }
    }
}

impl Piece {
    fn is_numbered(&self) -> bool {
        matches!(self, Self::Numbered { .. })
    }

    fn len(&self) -> usize {
        match self {
            Self::Numbered { rows, .. } => *rows,
            Self::Plain(column) => column.len(),
        }
    }
}

fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Column {
    of_array(&Type::String, MutableBinaryViewArray::from_values_iter(texts).freeze())
}
