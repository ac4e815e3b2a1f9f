//! Evaluates a window call by way of a layout.
//!
//! 1. [`Layout`] sorts the rows once, and marks where partitions and peers begin.
//! 2. [`Frames`] gives each row's frame as a range of positions in that order, which EXCLUDE cuts into up to three.
//! 3. A function only reads those bounds: ranks are arithmetic, offsets are gathers, aggregates slide.
//!
//! A large layout is cut into pieces. Each core takes one at a time, gathers just the values that its frames reach,
//! and so works within its cache. Where the order does not matter, [`Slots`] does without the sort.
//!
//! A *row* is an index into the input. A *position* is an index into the sorted order.

pub(crate) mod aggregate;
mod codes;
pub(crate) mod counter;
mod frames;
mod groups;
mod key;
mod layout;
pub(crate) mod offset;
pub(crate) mod ranking;
mod ranks;
mod slots;
mod sort;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use aggregate::Aggregate;
pub(crate) use codes::Codes;
pub(crate) use frames::{Bounds, Frames, range_limit};
pub(crate) use groups::Groups;
pub(crate) use key::PackedKey;
pub(crate) use layout::{Keys, Layout, Place, Ties};
pub(crate) use slots::Slots;
pub(crate) use sort::exclusive_prefix_sum;

use crate::diagnostic::{Diagnostic, Result};
use crate::parallel::{self, BLOCK};
use crate::plan::catalog::Reads;
use crate::plan::limits::Limits;
use crate::plan::{Direction, WindowCall};
use crate::value::Column;

/// A piece gathers its first frame anew, so it starts inside a partition only at a frame of at most so many rows.
const MAX_OVERLAP: usize = BLOCK / 4;

/// The values of a call's expressions, in the order of the input.
#[derive(Clone, Default)]
pub(crate) struct Arguments {
    /// A constant argument has no column here: it is read from the call.
    pub values: Vec<Column>,
    pub filter: Option<Column>,
    pub within_group: Vec<(Column, Direction)>,
}

impl Arguments {
    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        Self {
            values: self.values.iter().map(|column| column.take(rows)).collect(),
            filter: self.filter.as_ref().map(|column| column.take(rows)),
            within_group: self.within_group.iter().map(|(key, direction)| (key.take(rows), *direction)).collect(),
        }
    }
}

/// What an evaluation needs of the engine.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub cancel: &'a AtomicBool,
    pub limits: &'a Limits,
}

impl Context<'_> {
    /// Fails if the work has to stop: it was cancelled, or it has used up the memory.
    pub(crate) fn check_cancelled(self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(Diagnostic::cancelled()) } else { self.limits.check_memory(0) }
    }

    /// Ends early on a cancel, so what is made from it counts only after [`Self::check_cancelled`].
    fn until_cancelled<T>(self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.take_while(move |_| !self.cancel.load(Ordering::Relaxed))
    }
}

/// The order of a call's results.
#[derive(Clone, Copy)]
pub(crate) enum By {
    Position,
    Row,
}

pub(crate) fn evaluate(
    window: &WindowCall,
    arguments: &Arguments,
    (layout, frames): (&Layout, &Frames),
    by: By,
    context: Context,
) -> Result<Column> {
    let (call, ty) = (&window.call, &window.output.ty);
    let in_pieces = |pieces: Vec<Range<usize>>, evaluate: &(dyn Fn(Range<usize>) -> Result<Column> + Sync)| {
        let make = |at: usize| {
            context.check_cancelled()?;
            evaluate(pieces[at].clone()).map_err(|error| {
                let row = error.row.map(|within| layout.row(pieces[at].start + within));
                error.in_row(row).at(&window.span)
            })
        };
        match by {
            By::Position => Column::from_pieces(ty, &pieces, &make),
            By::Row => Column::scattered(ty, &pieces, layout.rows(), &make),
        }
    };
    let height = layout.rows().len();
    match call.function().reads() {
        Reads::Offset => {
            let shifted = offset::evaluator(call, arguments, layout);
            in_pieces(parallel::blocks(height), &|piece| Ok(shifted(piece)))
        }
        Reads::LastValue => {
            let reader = offset::Lookup::new(call, &arguments.values[0], layout);
            in_pieces(parallel::blocks(height), &|piece| counter::evaluate(&reader, arguments, layout, piece))
        }
        Reads::Place(function) => in_pieces(parallel::blocks(height), &|piece| {
            Ok(ranking::evaluate(function, call, ty, layout.places_in(piece)))
        }),
        Reads::Frame => {
            let aggregate = Aggregate::new(call, ty, arguments, context);
            let pieces = match aggregate.collects() {
                true => parallel::pieces(height, height),
                false => layout.pieces(|place| frames.at(place).len() <= MAX_OVERLAP),
            };
            in_pieces(pieces, &|piece| aggregate.over_frames(layout.rows(), frames.bounds(layout, piece)))
        }
    }
}
