//! The rows of stored tables whose cells were computed into a value. Those that only decided a filter, a join, a
//! group or an order are not among them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::maker::{Maker, made_by, value_arguments};
use super::{Lineage, inputs, keeps_rows};
use crate::diagnostic::Result;
use crate::plan::{Call, Expr, ExprKind, Op, Plan, SubqueryKind};
use crate::value::NO_ROW;

/// A correlated subquery is run again for each row.
const MAX_SUBQUERY_RUNS: usize = 500;

#[derive(Default)]
pub(crate) struct Sources {
    pub tables: BTreeMap<String, BTreeSet<u32>>,
    /// Says why some may be missing.
    pub gap: Option<&'static str>,
}

fn distinct(rows: impl IntoIterator<Item = u32>) -> Vec<u32> {
    rows.into_iter().filter(|row| *row != NO_ROW).sorted_unstable().dedup().collect()
}

impl Lineage {
    /// For column `at` of `plan`.
    pub(crate) fn sources(&self, plan: &Plan, at: usize, row: usize) -> Result<Sources> {
        let mut sources = Sources::default();
        self.cells(plan, at, vec![row as u32], &mut sources).map(|()| sources)
    }

    fn origins(&self, plan: &Plan, side: usize, rows: &[u32]) -> Result<Vec<u32>> {
        let traced = self.rows(plan)?;
        Ok(distinct(rows.iter().map(|row| traced.origins()[side].of(*row as usize))))
    }

    fn members(&self, plan: &Plan, groups: &[u32]) -> Result<Vec<u32>> {
        let folding = self.folding(plan)?;
        Ok(distinct(groups.iter().flat_map(|group| folding.of(*group as usize)).copied()))
    }

    fn cells(&self, plan: &Plan, at: usize, rows: Vec<u32>, found: &mut Sources) -> Result<()> {
        self.engine.check_cancelled()?;
        match made_by(plan, at) {
            _ if rows.is_empty() => Ok(()),
            Maker::Table | Maker::Recursion => self.whole_rows(plan, rows, found),
            Maker::Inputs(places) => places
                .into_iter()
                .try_for_each(|(side, at)| self.cells(&plan.inputs[side], at, self.origins(plan, side, &rows)?, found)),
            Maker::Expression(expr) | Maker::Element(expr) => {
                self.expression(&plan.inputs[0], expr, self.origins(plan, 0, &rows)?, found)
            }
            Maker::Key(key) => {
                let groups = rows
                    .into_iter()
                    .filter(|group| self.keys_of_group(plan, *group as usize).is_ok_and(|keys| keys.contains(&at)));
                self.expression(&plan.inputs[0], key, self.members(plan, &groups.collect_vec())?, found)
            }
            Maker::Aggregate(call) => self.arguments(&plan.inputs[0], call, self.members(plan, &rows)?, found),
            Maker::Window(call) => {
                let (walk, input) = (self.walk(plan, call)?, &plan.inputs[0]);
                let places = rows.iter().map(|row| walk.layout.place(walk.position(*row as usize))).collect_vec();
                let Some(reaches) = places.iter().map(|place| walk.looked_at(place)).collect::<Option<Vec<_>>>() else {
                    return self.whole_rows(input, rows, found);
                };
                let runs = reaches.iter().flat_map(|reach| reach.runs()).sorted_by_key(|run| run.start);
                let runs =
                    runs.coalesce(|a, b| if b.start <= a.end { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) });
                let read = distinct(runs.flatten().map(|position| walk.layout.rows()[position]));
                let Some(default) = walk.default() else { return self.arguments(input, &call.call, read, found) };
                let unread = rows.iter().zip(&places).filter(|(_, place)| walk.source(place).is_none());
                self.expression(input, default, unread.map(|(row, _)| *row).collect(), found)?;
                self.expression(input, &call.call.args[0], read, found)
            }
        }
    }

    fn arguments(&self, input: &Plan, call: &Call, mut rows: Vec<u32>, found: &mut Sources) -> Result<()> {
        if let Some(filter) = &call.filter {
            let passes = self.column(input, filter, Some(&rows))?.truths();
            rows = passes.true_idx_iter().map(|at| rows[at]).collect();
        }
        match value_arguments(call) {
            arguments if arguments.is_empty() => self.whole_rows(input, rows, found),
            arguments => {
                arguments.into_iter().try_for_each(|argument| self.expression(input, argument, rows.clone(), found))
            }
        }
    }

    fn expression(&self, plan: &Plan, expr: &Expr, rows: Vec<u32>, found: &mut Sources) -> Result<()> {
        let mut reads = Vec::new();
        self.reads(plan, expr, rows, &mut reads)?;
        for (part, rows) in reads.into_iter().unique_by(|(part, rows)| {
            (part.column().map_or(Err(std::ptr::from_ref(*part)), |column| Ok(column.id)), rows.clone())
        }) {
            match &*part.kind {
                ExprKind::Column(column) => plan
                    .columns
                    .iter()
                    .positions(|own| own == column)
                    .take(1)
                    .try_for_each(|at| self.cells(plan, at, rows.clone(), found))?,
                ExprKind::Subquery(subquery) => {
                    subquery
                        .needles
                        .iter()
                        .try_for_each(|needle| self.expression(plan, needle, rows.clone(), found))?;
                    let runs = if subquery.outer.is_empty() { 1 } else { MAX_SUBQUERY_RUNS };
                    if rows.len() > runs && !subquery.outer.is_empty() {
                        found.gap = Some("a subquery runs for too many rows to follow each");
                    }
                    for row in rows.into_iter().take(runs) {
                        let inside = self.inside(plan, subquery, row as usize)?;
                        let all = (0..inside.rows(&subquery.plan)?.height() as u32).collect_vec();
                        match subquery.kind {
                            SubqueryKind::Exists => inside.whole_rows(&subquery.plan, all, found)?,
                            _ => (0..subquery.plan.columns.len())
                                .try_for_each(|at| inside.cells(&subquery.plan, at, all.clone(), found))?,
                        }
                    }
                }
                _ => part
                    .children()
                    .into_iter()
                    .try_for_each(|child| self.expression(plan, child, rows.clone(), found))?,
            }
        }
        Ok(())
    }

    /// The stored rows that these rows are, or are made of.
    fn whole_rows(&self, plan: &Plan, rows: Vec<u32>, found: &mut Sources) -> Result<()> {
        let is_stored = |plan: &Plan| matches!(plan.op, Op::Scan(_)) && !plan.columns.is_empty();
        match &plan.op {
            _ if rows.is_empty() => {}
            _ if is_stored(plan) => found.tables.entry(self.table_name(plan)).or_default().extend(rows),
            Op::Recursion(_) if plan.nodes().iter().any(is_stored) => {
                found.gap = Some("rows are not followed into a recursion")
            }
            Op::Aggregate { .. } => self.whole_rows(&plan.inputs[0], self.members(plan, &rows)?, found)?,
            _ => {
                for (side, input) in inputs(plan).iter().enumerate().take(if keeps_rows(plan) { 1 } else { 2 }) {
                    self.whole_rows(input, self.origins(plan, side, &rows)?, found)?;
                }
            }
        }
        Ok(())
    }
}
