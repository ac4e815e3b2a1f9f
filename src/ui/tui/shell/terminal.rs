//! Takes the terminal, and gives it back whatever happens.

use std::io::{self, IsTerminal, Stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use signal_hook::consts::SIGTERM;

use crate::diagnostic::{Diagnostic, Result};

/// Set up once, however often the REPL opens the screen: neither a panic hook nor a signal handler can be removed.
static GUARD: LazyLock<Guard> = LazyLock::new(Guard::install);

struct Guard {
    /// The terminal is as the shell left it.
    released: Arc<AtomicBool>,
    told_to_end: Arc<AtomicBool>,
}

impl Guard {
    fn install() -> Self {
        let guard = Self { released: Arc::new(true.into()), told_to_end: Arc::default() };
        crate::memory::BEFORE_REPORT.get_or_init(|| release);
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !crate::io::parquet::guard::is_decoding() {
                release();
            }
            report(panic);
        }));
        // Without these handlers SIGTERM still ends the program, only less tidily.
        signal_hook::flag::register_conditional_default(SIGTERM, guard.released.clone()).ok();
        signal_hook::flag::register(SIGTERM, guard.told_to_end.clone()).ok();
        guard
    }
}

/// `instead` is a command that does the like without one.
pub(crate) fn require(instead: &str) -> Result<()> {
    if io::stdout().is_terminal() {
        return Ok(());
    }
    Err(Diagnostic::new("this command needs a terminal").help(format!("without one, {instead}")))
}

pub(crate) struct Terminal(ratatui::Terminal<CrosstermBackend<Stdout>>);

impl Terminal {
    pub(crate) fn enter() -> io::Result<Self> {
        let terminal = Self(ratatui::Terminal::new(CrosstermBackend::new(io::stdout()))?);
        take()?;
        Ok(terminal)
    }

    pub(crate) fn area(&self) -> io::Result<Rect> {
        Ok(self.0.size()?.into())
    }

    pub(crate) fn draw(&mut self, view: impl FnOnce(&mut ratatui::Frame)) -> io::Result<()> {
        // After a panic on another thread the screen is the shell's again.
        if GUARD.released.load(Ordering::Relaxed) { Ok(()) } else { self.0.draw(view).map(drop) }
    }

    pub(crate) fn is_told_to_end(&self) -> bool {
        GUARD.told_to_end.load(Ordering::Relaxed) || GUARD.released.load(Ordering::Relaxed)
    }

    /// Ctrl-Z: hands the terminal to the shell until the program is continued.
    pub(crate) fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        self.lend(|| signal_hook::low_level::raise(signal_hook::consts::SIGTSTP))??;
        Ok(())
    }

    pub(crate) fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        release();
        let outcome = borrower();
        take()?;
        self.0.resize(self.area()?)?;
        Ok(outcome)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        release();
        if GUARD.told_to_end.load(Ordering::Relaxed) {
            signal_hook::low_level::raise(SIGTERM).ok();
        }
    }
}

fn take() -> io::Result<()> {
    GUARD.released.store(false, Ordering::Relaxed);
    enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste, EnableMouseCapture)
}

/// Each part is tried, even if the one before has failed.
fn release() {
    if !GUARD.released.swap(true, Ordering::Relaxed) {
        execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show).ok();
        disable_raw_mode().ok();
    }
}
