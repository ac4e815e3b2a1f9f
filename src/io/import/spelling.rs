//! Reads a column's cells in one way: as numbers with a decimal comma, as dates with the day first, and so on.

use super::date::{self, Order};
use super::grid::Quotes;
use super::number::{self, Mark};
use crate::io::cells::{Cell, Cells};
use crate::value::datetime::DAY;
use crate::value::{Column, Type, Value, cast, decimal};

/// These are NULL in any column, unless they are in quotes.
pub(crate) const NULLS: [&str; 8] = ["", "NULL", "null", "\\N", "(null)", "<NA>", "#N/A", "[NULL]"];
/// These are NULL among numbers and dates, in any letter case. Among words, NA is also Namibia.
const GAPS: [&str; 11] = ["n/a", "na", "n.a.", "null", "none", "nil", "nat", "-", "--", "–", "—"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spelling {
    Number(Mark),
    Date(Order),
    Truth,
}

pub(crate) struct CellParser<'a> {
    pub cells: &'a Cells,
    /// The user's own spellings of NULL.
    pub nulls: &'a [String],
    /// The type that the user has asked for.
    pub wanted: Option<&'a Type>,
    /// What may stand beside each number, such as `$`.
    pub unit: &'a str,
    /// A cell that is marked is in quotes. In a workbook and in JSON it is a number.
    marks_quotes: bool,
    /// The column has cells without quotes, so those around `"NULL"` or `" 12 "` are meant.
    quotes_tell: bool,
}

/// Nearly all cells start and end with a letter or a digit, which is quick to see.
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim(),
    }
}

pub(crate) fn is_gap(text: &str) -> bool {
    NULLS.contains(&text) || GAPS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

impl<'a> CellParser<'a> {
    pub(crate) fn new(cells: &'a Cells, quotes: Quotes, nulls: &'a [String], wanted: Option<&'a Type>) -> Self {
        let unit = cells.iter().take(100).find_map(|cell| number::unit(cell.text.trim()));
        let unit = unit.filter(|unit| wanted.is_some() || number::is_currency(unit)).unwrap_or_default();
        let has_bare = cells.iter().take(100).any(|cell| !cell.marked && !cell.text.is_empty());
        let quotes_tell = quotes == Quotes::Meant && wanted.is_none() && has_bare;
        Self { cells, nulls, wanted, unit, marks_quotes: quotes != Quotes::Absent, quotes_tell }
    }

    pub(crate) fn is_own_null(&self, text: &str) -> bool {
        self.nulls.iter().any(|null| null == text)
    }

    /// Whether somebody chose how to write the cell. The file's format says how a stored number is written.
    pub(crate) fn is_spelt(&self, cell: Cell) -> bool {
        self.marks_quotes || !cell.marked
    }

    pub(crate) fn is_missing(&self, cell: Cell) -> bool {
        let text = trimmed(cell.text);
        self.is_own_null(text) || is_gap(text)
    }

    /// The cell's value, or NULL, or None if it is neither.
    fn value<T>(&self, cell: Cell, read: impl Fn(Cell) -> Option<T>) -> Option<Option<T>> {
        let (whole, cell) = (cell.text, Cell { text: trimmed(cell.text), ..cell });
        if cell.text.is_empty() || self.is_own_null(cell.text) {
            return Some(None);
        }
        if self.quotes_tell && cell.marked && !whole.contains(',') && (whole != cell.text || is_gap(whole)) {
            return None;
        }
        read(cell).map(Some).or_else(|| (self.is_missing(cell) || cell.text == "NaN").then_some(None))
    }

    pub(crate) fn number<T>(&self, cell: Cell, mark: Mark, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        if self.wanted.is_none() && number::is_identifier(cell.text) {
            return None;
        }
        let mark = if self.is_spelt(cell) { mark } else { Mark::Point };
        read(&number::plain(&number::without_unit(cell.text, self.unit), mark)?)
    }

    fn micros(&self, cell: Cell, order: Order) -> Option<i64> {
        let counted = || self.wanted.and_then(|_| date::from_number(cell.text));
        let micros = date::read(cell.text, order).map(|(micros, _)| micros).or_else(counted)?;
        Some(micros).filter(|micros| self.wanted != Some(&Type::Date) || micros % DAY == 0)
    }

    fn truth(&self, cell: Cell) -> Option<bool> {
        match self.wanted {
            Some(ty) => Some(cast::cast(&cell.text.into(), &Type::String, ty).ok()?.is_true()),
            None => ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell.text)).map(|at| at == 1),
        }
    }

    /// A number in the type that the user has asked for. An integer type takes `12.0`, and does not round `12.5`.
    fn exact(&self, cell: Cell, mark: Mark, ty: &Type) -> Option<Value> {
        self.number(cell, mark, |plain| {
            let whole = plain.split_once('.').filter(|(_, zeros)| ty.is_integer() && zeros.bytes().all(|c| c == b'0'));
            cast::cast(&whole.map_or(plain, |(whole, _)| whole).into(), &Type::String, ty).ok()
        })
    }

    pub(crate) fn fits(&self, cell: Cell, spelling: Spelling) -> bool {
        match (spelling, self.wanted) {
            (Spelling::Number(mark), Some(ty)) => self.value(cell, |cell| self.exact(cell, mark, ty)).is_some(),
            (Spelling::Number(mark), None) => self.value(cell, |cell| self.number(cell, mark, |_| Some(()))).is_some(),
            (Spelling::Date(order), _) => self.value(cell, |cell| self.micros(cell, order)).is_some(),
            (Spelling::Truth, _) => self.value(cell, |cell| self.truth(cell)).is_some(),
        }
    }

    /// The column, if all its cells are so spelt.
    pub(crate) fn column(&self, spelling: Spelling) -> Option<Column> {
        match (spelling, self.wanted) {
            (Spelling::Number(mark), Some(ty)) => {
                let read = |cell: Cell| self.value(cell, |cell| self.exact(cell, mark, ty)).map(Value::from).ok_or(());
                self.cells.values(ty, read).ok()
            }
            (Spelling::Number(mark), None) => {
                let whole = self.unit.is_empty().then(|| self.whole_numbers(mark)).flatten();
                whole.or_else(|| self.decimals(mark)).or_else(|| self.doubles(mark))
            }
            (Spelling::Date(order), _) => self.dates(order),
            (Spelling::Truth, _) => {
                let (truths, present) = self.cells.parse(|cell| self.value(cell, |cell| self.truth(cell)))?;
                Some(Column::from_bools(truths.into_iter().collect(), present))
            }
        }
    }

    fn whole_numbers(&self, mark: Mark) -> Option<Column> {
        let whole = |cell: Cell| {
            // Nearly all cells of a large file are plain digits.
            let may_be_plain = self.nulls.is_empty() && matches!(cell.text.as_bytes(), [b'1'..=b'9', ..]);
            if may_be_plain && let Ok(number) = cell.text.parse::<i64>() {
                return Some(Some(number));
            }
            let read = self.value(cell, |cell| self.number(cell, mark, |plain| plain.parse().ok()));
            // NaN is a number, though no whole one.
            read.filter(|read| read.is_some() || self.is_missing(cell))
        };
        let (numbers, present) = self.cells.parse(whole)?;
        let small = numbers.iter().all(|number| i32::try_from(*number).is_ok());
        Some(Column::from_ints(if small { &Type::Int } else { &Type::BigInt }, numbers, present))
    }

    /// Money, which has a currency or two decimals in each cell, and numbers of which a double would lose digits.
    fn decimals(&self, mark: Mark) -> Option<Column> {
        let shape = |plain: &str| {
            let (whole, fraction) = number::digits(plain)?;
            let fits = number::fits_double(plain) && whole.len() < 19;
            Some((u8::try_from(whole.len()).ok()?, u8::try_from(fraction.len()).ok()?, fits))
        };
        let read = |cell: Cell| self.value(cell, |cell| self.number(cell, mark, shape)).filter(|_| cell.text != "NaN");
        // Most columns of doubles show at once that they are no money.
        let may_be_cents = self.cells.iter().take(64).all(|cell| read(cell).flatten().is_none_or(|shape| shape.1 == 2));
        let is_long = |cell: Cell| cell.text.len() > 15 && read(cell).flatten().is_some_and(|(.., fits)| !fits);
        (may_be_cents || !self.unit.is_empty() || self.cells.find(is_long).is_some()).then_some(())?;
        let (shapes, present) = self.cells.parse(read)?;
        let rows = shapes.iter().enumerate().filter(|(row, _)| present.as_ref().is_none_or(|bits| bits.get_bit(*row)));
        let (whole, scale, is_cents, fits) = rows.fold((0, 0, true, true), |all, (_, (whole, scale, fits))| {
            (all.0.max(*whole), all.1.max(*scale), all.2 && *scale == 2, all.3 && *fits)
        });
        // With room to spare, since a frame's offset and a lag's default are cast to this type.
        let precision = [18, 38].into_iter().find(|precision| whole.saturating_add(scale) <= *precision)?;
        (is_cents || !fits || !self.unit.is_empty()).then_some(())?;
        let scaled = |plain: &str| {
            let places = number::digits(plain)?.1.len() as u8;
            decimal::shifted(plain.replace('.', "").parse().ok()?, places, scale)
        };
        let (digits, present) = self.cells.parse(|cell| self.value(cell, |cell| self.number(cell, mark, scaled)))?;
        Some(Column::from_digits(&Type::Decimal(precision, scale), digits, present))
    }

    fn doubles(&self, mark: Mark) -> Option<Column> {
        let read = |cell: Cell| self.number(cell, mark, |plain| plain.parse::<f64>().ok());
        let (numbers, present) = self.cells.parse(|cell| self.value(cell, read))?;
        // Nan is also a name.
        self.cells.find(|cell| cell.text.contains(char::is_numeric))?;
        Some(Column::from_doubles(&Type::Double, numbers, present))
    }

    fn dates(&self, order: Order) -> Option<Column> {
        let (mut counts, present) = self.cells.parse(|cell| self.value(cell, |cell| self.micros(cell, order)))?;
        let has_times = || self.cells.find(|cell| cell.text.contains(':')).is_some();
        let ty = self.wanted.cloned().unwrap_or_else(|| if has_times() { Type::Timestamp } else { Type::Date });
        if ty == Type::Date {
            counts.iter_mut().for_each(|count| *count /= DAY);
        }
        Some(Column::from_ints(&ty, counts, present))
    }

    /// Asked for as text, a cell keeps its spaces and all its words. So does one in quotes.
    pub(crate) fn texts(&self, verbatim: bool) -> Column {
        self.cells.texts(|cell| {
            let text = trimmed(cell.text);
            match self.is_own_null(text) {
                true => None,
                false if verbatim || cell.marked => (!cell.text.is_empty() || cell.marked).then_some(cell.text),
                false => (!NULLS.contains(&text)).then_some(text),
            }
        })
    }
}
