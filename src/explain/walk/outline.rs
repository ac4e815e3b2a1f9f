//! A query as the steps in which it runs: FROM, WHERE, GROUP BY, each window, QUALIFY, ORDER BY.

use super::Stage;
use crate::diagnostic::{Span, printable};
use crate::plan::{Expr, ExprKind, FilterClause, Op, Plan, WindowCall};

#[derive(Clone)]
pub(crate) struct Step {
    pub title: String,
    /// The CTE, view or variable that this step helps to make.
    pub part_of: Option<String>,
    pub plan: Plan,
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum StepKind {
    /// A table that is read as it is.
    Source,
    /// The plan's own operator.
    Operator,
    Window(Box<WindowCall>),
    /// The query's result, where no other step shows it.
    Result,
}

impl Step {
    pub(crate) fn window(&self) -> Option<&WindowCall> {
        if let StepKind::Window(call) = &self.kind { Some(call) } else { None }
    }

    /// The parts of the text that act in this step, or in this stage of it. The first is the one to keep in sight.
    pub(crate) fn acting(&self, stage: Stage) -> Vec<Span> {
        let spans = match (self.window(), stage) {
            (Some(call), Stage::Partition) => vec![&call.spec.clauses.partition],
            (Some(call), Stage::Order) => vec![&call.spec.clauses.order],
            (Some(call), Stage::Frame) => vec![&call.spec.clauses.frame, &call.function_span],
            (Some(_), Stage::Input) => Vec::new(),
            _ => vec![&self.span],
        };
        spans.into_iter().filter(|span| span.is_known()).cloned().collect()
    }
}

/// A query that only adds windows to one table has just those as its steps: their stages show the input and result.
pub(crate) fn steps(plan: &Plan) -> Vec<Step> {
    let mut steps = Vec::new();
    collect(plan, None, &mut Vec::new(), &mut steps);
    let only_windows = steps.len() > 1 && steps[1..].iter().all(|step| step.window().is_some());
    if only_windows && plan.columns.len() == steps[steps.len() - 1].plan.columns.len() {
        steps.remove(0);
        return steps;
    }
    let drops_rows = |step: &Step| {
        matches!(
            step.plan.op,
            Op::Filter { .. } | Op::Limit { .. } | Op::Distinct { .. } | Op::Join { .. } | Op::Set { .. }
        )
    };
    let names = |plan: &Plan| plan.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>();
    if steps.last().is_none_or(|last| last.window().is_some() || drops_rows(last) || names(&last.plan) != names(plan)) {
        steps.push(Step {
            title: "Result".to_owned(),
            part_of: None,
            plan: plan.clone(),
            kind: StepKind::Result,
            span: Span::default(),
        });
    }
    steps
}

fn collect(plan: &Plan, part_of: Option<&str>, seen: &mut Vec<Plan>, steps: &mut Vec<Step>) {
    if seen.contains(plan) {
        return;
    }
    seen.push(plan.clone());
    let step = |title: &str, kind: StepKind, span: &Span| Step {
        title: printable(title),
        part_of: part_of.map(printable),
        plan: plan.clone(),
        kind,
        span: span.clone(),
    };
    if let Some(name) = source_name(plan) {
        let title = format!("{}{}", plan.span.language.pick("FROM ", ""), name.unwrap_or("VALUES"));
        return steps.push(Step { part_of: None, ..step(&title, StepKind::Source, &plan.span) });
    }
    let inner = match &plan.op {
        Op::Named(name) => Some(name.as_str()),
        Op::Alias if !matches!(plan.inputs[0].op, Op::Alias | Op::Named(_)) => plan
            .columns
            .first()
            .and_then(|column| column.qualifier.as_deref())
            .map(|name| if name.starts_with("__") { "subquery" } else { name }),
        _ => part_of,
    };
    if !matches!(plan.op, Op::Recursion(_)) {
        plan.inputs.iter().for_each(|input| collect(input, inner.or(part_of), seen, steps));
    }
    for part in plan.op.exprs().into_iter().flat_map(Expr::parts) {
        if let ExprKind::Subquery(subquery) = &*part.kind
            && subquery.outer.is_empty()
        {
            collect(&subquery.plan, Some("subquery"), seen, steps);
        }
    }
    match &plan.op {
        Op::Window(calls) => steps.extend(
            calls.iter().map(|call| step(&call.output.name, StepKind::Window(Box::new(call.clone())), &call.span)),
        ),
        _ => steps.extend(title(plan).map(|title| step(&title, StepKind::Operator, &plan.span))),
    }
}

/// Some if `plan` is a table's rows under other names or types, with the table's name if it has one.
pub(crate) fn source_name(plan: &Plan) -> Option<Option<&str>> {
    let relabels = |expr: &Expr| {
        expr.column().is_some() || matches!(&*expr.kind, ExprKind::Cast(inner, ..) if inner.column().is_some())
    };
    match &plan.op {
        Op::Scan(_) => Some(None),
        Op::Range { .. } => Some(Some("range")),
        Op::Alias => source_name(&plan.inputs[0]),
        Op::Named(name) => source_name(&plan.inputs[0]).map(|inner| inner.or(Some(name))),
        Op::Project(exprs) if exprs.len() == plan.inputs[0].columns.len() && exprs.iter().all(relabels) => {
            source_name(&plan.inputs[0]).filter(Option::is_none)
        }
        _ => None,
    }
}

/// The operator in the words of the language that asked for it. None for one that is not worth a step.
pub(crate) fn title(plan: &Plan) -> Option<String> {
    let (sql, pyspark) = match &plan.op {
        Op::Filter { clause: FilterClause::Where, .. } => ("WHERE", "filter"),
        Op::Filter { clause: FilterClause::Having, .. } => ("HAVING", "filter"),
        Op::Filter { clause: FilterClause::Qualify, .. } => ("QUALIFY", "filter"),
        Op::Aggregate { keys, .. } if keys.is_empty() => ("aggregate", "agg"),
        Op::Aggregate { .. } => ("GROUP BY", "groupBy"),
        Op::Project(exprs) if exprs.iter().any(|expr| expr.written().column().is_none()) => {
            ("SELECT", if plan.span.text().starts_with("withColumn") { "withColumn" } else { "select" })
        }
        Op::Sort(_) => ("ORDER BY", "orderBy"),
        Op::Limit { with_ties: true, .. } => ("FETCH WITH TIES", "limit"),
        Op::Limit { .. } => ("LIMIT", "limit"),
        Op::Distinct { .. } => ("DISTINCT", "distinct"),
        Op::Join { .. } => ("JOIN", "join"),
        Op::Explode { .. } => ("explode", "explode"),
        Op::Recursion(_) => ("RECURSIVE", "recursion"),
        Op::Set { kind, .. } => {
            let name = format!("{kind:?}");
            return Some(plan.span.language.pick(name.to_uppercase(), name.to_lowercase()));
        }
        _ => return None,
    };
    Some(plan.span.language.pick(sql, pyspark).to_owned())
}

/// What to call an input of a join or a set operation.
pub(crate) fn side_name(plan: &Plan, side: usize) -> String {
    let mut input = &plan.inputs[side];
    let alias =
        input.columns.first().and_then(|column| column.qualifier.clone()).filter(|name| !name.starts_with("__"));
    while matches!(input.op, Op::Alias) {
        input = &input.inputs[0];
    }
    let name = if let Op::Named(name) = &input.op { Some(name.clone()) } else { None };
    match plan.op {
        Op::Join { .. } => alias
            .filter(|_| !matches!(input.op, Op::Join { .. }))
            .or(name)
            .map_or(["the left side", "the right side"][side].to_owned(), |name| printable(&name)),
        _ => ["the first query", "the second query"][side].to_owned(),
    }
}

/// The step that shows an operator, or one of its window calls. For one with no step of its own it is the next.
pub(crate) fn step_of<'s>(
    mut steps: impl Iterator<Item = &'s Step> + Clone,
    plan: &Plan,
    call: Option<crate::plan::ColumnId>,
) -> Option<usize> {
    let is_its_own = |step: &Step| step.plan.is(plan) && step.window().map(|own| own.output.id) == call;
    steps.clone().position(is_its_own).or_else(|| steps.position(|step| step.plan.nodes().contains(plan)))
}
