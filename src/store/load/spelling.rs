//! Reads a column's cells in one way: as numbers with a decimal comma, as dates with the day first, and so on.

use super::date::{self, Order};
use super::number::{self, Mark};
use crate::store::cells::{Cell, Cells};
use crate::value::datetime::DAY;
use crate::value::{Column, Type, Value, cast};

/// These are NULL in any column.
const NULLS: [&str; 8] = ["", "NULL", "null", "\\N", "(null)", "<NA>", "#N/A", "[NULL]"];
/// These are NULL among numbers and dates, in any letter case. Among words, NA is also Namibia.
const GAPS: [&str; 11] = ["n/a", "na", "n.a.", "null", "none", "nil", "nat", "-", "--", "–", "—"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spelling {
    Number(Mark),
    Date(Order),
    Truth,
}

pub(crate) struct Reader<'a> {
    pub cells: &'a Cells,
    /// The user's own spellings of NULL.
    pub nulls: &'a [String],
    /// The type that the user has asked for.
    pub wanted: Option<&'a Type>,
    /// What may stand beside each number, such as `$`.
    pub unit: &'a str,
}

/// Nearly all cells start and end with a letter or a digit, which is quick to see.
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim(),
    }
}

pub(crate) fn is_null(text: &str) -> bool {
    NULLS.contains(&text) || text.eq_ignore_ascii_case("n/a")
}

pub(crate) fn is_gap(text: &str) -> bool {
    GAPS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

impl Reader<'_> {
    fn is_own_null(&self, text: &str) -> bool {
        self.nulls.iter().any(|null| null == text)
    }

    pub(crate) fn is_missing(&self, cell: Cell) -> bool {
        let text = trimmed(cell.text);
        self.is_own_null(text) || is_null(text) || is_gap(text)
    }

    /// The cell's value, or NULL, or None if it is neither.
    fn value<T>(&self, cell: Cell, read: impl Fn(Cell) -> Option<T>) -> Option<Option<T>> {
        let cell = Cell { text: trimmed(cell.text), ..cell };
        if cell.text.is_empty() || self.is_own_null(cell.text) {
            return Some(None);
        }
        read(cell).map(Some).or_else(|| (self.is_missing(cell) || cell.text == "NaN").then_some(None))
    }

    fn number<T>(&self, cell: Cell, mark: Mark, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        if self.wanted.is_none() && number::is_identifier(cell.text) {
            return None;
        }
        let mark = if cell.marked { Mark::Point } else { mark };
        read(&number::plain(&number::without_unit(cell.text, self.unit), mark)?)
    }

    fn micros(&self, cell: Cell, order: Order) -> Option<i64> {
        let counted = || self.wanted.and_then(|_| date::from_number(cell.text));
        let micros = date::read(cell.text, order).map(|moment| moment.micros).or_else(counted)?;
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
            (Spelling::Number(mark), None) => self.whole_numbers(mark).or_else(|| self.fractions(mark)),
            (Spelling::Date(order), _) => self.dates(order),
            (Spelling::Truth, _) => {
                let (truths, present) = self.cells.parse(|cell| self.value(cell, |cell| self.truth(cell)))?;
                Some(Column::from_bools(truths.into_iter().collect(), present))
            }
        }
    }

    fn whole_numbers(&self, mark: Mark) -> Option<Column> {
        let whole = |cell: Cell| match cell.text.as_bytes() {
            // Nearly all cells of a large file are plain digits.
            [b'1'..=b'9', ..]
                if self.nulls.is_empty()
                    && let Ok(number) = cell.text.parse::<i64>() =>
            {
                Some(Some(number))
            }
            // NaN is a number, though no whole one.
            _ => self
                .value(cell, |cell| self.number(cell, mark, |plain| plain.parse().ok()))
                .filter(|read| read.is_some() || self.is_missing(cell)),
        };
        let (numbers, present) = self.cells.parse(whole)?;
        let small = numbers.iter().all(|number| i32::try_from(*number).is_ok());
        Some(Column::from_ints(if small { &Type::Int } else { &Type::BigInt }, numbers, present))
    }

    fn fractions(&self, mark: Mark) -> Option<Column> {
        let (numbers, present) =
            self.cells.parse(|cell| self.value(cell, |cell| self.number(cell, mark, number::double)))?;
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

    /// Asked for as text, a cell keeps its spaces and all its words. So does one that the file marks as text.
    pub(crate) fn texts(&self, verbatim: bool) -> Column {
        self.cells.texts(|cell| {
            let text = trimmed(cell.text);
            match self.is_own_null(text) {
                true => None,
                false if verbatim => (!cell.text.is_empty() || cell.marked).then_some(cell.text),
                false => (!is_null(text)).then_some(text),
            }
        })
    }
}

/// Whether a cell means something else by the other decimal mark, or with day and month changed over.
pub(crate) fn is_telling(cell: Cell, spelling: Spelling) -> bool {
    let text = trimmed(cell.text);
    match spelling {
        Spelling::Number(_) => {
            !cell.marked && text.bytes().any(|c| c == b'.' || c == b',') && !text.contains(['e', 'E']) && !is_gap(text)
        }
        Spelling::Date(_) => {
            !text.bytes().take(4).all(|c| c.is_ascii_digit())
                && date::read(text, Order::Dmy) != date::read(text, Order::Mdy)
        }
        Spelling::Truth => false,
    }
}
