//! The full-screen workbench: state, `update(event)` and `view(state)`, so that a test can press keys and read the
//! screen. Only this file and `terminal` touch the real terminal.

mod cells;
mod editor;
mod keys;
mod stepper;
mod terminal;
mod theme;
mod tools;
mod view;
mod workbench;

use std::io;
use std::time::{Duration, Instant};

use crossterm::event;
use terminal::Screen;
pub use theme::Look;
pub use workbench::{Request, Workbench};

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::session::Session;

/// How often a waiting workbench looks whether it has been told to end.
const PATIENCE: Duration = Duration::from_millis(200);
/// The shortest wait for a key. With none at all, crossterm does not look.
const GLANCE: Duration = Duration::from_millis(1);

/// Opens the workbench on `program`, or on the current table's example, until the user leaves it.
pub fn open(session: Session, program: Option<Span>, look: Look) -> Result<()> {
    terminal::require()?;
    let mut workbench = Workbench::new(session, program, look);
    converse(&mut workbench).map_err(|error| {
        Diagnostic::new(format!("the terminal failed: {error}")).help("`framewalk trace` prints the same walk as text")
    })
}

fn converse(workbench: &mut Workbench) -> io::Result<()> {
    let mut screen = Screen::enter()?;
    let (mut last_step, mut changed) = (Instant::now(), true);
    while !screen.is_told_to_end() {
        if std::mem::take(&mut changed) {
            screen.draw(|frame| workbench.draw(frame))?;
        }
        // Keys that are already waiting come before any evaluation, so fast typing is evaluated once.
        if !event::poll(GLANCE)? && workbench.settle() {
            changed = true;
            continue;
        }
        let due = workbench.pace().map(|pace| pace.saturating_sub(last_step.elapsed()));
        if event::poll(due.map_or(PATIENCE, |due| due.clamp(GLANCE, PATIENCE)))? {
            match workbench.update(&event::read()?) {
                Some(Request::Quit) => break,
                Some(Request::Suspend) => screen.suspend()?,
                None => {}
            }
        } else if due.is_some_and(|due| due <= PATIENCE) {
            workbench.tick();
        } else {
            continue;
        }
        (last_step, changed) = (Instant::now(), true);
    }
    Ok(())
}
