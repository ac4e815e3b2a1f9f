//! Moves the rows of columns: gathers them, scatters them, and joins pieces that were made on different cores.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use polars_arrow::bitmap::{Bitmap, BitmapBuilder};
use prefetch_index::prefetch_index;

use super::picks::Picks;
use super::{Column, NO_ROW, Numbering, Storage, Type};
use crate::diagnostic::Result;
use crate::memory::{self, Promise};
use crate::parallel::{self, BLOCK};

/// Gives the piece with this index.
pub(super) type Maker<'a> = &'a (dyn Fn(usize) -> Result<Column> + Sync);

impl Storage {
    /// The least that a row takes while its column is put together. Texts are there twice: in pieces, and joined.
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int | Self::Double => 8,
            Self::Decimal => 16,
            Self::Text | Self::Nested => 32,
        }
    }
}

impl Column {
    /// Gathers `rows`, each of which exists or is [`NO_ROW`].
    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        self.take_valid(rows, self.validity_of(rows))
    }

    /// The same, but only as a slice of it is read.
    pub(crate) fn take_later(&self, rows: &Arc<Vec<u32>>) -> Self {
        if self.ty.storage() == Storage::Nested {
            return self.take(rows);
        }
        let promise = Promise::new(rows.len() * self.ty.storage().bytes());
        Self::of_picks(&self.ty, Picks::new(self.clone(), rows.clone(), self.validity_of(rows), promise))
    }

    fn validity_of(&self, rows: &[u32]) -> Option<Bitmap> {
        match self.validity() {
            Some(valid) => Some(bits(valid, rows)),
            None => rows
                .iter()
                .fold(false, |found, row| found | (*row == NO_ROW))
                .then(|| parallel::bitmap(rows, |row| *row != NO_ROW)),
        }
    }

    /// [`Self::take`], when it is known which of the rows are not NULL.
    pub(super) fn take_valid(&self, rows: &[u32], validity: Option<Bitmap>) -> Self {
        match self.ty.storage() {
            Storage::Int => Self::from_ints(&self.ty, gather(self.ints(), rows), validity),
            Storage::Double => Self::from_doubles(&self.ty, gather(self.doubles(), rows), validity),
            Storage::Decimal => Self::from_digits(&self.ty, gather(self.digits(), rows), validity),
            Storage::Bool => Self::from_bools(bits(self.bools(), rows), validity),
            Storage::Text => self.take_texts(rows, validity),
            Storage::Nested => {
                let taken = if rows.contains(&NO_ROW) {
                    self.series().take(&rows.iter().map(|row| (*row != NO_ROW).then_some(*row)).collect())
                } else {
                    self.series().take_slice(rows)
                };
                Self::new(self.ty.clone(), taken.expect("the rows to gather exist"))
            }
        }
    }

    /// [`Self::concat`] on all cores. None for a few rows, and for what Polars joins as well.
    pub(super) fn concat_long(ty: &Type, parts: &[&Self]) -> Option<Self> {
        let pieces = parallel::consecutive(parts.iter().map(|part| part.len()));
        (parts.len() > 1 && pieces.last()?.end > BLOCK).then_some(())?;
        match ty.storage() {
            Storage::Text => Self::join_texts(ty, &pieces, &|at| Ok(parts[at].clone())).ok(),
            Storage::Int | Storage::Double | Storage::Decimal => {
                Self::from_pieces(ty, &pieces, &|at| Ok(parts[at].clone())).ok()
            }
            Storage::Bool | Storage::Nested => None,
        }
    }

    /// The column that has these consecutive pieces. Of several errors, that of the first piece is given.
    ///
    /// Numbers are copied into place as each piece is made, so the pieces never take memory all at once.
    pub(crate) fn from_pieces(ty: &Type, pieces: &[Range<usize>], make: Maker) -> Result<Self> {
        memory::check(pieces.last().map_or(0, |last| last.end).saturating_mul(ty.storage().bytes()))?;
        let make: Maker = &|at| memory::check(0).and_then(|()| make(at));
        Ok(match ty.storage() {
            _ if pieces.len() == 1 => make(0)?,
            Storage::Int => {
                let (numbers, validity) = joined(pieces, make, Self::ints)?;
                Self::from_ints(ty, numbers, validity)
            }
            Storage::Double => {
                let (numbers, validity) = joined(pieces, make, Self::doubles)?;
                Self::from_doubles(ty, numbers, validity)
            }
            Storage::Decimal => {
                let (digits, validity) = joined(pieces, make, Self::digits)?;
                Self::from_digits(ty, digits, validity)
            }
            Storage::Text => Self::join_texts(ty, pieces, make)?,
            _ => Self::concat(ty, &parallel::map(0..pieces.len(), make).into_iter().collect::<Result<Vec<_>>>()?),
        })
    }

    /// The same for the pieces of a file, whose texts are kept once each.
    pub(crate) fn read_in_pieces(ty: &Type, pieces: &[Range<usize>], make: Maker) -> Result<Self> {
        let rows = pieces.last().map_or(0, |last| last.end);
        if ty.storage() != Storage::Text || pieces.len() < 2 || rows <= BLOCK {
            return Self::from_pieces(ty, pieces, make);
        }
        memory::check(rows.saturating_mul(ty.storage().bytes()))?;
        let (numbering, mut numbers) = (Numbering::default(), vec![0; rows]);
        let tasks = parallel::split(&mut numbers, pieces.iter().map(Range::len)).enumerate();
        let add = |(at, numbers)| memory::check(0).and_then(|()| Ok(numbering.add(make(at)?, numbers)));
        let pieces = parallel::map(tasks, add).into_iter().collect::<Result<_>>()?;
        Ok(numbering.column(ty, pieces, numbers))
    }

    /// Like [`Self::from_pieces`], but the value at index `i` goes to row `rows[i]`. Each row is named once.
    pub(crate) fn scattered(ty: &Type, pieces: &[Range<usize>], rows: &[u32], make: Maker) -> Result<Self> {
        if rows.len() <= BLOCK || !matches!(ty.storage(), Storage::Int | Storage::Double) {
            return Ok(Self::from_pieces(ty, pieces, make)?.take(&inverse(rows)));
        }
        memory::check(rows.len() * ty.storage().bytes())?;
        // The atomics only let threads share the lists. No two of them write the same row.
        let words: Vec<AtomicU64> = vec![0; rows.len()].into_iter().map(AtomicU64::new).collect();
        let valid: Vec<AtomicU8> = (0..rows.len().div_ceil(8)).map(|_| AtomicU8::new(u8::MAX)).collect();
        let place = |at: usize| -> Result<()> {
            let (piece, rows) = (make(at)?, &rows[pieces[at].clone()]);
            parallel::map(parallel::blocks(rows.len()), |block| {
                let (words, rows) = (&words[..], &rows[block.clone()]);
                let store = |row: &u32, word: u64| words[*row as usize].store(word, Relaxed);
                if ty.storage() == Storage::Int {
                    rows.iter().zip(&piece.ints()[block]).for_each(|(row, number)| store(row, *number as u64));
                } else {
                    rows.iter().zip(&piece.doubles()[block]).for_each(|(row, number)| store(row, number.to_bits()));
                }
            });
            if let Some(present) = piece.validity() {
                for row in (!present).true_idx_iter().map(|at| rows[at]) {
                    valid[row as usize / 8].fetch_and(!(1 << (row % 8)), Relaxed);
                }
            }
            Ok(())
        };
        parallel::map(0..pieces.len(), place).into_iter().collect::<Result<()>>()?;
        let validity = Bitmap::from_u8_vec(valid.into_iter().map(AtomicU8::into_inner).collect(), rows.len());
        let validity = (validity.unset_bits() > 0).then_some(validity);
        let words = words.into_iter().map(AtomicU64::into_inner);
        Ok(match ty.storage() {
            Storage::Int => Self::from_ints(ty, words.map(|word| word as i64).collect(), validity),
            _ => Self::from_doubles(ty, words.map(f64::from_bits).collect(), validity),
        })
    }
}

pub(super) fn gather<T: Copy + Default + Send + Sync>(values: &[T], rows: &[u32]) -> Vec<T> {
    /// From a list that is too long for the cache, each value is asked for so many rows ahead.
    const AHEAD: usize = 128;
    let value = |row: &u32| values.get(*row as usize).copied().unwrap_or_default();
    if size_of_val(values) <= 64 * BLOCK {
        return parallel::convert(rows, value);
    }
    parallel::fill(rows.len(), |block, gathered| {
        for (at, own) in block.zip(gathered) {
            prefetch_index(values, rows.get(at + AHEAD).map_or(0, |row| *row as usize));
            *own = value(&rows[at]);
        }
    })
}

fn bits(bits: &Bitmap, rows: &[u32]) -> Bitmap {
    parallel::bitmap(rows, |row| bits.get(*row as usize).unwrap_or(false))
}

/// For each row, the index at which `rows` names it.
pub(crate) fn inverse(rows: &[u32]) -> Vec<u32> {
    use std::sync::atomic::AtomicU32;
    let indexes: Vec<AtomicU32> = vec![0; rows.len()].into_iter().map(AtomicU32::new).collect();
    parallel::map(parallel::blocks(rows.len()), |block| {
        let indexes = &indexes[..];
        (block.start as u32..).zip(&rows[block]).for_each(|(index, row)| indexes[*row as usize].store(index, Relaxed));
    });
    indexes.into_iter().map(AtomicU32::into_inner).collect()
}

fn joined<T: Copy + Default + Send>(
    pieces: &[Range<usize>],
    make: Maker,
    stored: fn(&Column) -> &[T],
) -> Result<(Vec<T>, Option<Bitmap>)> {
    let mut values = vec![T::default(); pieces.last().map_or(0, |last| last.end)];
    let copy = |(at, values): (usize, &mut [T])| {
        let piece = make(at)?;
        values.copy_from_slice(stored(&piece));
        Ok(piece.validity().cloned())
    };
    let validities = parallel::map(parallel::split(&mut values, pieces.iter().map(Range::len)).enumerate(), copy);
    Ok((values, joined_validity(pieces, validities.into_iter().collect::<Result<_>>()?)))
}

pub(super) fn joined_validity(pieces: &[Range<usize>], validities: Vec<Option<Bitmap>>) -> Option<Bitmap> {
    validities.iter().any(Option::is_some).then_some(())?;
    let mut validity = BitmapBuilder::with_capacity(pieces.last()?.end);
    for (piece, valid) in pieces.iter().zip(validities) {
        match valid {
            Some(valid) => validity.extend_from_bitmap(&valid),
            None => validity.extend_constant(piece.len(), true),
        }
    }
    validity.into_opt_validity()
}
