//! A plan as Spark's optimizer first sees it: without unused columns and windows, and with filters moved down.

use foldhash::HashSet;

use super::TASKS;
use crate::diagnostic::{Diagnostic, Language, Result};
use crate::plan::catalog::{Function, Operator};
use crate::plan::dialect::spark::naming;
use crate::plan::{
    Attribute, Call, ColumnId, Direction, Expr, ExprKind, FilterClause, JoinKind, Op, Plan, Repartition, SetKind,
    SortKey, WindowCall,
};
use crate::value::{Storage, Type};

/// A CTE counts each time that it is used, so a short query can have very many steps.
const MAX_STEPS: usize = 20_000;

/// A source of rows, and the steps that follow it.
pub(crate) struct Pipeline {
    pub source: Source,
    pub steps: Vec<Step>,
    /// The estimated size of one row of the result, in bytes.
    pub width: usize,
}

pub(crate) enum Source {
    /// With its number of rows, if Spark can estimate that.
    Table(Option<usize>),
    /// `range`, which comes sorted.
    Range(Key, usize),
    Join {
        kind: JoinKind,
        sides: Box<[Pipeline; 2]>,
        keys: Vec<[Key; 2]>,
    },
    /// With its columns, which both sides give.
    Union(Box<[Pipeline; 2]>, Vec<Key>),
}

pub(crate) enum Step {
    /// The columns that it makes, each with the one that it only renames.
    Project(Vec<(ColumnId, Option<ColumnId>)>),
    Filter(Vec<Expr>),
    Window(Window),
    Group {
        keys: Vec<Key>,
        calls: Vec<Expr>,
        keeps_wide_value: bool,
    },
    Sort(Vec<Key>),
    Limit(usize),
    Explode,
    Repartition {
        keys: Vec<Key>,
        tasks: usize,
        by_range: bool,
    },
}

/// What rows are spread or sorted by. Spark gives a computed key a column of its own, so it has an id too.
#[derive(Clone)]
pub(crate) struct Key {
    pub id: ColumnId,
    pub expr: Expr,
    pub direction: Direction,
    /// Its column is gone after the select list, though another there may hold the same values.
    pub private: bool,
}

pub(crate) struct Window {
    pub calls: Vec<WindowCall>,
    pub partition: Vec<Key>,
    pub order: Vec<Key>,
    /// The rows that it reads.
    pub input: Plan,
    /// What the select list that holds it reads from.
    pub select: Plan,
    /// Only so many ranks of each partition are wanted.
    pub top: Option<usize>,
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.direction) == (other.id, other.direction)
    }
}

impl Key {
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

fn reading<'e>(needed: &Needed, exprs: impl IntoIterator<Item = &'e Expr>) -> Needed {
    needed.iter().copied().chain(exprs.into_iter().flat_map(Expr::columns).map(|column| column.id)).collect()
}

fn all_columns(plan: &Plan) -> Needed {
    plan.columns.iter().map(|column| column.id).collect()
}

pub(crate) fn lower(plan: &Plan) -> Result<Pipeline> {
    Lowering::default().pipeline(plan, &all_columns(plan), Vec::new())
}

#[derive(Default)]
struct Lowering {
    steps: usize,
    /// The windows of one select list share the column of a computed key. Those of two do not.
    computed: Vec<(Plan, Key)>,
}

impl Lowering {
    /// `filters` are the conditions from above that have got this far.
    fn pipeline(&mut self, plan: &Plan, needed: &Needed, filters: Vec<Expr>) -> Result<Pipeline> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(beyond_the_model(&format!("more than {MAX_STEPS} steps"), plan));
        }
        if plan.op.exprs().into_iter().flat_map(Expr::parts).any(|part| matches!(*part.kind, ExprKind::Subquery(_))) {
            return Err(beyond_the_model("a subquery inside an expression", plan));
        }
        let spread_by = plan.repartition.iter().flat_map(|repartition| &repartition.keys).map(|key| &key.expr);
        let needed = reading(needed, filters.iter().chain(spread_by));
        let (mut passing, held): (Vec<Expr>, Vec<Expr>) =
            filters.into_iter().partition(|filter| lets_through(plan, &needed, filter));
        let mut pipeline = match &plan.op {
            // Spark does not know the size of a DataFrame made from a Python list.
            Op::Scan(table) => {
                Pipeline::of(Source::Table((plan.span.language == Language::Sql).then(|| table.height())))
            }
            Op::Range { start, end, step } => {
                let rows = (i128::from(*end) - i128::from(*start)) / i128::from(*step);
                let direction = Direction { descending: *step < 0, nulls_first: *step > 0 };
                let key = Key { direction, ..Key::of(&plan.columns[0].expr(&plan.span)) };
                Pipeline::of(Source::Range(key, rows.try_into().unwrap_or(0)))
            }
            Op::Named(_) => self.pipeline(&plan.inputs[0], &needed, passing)?,
            Op::Filter { condition, .. } => {
                passing.extend(condition.conjuncts().into_iter().cloned());
                self.pipeline(&plan.inputs[0], &needed, passing)?
            }
            Op::Project(exprs) => self.project(&plan.inputs[0], &plan.columns, exprs, &needed, &passing)?,
            Op::Alias => self.renamed(&plan.inputs[0], &plan.columns, &needed, &passing)?,
            Op::Window(calls) => self.window(plan, calls, &needed, passing)?,
            Op::Aggregate { .. } | Op::Distinct { .. } => self.group(plan, &needed, passing)?,
            Op::Sort(keys) => {
                let below = self.pipeline(&plan.inputs[0], &reading(&needed, plan.op.exprs()), passing)?;
                below.then(Step::Sort(Key::sorting(keys)))
            }
            Op::Limit { offset, count } => {
                let rows = count.map_or(usize::MAX, |count| count.saturating_add(*offset));
                self.pipeline(&plan.inputs[0], &needed, passing)?.then(Step::Limit(rows))
            }
            Op::Explode { array, .. } => {
                self.pipeline(&plan.inputs[0], &reading(&needed, [array]), passing)?.then(Step::Explode)
            }
            Op::Join { kind, condition } => self.join(plan, *kind, condition.as_ref(), &needed, passing)?,
            Op::Set { kind: SetKind::Union, all } => {
                let needed = if *all { needed.clone() } else { all_columns(plan) };
                let mut side = |at: usize| self.renamed(&plan.inputs[at], &plan.columns, &needed, &passing);
                let keys: Vec<Key> = plan.columns.iter().map(|column| Key::of(&column.expr(&plan.span))).collect();
                let union = Pipeline::of(Source::Union(Box::new([side(0)?, side(1)?]), keys.clone()));
                if *all { union } else { union.then(Step::Group { keys, calls: Vec::new(), keeps_wide_value: false }) }
            }
            Op::Set { .. } => return Err(beyond_the_model("INTERSECT or EXCEPT", plan)),
            Op::Recursion(_) | Op::PreviousRows(_) => return Err(beyond_the_model("a recursion", plan)),
        };
        let width = |column: &Attribute| if column.ty.storage() == Storage::Int { 8 } else { 20 };
        pipeline.width = 8 + plan.columns.iter().filter(|column| needed.contains(&column.id)).map(width).sum::<usize>();
        pipeline.steps.extend((!held.is_empty()).then_some(Step::Filter(held)));
        pipeline.steps.extend(plan.repartition.iter().map(|Repartition { keys, tasks, by_range }| Step::Repartition {
            keys: Key::sorting(keys),
            tasks: tasks.unwrap_or(TASKS),
            by_range: *by_range,
        }));
        Ok(pipeline)
    }

    fn renamed(&mut self, input: &Plan, columns: &[Attribute], needed: &Needed, filters: &[Expr]) -> Result<Pipeline> {
        let sources: Vec<Expr> = input.columns.iter().map(|column| column.expr(&input.span)).collect();
        self.project(input, columns, &sources, needed, filters)
    }

    fn project(
        &mut self,
        input: &Plan,
        columns: &[Attribute],
        exprs: &[Expr],
        needed: &Needed,
        filters: &[Expr],
    ) -> Result<Pipeline> {
        let items: Vec<(&Attribute, &Expr)> =
            columns.iter().zip(exprs).filter(|(column, _)| needed.contains(&column.id)).collect();
        let filters = filters.iter().map(|filter| substitute(filter, &items)).collect::<Result<_>>()?;
        let below = self.pipeline(input, &reading(&Needed::default(), items.iter().map(|(_, expr)| *expr)), filters)?;
        let made = items.iter().map(|(column, expr)| (column.id, expr.column().map(|source| source.id)));
        Ok(below.then(Step::Project(made.filter(|(id, source)| Some(*id) != *source).collect())))
    }

    fn window(&mut self, plan: &Plan, calls: &[WindowCall], needed: &Needed, filters: Vec<Expr>) -> Result<Pipeline> {
        let calls: Vec<WindowCall> = calls.iter().filter(|call| needed.contains(&call.output.id)).cloned().collect();
        let below = self.pipeline(
            &plan.inputs[0],
            &reading(needed, calls.iter().flat_map(WindowCall::exprs)),
            filters.clone(),
        )?;
        let Some(spec) = calls.first().map(|call| &call.spec) else { return Ok(below) };
        let mut select = plan;
        while matches!(select.op, Op::Window(_)) {
            select = &select.inputs[0];
        }
        let varying = spec.partition.iter().filter(|key| !key.is_constant());
        let partition = varying.map(|key| self.window_key(select, key)).collect();
        let sort_key = |key: &SortKey| Key { direction: key.direction(), ..self.window_key(select, &key.expr) };
        let order = spec.order.iter().map(sort_key).collect();
        let filter =
            |input: Plan, condition| input.then(Op::Filter { condition, clause: FilterClause::Where }, &plan.span);
        let input = filters.into_iter().fold(plan.inputs[0].clone(), filter);
        Ok(below.then(Step::Window(Window { calls, partition, order, input, select: select.clone(), top: None })))
    }

    fn window_key(&mut self, select: &Plan, expr: &Expr) -> Key {
        let known =
            self.computed.iter().find(|(scope, key)| (scope.is(select) || expr.is_constant()) && key.expr == *expr);
        let key = known.map_or_else(|| Key::of(expr), |(_, key)| key.clone());
        if known.is_none() && expr.column().is_none() {
            self.computed.push((select.clone(), key.clone()));
        }
        // After GROUP BY, `sum(x)` is a column to us, but Spark copies it as it does any other expression.
        let typed_as_expression = expr.column().is_none() || expr.span.text().ends_with(')');
        Key { private: typed_as_expression && expr.span.language == Language::Sql, ..key }
    }

    fn group(&mut self, plan: &Plan, needed: &Needed, filters: Vec<Expr>) -> Result<Pipeline> {
        let is_needed = |column: &Attribute| needed.contains(&column.id);
        let (keys, calls, carried): (Vec<Key>, Vec<Expr>, Vec<Expr>) = match &plan.op {
            Op::Aggregate { sets, .. } if !sets.is_empty() => {
                return Err(crate::diagnostic::Diagnostic::unsupported("the cost of ROLLUP, CUBE and GROUPING SETS")
                    .help("ask for each level by itself"));
            }
            Op::Aggregate { keys, calls, .. } => (
                keys.iter().zip(plan.columns.iter()).map(|(key, column)| Key::new(column.id, key)).collect(),
                calls
                    .iter()
                    .zip(&plan.columns[keys.len()..])
                    .filter(|(_, column)| is_needed(column))
                    .map(|(call, _)| call.clone())
                    .collect(),
                Vec::new(),
            ),
            // dropDuplicates takes the first value of each column that is not a key.
            op => {
                let others =
                    plan.columns.iter().filter(|column| is_needed(column)).map(|column| column.expr(&plan.span));
                let keys = op.exprs();
                (
                    keys.iter().copied().map(Key::of).collect(),
                    Vec::new(),
                    others.filter(|other| !keys.contains(&other)).collect(),
                )
            }
        };
        let read = reading(&Needed::default(), keys.iter().map(|key| &key.expr).chain(&calls).chain(&carried));
        let keeps_wide_value =
            calls.iter().chain(&carried).any(|kept| kept.ty == Type::String || kept.ty.storage() == Storage::Nested);
        Ok(self.pipeline(&plan.inputs[0], &read, filters)?.then(Step::Group { keys, calls, keeps_wide_value }))
    }

    fn join(
        &mut self,
        plan: &Plan,
        kind: JoinKind,
        condition: Option<&Expr>,
        needed: &Needed,
        mut filters: Vec<Expr>,
    ) -> Result<Pipeline> {
        let on: Vec<Expr> = condition.into_iter().flat_map(Expr::conjuncts).cloned().collect();
        let needed = reading(needed, &on);
        let inner = matches!(kind, JoinKind::Inner | JoinKind::Cross);
        let sides = |call: &Call, [left, right]: [usize; 2]| {
            let pair = [&call.args[left], &call.args[right]];
            let fits = |at: usize| !pair[at].is_constant() && reads_only(pair[at], &plan.inputs[at].columns);
            (fits(0) && fits(1)).then(|| pair.map(Key::of))
        };
        let equalities = on.iter().chain(filters.iter().filter(|_| inner)).filter_map(Expr::call);
        let equalities = equalities
            .filter(|call| matches!(call.function(), Function::Operator(Operator::Equal | Operator::NullSafeEqual)));
        let keys = equalities.filter_map(|call| sides(call, [0, 1]).or_else(|| sides(call, [1, 0]))).collect();
        filters.extend(on.into_iter().filter(|_| inner));
        let mut side = |input: &Plan| {
            self.pipeline(
                input,
                &needed,
                filters.iter().filter(|filter| reads_only(filter, &input.columns)).cloned().collect(),
            )
        };
        Ok(Pipeline::of(Source::Join { kind, sides: Box::new([side(&plan.inputs[0])?, side(&plan.inputs[1])?]), keys }))
    }
}

impl Pipeline {
    fn of(source: Source) -> Self {
        Self { source, steps: Vec::new(), width: 0 }
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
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

fn substitute(expr: &Expr, items: &[(&Attribute, &Expr)]) -> Result<Expr> {
    match items.iter().find(|(column, _)| expr.column() == Some(column)) {
        Some((_, definition)) => Ok((*definition).clone()),
        None => expr.map_children(|child| substitute(child, items)),
    }
}

fn beyond_the_model(construct: &str, plan: &Plan) -> Diagnostic {
    Diagnostic::unsupported(format!("the cost of a query with {construct}"))
        .at(&plan.span)
        .help("ask for the cost of the part that has the windows, on its own")
}
