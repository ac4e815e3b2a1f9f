//! PostgreSQL's templates for dates, such as `YYYY-MM-DD HH24:MI`.

use chrono::{Datelike, NaiveDate};

use super::date_specifiers::{full_year, ordinal_suffix};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::value::datetime::{DAY, DAYS, HOUR, MINUTE, MONTHS, SECOND};
use crate::value::{Fault, Period, Type, Value, datetime};

/// The longer before the shorter that it starts with. Each can also be written in small letters.
const FIELDS: &str = "A.D. A.M. AD AM B.C. BC CC DAY DDD DD DY Day Dy D FF FX HH24 HH12 HH IDDD ID IW IYYY IYY IY I J MI MM \
    MONTH MON MS Month Mon OF P.M. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y";

enum Piece<'a> {
    Text(char),
    /// `typed` has the letter case, `trimmed` says that FM stands before it, and `suffix` is a TH after it.
    Field {
        name: String,
        typed: &'a str,
        trimmed: bool,
        suffix: Option<&'a str>,
    },
}

fn pieces(template: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some(first) = rest.chars().next() {
        let after_prefix = ["FM", "fm", "TM", "tm"].iter().find_map(|prefix| rest.strip_prefix(prefix));
        let body = after_prefix.unwrap_or(rest);
        if let Some(name) =
            FIELDS.split(' ').find(|name| body.starts_with(name) || body.starts_with(&name.to_lowercase()))
        {
            let (typed, after) = body.split_at(name.len());
            let suffix = after.get(..2).filter(|suffix| ["TH", "th"].contains(suffix));
            pieces.push(Piece::Field { name: name.to_uppercase(), typed, trimmed: after_prefix.is_some(), suffix });
            rest = &after[suffix.map_or(0, str::len)..];
        } else if after_prefix.is_some() {
            rest = body;
        } else if first == '"' {
            let (quoted, after) = rest[1..].split_once('"').unwrap_or((&rest[1..], ""));
            pieces.extend(quoted.chars().map(Piece::Text));
            rest = after;
        } else {
            pieces.push(Piece::Text(first));
            rest = &rest[first.len_utf8()..];
        }
    }
    pieces
}

fn unsupported(name: &str) -> Fault {
    Diagnostic::unsupported(format!("{name} in this template"))
        .help("put plain words in double quotes, as in '\"Week\" IW'")
        .into()
}

pub(super) fn format(value: &Value, ty: &Type, template: &str) -> Result<String, Fault> {
    let period = (*ty == Type::Period).then(|| Period::of(value));
    let time = period.map_or_else(|| value.int().rem_euclid(DAY), |period| period.micros);
    let date = if period.is_some() { None } else { Some(datetime::date(value.int().div_euclid(DAY))?) };
    let mut text = String::new();
    for piece in pieces(template) {
        let (name, typed, trimmed, suffix) = match &piece {
            Piece::Text(c) => {
                text.push(*c);
                continue;
            }
            Piece::Field { name, typed, trimmed, suffix } => (name.as_str(), *typed, *trimmed, *suffix),
        };
        let cased = |word: &str| match typed {
            _ if typed == name => word.to_uppercase(),
            _ if typed.starts_with(char::is_lowercase) => word.to_lowercase(),
            _ => word.to_owned(),
        };
        let date = || date.ok_or_else(|| unsupported(name));
        let word = match name {
            "MONTH" | "MON" => Some(MONTHS[date()?.month0() as usize]),
            "DAY" | "DY" => Some(DAYS[date()?.weekday() as usize]),
            _ => None,
        };
        text += &match (word, name) {
            (Some(word), "MON" | "DY") => cased(&word[..3]),
            (Some(word), _) => format!("{:width$}", cased(word), width = if trimmed { 0 } else { 9 }),
            (_, "AM" | "PM") => cased(if time % DAY < 12 * HOUR { "AM" } else { "PM" }),
            _ => {
                let (number, width) = match period {
                    Some(period) if name == "DD" => (period.days, 2),
                    _ => number(name, time, date)?,
                };
                let suffix = suffix.map(|typed| {
                    if typed == "TH" {
                        ordinal_suffix(number).to_uppercase()
                    } else {
                        ordinal_suffix(number).to_owned()
                    }
                });
                let width = if trimmed && !["MS", "US"].contains(&name) { 0 } else { width + usize::from(number < 0) };
                format!("{number:0width$}{}", suffix.unwrap_or_default())
            }
        };
    }
    Ok(text)
}

/// A field's value and its width.
fn number(name: &str, time: i64, date: impl Fn() -> Result<NaiveDate, Fault>) -> Result<(i64, usize), Fault> {
    let last_digits = |year: i32, count: usize| {
        (i64::from(year) % if count == 4 { i64::MAX } else { 10i64.pow(count as u32) }, count)
    };
    Ok(match name {
        "HH24" => (time / HOUR, 2),
        "HH" | "HH12" => (if time / HOUR % 12 == 0 { 12 } else { time / HOUR % 12 }, 2),
        "MI" => (time % HOUR / MINUTE, 2),
        "SS" => (time % MINUTE / SECOND, 2),
        "MS" => (time % SECOND / 1000, 3),
        "US" => (time % SECOND, 6),
        "YYYY" | "YYY" | "YY" | "Y" => last_digits(date()?.year(), name.len()),
        "IYYY" | "IYY" | "IY" | "I" => last_digits(date()?.iso_week().year(), name.len()),
        "Q" => (date()?.quarter().into(), 1),
        "MM" => (date()?.month().into(), 2),
        "IW" => (date()?.iso_week().week().into(), 2),
        "WW" => ((date()?.ordinal0() / 7 + 1).into(), 2),
        "W" => ((date()?.day0() / 7 + 1).into(), 1),
        "DDD" => (date()?.ordinal().into(), 3),
        "DD" => (date()?.day().into(), 2),
        "D" => (date()?.weekday().number_from_sunday().into(), 1),
        "ID" => (date()?.weekday().number_from_monday().into(), 1),
        _ => return Err(unsupported(name)),
    })
}

/// The day and the time in `text`.
pub(super) fn parse(text: &str, template: &str) -> Result<(i64, i64), Fault> {
    let unreadable = |kind| {
        let error = Diagnostic::new(format!("the text '{text}' does not fit the template '{template}'"));
        Fault::from(error.help("check the order of the day and the month, and the marks between them").kind(kind))
    };
    let (pieces, mut rest) = (pieces(template), text);
    let (mut year, mut month, mut day, mut time, mut half) = (None, 1, 1, [0; 3], None);
    for (at, piece) in pieces.iter().enumerate() {
        let Piece::Field { name, suffix, .. } = piece else {
            let is_mark = |c: char| !c.is_alphanumeric();
            rest = rest
                .strip_prefix(|c| is_mark(c) || matches!(piece, Piece::Text(own) if !is_mark(*own)))
                .unwrap_or(rest);
            continue;
        };
        rest = rest.trim_start();
        if rest.is_empty() {
            break;
        }
        let mut word = |words: &[&str], length: usize| {
            let cut = |word: &&str| word.len().min(length);
            let at = words.iter().position(|word| {
                rest.get(..cut(word)).is_some_and(|start| start.eq_ignore_ascii_case(&word[..cut(word)]))
            });
            at.inspect(|at| rest = &rest[cut(&words[*at])..]).ok_or_else(|| unreadable(ErrorKind::UnreadableTimestamp))
        };
        match name.as_str() {
            "MONTH" | "MON" => month = word(&MONTHS, if name == "MON" { 3 } else { 9 })? as u32 + 1,
            "DAY" | "DY" => drop(word(&DAYS, if name == "DY" { 3 } else { 9 })?),
            "AM" | "PM" => half = Some(word(&["AM", "PM"], 2)? as u32),
            "YYYY" | "YY" | "MM" | "DD" | "HH24" | "HH12" | "HH" | "MI" | "SS" => {
                let is_packed = matches!(pieces.get(at + 1), Some(Piece::Field { name, .. }) if !["MON", "MONTH", "AM", "PM"].contains(&name.as_str()));
                let most = if !is_packed {
                    9
                } else if name == "YYYY" {
                    4
                } else {
                    2
                };
                let (digits, after) = rest.split_at(rest.bytes().take(most).take_while(u8::is_ascii_digit).count());
                let number: u32 = digits.parse().map_err(|_| unreadable(ErrorKind::UnreadableTimestamp))?;
                rest = if suffix.is_some() { after.get(2..).unwrap_or("") } else { after };
                match name.as_str() {
                    "YYYY" | "YY" => year = Some(if name == "YY" { full_year(number as i32) } else { number as i32 }),
                    "MM" => month = number.max(1),
                    "DD" => day = number.max(1),
                    "MI" | "SS" => time[1 + usize::from(name == "SS")] = number,
                    _ => (time[0], half) = (number, half.or((name != "HH24").then_some(0))),
                }
            }
            _ => return Err(unsupported(name)),
        }
    }
    let year = year.filter(|year| *year > 0).ok_or_else(|| Diagnostic::unsupported("a date without a year"))?;
    let hour = half.map_or(Some(time[0]), |half| (1..=12).contains(&time[0]).then(|| time[0] % 12 + 12 * half));
    let moment = NaiveDate::from_ymd_opt(year, month, day)
        .zip(hour)
        .and_then(|(date, hour)| date.and_hms_opt(hour, time[1], time[2]));
    let micros = datetime::micros(moment.ok_or_else(|| unreadable(ErrorKind::NoSuchDate))?);
    Ok((micros.div_euclid(DAY), micros.rem_euclid(DAY)))
}
