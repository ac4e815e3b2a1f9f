//! Aggregates over frames. GROUP BY uses them too: a group is a frame that gives one row.
//!
//! The rows that do not count (NULLs, and those that FILTER or DISTINCT leaves out) are taken away first, and the
//! frames are shrunk to match. So no aggregate below meets a NULL, and `count` is a frame's length.

mod bits;
mod collect;
mod exact;
mod extreme;
mod fold;
mod moments;
mod percentile;
mod sum;
mod youngs_cramer;

use std::ops::Range;

use fold::{Counting, InFrames, InSlots, Sets};
use polars_arrow::bitmap::Bitmap;

use super::{Arguments, Bounds, Context, Layout, Slots};
use crate::diagnostic::{Diagnostic, Result};
use crate::parallel::{self, BLOCK};
use crate::plan::Call;
use crate::plan::catalog::{AggregateFunction, Function};
use crate::value::{Column, NO_ROW, Notation, Type, with_validity};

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
        Function::Aggregate(ArrayAgg) => Vec::new(),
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

/// How an aggregate is computed.
#[derive(Clone, Copy)]
enum Method {
    /// With a state of a fixed size, to which rows are added one by one. It needs no sort.
    Fold(Folding),
    /// The row so many positions into the frame.
    Nth(usize),
    Last,
    Percentile(AggregateFunction),
    Mode,
    List,
    Set,
    DistinctEstimate,
    Joined,
    /// GROUP BY works these out itself.
    GroupingFlag,
}

/// A number is the place of the argument that is read.
#[derive(Clone, Copy)]
enum Folding {
    Count,
    Sum,
    Average(usize),
    Product,
    Bits(AggregateFunction),
    Least(usize),
    Greatest(usize),
    Spread(AggregateFunction, usize),
    Association(AggregateFunction),
}

impl Method {
    fn of(call: &Call) -> Self {
        use AggregateFunction::*;
        let Function::Aggregate(function) = call.function() else {
            return Self::Nth(call.constant(1).int() as usize - 1);
        };
        match function {
            Count | CountIf | RegrCount => Self::Fold(Folding::Count),
            Sum => Self::Fold(Folding::Sum),
            Avg | RegrAvgY => Self::Fold(Folding::Average(0)),
            RegrAvgX => Self::Fold(Folding::Average(1)),
            Product => Self::Fold(Folding::Product),
            BitAnd | BitOr | BitXor => Self::Fold(Folding::Bits(function)),
            Min | BoolAnd | MinBy => Self::Fold(Folding::Least(usize::from(function == MinBy))),
            Max | BoolOr | MaxBy => Self::Fold(Folding::Greatest(usize::from(function == MaxBy))),
            StddevSamp | StddevPop | VarSamp | VarPop | Skewness | Kurtosis | RegrSyy | RegrSxx => {
                Self::Fold(Folding::Spread(function, usize::from(function == RegrSxx)))
            }
            Corr | CovarSamp | CovarPop | RegrSlope | RegrIntercept | RegrR2 | RegrSxy => {
                Self::Fold(Folding::Association(function))
            }
            First | AnyValue => Self::Nth(0),
            Last => Self::Last,
            Median | Percentile | PercentileCont | PercentileLinear | PercentileDisc | PercentileApprox => {
                Self::Percentile(function)
            }
            Mode => Self::Mode,
            CollectList | ArrayAgg => Self::List,
            CollectSet => Self::Set,
            ApproxCountDistinct => Self::DistinctEstimate,
            ListAgg => Self::Joined,
            Grouping | GroupingId => Self::GroupingFlag,
        }
    }
}

/// Whether `call` needs no sort.
pub(crate) fn folds(call: &Call) -> bool {
    matches!(Method::of(call), Method::Fold(_))
}

impl<'a> Aggregate<'a> {
    pub(crate) fn new(call: &'a Call, ty: &'a Type, arguments: &'a Arguments, context: Context<'a>) -> Self {
        Self { call, ty, arguments, counted: counted(call, arguments), context }
    }

    /// Whether it keeps whole frames. The limit on that is for the whole column, which is therefore not cut.
    pub(super) fn collects(&self) -> bool {
        matches!(Method::of(self.call), Method::List | Method::Set | Method::Joined)
    }

    /// The value in each slot, for a call that [`folds`]. An error names the slot's first row.
    pub(crate) fn over_slots(&self, slots: &Slots) -> Result<Column> {
        self.context.check_cancelled()?;
        let sets = InSlots { slots, counted: self.counted.as_ref() };
        let Method::Fold(folding) = Method::of(self.call) else { unreachable!("slots are made only if `folds` holds") };
        self.folded(folding, sets, |at| self.argument(at).clone(), |row| row as u32).map_err(|error| {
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
        let (call, ty, context, bounds) = (self.call, self.ty, self.context, sets.frames);
        let values = |at: usize| self.argument(at).take(rows);
        let row = |position: Option<usize>| position.map(|position| rows[position]);

        let descending = self.arguments.within_group.first().is_some_and(|(_, direction)| direction.descending);
        let frames: FrameIter = &mut context.until_cancelled(bounds.iter());
        let order = || {
            self.arguments.within_group.iter().map(|(key, direction)| (key.take(rows), *direction)).collect::<Vec<_>>()
        };
        let column = match Method::of(call) {
            Method::Fold(folding) if !bounds.later.is_empty() => {
                self.folded(folding, fold::InParts(sets), values, |position| rows[position])?
            }
            Method::Fold(Folding::Count) => {
                Column::from_ints(ty, bounds.iter().map(|frame| frame.len() as i64).collect(), None)
            }
            Method::Fold(folding) => self.folded(folding, sets, values, |position| rows[position])?,
            Method::Nth(skipped) => self.pick(bounds.positions().map(|mut frame| row(frame.nth(skipped)))),
            Method::Last => self.pick(bounds.positions().map(|mut frame| row(frame.next_back()))),
            Method::Percentile(function) => {
                let weighted = percentile::Weighted {
                    values: values(0),
                    frequencies: (function == AggregateFunction::Percentile).then(|| values(1)),
                };
                percentile::evaluate(function, call, &weighted, descending, ty, frames, context)?
            }
            Method::Mode => self.pick(collect::mode(&values(0), descending, frames, context).map(row)),
            Method::List => {
                let is_null_if_empty = call.function() == AggregateFunction::ArrayAgg.into();
                collect::list(&values(0), ty, &order(), bounds, is_null_if_empty, context)?
            }
            Method::Set => collect::set(&values(0), ty, frames, context)?,
            Method::DistinctEstimate => collect::approximate_count(&values(0), call.constant(1), frames, context)?,
            Method::GroupingFlag => {
                return Err(Diagnostic::new(format!("`{}` takes no window", call.name))
                    .help("remove OVER, and use it with GROUP BY ROLLUP(...)"));
            }
            Method::Joined => collect::joined(&values(0), call, ty, &order(), bounds, context)?,
        };
        context.check_cancelled().map(|()| column)
    }

    /// `values` gives an argument at each of the positions that `sets` names, and `row` the input's row at one.
    fn folded(
        &self,
        folding: Folding,
        sets: impl Sets,
        values: impl Fn(usize) -> Column,
        row: impl Fn(usize) -> u32,
    ) -> Result<Column> {
        let (results, engine) = (sum::Results::new(self.call.on_fault, self.context), self.call.casting.notation);
        Ok(match folding {
            Folding::Sum | Folding::Average(_) | Folding::Spread(..)
                if exact::takes(self.ty)
                    && let Function::Aggregate(function) = self.call.function() =>
            {
                exact::evaluate(function, &values(0), self.ty, sets)?
            }
            Folding::Count => {
                let counts = sets.states(Counting).map(|state| state.map_or(0, |((), count)| count as i64));
                Column::from_ints(self.ty, counts.collect(), None)
            }
            Folding::Sum => sum::sum(&values(0), self.ty, sets, results)?,
            Folding::Average(at) => sum::average(&values(at), self.ty, sets, results)?,
            Folding::Product => moments::product(values(0).doubles(), sets),
            Folding::Bits(function) => bits::combined(function, &values(0), sets),
            Folding::Least(at) | Folding::Greatest(at) => {
                let compared = values(at);
                let positions = extreme::positions(&compared, matches!(folding, Folding::Greatest(_)), sets);
                self.pick(positions.map(|position| position.map(&row)))
            }
            Folding::Spread(function, at) if engine == Notation::Postgres => {
                youngs_cramer::evaluate(function, values(at).doubles(), None, sets)
            }
            Folding::Association(function) if engine == Notation::Postgres => {
                youngs_cramer::evaluate(function, values(0).doubles(), Some(values(1).doubles()), sets)
            }
            Folding::Spread(function, at) => moments::spread(function, values(at).doubles(), engine, sets),
            Folding::Association(function) => {
                moments::association(function, values(0).doubles(), values(1).doubles(), sets)
            }
        })
    }
}

fn doubles(numbers: impl Iterator<Item = Option<f64>>) -> Column {
    let (numbers, validity) = with_validity(numbers);
    Column::from_doubles(&Type::Double, numbers, validity)
}
