//! A new pack, copied from `starter/`.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use super::files::MANIFEST;
use crate::course::{FORMAT, Pack, Shelf};
use crate::diagnostic::{Diagnostic, Result};
use crate::io::atomic_file::{AtomicFile, unwritable};

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter");

const LECTURE: &str = "lecture";

impl Pack {
    /// Starts a pack in a folder that is new or empty, and names it after that folder.
    /// It has the starter's files or, for the `lecture`, the demos and the homework of that built-in talk.
    pub(crate) fn create(folder: &Path, lecture: bool) -> Result<()> {
        let whole = std::path::absolute(folder).unwrap_or_default();
        let title = whole.file_name().map_or("course".into(), |name| name.to_string_lossy());
        let name = title.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        let title = toml::Value::from(&*title);
        let mut manifest =
            format!("format = {FORMAT}\n# Progress is kept under this name.\nname = \"{name}\"\ntitle = {title}\n");
        let failed = |error| unwritable(folder, &error);
        fs::create_dir_all(folder).map_err(failed)?;
        // A fresh repository has its .git.
        let visible = |entry: &fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        if fs::read_dir(folder).map_err(failed)?.flatten().any(|entry| visible(&entry)) {
            return Err(Diagnostic::new(format!("{} is not empty", folder.display())).help("name a new folder"));
        }
        if lecture {
            let pack = Self::open(None)?;
            let talk = &pack.talks[LECTURE];
            for document in
                [pack.chosen(&[Shelf::Demos], &talk.demos)?, pack.chosen(&[Shelf::Drills], &talk.homework)?].concat()
            {
                fs::create_dir_all(folder.join(document.shelf.folder())).map_err(failed)?;
                AtomicFile::write(&folder.join(document.path()), document.span.whole_text())?;
            }
            manifest +=
                &format!("servers = true\n\n[talks.{LECTURE}]\n{}", toml::to_string_pretty(talk).unwrap_or_default());
        } else {
            STARTER.extract(folder).map_err(failed)?;
        }
        AtomicFile::write(&folder.join(MANIFEST), &manifest)
    }
}
