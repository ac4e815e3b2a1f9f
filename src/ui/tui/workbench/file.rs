//! The file that the text came from or was saved to. The workbench follows it as another editor saves it.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::diagnostic::{Diagnostic, Result};
use crate::io::atomic_file::AtomicFile;
use crate::io::notebook;

pub(super) const FOLLOW_EVERY: Duration = Duration::from_millis(300);

pub(super) struct OpenFile {
    path: PathBuf,
    /// When it was last changed, and its length.
    stamp: Option<(SystemTime, u64)>,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let about = path.metadata().ok().filter(|about| about.is_file())?;
    Some((about.modified().ok()?, about.len()))
}

impl OpenFile {
    /// None for what is no file, such as a pipe.
    pub(super) fn at(path: &Path) -> Option<Self> {
        stamp(path).map(|stamp| Self { path: path.to_owned(), stamp: Some(stamp) })
    }

    pub(super) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Its text, once after each change. An editor may take the file away for a moment while it saves.
    pub(super) fn changed(&mut self) -> Option<Result<String>> {
        self.stamp = Some(stamp(&self.path).filter(|now| Some(*now) != self.stamp)?);
        Some(notebook::read(&self.path))
    }

    /// Where to save. A notebook has more in it than the text, so that goes beside it.
    pub(super) fn name_to_save(&self) -> String {
        match notebook::is_plain_file(&self.path) {
            true => self.path.display().to_string(),
            false => format!("{}-cells.py", self.path.with_extension("").display()),
        }
    }

    /// Whether saving here replaces only what the workbench has seen.
    pub(super) fn is_as_read(&self, path: &Path) -> bool {
        self.path == path && stamp(path) == self.stamp
    }

    pub(super) fn save(path: &Path, text: &str) -> Result<Option<Self>> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
            || (path.exists() && !notebook::is_plain_file(path))
        {
            return Err(Diagnostic::new(
                "The text cannot take a notebook's place. Give another name, such as cells.py.",
            ));
        }
        AtomicFile::write(path, format!("{}\n", text.trim_end())).map(|()| Self::at(path))
    }
}
