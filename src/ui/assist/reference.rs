//! The catalog as text: help on one function, and the page that lists them all.

use itertools::Itertools;

use crate::diagnostic::{DialectName, Result};
use crate::plan::catalog::{Entry, Function};
use crate::plan::dialect;

/// How to call a function, and what it does.
pub(crate) fn function(name: &str, dialect: DialectName) -> Result<String> {
    let (entry, name) = dialect.rules().function(name).ok_or_else(|| dialect::named(dialect).unknown_function(name))?;
    let others = entry.names.iter().filter(|other| **other != name).join(", ");
    let use_with = match entry.function {
        Function::Window(_) if !dialect.is_spark() => "\nIt needs a window: OVER (ORDER BY ...).",
        Function::Window(_) => "\nIt needs a window with an order: OVER (ORDER BY ...), or .over(Window.orderBy(...)).",
        Function::Aggregate(_) => {
            "\nWith GROUP BY it gives a row for each group, and with a window a value for each row."
        }
        _ => "",
    };
    let also = if others.is_empty() { String::new() } else { format!("\nAlso called {others}.") };
    Ok(format!("{}\n{}{use_with}{also}\n", usage(entry, name), entry.summary))
}

/// The reference page, in Markdown.
pub(crate) fn page(dialect: DialectName) -> String {
    let row = |entry: &Entry| {
        let others = entry.names[1..].iter().map(|name| format!(", `{name}`")).join("");
        format!("| `{}`{others} | {} |\n", usage(entry, entry.names[0]), entry.summary.replace('*', "\\*"))
    };
    let family = |(title, entries): &(&str, &[Entry])| {
        format!("\n## {title}\n\n| Function | What it gives |\n|---|---|\n{}", entries.iter().map(row).join(""))
    };
    let families = dialect.rules().families.iter().map(family).join("");
    if !dialect.is_spark() {
        return format!("# Functions of {dialect}\n\nParameters in brackets are optional.\n{families}");
    }
    format!(
        "# Functions\n\nEach works in SQL and, where PySpark has it, as `F.name`. Parameters go by PySpark's keywords, and those in\n\
         brackets are optional. `framewalk functions` prints this page from the catalog, and with `--dialect` it prints\n\
         PostgreSQL's or MySQL's.\n{families}"
    )
}

fn usage(entry: &Entry, name: &str) -> String {
    if matches!(entry.function, Function::Operator(_)) && !name.starts_with("is") {
        name.to_owned()
    } else {
        entry.usage(name)
    }
}
