//! What a window call reads, for those who explain it or check it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::window::{Arguments, Keys};
use super::{Engine, Need, Rows};
use crate::diagnostic::Result;
use crate::plan::{Attribute, Chain, Columns, Op, Plan, WindowCall};
use crate::value::{Column, Table};

/// Row for row.
pub(crate) struct WindowInput {
    pub columns: Columns,
    values: Chain<Column>,
    pub height: usize,
    table: OnceLock<Table>,
    pub keys: Keys,
    pub arguments: Arguments,
}

impl WindowInput {
    pub(crate) fn table(&self) -> &Table {
        let fields = || self.columns.iter().map(Attribute::field).collect();
        self.table.get_or_init(|| Table::new(fields(), &self.values, self.height))
    }

    pub(crate) fn column(&self, at: usize) -> Column {
        self.values.at(at).clone().with_type(&self.columns.at(at).ty)
    }
}

/// The input of the window before.
pub(super) struct Last {
    plan: Plan,
    rows: Rows,
    /// Its need and its values. The next input takes these before it runs.
    read: Option<(Need, Chain<Column>)>,
}

pub(super) type LastInput = Mutex<Option<Last>>;

impl Engine {
    /// What `call` reads from `input`, with the rows in the order that breaks its ties.
    pub(crate) fn window_input(&self, input: &Plan, call: &WindowCall) -> Result<WindowInput> {
        let known = self.with_last_input(|last| {
            last.take_if(|last| !builds_on(input, &last.plan, true));
            let last = last.as_mut().filter(|last| builds_on(input, &last.plan, false))?;
            last.read.take().zip(input.columns.after(&last.plan.columns))
        });
        let (need, earlier, new) = match known {
            Some(((need, values), new)) => (need, Some(values), new),
            None => (Need::default(), None, input.columns.iter().collect()),
        };
        let need = need.and_columns(new.iter().copied());
        let mut rows = self.run(input, &need)?;
        let new: Vec<Column> = new.iter().map(|column| rows.column(column, self)).collect::<Result<_>>()?;
        let values = match earlier {
            Some(earlier) => earlier.extended(new),
            None => new.into(),
        };
        let read = WindowInput {
            columns: input.columns.clone(),
            values: values.clone(),
            height: rows.height,
            table: OnceLock::new(),
            keys: self.keys(&mut rows, &call.spec)?,
            arguments: self.arguments(&mut rows, &call.call)?,
        };
        self.with_last_input(|last| last.replace(Last { plan: input.clone(), rows, read: Some((need, values)) }));
        Ok(read)
    }

    /// An engine for reading the inputs of a query's windows in turn. It goes on from the last one, where a plain
    /// engine would compute all the earlier windows again for each. Its ties and edits must stay as they are.
    pub(crate) fn remembering(&self) -> Self {
        Self { last_input: Some(Arc::default()), ..self.clone() }
    }

    /// The rows of `plan`, if it was the last input. Their order of arrival was not kept.
    pub(super) fn remembered(&self, plan: &Plan, need: &Need) -> Option<Rows> {
        self.with_last_input(|last| last.take_if(|last| last.plan.is(plan) && !need.order)).map(|last| last.rows)
    }

    fn with_last_input<T>(&self, change: impl FnOnce(&mut Option<Last>) -> Option<T>) -> Option<T> {
        change(&mut self.last_input.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Whether `plan` is `base`, or gets its rows from it by steps that do not move them, and perhaps by `filters`.
fn builds_on(plan: &Plan, base: &Plan, filters: bool) -> bool {
    let goes_on = || plan.keeps_places() || (filters && matches!(plan.op, Op::Filter { .. }));
    plan.is(base) || (goes_on() && builds_on(&plan.inputs[0], base, filters))
}
