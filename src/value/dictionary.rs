//! A column of text as its distinct values, and a number for each row.
//!
//! It is made as a file is read, or when a key or a function first wants it, and follows the rows as they are gathered.
//! So each text is hashed once in a query, however often it is sorted, grouped or joined.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use itertools::Itertools;
use polars_arrow::array::{MutableBinaryViewArray, View};
use polars_arrow::bitmap::Bitmap;

use super::gather::joined_validity;
use super::interner::Interner;
use super::picks::Picks;
use super::texts::of_array;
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
            numbering.dictionary(&pieces).map(Arc::new)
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
    /// One for each core that has been at work, with its place among them.
    idle: Mutex<Vec<(usize, Interner)>>,
    interners: AtomicUsize,
    has_given_up: AtomicBool,
    /// The texts are a key, whose dictionary is of use even if none repeats.
    is_wanted: bool,
}

pub(crate) enum Piece {
    Numbered { interner: usize, numbers: Vec<u32>, validity: Option<Bitmap> },
    Plain(Column),
}

impl Numbering {
    /// A piece stays as it is if it is not of text, or once the texts have turned out too many.
    pub(crate) fn add(&self, piece: Column) -> Piece {
        if piece.dictionary.is_none() || self.has_given_up.load(Relaxed) {
            return Piece::Plain(piece);
        }
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let (at, mut interner) =
            idle().pop().unwrap_or_else(|| (self.interners.fetch_add(1, Relaxed), Interner::default()));
        let numbers = interner.numbers(piece.texts()).filter(|_| self.is_wanted || !interner.is_hopeless());
        idle().push((at, interner));
        self.has_given_up.fetch_or(numbers.is_none(), Relaxed);
        match numbers {
            Some(numbers) => Piece::Numbered { interner: at, numbers, validity: piece.validity().cloned() },
            None => Piece::Plain(piece),
        }
    }

    /// The column that has these pieces.
    pub(crate) fn column(self, ty: &Type, pieces: Vec<Piece>) -> Column {
        let places = parallel::consecutive(pieces.iter().map(Piece::len));
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let most = idle.iter().map(|(_, interner)| interner.len()).max().unwrap_or(0);
        let repeats = !self.has_given_up.load(Relaxed) && places.last().is_some_and(|last| most <= last.end / 4);
        let of_interner = |(at, own): &(usize, Interner)| (*at, of_texts(ty, own.texts()));
        let texts: foldhash::HashMap<_, _> = idle.iter().filter(|_| !repeats).map(of_interner).collect();
        drop(idle);
        if repeats && let Some(dictionary) = self.dictionary(&pieces) {
            let validity = |piece| if let Piece::Numbered { validity, .. } = piece { validity } else { None };
            let validity = joined_validity(&places, pieces.into_iter().map(validity).collect());
            return Column::of_dictionary(ty, dictionary, validity);
        }
        let plain = |piece| match piece {
            Piece::Numbered { interner, numbers, validity } => texts[&interner].take_valid(&numbers, validity),
            Piece::Plain(column) => column,
        };
        Column::concat(ty, &parallel::map(pieces, plain))
    }

    fn dictionary(self, pieces: &[Piece]) -> Option<Dictionary> {
        pieces.iter().all(|piece| matches!(piece, Piece::Numbered { .. })).then_some(())?;
        let mut interners = self.idle.into_inner().unwrap_or_else(PoisonError::into_inner);
        interners.sort_unstable_by_key(|(at, _)| *at);
        // The text of a NULL is empty, and would hide what the others start with.
        let mut present = interners.iter().flat_map(|(_, own)| own.texts()).filter(|text| !text.is_empty());
        let first = present.next().unwrap_or_default().as_bytes();
        let shared = present.fold(first.len(), |shared, text| {
            first[..shared].iter().zip(text.bytes()).take_while(|(a, b)| *a == b).count()
        });
        let sorted = parallel::map(&interners, |(at, own)| {
            let start = |text: &str| {
                let rest = text.as_bytes().get(shared..).unwrap_or_default();
                rest.iter().zip((0..8).rev()).fold(0, |word, (byte, place)| word | u64::from(*byte) << (8 * place))
            };
            own.texts().zip(0u32..).map(|(text, number)| (start(text), text, *at as u32, number)).sorted_unstable()
        });
        let mut ranks = interners.iter().map(|(_, own)| vec![0; own.len()]).collect_vec();
        let (mut values, mut last) = (MutableBinaryViewArray::<str>::new(), None);
        for (start, text, at, number) in sorted.into_iter().kmerge() {
            if last.replace((start, text)) != Some((start, text)) {
                values.push_value(text);
            }
            ranks[at as usize][number as usize] = values.len() as u32 - 1;
        }
        let mut codes = vec![0; pieces.iter().map(Piece::len).sum()];
        parallel::map(parallel::split(&mut codes, pieces.iter().map(Piece::len)).zip(pieces), |(codes, piece)| {
            let Piece::Numbered { interner, numbers, .. } = piece else { return };
            let ranks = &ranks[*interner];
            codes.iter_mut().zip(numbers).for_each(|(code, number)| *code = ranks[*number as usize]);
        });
        Some(Dictionary { values: of_array(&Type::String, values.freeze()), codes: codes.into() })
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

fn of_texts<'a>(ty: &Type, texts: impl Iterator<Item = &'a str>) -> Column {
    of_array(ty, MutableBinaryViewArray::from_values_iter(texts).freeze())
}
