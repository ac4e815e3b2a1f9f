//! A plan as Spark's optimizer first sees it: without unused columns and windows, and with filters moved down.

use std::iter::zip;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;

use super::beyond_the_model;
use super::conditions::{self, substitute};
use crate::diagnostic::{Diagnostic, Language, Result};
use crate::engine::Engine;
use crate::plan::catalog::Operator;
use crate::plan::condition::operation;
use crate::plan::{
    Attribute, ColumnId, Direction, Expr, ExprKind, FilterClause, Hint, JoinKind, Op, Plan, Repartition, SetKind,
    SortKey, WindowCall,
};
use crate::value::{Storage, Type};

/// A CTE counts each time that it is used, so a short query can have very many steps.
const MAX_STEPS: usize = 20_000;

/// A source of rows, and the steps that follow it.
pub(crate) struct Pipeline {
    pub source: Leaf,
    pub steps: Vec<LogicalOp>,
    /// The estimated size of one row of the result, in bytes.
    pub width: usize,
    /// The program asks that a join copy it.
    pub broadcast: bool,
}

pub(crate) enum Leaf {
    Table {
        /// Tells it from other tables.
        address: usize,
        /// The columns that are read.
        columns: Vec<Attribute>,
        /// Its number of rows, if Spark can estimate that.
        count: Option<usize>,
    },
    /// In place of steps that Spark knows to give no rows.
    Empty,
    /// `range`, which comes sorted.
    Range(ShuffleKey, usize),
    Join {
        kind: JoinKind,
        sides: Box<[Pipeline; 2]>,
        keys: Vec<[ShuffleKey; 2]>,
    },
    /// With its columns, which both sides give.
    Union(Box<[Pipeline; 2]>, Vec<ShuffleKey>),
}

pub(crate) enum LogicalOp {
    /// The columns that it makes, each with the one that it only renames.
    Project(Vec<(ColumnId, Option<ColumnId>)>),
    Filter(Vec<Expr>),
    Window(Window),
    Group {
        keys: Vec<ShuffleKey>,
        calls: Vec<Expr>,
        keeps_wide_value: bool,
    },
    Sort(Vec<ShuffleKey>),
    Limit(usize),
    Explode,
    Repartition {
        keys: Vec<ShuffleKey>,
        tasks: Option<usize>,
        by_range: bool,
    },
    Coalesce(usize),
}

/// What rows are spread or sorted by. Spark gives a computed key a column of its own, so it has an id too.
#[derive(Clone)]
pub(crate) struct ShuffleKey {
    pub id: ColumnId,
    pub expr: Expr,
    pub direction: Direction,
    /// Its column is gone after the select list, though another there may hold the same values.
    pub private: bool,
}

pub(crate) struct Window {
    pub calls: Vec<WindowCall>,
    pub partition: Vec<ShuffleKey>,
    pub order: Vec<ShuffleKey>,
    /// The rows that it reads.
    pub input: Plan,
    /// What the select list that holds it reads from.
    pub select: Plan,
    /// Only so many ranks of each partition are wanted.
    pub top: Option<usize>,
}

impl PartialEq for ShuffleKey {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.direction) == (other.id, other.direction)
    }
}

impl ShuffleKey {
    fn new(id: ColumnId, expr: &Expr) -> Self {
        Self { id, expr: expr.clone(), direction: Direction::ASCENDING, private: false }
    }

    pub(crate) fn of(expr: &Expr) -> Self {
        Self::new(expr.column().map_or_else(ColumnId::fresh, |column| column.id), expr)
    }

    fn sorting(keys: &[SortKey]) -> Vec<Self> {
        keys.iter().map(|key| Self { direction: key.direction(), ..Self::of(&key.expr) }).collect()
    }

    pub(crate) fn name(&self) -> String {
        self.expr.label() + if self.direction.descending { " descending" } else { "" }
    }
}

type Needed = HashSet<ColumnId>;
/// Columns, each with its definition.
type Items<'p> = Vec<(&'p Attribute, &'p Expr)>;

fn reading<'e>(needed: &Needed, exprs: impl IntoIterator<Item = &'e Expr>) -> Needed {
    needed.iter().copied().chain(exprs.into_iter().flat_map(Expr::columns).map(|column| column.id)).collect()
}

fn all_columns(plan: &Plan) -> Needed {
    plan.columns.iter().map(|column| column.id).collect()
}

pub(crate) fn lower(plan: &Plan, engine: &Engine) -> Result<Pipeline> {
    // A hint is a comment, which only the text still has.
    let texts = plan.nodes().into_iter().unique_by(|node| node.span.whole_text().as_ptr());
    for node in texts {
        if let Some(at) = node.span.whole_text().find("/*+") {
            let hint = node.span.whole_text()[at..].split_inclusive("*/").next().unwrap_or_default();
            let error = Diagnostic::unsupported("the cost of a query with a hint in SQL");
            return Err(error.help(format!("remove {hint}")));
        }
    }
    Lowering { engine, steps: 0, computed: Vec::new() }.pipeline(plan, &all_columns(plan), Vec::new())
}

struct Lowering<'e> {
    engine: &'e Engine,
    steps: usize,
    /// The windows of one select list share the column of a computed key. Those of two do not.
    computed: Vec<(Plan, ShuffleKey)>,
}

impl Lowering<'_> {
    /// `filters` are the conditions from above that have got this far.
    fn pipeline(&mut self, plan: &Plan, needed: &Needed, filters: Vec<Expr>) -> Result<Pipeline> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(beyond_the_model(&format!("more than {MAX_STEPS} steps")).at(&plan.span));
        }
        if plan.op.exprs().into_iter().flat_map(Expr::parts).any(|part| matches!(*part.kind, ExprKind::Subquery(_))) {
            return Err(beyond_the_model("a subquery inside an expression").at(&plan.span));
        }
        if self.engine.tuning.cached.contains(plan) {
            return Err(Diagnostic::unsupported("the cost of a query on a cached DataFrame or view")
                .at(&plan.span)
                .help("remove cache(), persist() or CACHE TABLE, to see what its first run costs"));
        }
        let spread_by = plan.repartition.iter().flat_map(|repartition| &repartition.keys).map(|key| &key.expr);
        let needed = reading(needed, filters.iter().chain(spread_by));
        if let Op::Join { kind, .. } = plan.op
            && let narrower = conditions::narrowed(kind, &plan.inputs, &filters)
            && narrower != kind
        {
            let join = plan.edited(|node| {
                if let Op::Join { kind, .. } = &mut node.op {
                    *kind = narrower;
                }
            });
            return self.pipeline(&join, &needed, filters);
        }
        let (mut passing, held): (Vec<Expr>, Vec<Expr>) =
            filters.into_iter().partition(|filter| lets_through(plan, &needed, filter));
        let mut pipeline = match &plan.op {
            // Spark does not know the size of a DataFrame made from a Python list.
            Op::Scan(table) => Pipeline::of(Leaf::Table {
                address: Arc::as_ptr(table).addr(),
                columns: plan.columns.iter().filter(|column| needed.contains(&column.id)).cloned().collect(),
                count: (plan.span.language == Language::Sql).then(|| table.height()),
            }),
            Op::Range { start, end, step } => {
                let rows = (i128::from(*end) - i128::from(*start)) / i128::from(*step);
                let direction = Direction { descending: *step < 0, nulls_first: *step > 0 };
                let key = ShuffleKey { direction, ..ShuffleKey::of(&plan.columns[0].expr(&plan.span)) };
                Pipeline::of(Leaf::Range(key, rows.try_into().unwrap_or(0)))
            }
            Op::Named(_) => self.pipeline(&plan.inputs[0], &needed, passing)?,
            Op::Filter { condition, .. } => {
                passing.extend(conditions::simplified(condition, self.engine)?);
                self.pipeline(&plan.inputs[0], &needed, passing)?
            }
            Op::Project(exprs) => {
                self.project(&plan.inputs[0], zip(&plan.columns[..], &exprs[..]).collect(), &needed, &passing)?
            }
            Op::Alias => self.renamed(&plan.inputs[0], &plan.columns, &needed, &passing)?,
            Op::Window(calls) => self.window(plan, calls, &needed, passing)?,
            Op::Aggregate { .. } | Op::Distinct { .. } => self.group(plan, &needed, passing)?,
            Op::Sort(keys) => {
                let below = self.pipeline(&plan.inputs[0], &reading(&needed, plan.op.exprs()), passing)?;
                below.then(LogicalOp::Sort(ShuffleKey::sorting(keys)))
            }
            Op::Limit { with_ties: true, .. } => {
                return Err(Diagnostic::unsupported("the cost of WITH TIES, which Spark lacks")
                    .at(&plan.span)
                    .help("keep the rows whose rank() is at most that number"));
            }
            Op::Limit { offset, count, .. } => {
                let rows = count.map_or(usize::MAX, |count| count.saturating_add(*offset));
                self.pipeline(&plan.inputs[0], &needed, passing)?.then(LogicalOp::Limit(rows))
            }
            Op::Explode { array, .. } => {
                self.pipeline(&plan.inputs[0], &reading(&needed, [array]), passing)?.then(LogicalOp::Explode)
            }
            Op::Join { kind, .. } => self.join(plan, *kind, &needed, passing)?,
            Op::Set { kind: SetKind::Union, all } => {
                let needed = if *all { needed.clone() } else { all_columns(plan) };
                let mut side = |at: usize| self.renamed(&plan.inputs[at], &plan.columns, &needed, &passing);
                let keys: Vec<ShuffleKey> =
                    plan.columns.iter().map(|column| ShuffleKey::of(&column.expr(&plan.span))).collect();
                let union = Pipeline::of(Leaf::Union(Box::new([side(0)?, side(1)?]), keys.clone()));
                let distinct = LogicalOp::Group { keys, calls: Vec::new(), keeps_wide_value: false };
                if *all { union } else { union.then(distinct) }
            }
            Op::Set { .. } => return Err(beyond_the_model("INTERSECT or EXCEPT").at(&plan.span)),
            Op::Recursion(_) | Op::PreviousRows(_) => return Err(beyond_the_model("a recursion").at(&plan.span)),
        };
        let width = |column: &Attribute| if column.ty.storage() == Storage::Int { 8 } else { 20 };
        pipeline.width = 8 + plan.columns.iter().filter(|column| needed.contains(&column.id)).map(width).sum::<usize>();
        pipeline.steps.extend((!held.is_empty()).then_some(LogicalOp::Filter(held)));
        pipeline.steps.extend(plan.repartition.iter().map(|Repartition { keys, tasks, by_range }| {
            LogicalOp::Repartition { keys: ShuffleKey::sorting(keys), tasks: *tasks, by_range: *by_range }
        }));
        for hint in &plan.hints {
            match hint {
                Hint::Broadcast => pipeline.broadcast = true,
                Hint::Coalesce(tasks) => pipeline.steps.push(LogicalOp::Coalesce(*tasks)),
                Hint::Other(construct) => {
                    let error = Diagnostic::unsupported(format!("the cost of a query with {construct}"));
                    return Err(error.at(&plan.span).help("remove it, to see the cost without it"));
                }
            }
        }
        Ok(pipeline)
    }

    fn renamed(&mut self, input: &Plan, columns: &[Attribute], needed: &Needed, filters: &[Expr]) -> Result<Pipeline> {
        let sources: Vec<Expr> = input.columns.iter().map(|column| column.expr(&input.span)).collect();
        self.project(input, zip(columns, &sources).collect(), needed, filters)
    }

    fn project(&mut self, input: &Plan, mut items: Items, needed: &Needed, filters: &[Expr]) -> Result<Pipeline> {
        items.retain(|(column, _)| needed.contains(&column.id));
        let filters = filters.iter().map(|filter| substitute(filter, &items)).collect::<Result<_>>()?;
        let below = self.pipeline(input, &reading(&Needed::default(), items.iter().map(|(_, expr)| *expr)), filters)?;
        let made = items.iter().map(|(column, expr)| (column.id, expr.column().map(|source| source.id)));
        Ok(below.then(LogicalOp::Project(made.filter(|(id, source)| Some(*id) != *source).collect())))
    }

    fn window(&mut self, plan: &Plan, calls: &[WindowCall], needed: &Needed, filters: Vec<Expr>) -> Result<Pipeline> {
        let calls: Vec<WindowCall> = calls.iter().filter(|call| needed.contains(&call.output.id)).cloned().collect();
        let read = reading(needed, calls.iter().flat_map(WindowCall::exprs));
        let below = self.pipeline(&plan.inputs[0], &read, filters.clone())?;
        let Some(spec) = calls.first().map(|call| &call.spec) else { return Ok(below) };
        let mut select = plan;
        while matches!(select.op, Op::Window(_)) {
            select = &select.inputs[0];
        }
        let varying = spec.partition.iter().filter(|key| !key.is_constant());
        let partition = varying.map(|key| self.window_key(select, key)).collect();
        let sort_key = |key: &SortKey| ShuffleKey { direction: key.direction(), ..self.window_key(select, &key.expr) };
        let order = spec.order.iter().map(sort_key).collect();
        let filter =
            |input: Plan, condition| input.then(Op::Filter { condition, clause: FilterClause::Where }, &plan.span);
        let input = filters.into_iter().fold(plan.inputs[0].clone(), filter);
        Ok(below.then(LogicalOp::Window(Window { calls, partition, order, input, select: select.clone(), top: None })))
    }

    fn window_key(&mut self, select: &Plan, expr: &Expr) -> ShuffleKey {
        let known =
            self.computed.iter().find(|(scope, key)| (scope.is(select) || expr.is_constant()) && key.expr == *expr);
        let key = known.map_or_else(|| ShuffleKey::of(expr), |(_, key)| key.clone());
        if known.is_none() && expr.column().is_none() {
            self.computed.push((select.clone(), key.clone()));
        }
        // After GROUP BY, `sum(x)` is a column to us, but Spark copies it as it does any other expression.
        let typed_as_expression = expr.column().is_none() || expr.span.text().ends_with(')');
        ShuffleKey { private: typed_as_expression && expr.span.language == Language::Sql, ..key }
    }

    fn group(&mut self, plan: &Plan, needed: &Needed, filters: Vec<Expr>) -> Result<Pipeline> {
        let is_needed = |column: &Attribute| needed.contains(&column.id);
        let (keys, calls, carried): (Vec<ShuffleKey>, Vec<Expr>, Vec<Expr>) = match &plan.op {
            Op::Aggregate { sets, .. } if !sets.is_empty() => {
                return Err(Diagnostic::unsupported("the cost of ROLLUP, CUBE and GROUPING SETS")
                    .help("ask for each level by itself"));
            }
            Op::Aggregate { keys, calls, .. } => {
                let used = calls.iter().zip(&plan.columns[keys.len()..]).filter(|(_, column)| is_needed(column));
                let keys = keys.iter().zip(plan.columns.iter()).map(|(key, column)| ShuffleKey::new(column.id, key));
                (keys.collect(), used.map(|(call, _)| call.clone()).collect(), Vec::new())
            }
            // dropDuplicates takes the first value of each column that is not a key.
            op => {
                let others =
                    plan.columns.iter().filter(|column| is_needed(column)).map(|column| column.expr(&plan.span));
                let keys = op.exprs();
                let carried = others.filter(|other| !keys.contains(&other)).collect();
                (keys.into_iter().map(ShuffleKey::of).collect(), Vec::new(), carried)
            }
        };
        let read = reading(&Needed::default(), keys.iter().map(|key| &key.expr).chain(&calls).chain(&carried));
        let keeps_wide_value =
            calls.iter().chain(&carried).any(|kept| kept.ty == Type::String || kept.ty.storage() == Storage::Nested);
        let below = self.pipeline(&plan.inputs[0], &read, filters)?;
        // A pivot of numbers first groups by its column too, and then spreads those results out.
        let is_number = |call: &Expr| call.ty.is_numeric() || call.ty == Type::Boolean;
        Ok(match calls.first().and_then(pivot_column).filter(|_| calls.iter().all(is_number)).map(ShuffleKey::of) {
            Some(column) => below
                .then(LogicalOp::Group { keys: [&keys[..], &[column]].concat(), calls, keeps_wide_value })
                .then(LogicalOp::Group { keys, calls: Vec::new(), keeps_wide_value }),
            None => below.then(LogicalOp::Group { keys, calls, keeps_wide_value }),
        })
    }

    fn join(&mut self, plan: &Plan, kind: JoinKind, needed: &Needed, filters: Vec<Expr>) -> Result<Pipeline> {
        let condition = plan.op.exprs().pop();
        let mut on = condition.map_or(Ok(Vec::new()), |condition| conditions::simplified(condition, self.engine))?;
        let needed = reading(needed, &on);
        let inner = matches!(kind, JoinKind::Inner | JoinKind::Cross);
        let sides = |args: &[Expr], [left, right]: [usize; 2]| {
            let pair = [&args[left], &args[right]];
            let fits = |at: usize| !pair[at].is_constant() && reads_only(pair[at], &plan.inputs[at].columns);
            (fits(0) && fits(1)).then(|| pair.map(ShuffleKey::of))
        };
        on.extend(filters.iter().filter(|_| inner).cloned());
        let is_equality = |operator| matches!(operator, Operator::Equal | Operator::NullSafeEqual);
        let equalities = on.iter().filter_map(operation).filter(|(operator, _)| is_equality(*operator));
        let keys = equalities.filter_map(|(_, args)| sides(args, [0, 1]).or_else(|| sides(args, [1, 0]))).collect();
        let mut side = |at: usize| {
            let (input, mut pushed) = (&plan.inputs[at], filters.clone());
            let keeps_unmatched =
                matches!((kind, at), (JoinKind::Full, _) | (JoinKind::Left | JoinKind::Anti, 0) | (JoinKind::Right, 1));
            if !keeps_unmatched {
                let known = [conditions::constraints(&plan.inputs[1 - at])?, on.clone(), filters.clone()].concat();
                pushed.extend(on.iter().cloned().chain(conditions::inferred(input, &on, &known)?));
            }
            pushed.retain(|filter| reads_only(filter, &input.columns));
            self.pipeline(input, &needed, pushed)
        };
        let sides = Box::new([side(0)?, side(1)?]);
        // Spark runs such a join before the window, if its condition reads only the partition's keys.
        let last = sides[0].steps.iter().rfind(|step| !matches!(step, LogicalOp::Project(_) | LogicalOp::Filter(_)));
        if matches!(kind, JoinKind::Semi | JoinKind::Anti)
            && matches!(last, Some(LogicalOp::Window(window)) if !window.partition.is_empty())
        {
            return Err(beyond_the_model("a semi or anti join after a window").at(&plan.span));
        }
        Ok(Pipeline::of(Leaf::Join { kind, sides, keys }))
    }
}

impl Pipeline {
    fn of(source: Leaf) -> Self {
        Self { source, steps: Vec::new(), width: 0, broadcast: false }
    }

    fn then(mut self, step: LogicalOp) -> Self {
        self.steps.push(step);
        self
    }
}

/// Analysis limits each call of a pivot by a `column <=> value`, which unlike a written one counts as nullable.
fn pivot_column(aggregate: &Expr) -> Option<&Expr> {
    let condition = *aggregate.call()?.filter.as_ref()?.conjuncts().first()?;
    match operation(condition) {
        Some((Operator::NullSafeEqual, [column, _])) if condition.nullable => Some(column),
        _ => None,
    }
}

fn reads_only(expr: &Expr, columns: &[Attribute]) -> bool {
    expr.columns().into_iter().all(|column| columns.contains(column))
}

/// Whether `filter` keeps the same rows if it runs before this operator.
fn lets_through(plan: &Plan, needed: &Needed, filter: &Expr) -> bool {
    let on_keys =
        |keys: &[Expr]| reads_only(filter, &keys.iter().filter_map(Expr::column).cloned().collect::<Vec<_>>());
    match &plan.op {
        // Each step down can make the condition larger.
        Op::Project(_) => filter.size < 1_000,
        Op::Named(_) | Op::Filter { .. } | Op::Alias | Op::Sort(_) | Op::Set { .. } => true,
        Op::Window(calls) => {
            let is_unused = calls.iter().all(|call| !needed.contains(&call.output.id));
            is_unused || on_keys(&calls[0].spec.partition)
        }
        Op::Aggregate { keys, .. } | Op::Distinct { keys, .. } => !keys.is_empty() && on_keys(keys),
        Op::Join { kind: JoinKind::Inner | JoinKind::Cross, .. } => true,
        Op::Join { kind: JoinKind::Right, .. } => reads_only(filter, &plan.inputs[1].columns),
        Op::Join { kind: JoinKind::Left | JoinKind::Semi | JoinKind::Anti, .. } | Op::Explode { .. } => {
            reads_only(filter, &plan.inputs[0].columns)
        }
        _ => false,
    }
}
