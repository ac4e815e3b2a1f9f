//! Files in and out, and the embedded samples. No layer beneath this one touches a file.

pub(crate) mod atomic_file;
mod cells;
pub(crate) mod data_folder;
pub(crate) mod generate;
pub(crate) mod import;
pub(crate) mod inputs;
mod json;
pub(crate) mod notebook;
pub(crate) mod output_folder;
pub(crate) mod parquet;
pub(crate) mod samples;
pub(crate) mod spark_read;
mod table_folder;
pub(crate) mod text;
pub(crate) mod write;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Stored;
use crate::value::{Column, Field, Table};

/// Fails once the user has asked for the work to stop.
pub(crate) type Cancel<'a> = &'a (dyn Fn() -> Result<()> + Sync);

/// A file that is read whole.
#[derive(Debug)]
struct FileTable(Table);

impl Stored for FileTable {
    fn fields(&self) -> &[Field] {
        &self.0.fields
    }

    fn height(&self) -> usize {
        self.0.height()
    }

    fn is_file(&self) -> bool {
        true
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        self.0.read(columns)
    }

    fn parts(&self) -> Vec<Arc<dyn Stored>> {
        self.0.parts()
    }
}

/// A program or a lesson: UTF-8, unless a byte-order mark says otherwise.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let text = text::decode(&read_bytes(path)?, encoding_rs::UTF_8).map(String::from);
    text.map_err(|reason| unreadable(path, reason).help("save it as UTF-8"))
}

/// A path as it is typed where no shell reads it, or as a terminal writes a file that is dropped on it.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    let bare = text.trim().trim_matches(['"', '\'']);
    let bare = if cfg!(windows) { bare.to_owned() } else { bare.replace("\\ ", " ") };
    bare.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| bare.into())
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    inputs::add(path);
    // Its bytes, and their text.
    crate::memory::check(path.metadata().map_or(0, |file| file.len().saturating_mul(2) as usize))?;
    std::fs::read(path).map_err(|error| unreadable(path, error).help("check the path"))
}

fn read_input() -> Result<Vec<u8>> {
    inputs::add_standard_input();
    let mut bytes = Vec::new();
    let unreadable = |error| unreadable(Path::new("standard input"), error).help("give the path of a file");
    io::stdin().read_to_end(&mut bytes).map(|_| bytes).map_err(unreadable)
}

pub(crate) fn unreadable(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {reason}", path.display()))
}
