//! What a dialect says by a plain yes or no, or by a table.

use crate::diagnostic::{DialectName, ErrorKind};
use crate::plan::catalog::{Entry, Function};
use crate::plan::{NullOrder, same_name};
use crate::value::Notation;

pub(crate) struct Rules {
    pub name: DialectName,
    pub notation: Notation,
    pub null_order: NullOrder,
    /// Its functions in the order of the reference page, each family with its title.
    pub families: &'static [(&'static str, &'static [Entry])],
    /// The engine's name for an error. A test requires a recorded case for each, in which it and framewalk both give it.
    pub error_class: fn(ErrorKind) -> Option<&'static str>,
    /// A query is analysed as the SQL standard says, in `analysis/standard`. Spark departs from that in many ways: a select
    /// list sees its own aliases, a ranking needs an order, a subquery must be one that a join can stand for.
    pub standard: bool,
    /// `"Total"` and `total` are two names.
    pub case_sensitive: bool,
    /// An alias of the select list can stand inside an expression of GROUP BY or ORDER BY, and not only by itself.
    pub aliases_in_expressions: bool,
    pub having: HavingScope,
    pub dependence: Dependence,
    /// A derived table, a CTE or a view cannot have two columns of one name.
    pub distinct_column_names: bool,
    /// A RANGE frame's bound may lie beyond the type of its key.
    pub open_ended_ranges: bool,
}

/// The names that HAVING sees outside an aggregate.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HavingScope {
    Columns,
    /// The keys and the select list. Without an aggregate, HAVING then filters single rows.
    SelectList,
    Both,
}

/// Which columns count as having one value in a group, although they are not its keys.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dependence {
    None,
    /// Those of a table whose primary key is among the keys.
    PrimaryKey,
    /// Also what follows from equalities and from subqueries in FROM.
    Inferred,
}

impl Rules {
    pub(crate) fn entries(&self) -> impl Iterator<Item = &'static Entry> + use<> {
        self.families.iter().flat_map(|(_, entries)| *entries)
    }

    /// The function with this name, and the name as the dialect spells it.
    pub(crate) fn function(&self, name: &str) -> Option<(&'static Entry, &'static str)> {
        self.entries()
            .find_map(|entry| entry.names.iter().find(|known| self.same_name(known, name)).map(|known| (entry, *known)))
    }

    /// The names that can be typed before a parenthesis.
    pub(crate) fn function_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        let is_word = |name: &&str| name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
        let named = self.entries().filter(|entry| !matches!(entry.function, Function::Operator(_)));
        named.flat_map(|entry| entry.names).copied().filter(is_word)
    }

    pub(crate) fn same_name(&self, a: &str, b: &str) -> bool {
        if self.case_sensitive { a == b } else { same_name(a, b) }
    }
}
