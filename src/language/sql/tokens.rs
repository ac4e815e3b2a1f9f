//! The tokens of a text, and where each stands.
//!
//! sqlparser's spans leave out much, such as a function's OVER clause. So each token is given its own index as its
//! column, and spans are worked out here, from the tokens and their parentheses.

use std::collections::HashMap;
use std::ops::Range;

use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{self, Location, Token, TokenWithSpan, Tokenizer, Word};

use super::grammar::SparkGrammar;
use super::{literal, mistakes, respell};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Language, Result, Span};
use crate::plan::Exclusion;
use crate::value::{Type, Value};

/// How deep parentheses and subqueries may nest.
const MAX_NESTING: usize = 200;
/// The parser's tree takes some hundred bytes for each token, and ten thousand for each SELECT.
const MAX_TOKENS: usize = 1_000_000;
const MAX_SELECTS: usize = 20_000;

pub(crate) struct Tokens {
    text: Span,
    tokens: Vec<(Token, Range<usize>)>,
    /// For each token, the innermost parenthesis that is open there. A parenthesis is outside itself.
    openers: Vec<Option<usize>>,
    /// For each opening parenthesis, the one that closes it.
    closers: HashMap<usize, usize>,
    /// Interval literals, each of which stands in `tokens` as one number.
    intervals: HashMap<usize, (Value, Type)>,
    /// The bytes of the rows that follow each COPY.
    copied: Vec<Range<usize>>,
}

fn grammar(dialect: DialectName) -> &'static dyn sqlparser::dialect::Dialect {
    dialect.pick::<&dyn sqlparser::dialect::Dialect>(
        &SparkGrammar,
        &sqlparser::dialect::PostgreSqlDialect {},
        &sqlparser::dialect::MySqlDialect {},
    )
}

impl Tokens {
    pub(crate) fn read(text: &Span) -> Result<Self> {
        let text = text.clone().in_language(Language::Sql);
        let is_spark = text.dialect.is_spark();
        // In Spark a carriage return ends a comment, and a backslash carries one on to the next line. Neither change moves a
        // byte, and what stands in quotes is read from the text itself.
        let (lines, copied) = if is_spark {
            (text.text().replace("\\\n", "\\ ").replace('\r', "\n"), Vec::new())
        } else {
            super::server::scan::blanked(&text)
        };
        let raw = scan(&text, &lines)?;
        let selects =
            raw.iter().filter(|(token, _)| matches!(token, Token::Word(word) if word.keyword == Keyword::SELECT));
        for (count, most, what) in
            [(raw.len(), MAX_TOKENS, "words and signs"), (selects.count(), MAX_SELECTS, "SELECTs")]
        {
            if count > most {
                let error = Diagnostic::unsupported(format!("SQL of more than {most} {what}"));
                return Err(error.help("put the data in a file, and load it with --table"));
            }
        }
        let mut read = Self {
            text,
            tokens: Vec::new(),
            openers: Vec::new(),
            closers: HashMap::new(),
            intervals: HashMap::new(),
            copied,
        };
        let raw = if is_spark {
            respell::respelt(raw, read.text.text())
        } else {
            super::server::scan::respelt(raw, read.dialect())
        };
        let mut rest = &raw[..];
        while !rest.is_empty() {
            let (token, length) = match &rest[0].0 {
                _ if is_spark => read.merge(rest)?,
                // MySQL joins texts that stand side by side.
                Token::SingleQuotedString(_) if read.dialect() == DialectName::MySql => {
                    let texts = rest.iter().map_while(|(token, _)| {
                        if let Token::SingleQuotedString(text) = token { Some(text.as_str()) } else { None }
                    });
                    (Token::SingleQuotedString(texts.clone().collect()), texts.count())
                }
                token => (token.clone(), 1),
            };
            read.tokens.push((token, rest[0].1.start..rest[length - 1].1.end));
            rest = &rest[length..];
        }
        let mut open = Vec::new();
        for (at, (token, _)) in read.tokens.iter().enumerate() {
            if *token == Token::RParen {
                read.closers.extend(open.pop().map(|opener| (opener, at)));
            }
            read.openers.push(open.last().copied());
            if *token == Token::LParen {
                open.push(at);
            }
        }
        if is_spark {
            read.read_hive_windows();
        }
        Ok(read)
    }

    pub(crate) fn dialect(&self) -> DialectName {
        self.text.dialect
    }

    /// PostgreSQL's EXCLUDE, if it ends just before the token `end`, with its number of words. The parser does not read it.
    pub(crate) fn exclusion(&self, end: usize) -> Option<(Exclusion, usize)> {
        let all = [Exclusion::NoOthers, Exclusion::CurrentRow, Exclusion::Group, Exclusion::Ties];
        let stands = |exclusion: Exclusion| {
            let words = exclusion.to_string();
            let length = words.split(' ').count();
            let start = end.checked_sub(length + 1)?;
            let follows_bound = ["PRECEDING", "FOLLOWING", "ROW"].iter().any(|word| self.spells(start, word));
            (follows_bound && self.spells(start + 1, &words)).then_some((exclusion, length))
        };
        (self.dialect() == DialectName::Postgres && self.word(end) == ")")
            .then(|| all.into_iter().find_map(stands))
            .flatten()
    }

    /// The tokens in `range` that the parser is not to see: each EXCLUDE, and MySQL's FROM FIRST, which changes nothing.
    fn unparsed(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let excluded = |at: usize| {
            self.spells(at, "EXCLUDE").then(|| (at + 2..=at + 3).find(|end| self.exclusion(*end).is_some())).flatten()
        };
        let is_first = |at: usize| {
            self.dialect() == DialectName::MySql
                && (self.spells(at, "FROM FIRST OVER") || self.spells(at, "FROM FIRST RESPECT"))
        };
        range.filter_map(|at| Some(at..excluded(at).or(is_first(at).then_some(at + 2))?)).collect()
    }

    pub(crate) fn is_word(&self, at: usize) -> bool {
        matches!(self.tokens.get(at), Some((Token::Word(_), _)))
    }

    /// A name or a text without its quotes, and any other token as it was typed.
    pub(crate) fn plain_text(&self, at: usize) -> &str {
        match self.tokens.get(at) {
            Some((Token::Word(Word { value, .. }) | Token::SingleQuotedString(value), _)) => value,
            _ => self.word(at),
        }
    }

    pub(crate) fn starts_line(&self, at: usize) -> bool {
        self.text.text()[self.tokens[at - 1].1.end..self.tokens[at].1.start].contains('\n')
    }

    pub(crate) fn begins_query(&self, at: usize) -> bool {
        let first = (at..).find(|at| self.word(*at) != "(").unwrap_or(at);
        ["SELECT", "WITH", "VALUES"].iter().any(|word| self.spells(first, word))
    }

    /// The rows of the COPY that ends with the token `end`.
    pub(crate) fn rows_after(&self, end: usize) -> Option<Span> {
        let start = self.tokens.get(end)?.1.end;
        let rows = self
            .copied
            .iter()
            .find(|rows| self.text.text().get(start..rows.start).is_some_and(|between| between.trim().is_empty()))?;
        Some(self.text.slice(rows.clone()))
    }

    /// In a window, Spark takes Hive's DISTRIBUTE BY and CLUSTER BY for PARTITION BY, and SORT BY for ORDER BY.
    fn read_hive_windows(&mut self) {
        for at in self.all() {
            let in_window = self.openers[at].is_some_and(|opener| {
                let before = opener.wrapping_sub(1);
                self.spells(before, "OVER") || (self.spells(before, "AS") && self.spells(opener + 2, "BY"))
            });
            let synonyms = [("DISTRIBUTE BY", "PARTITION"), ("CLUSTER BY", "PARTITION"), ("SORT BY", "ORDER")];
            if let Some((_, keyword)) = synonyms.iter().find(|(hive, _)| in_window && self.spells(at, hive)) {
                self.tokens[at].0 = Token::make_keyword(keyword);
            }
        }
    }

    /// The next token as Spark sees it, and how many of sqlparser's it is made of.
    fn merge(&mut self, rest: &[(Token, Range<usize>)]) -> Result<(Token, usize)> {
        let source = |at: usize| rest.get(at).map_or("", |(_, range)| &self.text.text()[range.clone()]);
        let touches = rest.get(1).is_some_and(|(_, next)| next.start == rest[0].1.end);
        let is_string = |at: usize| source(at).starts_with(['\'', '"']);
        let is = |at: usize, words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(source(at)));
        let words = || (1..rest.len()).map(source);
        if is(0, &["interval"])
            && let Some((interval, length)) = literal::interval(words())
        {
            let span = self.text.slice(rest[0].1.start..rest[length].1.end);
            self.intervals.insert(self.tokens.len(), interval.map_err(|error| error.at(&span))?);
            return Ok((Token::Number(String::new(), false), length + 1));
        }
        let is_word = |at: usize| matches!(rest.get(at), Some((Token::Word(_), _)));
        Ok(match &rest[0].0 {
            Token::Number(..) if touches && is(1, &respell::SUFFIXES) => (rest[0].0.clone(), 2),
            _ if touches && is(0, &["r"]) && is_string(1) => {
                (Token::SingleQuotedString(source(1)[1..source(1).len() - 1].to_owned()), 2)
            }
            _ if is_string(0) => {
                let length = (0..).take_while(|at| is_string(*at)).count();
                (Token::SingleQuotedString((0..length).map(|at| literal::unquote(source(at))).collect()), length)
            }
            Token::DoubleEq => (Token::Eq, 1),
            Token::ExclamationMark if touches && is(1, &[">"]) => (Token::LtEq, 2),
            Token::ExclamationMark if touches && is(1, &["<"]) => (Token::GtEq, 2),
            Token::Word(word) if word.quote_style.is_none() && !word.value.is_ascii() => {
                return Err(Diagnostic::new(format!("the name {} needs backticks", word.value))
                    .at(&self.text.slice(rest[0].1.clone()))
                    .label("without them Spark takes only the letters A to Z, digits and _")
                    .help(format!("write `{}`", word.value))
                    .kind(ErrorKind::UnquotedName));
            }
            // Spark's grammar takes `w - t` for a window's name with a hyphen in it.
            _ if is(0, &["over"])
                && is_word(1)
                && is(2, &["-"])
                && is_word(3)
                && !source(4).starts_with(char::is_numeric)
                && !is(4, &["("])
                && !is_string(4) =>
            {
                return Err(Diagnostic::new(format!("Spark reads {} - {} as one name", source(1), source(3)))
                    .at(&self.text.slice(rest[1].1.start..rest[3].1.end))
                    .help(format!("put the call in parentheses, as in (... OVER {}) - {}", source(1), source(3)))
                    .kind(ErrorKind::UnquotedName));
            }
            _ if is(0, &["timestamp_ltz"]) && is_string(1) => (Token::make_keyword("TIMESTAMP"), 1),
            Token::Word(word) if is_plain_name(source(0), source(1)) => {
                (Token::Word(Word { keyword: Keyword::NoKeyword, ..word.clone() }), 1)
            }
            token => (token.clone(), 1),
        })
    }

    /// Runs `rule`, which must use up the tokens in `range`.
    pub(crate) fn parse<T>(
        &self,
        range: Range<usize>,
        rule: impl FnOnce(&mut Parser<'static>) -> Result<T, ParserError>,
    ) -> Result<T> {
        self.parse_without(range, 0..0, rule)
    }

    /// The same, for tokens among which the caller has read some itself.
    pub(crate) fn parse_without<T>(
        &self,
        range: Range<usize>,
        skipped: Range<usize>,
        rule: impl FnOnce(&mut Parser<'static>) -> Result<T, ParserError>,
    ) -> Result<T> {
        let numbered = |at: usize| {
            let place = Location::new(1, at as u64 + 1);
            TokenWithSpan::new(self.tokens[at].0.clone(), tokenizer::Span::new(place, place))
        };
        let unparsed = if self.dialect().is_spark() { Vec::new() } else { self.unparsed(range.clone()) };
        let is_read = |at: &usize| !skipped.contains(at) && !unparsed.iter().any(|range| range.contains(at));
        let mut parser = Parser::new(grammar(self.dialect()))
            .with_recursion_limit(MAX_NESTING)
            .with_tokens_with_locations(range.clone().filter(is_read).map(numbered).collect());
        let parsed = rule(&mut parser).and_then(|parsed| match parser.peek_token() {
            end if end.token == Token::EOF => Ok(parsed),
            extra => parser.expected("the end of the statement", extra),
        });
        parsed.map_err(|error| match error {
            ParserError::RecursionLimitExceeded => {
                Diagnostic::unsupported(format!("SQL that is nested more than {MAX_NESTING} levels deep"))
                    .at(&self.span(range.start..range.start + 1))
                    .help("give the inner parts names, as CTEs")
            }
            ParserError::ParserError(message) | ParserError::TokenizerError(message) => {
                let (message, column) = message.rsplit_once(" at Line: 1, Column: ").unwrap_or((&message, ""));
                let at = column.parse::<usize>().map_or(range.end, |column| column.saturating_sub(1));
                let expected =
                    message.strip_prefix("Expected: ").and_then(|rest| rest.split(", found").next()).unwrap_or(message);
                if self.dialect().is_spark() {
                    mistakes::syntax_error(self, range, at, expected)
                } else {
                    super::server::mistakes::syntax_error(self, range, at, expected)
                }
            }
        })
    }

    pub(crate) fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// The stretches between semicolons that are not empty.
    pub(crate) fn statements(&self) -> Vec<Range<usize>> {
        let ends = self.all().filter(|at| self.tokens[*at].0 == Token::SemiColon).chain([self.tokens.len()]);
        let ranges =
            ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end)).filter(|range| !range.is_empty());
        if self.dialect().is_spark() {
            ranges.collect()
        } else {
            ranges.flat_map(|range| self.split_at_lines(range)).collect()
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        let Some(last) = self.statements().pop() else { return true };
        last.end < self.tokens.len() || (self.unclosed(last.clone()).is_none() && !self.begins_statement(last.start))
    }

    pub(crate) fn begins_statement(&self, at: usize) -> bool {
        super::starts_statement(self.word((at..).find(|at| self.word(*at) != "(").unwrap_or(at)))
    }

    pub(crate) fn unclosed(&self, range: Range<usize>) -> Option<usize> {
        range.rev().find(|at| self.word(*at) == "(" && !self.closers.contains_key(at))
    }

    /// The token's text as it was typed. Past the end it is empty.
    pub(crate) fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |(_, range)| &self.text.text()[range.clone()])
    }

    /// Whether these words stand at `at`, in any letter case.
    pub(crate) fn spells(&self, at: usize, words: &str) -> bool {
        words
            .split(' ')
            .enumerate()
            .all(|(offset, word)| self.word(at.saturating_add(offset)).eq_ignore_ascii_case(word))
    }

    /// Where `words` stand in `range`, outside any inner parentheses.
    pub(crate) fn find(&self, range: Range<usize>, words: &str) -> Option<usize> {
        let level = self.openers.get(range.start).copied().flatten();
        range.into_iter().find(|at| self.spells(*at, words) && self.openers[*at] == level)
    }

    /// Whether the token is a name, or the AS before one, in a list such as `SELECT (1 AS a, 2 b)`.
    pub(crate) fn is_in_row_of_values(&self, at: usize) -> bool {
        let Some(opener) = self.openers.get(at).copied().flatten() else { return false };
        let stands_alone =
            ["SELECT", ",", "(", "=", "<", ">"].iter().any(|word| self.spells(opener.wrapping_sub(1), word));
        let name = at + usize::from(self.spells(at, "AS"));
        stands_alone
            && matches!(self.tokens.get(name), Some((Token::Word(_), _)))
            && [",", ")"].contains(&self.word(name + 1))
            && !self.begins_statement(opener + 1)
            && self.find(opener + 1..self.skip_parentheses(opener), ",").is_some()
    }

    /// Each `:name` and `?`, with its bytes in the text.
    pub(crate) fn markers(&self) -> Vec<Range<usize>> {
        let is_name = |at: usize| matches!(self.tokens.get(at), Some((Token::Word(_), _)));
        // After a name, a colon leads to a field's type or into a VARIANT.
        let follows_name =
            |at: usize| at > 0 && is_name(at - 1) && self.tokens[at - 1].1.end == self.tokens[at].1.start;
        let marker = |at: usize| match self.word(at) {
            "?" => Some(self.tokens[at].1.clone()),
            ":" if is_name(at + 1) && !follows_name(at) => Some(self.tokens[at].1.start..self.tokens[at + 1].1.end),
            _ => None,
        };
        self.all().filter_map(marker).collect()
    }

    pub(crate) fn interval(&self, at: usize) -> Option<&(Value, Type)> {
        self.intervals.get(&at)
    }

    pub(crate) fn span(&self, range: Range<usize>) -> Span {
        let last = range.end.min(self.tokens.len()).checked_sub(1).map_or(0, |last| self.tokens[last].1.end);
        self.text.slice(self.tokens.get(range.start).map_or(last, |(_, first)| first.start)..last)
    }

    /// The index of the token that sqlparser places at `place`.
    pub(crate) fn index(&self, place: tokenizer::Span) -> usize {
        (place.start.column as usize).saturating_sub(1)
    }

    pub(crate) fn token(&self, place: tokenizer::Span) -> Span {
        self.span(self.index(place)..self.index(place) + 1)
    }

    /// The tokens that `span` covers.
    pub(crate) fn range(&self, span: &Span) -> Range<usize> {
        let before =
            |offset: usize| self.tokens.partition_point(|(_, range)| self.text.range().start + range.start < offset);
        before(span.range().start)..before(span.range().end)
    }

    /// `span` with some more tokens on either side.
    pub(crate) fn widen(&self, span: &Span, before: usize, after: usize) -> Span {
        let range = self.range(span);
        self.span(range.start.saturating_sub(before)..range.end + after)
    }

    /// One past the parenthesis that closes the one at `opener`, or `opener` itself if none opens there.
    pub(crate) fn skip_parentheses(&self, opener: usize) -> usize {
        self.closers.get(&opener).map_or(opener, |closer| closer + 1)
    }

    /// The parentheses around `inner`, with so many tokens `before` them, such as a function's name.
    pub(crate) fn enclosing(&self, inner: &Span, before: usize) -> Span {
        match self.openers.get(self.range(inner).start).copied().flatten() {
            Some(opener) => self.span(opener.saturating_sub(before)..self.skip_parentheses(opener)),
            None => inner.clone(),
        }
    }
}

/// Whether a word that sqlparser would take for syntax is a name to Spark, as in `SELECT a member FROM t`.
fn is_plain_name(word: &str, next: &str) -> bool {
    let is_next = |wanted: &str| next.eq_ignore_ascii_case(wanted);
    match word.to_lowercase().as_str() {
        "member" | "match" | "operator" | "overlaps" | "glob" | "xor" | "returning" | "prewhere" => true,
        "cluster" | "sort" | "distribute" | "connect" => !is_next("by"),
        "similar" => !is_next("to"),
        "filter" => !is_next("("),
        "over" => is_next(",") || is_next("from"),
        "global" => !is_next("temp") && !is_next("temporary"),
        "struct" => !is_next("(") && !is_next("<") && !is_next("<>"),
        "top" => !next.starts_with(|c: char| c.is_ascii_digit() || c == '('),
        _ => false,
    }
}

/// sqlparser's tokens without white space and comments, each with its bytes in the text.
fn scan(text: &Span, lines: &str) -> Result<Vec<(Token, Range<usize>)>> {
    let mut characters = lines.char_indices().peekable();
    let mut place = Location::new(1, 1);
    // The places are asked for in order, so one pass over the text finds them all.
    let mut offset = |wanted: Location| {
        while let Some((_, c)) = characters.next_if(|_| place < wanted) {
            place =
                if c == '\n' { Location::new(place.line + 1, 1) } else { Location::new(place.line, place.column + 1) };
        }
        characters.peek().map_or(text.text().len(), |(offset, _)| *offset)
    };
    match Tokenizer::new(grammar(text.dialect), lines).with_unescape(true).tokenize_with_location() {
        Ok(tokens) => {
            let words = tokens.into_iter().filter(|token| !matches!(token.token, Token::Whitespace(_)));
            Ok(words.map(|token| (token.token, offset(token.span.start)..offset(token.span.end))).collect())
        }
        Err(error) => {
            let at = offset(error.location);
            // A comment that is never closed is found only at the end of the text.
            let (kind, message) = match lines[at..].trim_start_matches(['r', 'R']).chars().next() {
                Some('\'' | '"' | '`') => (ErrorKind::UnclosedQuote, "a quote or a comment is never closed"),
                None => (ErrorKind::UnclosedComment, "a quote or a comment is never closed"),
                Some(_) => (ErrorKind::Syntax, error.message.as_str()),
            };
            let error = Diagnostic::new(message).at(&text.slice(at..at + 1));
            Err(error
                .help(format!("close it. Inside a text, write a quote as {}", text.dialect.pick("\\'", "''", "''")))
                .kind(kind))
        }
    }
}
