//! What the rest of the query does with a window's result.

use crate::plan::{Attribute, Expr, Op, Plan, WindowCall};

pub(crate) struct Usage {
    /// The result itself, under each name that it gets.
    pub copies: Vec<Attribute>,
    /// Those, and the columns worked out from them.
    derived: Vec<Attribute>,
    /// Whether it can change what is shown. Spark does not compute a window that cannot.
    pub live: bool,
}

impl Usage {
    /// `nodes` are those of one query, each after its inputs.
    pub(crate) fn of(call: &WindowCall, nodes: &[Plan]) -> Self {
        let mut usage = Self { copies: vec![call.output.clone()], derived: vec![call.output.clone()], live: false };
        for node in nodes {
            match &node.op {
                Op::Project(exprs) => {
                    node.columns.iter().zip(exprs).for_each(|(column, expr)| usage.follow(column, expr))
                }
                Op::Alias => {
                    let sources = node.inputs[0].columns.iter().map(|column| column.expr(&node.span));
                    node.columns.iter().zip(sources).for_each(|(column, source)| usage.follow(column, &source));
                }
                Op::Window(calls) => {
                    let readers = calls.iter().filter(|call| call.exprs().any(|expr| usage.feeds(expr)));
                    usage.derived.extend(readers.map(|call| call.output.clone()).collect::<Vec<_>>());
                }
                Op::Set { .. } | Op::Recursion(_) => {
                    usage.live |= node.inputs.iter().any(|input| usage.is_among(input))
                }
                op => usage.live |= op.exprs().into_iter().any(|expr| usage.feeds(expr)),
            }
        }
        usage.live |= nodes.last().is_some_and(|shown| usage.is_among(shown));
        usage
    }

    fn follow(&mut self, column: &Attribute, expr: &Expr) {
        if self.is(expr) && !self.copies.contains(column) {
            self.copies.push(column.clone());
        }
        if self.feeds(expr) && !self.derived.contains(column) {
            self.derived.push(column.clone());
        }
    }

    /// Whether `expr` is the result, perhaps cast.
    pub(crate) fn is(&self, expr: &Expr) -> bool {
        expr.written().column().is_some_and(|column| self.copies.contains(column))
    }

    pub(crate) fn feeds(&self, expr: &Expr) -> bool {
        expr.columns().into_iter().any(|column| self.derived.contains(column))
    }

    fn is_among(&self, plan: &Plan) -> bool {
        plan.columns.iter().any(|column| self.derived.contains(column))
    }

    /// Whether a name that the user gave to the result, or to something worked out from it, has such a word.
    pub(crate) fn is_called(&self, wanted: impl Fn(&str) -> bool) -> bool {
        self.derived.iter().flat_map(|column| words(&column.name)).any(|word| wanted(&word))
    }
}

/// The words of a name such as `running_total` or `avg7Days`. A name that Spark made up has none.
pub(crate) fn words(name: &str) -> Vec<String> {
    if name.contains('(') {
        return Vec::new();
    }
    let characters: Vec<char> = name.chars().collect();
    let joined = |a: &char, b: &char| {
        (a.is_numeric() && b.is_numeric())
            || (a.is_alphabetic() && b.is_lowercase())
            || (a.is_uppercase() && b.is_uppercase())
    };
    characters
        .chunk_by(joined)
        .filter(|word| word[0].is_alphanumeric())
        .map(|word| String::from_iter(word).to_lowercase())
        .collect()
}
