//! counter_diff: how far a counter has risen since its last reading.

use std::cmp::Ordering;
use std::ops::Range;

use super::offset::Lookup;
use super::{Arguments, Layout, Place};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::value::{Column, Value, print};

/// How a row stands to the reading before it. A position is that of the earlier reading.
pub(crate) enum CounterStep {
    Missing,
    First,
    /// The counter is lower than it was.
    Fell(usize),
    /// Its start time is later than it was.
    Restarted(usize),
    Rose(usize),
}

pub(crate) fn reading(reader: &Lookup, arguments: &Arguments, layout: &Layout, place: &Place) -> Result<CounterStep> {
    let (counter, starts, row) = (&arguments.values[0], arguments.values.get(1), layout.row(place.position));
    let now = counter.get(row);
    if now.is_negative() {
        return Err(Diagnostic::new(format!(
            "a counter cannot be negative, and this one is {}",
            print::cell(&now, &counter.ty)
        ))
        .help("for a value that can fall below zero, subtract its lag")
        .kind(ErrorKind::NegativeCounter));
    }
    let Some(earlier) = reader.source(place) else {
        return Ok(if now.is_null() { CounterStep::Missing } else { CounterStep::First });
    };
    let known = starts.filter(|starts| !starts.is_null(row) && !starts.is_null(layout.row(earlier)));
    Ok(match known.map(|starts| starts.get(row).cmp(&starts.get(layout.row(earlier)))) {
        Some(Ordering::Less) => {
            return Err(Diagnostic::new("the counter's start time is earlier than in the reading before")
                .help("order the window by time, and partition it by all that tells counters apart")
                .kind(ErrorKind::CounterStartFalls));
        }
        _ if now < counter.get(layout.row(earlier)) => CounterStep::Fell(earlier),
        Some(Ordering::Greater) => CounterStep::Restarted(earlier),
        _ => CounterStep::Rose(earlier),
    })
}

/// The call's values at some consecutive positions.
pub(super) fn evaluate(
    reader: &Lookup,
    arguments: &Arguments,
    layout: &Layout,
    positions: Range<usize>,
) -> Result<Column> {
    let counter = &arguments.values[0];
    let rise = |(at, place): (usize, Place)| {
        let reading = reading(reader, arguments, layout, &place).map_err(|error| error.in_row(Some(at)))?;
        let CounterStep::Rose(earlier) = reading else { return Ok(Value::Null) };
        // Only a negative earlier reading could overflow, and that is an error in its own row.
        Ok(match [place.position, earlier].map(|position| counter.get(layout.row(position))) {
            [Value::Double(now), before] => counter.ty.narrow(now - before.double()).into(),
            [Value::Decimal(now), before] => Value::Decimal(now.saturating_sub(before.digits())),
            [now, before] => now.int().saturating_sub(before.int()).into(),
        })
    };
    let rises: Vec<Value> = layout.places_in(positions).enumerate().map(rise).collect::<Result<_>>()?;
    Ok(Column::from_values(&counter.ty, &rises))
}
