//! Syntax errors, and what the parser cannot read although a server can.

use std::ops::Range;

use super::words::{is_in, is_reserved};
use crate::diagnostic::{Diagnostic, DialectName, Result, Span};
use crate::language::sql::mistakes::{common_mistake, foreign, syntax};
use crate::language::sql::tokens::Tokens;

/// By the words that give it away.
const UNREAD: [&str; 15] = [
    "TABLESAMPLE",
    "SYMMETRIC",
    "SOUNDS LIKE",
    "ROWS FROM",
    "SEARCH DEPTH",
    "SEARCH BREADTH",
    "CYCLE",
    "JSON_TABLE",
    ":=",
    "INTO",
    "AT LOCAL",
    "DISTINCTROW",
    "FROM LAST",
    "BY DISTINCT",
    "FROM ONLY",
];

/// MySQL takes these for functions only if the parenthesis follows at once.
const TIGHT: &str = "adddate cast count curdate date_add date_sub extract group_concat max mid min now position std stddev \
    stddev_pop stddev_samp subdate substr substring sum sysdate trim variance var_pop var_samp";

/// Refuses a reserved word that stands as a name.
pub(in crate::language::sql) fn check_name(name: &Span) -> Result<()> {
    let (word, dialect) = (name.text(), name.dialect);
    if !is_reserved(word, dialect) {
        return Ok(());
    }
    let quoted = dialect.pick(String::new(), format!("\"{}\"", word.to_lowercase()), format!("`{word}`"));
    let help = format!("as a name it needs quotes, as in {quoted}; or choose another name");
    let error = syntax(format!("{} is a reserved word in {dialect}", word.to_uppercase()), name, &help);
    // Another word may as well be a keyword in the wrong place.
    let is_alias = name.whole_text()[..name.range().start]
        .split_whitespace()
        .next_back()
        .is_some_and(|word| word.eq_ignore_ascii_case("as"));
    let is_ranking =
        dialect.rules().function(&word.to_lowercase()).is_some_and(|(entry, _)| entry.function.takes_window());
    Err(if is_alias || is_ranking { error.mend(name, quoted) } else { error })
}

/// What the parser would read, and the server does not.
pub(super) fn refuse_misread(tokens: &Tokens, range: Range<usize>) -> Result<()> {
    let is_mysql = tokens.dialect() == DialectName::MySql;
    if let Some(at) = range.clone().find(|at| !is_mysql && tokens.spells(*at, ") OVERLAPS (")) {
        return Err(Diagnostic::unsupported("OVERLAPS")
            .at(&tokens.span(at + 1..at + 2))
            .help("two periods that start before they end overlap if a_start < b_end AND b_start < a_end"));
    }
    for at in range.clone().filter(|_| is_mysql) {
        let both = || tokens.span(at..at + 2);
        if tokens.spells(at, "INTERVAL (") && is_directly_inside(tokens, at + 1..range.end, ",") {
            return Err(Diagnostic::unsupported("the function `interval`")
                .at(&both())
                .help("write the bands with CASE"));
        }
        if tokens.spells(at, "CHAR (") && is_directly_inside(tokens, at + 1..range.end, "USING") {
            return Err(Diagnostic::unsupported("the function `char`")
                .at(&both())
                .help("write the text itself, or use CASE"));
        }
        if tokens.word(at + 1) == "("
            && is_in(TIGHT, tokens.word(at))
            && both().text().len() > tokens.word(at).len() + 1
        {
            let is_table = ["TABLE", "INTO", "EXISTS", "REFERENCES", "KEY", "INDEX", "WITH", "."]
                .iter()
                .any(|word| tokens.spells(at.wrapping_sub(1), word));
            if !is_table {
                let error =
                    Diagnostic::new(format!("MySQL takes no space between {} and its parenthesis", tokens.word(at)));
                return Err(error.at(&both()).help(format!("write {}(", tokens.word(at))));
            }
        }
        if tokens.spells(at, "FULL OUTER JOIN")
            || (tokens.spells(at, "FULL JOIN")
                && tokens.is_word(at.wrapping_sub(2))
                && !["FROM", "JOIN"].iter().any(|word| tokens.spells(at - 2, word)))
        {
            return Err(foreign("FULL JOIN", "write a LEFT JOIN, then UNION, then the same as a RIGHT JOIN", &both()));
        }
    }
    Ok(())
}

/// Whether `word` stands in the parentheses that open the `range`, and in no others inside them.
fn is_directly_inside(tokens: &Tokens, range: Range<usize>, word: &str) -> bool {
    let mut depths = range.scan(0, |depth, at| {
        *depth += i32::from(tokens.word(at) == "(") - i32::from(tokens.word(at) == ")");
        (*depth > 0).then_some((at, *depth))
    });
    depths.any(|(at, depth)| depth == 1 && tokens.spells(at, word))
}

/// Explains why reading stopped at token `at` of the statement in `range`.
pub(in crate::language::sql) fn syntax_error(
    tokens: &Tokens,
    range: Range<usize>,
    at: usize,
    expected: &str,
) -> Diagnostic {
    let (dialect, place) =
        (tokens.dialect(), tokens.span(at.min(range.end.saturating_sub(1))..(at + 1).min(range.end)));
    let near = |words: &str| (at.saturating_sub(2)..at + 2).any(|at| tokens.spells(at, words));
    let is_insert = tokens.spells(range.start, "INSERT");
    if let Some(words) = UNREAD.iter().find(|words| near(words) && !(is_insert && **words == "INTO")) {
        return Diagnostic::unsupported(format!("{words} here")).at(&place);
    }
    let is_mysql = dialect == DialectName::MySql;
    match tokens.word(at) {
        "!" if is_mysql => Diagnostic::unsupported("`!`").at(&place).help("write NOT"),
        "`" | "[" if !is_mysql || tokens.word(at) == "[" => foreign(
            "such quotes for a name",
            dialect.pick("", "write \"name\", in double quotes", "write `name`, in backticks"),
            &place,
        ),
        found if found.starts_with('\'') && tokens.spells(at.wrapping_sub(1), "AS") => {
            let help = "put an alias in double quotes, as in AS \"total sales\"";
            super::super::mistakes::with_quoted_name(
                syntax("single quotes make a text, not a name".to_owned(), &place, help),
                &place,
            )
        }
        _ if is_mysql && near("EXCLUDE") => foreign(
            "EXCLUDE",
            "take the row out yourself, as in sum(x) OVER (...) - x, or end the frame at 1 PRECEDING",
            &place,
        ),
        _ if near("IGNORE NULLS") => ignore_nulls(&place),
        _ if is_mysql && near("FILTER (") => no_filter(&place),
        found if is_mysql && is_compound_unit(found) => Diagnostic::unsupported(format!("the unit {found}"))
            .at(&place)
            .help("use one unit, as in INTERVAL 90 MINUTE"),
        _ if expected.contains("INTERVAL requires") => syntax(
            "this INTERVAL has no unit".to_owned(),
            &place,
            "write INTERVAL 7 DAY, with the unit outside any quotes",
        ),
        _ => common_mistake(tokens, range, at, expected),
    }
}

pub(super) fn ignore_nulls(span: &Span) -> Diagnostic {
    let help = "to carry the last value forwards: number the stretches with count(x) OVER (ORDER BY ...) in a CTE, then take max(x) OVER (PARTITION BY that number)";
    let error = foreign("IGNORE NULLS", help, span);
    if span.dialect == DialectName::MySql { error.without_kind() } else { error }
}

pub(super) fn no_filter(span: &Span) -> Diagnostic {
    foreign("FILTER", "put the condition inside, as in sum(CASE WHEN condition THEN x END)", span)
}

/// Such as HOUR_MINUTE.
fn is_compound_unit(word: &str) -> bool {
    let is_unit = |part: &str| {
        "YEAR MONTH DAY HOUR MINUTE SECOND MICROSECOND".split(' ').any(|unit| unit.eq_ignore_ascii_case(part))
    };
    word.split_once('_').is_some_and(|(first, last)| is_unit(first) && is_unit(last))
}
