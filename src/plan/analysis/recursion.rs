//! Where the recursive part of a CTE may read the CTE. Each engine forbids other places.

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result};
use crate::plan::condition::never_null;
use crate::plan::{Expr, JoinKind, Op, Plan, SetKind};

/// `previous` stands for the rows of the last round.
pub(super) fn check_references(step: &Plan, previous: &Plan, dialect: DialectName) -> Result<()> {
    let nodes = step.nodes();
    if dialect == DialectName::MySql {
        nodes.iter().try_for_each(|node| check_outer_join(node, &nodes, previous))?;
    }
    let references = nodes.iter().filter(|node| node.inputs.contains(previous)).collect_vec();
    let place = |node: &Plan| Some((forbidden_place(node, previous, dialect)?, node.span.clone()));
    let again = references.get(1).filter(|_| !dialect.is_spark()).map(|second| ("twice", second.span.clone()));
    let Some((place, span)) = nodes.iter().find_map(place).or(again) else { return Ok(()) };
    Err(Diagnostic::new(format!("in {dialect}, the recursive part of a CTE cannot read the CTE {place}"))
        .at(&span)
        .help("read it once, in FROM or an inner join, and do the rest in the query that reads the CTE")
        .kind(ErrorKind::MisplacedRecursion))
}

fn forbidden_place(node: &Plan, previous: &Plan, dialect: DialectName) -> Option<&'static str> {
    use DialectName::{MySql, Postgres, Spark};
    let reads = |plan: &Plan| plan.nodes().contains(previous);
    if dialect != Spark && node.op.parts().filter_map(|part| part.subquery()).any(|subquery| reads(&subquery.plan)) {
        return Some("in a subquery");
    }
    let side = |at: usize| node.inputs.get(at).is_some_and(reads);
    let (place, is_forbidden) = match (&node.op, dialect) {
        (Op::Aggregate { calls, .. }, Postgres) => {
            ("under an aggregate", !calls.is_empty() && is_in_from(&node.inputs[0], previous))
        }
        (Op::Aggregate { .. }, _) => ("under an aggregate or GROUP BY", side(0)),
        (Op::Window(_), Spark | MySql) => ("under a window", side(0)),
        (Op::Sort(_), Spark | MySql) => ("under ORDER BY", side(0)),
        (Op::Distinct { .. } | Op::Limit { .. }, MySql) => ("under DISTINCT or LIMIT", side(0)),
        (Op::Alias | Op::Named(_), MySql) => ("in a subquery", side(0) && !is_in_from(node, previous)),
        (Op::Join { kind, .. }, Spark | Postgres) => (
            "on this side of such a join",
            match kind {
                JoinKind::Inner | JoinKind::Cross => false,
                JoinKind::Left | JoinKind::Semi | JoinKind::Anti => side(1),
                JoinKind::Right => side(0),
                JoinKind::Full => side(0) || side(1),
            },
        ),
        (Op::Set { kind: kind @ (SetKind::Except | SetKind::Intersect), all }, Postgres | MySql) => (
            "on this side of EXCEPT or INTERSECT",
            if *all || dialect == MySql { side(0) || side(1) } else { *kind == SetKind::Except && side(1) },
        ),
        _ => return None,
    };
    is_forbidden.then_some(place)
}

/// MySQL forbids the optional side of an outer join, unless it has found that a condition makes the join an inner one.
fn check_outer_join(join: &Plan, nodes: &[Plan], previous: &Plan) -> Result<()> {
    let side = match join.op {
        Op::Join { kind: JoinKind::Left, .. } => &join.inputs[1],
        Op::Join { kind: JoinKind::Right, .. } => &join.inputs[0],
        _ => return Ok(()),
    };
    let is_later = |node: &&Plan| *node != join && node.nodes().contains(join);
    let tests = nodes.iter().filter(|node| matches!(node.op, Op::Filter { .. } | Op::Join { .. })).filter(is_later);
    let conditions =
        tests.flat_map(|node| node.op.exprs().into_iter().map(move |condition| (node, condition))).collect_vec();
    let drops_nulls = |test: &&Expr| never_null(test).iter().any(|column| side.columns.contains(column));
    let mut filters = conditions.iter().filter(|(node, _)| matches!(node.op, Op::Filter { .. }));
    if !side.nodes().contains(previous) || filters.any(|(_, condition)| condition.conjuncts().iter().any(drops_nulls)) {
        return Ok(());
    }
    let error = match conditions
        .iter()
        .any(|(_, condition)| condition.columns().iter().any(|column| side.columns.contains(column)))
    {
        true => Diagnostic::unsupported("a recursive CTE on the optional side of an outer join"),
        false => Diagnostic::new("in MySQL, a recursive CTE cannot read itself on the optional side of an outer join")
            .kind(ErrorKind::OuterJoinToRecursion),
    };
    Err(error.at(&join.span).help("read it in an inner join, or on the left of a LEFT JOIN"))
}

/// Whether `previous` is one of the tables of these rows, and not inside one.
fn is_in_from(rows: &Plan, previous: &Plan) -> bool {
    match rows.op {
        Op::Alias | Op::Named(_) => {
            matches!(rows.inputs[0].op, Op::Alias | Op::PreviousRows(_)) && is_in_from(&rows.inputs[0], previous)
        }
        _ => rows == previous || rows.inputs.iter().any(|input| is_in_from(input, previous)),
    }
}
