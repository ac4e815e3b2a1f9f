//! One bound on all the memory that the program uses: its queries, its tables and its variables.
//!
//! Rust aborts when an allocation fails, so the work has to stop before that.
//!
//! 1. [`Allocator`] counts the bytes in use.
//! 2. A step that is about to allocate much calls [`check`] with an estimate. Each look at the cancel flag checks too.
//! 3. The bound leaves a quarter of the room free, for what the estimates miss and the gaps between blocks.

mod allocator;
mod machine;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub use allocator::Allocator;

use crate::diagnostic::{Diagnostic, Result};

/// So little fits anywhere, and so a small query never waits for the system to be asked.
const ALWAYS_FITS: usize = 16 << 20;

static BOUND: LazyLock<Bound> = LazyLock::new(|| {
    let (room, cause) = machine::room();
    Bound { bytes: usize::try_from(room / 4 * 3).unwrap_or(usize::MAX), cause }
});

/// Whether the system has refused an allocation.
static REFUSED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub bytes: usize,
    /// What sets it, such as `this machine`.
    pub cause: &'static str,
}

impl Bound {
    /// Fails unless `bytes` more fit beside those in use.
    pub(crate) fn check(self, bytes: usize) -> Result<()> {
        if allocator::in_use().saturating_add(bytes) <= self.bytes {
            return Ok(());
        }
        Err(Diagnostic::unsupported(format!("work that needs more than {} MB of memory here", self.bytes / 1_000_000))
            .help("filter first, select fewer columns, or drop the tables and variables that you no longer need")
            .note(format!("that is what {} leaves for data", self.cause)))
    }
}

/// Fails unless `bytes` more fit in this machine's bound.
pub(crate) fn check(bytes: usize) -> Result<()> {
    if allocator::in_use().saturating_add(bytes) <= ALWAYS_FITS { Ok(()) } else { BOUND.check(bytes) }
}

/// For what outlasts its statement, as a table or a variable does. It must leave room to run the next one.
pub(crate) fn check_kept() -> Result<()> {
    if allocator::in_use() <= ALWAYS_FITS { Ok(()) } else { BOUND.check(BOUND.bytes / 8) }
}

#[cold]
fn note_refusal() {
    REFUSED.store(true, Ordering::SeqCst);
}

/// The last resort, should an allocation fail all the same: Rust's abort becomes an error with exit status 1.
pub(crate) fn report_refusals() {
    #[cfg(unix)]
    {
        use std::io::Write;
        use std::os::fd::FromRawFd;
        const MESSAGE: &[u8] = b"error: the system has no more memory for framewalk\n\
            help: filter first, select fewer columns, or give it more memory\n";
        let report = || {
            if REFUSED.load(Ordering::SeqCst) {
                // SAFETY: standard error is open, and the process ends before this file could close it.
                let mut errors = unsafe { std::fs::File::from_raw_fd(2) };
                errors.write_all(MESSAGE).ok();
                signal_hook::low_level::exit(1);
            }
        };
        // SAFETY: the handler takes no lock and allocates nothing. Without it, the abort stays an abort.
        unsafe { signal_hook::low_level::register(signal_hook::consts::SIGABRT, report) }.ok();
    }
}
