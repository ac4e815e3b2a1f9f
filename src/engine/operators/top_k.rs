//! A filter such as `rn <= 3` on a ranking. The window below it then sorts only the rows that can pass.

use crate::plan::catalog::{Function, Operator, WindowFunction};
use crate::plan::{Attribute, ColumnId, Expr, WindowCall};

/// The rows in which `column` is above `limit` are going to be dropped.
#[derive(Clone, Copy)]
pub(crate) struct Top {
    column: ColumnId,
    pub limit: usize,
}

impl Top {
    /// What `condition` says, if it compares a column with an integer.
    pub(crate) fn of(condition: &Expr) -> Option<Self> {
        use Operator::*;
        let call = condition.call()?;
        let Function::Operator(operator) = call.function() else { return None };
        let (column, bound, strict) = match (operator, &call.args[..]) {
            (Equal, [bound, column]) if bound.written().literal_value().is_some() => (column, bound, false),
            (Equal | LessOrEqual | Less, [column, bound]) | (GreaterOrEqual | Greater, [bound, column]) => {
                (column, bound, matches!(operator, Less | Greater))
            }
            (Between, [column, _, bound]) => (column, bound, false),
            _ => return None,
        };
        let bound = Some(bound.written()).filter(|written| written.ty.is_integer() && bound.ty.is_integer())?;
        let limit = usize::try_from(bound.literal_value()?.int()).ok()?.checked_sub(usize::from(strict))?;
        Some(Self { column: column.written().column()?.id, limit: limit.max(1) })
    }

    /// The same, said of the input of a projection.
    pub(crate) fn below(self, columns: &[Attribute], exprs: &[Expr]) -> Option<Self> {
        let (_, expr) = columns.iter().zip(exprs).find(|(column, _)| column.id == self.column)?;
        Some(Self { column: expr.column()?.id, ..self })
    }

    /// The ranking that is filtered, unless one of `calls` reads the rows that come after the current one's peers.
    pub(crate) fn ranking(self, calls: &[&WindowCall]) -> Option<WindowFunction> {
        use WindowFunction::{DenseRank, Rank, RowNumber};
        let ranking = |call: &&WindowCall| match call.call.function() {
            Function::Window(function @ (RowNumber | Rank | DenseRank)) => Some(function),
            _ => None,
        };
        let filtered = calls.iter().find(|call| call.output.id == self.column)?;
        ranking(filtered).filter(|_| calls.iter().all(|call| ranking(call).is_some()))
    }
}
