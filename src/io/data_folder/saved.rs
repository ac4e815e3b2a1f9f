//! State that outlives the program, in a JSON file with a version.
//!
//! A change is made under a lock, to what the file holds at that moment, and the file is replaced whole. So a kill
//! leaves the old file or the new one, and two copies of the program keep each other's changes.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Result};
use crate::io::atomic_file::{AtomicFile, unwritable};
use crate::io::unreadable;

pub(crate) trait Versioned: Default + Serialize + DeserializeOwned {
    const VERSION: u64;
}

#[derive(Deserialize, Serialize)]
struct Envelope<T> {
    version: u64,
    #[serde(flatten)]
    state: T,
}

type Change<T> = Box<dyn Fn(&mut T) + Send>;

pub(crate) struct Saved<T> {
    /// Without one, the state lasts as long as the program.
    path: Option<PathBuf>,
    state: T,
    /// The changes that have not reached the file. They are tried again with the next one.
    unsaved: Vec<Change<T>>,
    /// What the user has yet to be told.
    news: Option<String>,
}

impl<T: Versioned> Saved<T> {
    /// Never fails: without its file the state starts afresh, and [`Self::news`] says why.
    pub(crate) fn open(path: Option<PathBuf>) -> Self {
        let mut saved = Self { path: path.clone(), state: T::default(), unsaved: Vec::new(), news: None };
        let Some(path) = path else { return saved };
        // Reading needs no lock, so it works in a folder that is read-only.
        match read(&path) {
            Ok(Some(state)) => saved.state = state,
            Ok(None) => saved.save(),
            Err(error) => saved.tell(&error),
        }
        saved
    }

    pub(crate) fn change(&mut self, change: impl Fn(&mut T) + Send + 'static) {
        change(&mut self.state);
        self.unsaved.push(Box::new(change));
        self.save();
    }

    pub(crate) fn news(&mut self) -> Option<String> {
        self.news.take()
    }

    fn save(&mut self) {
        match self.path.clone().map_or(Ok(()), |path| self.write(&path)) {
            Ok(()) => self.unsaved.clear(),
            Err(error) if self.unsaved.len() <= 1 => self.tell(&error),
            Err(_) => {}
        }
    }

    fn tell(&mut self, error: &Diagnostic) {
        self.news = Some(not_saved("Progress", error));
    }

    fn write(&mut self, path: &Path) -> Result<()> {
        let _lock = lock(path).map_err(|error| unwritable(path, &error))?;
        let Some(mut state) = read(path)? else {
            let aside = path.with_extension(format!("damaged-{}.json", crate::clock::now()));
            fs::rename(path, &aside).map_err(|error| unwritable(&aside, &error))?;
            self.news = Some(format!("The progress file was damaged. It is kept as {}.", aside.display()));
            // What this copy of the program knows is the best there is, and has the changes in it.
            return replace(path, &self.state);
        };
        self.unsaved.iter().for_each(|change| change(&mut state));
        replace(path, &state)?;
        self.state = state;
        Ok(())
    }
}

impl<T> std::ops::Deref for Saved<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.state
    }
}

pub(super) fn not_saved(what: &str, error: &Diagnostic) -> String {
    format!("{what} is not being saved: {}; {}.", error.message, error.help.join("; "))
}

/// None if the file is damaged.
pub(super) fn read<T: Versioned>(path: &Path) -> Result<Option<T>> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some(T::default())),
        Err(error) => return Err(unreadable(path, error).help("set FRAMEWALK_HOME to a folder of your own")),
    };
    match serde_json::from_slice::<Envelope<serde_json::Value>>(&bytes) {
        Ok(file) if file.version > T::VERSION => {
            Err(Diagnostic::new(format!("a newer framewalk wrote {}", path.display())).help("upgrade to go on with it"))
        }
        file => Ok(file.and_then(|file| serde_json::from_value(file.state)).ok()),
    }
}

pub(super) fn replace<T: Versioned>(path: &Path, state: &T) -> Result<()> {
    let text = serde_json::to_string_pretty(&Envelope { version: T::VERSION, state });
    AtomicFile::write(path, &text.map_err(|error| unwritable(path, &error.into()))?)
}

/// On a file of its own, since the one that it guards is replaced. The system releases it if the program is killed.
fn lock(path: &Path) -> io::Result<File> {
    path.parent().into_iter().try_for_each(fs::create_dir_all)?;
    let file = File::create(path.with_extension("lock"))?;
    file.lock()?;
    Ok(file)
}
