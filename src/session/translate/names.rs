//! Names for what a translation defines, and the qualifiers that its columns need.

use std::cell::Cell;
use std::collections::HashSet;

use itertools::Itertools;

use super::select::Select;
use crate::language::print::is_word;
use crate::plan::catalog::{AggregateFunction, Function, Operator};
use crate::plan::dialect::spark::naming;
use crate::plan::{Attribute, CastMode, Expr, ExprKind, WindowSpec, same_name};
use crate::value::Type;

/// The names that are taken, with no regard for letter case.
#[derive(Clone, Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    pub(crate) fn of<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self(taken.into_iter().map(str::to_lowercase).collect())
    }

    /// The first of `wishes` that is free, or else the last with a number.
    pub(crate) fn take(&mut self, wishes: &[impl AsRef<str>]) -> String {
        let last = wishes.last().map_or("t", AsRef::as_ref);
        let mut names =
            wishes.iter().map(|wish| wish.as_ref().to_owned()).chain((2..).map(|number| format!("{last}_{number}")));
        names.find(|name| self.0.insert(name.to_lowercase())).unwrap_or_default()
    }
}

/// `sum_amount` for `sum(amount)`.
pub(crate) fn as_word(name: &str) -> String {
    if is_word(name) {
        return name.to_owned();
    }
    let word = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).take(4).join("_");
    if is_word(&word) { word } else { format!("t{word}") }
}

/// Names for a window, best first, such as `by_rep` and `by_rep_day`.
pub(crate) fn window_titles(spec: &WindowSpec) -> Vec<String> {
    let order = spec.order.iter().map(|key| &key.expr);
    let keys = spec.partition.iter().take(2).chain(order.take(1)).flat_map(|key| key.columns().into_iter().take(1));
    let keys = keys.map(|column| as_word(&column.name).to_lowercase()).collect_vec();
    let word = if spec.order.is_empty() { "per" } else { "by" };
    let title = |count: usize| format!("{word}_{}", keys.iter().take(count).join("_"));
    let shortest = if keys.is_empty() { "all_rows".to_owned() } else { title(spec.partition.len().clamp(1, 2)) };
    let framed = format!("{shortest}_{}", spec.frame.unit.to_string().to_lowercase());
    match keys.len() {
        _ if !spec.frame_implied => vec![shortest, framed],
        0 => vec![shortest],
        count => vec![shortest, title(count)],
    }
}

/// Whether Spark gives `expr` this name by itself, in either language.
pub(crate) fn names_itself(expr: &Expr, name: &str) -> bool {
    use AggregateFunction::{Avg, Count, Max, Min, Sum};
    let plain = |call: &crate::plan::Call| {
        let known = match call.function() {
            Function::Window(_) | Function::Aggregate(Sum | Count | Avg | Min | Max) => true,
            Function::Operator(Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide) => {
                call.args.iter().all(|arg| arg.ty.is_numeric()) && !call.args[0].is_constant()
            }
            _ => false,
        };
        let unfolded = call
            .written_names
            .iter()
            .all(|(at, name)| call.args.get(*at).is_some_and(|arg| naming::spell(arg) == *name));
        known && unfolded && call.name == call.entry.names[0] && call.filter.is_none() && call.ignore_nulls.is_none()
    };
    let differs = |part: &Expr| match &*part.kind {
        ExprKind::Column(_) | ExprKind::Cast(_, CastMode::Implicit, _) => false,
        ExprKind::Literal(_) => !matches!(part.ty, Type::Int | Type::Void),
        ExprKind::Call(call) => !plain(call),
        ExprKind::Over(window) => !plain(&window.call) || window.spec.frame.offsets().next().is_some(),
        _ => true,
    };
    match expr.column() {
        // A column takes the letter case in which it is asked for.
        Some(column) => same_name(&column.name, name),
        None => expr.find(differs).is_none() && naming::column_name(expr) == name,
    }
}

/// The sources of the `Select` that is being written, after those of the ones around it.
#[derive(Default)]
pub(crate) struct Qualifiers {
    levels: Vec<Level>,
}

struct Level {
    sources: Vec<Qualifier>,
    visible: Vec<Attribute>,
}

struct Qualifier {
    name: String,
    /// What the source is called if it gets no alias.
    title: String,
    columns: Vec<Attribute>,
    used: Cell<bool>,
}

impl Qualifiers {
    /// `titles` are the sources' own names, for those that the user gave no alias.
    pub(crate) fn enter(&mut self, select: &Select, titles: &[String]) {
        let mut taken = Names::of(self.qualifiers().map(|source| source.name.as_str()));
        let qualifier = |(source, title): (&super::select::FromItem, &String)| Qualifier {
            name: taken.take(&[as_word(source.alias.as_ref().unwrap_or(title))]),
            title: title.clone(),
            columns: source.columns.clone(),
            used: Cell::new(false),
        };
        let sources = select.sources.iter().zip(titles).map(qualifier).collect();
        self.levels.push(Level { sources, visible: select.joined().visible });
    }

    /// The alias of each source, if some column was qualified with it.
    pub(crate) fn leave(&mut self) -> Vec<Option<String>> {
        let sources = self.levels.pop().into_iter().flat_map(|level| level.sources);
        sources.map(|source| source.used.get().then_some(source.name)).collect()
    }

    fn qualifiers(&self) -> impl Iterator<Item = &Qualifier> {
        self.levels.iter().flat_map(|level| &level.sources)
    }

    pub(crate) fn is_qualifier(&self, name: &str) -> bool {
        self.qualifiers().any(|source| same_name(&source.name, name))
    }

    /// Whether a source has it, so that it is not an alias or a lambda's parameter.
    pub(crate) fn has(&self, column: &Attribute) -> bool {
        self.qualifiers().any(|source| source.columns.contains(column))
    }

    /// What has to stand before the column's name. With `qualify`, even if no other column has that name.
    pub(crate) fn qualifier(&self, column: &Attribute, qualify: bool) -> Option<&str> {
        let source = self.qualifiers().find(|source| source.columns.contains(column))?;
        let level = self.levels.last()?;

        let alone = level.visible.iter().filter(|other| same_name(&other.name, &column.name)).eq([column]);
        let qualified = qualify || !alone;
        // Another source of that name would hide this one, unless it has an alias too.
        let namesakes = self.qualifiers().filter(|other| same_name(&other.title, &source.name));
        namesakes.chain([source]).filter(|_| qualified).for_each(|source| source.used.set(true));
        qualified.then_some(&source.name)
    }
}
