//! Tables that are drawn in text: by `show()`, psql, MySQL or DuckDB, or in Markdown.

use itertools::Itertools;
use unicode_width::UnicodeWidthChar;

use super::grid::Grid;
use super::header::HEAD_ROWS;
use super::{Reading, excerpt};
use crate::diagnostic::{Diagnostic, Result};
use crate::io::cells::Cell;
use crate::io::text::lines;

const BARS: [char; 4] = ['|', '│', '┆', '║'];
const DASHES: [char; 4] = ['-', '=', '─', '═'];
const JOINTS: &str = "+|┌┬┐├┼┤└┴┘╞╪╡╭╮╰╯";
/// `show()` cuts a cell to this many characters.
const CUT_LENGTH: usize = 20;
/// What DuckDB and Polars print for the rows or columns that they leave out.
const FILLERS: [&str; 2] = ["·", "…"];

/// The top of a box, with lines counted from 0.
struct Top<'a> {
    header: (usize, &'a str),
    /// The rule under the names.
    rule: (usize, &'a str),
    /// There is a bar at each end of a row.
    framed: bool,
}

fn is_rule(line: &str) -> bool {
    line.matches(DASHES).nth(1).is_some()
        && line.chars().all(|c| DASHES.contains(&c) || JOINTS.contains(c) || c == ':' || c == ' ')
}

fn is_joint(c: char) -> bool {
    JOINTS.contains(c)
}

/// psql's `(3 rows)`, in its larger languages. `(2 pack)` is a cell.
pub(super) fn row_count(line: &str) -> Option<usize> {
    let (count, word) = line.strip_prefix('(')?.trim_end().strip_suffix(')')?.split_once(' ')?;
    let words = ["row", "Zeile", "ligne", "fila", "rig", "linha", "registro", "rad", "строк", "行"];
    count.parse().ok().filter(|_| words.iter().any(|start| word.starts_with(start) && word.len() <= start.len() + 2))
}

/// That, or `3 rows in set (0.00 sec)` or `only showing top 3 rows`.
fn is_footer(line: &str) -> bool {
    let after_count = line.trim().trim_start_matches(|c: char| c.is_ascii_digit());
    row_count(line.trim()).is_some()
        || [" row in set", " rows in set"].iter().any(|words| after_count.starts_with(words))
        || line.trim().starts_with("only showing top ")
}

/// What psql and DuckDB print under a table that has ended, such as `Time: 1.2 ms` or `100 rows (20 shown)`.
fn is_postscript(line: &str) -> bool {
    let mut words = line.split([' ', '(', ')']).filter(|word| !word.is_empty());
    line.starts_with("Time: ")
        || words.all(|word| word.parse::<u64>().is_ok() || ["rows", "columns", "shown"].contains(&word))
}

pub(crate) fn may_be_in_table(line: &str) -> bool {
    line.contains(BARS) || line.contains('\t') || is_rule(line) || is_footer(line)
}

fn top(text: &str) -> Option<Top<'_>> {
    let head = lines(text).enumerate().take(HEAD_ROWS).filter(|(_, line)| !line.trim().is_empty()).collect_vec();
    let is_lone_column = || text.trim_end().rsplit('\n').next().is_some_and(is_footer);
    let first = head.iter().position(|(_, line)| is_rule(line) && (line.contains(is_joint) || is_lone_column()))?;
    let is_framed = |line: &str| line.trim().starts_with(BARS) && line.trim().len() > 1 && line.trim().ends_with(BARS);
    let above = first.checked_sub(1).map(|at| head[at]);
    let is_lid =
        head.get(first + 1).is_some_and(|(_, line)| is_framed(line)) && !above.is_some_and(|(_, line)| is_framed(line));
    let is_dashes = |line: &str| is_rule(line) && line.matches(DASHES).count() * 2 > line.trim().chars().count();
    let (header, rule) = match is_lid {
        // DuckDB and Polars put the types under the names.
        true => (head[first + 1], *head.iter().skip(first + 2).take(4).find(|(_, line)| is_dashes(line))?),
        false => (above?, head[first]),
    };
    let top = Top { header, rule, framed: is_framed(header.1) };
    (top.cells(header.1).len() == top.width()).then_some(top)
}

impl Top<'_> {
    fn width(&self) -> usize {
        self.rule.1.trim().trim_matches(is_joint).split(is_joint).count()
    }

    fn cells<'a>(&self, line: &'a str) -> Vec<&'a str> {
        // Markdown writes a bar inside a cell as `\|`.
        let bars = line.match_indices(BARS).filter(|(at, _)| !line[..*at].ends_with('\\') || !self.is_markdown());
        let between = |bars: Vec<(usize, &str)>| {
            let starts = std::iter::once(0).chain(bars.iter().map(|(at, bar)| at + bar.len()));
            let ends = bars.iter().map(|(at, _)| *at).chain([line.len()]);
            let mut cells = starts.zip(ends).map(|(start, end)| &line[start..end]).collect_vec();
            if self.framed && cells.len() > 1 {
                cells.pop_if(|cell| cell.trim().is_empty());
                cells.drain(..usize::from(cells[0].trim().is_empty()));
            }
            cells
        };
        let cells = between(bars.clone().collect());
        if cells.len() <= self.width() {
            return cells;
        }
        // A cell has a bar in it, so only those under the rule's joints count.
        let joints = self.rule.1.chars().positions(is_joint).collect_vec();
        let place = |column: &mut usize, c: char| std::mem::replace(column, *column + c.width().unwrap_or(1));
        let columns = line.char_indices().scan(0, |column, (at, c)| Some((at, place(column, c))));
        let under = columns.filter(|(_, column)| joints.binary_search(column).is_ok()).map(|(at, _)| at).collect_vec();
        let aligned = between(bars.filter(|(at, _)| under.binary_search(at).is_ok()).collect());
        if aligned.len() == self.width() { aligned } else { cells }
    }

    fn is_markdown(&self) -> bool {
        self.rule.1.contains('|') && !self.rule.1.contains('+')
    }
}

/// Whether `text` is a box and nothing else. A program may have one in a comment.
pub(crate) fn is_box(text: &str) -> bool {
    let is_prompt = |line: &str| ["mysql>", "=#", "=>", ">>>", "shape: "].iter().any(|prompt| line.contains(prompt));
    let is_aside = |line: &str| {
        line.trim().is_empty() || is_rule(line) || is_footer(line) || is_postscript(line) || is_prompt(line)
    };
    top(text).is_some_and(|top| {
        let is_row = |line: &str| top.cells(line).len() == top.width() && !line.trim_start().starts_with(['#']);
        let belongs = |line: &str| is_aside(line) || is_row(line) || top.framed && line.trim_start().starts_with(BARS);
        let is_comment = top.header.1.trim_start().starts_with("--");
        !is_comment && lines(text).take(top.header.0).all(is_aside) && lines(text).skip(top.header.0).all(belongs)
    })
}

/// None if there is no box in `text`.
pub(crate) fn read(text: &str, reading: &mut Reading) -> Option<Result<Grid>> {
    let starts = ["-RECORD 0-", "-[ RECORD 1 ]", "*************************** 1. row"];
    if starts.iter().any(|start| text.trim_start().starts_with(start)) {
        let error = reading.error("it shows each row as a list of its own");
        return Some(Err(error.help("print it as a table, one row a line")));
    }
    top(text).map(|top| rows(text, &top, reading))
}

fn wrapped(reading: &Reading, cell: &str) -> Diagnostic {
    reading.error(format!("{cell} goes on in the next line")).help("export the table as CSV")
}

fn rows(text: &str, top: &Top, reading: &mut Reading) -> Result<Grid> {
    let mut grid = Grid::new(top.cells(top.header.1).iter().map(|name| name.trim().to_owned()).collect());
    let (mut ended, mut rules, mut cut) = (top.rule.1.trim().starts_with('└'), 0, None);
    // A box in which a cell takes several lines has a rule between its rows.
    let (mut parts_rows, mut continued, mut filler, mut is_one_row) = (false, None, None, top.framed);
    for (at, line) in lines(text).enumerate().skip(top.rule.0 + 1).filter(|(at, _)| !reading.options.skips(at + 1)) {
        let (place, has_bars) = (reading.place(at + 1), line.contains(BARS));
        if line.trim().starts_with("only showing top ") {
            reading.note(format!("{place} says {}, so the table that was shown has more", excerpt(line.trim())));
        }
        if row_count(line).is_some_and(|count| count < grid.lines.len()) {
            return Err(wrapped(reading, &format!("{place} counts fewer rows, so a cell")));
        }
        if is_footer(line)
            || top.framed && !has_bars && !is_rule(line) && !line.trim().is_empty() && (rules > 0 || top.is_markdown())
        {
            ended = true;
        } else if is_rule(line) && (!has_bars || line.trim() == top.rule.1.trim()) && line.contains(is_joint) {
            rules += 1;
            ended |= rules > 1;
        } else if ended && has_bars {
            let help = format!("keep one table, or give --skip {}-{}", at + 1, lines(text).count());
            return Err(reading.error(format!("{place} belongs to a second table")).help(help));
        } else if !ended && (has_bars || !line.trim().is_empty() || top.width() == 1 && line.starts_with(' ')) {
            let cells = top.cells(line);
            // psql marks a cell that goes on in the next line with a plus in place of its last space.
            let is_marked = |cell: &&str| cell.ends_with(" +") || cell.ends_with('+') && cells.last() != Some(cell);
            if !top.framed && !top.is_markdown() && cells.iter().any(|cell| cell.starts_with(' ') && is_marked(cell)) {
                return Err(wrapped(reading, &format!("a cell in {place}")));
            }
            let is_cut = |cell: &&&str| {
                cell.ends_with("...") && cell.trim().chars().count() == CUT_LENGTH
                    || cell.trim().ends_with('…') && cell.trim() != "…"
            };
            cut = cut.or(cells.iter().find(is_cut).map(|cell| format!("{} in {place}", excerpt(cell.trim()))));
            let unescaped = |cell: &str| if top.is_markdown() { cell.replace("\\|", "|") } else { cell.to_owned() };
            let cells = cells.into_iter().map(unescaped).collect_vec();
            parts_rows |= rules > 0;
            // People draw boxes of ASCII too, with empty cells and a rule above a total. There the first cell has to be empty.
            let telling = if top.rule.1.is_ascii() { 1 } else { cells.len() };
            let may_continue = rules == 0 && cells.iter().take(telling).any(|cell| cell.trim().is_empty());
            continued = continued.or(grid.lines.last().copied().filter(|_| may_continue));
            is_one_row &= may_continue || grid.lines.is_empty();
            match cells.len() == top.width() {
                true if cells.iter().all(|cell| FILLERS.contains(&cell.trim())) => filler = filler.or(Some(place)),
                // A program drew this row, so even an empty one is data.
                true => grid.push(at + 1, cells.iter().map(|cell| Cell::from(cell.trim()))),
                false => grid.offer(at + 1, cells.iter().map(|cell| Cell::from(cell.trim())), reading)?,
            }
            rules = 0;
        }
    }
    // A box of one row has no rule between rows. Each line after its first has an empty cell.
    let may_wrap = (parts_rows || is_one_row) && !top.is_markdown() && reading.options.ragged.is_none();
    if let Some(line) = continued.filter(|_| may_wrap) {
        let error = wrapped(reading, &format!("it may be that a cell in {}", reading.place(line as usize)));
        return Err(error.help("or give --ragged pad if each line is a row"));
    }
    if let Some(place) = filler {
        reading.note(format!("{place} stands for rows that were not printed, so the table that was shown has more"));
    }
    if let Some(at) = grid.names.iter().position(|name| FILLERS.contains(&name.as_str())) {
        let (name, _) = (grid.names.remove(at), grid.columns.remove(at));
        reading
            .note(format!("`{name}` stands for columns that were not printed, so the table that was shown has more"));
    }
    if let Some(cell) = cut {
        reading.note(format!("{cell} seems to be cut short; show(truncate=False) prints whole cells"));
    }
    Ok(grid)
}
