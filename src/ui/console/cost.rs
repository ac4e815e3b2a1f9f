//! What Spark would do to run a program, as text or as JSON.

use std::io::Write;

use serde_json::json;

use super::{TextOrJson, WIDTH, emit, progress};
use crate::diagnostic::Result;
use crate::explain::cost::{Cost, Pass, Task, model};
use crate::session::Prepared;

pub(crate) fn cost(queries: &[Prepared], format: TextOrJson, ascii: bool, out: &mut dyn Write) -> Result<()> {
    for (number, query) in (1..).zip(queries) {
        let cost = progress::during("counting", || model(&query.plan, &query.engine))?;
        match format {
            TextOrJson::Json => emit(out, format_args!("{}\n", report(&cost)))?,
            TextOrJson::Text => {
                if queries.len() > 1 {
                    emit(
                        out,
                        format_args!("{}Table {number} of {}\n", if number > 1 { "\n" } else { "" }, queries.len()),
                    )?;
                }
                cost.lines(WIDTH, ascii).iter().try_for_each(|line| emit(out, format_args!("{line}\n")))?;
            }
        }
    }
    Ok(())
}

fn report(cost: &Cost) -> serde_json::Value {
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
