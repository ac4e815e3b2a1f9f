//! Sorts a text's words for colouring. It never fails, because the text is often half typed.

use std::ops::Range;

use super::{SQL_KEYWORDS, is_word_character};
use crate::diagnostic::Language;

const PYTHON_KEYWORDS: [&str; 22] = [
    "import", "from", "as", "def", "return", "lambda", "if", "elif", "else", "for", "while", "in", "is", "and", "or",
    "not", "try", "except", "None", "True", "False", "Window",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    Keyword,
    Function,
    Literal,
    Comment,
}

impl Class {
    /// A colour of the 256 that reads on both light and dark backgrounds.
    pub(crate) fn colour(self) -> u8 {
        match self {
            Self::Keyword => 32,
            Self::Function => 133,
            Self::Literal => 29,
            Self::Comment => 244,
        }
    }
}

/// The stretches of `text` that have a class, in order.
pub(crate) fn classes(text: &str, language: Language) -> Vec<(Range<usize>, Class)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let until =
            |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |found| from + found + end.len());
        let (length, class) = match first {
            _ if rest.starts_with(language.pick("--", "#")) => {
                (rest.find('\n').unwrap_or(rest.len()), Some(Class::Comment))
            }
            '/' if language == Language::Sql && rest.starts_with("/*") => (until(2, "*/"), Some(Class::Comment)),
            '"' | '\''
                if language == Language::PySpark && rest.bytes().take_while(|c| *c == first as u8).count() >= 3 =>
            {
                (until(3, &rest[..3]), Some(Class::Literal))
            }
            '"' | '\'' => (quoted_length(rest, first), Some(Class::Literal)),
            '`' => (until(1, "`"), None),
            _ if is_word_character(first) => {
                let length = rest.find(|c| !is_word_character(c)).unwrap_or(rest.len());
                (length, word_class(&rest[..length], rest[length..].starts_with('('), language))
            }
            _ => (first.len_utf8(), None),
        };
        found.extend(class.map(|class| (at..at + length, class)));
        at += length;
    }
    found
}

fn word_class(word: &str, called: bool, language: Language) -> Option<Class> {
    let keyword = match language {
        Language::Sql => SQL_KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word)),
        Language::PySpark => PYTHON_KEYWORDS.contains(&word),
    };
    match () {
        () if word.starts_with(|c: char| c.is_ascii_digit()) => Some(Class::Literal),
        () if called && !word.eq_ignore_ascii_case("over") => Some(Class::Function),
        () => (keyword || called).then_some(Class::Keyword),
    }
}

/// Up to the closing quote, or the end of the line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let closes = |(_, c): &(usize, char)| !std::mem::replace(&mut escaped, *c == '\\') && (*c == quote || *c == '\n');
    text.char_indices().skip(1).find(closes).map_or(text.len(), |(at, _)| at + 1)
}
