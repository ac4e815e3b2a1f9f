//! Cuts either language into words, strings and comments, for colouring and editing. It never fails, because the text
//! is often half typed.

use std::ops::Range;

use crate::diagnostic::{DialectName, Language};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lexeme {
    Word,
    String,
    QuotedName,
    Sign,
    Comment,
    /// Or Python's backslash at the end of a line.
    Space,
}

pub(crate) fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(is_word_character)
}

/// Each stretch of `text`, from the first to the last.
pub(crate) fn lexemes(text: &str, language: Language) -> impl Iterator<Item = (Range<usize>, Lexeme)> {
    lexemes_in(text, language, DialectName::Spark)
}

pub(crate) fn lexemes_in(
    text: &str,
    language: Language,
    dialect: DialectName,
) -> impl Iterator<Item = (Range<usize>, Lexeme)> {
    let is_postgres = language == Language::Sql && dialect == DialectName::Postgres;
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (end, &text[end..]);
        let (length, lexeme) = match rest.chars().next()? {
            _ if rest.starts_with(language.pick("--", "#")) => (line_length(rest), Lexeme::Comment),
            '/' if language == Language::Sql && rest.starts_with("/*") => {
                (rest[2..].find("*/").map_or(rest.len(), |at| at + 4), Lexeme::Comment)
            }
            '#' if dialect == DialectName::MySql => (line_length(rest), Lexeme::Comment),
            quote @ ('"' | '\'') if is_postgres => (
                rest[1..].find(quote).map_or(line_length(rest), |at| at + 2),
                if quote == '"' { Lexeme::QuotedName } else { Lexeme::String },
            ),
            '"' | '\'' => (quoted_length(rest, language), Lexeme::String),
            '`' => (quoted_length(rest, language), Lexeme::QuotedName),
            c if is_word_character(c) => (rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()), Lexeme::Word),
            c => (c.len_utf8(), if c.is_whitespace() || c == '\\' { Lexeme::Space } else { Lexeme::Sign }),
        };
        end += length;
        Some((start..end, lexeme))
    })
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

/// Up to the closing quote. One quote that is never closed takes the rest of its line, and three take all.
fn quoted_length(text: &str, language: Language) -> usize {
    let bytes = text.as_bytes();
    let triple = language == Language::PySpark && bytes.starts_with(&[bytes[0]; 3]);
    let quote = &bytes[..if triple { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() && (triple || language == Language::Sql || bytes[at] != b'\n') {
        if bytes[at..].starts_with(quote) {
            return at + quote.len();
        }
        at += 1 + usize::from(bytes[at] == b'\\' && quote != b"`");
    }
    if triple { text.len() } else { text.len().min(line_length(text) + 1) }
}
