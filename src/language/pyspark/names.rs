//! The names that Python 3.11 and PySpark 4.3 really have, to tell a slip from something that framewalk lacks.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The public names of each module and class, and the parameters of a few methods, under its name in brackets.
static NAMES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let sections = include_str!("names.txt").split('[').filter_map(|section| section.split_once(']'));
    sections.map(|(owner, names)| (owner, names.split_whitespace().collect())).collect()
});

/// The names in a module or a class, if they are on record.
pub(crate) fn of(owner: &str) -> Option<&'static [&'static str]> {
    NAMES.get(owner).map(Vec::as_slice)
}

pub(crate) fn all<'a>(owner: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    of(owner).unwrap_or_default().iter().copied()
}

pub(crate) fn has(owner: &str, name: &str) -> bool {
    of(owner).is_some_and(|names| names.contains(&name))
}
