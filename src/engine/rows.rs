//! What one operator hands to the next.

use std::ops::Range;

use foldhash::HashSet;
use indexmap::IndexMap;
use itertools::Itertools;

use super::expression::Evaluator;
use super::window::{Keys, Layout, Ties};
use super::{Engine, Need};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Attribute, ColumnId, Direction, Expr, Plan};
use crate::value::{Column, Table, print};

const MANY_COLUMNS: usize = 32;

pub(crate) struct Rows {
    pub height: usize,
    /// These are only the first rows, in their final order. See [`Need::enough`].
    pub partial: bool,
    /// The columns that have been worked out, each with its name for error messages.
    columns: IndexMap<ColumnId, (String, Column)>,
    /// The columns that have not. Each reads only columns that were added before it. One that has
    /// since been worked out leaves None, as closing the gap would move all the others.
    pending: IndexMap<ColumnId, Option<(String, Expr)>>,
    /// How many columns were left when unread ones were last freed.
    retained: usize,
    /// A window does not move rows, so that the next one still breaks ties by the table's order. It leaves its keys
    /// here instead: sorted by them, the rows are in the order in which Spark would hand them on.
    pub arrival: Vec<(Column, Direction)>,
    /// The last window's layout, which serves the next window too if its keys are the same.
    laid_out: Option<(Keys, Layout)>,
    /// Empty unless the engine is tracing.
    pub origins: Vec<super::Origin>,
}

impl Rows {
    pub(crate) fn new(height: usize) -> Self {
        Self {
            height,
            partial: false,
            columns: IndexMap::new(),
            pending: IndexMap::new(),
            retained: 0,
            arrival: Vec::new(),
            laid_out: None,
            origins: Vec::new(),
        }
    }

    /// Without the layout and the origins. The columns' values are shared.
    pub(crate) fn copy(&self) -> Self {
        Self {
            columns: self.columns.clone(),
            pending: self.pending.clone(),
            arrival: self.arrival.clone(),
            ..Self::new(self.height)
        }
    }

    pub(crate) fn of<'a>(height: usize, columns: impl IntoIterator<Item = (&'a Attribute, Column)>) -> Self {
        let mut rows = Self::new(height);
        columns.into_iter().for_each(|(attribute, column)| rows.add(attribute, column));
        rows
    }

    pub(crate) fn add(&mut self, attribute: &Attribute, column: Column) {
        self.columns.insert(attribute.id, (attribute.name.clone(), column));
    }

    /// Adds a column that is worked out when it is first read.
    pub(crate) fn defer(&mut self, attribute: &Attribute, expr: &Expr) {
        match expr.column().map(|source| (source, self.columns.get(&source.id))) {
            Some((source, _)) if source == attribute => {}
            Some((_, Some((_, column)))) => self.add(attribute, column.clone()),
            _ => drop(self.pending.insert(attribute.id, Some((attribute.name.clone(), expr.clone())))),
        }
    }

    /// The value of `expr` in each row.
    pub(crate) fn evaluate(&mut self, expr: &Expr, engine: &Engine) -> Result<Column> {
        self.prepare(expr, engine)?;
        if expr.column().is_none() {
            engine.check_memory(self.height * expr.ty.storage().bytes())?;
        }
        if expr.counts_rows() {
            return self.numbered(expr).and_then(|expr| self.evaluate(&expr, engine));
        }
        let column = |id: ColumnId| self.columns.get(&id).map(|(_, column)| column.clone());
        let evaluator = Evaluator { engine: &engine.metered(), height: self.height, column: &column };
        evaluator.in_each_row(expr).map_err(|error| self.name_row(error))
    }

    /// `expr` with a column of the rows' numbers in place of `monotonically_increasing_id()`.
    fn numbered(&mut self, expr: &Expr) -> Result<Expr> {
        if !expr.counts_rows() || !expr.children().is_empty() {
            return expr.map_children(|child| self.numbered(child));
        }
        let numbers = Attribute::of("id", expr);
        self.add(&numbers, Column::from_ints(&expr.ty, (0..self.height as i64).collect(), None));
        Ok(numbers.expr(&expr.span))
    }

    /// Works out the pending columns that `expr` reads.
    fn prepare(&mut self, expr: &Expr, engine: &Engine) -> Result<()> {
        for attribute in expr.columns() {
            if let Some((name, expr)) = self.pending.get_mut(&attribute.id).and_then(Option::take) {
                let column = self.evaluate(&expr, engine)?;
                self.columns.insert(attribute.id, (name, column));
            }
        }
        Ok(())
    }

    pub(crate) fn evaluate_all<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        engine: &Engine,
    ) -> Result<Vec<Column>> {
        exprs.into_iter().map(|expr| self.evaluate(expr, engine)).collect()
    }

    pub(crate) fn column(&mut self, attribute: &Attribute, engine: &Engine) -> Result<Column> {
        match self.columns.get(&attribute.id) {
            Some((_, column)) if column.len() == self.height && !self.pending.contains_key(&attribute.id) => {
                Ok(column.clone())
            }
            _ => self.evaluate(&attribute.expr(&Default::default()), engine),
        }
    }

    pub(crate) fn table(&mut self, plan: &Plan, engine: &Engine) -> Result<Table> {
        let columns: Vec<Column> =
            plan.columns.iter().map(|column| self.column(column, engine)).collect::<Result<_>>()?;
        Ok(Table::new(plan.fields(), &columns, self.height))
    }

    /// Frees the columns that nothing will read.
    pub(crate) fn retain(&mut self, need: &Need) {
        let mut sources = HashSet::default();
        for (id, pending) in self.pending.iter().rev() {
            if let Some((_, expr)) = pending.as_ref().filter(|_| need.has_id(*id) || sources.contains(id)) {
                sources.extend(expr.columns().iter().map(|column| column.id));
            }
        }
        let is_wanted = |id: &ColumnId| need.has_id(*id) || sources.contains(id);
        self.pending.retain(|id, pending| pending.is_some() && is_wanted(id));
        self.columns.retain(|id, _| is_wanted(id));
        self.retained = self.columns.len() + self.pending.len();
    }

    /// The same, unless it is too soon: to look through many short columns after each step costs more than it frees.
    pub(crate) fn retain_now_and_then(&mut self, need: &Need) {
        let added = (self.columns.len() + self.pending.len()).saturating_sub(self.retained);
        if self.retained < MANY_COLUMNS || 8 * added > self.retained || self.height > 64 * self.retained {
            self.retain(need);
        }
    }

    pub(crate) fn layout(&mut self, keys: &Keys, engine: &Engine) -> Result<&Layout> {
        let layout = match self.laid_out.take().filter(|(known, _)| known.is(keys)) {
            Some((_, layout)) => layout,
            None => {
                engine.check_sort(keys.columns(), self.height)?;
                Layout::new(keys, self.height).with_ties(engine.ties)
            }
        };
        engine.check_cancelled()?;
        Ok(&self.laid_out.insert((keys.clone(), layout)).1)
    }

    /// Checks that the rows can be repeated until there are `height` of them.
    pub(crate) fn check_copies(&self, height: usize) -> Result<()> {
        self.columns.values().try_for_each(|(_, column)| super::budget::check_copies(column, height))
    }

    /// Keeps these rows, in this order.
    pub(crate) fn take(&mut self, rows: &[u32], engine: &Engine) -> Result<()> {
        self.laid_out = None;
        let columns = self.columns.values_mut().map(|(_, column)| column);
        for column in columns.chain(self.arrival.iter_mut().map(|(key, _)| key)) {
            *column = engine.take(column, rows)?;
        }
        self.origins.iter_mut().for_each(|origin| *origin = origin.take(rows));
        self.height = rows.len();
        Ok(())
    }

    /// Puts the rows in their order of arrival.
    pub(crate) fn settle(&mut self, engine: &Engine) -> Result<()> {
        self.settle_part(0..self.height, engine)
    }

    /// The same, but keeps only the rows at these positions of that order.
    pub(crate) fn settle_part(&mut self, positions: Range<usize>, engine: &Engine) -> Result<()> {
        self.order(positions, engine)?.map_or(Ok(()), |rows| self.take(&rows, engine))
    }

    /// The rows at these positions of the order of arrival, which is then forgotten. None if that is all as they lie.
    pub(crate) fn order(&mut self, positions: Range<usize>, engine: &Engine) -> Result<Option<Vec<u32>>> {
        let keys = Keys { partition: Vec::new(), order: std::mem::take(&mut self.arrival) };
        let reusable = |(known, _): &(Keys, Layout)| engine.ties == Ties::InputOrder && known.sorts_as(&keys);
        let mut rows = match self.laid_out.take().filter(reusable) {
            Some((_, layout)) => layout.into_rows(),
            None if keys.order.is_empty() && positions.len() == self.height => return Ok(None),
            None if keys.order.is_empty() => return Ok(Some(positions.map(|row| row as u32).collect())),
            None => {
                engine.check_sort(keys.columns(), self.height)?;
                keys.first_rows(self.height, positions.end)
            }
        };
        rows.truncate(positions.end);
        rows.drain(..positions.start);
        Ok(Some(rows))
    }

    /// Says in which row `error` arose, by that row's values.
    pub(crate) fn name_row(&self, error: Diagnostic) -> Diagnostic {
        let Some(row) = error.row.filter(|row| *row < self.height) else { return error };
        let cell =
            |(name, column): &(String, Column)| format!("{name} = {}", print::cell(&column.get(row), &column.ty));
        let cells = self.columns.values().map(cell).unique().take(8).join(", ");
        if cells.is_empty() { error } else { error.note(format!("this happened in the row with {cells}")) }.in_row(None)
    }
}
