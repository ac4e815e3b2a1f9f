//! Dates and times. A text or a number that is no date gives NULL.

use super::casts::{self, is_time};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::Expr;
use crate::plan::catalog::signature::{ANY, BIGINT, DATE, NUMBER, TEXT, TIMESTAMP};
use crate::plan::catalog::{Accepts, CalendarFunction, DateFunction, Entry, Function, Typing, time_step};
use crate::plan::dialect::typings::{bigint, cast_all, date, first, int, local_timestamp, text, time};
use crate::value::{Type, Unit};

entries! {
    DateFunction in Date;
    /// Today.
    CurrentDate "curdate" | "current_date" | "utc_date" () -> date, Never;
    /// The year. It is unsigned.
    Year "year" (col: DATE) -> year;
    /// The quarter, from 1 to 4.
    Quarter "quarter" (col: DATE) -> int;
    /// The month, from 1 to 12.
    Month "month" (col: DATE) -> int;
    /// The day of the month.
    Day "day" | "dayofmonth" (col: DATE) -> int;
    /// 1 for Sunday, up to 7 for Saturday.
    DayOfWeek "dayofweek" (col: DATE) -> int;
    /// 0 for Monday, up to 6 for Sunday.
    Weekday "weekday" (col: DATE) -> int;
    /// The day of the year, from 1.
    DayOfYear "dayofyear" (col: DATE) -> int;
    /// The ISO week, which starts on Monday.
    WeekOfYear "weekofyear" (col: DATE) -> int;
    /// The days from the second date to the first.
    DateDiff "datediff" (later: DATE, earlier: DATE) -> int;
    /// The last day of the month.
    LastDay "last_day" (col: DATE) -> date;

    CalendarFunction in Calendar;
    /// The second at which the program started.
    Now "now" | "current_timestamp" | "localtime" | "localtimestamp" | "sysdate" | "utc_timestamp" () -> local_timestamp, Never;
    /// `INTERVAL n DAY`, in which n can be any expression.
    Steps "interval" (count: ANY, unit: TEXT.constant()) -> steps;
    /// A date or a time, moved forwards by an INTERVAL.
    Later "date_add" | "adddate" (col: ANY, interval: ANY) -> moved, Fallible;
    /// A date or a time, moved backwards by an INTERVAL.
    Earlier "date_sub" | "subdate" (col: ANY, interval: ANY) -> moved, Fallible;
    /// A time or a datetime, moved forwards by a time.
    Later "addtime" (col: ANY, time: ANY) -> moved_by_time, Fallible;
    /// A time or a datetime, moved backwards by a time.
    Earlier "subtime" (col: ANY, time: ANY) -> moved_by_time, Fallible;
    /// The whole units from the first date to the second: timestampdiff(MINUTE, earlier, later).
    WholeUnits "timestampdiff" (unit: TEXT.constant(), earlier: ANY, later: ANY) -> whole_units;
    /// The first time less the second, as a time.
    TimeBetween "timediff" (later: TEXT, earlier: TEXT) -> time, Fallible;
    /// A part of a date or a time: extract(YEAR_MONTH FROM day).
    Field "extract" (unit: TEXT.constant(), col: ANY) -> field;
    /// That part of a time.
    Field "hour" | "minute" | "second" (col: ANY) -> own_field;
    /// The week of the year. Under mode 0 it starts on Sunday, and the days before the first Sunday are week 0.
    Week "week" (col: DATE, mode: BIGINT.or(0)) -> int;
    /// The year and the week as one number, such as 202605.
    YearWeek "yearweek" (col: DATE, mode: BIGINT.or(0)) -> int;
    /// Such as Monday.
    FullDayName "dayname" (col: DATE) -> text;
    /// Such as January.
    FullMonthName "monthname" (col: DATE) -> text;
    /// A date as text, by a format such as '%Y-%m-%d %H:%i'.
    ToSpecifiers "date_format" (col: TIMESTAMP, format: TEXT) -> text, Fallible;
    /// A time as text, by a format such as '%H:%i'.
    ToSpecifiers "time_format" (col: ANY, format: TEXT) -> formatted_time, Fallible;
    /// Reads a date or a time by a format such as '%d/%m/%Y'.
    FromSpecifiers "str_to_date" (text: TEXT, format: TEXT.constant()) -> read, Fallible;
    /// The date of a datetime or a text.
    Same "date" (col: DATE) -> first;
    /// A date or a text as a datetime.
    Same "timestamp" (col: TIMESTAMP, time: ANY.optional()) -> with_time;
    /// The time of a datetime or a text.
    Same "time" (col: ANY) -> as_time;
    /// The days since the year 0.
    DayNumber "to_days" (col: DATE) -> int;
    /// The date so many days after the year 0.
    FromDayNumber "from_days" (days: BIGINT) -> date;
    /// The date with this number in a year.
    FromDayOfYear "makedate" (year: BIGINT, day: BIGINT) -> date, Fallible;
    /// The seconds since midnight.
    Seconds "time_to_sec" (col: ANY) -> seconds;
    /// So many seconds as a time.
    FromSeconds "sec_to_time" (seconds: NUMBER) -> of_seconds;
    /// The seconds since 1970.
    Epoch "unix_timestamp" (col: TIMESTAMP) -> bigint;
    /// The datetime so many seconds after 1970, or its text by a format.
    FromEpoch "from_unixtime" (seconds: NUMBER, format: TEXT.optional()) -> of_seconds, Fallible;
    /// The months from the second period, such as 202601, to the first.
    PeriodDiff "period_diff" (later: BIGINT, earlier: BIGINT) -> int;
    /// The period, such as 202601, so many months later.
    PeriodAdd "period_add" (period: BIGINT, months: BIGINT) -> int;
}

fn year(_: &mut Typing) -> Result<Type> {
    Ok(Type::Unsigned(16))
}

fn unit(typing: &Typing, at: usize) -> Result<Unit> {
    let word = typing.call.constant(at).text();
    time_step(word)
        .filter(|_| !["millisecond", "microsecond", "dayofyear"].contains(&word))
        .map(|(unit, _)| unit)
        .ok_or_else(|| {
            let error = match word.contains('_') || word == "microsecond" {
                true => Diagnostic::unsupported(format!("the unit {}", word.to_uppercase())),
                false => Diagnostic::new(format!("MySQL has no unit {}", word.to_uppercase())).kind(ErrorKind::Syntax),
            };
            error.help("write YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND, with no S and no quotes")
        })
}

fn whole_seconds(typing: &mut Typing) -> Result<()> {
    if typing.ty(0).is_floating() || typing.ty(0).scale() > 0 {
        let error = Diagnostic::unsupported("fractions of a second").at(&typing.call.args[0].span);
        return Err(error.help("make the number whole first, with CAST(... AS SIGNED)"));
    }
    typing.accept(0, Accepts::BigInt)
}

fn steps(typing: &mut Typing) -> Result<Type> {
    let unit = unit(typing, 1)?;
    if unit == Unit::Second { whole_seconds(typing) } else { typing.accept(0, Accepts::BigInt) }?;
    Ok(Type::Interval(unit, unit))
}

/// A text stays a text, and has a time afterwards if it had one or is moved by hours.
pub(super) fn moved(typing: &mut Typing) -> Result<Type> {
    let unit = match typing.ty(1) {
        Type::Interval(unit, _) => unit,
        _ if typing.call.name.starts_with("date_") => {
            let error =
                Diagnostic::new(format!("`{}` needs an INTERVAL here", typing.call.name)).at(&typing.call.args[1].span);
            return Err(error
                .help(format!("write INTERVAL {} DAY", typing.call.args[1].span.one_line()))
                .kind(ErrorKind::Syntax));
        }
        _ => typing.accept(1, Accepts::BigInt).map(|()| Unit::Day)?,
    };
    let ty = match typing.ty(0) {
        Type::Date if unit > Unit::Day => Type::TimestampNtz,
        Type::Time if unit <= Unit::Day => Type::TimestampNtz,
        ty if is_time(&ty) => ty,
        _ => typing.accept(0, Accepts::Text).map(|()| casts::TEXT)?,
    };
    typing.cast(0, &ty);
    Ok(ty)
}

fn moved_by_time(typing: &mut Typing) -> Result<Type> {
    if !matches!(typing.ty(0), Type::Time | Type::TimestampNtz) || typing.ty(1).is_datetime() {
        return Err(Diagnostic::unsupported(format!("`{}` on these types", typing.call.name))
            .help("cast the first argument to TIME or DATETIME, and the second to TIME"));
    }
    typing.cast(1, &Type::Time);
    first(typing)
}

fn with_time(typing: &mut Typing) -> Result<Type> {
    static ADD_TIME: Entry = Entry::unnamed(Function::Calendar(CalendarFunction::Later));
    if typing.call.args.len() == 1 {
        return first(typing);
    }
    typing.call.entry = &ADD_TIME;
    moved_by_time(typing)
}

fn whole_units(typing: &mut Typing) -> Result<Type> {
    unit(typing, 0)?;
    if [1, 2].iter().any(|at| typing.ty(*at) != Type::Time) {
        (1..3).try_for_each(|at| typing.accept(at, Accepts::Timestamp))?;
    }
    Ok(Type::BigInt)
}

fn field(typing: &mut Typing) -> Result<Type> {
    let is_clock = typing.call.constant(0).text() != "year_month" && unit(typing, 0)? > Unit::Day;
    typing.cast(1, if is_clock { &Type::Time } else { &Type::Date });
    Ok(Type::Int)
}

fn own_field(typing: &mut Typing) -> Result<Type> {
    typing.call.args.insert(0, Expr::literal(typing.call.name.into(), casts::TEXT, &Span::default()));
    field(typing)
}

fn as_time(typing: &mut Typing) -> Result<Type> {
    cast_all(typing, Type::Time)
}

fn seconds(typing: &mut Typing) -> Result<Type> {
    as_time(typing).map(|_| Type::Int)
}

fn formatted_time(typing: &mut Typing) -> Result<Type> {
    typing.cast(0, &Type::Time);
    text(typing)
}

fn of_seconds(typing: &mut Typing) -> Result<Type> {
    whole_seconds(typing)?;
    Ok(match typing.call.args.len() {
        _ if typing.call.name == "sec_to_time" => Type::Time,
        1 => Type::TimestampNtz,
        _ => casts::TEXT,
    })
}

/// The format decides whether the result is a date, a time or both.
fn read(typing: &mut Typing) -> Result<Type> {
    let format = typing.call.constant(1).text();
    let has = |letters: &str| format.split('%').skip(1).any(|rest| rest.starts_with(|c| letters.contains(c)));
    Ok(match (has("MVUXYWabcjmvuxywde"), has("HISThiklrs")) {
        (true, true) => Type::TimestampNtz,
        (false, true) => Type::Time,
        _ => Type::Date,
    })
}
