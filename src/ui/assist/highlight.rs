//! Sorts a text's words for colouring.

use std::ops::Range;

use super::SQL_KEYWORDS;
use crate::diagnostic::Language;
use crate::language::lexer::{Lexeme, lexemes};

use crate::language::notebook::{self, CellKind};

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
    if language == Language::Sql || !notebook::is_notebook(text) {
        return plain_classes(text, language);
    }
    let (mut classes, mut done) = (Vec::new(), 0);
    for cell in notebook::cells(text) {
        let language = match cell.kind {
            CellKind::Python => Language::PySpark,
            CellKind::Sql => Language::Sql,
            _ => continue,
        };
        let start = cell.range.start;
        classes.push((done..start, Class::Comment));
        done = cell.range.end;
        classes.extend(
            plain_classes(&text[cell.range], language)
                .into_iter()
                .map(|(range, class)| (start + range.start..start + range.end, class)),
        );
    }
    classes.push((done..text.len(), Class::Comment));
    classes
}

fn plain_classes(text: &str, language: Language) -> Vec<(Range<usize>, Class)> {
    let classed = |(range, lexeme): (Range<usize>, Lexeme)| {
        let class = match lexeme {
            Lexeme::Comment => Class::Comment,
            Lexeme::String => Class::Literal,
            Lexeme::Word => word_class(&text[range.clone()], text[range.end..].starts_with('('), language)?,
            Lexeme::QuotedName | Lexeme::Sign | Lexeme::Space => return None,
        };
        Some((range, class))
    };
    lexemes(text, language).filter_map(classed).collect()
}

fn word_class(word: &str, called: bool, language: Language) -> Option<Class> {
    let keyword = match language {
        Language::Sql => SQL_KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word)),
        Language::PySpark => PYTHON_KEYWORDS.contains(&word),
    };
    match () {
        () if word.starts_with(|c: char| c.is_ascii_digit()) => Some(Class::Literal),
        () if called && !word.eq_ignore_ascii_case("over") => Some(Class::Function),
        () => (keyword || called).then_some(Class::Keyword),
    }
}
