//! `framewalk present`.

use std::io::Write;

use clap::{Args, Subcommand};

use super::course::{List, PackOptions};
use crate::course::{Shelf, page};
use crate::diagnostic::Result;
use crate::ui::console::emit;
use crate::ui::tui::Start;

#[derive(Args)]
pub(crate) struct Present {
    #[command(subcommand)]
    command: Option<PresentCommand>,
    /// A demo's id, or a .md file
    demo: Option<String>,
    #[command(flatten)]
    options: PackOptions,
}

#[derive(Subcommand)]
enum PresentCommand {
    /// Print each demo's id and title
    List(List),
    /// Print a demo's script, with its results and the speaker's notes
    Notes { demo: String },
}

impl Present {
    pub(crate) fn execute(self, out: &mut dyn Write) -> Result<()> {
        let mut pack = self.options.pack()?;
        match self.command {
            None => {
                let id =
                    self.demo.map(|name| pack.named(Shelf::Demos, &name).map(|demo| demo.id.clone())).transpose()?;
                self.options.open_with(pack, Start::Present(id))
            }
            Some(PresentCommand::List(list)) => list.execute(&pack, Shelf::Demos, out),
            Some(PresentCommand::Notes { demo }) => {
                emit(out, page::text(&pack.named(Shelf::Demos, &demo)?.whole(self.options.form())?))
            }
        }
    }
}
