//! Dates as people write them: `2026-01-31`, `31/01/2026`, `1/31/26 9:30 PM`, `31 Jan 2026`, `January 31st, 2026`.

use chrono::{Month, NaiveDate, NaiveTime, Weekday};

use crate::value::datetime::{self, DAY};

/// How `03/04/25` is meant. A year of four digits or a month's name says so itself.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Dmy,
    Mdy,
    Ymd,
}

/// The microseconds in UTC, and whether the year has only two digits.
pub(crate) fn read(text: &str, order: Order) -> Option<(i64, bool)> {
    if let Some(micros) = datetime::parse_iso(text) {
        return Some((micros, false));
    }
    let mut rest = text;
    let mut first = word(&mut rest)?;
    if first.starts_with(char::is_alphabetic) && first.parse::<Weekday>().is_ok() {
        gap(&mut rest)?;
        first = word(&mut rest)?;
    }
    let (first_gap, second) = (gap(&mut rest)?, word(&mut rest)?);
    let (second_gap, third) = (gap(&mut rest)?, word(&mut rest)?);
    let (year, month, day) = match (month_named(first), month_named(second)) {
        (Some(month), _) => (third, month, second),
        (_, Some(month)) if first.len() == 4 || order == Order::Ymd && third.len() < 4 => (first, month, third),
        (_, Some(month)) => (third, month, first),
        _ if first_gap != second_gap || !matches!(first_gap, "-" | "/" | "." | ". ") => return None,
        _ if first.len() == 4 => (first, digits(second, 2)?, third),
        // 1.2.10 is a version.
        _ if third.len() < 4 && first_gap != "/" && first.len() + second.len() < 4 => return None,
        _ => match order {
            Order::Dmy => (third, digits(second, 2)?, first),
            Order::Mdy => (third, digits(first, 2)?, second),
            Order::Ymd => (first, digits(second, 2)?, third),
        },
    };
    let full_year = match (year.len(), digits(year, 4)?) {
        (4, year) => year,
        (2, year @ ..69) => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    let midnight = datetime::days(NaiveDate::from_ymd_opt(full_year as i32, month, digits(day, 2)?)?) * DAY;
    let time = match rest {
        "" => 0,
        _ => time(rest.strip_prefix(['T', ' ', ','])?.trim_start().trim_start_matches("at "))?,
    };
    Some((midnight + time, year.len() == 2))
}

pub(crate) fn has_short_year(text: &str, order: Order) -> bool {
    read(text, order).is_some_and(|(_, is_short)| is_short)
}

pub(crate) fn is_finer_than_micros(text: &str) -> bool {
    let fraction = text.rsplit_once(['.', ',']).map_or("", |(_, rest)| rest);
    fraction.bytes().take_while(u8::is_ascii_digit).skip(6).any(|c| c != b'0')
}

pub(crate) fn is_date(text: &str) -> bool {
    [Order::Dmy, Order::Mdy].iter().any(|order| read(text, *order).is_some())
}

/// What can be taken for a date only on the user's word: `20260131`, a spreadsheet's count of days, `46053.5`, or
/// the seconds or milliseconds since 1970. Only from 2001 and 1973 on do their lengths tell those two apart.
pub(crate) fn from_number(text: &str) -> Option<i64> {
    if text.len() == 8 && text.bytes().all(|c| c.is_ascii_digit()) {
        return Some(datetime::days(NaiveDate::parse_from_str(text, "%Y%m%d").ok()?) * DAY);
    }
    match text.parse::<i64>() {
        Ok(seconds @ 1_000_000_000..2_000_000_000) => return Some(seconds * datetime::SECOND),
        Ok(millis @ 100_000_000_000..10_000_000_000_000) => return Some(millis * 1000),
        _ => {}
    }
    // Day 61 is 1900-03-01. Before it, spreadsheets count a day that never was.
    let days = text.parse::<f64>().ok().filter(|days| (61.0..200_000.0).contains(days))?;
    Some(((days - 25_569.0) * 86_400.0).round() as i64 * datetime::SECOND)
}

/// Takes a run of digits, without its `st` or `th`, or else a run of letters.
fn word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let number = take(rest, |c| c.is_ascii_digit());
    if number.is_some() && rest.starts_with(['s', 'n', 'r', 't']) {
        *rest = ["st", "nd", "rd", "th"].iter().find_map(|suffix| rest.strip_prefix(suffix)).unwrap_or(rest);
    }
    number.or_else(|| take(rest, |c| c.is_ascii_alphabetic()))
}

fn gap<'a>(rest: &mut &'a str) -> Option<&'a str> {
    take(rest, |c| matches!(c, b'-' | b'/' | b'.' | b' ' | b',')).filter(|gap| gap.len() <= 2)
}

fn take<'a>(rest: &mut &'a str, test: impl Fn(u8) -> bool) -> Option<&'a str> {
    let taken;
    (taken, *rest) = rest.split_at(rest.bytes().take_while(|c| test(*c)).count());
    (!taken.is_empty()).then_some(taken)
}

fn digits(text: &str, most: usize) -> Option<u32> {
    (text.len() <= most).then(|| text.parse().ok()).flatten()
}

fn month_named(word: &str) -> Option<u32> {
    let name = if word.eq_ignore_ascii_case("sept") { "sep" } else { word };
    name.starts_with(char::is_alphabetic).then(|| name.parse().ok().map(|month: Month| month.number_from_month()))?
}

/// Microseconds from midnight in UTC.
fn time(mut rest: &str) -> Option<i64> {
    let hour = digits(take(&mut rest, |c| c.is_ascii_digit())?, 2)?;
    let mut after = |marks: &[char]| {
        rest = rest.strip_prefix(marks).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))?;
        take(&mut rest, |c| c.is_ascii_digit())
    };
    let minute = digits(after(&[':'])?, 2)?;
    let (second, micros) = match after(&[':']) {
        Some(second) => (digits(second, 2)?, after(&['.', ',']).map_or(Some(0), datetime::fraction_micros)?),
        None => (0, 0),
    };
    let rest = rest.trim_start();
    let (hour, zone) = match rest.split_at_checked(2) {
        Some((half, zone)) if half.eq_ignore_ascii_case("am") && hour <= 12 => (hour % 12, zone),
        Some((half, zone)) if half.eq_ignore_ascii_case("pm") && hour <= 12 => (hour % 12 + 12, zone),
        _ => (hour, rest),
    };
    let offset = if zone.is_empty() { 0 } else { datetime::parse_zone(zone.trim()).ok()?? };
    let clock = NaiveTime::from_hms_micro_opt(hour, minute, second, micros)?;
    Some((clock - NaiveTime::MIN).num_microseconds()? - offset)
}
