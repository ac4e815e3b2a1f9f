//! A new pack, copied from `starter/`.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use super::files::MANIFEST;
use crate::course::{FORMAT, Pack};
use crate::diagnostic::{Diagnostic, Result};
use crate::io::atomic_file::{AtomicFile, unwritable};

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter");

impl Pack {
    /// Starts a pack in a folder that is new or empty, and names it after that folder.
    pub(crate) fn create(folder: &Path) -> Result<()> {
        let whole = std::path::absolute(folder).unwrap_or_default();
        let title = whole.file_name().map_or("course".into(), |name| name.to_string_lossy());
        let name = title.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        let title = toml::Value::from(&*title);
        let manifest =
            format!("format = {FORMAT}\n# Progress is kept under this name.\nname = \"{name}\"\ntitle = {title}\n");
        let failed = |error| unwritable(folder, &error);
        fs::create_dir_all(folder).map_err(failed)?;
        // A fresh repository has its .git.
        let visible = |entry: &fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        if fs::read_dir(folder).map_err(failed)?.flatten().any(|entry| visible(&entry)) {
            return Err(Diagnostic::new(format!("{} is not empty", folder.display())).help("name a new folder"));
        }
        STARTER.extract(folder).map_err(failed)?;
        AtomicFile::write(&folder.join(MANIFEST), &manifest)
    }
}
