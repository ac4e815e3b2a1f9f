//! Runs a plan on Polars: the same code for six rows and for fifty million.
//!
//! Each operator asks its input only for the columns that something above it reads, and a computed column is not
//! worked out until it is read. Spark's optimizer has the same effect, and programs lean on it: a division by zero
//! in a row that a later filter drops, or in a column that nothing shows, is no error.

mod budget;
mod expression;
mod footprint;
mod functions;
mod need;
mod operators;
mod rows;
mod trace;
pub(crate) mod window;
mod window_input;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use foldhash::HashMap;
pub(crate) use functions::date_pattern;
use need::Need;
pub(crate) use operators::group::first_occurrences;
use rows::Rows;
pub(crate) use trace::{Origin, Traced};
pub(crate) use window_input::WindowInput;

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::limits::Limits;
use crate::plan::{ColumnId, Expr, Plan, Stored};
use crate::value::{Column, Table, Value};
use window::{Context, Ties};

#[derive(Clone)]
pub(crate) struct Engine {
    /// The timestamp that `current_timestamp()` gives.
    pub now: i64,
    /// How windows order their peers.
    pub ties: Ties,
    /// Tables whose cells the user has changed: each as the program gives it, and as it is to be read.
    pub edits: Vec<(Table, Arc<Table>)>,
    /// Only the cost model reads it.
    pub tuning: Arc<crate::plan::Tuning>,
    /// Set from outside, as by Ctrl-C, to make the work stop with an error.
    pub cancel: Arc<AtomicBool>,
    pub limits: Limits,
    /// Inside a subquery: the enclosing row's value of each column that the subquery reads.
    outer: HashMap<ColumnId, Column>,
    /// Inside a recursion: the rows of its last round.
    previous: HashMap<ColumnId, Table>,
    /// While a column is computed: what it has cost so far.
    budget: Option<Arc<budget::Budget>>,
    /// See [`Self::remembering`].
    last_input: Option<Arc<window_input::LastInput>>,
    /// See [`Self::table_with_origins`].
    followed: Vec<Plan>,
    /// See [`Self::tracing`].
    trace: Option<Arc<trace::Trace>>,
}

impl Engine {
    pub(crate) fn new(now: i64) -> Self {
        Self {
            now,
            ties: Ties::InputOrder,
            edits: Vec::new(),
            tuning: Arc::default(),
            cancel: Arc::default(),
            limits: Limits::default(),
            outer: HashMap::default(),
            previous: HashMap::default(),
            budget: None,
            last_input: None,
            followed: Vec::new(),
            trace: None,
        }
    }

    /// The plan's rows, in the order in which Spark shows them on small data.
    pub(crate) fn table(&self, plan: &Plan) -> Result<Table> {
        let mut rows = self.run(plan, &Need::all(plan).in_order())?;
        rows.settle(self)?;
        rows.table(plan, self)
    }

    /// The same for a writer, which reads a slice at a time. A long table is not copied to put it in order.
    pub(crate) fn table_to_write(&self, plan: &Plan) -> Result<Table> {
        let mut rows = self.first_rows(plan, usize::MAX, &Need::all(plan)).map_err(|error| error.at(&plan.span))?;
        if rows.height <= crate::parallel::BLOCK {
            rows.settle(self)?;
        }
        let table = rows.table(plan, self)?;
        Ok(rows.order(0..table.height(), self)?.map_or(table.clone(), |order| table.take_later(order)))
    }

    /// The plan's rows where they lie: a window leaves them in the order of its input.
    pub(crate) fn unsorted_table(&self, plan: &Plan) -> Result<Table> {
        self.run(plan, &Need::all(plan))?.table(plan, self)
    }

    /// The same, with the row of each of `steps` that each row came from. Each step is below the one before, and
    /// nothing above it makes rows.
    pub(crate) fn table_with_origins(&self, plan: &Plan, steps: &[Plan]) -> Result<(Table, Vec<Origin>)> {
        let mut rows = Self { followed: steps.to_vec(), ..self.clone() }.run(plan, &Need::all(plan))?;
        Ok((rows.table(plan, self)?, rows.origins.into_iter().rev().collect()))
    }

    pub(crate) fn count(&self, plan: &Plan) -> Result<usize> {
        Ok(self.run(plan, &Need::default())?.height)
    }

    /// The value of an expression that reads no column.
    pub(crate) fn fold(&self, expr: &Expr) -> Result<Value> {
        Ok(Rows::new(1).evaluate(expr, self)?.get(0))
    }

    /// What a scan of `table` reads. Edits are matched by content, since a program makes its tables anew at each run.
    pub(crate) fn edited(&self, table: &Arc<dyn Stored>) -> Result<Arc<dyn Stored>> {
        for (original, edited) in self.edits.iter().filter(|(original, _)| original.height() == table.height()) {
            if *original == table.whole()? {
                return Ok(edited.clone());
            }
        }
        Ok(table.clone())
    }

    /// This engine with a budget, which the columns of a subquery share with the column that it stands in.
    fn metered(&self) -> Self {
        let budget = self.budget.clone().unwrap_or_else(|| Arc::new(budget::Budget::new(self.limits)));
        Self { budget: Some(budget), last_input: None, followed: Vec::new(), trace: None, ..self.clone() }
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        self.context().check_cancelled()
    }

    pub(crate) fn context(&self) -> Context<'_> {
        Context { cancel: &self.cancel, limits: &self.limits }
    }

    /// Fails unless `bytes` more fit in memory.
    pub(crate) fn check_memory(&self, bytes: usize) -> Result<()> {
        self.limits.check_memory(bytes)
    }

    /// Fails unless `rows` can be sorted or grouped by `keys`.
    pub(crate) fn check_sort<'a>(&self, keys: impl IntoIterator<Item = &'a Column>, rows: usize) -> Result<()> {
        self.check_memory(footprint::sorted(keys, rows))
    }

    /// [`Table::stack`], if that fits in memory.
    pub(crate) fn stack(&self, tables: &[Table]) -> Result<Table> {
        let copied = tables.iter().filter(|_| tables.len() > 1).flat_map(Table::columns);
        self.check_memory(copied.map(|column| footprint::gathered(&column, column.len())).sum())?;
        Ok(Table::stack(tables))
    }

    /// [`Column::take`], if that fits in memory.
    fn take(&self, column: &Column, rows: &[u32]) -> Result<Column> {
        let is_long = rows.len() > crate::parallel::BLOCK / 2;
        if is_long && rows.len() == column.len() && rows.iter().zip(0..).all(|(row, at)| *row == at) {
            return Ok(column.clone());
        }
        // A few texts that are spread over many rows need not be hashed there.
        if is_long && column.len() <= rows.len() / 4 {
            column.dictionary();
        }
        self.check_memory(footprint::gathered(column, rows.len())).map(|()| column.take(rows))
    }

    fn check_made_rows(&self, rows: usize, maker: &str) -> Result<()> {
        if rows <= self.limits.made_rows {
            return Ok(());
        }
        Err(Diagnostic::unsupported(format!("{maker} of more than {} rows", self.limits.made_rows))
            .help("filter or narrow its input first"))
    }
}
