//! The full-screen program. Each screen is state, `update(input)` and `draw(state)`, so that a test can press keys and
//! read it. Only `conversation` and `terminal` touch the real terminal.

mod app;
mod asking;
mod autosave;
mod background;
mod cells;
mod conversation;
mod demos;
mod drill;
mod editor;
mod exercise;
mod help;
mod job;
mod keys;
mod learn;
mod lesson;
mod menu;
mod picker;
mod presenter;
mod reading;
mod saving;
mod screen;
mod slide;
mod start;
mod stepper;
mod stepping;
mod terminal;
mod theme;
mod tools;
mod undo;
mod view;
mod workbench;

#[cfg(feature = "internal")]
pub(crate) use app::{App, Request};
pub(crate) use editor::unix_lines;
pub(crate) use screen::Context;
pub(crate) use start::Start;
pub(crate) use theme::Look;

use crate::course::Pack;
use crate::diagnostic::{Language, Result};
use crate::session::Session;
use crate::store;

/// What any full-screen command can be told.
pub(crate) struct Options {
    pub look: Look,
    /// In place of the built-in one.
    pub pack: Option<Pack>,
    /// In place of the one last used.
    pub language: Option<Language>,
}

impl Options {
    pub(crate) fn new(look: Look) -> Self {
        Self { look, pack: None, language: None }
    }
}

/// Runs until the user quits.
pub(crate) fn open(session: Session, start: Start, options: Options) -> Result<()> {
    terminal::require(start.without_a_terminal())?;
    let mut context = Context::new(session, options.pack, store::home(), options.look, store::seconds());
    options.language.into_iter().for_each(|language| context.set_language(language));
    conversation::converse(&mut start.app(context)?)
}
