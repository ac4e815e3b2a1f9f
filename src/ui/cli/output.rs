//! The file of `--output`. Ctrl-C leaves the old one as it was, and no gigabytes in a hidden new one.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::diagnostic::{Diagnostic, Result};
use crate::io::atomic_file::AtomicFile;
use crate::io::inputs;
use crate::ui::console::unwritable;

/// Turns a request to end the program into a cancel, so that it can tidy up.
pub(super) struct Interruption {
    cancel: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

/// A writer that fails after a cancel.
struct Stoppable<'a>(&'a mut dyn Write, &'a AtomicBool);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.load(Ordering::Relaxed) { Err(io::Error::other("cancelled")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Interruption {
    pub(super) fn sets(cancel: Arc<AtomicBool>) -> Result<Self> {
        let signal = Arc::<AtomicUsize>::default();
        for number in [SIGINT, SIGTERM] {
            // A second one ends the program at once.
            flag::register_conditional_default(number, cancel.clone()).map_err(unwritable)?;
            flag::register_usize(number, signal.clone(), number as usize).map_err(unwritable)?;
            flag::register(number, cancel.clone()).map_err(unwritable)?;
        }
        Ok(Self { cancel, signal })
    }

    /// Replaces the file with what `write` writes, unless that fails, is cancelled, or has read the file.
    pub(super) fn write_file(&self, path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        inputs::check(path)?;
        let mut file = AtomicFile::create(path)?;
        let written = write(&mut Stoppable(file.writer(), &self.cancel));
        if self.cancel.load(Ordering::Relaxed) {
            return Err(Diagnostic::cancelled());
        }
        written.and_then(|()| inputs::check(path)).and_then(|()| file.commit())
    }

    /// Lets one of `signals` that has come end the program, so that a shell sees why it ended.
    pub(super) fn pass_on(&self, signals: &[i32]) {
        let number = self.signal.load(Ordering::Relaxed) as i32;
        if signals.contains(&number) {
            signal_hook::low_level::emulate_default_handler(number).ok();
        }
    }
}
