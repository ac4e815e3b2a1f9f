//! Reads a large CSV or JSON file straight into typed columns, once its first rows have settled the layout and the types.
//!
//! Each cell must have the one plain spelling of its column's type, on which the careful reader would have nothing to
//! say. At any other, all of this is dropped and that reader takes the whole file. So no late value is misread.

mod csv;
mod json;
mod values;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;

use super::delimited::HEAD_BYTES;
use super::grid::Grid;
use super::remarks::SAMPLE;
use super::spelling::is_gap;
use super::typing::Content;
use super::{FileFormat, Reading, header, typing};
use crate::parallel::{self, BLOCK};
use crate::value::{Column, Field, Growing, Table, Type, Value};

const PIECE_BYTES: usize = 64 * BLOCK;
/// So many pieces are in memory beside the columns that they go into.
const ROUND: usize = 16;

struct LargeFile<'a> {
    path: &'a Path,
    size: usize,
    /// The byte that ends each row.
    row_end: u8,
    /// The first rows.
    head: String,
    reading: &'a Reading<'a>,
}

/// The table and its notes. None if the file is small, or not so plain.
pub(super) fn read(path: &Path, kind: FileFormat, reading: &Reading) -> Option<(Table, Vec<String>)> {
    match kind {
        FileFormat::Text => csv::read(&LargeFile::open(path, b'\n', reading)?),
        FileFormat::Json => json::read(&LargeFile::open(path, b'}', reading)?),
        FileFormat::Workbook | FileFormat::Parquet => None,
    }
}

impl<'a> LargeFile<'a> {
    fn open(path: &'a Path, row_end: u8, reading: &'a Reading<'a>) -> Option<Self> {
        let size = usize::try_from(path.metadata().ok().filter(|file| file.is_file())?.len()).ok()?;
        (size > 2 * HEAD_BYTES && reading.options.are_plain()).then_some(())?;
        crate::memory::check(2 * size).ok()?;
        let file = Self { path, size, row_end, head: String::new(), reading };
        // Wide rows need a longer head.
        let rows = memchr::memchr_iter(row_end, file.rows(0..HEAD_BYTES, 0)?.as_bytes()).count();
        let bytes = Some(HEAD_BYTES * (SAMPLE * 5 / 4).div_ceil(rows.max(1))).filter(|bytes| size > 2 * bytes)?;
        Some(Self { head: file.rows(0..bytes, 0)?, ..file })
    }

    /// A reading of its own for the head.
    fn careful(&self) -> Reading<'a> {
        Reading::new(String::new(), self.reading.options, self.reading.cancel)
    }

    fn at(&self, offset: usize) -> Option<BufReader<File>> {
        let mut file = BufReader::new(File::open(self.path).ok()?);
        file.seek(SeekFrom::Start(offset as u64)).ok().map(|_| file)
    }

    /// The rows that start within these bytes, where the `first` row of all starts. None if one goes on for too long.
    fn rows(&self, range: Range<usize>, first: usize) -> Option<String> {
        let mut start = range.start;
        let mut file = self.at(start - usize::from(start > first))?;
        if start > first {
            start += file.by_ref().take(range.len() as u64 + 1).skip_until(self.row_end).ok()?.checked_sub(1)?;
        }
        let mut bytes = Vec::with_capacity(range.len() + 1024);
        file.by_ref().take((range.end - start) as u64).read_to_end(&mut bytes).ok()?;
        let is_cut = bytes.last().is_some_and(|last| *last != self.row_end);
        (!is_cut || file.take(HEAD_BYTES as u64).read_until(self.row_end, &mut bytes).ok()? < HEAD_BYTES)
            .then_some(())?;
        String::from_utf8(bytes).ok().filter(|text| memchr::memchr(0, text.as_bytes()).is_none())
    }

    /// The rows in the `body`, which all cores turn into the columns of the `sample` piece by piece.
    fn table(
        &self,
        body: Range<usize>,
        sample: &Table,
        columns: impl Fn(&str) -> Option<Vec<Column>> + Sync,
    ) -> Option<Table> {
        // A tenth more than the first rows suggest, since a list that has to grow is copied.
        let rows = self.size / (self.head.len() / sample.height()).max(1) / 10 * 11;
        let mut growing: Vec<Growing> = sample.fields.iter().map(|field| Growing::new(&field.ty, rows)).collect();
        for round in &parallel::pieces(body.len(), PIECE_BYTES).into_iter().chunks(ROUND) {
            (self.reading.cancel)().and_then(|()| crate::memory::check(0)).ok()?;
            let pieces = parallel::map(round.collect_vec(), |piece| {
                let columns = columns(&self.rows(body.start + piece.start..body.start + piece.end, body.start)?)?;
                Some(
                    columns
                        .into_iter()
                        .zip(&growing)
                        .map(|(piece, whole)| whole.prepare(piece))
                        .collect_vec()
                        .into_iter(),
                )
            });
            let mut pieces: Vec<_> = pieces.into_iter().collect::<Option<_>>()?;
            let next_column = |_| pieces.iter_mut().filter_map(Iterator::next).collect_vec();
            let columns = (0..growing.len()).map(next_column).collect_vec();
            parallel::map(growing.iter_mut().zip(columns), |(whole, pieces)| {
                pieces.into_iter().for_each(|piece| whole.push(piece))
            });
        }
        let whole = |column: Column| {
            let is_wide = column.ty == Type::Int && column.ints().iter().any(|number| i32::try_from(*number).is_err());
            if is_wide { column.with_type(&Type::BigInt) } else { column }
        };
        let columns: Vec<Column> = growing.into_iter().map(Growing::finish).map(whole).collect();
        let fields =
            sample.fields.iter().zip(&columns).map(|(field, column)| Field::new(&field.name, column.ty.clone()));
        Some(Table::new(fields.collect(), &columns, columns[0].len()))
    }
}

/// The head as the careful reader has it, if that settles each column's type.
fn sample((grid, contents): (Grid, Vec<Content>), careful: &mut Reading) -> Option<Table> {
    // Only a note on the names is sure to be the same for the whole file.
    let mut of_names = Reading::new(String::new(), careful.options, careful.cancel);
    header::names(&grid.names, &mut of_names);
    let sample = typing::table(grid, contents, careful).ok()?;
    // Below nothing but gaps, a column may yet hold numbers or dates.
    let shows_type = |value: Value| match &value {
        Value::Text(text) => !is_gap(text.trim()) && text.trim() != "NaN",
        value => !value.is_null(),
    };
    let is_settled = sample.columns().iter().all(|column| column.values().any(shows_type));
    (careful.notes == of_names.notes && sample.height() > SAMPLE && is_settled).then_some(sample)
}
