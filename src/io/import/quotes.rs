//! Checks the quotes of a delimited text. The csv crate accepts any, so that one stray quote would swallow rows.

use std::borrow::Cow;
use std::ops::Range;

/// About how much text a core reads at a time.
const PIECE_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Quoting {
    pub separator: u8,
    pub quote: Option<u8>,
    /// A quote in a cell is `\"`, as Spark writes it, and not `""`.
    pub backslash: bool,
}

/// What one pass over a text has found.
#[derive(Default)]
pub(crate) struct Survey {
    /// Offsets between rows, at which the text can be cut into pieces. The last is its end.
    cuts: Vec<usize>,
    /// Spaces around quoted cells, as in `1, "a, b"`, which would hide the quotes from the csv crate.
    padding: Vec<Range<usize>>,
    /// The offset of a quote that opens a cell and is not closed at that cell's end.
    pub stray: Option<usize>,
}

impl Quoting {
    /// The text with doubled quotes, or else with Spark's backslashes if only those make sense of it.
    pub(crate) fn survey(&mut self, text: &str) -> Survey {
        let doubled = Self { backslash: false, ..*self }.pass(text);
        let escaped = doubled.stray.map(|_| Self { backslash: true, ..*self }.pass(text));
        let escaped = escaped.filter(|escaped| escaped.stray.is_none_or(|stray| Some(stray) > doubled.stray));
        self.backslash = escaped.is_some();
        escaped.unwrap_or(doubled)
    }

    fn pass(self, text: &str) -> Survey {
        let (bytes, mut survey, mut at) = (text.as_bytes(), Survey::default(), 0);
        let is_edge = |byte: Option<&u8>| byte.is_none_or(|c| *c == self.separator || b"\r\n".contains(c));
        let is_padding = |c: &&u8| **c == b' ' && self.separator != b' ';
        loop {
            let open = self.quote.and_then(|quote| text[at..].find(char::from(quote))).map(|found| at + found);
            survey.cut(bytes, at..open.unwrap_or(text.len()));
            let Some(open) = open else { break };
            let start = open - bytes[..open].iter().rev().take_while(is_padding).count();
            at = open + 1;
            // Inside a cell, as in 5" disk, a quote is only a character.
            if !is_edge(bytes[..start].last()) {
                continue;
            }
            let end = |close: usize| close + bytes[close..].iter().take_while(is_padding).count();
            let Some(close) = self.after_quoted(bytes, open).filter(|close| is_edge(bytes.get(end(*close)))) else {
                survey.stray = Some(open);
                break;
            };
            at = end(close);
            survey.padding.extend([start..open, close..at].into_iter().filter(|spaces| !spaces.is_empty()));
        }
        survey.cuts.push(text.len());
        survey
    }

    /// The offset after the quote that closes the one at `open`.
    fn after_quoted(self, bytes: &[u8], open: usize) -> Option<usize> {
        let (quote, mut at) = (bytes[open], open + 1);
        loop {
            at += match *bytes.get(at)? {
                b'\\' if self.backslash => 2,
                c if c != quote => 1,
                _ if !self.backslash && bytes.get(at + 1) == Some(&quote) => 2,
                _ => return Some(at + 1),
            };
        }
    }

    /// Adds whether each cell of `row` is in quotes, which the csv crate does not say. `text` starts with that row.
    pub(crate) fn mark(self, text: &str, row: &csv::StringRecord, marks: &mut Vec<bool>) {
        let (bytes, mut at) = (text.as_bytes(), 0);
        for cell in row {
            let is_quoted = self.quote.is_some() && bytes.get(at) == self.quote.as_ref();
            at = 1 + if is_quoted { self.after_quoted(bytes, at).unwrap_or(bytes.len()) } else { at + cell.len() };
            marks.push(is_quoted);
        }
    }

    pub(crate) fn reader(self, text: &str) -> csv::Reader<&[u8]> {
        csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .quoting(self.quote.is_some())
            .quote(self.quote.unwrap_or(b'"'))
            .double_quote(!self.backslash)
            .escape(self.backslash.then_some(b'\\'))
            .from_reader(text.as_bytes())
    }
}

impl Survey {
    /// Adds the cuts that are due in a stretch outside quotes.
    fn cut(&mut self, bytes: &[u8], outside: Range<usize>) {
        loop {
            let from = outside.start.max(self.cuts.last().unwrap_or(&0) + PIECE_BYTES).min(outside.end);
            let Some(found) = bytes[from..outside.end].iter().position(|c| *c == b'\n') else { return };
            self.cuts.push(from + found + 1);
        }
    }

    /// The text in pieces of whole rows.
    pub(crate) fn pieces(&self) -> Vec<Range<usize>> {
        std::iter::once(&0).chain(&self.cuts).zip(&self.cuts).map(|(start, end)| *start..*end).collect()
    }

    pub(crate) fn unpadded<'a>(&self, text: &'a str, piece: Range<usize>) -> Cow<'a, str> {
        let before = |offset: usize| self.padding.partition_point(|spaces| spaces.start < offset);
        let padding = &self.padding[before(piece.start)..before(piece.end)];
        if padding.is_empty() {
            return text[piece].into();
        }
        let starts = std::iter::once(piece.start).chain(padding.iter().map(|spaces| spaces.end));
        let ends = padding.iter().map(|spaces| spaces.start).chain([piece.end]);
        starts.zip(ends).map(|(start, end)| &text[start..end]).collect()
    }
}
