//! Writes a set of files into a folder. Doing so again replaces those, and never anything of the user's own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::atomic_file::{AtomicFile, unwritable};
use super::inputs;
use crate::diagnostic::{Diagnostic, Result};

/// Each file's bytes, by its path within the folder.
pub(crate) type Files = BTreeMap<PathBuf, Vec<u8>>;

const LEDGER: &str = ".framewalk-files.json";

/// The checksum of each file that was written last time.
#[derive(Default, Deserialize, Serialize)]
struct Ledger {
    version: u32,
    files: BTreeMap<String, u32>,
}

/// Fails if [`write`] would, as far as that can be told before the work.
pub(crate) fn check(folder: &Path) -> Result<()> {
    inputs::check(folder)?;
    let is_visible = |entry: &fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    let is_empty =
        fs::read_dir(folder).map_or(!folder.exists(), |entries| !entries.flatten().any(|entry| is_visible(&entry)));
    if is_empty || folder.join(LEDGER).is_file() {
        return Ok(());
    }
    Err(Diagnostic::new(format!("cannot write into {}: it holds other files", folder.display()))
        .help("name a new folder"))
}

pub(crate) fn write(folder: &Path, files: &Files) -> Result<()> {
    check(folder)?;
    let old: Ledger =
        fs::read(folder.join(LEDGER)).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
    let is_ours = |name: &Path, bytes: &[u8]| old.files.get(&*name.to_string_lossy()) == Some(&crc32fast::hash(bytes));
    for (name, new) in files {
        let path = folder.join(name);
        inputs::check(&path)?;
        if path.exists() && !fs::read(&path).is_ok_and(|bytes| bytes == *new || is_ours(name, &bytes)) {
            let error = Diagnostic::new(format!("cannot write {}: it has been changed by hand", path.display()));
            return Err(error.help("move it away, or name a new folder"));
        }
    }
    let stale = old.files.keys().map(Path::new).filter(|name| !files.contains_key(*name));
    for name in stale.filter(|name| name.components().all(|part| matches!(part, Component::Normal(_)))) {
        if fs::read(folder.join(name)).is_ok_and(|bytes| is_ours(name, &bytes)) {
            fs::remove_file(folder.join(name)).map_err(|error| unwritable(&folder.join(name), &error))?;
        }
    }
    let sums = files.iter().map(|(name, bytes)| (name.to_string_lossy().into_owned(), crc32fast::hash(bytes)));
    let ledger = serde_json::json!(Ledger { version: 1, files: sums.collect() }).to_string().into_bytes();
    for (name, bytes) in files.iter().chain([(&LEDGER.into(), &ledger)]) {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(|error| unwritable(&path, &error))?;
        AtomicFile::write(&path, bytes)?;
    }
    Ok(())
}
