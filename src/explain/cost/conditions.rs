//! What Spark's optimizer makes of a condition, and what it infers from one.

use crate::diagnostic::Result;
use crate::engine::Engine;
use crate::plan::catalog::Operator;
use crate::plan::condition::{is_comparison, never_null, operation};
use crate::plan::{Attribute, Expr, ExprKind, JoinKind, Op, Plan};
use crate::value::Value;

/// Each comparison, with its opposite.
const OPPOSITES: [(Operator, Operator); 4] = [
    (Operator::Equal, Operator::NotEqual),
    (Operator::Less, Operator::GreaterOrEqual),
    (Operator::Greater, Operator::LessOrEqual),
    (Operator::IsNull, Operator::IsNotNull),
];

/// The parts of `condition` that AND joins, with constants worked out and NOT moved inwards.
pub(crate) fn simplified(condition: &Expr, engine: &Engine) -> Result<Vec<Expr>> {
    let simple = simplify(condition, engine)?;
    Ok(simple.conjuncts().into_iter().filter(|part| truth(part) != Some(true)).cloned().collect())
}

/// Whether a filter on `condition` keeps all rows or none, if it is a constant.
pub(crate) fn truth(condition: &Expr) -> Option<bool> {
    condition.literal_value().map(Value::is_true)
}

fn simplify(expr: &Expr, engine: &Engine) -> Result<Expr> {
    use Operator::*;
    let expr = expr.map_children(|child| simplify(child, engine))?;
    let literal = |value: Value| Expr::literal(value, expr.ty.clone(), &expr.span);
    let children = expr.children();
    let is_foldable = !children.is_empty() && children.iter().all(|child| child.literal_value().is_some());
    if is_foldable && expr.is_constant() && !expr.has_user_call() && !matches!(*expr.kind, ExprKind::Lambda(..)) {
        return Ok(engine.fold(&expr).map_or_else(|_| expr.clone(), literal));
    }
    let is = |operand: &Expr, value: Value| operand.literal_value() == Some(&value);
    // `a AND b` is `a` if that is false or `b` is true, and OR is the other way round.
    let decides = |operator, a, b| is(a, Value::Bool(operator == Or)) || is(b, Value::Bool(operator == And));
    Ok(match operation(&expr) {
        Some((Not, [inner])) => negated(inner),
        Some((operator @ (And | Or), [left, right])) if decides(operator, left, right) => left.clone(),
        Some((operator @ (And | Or), [left, right])) if decides(operator, right, left) => right.clone(),
        Some((operator @ (IsNull | IsNotNull), [inner])) if !inner.nullable => {
            literal(Value::Bool(operator == IsNotNull))
        }
        Some((operator, args)) if is_comparison(operator) && args.iter().any(|arg| is(arg, Value::Null)) => {
            literal(Value::Null)
        }
        _ => expr.clone(),
    })
}

fn negated(condition: &Expr) -> Expr {
    use Operator::{And, Not, Or};
    let opposite = |operator| {
        OPPOSITES.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|(a, _)| *a == operator).map(|(_, b)| b)
    };
    match operation(condition) {
        Some((Not, [inner])) => inner.clone(),
        Some((And, args)) => Expr::condition(Or, args.iter().map(negated).collect()),
        Some((Or, args)) => Expr::condition(And, args.iter().map(negated).collect()),
        Some((operator, args)) if let Some(opposite) = opposite(operator) => Expr::condition(opposite, args.to_vec()),
        _ => Expr::condition(Not, vec![condition.clone()]),
    }
}

/// EliminateOuterJoin: a join need not make up NULLs for a side if `filters` drop them again.
pub(crate) fn narrowed(kind: JoinKind, sides: &[Plan], filters: &[Expr]) -> JoinKind {
    let is_required =
        |side: usize| filters.iter().flat_map(never_null).any(|column| sides[side].columns.contains(column));
    match (kind, is_required(0), is_required(1)) {
        (JoinKind::Left, _, true) | (JoinKind::Right, true, _) | (JoinKind::Full, true, true) => JoinKind::Inner,
        (JoinKind::Full, true, false) => JoinKind::Left,
        (JoinKind::Full, false, true) => JoinKind::Right,
        _ => kind,
    }
}

/// InferFiltersFromConstraints: what a row of `side` must meet to match under `on`, given the conditions that
/// are `known` of the other side. A key is not NULL, and what holds for the key that it equals holds for it.
pub(crate) fn inferred(side: &Plan, on: &[Expr], known: &[Expr]) -> Result<Vec<Expr>> {
    let own = |column: &&Attribute| side.columns.contains(column);
    let present = |column: &Attribute| Expr::condition(Operator::IsNotNull, vec![column.expr(&side.span)]);
    let mut found: Vec<Expr> = on.iter().flat_map(never_null).filter(own).map(present).collect();
    for condition in on {
        let Some((Operator::Equal, [a, b])) = operation(condition) else { continue };
        for (key, other) in [(a, b), (b, a)] {
            if let (Some(_), Some(other)) = (key.column().filter(own), other.column()) {
                for fact in known.iter().filter(|fact| fact.columns() == [other] && !fact.has_user_call()) {
                    found.push(substitute(fact, &[(other, key)])?);
                }
            }
        }
    }
    Ok(found)
}

/// The conditions that the filters in `plan` have made true of its columns.
pub(crate) fn constraints(plan: &Plan) -> Result<Vec<Expr>> {
    let renamed = |sources: Vec<&Attribute>, columns: Vec<&Attribute>| {
        let columns: Vec<Expr> = columns.iter().map(|column| column.expr(&plan.span)).collect();
        let names: Vec<(&Attribute, &Expr)> = sources.into_iter().zip(&columns).collect();
        constraints(&plan.inputs[0])?.iter().map(|fact| substitute(fact, &names)).collect()
    };
    match &plan.op {
        Op::Filter { condition, .. } => {
            Ok(constraints(&plan.inputs[0])?.iter().chain(condition.conjuncts()).cloned().collect())
        }
        Op::Named(_) | Op::Window(_) | Op::Sort(_) | Op::Limit { .. } => constraints(&plan.inputs[0]),
        Op::Alias => renamed(plan.inputs[0].columns.iter().collect(), plan.columns.iter().collect()),
        Op::Project(_) | Op::Aggregate { .. } => {
            let exprs = if let Op::Aggregate { keys, .. } = &plan.op { keys.iter().collect() } else { plan.op.exprs() };
            let copies =
                exprs.iter().zip(plan.columns.iter()).filter_map(|(expr, column)| Some((expr.column()?, column)));
            let (sources, columns) = copies.unzip();
            renamed(sources, columns)
        }
        _ => Ok(Vec::new()),
    }
}

pub(crate) fn substitute(expr: &Expr, items: &[(&Attribute, &Expr)]) -> Result<Expr> {
    match items.iter().find(|(column, _)| expr.column() == Some(column)) {
        Some((_, definition)) => Ok((*definition).clone()),
        None => expr.map_children(|child| substitute(child, items)),
    }
}
