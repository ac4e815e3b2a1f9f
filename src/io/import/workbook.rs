//! A sheet of an Excel workbook. Its cells are streamed, so one stray cell far away costs no memory.

use std::io::Cursor;
use std::path::Path;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::NaiveTime;
use itertools::Itertools;

use super::grid::Grid;
use super::header::{self, HEAD_ROWS, TopRow};
use super::options::{FileFormat, Header, quoted};
use super::styling::Styling;
use super::typing::Content;
use super::{Reading, excerpt};
use crate::diagnostic::{Diagnostic, Result};
use crate::io::cells::Cell;

type Workbook = Xlsx<Cursor<Vec<u8>>>;
/// Each cell's text, and whether it is a number.
pub(super) type Cells = Vec<(String, bool)>;

const MAX_COLUMNS: usize = 16_384;

pub(crate) fn read(path: &Path, reading: &mut Reading) -> Result<(Grid, Vec<Content>)> {
    reading.options.check(FileFormat::Workbook, reading)?;
    (reading.unit, reading.has_points) = ("row", false);
    let bytes = crate::io::read_bytes(path)?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(|error| damaged(&error, reading))?;
    let sheet = choose(&mut workbook, reading)?;
    let head = head(&mut workbook, &sheet, reading)?;
    let start = header::find(&head, reading)?;
    let mut grid = Grid::new(start.names.clone());
    let mut styling = Styling::read(&mut workbook, &sheet).map_err(|error| damaged(&error, reading))?;
    each_row(&mut workbook, &sheet, reading, |line, mut cells| {
        if line >= start.line + usize::from(start.has_names) {
            cells.resize(cells.len().max(start.names.len()), Default::default());
            styling.apply(line, &mut cells);
            grid.offer(line, cells.iter().map(|(text, marked)| Cell { text, marked: *marked }), reading)?;
        }
        (reading.cancel)().map(|()| true)
    })?;
    if let Some(row) = styling.first_filled {
        reading.note(format!("a merged cell gives its value to each row that it covers, such as row {row}"));
    }
    grid.trim(reading)?;
    let numbers = grid.columns.iter().map(|cells| cells.find(|cell| cell.marked));
    let contents = numbers.map(|number| number.map_or(Content::NoNumbers, |_| Content::Unknown)).collect();
    Ok((grid, contents))
}

fn damaged(error: &XlsxError, reading: &Reading) -> Diagnostic {
    reading.error(error).help("save it as an Excel workbook (.xlsx) without a password, or as CSV")
}

/// The sheet that the user has named, or else the first that has a table on it.
fn choose(workbook: &mut Workbook, reading: &mut Reading) -> Result<String> {
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect_vec();
    if let Some(wanted) = &reading.options.sheet {
        let names = || sheets.iter().map(|sheet| sheet.name.as_str());
        let named = names().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
        let numbered = || names().nth(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let error = || reading.error(format!("it has no sheet `{wanted}`")).suggest(wanted, "sheets", names());
        return named.or_else(numbered).map(str::to_owned).ok_or_else(error);
    }
    let mut filled = Vec::new();
    for sheet in sheets.into_iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        // A sheet that cannot be read says so only if it is the one.
        let is_wide = |row: &&TopRow| row.cells.iter().filter(|cell| !cell.is_empty()).nth(1).is_some();
        match head(workbook, &sheet.name, reading) {
            Ok(rows) if rows.is_empty() => {}
            rows => filled.push((sheet.name, rows.map_or(true, |rows| rows.iter().filter(is_wide).nth(1).is_some()))),
        }
    }
    if filled.is_empty() {
        return Err(reading.empty());
    }
    let (chosen, _) = filled.remove(filled.iter().position(|(_, has_table)| *has_table).unwrap_or(0));
    if !filled.is_empty() {
        let others = filled.iter().map(|(name, _)| format!("--sheet {}", quoted(name))).join(" or ");
        reading.note(format!("the sheet `{chosen}` is read; {others} reads another"));
    }
    Ok(chosen)
}

/// The first rows, all as wide as the widest.
fn head(workbook: &mut Workbook, sheet: &str, reading: &Reading) -> Result<Vec<TopRow>> {
    let first = if let Some(Header::Line(line)) = reading.options.header { line } else { 1 };
    let mut rows = Vec::new();
    each_row(workbook, sheet, reading, |line, cells| {
        let row = TopRow { line, cells: cells.into_iter().map(|(text, _)| text).collect() };
        rows.extend((line >= first && !row.is_empty()).then_some(row));
        Ok(rows.len() < HEAD_ROWS)
    })?;
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    rows.iter_mut().for_each(|row| row.cells.resize(width, String::new()));
    Ok(rows)
}

/// Calls `visit` with each row that has a cell and is not skipped, for as long as it answers true.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    reading: &Reading,
    mut visit: impl FnMut(usize, Cells) -> Result<bool>,
) -> Result<()> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(&error, reading))?;
    let (mut line, mut cells) = (0, Cells::new());
    while let Some(cell) = reader.next_cell_with_formula().map_err(|error| damaged(&error, reading))? {
        let (row, column) = (cell.pos.0 as usize + 1, cell.pos.1 as usize);
        if row != line && !cells.is_empty() && !visit(line, std::mem::take(&mut cells))? {
            return Ok(());
        }
        line = row;
        match (cell.value, cell.formula) {
            _ if reading.options.skips(row) || column >= MAX_COLUMNS => {}
            (DataRef::Empty, Some(formula)) => {
                let reason = format!("row {row} has the formula {}, whose result was never saved", excerpt(&formula));
                let help = format!("open the workbook in a spreadsheet and save it, or give --skip {row}");
                return Err(reading.error(reason).help(help));
            }
            (DataRef::Empty, None) => {}
            (value, _) => {
                cells.resize(cells.len().max(column + 1), Default::default());
                cells[column] = spelt(value);
            }
        }
    }
    if cells.is_empty() { Ok(()) } else { visit(line, cells).map(drop) }
}

fn spelt(value: DataRef) -> (String, bool) {
    match value {
        DataRef::Int(number) => (number.to_string(), true),
        DataRef::Float(number) => (number.to_string(), true),
        DataRef::Bool(truth) => (truth.to_string(), false),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => (text, false),
        DataRef::SharedString(text) => (text.to_owned(), false),
        DataRef::DateTime(moment) => (spelt_moment(&moment), false),
        DataRef::Error(error) => (error.to_string(), false),
        DataRef::Empty => Default::default(),
    }
}

fn spelt_moment(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || (0.0..1.0).contains(&days) {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    // The last day that a spreadsheet can show is 9999-12-31.
    match (0.0..2_958_466.0).contains(&days).then(|| moment.as_datetime()).flatten() {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
        Some(moment) => moment.to_string(),
        None => days.to_string(),
    }
}
