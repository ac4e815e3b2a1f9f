//! Spark SQL to syntax.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::syntax::Term;
use crate::value::{Field, Type};

/// One item of a select list, as in `F.expr` and `selectExpr`: an expression, perhaps with an alias, or a `*`.
pub fn parse_term(_text: &Span) -> Result<Term> {
    Err(Diagnostic::unsupported("SQL"))
}

/// A type such as `decimal(8,2)` or `array<int>`.
pub fn parse_type(_text: &Span) -> Result<Type> {
    Err(Diagnostic::unsupported("SQL"))
}

/// A schema such as `id INT, name: string` or `struct<id:int>`.
pub fn parse_fields(_text: &Span) -> Result<Vec<Field>> {
    Err(Diagnostic::unsupported("SQL"))
}
