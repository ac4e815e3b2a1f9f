//! Unfinished work, such as the workbench's text: a folder with one versioned file for each piece.
//!
//! A program writes only a file that it has named itself. So two copies never overwrite each other, and work that is
//! not taken up again, a damaged file and a newer framewalk's file all stay as they are.

use std::fs;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use itertools::Itertools;

use super::saved::{self, Versioned};
use crate::diagnostic::{Diagnostic, Result};
use crate::io::atomic_file::unwritable;
use crate::io::unreadable;

pub(crate) struct Drafts<T> {
    /// Without one, nothing is kept.
    folder: Option<PathBuf>,
    /// The file of the work in hand, once it has one.
    own: Option<PathBuf>,
    /// The file that the work in hand was taken from. It goes when the work has its own.
    taken: Option<DraftFile>,
    failing: bool,
    kind: PhantomData<fn() -> T>,
}

#[derive(Clone)]
pub(crate) struct DraftFile {
    path: PathBuf,
    modified: SystemTime,
}

impl<T: Versioned> Drafts<T> {
    pub(crate) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, own: None, taken: None, failing: false, kind: PhantomData }
    }

    /// All but the work in hand, the newest first.
    pub(crate) fn others(&self) -> Vec<DraftFile> {
        let entries = self.folder.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let paths = entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "json"));
        let in_hand = self.own.as_ref().or(self.taken.as_ref().map(|taken| &taken.path));
        let files = paths.filter(|path| Some(path) != in_hand).filter_map(DraftFile::at);
        files.sorted_by(|a, b| (b.modified, &b.path).cmp(&(a.modified, &a.path))).collect()
    }

    /// Leaves the work in hand in its file, and goes on with that of `taken` or with new work.
    pub(crate) fn turn_to(&mut self, taken: Option<DraftFile>) {
        (self.own, self.taken) = (None, taken);
    }

    /// Gives what the user must be told: the first of a run of failures.
    pub(crate) fn save(&mut self, draft: &T) -> Option<String> {
        let error = self.write(draft).err();
        let was_failing = std::mem::replace(&mut self.failing, error.is_some());
        error.filter(|_| !was_failing).map(|error| saved::not_saved("Your work", &error))
    }

    pub(crate) fn has_file(&self) -> bool {
        self.own.is_some() || self.taken.is_some()
    }

    pub(crate) fn is_failing(&self) -> bool {
        self.failing
    }

    /// The work in hand is finished.
    pub(crate) fn discard(&mut self) {
        if let Some(own) = self.own.take() {
            // If it stays, it is only offered once more.
            fs::remove_file(own).ok();
        }
        self.remove_taken();
    }

    fn write(&mut self, draft: &T) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        create_private(folder).map_err(|error| unwritable(folder, &error))?;
        let name = || format!("{}-{:08x}.json", crate::clock::now(), fastrand::u32(..) ^ std::process::id());
        saved::replace(self.own.get_or_insert_with(|| folder.join(name())), draft)?;
        self.remove_taken();
        Ok(())
    }

    fn remove_taken(&mut self) {
        if let Some(taken) = self.taken.take() {
            taken.remove().ok();
        }
    }
}

impl DraftFile {
    fn at(path: PathBuf) -> Option<Self> {
        Some(Self { modified: path.metadata().ok()?.modified().ok()?, path })
    }

    pub(crate) fn read<T: Versioned>(&self) -> Result<T> {
        saved::read(&self.path)?.ok_or_else(|| unreadable(&self.path, "it is damaged").help("it is left as it is"))
    }

    /// When it was last written, in seconds since 1970.
    pub(crate) fn seconds(&self) -> i64 {
        chrono::DateTime::<chrono::Utc>::from(self.modified).timestamp()
    }

    /// Refuses if another copy of the program has written to it since it was listed.
    pub(crate) fn remove(&self) -> Result<()> {
        match Self::at(self.path.clone()) {
            None => Ok(()),
            Some(now) if now.modified != self.modified => Err(Diagnostic::new("Another framewalk is working on it.")),
            Some(_) => fs::remove_file(&self.path).map_err(|error| unwritable(&self.path, &error)),
        }
    }
}

/// A pasted table may be confidential.
fn create_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
