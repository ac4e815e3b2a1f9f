//! Syntax errors, and the syntax of other databases with Spark's way to say the same.

use std::ops::Range;

use super::tokens::Tokens;
use crate::diagnostic::{Diagnostic, Span};

/// Another database's `construct`.
pub(crate) fn foreign(construct: &str, help: &str, span: &Span) -> Diagnostic {
    Diagnostic::new(format!("Spark has no {construct}")).at(span).help(help).class("PARSE_SYNTAX_ERROR")
}

pub(crate) const USE_LIMIT: &str = "end the query with LIMIT, as in ORDER BY amount DESC LIMIT 3";

/// Spark's own syntax that the parser cannot read, by the words that give it away.
const UNREAD: &[(&str, &str)] = &[
    ("TABLESAMPLE", "TABLESAMPLE"),
    ("TRANSFORM ( * ) USING", "SELECT TRANSFORM"),
    ("LIKE ALL", "LIKE ALL"),
    ("LIKE SOME", "LIKE SOME"),
    ("$ {", "variables in SQL"),
    ("PARTITIONED BY", "this form of PARTITIONED BY"),
    ("CLUSTERED BY", "CLUSTERED BY"),
    ("MAX RECURSION LEVEL", "MAX RECURSION LEVEL"),
    ("IDENTIFIER (", "the IDENTIFIER clause"),
];

/// Explains why the parser stopped at token `at` of the statement in `range`.
pub(crate) fn syntax_error(tokens: &Tokens, range: Range<usize>, at: usize, message: &str) -> Diagnostic {
    let place = |at: usize| tokens.span(at.min(range.end.saturating_sub(1))..(at + 1).min(range.end));
    let anywhere = |words: &str| range.clone().find(|at| tokens.spells(*at, words));
    if let Some((at, construct)) = UNREAD.iter().find_map(|(words, construct)| Some((anywhere(words)?, construct))) {
        return Diagnostic::unsupported(construct).at(&place(at));
    }
    if let Some(values) =
        range.clone().find(|at| tokens.spells(*at, "VALUES") && !["(", ""].contains(&tokens.word(at + 1)))
        && at.abs_diff(values) < 3
    {
        return Diagnostic::unsupported("VALUES without parentheses")
            .at(&place(values + 1))
            .help("write VALUES (1), (2), (3)");
    }
    if tokens.spells(at, "EXCLUDE") {
        let help = match tokens.word(at.wrapping_sub(1)) {
            "*" => "write * EXCEPT (column)",
            _ => "take the row out yourself, as in sum(x) OVER (...) - x, or end the frame at 1 PRECEDING",
        };
        return foreign("EXCLUDE", help, &place(at));
    }
    let (found, before) = (if at < range.end { tokens.word(at) } else { "" }, tokens.word(at.wrapping_sub(1)));
    let expected = message.strip_prefix("Expected: ").and_then(|rest| rest.split(", found").next()).unwrap_or(message);
    let is = |word: &str, words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let help = if found.starts_with(['"', '\'', '[']) && is(before, &["AS"]) {
        "quote a name with backticks, as in AS `total sales`; quotes make a text".to_owned()
    } else if let Some(comma) = range.clone().find(|at| {
        tokens.word(*at) == "," && is(tokens.word(at + 1), &["FROM", ")", "ORDER", "ROWS", "RANGE", "SELECT"])
    }) {
        return syntax(
            format!("there is a comma too many before `{}`", tokens.word(comma + 1)),
            &place(comma),
            "remove it",
        );
    } else if let Some(opener) = tokens.unclosed(range.clone()) {
        return syntax("this parenthesis is never closed".to_owned(), &place(opener), "add the `)` that is missing");
    } else if is(found, &["BY"]) && expected.contains("ROWS") {
        let help = "a window has PARTITION BY, which does for it what GROUP BY does for a query, and ORDER BY";
        return syntax(format!("a window has no `{before} BY`"), &place(at.saturating_sub(1)), help);
    } else if is(found, &["PARTITION"]) || is(before, &["PARTITION", "ORDER", "OVER"]) || is(found, &["BY"]) {
        "a window reads OVER (PARTITION BY ... ORDER BY ... ROWS BETWEEN ... AND ...), in that order".to_owned()
    } else if expected.contains("PRECEDING") || expected.contains("ROWS") {
        "a frame reads ROWS BETWEEN 2 PRECEDING AND CURRENT ROW, and comes after ORDER BY".to_owned()
    } else if super::starts_statement(found) && expected.contains("end of") {
        "end each statement with `;`".to_owned()
    } else if is(found, &["WHERE", "GROUP", "HAVING", "QUALIFY", "WINDOW", "ORDER"]) {
        "the clauses come in this order: SELECT, FROM, WHERE, GROUP BY, HAVING, WINDOW, QUALIFY, ORDER BY, LIMIT"
            .to_owned()
    } else {
        "look just before this place for a missing comma, parenthesis or keyword".to_owned()
    };
    let headline =
        if found.is_empty() { "the text ends too soon".to_owned() } else { format!("syntax error at `{found}`") };
    syntax(headline, &place(at), &help).label(format!("expected {expected}"))
}

fn syntax(message: String, span: &Span, help: &str) -> Diagnostic {
    Diagnostic::new(message).at(span).help(help).class("PARSE_SYNTAX_ERROR")
}
