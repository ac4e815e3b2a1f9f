//! GROUP BY and DISTINCT. Groups come out in the order of their first rows.

use polars_arrow::bitmap::{Bitmap, MutableBitmap};

use crate::diagnostic::Result;
use crate::engine::window::aggregate::{self, Aggregate};
use crate::engine::window::{Codes, Groups};
use crate::engine::{Engine, Need, Rows};
use crate::plan::catalog::Function;
use crate::plan::{Attribute, Expr, Op, Plan};
use crate::value::{Column, NO_ROW, Table};

use crate::engine::Origin;

impl Engine {
    pub(super) fn aggregate(
        &self,
        plan: &Plan,
        keys: &[Expr],
        calls: &[Expr],
        sets: &[Vec<usize>],
        need: &Need,
    ) -> Result<Rows> {
        let (key_columns, call_columns) = plan.columns.split_at(keys.len());
        let (outputs, wanted): (Vec<&Attribute>, Vec<&Expr>) =
            call_columns.iter().zip(calls).filter(|(column, _)| need.has(column)).unzip();
        let ordered = calls
            .iter()
            .filter_map(Expr::call)
            .any(|call| matches!(call.function(), Function::Aggregate(function) if function.depends_on_order()));
        let outputs: Vec<&Attribute> = key_columns.iter().chain(outputs).collect();
        let in_parts = sets.is_empty() && !ordered && !self.limits.row_by_row;
        if in_parts && let Some(columns @ [_, ..]) = self.group_in_parts(&plan.inputs[0], keys, &wanted).as_deref() {
            return Ok(Rows::of(columns[0].len(), outputs.into_iter().zip(columns.to_vec())));
        }
        let mut rows =
            self.run(&plan.inputs[0], &Need::of(keys.iter().chain(wanted.iter().copied())).in_order_if(ordered))?;
        rows.settle(self)?;
        let all_keys = [Vec::from_iter(0..keys.len())];
        let (mut parts, mut made, mut firsts) = (Vec::new(), 0, Vec::new());
        for (number, set) in (0..).zip(if sets.is_empty() { &all_keys } else { sets }) {
            let (columns, first_rows) = self.group(&mut rows, keys, set, &wanted)?;
            let groups = first_rows.len();
            if let Some(origin) = rows.origins.first() {
                firsts.extend(
                    first_rows
                        .iter()
                        .map(|row| (if rows.height == 0 { NO_ROW } else { origin.of(*row as usize) }, number)),
                );
            }
            made += if sets.is_empty() { 0 } else { groups };
            self.check_made_rows(made, "a ROLLUP or CUBE")?;
            parts.push(Table::new(outputs.iter().map(|column| column.field()).collect(), &columns, groups));
        }
        // Unlike an aggregate without GROUP BY, the grand total of a ROLLUP may have no row if there are no rows.
        let table = self.stack(&parts)?;
        if rows.height == 0 && !sets.is_empty() && matches!(plan.op, Op::Aggregate { total_of_nothing: false, .. }) {
            return Ok(Rows::of(0, outputs.into_iter().zip(table.columns().iter().map(|column| column.take(&[])))));
        }
        let mut groups = Rows::of(table.height(), outputs.into_iter().zip(table.columns()));
        if self.trace.is_some() {
            groups.origins =
                vec![Origin::new(firsts.iter().map(|(row, _)| *row)), Origin::new(firsts.iter().map(|(_, set)| *set))];
        }
        Ok(groups)
    }

    /// Groups by the keys at the positions in `set`. Gives a column for each key and call, and each group's first row.
    pub(super) fn group(
        &self,
        rows: &mut Rows,
        keys: &[Expr],
        set: &[usize],
        calls: &[&Expr],
    ) -> Result<(Vec<Column>, Vec<u32>)> {
        let values = rows.evaluate_all(keys, self)?;
        let partition: Vec<Column> = set.iter().map(|at| values[*at].clone()).collect();
        let folds = calls.iter().filter_map(|expr| expr.call()).all(aggregate::folds);
        if !partition.is_empty() || !folds {
            self.check_sort(&partition, rows.height)?;
        }
        let groups = Groups::new(&partition, rows.height, folds);
        let first_rows = &groups.first_rows;
        let key = |(at, key): (usize, &Column)| {
            if set.contains(&at) { self.take(key, first_rows) } else { self.take(key, &vec![NO_ROW; first_rows.len()]) }
        };
        let mut columns: Vec<Column> = values.iter().enumerate().map(key).collect::<Result<_>>()?;
        for (expr, call) in calls.iter().filter_map(|expr| Some((expr, expr.call()?))) {
            if matches!(call.function(), Function::Aggregate(function) if function.describes_set()) {
                let asked = if call.args.is_empty() { keys } else { &call.args };
                let bits =
                    asked.iter().fold(0, |bits, key| bits << 1 | i64::from(!set.iter().any(|at| keys[*at] == *key)));
                columns.push(Column::from_ints(&expr.ty, vec![bits; first_rows.len()], None));
                continue;
            }
            let mut arguments = self.arguments(rows, call)?;
            if call.distinct {
                self.check_sort(partition.iter().chain(&arguments.values), rows.height)?;
                let firsts = first_occurrences(
                    &[&partition[..], &arguments.values].concat(),
                    rows.height,
                    arguments.filter.as_ref().map(Column::truths),
                );
                arguments.filter = Some(Column::from_bools(firsts, None));
            }
            let values = groups.evaluate(&Aggregate::new(call, &expr.ty, &arguments, self.context()));
            columns.push(values.map_err(|error| error.in_row(None).at(&expr.span))?);
        }
        Ok((columns, groups.first_rows))
    }

    pub(super) fn distinct(&self, input: &Plan, keys: &[Expr], need: &Need) -> Result<Rows> {
        let mut rows = self.run(input, &need.and(keys).in_order().with_enough(need.enough))?;
        rows.settle(self)?;
        let keys = rows.evaluate_all(keys, self)?;
        self.check_sort(&keys, rows.height)?;
        let firsts = first_occurrences(&keys, rows.height, None);
        rows.take(&firsts.true_idx_iter().map(|row| row as u32).collect::<Vec<_>>(), self)?;
        Ok(rows)
    }
}

/// The first row with each combination of values, out of the `eligible` rows.
pub(crate) fn first_occurrences(columns: &[Column], height: usize, eligible: Option<Bitmap>) -> Bitmap {
    let Some(eligible) = eligible else { return Codes::first_rows(columns, height) };
    let codes = Codes::groups(columns, height);
    let mut seen = vec![false; codes.count()];
    let is_first =
        |(row, code): (usize, &u32)| eligible.get_bit(row) && !std::mem::replace(&mut seen[*code as usize], true);
    codes.values.iter().enumerate().map(is_first).collect::<MutableBitmap>().into()
}
