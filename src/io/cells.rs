//! The cells of a text file before they have types. They are held in batches, so that all cores can work on them.

use polars::prelude::{IntoSeries, PlSmallStr, StringChunked};
use polars_arrow::array::MutableBinaryViewArray;
use polars_arrow::bitmap::{Bitmap, BitmapBuilder};

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::parallel;
use crate::value::{Column, Type, Value};

const BATCH_ROWS: usize = 1 << 16;
const BATCH_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Default)]
pub(crate) struct Cell<'a> {
    pub text: &'a str,
    /// The file says more about it than its text: that it is a number, in a workbook or JSON, or that it is quoted.
    pub marked: bool,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, marked: false }
    }
}

/// One column of one batch.
#[derive(Clone, Default)]
struct Batch {
    text: String,
    /// Twice the offset at which each cell ends, plus one if it is marked.
    ends: Vec<u32>,
}

impl Batch {
    fn iter(&self) -> impl Iterator<Item = Cell<'_>> {
        let mut start = 0;
        self.ends.iter().map(move |end| {
            let from = std::mem::replace(&mut start, (end >> 1) as usize);
            Cell { text: &self.text[from..start], marked: end & 1 == 1 }
        })
    }
}

/// One column.
#[derive(Clone, Default)]
pub(crate) struct Cells(Vec<Batch>);

impl Cells {
    /// A cell of a gigabyte or more is the caller's to refuse.
    pub(crate) fn push(&mut self, cell: Cell) {
        let batch = match self.0.last_mut() {
            Some(batch) if batch.ends.len() < BATCH_ROWS && batch.text.len() < BATCH_BYTES => batch,
            _ => self.0.push_mut(Batch::default()),
        };
        batch.text.push_str(cell.text);
        batch.ends.push((batch.text.len() as u32) << 1 | u32::from(cell.marked));
    }

    pub(crate) fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|batch| batch.ends.len()).sum()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Cell<'_>> {
        self.0.iter().flat_map(Batch::iter)
    }

    pub(crate) fn last(&self) -> Option<Cell<'_>> {
        self.0.last()?.iter().last()
    }

    pub(crate) fn pop(&mut self) {
        if let Some(batch) = self.0.last_mut() {
            batch.ends.pop();
            batch.text.truncate(batch.ends.last().map_or(0, |end| (end >> 1) as usize));
        }
        self.0.pop_if(|batch| batch.ends.is_empty());
    }

    /// The first cell that passes `test`, and its row.
    pub(crate) fn find(&self, test: impl Fn(Cell) -> bool + Sync) -> Option<(usize, Cell<'_>)> {
        // No batch after one that has such a cell is read.
        let first = AtomicUsize::new(usize::MAX);
        let in_batch = |(at, batch): (usize, &Batch)| {
            let row = (at < first.load(Relaxed)).then(|| batch.iter().position(&test))??;
            first.fetch_min(at, Relaxed);
            Some((at, row))
        };
        let (at, row) = parallel::map(self.0.iter().enumerate(), in_batch).into_iter().flatten().next()?;
        Some((self.0[..at].iter().map(|batch| batch.ends.len()).sum::<usize>() + row, self.0[at].iter().nth(row)?))
    }

    /// What `read` makes of each cell, and which are not NULL. None as soon as it cannot read one.
    pub(crate) fn parse<T: Copy + Default + Send>(
        &self,
        read: impl Fn(Cell) -> Option<Option<T>> + Sync,
    ) -> Option<(Vec<T>, Option<Bitmap>)> {
        // Most types fail at once, and then no memory is taken.
        self.iter().take(64).try_for_each(|cell| read(cell).map(drop))?;
        let mut values = vec![T::default(); self.len()];
        let mut rest = &mut values[..];
        let parts: Vec<_> =
            self.0.iter().map(|batch| Some((batch, rest.split_off_mut(..batch.ends.len())?))).collect::<Option<_>>()?;
        let fill = |(batch, values): (&Batch, &mut [T])| {
            let mut present = BitmapBuilder::with_capacity(values.len());
            for (cell, slot) in batch.iter().zip(values) {
                let value = read(cell)?;
                present.push(value.is_some());
                *slot = value.unwrap_or_default();
            }
            Some(present.freeze())
        };
        let mut present = BitmapBuilder::with_capacity(self.len());
        for part in parallel::map(parts, fill).into_iter().collect::<Option<Vec<_>>>()? {
            present.extend_from_bitmap(&part);
        }
        Some((values, present.into_opt_validity()))
    }

    /// A column of any type, more slowly than by [`Self::parse`].
    pub(crate) fn values<E: Send>(
        &self,
        ty: &Type,
        read: impl Fn(Cell) -> Result<Value, E> + Sync,
    ) -> Result<Column, E> {
        let batch =
            |batch: &Batch| Ok(Column::from_values(ty, &batch.iter().map(&read).collect::<Result<Vec<_>, E>>()?));
        Ok(Column::concat(ty, &parallel::map(&self.0, batch).into_iter().collect::<Result<Vec<_>, E>>()?))
    }

    /// A column of the text that `read` picks from each cell.
    pub(crate) fn texts(&self, read: impl for<'a> Fn(Cell<'a>) -> Option<&'a str> + Sync) -> Column {
        let batch = |batch: &Batch| {
            let mut texts = MutableBinaryViewArray::<str>::with_capacity(batch.ends.len());
            batch.iter().for_each(|cell| texts.push(read(cell)));
            Column::new(Type::String, StringChunked::with_chunk(PlSmallStr::EMPTY, texts.freeze()).into_series())
        };
        Column::concat(&Type::String, &parallel::map(&self.0, batch))
    }
}
