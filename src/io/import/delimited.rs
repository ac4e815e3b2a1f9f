//! Text with commas, semicolons, tabs or bars between its cells.

use csv::StringRecord;
use itertools::Itertools;

use super::grid::{Grid, Quotes};
use super::header::{self, HEAD_ROWS, TopRow};
use super::options::{Header, Ragged};
use super::quotes::Quoting;
use super::{Reading, boxed, excerpt, number};
use crate::diagnostic::Result;
use crate::io::cells::Cell;
use crate::io::text::{line_ends, lines};
use crate::parallel;

const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];
/// The separator of a table with one column. No text has this character between its words.
const NO_SEPARATOR: u8 = 0x1f;
pub(super) const HEAD_BYTES: usize = 1 << 20;
const MAX_ROW_BYTES: usize = 1 << 30;

pub(crate) fn read(text: &str, reading: &mut Reading) -> Result<Grid> {
    let text = match text.trim_end().rsplit_once('\n') {
        Some((rows, last)) if boxed::row_count(last).is_some_and(|count| count + 1 == lines(rows).count()) => {
            reading.note(format!("the last line, {}, is left out", excerpt(last)));
            rows
        }
        _ => text,
    };
    let mut dialect =
        Quoting { separator: separator(text, reading)?, quote: reading.options.quote(), backslash: false };
    reading.separator = Some(dialect.separator);
    reading.has_points = matches!(dialect.separator, b',' | NO_SEPARATOR);
    let start = header::find(&head(text, dialect, reading), reading)?;
    let text = from_line(text, start.line);
    let survey = dialect.survey(text);
    if let Some(offset) = survey.stray {
        let place = reading.place(start.line + line_ends(&text[..offset]));
        let help = "close it, and double each quote inside the cell; or give --quote none if quotes mean nothing here";
        let error =
            reading.error(format!("a quote opens a cell in {place}, and is not closed at the end of that cell"));
        return Err(error.help(help));
    }
    let pieces = survey.pieces();
    if pieces.iter().any(|piece| piece.len() >= MAX_ROW_BYTES) {
        return Err(reading.error("it goes on for a gigabyte without a line feed").help("save it with one row a line"));
    }
    let lengths: Vec<usize> = parallel::map(&pieces, |piece| line_ends(&text[piece.clone()]));
    let first_lines = lengths.iter().scan(start.line, |line, length| Some(std::mem::replace(line, *line + length)));
    let mut blank = Grid::new(start.names.clone());
    each_row(text, 1, dialect, |_, _, marks| {
        blank.quotes = if marks.iter().all(|quoted| *quoted) { Quotes::Everywhere } else { Quotes::Meant };
        Ok(false)
    })?;
    if let [name] = &start.names[..]
        && name.trim().contains("  ")
    {
        reading.note("spaces do not part columns, so each line is one cell; save the table as CSV".to_owned());
    }
    let reading = &*reading;
    let part = |(piece, first_line)| {
        (reading.cancel)()?;
        let mut grid = blank.clone();
        each_row(&survey.unpadded(text, piece), first_line, dialect, |line, row, marks| {
            let cells = marks.iter().enumerate().map(|(at, marked)| Cell { text: &row[at], marked: *marked });
            match row.len() {
                _ if start.has_names && line == start.line => {}
                1 if start.names.len() == 1 && marks[0] && !reading.options.skips(line) => grid.push(line, cells),
                _ => grid.offer(line, cells, reading)?,
            }
            Ok(true)
        })
        .map(|()| grid)
    };
    let parts: Vec<Result<Grid>> = parallel::map(pieces.into_iter().zip(first_lines), part);
    let mut grid = blank.clone();
    parts.into_iter().try_for_each(|part| part.map(|part| grid.append(part)))?;
    if start.names.len() > 1 || reading.options.ragged == Some(Ragged::Skip) {
        return Ok(grid);
    }
    // In one column, DuckDB and psql write a NULL as an empty line, and people leave room so.
    let (mut padded, mut next) = (blank, start.line + usize::from(start.has_names));
    for (line, cell) in grid.lines.iter().map(|line| *line as usize).zip(grid.columns[0].iter()) {
        for empty in (next..line).filter(|line| !reading.options.skips(*line)) {
            let error = || reading.error(format!("{} is empty, and may be a NULL", reading.place(empty)));
            reading.options.ragged.ok_or_else(|| error().help("give --ragged pad for NULL, or --ragged skip"))?;
            padded.push(empty, std::iter::empty());
        }
        padded.push(line, std::iter::once(cell));
        next = line + 1 + line_ends(cell.text);
    }
    Ok(padded)
}

/// Calls `visit` with each row, its line and which cells are in quotes, for as long as it answers true.
fn each_row(
    text: &str,
    mut line: usize,
    dialect: Quoting,
    mut visit: impl FnMut(usize, &StringRecord, &[bool]) -> Result<bool>,
) -> Result<()> {
    let (mut reader, mut row, mut marks, mut counted) = (dialect.reader(text), StringRecord::new(), Vec::new(), 0);
    // Text in memory, with rows of any length, gives the reader nothing to fail on.
    while reader.read_record(&mut row).unwrap_or(false) {
        // The reader's own count of lines is off after an empty line and after a carriage return.
        let rest = &text[row.position().map_or(0, |position| position.byte() as usize)..];
        let start = text.len() - rest.trim_start_matches(['\r', '\n']).len();
        line += line_ends(&text[std::mem::replace(&mut counted, start)..start]);
        marks.clear();
        dialect.mark(&text[start..], &row, &mut marks);
        if !visit(line, &row, &marks)? {
            break;
        }
    }
    Ok(())
}

fn from_line(mut text: &str, line: usize) -> &str {
    for _ in 1..line {
        let end = &text[text.find(['\r', '\n']).unwrap_or(text.len())..];
        text = end.strip_prefix("\r\n").or(end.get(1..)).unwrap_or_default();
    }
    text
}

/// The first rows, from the header on if the user has said where that is.
fn head(text: &str, mut dialect: Quoting, reading: &Reading) -> Vec<TopRow> {
    let top = 1 + usize::from(declared_separator(text).is_some());
    let first_line = match reading.options.header {
        Some(Header::Line(line)) => line.min(line_ends(text) + 2),
        _ => (top..top + HEAD_BYTES).find(|line| !reading.options.skips(*line)).unwrap_or(1),
    };
    let text = from_line(text, first_line);
    let text = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let (text, mut rows) = (dialect.survey(text).unpadded(text, 0..text.len()), Vec::new());
    let collect = |line, cells: &StringRecord, _: &[bool]| {
        let row = TopRow { line, cells: cells.iter().map(str::to_owned).collect() };
        rows.extend((!row.is_empty() && !reading.options.skips(line)).then_some(row));
        Ok(rows.len() < HEAD_ROWS)
    };
    each_row(&text, first_line, dialect, collect).map_or(Vec::new(), |()| rows)
}

/// A first line of `sep=;`, which is meant for Excel.
fn declared_separator(text: &str) -> Option<u8> {
    match text.strip_prefix('"').unwrap_or(text).as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, b'\r' | b'\n' | b'"', ..] => Some(*separator),
        _ => None,
    }
}

/// A first line of one cell is a name, as `tags` is above `red;blue`, unless it stands apart or above other names.
fn heads_one_column(rows: &[TopRow], reading: &Reading) -> bool {
    let is_near = rows.get(1).is_some_and(|second| second.line == rows[0].line + 1 && second.cells.len() > 1);
    let is_word = !rows[0].cells[0].trim().contains(' ');
    let has_table = || rows[1].has_names() && !(is_word && rows.iter().all(TopRow::has_names));
    matches!(reading.options.header, Some(Header::Line(_))) || is_near && !rows[0].is_remark() && !has_table()
}

/// The one that cuts a row of names, and the most rows with it, into the same number of cells.
fn separator(text: &str, reading: &Reading) -> Result<u8> {
    if let Some(separator) = reading.options.separator.or(declared_separator(text)) {
        return Ok(separator);
    }
    let rows_by =
        |separator| head(text, Quoting { separator, quote: reading.options.quote(), backslash: false }, reading);
    let fit = |separator: u8| {
        let rows = rows_by(separator);
        let lengths = rows.iter().map(|row| row.cells.len()).filter(|length| *length > 1).counts();
        let (length, count) = lengths.into_iter().max_by_key(|(length, count)| (*count, *length))?;
        let has_names = rows.iter().find(|row| row.cells.len() == length)?.has_names();
        // One stray semicolon in a list of words is no separator, and nor is the comma in a list of 12,5 and 1,200.
        let is_stray = separator != b',' && count * 2 < rows.len() - 1;
        let is_numbers =
            || separator == b',' && rows[1..].iter().all(|row| number::is_number(row.cells.join(",").trim()));
        let is_list = rows[0].cells.len() == 1 && (is_stray || is_numbers() || heads_one_column(&rows, reading));
        let rank = (count * 2 > rows.len() && has_names, count, separator == b'\t');
        (!is_list).then_some((rank, if has_names { length } else { 0 }, separator))
    };
    let best = SEPARATORS.into_iter().filter_map(fit).max_set_by_key(|(rank, ..)| *rank);
    // More cells decide, but not for the comma against the semicolon: between those it is at home in names and numbers.
    let widest = best.iter().max_set_by_key(|(_, length, _)| *length);
    let rivals = match widest[..] {
        [(.., b',')] => best.iter().filter(|(.., separator)| b",;".contains(separator)).collect(),
        _ => widest,
    };
    match rivals.iter().map(|(.., separator)| *separator).collect_vec()[..] {
        [] => Ok(NO_SEPARATOR),
        [only] => Ok(only),
        [first, second, ..] => {
            let [first, second] = [first, second].map(char::from);
            let doubt =
                format!("its first lines make a table with `{first}` between the cells, and also with `{second}`");
            Err(reading.error(doubt).help(format!("give --separator '{first}' or --separator '{second}'")))
        }
    }
}
