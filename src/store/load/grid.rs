//! What every kind of file is read into: named columns of text, and the line that each row came from.

use itertools::Itertools;

use super::Reading;
use super::number::{self, Mark};
use super::options::Ragged;
use crate::diagnostic::{Result, plural};
use crate::store::cells::{Cell, Cells};

const TOTALS: [&str; 10] =
    ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "suma"];

#[derive(Clone, Default)]
pub(crate) struct Grid {
    /// As the file spells them. A column without a name has an empty one.
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    pub lines: Vec<u32>,
    /// Why rows were left out or padded, each reason with its first line and its count.
    mended: Vec<(&'static str, usize, usize)>,
}

impl Grid {
    pub(crate) fn new(names: Vec<String>) -> Self {
        Self { columns: vec![Cells::default(); names.len()], names, ..Self::default() }
    }

    /// Adds a row as it is.
    pub(crate) fn push<'a>(&mut self, line: usize, cells: impl Iterator<Item = Cell<'a>>) {
        let padded = cells.chain(std::iter::repeat(Cell::default()));
        self.columns.iter_mut().zip(padded).for_each(|(column, cell)| column.push(cell));
        self.lines.push(line as u32);
    }

    /// Adds a row that a person may have typed: it can be empty, too short, too long, or the header once more.
    pub(crate) fn offer<'a>(
        &mut self,
        line: usize,
        cells: impl ExactSizeIterator<Item = Cell<'a>> + Clone,
        reading: &Reading,
    ) -> Result<()> {
        let (width, length) = (self.names.len(), cells.len());
        let is_empty = |cell: Cell| cell.text.trim().is_empty();
        if reading.options.skips(line) {
            return Ok(());
        }
        if cells.clone().all(is_empty) {
            if length > 1 {
                self.mend("left out for being empty", line);
            }
            return Ok(());
        }
        if width > 1 && cells.clone().map(|cell| cell.text.trim()).eq(self.names.iter().map(|name| name.trim())) {
            self.mend("left out for repeating the header", line);
            return Ok(());
        }
        let short = length < width && !self.names[length..].iter().all(|name| name.trim().is_empty());
        let long = length > width && !cells.clone().skip(width).all(is_empty);
        match reading.options.ragged {
            _ if !short && !long => {}
            Some(Ragged::Pad) if short => self.mend("filled up with NULL", line),
            Some(Ragged::Skip) => {
                self.mend("left out for being ragged", line);
                return Ok(());
            }
            _ => {
                let (place, cells) = (reading.place(line), plural(length, "cell"));
                let error =
                    reading.error(format!("{place} has {cells}, and the table has {}", plural(width, "column")));
                let help = match short {
                    true => "--ragged pad fills short rows with NULL",
                    false => "a cell with the separator in it needs quotes around it",
                };
                return Err(error
                    .help(format!("{help}; --skip {line} leaves this row out, and --ragged skip all such rows"))
                    .help("if the columns are not the right ones, give --header LINE or --separator CHAR"));
            }
        }
        self.push(line, cells);
        Ok(())
    }

    fn mend(&mut self, how: &'static str, line: usize) {
        self.count(how, line, 1);
    }

    fn count(&mut self, how: &'static str, line: usize, rows: usize) {
        match self.mended.iter_mut().find(|(known, ..)| *known == how) {
            Some((.., count)) => *count += rows,
            None => self.mended.push((how, line, rows)),
        }
    }

    pub(crate) fn append(&mut self, more: Self) {
        self.columns.iter_mut().zip(more.columns).for_each(|(column, more)| column.append(more));
        self.lines.extend(more.lines);
        more.mended.into_iter().for_each(|(how, line, rows)| self.count(how, line, rows));
    }

    /// Drops what is no part of the table: a row of totals, and columns with neither a name nor a value.
    pub(crate) fn trim(&mut self, reading: &mut Reading) {
        for (how, line, count) in std::mem::take(&mut self.mended) {
            let first = if count > 1 { "the first is " } else { "" };
            reading.note(format!("{} {how}: {first}{}", plural(count, "row"), reading.place(line)));
        }
        self.drop_totals(reading);
        let is_used = |(name, cells): &(String, Cells)| {
            !name.trim().is_empty() || cells.find(|cell| !cell.text.trim().is_empty()).is_some()
        };
        (self.names, self.columns) = self.names.drain(..).zip(self.columns.drain(..)).filter(is_used).unzip();
    }

    /// A label alone does not make a total, since Total is also a company. A cell has to be its column's sum.
    fn drop_totals(&mut self, reading: &mut Reading) {
        let last = self.columns.iter().filter_map(|cells| Some(cells.last()?.text.trim()));
        let label = { last }.find(|text| !text.is_empty()).unwrap_or_default().trim_end_matches(':').to_lowercase();
        let Some(line) = self.lines.last().filter(|_| self.lines.len() > 1 && TOTALS.contains(&&*label)) else {
            return;
        };
        let place = reading.place(*line as usize);
        let adds_up = || {
            self.columns.iter().cartesian_product([Mark::Point, Mark::Comma]).any(|(cells, mark)| adds_up(cells, mark))
        };
        match reading.options.keep_totals {
            Some(true) => return,
            Some(false) => {}
            None if adds_up() => {
                reading.note(format!("{place} is a row of totals and is left out; --totals keep keeps it"))
            }
            None => return reading.note(format!("{place} may be a row of totals; --totals drop leaves it out")),
        }
        self.columns.iter_mut().for_each(Cells::pop);
        self.lines.pop();
    }
}

/// Whether the last cell is the sum of those above it.
fn adds_up(cells: &Cells, mark: Mark) -> bool {
    let value = |cell: Cell| {
        let text = cell.text.trim();
        let bare = number::without_unit(text, number::unit(text).unwrap_or_default());
        number::double(&number::plain(&bare, if cell.marked { Mark::Point } else { mark })?)
    };
    cells.last().and_then(value).is_some_and(|total| {
        let sum: f64 = cells.iter().take(cells.len() - 1).filter_map(value).sum();
        total != 0.0 && (sum - total).abs() <= 1e-9 * total.abs()
    })
}
