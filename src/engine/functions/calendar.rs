//! The functions of dates and times that only PostgreSQL or MySQL has.

use chrono::{Datelike, NaiveDate};

use super::{Args, date_specifiers, date_template, number_template, period};
use crate::diagnostic::Diagnostic;
use crate::plan::catalog::{CalendarFunction, time_step};
use crate::value::datetime::{DAY, DAYS, HOUR, MINUTE, MONTHS, SECOND};
use crate::value::notation::moment;
use crate::value::{Fault, Notation, Period, Type, Unit, Value, Zone, datetime, decimal};

/// The days from the year 0 until 1970.
const EPOCH_DAY: i64 = 719_528;
const MAX_TIME: i64 = 839 * HOUR - SECOND;

pub(super) fn apply(function: CalendarFunction, args: &Args) -> Result<Value, Fault> {
    use CalendarFunction::*;
    let int = |at: usize| args[at].int();
    let date = || datetime::date(int(0));
    Ok(match function {
        Part => {
            let millionths = period::part(args[0].text(), &args[1], args.ty(1))?;
            if args.result.is_floating() {
                decimal::to_double(millionths, 6).into()
            } else {
                decimal::rescale(millionths, 6, args.result)?
            }
        }
        Truncate => period::truncate(args[0].text(), &args[1], args.ty(1))?,
        Bin => {
            let stride = Period::of(&args[0]);
            if stride.months != 0 || stride.length() <= 0 {
                return Err(Diagnostic::new("the stride must be positive, and have no months")
                    .help("for months use date_trunc")
                    .into());
            }
            (int(1) - (i128::from(int(1)) - i128::from(int(2))).rem_euclid(stride.length().into()) as i64).into()
        }
        Age if args.len() == 1 => period::age(args.now - args.now.rem_euclid(DAY), int(0))?.value()?,
        Age => period::age(int(0), int(1))?.value()?,
        ToTemplate if args.ty(0).is_numeric() => number_template::format(&args[0], args.ty(0), args[1].text())?.into(),
        ToTemplate if args[1].text().is_empty() => Value::Null,
        ToTemplate => date_template::format(&args[0], args.ty(0), args[1].text())?.into(),
        FromTemplate if args.len() == 1 => {
            let micros = (args[0].double() * 1e6).round_ties_even();
            (micros.abs() < 8e18).then_some(micros as i64).ok_or_else(datetime::out_of_range)?.into()
        }
        FromTemplate => {
            let (day, time) = date_template::parse(args[0].text(), args[1].text())?;
            if *args.result == Type::Date { day } else { day * DAY + time }.into()
        }
        MakePeriod => {
            let clock = int(4) as f64 * 3600.0 + int(5) as f64 * 60.0 + args[6].double();
            Period {
                months: 12 * int(0) + int(1),
                days: 7 * int(2) + int(3),
                micros: (clock * 1e6).round_ties_even() as i64,
            }
            .value()?
        }
        JustifyHours | JustifyInterval => {
            period::justified(Period::of(&args[0]), function == JustifyInterval).value()?
        }
        AtZone => {
            let name = args[0].text();
            let known = name.contains('/').then(|| Zone::named(name)).transpose()?.flatten();
            let zone = known.or_else(|| Zone::abbreviated(name));
            let zone = zone.ok_or_else(|| {
                Diagnostic::unsupported(format!("the time zone '{name}'")).help("write one such as 'America/New_York'")
            })?;
            if *args.result == Type::TimestampNtz {
                return Ok(int(1).saturating_add(zone.offset_at(int(1))?).into());
            }
            // A time that the clocks show twice is the later one.
            let (early, late) = (zone.offset_of_clock(int(1))?, zone.offset_at(int(1).saturating_add(DAY))?);
            int(1)
                .saturating_sub(if zone.offset_at(int(1).saturating_sub(late))? == late { late } else { early })
                .into()
        }
        Same => args[0].clone(),
        Series => period::series(args)?,
        Now => (args.now - args.now.rem_euclid(SECOND)).into(),
        Steps => int(0).saturating_mul(time_step(args[1].text()).map_or(1, |(_, size)| size)).into(),
        Later | Earlier => moved(args, function == Earlier)?,
        WholeUnits => match time_step(args[0].text()).unwrap_or((Unit::Day, DAY)) {
            (Unit::Year | Unit::Month, size) => period::age(int(2), int(1))?.months / size,
            (_, size) => (int(2) - int(1)) / size,
        }
        .into(),
        TimeBetween => time_between(args[0].text(), args[1].text())?,
        Field => field(args[0].text(), int(1))?.into(),
        Week => week(int(0), int(1))?.1.into(),
        YearWeek => week(int(0), int(1) | 2).map(|(year, week)| 100 * i64::from(year) + week)?.into(),
        FullDayName => DAYS[date()?.weekday() as usize].into(),
        FullMonthName => MONTHS[date()?.month0() as usize].into(),
        ToSpecifiers if args[1].text().is_empty() => Value::Null,
        ToSpecifiers => date_specifiers::format(int(0), args.ty(0), args[1].text())?.into(),
        FromSpecifiers => date_specifiers::parse(args[0].text(), args[1].text(), args.result)?,
        DayNumber => (int(0) + EPOCH_DAY).into(),
        FromDayNumber if !(366..3_652_425).contains(&int(0)) => {
            return Err(Diagnostic::unsupported("a date of zeros").into());
        }
        FromDayNumber => (int(0) - EPOCH_DAY).into(),
        FromDayOfYear => {
            let year = i32::try_from(int(0)).ok().filter(|year| (0..=9999).contains(year) && int(1) > 0);
            let first = year.and_then(|year| NaiveDate::from_yo_opt(date_specifiers::full_year(year), 1));
            first
                .map(|first| datetime::days(first).saturating_add(int(1) - 1))
                .filter(|day| is_held(day.saturating_mul(DAY)))
                .into()
        }
        Seconds => (int(0) / SECOND).into(),
        FromSeconds => int(0).saturating_mul(SECOND).clamp(-MAX_TIME, MAX_TIME).into(),
        Epoch => Some(int(0) / SECOND).filter(|seconds| (0..=32_536_771_199).contains(seconds)).unwrap_or(0).into(),
        FromEpoch if !(0..=32_536_771_199).contains(&int(0)) => Value::Null,
        FromEpoch if args.len() == 1 => (int(0) * SECOND).into(),
        FromEpoch => date_specifiers::format(int(0) * SECOND, &Type::TimestampNtz, args[1].text())?.into(),
        PeriodDiff => (months_of_period(int(0))? - months_of_period(int(1))?).into(),
        PeriodAdd => {
            let months = months_of_period(int(0))? + int(1).clamp(-1 << 24, 1 << 24);
            (months / 12 * 100 + months % 12 + 1).into()
        }
    })
}

/// Whether it lies in the years 1 to 9999, beyond which MySQL gives NULL.
fn is_held(micros: i64) -> bool {
    (-719_162..=2_932_896).contains(&micros.div_euclid(DAY))
}

fn moved(args: &Args, backwards: bool) -> Result<Value, Fault> {
    let (step, sign) = (args.ty(1), if backwards { -1 } else { 1 });
    let amount = args[1].int().saturating_mul(if step.is_integer() { sign * DAY } else { sign });
    let (start, ty) = match (&args[0], args.result) {
        (Value::Text(text), _) => {
            let start = Notation::MySql.cast(&args[0], args.result, &Type::TimestampNtz).or_else(|fault| {
                if fault.lenient.as_ref().is_some_and(|start| !start.is_null()) {
                    Ok(fault.lenient.unwrap_or_default())
                } else {
                    Err(fault)
                }
            })?;
            let has_time = moment(text).is_some_and(|found| found.time.is_some())
                || matches!(step, Type::Interval(unit, _) if *unit > Unit::Day);
            (start.int(), if has_time { &Type::TimestampNtz } else { &Type::Date })
        }
        (time, Type::Time) => {
            return Ok(Some(time.int().saturating_add(amount))
                .filter(|time| time.unsigned_abs() <= MAX_TIME as u64)
                .into());
        }
        (day, Type::Date) => (datetime::midnight(day.int())?, args.result),
        (moment, _) => (moment.int(), args.result),
    };
    let end = if step.is_year_month() {
        datetime::add_months_to_timestamp(start, amount).ok()
    } else {
        start.checked_add(amount)
    };
    let end = end.filter(|end| is_held(*end)).map(|end| if *ty == Type::Date { end.div_euclid(DAY) } else { end });
    Notation::MySql.cast(&end.into(), ty, args.result)
}

/// Of two datetimes or two times. One of each gives NULL.
fn time_between(later: &str, earlier: &str) -> Result<Value, Fault> {
    let read = |text: &str| match moment(text)
        .filter(|_| text.len() >= 12 || text.trim_start_matches('-').contains('-'))
    {
        Some(found) => match found.time {
            Some(time) => Ok(Some((true, found.day * DAY + time))),
            None => {
                Err(Diagnostic::unsupported("timediff of a date without a time").help("use datediff or timestampdiff"))
            }
        },
        None => {
            let time = Notation::MySql
                .cast(&text.into(), &Type::String, &Type::Time)
                .unwrap_or_else(|fault| fault.lenient.into());
            Ok((!time.is_null()).then(|| (false, time.int())))
        }
    };
    let alike = read(later)?.zip(read(earlier)?).filter(|(later, earlier)| later.0 == earlier.0);
    Ok(alike.map(|((_, later), (_, earlier))| (later - earlier).clamp(-MAX_TIME, MAX_TIME)).into())
}

/// `value` is a time for a field of the clock, and else a date.
fn field(unit: &str, value: i64) -> Result<i64, Fault> {
    let date = || datetime::date(value);
    Ok(match unit {
        "hour" => value.abs() / HOUR,
        "minute" => value.abs() % HOUR / MINUTE,
        "second" => value.abs() % MINUTE / SECOND,
        "day" => date()?.day().into(),
        "week" => week(value, 0)?.1,
        "month" => date()?.month().into(),
        "quarter" => date()?.quarter().into(),
        "year" => date()?.year().into(),
        _ => 100 * i64::from(date()?.year()) + i64::from(date()?.month()),
    })
}

/// The year and the number of a day's week. Of the mode's bits, the first makes Monday the start of a week, and the second
/// gives the days before week 1 to the year before. Week 1 is the first with a Sunday or with four days, or if the third
/// bit is set, the first with four days or with a Monday.
pub(super) fn week(day: i64, mode: i64) -> Result<(i32, i64), Fault> {
    let [from_monday, spills, other_rule] = [1, 2, 4].map(|bit| mode & bit != 0);
    let start_of = |year: i32| {
        let first = NaiveDate::from_yo_opt(year, if from_monday == other_rule { 7 } else { 4 })
            .ok_or_else(datetime::out_of_range)?;
        let into_week =
            if from_monday { first.weekday().num_days_from_monday() } else { first.weekday().num_days_from_sunday() };
        Ok::<_, Fault>(datetime::days(first) - i64::from(into_week))
    };
    let year = match datetime::date(day)?.year() {
        year if spills && day < start_of(year)? => year - 1,
        year if spills && day >= start_of(year + 1)? => year + 1,
        year => year,
    };
    Ok((year, (day - start_of(year)?).div_euclid(7) + 1))
}

fn months_of_period(period: i64) -> Result<i64, Fault> {
    if !(1..=12).contains(&(period % 100)) || period > 1 << 30 {
        let error = Diagnostic::new(format!("{period} is not a period"));
        return Err(error.help("write a year and a month, as in 202601, or extract(YEAR_MONTH FROM day)").into());
    }
    Ok(i64::from(date_specifiers::full_year((period / 100) as i32)) * 12 + period % 100 - 1)
}
