//! Two DataFrames made one: joins and unions.

use super::column::{Column, combined};
use super::frame::{name, positions};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::language::pyspark::Machine;
use crate::language::pyspark::arguments::{Arg, Args, flag};
use crate::plan::syntax::{JoinOn, Term};
use crate::plan::{Attribute, JoinKind, Plan, SetKind};
use crate::value::Value;

impl Machine<'_> {
    pub(super) fn join(&self, plan: &Plan, args: &Args) -> Result<Plan> {
        let ([other], [on, how]) = args.bind(["other"], ["on", "how"])?;
        let keys = on.map_or(Ok(Vec::new()), |on| on.one_or_many())?;
        let on = match keys.first() {
            None => JoinOn::Nothing,
            Some(first) if first.text().is_ok() => JoinOn::Using(keys.iter().map(name).collect::<Result<_>>()?),
            Some(_) => {
                JoinOn::Condition(combined("and", keys.iter().map(Arg::column).collect::<Result<_>>()?, &args.span))
            }
        };
        let kind = match how.as_ref().map(join_kind).transpose()? {
            Some(JoinKind::Cross) if keys.is_empty() => JoinKind::Cross,
            None | Some(JoinKind::Cross) => JoinKind::Inner,
            Some(kind) => kind,
        };
        self.analyzer().join(plan, other.plan()?, kind, &on, &args.span)
    }

    pub(super) fn union_by_name(&self, left: &Plan, args: &Args) -> Result<Plan> {
        let ([right], [allow_missing]) = args.bind(["other"], ["allowMissingColumns"])?;
        let (right, allow_missing, span) = (right.plan()?, flag(allow_missing)?, &args.span);
        let only_right = right.columns.iter().filter(|column| positions(left, &column.name).next().is_none());
        let columns: Vec<&Attribute> = left.columns.iter().chain(only_right).collect();
        let arranged = |side: &Plan| {
            let item = |column: &&Attribute| match positions(side, &column.name).collect::<Vec<_>>()[..] {
                [at] => Ok(Column::at(side, at, span)),
                [] if allow_missing => Ok(Term::literal(Value::Null, column.ty.clone(), span).alias(&column.name)),
                [] => Err(Diagnostic::new(format!("only one side of the union has the column `{}`", column.name))
                    .help("add allowMissingColumns=True to fill it with NULL on the other")
                    .kind(ErrorKind::UnmatchedColumn)),
                _ => Err(Diagnostic::new(format!("two columns are called `{}`", column.name))
                    .help("rename or drop one")
                    .kind(ErrorKind::DuplicateColumn)),
            };
            let items = columns.iter().map(item).collect::<Result<_>>()?;
            let in_order = side.columns.iter().map(|column| &column.name).eq(columns.iter().map(|column| &column.name));
            if in_order { Ok(side.clone()) } else { self.select(side, items, span) }
        };
        self.analyzer().set(&arranged(left)?, &arranged(right)?, SetKind::Union, true, span)
    }
}

fn join_kind(how: &Arg) -> Result<JoinKind> {
    Ok(match how.text()?.to_lowercase().replace('_', "").as_str() {
        "inner" => JoinKind::Inner,
        "cross" => JoinKind::Cross,
        "left" | "leftouter" => JoinKind::Left,
        "right" | "rightouter" => JoinKind::Right,
        "outer" | "full" | "fullouter" => JoinKind::Full,
        "semi" | "leftsemi" => JoinKind::Semi,
        "anti" | "leftanti" => JoinKind::Anti,
        other => {
            return Err(Diagnostic::new(format!("there is no join of the kind `{other}`"))
                .at(&how.span)
                .help("the kinds are inner, left, right, full, cross, left_semi and left_anti")
                .kind(ErrorKind::UnknownJoinKind));
        }
    })
}
