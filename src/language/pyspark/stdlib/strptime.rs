//! `strptime` and `fromisoformat`. Python reads a date with a regular expression, and chrono is more lenient.

use chrono::{Month, NaiveDate, NaiveDateTime, Weekday};
use fancy_regex::Regex;
use itertools::Itertools;

use super::repr::quoted;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::value_error;

/// `2024-01-31` or `20240131`.
const ISO_DATE: &str = "(?<Y>[0-9]{4})(?<dash>-?)(?<m>[0-9]{2})\\k<dash>(?<d>[0-9]{2})";
const ISO_TIME: &str = "(?:.(?<H>[0-9]{2})(?::(?<M>[0-9]{2})(?::(?<S>[0-9]{2})(?:[.,](?<f>[0-9]{1,6})[0-9]*)?)?)?)?";

/// What a directive matches. Two digits are tried before one.
fn directive(letter: char) -> Option<String> {
    let months = || (1..=12).filter_map(|number| Month::try_from(number).ok()).map(|month| month.name());
    Some(match letter {
        'Y' => "[0-9]{4}".to_owned(),
        'y' => "[0-9]{2}".to_owned(),
        'm' | 'I' => "1[0-2]|0?[1-9]".to_owned(),
        'd' => "3[01]|[12][0-9]|[0 ]?[1-9]".to_owned(),
        'j' => "36[0-6]|3[0-5][0-9]|[12][0-9]{2}|0?[1-9][0-9]|0{0,2}[1-9]".to_owned(),
        'H' => "2[0-3]|[01]?[0-9]".to_owned(),
        'M' => "[0-5]?[0-9]".to_owned(),
        'S' => "6[01]|[0-5]?[0-9]".to_owned(),
        'f' => "[0-9]{1,6}".to_owned(),
        'p' => "am|pm".to_owned(),
        'B' => months().join("|"),
        'b' => months().map(|name| &name[..3]).join("|"),
        'a' => (0..7).filter_map(|number| Weekday::try_from(number).ok()).join("|"),
        'A' => "(?:mon|tues|wednes|thurs|fri|satur|sun)day".to_owned(),
        _ => return None,
    })
}

pub(super) fn strptime(text: &str, format: &str) -> Result<Option<NaiveDateTime>> {
    let unsupported = || Diagnostic::unsupported(format!("the date format `{format}` in strptime"));
    let (mut pattern, mut seen, mut letters) = ("(?i)^".to_owned(), Vec::new(), format.chars().peekable());
    while let Some(letter) = letters.next() {
        if letter.is_whitespace() {
            while letters.next_if(|next| next.is_whitespace()).is_some() {}
            pattern += r"\s+";
        } else if letter != '%' || letters.next_if_eq(&'%').is_some() {
            pattern += &fancy_regex::escape(&letter.to_string());
        } else {
            let letter = letters.next().unwrap_or('%');
            // Two directives for one part of the date, and those for weeks, time zones and locales.
            let alike = ["Yy", "mbB", "HI"].into_iter().find(|alike| alike.contains(letter)).unwrap_or_default();
            let is_twice = seen.iter().any(|earlier| *earlier == letter || alike.contains(*earlier));
            if is_twice || "wuUWVGzZcxX".contains(letter) {
                return Err(unsupported());
            }
            let matched = directive(letter).ok_or_else(|| {
                value_error(format!("'{letter}' is a bad directive in format {}", quoted(format)))
                    .help("write it with %Y, %m, %d, %H, %M and %S")
            })?;
            pattern += &format!("(?<{letter}>{matched})");
            seen.push(letter);
        }
    }
    let found = Regex::new(&pattern).and_then(|pattern| pattern.captures(text)).map_err(|_| unsupported())?;
    let Some(found) = found else {
        return Err(value_error(format!("time data {} does not match format {}", quoted(text), quoted(format))));
    };
    match &text[found.get(0).map_or(0, |whole| whole.end())..] {
        "" => Ok(moment(|name| found.name(name).map(|part| part.as_str()))),
        rest => Err(value_error(format!("unconverted data remains: {rest}"))),
    }
}

pub(super) fn from_iso_format(text: &str, with_time: bool) -> Result<Option<NaiveDateTime>> {
    let pattern = Regex::new(&format!("^{ISO_DATE}{}", if with_time { ISO_TIME } else { "" }));
    let found = pattern.expect("the patterns in this file are valid").captures(text).ok().flatten();
    match found {
        Some(found) if found.get(0).is_some_and(|whole| whole.end() == text.len()) => {
            Ok(moment(|name| found.name(name).map(|part| part.as_str())))
        }
        _ if text.contains('W') || (with_time && found.is_some()) => {
            Err(Diagnostic::unsupported(format!("{} in fromisoformat", quoted(text)))
                .help("write it as 2024-01-31 09:30:00, without a time zone"))
        }
        _ => Err(value_error(format!("Invalid isoformat string: {}", quoted(text)))),
    }
}

/// The moment that the text of each directive gives, if there is one. The rest is taken from 1900-01-01 00:00.
fn moment<'t>(part: impl Fn(&str) -> Option<&'t str>) -> Option<NaiveDateTime> {
    let number = |name| part(name).and_then(|digits| digits.trim().parse::<u32>().ok());
    let short_year = number("y").map(|year| year + if year < 69 { 2000 } else { 1900 });
    let year = number("Y").or(short_year).unwrap_or(1900) as i32;
    let named_month = part("b").or(part("B")).and_then(|name| name.parse::<Month>().ok());
    let month = number("m").or(named_month.map(|month| month.number_from_month())).unwrap_or(1);
    let date = match number("j") {
        Some(day) => NaiveDate::from_yo_opt(year, 1)? + chrono::Days::new((day - 1).into()),
        None => NaiveDate::from_ymd_opt(year, month, number("d").unwrap_or(1))?,
    };
    // AM and PM bear only on %I.
    let afternoon = if part("p").is_some_and(|half| half.eq_ignore_ascii_case("pm")) { 12 } else { 0 };
    let hour = number("H").or(number("I").map(|hour| hour % 12 + afternoon)).unwrap_or(0);
    let micros = format!("{:0<6}", part("f").unwrap_or_default()).parse().ok()?;
    date.and_hms_micro_opt(hour, number("M").unwrap_or(0), number("S").unwrap_or(0), micros)
}
