//! What the file picker lists.

use std::path::Path;

use itertools::Itertools;

use super::{load, unreadable};
use crate::diagnostic::Result;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Folder,
    /// A folder that Spark has written as one table.
    Parts,
    /// A table's file, with its size in bytes.
    File(u64),
}

pub(crate) struct Entry {
    pub name: String,
    pub kind: Kind,
}

/// The folders in `folder`, and then the tables.
pub(crate) fn entries(folder: &Path) -> Result<Vec<Entry>> {
    let all = Path::new(".").join(folder).read_dir().map_err(|error| unreadable(folder, error))?;
    let entry = |entry: std::fs::DirEntry| {
        let kind =
            kind(&entry.path()).filter(|kind| !matches!(kind, Kind::File(_)) || load::is_table_file(&entry.path()))?;
        Some(Entry { name: entry.file_name().into_string().ok()?, kind })
    };
    let order = |entry: &Entry| (entry.kind != Kind::Folder, entry.name.to_lowercase());
    Ok(all.flatten().filter_map(entry).sorted_by_cached_key(order).collect())
}

/// None for what is not there, and for a pipe or a device, which might never end.
pub(crate) fn kind(path: &Path) -> Option<Kind> {
    let about = path.metadata().ok()?;
    match about.is_dir() {
        true if path.join("_SUCCESS").exists() || load::is_table_file(path) => Some(Kind::Parts),
        true => Some(Kind::Folder),
        false => about.is_file().then_some(Kind::File(about.len())),
    }
}
