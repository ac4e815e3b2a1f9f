//! The folder in which framewalk keeps a user's progress, history and unfinished work.

pub(crate) mod drafts;
pub(crate) mod preferences;
pub(crate) mod saved;
pub(crate) mod saved_table;

pub(crate) use drafts::{DraftFile, Drafts};
pub(crate) use saved::{Saved, Versioned};
pub(crate) use saved_table::SavedTable;

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// The folder for progress and history.
pub(crate) fn path() -> Option<PathBuf> {
    let chosen = std::env::var_os("FRAMEWALK_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("framewalk")))
}
