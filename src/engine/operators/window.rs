//! The window operator: it works out keys and arguments, and leaves the rest to `crate::engine::window`.

use itertools::Itertools;

use crate::diagnostic::{ErrorKind, Result};
use crate::engine::window::aggregate::{self, Aggregate};
use crate::engine::window::{self, Arguments, By, Frames, Keys, Slots, Ties};
use crate::engine::{Engine, Need, Rows};
use crate::parallel::BLOCK;
use crate::plan::catalog::WindowFunction;
use crate::plan::{Call, Direction, Expr, Plan, SortKey, WindowCall, WindowSpec, comma_between_keys};
use crate::value::Column;

/// Up to this many rows the order of arrival is kept even where nothing needs it, so that a later sum of doubles
/// adds them in Spark's order and prints Spark's digits.
pub(in crate::engine) const SMALL_TABLE: usize = 2_000;

impl Engine {
    pub(super) fn window(&self, input: &Plan, calls: &[WindowCall], need: &Need) -> Result<Rows> {
        let calls: Vec<&WindowCall> = calls.iter().filter(|call| need.has(&call.output)).collect();
        let Some(spec) = calls.first().map(|call| &call.spec) else { return self.run(input, need) };
        let below =
            need.and(calls.iter().flat_map(|call| call.exprs())).in_order_if(need.order && spec.order.is_empty());
        let mut rows = self.run(input, &below)?;
        let mut keys = self.keys(&mut rows, spec)?;
        // Slots and top-k spare the sort, but not the ranking of their keys.
        self.check_sort(keys.columns(), rows.height)?;
        if let Some(top_rows) = self.top_k(&keys, rows.height, &calls, need) {
            rows.take(&top_rows, self)?;
            keys = self.keys(&mut rows, spec)?;
        }
        let unsorted = self.ties == Ties::InputOrder && calls.iter().all(|call| needs_no_sort(call));
        let slots = unsorted.then(|| Slots::new(&keys.partition, rows.height)).flatten();
        for call in calls {
            let arguments = self.arguments(&mut rows, &call.call)?;
            self.check_memory(rows.height * call.output.ty.storage().bytes())?;
            let result = match &slots {
                Some(slots) => Aggregate::new(&call.call, &call.output.ty, &arguments, self.context())
                    .over_slots(slots)
                    .map(|values| slots.spread(values))
                    .map_err(|error| error.at(&call.span)),
                None => {
                    let layout = rows.layout(&keys, self)?;
                    Frames::new(&call.spec.frame, &keys, layout)
                        .map_err(|error| error.at(&call.spec.clauses.frame))
                        .and_then(|frames| {
                            window::evaluate(call, &arguments, (layout, &frames), By::Row, self.context())
                        })
                }
            };
            rows.add(&call.output, result.map_err(|error| rows.name_row(error))?);
        }
        let observed = need.order || rows.height <= SMALL_TABLE;
        if !spec.order.is_empty() || !observed {
            rows.arrival.clear();
        }
        if observed {
            rows.arrival
                .splice(0..0, keys.partition.into_iter().map(|key| (key, Direction::ASCENDING)).chain(keys.order));
        }
        Ok(rows)
    }

    /// Some rows, among which are all that will pass a filter on the ranking. None if all rows must be ranked.
    fn top_k(&self, keys: &Keys, height: usize, calls: &[&WindowCall], need: &Need) -> Option<Vec<u32>> {
        // How ties are shuffled depends on how many there are.
        let top = need.top.filter(|_| self.ties == Ties::InputOrder && height > BLOCK)?;
        let dense = top.ranking(calls)? == WindowFunction::DenseRank;
        keys.top_k(height, top.limit, dense)
    }

    pub(in crate::engine) fn keys(&self, rows: &mut Rows, spec: &WindowSpec) -> Result<Keys> {
        let partition = spec.partition.iter().map(|key| self.key(rows, key)).collect::<Result<_>>()?;
        Ok(Keys { partition, order: self.sort_keys(rows, &spec.order)? })
    }

    /// `region AND rep` passes analysis, since text can be cast to a condition.
    fn key(&self, rows: &mut Rows, key: &Expr) -> Result<Column> {
        rows.evaluate(key, self).map_err(|error| {
            match key.conjuncts().iter().map(|operand| &operand.span).collect_vec() {
                operands if operands.len() > 1 && error.kind == Some(ErrorKind::UnreadableText) => {
                    comma_between_keys(error, &operands)
                }
                _ => error,
            }
        })
    }

    pub(super) fn sort_keys(&self, rows: &mut Rows, keys: &[SortKey]) -> Result<Vec<(Column, Direction)>> {
        keys.iter().map(|key| Ok((self.key(rows, &key.expr)?, key.direction()))).collect()
    }

    pub(in crate::engine) fn arguments(&self, rows: &mut Rows, call: &Call) -> Result<Arguments> {
        let varying =
            call.args.iter().enumerate().filter(|(at, _)| call.entry.param(*at).is_some_and(|param| !param.constant));
        let values = rows.evaluate_all(varying.map(|(_, arg)| arg), self)?;
        values.iter().try_for_each(crate::engine::budget::check_longest)?;
        Ok(Arguments {
            values,
            filter: call.filter.as_ref().map(|filter| rows.evaluate(filter, self)).transpose()?,
            within_group: self.sort_keys(rows, &call.within_group)?,
        })
    }
}

/// Whether the call adds up whole partitions, in the order of the input.
fn needs_no_sort(window: &WindowCall) -> bool {
    window.spec.order.is_empty() && window.spec.frame.is_whole_partition() && aggregate::folds(&window.call)
}
