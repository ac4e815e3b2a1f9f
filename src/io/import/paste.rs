//! Tells a table that was pasted from a program.

use super::{boxed, date, number};
use crate::io::text;

/// Whether a paste is a table and no program: a box, cells that were copied from a spreadsheet, or the text of a CSV.
pub(crate) fn is_table(text: &str) -> bool {
    boxed::is_box(text) || has_rows(text, '\t') || [',', ';'].into_iter().any(|separator| is_csv(text, separator))
}

/// Names, and rows of as many cells below them.
fn has_rows(text: &str, separator: char) -> bool {
    let unquoted = |line: &str| line.split('"').step_by(2).map(|part| part.matches(separator).count()).sum();
    let count = |line: &str| if separator == '\t' { line.matches('\t').count() } else { unquoted(line) };
    let mut lines = text::lines(text).filter(|line| !line.is_empty()).peekable();
    let is_names = |line: &&str| {
        let first_word = line.split_whitespace().next().unwrap_or_default();
        count(line) > 0
            && line.split(separator).all(|name| !name.is_empty() && !name.contains(['=', ',', ';', '"', '\'']))
            && !["select", "with", "from", "import"].iter().any(|word| word.eq_ignore_ascii_case(first_word))
    };
    let first = lines.next_if(is_names);
    first.is_some_and(|first| lines.peek().is_some() && lines.all(|line| count(line) == count(first)))
}

/// Code has commas too, so this asks for more: plain words as names, and a number or a date right below them.
fn is_csv(text: &str, separator: char) -> bool {
    let mut lines = text::lines(text).filter(|line| !line.is_empty());
    let (names, row) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    has_rows(text, separator)
        && names.chars().all(|c| c.is_alphanumeric() || c == separator || "_- ".contains(c))
        && !names.to_lowercase().contains(" by ")
        && !row.contains(['(', '='])
        && row.split(separator).map(str::trim).any(|cell| number::is_number(cell) || date::is_date(cell))
}
