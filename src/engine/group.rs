//! GROUP BY and DISTINCT. Groups come out in the order of their first rows.

use polars_arrow::bitmap::{Bitmap, MutableBitmap};

use super::{Engine, Need, Rows};
use crate::diagnostic::Result;
use crate::plan::catalog::Function;
use crate::plan::{Expr, Plan};
use crate::value::Column;
use crate::window::{Codes, Keys, Layout, aggregate};

impl Engine {
    pub(super) fn aggregate(&self, plan: &Plan, keys: &[Expr], calls: &[Expr], need: &Need) -> Result<Rows> {
        let (key_columns, call_columns) = plan.columns.split_at(keys.len());
        let wanted = || call_columns.iter().zip(calls).filter(|(column, _)| need.has(column));
        let ordered = calls
            .iter()
            .filter_map(Expr::call)
            .any(|call| matches!(call.function(), Function::Aggregate(function) if function.depends_on_order()));
        let mut rows = self
            .run(&plan.inputs[0], &Need::of(keys.iter().chain(wanted().map(|(_, call)| call))).in_order_if(ordered))?;
        rows.settle();
        let keys = Keys { partition: rows.evaluate_all(keys, self)?, order: Vec::new() };
        let layout = Layout::new(&keys, rows.height);
        // Without keys there is one group, even if it has no rows.
        let groups: Vec<_> = if keys.partition.is_empty() {
            std::iter::once(0..rows.height).collect()
        } else {
            layout.partitions().collect()
        };
        let first_row = |group: u32| layout.rows().get(groups[group as usize].start).copied().unwrap_or(0);
        let mut order: Vec<u32> = (0..groups.len() as u32).collect();
        order.sort_unstable_by_key(|group| first_row(*group));
        let first_rows: Vec<u32> = order.iter().map(|group| first_row(*group)).collect();
        let mut result =
            Rows::of(groups.len(), key_columns.iter().zip(keys.partition.iter().map(|key| key.take(&first_rows))));
        for (column, expr, call) in wanted().filter_map(|(column, expr)| Some((column, expr, expr.call()?))) {
            let mut arguments = self.arguments(&mut rows, call)?;
            if call.distinct {
                let values: Vec<Column> = keys.partition.iter().chain(&arguments.values).cloned().collect();
                let firsts = first_occurrences(&values, rows.height, arguments.filter.as_ref().map(Column::truths));
                arguments.filter = Some(Column::from_bools(firsts, None));
            }
            let values = aggregate::evaluate(
                call,
                &column.ty,
                &arguments,
                layout.rows(),
                &mut groups.iter().cloned(),
                self.settings.ansi,
            );
            result.add(column, values.map_err(|error| error.in_row(None).at(&expr.span))?.take(&order));
        }
        Ok(result)
    }

    pub(super) fn distinct(&self, input: &Plan, keys: &[Expr], need: &Need) -> Result<Rows> {
        let mut rows = self.run(input, &need.and(keys).in_order())?;
        rows.settle();
        let firsts = first_occurrences(&rows.evaluate_all(keys, self)?, rows.height, None);
        rows.take(&firsts.true_idx_iter().map(|row| row as u32).collect::<Vec<_>>());
        Ok(rows)
    }
}

/// The first row with each combination of values, out of the `eligible` rows.
pub fn first_occurrences(columns: &[Column], height: usize, eligible: Option<Bitmap>) -> Bitmap {
    let codes = Codes::groups(columns, height);
    let mut seen = vec![false; codes.count()];
    let is_first = |(row, code): (usize, &u64)| {
        eligible.as_ref().is_none_or(|eligible| eligible.get_bit(row))
            && !std::mem::replace(&mut seen[*code as usize], true)
    };
    codes.values.iter().enumerate().map(is_first).collect::<MutableBitmap>().into()
}
