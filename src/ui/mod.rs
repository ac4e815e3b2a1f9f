//! The front ends, and what they share.

pub(crate) mod assist;
pub(crate) mod cli;
pub(crate) mod console;
pub(crate) mod export;
pub(crate) mod external_editor;
#[cfg(feature = "internal")]
pub mod internal;
pub(crate) mod repl;
pub(crate) mod tui;
