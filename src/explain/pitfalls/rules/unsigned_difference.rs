//! The one pitfall that shows as an error, so that there is no result to examine.

use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::explain::pitfalls::Finding;
use crate::plan::Plan;

pub(in crate::explain::pitfalls) fn unsigned_difference(plan: &Plan, error: &Diagnostic) -> Option<Finding> {
    (error.kind == Some(ErrorKind::NegativeUnsigned)).then_some(())?;
    let (_, ranking) = plan.windows().into_iter().find(|(_, call)| call.output.ty.is_unsigned())?;
    Some(Finding {
        id: "unsigned-difference",
        window: ranking.output.id,
        span: error.span.clone(),
        row: None,
        headline: "An unsigned difference is negative, and MySQL stops".to_owned(),
        message: format!(
            "The query fails at {}: {}.",
            crate::diagnostic::printable(&error.span.one_line()),
            error.message
        ),
        explanation: "\
            MySQL's ranks and row numbers are unsigned, and so is a difference that has one in it. It works for as \
            long as no row makes it negative, and then it is an error. Write CAST(a AS SIGNED) - CAST(b AS SIGNED).",
        fix: None,
    })
}
