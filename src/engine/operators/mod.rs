//! The dispatch on a plan's operator, and the operators that have one input or none.

pub(crate) mod group;
mod in_parts;
pub(crate) mod join;
mod join_keys;
mod partners;
pub(crate) mod set;
pub(crate) mod top_k;
pub(crate) mod window;

use super::window::Keys;
use super::{Engine, Need, Origin, Rows};
use crate::diagnostic::Result;
use crate::parallel::BLOCK;
use crate::plan::{Attribute, Expr, JoinKind, Op, Plan, SortKey, Stored};
use crate::value::{Column, NO_ROW, Type};
use top_k::Top;

/// How many times as many rows a LIMIT asks for, once too few have got through.
const RETRY_FACTOR: usize = 8;

impl Engine {
    pub(super) fn run(&self, plan: &Plan, need: &Need) -> Result<Rows> {
        self.check_cancelled()?;
        if self.trace.is_some() {
            return self.run_traced(plan, need);
        }
        // A step whose rows are followed has to make them all.
        let whole = self.followed.contains(plan).then(|| need.clone().in_order_if(need.order));
        let mut rows = match self.remembered(plan, need) {
            Some(rows) => rows,
            None => self.operator(plan, whole.as_ref().unwrap_or(need)).map_err(|error| error.at(&plan.span))?,
        };
        rows.origins.extend(whole.map(|_| Origin::default()));
        if plan.keeps_places() {
            rows.retain_now_and_then(need)
        } else {
            rows.retain(need)
        }
        Ok(rows)
    }

    pub(super) fn operator(&self, plan: &Plan, need: &Need) -> Result<Rows> {
        let input = || &plan.inputs[0];
        match &plan.op {
            Op::Scan(table) => scan(plan, &*self.edited(table)?, need),
            Op::PreviousRows(id) => scan(plan, &self.previous[id], need),
            Op::Range { start, end, step } => self.range(&plan.columns[0], *start, *end, *step),
            Op::Project(list) if list.only_adds() && !list.counts_rows() && !is_local(plan) => {
                let made = || plan.made().filter(|(column, _)| need.has(column));
                let top = need.top.and_then(|top| top.below(&plan.columns, list));
                let below = need.and(made().map(|(_, expr)| expr)).with_top(top).with_enough(need.enough);
                let mut rows = self.run(input(), &below)?;
                made().for_each(|(column, expr)| rows.defer(column, expr));
                Ok(rows)
            }
            Op::Project(exprs) => self.project(plan, exprs, need),
            Op::Alias => self.project(
                plan,
                &input().columns.iter().map(|column| column.expr(&plan.span)).collect::<Vec<_>>(),
                need,
            ),
            Op::Named(_) => self.run(input(), need),
            Op::Filter { condition, .. } => self.filtered(input(), condition.conjuncts(), need),
            Op::Sort(keys) => {
                let mut rows = self.to_be_sorted(input(), keys, need)?;
                rows.settle(self)?;
                Ok(rows)
            }
            Op::Limit { offset, count: Some(count @ 1..), with_ties: true } => {
                self.with_ties(input(), *offset..offset.saturating_add(*count), need)
            }
            Op::Limit { offset, count, .. } => {
                let end = offset.saturating_add(count.unwrap_or(usize::MAX));
                let mut rows = self.first_rows(input(), end, need)?;
                rows.settle_part(rows.height.min(*offset)..rows.height.min(end), self)?;
                Ok(rows)
            }
            Op::Explode { array, outer, position } => self.explode(plan, array, *outer, *position, need),
            Op::Window(calls) => self.window(input(), calls, need),
            Op::Aggregate { keys, calls, sets, .. } => self.aggregate(plan, keys, calls, sets, need),
            Op::Distinct { keys, .. } => self.distinct(input(), keys, need),
            Op::Join { kind, condition } => {
                self.join(plan, *kind, condition.iter().flat_map(Expr::conjuncts).collect(), need)
            }
            Op::Set { kind, all } => self.set(plan, *kind, *all, need),
            Op::Recursion(recursion) => self.recursion(plan, *recursion),
        }
    }

    /// Rows of `plan`, among which are the first `wanted` in the order of arrival.
    pub(super) fn first_rows(&self, plan: &Plan, wanted: usize, need: &Need) -> Result<Rows> {
        let need = need.clone().in_order();
        if let (Op::Sort(keys), None) = (&plan.op, &self.trace) {
            return self.to_be_sorted(&plan.inputs[0], keys, &need);
        }
        // A filter between here and the join may drop any number of rows.
        let mut enough = wanted.max(BLOCK);
        loop {
            let mut rows = self.run(plan, &need.clone().with_enough(Some(enough).filter(|_| wanted < usize::MAX)))?;
            if !std::mem::take(&mut rows.partial) || rows.height >= wanted {
                return Ok(rows);
            }
            enough = enough.saturating_mul(RETRY_FACTOR);
        }
    }

    /// The rows at these positions of a sort, and those after them that tie with the last.
    fn with_ties(&self, sorted: &Plan, positions: std::ops::Range<usize>, need: &Need) -> Result<Rows> {
        let Op::Sort(keys) = &sorted.op else { unreachable!("analysis puts WITH TIES right over its sort") };
        let mut rows = self.run(sorted, &need.and(keys.iter().map(|key| &key.expr)).in_order())?;
        let keys = Keys { partition: Vec::new(), order: self.sort_keys(&mut rows, keys)? };
        let end = match rows.height {
            height if positions.end < height => rows.layout(&keys, self)?.place(positions.end - 1).peers.end,
            height => height,
        };
        rows.settle_part(positions.start.min(end)..end, self)?;
        Ok(rows)
    }

    fn project(&self, plan: &Plan, exprs: &[Expr], need: &Need) -> Result<Rows> {
        let numbers = exprs.iter().any(Expr::counts_rows);
        let eager = numbers || is_local(plan);
        let items = || plan.columns.iter().zip(exprs).filter(|(column, _)| eager || need.has(column));
        let below = Need::of(items().map(|(_, expr)| expr)).in_order_if(need.order || numbers);
        let top = need.top.filter(|_| !eager).and_then(|top| top.below(&plan.columns, exprs));
        let mut rows = self.run(&plan.inputs[0], &below.with_top(top).with_enough(need.enough))?;
        if numbers {
            rows.settle(self)?;
        }
        items().for_each(|(column, expr)| rows.defer(column, expr));
        if eager {
            rows.table(plan, self)?;
        }
        Ok(rows)
    }

    /// The rows of `plan` that meet all `conditions`. Each is tested only on the rows that passed the ones before.
    pub(super) fn filtered(&self, plan: &Plan, conditions: Vec<&Expr>, need: &Need) -> Result<Rows> {
        let reordered = plan.with_user_calls_last(&conditions).filter(|_| self.trace.is_none());
        let (plan, conditions) =
            reordered.as_ref().map_or((plan, conditions), |(plan, all)| (*plan, all.iter().collect()));
        // `FROM a, b WHERE a.id = b.id` must not pair every row with every other.
        if let Op::Join { kind: kind @ (JoinKind::Inner | JoinKind::Cross), condition } = &plan.op
            && self.trace.is_none()
        {
            let conditions = condition.iter().flat_map(Expr::conjuncts).chain(conditions).collect();
            return self.join(plan, *kind, conditions, need).map_err(|error| error.at(&plan.span));
        }
        let numbers = conditions.iter().any(|condition| condition.counts_rows());
        let top = conditions.iter().copied().find_map(Top::of).filter(|_| !numbers);
        let mut rows = self.run(plan, &need.and(conditions.iter().copied()).with_top(top).with_enough(need.enough))?;
        for (at, condition) in conditions.iter().enumerate() {
            let kept: Vec<u32> =
                rows.evaluate(condition, self)?.truths().true_idx_iter().map(|row| row as u32).collect();
            rows.retain(&need.and(conditions[at + 1..].iter().copied()));
            rows.take(&kept, self)?;
        }
        Ok(rows)
    }

    /// The rows of `input`, with `keys` as their order of arrival.
    fn to_be_sorted(&self, input: &Plan, keys: &[SortKey], need: &Need) -> Result<Rows> {
        let mut rows = self.run(input, &need.and(keys.iter().map(|key| &key.expr)).in_order())?;
        let keys = self.sort_keys(&mut rows, keys)?;
        rows.arrival.splice(0..0, keys);
        rows.retain(need);
        Ok(rows)
    }

    fn explode(&self, plan: &Plan, array: &Expr, outer: bool, position: bool, need: &Need) -> Result<Rows> {
        let mut rows = self.run(&plan.inputs[0], &need.and([array]).with_enough(need.enough))?;
        let arrays = rows.evaluate(array, self)?;
        let (elements, lengths) = arrays.elements();
        let height = lengths.iter().map(|places| places.len().max(usize::from(outer))).sum();
        self.check_made_rows(height, "an explode")?;
        self.check_memory(height * if position { 16 } else { 8 })?;
        let (mut parents, mut picks) = (Vec::with_capacity(height), Vec::with_capacity(height));
        let mut positions = Vec::with_capacity(if position { height } else { 0 });
        for (row, places) in (0..).zip(lengths) {
            let padding = (outer && places.is_empty()).then_some(NO_ROW);
            for (at, pick) in (0..).zip(places.chain(padding)) {
                parents.push(row);
                picks.push(pick);
                positions.extend(position.then_some(at));
            }
        }
        rows.retain(need);
        rows.check_copies(height)?;
        rows.take(&parents, self)?;
        let own = &plan.columns[plan.columns.len() - 1 - usize::from(position)..];
        if position {
            let present = picks.iter().map(|pick| *pick != NO_ROW).collect();
            rows.add(&own[0], Column::from_ints(&own[0].ty, positions, Some(present)));
        }
        rows.add(&own[own.len() - 1], self.take(&elements, &picks)?);
        Ok(rows)
    }

    fn range(&self, id: &Attribute, start: i64, end: i64, step: i64) -> Result<Rows> {
        let length =
            (i128::from(end) - i128::from(start) + i128::from(step) - i128::from(step.signum())) / i128::from(step);
        let length = usize::try_from(length.max(0)).unwrap_or(usize::MAX);
        self.check_made_rows(length, "a range")?;
        self.check_memory(length * size_of::<i64>())?;
        let ids = (0..length as i64).map(|at| start.wrapping_add(at.wrapping_mul(step))).collect();
        Ok(Rows::of(length, [(id, Column::from_ints(&Type::BigInt, ids, None))]))
    }
}

/// Spark works out what it can on the rows of VALUES before it optimizes, so there every column of every row counts.
fn is_local(plan: &Plan) -> bool {
    match &plan.op {
        Op::Scan(table) => table.is_inline(),
        Op::Project(_) | Op::Filter { .. } | Op::Limit { .. } | Op::Alias | Op::Named(_) => {
            is_local(&plan.inputs[0]) && plan.op.parts().all(|part| part.subquery().is_none())
        }
        _ => false,
    }
}

fn scan(plan: &Plan, table: &dyn Stored, need: &Need) -> Result<Rows> {
    let (positions, attributes): (Vec<usize>, Vec<&Attribute>) =
        plan.columns.iter().enumerate().filter(|(_, column)| need.has(column)).unzip();
    Ok(Rows::of(table.height(), attributes.into_iter().zip(table.read(&positions)?)))
}
