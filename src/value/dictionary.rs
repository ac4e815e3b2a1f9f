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
            let pieces =
                parallel::map(parallel::pieces(self.len(), 4 * BLOCK), |rows| numbering.add(whole.slice(rows)));
            let interner = numbering.interner.into_inner().unwrap_or_else(PoisonError::into_inner);
            Dictionary::new(&interner, &pieces).map(Arc::new)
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
    Numbered { numbers: Vec<u32>, validity: Option<Bitmap> },
    Plain(Column),
}

impl Numbering {
    /// A piece stays as it is if it is not of text, or once the texts have turned out too many.
    pub(crate) fn add(&self, piece: Column) -> Piece {
        if piece.dictionary.is_none() || self.has_given_up.load(Relaxed) {
            return Piece::Plain(piece);
        }
        let numbers = self.numbers(piece.texts());
        self.has_given_up.fetch_or(numbers.is_none(), Relaxed);
        match numbers {
            Some(numbers) => Piece::Numbered { numbers, validity: piece.validity().cloned() },
            None => Piece::Plain(piece),
        }
    }

    fn numbers(&self, texts: &Utf8ViewArray) -> Option<Vec<u32>> {
        let mut numbers = Vec::with_capacity(texts.len());
        for rows in parallel::pieces(texts.len(), BLOCK / 16) {
            self.rows.fetch_add(rows.len(), Relaxed);
            self.interner.read().unwrap_or_else(PoisonError::into_inner).look_up(texts, rows.clone(), &mut numbers);
            if numbers[rows.clone()].contains(&NEW) {
                let mut interner = self.interner.write().unwrap_or_else(PoisonError::into_inner);
                for (row, number) in rows.clone().zip(&mut numbers[rows]).filter(|(_, number)| **number == NEW) {
                    *number = interner.add(texts, row)?;
                }
                (self.is_wanted || !interner.is_hopeless(self.rows.load(Relaxed))).then_some(())?;
            }
        }
        Some(numbers)
    }

    /// The column that has these pieces.
    pub(crate) fn column(self, ty: &Type, pieces: Vec<Piece>) -> Column {
        let places = parallel::consecutive(pieces.iter().map(Piece::len));
        let interner = self.interner.into_inner().unwrap_or_else(PoisonError::into_inner);
        let repeats = places.last().is_some_and(|last| interner.len() <= last.end / 4);
        if repeats && let Some(dictionary) = Dictionary::new(&interner, &pieces) {
            let validity = |piece| if let Piece::Numbered { validity, .. } = piece { validity } else { None };
            let validity = joined_validity(&places, pieces.into_iter().map(validity).collect());
            return Column::of_dictionary(ty, dictionary, validity);
        }
        let texts = of_texts(interner.texts());
        let plain = |piece| match piece {
            Piece::Numbered { numbers, validity } => texts.take_valid(&numbers, validity).with_type(ty),
            Piece::Plain(column) => column,
        };
        Column::concat(ty, &parallel::map(pieces, plain))
    }
}

impl Dictionary {
    /// None unless all the pieces are numbered.
    fn new(interner: &Interner, pieces: &[Piece]) -> Option<Self> {
        let numbered =
            pieces.iter().map(|piece| if let Piece::Numbered { numbers, .. } = piece { Some(numbers) } else { None });
        let pieces: Vec<&Vec<u32>> = numbered.collect::<Option<_>>()?;
        let shared = shared_start(interner.texts());
        let sorted =
            interner.texts().zip(0..).map(|(text, number)| (word_after(text, shared), text, number)).sorted_unstable();
        let mut ranks = vec![0; interner.len()];
        sorted.as_slice().iter().zip(0..).for_each(|((.., number), rank)| ranks[*number] = rank);
        let lengths = || pieces.iter().map(|numbers| numbers.len());
        let mut codes = vec![0; lengths().sum()];
        parallel::map(parallel::split(&mut codes, lengths()).zip(&pieces), |(codes, numbers)| {
            codes.iter_mut().zip(*numbers).for_each(|(code, number)| *code = ranks[*number as usize]);
        });
        Some(Self { values: of_texts(sorted.map(|(_, text, _): (_, _, usize)| text)), codes: codes.into() })
    }
}

impl Piece {
    fn len(&self) -> usize {
        match self {
            Self::Numbered { numbers, .. } => numbers.len(),
            Self::Plain(column) => column.len(),
        }
    }
}

fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Column {
    of_array(&Type::String, MutableBinaryViewArray::from_values_iter(texts).freeze())
}
