//! One text on all three engines, as text or as JSON.

use std::io::Write;

use serde_json::json;

use super::{TextOrJson, WIDTH, emit, prose};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::explain::engines::report;
use crate::io::write::json_table;
use crate::plan::dialect;
use crate::session::Session;

/// It fails only if no engine answers.
pub(crate) fn engines(session: &Session, program: &Span, format: TextOrJson, out: &mut dyn Write) -> Result<()> {
    let outcomes = session.on_each_engine(program)?;
    if format == TextOrJson::Json {
        for (name, outcome) in &outcomes {
            let mut line = match outcome {
                Ok(answer) => json_table(&answer.table, dialect::named(*name)),
                Err(error) => json!({"error": error.message}),
            };
            line["dialect"] = name.flag().into();
            emit(out, format_args!("{line}\n"))?;
        }
    } else {
        let (grid, words) = report(&outcomes, WIDTH);
        grid.iter().try_for_each(|line| emit(out, format_args!("{line}\n")))?;
        words.iter().try_for_each(|text| emit(out, format_args!("\n{}\n", textwrap::fill(text, prose(WIDTH)))))?;
    }
    if outcomes.iter().any(|(_, outcome)| outcome.is_ok()) {
        return Ok(());
    }
    Err(Diagnostic::new("none of the engines has an answer")
        .help("`framewalk run --dialect NAME` shows each error in full"))
}
