//! The tables that a translation starts from.

use std::sync::Arc;

use crate::diagnostic::{Result, plural};
use crate::plan::{Attribute, Op, Plan, Stored};
use crate::value::Value;

/// A longer table is read by its name.
const MAX_ROWS: usize = 1000;

pub(crate) struct Data {
    pub name: String,
    pub columns: Vec<Attribute>,
    /// With the cells as the user has edited them.
    pub stored: Arc<dyn Stored>,
}

impl Data {
    /// Why the rows are not written into the program, if they are not.
    pub(crate) fn left_out(&self) -> Option<String> {
        match self.stored.height() {
            _ if self.stored.is_file() => Some("comes from a file".to_owned()),
            height if height > MAX_ROWS => Some(format!("has {}", plural(height, "row"))),
            _ => None,
        }
    }

    /// A query that gives its rows.
    pub(crate) fn values(&self) -> Result<String> {
        Ok(crate::language::print::sql::finished(&super::sql::values(self)?))
    }

    pub(crate) fn rows(&self) -> Result<Vec<Vec<Value>>> {
        Ok(self.stored.whole()?.rows().collect())
    }
}

/// The table that `plan` is, but for the names of its columns.
pub(crate) fn scanned(plan: &Plan) -> Option<&Arc<dyn Stored>> {
    match &plan.op {
        Op::Scan(stored) => Some(stored).filter(|_| !plan.columns.is_empty()),
        Op::Alias => scanned(&plan.inputs[0]),
        Op::Project(exprs) if exprs.iter().map(|expr| expr.column()).eq(plan.inputs[0].columns.iter().map(Some)) => {
            scanned(&plan.inputs[0])
        }
        _ => None,
    }
}
