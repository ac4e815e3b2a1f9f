//! What the stepper shows: the steps of a query, and why each row of a window got its value.
//!
//! A [`Walk`] evaluates one call again, on the same input and by the same code as the answer, and keeps the layout and
//! the frames. It describes any row on demand, so stepping backwards is free and only the rows on screen cost anything.

pub(crate) mod arithmetic;
mod carried;
pub(crate) mod chart;
pub(crate) mod compare;
mod counted;
pub(crate) mod number_line;
pub(crate) mod outline;
pub(crate) mod picture;
mod positions;
mod search;
mod sentences;
pub(crate) mod sheet;
pub(crate) mod step_table;

use std::ops::Range;
use std::sync::OnceLock;

use counted::Counted;
use itertools::Itertools;

use super::lineage::Lineage;
use crate::diagnostic::{DialectName, Result};
use crate::engine::window::offset::Lookup;
use crate::engine::window::{self, By, Frames, Keys, Layout, Place, aggregate};
use crate::engine::{Engine, WindowInput};
use crate::parallel;
use crate::plan::catalog::{AggregateFunction, Function, Reads, WindowFunction};
use crate::plan::{Expr, Plan, WindowCall};
use crate::value::{Column, print};

pub(crate) use compare::Twin;
pub(crate) use outline::{Step, StepKind};
pub(crate) use picture::Picture;
pub(crate) use positions::Positions;
pub(crate) use sentences::{Explanation, ordinal};
pub(crate) use sheet::{Cell, Placement, Sheet, SheetColumn, Tone};
pub(crate) use step_table::StepTable;

/// The five stages in which the stepper shows a window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stage {
    #[default]
    Input,
    Partition,
    Order,
    /// Each row in turn.
    Frame,
    Result,
}

impl Stage {
    pub(crate) const ALL: [Self; 5] = [Self::Input, Self::Partition, Self::Order, Self::Frame, Self::Result];
}

/// One window call, evaluated.
pub(crate) struct Walk {
    pub call: WindowCall,
    pub input: WindowInput,
    pub layout: Layout,
    /// The result at each position.
    pub values: Column,
    /// The position of each row.
    positions: Vec<u32>,
    frames: Frames,
    /// For lag, lead and counter_diff.
    reader: Option<Lookup>,
    /// The positions that count towards an aggregate, if not all do.
    counted: Option<Counted>,
    /// The rows gathered into partitions but not yet sorted, and the place of each row among those.
    gathered: OnceLock<(Layout, Vec<u32>)>,
    /// What gives the input, and the number that each of its rows has kept from earlier steps.
    numbers: (Lineage, Plan, OnceLock<crate::engine::Origin>),
    pub carried: Option<carried::Carried>,
}

impl Walk {
    /// Evaluates `call` on the rows of `input`. It need not be a call that the query has: it may be a variation.
    pub(crate) fn new(engine: &Engine, input: &Plan, call: &WindowCall) -> Result<Self> {
        let numbers = (Lineage::new(engine, input, call.span.dialect), input.clone(), OnceLock::new());
        let input = engine.window_input(input, call)?;
        engine.check_sort(input.keys.columns(), input.height)?;
        let layout = Layout::new(&input.keys, input.height).with_ties(engine.ties);
        let frames = Frames::new(&call.spec.frame, &input.keys, &layout).map_err(|error| error.at(&call.span))?;
        let values = window::evaluate(call, &input.arguments, (&layout, &frames), By::Position, engine.context())?;
        // The positions, and the second layout and its positions for the stage of partitions.
        engine.check_sort([], input.height)?;
        let is_offset = matches!(call.call.function().reads(), Reads::Offset | Reads::LastValue);
        let reader = is_offset.then(|| Lookup::new(&call.call, &input.arguments.values[0], &layout));
        let counted = aggregate::counted(&call.call, &input.arguments)
            .map(|counted| Counted::new(parallel::bitmap(layout.rows(), |row| counted.get_bit(*row as usize))));
        Ok(Self {
            call: call.clone(),
            positions: layout.positions(),
            input,
            layout,
            values,
            frames,
            reader,
            counted,
            gathered: OnceLock::new(),
            numbers,
            carried: None,
        })
    }

    /// With the user's own column, if the call is only a part of one. `node` computes the call.
    pub(crate) fn carrying(self, lineage: &Lineage, node: &Plan) -> Self {
        Self { carried: carried::Carried::new(lineage, node, &self.call), ..self }
    }

    /// For a caller that walks many windows of one query, and would have its rows numbered once.
    pub(crate) fn numbered_by(mut self, lineage: &Lineage) -> Self {
        self.numbers.0 = lineage.clone();
        self
    }

    /// For a caller that has the rows' numbers at hand.
    pub(crate) fn numbered(self, numbers: crate::engine::Origin) -> Self {
        self.numbers.2.get_or_init(|| numbers);
        self
    }

    /// The cells of a row, in the order of [`SheetColumn::choice`]: each as its plan, its column and its row. `node` computes the call.
    pub(crate) fn cells(&self, node: &Plan, row: usize) -> Vec<Option<(Plan, usize, usize)>> {
        let inputs = (0..self.input.columns.len()).map(|at| Some((node.inputs[0].clone(), at)));
        let own = node.columns.iter().position(|column| *column == self.call.output).map(|at| (node.clone(), at));
        let carried = self.carried.as_ref().map(|carried| (carried.project.clone(), carried.at));
        inputs
            .chain([own, carried])
            .map(|cell| cell.filter(|_| row < self.height()).map(|(plan, at)| (plan, at, row)))
            .collect()
    }

    /// The number that a row of the input keeps through the query, from 1.
    pub(crate) fn row_number(&self, row: usize) -> usize {
        let (lineage, input, numbers) = &self.numbers;
        numbers.get_or_init(|| lineage.numbers(input).unwrap_or_default()).of(row) as usize + 1
    }

    /// What `lag` or `lead` gives where there is no row to read.
    pub(crate) fn default(&self) -> Option<&Expr> {
        self.call.call.args.get(2).filter(|_| matches!(self.call.call.function().reads(), Reads::Offset))
    }

    /// The positions whose values could change a row's result: those that it reads, and the NULLs that it passes over.
    /// None for a ranking.
    pub(crate) fn looked_at(&self, place: &Place) -> Option<Positions> {
        let (source, skips) = (self.picks_a_row().then(|| self.source(place)).flatten(), self.call.call.skips_nulls());
        let Some(reader) = &self.reader else {
            let frame = self.reach(place)?;
            return Some(match source {
                Some(source) if !skips => (source..source + 1).into(),
                Some(source) if self.call.call.function() == AggregateFunction::Last.into() => {
                    frame.within(source..usize::MAX)
                }
                Some(source) => frame.within(0..source + 1),
                None if self.picks_a_row() && !skips => Positions::default(),
                None => frame,
            });
        };
        let is_counter = self.default().is_none();
        Some(
            match source {
                _ if reader.step == 0 || !(skips || is_counter) => return self.reach(place),
                _ if reader.step < 0 => {
                    source.unwrap_or(place.partition.start)..place.position + usize::from(is_counter)
                }
                _ => place.position + 1..source.map_or(place.partition.end, |source| source + 1),
            }
            .into(),
        )
    }

    pub(crate) fn stage_name(&self, stage: Stage) -> &'static str {
        let fourth = if self.call.uses_frame() { "Frame" } else { "Each row" };
        ["Input", "Partition", "Order", fourth, "Result"][stage as usize]
    }

    /// The row that stands on line `index` in this stage.
    pub(crate) fn row_at(&self, stage: Stage, index: usize) -> usize {
        match stage {
            Stage::Input => index,
            Stage::Partition => self.gathered().0.row(index),
            _ => self.layout.row(index),
        }
    }

    pub(crate) fn index_of(&self, stage: Stage, row: usize) -> usize {
        match stage {
            Stage::Input => row,
            Stage::Partition => self.gathered().1[row] as usize,
            _ => self.position(row),
        }
    }

    /// Does now what the first look at the stage of partitions would, so that no step has to wait.
    pub(crate) fn for_stepping(self) -> Self {
        self.gathered();
        (0..self.height().min(1)).for_each(|row| _ = self.row_number(row));
        self
    }

    fn gathered(&self) -> &(Layout, Vec<u32>) {
        self.gathered.get_or_init(|| {
            let layout =
                Layout::new(&Keys { partition: self.input.keys.partition.clone(), order: Vec::new() }, self.height());
            let positions = layout.positions();
            (layout, positions)
        })
    }

    /// The positions that a row's value comes from: its frame, or the row that lag or lead reads. None for a ranking.
    pub(crate) fn reach(&self, place: &Place) -> Option<Positions> {
        match &self.reader {
            Some(reader) => Some(reader.source(place).map_or(0..0, |source| source..source + 1).into()),
            None => self.call.uses_frame().then(|| self.frame(place)),
        }
    }

    /// Whether the function reads one row.
    pub(crate) fn picks_a_row(&self) -> bool {
        use AggregateFunction::{AnyValue, First, Last};
        use WindowFunction::{CounterDiff, Lag, Lead, NthValue};
        matches!(
            self.call.call.function(),
            Function::Window(Lag | Lead | NthValue | CounterDiff) | Function::Aggregate(First | Last | AnyValue)
        )
    }

    /// The position of that row, if there is one.
    pub(crate) fn source(&self, place: &Place) -> Option<usize> {
        let frame = self.frame(place);
        match (&self.reader, self.call.call.function()) {
            (Some(reader), _) => reader.source(place),
            (_, Function::Window(_)) => {
                self.nth_counted(frame, (self.call.call.constant(1).int() as usize).saturating_sub(1))
            }
            (_, Function::Aggregate(AggregateFunction::Last)) => self.last_counted(frame),
            _ => self.nth_counted(frame, 0),
        }
    }

    /// The position that counts after `skipped` others of `positions` have.
    fn nth_counted(&self, positions: Positions, mut skipped: usize) -> Option<usize> {
        for run in positions.runs() {
            let mut numbers = self.counted.as_ref().map_or(run.clone(), |counted| counted.numbers(run));
            if skipped < numbers.len() {
                let number = numbers.nth(skipped)?;
                return self.counted.as_ref().map_or(Some(number), |counted| counted.position(number));
            }
            skipped -= numbers.len();
        }
        None
    }

    fn last_counted(&self, positions: Positions) -> Option<usize> {
        let last = (positions.len() - self.skipped_in(positions.clone())).checked_sub(1)?;
        self.nth_counted(positions, last)
    }

    /// False for a NULL that is skipped, or a row that FILTER leaves out.
    pub(crate) fn counts(&self, position: usize) -> bool {
        self.counted.as_ref().is_none_or(|counted| counted.contains(position))
    }

    /// Which column of the input `expr` is, but for the casts that analysis adds.
    fn column_index(&self, expr: &Expr) -> Option<usize> {
        expr.written().column().and_then(|column| self.input.columns.iter().position(|known| known == column))
    }

    fn skipped_in(&self, positions: Positions) -> usize {
        let Some(counted) = &self.counted else { return 0 };
        positions.runs().map(|run| run.len() - counted.numbers(run).len()).sum()
    }

    pub(crate) fn height(&self) -> usize {
        self.positions.len()
    }

    pub(crate) fn position(&self, row: usize) -> usize {
        self.positions[row] as usize
    }

    pub(crate) fn frame(&self, place: &Place) -> Positions {
        Positions(self.frames.parts(place))
    }

    /// The frame before EXCLUDE takes anything out of it.
    pub(crate) fn bounds(&self, place: &Place) -> Range<usize> {
        self.frames.at(place)
    }

    pub(crate) fn dialect(&self) -> DialectName {
        self.call.span.dialect
    }

    /// The rows in the frame of `row`, in ascending order.
    pub(crate) fn frame_rows(&self, row: usize) -> Vec<usize> {
        self.frame(&self.layout.place(self.position(row)))
            .iter()
            .map(|position| self.layout.row(position))
            .sorted()
            .collect()
    }

    /// The result at a position, as text.
    pub(crate) fn value(&self, position: usize) -> String {
        match self.values.get(position) {
            value if value.is_null() || self.dialect().is_spark() => cell(&self.values, position),
            value => crate::diagnostic::printable(&self.dialect().rules().notation.print(&value, &self.values.ty)),
        }
    }

    /// The result for each row of the input.
    pub(crate) fn by_row(&self) -> Column {
        self.values.take(&self.positions)
    }

    /// A partition by its keys, such as `region = north`.
    pub(crate) fn partition_name(&self, number: usize) -> String {
        let row = self.first_row(number);
        let keys = self.call.spec.partition.iter().zip(&self.input.keys.partition);
        keys.map(|(key, values)| format!("{} = {}", label(key), cell(values, row))).join(", ")
    }
}

/// An expression as a column's title or in a sentence.
pub(crate) fn label(expr: &Expr) -> String {
    crate::diagnostic::printable(&expr.label())
}

/// A cell as text that is safe on a screen.
pub(crate) fn cell(column: &Column, row: usize) -> String {
    crate::diagnostic::printable(&print::cell(&column.get(row), &column.ty))
}
