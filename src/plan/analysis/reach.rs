//! Filters and sorts, which may reach back for a column that an earlier step dropped.
//!
//! `SELECT rep FROM sales ORDER BY amount` sorts by a column that it does not show. As Spark does, we carry the
//! column through the steps between, use it, and drop it again.

use super::grouping::Grouping;
use super::scope::Layer;
use super::select::{ordinal, refuse_window, row_condition};
use super::{Analyzer, Scope};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::catalog::{Function, refuse_map};
use crate::plan::dialect::Dialect;
use crate::plan::syntax::{Term, TermKind};
use crate::plan::{Attribute, Call, Expr, FilterClause, Op, Plan, SortKey, same_name};

impl Analyzer<'_> {
    /// `df.filter(condition)`.
    pub(crate) fn filter(&mut self, input: &Plan, condition: &Term, span: &Span) -> Result<Plan> {
        let (mut scope, groups, windowed) = reach(input, self.dialect);
        let mut groups = groups.filter(|_| !windowed);
        if let Some(groups) = &groups {
            scope.ungrouped = Some(groups.input().columns.clone());
        }
        let mut condition = self.condition(condition, &scope, "filter")?;
        refuse_window(&condition, "filter")?;
        let plan = regroup(input, groups.as_mut(), [&mut condition])?;
        Ok(filtered(&plan, row_condition(condition, "filter")?, FilterClause::Where, span).keep(&input.columns, span))
    }

    /// ORDER BY, or `df.orderBy(keys)`.
    pub(crate) fn sort(&mut self, input: &Plan, terms: &[SortKey<Term>], span: &Span) -> Result<Plan> {
        let (scope, groups, windowed) = reach(input, self.dialect);
        let clause = span.language.pick("ORDER BY", "orderBy");
        let mut keys = Vec::new();
        for key in terms {
            if means_all(&key.expr, input) && !self.dialect.rules().standard {
                keys.extend(input.columns.iter().map(|column| self.sort_key(key, column.expr(&key.span))));
            } else if let Some(at) = ordinal(&key.expr, input.columns.len(), clause)? {
                keys.push(self.sort_key(key, input.columns[at].expr(&key.span)));
            } else {
                // Spark passes over a name that two of the result's columns have, and reports whatever it meets next.
                let vague = |error: Diagnostic| {
                    if error.kind == Some(ErrorKind::AmbiguousColumn) { error.without_kind() } else { error }
                };
                keys.extend(
                    self.star(&key.expr, &scope).map_err(vague)?.into_iter().map(|expr| self.sort_key(key, expr)),
                );
            }
        }
        keys.iter().try_for_each(|key| refuse_window(&key.expr, clause))?;
        keys.iter().try_for_each(|key| super::correlation::refuse_in(&key.expr, clause))?;
        keys.iter().try_for_each(|key| refuse_map(&key.expr.ty, clause, &key.span))?;
        let calls = keys.iter().flat_map(|key| key.expr.parts()).filter(|part| part.is_aggregate());
        let calls: Vec<Expr> = calls.cloned().collect();
        // Through a window, Spark finds `grouping` and no other aggregate.
        let mut groups = groups.filter(|_| !windowed || calls.iter().all(describes_set));
        if let Some(aggregate) = calls.first()
            && groups.is_some()
            && !windowed
            && having_looks_past_select(input)
        {
            return Err(Diagnostic::new("after this HAVING, ORDER BY cannot contain an aggregate")
                .at(&aggregate.span)
                .label("Spark loses sight of the groups when HAVING uses a value that is not in the select list")
                .help("give the aggregate an alias in the select list, and order by that"));
        }
        if let Some(groups) = &groups {
            calls.iter().try_for_each(|call| refuse_alias(call, input, groups, clause))?;
        }
        let plan = regroup(input, groups.as_mut(), keys.iter_mut().map(|key| &mut key.expr))?;
        keys.iter().try_for_each(|key| row_condition(key.expr.clone(), clause).map(drop))?;
        let plan = providing(&plan, keys.iter().map(|key| &key.expr));
        Ok(plan.then(Op::Sort(keys), span).keep(&input.columns, span))
    }
}

fn describes_set(call: &Expr) -> bool {
    matches!(call.call().map(Call::function), Some(Function::Aggregate(function)) if function.describes_set())
}

/// Even inside an aggregate, a name in ORDER BY means a column of the result before it means one of the table.
fn refuse_alias(call: &Expr, result: &Plan, groups: &Grouping, clause: &str) -> Result<()> {
    let is_alias = |column: &&Attribute| result.columns.contains(column) && !groups.input().columns.contains(column);
    call.columns().into_iter().find(is_alias).map_or(Ok(()), |Attribute { name, .. }| {
        let error = Diagnostic::new(format!("in {clause}, `{name}` means the result's column, even inside this call"))
            .at(&call.span)
            .label("it needs a column of the table")
            .help(format!("order by `{name}` itself, or give the alias a name that no column of the table has"));
        Err(if describes_set(call) { error } else { error.kind(ErrorKind::ColumnOutOfReach) })
    })
}

/// Whether `plan` is a SELECT whose HAVING needs an aggregate or a key that is no item of it.
fn having_looks_past_select(plan: &Plan) -> bool {
    fn is_made_of(expr: &Expr, items: &[Expr]) -> bool {
        items.contains(expr) || (expr.column().is_none() && expr.children().iter().all(|part| is_made_of(part, items)))
    }
    match (&plan.op, plan.inputs.first().map(|input| &input.op)) {
        (Op::Project(items), Some(Op::Filter { condition, .. })) => !is_made_of(condition, items),
        _ => false,
    }
}

/// `ORDER BY ALL`.
fn means_all(term: &Term, input: &Plan) -> bool {
    matches!(&*term.kind, TermKind::Name(path) if path.len() == 1 && same_name(&path[0], "all"))
        && !input.columns.iter().any(|column| same_name(&column.name, "all"))
}

/// The names in reach above `plan`, the grouping that the reach ends at, and whether a window is on the way there.
fn reach(plan: &Plan, dialect: &'static dyn Dialect) -> (Scope, Option<Grouping>, bool) {
    let (mut scope, mut step, mut windowed) = (Scope::of(plan), plan, false);
    while step.op.keeps_rows_open() {
        windowed |= matches!(step.op, Op::Window(_));
        step = &step.inputs[0];
        scope.layers.push(Layer::Columns(step.columns.clone()));
    }
    let groups = Grouping::of(step, dialect);
    scope
        .layers
        .extend(groups.iter().filter(|_| !windowed).map(|groups| Layer::Columns(groups.input().columns.clone())));
    (scope, groups, windowed)
}

/// Rewrites `exprs` over the groups below `plan`, and adds to those any aggregates that they need.
fn regroup<'e>(
    plan: &Plan,
    groups: Option<&mut Grouping>,
    exprs: impl IntoIterator<Item = &'e mut Expr>,
) -> Result<Plan> {
    fn replace(plan: &Plan, groups: &Grouping) -> Plan {
        match plan.op {
            Op::Aggregate { .. } => groups.plan(&plan.span),
            _ => plan.edited(|node| node.inputs[0] = replace(&node.inputs[0], groups)),
        }
    }
    let Some(groups) = groups else { return Ok(plan.clone()) };
    let mut aggregates = false;
    for expr in exprs {
        aggregates |= expr.find(Expr::is_aggregate).is_some();
        *expr = groups.rewrite(expr, None).map_err(|error| {
            if !matches!(error.kind, Some(ErrorKind::UngroupedColumn | ErrorKind::MissingGroupBy)) {
                return error;
            }
            let names = plan.columns.iter().map(|column| column.name.as_str());
            Diagnostic::new(format!("there is no column {} after the grouping", error.span.one_line()))
                .at(&error.span)
                .suggest("", "columns here", names)
                .kind(ErrorKind::UnknownColumn)
        })?;
    }
    Ok(if aggregates { replace(plan, groups) } else { plan.clone() })
}

pub(crate) fn filtered(plan: &Plan, condition: Expr, clause: FilterClause, span: &Span) -> Plan {
    providing(plan, [&condition]).then(Op::Filter { condition, clause }, span).keep(&plan.columns, span)
}

/// `plan`, widened by the columns that `exprs` read and an earlier step dropped.
pub(crate) fn providing<'e>(plan: &Plan, exprs: impl IntoIterator<Item = &'e Expr>) -> Plan {
    let mut missing: indexmap::IndexMap<_, _> =
        exprs.into_iter().flat_map(Expr::columns).map(|column| (column.id, Some(column))).collect();
    // A chain of `withColumn` calls mostly reads its first columns or its last.
    let mut left = missing.len();
    for column in plan.columns.original().iter().chain(plan.columns.latest_first()) {
        left -= usize::from(missing.get_mut(&column.id).and_then(Option::take).is_some());
        if left == 0 {
            break;
        }
    }
    let missing = missing.into_values().flatten();
    // A column that no step has belongs to an enclosing query.
    missing.fold(plan.clone(), |plan, column| widened(&plan, column).unwrap_or(plan))
}

fn widened(plan: &Plan, column: &Attribute) -> Option<Plan> {
    if plan.columns.contains(column) {
        return Some(plan.clone());
    }
    if !plan.op.keeps_rows_open() && !matches!(plan.op, Op::Join { .. }) {
        return None;
    }
    let (side, input) =
        plan.inputs.iter().enumerate().find_map(|(side, input)| Some((side, widened(input, column)?)))?;
    // In front, since a window's or a generator's own columns are its last.
    Some(plan.edited(|node| {
        node.inputs[side] = input;
        node.columns = std::iter::once(column).chain(node.columns.iter()).cloned().collect();
        if let Op::Project(exprs) = &mut node.op {
            *exprs = [&[column.expr(&node.span)], &exprs[..]].concat().into();
        }
    }))
}
