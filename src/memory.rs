//! One bound on all the memory that the program uses: its queries, its tables and its variables.
//!
//! Rust aborts when an allocation fails, so the work has to stop before that.
//!
//! 1. [`Allocator`] counts the bytes in use.
//! 2. A step that is about to allocate much calls [`check`] with an estimate. Each look at the cancel flag checks too.
//! 3. The bound leaves a quarter of the room free, for what the estimates miss and the gaps between blocks.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::allocator;
use crate::diagnostic::{Diagnostic, Result};

/// So little fits anywhere, and so a small query never waits for the system to be asked.
const ALWAYS_FITS: usize = 16 << 20;

static BOUND: LazyLock<Bound> = LazyLock::new(|| {
    let (room, cause) = room();
    Bound { bytes: usize::try_from(room / 4 * 3).unwrap_or(usize::MAX), cause }
});

/// Whether the system has refused an allocation.
static REFUSED: AtomicBool = AtomicBool::new(false);

/// What gives the terminal back before that is reported.
pub(crate) static BEFORE_REPORT: std::sync::OnceLock<fn()> = std::sync::OnceLock::new();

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

/// Bytes that count as in use, since they may be allocated later where nothing can be refused.
#[derive(Debug, Default)]
pub(crate) struct Promise(AtomicUsize);

impl Promise {
    pub(crate) fn new(bytes: usize) -> Self {
        allocator::count(bytes as isize);
        Self(bytes.into())
    }

    /// They are about to be allocated.
    pub(crate) fn keep(&self) {
        allocator::count(-(self.0.swap(0, Ordering::Relaxed) as isize));
    }
}

impl Drop for Promise {
    fn drop(&mut self) {
        self.keep();
    }
}

#[cold]
pub(crate) fn note_refusal() {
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
                BEFORE_REPORT.get().inspect(|release| release());
                // SAFETY: standard error is open, and the process ends before this file could close it.
                let mut errors = unsafe { std::fs::File::from_raw_fd(2) };
                errors.write_all(MESSAGE).ok();
                signal_hook::low_level::exit(1);
            }
        };
        // SAFETY: the handler allocates nothing, and the only locks that it takes are the terminal's.
        // Without it, the abort stays an abort.
        unsafe { signal_hook::low_level::register(signal_hook::consts::SIGABRT, report) }.ok();
    }
}

/// The least of the limits, in bytes, and its name for an error message.
fn room() -> (u64, &'static str) {
    let mut system = System::new();
    system.refresh_memory();
    // Zero where the system does not say.
    let physical = Some(system.total_memory()).filter(|bytes| *bytes > 0).unwrap_or(u64::MAX);
    let group = control_group(&mut system).map(|bytes| (bytes, "its container's limit"));
    group
        .into_iter()
        .chain(resource_limits())
        .fold((physical, "this machine"), |least, limit| if limit.0 < least.0 { limit } else { least })
}

fn control_group(system: &mut System) -> Option<u64> {
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    Some(system.process(own)?.cgroup_limits()?.total_memory)
}

/// These count a thread's whole stack, though only the part in use takes memory.
#[cfg(unix)]
fn resource_limits() -> Vec<(u64, &'static str)> {
    use rlimit::Resource;
    /// The main thread, and those that the full-screen program works on.
    const LARGE_STACKS: usize = 4;
    /// The program's code, and what the C library reserves for each thread.
    const OTHER_ADDRESSES: usize = 768 << 20;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let stacks = LARGE_STACKS * crate::STACK_BYTES + cores * crate::parallel::STACK_BYTES;
    let left = |(resource, taken, name): (Resource, usize, _)| {
        let limit = resource.get_soft().ok().filter(|limit| *limit != rlimit::INFINITY)?;
        allocator::reserve_sparingly();
        // A limit too small for all those threads still serves a command that starts one.
        Some((limit.saturating_sub(taken as u64).max(limit / 4), name))
    };
    let limits = [(Resource::DATA, stacks, "`ulimit -d`"), (Resource::AS, stacks + OTHER_ADDRESSES, "`ulimit -v`")];
    limits.into_iter().filter_map(left).collect()
}

#[cfg(not(unix))]
fn resource_limits() -> Vec<(u64, &'static str)> {
    Vec::new()
}
