//! Just enough reading of either language to edit it: words, strings and brackets, with comments left alone.

use std::ops::Range;

use crate::diagnostic::Language;
use crate::language::lexer::{Lexeme, is_word_character, lexemes};

/// A stretch of the user's text, which knows where it stands.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'t> {
    whole: &'t str,
    pub start: usize,
    pub end: usize,
    language: Language,
}

impl<'t> Piece<'t> {
    pub(crate) fn of(span: &'t crate::diagnostic::Span) -> Self {
        Self { whole: span.whole_text(), start: span.range().start, end: span.range().end, language: span.language }
    }

    pub(crate) fn new(text: &'t str, language: Language) -> Self {
        Self { whole: text, start: 0, end: text.len(), language }
    }

    /// Another stretch of the same text.
    pub(crate) fn at(self, range: Range<usize>) -> Self {
        Self { start: range.start, end: range.end.max(range.start), ..self }
    }

    pub(crate) fn everything(self) -> Self {
        self.at(0..self.whole.len())
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) fn text(self) -> &'t str {
        &self.whole[self.range()]
    }

    pub(crate) fn is(self, word: &str) -> bool {
        self.language.pick(self.text().eq_ignore_ascii_case(word), self.text() == word)
    }

    /// What stands between the parentheses, if this is a group in parentheses.
    pub(crate) fn inside(self) -> Option<Self> {
        (self.text().starts_with('(') && self.text().ends_with(')')).then(|| self.at(self.start + 1..self.end - 1))
    }

    /// Its words, strings and signs. A group in brackets is one part.
    pub(crate) fn parts(self) -> Vec<Self> {
        let (mut parts, mut depth) = (Vec::<Self>::new(), 0usize);
        for (range, lexeme) in lexemes(self.text(), self.language) {
            let piece = self.at(self.start + range.start..self.start + range.end);
            match parts.last_mut() {
                Some(group) if depth > 0 => group.end = piece.end,
                _ if matches!(lexeme, Lexeme::Space | Lexeme::Comment) => {}
                _ => parts.push(piece),
            }
            depth += usize::from(piece.text().starts_with(['(', '[', '{']));
            depth = depth.saturating_sub(usize::from(piece.text().starts_with([')', ']', '}'])));
        }
        parts
    }

    /// The items that its commas separate.
    pub(crate) fn items(self) -> Vec<Self> {
        self.parts().split(|part| part.is(",")).filter_map(Self::joined).collect()
    }

    /// From the first of `parts` to the last.
    pub(crate) fn joined(parts: &[Self]) -> Option<Self> {
        Some(parts.first()?.at(parts.first()?.start..parts.last()?.end))
    }

    /// The text with `range` replaced.
    pub(crate) fn with(self, range: Range<usize>, new: &str) -> String {
        [&self.whole[self.start..range.start], new, &self.whole[range.end..self.end]].concat()
    }

    /// The text with `new` in place of the list `old` inside it. What stands between two kept items stays.
    pub(crate) fn with_items(self, old: &[Self], new: &[String]) -> String {
        let Some(list) = Self::joined(old) else { return self.text().to_owned() };
        let gap = |at: usize| match (at.checked_sub(1), old.get(at)) {
            (None, _) => "",
            (Some(before), Some(item)) => &self.whole[old[before].end..item.start],
            _ => ", ",
        };
        self.with(list.range(), &new.iter().enumerate().flat_map(|(at, item)| [gap(at), item]).collect::<String>())
    }

    /// How often `word` stands in it, strings and comments included: too many is the safe mistake.
    pub(crate) fn count(self, word: &str) -> usize {
        let words = self.text().split(|c| !is_word_character(c));
        words.filter(|known| self.language.pick(known.eq_ignore_ascii_case(word), *known == word)).count()
    }
}

/// One clause of a window, after the space and comments that lead up to it.
pub(crate) struct Clause {
    pub kind: ClauseKind,
    pub lead: String,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum ClauseKind {
    Partition,
    Order,
    Frame,
}

/// Replaces, adds or removes the clause of one kind. A new clause is led up to by `lead`.
pub(crate) fn set_clause(clauses: &mut Vec<Clause>, kind: ClauseKind, text: Option<String>, lead: &str) {
    match (text, clauses.iter().rposition(|clause| clause.kind == kind)) {
        (None, _) => clauses.retain(|clause| clause.kind != kind),
        (Some(text), Some(at)) => clauses[at].text = text,
        (Some(text), None) => {
            let at = clauses.iter().position(|clause| clause.kind > kind).unwrap_or(clauses.len());
            clauses.insert(at, Clause { kind, lead: lead.to_owned(), text });
        }
    }
}

/// The clauses as text. The first takes `first_lead`, whichever clause it now is.
pub(crate) fn join_clauses(clauses: &[Clause], first_lead: &str) -> String {
    let lead = |at: usize| if at == 0 { first_lead } else { &clauses[at].lead };
    clauses.iter().enumerate().flat_map(|(at, clause)| [lead(at), &clause.text]).collect()
}

/// `lead` without its comments, to lead up to another clause in the same way.
pub(crate) fn plain_lead(lead: &str) -> String {
    match lead.rsplit_once('\n') {
        Some((line, indent)) => {
            let (line, ending) = line.strip_suffix('\r').map_or((line, "\n"), |line| (line, "\r\n"));
            let indent = &indent[..indent.len() - indent.trim_start().len()];
            [if line.ends_with('\\') { " \\" } else { "" }, ending, indent].concat()
        }
        None => String::new(),
    }
}
