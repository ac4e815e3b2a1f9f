//! Reads a large CSV file straight into typed columns, once its first rows have settled the layout and the types.
//!
//! Each cell must have the one plain spelling of its column's type, on which the careful reader would have nothing to
//! say. At any other, all of this is dropped and that reader takes the whole file. So no late value is misread.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use polars_arrow::array::MutableBinaryViewArray;
use polars_arrow::bitmap::BitmapBuilder;

use super::delimited::HEAD_BYTES;
use super::remarks::{DOUBTFUL_WORDS, SAMPLE};
use super::spelling::trimmed;
use super::{FileFormat, NULLS, Reading, TOTALS, cut, date, number, typing};
use crate::parallel::{self, BLOCK};
use crate::value::datetime::DAY;
use crate::value::{Column, Field, Growing, Table, Type, texts};

const PIECE_BYTES: usize = 64 * BLOCK;
/// So many pieces are in memory beside the columns that they go into.
const ROUND: usize = 16;
const MONEY: Type = Type::Decimal(18, 2);

struct Layout<'a> {
    separator: u8,
    first_name: &'a str,
    fields: &'a [Field],
}

/// One column of one piece.
enum Values {
    Whole(Vec<i64>),
    Cents(Vec<i128>),
    /// With whether some cell's point could not be a thousands mark.
    Doubles(Vec<f64>, bool),
    Days(Vec<i64>),
    Moments(Vec<i64>),
    Truths(BitmapBuilder),
    Texts(MutableBinaryViewArray<str>),
}

/// None if the file is small, or not so plain.
pub(super) fn read(path: &Path, reading: &Reading) -> Option<Table> {
    let size = usize::try_from(path.metadata().ok().filter(|file| file.is_file())?.len())
        .ok()
        .filter(|size| *size > 2 * HEAD_BYTES)?;
    reading.options.are_plain().then_some(())?;
    crate::memory::check(2 * size).ok()?;
    let head = String::from_utf8(lines(path, 0..HEAD_BYTES)?).ok()?;
    let mut careful = Reading::new(String::new(), reading.options, reading.cancel);
    let (grid, contents) = cut(head.trim_start_matches('\u{feff}'), Some(FileFormat::Text), &mut careful).ok()?;
    let (first_name, first_line) = (grid.names.first()?.trim().to_owned(), *grid.lines.first()?);
    let sample = typing::table(grid, contents, &mut careful).ok()?;
    let has_values = sample.columns().iter().all(|column| column.series().null_count() < column.len());
    (careful.notes.is_empty() && first_line == 2 && sample.height() > SAMPLE && sample.fields.len() > 1 && has_values)
        .then_some(())?;

    let layout = Layout { separator: careful.separator?, first_name: &first_name, fields: &sample.fields };
    let start = head.find('\n')? + 1;
    // A tenth more than the first rows suggest, since a list that has to grow is copied.
    let rows = size / (head.len() / sample.height()).max(1) / 10 * 11;
    let mut growing: Vec<Growing> = sample.fields.iter().map(|field| Growing::new(&field.ty, rows)).collect();
    for round in &parallel::pieces(size - start, PIECE_BYTES).into_iter().chunks(ROUND) {
        (reading.cancel)().and_then(|()| crate::memory::check(0)).ok()?;
        let pieces = parallel::map(round.collect_vec(), |piece| {
            let columns =
                layout.piece(std::str::from_utf8(&lines(path, start + piece.start..start + piece.end)?).ok()?)?;
            Some(columns.into_iter().zip(&growing).map(|(piece, whole)| whole.prepare(piece)).collect_vec().into_iter())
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
    let last = columns[0].len() - 1;
    let is_label = |column: &Column| {
        column.ty == Type::String
            && TOTALS.contains(&&*column.get(last).text().trim().trim_end_matches(':').to_lowercase())
    };
    let fields = sample.fields.iter().zip(&columns).map(|(field, column)| Field::new(&field.name, column.ty.clone()));
    (!columns.iter().any(is_label)).then(|| Table::new(fields.collect(), &columns, last + 1))
}

/// The lines that start within these bytes of the file. None if one goes on for too long.
fn lines(path: &Path, range: Range<usize>) -> Option<Vec<u8>> {
    let mut file = BufReader::new(File::open(path).ok()?);
    let mut start = range.start;
    if start > 0 {
        file.seek(SeekFrom::Start(start as u64 - 1)).ok()?;
        start += file.by_ref().take(range.len() as u64 + 1).skip_until(b'\n').ok()?.checked_sub(1)?;
    }
    let mut bytes = Vec::with_capacity(range.len() + 1024);
    file.by_ref().take((range.end - start) as u64).read_to_end(&mut bytes).ok()?;
    let is_cut = bytes.last().is_some_and(|last| *last != b'\n');
    (!is_cut || file.take(HEAD_BYTES as u64).read_until(b'\n', &mut bytes).ok()? < HEAD_BYTES).then_some(bytes)
}

impl Layout<'_> {
    fn piece(&self, mut text: &str) -> Option<Vec<Column>> {
        memchr::memchr(0, text.as_bytes()).is_none().then_some(())?;
        let rows = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
        let new = |field: &Field| Some((Values::new(&field.ty, rows)?, BitmapBuilder::with_capacity(rows)));
        let mut columns: Vec<_> = self.fields.iter().map(new).collect::<Option<_>>()?;
        let last = columns.len() - 1;
        while !text.is_empty() {
            let mut is_empty = true;
            for (at, (values, present)) in columns.iter_mut().enumerate() {
                let (cell, is_quoted, rest) = self.cell(text)?;
                text = match (at == last, rest.as_bytes()) {
                    (false, [next, ..]) if *next == self.separator => &rest[1..],
                    (true, [b'\n', ..]) => &rest[1..],
                    (true, [b'\r', b'\n', ..]) => &rest[2..],
                    (true, []) => rest,
                    _ => return None,
                };
                (at > 0 || cell != self.first_name).then_some(())?;
                is_empty &= cell.is_empty();
                present.push(is_quoted || !cell.is_empty());
                values.push(cell, is_quoted)?;
            }
            (!is_empty).then_some(())?;
        }
        columns
            .into_iter()
            .zip(self.fields)
            .map(|((values, present), field)| values.finish(&field.ty, present))
            .collect()
    }

    /// The first cell without its quotes, whether it has them, and what follows it.
    fn cell<'t>(&self, text: &'t str) -> Option<(&'t str, bool, &'t str)> {
        let Some(inside) = text.strip_prefix('"') else {
            let (cell, rest) =
                text.split_at(memchr::memchr3(self.separator, b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
            return Some((cell, false, rest));
        };
        let mut end = 0;
        loop {
            // A line break in a cell could be where a piece starts.
            end += memchr::memchr3(b'"', b'\n', b'\r', &inside.as_bytes()[end..])?;
            match inside.as_bytes()[end..] {
                [b'"', b'"', ..] => end += 2,
                [b'"', ..] => return Some((&inside[..end], true, &inside[end + 1..])),
                _ => return None,
            }
        }
    }
}

impl Values {
    fn new(ty: &Type, rows: usize) -> Option<Self> {
        Some(match ty {
            Type::Int | Type::BigInt => Self::Whole(Vec::with_capacity(rows)),
            ty if *ty == MONEY => Self::Cents(Vec::with_capacity(rows)),
            Type::Double => Self::Doubles(Vec::with_capacity(rows), false),
            Type::Date => Self::Days(Vec::with_capacity(rows)),
            Type::Timestamp => Self::Moments(Vec::with_capacity(rows)),
            Type::Boolean => Self::Truths(BitmapBuilder::with_capacity(rows)),
            Type::String => Self::Texts(MutableBinaryViewArray::with_capacity(rows)),
            _ => return None,
        })
    }

    /// An empty cell leaves a value that its bit then hides.
    fn push(&mut self, cell: &str, is_quoted: bool) -> Option<()> {
        fn or_zero<T: Default>(cell: &str, read: impl FnOnce() -> Option<T>) -> Option<T> {
            if cell.is_empty() { Some(T::default()) } else { read() }
        }
        match self {
            Self::Texts(texts) if is_quoted && cell.contains('"') => texts.push_value(cell.replace("\"\"", "\"")),
            Self::Texts(texts) => {
                let is_word = || cell.len() <= 6 && (NULLS[1..].contains(&cell) || DOUBTFUL_WORDS.contains(&cell));
                (is_quoted || (trimmed(cell).len() == cell.len() && !is_word())).then(|| texts.push_value(cell))?;
            }
            _ if is_quoted => return None,
            Self::Whole(numbers) => numbers.push(or_zero(cell, || digits(cell, 0))?),
            Self::Cents(cents) => cents.push(or_zero(cell, || digits(cell, 2))?.into()),
            Self::Doubles(numbers, is_clear) => numbers.push(or_zero(cell, || {
                let (whole, fraction) = number::digits(cell)?;
                *is_clear |= ![0, 3].contains(&fraction.len());
                // 1.10 may be a version beside 1.1.
                let is_padded = fraction.ends_with('0') && fraction.len() > 1;
                let is_plain =
                    digits(whole, 0).is_some() && !is_padded && !cell.ends_with('.') && number::fits_double(cell);
                is_plain.then(|| cell.parse().ok())?
            })?),
            Self::Days(days) => days.push(or_zero(cell, || date::iso(cell).filter(|_| cell.len() == 10))? / DAY),
            Self::Moments(moments) => moments.push(or_zero(cell, || date::iso(cell))?),
            Self::Truths(truths) => truths.push(or_zero(cell, || {
                Some(["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell))? == 1)
            })?),
        }
        Some(())
    }

    fn finish(self, ty: &Type, present: BitmapBuilder) -> Option<Column> {
        let present = present.into_opt_validity();
        Some(match self {
            Self::Whole(numbers) | Self::Days(numbers) | Self::Moments(numbers) => {
                Column::from_ints(ty, numbers, present)
            }
            Self::Cents(cents) => Column::from_digits(ty, cents, present),
            Self::Doubles(numbers, is_clear) => {
                // A few rows at the end, or a stretch of whole numbers, leave the question to the other pieces.
                (is_clear || numbers.len() < 16 || numbers.iter().all(|number| number.fract() == 0.0)).then_some(())?;
                Column::from_doubles(ty, numbers, present)
            }
            Self::Truths(truths) => Column::from_bools(truths.freeze(), present),
            Self::Texts(own) => texts::of_array(ty, own.freeze().with_validity(present)),
        })
    }
}

/// The digits of a number with just so many `places` after its point, and no zero at its start.
fn digits(cell: &str, places: usize) -> Option<i64> {
    let body = cell.strip_prefix('-').unwrap_or(cell).as_bytes();
    let (whole, fraction) = body.split_at(body.len().checked_sub(places + usize::from(places > 0))?);
    let fraction = if places == 0 { fraction } else { fraction.strip_prefix(b".")? };
    (matches!(whole, [_] | [b'1'..=b'9', ..]) && whole.len() + places <= 18).then_some(())?;
    let number = whole
        .iter()
        .chain(fraction)
        .try_fold(0, |number, digit| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0')))?;
    Some(if body.len() < cell.len() { -number } else { number })
}
