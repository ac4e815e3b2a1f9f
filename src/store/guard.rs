//! Polars panics on some damaged Parquet files. That is the file's fault, so it becomes an error like any other.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::parquet::{Omission, ParquetFile};
use super::unreadable;
use crate::diagnostic::Result;
use crate::plan::Stored;
use crate::value::{Column, Field};

/// Counted for the whole process, since the panic can be on any of Polars' threads.
static DECODING: AtomicUsize = AtomicUsize::new(0);

/// Whether a panic now would be caught, so that a panic hook has nothing to do.
pub(crate) fn is_decoding() -> bool {
    DECODING.load(Ordering::SeqCst) > 0
}

#[derive(Debug)]
pub(crate) struct GuardedParquet(ParquetFile, PathBuf);

impl GuardedParquet {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        decode(path, || ParquetFile::open(path)).map(|file| Self(file, path.to_owned()))
    }

    pub(crate) fn omissions(&self) -> &[Omission] {
        &self.0.omissions
    }
}

impl Stored for GuardedParquet {
    fn fields(&self) -> &[Field] {
        self.0.fields()
    }

    fn height(&self) -> usize {
        self.0.height()
    }

    fn is_file(&self) -> bool {
        true
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        decode(&self.1, || self.0.read(columns))
    }
}

fn decode<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !is_decoding() {
                report(panic);
            }
        }));
    });
    DECODING.fetch_add(1, Ordering::SeqCst);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    DECODING.fetch_sub(1, Ordering::SeqCst);
    result.unwrap_or_else(|_| Err(unreadable(path, "it is damaged").help("give a whole Parquet file")))
}
