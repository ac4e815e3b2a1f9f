//! What is around each screen: the terminal, the loop of events, the tabs and the keys.

pub(crate) mod app;
pub(crate) mod chrome;
pub(crate) mod event_loop;
pub(crate) mod help;
pub(crate) mod job;
pub(crate) mod keys;
pub(crate) mod screen;
pub(crate) mod start;
pub(crate) mod terminal;
pub(crate) mod windows_console;

pub(crate) use app::Tab;
pub(crate) use job::{Cancel, Job};
pub(crate) use keys::{Action, Binding, KeyPress};
pub(crate) use screen::{Context, Input, Next, Screen};
