//! How a program gets its result. Two answers can give the same rows for different reasons, so what a task says of one
//! is said of the other only if their methods agree too.

use crate::plan::{FrameUnit, Op, Plan, WindowCall};

#[derive(PartialEq)]
enum Technique {
    /// The function, the numbers of partition and order keys, and the frame's unit.
    Window(&'static str, usize, usize, FrameUnit),
    /// The number of keys.
    Grouping(usize),
    Join,
    SetOperation,
}

/// Whether both have the same parts, in any order.
pub(super) fn same(a: &Plan, b: &Plan) -> bool {
    let (a, b) = (parts(a), parts(b));
    let count = |parts: &[Technique], part: &Technique| parts.iter().filter(|other| *other == part).count();
    a.len() == b.len() && a.iter().all(|part| count(&a, part) == count(&b, part))
}

fn parts(plan: &Plan) -> Vec<Technique> {
    let window = |WindowCall { call, spec, .. }: &WindowCall| {
        Technique::Window(call.entry.names[0], spec.partition.len(), spec.order.len(), spec.frame.unit)
    };
    let of_node = |node: &Plan| match &node.op {
        Op::Window(calls) => calls.iter().map(window).collect(),
        Op::Aggregate { keys, .. } | Op::Distinct { keys, .. } => vec![Technique::Grouping(keys.len())],
        Op::Join { .. } => vec![Technique::Join],
        Op::Set { .. } => vec![Technique::SetOperation],
        _ => Vec::new(),
    };
    plan.nodes().iter().flat_map(of_node).collect()
}
