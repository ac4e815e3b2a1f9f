//! The engine that the user last chose, for the screens. Commands that print never read it, so that a script means the
//! same on every machine.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Versioned, saved};
use crate::diagnostic::{DialectName, Result};
use crate::io::atomic_file::unwritable;

const FILE: &str = "preferences.json";

#[derive(Default, Deserialize, Serialize)]
struct Preferences {
    dialect: DialectName,
}

impl Versioned for Preferences {
    const VERSION: u64 = 1;
}

pub(crate) fn dialect(home: &Path) -> DialectName {
    saved::read::<Preferences>(&home.join(FILE)).ok().flatten().unwrap_or_default().dialect
}

pub(crate) fn remember(home: &Path, dialect: DialectName) -> Result<()> {
    // A newer framewalk's file is refused here, and stays as it is.
    saved::read::<Preferences>(&home.join(FILE))?;
    std::fs::create_dir_all(home).map_err(|error| unwritable(home, &error))?;
    saved::replace(&home.join(FILE), &Preferences { dialect })
}
