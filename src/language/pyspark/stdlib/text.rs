//! The methods of `str`.

use super::format;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::{type_error, value_error};
use crate::language::pyspark::{Arg, Args, Object, limits};

pub(crate) fn method(text: &str, args: &Args) -> Result<Object> {
    let all = |test: fn(char) -> bool| Object::Bool(!text.is_empty() && text.chars().all(test));
    Ok(match args.name.as_str() {
        "split" | "rsplit" => split(text, args)?,
        "splitlines" => {
            args.none()?;
            let ends = ['\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'];
            Object::list(text.replace("\r\n", "\n").split_terminator(ends).map(Object::text))
        }
        name @ ("startswith" | "endswith") => {
            let wanted = args.one("prefix")?;
            let choices = if matches!(wanted.object, Object::Tuple(_)) { wanted.items()? } else { vec![wanted] };
            let choices: Vec<&str> = choices.iter().map(Arg::text).collect::<Result<_>>()?;
            let fits = |part: &str| if name == "endswith" { text.ends_with(part) } else { text.starts_with(part) };
            Object::Bool(choices.into_iter().any(fits))
        }
        name @ ("find" | "index") => match text.find(args.one("sub")?.text()?) {
            Some(at) => Object::count(text[..at].chars().count()),
            None if name == "find" => Object::Int(-1),
            None => return Err(value_error("substring not found")),
        },
        "count" => Object::count(text.matches(args.one("sub")?.text()?).count()),
        "isdigit" | "isdecimal" | "isnumeric" => check_digits(text).map(|()| all(char::is_numeric))?,
        "isalpha" => all(char::is_alphabetic),
        "isalnum" => all(char::is_alphanumeric),
        "isspace" => all(char::is_whitespace),
        "isupper" => Object::Bool(text.chars().any(char::is_uppercase) && !text.chars().any(char::is_lowercase)),
        "islower" => Object::Bool(text.chars().any(char::is_lowercase) && !text.chars().any(char::is_uppercase)),
        _ => Object::text(changed(text, args)?),
    })
}

/// Python has three notions of a digit, which differ on such letters as ² and ½.
pub(super) fn check_digits(text: &str) -> Result<()> {
    let digit = text.chars().find(|letter| letter.is_numeric() && !letter.is_ascii());
    digit.map_or(Ok(()), |digit| Err(Diagnostic::unsupported(format!("the digit {digit} in Python"))))
}

/// The methods that give another string.
fn changed(text: &str, args: &Args) -> Result<String> {
    Ok(match args.name.as_str() {
        "upper" => text.to_uppercase(),
        "lower" => text.to_lowercase(),
        "capitalize" => capitalized(text),
        "title" => text.split_inclusive(|c: char| !c.is_alphabetic()).map(capitalized).collect(),
        name @ ("strip" | "lstrip" | "rstrip") => {
            let letters = args.optional("chars")?;
            let letters = letters.as_ref().map(Arg::text).transpose()?;
            let unwanted = |c: char| letters.map_or(c.is_whitespace(), |letters| letters.contains(c));
            let text = if name == "rstrip" { text } else { text.trim_start_matches(unwanted) };
            if name == "lstrip" { text } else { text.trim_end_matches(unwanted) }.to_owned()
        }
        "removeprefix" => text.strip_prefix(args.one("prefix")?.text()?).unwrap_or(text).to_owned(),
        "removesuffix" => text.strip_suffix(args.one("suffix")?.text()?).unwrap_or(text).to_owned(),
        "replace" => {
            let ([old, new], [count]) = args.bind(["old", "new"], ["count"])?;
            let (old, new) = (old.text()?, new.text()?);
            limits::TEXT_SIZE.check(text.matches(old).count().saturating_mul(new.len()))?;
            text.replacen(old, new, at_most(count)?)
        }
        "join" => {
            let parts = args.one("iterable")?.items()?;
            let parts: Vec<&str> = parts.iter().map(Arg::text).collect::<Result<_>>()?;
            limits::TEXT_SIZE.check(parts.iter().map(|part| part.len() + text.len()).sum())?;
            parts.join(text)
        }
        "format" => format::braces(text, args)?,
        name @ ("ljust" | "rjust" | "center" | "zfill") => {
            let ([width], [fill]) = args.bind(["width"], ["fillchar"])?;
            let (width, fill) = (usize::try_from(width.int()?).unwrap_or(0), fill.as_ref().map_or(Ok(" "), Arg::text)?);
            if fill.chars().count() != 1 {
                return Err(type_error("the fill must be one character").help("give one, such as \"0\""));
            }
            let spare = width.saturating_sub(text.chars().count());
            limits::TEXT_SIZE.check(spare.saturating_mul(fill.len()))?;
            let before = match name {
                "zfill" => {
                    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
                    return Ok(format!("{sign}{}{digits}", "0".repeat(spare)));
                }
                "ljust" => 0,
                "rjust" => spare,
                _ => spare / 2 + (spare & width & 1),
            };
            format!("{}{text}{}", fill.repeat(before), fill.repeat(spare - before))
        }
        _ => return Err(args.unsupported("str")),
    })
}

/// A count for which a negative number, or none, means no limit.
fn at_most(count: Option<Arg>) -> Result<usize> {
    Ok(count.map_or(Ok(-1), |count| count.int())?.try_into().unwrap_or(usize::MAX))
}

fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).collect::<String>() + &letters.as_str().to_lowercase()
}

fn split(text: &str, args: &Args) -> Result<Object> {
    let ([], [separator, most]) = args.bind([], ["sep", "maxsplit"])?;
    let pieces = at_most(most)?.saturating_add(1);
    let parts: Vec<&str> = match separator.as_ref().map(Arg::text).transpose()? {
        Some("") => return Err(value_error("empty separator")),
        Some(separator) if args.name == "split" => text.splitn(pieces, separator).collect(),
        Some(separator) => text.rsplitn(pieces, separator).collect::<Vec<_>>().into_iter().rev().collect(),
        None if pieces == usize::MAX => text.split_whitespace().collect(),
        None => return Err(args.unsupported("str").help("with maxsplit, give the separator too")),
    };
    limits::ITEMS.check(parts.len()).map(|()| Object::list(parts.into_iter().map(Object::text)))
}
