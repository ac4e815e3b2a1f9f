//! A few whole partitions of a large input, on which another reading of a call is tried first.
//!
//! Where no later step mixes the rows of two partitions, the query shows for these rows what it shows for them among all.
//! So a difference in them is proved, and the other partitions need not be read again. None found here proves nothing.

use std::ops::Range;

use itertools::Itertools;

use super::subject::Subject;
use crate::engine::window::{Arguments, Keys, Layout, Ties};
use crate::plan::{Expr, Op, Plan, WindowCall};
use crate::value::Column;

/// About so many rows are taken from the first partitions, and as many from the first that have ties.
const ROWS: usize = 4096;
/// A sample that finds nothing is work lost, so it holds at most one row in so many.
const SHARE: usize = 4;

pub(super) struct Sample {
    /// Those of the input, in its order.
    pub rows: Vec<u32>,
    pub columns: Vec<Column>,
    pub arguments: Arguments,
    pub layout: Layout,
    /// The call's own result.
    pub values: Column,
}

impl Sample {
    pub(super) fn of(subject: &Subject) -> Option<Self> {
        let (layout, input) = (&subject.walk.layout, &subject.walk.input);
        let may_be_sampled = input.height >= SHARE * ROWS && subject.query.engine.ties == Ties::InputOrder;
        (may_be_sampled && keeps_partitions_apart(subject)).then_some(())?;
        let has_ties = |partition: &Range<usize>| layout.place(partition.end - 1).groups_before + 1 < partition.len();
        let tied = layout.partitions().take_while(|_| layout.has_ties()).filter(has_ties);
        let partitions =
            first(layout.partitions()).merge_by(first(tied), |a, b| a.start <= b.start).dedup().collect_vec();
        (SHARE * partitions.iter().map(Range::len).sum::<usize>() <= input.height).then_some(())?;
        let rows = partitions.into_iter().flat_map(|own| &layout.rows()[own]).copied().sorted_unstable().collect_vec();
        Some(Self {
            columns: (0..input.columns.len()).map(|at| input.column(at).take(&rows)).collect(),
            arguments: input.arguments.take(&rows),
            layout: Layout::new(&input.keys.take(&rows), rows.len()),
            values: subject.values.take(&rows),
            rows,
        })
    }

    /// Its part of `keys`, unless they make other partitions than the call's `own`.
    pub(super) fn keys(&self, keys: &Keys, own: &Keys) -> Option<Keys> {
        keys.partition.iter().zip(&own.partition).all(|(key, own)| key.is(own)).then(|| keys.take(&self.rows))
    }
}

fn first(partitions: impl Iterator<Item = Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    partitions.scan(0, |rows, partition| (std::mem::replace(rows, *rows + partition.len()) < ROWS).then_some(partition))
}

/// Whether each step from the call to the result works row by row, or within the call's partitions.
fn keeps_partitions_apart(subject: &Subject) -> bool {
    let has_key = |other: &WindowCall, key: &Expr| {
        let copies = key.column().map(|column| subject.query.lineage.copies(column)).unwrap_or_default();
        other.spec.partition.iter().any(|own| own == key || own.column().is_some_and(|own| copies.contains(own)))
    };
    let is_within = |other: &WindowCall| subject.call.spec.partition.iter().all(|key| has_key(other, key));
    let is_local = |step: &&Plan| match &step.op {
        Op::Window(calls) => calls.iter().all(is_within),
        Op::Filter { condition, .. } => !condition.counts_rows(),
        op => matches!(op, Op::Sort(_)) || step.keeps_places(),
    };
    let steps = std::iter::successors(subject.query.nodes.last(), |step| step.inputs.first());
    steps.take_while(is_local).any(|step| step.address() == subject.node.address())
}
