//! Judges another reading of a window without a run of the query, which would compute all its other windows again.
//!
//! That can be done where the result has no say in which rows are shown, and no other window reads it.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::likeness::{Digest, RowHashes};
use super::usage::Usage;
use crate::engine::{Engine, Origin, WindowInput};
use crate::plan::{Attribute, ColumnId, Expr, Op, Plan};
use crate::value::{Column, Table};

pub(super) struct Shown {
    plan: Plan,
    /// The windows from which each shown row has one row. Windows with the same rows make a run, counted from the top.
    runs: HashMap<usize, usize>,
    /// The last window of each run.
    ends: Vec<Plan>,
    /// The first run that has rows which may not be shown.
    first_thinned: Option<usize>,
    positions: HashMap<ColumnId, Vec<usize>>,
    /// With the row of each run that each came from.
    rows: OnceCell<Option<(RowHashes, Vec<Origin>)>>,
}

impl Shown {
    pub(super) fn of(mut plan: &Plan) -> Self {
        // A final sort changes no digest.
        while matches!(plan.op, Op::Sort(_) | Op::Named(_)) {
            plan = &plan.inputs[0];
        }
        let picks = |step: &Plan| matches!(step.op, Op::Filter { .. } | Op::Sort(_) | Op::Limit { .. });
        let steps = std::iter::successors(Some(plan), |step| step.inputs.first());
        let (mut runs, mut ends, mut is_new) = (HashMap::default(), Vec::new(), true);
        let mut first_thinned = None;
        for step in steps.take_while(|step| step.keeps_places() || picks(step)) {
            if matches!(step.op, Op::Filter { .. } | Op::Limit { .. }) {
                first_thinned.get_or_insert(ends.len());
            }
            is_new |= picks(step);
            if matches!(step.op, Op::Window(_)) {
                ends.extend(std::mem::take(&mut is_new).then(|| step.clone()));
                runs.insert(step.address(), ends.len() - 1);
            }
        }
        let positions = plan.columns.iter().map(|column| column.id).zip(0..).into_group_map().into_iter().collect();
        Self { plan: plan.clone(), runs, ends, first_thinned, positions, rows: OnceCell::new() }
    }

    /// Whether the shown rows are only some of this window's.
    pub(super) fn drops_rows_of(&self, node: &Plan) -> bool {
        self.runs.get(&node.address()).zip(self.first_thinned).is_some_and(|(run, first)| *run >= first)
    }

    /// The shown rows, and the row of this window that each came from.
    pub(super) fn rows_of(&self, node: &Plan, engine: &Engine) -> Option<(&RowHashes, &Origin)> {
        let (hashes, origins) = self.traced(engine)?;
        Some((hashes, &origins[*self.runs.get(&node.address())?]))
    }

    fn traced(&self, engine: &Engine) -> Option<&(RowHashes, Vec<Origin>)> {
        let traced = || engine.table_with_origins(&self.plan, &self.ends).ok();
        self.rows.get_or_init(|| traced().map(|(table, origins)| (RowHashes::of(table), origins))).as_ref()
    }

    /// A digest of what is shown if the call of `node` with this `usage` gives `values`. None if it takes a run to say.
    pub(super) fn with(
        &self,
        (node, input, usage): (&Plan, &WindowInput, &Usage),
        values: &Column,
        engine: &Engine,
    ) -> Option<Digest> {
        let (run, formulas) = (self.runs.get(&node.address())?, usage.formulas.as_ref()?);
        let result = &usage.copies[0];
        let is_made = |column: &&Attribute| *column == result || formulas.iter().any(|(own, _)| own == *column);
        let others = formulas.iter().flat_map(|(_, expr)| expr.columns()).filter(|column| !is_made(column));
        let mut sources = vec![(result, values.clone())];
        for other in others.unique_by(|column| column.id) {
            let from_end = input.columns.latest_first().position(|own| own == other)?;
            sources.push((other, input.column(input.columns.len() - 1 - from_end)));
        }
        let (hashes, origins) = self.traced(engine)?;
        let (attributes, columns): (Vec<Attribute>, Vec<Column>) =
            sources.iter().map(|(own, values)| ((*own).clone(), origins[*run].pick(values))).unzip();
        let table = Table::new(attributes.iter().map(Attribute::field).collect(), &columns, columns[0].len());
        let scan = Plan::new(Op::Scan(Arc::new(table)), Vec::new(), attributes, &node.span);
        let step =
            |plan: Plan, formula: &(Attribute, Expr)| plan.adding(&plan.columns, vec![formula.clone()], &node.span);
        let made = std::iter::once(result).chain(formulas.iter().map(|(column, _)| column));
        let shown = made.filter(|column| self.positions.contains_key(&column.id)).cloned().collect_vec();
        let own = engine.unsorted_table(&formulas.iter().fold(scan, step).keep(&shown, &node.span)).ok()?;
        let beside = hashes.without(shown.iter().flat_map(|column| &self.positions[&column.id]).copied());
        Some(Digest::of_columns(&[own.columns(), vec![beside]].concat(), own.height()))
    }
}
