//! Maps have no order and no equality, so most functions and clauses refuse them.

use super::{AggregateFunction, ArrayFunction, ConditionalFunction, Function, Operator};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::Call;
use crate::value::Type;

/// Refuses a map where values are sorted or compared, as by `place`.
pub(crate) fn refuse_map(ty: &Type, place: &str, span: &Span) -> Result<()> {
    if !ty.has_map() {
        return Ok(());
    }
    Err(Diagnostic::new(format!("{place} cannot take a map"))
        .at(span)
        .label("maps have no order and no equality")
        .help("use one of its values, or its sorted entries: sort_array(map_entries(m))")
        .kind(match place {
            "DISTINCT" | "UNION" | "INTERSECT" | "EXCEPT" | "dropping duplicates" => ErrorKind::RefusedFeature,
            _ => ErrorKind::TypeMismatch,
        }))
}

/// Lets a map through only to the functions that take it apart or pass it on unseen.
pub(crate) fn check_map_arguments(call: &Call) -> Result<()> {
    use AggregateFunction::{AnyValue, CollectList, Count, First, Last, MaxBy, MinBy};
    use ArrayFunction::*;
    use ConditionalFunction::{Coalesce, If, IfNull, Nvl2};
    let passed = match call.function() {
        _ if call.distinct => 0,
        Function::Aggregate(MinBy | MaxBy) => 1,
        Function::User
        | Function::Map(_)
        | Function::Json(_)
        | Function::Lambda(_)
        | Function::Generator(_)
        | Function::Window(_)
        | Function::Aggregate(Count | First | Last | AnyValue | CollectList)
        | Function::Conditional(Coalesce | IfNull | Nvl2 | If)
        | Function::Operator(Operator::Item | Operator::IsNull | Operator::IsNotNull)
        | Function::Text(super::TextFunction::Concat | super::TextFunction::Reverse | super::TextFunction::TypeOf)
        | Function::Array(
            Array | Struct | NamedStruct | Size | ArraySize | ElementAt | TryElementAt | Get | Slice | Compact | Append
            | Prepend | Repeat | Zip | Flatten,
        ) => usize::MAX,
        _ => 0,
    };
    call.exprs().skip(passed).try_for_each(|arg| refuse_map(&arg.ty, &format!("`{}`", call.name), &arg.span))
}
