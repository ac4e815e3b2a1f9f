//! What gives a column its values.

use itertools::Itertools;

use super::keeps_rows;
use super::work::bare;
use crate::plan::{Call, Expr, Op, Plan, WindowCall};

/// What gives a column of an operator its values.
pub(super) enum Maker<'p> {
    Table,
    Recursion,
    /// It is a copy of a column of one input or, after UNION, of either: the input and the column's place there.
    Inputs(Vec<(usize, usize)>),
    Expression(&'p Expr),
    /// An element of this array.
    Element(&'p Expr),
    Key(&'p Expr),
    Aggregate(&'p Call),
    Window(&'p WindowCall),
}

pub(super) fn made_by(plan: &Plan, at: usize) -> Maker<'_> {
    let width = plan.inputs.first().map_or(0, |input| input.columns.len());
    match &plan.op {
        Op::Scan(_) | Op::Range { .. } => Maker::Table,
        Op::Recursion(_) | Op::PreviousRows(_) => Maker::Recursion,
        Op::Project(exprs) => match bare(&exprs[at])
            .column()
            .and_then(|column| plan.inputs[0].columns.iter().position(|own| own == column))
        {
            Some(below) => Maker::Inputs(vec![(0, below)]),
            None => Maker::Expression(&exprs[at]),
        },
        Op::Aggregate { keys, .. } if at < keys.len() => Maker::Key(&keys[at]),
        Op::Aggregate { keys, calls, .. } => {
            Maker::Aggregate(calls[at - keys.len()].call().expect("an aggregate is a call"))
        }
        Op::Window(calls) if at >= width => Maker::Window(&calls[at - width]),
        Op::Explode { array, .. } if at >= width => Maker::Element(array),
        Op::Join { .. } if at >= width => Maker::Inputs(vec![(1, at - width)]),
        Op::Set { .. } if !keeps_rows(plan) => Maker::Inputs(vec![(0, at), (1, at)]),
        _ => Maker::Inputs(vec![(0, at)]),
    }
}

/// What an aggregate reads from each row. There is nothing for `count(*)`.
pub(super) fn value_arguments(call: &Call) -> Vec<&Expr> {
    let arguments = call.args.iter().filter(|arg| !arg.is_constant()).collect_vec();
    if arguments.is_empty() { call.within_group.iter().map(|key| &key.expr).collect() } else { arguments }
}
