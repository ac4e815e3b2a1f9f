//! Spark's spellings that sqlparser lacks, turned into those that it has.

use std::ops::Range;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

/// Each token with its bytes in the text. One that was not typed has none, or those of the word that it stands for.
pub(super) type Raw = Vec<(Token, Range<usize>)>;

/// The letters that give a number its type, as in `5L`.
pub(super) const SUFFIXES: [&str; 6] = ["y", "s", "d", "f", "bd", "l"];

pub(super) fn respelt(raw: Raw, text: &str) -> Raw {
    let passes = [
        without_descriptions,
        with_rows_in_parentheses,
        with_from,
        with_plain_overlay,
        with_bare_tables,
        with_view_columns,
        with_offsets_in_parentheses,
    ];
    passes.into_iter().fold(with_digits_in_names(raw, text), |raw, pass| pass(raw))
}

fn keyword(raw: &Raw, at: usize) -> Keyword {
    if let Some((Token::Word(word), _)) = raw.get(at) { word.keyword } else { Keyword::NoKeyword }
}

fn is(raw: &Raw, at: usize, wanted: &Token) -> bool {
    raw.get(at).is_some_and(|(token, _)| token == wanted)
}

fn starts_statement(raw: &Raw, at: usize) -> bool {
    at == 0 || is(raw, at - 1, &Token::SemiColon)
}

/// The place after the parentheses that open at `opener`.
fn after_parentheses(raw: &Raw, opener: usize) -> usize {
    let mut depth = 0;
    let closes = |(token, _): &(Token, _)| {
        depth += i32::from(*token == Token::LParen) - i32::from(*token == Token::RParen);
        depth == 0
    };
    raw[opener..].iter().position(closes).map_or(raw.len(), |length| opener + length + 1)
}

/// `7d_avg` and `t.1st` are names, where sqlparser sees a number and a word.
fn with_digits_in_names(raw: Raw, text: &str) -> Raw {
    let mut tokens = Raw::new();
    for (token, range) in raw {
        let is_word = matches!(&token, Token::Word(word) if word.quote_style.is_none())
            && !SUFFIXES.iter().any(|suffix| suffix.eq_ignore_ascii_case(&text[range.clone()]));
        let number = match &tokens[..] {
            [.., (Token::Word(_), table), (Token::Number(..), number)] if table.end == number.start => {
                Some((number, true))
            }
            [.., (Token::Number(..), number)] => Some((number, false)),
            _ => None,
        };
        let Some((number, qualified)) = number.filter(|(number, _)| is_word && number.end == range.start) else {
            tokens.push((token, range));
            continue;
        };
        let (point, start) = (number.start, number.start + usize::from(qualified));
        if text[start..range.start].bytes().all(|c| c.is_ascii_alphanumeric()) {
            tokens.pop();
            tokens.extend(qualified.then_some((Token::Period, point..start)));
            tokens.push((Token::make_word(&text[start..range.end], None), start..range.end));
        } else {
            tokens.push((token, range));
        }
    }
    tokens
}

/// COMMENT and TBLPROPERTIES in a CREATE statement change no answer.
fn without_descriptions(raw: Raw) -> Raw {
    let (mut tokens, mut in_head, mut at) = (Raw::new(), false, 0);
    while at < raw.len() {
        in_head = match keyword(&raw, at) {
            word if starts_statement(&raw, at) => word == Keyword::CREATE,
            word => in_head && word != Keyword::AS,
        };
        let is_text =
            |(token, _): &&(Token, _)| matches!(token, Token::SingleQuotedString(_) | Token::DoubleQuotedString(_));
        at = match (keyword(&raw, at), raw.get(at + 1)) {
            (Keyword::COMMENT, Some(next)) if in_head && is_text(&next) => {
                at + 1 + raw[at + 1..].iter().take_while(is_text).count()
            }
            (Keyword::TBLPROPERTIES, Some((Token::LParen, _))) if in_head => after_parentheses(&raw, at + 1),
            _ => {
                tokens.push(raw[at].clone());
                at + 1
            }
        };
    }
    tokens
}

/// `FROM VALUES 1, -2` as `FROM VALUES (1), (-2)`.
fn with_rows_in_parentheses(raw: Raw) -> Raw {
    let (mut tokens, mut in_values, mut at) = (Vec::new(), false, 0);
    while at < raw.len() {
        let last = at + usize::from(raw[at].0 == Token::Minus || keyword(&raw, at) == Keyword::DATE);
        let is_literal = keyword(&raw, last) == Keyword::NULL
            || matches!(raw.get(last), Some((Token::Number(..) | Token::SingleQuotedString(_), _)));
        // A word that touches a number is its suffix.
        let ends = || !matches!(raw.get(last + 1), Some((Token::Word(_), next)) if next.start == raw[last].1.end);
        if in_values && is_literal && ends() {
            let (start, end) = (raw[at].1.start, raw[last].1.end);
            tokens.push((Token::LParen, start..start));
            tokens.extend_from_slice(&raw[at..=last]);
            tokens.push((Token::RParen, end..end));
            at = last + 1;
            continue;
        }
        let is_table = starts_statement(&raw, at) || matches!(keyword(&raw, at - 1), Keyword::FROM | Keyword::JOIN);
        in_values = keyword(&raw, at) == Keyword::VALUES && is_table || (in_values && raw[at].0 == Token::Comma);
        tokens.push(raw[at].clone());
        at += 1;
    }
    tokens
}

/// The queries `TABLE t` and `VALUES (1) AS t(a)`, as `FROM t` and `FROM VALUES (1) AS t(a)`.
fn with_from(raw: Raw) -> Raw {
    use Keyword::{ALL, AS, FROM, IN, JOIN, NoKeyword, TABLE, UNION, VALUES};
    let mut tokens = Raw::new();
    for (at, (token, range)) in raw.iter().enumerate() {
        let is_name = |at: usize| matches!(raw.get(at), Some((Token::Word(_), _))) && keyword(&raw, at) == NoKeyword;
        let begins_query = starts_statement(&raw, at)
            || is(&raw, at - 1, &Token::LParen)
            || matches!([at.wrapping_sub(2), at - 1].map(|at| keyword(&raw, at)), [_, AS | UNION] | [UNION, ALL]);
        let has_alias = || {
            let mut end = at;
            while (end == at || is(&raw, end, &Token::Comma)) && is(&raw, end + 1, &Token::LParen) {
                end = after_parentheses(&raw, end + 1);
            }
            end > at && (keyword(&raw, end) == AS || is_name(end))
        };
        let is_column =
            || is(&raw, at - 1, &Token::LParen) && !matches!(keyword(&raw, at.wrapping_sub(2)), FROM | JOIN | IN | AS);
        let from = (Token::make_keyword("FROM"), range.clone());
        match keyword(&raw, at) {
            TABLE if starts_statement(&raw, at) || begins_query && is_name(at + 1) && !is_column() => tokens.push(from),
            VALUES if begins_query && has_alias() => tokens.extend([from, (token.clone(), range.clone())]),
            _ => tokens.push((token.clone(), range.clone())),
        }
    }
    tokens
}

/// sqlparser insists on PLACING after the keyword OVERLAY, and Spark also takes commas.
fn with_plain_overlay(mut raw: Raw) -> Raw {
    let mut open: Vec<(usize, bool)> = Vec::new();
    for at in 0..raw.len() {
        match (&raw[at].0, open.last_mut()) {
            (Token::LParen, _) => open.push((at.saturating_sub(1), false)),
            (Token::Word(word), Some((_, placing))) => *placing |= word.keyword == Keyword::PLACING,
            (Token::RParen, _) => {
                if let Some((name, false)) = open.pop()
                    && let Token::Word(word) = &mut raw[name].0
                    && word.keyword == Keyword::OVERLAY
                {
                    word.keyword = Keyword::NoKeyword;
                }
            }
            _ => {}
        }
    }
    raw
}

/// `FROM (sales) a` as `FROM sales a`.
fn with_bare_tables(raw: Raw) -> Raw {
    let (mut tokens, mut at) = (Raw::new(), 0);
    while at < raw.len() {
        tokens.push(raw[at].clone());
        let is_bare = matches!(keyword(&raw, at), Keyword::FROM | Keyword::JOIN)
            && matches!(raw.get(at + 1..at + 4), Some([(Token::LParen, _), (Token::Word(_), _), (Token::RParen, _)]));
        tokens.extend(is_bare.then(|| raw[at + 2].clone()));
        at += if is_bare { 4 } else { 1 };
    }
    tokens
}

/// sqlparser takes the word after `LATERAL VIEW f(x) t` for a column's name. An empty name keeps ORDER or LIMIT from that.
fn with_view_columns(mut raw: Raw) -> Raw {
    use Keyword::{EXCEPT, INTERSECT, LATERAL, LIMIT, ORDER, OUTER, QUALIFY, UNION, VIEW, WINDOW};
    for at in (0..raw.len()).rev() {
        let opener = at + 3 + usize::from(keyword(&raw, at + 2) == OUTER);
        if [at, at + 1].map(|at| keyword(&raw, at)) == [LATERAL, VIEW] && is(&raw, opener, &Token::LParen) {
            let next = after_parentheses(&raw, opener) + 1;
            if matches!(keyword(&raw, next), ORDER | LIMIT | UNION | EXCEPT | INTERSECT | QUALIFY | WINDOW) {
                let end = raw[next - 1].1.end;
                raw.insert(next, (Token::make_word("", Some('`')), end..end));
            }
        }
    }
    raw
}

/// `RANGE '1' PRECEDING` as `RANGE ('1') PRECEDING`, which sqlparser does not take for an interval.
pub(super) fn with_offsets_in_parentheses(raw: Raw) -> Raw {
    use Keyword::{AND, BETWEEN, FOLLOWING, GROUPS, PRECEDING, RANGE, ROWS};
    let (mut tokens, mut last) = (Raw::new(), None);
    for (at, (token, range)) in raw.iter().enumerate() {
        let end = if is(&raw, at + 1, &Token::DoubleColon) { at + 2 } else { at };
        if matches!(token, Token::SingleQuotedString(_))
            && matches!(keyword(&raw, at.wrapping_sub(1)), ROWS | RANGE | GROUPS | BETWEEN | AND)
            && matches!(keyword(&raw, end + 1), PRECEDING | FOLLOWING)
        {
            tokens.push((Token::LParen, range.start..range.start));
            last = Some(end);
        }
        tokens.push((token.clone(), range.clone()));
        tokens.extend((last == Some(at)).then_some((Token::RParen, range.end..range.end)));
    }
    tokens
}
