//! Cuts a page into lines of prose, tables, and lists of columns.

use itertools::Itertools;

use super::types::is_type;
use crate::io::text;
use crate::language::lexer::is_identifier;

/// The cells of one line, and its number.
pub(super) type Row = (usize, Vec<String>);

pub(super) enum Block {
    Prose(String),
    /// The first row has the names.
    Table(Vec<Row>),
    /// Each column's name and type.
    Schema(Vec<(String, String)>),
}

pub(super) fn blocks(page: &str) -> Vec<Block> {
    let plain = |line: &str| {
        let spaced =
            line.replace(['\u{a0}', '\u{202f}', '\u{2003}', '\u{2002}'], " ").replace(['\u{200b}', '\u{feff}'], "");
        if spaced.trim_start().starts_with("```") { String::new() } else { spaced }
    };
    let lines = text::lines(page).map(plain).collect_vec();
    let (mut blocks, mut at) = (Vec::new(), 0);
    while let Some(rest) = lines.get(at..).filter(|rest| !rest.is_empty()) {
        // A sentence may stand between the output's caption and its rows.
        let is_due = match &blocks[..] {
            [.., Block::Prose(line)] if super::caption::announces_table(line) => true,
            [.., Block::Prose(line), Block::Prose(_)] => super::caption::Caption::of(line).is_output,
            _ => false,
        };
        let table = || boxed(rest).or_else(|| tabbed(rest)).or_else(|| is_due.then(|| spaced(rest))?);
        at += if let Some((columns, length)) = declarations(rest) {
            blocks.push(Block::Schema(columns));
            length
        } else if let Some((rows, length)) = table() {
            let mut rows = rows.into_iter().map(|(line, cells)| (at + line + 1, cells)).collect_vec();
            rows[0]
                .1
                .iter_mut()
                .filter(|title| !title.contains("(*)"))
                .for_each(|title| *title = title.trim_matches(['`', '*']).to_owned());
            unquote(&mut rows[1..]);
            blocks.push(schema(&rows).map_or(Block::Table(rows), Block::Schema));
            length
        } else {
            blocks.extend(Some(unmarked(&rest[0])).filter(|line| !line.is_empty()).map(Block::Prose));
            1
        };
    }
    blocks
}

/// Some pages write each text of a column in quotes.
fn unquote(rows: &mut [Row]) {
    let inside = |cell: &str| {
        ['"', '\''].into_iter().find_map(|quote| Some(cell.strip_prefix(quote)?.strip_suffix(quote)?.to_owned()))
    };
    for at in 0..rows.first().map_or(0, |(_, cells)| cells.len()) {
        let mut cells = rows.iter().filter_map(|(_, cells)| cells.get(at));
        if cells.all(|cell| inside(cell).is_some() || cell.is_empty() || super::types::NULLS.contains(&cell.as_str())) {
            rows.iter_mut()
                .filter_map(|(_, cells)| cells.get_mut(at))
                .for_each(|cell| *cell = inside(cell).unwrap_or(cell.clone()));
        }
    }
}

/// Without Markdown's marks.
fn unmarked(text: &str) -> String {
    text.replace(['`', '*'], "").trim().trim_start_matches("##").trim_start_matches('#').trim().to_owned()
}

fn is_rule(line: &str) -> bool {
    line.contains(['-', '=']) && line.contains(['+', '|']) && line.chars().all(|c| "+-=|: \t".contains(c))
}

/// Rows between bars, with any rules. The borders need not line up, and the last bar may be missing.
fn boxed(lines: &[String]) -> Option<(Vec<Row>, usize)> {
    let is_row = |line: &str| line.trim_start().starts_with('|');
    let is_unframed = lines[0].contains('|') && !is_row(&lines[0]) && lines.get(1).is_some_and(|line| is_rule(line));
    let is_border = |line: &str| line.contains("--") && line.chars().all(|c| "+-=|: \t".contains(c));
    let own = lines
        .iter()
        .take_while(|line| is_border(line) || is_row(line) || (is_unframed && line.contains('|')))
        .collect_vec();
    let cells = |line: &str| {
        let line = line.trim().replace("\\|", "\0");
        let inside = line.strip_prefix('|').unwrap_or(&line);
        let inside = inside.strip_suffix('|').or(inside.strip_suffix(" +")).unwrap_or(inside);
        inside.split('|').map(|cell| cell.trim().replace('\0', "|")).collect_vec()
    };
    // Below the names, `| - | - |` is a row.
    let rows = own.iter().enumerate().filter(|(at, line)| !(is_border(line) || (*at == 1 && is_rule(line))));
    let rows = rows.map(|(at, line)| (at, cells(line))).collect_vec();
    (own.len() > 1 && !rows.is_empty()).then_some((rows, own.len()))
}

/// As a browser copies a table. It may drop the tabs before a row's last, empty cells.
fn tabbed(lines: &[String]) -> Option<(Vec<Row>, usize)> {
    let cells = |line: &str| line.split('\t').map(|cell| cell.trim().to_owned()).collect_vec();
    let names = Some(cells(lines[0].trim_end())).filter(|_| lines[0].trim().contains('\t'))?;
    let is_row = |line: &&String| line.contains('\t') || line.trim().parse::<f64>().is_ok();
    let row = |(at, line): (usize, &String)| {
        let mut cells = cells(line.trim_end());
        cells.resize(cells.len().max(names.len()), String::new());
        (at, cells)
    };
    let rows = lines.iter().take_while(is_row).enumerate().map(row).collect_vec();
    let length = rows.len();
    (length > 1 || names.iter().all(|name| is_identifier(name))).then_some((rows, length))
}

/// Straight under its caption: a table of one column, or one whose tabs have become spaces.
fn spaced(lines: &[String]) -> Option<(Vec<Row>, usize)> {
    let cells =
        |line: &str| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).map(str::to_owned).collect_vec();
    let names = Some(cells(&lines[0])).filter(|_| !super::caption::is_caption(&lines[0]))?;
    let is_row = |line: &&String| match cells(line).len() {
        1 if names.len() == 1 => {
            line.split_whitespace().count() <= 4
                && !super::caption::is_caption(line)
                && !line.contains('|')
                && !is_rule(line)
        }
        width => width > 1 && names.len() > 1,
    };
    let rows = lines.iter().take_while(is_row).map(|line| cells(line)).enumerate().collect_vec();
    let length = rows.len();
    (length > 1 && names.iter().all(|name| is_identifier(name) || name == "Column Name")).then_some((rows, length))
}

/// A table with the titles "Column Name" and "Type".
fn schema(rows: &[Row]) -> Option<Vec<(String, String)>> {
    let column = |(_, cells): &Row| Some((unmarked(cells.first()?), unmarked(cells.get(1)?)));
    let columns: Vec<_> = rows.iter().map(column).collect::<Option<_>>()?;
    let [name, ty] = [&columns[0].0, &columns[0].1].map(|title| title.to_lowercase().replace('_', " "));
    let has_types = |columns: &[(String, String)]| !columns.is_empty() && columns.iter().all(|(_, ty)| is_type(ty));
    if ty.ends_with("type") && (name.starts_with("column") || has_types(&columns[1..])) {
        return Some(columns[1..].to_vec());
    }
    (rows.len() > 1 && rows[0].1.len() == 2 && has_types(&columns)).then_some(columns)
}

/// `id: int` on each line, or the name on one line and the type on the next.
fn declarations(lines: &[String]) -> Option<(Vec<(String, String)>, usize)> {
    let (mut columns, mut at) = (Vec::new(), 0);
    while let Some(line) = lines.get(at).map(|line| unmarked(line)) {
        let line = line.trim_start_matches(['-', '•', ' ']);
        let (name, ty) = line
            .split_once([':', ' '])
            .map_or((line, ""), |(name, ty)| (name, ty.trim_start_matches([':', ' ', '\t'])));
        let below = lines.get(at + 1).map_or("", |line| line.trim());
        let (ty, length) = if ty.is_empty() { (below, 2) } else { (ty, 1) };
        if !is_identifier(name) || !is_type(ty) {
            break;
        }
        columns.push((name.to_owned(), ty.to_owned()));
        at += length;
    }
    (columns.len() > 1).then_some((columns, at))
}
