//! Dates and times, always in UTC.

use super::rules::*;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{DateField, DateFunction, Typing, time_step};
use crate::plan::{Call, Expr, ExprKind};
use crate::value::{Type, Unit, Value};

const FULL_PATTERN: &str = "yyyy-MM-dd HH:mm:ss";
const SECONDS: Type = Type::Decimal(8, 6);

entries! { DateFunction in Date;
    /// Reads text as a date, by a pattern such as 'dd/MM/yyyy' or else as a cast does.
    ToDate "to_date" (col: ANY, format: TEXT.optional().plain()) -> to_date, Checked;
    /// Reads text as a timestamp, by a pattern such as 'dd/MM/yyyy HH:mm' or else as a cast does.
    ToTimestamp "to_timestamp" (col: ANY, format: TEXT.optional().plain()) -> to_timestamp, Checked;
    /// to_timestamp, for a time on the clock that belongs to no zone.
    ToTimestampNtz "to_timestamp_ntz" (timestamp: ANY, format: TEXT.optional()) -> to_clock_time, Checked;
    /// to_date, but NULL for text that it cannot read.
    TryToDate "try_to_date" (col: ANY, format: TEXT.optional().plain()) -> readable_date, Fallible;
    /// to_timestamp, but NULL for text that it cannot read.
    TryToTimestamp "try_to_timestamp" (col: ANY, format: TEXT.optional()) -> readable_timestamp, Fallible;
    /// Writes a date or a timestamp by a pattern such as 'yyyy-MM'. MM is the month, and mm the minute.
    DateFormat "date_format" (date: TIMESTAMP, format: TEXT.plain()) -> string;
    /// date_format under another name. framewalk does not format numbers with it.
    ToChar "to_char" | "to_varchar" (col: ANY, format: TEXT) -> to_char [spelt |_, args| renamed("date_format", args)];
    /// The seconds since 1970 of a date, a timestamp or its text, or of now.
    UnixTimestamp "unix_timestamp" (timestamp: ANY.optional(), format: TEXT.or_text(FULL_PATTERN).plain()) -> epoch_seconds, Checked;
    /// unix_timestamp, with the time required.
    ToUnixTimestamp "to_unix_timestamp" (timestamp: ANY, format: TEXT.or_text(FULL_PATTERN)) -> epoch_seconds, Checked;
    /// Seconds since 1970 as text.
    FromUnixTime "from_unixtime" (timestamp: BIGINT, format: TEXT.or_text(FULL_PATTERN).plain()) -> string, Fallible;
    /// The date some days later.
    DateAdd "date_add" | "dateadd" (start: DATE, days: EXACT_INT.name_or_literal()) -> days_on
        [spelt |_, args| renamed("date_add", args)];
    /// The date some days earlier.
    DateSub "date_sub" (start: DATE, days: EXACT_INT.name_or_literal()) -> days_on;
    /// The number of days from `start` to `end`.
    DateDiff "datediff" | "date_diff" (end: DATE, start: DATE) -> int;
    /// The date some months later. A day that the month lacks becomes its last.
    AddMonths "add_months" (start: DATE, months: INT.name_or_literal()) -> date;
    /// The months from the second date to the first. Odd days count as 31sts of a month.
    MonthsBetween "months_between" (date1: TIMESTAMP, date2: TIMESTAMP, roundOff: BOOLEAN.or_true().plain()) -> double;
    /// The first day of the date's 'year', 'quarter', 'month' or 'week'. NULL for any other unit.
    Trunc "trunc" (date: DATE, format: TEXT.plain()) -> date, Fallible;
    /// The timestamp at which the 'year', 'month', 'week', 'day', 'hour' or other unit begins. The unit comes first.
    DateTrunc "date_trunc" (format: TEXT.plain(), timestamp: TIMESTAMP) -> timestamp, Fallible;
    /// The last day of the date's month.
    LastDay "last_day" (date: DATE) -> date;
    /// The first later date that falls on a day such as 'Mon'.
    NextDay "next_day" (date: DATE, dayOfWeek: TEXT.plain()) -> date, Fallible;
    /// The year.
    Year "year" (col: DATE) -> int;
    /// The quarter, from 1 to 4.
    Quarter "quarter" (col: DATE) -> int;
    /// The month, from 1 to 12.
    Month "month" (col: DATE) -> int;
    /// The day of the month.
    Day "day" | "dayofmonth" (col: DATE) -> int;
    /// The day of the week, from 1 for Sunday to 7 for Saturday.
    DayOfWeek "dayofweek" (col: DATE) -> int;
    /// The day of the week, from 0 for Monday to 6 for Sunday.
    Weekday "weekday" (col: DATE) -> int;
    /// The day of the year, from 1.
    DayOfYear "dayofyear" (col: DATE) -> int;
    /// The ISO week. It begins on a Monday, and week 1 has the year's first Thursday.
    WeekOfYear "weekofyear" (col: DATE) -> int;
    /// The hour, from 0 to 23.
    Hour "hour" (col: TIMESTAMP) -> int;
    /// The minute.
    Minute "minute" (col: TIMESTAMP) -> int;
    /// The second, without its fraction.
    Second "second" (col: TIMESTAMP) -> int;
    /// The day of the week in three letters, such as Mon.
    DayName "dayname" (col: DATE) -> string;
    /// The month in three letters, such as Jan.
    MonthName "monthname" (col: DATE) -> string;
    /// A field of a date, a timestamp or an interval, as in EXTRACT(YEAR FROM day).
    Extract "extract" | "date_part" | "datepart" (field: TEXT.constant().by_name(), source: ANY) -> extract
        [spelt |call, args| (call.name != "date_part").then(|| format!("{}({})", call.name, args.join(" FROM ")))];
    /// The timestamp some units later, as in timestampadd(HOUR, 2, start).
    TimestampAdd "timestampadd" | "timestamp_add" (unit: TEXT.constant().plain(), quantity: BIGINT, ts: TIMESTAMP) -> timestamp_add
        [spelt |_, args| renamed("timestampadd", args)];
    /// The whole units from `start` to `end`, as in timestampdiff(MINUTE, start, end).
    TimestampDiff "timestampdiff" | "timestamp_diff" (unit: TEXT.constant().plain(), start: TIMESTAMP, end: TIMESTAMP) -> timestamp_diff
        [spelt |_, args| renamed("timestampdiff", args)];
    /// The date with these parts.
    MakeDate "make_date" (year: INT, month: INT, day: INT) -> date, Checked;
    /// The timestamp with these parts.
    MakeTimestamp "make_timestamp" (years: INT, months: INT, days: INT, hours: INT, mins: INT, secs: NUMBER) -> make_timestamp, Checked;
    /// An interval of days, hours, minutes and seconds.
    MakeDayTime "make_dt_interval" (days: INT.or(0), hours: INT.or(0), mins: INT.or(0), secs: NUMBER.optional()) -> make_day_time;
    /// An interval of years and months.
    MakeYearMonth "make_ym_interval" (years: INT.or(0), months: INT.or(0)) -> year_month;
    /// The days since 1970, which a RANGE frame can count in.
    UnixDate "unix_date" (col: ANY) -> days_since_epoch;
    /// The date that many days after 1970-01-01.
    DateFromUnixDate "date_from_unix_date" (days: INT) -> date;
    /// A timestamp's seconds since 1970.
    UnixSeconds "unix_seconds" (col: ANY) -> since_epoch;
    /// A timestamp's milliseconds since 1970.
    UnixMillis "unix_millis" (col: ANY) -> since_epoch;
    /// A timestamp's microseconds since 1970.
    UnixMicros "unix_micros" (col: ANY) -> since_epoch;
    /// The timestamp that many seconds after 1970 began.
    TimestampSeconds "timestamp_seconds" (col: ANY) -> from_seconds;
    /// The timestamp that many milliseconds after 1970 began.
    TimestampMillis "timestamp_millis" (col: ANY) -> from_count;
    /// The timestamp that many microseconds after 1970 began.
    TimestampMicros "timestamp_micros" (col: ANY) -> from_count;
    /// What the clocks of a zone, such as 'Europe/Paris', show at a time in UTC.
    FromUtc "from_utc_timestamp" (timestamp: TIMESTAMP, tz: TEXT.literal()) -> zoned;
    /// The time in UTC at which the clocks of a zone show this.
    ToUtc "to_utc_timestamp" (timestamp: TIMESTAMP, tz: TEXT.literal()) -> zoned;
    /// What the clocks of `targetTz` show when those of `sourceTz` show this.
    ConvertZone "convert_timezone" (sourceTz: TEXT, targetTz: ANY, sourceTs: ANY.optional()) -> converted;
    /// The start of the bucket, such as INTERVAL 15 MINUTES, that a timestamp falls in. They are counted from `origin`, or 1970.
    TimeBucket "time_bucket" (bucket_size: ANY.constant().by_name(), ts: ANY, origin: ANY.optional().constant().by_name()) -> bucket;
    /// Today, in UTC.
    CurrentDate "current_date" | "curdate" () -> date [spelt |_, args| renamed("current_date", args)];
    /// The time at which the query began.
    CurrentTimestamp "current_timestamp" | "now" () -> timestamp;
}

/// Outside ANSI mode Spark reads text as the number of days only if it is a literal, and then strictly.
fn days_on(typing: &mut Typing) -> Result<Type> {
    let days = typing.call.args[1].written();
    let is_number = matches!(days.literal_value(), Some(Value::Text(text)) if text.trim().parse::<i32>().is_ok());
    if days.ty == Type::String && !is_ansi(typing) && !is_number {
        return Err(typing.mismatch(1, "an INT").without_kind());
    }
    Ok(Type::Date)
}

/// Without a pattern it is a cast, and the schema says so.
fn to_date(typing: &mut Typing) -> Result<Type> {
    readable_date(typing).inspect(|ty| cast_without_pattern(typing, ty))
}

fn to_timestamp(typing: &mut Typing) -> Result<Type> {
    readable_timestamp(typing).inspect(|ty| cast_without_pattern(typing, ty))
}

fn to_clock_time(typing: &mut Typing) -> Result<Type> {
    text_or_datetime(typing)?;
    if typing.call.constant(1).text().contains(['X', 'x', 'Z', 'z', 'V', 'O'])
        || typing.call.args.get(1).is_some_and(|format| format.literal_value().is_none())
    {
        return Err(Diagnostic::unsupported("a computed pattern, or one with a zone, in to_timestamp_ntz"));
    }
    cast_without_pattern(typing, &Type::TimestampNtz);
    Ok(Type::TimestampNtz)
}

fn converted(typing: &mut Typing) -> Result<Type> {
    if typing.call.args.len() == 2 {
        return Err(Diagnostic::unsupported("convert_timezone without a source zone").help("give 'UTC' first"));
    }
    typing.accept(1, Accepts::Text)?;
    typing.insist(2, "text, a date or a timestamp", |ty| ty.is_datetime() || *ty == Type::String)?;
    typing.cast(2, &Type::TimestampNtz);
    Ok(Type::TimestampNtz)
}

fn bucket(typing: &mut Typing) -> Result<Type> {
    let ty = typing.ty(1);
    if typing.ty(0).is_year_month() || typing.call.args.iter().any(|arg| arg.ty == Type::Void) {
        return Err(Diagnostic::unsupported("months or NULL in time_bucket").help("for months, use date_trunc"));
    }
    typing.insist(0, "an interval", Type::is_interval)?;
    typing.require(0, "longer than zero", |size| size.int() > 0)?;
    typing.insist(1, "a timestamp", Type::is_timestamp)?;
    if typing.call.args.len() == 2 {
        typing.call.args.push(Expr::literal(Value::Int(0), ty.clone(), &Span::default()));
    }
    typing.insist(2, "a timestamp of the same type", |origin| *origin == ty).map(|()| ty)
}

fn cast_without_pattern(typing: &mut Typing, ty: &Type) {
    if typing.call.args.len() == 1 {
        typing.cast(0, ty);
    }
}

fn readable_date(typing: &mut Typing) -> Result<Type> {
    if !typing.ty(0).is_datetime() {
        typing.accept(0, Accepts::Text)?;
    }
    Ok(Type::Date)
}

fn readable_timestamp(typing: &mut Typing) -> Result<Type> {
    if typing.call.args.len() > 1 || !typing.ty(0).is_numeric() {
        text_or_datetime(typing)?;
    }
    Ok(Type::Timestamp)
}

fn text_or_datetime(typing: &Typing) -> Result<()> {
    let wanted = "text, a date or a timestamp";
    typing.insist(0, wanted, |ty| ty.is_datetime() || *ty == Type::String)
}

fn to_char(typing: &mut Typing) -> Result<Type> {
    if !typing.ty(0).is_datetime() {
        return Err(Diagnostic::unsupported(format!("`{}` on anything but a date or a timestamp", typing.call.name))
            .help("use format_number for a number, and date_format for a date that is kept as text"));
    }
    typing.cast(0, &Type::Timestamp);
    Ok(Type::String)
}

fn epoch_seconds(typing: &mut Typing) -> Result<Type> {
    if typing.call.args.is_empty() {
        let (now, span) = (Call::new(DateFunction::CurrentTimestamp, Vec::new()), Span::default());
        typing.call.args = vec![
            Expr::new(ExprKind::Call(now), Type::Timestamp, false, &span),
            Expr::literal(FULL_PATTERN.into(), Type::String, &span),
        ];
    }
    text_or_datetime(typing).map(|()| Type::BigInt)
}

fn extract(typing: &mut Typing) -> Result<Type> {
    if typing.call.constant(0).is_null() {
        return Ok(Type::Double);
    }
    let (name, source) = (typing.call.constant(0).text().to_owned(), typing.ty(1));
    match (DateField::named(&name), &source) {
        (Some(DateField::Unit(unit)), Type::Interval(first, last)) if (*first..=*last).contains(&unit) => {
            Ok(match unit {
                Unit::Year | Unit::Day => Type::Int,
                Unit::Second => SECONDS,
                _ => Type::TinyInt,
            })
        }
        (None, _) | (_, Type::Interval(..)) => {
            let help = match name.to_lowercase().as_str() {
                "epoch" => "for seconds use unix_timestamp(time), or timestampdiff(SECOND, start, end)",
                _ if source.is_interval() => {
                    "an interval has only the fields in its type; timestampdiff counts any unit"
                }
                _ => "the fields are YEAR, QUARTER, MONTH, WEEK, DAY, DOW, DOW_ISO, DOY, HOUR, MINUTE and SECOND",
            };
            Err(Diagnostic::new(format!("{} has no field `{name}`", source.sql()))
                .at(&typing.call.args[0].span)
                .help(help)
                .kind(ErrorKind::UnknownDateField))
        }
        (Some(DateField::Unit(Unit::Second)), _) => typing.accept(1, Accepts::Timestamp).map(|()| SECONDS),
        (Some(DateField::Unit(Unit::Hour | Unit::Minute)), _) => {
            typing.accept(1, Accepts::Timestamp).map(|()| Type::Int)
        }
        _ => typing.accept(1, Accepts::Date).map(|()| Type::Int),
    }
}

fn timestamp_add(typing: &mut Typing) -> Result<Type> {
    check_unit(typing, |_| true).map(|()| typing.ty(2))
}

fn timestamp_diff(typing: &mut Typing) -> Result<Type> {
    check_unit(typing, |unit| !unit.eq_ignore_ascii_case("dayofyear")).map(|()| Type::BigInt)
}

fn check_unit(typing: &Typing, allowed: fn(&str) -> bool) -> Result<()> {
    if typing.call.name.contains('_') && !written_in_pyspark(typing.call) {
        return Err(Diagnostic::new(format!("`{}` exists only in PySpark", typing.call.name))
            .help(format!("write {}(DAY, ...), with no quotes around the unit", typing.call.entry.names[0]))
            .kind(ErrorKind::UnknownFunction));
    }
    let units = "YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND";
    typing.require(0, units, |unit| time_step(unit.text()).is_some() && allowed(unit.text()))
}

fn make_timestamp(typing: &mut Typing) -> Result<Type> {
    typing.cast(5, &Type::Decimal(16, 6));
    Ok(Type::Timestamp)
}

fn make_day_time(typing: &mut Typing) -> Result<Type> {
    let seconds = Type::Decimal(18, 6);
    if typing.call.args.len() == 3 {
        let name = if written_in_pyspark(typing.call) { "0" } else { "0.000000" };
        typing.call.written_names.push((3, name.into()));
        typing.call.args.push(Expr::literal(Value::Decimal(0), seconds.clone(), &Span::default()));
    }
    typing.cast(3, &seconds);
    Ok(Type::DAY_TIME)
}

fn zoned(typing: &mut Typing) -> Result<Type> {
    typing.cast(0, &Type::Timestamp);
    Ok(Type::Timestamp)
}

fn year_month(_: &mut Typing) -> Result<Type> {
    Ok(Type::YEAR_MONTH)
}

fn days_since_epoch(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a date", |ty| *ty == Type::Date).map(|()| Type::Int)
}

fn since_epoch(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a timestamp", Type::is_timestamp).map(|()| Type::BigInt)
}

fn from_seconds(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a number", Type::is_numeric).map(|()| Type::Timestamp)
}

fn from_count(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a whole number", Type::is_integer).map(|()| Type::Timestamp)
}
