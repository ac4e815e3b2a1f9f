//! A notebook as one text, which can be edited and saved like any program.
//!
//! ```text
//! # %%
//! laps.createOrReplaceTempView("laps")
//! # %% [sql]
//! SELECT * FROM laps
//! ```
//!
//! A line `# %%` starts each cell, as in VS Code and Jupytext. Inside one, a magic such as `%sql` changes the language.

use std::ops::Range;

use super::sql::starts_statement;
use crate::diagnostic::CELL_MARK;

/// A stretch of a cell that is in one language.
pub(crate) struct Cell {
    pub range: Range<usize>,
    pub kind: CellKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CellKind {
    Python,
    Sql,
    Markdown,
    /// A shell command or the like, which makes no table.
    Aside,
    /// Scala or R.
    Foreign,
    /// `%run`, which may make any table.
    OtherNotebook,
    /// The address of the database that the SQL cells go to.
    Connection,
}

const SQL_MAGICS: [&str; 3] = ["sql", "sparksql", "framewalk"];

/// The name in `%name` or `%%name`, and the rest of the line.
fn magic(line: &str) -> Option<(&str, &str)> {
    let named = line.strip_prefix('%')?.trim_start_matches('%');
    Some(named.split_at(named.find(char::is_whitespace).unwrap_or(named.len())))
}

pub(crate) fn is_notebook(text: &str) -> bool {
    let is_sql = |line| magic(line).is_some_and(|(name, _)| SQL_MAGICS.contains(&name));
    text.lines().any(|line| line.starts_with(CELL_MARK) || is_sql(line))
}

pub(crate) fn cells(text: &str) -> Vec<Cell> {
    let mut cells = vec![Cell { range: 0..0, kind: CellKind::Python }];
    let (mut has_code, mut end) = (false, 0);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let next = |from: usize, kind| Cell { range: from..end, kind };
        if let Some(tags) = line.strip_prefix(CELL_MARK) {
            has_code = false;
            let kinds = [("[sql]", CellKind::Sql), ("[markdown]", CellKind::Markdown)];
            let kind = kinds.into_iter().find(|(tag, _)| tags.contains(tag)).map_or(CellKind::Python, |(_, kind)| kind);
            cells.push(Cell { range: end..end, kind });
            continue;
        }
        let (name, rest) = magic(line).unwrap_or_default();
        let (after_name, is_cell_magic) = (end - rest.len(), line.starts_with("%%"));
        let is_whole = is_cell_magic || !has_code;
        match name {
            _ if SQL_MAGICS.contains(&name) && starts_statement(rest) => {
                cells.push(next(after_name, CellKind::Sql));
                cells.extend((!is_whole).then(|| next(end, CellKind::Python)));
            }
            _ if SQL_MAGICS.contains(&name) && rest.contains("://") => {
                let then = if is_cell_magic { CellKind::Sql } else { CellKind::Python };
                cells.extend([next(after_name, CellKind::Connection), next(end, then)]);
            }
            // `%%framewalk` is also for PySpark.
            "framewalk" if text[end..].split(CELL_MARK).next().is_some_and(|code| code.contains(".over(")) => {
                cells.push(next(end, CellKind::Python));
            }
            _ if SQL_MAGICS.contains(&name) => cells.push(next(end, CellKind::Sql)),
            "python" | "pyspark" | "py" | "time" | "timeit" if is_cell_magic => cells.push(next(end, CellKind::Python)),
            "python" | "pyspark" | "py" | "time" => {
                cells.push(next(end - rest.trim_start().len(), CellKind::Python));
            }
            "capture" => cells.push(next(end, CellKind::Python)),
            "md" | "md-sandbox" | "markdown" if is_whole => cells.push(next(start, CellKind::Markdown)),
            "sh" | "fs" | "bash" | "html" | "writefile" | "configure" if is_whole => {
                cells.push(next(start, CellKind::Aside));
            }
            "run" => cells.extend([next(start, CellKind::OtherNotebook), next(end, CellKind::Python)]),
            "scala" | "r" => cells.push(next(start, CellKind::Foreign)),
            _ if is_cell_magic => cells.push(next(start, CellKind::Foreign)),
            // Python's own reader skips a line such as `%pip install`, also in a notebook of SQL.
            "pip" | "conda" => cells.push(next(start, CellKind::Python)),
            _ => cells.last_mut().expect("there is a first").range.end = end,
        }
        has_code |= !is_blank(line);
    }
    cells.retain(|cell| cell.kind == CellKind::Markdown || !text[cell.range.clone()].lines().all(is_blank));
    cells
}

fn is_blank(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with('#') || line.starts_with("--")
}
