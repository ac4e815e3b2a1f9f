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
    /// A demo's id, a talk's, or a .md file. Several are one talk
    #[arg(value_name = "DEMO")]
    demos: Vec<String>,
    /// Show the notes, the answer and the next slide of the talk in another terminal
    #[arg(long, conflicts_with = "demos")]
    follow: bool,
    #[command(flatten)]
    options: PackOptions,
}

#[derive(Subcommand)]
enum PresentCommand {
    /// Print each demo's id and title
    List(List),
    /// Print the script of a demo or a talk, with its results and the speaker's notes
    Notes {
        #[arg(value_name = "DEMO", required = true)]
        demos: Vec<String>,
    },
}

impl Present {
    pub(crate) fn execute(self, out: &mut dyn Write) -> Result<()> {
        let mut pack = self.options.pack()?;
        match self.command {
            None if self.follow => self.options.open_with(pack, Start::Follow),
            None => {
                let id = (!self.demos.is_empty()).then(|| pack.join(&self.demos)).transpose()?;
                self.options.open_with(pack, Start::Present(id))
            }
            Some(PresentCommand::List(list)) => list.execute(&pack, Shelf::Demos, out),
            Some(PresentCommand::Notes { demos }) => {
                let id = pack.join(&demos)?;
                emit(out, page::text(&pack.talk(&id)?.script(self.options.form())?))
            }
        }
    }
}
