//! Writing a file so that a failure leaves the old one whole.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};

/// A file that takes the place of `path` only once it is complete.
pub(crate) struct AtomicFile {
    path: PathBuf,
    file: io::BufWriter<File>,
    /// Where the bytes are meanwhile, and the file that they will replace. A device or a pipe is written directly.
    swap: Option<(tempfile::TempPath, PathBuf)>,
}

impl AtomicFile {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        // Replacing a file takes only the right to write its folder, so its own has to be looked at.
        let is_denied = || {
            File::options().write(true).open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
        };
        if path.metadata().is_ok_and(|old| old.is_file() && (old.permissions().readonly() || is_denied())) {
            return Err(Diagnostic::new(format!("cannot write {}: it is read-only", path.display()))
                .help("choose another file, or make this one writable"));
        }
        let create = || {
            let old = path.metadata().ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Ok((File::create(path)?, None));
            }
            // A link stays a link.
            let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            // Made by `File`, so that it gets the permissions of any new file, not the private ones of a temporary one.
            let (file, temporary) =
                tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?.into_parts();
            old.into_iter().try_for_each(|old| file.set_permissions(old.permissions()))?;
            Ok((file, Some((temporary, target))))
        };
        let (file, swap) = create().map_err(|error| unwritable(path, &error))?;
        Ok(Self { path: path.to_owned(), file: io::BufWriter::new(file), swap })
    }

    /// Writes a whole file.
    pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
        let mut file = Self::create(path)?;
        file.file.write_all(bytes.as_ref()).map_err(|error| unwritable(path, &error))?;
        file.commit()
    }

    pub(crate) fn writer(&mut self) -> &mut dyn Write {
        &mut self.file
    }

    pub(crate) fn commit(self) -> Result<()> {
        let commit = || {
            let file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
            let Some((temporary, target)) = self.swap else { return Ok(()) };
            // A crash must not leave an empty file where the old one was. A new file has nothing to lose.
            if target.exists() {
                file.sync_all()?;
            }
            drop(file);
            Ok(temporary.persist(target)?)
        };
        commit().map_err(|error| unwritable(&self.path, &error))
    }
}

/// Writes `NAME.EXTENSION` in `folder` or, if that is taken, `NAME-2.EXTENSION` and so on. Gives its path.
pub(crate) fn write_new(folder: &Path, name: &str, extension: &str, text: &str) -> Result<PathBuf> {
    let names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
    let path = names.map(|name| folder.join(format!("{name}.{extension}"))).find(|path| !path.exists());
    let path = path.expect("the numbers do not end");
    AtomicFile::write(&path, text).map(|()| path)
}

pub(crate) fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {error}", path.display()))
        .help("check that its folder exists, is writable and has room")
}
