//! What the stepper shows: the steps of a query, and why each row of a window got its value.
//!
//! A [`Walk`] reads the layout and frames that the answer was computed from, so the picture cannot disagree with
//! it. It describes any row on demand, so stepping backwards is free and only the rows on screen cost anything.

use std::ops::Range;

use itertools::Itertools;

use crate::diagnostic::Result;
use crate::engine::{Engine, WindowInput};
use crate::plan::{Expr, Plan, WindowCall, naming};
use crate::value::{Column, print};
use crate::window::{self, Frames, Layout, Place};

/// One window call, evaluated.
pub struct Walk {
    pub call: WindowCall,
    pub input: WindowInput,
    pub layout: Layout,
    /// The result at each position.
    pub values: Column,
    /// The position of each row.
    positions: Vec<u32>,
    frames: Frames,
}

impl Walk {
    /// Evaluates `call` on the rows of `input`. It need not be a call that the query has: it may be a variation.
    pub fn new(engine: &Engine, input: &Plan, call: &WindowCall) -> Result<Self> {
        let input = engine.window_input(input, call)?;
        let layout = Layout::new(&input.keys, input.table.height()).with_ties(engine.ties);
        let frames = Frames::new(&call.spec.frame, &input.keys, &layout).map_err(|error| error.at(&call.span))?;
        let values = window::evaluate(call, &input.arguments, &layout, &frames, engine.settings.ansi)?;
        Ok(Self { call: call.clone(), positions: layout.positions(), input, layout, values, frames })
    }

    pub fn height(&self) -> usize {
        self.positions.len()
    }

    pub fn position(&self, row: usize) -> usize {
        self.positions[row] as usize
    }

    pub fn frame(&self, place: &Place) -> Range<usize> {
        self.frames.at(place)
    }

    /// The result at a position, as text.
    pub fn value(&self, position: usize) -> String {
        cell(&self.values, position)
    }

    /// A partition by its keys, such as `region = north`.
    pub fn partition_name(&self, number: usize) -> String {
        let row = self.layout.row(self.layout.partition(number).start);
        let keys = self.call.spec.partition.iter().zip(&self.input.keys.partition);
        keys.map(|(key, values)| format!("{} = {}", label(key), cell(values, row))).join(", ")
    }
}

/// An expression as a column's title or in a sentence.
pub fn label(expr: &Expr) -> String {
    naming::spell(expr)
}

/// A cell as text that is safe on a screen.
pub fn cell(column: &Column, row: usize) -> String {
    crate::diagnostic::printable(&print::cell(&column.get(row), &column.ty))
}
