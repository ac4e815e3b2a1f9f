//! Finds and matches texts under their collation, and by the regular expressions of PostgreSQL and MySQL.

use std::rc::Rc;

use fancy_regex::Regex;
use itertools::Itertools;

use super::cache::Cache;
use super::regex::too_hard;
use super::{Args, bounded_length};
use crate::diagnostic::Diagnostic;
use crate::plan::catalog::SearchFunction;
use crate::value::{Collation, Fault, Notation, Value, order};

pub(super) fn apply(function: SearchFunction, args: &Args) -> Result<Value, Fault> {
    use SearchFunction::*;
    let text = |at: usize| args[at].text();
    let collations = args.call.args.iter().take(2).filter_map(|arg| arg.ty.collation());
    let collation = Collation { pads: false, ..collations.reduce(Collation::beside).unwrap_or(Collation::BYTES) };
    let same = |a: char, b: char| match () {
        () if a == b || !collation.ignores_case() => a == b,
        () if a.is_ascii() && b.is_ascii() => a.eq_ignore_ascii_case(&b),
        () => collation.key(a.encode_utf8(&mut [0; 4])) == collation.key(b.encode_utf8(&mut [0; 4])),
    };
    let regex = |flags: &str| compiled(text(1), flags, collation.ignores_case(), args.call.casting.notation);
    let place = |found: Option<usize>| Value::from(found.map_or(0, |at| at as i64 + 1));
    Ok(match function {
        Like => like(text(0), text(1), text(2), same)?.into(),
        ILike => like(&text(0).to_lowercase(), &text(1).to_lowercase(), text(2), same)?.into(),
        Matches => regex(text(2))?.is_match(text(0)).map_err(too_hard)?.into(),
        ReplaceFirst | ReplaceAll => {
            let flags = args.get(3).map_or("g", Value::text);
            let (regex, marker) = (regex(&flags.replace('g', ""))?, if function == ReplaceAll { '$' } else { '\\' });
            refuse_rival_branches(args)?;
            let (mut result, mut done) = (String::new(), 0);
            for found in regex.captures_iter(text(0)).take(if flags.contains('g') { usize::MAX } else { 1 }) {
                let found = found.map_err(too_hard)?;
                let whole = found.get(0).map_or(done..done, |whole| whole.range());
                result += &text(0)[done..whole.start.max(done)];
                result += &filled(text(2), marker, |group| found.get(group).map_or("", |group| group.as_str()));
                done = bounded_length(result.len() as i128).map(|_| whole.end)?;
            }
            (result + &text(0)[done..]).into()
        }
        FirstMatch | FirstGroup => {
            refuse_rival_branches(args)?;
            let found = regex("")?.captures(text(0)).map_err(too_hard)?;
            found
                .and_then(|found| {
                    found.get(usize::from(function == FirstGroup && found.len() > 1)).map(|part| part.as_str())
                })
                .into()
        }
        Locate => {
            let (part, whole) = (text(0), text(1));
            bounded_length(part.len() as i128 * whole.len() as i128 / 100)?;
            let start = usize::try_from(args.get(2).map_or(1, Value::int).saturating_sub(1)).unwrap_or(usize::MAX);
            // MySQL compares stretches of as many bytes, so `e` does not find `é`, and `ss` finds `ß`.
            let is_it = |own: &str| match () {
                () if !collation.ignores_case() => own == part,
                () if own.is_ascii() && part.is_ascii() => own.eq_ignore_ascii_case(part),
                () => collation.key(own) == collation.key(part),
            };
            let mut starts = whole.char_indices().map(|(byte, _)| byte).chain([whole.len()]).enumerate().skip(start);
            place(starts.find(|(_, byte)| whole.get(*byte..byte + part.len()).is_some_and(is_it)).map(|(at, _)| at))
        }
        FindInSet if text(1).is_empty() => 0.into(),
        FindInSet => place(text(1).split(',').position(|item| collation.key(item) == collation.key(text(0)))),
        Field => {
            place(args[1..].iter().position(|value| !value.is_null() && order::equal(value, &args[0], args.ty(0))))
        }
        Compare => (order::compare(&args[0], &args[1], args.ty(0)) as i64).into(),
    })
}

fn like(text: &str, pattern: &str, escape: &str, same: impl Fn(char, char) -> bool) -> Result<bool, Fault> {
    enum Part {
        AnyText,
        AnyCharacter,
        Character(char),
    }
    bounded_length(text.len() as i128 * pattern.len() as i128 / 100)?;
    let (mut parts, mut characters) = (Vec::new(), pattern.chars());
    while let Some(c) = characters.next() {
        parts.push(match c {
            _ if escape.starts_with(c) => Part::Character(
                characters
                    .next()
                    .ok_or_else(|| Diagnostic::unsupported("a pattern that ends in its escape character"))?,
            ),
            '%' => Part::AnyText,
            '_' => Part::AnyCharacter,
            _ => Part::Character(c),
        });
    }
    // After a mismatch, the last % takes one more character.
    let text: Vec<char> = text.chars().collect();
    let (mut at, mut part, mut retry) = (0, 0, None);
    while at < text.len() {
        match (parts.get(part), retry) {
            (Some(Part::AnyText), _) => (part, retry) = (part + 1, Some((at, part + 1))),
            (Some(Part::AnyCharacter), _) => (at, part) = (at + 1, part + 1),
            (Some(Part::Character(c)), _) if same(*c, text[at]) => (at, part) = (at + 1, part + 1),
            (_, Some((start, after))) => (at, part, retry) = (start + 1, after, Some((start + 1, after))),
            (_, None) => return Ok(false),
        }
    }
    Ok(parts[part..].iter().all(|part| matches!(part, Part::AnyText)))
}

fn compiled(pattern: &str, flags: &str, ignores_case: bool, notation: Notation) -> Result<Rc<Regex>, Fault> {
    thread_local!(static PATTERNS: Cache<Regex> = Cache::default());
    let unsupported =
        || Fault::from(Diagnostic::unsupported(format!("the regular expression '{pattern}' with the flags '{flags}'")));
    let is_posix = notation == Notation::Postgres;
    if flags.contains(|c| !"ic".contains(c)) || (is_posix && pattern.contains(r"\b")) || pattern.contains("[[:<") {
        return Err(unsupported());
    }
    let case = if flags.chars().last().map_or(ignores_case, |flag| flag == 'i') { "(?i)" } else { "" };
    let translated = match is_posix {
        true => pattern
            .split(r"\\")
            .map(|part| part.replace(r"\y", r"\b").replace(r"\m", r"\b(?=\w)").replace(r"\M", r"\b(?!\w)"))
            .join(r"\\"),
        false => pattern.to_owned(),
    };
    let translated = format!("{case}{}{translated}", if is_posix { "(?s)" } else { "" });
    PATTERNS.with(|patterns| patterns.get(&translated, |translated| Regex::new(translated).map_err(|_| unsupported())))
}

/// Of two branches that both match, PostgreSQL takes the longer, and others the first.
fn refuse_rival_branches(args: &Args) -> Result<(), Fault> {
    let pattern = args[1].text();
    let mut branches = pattern.split(['|', '(', ')']).filter(|branch| !branch.is_empty());
    let has_rivals = pattern.contains('|')
        && branches.clone().array_combinations().any(|[a, b]| b.starts_with(a))
        && branches.next().is_some();
    if has_rivals && args.call.casting.notation == Notation::Postgres {
        return Err(Diagnostic::unsupported("a branch of a regular expression that starts a later one")
            .help("put the longer first")
            .into());
    }
    Ok(())
}

/// The replacement, with a group for each `marker` and digit.
fn filled<'t>(replacement: &str, marker: char, group: impl Fn(usize) -> &'t str) -> String {
    let (mut text, mut characters) = (String::new(), replacement.chars().peekable());
    while let Some(c) = characters.next() {
        let is_wanted = |next: &char| {
            (c == marker && (next.is_ascii_digit() || (c == '\\' && *next == '&')))
                || (c == '\\' && (marker == '$' || *next == c))
        };
        match characters.next_if(is_wanted) {
            Some(next) if c == marker && next != c => text += group(next.to_digit(10).unwrap_or(0) as usize),
            next => text.push(next.unwrap_or(c)),
        }
    }
    text
}
