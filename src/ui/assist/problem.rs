//! A problem's page as it was read, and a result beside what the page expects.

use itertools::Itertools;

use crate::course::page::{Listing, Shown};
use crate::diagnostic::plural;
use crate::io::import::problem::{Comparison, Example, Expected, Problem};
use crate::value::Table;

/// Each table with its types, and each note.
pub(crate) fn reading(problem: &Problem) -> Vec<String> {
    let first = &problem.examples[0];
    let tables = first.tables.iter().map(|(name, loaded)| format!("{name} has {}", loaded.summary()));
    let output = first.expected.iter().map(|Expected { table, .. }| {
        format!(
            "The expected output has {}: {}",
            plural(table.height(), "row"),
            table.fields.iter().map(|field| &field.name).join(", ")
        )
    });
    let examples =
        (problem.examples.len() > 1).then(|| format!("This is the first of {} examples.", problem.examples.len()));
    tables.chain(output).chain(examples).chain(problem.notes.iter().map(|note| format!("note: {note}"))).collect()
}

pub(crate) fn inputs(example: &Example) -> Shown {
    let listing =
        |(name, loaded): &(String, crate::io::import::Loaded)| Some(Listing::new(name, loaded.table.whole().ok()?));
    Shown::Tables(example.tables.iter().filter_map(listing).collect())
}

pub(crate) fn side_by_side(expected: &Expected, result: Option<&(Table, Comparison)>) -> Shown {
    let missing = result.map(|(_, comparison)| comparison.missing.clone()).unwrap_or_default();
    let yours =
        result.map(|(table, comparison)| Listing::new("yours", table.clone()).marking(comparison.extra.clone()));
    Shown::Tables(
        [Listing::new("expected", expected.table.clone()).marking(missing)].into_iter().chain(yours).collect(),
    )
}
