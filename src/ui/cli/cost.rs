//! `framewalk cost`.

use std::io::Write;

use clap::Args;

use super::input::Input;
use crate::diagnostic::Result;
use crate::ui::console::TextOrJson;
use crate::ui::console::cost::cost;

#[derive(Args)]
pub(crate) struct Cost {
    #[command(flatten)]
    input: Input,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    /// Draw the bars with ASCII characters only
    #[arg(long)]
    ascii: bool,
}

impl Cost {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let (mut session, program) = self.input.open()?;
        cost(&crate::ui::console::queries(&mut session, &program)?, self.format, self.ascii, out)
    }
}
