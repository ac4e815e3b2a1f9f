//! Text. Positions count characters, from 1.

use itertools::Itertools;
use sha2::Digest;

use super::{Args, array, bounded_length, number_format, regex, url};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::plan::catalog::TextFunction;
use crate::value::{Fault, Value};

const MAX_COMPARISONS: usize = 100_000_000;

pub(crate) fn apply(function: TextFunction, args: &Args) -> Result<Value, Fault> {
    use TextFunction::*;
    let [text, second, third] = [0, 1, 2].map(|at| move || args.get(at).map_or("", Value::text));
    let int = |at: usize| args[at].int();
    if matches!(function, Trim | LeftTrim | RightTrim | BothTrim | Translate | SubstringIndex | Levenshtein) {
        check_comparisons(text(), second())?;
    }
    Ok(match function {
        Concat if args.result.element().is_some() => {
            bounded_length(args.iter().map(array::weight).sum())?;
            array::list(args.iter().flat_map(Value::list))
        }
        Concat => join(args.iter().map(Value::text), "")?,
        ConcatWs | FormatString | Printf if args[0].is_null() => Value::Null,
        ConcatWs => {
            let parts = args[1..].iter().flat_map(|arg| match arg {
                Value::List(items) => items,
                single => std::slice::from_ref(single),
            });
            join(parts.filter(|part| !part.is_null()).map(Value::text), text())?
        }
        ConcatKnown => join(args.iter().map(Value::text), "")?,
        UpperEach => text().chars().map(|c| c.to_uppercase().exactly_one().unwrap_or(c)).collect::<String>().into(),
        LowerEach => text().chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect::<String>().into(),
        TitleCase => title_case(text())?.into(),
        Stretch if args.get(2).is_some_and(Value::is_negative) => {
            return Err(Diagnostic::new("the length of a substring cannot be negative")
                .help("guard it with greatest(..., 0)")
                .into());
        }
        Stretch => text()[offset(text(), int(1) - 1)
            ..args.get(2).map_or(text().len(), |count| offset(text(), int(1) - 1 + count.int()))]
            .into(),
        Middle if int(1) == 0 || int(1) < -length(text()) => "".into(),
        Middle => substring(text(), int(1), args.get(2).map_or(i64::MAX, Value::int)).into(),
        LeftOrAllBut => substring(text(), 1, if int(1) < 0 { length(text()) + int(1) } else { int(1) }).into(),
        RightOrAllBut if int(1) < 0 => text()[offset(text(), -int(1))..].into(),
        RightOrAllBut | LastCharacters => text()[offset(text(), length(text()) - int(1).max(0))..].into(),
        LeftFill | RightFill if int(1) < 0 => Value::Null,
        LeftFill | RightFill if third().is_empty() && int(1) > length(text()) => "".into(),
        LeftFill | RightFill => apply(if function == LeftFill { LeftPad } else { RightPad }, args)?,
        SplitPlainly if text().is_empty() => Value::List(Vec::new()),
        SplitPlainly if second().is_empty() => Value::List(vec![text().into()]),
        SplitPlainly => Value::List(text().split(second()).map(Value::from).collect()),
        Character => u32::try_from(int(0))
            .ok()
            .filter(|code| *code > 0)
            .and_then(char::from_u32)
            .ok_or_else(|| {
                Diagnostic::new(format!("no character has the code {}", int(0))).help("give a code from 1 up")
            })?
            .to_string()
            .into(),
        Grouped => super::numeric::grouped(args).into(),
        Upper => text().to_uppercase().into(),
        Lower => text().to_lowercase().into(),
        InitCap => text().split(' ').map(capitalise).join(" ").into(),
        Length => length(text()).into(),
        Trim | LeftTrim | RightTrim if args.len() == 2 => trim(function, second(), text()).into(),
        BothTrim if args.len() == 2 => trim(function, text(), second()).into(),
        Trim | LeftTrim | RightTrim | BothTrim => trim(function, text(), " ").into(),
        Substring => substring(text(), int(1), int(2)).into(),
        Left => substring(text(), 1, int(1)).into(),
        Right => substring(text(), -int(1), int(1)).into(),
        LeftPad | RightPad => {
            let missing = bounded_length((int(1) - length(text())).into())?;
            let (kept, padding) =
                (substring(text(), 1, int(1)), third().chars().cycle().take(missing).collect::<String>());
            if function == LeftPad { padding + kept } else { kept.to_owned() + &padding }.into()
        }
        Replace if second().is_empty() => text().into(),
        Replace => join(text().split(second()), third())?,
        Overlay => {
            let replaced = if int(3) < 0 { length(second()) } else { int(3) };
            let (before, after) =
                (substring(text(), 1, int(2) - 1), substring(text(), int(2) + replaced, i32::MAX.into()));
            join([before, second(), after].into_iter(), "")?
        }
        FindInSet => second().split(',').position(|item| item == text()).map_or(0, |at| at as i64 + 1).into(),
        Elt if args[0].is_null() => Value::Null,
        Elt => {
            usize::try_from(int(0)).ok().filter(|at| *at > 0).and_then(|at| args.get(at)).cloned().ok_or_else(|| {
                let error = Diagnostic::new(format!("there is no text number {} among {}", int(0), args.len() - 1));
                Fault::or_null(error.help("they are counted from 1").kind(ErrorKind::NoSuchIndex))
            })?
        }
        ParseUrl => url::part(text(), second(), args.get(2).map(Value::text))?,
        OctetLength => (text().len() as i64).into(),
        Crc32 => crc32fast::hash(text().as_bytes()).into(),
        Translate => {
            let translated =
                |c: char| second().chars().position(|own| own == c).map_or(Some(c), |at| third().chars().nth(at));
            text().chars().filter_map(translated).collect::<String>().into()
        }
        Repeat => {
            bounded_length(text().len() as i128 * i128::from(int(1)))?;
            text().repeat(int(1).max(0) as usize).into()
        }
        Reverse if args.result.element().is_some() => array::list(args[0].list().iter().rev()),
        Reverse => text().chars().rev().collect::<String>().into(),
        Split => regex::split(text(), second(), int(2))?.into(),
        SplitPart => {
            let parts = if second().is_empty() { vec![text()] } else { text().split(second()).collect() };
            array::index(int(2), parts.len())?.map_or("", |at| parts[at]).into()
        }
        SubstringIndex => substring_index(text(), second(), int(2)).into(),
        Instr => locate(second(), text(), 1).into(),
        Locate | Position if args[2].is_null() => 0.into(),
        Locate | Position if args.iter().any(Value::is_null) => Value::Null,
        Locate | Position => locate(text(), second(), int(2)).into(),
        Contains => text().contains(second()).into(),
        StartsWith => text().starts_with(second()).into(),
        EndsWith => text().ends_with(second()).into(),
        Like => regex::like(text(), second(), third())?.into(),
        ILike => regex::like(&text().to_lowercase(), &second().to_lowercase(), third())?.into(),
        RLike => (!regex::extract(text(), second(), 0, 1)?.is_empty()).into(),
        RegexpExtract => regex::extract(text(), second(), int(2), 1)?.pop().unwrap_or("".into()),
        RegexpExtractAll => regex::extract(text(), second(), int(2), usize::MAX)?.into(),
        RegexpReplace if int(3) > length(text()).max(1) => text().into(),
        RegexpReplace => {
            let (before, rest) = text().split_at(offset(text(), int(3) - 1));
            (before.to_owned() + &regex::replace(rest, second(), third())?).into()
        }
        RegexpCount => (regex::extract(text(), second(), 0, usize::MAX)?.len() as i64).into(),
        RegexpSubstr => regex::extract(text(), second(), 0, 1)?.pop().filter(|found| !found.text().is_empty()).into(),
        Levenshtein => (strsim::levenshtein(text(), second()) as i64).into(),
        Space => " ".repeat(bounded_length(int(0).into())?).into(),
        TypeOf => args.ty(0).to_string().into(),
        FormatNumber => number_format::format_number(&args[0], args.ty(0), &args[1])?.into(),
        FormatString | Printf => number_format::printf(args)?.into(),
        Ascii => text().chars().next().map_or(0, u32::from).into(),
        Chr if int(0) < 0 => "".into(),
        Chr => char::from(int(0) as u8).to_string().into(),
        Md5 => hex::encode(md5::Md5::digest(text())).into(),
        Sha2 => match int(1) {
            224 => hex::encode(sha2::Sha224::digest(text())).into(),
            0 | 256 => hex::encode(sha2::Sha256::digest(text())).into(),
            384 => hex::encode(sha2::Sha384::digest(text())).into(),
            512 => hex::encode(sha2::Sha512::digest(text())).into(),
            _ => Value::Null,
        },
    })
}

pub(crate) fn join<'a>(parts: impl Iterator<Item = &'a str>, separator: &str) -> Result<Value, Fault> {
    let mut joined = String::new();
    for (at, part) in parts.enumerate() {
        joined.extend([if at == 0 { "" } else { separator }, part]);
        bounded_length(joined.len() as i128)?;
    }
    Ok(joined.into())
}

/// For the functions that hold each character of one text against each of the other.
fn check_comparisons(a: &str, b: &str) -> Result<(), Fault> {
    if a.len().saturating_mul(b.len()) <= MAX_COMPARISONS {
        return Ok(());
    }
    let error = Diagnostic::unsupported(format!("more than {MAX_COMPARISONS} comparisons of characters in one call"));
    Err(error.help("shorten one of the two texts").into())
}

fn length(text: &str) -> i64 {
    text.chars().count() as i64
}

/// The bytes in the first `count` characters.
fn offset(text: &str, count: i64) -> usize {
    text.char_indices().nth(count.max(0) as usize).map_or(text.len(), |(at, _)| at)
}

fn capitalise(word: &str) -> String {
    let (head, tail) = word.split_at(offset(word, 1));
    // One letter can have a capital of two, as ß has.
    let capital = head.to_uppercase();
    let (first, more) = capital.split_at(offset(&capital, 1));
    format!("{first}{}{}", more.to_lowercase(), tail.to_lowercase())
}

/// Where a word ends beside an apostrophe, a point or a digit depends on how the database was set up.
fn title_case(text: &str) -> Result<String, Fault> {
    let characters: Vec<char> = text.chars().collect();
    let is_open =
        |[a, b, c]: &[char; 3]| c.is_alphabetic() && (b.is_numeric() || (a.is_alphanumeric() && "'’._".contains(*b)));
    if characters.array_windows().any(is_open) {
        return Err(Diagnostic::unsupported(format!(
            "initcap of '{text}', whose words depend on the database's locale provider"
        ))
        .into());
    }
    let words = characters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric());
    Ok(words.map(|word| capitalise(&String::from_iter(word))).collect())
}

fn trim<'a>(function: TextFunction, text: &'a str, unwanted: &str) -> &'a str {
    let is_unwanted = |c: char| unwanted.contains(c);
    match function {
        TextFunction::LeftTrim => text.trim_start_matches(is_unwanted),
        TextFunction::RightTrim => text.trim_end_matches(is_unwanted),
        _ => text.trim_matches(is_unwanted),
    }
}

/// Position 0 is taken as 1. One before the start uses up some of the count.
fn substring(text: &str, position: i64, count: i64) -> &str {
    let start = if position < 0 { length(text) + position } else { (position - 1).max(0) };
    &text[offset(text, start)..offset(text, start.saturating_add(count.max(0)))]
}

/// Occurrences of the delimiter may overlap.
fn substring_index<'a>(text: &'a str, delimiter: &str, count: i64) -> &'a str {
    if count == 0 || delimiter.is_empty() {
        return "";
    }
    let mut places = text.char_indices().map(|(at, _)| at).filter(|at| text[*at..].starts_with(delimiter));
    let skipped = count.unsigned_abs() as usize - 1;
    if count > 0 {
        places.nth(skipped).map_or(text, |at| &text[..at])
    } else {
        places.nth_back(skipped).map_or(text, |at| &text[at + delimiter.len()..])
    }
}

fn locate(part: &str, text: &str, start: i64) -> i64 {
    let from = offset(text, start - 1);
    match text[from..].find(part) {
        Some(_) if start >= 1 && part.is_empty() => 1,
        Some(at) if start >= 1 => length(&text[..from + at]) + 1,
        _ => 0,
    }
}
