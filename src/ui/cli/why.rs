//! `framewalk why`.

use std::io::Write;

use clap::Args;

use super::input::Input;
use crate::diagnostic::Result;
use crate::ui::console::{self, TextOrJson, why};

#[derive(Args)]
pub(crate) struct Why {
    #[command(flatten)]
    input: Input,
    /// A row of the last result, or of the table after --from, counted from 0
    #[arg(long, value_name = "N")]
    row: usize,
    /// The column whose value in that row is to be explained
    #[arg(long, value_name = "NAME", required_unless_present = "from", conflicts_with = "from")]
    column: Option<String>,
    /// Say where this stored table's row went, or what dropped it
    #[arg(long, value_name = "TABLE")]
    from: Option<String>,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

impl Why {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let (mut session, program) = self.input.open()?;
        let queries = console::queries(&mut session, &program)?;
        match &self.from {
            Some(table) => why::why_not(&queries, self.row, table, self.format, out),
            None => why::why(&queries, self.row, self.column.as_deref().unwrap_or_default(), self.format, out),
        }
    }
}
