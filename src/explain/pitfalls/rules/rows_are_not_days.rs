use chrono::Datelike;
use itertools::Itertools;

use crate::diagnostic::{Language, plural};
use crate::engine::window::{Keys, Layout, Ties};
use crate::explain::pitfalls::subject::cell;
use crate::explain::pitfalls::{Evidence, Fix, Pitfall, Subject};
use crate::language::rewrite::{Change, Conversion};
use crate::plan::catalog::{AggregateFunction, DateFunction, WindowFunction};
use crate::plan::{Bound, Call, Expr, Frame, FrameUnit, Offset};
use crate::value::{Column, Type, Value, datetime};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "rows-are-not-days",
    explanation: "\
        ROWS, lag and lead count rows, not time. Six rows back is six days back only if every day has exactly one \
        row. Where a day is missing the frame reaches further into the past, and where a day repeats it falls short. \
        A RANGE frame measures along the dates themselves. Or join to a calendar first, so that every day has its \
        row.",
    check,
};

/// Words in a name that say that the result is about a length of time.
const TIME_WORDS: [&str; 16] = [
    "yesterday",
    "tomorrow",
    "day",
    "days",
    "daily",
    "d",
    "dod",
    "week",
    "weeks",
    "weekly",
    "wow",
    "month",
    "months",
    "monthly",
    "mom",
    "yoy",
];
/// Words that say that it is about rows.
const ROW_WORDS: [&str; 2] = ["row", "rows"];
/// Dates that are typically further apart than so many periods are events, not a series with holes.
const USUAL_STEP: i64 = 3;
/// So many dates without a weekend are a calendar of working days.
const WORKING_DAYS: usize = 10;

/// How often the series has a row.
#[derive(Clone, Copy, PartialEq)]
enum Period {
    Day,
    Week,
    Month,
}

fn check(subject: &Subject) -> Option<Evidence> {
    let (spec, layout) = (&subject.call.spec, &subject.walk.layout);
    let (function, frame) = by_time(subject)?;
    let dates = dates(subject)?;
    let (period, numbers) = Period::of(&dates)?;
    let mut steps = steps(&numbers.take(layout.rows()), layout);
    let middles = [steps.len().checked_sub(1)? / 2, steps.len() / 2];
    let [lower, upper] = middles.map(|at| *steps.select_nth_unstable(at).1);
    // A second key shows that the user knows of several rows a day, and counts rows.
    let is_series = lower <= USUAL_STEP && spec.order.len() == 1;
    // A log of changes has near dates too, and there the row before is meant. A calendar has few holes.
    let is_series = is_series && (subject.call.uses_frame() || upper == 1);
    let means_time = is_series || subject.usage.is_called(|word| TIME_WORDS.contains(&word));
    if steps.iter().all(|step| *step == 1) || !means_time || subject.usage.is_called(|word| ROW_WORDS.contains(&word)) {
        return None;
    }
    let keys =
        Keys { partition: subject.keys().partition.clone(), order: vec![(numbers.clone(), subject.keys().order[0].1)] };
    let other = subject.reading(&function, &frame, &keys, Ties::InputOrder);
    // The row at an end of the frame, if it is not as many periods away as it is rows.
    let astray = |row: usize| {
        let place = layout.place(subject.walk.position(row));
        [&frame.start, &frame.end].into_iter().filter_map(Bound::rows).find_map(|rows| {
            let position = place.position.saturating_add_signed(rows as isize);
            let position = match subject.call.uses_frame() {
                true => position.clamp(place.partition.start, place.partition.end - 1),
                false => Some(position).filter(|at| {
                    place.partition.contains(at) && at.abs_diff(place.position) as u64 == rows.unsigned_abs()
                })?,
            };
            let (reached, rows) = (layout.row(position), position.abs_diff(place.position));
            let periods = numbers.ints()[row].abs_diff(numbers.ints()[reached]) as usize;
            (!dates.is_null(row) && !dates.is_null(reached) && periods != rows).then_some((reached, rows, periods))
        })
    };
    let difference = subject.difference_where(&other, |row| astray(row).is_some())?;
    let (row, unit) = (difference.row, period.name());
    let (reached, rows, periods) = astray(row)?;
    let (rows, periods) = (plural(rows, "row"), plural(periods, unit));
    let counter = if subject.call.uses_frame() { "ROWS" } else { subject.call.call.name };
    Some(Evidence {
        row: Some(row),
        headline: format!("{counter} counts rows, not {unit}s: {rows} from {} is {periods}", cell(&dates, row)),
        message: format!(
            "{counter} counts rows, and these dates do not come one to a {unit}. From {} it reaches {}, which is {rows} \
             but {periods} away, and gives {}. Counting {unit}s would give {}. {}",
            subject.row_name(row),
            cell(&dates, reached),
            difference.now,
            difference.other,
            difference.extent(),
        ),
        fix: fix(subject, &frame, period),
        ..Evidence::default()
    })
}

/// How many periods lie between each two neighbours. The `numbers` are by position.
fn steps(numbers: &Column, layout: &Layout) -> Vec<i64> {
    let (valid, numbers) = (numbers.validity(), numbers.ints());
    let has_both = |at: &usize| valid.is_none_or(|valid| valid.get_bit(at - 1) && valid.get_bit(*at));
    let later = layout.partitions().flat_map(|partition| partition.skip(1));
    later.filter(has_both).map(|at| (numbers[at] - numbers[at - 1]).abs()).collect()
}

/// The function and the RANGE frame that count periods where the call counts rows.
fn by_time(subject: &Subject) -> Option<(Call, Frame)> {
    let (call, spec) = (&subject.call.call, &subject.call.spec);
    spec.order.first()?;
    if subject.call.uses_frame() {
        // "All the rows before this one" is no length of time.
        let bounded = spec.frame.start.is_bounded() && spec.frame.end.is_bounded();
        let counts_rows = spec.frame.unit == FrameUnit::Rows && bounded && spec.frame.offsets().next().is_some();
        return counts_rows.then(|| (call.clone(), Frame { unit: FrameUnit::Range, ..spec.frame.clone() }));
    }
    let sign = [(WindowFunction::Lag, -1), (WindowFunction::Lead, 1)]
        .into_iter()
        .find(|(function, _)| subject.is(*function))?
        .1;
    let rows = sign * call.constant(1).int();
    // A neighbour's label, or an amount that is only tested for one value, is fetched to see what changed from one row to the next.
    let compares_periods = call.args[0].ty.is_numeric() || subject.usage.is_called(|word| TIME_WORDS.contains(&word));
    let compares_periods = compares_periods && !subject.query.tested.iter().any(|value| subject.usage.is(value));
    // Whoever fetches the neighbour's date is looking at the gaps.
    let fetches_date = subject.query.key_readers.iter().any(|other| other.shares_layout(spec));
    if rows == 0 || call.skips_nulls() || !compares_periods || fetches_date {
        return None;
    }
    let offset = Offset {
        value: rows.abs().into(),
        ty: Type::BigInt,
        written: call.args[1].clone(),
        on_fault: call.on_fault,
        open_ended: false,
    };
    let bound = if rows < 0 { Bound::Preceding(offset) } else { Bound::Following(offset) };
    let frame = Frame::new(FrameUnit::Range, bound.clone(), bound);
    Some((Call::new(AggregateFunction::Max, call.args[..1].to_vec()), frame))
}

fn is_day_number(key: &Expr) -> bool {
    key.call().is_some_and(|call| call.function() == DateFunction::UnixDate.into())
}

/// The first order key as dates, if that is what it holds.
fn dates(subject: &Subject) -> Option<Column> {
    let key = &subject.keys().order.first()?.0;
    let read = |text: Value| match text.text().len() {
        _ if text.is_null() => Some(text),
        10 => datetime::parse_date(text.text()).map(Value::Int),
        _ => None,
    };
    match key.ty {
        Type::String => Some(Column::from_values(&Type::Date, &key.values().map(read).collect::<Option<Vec<_>>>()?)),
        _ if key.ty == Type::Date || is_day_number(&subject.call.spec.order[0].expr) => {
            Some(key.clone().with_type(&Type::Date))
        }
        _ => None,
    }
}

impl Period {
    /// The period of the dates, and each date as a count of periods. None for working days, whose gaps are meant.
    fn of(dates: &Column) -> Option<(Self, Column)> {
        let days: Vec<i64> =
            dates.values().filter(|day| !day.is_null()).map(|day| day.int()).sorted_unstable().dedup().collect();
        let calendar: Vec<_> = days.iter().map(|day| datetime::date(*day).ok()).collect::<Option<_>>()?;
        let is_next_working_day = |(a, b): (&chrono::NaiveDate, &chrono::NaiveDate)| {
            let weekday = a.weekday().number_from_monday();
            weekday <= 5 && (*b - *a).num_days() == if weekday == 5 { 3 } else { 1 }
        };
        let ends_month = |date: &chrono::NaiveDate| date.succ_opt().is_some_and(|next| next.day() == 1);
        let period = match days.len() {
            WORKING_DAYS.. if calendar.iter().tuple_windows().all(is_next_working_day) => return None,
            2.. if calendar.iter().map(Datelike::day).all_equal() || calendar.iter().all(ends_month) => Self::Month,
            3.. if calendar.iter().map(Datelike::weekday).all_equal() => Self::Week,
            _ => Self::Day,
        };
        let number = |day: &i64| match period {
            Self::Day => *day,
            Self::Week => day.div_euclid(7),
            Self::Month => datetime::date(*day).map_or(0, |date| i64::from(date.year()) * 12 + i64::from(date.month())),
        };
        Some((
            period,
            Column::from_ints(&Type::BigInt, dates.ints().iter().map(number).collect(), dates.validity().cloned()),
        ))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }
}

fn fix(subject: &Subject, frame: &Frame, period: Period) -> Option<Fix> {
    let (call, key) = (&subject.call.call, &subject.call.spec.order[0].expr);
    let in_days = subject.call.span.language == Language::PySpark || is_day_number(key);
    let offset = |offset: &Offset| match (period, offset.value.int()) {
        (Period::Day, days) if in_days => Ok(days.to_string()),
        (Period::Week, weeks) if in_days => Ok((weeks * 7).to_string()),
        (Period::Day, days) => Ok(format!("INTERVAL {}", plural(days.unsigned_abs() as usize, "day").to_uppercase())),
        (Period::Week, weeks) => Ok(format!("INTERVAL {} DAYS", weeks * 7)),
        // Months have no fixed number of days, and a month before the 30th may not be a month's end.
        (Period::Month, _) if in_days || dates(subject).is_none_or(|dates| has_late_day(&dates)) => Err(()),
        (Period::Month, months) => {
            Ok(format!("INTERVAL {}", plural(months.unsigned_abs() as usize, "month").to_uppercase()))
        }
    };
    let frame = Frame {
        unit: frame.unit,
        start: frame.start.try_map(offset).ok()?,
        end: frame.end.try_map(offset).ok()?,
        exclusion: frame.exclusion,
    };
    let mut changes = vec![Change::KeepKeys(1), Change::Frame(Some(frame))];
    changes.extend((key.ty == Type::String).then_some(Change::Convert(0, Conversion::Date(None))));
    changes.extend((in_days && !is_day_number(key)).then_some(Change::Convert(0, Conversion::DayNumber)));
    if subject.call.uses_frame() {
        return subject.fix(format!("Count {}s, with a RANGE frame", period.name()), &changes);
    }
    // max has no default to give, and cannot choose among several rows of one date.
    let has_default = call.args[2].written().literal_value() != Some(&Value::Null);
    changes.push(Change::Function("max", vec![call.args[0].written().clone()]));
    let label = format!("Read the row of that very {}, with a RANGE frame", period.name());
    subject
        .fix(label, &changes)
        .filter(|_| !has_default && subject.call.spec.order.len() == 1 && !subject.walk.layout.has_ties())
}

fn has_late_day(dates: &Column) -> bool {
    dates.values().any(|day| !day.is_null() && datetime::date(day.int()).is_ok_and(|date| date.day() > 28))
}
