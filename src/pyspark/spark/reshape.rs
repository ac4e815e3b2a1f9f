//! `unpivot`: a row for each of several columns.

use super::column::{Column, cast};
use super::frame::terms;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::syntax::{Term, TermKind};
use crate::plan::{Plan, coerce};
use crate::pyspark::arguments::Args;
use crate::pyspark::machine::Machine;
use crate::value::Type;

impl Machine<'_> {
    pub(super) fn unpivot(&self, plan: &Plan, args: &Args) -> Result<Plan> {
        let ([ids, values, variable, value], []) =
            args.bind(["ids", "values", "variableColumnName", "valueColumnName"], [])?;
        let (ids, span) = (terms(&ids.one_or_many()?)?, &args.span);
        let kept = self.select(plan, ids.clone(), span)?.columns.clone();
        let values = if values.object.is_none() {
            let others = (0..plan.columns.len()).filter(|at| !kept.contains(&plan.columns[*at]));
            others.map(|at| Column::at(plan, at, span)).collect()
        } else {
            terms(&values.one_or_many()?)?
        };
        let wide = self.select(plan, [ids, values].concat(), span)?;
        let melted = &wide.columns[kept.len()..];
        let widest = melted.iter().try_fold(Type::Void, |ty, column| coerce::wider(&ty, &column.ty, self.host.ansi()));
        let ty = widest.filter(|_| !melted.is_empty()).ok_or_else(|| {
            Diagnostic::new("unpivot needs columns that share a type")
                .help("cast them to one type first")
                .class("UNPIVOT_VALUE_DATA_TYPE_MISMATCH")
        })?;
        let pair = |at: usize| {
            let name = Term::literal(&*wide.columns[at].name, Type::String, span).alias("name");
            Term::call("struct", vec![name, cast(Column::at(&wide, at, span), &ty).alias("value")], span)
        };
        let pairs = Term::call("array", (kept.len()..wide.columns.len()).map(pair).collect(), span);
        let leading = |plan: &Plan| (0..kept.len()).map(|at| Column::at(plan, at, span)).collect::<Vec<_>>();
        let long =
            self.select(&wide, [leading(&wide), vec![Term::call("explode", vec![pairs], span)]].concat(), span)?;
        let part = |field: &str, name: &str| {
            let item = TermKind::Item(Column::at(&long, kept.len(), span), Term::literal(field, Type::String, span));
            Term::new(item, span).alias(name)
        };
        let parts = vec![part("name", variable.text()?), part("value", value.text()?)];
        self.select(&long, [leading(&long), parts].concat(), span)
    }
}
