//! Bytes as text.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::table_folder::{FolderFiles, Search};
use crate::diagnostic::Result;

/// The files in a folder of CSV that `--engine spark` has written.
pub(crate) fn csv_parts(path: &Path) -> Option<Vec<PathBuf>> {
    path.join("_SUCCESS").exists().then_some(())?;
    let files = FolderFiles::of(&[path.to_owned()], &Search::default()).ok()?.files;
    let is_part = |file: &PathBuf| file.parent() == Some(path) && file.extension().is_some_and(|end| end == "txt");
    (!files.is_empty() && files.iter().all(is_part)).then_some(files)
}

/// The part files of one CSV, each of which starts with the same line of names.
pub(crate) fn joined(parts: &[PathBuf]) -> Result<Vec<u8>> {
    let (mut whole, mut names) = (Vec::new(), 0);
    for path in parts {
        let part = super::read_bytes(path)?;
        whole.extend(part.strip_prefix(&whole[..names]).unwrap_or(&part));
        names = whole.iter().position(|c| *c == b'\n').map_or(0, |end| end + 1);
    }
    Ok(whole)
}

/// The text in the encoding that its byte-order mark names, or else in `encoding`. The error says where the
/// first bytes are that are not text.
pub(crate) fn decode<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, str>, String> {
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, used, true) => Err(format!("line {} has bytes that are not {} text", damaged_line(&text), used.name())),
    }
}

/// The first line in which decoding has replaced something.
pub(crate) fn damaged_line(text: &str) -> usize {
    1 + line_ends(text.split('\u{fffd}').next().unwrap_or_default())
}

/// How many lines end in `text`, in the way of any system.
pub(crate) fn line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ends = |(c, next): (&u8, &u8)| usize::from((*c == b'\n') | ((*c == b'\r') & (*next != b'\n')));
    bytes.iter().zip(bytes.get(1..).unwrap_or_default()).map(ends).sum::<usize>()
        + usize::from(text.ends_with(['\r', '\n']))
}

/// The lines of `text`, ended in the way of any system.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}
