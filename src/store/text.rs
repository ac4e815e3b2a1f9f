//! Bytes as text.

use std::borrow::Cow;

use encoding_rs::Encoding;

/// The text in the encoding that its byte-order mark names, or else in `encoding`. The error is the line of the
/// first bytes that are not text, with the encoding in which they were read.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    encoding: &'static Encoding,
) -> Result<Cow<'a, str>, (usize, &'static Encoding)> {
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, used, true) => Err((1 + line_ends(text.split('\u{fffd}').next().unwrap_or_default()), used)),
    }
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
