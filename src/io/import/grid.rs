//! What every kind of file is read into: named columns of text, and the line that each row came from.

use itertools::Itertools;

use super::Reading;
use super::options::Ragged;
use crate::diagnostic::{Result, plural};
use crate::io::cells::{Cell, Cells};

pub(crate) const TOTALS: [&str; 10] =
    ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "suma"];

/// What the quotes around a cell, which is then marked, say of it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Quotes {
    /// Files of this kind have none.
    #[default]
    Absent,
    /// Even the names have them, so they may be around anything.
    Everywhere,
    /// A cell that has them is data: no repeated name, no label of a total, and no part of an empty row.
    Meant,
}

#[derive(Clone, Default)]
pub(crate) struct Grid {
    /// As the file spells them. A column without a name has an empty one.
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    pub lines: Vec<u32>,
    pub quotes: Quotes,
    /// Why rows were left out or padded, each with its line.
    mended: Vec<(&'static str, usize)>,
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
        let is_data = self.quotes == Quotes::Meant && cells.clone().any(|cell| cell.marked);
        if !is_data && cells.clone().all(is_empty) {
            if length > 1 {
                self.mended.push(("left out for being empty", line));
            }
            return Ok(());
        }
        let names = self.names.iter().map(|name| name.trim());
        if width > 1 && !is_data && cells.clone().map(|cell| cell.text.trim()).eq(names) {
            self.mended.push(("left out for repeating the header", line));
            return Ok(());
        }
        let short = length < width && !self.names[length..].iter().all(|name| name.trim().is_empty());
        let long = length > width && !cells.clone().skip(width).all(is_empty);
        match reading.options.ragged {
            _ if !short && !long => {}
            Some(Ragged::Pad) if short => self.mended.push(("filled up with NULL", line)),
            Some(Ragged::Skip) => {
                self.mended.push(("left out for being ragged", line));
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

    pub(crate) fn append(&mut self, more: Self) {
        self.columns.iter_mut().zip(more.columns).for_each(|(column, more)| column.append(more));
        self.lines.extend(more.lines);
        self.mended.extend(more.mended);
    }

    /// Drops what is no part of the table: a row of totals, and columns with neither a name nor a value.
    pub(crate) fn trim(&mut self, reading: &mut Reading) -> Result<()> {
        for (how, line) in self.mended.iter().unique_by(|(how, _)| *how) {
            let count = self.mended.iter().filter(|(other, _)| other == how).count();
            let first = if count > 1 { "the first is " } else { "" };
            reading.note(format!("{} {how}: {first}{}", plural(count, "row"), reading.place(*line)));
        }
        self.drop_totals(reading)?;
        let is_used = |(name, cells): &(String, Cells)| {
            !name.trim().is_empty() || cells.find(|cell| !cell.text.trim().is_empty()).is_some()
        };
        (self.names, self.columns) = self.names.drain(..).zip(self.columns.drain(..)).filter(is_used).unzip();
        Ok(())
    }

    /// Total is also a company, and 1 + 2 = 3 can be chance. So the user says what such a last row is.
    fn drop_totals(&mut self, reading: &Reading) -> Result<()> {
        let mut last = self.columns.iter().filter_map(Cells::last).filter(|cell| !cell.text.trim().is_empty());
        let first = last.next().filter(|cell| !cell.marked || self.quotes != Quotes::Meant).unwrap_or_default();
        let is_label = TOTALS.contains(&&*first.text.trim().trim_end_matches(':').to_lowercase());
        let ([_, .., line], true) = (&self.lines[..], is_label) else { return Ok(()) };
        let doubt = reading.error(format!("{} may be a row of totals, or data", reading.place(*line as usize)));
        if !reading.options.keep_totals.ok_or_else(|| doubt.help("give --totals drop or --totals keep"))? {
            self.columns.iter_mut().for_each(Cells::pop);
            self.lines.pop();
        }
        Ok(())
    }
}
