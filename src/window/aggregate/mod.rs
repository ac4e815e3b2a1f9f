//! Aggregates over frames. GROUP BY uses them too: a group is a frame that gives one row.
//!
//! The rows that do not count (NULLs, and those that FILTER or DISTINCT leaves out) are taken away first, and the
//! frames are shrunk to match. So no aggregate below meets a NULL, and `count` is a frame's length.

mod collect;
mod extreme;
mod moments;
mod percentile;
mod slide;
mod sum;

use std::ops::Range;

use polars::prelude::{Float64Chunked, IntoSeries};
use polars_arrow::bitmap::Bitmap;

use super::Arguments;
use crate::diagnostic::Result;
use crate::plan::Call;
use crate::plan::catalog::{AggregateFunction, Function};
use crate::value::{Column, NO_ROW, Type};

/// Ranges of positions whose ends never move backwards.
pub type FrameIter<'a> = &'a mut dyn Iterator<Item = Range<usize>>;

/// Which rows of the input count towards `call`. None if all do.
pub fn counted(call: &Call, arguments: &Arguments) -> Option<Bitmap> {
    use AggregateFunction::*;
    let values = &arguments.values[..];
    let needed: Vec<&Column> = match call.function() {
        Function::Window(_) | Function::Aggregate(First | Last | AnyValue) if !call.skips_nulls() => Vec::new(),
        Function::Aggregate(MinBy | MaxBy) => vec![&values[1]],
        Function::Aggregate(Count | Corr | CovarSamp | CovarPop) => values.iter().collect(),
        _ => values.first().or(arguments.within_group.first().map(|(key, _)| key)).into_iter().collect(),
    };
    let conditions = arguments.filter.iter().chain(values.iter().filter(|_| call.function() == CountIf.into()));
    needed
        .into_iter()
        .filter_map(|column| column.validity().cloned())
        .chain(conditions.map(Column::truths))
        .reduce(|a, b| &a & &b)
}

/// The call's value on each frame. `rows` gives the input's row at each position.
pub fn evaluate(
    call: &Call,
    ty: &Type,
    arguments: &Arguments,
    rows: &[u32],
    frames: FrameIter,
    ansi: bool,
) -> Result<Column> {
    let Some(counted) = counted(call, arguments) else { return over_counted(call, ty, arguments, rows, frames, ansi) };
    let (mut kept, mut kept_before) = (Vec::new(), Vec::with_capacity(rows.len() + 1));
    for row in rows {
        kept_before.push(kept.len() as u32);
        kept.extend(counted.get_bit(*row as usize).then_some(*row));
    }
    kept_before.push(kept.len() as u32);
    let mut frames = frames.map(|frame| kept_before[frame.start] as usize..kept_before[frame.end] as usize);
    over_counted(call, ty, arguments, &kept, &mut frames, ansi)
}

fn over_counted(
    call: &Call,
    ty: &Type,
    arguments: &Arguments,
    rows: &[u32],
    frames: FrameIter,
    ansi: bool,
) -> Result<Column> {
    use AggregateFunction::*;
    let ordered = arguments.within_group.first();
    let argument =
        |at: usize| arguments.values.get(at).or(ordered.map(|(key, _)| key)).expect("analysis checks the arguments");
    let values = |at: usize| argument(at).take(rows);
    let pick = |positions: &mut dyn Iterator<Item = Option<usize>>| {
        argument(0)
            .take(&positions.map(|position| position.map_or(NO_ROW, |position| rows[position])).collect::<Vec<_>>())
    };
    let Function::Aggregate(function) = call.function() else {
        let skipped = call.constant(1).int() as usize - 1;
        return Ok(pick(&mut frames.map(|mut frame| frame.nth(skipped))));
    };
    let descending = ordered.is_some_and(|(_, direction)| direction.descending);
    Ok(match function {
        Count | CountIf => Column::from_ints(ty, frames.map(|frame| frame.len() as i64).collect(), None),
        First | AnyValue => pick(&mut frames.map(|mut frame| frame.next())),
        Last => pick(&mut frames.map(|mut frame| frame.next_back())),
        Sum => sum::sum(&values(0), ty, frames, ansi)?,
        Avg => sum::average(&values(0), ty, frames, ansi)?,
        Min | BoolAnd => pick(&mut extreme::positions(&values(0), false, frames)),
        Max | BoolOr => pick(&mut extreme::positions(&values(0), true, frames)),
        MinBy | MaxBy => pick(&mut extreme::positions(&values(1), function == MaxBy, frames)),
        StddevSamp | StddevPop | VarSamp | VarPop | Skewness | Kurtosis => {
            moments::spread(function, values(0).doubles(), frames)
        }
        Corr | CovarSamp | CovarPop => moments::association(function, values(0).doubles(), values(1).doubles(), frames),
        Median | Percentile | PercentileCont | PercentileDisc | PercentileApprox => {
            percentile::evaluate(function, call, &values(0), descending, ty, frames)?
        }
        Mode => pick(&mut collect::mode(&values(0), descending, frames)),
        CollectList => collect::list(&values(0), ty, frames)?,
        CollectSet => collect::set(&values(0), ty, frames)?,
        ApproxCountDistinct => collect::approximate_count(&values(0), call.constant(1), frames)?,
        Grouping | GroupingId => {
            return Err(crate::diagnostic::Diagnostic::new(format!("`{}` takes no window", call.name))
                .help("remove OVER, and use it with GROUP BY ROLLUP(...)"));
        }
        ListAgg => {
            let order: Vec<_> =
                arguments.within_group.iter().map(|(key, direction)| (key.take(rows), *direction)).collect();
            collect::joined(&values(0), call.constant(1).text(), &order, frames)?
        }
    })
}

fn doubles(numbers: impl Iterator<Item = Option<f64>>) -> Column {
    Column::new(Type::Double, numbers.collect::<Float64Chunked>().into_series())
}
