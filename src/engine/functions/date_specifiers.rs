//! MySQL's formats for dates, such as `%Y-%m-%d %H:%i`.

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;

use super::calendar::week;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::value::datetime::{DAY, DAYS, HOUR, MINUTE, MONTHS, SECOND};
use crate::value::{Fault, Type, Value, datetime};

/// A year of two digits lies between 1970 and 2069.
pub(super) fn full_year(year: i32) -> i32 {
    match year {
        ..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    }
}

pub(super) fn ordinal_suffix(number: i64) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

fn expanded(format: &str) -> String {
    format.split("%%").map(|part| part.replace("%T", "%H:%i:%s").replace("%r", "%h:%i:%s %p")).join("%%")
}

fn unsupported(specifier: char) -> Fault {
    Diagnostic::unsupported(format!("%{specifier} in this format")).into()
}

/// `micros` is a time or a datetime.
pub(super) fn format(micros: i64, ty: &Type, format: &str) -> Result<String, Fault> {
    let is_time = *ty == Type::Time;
    let (day, time) = (micros.div_euclid(DAY), if is_time { micros.abs() } else { micros.rem_euclid(DAY) });
    let (format, mut text) = (expanded(format), String::from(if is_time && micros < 0 { "-" } else { "" }));
    let mut characters = format.chars();
    while let Some(c) = characters.next() {
        let Some(specifier) = (c == '%').then(|| characters.next()).flatten() else {
            text.push(c);
            continue;
        };
        let date = || if is_time { Err(unsupported(specifier)) } else { datetime::date(day) };
        let week = |mode| date().and_then(|_| week(day, mode));
        let (hour, two) = (time / HOUR, |number: i64| format!("{number:02}"));
        text += &match specifier {
            'Y' => format!("{:04}", date()?.year()),
            'y' => two((date()?.year() % 100).into()),
            'm' => two(date()?.month().into()),
            'c' => date()?.month().to_string(),
            'M' => MONTHS[date()?.month0() as usize].to_owned(),
            'b' => MONTHS[date()?.month0() as usize][..3].to_owned(),
            'd' => two(date()?.day().into()),
            'e' => date()?.day().to_string(),
            'D' => format!("{}{}", date()?.day(), ordinal_suffix(date()?.day().into())),
            'j' => format!("{:03}", date()?.ordinal()),
            'W' => DAYS[date()?.weekday() as usize].to_owned(),
            'a' => DAYS[date()?.weekday() as usize][..3].to_owned(),
            'w' => date()?.weekday().num_days_from_sunday().to_string(),
            'U' => two(week(0)?.1),
            'u' => two(week(1)?.1),
            'V' => two(week(2)?.1),
            'v' => two(week(3)?.1),
            'X' => format!("{:04}", week(2)?.0),
            'x' => format!("{:04}", week(3)?.0),
            'H' => two(hour),
            'k' => hour.to_string(),
            'h' | 'I' => two((hour + 11) % 12 + 1),
            'l' => ((hour + 11) % 12 + 1).to_string(),
            'i' => two(time % HOUR / MINUTE),
            's' | 'S' => two(time % MINUTE / SECOND),
            'f' => format!("{:06}", time % SECOND),
            'p' => if hour % 24 < 12 { "AM" } else { "PM" }.to_owned(),
            other => other.to_string(),
        };
    }
    Ok(text)
}

pub(super) fn parse(text: &str, format: &str, ty: &Type) -> Result<Value, Fault> {
    let expanded = expanded(format);
    if let Some(rare) =
        expanded.split('%').skip(1).find_map(|rest| rest.chars().next().filter(|c| "fjUuVvXxw#@.".contains(*c)))
    {
        return Err(unsupported(rare));
    }
    let found = read(text, &expanded).and_then(|([year, month, day, hour, minute, second], rest)| {
        let date = if *ty == Type::Time {
            NaiveDate::default()
        } else {
            NaiveDate::from_ymd_opt(year as i32, month, day).filter(|_| year > 0)?
        };
        let micros = datetime::micros(date.and_hms_opt(hour, minute, second)?);
        Some((if *ty == Type::Date { micros.div_euclid(DAY) } else { micros }, rest))
    });
    match found {
        Some((value, rest)) if rest.trim().is_empty() => Ok(value.into()),
        _ => {
            let error = Diagnostic::new(format!("the text '{text}' does not fit the format '{format}'"));
            let error = error.help("check the order of the day and the month, and the marks between them");
            Err(Fault::or_null(error.kind(ErrorKind::UnreadableTimestamp)).or(found.map(|(value, _)| value)))
        }
    }
}

/// The six parts from the year to the second, and what is left of the text.
fn read<'t>(mut text: &'t str, format: &str) -> Option<([u32; 6], &'t str)> {
    let (mut parts, mut half, mut characters) = ([0; 6], None, format.chars());
    while let Some(c) = characters.next().filter(|_| !text.trim().is_empty()) {
        text = text.trim_start();
        let Some(specifier) = (c == '%').then(|| characters.next()).flatten() else {
            text = if c.is_whitespace() { text } else { text.strip_prefix(c)? };
            continue;
        };
        let is_word = "MbWap".contains(specifier);
        let most = if is_word {
            9
        } else if specifier == 'Y' {
            4
        } else {
            2
        };
        let length = text
            .bytes()
            .take(most)
            .take_while(if is_word { u8::is_ascii_alphabetic } else { u8::is_ascii_digit })
            .count();
        let field;
        (field, text) = text.split_at(length);
        let named = |names: &[&str], longest: usize| {
            let starts = |name: &&str| {
                (1..=longest).contains(&length)
                    && name.get(..length).is_some_and(|start| start.eq_ignore_ascii_case(field))
            };
            names.iter().positions(starts).exactly_one().ok().map(|at| at as u32)
        };
        match specifier {
            'Y' if length > 2 => parts[0] = field.parse().ok()?,
            'Y' | 'y' => parts[0] = full_year(field.parse().ok()?) as u32,
            'm' | 'c' => parts[1] = field.parse().ok()?,
            'M' | 'b' => parts[1] = named(&MONTHS, if specifier == 'b' { 3 } else { 9 })? + 1,
            'd' | 'e' => parts[2] = field.parse().ok()?,
            'D' => (parts[2], text) = (field.parse().ok()?, text.get(2..).unwrap_or("")),
            'W' | 'a' => drop(named(&DAYS, if specifier == 'a' { 3 } else { 9 })?),
            'H' | 'k' => parts[3] = field.parse().ok()?,
            'h' | 'I' | 'l' => (parts[3], half) = (field.parse().ok().filter(|hour| (1..=12).contains(hour))?, Some(0)),
            'i' => parts[4] = field.parse().ok()?,
            's' | 'S' => parts[5] = field.parse().ok()?,
            'p' => half = Some(half.and(named(&["AM", "PM"], 2))?),
            _ => return None,
        }
    }
    parts[3] = half.map_or(parts[3], |half| parts[3] % 12 + 12 * half);
    Some((parts, text))
}
