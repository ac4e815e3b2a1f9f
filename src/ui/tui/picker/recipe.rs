//! All that it takes to read a picked table again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Result;
use crate::io::Cancel;
use crate::io::import::{self, Loaded, Options};

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Recipe {
    pub name: String,
    #[serde(flatten)]
    pub source: Origin,
    /// As they were typed.
    pub options: String,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    File(#[serde(serialize_with = "absolute")] PathBuf),
    Paste(String),
}

impl Recipe {
    pub(crate) fn read(&self, cancel: Cancel) -> Result<Loaded> {
        let options = Options::parse(&self.options)?;
        match &self.source {
            Origin::File(path) => import::file(path, &options, cancel),
            Origin::Paste(text) => import::pasted(text, &options),
        }
    }
}

/// The next start may be in another folder. A name that is not Unicode must not keep the text from being saved.
fn absolute<S: serde::Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy())
}
