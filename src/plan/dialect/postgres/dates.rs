//! Dates, times and intervals.

use std::ops::Range;

use itertools::Itertools;

use super::casts::{self, NUMERIC, is_untyped};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::catalog::signature::{ANY, DOUBLE, INT, TEXT, TIMESTAMP};
use crate::plan::catalog::{Accepts, CalendarFunction, DateFunction, Entry, Function, Generator, Typing};
use crate::plan::dialect::typings::{cast_all, date, local_timestamp, period, timestamp};
use crate::plan::{Call, Expr, ExprKind};
use crate::value::{Type, period};

entries! {
    DateFunction in Date;
    /// Today.
    CurrentDate "current_date" () -> date, Never;
    /// The moment at which the program started.
    CurrentTimestamp "now" | "current_timestamp" | "localtimestamp" () -> now, Never;
    /// The date with this year, month and day.
    MakeDate "make_date" (year: INT, month: INT, day: INT) -> date;

    CalendarFunction in Calendar;
    /// A part of a date, a time or an interval: extract(year FROM day). Also quarter, week, dow, isodow, doy and epoch.
    Part "extract" | "date_part" (field: TEXT.constant(), source: ANY) -> part;
    /// The start of the year, quarter, month, week, day, hour or minute. Of a date, it is a timestamp with time zone.
    Truncate "date_trunc" (field: TEXT.constant(), source: ANY) -> truncated;
    /// The start of the stretch of this length, counted from an origin, in which a timestamp falls.
    Bin "date_bin" (stride: ANY, source: TIMESTAMP, origin: ANY) -> bin;
    /// The years, months and days from the second date to the first, or from the only one until today.
    Age "age" (later: ANY, earlier: ANY.optional()) -> age;
    /// A date, an interval or a number as text, by a template such as 'YYYY-MM-DD' or 'FM990.00'.
    ToTemplate "to_char" (col: ANY, template: TEXT) -> formatted, Fallible;
    /// Reads a date by a template such as 'DD/MM/YYYY'.
    FromTemplate "to_date" (text: TEXT, template: TEXT) -> date;
    /// Reads a timestamp by a template, or makes one of the seconds since 1970.
    FromTemplate "to_timestamp" (col: ANY, template: TEXT.optional()) -> read_timestamp;
    /// An interval of these parts, which can be named: make_interval(days => 7).
    MakePeriod "make_interval" (years: INT.or(0), months: INT.or(0), weeks: INT.or(0), days: INT.or(0), hours: INT.or(0), mins: INT.or(0), secs: DOUBLE.or(0)) -> period;
    /// The interval with each 24 hours as a day.
    JustifyHours "justify_hours" (interval: ANY) -> justified;
    /// The interval with each 24 hours as a day, and each 30 days as a month.
    JustifyInterval "justify_interval" (interval: ANY) -> justified;
    /// `timestamp AT TIME ZONE 'Asia/Tokyo'`.
    AtZone "timezone" (zone: TEXT, source: TIMESTAMP) -> other_timestamp;
    /// The date of a timestamp.
    Same "date" (col: ANY) -> as_date;

    Generator in Generator;
    /// A row for each number or timestamp from the first to the last.
    Explode "generate_series" (first: ANY, last: ANY, step: ANY.optional()) -> series, Handled;
}

fn now(typing: &mut Typing) -> Result<Type> {
    if typing.call.name == "localtimestamp" { local_timestamp(typing) } else { timestamp(typing) }
}

fn is_time(ty: &Type) -> bool {
    ty.is_datetime() || matches!(ty, Type::Time | Type::Period)
}

/// The type of an argument that cannot be a quoted literal, since several forms of the function would take that.
fn source(typing: &Typing, at: usize) -> Result<Type> {
    let error = || {
        typing
            .mismatch(at, "a date, a timestamp or an interval")
            .help("a quoted date needs its type, as in DATE '2026-01-31'")
    };
    Some(typing.ty(at)).filter(is_time).ok_or_else(error)
}

/// Replaces the first argument with the full name of its field, which must be one of `known`.
fn field(typing: &mut Typing, known: &str) -> Result<String> {
    let (typed, span) = (typing.call.constant(0).text().to_lowercase(), typing.call.args[0].span.clone());
    let name =
        period::unit(&typed).map_or(if typed == "qtr" { "quarter" } else { &typed }, |(name, ..)| name).to_owned();
    if !known.split(' ').contains(&name.as_str()) {
        let is_rare =
            ["millennium", "julian", "timezone"].iter().any(|rare| name.starts_with(rare)) || typed.is_empty();
        let ty = typing.dialect.type_name(&typing.ty(1));
        let error = if is_rare {
            Diagnostic::unsupported(format!("the field '{name}'"))
        } else {
            Diagnostic::new(format!("`{}` has no field '{typed}' for a value of type {ty}", typing.call.name))
        };
        return Err(error.at(&span).help(format!("its fields are {}", known.replace(' ', ", "))));
    }
    typing.call.args[0] = Expr::literal(name.as_str().into(), casts::TEXT, &span);
    Ok(name)
}

const CALENDAR: &str = "century decade year quarter month week day";
const CLOCK: &str = "hour minute second millisecond microsecond";

fn part(typing: &mut Typing) -> Result<Type> {
    let is_exact = typing.call.name == "extract";
    let known = match source(typing, 1)? {
        Type::Date if is_exact => format!("{CALENDAR} isoyear dow isodow doy epoch"),
        Type::Time => format!("{CLOCK} epoch"),
        Type::Period => format!("{CALENDAR} {CLOCK} epoch"),
        _ => format!("{CALENDAR} {CLOCK} isoyear dow isodow doy epoch"),
    };
    Ok(match field(typing, &known)?.as_str() {
        _ if !is_exact => Type::Double,
        "epoch" if typing.ty(1) == Type::Date => Type::Decimal(14, 0),
        "epoch" | "second" => Type::Decimal(20, 6),
        "millisecond" => Type::Decimal(8, 3),
        _ => Type::Decimal(12, 0),
    })
}

fn truncated(typing: &mut Typing) -> Result<Type> {
    let ty = match source(typing, 1)? {
        Type::Date => Type::Timestamp,
        Type::Time => Type::Period,
        ty => ty,
    };
    typing.cast(1, &ty);
    let calendar = if ty == Type::Period { "year quarter month day" } else { CALENDAR };
    field(typing, &format!("{calendar} {CLOCK}")).map(|_| ty)
}

fn interval(typing: &mut Typing, at: usize) -> Result<()> {
    typing.insist(at, "an interval", |ty| matches!(ty, Type::Period | Type::Time | Type::String))?;
    typing.cast(at, &Type::Period);
    Ok(())
}

/// Casts these arguments to one type of timestamp. Where all are dates, it is the one with a time zone.
fn timestamps(typing: &mut Typing, places: Range<usize>) -> Result<Type> {
    for at in places.clone() {
        typing.insist(at, "a date or a timestamp", |ty| ty.is_datetime() || *ty == Type::String)?;
    }
    let has = |ty: Type| places.clone().any(|at| typing.ty(at) == ty);
    let ty = if has(Type::TimestampNtz) && !has(Type::Timestamp) { Type::TimestampNtz } else { Type::Timestamp };
    places.for_each(|at| typing.cast(at, &ty));
    Ok(ty)
}

fn bin(typing: &mut Typing) -> Result<Type> {
    interval(typing, 0)?;
    timestamps(typing, 1..3)
}

fn age(typing: &mut Typing) -> Result<Type> {
    timestamps(typing, 0..typing.call.args.len()).map(|_| Type::Period)
}

fn formatted(typing: &mut Typing) -> Result<Type> {
    match typing.ty(0) {
        Type::Date => typing.cast(0, &Type::Timestamp),
        Type::Time => typing.cast(0, &Type::Period),
        ty if is_time(&ty) || ty.is_numeric() => {}
        _ => return Err(typing.mismatch(0, "a date, an interval or a number")),
    }
    Ok(casts::TEXT)
}

fn read_timestamp(typing: &mut Typing) -> Result<Type> {
    let accepts = if typing.call.args.len() == 1 { Accepts::Double } else { Accepts::Text };
    typing.accept(0, accepts).map(|()| Type::Timestamp)
}

fn justified(typing: &mut Typing) -> Result<Type> {
    interval(typing, 0).map(|()| Type::Period)
}

fn other_timestamp(typing: &mut Typing) -> Result<Type> {
    Ok(if typing.ty(1) == Type::Timestamp { Type::TimestampNtz } else { Type::Timestamp })
}

fn as_date(typing: &mut Typing) -> Result<Type> {
    typing.insist(0, "a timestamp or a text", |ty| casts::exists(ty, &Type::Date))?;
    cast_all(typing, Type::Date)
}

/// Leaves one argument, the array of the series, whose elements become the rows.
fn series(typing: &mut Typing) -> Result<Type> {
    let given: Vec<Type> = typing.call.args.iter().map(|arg| arg.ty.clone()).collect();
    let is_exact = |ty: &Type| ty.is_integer() || ty.is_fractional() || is_untyped(ty);
    let ty = match given.iter().position(|ty| !is_exact(ty)) {
        _ if given.iter().all(is_untyped) => return Err(typing.mismatch(0, "a number or a timestamp")),
        None if given.iter().any(Type::is_fractional) => cast_all(typing, NUMERIC)?,
        None => cast_all(typing, if given.contains(&Type::BigInt) { Type::BigInt } else { Type::Int })?,
        Some(at) if !is_time(&given[at]) => return Err(typing.mismatch(at, "an integer, a numeric or a timestamp")),
        Some(_) if given.len() == 2 => {
            return Err(
                Diagnostic::new("a series of dates needs a step").help("add INTERVAL '1 day' as the third argument")
            );
        }
        Some(_) if given[..2].iter().all(is_untyped) => {
            return Err(typing.mismatch(0, "a date with its type, as in DATE '2026-01-31',"));
        }
        Some(_) => interval(typing, 2).and_then(|()| timestamps(typing, 0..2))?,
    };
    let (args, span) = (std::mem::take(&mut typing.call.args), Span::default());
    let series = Call { entry: &SERIES, args, ..typing.call.clone() };
    typing.call.args = vec![Expr::new(ExprKind::Call(series), Type::array(ty.clone(), false), true, &span)];
    Ok(ty)
}

static SERIES: Entry = Entry::unnamed(Function::Calendar(CalendarFunction::Series));
