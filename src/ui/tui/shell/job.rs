//! Work in the background, so that typing never waits for it.
//!
//! Each thread that runs a query reserves a large stack, so a few workers do all the jobs. A job that is dropped
//! before its turn is never started: fast typing leaves one job waiting, the newest.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, Result};

/// How long one look at a job waits for it. Small tables are done by then, so nothing flickers.
const POLL_TIMEOUT: Duration = Duration::from_millis(15);
/// Work that is done sooner than this is not announced.
pub(crate) const NOTICEABLE: Duration = Duration::from_millis(150);
/// With two, a job that is slow to stop does not hold up the next.
const WORKERS: usize = 2;

static POOL: Mutex<Pool> = Mutex::new(Pool { waiting: VecDeque::new(), workers: 0 });
static JOB_ADDED: Condvar = Condvar::new();

pub(crate) type Cancel = Arc<AtomicBool>;
type Work = Box<dyn FnOnce() + Send>;

struct Pool {
    waiting: VecDeque<(Cancel, Work)>,
    workers: usize,
}

/// Dropping it cancels it.
pub(crate) struct Job<T> {
    result: Receiver<Result<T>>,
    cancel: Cancel,
    started: Instant,
    is_done: std::cell::Cell<bool>,
}

impl<T: Send + 'static> Job<T> {
    /// `work` is given the flag that its engine has to watch.
    pub(crate) fn start(work: impl FnOnce(Cancel) -> Result<T> + Send + 'static) -> Self {
        let ((sender, result), cancel) = (mpsc::channel(), Cancel::default());
        let (mut pool, flag) = (pool(), cancel.clone());
        match pool.start_workers() {
            Ok(()) => pool.waiting.push_back((cancel.clone(), Box::new(move || drop(sender.send(work(flag)))))),
            Err(error) => drop(sender.send(Err(error))),
        }
        JOB_ADDED.notify_one();
        Self { result, cancel, started: Instant::now(), is_done: false.into() }
    }

    /// The result, once.
    pub(crate) fn take(&self) -> Option<Result<T>> {
        match self.result.recv_timeout(POLL_TIMEOUT) {
            Err(RecvTimeoutError::Disconnected) => panic!("the work in the background has failed"),
            result => result.ok().inspect(|_| self.is_done.set(true)),
        }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        // A result may hold an engine that still watches the flag.
        self.cancel.store(!self.is_done.get(), Ordering::Relaxed);
        pool().waiting.retain(|(cancel, _)| !Arc::ptr_eq(cancel, &self.cancel));
    }
}

impl Pool {
    /// Fails only if there is no worker at all.
    fn start_workers(&mut self) -> Result<()> {
        while self.workers < WORKERS {
            match crate::large_stack().spawn(work) {
                Ok(_) => self.workers += 1,
                Err(_) if self.workers > 0 => break,
                Err(error) => return Err(no_thread(&error)),
            }
        }
        Ok(())
    }
}

fn pool() -> MutexGuard<'static, Pool> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn work() {
    loop {
        let next =
            JOB_ADDED.wait_while(pool(), |pool| pool.waiting.is_empty()).map(|mut pool| pool.waiting.pop_front());
        if let Ok(Some((_, task))) = next {
            // The job's owner learns of a panic from its channel.
            catch_unwind(AssertUnwindSafe(task)).ok();
        }
    }
}

pub(crate) fn no_thread(error: &std::io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot start a thread: {error}"))
        .help("close other programs, or raise the limits that `ulimit -a` shows")
}

/// Such as `working ·· 2.4 s`.
pub(crate) fn progress(doing: &str, elapsed: Duration) -> String {
    format!("{doing} {:<3} {:.1} s", "·".repeat(elapsed.as_millis() as usize / 250 % 4), elapsed.as_secs_f64())
}
