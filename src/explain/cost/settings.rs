//! The settings that change Spark's plan.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Result};

/// How the names of those that the model lacks start, after `spark.sql.`.
const UNMODELLED: &str =
    "cbo. constraintPropagation. defaultSizeInBytes execution. join. optimizer. requireAllClusterKeys";

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    /// `spark.sql.shuffle.partitions`.
    pub tasks: usize,
    /// `spark.sql.autoBroadcastJoinThreshold`, unless it is turned off.
    pub broadcast_bytes: Option<usize>,
}

impl Settings {
    pub(crate) fn read(changed: &BTreeMap<String, String>) -> Result<Self> {
        let mut settings = Self { tasks: 200, broadcast_bytes: Some(10 << 20) };
        for (key, value) in changed {
            let refusal = || {
                Diagnostic::unsupported(format!("the cost of a query under {key} = {value}"))
                    .help("remove the setting, to see the cost under Spark's default")
            };
            let number = || value.trim().parse::<i64>().map_err(|_| refusal());
            match key.as_str() {
                // With a single task, Spark leaves out some shuffles and not others.
                "spark.sql.shuffle.partitions" => {
                    settings.tasks = number()?.try_into().ok().filter(|tasks| *tasks > 1).ok_or_else(refusal)?;
                }
                "spark.sql.autoBroadcastJoinThreshold" => settings.broadcast_bytes = number()?.try_into().ok(),
                _ if key.contains(".arrow.") => {}
                _ if UNMODELLED.split(' ').any(|start| key.starts_with(&format!("spark.sql.{start}"))) => {
                    return Err(refusal());
                }
                _ => {}
            }
        }
        Ok(settings)
    }
}
