//! Dates and times.

use chrono::{Datelike, NaiveDate, NaiveTime};

use super::{Args, date_pattern};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::plan::catalog::{DateField, DateFunction, time_step};
use crate::value::datetime::{self, DAY, DAYS, HOUR, MINUTE, MONTHS, SECOND};
use crate::value::{Fault, Type, Unit, Value, Zone, cast, decimal};

pub(crate) fn apply(function: DateFunction, args: &Args) -> Result<Value, Fault> {
    use DateFunction::*;
    let int = |at: usize| args[at].int();
    let date = || datetime::date(int(0));
    Ok(match function {
        ToDate | ToTimestamp | ToTimestampNtz => read(args, args.result)?,
        TryToDate | TryToTimestamp => super::or_null(read(args, args.result))?,
        UnixTimestamp | ToUnixTimestamp => (read(args, &Type::Timestamp)?.int() / SECOND).into(),
        DateFormat | ToChar => date_pattern::format(int(0), args[1].text())?.into(),
        FromUnixTime => date_pattern::format(total(&[(int(0), SECOND)], args.result)?, args[1].text())?.into(),
        DateAdd => Value::checked_int((int(0) + int(1)).into(), args.result)?,
        DateSub | DateDiff => Value::checked_int((int(0) - int(1)).into(), args.result)?,
        AddMonths => datetime::add_months(int(0), int(1))?.into(),
        MonthsBetween => months_between(int(0), int(1), args[2].is_true())?.into(),
        Trunc => first_day(int(0), args[1].text())?.into(),
        DateTrunc => truncate(int(1), args[0].text())?.into(),
        LastDay => (int(0) + days_left_in_month(date()?)).into(),
        NextDay => (int(0) + 7 - (weekday(int(0)) - named_weekday(args[1].text())?).rem_euclid(7)).into(),
        Year => date()?.year().into(),
        Quarter => date()?.quarter().into(),
        Month => date()?.month().into(),
        Day => date()?.day().into(),
        DayOfWeek => extract(DateField::DayOfWeek, int(0))?,
        Weekday => weekday(int(0)).into(),
        DayOfYear => date()?.ordinal().into(),
        WeekOfYear => date()?.iso_week().week().into(),
        Hour => (int(0).rem_euclid(DAY) / HOUR).into(),
        Minute => (int(0).rem_euclid(HOUR) / MINUTE).into(),
        Second => (int(0).rem_euclid(MINUTE) / SECOND).into(),
        DayName => DAYS[weekday(int(0)) as usize][..3].into(),
        MonthName => MONTHS[date()?.month0() as usize][..3].into(),
        Extract => match DateField::named(args[0].text()) {
            Some(DateField::Unit(unit)) if args.ty(1).is_interval() => amount_of(unit, int(1)),
            Some(field) => extract(field, int(1))?,
            None => Value::Null,
        },
        TimestampAdd => match step(args) {
            (Unit::Year | Unit::Month, size) => datetime::add_months_to_timestamp(int(2), int(1).saturating_mul(size))?,
            (_, size) => total(&[(int(2), 1), (int(1), size)], args.result)?,
        }
        .into(),
        TimestampDiff => match step(args) {
            (Unit::Year | Unit::Month, size) => whole_months(int(1), int(2))? / size,
            (_, size) => total(&[(int(2), 1), (int(1), -1)], args.result)? / size,
        }
        .into(),
        MakeDate => make_date(args)?.into(),
        MakeTimestamp => make_timestamp(args)?.into(),
        MakeDayTime => {
            total(&[(int(0), DAY), (int(1), HOUR), (int(2), MINUTE), (args[3].digits() as i64, 1)], args.result)?.into()
        }
        MakeYearMonth => total(&[(int(0), 12), (int(1), 1)], args.result)?.into(),
        UnixDate | DateFromUnixDate | UnixMicros | TimestampMicros => args[0].clone(),
        UnixSeconds => int(0).div_euclid(SECOND).into(),
        UnixMillis => int(0).div_euclid(1000).into(),
        TimestampSeconds => from_seconds(args)?,
        TimestampMillis => total(&[(int(0), 1000)], args.result)?.into(),
        FromUtc => total(&[(int(0), 1), (zone(args[1].text())?.offset_at(int(0))?, 1)], args.result)?.into(),
        ToUtc => to_utc(args[1].text(), int(0))?.into(),
        ConvertZone => {
            let instant = to_utc(args[0].text(), int(2))?;
            total(&[(instant, 1), (zone(args[1].text())?.offset_at(instant)?, 1)], args.result)?.into()
        }
        TimeBucket => {
            let within = (i128::from(int(1)) - i128::from(int(2))).rem_euclid(int(0).into());
            total(&[(int(1), 1), (within as i64, -1)], args.result)?.into()
        }
        CurrentDate => args.now.div_euclid(DAY).into(),
        CurrentTimestamp => args.now.into(),
    })
}

/// The `start` and `end` of each stretch of `window(...)` that a timestamp falls in, the latest first.
pub(crate) fn stretches(args: &Args) -> Result<Value, Fault> {
    let [time, length, slide, offset] = [0, 1, 2, 3].map(|at| i128::from(args[at].int()));
    let latest = time - (time - offset).rem_euclid(slide);
    let count = super::bounded_length((latest + length - time + slide - 1) / slide)?;
    let bound = |micros: i128| i64::try_from(micros).map(Value::Int).map_err(|_| datetime::out_of_range());
    let stretch = |start: i128| Ok(vec![bound(start)?, bound(start + length)?].into());
    (0..count as i128).map(|at| stretch(latest - at * slide)).collect::<Result<_, _>>().map(Value::List)
}

/// The first argument as a `ty`. A pattern counts only for text.
fn read(args: &Args, ty: &Type) -> Result<Value, Fault> {
    match (&args[0], args.get(1)) {
        (Value::Text(text), Some(pattern)) => {
            cast::cast(&date_pattern::parse(text, pattern.text())?.into(), &Type::Timestamp, ty)
        }
        (value, _) => cast::cast(value, args.ty(0), ty),
    }
}

/// The sum of counts of units, each with its size. Spark lets none of these wrap around.
fn total(terms: &[(i64, i64)], ty: &Type) -> Result<i64, Fault> {
    let sum: i128 = terms.iter().map(|(count, size)| i128::from(*count) * i128::from(*size)).sum();
    i64::try_from(sum).ok().filter(|sum| ty.int_range().contains(sum)).ok_or_else(|| {
        let error = Diagnostic::new("the result is too far in time to be held");
        let kind = if ty.is_interval() { ErrorKind::IntervalOverflow } else { ErrorKind::TimeOverflow };
        error.help("check the unit of the number: seconds, milliseconds or days").kind(kind).into()
    })
}

fn zone(name: &str) -> Result<Zone, Fault> {
    Zone::named(name)?.filter(|_| !name.is_empty()).ok_or_else(|| {
        let error = Diagnostic::new(format!("there is no time zone '{name}'"));
        error.help("write one such as 'Asia/Tokyo' or '+09:00'").kind(ErrorKind::NoSuchTimeZone).into()
    })
}

fn to_utc(name: &str, clock: i64) -> Result<i64, Fault> {
    Ok(clock.saturating_sub(zone(name)?.offset_of_clock(clock)?))
}

fn step(args: &Args) -> (Unit, i64) {
    time_step(args[0].text()).unwrap_or((Unit::Day, DAY))
}

/// 0 for Monday. 1970 began on a Thursday.
fn weekday(days: i64) -> i64 {
    (days + 3).rem_euclid(7)
}

fn named_weekday(name: &str) -> Result<i64, Fault> {
    let is_it = |day: &&str| [2, 3, day.len()].iter().any(|length| day[..*length].eq_ignore_ascii_case(name));
    DAYS.iter().position(is_it).map(|at| at as i64).ok_or_else(|| {
        let error = Diagnostic::new(format!("'{name}' is not a day of the week"));
        Fault::or_null(error.help("write it as 'Mo', 'Mon' or 'Monday'").kind(ErrorKind::NoSuchWeekday))
    })
}

fn days_left_in_month(date: NaiveDate) -> i64 {
    i64::from(date.num_days_in_month()) - i64::from(date.day())
}

/// `moment` is a timestamp for a field of the clock, and else a date.
fn extract(field: DateField, moment: i64) -> Result<Value, Fault> {
    let date = || datetime::date(moment);
    Ok(match field {
        DateField::Unit(Unit::Year) => date()?.year().into(),
        DateField::Unit(Unit::Month) => date()?.month().into(),
        DateField::Unit(Unit::Day) => date()?.day().into(),
        DateField::Unit(unit) => amount_of(unit, moment.rem_euclid(DAY)),
        DateField::Quarter => date()?.quarter().into(),
        DateField::Week => date()?.iso_week().week().into(),
        DateField::YearOfWeek => date()?.iso_week().year().into(),
        DateField::DayOfWeek => (weekday(moment + 1) + 1).into(),
        DateField::IsoDayOfWeek => (weekday(moment) + 1).into(),
        DateField::DayOfYear => date()?.ordinal().into(),
    })
}

/// What the next larger unit leaves of an interval: 26 hours have an HOUR of 2.
fn amount_of(unit: Unit, interval: i64) -> Value {
    match unit {
        Unit::Year | Unit::Day => (interval / unit.size()).into(),
        Unit::Month => (interval % 12).into(),
        Unit::Hour => (interval % DAY / HOUR).into(),
        Unit::Minute => (interval % HOUR / MINUTE).into(),
        Unit::Second => Value::Decimal((interval % MINUTE).into()),
    }
}

fn first_day(day: i64, unit: &str) -> Result<Option<i64>, Fault> {
    let date = datetime::date(day)?;
    let month = match unit.to_lowercase().as_str() {
        "year" | "yyyy" | "yy" => 1,
        "quarter" => date.quarter() * 3 - 2,
        "month" | "mon" | "mm" => date.month(),
        "week" => return Ok(Some(day - weekday(day))),
        _ => return Ok(None),
    };
    Ok(NaiveDate::from_ymd_opt(date.year(), month, 1).map(datetime::days))
}

pub(super) fn truncate(micros: i64, unit: &str) -> Result<Option<i64>, Fault> {
    let size = match unit.to_lowercase().as_str() {
        "day" | "dd" => DAY,
        "hour" => HOUR,
        "minute" => MINUTE,
        "second" => SECOND,
        "millisecond" => 1000,
        "microsecond" => 1,
        _ => return first_day(micros.div_euclid(DAY), unit)?.map(datetime::midnight).transpose(),
    };
    micros.checked_sub(micros.rem_euclid(size)).map(Some).ok_or_else(datetime::out_of_range)
}

fn month_number(date: NaiveDate) -> i64 {
    i64::from(date.year()) * 12 + i64::from(date.month())
}

fn months_between(end: i64, start: i64, round: bool) -> Result<f64, Fault> {
    let (last, first) = (datetime::date(end.div_euclid(DAY))?, datetime::date(start.div_euclid(DAY))?);
    let months = (month_number(last) - month_number(first)) as f64;
    if last.day() == first.day() || (days_left_in_month(last) == 0 && days_left_in_month(first) == 0) {
        return Ok(months);
    }
    let seconds = |date: NaiveDate, micros: i64| (i64::from(date.day()) * DAY + micros.rem_euclid(DAY)) / SECOND;
    let exact = months + (seconds(last, end) - seconds(first, start)) as f64 / (31 * DAY / SECOND) as f64;
    Ok(if round { (exact * 1e8 + 0.5).floor() / 1e8 } else { exact })
}

/// Java's count: the end moves a day towards the start if its clock has not yet reached the start's.
fn whole_months(start: i64, end: i64) -> Result<i64, Fault> {
    let (first, last) = (start.div_euclid(DAY), end.div_euclid(DAY));
    let direction = (last - first).signum();
    let short = (end.rem_euclid(DAY) - start.rem_euclid(DAY)).signum() == -direction;
    let place = |day: i64| datetime::date(day).map(|date| month_number(date) * 32 + i64::from(date.day()));
    Ok((place(if short { last - direction } else { last })? - place(first)?) / 32)
}

fn no_such(what: String) -> Fault {
    let error =
        Diagnostic::new(format!("there is no {what}")).help("check the order of the parts: the largest is first");
    Fault::or_null(error.kind(ErrorKind::NoSuchDate))
}

fn make_date(args: &Args) -> Result<i64, Fault> {
    let [year, month, day] = [0, 1, 2].map(|at| args[at].int());
    let date = NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32);
    date.map(datetime::days).ok_or_else(|| no_such(format!("day {day} in month {month} of the year {year}")))
}

/// Second 60 is allowed, and begins the next minute.
fn make_timestamp(args: &Args) -> Result<i64, Fault> {
    let (hour, minute, micros) = (args[3].int(), args[4].int(), args[5].digits() as i64);
    if NaiveTime::from_hms_opt(hour as u32, minute as u32, 0).is_none() || !(0..=MINUTE).contains(&micros) {
        let fault = no_such(format!("time {hour}:{minute:02}:{:02}", micros / SECOND));
        return Err(if micros / SECOND == 60 { Fault { error: fault.error.without_kind(), ..fault } } else { fault });
    }
    total(&[(make_date(args)?, DAY), (hour, HOUR), (minute, MINUTE), (micros, 1)], args.result)
}

fn from_seconds(args: &Args) -> Result<Value, Fault> {
    match args[0] {
        Value::Int(seconds) => total(&[(seconds, SECOND)], args.result).map(Value::Int),
        Value::Decimal(digits)
            if decimal::exact(digits, args.ty(0).scale()).normalized().fractional_digit_count() > 6 =>
        {
            Err(Diagnostic::new("a timestamp holds only six digits after the point").help("round the seconds").into())
        }
        _ => super::or_null(cast::cast(&args[0], args.ty(0), args.result)),
    }
}
