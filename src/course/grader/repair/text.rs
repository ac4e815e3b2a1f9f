//! An answer as tokens and brackets, which is all that an edit needs to know of its shape.

use std::ops::Range;

use itertools::Itertools;

use crate::diagnostic::{DialectName, Language, Span};
use crate::language::lexer::{Lexeme, lexemes_in};

const SIGNS: [&str; 7] = ["<=", ">=", "<>", "!=", "==", "::", "||"];

/// Some tokens in a row, by their places among the tokens.
pub(super) type Run = Range<usize>;

pub(super) struct Text<'s> {
    whole: &'s str,
    pub language: Language,
    pub dialect: DialectName,
    tokens: Vec<(Range<usize>, Lexeme)>,
    /// For a bracket, the place of the other one. For any other token, its own.
    mates: Vec<usize>,
}

impl<'s> Text<'s> {
    /// The answer itself, and then the SQL in each of its Python strings.
    pub(super) fn all(source: &'s Span) -> Vec<Self> {
        let own = Self::new(source.text(), 0..source.text().len(), source.language, source.dialect);
        let strings = own.tokens.iter().filter(|(_, lexeme)| *lexeme == Lexeme::String && own.is_python());
        let inside = strings.filter(|(range, _)| own.whole[range.clone()].contains([' ', '<', '>', '=', '('])).map(
            |(range, _)| {
                let text = &own.whole[range.clone()];
                let quotes = if text.len() >= 6 && text.as_bytes()[..3].iter().all_equal() { 3 } else { 1 };
                let end = own.whole.floor_char_boundary(range.end - quotes).max(range.start + quotes);
                Self::new(own.whole, range.start + quotes..end, Language::Sql, DialectName::Spark)
            },
        );
        let inside = inside.collect_vec();
        [own].into_iter().chain(inside).collect()
    }

    fn new(whole: &'s str, part: Range<usize>, language: Language, dialect: DialectName) -> Self {
        let lexemes = lexemes_in(&whole[part.clone()], language, dialect)
            .map(|(range, lexeme)| (part.start + range.start..part.start + range.end, lexeme));
        let joined = lexemes.coalesce(|a, b| {
            let both = &whole[a.0.start..b.0.end];
            let is_number = both.starts_with(|c: char| c.is_ascii_digit()) && both.parse::<f64>().is_ok();
            if SIGNS.contains(&both) || is_number { Ok((a.0.start..b.0.end, a.1)) } else { Err((a, b)) }
        });
        let tokens = joined.filter(|(_, lexeme)| !matches!(lexeme, Lexeme::Space | Lexeme::Comment)).collect_vec();
        let (mut mates, mut open) = ((0..tokens.len()).collect_vec(), Vec::new());
        for (at, (range, _)) in tokens.iter().enumerate() {
            match &whole[range.clone()] {
                "(" | "[" => open.push(at),
                ")" | "]" if let Some(mate) = open.pop() => mates.swap(at, mate),
                _ => {}
            }
        }
        Self { whole, language, dialect, tokens, mates }
    }

    pub(super) fn is_python(&self) -> bool {
        self.language == Language::PySpark
    }

    pub(super) fn places(&self) -> Run {
        0..self.tokens.len()
    }

    /// Empty beyond either end.
    pub(super) fn token(&self, at: usize) -> &'s str {
        self.tokens.get(at).map_or("", |(range, _)| &self.whole[range.clone()])
    }

    pub(super) fn is(&self, at: usize, word: &str) -> bool {
        self.token(at).eq_ignore_ascii_case(word)
    }

    pub(super) fn is_any(&self, at: usize, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(at, word))
    }

    /// Where `words`, which have spaces between them, stand from `at` on.
    pub(super) fn phrase(&self, at: usize, words: &str) -> Option<Run> {
        words.split(' ').zip(at..).all(|(word, at)| self.is(at, word)).then(|| at..at + words.split(' ').count())
    }

    pub(super) fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|(_, lexeme)| *lexeme == Lexeme::Word)
    }

    /// What stands inside the quotes of a string.
    pub(super) fn string(&self, at: usize) -> Option<&'s str> {
        self.tokens.get(at).filter(|(_, lexeme)| *lexeme == Lexeme::String)?;
        self.token(at).get(1..self.token(at).len().checked_sub(1)?)
    }

    pub(super) fn mate(&self, at: usize) -> usize {
        self.mates.get(at).copied().unwrap_or(at)
    }

    /// What stands in the brackets that open at `at`.
    pub(super) fn inside(&self, at: usize) -> Option<Run> {
        (self.mate(at) > at).then(|| at + 1..self.mate(at))
    }

    /// The arguments of a call of the word at `at`.
    pub(super) fn arguments(&self, at: usize) -> Option<Run> {
        self.inside(at + 1).filter(|_| self.is_word(at) && self.is(at + 1, "("))
    }

    /// The places from `start` to the end of the brackets around it, without those in deeper ones.
    pub(super) fn level(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |at| Some(self.mate(*at) + 1))
            .take_while(|at| *at < self.tokens.len() && self.mate(*at) >= *at)
    }

    /// From `start` up to one of `stops` on its level, or to the end of that.
    pub(super) fn until(&self, start: usize, stops: &[&str]) -> Run {
        let own = self.level(start).take_while(|at| !self.is_any(*at, stops) || self.is(at.wrapping_sub(1), "."));
        start..own.last().map_or(start, |last| self.mate(last) + 1)
    }

    /// The parts of `run` between the separators on its level.
    pub(super) fn split(&self, run: Run, separator: &str) -> Vec<Run> {
        let mut is_between = false;
        let cuts = self.level(run.start).take_while(|at| *at < run.end).filter(|at| {
            is_between |= separator == "and" && self.is(*at, "between");
            self.is(*at, separator) && !std::mem::take(&mut is_between)
        });
        let cuts = cuts.flat_map(|at| [at, at + 1]).collect_vec();
        let edges = [run.start].into_iter().chain(cuts).chain([run.end]);
        edges.tuples().map(|(start, end)| start..end).filter(|part| !part.is_empty()).collect()
    }

    /// The name, call or bracket that starts at `start`, with all that hangs on to it, such as its window.
    pub(super) fn operand(&self, start: usize) -> Run {
        let mut end = self.mate(start).max(start) + 1;
        loop {
            end = match self.token(end).to_lowercase().as_str() {
                "(" | "[" if self.mate(end) > end => self.mate(end) + 1,
                "." | "::" | "over" | "filter" if end + 1 < self.tokens.len() => self.mate(end + 1).max(end + 1) + 1,
                _ => return start..end.min(self.tokens.len()),
            };
        }
    }

    /// The longest operand that ends just before `end`.
    pub(super) fn operand_before(&self, end: usize) -> Option<Run> {
        let is_keyword =
            |at: usize| self.is_any(at, &["select", "where", "and", "or", "on", "when", "then", "else", "by", "not"]);
        let starts = (0..end).filter(|at| (self.is_word(*at) && !is_keyword(*at)) || self.is(*at, "("));
        starts.map(|start| self.operand(start)).find(|operand| operand.end == end)
    }

    /// An empty run is the place just after the token before it.
    pub(super) fn bytes(&self, run: &Run) -> Range<usize> {
        let end = run.end.checked_sub(1).and_then(|last| self.tokens.get(last)).map_or(0, |(range, _)| range.end);
        self.tokens.get(run.start).filter(|_| !run.is_empty()).map_or(end, |(range, _)| range.start)..end
    }

    pub(super) fn of(&self, run: &Run) -> &'s str {
        &self.whole[self.bytes(run)]
    }
}
