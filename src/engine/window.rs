//! The window operator: it works out keys and arguments, and leaves the rest to `crate::window`.

use super::{Engine, Need, Rows};
use crate::diagnostic::Result;
use crate::plan::{Call, Direction, Plan, SortKey, WindowCall, WindowSpec};
use crate::value::{Column, Table};
use crate::window::{self, Arguments, Frames, Keys, Layout};

/// Up to this many rows the order of arrival is kept even where nothing needs it, so that a later sum of doubles
/// adds them in Spark's order and prints Spark's digits.
const SMALL_TABLE: usize = 2_000;

/// All that a window call reads, row for row.
#[derive(Clone)]
pub struct WindowInput {
    pub table: Table,
    pub keys: Keys,
    pub arguments: Arguments,
}

impl Engine {
    /// What `call` reads from `input`, with the rows in the order that breaks its ties.
    pub fn window_input(&self, input: &Plan, call: &WindowCall) -> Result<WindowInput> {
        let mut rows = self.run(input, &Need::all(input))?;
        Ok(WindowInput {
            table: rows.table(input, self)?,
            keys: self.keys(&mut rows, &call.spec)?,
            arguments: self.arguments(&mut rows, &call.call)?,
        })
    }

    pub(super) fn window(&self, input: &Plan, calls: &[WindowCall], need: &Need) -> Result<Rows> {
        let calls: Vec<&WindowCall> = calls.iter().filter(|call| need.has(&call.output)).collect();
        let Some(spec) = calls.first().map(|call| &call.spec) else { return self.run(input, need) };
        let below =
            need.and(calls.iter().flat_map(|call| call.exprs())).in_order_if(need.order && spec.order.is_empty());
        let mut rows = self.run(input, &below)?;
        let keys = self.keys(&mut rows, spec)?;
        let layout = Layout::new(&keys, rows.height).with_ties(self.ties);
        let positions = layout.positions();
        for call in calls {
            let arguments = self.arguments(&mut rows, &call.call)?;
            let frames =
                Frames::new(&call.spec.frame, &keys, &layout).map_err(|error| error.at(&call.spec.clauses.frame));
            let result =
                frames.and_then(|frames| window::evaluate(call, &arguments, &layout, &frames, self.settings.ansi));
            let result = result.map_err(|error| rows.name_row(error))?;
            rows.add(&call.output, result.take(&positions));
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

    fn keys(&self, rows: &mut Rows, spec: &WindowSpec) -> Result<Keys> {
        Ok(Keys { partition: rows.evaluate_all(&spec.partition, self)?, order: self.sort_keys(rows, &spec.order)? })
    }

    pub(super) fn sort_keys(&self, rows: &mut Rows, keys: &[SortKey]) -> Result<Vec<(Column, Direction)>> {
        keys.iter().map(|key| Ok((rows.evaluate(&key.expr, self)?, key.direction()))).collect()
    }

    pub(super) fn arguments(&self, rows: &mut Rows, call: &Call) -> Result<Arguments> {
        let varying =
            call.args.iter().enumerate().filter(|(at, _)| call.entry.param(*at).is_some_and(|param| !param.constant));
        Ok(Arguments {
            values: rows.evaluate_all(varying.map(|(_, arg)| arg), self)?,
            filter: call.filter.as_ref().map(|filter| rows.evaluate(filter, self)).transpose()?,
            within_group: self.sort_keys(rows, &call.within_group)?,
        })
    }
}
