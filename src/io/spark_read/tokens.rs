//! Cuts CSV into cells as Spark does. Its quotes are escaped by a backslash, and its separator can be a word, so the
//! csv crate cannot stand in.

use std::borrow::Cow;

use super::options::Options;
use crate::diagnostic::{Diagnostic, Result};
use crate::io::import::excerpt;

pub(crate) struct CsvSyntax {
    separator: String,
    quote: Option<char>,
    escape: Option<char>,
    comment: Option<char>,
    trims: (bool, bool),
    pub multi_line: bool,
}

/// A cell's text, and whether it was quoted.
pub(crate) type Token<'a> = (Cow<'a, str>, bool);

impl CsvSyntax {
    pub(crate) fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            separator: options.separator()?,
            quote: options.character("quote", Some('"'))?,
            escape: options.character("escape", Some('\\'))?,
            comment: options.character("comment", None)?,
            trims: (options.flag("ignoreLeadingWhiteSpace")?, options.flag("ignoreTrailingWhiteSpace")?),
            multi_line: options.flag("multiLine")?,
        })
    }

    /// With `multiLine`, the first line's end is the only kind of end, and reads as a line feed inside a cell.
    pub(crate) fn with_line_feeds<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match text.find(['\r', '\n']).map(|at| &text[at..]).filter(|end| self.multi_line && end.starts_with('\r')) {
            Some(end) => text.replace(if end.starts_with("\r\n") { "\r\n" } else { "\r" }, "\n").into(),
            None => text.into(),
        }
    }

    fn ends_line(&self, c: char) -> bool {
        c == '\n' || c == '\r' && !self.multi_line
    }

    fn is_space(&self, c: char) -> bool {
        c <= ' ' && !self.ends_line(c) && !self.separator.starts_with(c)
    }

    /// Takes the next row off `rest` into `row`, and gives its text. None at the end.
    pub(crate) fn next_row<'a>(&self, rest: &mut &'a str, row: &mut Vec<Token<'a>>) -> Result<Option<&'a str>> {
        row.clear();
        let line = loop {
            if rest.is_empty() {
                return Ok(None);
            }
            let line = &rest[..rest.bytes().position(|c| self.ends_line(c.into())).unwrap_or(rest.len())];
            let is_blank = if self.multi_line { line.is_empty() } else { line.bytes().all(|c| c <= b' ') };
            if !is_blank && !self.comment.is_some_and(|mark| line.starts_with(mark)) {
                break line;
            }
            *rest = rest.get(line.len() + 1..).unwrap_or_default();
        };
        let (whole, first) = (*rest, self.separator.as_bytes()[0]);
        loop {
            if self.trims.0 {
                *rest = rest.trim_start_matches(|c| self.is_space(c));
            }
            if let Some(quote) = self.quote.filter(|quote| rest.starts_with(*quote)) {
                row.push((self.quoted(rest, quote).ok_or_else(|| self.stray(line))?, true));
            } else {
                let is_end = |(at, c): (usize, u8)| {
                    self.ends_line(c.into()) || c == first && rest[at..].starts_with(&self.separator)
                };
                let text;
                (text, *rest) = rest.split_at(rest.bytes().enumerate().position(is_end).unwrap_or(rest.len()));
                let trimmed = if self.trims.1 { text.trim_end_matches(|c| c <= ' ') } else { text };
                if trimmed.is_empty() && !text.is_empty() {
                    return Err(Diagnostic::unsupported("ignoreTrailingWhiteSpace alone on a cell of spaces")
                        .help("give ignoreLeadingWhiteSpace too, since Spark can fail on such a cell"));
                }
                row.push((trimmed.into(), false));
            }
            match rest.strip_prefix(&self.separator) {
                Some(more) => *rest = more,
                None if rest.chars().next().is_none_or(|c| self.ends_line(c)) => {
                    return Ok(Some(&whole[..whole.len() - rest.len()]));
                }
                None => return Err(self.stray(line)),
            }
        }
    }

    fn quoted<'a>(&self, rest: &mut &'a str, quote: char) -> Option<Cow<'a, str>> {
        let body = &rest[quote.len_utf8()..];
        let (mut text, mut from, mut chars) = (Cow::from(""), 0, body.char_indices().peekable());
        loop {
            let (at, c) = chars.next().filter(|(_, c)| self.multi_line || !self.ends_line(*c))?;
            if Some(c) == self.escape
                && let Some((next, _)) = chars.next_if(|(_, next)| *next == quote || *next == c)
            {
                text += &body[std::mem::replace(&mut from, next)..at];
            } else if c == quote {
                *rest = body[at + quote.len_utf8()..].trim_start_matches(|c| self.is_space(c));
                return Some(text + &body[from..at]);
            }
        }
    }

    fn stray(&self, line: &str) -> Diagnostic {
        Diagnostic::unsupported(format!("the unmatched quotes in the line {}", excerpt(line)))
            .help("give escape='\"' if quotes in cells are doubled, and multiLine=True if cells have line ends")
            .note("Spark would garble this row without a word")
    }
}
