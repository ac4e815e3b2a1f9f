//! Dates as days and timestamps as microseconds since 1970, always in UTC.

use chrono::{DateTime, Months, NaiveDate, NaiveDateTime, NaiveTime};

use super::{Fault, Zone};
use crate::diagnostic::Diagnostic;

pub(crate) const SECOND: i64 = 1_000_000;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;

pub(crate) const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
pub(crate) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub(crate) fn date(days: i64) -> Result<NaiveDate, Fault> {
    i32::try_from(days).ok().and_then(NaiveDate::from_epoch_days).ok_or_else(out_of_range)
}

pub(crate) fn days(date: NaiveDate) -> i64 {
    date.to_epoch_days().into()
}

pub(crate) fn timestamp(micros: i64) -> Result<NaiveDateTime, Fault> {
    DateTime::from_timestamp_micros(micros).map(|moment| moment.naive_utc()).ok_or_else(out_of_range)
}

pub(crate) fn micros(timestamp: NaiveDateTime) -> i64 {
    timestamp.and_utc().timestamp_micros()
}

/// The timestamp at which a day begins.
pub(crate) fn midnight(days: i64) -> Result<i64, Fault> {
    days.checked_mul(DAY).ok_or_else(out_of_range)
}

/// Moves a date by whole months. A day that the new month lacks becomes its last day.
pub(crate) fn add_months(day: i64, months: i64) -> Result<i64, Fault> {
    let step = Months::new(u32::try_from(months.unsigned_abs()).map_err(|_| out_of_range())?);
    let moved = if months < 0 { date(day)?.checked_sub_months(step) } else { date(day)?.checked_add_months(step) };
    moved.map(days).ok_or_else(out_of_range)
}

pub(crate) fn add_months_to_timestamp(micros: i64, months: i64) -> Result<i64, Fault> {
    Ok(midnight(add_months(micros.div_euclid(DAY), months)?)? + micros.rem_euclid(DAY))
}

pub(crate) fn out_of_range() -> Fault {
    Diagnostic::unsupported("dates that are more than 260,000 years from now").into()
}

/// Reads what `CAST(text AS DATE)` reads: `2026`, `2026-1`, `2026-01-31`, or that and anything after a space or `T`.
pub(crate) fn parse_date(text: &str) -> Option<i64> {
    let (day, rest) = split_date(text.trim());
    (rest.is_none() || has_day(day)).then(|| parse_day(day)).flatten().map(days)
}

/// Reads what `CAST(text AS TIMESTAMP)` reads, as the time on the clock and the zone's offset from UTC.
pub(crate) fn parse_timestamp(text: &str) -> Result<Option<(i64, i64)>, Fault> {
    if let Some(clock) = parse_iso(text) {
        return Ok(Some((clock, 0)));
    }
    let text = text.trim();
    let (day, rest) = split_date(text);
    let clock = if day.is_empty() { rest.unwrap_or_default() } else { day };
    if clock.contains(':') && parse_time(clock).is_some() {
        return Err(Diagnostic::unsupported(format!("the time '{text}' without a date")).into());
    }
    let Some(date) = parse_day(day) else { return Ok(None) };
    let Some(rest) = rest else { return Ok(Some((micros(date.into()), 0))) };
    let (time, zone) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.').unwrap_or(rest.len()));
    let zone = zone.trim();
    let complete = has_day(day) && (zone.is_empty() || time.matches(':').count() == 2);
    let Some(time) = parse_time(time).filter(|_| complete) else { return Ok(None) };
    let clock = micros(date.and_time(time));
    Zone::named(zone)?.map(|zone| Ok((clock, zone.offset_of_clock(clock)?))).transpose()
}

/// The offset from UTC, in microseconds, of a zone such as `Z` or `+02:00`.
pub(crate) fn parse_zone(zone: &str) -> Result<Option<i64>, Fault> {
    match Zone::named(zone)? {
        Some(Zone::Fixed(offset)) => Ok(Some(offset)),
        None if zone.len() != 3 || !zone.bytes().all(|c| c.is_ascii_uppercase()) => Ok(None),
        _ => Err(Diagnostic::unsupported(format!("the named time zone '{zone}' here")).into()),
    }
}

/// The timestamp, as text, that a constant such as 'today' stands for. In a column these words are only words.
pub(crate) fn spelt_out(word: &str, now: i64) -> Option<String> {
    let today = now - now.rem_euclid(DAY);
    let moment = match word.trim().to_lowercase().as_str() {
        "epoch" => 0,
        "now" => now,
        "today" => today,
        "yesterday" => today - DAY,
        "tomorrow" => today + DAY,
        _ => return None,
    };
    timestamp(moment).ok().map(|moment| moment.to_string())
}

/// Whether the text starts with a year that Spark can hold and we cannot.
pub(crate) fn is_far_off(text: &str) -> bool {
    let year = text.trim_start_matches(['+', '-']).split('-').next().and_then(|year| number(year, 6..=7));
    year.is_some_and(|year| (262_143..=5_881_580).contains(&year)) && text.contains('-')
}

fn split_date(text: &str) -> (&str, Option<&str>) {
    text.split_once([' ', 'T']).map_or((text, None), |(day, rest)| (day, Some(rest)))
}

fn has_day(date: &str) -> bool {
    date.trim_start_matches('-').matches('-').count() == 2
}

fn parse_day(text: &str) -> Option<NaiveDate> {
    let mut parts = text.strip_prefix(['+', '-']).unwrap_or(text).splitn(3, '-');
    let year = number(parts.next()?, 4..=7)? as i32;
    let mut next = || parts.next().map_or(Some(1), |part| number(part, 1..=2));
    NaiveDate::from_ymd_opt(if text.starts_with('-') { -year } else { year }, next()?, next()?)
}

fn parse_time(text: &str) -> Option<NaiveTime> {
    let (clock, fraction) = text.split_once('.').unwrap_or((text, ""));
    if text.contains('.') && clock.matches(':').count() != 2 {
        return None;
    }
    let mut parts = clock.splitn(3, ':');
    let mut next = || parts.next().map_or(Some(0), |part| number(part, 1..=2));
    NaiveTime::from_hms_micro_opt(next()?, next()?, next()?, fraction_micros(fraction)?)
}

/// The microseconds in the digits after a decimal point.
pub(crate) fn fraction_micros(digits: &str) -> Option<u32> {
    digits.bytes().all(|c| c.is_ascii_digit()).then(|| format!("{digits:0<6}")[..6].parse().ok()).flatten()
}

pub(crate) fn number(text: &str, length: std::ops::RangeInclusive<usize>) -> Option<u32> {
    (length.contains(&text.len()) && text.bytes().all(|c| c.is_ascii_digit())).then(|| text.parse().ok()).flatten()
}

/// `2026-01-31`, perhaps with ` 09:30:00` and up to six more digits, as large files have it.
pub(crate) fn parse_iso(text: &str) -> Option<i64> {
    let number = |digits: &[u8]| {
        digits.iter().try_fold(0, |number, digit| digit.is_ascii_digit().then(|| number * 10 + u32::from(digit - b'0')))
    };
    let (day @ [_, _, _, _, b'-', _, _, b'-', _, _], rest) = text.as_bytes().split_at_checked(10)? else { return None };
    let midnight =
        days(NaiveDate::from_ymd_opt(number(&day[..4])? as i32, number(&day[5..7])?, number(&day[8..])?)?) * DAY;
    let [b' ' | b'T', _, _, b':', _, _, b':', _, _, fraction @ ..] = rest else {
        return rest.is_empty().then_some(midnight);
    };
    let (hour, minute, second) = (number(&rest[1..3])?, number(&rest[4..6])?, number(&rest[7..9])?);
    let micros =
        match [&b"Z"[..], b"+00", b"+00:00"].iter().find_map(|utc| fraction.strip_suffix(*utc)).unwrap_or(fraction) {
            [] => 0,
            [b'.', digits @ ..] if (1..=6).contains(&digits.len()) => {
                number(digits)? * 10u32.pow(6 - digits.len() as u32)
            }
            _ => return None,
        };
    (hour < 24 && minute < 60 && second < 60)
        .then(|| midnight + i64::from((hour * 60 + minute) * 60 + second) * SECOND + i64::from(micros))
}
