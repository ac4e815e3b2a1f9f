//! A pack of lessons, drills and demos: its files, how they are read, and how they are proved.

pub(crate) mod check;
pub(crate) mod document;
pub(crate) mod draft;
mod edition;
pub(crate) mod files;
pub(crate) mod markdown;
pub(crate) mod query;
pub(crate) mod read;
pub(crate) mod scaffold;
pub(crate) mod task;
