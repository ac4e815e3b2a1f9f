//! Evaluates a window call by way of a layout.
//!
//! 1. [`Layout`] sorts the rows once, and marks where partitions and peers begin.
//! 2. [`Frames`] gives each row's frame as a range of positions in that order.
//! 3. A function only reads those bounds: ranks are arithmetic, offsets are gathers, aggregates slide.
//!
//! A *row* is an index into the input. A *position* is an index into the sorted order.

pub mod aggregate;
mod codes;
mod frames;
mod layout;
pub mod offset;
pub mod ranking;

pub use codes::Codes;
pub use frames::{Frames, range_limit};
pub use layout::{Keys, Layout, Place, Ties};

use crate::diagnostic::Result;
use crate::plan::catalog::{Function, WindowFunction};
use crate::plan::{Direction, WindowCall};
use crate::value::Column;

/// The values of a call's expressions, in the order of the input.
#[derive(Clone, Default)]
pub struct Arguments {
    /// A constant argument has no column here: it is read from the call.
    pub values: Vec<Column>,
    pub filter: Option<Column>,
    pub within_group: Vec<(Column, Direction)>,
}

/// The call's value at each position.
pub fn evaluate(
    window: &WindowCall,
    arguments: &Arguments,
    layout: &Layout,
    frames: &Frames,
    ansi: bool,
) -> Result<Column> {
    let call = &window.call;
    let result = match call.function() {
        Function::Window(WindowFunction::Lag | WindowFunction::Lead) => Ok(offset::evaluate(call, arguments, layout)),
        Function::Window(function) if function != WindowFunction::NthValue => {
            Ok(ranking::evaluate(function, call, layout))
        }
        _ => aggregate::evaluate(call, &window.output.ty, arguments, layout.rows(), &mut frames.all(layout), ansi),
    };
    result.map_err(|error| {
        let row = error.row.map(|position| layout.row(position));
        error.in_row(row).at(&window.span)
    })
}
