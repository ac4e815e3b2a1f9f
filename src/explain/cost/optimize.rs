//! The rules by which Spark rearranges windows, under Spark's names.

use super::beyond_the_model;
use super::conditions::truth;
use super::logical::{Leaf, LogicalOp, Pipeline, Window};
use crate::diagnostic::Result;
use crate::plan::catalog::{AggregateFunction, Function, Operator, WindowFunction};
use crate::plan::condition::operation;
use crate::plan::{Expr, ExprKind, Frame, FrameUnit, Op, WindowCall};
use crate::value::{Type, Value, cast};

/// The default of `spark.sql.optimizer.windowGroupLimitThreshold`.
const MAX_GROUP_LIMIT: usize = 1_000;

pub(crate) fn optimize(pipeline: &mut Pipeline) -> Result<()> {
    let mut has_empty_side = false;
    if let Leaf::Join { sides, .. } | Leaf::Union(sides, _) = &mut pipeline.source {
        for side in sides.iter_mut() {
            optimize(side)?;
            has_empty_side |= matches!(side.source, Leaf::Empty) && side.steps.is_empty();
        }
    }
    let steps = &mut pipeline.steps;
    while collapse_window(steps) || transpose_window(steps) {}
    infer_window_group_limit(steps);
    propagate_empty_relation(pipeline);
    if has_empty_side && !matches!(pipeline.source, Leaf::Empty) {
        return Err(beyond_the_model("a join or a union of which one side can have no rows"));
    }
    push_limit_through_window(&mut pipeline.steps);
    eliminate_sorts(pipeline);
    Ok(())
}

/// Nothing runs before a step that can keep no row, nor after it, until an aggregate makes one row of none.
fn propagate_empty_relation(pipeline: &mut Pipeline) {
    let keeps_none = |step: &LogicalOp| match step {
        LogicalOp::Filter(conditions) => conditions.iter().any(|condition| truth(condition) == Some(false)),
        LogicalOp::Window(window) => window.top == Some(0),
        LogicalOp::Limit(rows) => *rows == 0,
        _ => false,
    };
    if let Some(at) = pipeline.steps.iter().rposition(keeps_none) {
        let makes_a_row = |step: &LogicalOp| matches!(step, LogicalOp::Group { keys, .. } if keys.is_empty());
        let idle = pipeline.steps[at..].iter().take_while(|step| !makes_a_row(step)).count();
        pipeline.steps.drain(..at + idle);
        pipeline.source = Leaf::Empty;
    }
}

/// The position of the nearest step before `at` that does more than make columns.
pub(crate) fn previous(steps: &[LogicalOp], at: usize) -> Option<usize> {
    steps[..at].iter().rposition(|step| !matches!(step, LogicalOp::Project(_)))
}

/// The first two neighbouring windows that `fit`, where the later one reads nothing made since the earlier began.
fn neighbours(steps: &[LogicalOp], fit: impl Fn(&Window, &Window) -> bool) -> Option<(usize, usize)> {
    (0..steps.len()).find_map(|later| {
        let LogicalOp::Window(second) = &steps[later] else { return None };
        let earlier = previous(steps, later)?;
        let LogicalOp::Window(first) = &steps[earlier] else { return None };
        let is_new = |id| {
            steps[earlier..later].iter().any(|step| match step {
                LogicalOp::Project(made) => made.iter().any(|(column, _)| *column == id),
                _ => first.calls.iter().any(|call| call.output.id == id),
            })
        };
        // An expression in a window becomes a column just before the windows of its select list.
        let is_ready = |expr: &Expr| {
            let exists = expr.column().is_some() || expr.is_constant() || second.select.is(&first.select);
            exists && !expr.columns().iter().any(|column| is_new(column.id))
        };
        let ready = second.calls.iter().all(|call| call.exprs().map(|expr| as_in_spark(call, expr)).all(is_ready));
        (ready && fit(first, second)).then_some((earlier, later))
    })
}

/// `expr` without a cast that only framewalk adds: these functions of Spark's take any number as it is.
fn as_in_spark<'e>(call: &WindowCall, expr: &'e Expr) -> &'e Expr {
    use AggregateFunction::{Avg, Median, Percentile, Sum};
    let takes_any_number = matches!(call.call.function(), Function::Aggregate(Sum | Avg | Median | Percentile));
    if takes_any_number && expr.written().ty.is_numeric() { expr.written() } else { expr }
}

/// Neighbours with the same partition and order become one operator.
fn collapse_window(steps: &mut Vec<LogicalOp>) -> bool {
    let found = neighbours(steps, |first, second| first.partition == second.partition && first.order == second.order);
    if let Some((earlier, later)) = found
        && let (LogicalOp::Window(second), LogicalOp::Window(first)) = (steps.remove(later), &mut steps[earlier])
    {
        first.calls.extend(second.calls);
    }
    found.is_some()
}

/// A window on some of its neighbour's keys goes first, since its shuffle serves both.
fn transpose_window(steps: &mut [LogicalOp]) -> bool {
    let found = neighbours(steps, |first, second| {
        second.partition.len() < first.partition.len()
            && second.partition.iter().all(|key| first.partition.contains(key))
    });
    found.inspect(|(earlier, later)| steps[*earlier..=*later].rotate_right(1)).is_some()
}

fn is_rank(call: &WindowCall) -> bool {
    use WindowFunction::{DenseRank, Rank, RowNumber};
    matches!(call.call.function(), Function::Window(RowNumber | Rank | DenseRank))
}

/// A filter for the first few ranks lets each task drop the other rows early, unless some call reads them.
fn infer_window_group_limit(steps: &mut Vec<LogicalOp>) {
    for at in (1..steps.len()).rev() {
        let [LogicalOp::Window(window), LogicalOp::Filter(conditions)] = &mut steps[at - 1..=at] else { continue };
        let looks_back = |call: &WindowCall| {
            is_rank(call) || (call.uses_frame() && call.spec.frame == Frame::running(FrameUnit::Rows))
        };
        let limits = window.calls.iter().filter(|call| is_rank(call)).flat_map(|call| {
            let numbers_rows = call.call.function() == WindowFunction::RowNumber.into();
            conditions.iter().filter_map(move |condition| Some((!numbers_rows, highest_rank(condition, call)?)))
        });
        match limits.min().filter(|(_, top)| *top <= MAX_GROUP_LIMIT && window.calls.iter().all(looks_back)) {
            Some((false, top)) if window.partition.is_empty() && window.calls.iter().all(is_rank) => {
                take_first(steps, at - 1, top);
            }
            Some((false, top)) if window.partition.is_empty() => steps.insert(at, LogicalOp::Limit(top)),
            limit => window.top = limit.map(|(_, top)| top),
        }
    }
}

/// The highest value of the call that `condition` can keep.
fn highest_rank(condition: &Expr, call: &WindowCall) -> Option<usize> {
    let (operator, args) = operation(condition)?;
    // UnwrapCastInBinaryComparison: Spark compares the rank itself, if its cast loses nothing.
    let is_call = |mut expr: &Expr| {
        while let ExprKind::Cast(inner, _, _) = &*expr.kind
            && matches!(expr.ty, Type::BigInt | Type::Double | Type::Decimal(10.., _))
        {
            expr = inner;
        }
        expr.column() == Some(&call.output)
    };
    let (bound, strict) = match (operator, args) {
        (Operator::Equal | Operator::LessOrEqual | Operator::Less | Operator::In, [rank, bound])
        | (Operator::Between, [rank, _, bound])
            if is_call(rank) =>
        {
            (bound, operator == Operator::Less)
        }
        (Operator::Equal | Operator::GreaterOrEqual | Operator::Greater, [bound, rank]) if is_call(rank) => {
            (bound, operator == Operator::Greater)
        }
        _ => return None,
    };
    let Value::Double(bound) = cast::cast(bound.literal_value()?, &bound.ty, &Type::Double).ok()? else { return None };
    let highest = match operator {
        Operator::Equal | Operator::In if bound.fract() != 0.0 => 0.0,
        _ if strict => bound.ceil() - 1.0,
        _ => bound.floor(),
    };
    (!bound.is_nan()).then_some(highest as usize)
}

/// The first rows of a ranking of the whole table need only the first rows of the table.
fn push_limit_through_window(steps: &mut Vec<LogicalOp>) {
    for at in (0..steps.len()).rev() {
        if let (LogicalOp::Limit(rows), Some(below)) = (&steps[at], previous(steps, at))
            && let LogicalOp::Window(window) = &steps[below]
            && window.partition.is_empty()
            && window.calls.iter().all(is_rank)
        {
            let rows = *rows;
            steps[at] = LogicalOp::Project(Vec::new());
            take_first(steps, below, rows);
        }
    }
}

/// Gives the window at `at` only the first rows in its order.
fn take_first(steps: &mut Vec<LogicalOp>, at: usize, rows: usize) {
    if let LogicalOp::Window(window) = &mut steps[at] {
        window.input =
            window.input.then(Op::Limit { offset: 0, count: Some(rows), with_ties: false }, &window.input.span);
        let sort = LogicalOp::Sort(window.order.clone());
        steps.splice(at..at, [sort, LogicalOp::Limit(rows)]);
    }
}

/// A sort is dropped if the next step would undo it. A window does not count as such a step.
fn eliminate_sorts(pipeline: &mut Pipeline) {
    fn drop_final_sorts(steps: &mut [LogicalOp]) {
        let keeps_order =
            |step: &&mut LogicalOp| matches!(step, LogicalOp::Project(_) | LogicalOp::Filter(_) | LogicalOp::Sort(_));
        for step in steps.iter_mut().rev().take_while(keeps_order).filter(|step| matches!(step, LogicalOp::Sort(_))) {
            *step = LogicalOp::Project(Vec::new());
        }
    }
    let sees_order = |call: &Expr| {
        let function = call.call().map(|call| call.function());
        matches!(function, Some(Function::Aggregate(function)) if function.depends_on_order())
    };
    for at in 0..pipeline.steps.len() {
        match &pipeline.steps[at] {
            LogicalOp::Group { calls, keeps_wide_value, .. } if !keeps_wide_value && !calls.iter().any(sees_order) => {}
            LogicalOp::Sort(_) | LogicalOp::Repartition { .. } => {}
            _ => continue,
        }
        drop_final_sorts(&mut pipeline.steps[..at]);
    }
    if let Leaf::Join { sides, .. } = &mut pipeline.source {
        sides.iter_mut().for_each(|side| drop_final_sorts(&mut side.steps));
    }
}
