//! Literals as Spark reads them: numbers with their suffixes, strings with their escapes, and intervals.

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::value::{Type, Unit, Value, cast, decimal, interval};

/// `12`, `-12L`, `1.50`, `1e3`, `2.5D`.
pub(crate) fn number(text: &str) -> Result<(Value, Type)> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let exact = || decimal::parse(digits).as_ref().and_then(decimal::literal_type);
    let ty = match text[digits.len()..].to_uppercase().as_str() {
        "Y" => Some(Type::TinyInt),
        "S" => Some(Type::SmallInt),
        "L" => Some(Type::BigInt),
        "F" => Some(Type::Float),
        "D" => Some(Type::Double),
        "BD" => exact(),
        _ if digits.contains(['e', 'E']) => Some(Type::Double),
        _ if digits.parse::<i32>().is_ok() => Some(Type::Int),
        _ if digits.parse::<i64>().is_ok() => Some(Type::BigInt),
        _ => exact(),
    };
    let is_decimal = ty.is_none() && digits == text;
    let value = ty.and_then(|ty| Some((cast::cast(&digits.into(), &Type::String, &ty).ok()?, ty)));
    value.filter(|(value, _)| value.is_finite()).ok_or_else(|| {
        Diagnostic::new(format!("{text} does not fit its type"))
            .help("write it as a DOUBLE, such as 1.5E40")
            .kind(if is_decimal { ErrorKind::PrecisionTooLarge } else { ErrorKind::NumberOutOfRange })
    })
}

/// `DATE '2026-01-31'` and its kin.
pub(crate) fn typed(text: &str, ty: &Type) -> Result<Value> {
    cast::cast(&text.into(), &Type::String, ty).map_err(|fault| {
        let example = if *ty == Type::Date { "2026-01-31" } else { "2026-01-31 09:30:00" };
        let error = Diagnostic::new(format!("'{text}' is not a {}", ty.sql()))
            .help(format!("write it as {} '{example}'", ty.sql()));
        if fault.error.unsupported { fault.error } else { error.kind(ErrorKind::BadTypedLiteral) }
    })
}

/// The text between a string's quotes, with its escapes undone.
pub(crate) fn unquote(quoted: &str) -> String {
    let mut characters = quoted.chars();
    let quote = characters.next();
    characters.next_back();
    let mut text = String::new();
    while let Some(c) = characters.next() {
        if c != '\\' {
            text.push(c);
            if Some(c) == quote {
                characters.next();
            }
            continue;
        }
        let rest = characters.as_str();
        let coded = |digits: Option<&str>, radix| char::from_u32(u32::from_str_radix(digits?, radix).ok()?);
        let unicode = coded(rest.strip_prefix('u').and_then(|rest| rest.get(..4)), 16).map(|c| (c, 5));
        let octal = coded(rest.get(..3).filter(|digits| digits.starts_with(['0', '1'])), 8).map(|c| (c, 3));
        if let Some((c, length)) = unicode.or(octal) {
            text.push(c);
            characters = rest[length..].chars();
            continue;
        }
        match characters.next() {
            // LIKE needs these two to keep their backslash.
            Some(c @ ('%' | '_')) => text.extend(['\\', c]),
            Some(c) => text.push(
                [('n', '\n'), ('t', '\t'), ('r', '\r'), ('0', '\0'), ('b', '\u{8}'), ('Z', '\u{1a}')]
                    .iter()
                    .find(|(code, _)| *code == c)
                    .map_or(c, |(_, c)| *c),
            ),
            None => {}
        }
    }
    text
}

/// The interval that `words` spell after INTERVAL, and how many of them it takes. None if they spell none.
pub(crate) fn interval<'a>(words: impl Iterator<Item = &'a str>) -> Option<(Result<(Value, Type)>, usize)> {
    let words: Vec<&str> = words.take(32).collect();
    let unit = |at: usize| words.get(at).and_then(|word| Unit::named(word)).map(|(unit, _)| unit);
    let (mut pairs, mut at) = (Vec::new(), 0);
    loop {
        let signed = usize::from(matches!(words.get(at), Some(&("-" | "+"))));
        let count = match words.get(at + signed) {
            Some(word) if word.starts_with(['\'', '"']) => unquote(word),
            Some(word) if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') => (*word).to_owned(),
            _ => break,
        };
        let count =
            if words[at] == "-" { count.strip_prefix('-').map_or(format!("-{count}"), str::to_owned) } else { count };
        let next = at + signed + 1;
        match (unit(next), unit(next + 2)) {
            (Some(first), Some(last)) if at == 0 && words[next + 1].eq_ignore_ascii_case("to") => {
                let valid = first < last && (first < Unit::Day) == (last < Unit::Day);
                let amount = interval::parse_fields(&count, first, last).filter(|_| valid);
                let parsed = amount
                    .map(|amount| (amount, Type::Interval(first, last)))
                    .ok_or(format!("'{count}' is not {first} to {last}"));
                return Some((checked(parsed), next + 3));
            }
            (Some(_), _) => pairs.push(format!("{count} {}", words[next])),
            (None, _) if at == 0 && words[0].starts_with(['\'', '"']) => {
                let count = count.trim().to_lowercase();
                return Some((checked(interval::parse_units(count.trim_start_matches("interval"))), 1));
            }
            (None, _) => break,
        }
        at = next + 1;
    }
    (at > 0).then(|| (checked(interval::parse_units(&pairs.join(" "))), at))
}

fn checked(parsed: Result<(i64, Type), String>) -> Result<(Value, Type)> {
    parsed.map(|(amount, ty)| (amount.into(), ty)).map_err(|reason| {
        Diagnostic::new(reason).help("write an interval as INTERVAL 7 DAYS or INTERVAL 1 HOUR 30 MINUTES")
    })
}
