//! `framewalk new`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use crate::course::Pack;
use crate::diagnostic::{Result, printable};
use crate::ui::console::emit;

#[derive(Args)]
pub(crate) struct New {
    /// A folder that is new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Start from the built-in 90-minute lecture and its homework
    #[arg(long)]
    lecture: bool,
}

impl New {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        Pack::create(&self.folder, self.lecture)?;
        let path = printable(&self.folder.to_string_lossy());
        let folder = shlex::try_quote(&path).unwrap_or_default();
        if self.lecture {
            return emit(
                out,
                format_args!(
                    "{path} now has the lecture's demos and its homework. Edit them, and try:\n\n  \
                 framewalk present lecture --pack {folder}\n  framewalk assign {folder} --output homework\n"
                ),
            );
        }
        emit(
            out,
            format_args!(
                "{path} now has a lesson, a drill, a demo and a dataset. Edit them, and try:\n\n  \
                 framewalk check {folder}\n  framewalk learn --pack {folder}\n  \
                 framewalk drill --pack {folder}\n  framewalk present --pack {folder}\n"
            ),
        )
    }
}
