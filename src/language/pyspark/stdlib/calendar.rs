//! `date`, `datetime` and `timedelta`. Local time is UTC, as it is for Spark here.

use std::fmt::Write;

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive};
use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use itertools::Itertools;
use ruff_python_ast::Operator;

use super::arithmetic::{floor_division, zero_division};
use super::strptime::{from_iso_format, strptime};
use crate::diagnostic::exception::ExceptionKind::OverflowError;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::{raise, value_error};
use crate::language::pyspark::{Arg, Args, Machine, Object};
use crate::plan::syntax::Term;
use crate::value::datetime::{self, DAY, HOUR, MINUTE, SECOND};

const PARTS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "microsecond"];

fn moment(object: &Object) -> Option<NaiveDateTime> {
    match object {
        Object::Date(date) => Some(date.and_time(NaiveTime::MIN)),
        Object::DateTime(moment) => Some(*moment),
        _ => None,
    }
}

fn parts(moment: NaiveDateTime) -> [i64; 7] {
    let (year, micros) = (moment.year().unsigned_abs(), moment.nanosecond() / 1000);
    [year, moment.month(), moment.day(), moment.hour(), moment.minute(), moment.second(), micros].map(i64::from)
}

/// An object of `class`, which is `date` or `datetime`.
fn instance(class: &str, moment: Option<NaiveDateTime>) -> Result<Object> {
    let moment = moment.filter(|moment| (1..=9999).contains(&moment.year()));
    let moment =
        moment.ok_or_else(|| value_error("there is no such date or time").help("the order is year, month, day"))?;
    Ok(if class == "date" { Object::Date(moment.date()) } else { Object::DateTime(moment) })
}

/// The constructor, or `replace` on the parts of `base`.
fn assemble(class: &str, base: Option<[i64; 7]>, args: &Args) -> Result<Object> {
    if args.keywords.iter().any(|(keyword, _)| keyword == "tzinfo") || args.positional.len() > PARTS.len() {
        return Err(Diagnostic::unsupported("time zones in Python"));
    }
    let mut numbers = base.unwrap_or_default();
    for (at, slot) in args.slots(&PARTS[..if class == "date" { 3 } else { 7 }])?.into_iter().enumerate() {
        match slot {
            Some(arg) => numbers[at] = arg.int()?,
            None if base.is_none() && at < 3 => return Err(args.missing(PARTS[at])),
            None => {}
        }
    }
    let [year, month, day, hour, minute, second, micros] =
        numbers.map(|number| u32::try_from(number).unwrap_or(u32::MAX));
    let date = NaiveDate::from_ymd_opt(year as i32, month, day).filter(|_| micros < 1_000_000);
    instance(class, date.and_then(|date| date.and_hms_micro_opt(hour, minute, second, micros)))
}

fn duration(micros: i128) -> Result<Object> {
    let error = |_| Diagnostic::unsupported("a timedelta of more than 290,000 years");
    micros.try_into().map(Object::TimeDelta).map_err(error)
}

/// Half a microsecond goes to the even neighbour.
fn rounded(micros: BigDecimal) -> Result<Object> {
    duration(micros.with_scale_round(0, RoundingMode::HalfEven).to_i128().unwrap_or(i128::MAX))
}

fn finite(number: &Object) -> Result<BigDecimal> {
    super::number::exact(number).ok_or_else(|| value_error("cannot convert NaN or infinity to a timedelta"))
}

impl Machine<'_> {
    /// The microseconds of `current_timestamp()`.
    pub(super) fn now(&self, args: &Args) -> Result<Option<i64>> {
        let now = self.analyzer().constant(&Term::call("current_timestamp", Vec::new(), &args.span))?;
        Ok(now.literal_value().map(|micros| micros.int()))
    }

    /// A constructor or a class method in the module `datetime`.
    pub(super) fn calendar_function(&mut self, owner: &str, args: &Args) -> Result<Object> {
        let class = owner.strip_prefix("datetime.").unwrap_or_default();
        match (class, args.name.as_str()) {
            ("", class @ ("date" | "datetime")) => assemble(class, None, args),
            ("", "timedelta") => {
                let units =
                    args.slots(&["days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"])?;
                let amounts = units.iter().zip([DAY, SECOND, 1, 1000, MINUTE, HOUR, 7 * DAY]);
                let mut micros = BigDecimal::default();
                for (amount, size) in amounts.filter_map(|(amount, size)| Some((amount.as_ref()?, size))) {
                    amount.object.as_float().ok_or_else(|| amount.wrong("an int or a float"))?;
                    micros += finite(&amount.object)? * size;
                }
                rounded(micros)
            }
            ("date" | "datetime", "today" | "now" | "utcnow") if args.none().is_ok() => {
                instance(class, self.now(args)?.and_then(|micros| datetime::timestamp(micros).ok()))
            }
            ("date" | "datetime", "fromtimestamp" | "utcfromtimestamp") => {
                instance(class, datetime::timestamp((args.one("timestamp")?.float()? * 1e6).round() as i64).ok())
            }
            ("date" | "datetime", "fromisoformat") => {
                instance(class, from_iso_format(args.one("date_string")?.text()?, class == "datetime")?)
            }
            ("datetime", "strptime") => {
                let [text, format] = args.two("date_string", "format")?;
                instance(class, strptime(text.text()?, format.text()?)?)
            }
            _ => Err(args.unsupported(owner)),
        }
    }
}

/// Lets through the directives that chrono writes as Python does.
fn chrono_pattern(pattern: &str) -> Result<String> {
    let (mut translated, mut letters) = (String::new(), pattern.chars().peekable());
    while let Some(letter) = letters.next() {
        translated.push(letter);
        if letter == '%' {
            translated.extend(letters.next_if_eq(&'-'));
            match letters.next() {
                Some('f') => translated += "6f",
                Some(known) if "YymdeHIMSpaAbBjwuUWVGFT%".contains(known) => translated.push(known),
                _ => return Err(Diagnostic::unsupported(format!("the date format `{pattern}`"))),
            }
        }
    }
    Ok(translated)
}

pub(crate) fn strftime(object: &Object, pattern: &str) -> Result<String> {
    let mut text = String::new();
    write!(text, "{}", moment(object).unwrap_or_default().format(&chrono_pattern(pattern)?))
        .map_err(|_| Diagnostic::unsupported(format!("the date format `{pattern}`")))?;
    Ok(text)
}

/// A timedelta's days, seconds and microseconds. Only the days can be negative.
fn spans(micros: i64) -> [(&'static str, i64); 3] {
    let (days, rest) = (micros.div_euclid(DAY), micros.rem_euclid(DAY));
    [("days", days), ("seconds", rest / SECOND), ("microseconds", rest % SECOND)]
}

pub(crate) fn property(object: &Object, name: &str) -> Option<Object> {
    let found = match object {
        Object::TimeDelta(micros) => spans(*micros).into_iter().find(|(part, _)| *part == name),
        Object::Date(_) => PARTS.into_iter().zip(parts(moment(object)?)).take(3).find(|(part, _)| *part == name),
        _ => PARTS.into_iter().zip(parts(moment(object)?)).find(|(part, _)| *part == name),
    };
    found.map(|(_, number)| Object::Int(number.into()))
}

pub(crate) fn method(object: &Object, args: &Args) -> Result<Object> {
    let moment = moment(object).unwrap_or_default();
    Ok(match (object, args.name.as_str()) {
        (Object::TimeDelta(micros), "total_seconds") => Object::Float(*micros as f64 / 1e6),
        (_, "strftime") => Object::text(strftime(object, args.one("format")?.text()?)?),
        (_, "isoformat") if args.slots(&["sep", "timespec"])?[1].is_none() => {
            Object::text(text(object).replace(' ', args.optional("sep")?.as_ref().map_or(Ok("T"), Arg::text)?))
        }
        (_, "replace") => assemble(object.type_name(), Some(parts(moment)), args)?,
        (_, "date") => Object::Date(moment.date()),
        (_, "weekday") => Object::Int(moment.weekday().num_days_from_monday().into()),
        (_, "isoweekday") => Object::Int(moment.weekday().number_from_monday().into()),
        (_, "toordinal") => Object::Int(moment.num_days_from_ce().into()),
        (_, "timestamp") => Object::Float(datetime::micros(moment) as f64 / 1e6),
        _ => return Err(args.unsupported(object.type_name())),
    })
}

pub(crate) fn arithmetic(operator: Operator, left: &Object, right: &Object) -> Result<Option<Object>> {
    use Object::{Date, DateTime, Float, Int, TimeDelta as Delta};
    let shifted = |base: &Object, micros: i64, sign: i64| {
        let micros = if matches!(base, Date(_)) { micros.div_euclid(DAY).saturating_mul(DAY) } else { micros };
        let step = TimeDelta::microseconds(micros.saturating_mul(sign));
        instance(base.type_name(), moment(base).and_then(|moment| moment.checked_add_signed(step)))
            .map_err(|_| raise(OverflowError, "date value out of range"))
    };
    let micros = |object: &Object| datetime::micros(moment(object).unwrap_or_default());
    Ok(Some(match (operator, left, right) {
        (Operator::Add, base @ (Date(_) | DateTime(_)), Delta(step))
        | (Operator::Add, Delta(step), base @ (Date(_) | DateTime(_))) => shifted(base, *step, 1)?,
        (Operator::Sub, Date(_) | DateTime(_), Delta(step)) => shifted(left, *step, -1)?,
        (Operator::Sub, Date(_), Date(_)) | (Operator::Sub, DateTime(_), DateTime(_)) => {
            Delta(micros(left).saturating_sub(micros(right)))
        }
        (Operator::Add, Delta(a), Delta(b)) => duration(i128::from(*a) + i128::from(*b))?,
        (Operator::Sub, Delta(a), Delta(b)) => duration(i128::from(*a) - i128::from(*b))?,
        (Operator::Mult, Delta(a), times @ (Int(_) | Float(_)))
        | (Operator::Mult, times @ (Int(_) | Float(_)), Delta(a)) => rounded(finite(times)? * *a)?,
        (Operator::Div, Delta(_), Delta(0) | Int(0) | Float(0.0)) => return Err(zero_division("division by zero")),
        (Operator::Div, Delta(a), Delta(b)) => Float(*a as f64 / *b as f64),
        (Operator::Div, Delta(a), Int(_) | Float(_)) => rounded(BigDecimal::from(*a) / finite(right)?)?,
        (Operator::FloorDiv, Delta(a), Delta(b)) => Int(floor_division((*a).into(), (*b).into())?.0),
        (Operator::FloorDiv, Delta(a), Int(b)) => duration(floor_division((*a).into(), *b)?.0)?,
        (Operator::Mod, Delta(a), Delta(b)) => duration(floor_division((*a).into(), (*b).into())?.1)?,
        _ => return Ok(None),
    }))
}

pub(crate) fn text(object: &Object) -> String {
    let fraction = |micros: i64| if micros == 0 { String::new() } else { format!(".{micros:06}") };
    match (object, moment(object).unwrap_or_default()) {
        (Object::TimeDelta(micros), _) => {
            let [(_, days), (_, seconds), (_, micros)] = spans(*micros);
            let days = match days {
                0 => String::new(),
                1 | -1 => format!("{days} day, "),
                _ => format!("{days} days, "),
            };
            format!("{days}{}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60, fraction(micros))
        }
        (Object::Date(date), _) => date.to_string(),
        (_, moment) => format!("{}{}", moment.format("%F %T"), fraction(parts(moment)[6])),
    }
}

pub(crate) fn repr(object: &Object) -> String {
    let parts = parts(moment(object).unwrap_or_default());
    let arguments = match object {
        Object::TimeDelta(0) => "0".to_owned(),
        Object::TimeDelta(micros) => {
            let spans = spans(*micros).into_iter().filter(|(_, amount)| *amount != 0);
            spans.map(|(unit, amount)| format!("{unit}={amount}")).join(", ")
        }
        Object::Date(_) => parts[..3].iter().join(", "),
        _ => parts[..=parts.iter().rposition(|part| *part != 0).unwrap_or(0).max(4)].iter().join(", "),
    };
    format!("{}({arguments})", object.class())
}
