//! An answer that is analysed once, and then run on one set of tables after another.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Cancel;
use crate::course::Task;
use crate::course::pack::document::result_of;
use crate::diagnostic::{Result, Span};
use crate::engine::window::Ties;
use crate::plan::{Op, Plan, SortKey, Stored};
use crate::session::{Prepared, Session};
use crate::value::{Column, Field, Table};

pub(crate) struct Program {
    pub source: Span,
    pub query: Prepared,
    /// The query's plan, and those that filled the tables that it reads.
    pub plans: Vec<Plan>,
    session: Session,
    slots: Vec<Arc<Slot>>,
    /// Its plan depends on the rows, as after `collect()` or a pivot, so it has to be made anew for each table.
    looks_at_rows: bool,
}

/// A table whose rows can be exchanged under a plan.
#[derive(Debug)]
struct Slot {
    fields: Vec<Field>,
    table: Mutex<Table>,
    read: AtomicBool,
}

impl Slot {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.read.store(true, Ordering::Relaxed);
        self.unnoticed()
    }

    fn unnoticed(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Stored for Slot {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn height(&self) -> usize {
        self.table().height()
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        self.table().read(columns)
    }
}

impl Program {
    pub(crate) fn new(task: &Task, source: &Span) -> Result<Self> {
        Self::stopped_by(task, source, &Cancel::default())
    }

    pub(crate) fn stopped_by(task: &Task, source: &Span, cancel: &Cancel) -> Result<Self> {
        let slot = |table: Table| Slot { fields: table.fields.clone(), table: table.into(), read: false.into() };
        let slots: Vec<Arc<Slot>> = task.examples().into_iter().map(slot).map(Arc::new).collect();
        let mut session = task.session_on(slots.iter().map(|slot| slot.clone() as _));
        session.engine.cancel = cancel.clone();
        session.engine.limits = limits();
        let mut after = session.clone();
        let query = result_of(&mut after, source)?;
        let plans = after.with_fillings(&query.plan);
        let looks_at_rows = slots.iter().any(|slot| slot.read.load(Ordering::Relaxed));
        Ok(Self { source: source.clone(), query, plans, session, slots, looks_at_rows })
    }

    pub(crate) fn run(&self, tables: &[Table], ties: Ties) -> Result<Table> {
        self.on(tables, ties)?.table()
    }

    /// Its query, which reads `tables` until the next call.
    pub(crate) fn on(&self, tables: &[Table], ties: Ties) -> Result<Prepared> {
        self.slots.iter().zip(tables).for_each(|(slot, table)| *slot.unnoticed() = table.clone());
        let mut query = self.query.clone();
        if self.looks_at_rows {
            let mut session = self.session.clone();
            session.engine.ties = ties;
            query = result_of(&mut session, &self.source)?;
        }
        query.engine.ties = ties;
        if ties == Ties::Reversed && self.is_sparks() {
            query.plan = against_sorts(&query.plan, false, &mut Vec::new());
        }
        Ok(query)
    }

    /// A server has no `first`, and its DISTINCT ON does keep to the sort.
    fn is_sparks(&self) -> bool {
        self.source.dialect.is_spark()
    }

    pub(crate) fn leans_on_a_sort(&self) -> bool {
        self.is_sparks() && !against_sorts(&self.query.plan, false, &mut Vec::new()).is(&self.query.plan)
    }

    /// Known once it has run.
    pub(crate) fn reads_its_tables(&self) -> bool {
        self.slots.iter().any(|slot| slot.read.load(Ordering::Relaxed))
    }

    /// Whether Spark promises the order of its rows.
    pub(crate) fn is_sorted(&self) -> bool {
        let mut plan = &self.query.plan;
        while matches!(plan.op, Op::Project(_) | Op::Filter { .. } | Op::Limit { .. } | Op::Named(_) | Op::Alias) {
            plan = &plan.inputs[0];
        }
        matches!(plan.op, Op::Sort(_))
    }
}

/// The tables are tiny. An answer that runs away must not take the memory of those that are marked beside it.
pub(super) fn limits() -> crate::plan::limits::Limits {
    crate::plan::limits::Limits { made_rows: 2_000_000, growth: 20_000_000, collected: 2_000_000, ..Default::default() }
}

/// Turns round each sort whose rows go on to be grouped. Spark does not promise that `first` or `dropDuplicates`
/// meets them in that order, so a right answer does not depend on it.
fn against_sorts(plan: &Plan, grouped: bool, done: &mut Vec<(Plan, bool, Plan)>) -> Plan {
    if let Some((.., turned)) = done.iter().find(|(other, was_grouped, _)| other.is(plan) && *was_grouped == grouped) {
        return turned.clone();
    }
    let inputs_grouped = match plan.op {
        Op::Aggregate { .. } | Op::Distinct { .. } => true,
        Op::Project(_) | Op::Filter { .. } | Op::Named(_) | Op::Alias => grouped,
        _ => false,
    };
    let inputs: Vec<Plan> = plan.inputs.iter().map(|input| against_sorts(input, inputs_grouped, done)).collect();
    let turned = match &plan.op {
        Op::Sort(keys) if grouped => {
            let turn = |key: &SortKey| SortKey {
                descending: !key.descending,
                nulls_first: key.nulls_first.map(|first| !first),
                ..key.clone()
            };
            plan.edited(|node| (node.op, node.inputs) = (Op::Sort(keys.iter().map(turn).collect()), inputs))
        }
        _ if inputs.iter().zip(&plan.inputs).all(|(new, old)| new.is(old)) => plan.clone(),
        _ => plan.edited(|node| node.inputs = inputs),
    };
    done.push((plan.clone(), grouped, turned.clone()));
    turned
}
