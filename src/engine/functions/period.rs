//! What is done with PostgreSQL's intervals: arithmetic, their parts, and the series that they step through.

use chrono::{Datelike, NaiveDate};

use super::{Args, bounded_length, operator::float_operation};
use crate::diagnostic::Diagnostic;
use crate::plan::catalog::Operator;
use crate::value::datetime::{DAY, HOUR, MINUTE};
use crate::value::{Fault, Period, Type, Value, datetime, numeric, order};

/// An operator on an interval, or the difference of two times.
pub(super) fn arithmetic(operator: Operator, args: &Args) -> Result<Value, Fault> {
    let Some(own) = (0..2).rfind(|at| *args.ty(*at) == Type::Period) else {
        let micros = args[0].int().checked_sub(args[1].int()).ok_or_else(datetime::out_of_range)?;
        return if *args.ty(0) == Type::Time { Period::of_micros(micros) } else { Period::in_days(micros) }.value();
    };
    let (period, other) = (Period::of(&args[own]), &args[1 - own]);
    let period = if operator == Operator::Subtract { period.negated() } else { period };
    match args.ty(1 - own) {
        Type::Period => Period::of(other).plus(period).value(),
        Type::Double => period.scaled(|part| float_operation(operator)(part, other.double())),
        Type::Time => Ok((other.int() + period.micros).rem_euclid(DAY).into()),
        _ => period.after(other.int()).map(Value::Int),
    }
}

/// Whole months first, then what is left. A month that is borrowed has the days of the earlier date's.
pub(super) fn age(later: i64, earlier: i64) -> Result<Period, Fault> {
    if later < earlier {
        return age(earlier, later).map(Period::negated);
    }
    let (last, first) = (datetime::timestamp(later)?, datetime::timestamp(earlier)?);
    let micros = later.rem_euclid(DAY) - earlier.rem_euclid(DAY);
    let days = i64::from(last.day()) - i64::from(first.day()) - i64::from(micros < 0);
    let months = i64::from(last.year() - first.year()) * 12 + i64::from(last.month()) - i64::from(first.month());
    let borrowed = if days < 0 { i64::from(first.num_days_in_month()) } else { 0 };
    Ok(Period { months: months - i64::from(days < 0), days: days + borrowed, micros: micros.rem_euclid(DAY) })
}

/// With each 24 hours as a day and, if `months` is set, each 30 days as a month. All parts then have one sign.
pub(super) fn justified(period: Period, months: bool) -> Period {
    let within = Period::in_days(if months { period.length() } else { period.days * DAY + period.micros });
    if months {
        Period { months: within.days / 30, days: within.days % 30, ..within }
    } else {
        Period { months: period.months, ..within }
    }
}

/// A field of `extract`, in millionths.
pub(super) fn part(field: &str, value: &Value, ty: &Type) -> Result<i128, Fault> {
    let period = match ty {
        Type::Period => Period::of(value),
        Type::Time => Period::of_micros(value.int()),
        _ => {
            return part_of_moment(
                field,
                if *ty == Type::Date { datetime::midnight(value.int())? } else { value.int() },
            );
        }
    };
    let (years, months) = (period.months / 12, period.months % 12);
    Ok(millionths(match field {
        "epoch" => {
            return Ok(i128::from(years) * i128::from(DAY) * 1461 / 4
                + i128::from((30 * months + period.days) * DAY + period.micros));
        }
        "second" => return Ok((period.micros % MINUTE).into()),
        "millisecond" => return Ok(i128::from(period.micros % MINUTE) * 1000),
        "microsecond" => period.micros % MINUTE,
        "minute" => period.micros % HOUR / MINUTE,
        "hour" => period.micros / HOUR,
        "day" => period.days,
        "week" => period.days / 7,
        "month" => months,
        "quarter" => months / 3 + if period.months < 0 { -1 } else { 1 },
        "year" => years,
        "decade" => years / 10,
        _ => years / 100,
    }))
}

fn millionths(count: impl Into<i128>) -> i128 {
    count.into() * 1_000_000
}

fn part_of_moment(field: &str, micros: i64) -> Result<i128, Fault> {
    let date = datetime::timestamp(micros)?.date();
    Ok(match field {
        "epoch" => micros.into(),
        "century" => millionths((date.year() + 99) / 100),
        "decade" => millionths(date.year() / 10),
        "year" => millionths(date.year()),
        "isoyear" => millionths(date.iso_week().year()),
        "quarter" => millionths(date.quarter()),
        "month" => millionths(date.month()),
        "week" => millionths(date.iso_week().week()),
        "day" => millionths(date.day()),
        "dow" => millionths(date.weekday().num_days_from_sunday()),
        "isodow" => millionths(date.weekday().number_from_monday()),
        "doy" => millionths(date.ordinal()),
        _ => part(field, &micros.rem_euclid(DAY).into(), &Type::Time)?,
    })
}

pub(super) fn truncate(field: &str, value: &Value, ty: &Type) -> Result<Value, Fault> {
    let (_, months, micros) = crate::value::period::unit(field).unwrap_or(("quarter", 3, 0));
    if *ty == Type::Period {
        let whole = Period::of(value);
        return match months {
            0 => Period { micros: if micros == DAY { 0 } else { whole.micros - whole.micros % micros }, ..whole },
            _ => Period { months: whole.months - whole.months % months, ..Period::default() },
        }
        .value();
    }
    if months <= 12 {
        return super::date::truncate(value.int(), field).map(Value::from);
    }
    // A century starts in a year that ends in 01.
    let (year, years) = (datetime::timestamp(value.int())?.year(), months as i32 / 12);
    let first = year - (year - i32::from(years > 10)).rem_euclid(years);
    NaiveDate::from_yo_opt(first, 1).map(|day| datetime::micros(day.into()).into()).ok_or_else(datetime::out_of_range)
}

/// Each element is one step from the one before, so a series of months that starts on the 31st drifts.
pub(super) fn series(args: &Args) -> Result<Value, Fault> {
    let ty = args.ty(0);
    let step = args.get(2).cloned().unwrap_or_else(|| if ty.is_integer() { 1.into() } else { "1".into() });
    let Some(direction) = step.sign().filter(|sign| sign.is_ne()) else {
        return Err(Diagnostic::new("the step of a series cannot be 0")
            .help("give a positive or a negative step")
            .into());
    };
    let (mut items, mut next) = (Vec::new(), Some(args[0].clone()));
    while let Some(item) = next.filter(|item| order::compare(item, &args[1], ty) != direction) {
        next = match &item {
            Value::Int(number) if ty.is_integer() => number.checked_add(step.int()).map(Value::Int),
            Value::Int(moment) => Some(Period::of(&step).after(*moment)?.into()),
            _ => Some(numeric::fit(&numeric::add(&numeric::of(&item, ty), &numeric::of(&step, ty)), ty)?),
        };
        items.push(item);
        if items.len() % (1 << 16) == 0 {
            bounded_length(items.len() as i128)?;
        }
    }
    Ok(items.into())
}
