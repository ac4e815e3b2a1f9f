//! The files of a pack: the built-in one, or a folder of an instructor's own.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::io::{inputs, read_text, unreadable};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

pub(super) const MANIFEST: &str = "pack.toml";

pub(crate) enum Content<'a> {
    BuiltIn,
    Folder(&'a Path),
}

impl Content<'_> {
    pub(crate) fn manifest(&self) -> Result<Span> {
        match self {
            Self::BuiltIn => Ok(embedded(BUILT_IN.get_file(MANIFEST).expect("lessons/ has a manifest"))),
            Self::Folder(root) if root.join(MANIFEST).is_file() => self.read(&root.join(MANIFEST)),
            Self::Folder(root) => Err(Diagnostic::new(format!("{} is not a pack", root.display()))
                .help(format!("give a folder that has a {MANIFEST}, or start one with `framewalk new DIR`"))),
        }
    }

    /// The Markdown files in one of the pack's folders, by name.
    pub(crate) fn documents(&self, folder: &str) -> Result<Vec<Result<Span>>> {
        let is_markdown = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        if let Self::Folder(_) = self {
            let paths = self.paths(folder)?;
            return Ok(paths.iter().filter(|path| is_markdown(path)).map(|path| self.read(path)).collect());
        }
        let files = BUILT_IN.get_dir(folder).into_iter().flat_map(Dir::files).sorted_by_key(|file| file.path());
        Ok(files.filter(|file| is_markdown(file.path())).map(|file| Ok(embedded(file))).collect())
    }

    /// The files in one of the folders of a pack on disk, by name, without hidden ones.
    pub(crate) fn paths(&self, folder: &str) -> Result<Vec<PathBuf>> {
        let folder = match self {
            Self::Folder(root) if root.join(folder).exists() => root.join(folder),
            _ => return Ok(Vec::new()),
        };
        inputs::add(&folder);
        let entries = std::fs::read_dir(&folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|error| unreadable(&folder, error))?;
        entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        let paths = entries.iter().map(|entry| entry.path()).filter(|path| path.is_file()).sorted().collect_vec();
        paths.iter().try_for_each(|path| self.confine(path))?;
        Ok(paths)
    }

    pub(crate) fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.confine(path).and_then(|()| crate::io::read_bytes(path))
    }

    fn read(&self, path: &Path) -> Result<Span> {
        self.confine(path).and_then(|()| loose(path))
    }

    /// A pack is data from somebody else, so a link must not lead out of it.
    fn confine(&self, path: &Path) -> Result<()> {
        let Self::Folder(root) = self else { return Ok(()) };
        let real = |path: &Path| path.canonicalize().map_err(|error| unreadable(path, error));
        if real(path)?.starts_with(real(root)?) {
            return Ok(());
        }
        Err(unreadable(path, "it leads outside the pack").help("put a copy of the file in its place"))
    }
}

/// A document that the user names, outside any pack.
pub(crate) fn loose(path: &Path) -> Result<Span> {
    Ok(source(path, &read_text(path)?))
}

fn embedded(file: &include_dir::File) -> Span {
    source(&Path::new("lessons").join(file.path()), &String::from_utf8_lossy(file.contents()))
}

fn source(path: &Path, text: &str) -> Span {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    Span::source(&path.display().to_string(), &text, Language::Sql)
}
