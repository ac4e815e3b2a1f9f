//! The box that `show()` prints.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{Table, print};
use crate::diagnostic::{plural, printable};

/// The arguments of `show(n, truncate, vertical)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShowStyle {
    pub rows: usize,
    /// Cells are cut to this many characters and set to the right. With 0 they are whole and set to the left.
    pub truncate: usize,
    pub vertical: bool,
}

impl ShowStyle {
    /// `show()` without arguments.
    pub(crate) const DEFAULT: Self = Self { rows: 20, truncate: 20, vertical: false };
    /// For a SELECT and for `display`, which have no arguments with which to ask for more.
    pub(crate) const FULL: Self = Self { rows: 1000, truncate: usize::MAX, vertical: false };

    /// What Spark's `print` writes, to the last newline.
    pub(crate) fn render(self, table: &Table) -> String {
        let header = table.fields.iter().map(|field| printable(&field.name)).collect_vec();
        let cells = |row: Vec<_>| {
            row.iter().zip(&table.fields).map(|(value, field)| self.cut(print::cell(value, &field.ty))).collect()
        };
        let rows: Vec<Vec<String>> = table.rows().take(self.rows).map(cells).collect();
        let body = if self.vertical { records(&header, &rows) } else { self.grid(&header, &rows) };
        let footer = match table.height() {
            height if height > self.rows => format!("only showing top {}", plural(self.rows, "row")),
            0 if self.vertical => "(0 rows)".to_owned(),
            _ => String::new(),
        };
        format!("{body}{footer}\n")
    }

    fn cut(self, cell: String) -> String {
        let cell = printable(&cell);
        match self.truncate {
            limit if limit == 0 || cell.chars().count() <= limit => cell,
            limit @ ..4 => cell.chars().take(limit).collect(),
            limit => cell.chars().take(limit - 3).chain("...".chars()).collect(),
        }
    }

    fn grid(self, header: &[String], rows: &[Vec<String>]) -> String {
        let widths =
            (0..header.len()).map(|at| widest(rows.iter().map(|row| &row[at]).chain([&header[at]]))).collect_vec();
        let rule = format!("+{}+\n", widths.iter().map(|width| "-".repeat(*width)).join("+"));
        let line = |cells: &[String]| {
            format!(
                "|{}|\n",
                cells.iter().zip(&widths).map(|(cell, width)| pad(cell, *width, self.truncate > 0)).join("|")
            )
        };
        format!("{rule}{}{rule}{}{rule}", line(header), rows.iter().map(|row| line(row)).join(""))
    }
}

fn records(header: &[String], rows: &[Vec<String>]) -> String {
    let (names, values) = (widest(header), widest(rows.iter().flatten()));
    let record = |(at, row): (usize, &Vec<String>)| {
        let fields = header
            .iter()
            .zip(row)
            .map(|(name, cell)| format!(" {} | {} \n", pad(name, names, false), pad(cell, values, false)));
        format!("{:-<width$}\n{}", format!("-RECORD {at}"), { fields }.join(""), width = names + values + 5)
    };
    rows.iter().enumerate().map(record).collect()
}

fn widest<'a>(cells: impl IntoIterator<Item = &'a String>) -> usize {
    cells.into_iter().map(|cell| cell.width()).fold(3, usize::max)
}

/// `text` in a cell that is `width` terminal columns wide.
pub(crate) fn pad(text: &str, width: usize, right: bool) -> String {
    let space = " ".repeat(width.saturating_sub(text.width()));
    if right { space + text } else { text.to_owned() + &space }
}
