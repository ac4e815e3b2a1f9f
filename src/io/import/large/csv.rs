//! The plain rows of a CSV file.

use super::values::Values;
use super::{LargeFile, sample};
use crate::io::import::remarks::DOUBTFUL_WORDS;
use crate::io::import::spelling::trimmed;
use crate::io::import::{FileFormat, NULLS, TOTALS, cut};
use crate::value::{Column, Field, Table, Type};

struct Layout<'a> {
    separator: u8,
    first_name: &'a str,
    fields: &'a [Field],
}

pub(super) fn read(file: &LargeFile) -> Option<(Table, Vec<String>)> {
    let mut careful = file.careful();
    let (grid, contents) = cut(file.head.trim_start_matches('\u{feff}'), Some(FileFormat::Text), &mut careful).ok()?;
    let first_name = grid.names.first()?.trim().to_owned();
    (grid.lines.first() == Some(&2) && grid.names.len() > 1).then_some(())?;
    let sample = sample((grid, contents), &mut careful)?;
    let layout = Layout { separator: careful.separator?, first_name: &first_name, fields: &sample.fields };
    let table = file.table(file.head.find('\n')? + 1..file.size, &sample, |text| layout.piece(text))?;
    let is_label = |column: &Column| {
        column.ty == Type::String
            && TOTALS.contains(&&*column.get(table.height() - 1).text().trim().trim_end_matches(':').to_lowercase())
    };
    (!table.columns().iter().any(is_label)).then_some((table, careful.notes))
}

impl Layout<'_> {
    fn piece(&self, mut text: &str) -> Option<Vec<Column>> {
        let rows = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
        let mut columns: Vec<_> =
            self.fields.iter().map(|field| Values::new(&field.ty, rows, false)).collect::<Option<_>>()?;
        let last = columns.len() - 1;
        while !text.is_empty() {
            let mut is_empty = true;
            for (at, values) in columns.iter_mut().enumerate() {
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
                push(values, cell, is_quoted)?;
            }
            (!is_empty).then_some(())?;
        }
        columns.into_iter().map(Values::finish).collect()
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

fn push(values: &mut Values, cell: &str, is_quoted: bool) -> Option<()> {
    let is_word = || cell.len() <= 6 && (NULLS[1..].contains(&cell) || DOUBTFUL_WORDS.contains(&cell));
    match (values.ty, is_quoted) {
        (Type::String, true) if cell.contains('"') => values.push(Some(&cell.replace("\"\"", "\""))),
        (Type::String, true) => values.push(Some(cell)),
        (_, true) => None,
        (Type::String, false) if trimmed(cell).len() < cell.len() || is_word() => None,
        (_, false) => values.push(Some(cell).filter(|cell| !cell.is_empty())),
    }
}
