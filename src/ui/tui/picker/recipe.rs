//! All that it takes to read a picked table again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Result;
use crate::io::Cancel;
use crate::io::import::problem::{self, Example, Problem};
use crate::io::import::{self, Options};

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Recipe {
    pub name: String,
    #[serde(flatten)]
    pub source: Origin,
    /// As they were typed, after any names.
    pub options: String,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    File(#[serde(serialize_with = "absolute")] PathBuf),
    Paste(String),
}

impl Recipe {
    /// A lone table is a problem of one example, with nothing expected.
    pub(crate) fn read(&self, cancel: Cancel) -> Result<Problem> {
        let (names, options) = Options::after_names(&self.options)?;
        let loaded = match &self.source {
            Origin::File(path) => import::file(path, &options, cancel)?,
            Origin::Paste(text) if import::is_table(text) => import::pasted(text, &options)?,
            Origin::Paste(text) => return problem::read("the page", text, &names, &options),
        };
        let tables = vec![(names.first().unwrap_or(&self.name).clone(), loaded)];
        Ok(Problem { examples: vec![Example { tables, expected: None }], notes: Vec::new() })
    }
}

/// The next start may be in another folder. A name that is not Unicode must not keep the text from being saved.
fn absolute<S: serde::Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy())
}
