//! The full-screen program. Each screen is state, `update(input)` and `draw(state)`, so that a test can press keys and
//! read it. Only `shell::event_loop` and `shell::terminal` touch the real terminal.

mod drill;
mod learn;
mod picker;
mod present;
pub(crate) mod shell;
mod widgets;
mod workbench;

#[cfg(feature = "internal")]
pub(crate) use shell::app::{App, Request};
pub(crate) use shell::screen::Context;
pub(crate) use shell::start::Start;
pub(crate) use widgets::editor::unix_lines;
pub(crate) use widgets::theme::Look;

use crate::course::Pack;
use crate::diagnostic::{Form, Result};
use crate::io;
use crate::session::Session;

/// What any full-screen command can be told.
pub(crate) struct Options {
    pub look: Look,
    /// In place of the built-in one.
    pub pack: Option<Pack>,
    /// In place of the one last used.
    pub form: Option<Form>,
}

impl Options {
    pub(crate) fn new(look: Look) -> Self {
        Self { look, pack: None, form: None }
    }
}

/// Runs until the user quits.
pub(crate) fn open(session: Session, start: Start, options: Options) -> Result<()> {
    shell::terminal::require(start.without_a_terminal())?;
    let mut context =
        Context::new(session, options.pack, io::data_folder::path(), options.look, crate::clock::seconds());
    if let Some(form) = options.form {
        context.set_form(form);
    }
    shell::event_loop::run(&mut start.app(context)?)
}
