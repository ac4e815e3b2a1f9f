//! A line on the terminal that shows long work going on. Where standard error is no terminal, there is none.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that is done sooner than this is not announced.
const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(150);

/// Dropping it takes the line away.
pub(crate) struct Progress {
    line: ProgressBar,
    /// It runs until its sender is dropped.
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub(crate) fn start(doing: &str) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
        let line = ProgressBar::hidden()
            .with_style(style.tick_chars("-\\|/ "))
            .with_message(crate::diagnostic::printable(doing));
        let ticker = io::stderr().is_terminal().then(|| {
            let ((sender, done), line) = (mpsc::channel(), line.clone());
            let ticker = std::thread::spawn(move || {
                let goes_on = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
                if goes_on(DELAY) {
                    line.set_draw_target(ProgressDrawTarget::stderr());
                }
                while goes_on(TICK) {
                    line.tick();
                }
                line.finish_and_clear();
            });
            (sender, ticker)
        });
        Self { line, ticker }
    }

    /// Keeps the line away while `write` writes to the terminal.
    pub(crate) fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        self.line.suspend(write)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, ticker)) = self.ticker.take() {
            drop(sender);
            ticker.join().ok();
        }
    }
}

/// For work that writes nothing to the terminal.
pub(crate) fn during<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    let _progress = Progress::start(doing);
    work()
}

/// For work of so many pieces. Dropping it takes it away.
pub(crate) fn bar(doing: &'static str, pieces: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    ProgressBar::new(pieces as u64)
        .with_style(style)
        .with_message(doing)
        .with_finish(indicatif::ProgressFinish::AndClear)
}
