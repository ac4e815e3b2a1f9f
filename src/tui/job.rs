//! Work in the background, so that typing never waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long one look at a job waits for it. Small tables are done by then, so nothing flickers.
const GLANCE: Duration = Duration::from_millis(15);
/// Work that is done sooner than this is not announced.
pub(crate) const NOTICEABLE: Duration = Duration::from_millis(150);

/// Dropping it cancels it.
pub(crate) struct Job<T> {
    result: Receiver<T>,
    cancel: Arc<AtomicBool>,
    started: Instant,
}

impl<T: Send + 'static> Job<T> {
    /// `work` is given the flag that its engine has to watch.
    pub(crate) fn start(work: impl FnOnce(Arc<AtomicBool>) -> T + Send + 'static) -> Self {
        let ((sender, result), cancel) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let flag = cancel.clone();
        crate::large_stack().spawn(move || drop(sender.send(work(flag)))).expect("the system can start a thread");
        Self { result, cancel, started: Instant::now() }
    }

    /// The result, once.
    pub(crate) fn take(&self) -> Option<T> {
        match self.result.recv_timeout(GLANCE) {
            Err(RecvTimeoutError::Disconnected) => panic!("the work in the background has failed"),
            result => result.ok(),
        }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

/// Such as `working ·· 2.4 s`.
pub(crate) fn progress(doing: &str, elapsed: Duration) -> String {
    format!("{doing} {:<3} {:.1} s", "·".repeat(elapsed.as_millis() as usize / 250 % 4), elapsed.as_secs_f64())
}
