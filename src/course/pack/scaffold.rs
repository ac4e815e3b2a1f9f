//! A new pack, copied from `starter/`.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use super::files::MANIFEST;
use crate::diagnostic::{Diagnostic, Result};
use crate::io::atomic_file::{AtomicFile, unwritable};

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter");

/// Fills a folder that is new or empty.
pub(crate) fn create(folder: &Path, manifest: &str) -> Result<()> {
    let failed = |error| unwritable(folder, &error);
    fs::create_dir_all(folder).map_err(failed)?;
    // A fresh repository has its .git.
    let visible = |entry: &fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    if fs::read_dir(folder).map_err(failed)?.flatten().any(|entry| visible(&entry)) {
        return Err(Diagnostic::new(format!("{} is not empty", folder.display())).help("name a new folder"));
    }
    STARTER.extract(folder).map_err(failed)?;
    AtomicFile::write(&folder.join(MANIFEST), manifest)
}
