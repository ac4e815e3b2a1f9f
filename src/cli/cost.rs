//! `framewalk cost`.

use std::io::Write;

use clap::Args;
use serde_json::json;

use super::input::Input;
use super::lint::WIDTH;
use crate::console::{TextOrJson, emit};
use crate::cost::{self, Pass, Task};
use crate::diagnostic::Result;

#[derive(Args)]
pub struct Cost {
    #[command(flatten)]
    input: Input,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    /// Draw the bars with ASCII characters only
    #[arg(long)]
    ascii: bool,
}

impl Cost {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let (mut session, program) = self.input.open()?;
        let queries = session.queries(&program)?;
        for (number, query) in (1..).zip(&queries) {
            let cost = cost::model(&query.plan, &query.engine)?;
            match self.format {
                TextOrJson::Json => emit(out, format_args!("{}\n", report(&cost)))?,
                TextOrJson::Text => {
                    if queries.len() > 1 {
                        emit(
                            out,
                            format_args!("{}Table {number} of {}\n", if number > 1 { "\n" } else { "" }, queries.len()),
                        )?;
                    }
                    cost.lines(WIDTH, self.ascii).iter().try_for_each(|line| emit(out, format_args!("{line}\n")))?;
                }
            }
        }
        Ok(())
    }
}

fn report(cost: &cost::Cost) -> serde_json::Value {
    let rows = |tasks: &[Task]| {
        tasks.iter().map(|task| (task.number.to_string(), task.rows.into())).collect::<serde_json::Map<_, _>>()
    };
    let window = |pass: &Pass| json!({"tasks": pass.tasks.as_deref().map(rows), "calls": pass.calls});
    json!({
        "shuffles": cost.shuffles(),
        "sorts": cost.sorts(),
        "windows": cost.passes().map(window).collect::<Vec<_>>(),
        "operators": cost.operators.iter().map(|operator| operator.kind.name()).collect::<Vec<_>>(),
    })
}
