//! lag and lead: the value so many rows away.

use super::{Arguments, Layout, Place};
use crate::plan::Call;
use crate::plan::catalog::WindowFunction;
use crate::value::{Column, NO_ROW};

/// Finds the position that a call reads.
pub struct Reader {
    /// Negative for a row before the current one.
    pub step: i64,
    /// With IGNORE NULLS, the positions that have a value.
    candidates: Option<Vec<u32>>,
}

impl Reader {
    pub fn new(call: &Call, values: &Column, layout: &Layout) -> Self {
        let step = call.constant(1).int() * if call.function() == WindowFunction::Lag.into() { -1 } else { 1 };
        let valid = values.validity().filter(|_| call.skips_nulls() && step != 0);
        let candidates = valid.map(|valid| {
            (0..).zip(layout.rows()).filter(|(_, row)| valid.get_bit(**row as usize)).map(|(at, _)| at).collect()
        });
        Self { step, candidates }
    }

    /// None if the partition ends first.
    pub fn source(&self, place: &Place) -> Option<usize> {
        let step = self.step as isize;
        let source = match &self.candidates {
            None => place.position.checked_add_signed(step)?,
            Some(candidates) => {
                let from = place.position + usize::from(step > 0);
                let next = candidates.partition_point(|candidate| (*candidate as usize) < from);
                *candidates.get(next.checked_add_signed(step - isize::from(step > 0))?)? as usize
            }
        };
        place.partition.contains(&source).then_some(source)
    }
}

pub(super) fn evaluate(call: &Call, arguments: &Arguments, layout: &Layout) -> Column {
    let (values, defaults) = (&arguments.values[0], &arguments.values[1]);
    let reader = Reader::new(call, values, layout);
    let sources =
        layout.places().map(|place| (reader.source(&place).map(|source| layout.rows()[source]), place.position));
    if defaults.series().null_count() == defaults.len() {
        return values.take(&sources.map(|(row, _)| row.unwrap_or(NO_ROW)).collect::<Vec<_>>());
    }
    // The default may be a column, so it is gathered too: from the current row, in a second half.
    let rows = sources.map(|(row, position)| row.unwrap_or(values.len() as u32 + layout.rows()[position]));
    Column::concat(&values.ty, [values, defaults]).take(&rows.collect::<Vec<_>>())
}
