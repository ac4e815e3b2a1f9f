//! What the user should know about a column once it has its type: why it is text, and what was assumed.

use super::number::{self, Mark};
use super::options::quoted;
use super::spelling::{CellParser, NULLS, Spelling, is_gap, trimmed};
use super::typing::{Content, Subject};
use super::{Reading, date};
use crate::io::cells::Cell;
use crate::value::{Column, Type, print};

/// How many cells show what a column is meant to hold.
pub(super) const SAMPLE: usize = 1000;
/// In a column of text these are kept, with a note.
pub(super) const DOUBTFUL_WORDS: [&str; 6] = ["N/A", "n/a", "NA", "None", "NaN", "-"];

/// The first cell that spoils the spelling which gets furthest.
pub(crate) fn misfit<'a>(reader: &CellParser<'a>, family: &[Spelling]) -> Option<(usize, &'a str)> {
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
    let is_stored_text = matches!(subject.content, Content::Text | Content::NoNumbers);
    let first_of = |words: &[&str]| {
        let is_it = |cell: Cell| !cell.marked && words.contains(&trimmed(cell.text)) && !reader.is_own_null(cell.text);
        reader.cells.find(is_it).filter(|_| !matches!(subject.content, Content::Text))
    };
    if let Some((row, cell)) = first_of(&NULLS[1..]) {
        let (place, option) = (subject.quote(row, cell.text, reading), subject.option("string"));
        reading.note(format!("in `{name}`, {place} is read as NULL; {option} keeps it as text"));
    }
    let is_code = || sample.iter().any(|cell| number::is_identifier(cell.text.trim()));
    match meant.and_then(|family| Some((family[0], misfit(reader, family)?))) {
        // Codes that show themselves early are no surprise.
        Some((Spelling::Number(_), (row, text))) if row < SAMPLE && number::is_identifier(text.trim()) => {}
        Some((way, (row, text))) => {
            let kind = match way {
                Spelling::Number(_) => "a number",
                Spelling::Date(_) => "a date",
                Spelling::Truth => "true or false",
            };
            reading.note(format!(
                "`{name}` is text, and sorts as text, because {} is not {kind} like the others; --null {} reads that \
                 as NULL, and --skip {} leaves its row out",
                subject.quote(row, text, reading),
                quoted(text.trim()),
                subject.lines[row]
            ));
        }
        None if (is_stored_text || !unit.is_empty()) && most(&is_amount) && !is_code() => {
            let option = subject.option("double");
            let example = super::excerpt(sample[0].text);
            reading.note(format!("`{name}` is text, such as {example}, and sorts as text; {option} reads its numbers"));
        }
        None if let Some((row, cell)) = first_of(&DOUBTFUL_WORDS) => {
            let (place, word) = (subject.quote(row, cell.text, reading), quoted(cell.text.trim()));
            reading.note(format!("in `{name}`, {place} is kept as text; --null {word} reads it as NULL"));
        }
        None => {}
    }
}

pub(crate) fn on_typed(subject: &Subject, spelling: Spelling, column: &Column, reading: &mut Reading) {
    let (name, reader) = (subject.name, &subject.reader);
    let between_commas = reading.has_points && reading.options.decimal.is_none();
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
        let is_word = |text: &str| is_gap(text) && !NULLS.contains(&text) && !reader.is_own_null(text);
        remark(reader.cells.find(|cell| is_word(trimmed(cell.text))), as_text());
    }
    if column.ty == Type::Double && column.doubles().iter().any(|number| number.is_nan()) {
        let found = reader.cells.find(|cell| cell.text.to_lowercase().contains("nan"));
        remark(found, format!("--null {} reads it as NULL", found.unwrap_or_default().1.text.trim()));
    }
    match spelling {
        _ if reader.wanted.is_some() => {}
        Spelling::Date(order) => {
            let short = early(&|cell| date::has_short_year(cell.text.trim(), order));
            remark(short, "years 00 to 68 count from 2000".to_owned());
        }
        Spelling::Number(mark) => {
            // Between commas, "1,2" can also be a list.
            let may_be_list = mark == Mark::Comma && between_commas;
            remark(early(&|cell| cell.text.contains('(') || may_be_list && cell.text.contains(',')), as_text());
            let says_date = name.to_lowercase().split('_').any(|word| ["date", "day", "at"].contains(&word));
            let count = early(&|cell| says_date && date::from_number(cell.text).is_some() && cell.text.len() >= 5);
            let (as_date, as_timestamp) = (subject.option("date"), subject.option("timestamp"));
            remark(count, format!("{as_date} or {as_timestamp} reads it as a day or a time"));
        }
        Spelling::Truth => {}
    }
}
