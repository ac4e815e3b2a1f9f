//! The tables of a task. A submission's own statements for making one of them give way to it.

use std::sync::Arc;

use super::Session;
use crate::plan::change::{Alteration, Change, Insert, InsertSource};
use crate::plan::syntax::{Query, Statement};
use crate::plan::{Op, Plan, Stored, same_name};

impl Session {
    /// Supplies a table that no set-up replaces.
    pub(crate) fn give(&mut self, name: &str, table: Arc<dyn Stored>) {
        self.supply(name, table);
        self.tables.given.push(name.to_owned());
    }

    /// The same tables, which a program may replace. None if it already may.
    pub(crate) fn with_own_set_up(&self) -> Option<Self> {
        let mut session = (!self.tables.given.is_empty()).then(|| self.clone())?;
        session.tables.given.clear();
        Some(session)
    }

    /// `plan`, and the queries whose rows were stored in the tables that it reads, however indirectly.
    pub(crate) fn with_fillings(&self, plan: &Plan) -> Vec<Plan> {
        let mut plans = vec![plan.clone()];
        for (name, filling) in self.tables.fillings.iter().rev() {
            let is_it = |node: &Plan| matches!(&node.op, Op::Named(own) if same_name(short(own), short(name)));
            if plans.iter().any(|plan| plan.nodes().iter().any(is_it)) {
                plans.push(filling.clone());
            }
        }
        plans
    }

    pub(super) fn note_filling(&mut self, statement: &Statement) {
        let (name, query) = match statement {
            _ if self.tables.given.is_empty() => return,
            Statement::Insert { name, query, .. } => (name, query),
            Statement::Change(change) => match &**change {
                Change::CreateTable { name, rows: Some((query, _)), .. } => (name, query),
                Change::Insert(Insert { name, source: InsertSource::Query(query), .. }) => (name, query),
                _ => return,
            },
            _ => return,
        };
        let filling = self.analyzer().query(query).map(|plan| (name.clone(), plan));
        self.tables.fillings.extend(filling);
    }

    /// Whether all that `statement` does is to make or fill a given table. UPDATE and DELETE may be part of an answer.
    pub(super) fn sets_up_given(&self, statement: &Statement) -> bool {
        let is_given = |name: &String| self.tables.given(name).is_some() && self.tables.own(name).is_none();
        let is_new = |query: &Query| !self.analyzer().query(query).is_ok_and(|plan| plan.reads(&self.tables.given));
        let keeps_rows = |alteration: &Alteration| {
            matches!(alteration, Alteration::Add { .. } | Alteration::SetDefault(..) | Alteration::SetNullable(..))
        };
        match statement {
            Statement::CreateTable { name, .. } | Statement::Insert { name, .. } | Statement::Drop { name, .. } => {
                is_given(name)
            }
            Statement::Define { name, query, .. } => is_given(name) && is_new(query),
            Statement::Change(change) => match &**change {
                Change::CreateTable { name, rows, .. } => is_given(name) && rows.iter().all(|(query, _)| is_new(query)),
                Change::Alter { name, alterations, .. } => is_given(name) && alterations.iter().all(keeps_rows),
                Change::Insert(insert) => is_given(&insert.name),
                Change::Drop { names, .. } | Change::Truncate { names, .. } => names.iter().all(is_given),
                _ => false,
            },
            _ => false,
        }
    }
}

impl super::Tables {
    /// The given table that a name means, in whichever database a submission has put it.
    pub(super) fn given(&self, name: &str) -> Option<&String> {
        self.given.iter().find(|given| same_name(given, short(name)))
    }
}

fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
