//! Which column PySpark's `df.amount` means once `df` has met itself.
//!
//! Spark ties it to an id. A join gives new ids to all that its right side shares with its left, also to the columns
//! that the left no longer shows. After that `df.amount` names the left one.

use crate::plan::{ColumnId, Op, Plan};

pub(crate) struct Identities {
    plan: Plan,
    /// The nodes of the DataFrame that a column was taken from.
    earlier: Vec<Plan>,
    view_reads: Vec<Plan>,
}

impl Identities {
    pub(crate) fn new(plan: &Plan, frame: &Plan) -> Self {
        let earlier = frame.nodes();
        let view_reads = plan.nodes().iter().chain(&earlier).filter(|node| node.reads_frame_view).cloned().collect();
        Self { plan: plan.clone(), earlier, view_reads }
    }

    /// The id that Spark has for it. Each read of a DataFrame's view has new ids here, and the DataFrame's own there.
    fn in_spark(&self, id: ColumnId) -> ColumnId {
        let below = |read: &Plan| Some(read.inputs[0].columns[read.columns.iter().position(|own| own.id == id)?].id);
        self.view_reads.iter().find_map(below).map_or(id, |id| self.in_spark(id))
    }

    /// Whether Spark takes `id` for the plan's `column`.
    pub(crate) fn means(&self, id: ColumnId, column: ColumnId) -> bool {
        self.in_spark(id) == self.in_spark(column) && !self.is_displaced(column, false)
    }

    /// Whether it comes from the right side of a join that gave it a new id. That is after the join's own condition.
    pub(crate) fn is_displaced(&self, id: ColumnId, is_joining: bool) -> bool {
        let own = self.in_spark(id);
        self.way_of(id).skip(usize::from(is_joining)).any(|node| match (&node.op, &node.inputs[..]) {
            (Op::Join { .. }, [left, right]) => {
                !shows(left, id) && shows(right, id) && left.nodes().iter().any(|node| shows(node, own))
            }
            _ => false,
        })
    }

    /// Whether a ROLLUP or a CUBE since then has made a key of it, which is a new column in Spark.
    pub(crate) fn is_rolled_up(&self, id: ColumnId) -> bool {
        self.way_of(id)
            .any(|node| matches!(&node.op, Op::Aggregate { sets, .. } if !sets.is_empty()) && shows(node, id))
    }

    /// The steps that hand the column on, from the last one back to the DataFrame that it was taken from.
    fn way_of(&self, id: ColumnId) -> impl Iterator<Item = &Plan> {
        std::iter::successors(Some(&self.plan), move |node| {
            node.inputs.iter().find(|input| shows(input, id)).or(node.inputs.first())
        })
        .take_while(|node| !self.earlier.contains(node))
    }
}

fn shows(plan: &Plan, id: ColumnId) -> bool {
    plan.columns.iter().any(|column| column.id == id)
}
