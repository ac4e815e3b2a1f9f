//! MySQL's text for each type, and its casts. A text that is only partly a number or a date gives a fault with a lenient
//! value, since a query goes on with that and INSERT does not.

use bigdecimal::Signed;
use chrono::NaiveDate;

use super::{convert, not_a_label, written_out};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::value::datetime::{DAY, HOUR, MINUTE, SECOND};
use crate::value::{Collation, Fault, Type, Value, datetime, decimal, numeric, print};

const MAX_TIME: i64 = 839 * HOUR - SECOND;

pub(super) fn print(value: &Value, ty: &Type) -> String {
    match (value, ty) {
        (Value::Bool(truth), _) => u8::from(*truth).to_string(),
        (Value::Double(number), _) if number.is_finite() => {
            let six_digits = || format!("{number:.5e}").parse().unwrap_or(*number);
            let number: f64 = if *ty == Type::Float { six_digits() } else { *number };
            match format!("{number:e}") {
                _ if number == 0.0 => number.to_string(),
                scientific if (1e-15..1e15).contains(&number.abs()) => written_out(&scientific),
                scientific => scientific,
            }
        }
        _ => print::cell(value, ty),
    }
}

pub(super) fn cast(value: &Value, from: &Type, to: &Type) -> Result<Value, Fault> {
    let is_time = |ty: &Type| ty.is_datetime() || *ty == Type::Time;
    match (value, from, to) {
        (Value::Int(at), _, Type::Enum(labels)) if from.is_integer() => {
            let label = usize::try_from(at.saturating_sub(1)).ok().and_then(|at| labels.values.get(at));
            label.map(|label| label.as_str().into()).ok_or_else(|| not_a_label(&at.to_string(), labels))
        }
        (.., Type::Enum(labels)) => {
            let text = print(value, from);
            let key = |text: &str| Collation::INSENSITIVE.key(text.trim_end_matches(' '));
            let label = labels.values.iter().find(|label| key(label) == key(&text));
            label.map(|label| label.as_str().into()).ok_or_else(|| not_a_label(&text, labels))
        }
        _ if to.is_text() => Ok(print(value, from).into()),
        (Value::Text(text), Type::Enum(labels), _) if !is_time(to) => {
            cast(&labels.position(text).map_or(0, |at| at as i64 + 1).into(), &Type::BigInt, to)
        }
        (Value::Text(text), ..) if from.is_text() && !is_time(to) => read_number(text, to),
        (Value::Int(_), ..) if is_time(from) && !is_time(to) => {
            let digits = print(value, from).replace([':', ' '], "");
            read_number(&if *from == Type::Time { digits } else { digits.replace('-', "") }, to)
        }
        (_, Type::Time, _) => Err(Diagnostic::unsupported("a TIME as a date, which MySQL takes to be today's").into()),
        (.., Type::Time) if !is_time(from) => read_time(&print(value, from)),
        _ if is_time(to) && !is_time(from) => read_moment(&print(value, from), to),
        (Value::Int(..0), _, Type::Unsigned(64)) => {
            Err(Diagnostic::unsupported("a negative number as UNSIGNED, which wraps around").into())
        }
        _ => convert(value, from, to).map_err(|fault| match to {
            Type::Decimal(decimal::MAX_PRECISION, _) => {
                Diagnostic::unsupported("a decimal of more than 38 digits here").into()
            }
            Type::Decimal(precision, _) if !fault.error.unsupported => {
                let sign = if print(value, from).starts_with('-') { -1 } else { 1 };
                fault.or(Value::Decimal(sign * (10i128.pow((*precision).into()) - 1)))
            }
            _ => fault.error.into(),
        }),
    }
}

/// The number with which the text starts, or 0.
fn read_number(text: &str, to: &Type) -> Result<Value, Fault> {
    let trimmed = text.trim_ascii();
    let is_part = |c: char| c.is_ascii_digit() || "+-".contains(c) || (!to.is_integer() && ".eE".contains(c));
    let longest = trimmed.find(|c| !is_part(c)).unwrap_or(trimmed.len()).min(400);
    let start = (1..=longest).rev().map(|end| &trimmed[..end]).find(|start| start.parse::<f64>().is_ok());
    let number = start.and_then(decimal::parse).unwrap_or_default();
    let any = Type::Numeric(None);
    let value = match to {
        Type::Numeric(_) => numeric::fit(&number, to),
        Type::Unsigned(_) if number.is_negative() => cast(&Value::Int(-1), &Type::BigInt, to),
        _ => cast(&numeric::fit(&number, &any)?, &any, to),
    }?;
    if start == Some(trimmed) {
        return Ok(value);
    }
    let error = Diagnostic::new(format!("the text '{text}' is not a number"));
    Err(Fault::or_null(error.help("mend the value, or write NULL for a missing one").kind(ErrorKind::UnreadableText))
        .or(value))
}

/// A date that was read from a text.
pub(crate) struct Moment {
    pub day: i64,
    pub time: Option<i64>,
    /// Nothing was left over.
    is_whole: bool,
}

/// Reads `2026-01-31 09:30:00`, with any marks between the parts or with none. The year always comes first.
pub(crate) fn moment(text: &str) -> Option<Moment> {
    let text = text.trim_ascii();
    let (mut parts, mut rest) = (Vec::new(), text);
    let leading = |text: &str| text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    if leading(text) > 4 && (leading(text) == text.len() || text[leading(text)..].starts_with('.')) {
        let (digits, after) = text.split_at(leading(text));
        let year = if digits.len() == 8 || digits.len() >= 14 { 4 } else { 2 };
        parts.push(&digits[..year]);
        parts.extend((year..digits.len()).step_by(2).map(|at| &digits[at..digits.len().min(at + 2)]));
        rest = if parts.len() == 3 { after.trim_start_matches(['.', '0']) } else { after };
    } else {
        while parts.len() < 6 && leading(rest) > 0 {
            let (digits, after) = rest.split_at(leading(rest));
            parts.push(digits);
            let is_mark = |c: char| c.is_ascii_punctuation() || (parts.len() == 3 && "T ".contains(c));
            rest = if parts.len() < 6 { after.trim_start_matches(is_mark) } else { after };
        }
    }
    let numbers: Vec<i64> =
        parts.iter().map(|part| datetime::number(part, 1..=4).map(i64::from)).collect::<Option<_>>()?;
    let ([year, month, day], clock) = numbers.split_first_chunk().filter(|_| numbers.len() <= 6)?;
    let year = year
        + if parts[0].len() != 2 {
            0
        } else if *year < 70 {
            2000
        } else {
            1900
        };
    let day = datetime::days(NaiveDate::from_ymd_opt(year as i32, *month as u32, *day as u32)?);
    let [hour, minute, second] = [0, 1, 2].map(|at| clock.get(at).copied().unwrap_or(0));
    let (fraction, rest) = fraction(rest);
    let is_zone = rest.len() == 6 && rest.starts_with(['+', '-']);
    let offset = is_zone.then(|| datetime::parse_zone(rest).ok().flatten()).flatten();
    let time =
        (!clock.is_empty()).then_some(hour * HOUR + minute * MINUTE + second * SECOND + fraction - offset.unwrap_or(0));
    (hour < 24 && minute < 60 && second < 60).then_some(Moment {
        day,
        time,
        is_whole: rest.is_empty() || offset.is_some(),
    })
}

/// A fraction of a second, rounded to none or a whole one, and what follows it.
fn fraction(text: &str) -> (i64, &str) {
    let Some(digits) = text.strip_prefix('.') else { return (0, text) };
    (
        SECOND * i64::from(digits.starts_with(['5', '6', '7', '8', '9'])),
        digits.trim_start_matches(|c: char| c.is_ascii_digit()),
    )
}

fn read_moment(text: &str, to: &Type) -> Result<Value, Fault> {
    let found = moment(text);
    let micros = found.as_ref().map(|found| found.day * DAY + found.time.unwrap_or(0));
    let value = Value::from(micros.map(|micros| if *to == Type::Date { micros.div_euclid(DAY) } else { micros }));
    if found.is_some_and(|found| found.is_whole) {
        return Ok(value);
    }
    let error = Diagnostic::new(format!("'{text}' is not a date"))
        .help("write the year first, as in '2026-01-31', or read another spelling with str_to_date(text, '%d/%m/%Y')");
    Err(Fault::or_null(error.kind(ErrorKind::UnreadableTimestamp)).or(value))
}

/// `9:30`, `-101:30:15`, `1 09:30:15`, `93015`, or a date with its time.
fn read_time(text: &str) -> Result<Value, Fault> {
    let trimmed = text.trim_ascii();
    if let Some(Moment { time: Some(time), .. }) = moment(trimmed).filter(|_| trimmed.len() >= 12) {
        return Ok(time.into());
    }
    let unsigned = trimmed.strip_prefix('-').unwrap_or(trimmed);
    let number = |digits: &str| datetime::number(digits, 1..=7).map(i64::from);
    let (days, rest) = unsigned
        .split_once(' ')
        .and_then(|(days, rest)| Some((number(days)?, rest)).filter(|_| rest.contains(':')))
        .unwrap_or((0, unsigned));
    let (clock, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(rest.len()));
    let (fraction, rest) = fraction(rest);
    let micros = match clock.split(':').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some([all]) => Some([all / 10_000, all / 100 % 100, all % 100]),
        Some([hours, minutes]) => Some([*hours, *minutes, 0]),
        Some([hours, minutes, seconds]) => Some([*hours, *minutes, *seconds]),
        _ => None,
    }
    .filter(|[_, minutes, seconds]| *minutes < 60 && *seconds < 60)
    .map(|[hours, minutes, seconds]| days * DAY + hours * HOUR + minutes * MINUTE + seconds * SECOND + fraction);
    let value = Value::from(micros.map(|micros| micros.min(MAX_TIME) * if trimmed.starts_with('-') { -1 } else { 1 }));
    if rest.is_empty() && micros.is_some_and(|micros| micros <= MAX_TIME) {
        return Ok(value);
    }
    let error = Diagnostic::new(format!("'{text}' is not a time")).help("write it as '21:30:00'");
    Err(Fault::or_null(error.kind(ErrorKind::UnreadableTimestamp)).or(value))
}
