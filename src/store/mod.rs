//! Files in and out, the embedded samples, and the clock. Nothing below this layer touches any of them.

pub(crate) mod browse;
mod calendar;
mod cells;
pub(crate) mod content;
pub(crate) mod drafts;
pub(crate) mod editor;
mod folder;
mod from_polars;
pub(crate) mod generate;
pub(crate) mod guard;
pub(crate) mod inputs;
mod json;
pub(crate) mod load;
pub(crate) mod output;
mod parquet;
mod parquet_schema;
mod parts;
mod row_groups;
pub(crate) mod samples;
pub(crate) mod saved;
pub(crate) mod saved_table;
pub(crate) mod spark;
pub(crate) mod starter;
pub(crate) mod text;
mod to_csv;
mod to_polars;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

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
}

/// A program or a lesson: UTF-8, unless a byte-order mark says otherwise.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    text::decode(&read_bytes(path)?, encoding_rs::UTF_8).map(String::from).map_err(|(line, encoding)| {
        unreadable(path, format!("line {line} has bytes that are not {} text", encoding.name()))
            .help("save it as UTF-8")
    })
}

/// A path as it is typed where no shell reads it, or as a terminal writes a file that is dropped on it.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    let bare = text.trim().trim_matches(['"', '\'']);
    let bare = if cfg!(windows) { bare.to_owned() } else { bare.replace("\\ ", " ") };
    bare.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| bare.into())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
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

fn unreadable(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {reason}", path.display()))
}

/// A file that takes the place of `path` only once it is complete.
pub(crate) struct AtomicFile {
    path: PathBuf,
    file: io::BufWriter<File>,
    /// Where the bytes are meanwhile, and the file that they will replace. A device or a pipe is written directly.
    swap: Option<(tempfile::TempPath, PathBuf)>,
}

impl AtomicFile {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        // Replacing a file takes only the right to write its folder, so its own has to be looked at.
        let is_denied = || {
            File::options().write(true).open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
        };
        if path.metadata().is_ok_and(|old| old.is_file() && (old.permissions().readonly() || is_denied())) {
            return Err(Diagnostic::new(format!("cannot write {}: it is read-only", path.display()))
                .help("choose another file, or make this one writable"));
        }
        let create = || {
            let old = path.metadata().ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Ok((File::create(path)?, None));
            }
            // A link stays a link.
            let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            // Made by `File`, so that it gets the permissions of any new file, not the private ones of a temporary one.
            let (file, temporary) =
                tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?.into_parts();
            old.into_iter().try_for_each(|old| file.set_permissions(old.permissions()))?;
            Ok((file, Some((temporary, target))))
        };
        let (file, swap) = create().map_err(|error| unwritable(path, &error))?;
        Ok(Self { path: path.to_owned(), file: io::BufWriter::new(file), swap })
    }

    /// Writes a whole text.
    pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
        let mut file = Self::create(path)?;
        file.file.write_all(text.as_bytes()).map_err(|error| unwritable(path, &error))?;
        file.commit()
    }

    pub(crate) fn writer(&mut self) -> &mut dyn Write {
        &mut self.file
    }

    pub(crate) fn commit(self) -> Result<()> {
        let commit = || {
            let file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
            let Some((temporary, target)) = self.swap else { return Ok(()) };
            file.sync_all()?;
            drop(file);
            Ok(temporary.persist(target)?)
        };
        commit().map_err(|error| unwritable(&self.path, &error))
    }
}

/// Writes `NAME.EXTENSION` in `folder` or, if that is taken, `NAME-2.EXTENSION` and so on. Gives its path.
pub(crate) fn write_new(folder: &Path, name: &str, extension: &str, text: &str) -> Result<PathBuf> {
    let mut path = folder.join(format!("{name}.{extension}"));
    for number in 2.. {
        if !path.exists() {
            break;
        }
        path = folder.join(format!("{name}-{number}.{extension}"));
    }
    let mut file = AtomicFile::create(&path)?;
    file.writer().write_all(text.as_bytes()).map_err(|error| unwritable(&path, &error))?;
    file.commit().map(|()| path)
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {error}", path.display()))
        .help("check that its folder exists, is writable and has room")
}

/// The folder for progress and history.
pub(crate) fn home() -> Option<PathBuf> {
    let chosen = std::env::var_os("FRAMEWALK_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("framewalk")))
}

/// The present moment as a timestamp.
pub(crate) fn now() -> i64 {
    chrono::Utc::now().timestamp_micros()
}

/// The same, in seconds.
pub(crate) fn seconds() -> i64 {
    now() / 1_000_000
}
