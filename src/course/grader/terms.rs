//! What a problem is worth, and how it must be solved.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::diagnostic::{Diagnostic, Result};
use crate::explain::pitfalls::has_live_window;
use crate::plan::{Expr, Op, Plan};

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Technique {
    Window,
    Join,
    GroupBy,
    Subquery,
}

#[derive(Default)]
pub(crate) struct Terms {
    pub points: Option<f64>,
    /// The share of the points for an answer that is nearly right.
    pub partial: f64,
    pub must_use: Vec<Technique>,
    pub must_not_use: Vec<Technique>,
}

impl Technique {
    fn words(&self) -> &'static str {
        ["a window function", "a join", "GROUP BY", "a subquery in an expression"][*self as usize]
    }

    fn is_in(self, plan: &Plan) -> bool {
        let nodes = plan.nodes();
        let parts = nodes.iter().flat_map(|node| node.op.parts());
        let subqueries = parts.filter_map(Expr::subquery).collect_vec();
        match self {
            Self::Window => has_live_window(plan) || subqueries.iter().any(|subquery| has_live_window(&subquery.plan)),
            Self::Join => nodes.iter().any(|node| matches!(node.op, Op::Join { .. })),
            Self::GroupBy => {
                nodes.iter().any(|node| matches!(&node.op, Op::Aggregate { keys, .. } if !keys.is_empty()))
            }
            Self::Subquery => !subqueries.is_empty(),
        }
    }
}

impl Terms {
    pub(crate) fn valid(self) -> Result<Self> {
        match () {
            () if !(0.0..=1e6).contains(&self.points()) => Err(Diagnostic::new("`points` is from 0 to a million")),
            () if !(0.0..=1.0).contains(&self.partial) => {
                Err(Diagnostic::new("`partial` is a share of the points").help("write one such as 0.5"))
            }
            () => Ok(self),
        }
    }

    pub(crate) fn points(&self) -> f64 {
        self.points.unwrap_or(1.0)
    }

    /// Nearly right is: right on the example, right but for the order, or one small edit from right.
    pub(crate) fn score(&self, verdict: &Verdict) -> f64 {
        let share = match verdict {
            Verdict::Passed { .. } => 1.0,
            Verdict::Unsorted => self.partial,
            Verdict::Failed(found) if found.right_on_example || found.is_one_edit_away() => self.partial,
            _ => 0.0,
        };
        hundredths(self.points() * share)
    }

    pub(super) fn allow(&self, plans: &[Plan]) -> Result<()> {
        let is_used = |technique: &&Technique| plans.iter().any(|plan| technique.is_in(plan));
        if let Some(lacking) = self.must_use.iter().find(|technique| !is_used(technique)) {
            let error =
                Diagnostic::new(format!("the task asks for {}, and this result is made without", lacking.words()));
            return Err(error.help("solve it in that way"));
        }
        self.must_not_use.iter().find(is_used).map_or(Ok(()), |used| {
            Err(Diagnostic::new(format!("the task does not allow {}", used.words())).help("solve it in another way"))
        })
    }

    /// For the statement.
    pub(crate) fn sentences(&self) -> String {
        let worth =
            self.points.map(|points| format!("It is worth {points} point{}.", if points == 1.0 { "" } else { "s" }));
        let wanted = self.must_use.iter().map(|technique| format!("You must use {}.", technique.words()));
        let barred = self.must_not_use.iter().map(|technique| format!("You may not use {}.", technique.words()));
        wanted.chain(barred).chain(worth).join(" ")
    }
}

pub(crate) fn hundredths(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}
