//! Polars panics on some damaged Parquet files. That is the file's fault, so it becomes an error like any other.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use crate::diagnostic::Result;

thread_local! {
    static DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would be caught now, so that a panic hook has nothing to do.
pub(crate) fn is_decoding() -> bool {
    DECODING.get()
}

/// `work` has to stay on this thread: a panic on any other is reported as usual.
pub(super) fn decode<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !is_decoding() {
                report(panic);
            }
        }));
    });
    let before = DECODING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    DECODING.set(before);
    result.unwrap_or_else(|_| Err(super::damaged(path, "it is damaged")))
}
