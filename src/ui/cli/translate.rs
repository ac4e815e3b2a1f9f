//! `framewalk translate`.

use std::io::Write;

use clap::Args;

use super::input::Input;
use crate::diagnostic::Result;
use crate::session::translate;
use crate::ui::console::emit;

#[derive(Args)]
pub(crate) struct Translate {
    #[command(flatten)]
    input: Input,
    /// The language to write
    #[arg(long)]
    to: crate::diagnostic::Form,
}

impl Translate {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let (mut session, program) = self.input.open()?;
        emit(out, translate::program(&session.events(&program)?, self.to)?)
    }
}
