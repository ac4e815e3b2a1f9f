//! What a program says about how Spark is to run its queries. It changes what they cost, and never an answer.

use std::collections::BTreeMap;

use super::{Node, Op, Plan};

/// What is said of one DataFrame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hint {
    Broadcast,
    /// Into at most so many tasks, without a shuffle.
    Coalesce(usize),
    /// One that the cost model lacks, in words.
    Other(&'static str),
}

/// What is said of a whole session.
#[derive(Clone, Default)]
pub(crate) struct Tuning {
    pub settings: BTreeMap<String, String>,
    pub cached: Vec<Plan>,
}

impl Tuning {
    pub(crate) fn cache(&mut self, mut plan: &Plan, keep: bool) {
        while matches!(plan.op, Op::Named(_) | Op::Alias) {
            plan = &plan.inputs[0];
        }
        self.cached.retain(|cached| !cached.is(plan));
        // A cached table is read as the table is.
        if keep && !matches!(plan.op, Op::Scan(_)) {
            self.cached.push(plan.clone());
        }
    }
}

impl Plan {
    pub(crate) fn hinted(&self, hint: Hint) -> Self {
        self.tuned(|node| node.hints.push(hint))
    }

    /// The same rows, to be run in another way. A variable's node stays in the plan, since `df.id` looks for it.
    pub(crate) fn tuned(&self, tune: impl FnOnce(&mut Node)) -> Self {
        match &self.op {
            Op::Named(name) => self.named(name).edited(tune),
            _ => self.edited(tune),
        }
    }
}
