//! UNPIVOT: a row for each of several columns.

use super::select::Item;
use super::{Analyzer, Scope};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::catalog::{ArrayFunction, Generator, Operator};
use crate::plan::dialect::Meeting;
use crate::plan::syntax::Unpivot;
use crate::plan::{Attribute, Call, Expr, ExprKind, FilterClause, Op, Plan};
use crate::value::Type;

impl Analyzer<'_> {
    /// Explodes an array that holds each column's name and value.
    pub(crate) fn unpivot(&mut self, input: &Plan, unpivot: &Unpivot, span: &Span) -> Result<Plan> {
        let scope = Scope::of(input);
        let (mut ids, mut values) =
            (self.items(unpivot.ids.as_deref().unwrap_or_default(), &scope)?, self.items(&unpivot.values, &scope)?);
        let others = |used: &[Item]| {
            let unused =
                input.columns.iter().filter(|column| !used.iter().any(|item| item.expr.column() == Some(column)));
            unused.map(|column| Item::column(column, span)).collect()
        };
        match &unpivot.ids {
            None => ids = others(&values),
            Some(_) if values.is_empty() => values = others(&ids),
            Some(_) => {}
        }
        if values.is_empty() {
            return Err(Diagnostic::new("there is no column left to unpivot")
                .help("name the columns that hold the values")
                .kind(ErrorKind::NothingToUnpivot));
        }
        self.dialect
            .unify(values.iter_mut().map(|item| &mut item.expr), Meeting::Wider, "unpivot")
            .map_err(|error| error.kind(ErrorKind::UnpivotTypeMismatch))?;
        let named = |expr: Expr, name: &str| {
            Expr::new(
                ExprKind::Alias { expr: expr.clone(), name: name.to_owned(), lateral: false },
                expr.ty,
                expr.nullable,
                span,
            )
        };
        let pair = |item: Item| {
            let fields =
                vec![named(Expr::literal(item.name.into(), Type::String, span), "name"), named(item.expr, "value")];
            self.typed(Call::new(ArrayFunction::Struct, fields), span)
        };
        let pairs =
            self.typed(Call::new(ArrayFunction::Array, values.into_iter().map(pair).collect::<Result<_>>()?), span)?;
        let long = self.explode(input, &self.typed(Call::new(Generator::Explode, vec![pairs]), span)?, false, &[])?;
        let part = |field: &str| super::term::field(long.columns[long.columns.len() - 1].expr(span), field, span);
        ids.extend([
            Item::aliased(unpivot.name.clone(), part("name")?),
            Item::aliased(unpivot.value.clone(), part("value")?),
        ]);
        let plan = long.project(ids.into_iter().map(Item::output).collect(), span);
        let value: &Attribute = &plan.columns[plan.columns.len() - 1];
        let condition = Expr::condition(Operator::IsNotNull, vec![value.expr(span)]);
        Ok(if unpivot.keeps_nulls {
            plan.clone()
        } else {
            plan.then(Op::Filter { condition, clause: FilterClause::Where }, span)
        })
    }
}
