//! The spellings of dates, times and intervals that PostgreSQL reads under its default DateStyle, in which the month comes
//! before the day.

use chrono::NaiveDate;

use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::value::datetime::{DAY, DAYS, HOUR, MINUTE, MONTHS, SECOND, number};
use crate::value::{Fault, Period, Type, Value, datetime};

/// Why a text gives no value.
enum Failure {
    /// PostgreSQL refuses it too.
    Unreadable,
    NoSuchDate,
    /// PostgreSQL may well read it.
    Unknown,
}

#[derive(Default)]
struct Parts {
    day: Option<i64>,
    time: Option<i64>,
    offset: i64,
}

pub(super) fn read(text: &str, to: &Type) -> Result<Value, Fault> {
    let parsed = match to {
        Type::Period => match Period::parse(text, "second") {
            Some(period) => return period.value(),
            None if text.contains(['P', '-', ':']) || text.to_lowercase().contains("infinity") => Err(Failure::Unknown),
            None => Err(Failure::Unreadable),
        },
        _ => parts(text).and_then(|Parts { day, time, offset }| match (to, day, time) {
            (Type::Time, _, Some(time)) => Ok(time),
            (Type::Date, Some(day), _) => Ok(day),
            (Type::TimestampNtz, Some(day), _) => Ok(day * DAY + time.unwrap_or(0)),
            (Type::Timestamp, Some(day), _) => Ok(day * DAY + time.unwrap_or(0) - offset),
            (_, Some(_), None) if !text.contains('-') => Err(Failure::Unknown),
            _ => Err(Failure::Unreadable),
        }),
    };
    let (noun, example) = match to {
        Type::Date => ("a date", "2026-01-31"),
        Type::Time => ("a time", "09:30:00"),
        Type::Period => ("an interval", "1 day 2 hours"),
        _ => ("a timestamp", "2026-01-31 09:30:00"),
    };
    parsed.map(Value::Int).map_err(|failure| {
        let error = match failure {
            Failure::Unknown => Diagnostic::unsupported(format!("reading '{text}' as {noun}")),
            Failure::Unreadable => Diagnostic::new(format!("the text '{text}' cannot be read as {noun}")).kind(ErrorKind::UnreadableTimestamp),
            Failure::NoSuchDate => Diagnostic::new(format!("a part of '{text}' is too large or too small for {noun}"))
                .help("where the year comes last, PostgreSQL reads the month first; to_date(text, 'DD/MM/YYYY') reads another order")
                .kind(ErrorKind::NoSuchDate),
        };
        error.help(format!("write it as '{example}'")).into()
    })
}

fn parts(text: &str) -> Result<Parts, Failure> {
    let lower = text.to_ascii_lowercase();
    if !lower.contains(|c: char| c.is_ascii_digit()) {
        let is_special = ["infinity", "now", "today", "tomorrow", "yesterday", "epoch", "allballs"]
            .iter()
            .any(|word| lower.contains(word));
        return Err(if is_special { Failure::Unknown } else { Failure::Unreadable });
    }
    let (day, clock) = match lower.find(':') {
        Some(colon) => lower.split_at(lower[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len()),
        None => (lower.as_str(), ""),
    };
    let day = day.strip_suffix('t').unwrap_or(day).trim();
    let mut parts = if clock.is_empty() { Parts::default() } else { time_of_day(clock)? };
    parts.day = (!day.is_empty()).then(|| date(day)).transpose()?;
    Ok(parts)
}

fn date(text: &str) -> Result<i64, Failure> {
    let named = |names: &[&str], word: &str| {
        names.iter().position(|name| name.eq_ignore_ascii_case(word) || name[..3].eq_ignore_ascii_case(word))
    };
    let words = text.split(['-', '/', '.', ' ', ',']).filter(|word| !word.is_empty() && named(&DAYS, word).is_none());
    let (months, numbers): (Vec<&str>, Vec<&str>) = words.partition(|word| word.starts_with(char::is_alphabetic));
    let month = match months[..] {
        [] => None,
        [word] => Some(named(&MONTHS, word).ok_or(Failure::Unknown)? as u32 + 1),
        _ => return Err(Failure::Unknown),
    };
    if numbers.iter().any(|digits| number(digits, 1..=8).is_none()) {
        return Err(Failure::Unknown);
    }
    let read = |digits: &str| number(digits, 1..=2).ok_or(Failure::Unknown);
    let (year, month, day) = match (month, &numbers[..]) {
        (None, [all]) if matches!(all.len(), 6 | 8) => {
            let (year, rest) = all.split_at(all.len() - 4);
            (year, read(&rest[..2])?, &rest[2..])
        }
        (None, [year, month, day]) if year.len() > 2 => (*year, read(month)?, *day),
        (None, [month, day, year]) => (*year, read(month)?, *day),
        (Some(month), [year, day]) if year.len() > 2 => (*year, month, *day),
        (Some(month), [day, year]) => (*year, month, *day),
        (None, [year] | [year, _]) if year.len() == 4 && !text.contains('.') && text.len() <= 7 => {
            return Err(Failure::Unreadable);
        }
        _ => return Err(Failure::Unknown),
    };
    let year = match number(year, 1..=4).ok_or(Failure::Unknown)? as i32 {
        short if year.len() <= 2 => short + if short < 70 { 2000 } else { 1900 },
        year => year,
    };
    NaiveDate::from_ymd_opt(year, month, read(day)?).filter(|_| year > 0).map(datetime::days).ok_or(Failure::NoSuchDate)
}

/// `9:30`, `09:30:15.5 pm` or `09:30:00+02`.
fn time_of_day(text: &str) -> Result<Parts, Failure> {
    let (clock, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.').unwrap_or(text.len()));
    let (whole, fraction) = clock.split_once('.').unwrap_or((clock, ""));
    let numbers: Option<Vec<i64>> = whole.split(':').map(|part| number(part, 1..=2).map(i64::from)).collect();
    let (hour, minute, second) = match numbers.as_deref() {
        Some([hour, minute]) if fraction.is_empty() => (*hour, *minute, 0),
        Some([hour, minute, second]) => (*hour, *minute, *second),
        _ => return Err(Failure::Unknown),
    };
    let rest = rest.trim();
    let (hour, zone) = match rest.get(..2) {
        Some("am" | "pm") if hour > 12 => return Err(Failure::NoSuchDate),
        Some(half @ ("am" | "pm")) => (hour % 12 + if half == "pm" { 12 } else { 0 }, rest[2..].trim()),
        _ => (hour, rest),
    };
    let fraction: f64 = format!("0.{fraction}").parse().map_err(|_| Failure::Unknown)?;
    let time = hour * HOUR + minute * MINUTE + second * SECOND + (fraction * 1e6).round_ties_even() as i64;
    if minute > 59 || second > 60 || time > DAY {
        return Err(Failure::NoSuchDate);
    }
    let offset = match zone {
        "" | "z" | "utc" | "gmt" => 0,
        _ if zone.starts_with(['+', '-']) => datetime::parse_zone(zone).ok().flatten().ok_or(Failure::Unknown)?,
        _ => return Err(Failure::Unknown),
    };
    Ok(Parts { day: None, time: Some(time), offset })
}
