//! Works a function out once for each distinct value of its argument, and gathers the results.
//!
//! The values may include some that are in no row. So any error is dropped, and the rows are then worked out in turn.

use super::Evaluator;
use crate::diagnostic::Result;
use crate::parallel::{self, BLOCK};
use crate::plan::catalog::{CalendarFunction, DateFunction, Function};
use crate::plan::{Call, ColumnId, Expr, ExprKind};
use crate::value::datetime::DAY;
use crate::value::{Column, Storage, Value};

/// Fewer rows are not worth it.
const LEAST_ROWS: usize = BLOCK / 2;
/// The units to which a timestamp is cut, whatever its time of day.
const WHOLE_DAYS: [&str; 10] = ["year", "yyyy", "yy", "quarter", "month", "mon", "mm", "week", "day", "dd"];

impl Evaluator<'_> {
    /// For an expression that calls functions on one column of text.
    pub(super) fn for_each_text(self, expr: &Expr) -> Option<Column> {
        let is_slow = |part: &Expr| match &*part.kind {
            ExprKind::Call(call) => {
                !matches!(call.function(), Function::Operator(_))
                    || !call.args.iter().all(|arg| arg.ty.sorts_as_stored())
            }
            ExprKind::Cast(inner, ..) => !super::kernels::relabels(&inner.ty, &part.ty),
            _ => false,
        };
        let ([read], true) = (&expr.columns()[..], self.height >= LEAST_ROWS) else { return None };
        let column = (self.column)(read.id)
            .filter(|column| column.ty.storage() == Storage::Text && column.len() == self.height)?;
        expr.find(is_slow)?;
        let known = column.dictionary().filter(|known| known.values.len() <= self.height / 2)?;
        let values = with_null(known.values.clone().with_type(&column.ty), &column);
        let own = |id: ColumnId| (id == read.id).then(|| values.clone());
        let inner = Evaluator { engine: self.engine, height: values.len(), column: &own };
        let results =
            if values.len() > BLOCK { inner.blockwise(expr) } else { inner.kind(expr) }.ok()?.spread(values.len());
        match column.validity() {
            None => self.engine.take(&results, &known.codes).ok(),
            Some(_) => self.engine.take(&results, &picks(&column, values.len(), |row| known.codes[row])).ok(),
        }
    }

    /// For a call whose one varying argument is a date or a whole number in a short range.
    pub(super) fn for_each_number(
        self,
        call: &Call,
        args: &[Column],
        work: impl FnOnce(&[Column]) -> Result<Column>,
    ) -> Option<Column> {
        let mut varying = args.iter().enumerate().filter(|(_, arg)| arg.len() > 1);
        let (at, column) =
            varying.next().filter(|(_, arg)| arg.len() >= LEAST_ROWS && arg.ty.storage() == Storage::Int)?;
        varying.next().is_none().then_some(())?;
        let truncates = [DateFunction::DateTrunc.into(), CalendarFunction::Truncate.into()].contains(&call.function());
        let by_days = truncates
            && column.ty.is_timestamp()
            && WHOLE_DAYS.iter().any(|unit| args[0].get(0).text().eq_ignore_ascii_case(unit));
        let step = |number: i64| if by_days { number.div_euclid(DAY) } else { number };
        let numbers = column.ints();
        let widen = |(low, high): (i64, i64), number: &i64| (low.min(*number), high.max(*number));
        let (low, high) = match column.validity() {
            None => numbers.iter().fold((i64::MAX, i64::MIN), widen),
            Some(valid) => valid.true_idx_iter().map(|row| &numbers[row]).fold((i64::MAX, i64::MIN), widen),
        };
        let (low, high) = (step(low), step(high));
        (low <= high && high.abs_diff(low) < column.len() as u64 / 4).then_some(())?;
        let all: Option<Vec<i64>> = (low..=high).map(|step| step.checked_mul(if by_days { DAY } else { 1 })).collect();
        let mut args = args.to_vec();
        args[at] = with_null(Column::from_ints(&column.ty, all?, None), column);
        let picks = picks(column, args[at].len(), |row| step(numbers[row]).wrapping_sub(low) as u32);
        self.engine.take(&work(&args).ok()?, &picks).ok()
    }
}

/// With a last row that is NULL, if `column` has one.
fn with_null(values: Column, column: &Column) -> Column {
    match column.validity() {
        Some(_) => Column::concat(&column.ty, [&values, &Column::single(&column.ty, Value::Null)]),
        None => values,
    }
}

/// Each row's place among `count` values from [`with_null`].
fn picks(column: &Column, count: usize, place: impl Fn(usize) -> u32 + Sync) -> Vec<u32> {
    let valid = column.validity();
    parallel::fill(column.len(), |block, picks: &mut [u32]| {
        for (pick, row) in picks.iter_mut().zip(block) {
            *pick = if valid.is_none_or(|valid| valid.get_bit(row)) { place(row) } else { count as u32 - 1 };
        }
    })
}
