//! What the file picker lists.

use std::path::Path;

use itertools::Itertools;

use crate::diagnostic::Result;
use crate::io::{import, unreadable};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EntryKind {
    Folder,
    /// A folder that Spark has written as one table.
    Parts,
    /// A table or a program, with its size in bytes.
    File(u64),
}

pub(crate) struct FolderEntry {
    pub name: String,
    pub kind: EntryKind,
}

/// The folders in `folder`, and then the tables.
pub(crate) fn entries(folder: &Path) -> Result<Vec<FolderEntry>> {
    let all = Path::new(".").join(folder).read_dir().map_err(|error| unreadable(folder, error))?;
    let entry = |entry: std::fs::DirEntry| {
        let kind = kind(&entry.path()).filter(|kind| {
            !matches!(kind, EntryKind::File(_))
                || import::is_table_file(&entry.path())
                || crate::io::notebook::is_program_file(&entry.path())
        })?;
        Some(FolderEntry { name: entry.file_name().into_string().ok()?, kind })
    };
    let order = |entry: &FolderEntry| (entry.kind != EntryKind::Folder, entry.name.to_lowercase());
    Ok(all.flatten().filter_map(entry).sorted_by_cached_key(order).collect())
}

/// None for what is not there, and for a pipe or a device, which might never end.
pub(crate) fn kind(path: &Path) -> Option<EntryKind> {
    let about = path.metadata().ok()?;
    match about.is_dir() {
        true if path.join("_SUCCESS").exists() || import::is_table_file(path) => Some(EntryKind::Parts),
        true => Some(EntryKind::Folder),
        false => about.is_file().then_some(EntryKind::File(about.len())),
    }
}
