//! Which row names the columns, and what the columns are then called.

use std::collections::HashSet;

use itertools::Itertools;

use super::options::Header;
use super::spelling::is_gap;
use super::{Reading, date, excerpt, number};
use crate::diagnostic::Result;

/// How many of a file's first rows are looked at.
pub(crate) const HEAD_ROWS: usize = 100;

/// One of the first rows of a file.
pub(crate) struct TopRow {
    pub line: usize,
    pub cells: Vec<String>,
}

impl TopRow {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.filled().next().is_none()
    }

    /// A cell that is a value and no name. A year can be either.
    fn value(&self) -> Option<&str> {
        self.filled().find(|cell| (number::is_number(cell) && !is_year(cell)) || date::is_date(cell))
    }

    pub(crate) fn has_names(&self) -> bool {
        self.value().is_none()
    }

    /// `# exported today`, or `Report:` and its value.
    pub(crate) fn is_remark(&self) -> bool {
        let first = self.filled().next().unwrap_or_default();
        first.starts_with("# ") && !first.starts_with("# of") || first.ends_with(':') && self.filled().count() <= 2
    }
}

fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u32| (1900..=2100).contains(&year))
}

/// The line at which the table starts, and its names. Without names, that line is the first of the data.
pub(crate) struct TableStart {
    pub line: usize,
    pub names: Vec<String>,
    pub has_names: bool,
}

/// `head` has neither empty rows nor those that the user skips.
pub(crate) fn find(head: &[TopRow], reading: &mut Reading) -> Result<TableStart> {
    let named = |row: &TopRow| TableStart { line: row.line, names: row.cells.clone(), has_names: true };
    let first = head.first().ok_or_else(|| reading.empty())?;
    match reading.options.header {
        Some(Header::Absent) => {
            let names = vec![String::new(); first.cells.len()];
            return Ok(TableStart { line: first.line, names, has_names: false });
        }
        Some(Header::Line(line)) => {
            return head.iter().find(|row| row.line == line).map(named).ok_or_else(|| {
                reading.error(format!("{} has no names", reading.place(line))).help("give --header another number")
            });
        }
        None => {}
    }
    let at = below_titles(head).unwrap_or(0);
    // Above rows of words alone, a line of one cell may as well name a column.
    let may_be_name = at == 1 && first.cells.len() == 1 && !first.is_remark() && head[1].line == first.line + 1;
    let doubt = (may_be_name && head.iter().all(TopRow::has_names)).then_some([0, 1]);
    if let Some(rows) = doubt.or_else(|| Some([at, at + below_wide_title(&head[at..])?])) {
        let [upper, lower] = rows.map(|at| head[at].line);
        let error = reading.error(format!("{} may have the names, or a title", reading.place(upper)));
        return Err(error.help(format!("give --header {upper} or --header {lower}")));
    }
    // A year is a name in `city,2024,2025`, but not above other years.
    let below = head.get(at + 1).into_iter().flat_map(|row| &row.cells);
    let year = head[at].cells.iter().zip(below).find(|(cell, below)| is_year(cell) && is_year(below));
    if let Some(value) = head[at].value().or(year.map(|(cell, _)| cell.as_str())) {
        let (line, value) = (head[at].line, excerpt(value));
        let doubt = format!("{} has {value}, so it may be data and not the columns' names", reading.place(line));
        let help = format!("give --header none if there are no names, or --header {line} if these are they");
        return Err(reading.error(doubt).help(help));
    }
    if at > 0 {
        let (place, title) = (reading.place(head[at].line), excerpt(first.filled().next().unwrap_or_default()));
        let other = format!("--header chooses another {}", reading.unit);
        reading.note(format!("the names are in {place}, and what is above it, from {title}, is left out; {other}"));
    }
    Ok(named(&head[at]))
}

/// The first row that is no title: a title fills much less of its row than the table does, or stands apart from it.
fn below_titles(head: &[TopRow]) -> Option<usize> {
    let table = head.iter().filter(|row| !row.is_remark()).collect_vec();
    let lengths = table.iter().map(|row| row.cells.len()).counts();
    let usual = lengths.into_iter().max_by_key(|(length, count)| (*count, *length))?.0;
    let widest = table.iter().filter(|row| row.cells.len() == usual).map(|row| row.filled().count()).max()?;
    let is_title = |(row, next): (&TopRow, &TopRow)| {
        let (filled, apart) = (row.filled().count(), next.line > row.line + 1);
        // pandas leaves the name of its first column empty.
        let has_index = row.cells.len() == usual && row.cells[0].is_empty() && filled + 1 == usual;
        // `Sales report,,,`
        let is_mostly_empty = filled * 2 <= widest;
        // `Sales,2026,` above an empty line, or with a number where the names would have words.
        let is_short_line = filled < widest && (apart || !row.has_names());
        row.is_remark() || (!has_index && (is_mostly_empty || is_short_line))
    };
    let at = head.iter().tuple_windows().position(|pair| !is_title(pair)).unwrap_or(head.len() - 1);
    let is_whole = head[at].cells.len() == usual && head[at].filled().count() + 1 >= widest;
    (is_whole && (head[at].has_names() || head[0].filled().count() == 1 && head[0].cells.len() > 1)).then_some(at)
}

/// A title with a separator in it, or a list such as `Account,12345`, can be as wide as the table. So the names may
/// also be a full row of words with numbers or dates right below it, if the first stands apart or has an empty cell.
fn below_wide_title(head: &[TopRow]) -> Option<usize> {
    let first = head.first().filter(|first| !first.cells[0].is_empty())?;
    let gap = head.iter().tuple_windows().position(|(row, next)| next.line > row.line + 1).map(|at| at + 1);
    let has_empty_cell = first.filled().count() < first.cells.len();
    let at = gap.filter(|at| *at == 1 || !first.has_names()).or(has_empty_cell.then_some(1))?;
    let [names, below, ..] = &head[at..] else { return None };
    let are_names = names.has_names() && !names.cells.iter().any(|cell| is_gap(cell.trim()));
    let heads_values = !below.has_names() && below.line == names.line + 1 && names.cells.len() == below.cells.len();
    (are_names && heads_values && names.cells.iter().all_unique()).then_some(at)
}

/// Names that a query can use: each differs from the others, in more than letter case.
pub(crate) fn names(spelt: &[String], reading: &mut Reading) -> Vec<String> {
    let (mut names, mut taken) = (Vec::new(), HashSet::new());
    let keep = reading.options.keep_names;
    for (at, spelt) in spelt.iter().map(|name| name.trim()).enumerate() {
        let wanted = match spelt {
            "" => format!("_c{at}"),
            _ if keep => spelt.to_owned(),
            _ => tidy(spelt),
        };
        let mut choices = std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted}_{number}")));
        let name = choices.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
        if name != wanted {
            reading.note(format!("the name {} comes more than once, so column {} is `{name}`", excerpt(spelt), at + 1));
        }
        names.push(name);
    }
    if let Some((spelt, name)) = spelt.iter().zip(&names).find(|(spelt, _)| !keep && spelt.trim().contains(' ')) {
        reading.note(format!("{} is now `{name}`; --names keep leaves names as they are", excerpt(spelt.trim())));
    }
    names
}

/// `Sale Date` and `SALE_DATE` become `sale_date`. `saleDate` stays, since its capital parts the words.
pub(crate) fn tidy(name: &str) -> String {
    let is_camel = name.chars().tuple_windows().any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    let joined = name.split_whitespace().join("_");
    if is_camel { joined } else { joined.to_lowercase() }
}
