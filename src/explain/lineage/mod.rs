//! Where each row of a query came from, and where it went.
//!
//! A *row* of a plan is an index into its rows where they lie, as for a window's input. The engine keeps the origin of
//! each. On that stand an expression's [`work`], the lines of [`why`], a row's [`fate`], and a value's [`sources`].

mod fate;
mod maker;
mod phrases;
mod sources;
mod tree;
mod why;
mod work;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;

use super::walk::Walk;
use crate::diagnostic::{DialectName, Result, printable};
use crate::engine::window::Codes;
use crate::engine::{Engine, Origin, Traced};
use crate::plan::{ColumnId, Expr, JoinKind, Op, Plan, SetKind, WindowCall};
use crate::value::{Column, NO_ROW, Value};
pub(crate) use tree::{Tree, TreeLine};
pub(crate) use why::{Answer, Identity, Why};
pub(crate) use work::without_common_day;

/// Cloning is cheap, and the clones share what has been worked out.
#[derive(Clone)]
pub(crate) struct Lineage(Arc<Shared>);

pub(crate) struct Shared {
    engine: Engine,
    /// The whole query.
    pub root: Plan,
    dialect: DialectName,
    numbers: Memo<usize, Origin>,
    foldings: Memo<usize, Arc<Folding>>,
    walks: Memo<(usize, ColumnId), Arc<Walk>>,
}

struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries().get(&key).cloned();
        known.map_or_else(|| make().inspect(|made| drop(entries().insert(key, made.clone()))), Ok)
    }
}

/// The rows of its input that each row of a GROUP BY or a DISTINCT stands for.
pub(crate) struct Folding {
    /// Group after group, each in its order of arrival.
    pub members: Vec<u32>,
    starts: Vec<usize>,
}

impl Folding {
    /// Where the members of a group stand.
    pub(crate) fn places(&self, group: usize) -> std::ops::Range<usize> {
        self.starts[group]..self.starts[group + 1]
    }

    pub(crate) fn of(&self, group: usize) -> &[u32] {
        &self.members[self.places(group)]
    }

    pub(crate) fn group_at(&self, place: usize) -> usize {
        self.starts.partition_point(|start| *start <= place) - 1
    }
}

impl std::ops::Deref for Lineage {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

/// Whether each row of `plan` is a row of its first input, perhaps with other columns.
pub(crate) fn keeps_rows(plan: &Plan) -> bool {
    match plan.op {
        Op::Project(_) | Op::Alias | Op::Named(_) | Op::Window(_) | Op::Filter { .. } | Op::Sort(_) => true,
        Op::Limit { .. } | Op::Distinct { .. } => true,
        Op::Join { kind, .. } => matches!(kind, JoinKind::Semi | JoinKind::Anti),
        Op::Set { kind, .. } => kind != SetKind::Union,
        Op::Scan(_) | Op::Range { .. } | Op::Aggregate { .. } | Op::Explode { .. } => false,
        Op::Recursion(_) | Op::PreviousRows(_) => false,
    }
}

/// The inputs whose rows can be followed. Those of a recursion change with each round.
fn inputs(plan: &Plan) -> &[Plan] {
    if matches!(plan.op, Op::Recursion(_)) { &[] } else { &plan.inputs }
}

/// The operators from `top` down to just above `bottom`, each with the input that leads on.
fn path(top: &Plan, bottom: &Plan) -> Option<Vec<(Plan, usize)>> {
    fn search(plan: &Plan, bottom: &Plan, seen: &mut HashSet<usize>, path: &mut Vec<(Plan, usize)>) -> bool {
        plan.is(bottom)
            || (seen.insert(plan.address())
                && inputs(plan).iter().enumerate().any(|(side, input)| {
                    path.push((plan.clone(), side));
                    search(input, bottom, seen, path) || path.pop().is_none()
                }))
    }
    let mut path = Vec::new();
    search(top, bottom, &mut HashSet::new(), &mut path).then_some(path)
}

impl Lineage {
    /// Nothing runs until it is asked for.
    pub(crate) fn new(engine: &Engine, root: &Plan, dialect: DialectName) -> Self {
        let (numbers, foldings, walks) = (Memo::new(), Memo::new(), Memo::new());
        Self(Arc::new(Shared { engine: engine.tracing(), root: root.clone(), dialect, numbers, foldings, walks }))
    }

    pub(crate) fn rows(&self, plan: &Plan) -> Result<Arc<Traced>> {
        self.engine.traced(plan)
    }

    pub(crate) fn shown_order(&self, plan: &Plan) -> Result<Origin> {
        self.engine.shown_order(plan)
    }

    /// The value of `expr`, which reads the columns of `plan`, in these rows or in all.
    pub(crate) fn column(&self, plan: &Plan, expr: &Expr, rows: Option<&[u32]>) -> Result<Column> {
        Ok(self.rows(plan)?.values(&[expr], rows, &self.engine)?.remove(0))
    }

    pub(crate) fn value(&self, plan: &Plan, expr: &Expr, row: usize) -> Result<Value> {
        Ok(self.column(plan, expr, Some(&[row as u32]))?.get(0))
    }

    /// The same, as the engine prints it.
    pub(crate) fn text(&self, plan: &Plan, expr: &Expr, row: usize) -> Result<String> {
        Ok(self.printed(&self.value(plan, expr, row)?, &expr.ty))
    }

    pub(crate) fn printed(&self, value: &Value, ty: &crate::value::Type) -> String {
        printable(&match value.is_null() || self.dialect.is_spark() {
            true => crate::value::print::cell(value, ty),
            false => self.dialect.rules().notation.print(value, ty),
        })
    }

    /// The row of input `side` that `row` came from. For a group it is the first.
    pub(crate) fn origin(&self, plan: &Plan, side: usize, row: usize) -> Result<Option<usize>> {
        if plan.keeps_places() {
            return Ok(Some(row));
        }
        let rows = self.rows(plan)?;
        Ok(rows.origins().get(side).map(|origin| origin.of(row)).filter(|row| *row != NO_ROW).map(|row| row as usize))
    }

    /// The rows of `plan` that `row` of input `side` goes into.
    pub(crate) fn onward(&self, plan: &Plan, side: usize, row: usize) -> Result<Vec<usize>> {
        if plan.keeps_places() {
            return Ok(vec![row]);
        }
        if matches!(plan.op, Op::Aggregate { .. } | Op::Distinct { .. }) {
            let folding = self.folding(plan)?;
            return Ok(folding
                .members
                .iter()
                .positions(|member| *member as usize == row)
                .map(|at| folding.group_at(at))
                .collect());
        }
        let rows = self.rows(plan)?;
        Ok((0..rows.height()).filter(|own| rows.origins()[side].of(*own) as usize == row).collect())
    }

    /// The row of `to` that has most to do with `row` of `from`. None if it was dropped on the way.
    pub(crate) fn follow(&self, from: &Plan, row: usize, to: &Plan) -> Option<usize> {
        let both = |top: &Plan| Some((path(top, from)?, path(top, to)?));
        let (up, down) = both(from).or_else(|| both(to)).or_else(|| self.root.nodes().iter().find_map(both))?;
        let row =
            up.iter().rev().try_fold(row, |row, (plan, side)| self.onward(plan, *side, row).ok()?.first().copied())?;
        down.iter().try_fold(row, |row, (plan, side)| self.origin(plan, *side, row).ok()?)
    }

    /// The number, less one, that each row keeps through the query. A step that makes new rows numbers them anew.
    pub(crate) fn numbers(&self, mut plan: &Plan) -> Result<Origin> {
        while plan.keeps_places() {
            plan = &plan.inputs[0];
        }
        if !keeps_rows(plan) && !matches!(plan.op, Op::Join { .. }) {
            return Ok(Origin::default());
        }
        self.numbers.get(plan.address(), || {
            let (rows, below) = (self.rows(plan)?, self.numbers(&plan.inputs[0])?);
            let origins = (0..rows.height()).map(|row| rows.origins()[0].of(row));
            // A join that only looks up columns leaves each row the same row. Its rows come in the order of the left ones.
            let are_the_same =
                || origins.clone().all(|row| row != NO_ROW) && origins.clone().tuple_windows().all(|(a, b)| a != b);
            Ok(if keeps_rows(plan) || are_the_same() { below.take(&origins.collect_vec()) } else { Origin::default() })
        })
    }

    pub(crate) fn number(&self, plan: &Plan, row: usize) -> Result<usize> {
        Ok(self.numbers(plan)?.of(row) as usize + 1)
    }

    /// `plan` is a GROUP BY or a DISTINCT.
    pub(crate) fn folding(&self, plan: &Plan) -> Result<Arc<Folding>> {
        self.foldings.get(plan.address(), || {
            let (Op::Aggregate { keys, .. } | Op::Distinct { keys, .. }) = &plan.op else {
                unreachable!("only these fold")
            };
            let (own, input) = (self.rows(plan)?, self.rows(&plan.inputs[0])?);
            let (values, order) =
                (input.values(&keys.iter().collect_vec(), None, &self.engine)?, self.shown_order(&plan.inputs[0])?);
            let mut pairs: Vec<(u32, u32)> = Vec::new();
            let set_of = |row: &usize| own.origins().get(1).map_or(0, |sets| sets.of(*row) as usize);
            for (set, groups) in &(0..own.height()).filter(|_| input.height() > 0).chunk_by(set_of) {
                let codes = Codes::groups(
                    &self.keys_of_set(plan, set).into_iter().map(|at| values[at].clone()).collect_vec(),
                    input.height(),
                );
                let mut group_of = vec![NO_ROW; codes.count()];
                groups.for_each(|group| {
                    group_of[codes.values[own.origins()[0].of(group) as usize] as usize] = group as u32
                });
                pairs.extend(
                    (0..input.height())
                        .map(|at| order.of(at))
                        .map(|row| (group_of[codes.values[row as usize] as usize], row)),
                );
            }
            let mut starts = vec![0; own.height() + 1];
            pairs.iter().for_each(|(group, _)| starts[*group as usize + 1] += 1);
            (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
            let (mut members, mut next) = (vec![0; pairs.len()], starts.clone());
            for (group, row) in pairs {
                members[next[group as usize]] = row;
                next[group as usize] += 1;
            }
            Ok(Arc::new(Folding { members, starts }))
        })
    }

    fn keys_of_set(&self, plan: &Plan, set: usize) -> Vec<usize> {
        match &plan.op {
            Op::Aggregate { sets, .. } if !sets.is_empty() => sets[set].clone(),
            Op::Aggregate { keys, .. } | Op::Distinct { keys, .. } => (0..keys.len()).collect(),
            _ => Vec::new(),
        }
    }

    /// The places among its keys of those by which this group was made. Under ROLLUP they are not all.
    pub(crate) fn keys_of_group(&self, plan: &Plan, group: usize) -> Result<Vec<usize>> {
        Ok(self.keys_of_set(plan, self.rows(plan)?.origins().get(1).map_or(0, |sets| sets.of(group) as usize)))
    }

    /// `plan` computes `call`.
    fn walk(&self, plan: &Plan, call: &WindowCall) -> Result<Arc<Walk>> {
        self.walks.get((plan.address(), call.output.id), || {
            Ok(Arc::new(Walk::new(&self.engine, &plan.inputs[0], call)?.numbered(self.numbers(&plan.inputs[0])?)))
        })
    }

    /// Does now all the work that any line of a tree could need, so that none has to wait. What fails, fails again in its line.
    pub(crate) fn prepare(&self) {
        self.shown_order(&self.root).ok();
        for plan in
            self.root.nodes().iter().filter(|plan| {
                matches!(plan.op, Op::Window(_) | Op::Aggregate { .. }) && path(&self.root, plan).is_some()
            })
        {
            self.numbers(&plan.inputs[0]).ok();
            match &plan.op {
                Op::Window(calls) => calls.iter().for_each(|call| drop(self.walk(plan, call))),
                _ => drop(self.folding(plan)),
            }
        }
    }

    /// The name of the stored table that `scan` reads: the nearest one above it.
    fn table_name(&self, scan: &Plan) -> String {
        let nodes = self.root.nodes();
        let parent = |plan: &Plan| nodes.iter().find(|node| node.inputs.len() == 1 && node.inputs[0].is(plan)).cloned();
        let above = std::iter::successors(parent(scan), parent)
            .take_while(|plan| super::walk::outline::source_name(plan).is_some())
            .collect_vec();
        let named =
            above.iter().find_map(|plan| if let Op::Named(name) = &plan.op { Some(name.clone()) } else { None });
        let aliased = || {
            above.iter().find_map(|plan| plan.columns.first()?.qualifier.clone().filter(|name| !name.starts_with("__")))
        };
        named
            .or_else(aliased)
            .unwrap_or_else(|| if matches!(scan.op, Op::Range { .. }) { "range" } else { "VALUES" }.to_owned())
    }
}

/// `row 3`, `rows 1 to 4`, `rows 1, 2 and 7`, or just their count if they are many.
fn name_rows(numbers: &Origin, rows: &[u32]) -> String {
    if rows.is_empty() || rows.len() > 50 {
        return crate::diagnostic::plural(rows.len(), "row");
    }
    match &rows.iter().map(|row| numbers.of(*row as usize) + 1).sorted().collect_vec()[..] {
        [only] => format!("row {only}"),
        [first, _, .., last] if (last - first) as usize + 1 == rows.len() => format!("rows {first} to {last}"),
        [most @ .., last] if most.len() < 5 => format!("rows {} and {last}", most.iter().join(", ")),
        _ => format!("{} rows", rows.len()),
    }
}
