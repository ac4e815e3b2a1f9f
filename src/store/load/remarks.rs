//! What the user should know about a column once it has its type: why it is text, and what was assumed.

use super::date::Order;
use super::number::{self, Mark};
use super::options::quoted;
use super::spelling::{Reader, Spelling, is_gap, trimmed};
use super::typing::{Points, Subject};
use super::{Reading, date};
use crate::store::cells::Cell;
use crate::value::{Column, Type, print};

/// How many cells show what a column is meant to hold.
const SAMPLE: usize = 1000;

/// The first cell that spoils the spelling which gets furthest.
pub(crate) fn misfit<'a>(reader: &Reader<'a>, family: &[Spelling]) -> Option<(usize, &'a str)> {
    let firsts = family.iter().map(|way| reader.cells.find(|cell| !reader.fits(cell, *way)));
    firsts.collect::<Option<Vec<_>>>()?.into_iter().map(|(row, cell)| (row, cell.text)).max()
}

/// A column of numbers or dates that has become text would sort as text, so the cell that did it is named.
pub(crate) fn on_text(subject: &Subject, families: &[Vec<Spelling>], reading: &mut Reading) {
    let (name, reader) = (subject.name, &subject.reader);
    let sample: Vec<Cell> = reader.cells.iter().take(SAMPLE).filter(|cell| !reader.is_missing(*cell)).collect();
    let most =
        |test: &dyn Fn(Cell) -> bool| sample.iter().filter(|cell| test(**cell)).count() * 2 >= sample.len().max(1);
    let meant = families.iter().find(|family| most(&|cell| family.iter().any(|way| reader.fits(cell, *way))));
    let unit = sample.first().and_then(|cell| number::unit(cell.text.trim())).unwrap_or_default();
    let is_amount = |cell: Cell| number::is_number(&number::without_unit(cell.text.trim(), unit));
    let is_code = || sample.iter().any(|cell| number::is_identifier(cell.text.trim()));
    match meant.and_then(|family| Some((family[0], misfit(reader, family)?))) {
        Some((Spelling::Number(_), (row, text)))
            if number::is_identifier(text.trim()) && number::is_number(text.trim()) =>
        {
            // Codes that show themselves early are no surprise.
            if row >= SAMPLE {
                let (cell, option) = (subject.quote(row, text, reading), subject.option("double"));
                reading.note(format!("`{name}` is text, to keep {cell} as it is; {option} reads its numbers"));
            }
        }
        Some((way, (row, text))) => {
            let kind = match way {
                Spelling::Number(_) => "a number",
                Spelling::Date(_) => "a date",
                Spelling::Truth => "true or false",
            };
            let may_be_names = row == 0 && !subject.is_text && reading.options.header.is_none();
            let or_header = if may_be_names {
                format!("; if it has the names, give --header {}", subject.lines[0])
            } else {
                String::new()
            };
            reading.note(format!(
                "`{name}` is text, and sorts as text, because {} is not {kind} like the others; --null {} reads that \
                 as NULL, and --skip {} leaves its row out{or_header}",
                subject.quote(row, text, reading),
                quoted(text.trim()),
                subject.lines[row]
            ));
        }
        None if (subject.is_text || !unit.is_empty()) && most(&is_amount) && !is_code() => {
            let option = subject.option("double");
            let example = super::excerpt(sample[0].text);
            reading.note(format!("`{name}` is text, such as {example}, and sorts as text; {option} reads its numbers"));
        }
        None => {
            let is_doubtful = |cell: Cell| {
                let text = trimmed(cell.text);
                matches!(text, "NA" | "None" | "NaN" | "-") && !reader.nulls.iter().any(|null| null == text)
            };
            if let Some((row, cell)) = reader.cells.find(is_doubtful).filter(|_| !subject.is_text) {
                let (place, word) = (subject.quote(row, cell.text, reading), quoted(cell.text.trim()));
                reading.note(format!("in `{name}`, {place} is kept as text; --null {word} reads it as NULL"));
            }
        }
    }
}

pub(crate) fn on_typed(subject: &Subject, spelling: Spelling, column: &Column, reading: &mut Reading) {
    let (name, reader) = (subject.name, &subject.reader);
    let between_commas = reading.points == Points::Decimal && reading.options.decimal.is_none();
    let mut remark = |found: Option<(usize, Cell)>, advice: String| {
        if let Some((row, cell)) = found {
            let (place, value) = (subject.quote(row, cell.text, reading), print::cell(&column.get(row), &column.ty));
            reading.note(format!("in `{name}`, {place} is read as {value}; {advice}"));
        }
    };
    let early =
        |test: &dyn Fn(Cell) -> bool| reader.cells.iter().take(SAMPLE).enumerate().find(|(_, cell)| test(*cell));
    let as_text = || format!("{} keeps the column as text", subject.option("string"));
    if column.validity().is_some() {
        let is_word = |text: &str| {
            is_gap(text) && !text.eq_ignore_ascii_case("null") && !reader.nulls.iter().any(|null| null == text)
        };
        remark(reader.cells.find(|cell| is_word(trimmed(cell.text))), as_text());
    }
    if column.ty == Type::Double && column.doubles().iter().any(|number| number.is_nan()) {
        let found = reader.cells.find(|cell| cell.text.to_lowercase().contains("nan"));
        remark(found, format!("--null {} reads it as NULL", found.unwrap_or_default().1.text.trim()));
    }
    match spelling {
        _ if reader.wanted.is_some() => {}
        Spelling::Date(order) => {
            let is_short = |cell: Cell| date::read(cell.text.trim(), order).is_some_and(|moment| moment.short_year);
            let year_first = reader.cells.iter().take(SAMPLE).all(|cell| reader.fits(cell, Spelling::Date(Order::Ymd)));
            let advice = if year_first { "--dates ymd reads the year first" } else { "years 00 to 68 count from 2000" };
            remark(early(&is_short), advice.to_owned());
        }
        Spelling::Number(mark) => {
            // Between commas, "1,2" can also be a list.
            let may_be_list = mark == Mark::Comma && between_commas;
            remark(early(&|cell| cell.text.contains('(') || may_be_list && cell.text.contains(',')), as_text());
            if column.ty == Type::Double {
                remark(reader.cells.find(|cell| !cell.marked && is_code_with_e(cell.text)), as_text());
                let keeps = || format!("a type such as {} keeps each digit", subject.option("decimal(38,6)"));
                remark(reader.cells.find(|cell| outgrows_double(cell.text)), keeps());
            }
            let is_day_count = |cell: Cell| {
                let days = cell.text.trim().parse::<f64>();
                let counts = [20_000.0..60_000.0, 1900e4..2100e4, 1e9..2e9, 1e12..2e12];
                days.is_ok_and(|days| counts.iter().any(|counts| counts.contains(&days)))
            };
            let says_date = name.to_lowercase().split('_').any(|word| ["date", "day", "at", "datum"].contains(&word));
            let first = early(&|cell| !reader.is_missing(cell)).filter(|(_, cell)| says_date && is_day_count(*cell));
            let has_times = column.ty == Type::Double || first.is_some_and(|(_, cell)| cell.text.trim().len() >= 10);
            let ty = if has_times { "timestamp" } else { "date" };
            remark(first, format!("if it stands for a day, give {}", subject.option(ty)));
        }
        Spelling::Truth => {}
    }
}

/// `12E34` is a number to a program, and a part number to its author.
fn is_code_with_e(text: &str) -> bool {
    text.bytes().find(|c| !c.is_ascii_digit()) == Some(b'E')
        && text.bytes().filter(|c| !c.is_ascii_digit()).count() == 1
}

/// Whether a double would lose digits before the third place after the point.
fn outgrows_double(text: &str) -> bool {
    let digits = |part: &str| part.bytes().filter(u8::is_ascii_digit).count();
    text.len() > 17
        && text.rsplit_once(['.', ',']).is_some_and(|(whole, fraction)| {
            digits(whole) > 14 && digits(whole) + digits(fraction.trim_end_matches('0')) > 17
        })
}
