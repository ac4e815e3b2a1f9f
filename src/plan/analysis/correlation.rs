//! Where a subquery may read the query around it. Spark turns each subquery into a join, and refuses what it cannot.

use super::Analyzer;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::{Attribute, Expr, JoinKind, Op, Plan, SubqueryKind};

fn refusal(message: impl Into<String>, span: &Span, help: &str) -> Diagnostic {
    Diagnostic::new(message).at(span).help(help).kind(ErrorKind::MisplacedCorrelation)
}

/// The first place at which the operator itself reads one of the `outer` columns.
fn reference<'p>(node: &'p Plan, outer: &[Attribute]) -> Option<&'p Expr> {
    let is_outer = |part: &Expr| part.column().is_some_and(|column| outer.contains(column));
    node.op.exprs().into_iter().find_map(|expr| expr.find(is_outer))
}

/// Whether this is the select list of a GROUP BY, with or without HAVING.
fn selects_from_groups(node: &Plan) -> bool {
    let mut input = &node.inputs[0];
    if matches!(input.op, Op::Filter { .. }) {
        input = &input.inputs[0];
    }
    matches!(input.op, Op::Aggregate { .. })
}

/// Checks where the plan of a subquery reads the `outer` columns.
pub(super) fn check_references(plan: &Plan, outer: &[Attribute]) -> Result<()> {
    if outer.is_empty() {
        return Ok(());
    }
    for node in plan.nodes() {
        let (place, readers) = match node.op {
            Op::Aggregate { .. } => ("in its GROUP BY", vec![node.clone()]),
            Op::Project(_) if selects_from_groups(&node) => ("beside its aggregates", vec![node.clone()]),
            Op::Sort(_) => ("in its ORDER BY", vec![node.clone()]),
            Op::Join { kind, .. } => {
                let sides = match kind {
                    JoinKind::Inner | JoinKind::Cross => &[],
                    JoinKind::Left | JoinKind::Semi | JoinKind::Anti => &node.inputs[1..],
                    JoinKind::Right => &node.inputs[..1],
                    JoinKind::Full => &node.inputs[..],
                };
                ("on this side of its join", sides.iter().flat_map(Plan::nodes).collect())
            }
            _ => continue,
        };
        if let Some(column) = readers.iter().find_map(|reader| reference(reader, outer)) {
            let message = format!("a subquery cannot read the outer query's `{}` {place}", column.span.one_line());
            return Err(refusal(message, &column.span, "move that part out of the subquery, or write it as a join"));
        }
    }
    Ok(())
}

/// Refuses a subquery that gives a value for each row, in a `clause` where Spark has no place to join it.
pub(super) fn refuse_in(expr: &Expr, clause: &str) -> Result<()> {
    let is_correlated = |part: &Expr| {
        part.subquery().is_some_and(|subquery| subquery.kind == SubqueryKind::Scalar && !subquery.outer.is_empty())
    };
    expr.find(is_correlated).map_or(Ok(()), |subquery| {
        let message = format!("in {clause}, a subquery cannot read this query's columns");
        Err(refusal(message, &subquery.span, "make it a column in an earlier step, and use that column"))
    })
}

pub(super) fn refuse_in_lambda(body: &Expr) -> Result<()> {
    body.find(|part| part.subquery().is_some()).map_or(Ok(()), |subquery| {
        Err(refusal("a lambda cannot contain a subquery", &subquery.span, "make it a column in an earlier step"))
    })
}

impl Analyzer<'_> {
    /// Checks an aggregate call in a subquery for columns of the query around it.
    pub(super) fn check_outer_aggregate(&self, call: &Expr) -> Result<()> {
        let Some((_, outer)) = self.enclosing.last() else { return Ok(()) };
        let columns = call.columns();
        let help = "move the outer query's column out of the aggregate, or write the subquery as a join";
        match columns.iter().filter(|column| outer.contains(column)).count() {
            0 => Ok(()),
            count if count < columns.len() && self.dialect.rules().standard => Ok(()),
            count if count < columns.len() => {
                Err(refusal("an aggregate cannot mix a subquery's columns with the outer query's", &call.span, help))
            }
            _ => Err(Diagnostic::unsupported("an aggregate of the outer query's columns in a subquery").help(help)),
        }
    }
}
