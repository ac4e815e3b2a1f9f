//! Aggregates over frames. GROUP BY uses them too: a group is a frame that gives one row.
//!
//! The rows that do not count (NULLs, and those that FILTER or DISTINCT leaves out) are taken away first, and the
//! frames are shrunk to match. So no aggregate below meets a NULL, and `count` is a frame's length.

mod bits;
mod collect;
mod extreme;
mod fold;
mod moments;
mod percentile;
mod sum;

use std::ops::Range;

use fold::{Counting, InFrames, InSlots, Sets};
use polars_arrow::bitmap::Bitmap;

use super::{Arguments, Bounds, Context, Layout, Slots};
use crate::diagnostic::{Diagnostic, Result};
use crate::parallel::{self, BLOCK};
use crate::plan::Call;
use crate::plan::catalog::{AggregateFunction, Function};
use crate::value::{Column, NO_ROW, Type, with_validity};

/// Ranges of positions whose ends never move backwards.
type FrameIter<'a> = &'a mut dyn Iterator<Item = Range<usize>>;

/// A call, and the values that it reads.
pub(crate) struct Aggregate<'a> {
    call: &'a Call,
    ty: &'a Type,
    arguments: &'a Arguments,
    counted: Option<Bitmap>,
    context: Context<'a>,
}

/// Which rows of the input count towards `call`. None if all do.
pub(crate) fn counted(call: &Call, arguments: &Arguments) -> Option<Bitmap> {
    use AggregateFunction::*;
    let values = &arguments.values[..];
    let needed: Vec<&Column> = match call.function() {
        Function::Window(_) | Function::Aggregate(First | Last | AnyValue) if !call.skips_nulls() => Vec::new(),
        Function::Aggregate(MinBy | MaxBy) => vec![&values[1]],
        Function::Aggregate(function) if matches!(function, Count | Percentile) || function.reads_pairs() => {
            values.iter().collect()
        }
        _ => values.first().or(arguments.within_group.first().map(|(key, _)| key)).into_iter().collect(),
    };
    let conditions = arguments.filter.iter().chain(values.iter().filter(|_| call.function() == CountIf.into()));
    needed
        .into_iter()
        .filter_map(|column| column.validity().cloned())
        .chain(conditions.map(Column::truths))
        .reduce(|a, b| &a & &b)
}

/// Whether `call` keeps a state of a fixed size, to which rows are added one by one. It then needs no sort.
pub(crate) fn folds(call: &Call) -> bool {
    use AggregateFunction::*;
    let Function::Aggregate(function) = call.function() else { return false };
    matches!(function, Count | CountIf | Sum | Avg | Min | Max | BoolAnd | BoolOr | MinBy | MaxBy)
        || matches!(function, StddevSamp | StddevPop | VarSamp | VarPop | Skewness | Kurtosis)
        || matches!(function, BitAnd | BitOr | BitXor | Product)
        || function.reads_pairs()
}

impl<'a> Aggregate<'a> {
    pub(crate) fn new(call: &'a Call, ty: &'a Type, arguments: &'a Arguments, context: Context<'a>) -> Self {
        Self { call, ty, arguments, counted: counted(call, arguments), context }
    }

    /// Whether it keeps whole frames. The limit on that is for the whole column, which is therefore not cut.
    pub(super) fn collects(&self) -> bool {
        use AggregateFunction::{CollectList, CollectSet, ListAgg};
        matches!(self.call.function(), Function::Aggregate(CollectList | CollectSet | ListAgg))
    }

    /// The value in each slot, for a call that [`folds`]. An error names the slot's first row.
    pub(crate) fn over_slots(&self, slots: &Slots) -> Result<Column> {
        self.context.check_cancelled()?;
        let sets = InSlots { slots, counted: self.counted.as_ref() };
        self.folded(sets, |at| self.argument(at).clone(), |row| row as u32).map_err(|error| {
            let row = error.row.and_then(|slot| (0..slots.rows).find(|row| slots.of(*row) == slot));
            error.in_row(row)
        })
    }

    /// The value in each partition.
    pub(crate) fn over_partitions(&self, layout: &Layout) -> Result<Column> {
        let (count, height) = (layout.partition_count(), layout.rows().len());
        let pieces = parallel::pieces(count, if self.collects() { count } else { count.div_ceil(height / BLOCK + 1) });
        Column::from_pieces(self.ty, &pieces, &|at| {
            self.over_frames(layout.rows(), Bounds::of(pieces[at].clone().map(|number| layout.partition(number))))
        })
    }

    /// The value on each frame. `rows` gives the input's row at each position. An error names the frame's index.
    pub(crate) fn over_frames(&self, rows: &[u32], mut frames: Bounds) -> Result<Column> {
        self.context.check_cancelled()?;
        let height = rows.len();
        let (rows, first) = (&rows[frames.reach()], frames.reach().start as u32);
        let Some(counted) = &self.counted else {
            frames.renumber(|position| position - first);
            return self.over_counted(rows, InFrames { frames: &frames, height });
        };
        let counts = parallel::convert(rows, |row| counted.get_bit(*row as usize));
        let (mut kept, mut kept_before, mut next) = (vec![0; rows.len()], vec![0; rows.len() + 1], 0);
        for (row, counts, before) in itertools::izip!(rows, counts, &mut kept_before[1..]) {
            kept[next] = *row;
            next += usize::from(counts);
            *before = next as u32;
        }
        frames.renumber(|position| kept_before[(position - first) as usize]);
        self.over_counted(&kept[..next], InFrames { frames: &frames, height })
    }

    fn argument(&self, at: usize) -> &Column {
        let ordered = self.arguments.within_group.first().map(|(key, _)| key);
        self.arguments.values.get(at).or(ordered).expect("analysis checks the arguments")
    }

    /// The first argument in these rows.
    fn pick(&self, rows: impl Iterator<Item = Option<u32>>) -> Column {
        self.argument(0).take(&rows.map(|row| row.unwrap_or(NO_ROW)).collect::<Vec<_>>())
    }

    fn over_counted(&self, rows: &[u32], sets: InFrames) -> Result<Column> {
        use AggregateFunction::*;
        let (call, ty, context, bounds) = (self.call, self.ty, self.context, sets.frames);
        let values = |at: usize| self.argument(at).take(rows);
        let row = |position: Option<usize>| position.map(|position| rows[position]);
        let Function::Aggregate(function) = call.function() else {
            let skipped = call.constant(1).int() as usize - 1;
            return Ok(self.pick(bounds.iter().map(|mut frame| row(frame.nth(skipped)))));
        };
        let descending = self.arguments.within_group.first().is_some_and(|(_, direction)| direction.descending);
        let frames: FrameIter = &mut context.until_cancelled(bounds.iter());
        let column = match function {
            Count | CountIf | RegrCount => {
                Column::from_ints(ty, bounds.iter().map(|frame| frame.len() as i64).collect(), None)
            }
            First | AnyValue => self.pick(bounds.iter().map(|mut frame| row(frame.next()))),
            Last => self.pick(bounds.iter().map(|mut frame| row(frame.next_back()))),
            Median | Percentile | PercentileCont | PercentileDisc | PercentileApprox => {
                let weighted = percentile::Weighted {
                    values: values(0),
                    frequencies: (function == Percentile).then(|| values(1)),
                };
                percentile::evaluate(function, call, &weighted, descending, ty, frames, context)?
            }
            Mode => self.pick(collect::mode(&values(0), descending, frames, context).map(row)),
            CollectList => collect::list(&values(0), ty, frames, context)?,
            CollectSet => collect::set(&values(0), ty, frames, context)?,
            ApproxCountDistinct => collect::approximate_count(&values(0), call.constant(1), frames, context)?,
            Grouping | GroupingId => {
                return Err(Diagnostic::new(format!("`{}` takes no window", call.name))
                    .help("remove OVER, and use it with GROUP BY ROLLUP(...)"));
            }
            ListAgg => {
                let order: Vec<_> =
                    self.arguments.within_group.iter().map(|(key, direction)| (key.take(rows), *direction)).collect();
                collect::joined(&values(0), call.constant(1).text(), &order, frames, context)?
            }
            _ => self.folded(sets, values, |position| rows[position])?,
        };
        context.check_cancelled().map(|()| column)
    }

    /// `values` gives an argument at each of the positions that `sets` names, and `row` the input's row at one.
    fn folded(&self, sets: impl Sets, values: impl Fn(usize) -> Column, row: impl Fn(usize) -> u32) -> Result<Column> {
        use AggregateFunction::*;
        let Function::Aggregate(function) = self.call.function() else { unreachable!("only aggregates fold") };
        Ok(match function {
            Count | CountIf | RegrCount => {
                let counts = sets.states(Counting).map(|state| state.map_or(0, |((), count)| count as i64));
                Column::from_ints(self.ty, counts.collect(), None)
            }
            Sum => sum::sum(&values(0), self.ty, sets, sum::Results::new(self.call.on_fault, self.context))?,
            Avg | RegrAvgY => {
                sum::average(&values(0), self.ty, sets, sum::Results::new(self.call.on_fault, self.context))?
            }
            RegrAvgX => sum::average(&values(1), self.ty, sets, sum::Results::new(self.call.on_fault, self.context))?,
            BitAnd | BitOr | BitXor => bits::combined(function, &values(0), sets),
            RegrSxx => moments::spread(function, values(1).doubles(), sets),
            Min | Max | BoolAnd | BoolOr | MinBy | MaxBy => {
                let compared = values(usize::from(matches!(function, MinBy | MaxBy)));
                let positions = extreme::positions(&compared, matches!(function, Max | BoolOr | MaxBy), sets);
                self.pick(positions.map(|position| position.map(&row)))
            }
            StddevSamp | StddevPop | VarSamp | VarPop | Skewness | Kurtosis | RegrSyy => {
                moments::spread(function, values(0).doubles(), sets)
            }
            Product => moments::product(values(0).doubles(), sets),
            Corr | CovarSamp | CovarPop | RegrSlope | RegrIntercept | RegrR2 | RegrSxy => {
                moments::association(function, values(0).doubles(), values(1).doubles(), sets)
            }
            _ => unreachable!("`folds` lists the aggregates that come here"),
        })
    }
}

fn doubles(numbers: impl Iterator<Item = Option<f64>>) -> Column {
    let (numbers, validity) = with_validity(numbers);
    Column::from_doubles(&Type::Double, numbers, validity)
}
