//! Files in and out, the embedded samples, and the clock. Nothing below this layer touches any of them.

pub mod content;
mod delimited;
mod from_polars;
pub mod output;
mod parquet;
pub mod samples;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Stored;
use crate::value::{Column, Field, Table};

/// A CSV or TSV file, which is read whole.
#[derive(Debug)]
struct TextFile(Table);

impl Stored for TextFile {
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

/// Opens a table file, whose extension says what kind it is.
pub fn open_table(path: &Path) -> Result<Arc<dyn Stored>> {
    let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).unwrap_or_default();
    match extension.as_str() {
        "csv" => Ok(Arc::new(TextFile(delimited::read(path, b',')?))),
        "tsv" => Ok(Arc::new(TextFile(delimited::read(path, b'\t')?))),
        "parquet" | "pq" => Ok(Arc::new(parquet::ParquetFile::open(path)?)),
        _ => Err(unreadable(path, "its name does not say what kind of file it is")
            .help("give a .csv, .tsv or .parquet file")),
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(|error| unreadable(path, error).help("give the path of a UTF-8 text file"))
}

fn unreadable(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {reason}", path.display()))
}

/// A file that takes the place of `path` only once it is complete.
pub struct AtomicFile {
    path: PathBuf,
    temporary: io::BufWriter<tempfile::NamedTempFile>,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made by `File`, so that it gets the permissions of any new file, not the private ones of a temporary one.
        let temporary = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path));
        Ok(Self {
            path: path.to_owned(),
            temporary: io::BufWriter::new(temporary.map_err(|error| unwritable(path, &error))?),
        })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        &mut self.temporary
    }

    pub fn commit(self) -> Result<()> {
        let file = self.temporary.into_inner().map_err(io::IntoInnerError::into_error);
        file.and_then(|file| file.as_file().sync_all().and_then(|()| Ok(file.persist(&self.path).map(drop)?)))
            .map_err(|error| unwritable(&self.path, &error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {error}", path.display()))
        .help("check that its folder exists, is writable and has room")
}

/// The folder for progress and history.
pub fn home() -> Option<PathBuf> {
    let chosen = std::env::var_os("FRAMEWALK_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("framewalk")))
}

/// The present moment as a timestamp.
pub fn now() -> i64 {
    chrono::Utc::now().timestamp_micros()
}
