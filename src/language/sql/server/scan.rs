//! The tokens of a script or a dump, as sqlparser needs them.

use std::ops::Range;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::words::is_in;
use crate::diagnostic::{DialectName, Language, Span};
use crate::language::lexer::{Lexeme, lexemes_in};
use crate::language::sql::respell::{Raw, with_offsets_in_parentheses};

/// Words of other databases, which here are plain names.
const PLAIN: &str = "start sort cluster distribute connect view sample pivot unpivot minus semi anti global member open output \
    format settings prewhere struct map lambda asof apply glob match_recognize changes try_cast safe_cast prior operator exclude";
const PLAIN_IN_POSTGRES: &str = "match regexp rlike xor div explain convert";
const PLAIN_IN_MYSQL: &str = "returning ilike similar overlaps user array notnull overlay";

/// The text with spaces in place of what is no SQL, and the stretches of rows that follow each `COPY ... FROM stdin;`.
pub(in crate::language::sql) fn blanked(text: &Span) -> (String, Vec<Range<usize>>) {
    let (mut blanks, mut rows) = (Vec::new(), Vec::new());
    if text.dialect == DialectName::MySql {
        // What stands in `/*!80000 ... */` is run.
        for (range, _) in
            lexemes_in(text.text(), Language::Sql, text.dialect).filter(|(_, lexeme)| *lexeme == Lexeme::Comment)
        {
            let comment = &text.text()[range.clone()];
            let Some(inner) = comment.strip_prefix("/*!").filter(|inner| inner.ends_with("*/")) else { continue };
            let version = inner.bytes().take_while(u8::is_ascii_digit).count();
            if version > 5 {
                blanks.push(range)
            } else {
                blanks.extend([range.start..range.start + 3 + version, range.end - 2..range.end])
            }
        }
    }
    let (mut at, mut copying) = (0, None);
    for line in text.text().split_inclusive('\n').filter(|_| text.dialect == DialectName::Postgres) {
        let (end, lower) = (at + line.len(), line.trim().to_ascii_lowercase());
        let is_for_psql = lower
            .strip_prefix('\\')
            .and_then(|rest| rest.split(' ').next())
            .is_some_and(|word| is_in("restrict unrestrict c connect timing", word));
        match copying {
            Some(start) if lower == "\\." => {
                rows.push(start..at);
                blanks.push(start..end);
                copying = None;
            }
            None if lower.starts_with("copy ") && lower.ends_with("from stdin;") => copying = Some(end),
            None if is_for_psql => blanks.push(at..end),
            _ => {}
        }
        at = end;
    }
    let mut bytes = text.text().as_bytes().to_vec();
    blanks.into_iter().for_each(|range| bytes[range].fill(b' '));
    (String::from_utf8_lossy(&bytes).into_owned(), rows)
}

pub(in crate::language::sql) fn respelt(raw: Raw, dialect: DialectName) -> Raw {
    let is_mysql = dialect == DialectName::MySql;
    // For each open parenthesis, the CASEs that are open inside it.
    let (mut tokens, mut cases) = (Raw::new(), vec![0]);
    for (at, (token, range)) in raw.iter().enumerate() {
        let next = raw.get(at + 1).map(|(token, _)| token);
        let before = tokens.last().map(|(token, _)| token);
        let token = match token.clone() {
            Token::DollarQuotedString(text) => Token::SingleQuotedString(text.value),
            Token::EscapedStringLiteral(text)
            | Token::NationalStringLiteral(text)
            | Token::DoubleQuotedString(text) => Token::SingleQuotedString(text),
            Token::StringConcat if is_mysql => Token::make_keyword("OR"),
            Token::Overlap if is_mysql => Token::make_keyword("AND"),
            // The parser knows no such field. The lowering reads it from the text.
            Token::Word(word)
                if is_mysql
                    && word.quote_style.is_none()
                    && word.value.eq_ignore_ascii_case("year_month")
                    && matches!(next, Some(Token::Word(next)) if next.keyword == Keyword::FROM) =>
            {
                Token::Word(sqlparser::tokenizer::Word { keyword: Keyword::YEAR, ..word.clone() })
            }
            Token::Word(word) if is_mysql && word.keyword == Keyword::MOD && next != Some(&Token::LParen) => Token::Mod,
            Token::Word(mut word) => {
                let open = cases.last_mut().filter(|_| before != Some(&Token::Period));
                let is_alias = matches!(before, Some(Token::Word(before)) if before.keyword == Keyword::AS);
                let is_plain = match (word.keyword, open) {
                    (_, None) => true,
                    (Keyword::CASE, Some(open)) if !is_alias => {
                        *open += 1;
                        false
                    }
                    (Keyword::END, Some(open)) => std::mem::replace(open, (*open - 1).max(0)) == 0,
                    (Keyword::TOP, _) => !matches!(next, Some(Token::Number(..))),
                    (Keyword::FULL, _) => is_mysql,
                    _ => {
                        is_in(PLAIN, &word.value)
                            || is_in(dialect.pick("", PLAIN_IN_POSTGRES, PLAIN_IN_MYSQL), &word.value)
                    }
                };
                if is_plain {
                    word.keyword = Keyword::NoKeyword;
                }
                if !is_mysql && word.quote_style.is_none() {
                    word.value.make_ascii_lowercase();
                }
                if !is_mysql {
                    word.value.truncate(word.value.floor_char_boundary(63));
                }
                Token::Word(word)
            }
            token => token,
        };
        match token {
            Token::LParen => cases.push(0),
            Token::RParen if cases.len() > 1 => drop(cases.pop()),
            _ => {}
        }
        tokens.push((token, range.clone()));
    }
    with_offsets_in_parentheses(tokens)
}
