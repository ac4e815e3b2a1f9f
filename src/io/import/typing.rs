//! Gives each column the type that all its cells have.
//!
//! `1,234` and `03/04/2025` can each be read in two ways. Unless another cell of the column rules one out, the user
//! is asked.

use super::date::Order;
use super::grid::Grid;
use super::number::Mark;
use super::options::quoted;
use super::spelling::{CellParser, Spelling};
use super::{Reading, doubts, excerpt, header, remarks};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::same_name;
use crate::value::{Column, Field, Table, Type};

/// What the file itself says about a column's type.
#[derive(Clone, Default)]
pub(crate) enum Content {
    #[default]
    Unknown,
    /// JSON's strings, which can be dates but no numbers.
    Text,
    /// A sheet's column without a cell that is stored as a number.
    NoNumbers,
    Typed(Column),
}

/// A column on its way to a type.
pub(crate) struct Subject<'a> {
    pub name: &'a str,
    pub lines: &'a [u32],
    pub reader: CellParser<'a>,
    pub content: &'a Content,
}

impl Subject<'_> {
    /// `"03/04/2025" in line 2`.
    pub(crate) fn quote(&self, row: usize, text: &str, reading: &Reading) -> String {
        format!("{} in {}", excerpt(text.trim()), reading.place(self.lines[row] as usize))
    }

    /// The option that gives this column a type.
    pub(crate) fn option(&self, ty: &str) -> String {
        format!("--type {}", quoted(&format!("{}={ty}", self.name)))
    }
}

pub(crate) fn table(mut grid: Grid, mut contents: Vec<Content>, reading: &mut Reading) -> Result<Table> {
    let names = header::names(&grid.names, reading);
    let wanted = wanted_types(&names, reading)?;
    let (mut columns, nulls) = (Vec::new(), &reading.options.nulls);
    contents.resize(names.len(), Content::Unknown);
    for (name, cells, content, wanted) in itertools::izip!(&names, grid.columns.drain(..), &contents, wanted) {
        (reading.cancel)()?;
        let reader = CellParser::new(&cells, grid.quotes, nulls, wanted);
        columns.push(match content {
            Content::Typed(column) if wanted.is_none() => column.clone(),
            _ => column(&Subject { name, lines: &grid.lines, reader, content }, reading)?,
        });
    }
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
        None if matches!(subject.content, Content::NoNumbers) => vec![dates.collect(), vec![Spelling::Truth]],
        None if !matches!(subject.content, Content::Text) => {
            vec![numbers.collect(), dates.collect(), vec![Spelling::Truth]]
        }
        _ => vec![dates.collect()],
    }
}

fn column(subject: &Subject, reading: &mut Reading) -> Result<Column> {
    let (reader, families) = (&subject.reader, families(subject, reading));
    let has_values =
        reader.wanted.is_some() || reader.cells.find(|cell| !reader.is_missing(cell) && cell.text != "NaN").is_some();
    for family in families.iter().filter(|_| has_values) {
        let Some((spelling, column)) = family.iter().find_map(|way| Some((*way, reader.column(*way)?))) else {
            continue;
        };
        if let [_, other] = family[..]
            && other != spelling
        {
            doubts::check_spelling(subject, other, reading)?;
        }
        doubts::check(subject, spelling, &column, reading)?;
        remarks::on_typed(subject, spelling, &column, reading);
        return Ok(column);
    }
    match reader.wanted {
        Some(Type::String) => {}
        Some(ty) => return Err(not_as_wanted(subject, ty, &families[0], reading)),
        None => remarks::on_text(subject, &families, reading),
    }
    Ok(reader.texts(matches!(subject.content, Content::Text) || reader.wanted.is_some()))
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
