//! `unpivot`: a row for each of several columns.

use super::frame::terms;
use crate::diagnostic::Result;
use crate::language::pyspark::arguments::Args;
use crate::language::pyspark::interpreter::Machine;
use crate::plan::Plan;
use crate::plan::syntax::Unpivot;

impl Machine<'_> {
    pub(super) fn unpivot(&self, plan: &Plan, args: &Args) -> Result<Plan> {
        let ([ids, values, name, value], []) =
            args.bind(["ids", "values", "variableColumnName", "valueColumnName"], [])?;
        let unpivot = Unpivot {
            ids: Some(terms(&ids.one_or_many()?)?),
            values: if values.object.is_none() { Vec::new() } else { terms(&values.one_or_many()?)? },
            name: name.text()?.to_owned(),
            value: value.text()?.to_owned(),
            keeps_nulls: true,
        };
        self.analyzer().unpivot(plan, &unpivot, &args.span)
    }
}
