//! What can be read off a condition.

use super::catalog::{Function, Operator};
use super::{Attribute, Expr, ExprKind};

pub(crate) fn operation(expr: &Expr) -> Option<(Operator, &[Expr])> {
    let call = expr.call()?;
    if let Function::Operator(operator) = call.function() { Some((operator, &call.args)) } else { None }
}

pub(crate) fn is_comparison(operator: Operator) -> bool {
    use Operator::*;
    matches!(operator, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
}

/// The columns in which a row that meets `condition` cannot have NULL.
pub(crate) fn never_null(condition: &Expr) -> Vec<&Attribute> {
    use Operator::*;
    let is_strict =
        |operator| is_comparison(operator) || matches!(operator, IsNotNull | Add | Subtract | Multiply | Divide);
    match (&*condition.kind, operation(condition)) {
        (ExprKind::Column(column), _) => vec![column],
        (ExprKind::Cast(inner, _, _), _) => never_null(inner),
        (_, Some((In | Between, [subject, ..]))) => never_null(subject),
        (_, Some((operator, args))) if is_strict(operator) => args.iter().flat_map(never_null).collect(),
        _ => Vec::new(),
    }
}
