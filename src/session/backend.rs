//! What a session asks of real Spark, when that takes the place of the built-in engine.

use std::sync::Arc;

use super::{Prepared, Session};
use crate::diagnostic::{Result, Span};
use crate::plan::syntax::Files;
use crate::plan::{Plan, Stored};
use crate::value::Table;

pub(crate) trait Cluster: Send + Sync {
    fn table(&self, query: &Prepared) -> Result<Table>;
    fn count(&self, query: &Prepared) -> Result<usize>;
    fn catalog_table(&self, name: &str) -> Result<Option<Arc<dyn Stored>>>;
    /// `spark.read`. To check Spark's reading against, `here` reads the same paths on this machine.
    fn read(&self, files: &Files, here: &mut dyn FnMut() -> Option<Arc<dyn Stored>>) -> Result<Arc<dyn Stored>>;
}

impl Session {
    /// The rows that a program needs in order to go on.
    pub(super) fn rows(&self, plan: &Plan) -> Result<Table> {
        match &self.cluster {
            Some(cluster) => cluster.table(&self.prepare(plan.clone())),
            None => self.engine.table(plan),
        }
    }

    pub(super) fn count(&self, plan: &Plan) -> Result<usize> {
        match &self.cluster {
            Some(cluster) => cluster.count(&self.prepare(plan.clone())),
            None => self.engine.count(plan),
        }
    }

    /// The cluster's catalog comes before the samples, so that a real `sales` is never answered from six toy rows.
    pub(super) fn stored_anywhere(&self, name: &str) -> Result<Option<Plan>> {
        let known = self.tables.get(name);
        let Some(cluster) = self.cluster.as_ref().filter(|_| known.is_none() || self.tables.sample(name).is_some())
        else {
            return Ok(known);
        };
        Ok(cluster.catalog_table(name)?.map(|table| Plan::scan(table, &Span::default()).named(name)).or(known))
    }
}
