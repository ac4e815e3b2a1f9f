//! lag and lead: the value so many rows away.

use std::ops::Range;

use super::{Arguments, Layout, Place};
use crate::plan::Call;
use crate::plan::catalog::{Function, WindowFunction};
use crate::value::{Column, NO_ROW};

/// Finds the position that a call reads.
pub(crate) struct Lookup {
    /// Negative for a row before the current one.
    pub step: i64,
    /// With IGNORE NULLS, the positions that have a value.
    candidates: Option<Vec<u32>>,
    /// Whether a row without a value reads none, as for counter_diff.
    needs_own_value: bool,
}

impl Lookup {
    pub(crate) fn new(call: &Call, values: &Column, layout: &Layout) -> Self {
        let is_counter = call.function() == WindowFunction::CounterDiff.into();
        let step = match call.function() {
            Function::Window(WindowFunction::Lag) => call.constant(1).int().saturating_neg(),
            _ if is_counter => -1,
            _ => call.constant(1).int(),
        };
        let valid = values.validity().filter(|_| is_counter || call.skips_nulls() && step != 0);
        let candidates = valid.map(|valid| {
            (0..).zip(layout.rows()).filter(|(_, row)| valid.get_bit(**row as usize)).map(|(at, _)| at).collect()
        });
        Self { step, candidates, needs_own_value: is_counter }
    }

    /// Whether the row at this position looks for another.
    pub(crate) fn looks_from(&self, position: usize) -> bool {
        let candidates = self.candidates.as_ref().filter(|_| self.needs_own_value);
        candidates.is_none_or(|candidates| candidates.binary_search(&(position as u32)).is_ok())
    }

    /// Whether a peer of this row could be read. A NULL that is passed over cannot.
    pub(crate) fn has_readable_peer(&self, place: &Place) -> bool {
        let Some(candidates) = &self.candidates else { return place.peers.len() > 1 };
        let first = candidates.partition_point(|at| (*at as usize) < place.peers.start);
        let mut peers = candidates[first..].iter().map(|at| *at as usize).take_while(|at| *at < place.peers.end);
        peers.any(|at| at != place.position)
    }

    /// None if the partition ends first.
    #[inline]
    pub(crate) fn source(&self, place: &Place) -> Option<usize> {
        let step = self.step as isize;
        let source = match &self.candidates {
            None => place.position.checked_add_signed(step)?,
            Some(_) if !self.looks_from(place.position) => return None,
            Some(candidates) => {
                let from = place.position + usize::from(step > 0);
                let next = candidates.partition_point(|candidate| (*candidate as usize) < from);
                *candidates.get(next.checked_add_signed(step - isize::from(step > 0))?)? as usize
            }
        };
        place.partition.contains(&source).then_some(source)
    }
}

/// What gives the call's values at some consecutive positions.
pub(super) fn evaluator<'a>(
    call: &Call,
    arguments: &Arguments,
    layout: &'a Layout,
) -> impl Fn(Range<usize>) -> Column + use<'a> {
    let (values, defaults) = (&arguments.values[0], &arguments.values[1]);
    let (reader, rows) = (Lookup::new(call, values, layout), layout.rows());
    // The default may be a column, so it is gathered too: from the current row, in a second half.
    let has_defaults = defaults.series().null_count() < defaults.len();
    let values = if has_defaults { Column::concat(&values.ty, [values, defaults]) } else { values.clone() };
    move |positions| {
        let row = |place: Place| match reader.source(&place) {
            Some(source) => rows[source],
            None if has_defaults => rows.len() as u32 + rows[place.position],
            None => NO_ROW,
        };
        values.take(&layout.places_in(positions).map(row).collect::<Vec<_>>())
    }
}
