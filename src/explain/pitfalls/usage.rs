//! What the rest of the query does with a window's result.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::plan::{Attribute, ColumnId, Expr, Op, Plan, WindowCall};

pub(crate) struct Usage {
    /// The result itself, under each name that it gets.
    pub copies: Vec<Attribute>,
    /// Those, and the columns worked out from them.
    derived: Vec<Attribute>,
    /// How each of those but the first is worked out, in that order. None if a window reads one, or if one has a say
    /// in which rows there are.
    pub formulas: Option<Vec<(Attribute, Expr)>>,
    /// Whether it can change what is shown. Spark does not compute a window that cannot.
    pub live: bool,
}

/// How the columns of one query come from one another. It is worked out once, for all the query's windows.
#[derive(Default)]
pub(crate) struct Lineage {
    /// For each column, those that are worked out from it, and whether each is only a copy.
    readers: HashMap<ColumnId, Vec<(Attribute, bool)>>,
    /// What a select list makes each column of.
    formulas: HashMap<ColumnId, Expr>,
    /// The columns that decide which rows are shown.
    observed: HashSet<ColumnId>,
    /// Those that are shown, or that the last step sorts by.
    shown: HashSet<ColumnId>,
}

impl Lineage {
    /// `nodes` are those of one query, each after its inputs.
    pub(crate) fn of(nodes: &[Plan]) -> Self {
        let mut lineage = Self::default();
        let last_sorts = nodes.iter().rev().take_while(|node| matches!(node.op, Op::Sort(_) | Op::Named(_)));
        let last_sorts = &nodes[nodes.len() - last_sorts.count()..];
        for node in nodes {
            match &node.op {
                Op::Sort(keys) if last_sorts.contains(node) => {
                    lineage.shown.extend(keys.iter().flat_map(|key| key.expr.columns()).map(|column| column.id))
                }
                Op::Project(_) => node.made().for_each(|(column, expr)| lineage.follow(column, expr)),
                Op::Alias => {
                    let sources = node.inputs[0].columns.iter().map(|column| column.expr(&node.span));
                    node.columns.iter().zip(sources).for_each(|(column, source)| lineage.follow(column, &source));
                }
                Op::Window(calls) => {
                    for call in calls {
                        for source in call.exprs().flat_map(Expr::columns) {
                            lineage.readers.entry(source.id).or_default().push((call.output.clone(), false));
                        }
                    }
                }
                Op::Set { .. } | Op::Recursion(_) => {
                    lineage.observe(node.inputs.iter().flat_map(|input| input.columns.iter()))
                }
                op => lineage.observe(op.exprs().into_iter().flat_map(Expr::columns)),
            }
        }
        lineage.shown.extend(nodes.last().into_iter().flat_map(|shown| shown.columns.iter()).map(|column| column.id));
        lineage
    }

    fn follow(&mut self, column: &Attribute, expr: &Expr) {
        let is_copy = expr.written().column().is_some();
        for source in expr.columns().into_iter().filter(|source| *source != column) {
            self.readers.entry(source.id).or_default().push((column.clone(), is_copy));
            self.formulas.insert(column.id, expr.clone());
        }
    }

    fn observe<'a>(&mut self, columns: impl Iterator<Item = &'a Attribute>) {
        self.observed.extend(columns.map(|column| column.id));
    }

    /// `column`, under each name that it gets.
    pub(crate) fn copies(&self, column: &Attribute) -> Vec<Attribute> {
        self.descendants(column, true)
    }

    /// `start`, and the columns that come from it in any number of steps.
    fn descendants(&self, start: &Attribute, only_copies: bool) -> Vec<Attribute> {
        let (mut found, mut seen) = (vec![start.clone()], HashSet::from_iter([start.id]));
        let mut next = 0;
        while let Some(source) = found.get(next) {
            let readers = self.readers.get(&source.id).into_iter().flatten();
            let new = readers.filter(|(column, is_copy)| (*is_copy || !only_copies) && seen.insert(column.id));
            found.extend(new.map(|(column, _)| column.clone()));
            next += 1;
        }
        found
    }
}

impl Usage {
    pub(crate) fn of(call: &WindowCall, lineage: &Lineage) -> Self {
        let derived = lineage.descendants(&call.output, false);
        let decides = derived.iter().any(|column| lineage.observed.contains(&column.id));
        let live = decides || derived.iter().any(|column| lineage.shown.contains(&column.id));
        let formula = |column: &Attribute| Some((column.clone(), lineage.formulas.get(&column.id)?.clone()));
        let formulas = derived[1..].iter().sorted_by_key(|column| column.id).map(formula).collect::<Option<_>>();
        Self { copies: lineage.copies(&call.output), formulas: formulas.filter(|_| !decides), derived, live }
    }

    /// Whether nothing is worked out from the result, not even a cast.
    pub(crate) fn is_only_copied(&self) -> bool {
        self.derived.len() == self.copies.len() && self.copies.iter().all(|copy| copy.ty == self.copies[0].ty)
    }

    /// Whether `expr` is the result, perhaps cast.
    pub(crate) fn is(&self, expr: &Expr) -> bool {
        expr.written().column().is_some_and(|column| self.copies.contains(column))
    }

    pub(crate) fn feeds(&self, expr: &Expr) -> bool {
        expr.columns().into_iter().any(|column| self.derived.contains(column))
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
