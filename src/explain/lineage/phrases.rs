//! Groups, pairs and rows in words, for the tree and for the steps' own sentences.

use itertools::Itertools;

use super::Lineage;
use super::maker::{Maker, made_by, value_arguments};
use super::work::bare;
use crate::diagnostic::{Result, printable};
use crate::explain::walk::{arithmetic, outline};
use crate::language::lexer::is_identifier;
use crate::plan::catalog::Function;
use crate::plan::{Call, Expr, Op, Plan, SortKey};

/// Of a wider row, the rest are left out.
const NAMING_CELLS: usize = 5;

impl Lineage {
    /// `region = north and day = 3`, for a group or a row of a DISTINCT.
    pub(crate) fn group_keys(&self, plan: &Plan, group: usize) -> Result<String> {
        let (Op::Aggregate { keys, .. } | Op::Distinct { keys, .. }) = &plan.op else { return Ok(String::new()) };
        let Some(first) = self.folding(plan)?.of(group).first().copied() else { return Ok(String::new()) };
        let key = |at: usize| {
            let name = bare(&keys[at]).column().map(|column| &column.name).filter(|name| is_identifier(name));
            let name = name.map_or_else(|| self.names(&keys[at]), |name| printable(name));
            Ok(format!("{name} = {}", self.text(&plan.inputs[0], &keys[at], first as usize)?))
        };
        Ok(self.keys_of_group(plan, group)?.into_iter().map(key).collect::<Result<Vec<_>>>()?.join(" and "))
    }

    /// `100 + 150 = 250`, for the call of column `at` on one group.
    pub(crate) fn group_arithmetic(&self, plan: &Plan, at: usize, group: usize) -> Result<String> {
        let (input, value) = (&plan.inputs[0], self.text(plan, &plan.columns[at].expr(&plan.span), group)?);
        let Maker::Aggregate(call) = made_by(plan, at) else { return Ok(value) };
        if matches!(call.function(), Function::Aggregate(function) if function.describes_set()) {
            return Ok(value);
        }
        let rows = self.counted(input, call, self.folding(plan)?.of(group))?;
        let arguments = value_arguments(call)
            .into_iter()
            .chain(call.args.first())
            .take(value_arguments(call).len().clamp(1, 2))
            .collect_vec();
        let operand = |at: usize| {
            arguments.iter().map(|arg| self.text(input, arg.written(), rows[at] as usize).unwrap_or_default()).collect()
        };
        let left_out = self.folding(plan)?.of(group).len() - rows.len();
        Ok(arithmetic::aggregate(call, rows.len(), &operand, &value) + &self.choice_of_rows(call, left_out))
    }

    /// Which rows an aggregate takes and in what order, where its arithmetic does not show it.
    pub(super) fn choice_of_rows(&self, call: &Call, left_out: usize) -> String {
        let taken = match &call.filter {
            Some(filter) => format!(". Only rows count in which {}", self.names(filter)),
            None if left_out > 0 => ". A NULL does not count".to_owned(),
            None => String::new(),
        };
        match call.within_group.is_empty() || call.args.iter().all(Expr::is_constant) {
            true => taken,
            false => format!("{taken}. It takes them in the order of {}", self.order_names(&call.within_group)),
        }
    }

    pub(super) fn order_names(&self, keys: &[SortKey]) -> String {
        let name = |key: &SortKey| self.names(&key.expr) + if key.direction().descending { " descending" } else { "" };
        keys.iter().map(name).join(", ")
    }

    /// Those of `rows` that count towards an aggregate.
    fn counted(&self, input: &Plan, call: &Call, rows: &[u32]) -> Result<Vec<u32>> {
        let counted = self.rows(input)?.counted(call, rows, &self.engine)?;
        Ok(counted.map_or_else(|| rows.to_vec(), |counted| counted.true_idx_iter().map(|at| rows[at]).collect()))
    }

    /// The first few, in parentheses.
    pub(crate) fn cells_of(&self, plan: &Plan, row: usize) -> Result<String> {
        let cells = plan.columns.iter().take(NAMING_CELLS).map(|column| self.text(plan, &column.expr(&plan.span), row));
        let more = (plan.columns.len() > NAMING_CELLS).then(|| Ok("…".to_owned()));
        Ok(format!("({})", cells.chain(more).collect::<Result<Vec<_>>>()?.join(", ")))
    }

    /// Why the two halves of a join's row are a pair.
    pub(crate) fn pairing(&self, join: &Plan, row: usize) -> Result<String> {
        let half = |side: usize| -> Result<Option<String>> {
            let origin =
                self.origin(join, side, row)?.map(|origin| self.number(&join.inputs[side], origin)).transpose()?;
            Ok(origin.map(|number| format!("{number} of {}", outline::side_name(join, side))))
        };
        Ok(match (half(0)?, half(1)?, join.op.exprs().first()) {
            (Some(left), Some(right), Some(condition)) => {
                format!("Row {left} goes with row {right}, since {}.", self.verdict(join, condition, row))
            }
            (Some(left), Some(right), None) => format!("Row {left} goes with row {right}, as with each row there."),
            (left, right, _) => {
                format!("Row {} matches no row, and is kept with NULLs.", left.or(right).unwrap_or_default())
            }
        })
    }
}
