//! The workbench's single keys, each of which changes one thing about a window.

use super::{Change, Conversion, apply_all, nameable, no_frame, spelt};
use crate::diagnostic::{Diagnostic, DialectName, Language, Result, Span};
use crate::plan::catalog::Function;
use crate::plan::{Attribute, Bound, Exclusion, Expr, Frame, FrameUnit, Offset, Plan, WindowCall};
use crate::value::{Type, Unit, Value, cast, interval};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), allow(unreachable_pub))]
pub enum Knob {
    /// ROWS, RANGE or GROUPS.
    Unit,
    Exclusion,
    StartEarlier,
    StartLater,
    EndEarlier,
    EndLater,
    Direction,
    Nulls,
    Partition,
    Function,
}

/// The furthest that a bound steps before it becomes unbounded.
const REACH: f64 = 3.0;

/// The functions in the order in which the knob goes through them.
const FUNCTIONS: [&str; 15] = [
    "sum",
    "avg",
    "min",
    "max",
    "count",
    "first_value",
    "last_value",
    "lag",
    "lead",
    "row_number",
    "rank",
    "dense_rank",
    "percent_rank",
    "cume_dist",
    "ntile",
];

/// The user's whole text after one turn. `input` is the plan whose rows the call reads.
pub(crate) fn turn(call: &WindowCall, input: &Plan, knob: Knob) -> Result<String> {
    let changes = match knob {
        Knob::Direction => vec![Change::Direction],
        Knob::Nulls => vec![Change::Nulls],
        Knob::Partition => vec![partition(call, input)?],
        Knob::Function => vec![function(call, input)?],
        _ if !call.uses_frame() => return Err(Diagnostic::new(no_frame(call.call.name))),
        Knob::Unit => other_unit(call)?,
        Knob::Exclusion => next_exclusion(call)?,
        Knob::StartEarlier | Knob::StartLater | Knob::EndEarlier | Knob::EndLater => moved_bound(call, knob)?,
    };
    apply_all(call, &changes)
}

/// What one step of an offset is.
#[derive(Clone, Copy)]
enum Stride {
    Number,
    /// A day, in a language that measures only along numbers.
    DayNumber,
    Interval(Unit),
}

impl Stride {
    /// The step of a RANGE along this window's order, or why there is none.
    fn of_range(call: &WindowCall) -> Result<Self> {
        let key = match &call.spec.order[..] {
            [key] => &key.expr,
            [] => return Err(Diagnostic::new("RANGE needs an order, and this window has none.")),
            keys => {
                let count = keys.len();
                return Err(Diagnostic::new(format!(
                    "RANGE measures along one order key, and this window has {count}."
                )));
            }
        };
        let typed = call.spec.frame.offsets().find_map(|offset| match offset.ty {
            Type::Interval(_, last) => Some(Self::Interval(last)),
            _ => None,
        });
        Ok(match (&key.ty, call.span.language) {
            (ty, _) if ty.is_numeric() => Self::Number,
            (Type::Date, _) if !call.span.dialect.is_spark() => typed.unwrap_or(Self::Interval(Unit::Day)),
            (Type::Date, language) => typed.unwrap_or(language.pick(Self::Number, Self::DayNumber)),
            (Type::Interval(_, last), Language::Sql) => typed.unwrap_or(Self::Interval(*last)),
            (ty, Language::Sql) if ty.is_timestamp() => typed.unwrap_or(Self::Interval(Unit::Hour)),
            (ty, _) => {
                let (name, ty) = (key.label(), ty.sql());
                return Err(Diagnostic::new(format!("RANGE cannot measure a distance along {name}, which is a {ty}.")));
            }
        })
    }

    /// A bound as a signed number of steps from the current row.
    fn count(self, bound: &Bound) -> f64 {
        let steps = |offset: &Offset| match self {
            Self::Interval(unit) if offset.ty.is_interval() => offset.value.int() as f64 / unit.size() as f64,
            _ => cast::cast(&offset.value, &offset.ty, &Type::Double).map_or(0.0, |number| number.double()),
        };
        match bound {
            Bound::UnboundedPreceding => f64::NEG_INFINITY,
            Bound::Preceding(offset) => -steps(offset),
            Bound::CurrentRow => 0.0,
            Bound::Following(offset) => steps(offset),
            Bound::UnboundedFollowing => f64::INFINITY,
        }
    }

    fn bound(self, count: f64, dialect: DialectName) -> Bound<String> {
        let steps = count.abs().ceil() as i64;
        let offset = match self {
            Self::Interval(unit) => {
                let words = interval::words(steps.saturating_mul(unit.size()), &Type::Interval(unit, unit));
                match words.to_uppercase().trim_end_matches('S').split_once(' ') {
                    // The standard's spelling, which both servers take.
                    Some((count, unit)) if !dialect.is_spark() => format!("INTERVAL '{count}' {unit}"),
                    _ => format!("INTERVAL {}", words.to_uppercase()),
                }
            }
            Self::Number | Self::DayNumber => steps.to_string(),
        };
        match count {
            f64::NEG_INFINITY => Bound::UnboundedPreceding,
            f64::INFINITY => Bound::UnboundedFollowing,
            0.0 => Bound::CurrentRow,
            ..0.0 => Bound::Preceding(offset),
            _ => Bound::Following(offset),
        }
    }

    fn changes(self, frame: Frame<String>) -> Vec<Change> {
        let converts = matches!(self, Self::DayNumber) && frame.has_range_offset();
        let conversion = converts.then_some(Change::Convert(0, Conversion::DayNumber));
        conversion.into_iter().chain([Change::Frame(Some(frame))]).collect()
    }
}

fn other_unit(call: &WindowCall) -> Result<Vec<Change>> {
    let frame = &call.spec.frame;
    let has_offset = frame.offsets().next().is_some();
    let range = || if has_offset { Stride::of_range(call) } else { Ok(Stride::Number) };
    let has_groups = call.span.dialect == DialectName::Postgres && !call.spec.order.is_empty();
    let (unit, from, to) = match frame.unit {
        FrameUnit::Rows if has_groups && range().is_err() => (FrameUnit::Groups, Stride::Number, Stride::Number),
        FrameUnit::Rows => (FrameUnit::Range, Stride::Number, range()?),
        // Without an offset, GROUPS and RANGE are the same frame.
        FrameUnit::Range if has_groups && has_offset => (FrameUnit::Groups, range()?, Stride::Number),
        FrameUnit::Range => (FrameUnit::Rows, range()?, Stride::Number),
        FrameUnit::Groups => (FrameUnit::Rows, Stride::Number, Stride::Number),
    };
    let convert = |bound: &Bound| match from.count(bound) {
        steps if steps.is_finite() => {
            to.bound(steps.clamp(-f64::from(i32::MAX), f64::from(i32::MAX)), call.span.dialect)
        }
        unbounded => to.bound(unbounded, call.span.dialect),
    };
    Ok(to.changes(Frame { unit, start: convert(&frame.start), end: convert(&frame.end), exclusion: frame.exclusion }))
}

fn next_exclusion(call: &WindowCall) -> Result<Vec<Change>> {
    if call.span.dialect != DialectName::Postgres {
        return Err(Diagnostic::new(format!("{} has no EXCLUDE. PostgreSQL has.", call.span.dialect)));
    }
    let exclusion = match call.spec.frame.exclusion {
        Exclusion::NoOthers => Exclusion::CurrentRow,
        Exclusion::CurrentRow => Exclusion::Group,
        Exclusion::Group => Exclusion::Ties,
        Exclusion::Ties => Exclusion::NoOthers,
    };
    Ok(vec![Change::Frame(Some(Frame { exclusion, ..spelt(&call.spec.frame) }))])
}

fn moved_bound(call: &WindowCall, knob: Knob) -> Result<Vec<Change>> {
    let mut frame = spelt(&call.spec.frame);
    let step = match frame.unit {
        FrameUnit::Rows | FrameUnit::Groups => Some(Stride::Number),
        FrameUnit::Range => Stride::of_range(call).ok(),
    };
    // A RANGE that nobody asked for gives way to ROWS. One that was asked for can only skip the offsets.
    let reach = if step.is_some() || call.spec.frame_implied { REACH } else { 0.0 };
    if step.is_none() && call.spec.frame_implied {
        frame.unit = FrameUnit::Rows;
    }
    let step = step.unwrap_or(Stride::Number);
    let (start, end) = (step.count(&call.spec.frame.start), step.count(&call.spec.frame.end));
    let later = |count: f64| match count {
        f64::NEG_INFINITY => -reach,
        _ if count >= reach => f64::INFINITY,
        _ => count.floor() + 1.0,
    };
    let earlier = |count: f64| -later(-count);
    let bound = |count| step.bound(count, call.span.dialect);
    let refuse = |reason: &str| Err(Diagnostic::new(reason));
    match knob {
        Knob::StartEarlier if start.is_infinite() => {
            return refuse("The frame already starts at the partition's first row.");
        }
        Knob::EndLater if end.is_infinite() => return refuse("The frame already ends at the partition's last row."),
        Knob::StartLater if later(start) > end => return refuse("The frame cannot start after it ends."),
        Knob::EndEarlier if earlier(end) < start => return refuse("The frame cannot end before it starts."),
        Knob::StartLater if later(start).is_infinite() => return refuse("The frame's start goes no later than this."),
        Knob::EndEarlier if earlier(end).is_infinite() => return refuse("The frame's end goes no earlier than this."),
        Knob::StartEarlier => frame.start = bound(earlier(start)),
        Knob::StartLater => frame.start = bound(later(start)),
        Knob::EndEarlier => frame.end = bound(earlier(end)),
        _ => frame.end = bound(later(end)),
    }
    Ok(step.changes(frame))
}

/// Drops the partition, or takes the column that looks most like a group.
fn partition(call: &WindowCall, input: &Plan) -> Result<Change> {
    if !call.spec.partition.is_empty() {
        return Ok(Change::Partition(Vec::new()));
    }
    let used: Vec<&Attribute> = call.exprs().flat_map(Expr::columns).collect();
    let unused = nameable(input).into_iter().filter(|column| !used.contains(&column));
    let column = unused.min_by_key(|column| (!column.ty.is_text(), !column.ty.is_integer()));
    let column = column.ok_or_else(|| Diagnostic::new("There is no other column to partition by."))?;
    Ok(Change::Partition(vec![column]))
}

fn function(call: &WindowCall, input: &Plan) -> Result<Change> {
    let own = call.call.args.first().map(Expr::written).filter(|arg| !arg.is_constant()).cloned();
    let subject = own.or_else(|| {
        let column = nameable(input).into_iter().max_by_key(|column| column.ty.is_numeric())?;
        Some(column.expr(&Span::default()))
    });
    let change = |name: &&'static str| {
        let function = call.span.dialect.rules().function(name)?.0.function;
        let args = match *name {
            _ if matches!(function, Function::Window(_)) && call.spec.order.is_empty() => return None,
            "row_number" | "rank" | "dense_rank" | "percent_rank" | "cume_dist" => Vec::new(),
            "ntile" => vec![Expr::literal(Value::Int(3), Type::Int, &Span::default())],
            "sum" | "avg" => vec![subject.clone().filter(|subject| subject.ty.is_numeric())?],
            _ => vec![subject.clone()?],
        };
        Some(Change::Function(name, args))
    };
    let current = FUNCTIONS.iter().position(|name| call.call.entry.names.contains(name));
    let mut following = FUNCTIONS.iter().cycle().skip(current.map_or(0, |at| at + 1)).take(FUNCTIONS.len());
    following.find_map(change).ok_or_else(|| Diagnostic::new("There is no column for another function to read."))
}
