//! Lines, brackets and parentheses, for both languages.

use itertools::Itertools;

use crate::diagnostic::printable;

/// A longer list gets a line for each of its parts. The rest of a line of 100 is for what stands around it.
const WIDTH: usize = 88;

/// The text of an expression, and how tightly it binds.
pub(crate) struct Fragment {
    pub text: String,
    pub binding: Precedence,
}

/// From loose to tight. Python's comparisons are looser than its `&` and `|`, and SQL's are tighter than AND and OR.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Precedence {
    PythonComparison,
    Or,
    And,
    Not,
    Predicate,
    Sum,
    Product,
    Sign,
    Atom,
}

impl Fragment {
    pub(crate) fn new(text: String, binding: Precedence) -> Self {
        Self { text, binding }
    }

    pub(crate) fn atom(text: String) -> Self {
        let binding = if text.starts_with('-') { Precedence::Sign } else { Precedence::Atom };
        Self { text, binding }
    }

    /// The text for a place that needs `binding` or a tighter one.
    pub(crate) fn at_least(self, binding: Precedence) -> String {
        if self.binding >= binding { self.text } else { format!("({})", self.text) }
    }

    pub(crate) fn tighter_than(self, binding: Precedence) -> String {
        if self.binding > binding { self.text } else { format!("({})", self.text) }
    }

    /// An operator that groups from the left.
    pub(crate) fn infix(self, symbol: &str, right: Self, binding: Precedence) -> Self {
        let (left, right) = (self.at_least(binding), right.tighter_than(binding));
        let breaks = left.len() + right.len() > WIDTH && right.len() > WIDTH / 4;
        Self::new(format!("{left}{}{symbol} {right}", if breaks { '\n' } else { ' ' }), binding)
    }
}

pub(crate) fn fits(text: &str) -> bool {
    text.len() <= WIDTH && !text.contains('\n')
}

pub(crate) fn indented(text: &str, indent: &str) -> String {
    text.split('\n').map(|line| format!("{indent}{line}")).join("\n")
}

/// One line of comment. It ends in a full stop, since in Spark SQL a final backslash would take in the next line.
pub(crate) fn comment(marker: &str, text: &str) -> String {
    format!("{marker} {}.", printable(text))
}

/// `range` takes the same arguments in both languages.
pub(crate) fn range(start: i64, end: i64, step: i64) -> String {
    match (start, step) {
        (0, 1) => format!("range({end})"),
        (_, 1) => format!("range({start}, {end})"),
        _ => format!("range({start}, {end}, {step})"),
    }
}
