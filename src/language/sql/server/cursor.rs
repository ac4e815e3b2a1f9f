//! Reads a statement word by word. sqlparser's statements leave out much that a dump has, and take much that no server does.

use std::ops::Range;

use super::mistakes;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::language::sql::tokens::Tokens;

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub tokens: &'a Tokens,
    pub at: usize,
    pub end: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(tokens: &'a Tokens, range: Range<usize>) -> Self {
        Self { tokens, at: range.start, end: range.end }
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.at..self.end
    }

    pub(super) fn is_done(&self) -> bool {
        self.at >= self.end
    }

    pub(super) fn sees(&self, words: &str) -> bool {
        self.at + words.split(' ').count() <= self.end && self.tokens.spells(self.at, words)
    }

    pub(super) fn sees_any(&self, choices: &[&str]) -> bool {
        choices.iter().any(|words| self.sees(words))
    }

    pub(super) fn eat(&mut self, words: &str) -> bool {
        let sees = self.sees(words);
        self.at += if sees { words.split(' ').count() } else { 0 };
        sees
    }

    pub(super) fn eat_any(&mut self, choices: &[&str]) -> bool {
        choices.iter().any(|words| self.eat(words))
    }

    pub(super) fn expect(&mut self, words: &str) -> Result<()> {
        if self.eat(words) { Ok(()) } else { Err(self.unexpected(words)) }
    }

    pub(super) fn finish(&self) -> Result<()> {
        if self.is_done() { Ok(()) } else { Err(self.unexpected("a comma, or the end of the statement")) }
    }

    pub(super) fn unexpected(&self, expected: &str) -> Diagnostic {
        let statement = self.tokens.statements().into_iter().find(|range| range.end >= self.at).unwrap_or(self.range());
        mistakes::syntax_error(self.tokens, statement, self.at, expected)
    }

    /// For what a server may well take.
    pub(super) fn unsupported(&self, context: &str) -> Diagnostic {
        let words = self.tokens.span(self.at..self.end.min(self.at + 2));
        Diagnostic::unsupported(format!("`{} ...`{context}", words.one_line())).at(&words)
    }

    pub(super) fn span(&self) -> Span {
        self.tokens.span(self.range())
    }

    /// The next token without its quotes, whatever it is.
    pub(super) fn word(&mut self) -> String {
        self.at += 1;
        self.tokens.plain_text(self.at - 1).to_owned()
    }

    pub(super) fn name(&mut self) -> Result<String> {
        if self.is_done() || !self.tokens.is_word(self.at) {
            return Err(self.unexpected("a name"));
        }
        if self.tokens.word(self.at.wrapping_sub(1)) != "." {
            mistakes::check_name(&self.tokens.span(self.at..self.at + 1))?;
        }
        Ok(self.word())
    }

    /// A name, perhaps with its schema.
    pub(super) fn path(&mut self) -> Result<String> {
        let mut path = self.name()?;
        while self.eat(".") {
            path = format!("{path}.{}", self.name()?);
        }
        Ok(path)
    }

    pub(super) fn number(&mut self) -> Result<i64> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let number = self.tokens.word(self.at).parse::<i64>().map_err(|_| self.unexpected("a whole number"))?;
        self.at += 1;
        Ok(sign * number)
    }

    /// What stands in the next parentheses.
    pub(super) fn group(&mut self) -> Result<Self> {
        let after = self.tokens.skip_parentheses(self.at);
        if after == self.at || after > self.end {
            return Err(self.unexpected("("));
        }
        Ok(Self::new(self.tokens, std::mem::replace(&mut self.at, after) + 1..after - 1))
    }

    /// All up to the first of `stops` that stands outside parentheses, or else all that is left.
    pub(super) fn until(&mut self, stops: &[&str]) -> Self {
        let (start, mut brackets) = (self.at, 0);
        while !self.is_done()
            && (brackets > 0 || !self.sees_any(stops) || self.tokens.spells(self.at.wrapping_sub(1), "DISTINCT FROM"))
        {
            brackets += i32::from(self.sees("[")) - i32::from(self.sees("]"));
            self.at = self.tokens.skip_parentheses(self.at).max(self.at + 1).min(self.end);
        }
        Self::new(self.tokens, start..self.at)
    }

    /// All that is left, in the parts between its commas.
    pub(super) fn list(&mut self) -> Vec<Self> {
        let mut parts = vec![self.until(&[","])];
        while self.eat(",") {
            parts.push(self.until(&[","]));
        }
        parts
    }

    /// `(a, b)`. In an index, each can have a direction.
    pub(super) fn names(&mut self) -> Result<Vec<String>> {
        let name = |mut part: Self| {
            if part.sees("(") || part.tokens.word(part.at + 1) == "(" {
                return Err(part.unsupported(" in a key"));
            }
            let name = part.name()?;
            part.eat_any(&["ASC", "DESC"]);
            part.finish().map(|()| name)
        };
        self.group()?.list().into_iter().map(name).collect()
    }

    /// The same, or none if no parenthesis comes.
    pub(super) fn optional_names(&mut self) -> Result<Vec<String>> {
        if self.sees("(") && !self.tokens.begins_query(self.at) { self.names() } else { Ok(Vec::new()) }
    }
}
