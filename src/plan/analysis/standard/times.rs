//! A TIME beside a text, in MySQL. The two are compared as texts, unless the text is a constant and the time is stored.

use crate::diagnostic::Span;
use crate::plan::analysis::{Analyzer, Scope};
use crate::plan::catalog::{ConditionalFunction, Function, Operator};
use crate::plan::{Attribute, Expr, Op, Plan};
use crate::value::Type;

impl Analyzer<'_> {
    /// Casts those of a call's `args` that MySQL reads as times.
    pub(in crate::plan::analysis) fn read_times(
        &self,
        function: Function,
        args: &mut [Expr],
        scope: &Scope,
        span: &Span,
    ) {
        use Operator::*;
        let is_time = |arg: &Expr| arg.ty == Type::Time;
        let is_stored_time = |arg: &Expr| {
            let is_here = |column| scope.plan.as_ref().is_none_or(|plan| is_stored(plan, column));
            is_time(arg) && arg.written().column().is_some_and(is_here)
        };
        // `CASE x WHEN y` has become `x = y`, at the place of `y`.
        let is_case = || function == Equal.into() && args.last().is_some_and(|last| last.span.range() == span.range());
        let reads = match function {
            _ if !args.iter().any(is_time) => false,
            Function::Operator(Between | In) | Function::Conditional(ConditionalFunction::NullIf) => {
                is_stored_time(&args[0])
            }
            Function::Operator(Equal | NotEqual | NullSafeEqual | Less | LessOrEqual | Greater | GreaterOrEqual) => {
                is_case() || args.iter().any(is_stored_time)
            }
            _ => false,
        };
        for arg in args.iter_mut().filter(|arg| reads && arg.ty.is_text() && arg.is_constant()) {
            *arg = self.dialect.cast(arg.clone(), &Type::Time);
        }
    }
}

/// False for a computed column of a derived table that MySQL merges into the query.
fn is_stored(plan: &Plan, column: &Attribute) -> bool {
    let Some(at) = plan.columns.iter().position(|own| own == column) else { return true };
    match &plan.op {
        Op::Project(exprs) => {
            let input = &plan.inputs[0];
            is_materialized(input) || exprs[at].written().column().is_some_and(|source| is_stored(input, source))
        }
        Op::Alias => is_stored(&plan.inputs[0], &plan.inputs[0].columns[at]),
        Op::Named(_) | Op::Filter { .. } | Op::Sort(_) | Op::Join { .. } => {
            plan.inputs.iter().all(|input| is_stored(input, column))
        }
        _ => true,
    }
}

/// Whether a select list over these rows goes through a temporary table.
fn is_materialized(rows: &Plan) -> bool {
    match rows.op {
        Op::Filter { clause: crate::plan::FilterClause::Having, .. } | Op::Window(_) | Op::Aggregate { .. } => true,
        Op::Scan(_) => rows.columns.is_empty(),
        _ => false,
    }
}
