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
}

impl New {
    pub(crate) fn execute(&self, out: &mut dyn Write) -> Result<()> {
        Pack::create(&self.folder)?;
        let path = printable(&self.folder.to_string_lossy());
        let folder = shlex::try_quote(&path).unwrap_or_default();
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
