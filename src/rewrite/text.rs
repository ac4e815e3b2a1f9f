//! Just enough reading of either language to edit it: words, strings and brackets, with comments left alone.

use std::ops::Range;

use crate::diagnostic::Language;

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
        let (mut parts, mut depth, mut at) = (Vec::<Self>::new(), 0usize, self.start);
        while at < self.end {
            let rest = &self.whole[at..self.end];
            let (length, counts) = next_token(rest, self.language);
            match parts.last_mut() {
                Some(group) if depth > 0 => group.end = at + length,
                _ if counts => parts.push(self.at(at..at + length)),
                _ => {}
            }
            depth += usize::from(rest.starts_with(['(', '[', '{']));
            depth = depth.saturating_sub(usize::from(rest.starts_with([')', ']', '}'])));
            at += length;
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

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(is_word_character)
}

/// The length of what `rest` starts with, and whether that is more than space or a comment.
fn next_token(rest: &str, language: Language) -> (usize, bool) {
    let until = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
    match rest.chars().next().unwrap_or(' ') {
        _ if rest.starts_with(language.pick("--", "#")) => (until("\n"), false),
        '/' if language == Language::Sql && rest.starts_with("/*") => (until("*/"), false),
        '"' | '\'' | '`' => (string_length(rest, language), true),
        c if is_word_character(c) => (rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()), true),
        c => (c.len_utf8(), !c.is_whitespace() && c != '\\'),
    }
}

fn string_length(rest: &str, language: Language) -> usize {
    let bytes = rest.as_bytes();
    let triple = language == Language::PySpark && bytes.starts_with(&[bytes[0]; 3]);
    let quote = &bytes[..if triple { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() && !bytes[at..].starts_with(quote) {
        at += 1 + usize::from(bytes[at] == b'\\' && quote != b"`");
    }
    (at + quote.len()).min(rest.len())
}

/// One clause of a window, after the space and comments that lead up to it.
pub(crate) struct Clause {
    pub kind: Kind,
    pub lead: String,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Kind {
    Partition,
    Order,
    Frame,
}

/// Replaces, adds or removes the clause of one kind. A new clause is led up to by `lead`.
pub(crate) fn set_clause(clauses: &mut Vec<Clause>, kind: Kind, text: Option<String>, lead: &str) {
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
