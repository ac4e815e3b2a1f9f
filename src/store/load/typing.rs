//! Gives each column the type that all its cells have.
//!
//! `1,234` and `03/04/2025` can each be read in two ways. Another cell of the column may rule one out, or else
//! another column of the file. If nothing does, the user is asked.

use itertools::Itertools;

use super::date::Order;
use super::grid::Grid;
use super::number::{self, Mark};
use super::options::quoted;
use super::spelling::{Reader, Spelling, is_telling};
use super::{Reading, excerpt, header, remarks};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::same_name;
use crate::store::cells::{Cell, Cells};
use crate::value::{Column, Field, Table, Type};

/// What the point in `1.234` is in a file of this kind, when no cell says.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Points {
    Decimal,
    LikelyDecimal,
    Unknown,
}

/// What the file itself says about a column's type.
#[derive(Clone, Default)]
pub(crate) enum Content {
    #[default]
    Unknown,
    /// JSON's strings, which can be dates but no numbers.
    Text,
    Typed(Column),
}

/// A column on its way to a type.
pub(crate) struct Subject<'a> {
    pub name: &'a str,
    pub lines: &'a [u32],
    pub reader: Reader<'a>,
    pub is_text: bool,
}

impl<'a> Subject<'a> {
    fn new(
        name: &'a str,
        cells: &'a Cells,
        lines: &'a [u32],
        nulls: &'a [String],
        wanted: Option<&'a Type>,
        is_text: bool,
    ) -> Self {
        let unit = cells.iter().take(100).find_map(|cell| number::unit(cell.text.trim()));
        let unit = unit.filter(|unit| wanted.is_some() || number::is_currency(unit)).unwrap_or_default();
        Self { name, lines, reader: Reader { cells, nulls, wanted, unit }, is_text }
    }

    /// `"03/04/2025" in line 2`.
    pub(crate) fn quote(&self, row: usize, text: &str, reading: &Reading) -> String {
        format!("{} in {}", excerpt(text.trim()), reading.place(self.lines[row] as usize))
    }

    /// The option that gives this column a type.
    pub(crate) fn option(&self, ty: &str) -> String {
        format!("--type {}", quoted(&format!("{}={ty}", self.name)))
    }
}

enum Outcome {
    /// With the spelling that it has shown the file to have.
    Sure(Column, Option<Spelling>),
    /// Both spellings fit, and this row shows that they differ.
    Either([Spelling; 2], usize),
}

pub(crate) fn table(mut grid: Grid, contents: Vec<Content>, reading: &mut Reading) -> Result<Table> {
    let names = header::names(&grid.names, reading);
    let wanted = wanted_types(&names, reading)?;
    let (mut outcomes, mut clues) = (Vec::new(), Vec::new());
    let (nulls, lines) = (&reading.options.nulls, &grid.lines);
    let is_text = |at: usize| matches!(contents.get(at), Some(Content::Text));
    for (at, cells) in grid.columns.iter_mut().enumerate() {
        (reading.cancel)()?;
        let outcome = match contents.get(at) {
            Some(Content::Typed(column)) if wanted[at].is_none() => Outcome::Sure(column.clone(), None),
            _ => outcome(&Subject::new(&names[at], cells, lines, nulls, wanted[at], is_text(at)), reading)?,
        };
        if let Outcome::Sure(_, clue) = outcome {
            clues.extend(clue);
            *cells = Cells::default();
        }
        outcomes.push(outcome);
    }
    let settled = |(at, outcome): (usize, Outcome)| match outcome {
        Outcome::Sure(column, _) => Ok(column),
        Outcome::Either(both, row) => {
            let subject = Subject::new(&names[at], &grid.columns[at], lines, nulls, wanted[at], is_text(at));
            settle(&subject, both, row, &clues, reading)
        }
    };
    let columns: Vec<Column> = outcomes.into_iter().enumerate().map(settled).collect::<Result<_>>()?;
    let fields = names.iter().zip(&columns).map(|(name, column)| Field::new(name, column.ty.clone()));
    Ok(Table::new(fields.collect(), &columns, grid.lines.len()))
}

fn wanted_types<'a>(names: &[String], reading: &Reading<'a>) -> Result<Vec<Option<&'a Type>>> {
    let mut wanted = vec![None; names.len()];
    for (column, ty) in &reading.options.types {
        let is_it = |name: &String| same_name(name, column) || same_name(name, &header::tidy(column));
        let at = names.iter().position(is_it).ok_or_else(|| {
            let error = reading.error(format!("--type names `{column}`, and there is no such column"));
            error.suggest(column, "columns", names.iter().map(String::as_str))
        })?;
        wanted[at] = Some(ty);
    }
    Ok(wanted)
}

/// The spellings to try, in families whose members can be mistaken for each other.
fn families(subject: &Subject, reading: &Reading) -> Vec<Vec<Spelling>> {
    let options = reading.options;
    let marks = options.decimal.map_or(vec![Mark::Point, Mark::Comma], |mark| vec![mark]);
    let orders = options.dates.map_or(vec![Order::Dmy, Order::Mdy], |order| vec![order]);
    let (numbers, dates) = (marks.into_iter().map(Spelling::Number), orders.into_iter().map(Spelling::Date));
    match subject.reader.wanted {
        Some(Type::String) => Vec::new(),
        Some(Type::Boolean) => vec![vec![Spelling::Truth]],
        Some(ty) if ty.is_numeric() => vec![numbers.collect()],
        None if !subject.is_text => vec![numbers.collect(), dates.collect(), vec![Spelling::Truth]],
        _ => vec![dates.collect()],
    }
}

fn outcome(subject: &Subject, reading: &mut Reading) -> Result<Outcome> {
    let (reader, families) = (&subject.reader, families(subject, reading));
    let has_values =
        reader.wanted.is_some() || reader.cells.find(|cell| !reader.is_missing(cell) && cell.text != "NaN").is_some();
    for family in families.iter().filter(|_| has_values) {
        let Some((spelling, column)) = family.iter().find_map(|way| Some((*way, reader.column(*way)?))) else {
            continue;
        };

        let telling = (family.len() > 1).then(|| reader.cells.find(|cell| is_telling(cell, spelling))).flatten();
        if let (Some((row, _)), [first, second]) = (telling, &family[..])
            && spelling == *first
            && reader.cells.find(|cell| !reader.fits(cell, *second)).is_none()
        {
            return Ok(Outcome::Either([*first, *second], row));
        }
        remarks::on_typed(subject, spelling, &column, reading);
        return Ok(Outcome::Sure(column, telling.map(|_| spelling)));
    }
    match reader.wanted {
        Some(Type::String) => {}
        Some(ty) => return Err(not_as_wanted(subject, ty, &families[0], reading)),
        None => remarks::on_text(subject, &families, reading),
    }
    Ok(Outcome::Sure(reader.texts(subject.is_text || reader.wanted.is_some()), None))
}

fn not_as_wanted(subject: &Subject, ty: &Type, family: &[Spelling], reading: &Reading) -> Diagnostic {
    let (row, text) = remarks::misfit(&subject.reader, family).unwrap_or_default();
    let cell = subject.quote(row, text, reading);
    reading.error(format!("`{}` cannot be {}, because of {cell}", subject.name, ty.sql())).help(format!(
        "give another type, or --null {} to read that as NULL, or --skip {}",
        quoted(text.trim()),
        subject.lines[row]
    ))
}

/// Chooses between two spellings that both fit a column.
fn settle(
    subject: &Subject,
    both: [Spelling; 2],
    row: usize,
    clues: &[Spelling],
    reading: &mut Reading,
) -> Result<Column> {
    let text = subject.reader.cells.iter().nth(row).unwrap_or_default().text;
    let (name, cell) = (subject.name, subject.quote(row, text, reading));
    let clue = both.into_iter().filter(|way| clues.contains(way)).exactly_one().ok();
    let is_dates = matches!(both[0], Spelling::Date(_));
    let points = if text.contains('.') { reading.points } else { Points::Unknown };
    // With a decimal comma, 999 beside "1,234" would have been written "999,000".
    let is_bare = |cell: Cell| cell.text.trim().parse::<i64>().is_ok();
    let has_thousands =
        || reading.points == Points::Decimal && !text.contains('.') && subject.reader.cells.find(is_bare).is_some();
    let (chosen, reason) = match clue {
        Some(Spelling::Number(Mark::Comma)) if points == Points::Decimal => (None, ""),
        Some(Spelling::Number(Mark::Point)) if text.contains('.') => (clue, ""),
        Some(_) => (clue, "as in the other columns"),
        // Those who write points in a date put the day first.
        None if is_dates => {
            (text.trim().split(' ').next().filter(|day| day.contains('.')).map(|_| both[0]), "as is usual")
        }
        None if has_thousands() => (Some(both[0]), "as is usual"),
        // 12 beside 1.234 is how a table with points between its thousands looks.
        None if points == Points::Decimal => {
            (Some(both[0]), if subject.reader.cells.find(is_bare).is_some() { "as is usual" } else { "" })
        }
        None => ((points == Points::LikelyDecimal).then_some(both[0]), "as is usual"),
    };
    let Some((spelling, column)) = chosen.and_then(|way| Some((way, subject.reader.column(way)?))) else {
        let [first, second] = both.map(|way| describe(way).1);
        let doubt = if is_dates { "the day or the month first" } else { "a decimal mark or a thousands mark" };
        return Err(reading
            .error(format!("in `{name}`, {cell} may have {doubt}, and no other value says which"))
            .help(format!("give {first} or {second}")));
    };
    if !reason.is_empty() {
        let (how, other) = (describe(spelling).0, describe(both[usize::from(spelling == both[0])]).1);
        reading.note(format!("in `{name}`, {cell} is read with {how}, {reason}; {other} reads it the other way"));
    }
    remarks::on_typed(subject, spelling, &column, reading);
    Ok(column)
}

/// A spelling in words, and the option that asks for it.
fn describe(spelling: Spelling) -> (&'static str, &'static str) {
    match spelling {
        Spelling::Number(Mark::Point) => ("a point as the decimal mark", "--decimal point"),
        Spelling::Number(Mark::Comma) => ("a comma as the decimal mark", "--decimal comma"),
        Spelling::Date(Order::Dmy) => ("the day first", "--dates dmy"),
        _ => ("the month first", "--dates mdy"),
    }
}
