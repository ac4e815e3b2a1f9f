//! Follows where the rows are and how they are sorted, and adds the shuffles and sorts that each step still needs.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::logical::{Leaf, LogicalOp, Pipeline, ShuffleKey, Window};
use super::optimize::previous;
use super::{Operator, OperatorKind, Pass, Settings, beyond_the_model, tasks};
use crate::diagnostic::{Result, plural};
use crate::engine::Engine;
use crate::plan::catalog::{AggregateFunction, Function};
use crate::plan::{Attribute, Call, ColumnId, Expr, JoinKind, Plan, WindowCall};

/// What is known of the rows between two steps.
#[derive(Default)]
struct RowFacts {
    spread: Spread,
    /// The order within each task.
    order: Vec<ShuffleKey>,
    /// The sort that gave a window that order, while it could as well sort by further keys.
    open_sort: Option<OpenSort>,
    /// Columns that hold the same values, each with the one that it repeats.
    copies: Vec<(ColumnId, ColumnId)>,
    /// Spark's estimate of their number, which no filter lowers.
    count: Option<usize>,
    /// The same for rows that Spark makes in the same way, and for some others that are much alike.
    history: DefaultHasher,
    /// The columns that were read from a table.
    scanned: Vec<Attribute>,
}

struct OpenSort {
    /// Its position among the operators.
    at: usize,
    /// What the select list of its window reads from.
    select: Plan,
    /// The columns that did not exist when it ran.
    later_columns: Vec<ColumnId>,
}

#[derive(Default)]
enum Spread {
    #[default]
    Anyhow,
    OneTask,
    /// Over so many tasks.
    Hashed(Vec<ShuffleKey>, usize),
    /// Each task has one stretch of this order.
    Ranges(Vec<ShuffleKey>),
}

impl RowFacts {
    fn original(&self, id: ColumnId) -> ColumnId {
        self.copies.iter().rev().fold(id, |id, (copy, original)| if *copy == id { *original } else { id })
    }

    fn same(&self, a: &ShuffleKey, b: &ShuffleKey) -> bool {
        self.original(a.id) == self.original(b.id)
    }

    /// Whether rows that agree on `keys` are in one task. Being spread by only some of them is enough.
    fn are_together(&self, keys: &[ShuffleKey]) -> bool {
        match &self.spread {
            Spread::Anyhow => false,
            Spread::OneTask => true,
            Spread::Hashed(by, _) | Spread::Ranges(by) => by.iter().all(|by| keys.iter().any(|key| self.same(key, by))),
        }
    }

    fn starts_with(&self, order: &[ShuffleKey], keys: &[ShuffleKey]) -> bool {
        keys.len() <= order.len() && keys.iter().zip(order).all(|(a, b)| self.same(a, b) && a.direction == b.direction)
    }

    fn make(&mut self, columns: impl Iterator<Item = ColumnId>) {
        if let Some(sort) = &mut self.open_sort {
            sort.later_columns.extend(columns);
        }
    }

    fn project(&mut self, made: &[(ColumnId, Option<ColumnId>)]) {
        self.copies.extend(made.iter().filter_map(|(id, source)| Some((*id, (*source)?))));
        self.make(made.iter().map(|(id, _)| *id));
        self.order.truncate(self.order.iter().take_while(|key| !key.private).count());
    }

    fn remember(&mut self, step: &LogicalOp) {
        let spelt = |exprs: &[Expr]| exprs.iter().map(Expr::label).sorted().dedup().collect();
        let parts: Vec<String> = match step {
            LogicalOp::Project(_) => return,
            LogicalOp::Filter(exprs) | LogicalOp::Group { calls: exprs, .. } => spelt(exprs),
            LogicalOp::Window(window) => window.calls.iter().map(|call| call.call.name.to_owned()).sorted().collect(),
            _ => Vec::new(),
        };
        (std::mem::discriminant(step), parts).hash(&mut self.history);
    }

    /// A name that a table's column has, whatever it is called by now, is enough to tell keys apart.
    fn remember_keys(&mut self, keys: &[ShuffleKey]) {
        for key in keys {
            let column = self.scanned.iter().find(|column| column.id == self.original(key.id));
            column.map(|column| column.name.clone()).hash(&mut self.history);
        }
    }

    fn are_sorted(&self, keys: &[ShuffleKey]) -> bool {
        self.starts_with(&self.order, keys)
    }
}

struct Planner<'e> {
    engine: &'e Engine,
    settings: Settings,
    operators: Vec<Operator>,
    /// The history of the rows of each shuffle.
    shuffled: Vec<u64>,
}

pub(crate) fn operators(pipeline: &Pipeline, engine: &Engine, settings: Settings) -> Result<Vec<Operator>> {
    let mut planner = Planner { engine, settings, operators: Vec::new(), shuffled: Vec::new() };
    planner.pipeline(pipeline, true)?;
    // Spark runs them once if they are the same to the last detail, which the model does not keep.
    if !planner.shuffled.iter().all_unique() {
        return Err(beyond_the_model("two branches that shuffle the same rows in the same way"));
    }
    Ok(planner.operators)
}

fn names(keys: &[ShuffleKey]) -> String {
    keys.iter().map(ShuffleKey::name).join(", ")
}

fn history_of(source: impl Hash) -> DefaultHasher {
    let mut history = DefaultHasher::new();
    source.hash(&mut history);
    history
}

fn sorting(keys: &[ShuffleKey]) -> String {
    format!("sorts each task's rows by {}", names(keys))
}

impl Planner<'_> {
    fn add(&mut self, kind: OperatorKind, description: impl Into<String>) {
        self.operators.push(Operator { kind, description: description.into() });
    }

    fn shuffle(&mut self, rows: &mut RowFacts, spread: Spread) {
        let description = match &spread {
            Spread::Hashed(keys, _) => format!("sends all rows with the same {} to the same task", names(keys)),
            Spread::Ranges(keys) => format!("gives each task one stretch of the order by {}", names(keys)),
            Spread::OneTask => "sends every row to one task".to_owned(),
            Spread::Anyhow => "spreads the rows evenly, whatever their keys".to_owned(),
        };
        self.add(OperatorKind::Shuffle, description);
        std::mem::discriminant(&spread).hash(&mut rows.history);
        if let Spread::Hashed(keys, _) | Spread::Ranges(keys) = &spread {
            rows.remember_keys(keys);
        }
        self.shuffled.push(rows.history.finish());
        (rows.spread, rows.order) = (spread, Vec::new());
    }

    fn gather(&mut self, rows: &mut RowFacts, keys: &[ShuffleKey]) {
        if !rows.are_together(keys) {
            let tasks = self.settings.tasks;
            self.shuffle(rows, if keys.is_empty() { Spread::OneTask } else { Spread::Hashed(keys.to_vec(), tasks) });
        }
    }

    fn sort(&mut self, rows: &mut RowFacts, keys: &[ShuffleKey]) {
        if !rows.are_sorted(keys) {
            self.add(OperatorKind::Sort, sorting(keys));
            (rows.order, rows.open_sort) = (keys.to_vec(), None);
        }
    }

    /// PushDownLocalSort: where an earlier window's order is the start of this one's, its sort does both.
    fn sort_for(&mut self, rows: &mut RowFacts, keys: &[ShuffleKey], window: &Window) {
        let existed = |sort: &OpenSort, key: &ShuffleKey| {
            let is_old = |column: &Attribute| !sort.later_columns.contains(&rows.original(column.id));
            (key.expr.column().is_some() || sort.select.is(&window.select))
                && key.expr.columns().into_iter().all(is_old)
        };
        let extends = !rows.order.is_empty() && rows.starts_with(keys, &rows.order);
        let serves = |sort: &&OpenSort| extends && keys[rows.order.len()..].iter().all(|key| existed(sort, key));
        match rows.open_sort.as_ref().filter(serves) {
            _ if rows.are_sorted(keys) => {}
            Some(sort) => (self.operators[sort.at].description, rows.order) = (sorting(keys), keys.to_vec()),
            None => {
                let at = self.operators.len();
                self.sort(rows, keys);
                rows.open_sort = Some(OpenSort { at, select: window.select.clone(), later_columns: Vec::new() });
            }
        }
        rows.make(window.calls.iter().map(|call| call.output.id));
    }

    fn pipeline(&mut self, pipeline: &Pipeline, is_result: bool) -> Result<RowFacts> {
        let (mut rows, steps) = (self.source(&pipeline.source)?, &pipeline.steps);
        for (at, step) in steps.iter().enumerate() {
            let next = steps[at + 1..].iter().find(|step| !matches!(step, LogicalOp::Project(_)));
            let below = || previous(steps, at).map(|below| &steps[below]);
            if !matches!(step, LogicalOp::Project(_) | LogicalOp::Window(_)) {
                rows.open_sort = None;
            }
            // A group does a part of its work before its shuffle.
            if matches!(step, LogicalOp::Group { .. }) {
                rows.remember(step);
            }
            match step {
                LogicalOp::Project(made) => rows.project(made),
                LogicalOp::Filter(_) => {}
                LogicalOp::Repartition { keys, tasks, by_range } => {
                    let spread = match (tasks.unwrap_or(self.settings.tasks), by_range) {
                        (1, _) => Spread::OneTask,
                        _ if keys.is_empty() => Spread::Anyhow,
                        (_, true) => Spread::Ranges(keys.clone()),
                        (tasks, false) => Spread::Hashed(keys.clone(), tasks),
                    };
                    self.shuffle(&mut rows, spread);
                }
                // There are no more tasks than that already.
                LogicalOp::Coalesce(most)
                    if matches!(rows.spread, Spread::Hashed(_, tasks) if tasks <= *most)
                        && matches!(below(), Some(LogicalOp::Repartition { .. })) => {}
                LogicalOp::Coalesce(tasks) => {
                    let description = format!("merges the tasks into at most {tasks}, without a shuffle");
                    self.add(OperatorKind::Coalesce, description);
                    (rows.spread, rows.order) =
                        (if *tasks == 1 { Spread::OneTask } else { Spread::Anyhow }, Vec::new());
                }
                LogicalOp::Explode => rows.order.clear(),
                LogicalOp::Window(window) => self.window(&mut rows, window)?,
                LogicalOp::Group { keys, calls, keeps_wide_value } => {
                    self.group(&mut rows, keys, calls, *keeps_wide_value)
                }
                // The limit finds its rows without sorting them all.
                LogicalOp::Sort(_) if matches!(next, Some(LogicalOp::Limit(count)) if *count < usize::MAX) => {}
                LogicalOp::Sort(keys) => self.sort_table(&mut rows, keys),
                LogicalOp::Limit(count) => {
                    let order = match below() {
                        Some(LogicalOp::Sort(keys)) if *count < usize::MAX => Some(&keys[..]),
                        _ => None,
                    };
                    self.limit(&mut rows, *count, order, is_result && next.is_none());
                }
            }
            rows.remember(step);
        }
        Ok(rows)
    }

    fn source(&mut self, source: &Leaf) -> Result<RowFacts> {
        Ok(match source {
            Leaf::Table { address, columns, count } => {
                let history = history_of((address, columns.iter().map(|column| &column.name).collect_vec()));
                RowFacts { count: *count, history, scanned: columns.clone(), ..RowFacts::default() }
            }
            Leaf::Empty => RowFacts { count: Some(0), ..RowFacts::default() },
            Leaf::Range(id, count) => RowFacts {
                history: history_of(count),
                spread: Spread::Ranges(vec![id.clone()]),
                order: vec![id.clone()],
                count: Some(*count),
                ..RowFacts::default()
            },
            Leaf::Union(sides, columns) => self.union(sides, columns)?,
            Leaf::Join { kind, sides, keys } => self.join(*kind, sides, keys)?,
        })
    }

    /// Sides that are spread alike stay so.
    fn union(&mut self, sides: &[Pipeline; 2], columns: &[ShuffleKey]) -> Result<RowFacts> {
        let (left, right) = (self.pipeline(&sides[0], false)?, self.pipeline(&sides[1], false)?);
        self.add(OperatorKind::Union, "puts the rows of two inputs together");
        let shared = |(a, b): (&ShuffleKey, &ShuffleKey)| {
            columns.iter().find(|column| left.same(column, a) && right.same(column, b)).cloned()
        };
        let spread = match (&left.spread, &right.spread) {
            (Spread::OneTask, Spread::OneTask) => Spread::OneTask,
            (Spread::Hashed(a, tasks), Spread::Hashed(b, others)) if (a.len(), tasks) == (b.len(), others) => {
                let keys: Option<_> = a.iter().zip(b).map(shared).collect();
                keys.map_or(Spread::Anyhow, |keys| Spread::Hashed(keys, *tasks))
            }
            _ => Spread::Anyhow,
        };
        let history = history_of([&left, &right].map(|side| side.history.finish()));
        let count = left.count.zip(right.count).map(|(a, b)| a.saturating_add(b));
        Ok(RowFacts { spread, history, count, ..RowFacts::default() })
    }

    fn window(&mut self, rows: &mut RowFacts, window: &Window) -> Result<()> {
        let order = [&window.partition[..], &window.order].concat();
        let trim = |top: usize| format!("drops the rows of each partition that rank after {top}");
        if let Some(top) = window.top.filter(|_| !rows.are_together(&window.partition)) {
            self.sort(rows, &order);
            top.hash(&mut rows.history);
            rows.remember_keys(&order);
            self.add(OperatorKind::Trim, trim(top) + ", so that fewer are shuffled");
        }
        self.gather(rows, &window.partition);
        self.sort_for(rows, &order, window);
        window.top.into_iter().for_each(|top| self.add(OperatorKind::Trim, trim(top)));
        // An earlier shuffle may have used only some of the keys, or had them in another order.
        let own = |by: &ShuffleKey| window.partition.iter().find(|key| rows.same(key, by)).map(|key| key.expr.clone());
        let hashed = match &rows.spread {
            Spread::Hashed(by, tasks) => Some((by.iter().filter_map(own).collect(), *tasks)),
            Spread::OneTask => Some((Vec::new(), 1)),
            Spread::Ranges(_) | Spread::Anyhow => None,
        };
        let tasks =
            hashed.map(|(keys, tasks)| tasks::hash_partition(&window.input, &keys, tasks, self.engine)).transpose()?;
        let name = |WindowCall { call, output, .. }: &WindowCall| {
            let first = call.args.first().filter(|arg| !arg.is_constant()).map(Expr::label).unwrap_or_default();
            if output.name == call.name { format!("{}({first})", call.name) } else { output.name.clone() }
        };
        let calls: Vec<String> = window.calls.iter().map(name).collect();
        let description = format!("computes {} in one pass", calls.join(", "));
        self.add(OperatorKind::Window(Pass { calls, tasks }), description);
        Ok(())
    }

    fn sort_table(&mut self, rows: &mut RowFacts, keys: &[ShuffleKey]) {
        let in_place = match &rows.spread {
            Spread::OneTask => true,
            Spread::Ranges(by) => rows.starts_with(by, keys) || rows.starts_with(keys, by),
            Spread::Hashed(..) | Spread::Anyhow => false,
        };
        if !in_place {
            self.shuffle(rows, Spread::Ranges(keys.to_vec()));
        }
        self.sort(rows, keys);
    }

    fn limit(&mut self, rows: &mut RowFacts, count: usize, order: Option<&[ShuffleKey]>, is_last: bool) {
        match order {
            Some(keys) => (rows.spread, rows.order) = (Spread::OneTask, keys.to_vec()),
            None if is_last => {}
            None => self.gather(rows, &[]),
        }
        if count < usize::MAX {
            let by = order.map(|keys| format!(" by {}, without sorting the rest", names(keys))).unwrap_or_default();
            self.add(OperatorKind::Limit, format!("keeps the first {}{by}", plural(count, "row")));
            rows.count = Some(count);
        }
    }

    /// Each task first aggregates its own rows, and only those partial results are shuffled.
    fn group(&mut self, rows: &mut RowFacts, keys: &[ShuffleKey], calls: &[Expr], keeps_wide_value: bool) {
        use AggregateFunction::*;
        let calls = || calls.iter().filter_map(Expr::call);
        let percentiles = [Median, Percentile, PercentileApprox, PercentileCont, PercentileDisc];
        let with_objects = || [CollectList, CollectSet, ListAgg, Mode].into_iter().chain(percentiles);
        let keeps_objects = |call: &Call| with_objects().any(|kind| call.function() == Function::Aggregate(kind));
        // Spark's hash table holds values of a fixed size, or objects. With text in it, Spark sorts instead.
        let sorts = keeps_wide_value && !calls().any(keeps_objects);
        let distinct = calls().filter(|call| call.distinct).flat_map(|call| &call.args).map(ShuffleKey::of);
        let with_distinct: Vec<ShuffleKey> = keys.iter().cloned().chain(distinct).collect();
        for keys in [&with_distinct[..], keys].into_iter().dedup_by(|a, b| a.len() == b.len()) {
            if sorts {
                self.sort(rows, keys);
            }
            if !rows.are_together(keys) {
                self.add(OperatorKind::Group, "reduces each task's own rows first");
                self.gather(rows, keys);
            }
            if sorts {
                self.sort(rows, keys);
            }
            rows.order = if rows.are_sorted(keys) { keys.to_vec() } else { Vec::new() };
            let each = if keys.is_empty() { String::new() } else { format!(" for each {}", names(keys)) };
            self.add(OperatorKind::Group, format!("makes one row{each}"));
        }
        rows.count = if keys.is_empty() { Some(1) } else { rows.count };
    }

    fn join(&mut self, kind: JoinKind, sides: &[Pipeline; 2], keys: &[[ShuffleKey; 2]]) -> Result<RowFacts> {
        let mut rows = [self.pipeline(&sides[0], false)?, self.pipeline(&sides[1], false)?];
        let history = history_of(rows.each_ref().map(|side| side.history.finish()));
        let count = match kind {
            JoinKind::Semi | JoinKind::Anti => rows[0].count,
            _ => rows[0].count.zip(rows[1].count).map(|(a, b)| a.saturating_mul(b)),
        };
        // The side whose unmatched rows are kept cannot be the copied one.
        let copyable: &[usize] = match kind {
            JoinKind::Inner | JoinKind::Cross => &[1, 0],
            JoinKind::Left | JoinKind::Semi | JoinKind::Anti => &[1],
            JoinKind::Right => &[0],
            JoinKind::Full => &[],
        };
        let size =
            |side: &usize| rows[*side].count.map_or(usize::MAX, |count| count.saturating_mul(sides[*side].width));
        let hinted = copyable.iter().copied().filter(|side| sides[*side].broadcast).min_by_key(size);
        let is_small = |side: &usize| self.settings.broadcast_bytes.is_some_and(|most| size(side) <= most);
        if let Some(side) = hinted.or(copyable.iter().copied().filter(is_small).min_by_key(size)) {
            let name = if side == 0 { "left" } else { "right" };
            let reason = if hinted.is_some() { "the program asks" } else { "it is small" };
            self.add(OperatorKind::Join, format!("copies the {name} side to every task, as {reason}"));
            return Ok(RowFacts { count, history, open_sort: None, ..std::mem::take(&mut rows[1 - side]) });
        }
        if keys.is_empty() {
            self.add(OperatorKind::Join, "tries every pair of rows");
            return Ok(RowFacts { count, history, ..RowFacts::default() });
        }
        for (side, rows) in rows.iter_mut().enumerate() {
            let keys: Vec<ShuffleKey> = keys.iter().map(|pair| pair[side].clone()).collect();
            // Both sides have to be spread alike, so some of the keys are not enough here.
            if !matches!(&rows.spread, Spread::Hashed(by, tasks) if *tasks == self.settings.tasks && by.len() == keys.len() && rows.are_together(&keys))
            {
                self.shuffle(rows, Spread::Hashed(keys.clone(), self.settings.tasks));
            }
            self.sort(rows, &keys);
        }
        self.add(OperatorKind::Join, "merges the two sorted sides");
        let side = usize::from(kind == JoinKind::Right);
        let kept = if kind == JoinKind::Full { RowFacts::default() } else { std::mem::take(&mut rows[side]) };
        let mut joined = RowFacts { count, history, open_sort: None, ..kept };
        joined.order.truncate(keys.len());
        if matches!(kind, JoinKind::Inner | JoinKind::Cross) {
            joined.copies.extend(keys.iter().map(|[left, right]| (right.id, left.id)));
        }
        Ok(joined)
    }
}
