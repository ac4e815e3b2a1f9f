//! `framewalk translate`.

use std::io::Write;

use clap::{Args, ValueEnum};

use super::input::Input;
use crate::console::emit;
use crate::diagnostic::{Language, Result};
use crate::translate;

#[derive(Args)]
pub struct Translate {
    #[command(flatten)]
    input: Input,
    /// The language to write
    #[arg(long)]
    to: Target,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Sql,
    Pyspark,
}

impl Translate {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let (mut session, program) = self.input.open()?;
        let to = match self.to {
            Target::Sql => Language::Sql,
            Target::Pyspark => Language::PySpark,
        };
        emit(out, translate::program(&session.events(&program)?, to)?)
    }
}
