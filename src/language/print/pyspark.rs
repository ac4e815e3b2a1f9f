//! Names, strings and windows as PySpark spells them.

use itertools::Itertools;

use super::sql;
use crate::diagnostic::steers_terminal;
use crate::plan::{Bound, Frame, SortKey};

pub(crate) fn string(text: &str) -> String {
    string_in(text, '"')
}

pub(crate) fn string_in(text: &str, quote: char) -> String {
    let escaped = |c: char| match c {
        _ if c == quote || "\\\n\r\t".contains(c) => c.escape_default().to_string(),
        _ if c.is_control() => format!("\\x{:02x}", u32::from(c)),
        _ if steers_terminal(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("{quote}{}{quote}", text.chars().map(escaped).join(""))
}

/// The text by which PySpark finds a column. In one, a dot would start a field and a star mean all columns.
pub(crate) fn column(qualifier: Option<&str>, name: &str) -> String {
    let part = |name: &str| match name.is_empty() || name.contains(['.', '`', '*']) {
        true => sql::quoted(name),
        false => name.to_owned(),
    };
    qualifier.into_iter().chain([name]).map(part).join(".")
}

/// The function, or the method of a `Column`, that gives a key its direction. None if it needs none.
pub(crate) fn direction<E>(key: &SortKey<E>) -> Option<String> {
    let direction = if key.descending { "desc" } else { "asc" };
    match key.nulls_first {
        None => key.descending.then(|| direction.to_owned()),
        Some(first) => Some(format!("{direction}_nulls_{}", if first { "first" } else { "last" })),
    }
}

/// One argument of `rowsBetween`. `window` is the program's name for the class `Window`.
pub(crate) fn bound(bound: &Bound<String>, window: &str) -> String {
    match bound {
        Bound::UnboundedPreceding => format!("{window}.unboundedPreceding"),
        Bound::Preceding(offset) => offset.strip_prefix('-').map_or_else(|| format!("-{offset}"), str::to_owned),
        Bound::CurrentRow => format!("{window}.currentRow"),
        Bound::Following(offset) => offset.clone(),
        Bound::UnboundedFollowing => format!("{window}.unboundedFollowing"),
    }
}

/// `.rowsBetween(start, end)`, with each bound as `spell` gives it.
pub(crate) fn frame(frame: &Frame<String>, spell: impl Fn(usize, &Bound<String>) -> String) -> String {
    format!(".{}({}, {})", frame.unit.method(), spell(0, &frame.start), spell(1, &frame.end))
}

pub(crate) fn partition_by(keys: &[String]) -> String {
    call(".partitionBy", keys)
}

pub(crate) fn order_by(keys: &[String]) -> String {
    call(".orderBy", keys)
}

fn call(method: &str, arguments: &[String]) -> String {
    format!("{method}({})", arguments.join(", "))
}
