//! The files and folders that this process has read, so that a command's output never takes the place of its input.
//!
//! Each reader adds its own, since a program names files while it runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::{Diagnostic, Result};

static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A folder stands for all that is in it, since a new file there would become a part of the table or the pack.
pub(crate) fn add(path: &Path) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
}

/// The shell may have opened it on a file.
pub(crate) fn add_standard_input() {
    add(Path::new("/dev/stdin"));
}

/// Refuses an `output` that is an input or lies within one, however the two are spelt.
pub(crate) fn check(output: &Path) -> Result<()> {
    let whole = std::path::absolute(output).unwrap_or_else(|_| output.to_owned());
    let nearest = whole.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
    let refusal = |reason: String| {
        Err(Diagnostic::new(format!("cannot write {}: {reason}", output.display())).help("give --output another path"))
    };
    for input in INPUTS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        // Only plain files are compared, since opening a pipe would wait.
        if input.is_file() && output.is_file() && same_file::is_same_file(input, output).unwrap_or(false) {
            return refusal("this command reads that file".to_owned());
        }
        if input.is_dir() && input.canonicalize().is_ok_and(|folder| nearest.starts_with(folder)) {
            return refusal(format!("this command reads the folder {}", input.display()));
        }
    }
    Ok(())
}
