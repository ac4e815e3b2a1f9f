//! `framewalk lint`.

use std::io::Write;

use clap::Args;

use super::input::Input;
use crate::diagnostic::Result;
use crate::ui::console::TextOrJson;
use crate::ui::console::lint::lint;

#[derive(Args)]
pub(crate) struct Lint {
    #[command(flatten)]
    input: Input,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    /// Also say what each pitfall is, and how to avoid it
    #[arg(long)]
    explain: bool,
}

impl Lint {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let (mut session, program) = self.input.open()?;
        lint(&crate::ui::console::queries(&mut session, &program)?, self.format, self.explain, out)
    }
}
