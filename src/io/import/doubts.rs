//! Columns that fit a type, but in which that type could change a value. The user is asked.

use foldhash::HashMap;

use super::Reading;
use super::date::{self, Order};
use super::number::{self, Mark};
use super::spelling::{CellParser, Spelling, is_gap, trimmed};
use super::typing::Subject;
use crate::diagnostic::Result;
use crate::io::cells::Cell;
use crate::value::{Column, Type};

fn ask(subject: &Subject, reading: &Reading, found: Option<(usize, Cell)>, doubt: &str, options: &str) -> Result<()> {
    let Some((row, cell)) = found else { return Ok(()) };
    let place = subject.quote(row, cell.text, reading);
    Err(reading.error(format!("in `{}`, {place} {doubt}", subject.name)).help(format!("give {options}")))
}

/// For a column that can be read with a decimal point or the day first: `other` may fit it too.
pub(super) fn check_spelling(subject: &Subject, other: Spelling, reading: &Reading) -> Result<()> {
    let (reader, is_number) = (&subject.reader, matches!(other, Spelling::Number(_)));
    let differs = |cell: Cell| match trimmed(cell.text) {
        text if is_number => text.contains(['.', ',']) && reader.is_spelt(cell) && !text.contains(['e', 'E']),
        // Those who write points in a date put the day first.
        text if text.bytes().take(4).all(|c| c.is_ascii_digit()) || text.bytes().take(3).any(|c| c == b'.') => false,
        text => date::read(text, Order::Dmy) != date::read(text, Order::Mdy),
    };
    let found = reader.cells.find(|cell| differs(cell) && !is_gap(trimmed(cell.text)));
    let found = found.filter(|_| reader.cells.find(|cell| !reader.fits(cell, other)).is_none());
    // 980 beside 1.250 is how a table with points between its thousands looks, and so is a price of 1.250 €.
    let has_no_point = |cell: Cell| !cell.text.contains('.') && !reader.is_missing(cell) && cell.text != "NaN";
    let are_fractions = || reading.has_points && reader.unit.is_empty() && reader.cells.find(has_no_point).is_none();
    let (doubt, options) = match is_number {
        true => ("a decimal mark or a thousands mark", "--decimal point or --decimal comma"),
        false => ("the day or the month first", "--dates dmy or --dates mdy"),
    };
    let doubt = format!("may have {doubt}, and no other value says which");
    ask(subject, reading, found.filter(|_| !(is_number && are_fractions())), &doubt, options)
}

pub(super) fn check(subject: &Subject, spelling: Spelling, column: &Column, reading: &Reading) -> Result<()> {
    let reader = &subject.reader;
    let options = format!("{} or {}", subject.option(&column.ty.to_string()), subject.option("string"));
    let ask_type = |found, doubt| ask(subject, reading, found, doubt, &options);
    match (spelling, &column.ty) {
        _ if reader.wanted.is_some() => Ok(()),
        (Spelling::Number(mark), Type::Double) => {
            let is_long =
                |cell: Cell| reader.number(cell, mark, |plain| Some(number::fits_double(plain))) == Some(false);
            let long = reader.cells.find(|cell| cell.text.len() > 15 && is_long(cell));
            ask_type(long, "has too many digits for a DOUBLE")?;
            let is_code = |cell: Cell| cell.text.bytes().filter(|c| !c.is_ascii_digit()).eq(*b"E");
            ask_type(reader.cells.find(is_code), "may be a number or a code")?;
            ask_type(twin(reader, mark, column), "differs from another cell only in zeros at the end, as versions can")
        }
        (Spelling::Date(order), _) => {
            let is_fine = |cell: Cell| cell.text.len() > 20 && date::is_finer_than_micros(cell.text);
            ask_type(reader.cells.find(is_fine), "is finer than the microseconds of a TIMESTAMP")?;
            let first = reader.cells.find(|cell| !reader.is_missing(cell)).filter(|_| reading.options.dates.is_none());
            let has_no_name = |cell: Cell| cell.text.chars().take(8).all(|c| !c.is_alphabetic());
            let short = first.filter(|(_, cell)| has_no_name(*cell) && date::has_short_year(cell.text.trim(), order));
            let misfit = || reader.cells.find(|cell| !reader.fits(cell, Spelling::Date(Order::Ymd)));
            let options = format!("--dates {} or --dates ymd", if order == Order::Mdy { "mdy" } else { "dmy" });
            ask(subject, reading, short.filter(|_| misfit().is_none()), "may have the year last or first", &options)
        }
        _ => Ok(()),
    }
}

/// A cell such as `2024.1`, if the column also has `2024.10`.
fn twin<'a>(reader: &CellParser<'a>, mark: Mark, column: &Column) -> Option<(usize, Cell<'a>)> {
    let numbers = column.doubles();
    let fractions = || reader.cells.iter().enumerate().filter(|(row, _)| numbers[*row].fract() != 0.0);
    let places = |cell: Cell| Some(number::digits(&number::plain(cell.text.trim(), mark)?)?.1.len());
    let padded = fractions().filter(|(_, cell)| reader.is_spelt(*cell) && trimmed(cell.text).ends_with('0'));
    let padded: HashMap<_, _> =
        padded.filter_map(|(row, cell)| Some((numbers[row].to_bits(), places(cell)?))).collect();
    fractions().find(|(row, cell)| padded.get(&numbers[*row].to_bits()).is_some_and(|own| places(*cell) != Some(*own)))
}
