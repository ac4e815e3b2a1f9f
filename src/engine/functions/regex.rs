//! Java's regular expressions, and LIKE patterns.

use std::rc::Rc;

use fancy_regex::Regex;
use itertools::Itertools;

use super::bounded_length;
use super::cache::Cache;
use crate::diagnostic::{Diagnostic, ErrorKind, plural};
use crate::value::{Fault, Value};

type Captures<'a> = fancy_regex::Captures<'a, str>;

const POSIX_CLASSES: [&str; 13] = [
    "Alpha", "Digit", "Alnum", "Upper", "Lower", "Punct", "Space", "Blank", "Cntrl", "Graph", "Print", "XDigit",
    "ASCII",
];

/// Whether all of `text` fits a LIKE pattern. The escape character is a backslash if `escape` is empty.
pub(crate) fn like(text: &str, pattern: &str, escape: &str) -> Result<bool, Fault> {
    let escape = escape.chars().next().unwrap_or('\\');
    let (mut translated, mut chars) = (String::from(r"(?s)\A"), pattern.chars());
    while let Some(c) = chars.next() {
        match c {
            _ if c == escape => {
                let next = chars.next().filter(|next| ['%', '_', escape].contains(next)).ok_or_else(|| {
                    Diagnostic::new(format!("in the pattern '{pattern}', `{escape}` must stand before %, _ or itself"))
                        .help("write it twice to match it; for a regular expression use RLIKE")
                        .kind(ErrorKind::BadLikePattern)
                })?;
                push_literal(&mut translated, next);
            }
            '%' => translated += ".*",
            '_' => translated.push('.'),
            _ => push_literal(&mut translated, c),
        }
    }
    compiled(&(translated + r"\z"))?.is_match(text).map_err(too_hard)
}

/// One group of each of the first `limit` matches.
pub(crate) fn extract(text: &str, pattern: &str, group: i64, limit: usize) -> Result<Vec<Value>, Fault> {
    let found = matches(text, pattern, limit)?;
    found.iter().map(|captures| numbered_group(captures, group).map(Value::from)).collect()
}

pub(crate) fn replace(text: &str, pattern: &str, replacement: &str) -> Result<String, Fault> {
    let (mut result, mut done) = (String::new(), 0);
    for captures in matches(text, pattern, usize::MAX)? {
        let place = place(&captures);
        result += &text[done..place.start.max(done)];
        expand(replacement, &captures, &mut result)?;
        bounded_length(result.len() as i128)?;
        done = place.end;
    }
    Ok(result + &text[done..])
}

/// At most `limit` parts if it is positive, of which the last has all the rest.
pub(crate) fn split(text: &str, pattern: &str, limit: i64) -> Result<Vec<Value>, Fault> {
    let cuts = usize::try_from(limit - 1).unwrap_or(usize::MAX);
    let found = matches(text, pattern, cuts.saturating_add(1))?;
    // An empty match at the start makes no part. Nor does one at the end, if the pattern is empty.
    let places =
        found.iter().map(place).filter(|place| place.end > 0 && !(pattern.is_empty() && place.end == text.len()));
    let (mut parts, mut done) = (Vec::new(), 0);
    for place in places.take(cuts) {
        parts.push(text[done..place.start.max(done)].into());
        done = place.end;
    }
    parts.push(text[done..].into());
    Ok(parts)
}

/// As in Java, an empty match may directly follow another match: `.*` matches `ab` twice.
fn matches<'a>(text: &'a str, pattern: &str, limit: usize) -> Result<Vec<Captures<'a>>, Fault> {
    let (regex, mut found, mut from) = (compiled(pattern)?, Vec::new(), 0);
    while from <= text.len() && found.len() < limit {
        let Some(captures) = regex.captures_from_pos(text, from).map_err(too_hard)? else { break };
        let place = place(&captures);
        let next = text[place.end..].chars().next().map_or(1, char::len_utf8);
        from = place.end + if place.is_empty() { next } else { 0 };
        found.push(captures);
    }
    Ok(found)
}

fn place(captures: &Captures) -> std::ops::Range<usize> {
    captures.get(0).map_or(0..0, |whole| whole.range())
}

fn numbered_group<'a>(captures: &Captures<'a>, group: i64) -> Result<&'a str, Fault> {
    let at = usize::try_from(group).ok().filter(|at| *at < captures.len()).ok_or_else(|| {
        let groups = plural(captures.len() - 1, "group");
        Diagnostic::new(format!("there is no group {group}: the regular expression has {groups}"))
            .help("put the wanted part in parentheses, or ask for group 0, the whole match")
    })?;
    Ok(captures.get(at).map_or("", |group| group.as_str()))
}

/// Fills in `$1` and `${name}`. A backslash makes the next character plain.
fn expand(replacement: &str, captures: &Captures, result: &mut String) -> Result<(), Fault> {
    let invalid = || {
        Diagnostic::new(format!("the replacement '{replacement}' has a stray $ or backslash"))
            .help("$1 is the first group; put a backslash before a $ or a backslash that is meant as text")
            .kind(ErrorKind::BadReplacement)
    };
    let mut chars = replacement.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => result.push(chars.next().ok_or_else(invalid)?),
            '$' if chars.next_if_eq(&'{').is_some() => {
                let name: String = chars.by_ref().take_while(|c| *c != '}').collect();
                *result += captures.name(&name).ok_or_else(invalid)?.as_str();
            }
            '$' => {
                let mut group = chars.next().and_then(|c| c.to_digit(10)).ok_or_else(invalid)?;
                // A further digit belongs to the number only if there is such a group.
                while let Some(longer) = chars.peek().and_then(|c| c.to_digit(10)).map(|digit| group * 10 + digit)
                    && (longer as usize) < captures.len()
                {
                    group = longer;
                    chars.next();
                }
                *result += numbered_group(captures, group.into())?;
            }
            _ => result.push(c),
        }
    }
    Ok(())
}

fn compiled(pattern: &str) -> Result<Rc<Regex>, Fault> {
    thread_local!(static PATTERNS: Cache<Regex> = Cache::default());
    let compile = |pattern: &str| {
        Regex::new(&from_java(pattern)?).map_err(|error| match error {
            fancy_regex::Error::ParseError(_, reason) => invalid(pattern, reason),
            _ => Diagnostic::unsupported(format!("the regular expression '{pattern}'")).into(),
        })
    };
    PATTERNS.with(|patterns| patterns.get(pattern, compile))
}

/// Rewrites what Java reads otherwise: its classes know only ASCII, and `$` allows a last line break.
fn from_java(pattern: &str) -> Result<String, Fault> {
    let flagged = |flag: char| {
        pattern.split("(?").skip(1).any(|rest| rest.chars().take_while(char::is_ascii_alphabetic).contains(&flag))
    };
    let (mut translated, mut chars, mut depth) = (String::new(), pattern.chars(), 0);
    while let Some(c) = chars.next() {
        match c {
            '\\' => chars = translate_escape(chars.as_str(), &mut translated).chars(),
            '$' if depth == 0 && !flagged('m') => translated += r"(?=(?:\r\n|\n|\r)?\z)",
            '.' if depth == 0 && !flagged('s') => translated += r"[^\n\r\x{85}\x{2028}\x{2029}]",
            '{' if depth == 0 && !chars.as_str().starts_with(|c: char| c.is_ascii_digit()) => {
                return Err(invalid(pattern, "a { must begin a count"));
            }
            '[' if depth > 0 && chars.as_str().starts_with(':') => {
                return Err(Diagnostic::unsupported(format!(
                    "[:name:] in '{pattern}', which Spark takes as plain letters"
                ))
                .help(r"write a class such as [a-zA-Z] or \p{Alpha}")
                .into());
            }
            _ => {
                depth = (depth + i32::from(c == '[') - i32::from(c == ']')).max(0);
                translated.push(c);
            }
        }
    }
    Ok(translated)
}

fn invalid(pattern: &str, reason: impl std::fmt::Display) -> Fault {
    Diagnostic::new(format!("'{pattern}' is not a regular expression: {reason}"))
        .help("to match one of . * + ? | ( ) { as text, put it in square brackets, as in [*]")
        .kind(ErrorKind::BadArgument)
        .into()
}

/// Translates what follows a backslash, and gives the rest.
fn translate_escape<'a>(after: &'a str, translated: &mut String) -> &'a str {
    let mut chars = after.chars();
    let (letter, rest) = (chars.next(), chars.as_str());
    let posix =
        rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).filter(|(name, _)| POSIX_CLASSES.contains(name));
    let (class, rest) = match (letter, posix) {
        (Some('d' | 'D'), _) => ("digit", rest),
        (Some('w' | 'W'), _) => ("word", rest),
        (Some('s' | 'S'), _) => ("space", rest),
        (Some('p' | 'P'), Some(posix)) => posix,
        (Some('p' | 'P' | 'x'), None) if let Some(end) = rest.strip_prefix('{').and_then(|_| after.find('}')) => {
            *translated += &format!("\\{}", &after[..=end]);
            return &after[end + 1..];
        }
        (Some('Q'), _) => {
            let (quoted, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
            quoted.chars().for_each(|c| push_literal(translated, c));
            return rest;
        }
        (Some('h'), _) => {
            *translated += r"[\t\p{Zs}]";
            return rest;
        }
        (Some(c), _) if !c.is_ascii_alphanumeric() => {
            push_literal(translated, c);
            return rest;
        }
        _ => {
            translated.push('\\');
            return after;
        }
    };
    let not = if letter.is_some_and(char::is_uppercase) { "^" } else { "" };
    *translated += &format!("[{not}[:{}:]]", class.to_lowercase());
    rest
}

fn push_literal(translated: &mut String, c: char) {
    if c.is_alphanumeric() { translated.push(c) } else { *translated += &format!(r"\x{{{:x}}}", u32::from(c)) }
}

pub(super) fn too_hard(_: fancy_regex::Error) -> Fault {
    Diagnostic::unsupported("a regular expression that backtracks this much").help("simplify the pattern").into()
}
