//! A model of what Spark does to run a query: its shuffles, sorts and Window operators.
//!
//! 1. [`logical`] keeps the steps and columns that the result needs, and moves its [`conditions`] down.
//! 2. [`optimize`] merges and reorders windows, and limits the rows below a filter on a rank.
//! 3. [`physical`] adds a shuffle or a sort wherever the rows are not yet where a step needs them.
//! 4. [`tasks`] gives each window's rows to tasks by Spark's hash.

mod conditions;
mod logical;
mod optimize;
mod physical;
mod settings;
mod tasks;
mod text;

pub(crate) use tasks::Task;

use settings::Settings;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Engine;
use crate::plan::Plan;

pub(crate) struct Cost {
    /// In the order in which they run.
    pub operators: Vec<Operator>,
    /// Over how many tasks a shuffle spreads the rows.
    tasks: usize,
}

pub(crate) struct Operator {
    pub kind: OperatorKind,
    /// What it does to these rows, in plain words.
    pub description: String,
}

pub(crate) enum OperatorKind {
    Shuffle,
    Sort,
    Window(Pass),
    /// WindowGroupLimit.
    Trim,
    Limit,
    Group,
    Join,
    Union,
    Coalesce,
}

/// One Window operator.
pub(crate) struct Pass {
    /// The names of the calls that share it.
    pub calls: Vec<String>,
    /// The tasks that get rows, by number. None where Spark divides the rows by sampling them.
    pub tasks: Option<Vec<Task>>,
}

pub(crate) fn model(plan: &Plan, engine: &Engine) -> Result<Cost> {
    if !plan.span.dialect.is_spark() {
        let error = Diagnostic::new(format!("the cost model is Spark's, and this is the SQL of {}", plan.span.dialect));
        return Err(error.help("run EXPLAIN on your own server"));
    }
    let settings = Settings::read(&engine.tuning.settings)?;
    let mut pipeline = logical::lower(plan, engine)?;
    optimize::optimize(&mut pipeline).map_err(|error| error.at(&plan.span))?;
    let operators = physical::operators(&pipeline, engine, settings).map_err(|error| error.at(&plan.span))?;
    Ok(Cost { operators, tasks: settings.tasks })
}

fn beyond_the_model(construct: &str) -> Diagnostic {
    Diagnostic::unsupported(format!("the cost of a query with {construct}"))
        .help("ask for the cost of the part that has the windows, on its own")
}

impl Cost {
    pub(crate) fn shuffles(&self) -> usize {
        self.operators.iter().filter(|operator| matches!(operator.kind, OperatorKind::Shuffle)).count()
    }

    pub(crate) fn sorts(&self) -> usize {
        self.operators.iter().filter(|operator| matches!(operator.kind, OperatorKind::Sort)).count()
    }

    pub(crate) fn passes(&self) -> impl Iterator<Item = &Pass> {
        let kinds = self.operators.iter().map(|operator| &operator.kind);
        kinds.filter_map(|kind| if let OperatorKind::Window(pass) = kind { Some(pass) } else { None })
    }
}
