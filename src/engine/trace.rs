//! A run that keeps the rows of each operator, and where each of them came from.
//!
//! The operators are the same as in any run. They only take none of the shortcuts that leave an operator out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Engine, Need, Rows};
use crate::diagnostic::Result;
use crate::plan::{Call, ColumnId, Expr, Plan};
use crate::value::Column;

/// By the address of each plan, which the entry keeps alive.
pub(super) type Trace = Mutex<HashMap<usize, (Plan, Arc<Traced>)>>;

/// For each row, the row of one input that it came from, or `NO_ROW`.
#[derive(Clone, Default)]
pub(crate) struct Origin(Option<Arc<[u32]>>);

impl Origin {
    pub(super) fn new(rows: impl IntoIterator<Item = u32>) -> Self {
        Self(Some(rows.into_iter().collect()))
    }

    pub(crate) fn of(&self, row: usize) -> u32 {
        self.0.as_ref().map_or(row as u32, |rows| rows[row])
    }

    /// For each row, the value of the row that it came from.
    pub(crate) fn pick(&self, values: &Column) -> Column {
        self.0.as_ref().map_or_else(|| values.clone(), |rows| values.take(rows))
    }

    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        Self::new(rows.iter().map(|row| if *row == crate::value::NO_ROW { *row } else { self.of(*row as usize) }))
    }
}

/// An operator's rows where they lie, which is how a window's input is counted too.
pub(crate) struct Traced {
    rows: Rows,
    /// Their order of arrival was kept.
    in_order: bool,
}

impl Traced {
    pub(crate) fn height(&self) -> usize {
        self.rows.height
    }

    /// One for each input. A group has its first row, and then the number of its grouping set. A stored table has none.
    pub(crate) fn origins(&self) -> &[Origin] {
        &self.rows.origins
    }

    /// The value of each of `exprs` in these `rows`, or in all. It is not worked out for any other.
    pub(crate) fn values(&self, exprs: &[&Expr], rows: Option<&[u32]>, engine: &Engine) -> Result<Vec<Column>> {
        self.part(&Need::of(exprs.iter().copied()), rows, engine)?.evaluate_all(exprs.iter().copied(), engine)
    }

    /// Which of `rows` count towards an aggregate. None if all do.
    pub(crate) fn counted(
        &self,
        call: &Call,
        rows: &[u32],
        engine: &Engine,
    ) -> Result<Option<polars_arrow::bitmap::Bitmap>> {
        let mut own = self.part(&Need::of(call.exprs()), Some(rows), engine)?;
        Ok(super::window::aggregate::counted(call, &engine.arguments(&mut own, call)?))
    }

    fn part(&self, need: &Need, rows: Option<&[u32]>, engine: &Engine) -> Result<Rows> {
        let mut own = self.rows.copy();
        own.arrival.clear();
        own.retain(need);
        rows.iter().try_for_each(|rows| own.take(rows, engine)).map(|()| own)
    }
}

impl Engine {
    /// This engine, but it keeps what it runs. Its ties and edits must then stay as they are.
    pub(crate) fn tracing(&self) -> Self {
        Self { trace: Some(self.trace.clone().unwrap_or_default()), last_input: None, ..self.clone() }
    }

    /// A tracing engine for a subquery, with the enclosing row's value of each column that it reads.
    pub(crate) fn tracing_inside(&self, outer: impl IntoIterator<Item = (ColumnId, Column)>) -> Self {
        let mut engine = Self { trace: None, ..self.clone() }.tracing();
        engine.outer.extend(outer);
        engine
    }

    pub(crate) fn traced(&self, plan: &Plan) -> Result<Arc<Traced>> {
        self.traced_for(plan, false)
    }

    /// The rows of `plan` in the order in which it shows them.
    pub(crate) fn shown_order(&self, plan: &Plan) -> Result<Origin> {
        let mut rows = self.run(plan, &Need::default().in_order())?;
        rows.retain(&Need::default());
        rows.settle(self)?;
        Ok(rows.origins.pop().unwrap_or_default())
    }

    /// What `run` hands on: a copy, whose rows count as having come from themselves.
    pub(super) fn run_traced(&self, plan: &Plan, need: &Need) -> Result<Rows> {
        let mut rows = self.traced_for(plan, need.order)?.rows.copy();
        if !need.order && rows.height > super::operators::window::SMALL_TABLE {
            rows.arrival.clear();
        }
        rows.origins = vec![Origin::default()];
        Ok(rows)
    }

    fn traced_for(&self, plan: &Plan, in_order: bool) -> Result<Arc<Traced>> {
        let (trace, address) = (self.trace.as_ref().expect("the engine is tracing"), plan.address());
        let entries = || trace.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = entries().get(&address).filter(|(_, known)| known.in_order || !in_order) {
            return Ok(known.clone());
        }
        let need = Need::all(plan).in_order_if(in_order);
        let mut rows = self.operator(plan, &need).map_err(|error| error.at(&plan.span))?;
        rows.retain(&need);
        let mut kept = rows.copy();
        kept.origins = rows.origins;
        let traced = Arc::new(Traced { rows: kept, in_order });
        entries().insert(address, (plan.clone(), traced.clone()));
        Ok(traced)
    }
}
