//! GROUP BY straight from a table, one part at a time. No whole column is ever made, and each part stays in cache.
//!
//! Only exact aggregates are taken apart so, and any error is left to the plain way, which names its row.

use itertools::Itertools;

use crate::engine::window::aggregate::Aggregate;
use crate::engine::window::{Arguments, Groups};
use crate::engine::{Engine, Need};
use crate::parallel;
use crate::plan::catalog::{AggregateFunction, Function};
use crate::plan::{Call, Expr, ExprKind, Op, Plan, Stored};
use crate::value::{Column, OnFault};

/// A part must have so many rows for each group, or else little is gained.
const LEAST_ROWS_PER_GROUP: usize = 8;

/// The call that makes one value of the parts' values.
fn combining(expr: &Expr) -> Option<Call> {
    use AggregateFunction::{Count, CountIf, Max, Min, Sum};
    let call = expr.call().filter(|call| !call.distinct)?;
    let function = match call.function() {
        Function::Aggregate(Count | CountIf | Sum) if expr.ty.is_integer() || expr.ty.is_decimal() => Sum,
        Function::Aggregate(extreme @ (Min | Max)) => extreme,
        _ => return None,
    };
    Some(Call::new(function, vec![expr.clone()]))
}

impl Engine {
    /// A column for each key and call. None if this is not the way for them.
    pub(super) fn group_in_parts(&self, input: &Plan, keys: &[Expr], calls: &[&Expr]) -> Option<Vec<Column>> {
        let is_plain = |expr: &Expr| {
            expr.size <= 64
                && !expr.has_user_call()
                && !expr.counts_rows()
                && expr.find(|part| part.subquery().is_some()).is_none()
        };
        let (mut steps, mut scan) = (Vec::new(), input);
        while matches!(scan.op, Op::Project(_) | Op::Filter { .. } | Op::Alias | Op::Named(_)) && steps.len() < 16 {
            steps.push(scan);
            scan = &scan.inputs[0];
        }
        let Op::Scan(table) = &scan.op else { return None };
        let parts = Some(table)
            .filter(|table| {
                table.height() > super::window::SMALL_TABLE && self.trace.is_none() && self.edits.is_empty()
            })?
            .parts();
        let mut exprs = steps.iter().flat_map(|step| step.op.exprs()).chain(keys).chain(calls.iter().copied());
        (parts.len() > 1 && exprs.all(is_plain)).then_some(())?;
        let combined: Vec<Call> = calls.iter().map(|call| combining(call)).collect::<Option<_>>()?;
        let strict = |expr: &&Expr| {
            let call = Call { on_fault: OnFault::Raise, ..expr.call()?.clone() };
            Some(Expr::new(ExprKind::Call(call), expr.ty.clone(), true, &expr.span))
        };
        let strict: Vec<Expr> = calls.iter().map(strict).collect::<Option<_>>()?;
        let (need, all) = (Need::of(keys.iter().chain(&strict)), Vec::from_iter(0..keys.len()));
        let engine = Self { last_input: None, ..self.clone() };
        let of_part = |part: &std::sync::Arc<dyn Stored>| {
            let own = scan.edited(|node| node.op = Op::Scan(part.clone()));
            let plan = steps.iter().rfold(own, |input, step| step.edited(|node| node.inputs = vec![input]));
            engine.group(&mut engine.run(&plan, &need).ok()?, keys, &all, &strict.iter().collect_vec()).ok()
        };
        let first =
            of_part(&parts[0]).filter(|(_, groups)| groups.len() * LEAST_ROWS_PER_GROUP <= parts[0].height())?;
        let grouped: Vec<_> =
            [Some(first)].into_iter().chain(parallel::map(&parts[1..], of_part)).collect::<Option<_>>()?;
        let height = grouped.iter().map(|(_, groups)| groups.len()).sum();
        let stacked =
            |(at, expr): (usize, &Expr)| Column::concat(&expr.ty, grouped.iter().map(|(columns, _)| &columns[at]));
        let mut columns = keys.iter().chain(&strict).enumerate().map(stacked).collect_vec();
        let values = columns.split_off(keys.len());
        self.check_sort(&columns, height).ok()?;
        let groups = Groups::new(&columns, height, true);
        let total = |(call, values): (&Call, Column)| {
            let (ty, arguments) = (values.ty.clone(), Arguments { values: vec![values], ..Arguments::default() });
            groups.evaluate(&Aggregate::new(call, &ty, &arguments, self.context())).ok()
        };
        columns
            .iter()
            .map(|key| Some(key.take(&groups.first_rows)))
            .chain(combined.iter().zip(values).map(total))
            .collect()
    }
}
