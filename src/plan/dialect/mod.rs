//! Whose rules a query follows.
//!
//! A *language* is how a query is written, and a *dialect* is what it means: which functions there are, their result
//! types, the casts, where NULLs sort, what a column is called. Analysis asks the dialect, and writes each answer into
//! the plan. So the engine and the walk never ask.

pub(crate) mod spark;

use super::catalog::{Accepts, Entry};
use super::{CastMode, Expr, ExprKind, NullOrder, OnFault};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::value::Type;

pub(crate) trait Dialect: Sync {
    /// The function with this name, and the name as the dialect spells it.
    fn function(&self, name: &str) -> Option<(&'static Entry, &'static str)>;
    /// The error for a name that is no function here.
    fn unknown_function(&self, name: &str) -> Diagnostic;
    /// The type to which an argument is cast for a parameter, or None if it is refused.
    fn argument_type(&self, accepts: Accepts, given: &Type) -> Option<Type>;
    fn meet(&self, meeting: Meeting, a: &Type, b: &Type) -> Option<Type>;
    /// Whether INSERT takes a `from` for a column of type `to`.
    fn assignable(&self, from: &Type, to: &Type) -> bool;
    fn has_cast(&self, from: &Type, to: &Type, mode: CastMode) -> bool;
    /// Whether a schema says that the cast can turn a value into NULL.
    fn cast_adds_nulls(&self, from: &Type, to: &Type) -> bool;
    /// Whether a clause such as WHERE takes a value of this type for a condition.
    fn is_condition(&self, ty: &Type, clause: &str) -> bool;
    fn on_fault(&self) -> OnFault;
    fn null_order(&self) -> NullOrder;
    /// The name of an item of a select list that has no alias.
    fn column_name(&self, expr: &Expr) -> String;
}

/// The error in full, with a note of what the real engine calls it.
pub(crate) fn render(error: &Diagnostic, colour: bool) -> String {
    let class = error.kind.and_then(spark::error_class).filter(|_| !error.unsupported);
    class.iter().fold(error.clone(), |error, class| error.note(format!("Spark reports this as {class}"))).render(colour)
}

/// Why values of two types are brought to one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meeting {
    /// To stand in one column of VALUES, for which no text is converted.
    Wider,
    /// To be the results of one CASE, coalesce or UNION.
    Common,
    /// To be compared.
    Comparable,
    /// To be elements of one array, for which no decimal is widened either.
    Tightest,
}

impl dyn Dialect {
    /// `expr` with the cast that the type rules add, if its type differs.
    pub(crate) fn cast(&self, expr: Expr, to: &Type) -> Expr {
        if expr.ty == *to {
            return expr;
        }
        let (nullable, span) = (expr.nullable || self.cast_adds_nulls(&expr.ty, to), expr.span.clone());
        Expr::new(ExprKind::Cast(expr, CastMode::Implicit, self.on_fault()), to.clone(), nullable, &span)
    }

    /// Casts all of `exprs` to the type in which they meet. `what` names them in the error.
    pub(crate) fn unify<'a>(
        &self,
        exprs: impl IntoIterator<Item = &'a mut Expr>,
        meeting: Meeting,
        what: &str,
    ) -> Result<Type> {
        let exprs: Vec<&mut Expr> = exprs.into_iter().collect();
        // Where text wins, it does so from any place in the list.
        let text_wins = self.meet(meeting, &Type::String, &Type::Int) == Some(Type::String);
        let has_text = exprs.iter().any(|expr| expr.ty == Type::String);
        let mut ty = if text_wins && has_text { Type::String } else { Type::Void };
        for expr in &exprs {
            ty = self.meet(meeting, &ty, &expr.ty).ok_or_else(|| {
                Diagnostic::new(format!("{what} cannot mix {} and {}", ty.sql(), expr.ty.sql()))
                    .at(&expr.span)
                    .label(format!("this is {}", expr.ty.sql()))
                    .help("cast one side, so that both have the same type")
                    .kind(ErrorKind::TypeMismatch)
            })?;
        }
        for expr in exprs {
            *expr = self.cast(expr.clone(), &ty);
        }
        Ok(ty)
    }
}
