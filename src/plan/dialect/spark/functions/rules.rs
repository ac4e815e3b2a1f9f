//! The typing rules and spellings that many entries share.

use crate::diagnostic::{Language, Result};
use crate::plan::catalog::Typing;
use crate::plan::{Call, OnFault};
use crate::value::Type;

pub(super) fn is_ansi(typing: &Typing) -> bool {
    typing.call.on_fault != OnFault::Lenient
}

/// The spelling of a call that Spark prints under another name.
pub(super) fn renamed(name: &str, args: &[String]) -> Option<String> {
    Some(format!("{name}({})", args.join(", ")))
}

/// A few of PySpark's functions differ from their namesakes in SQL.
pub(super) fn written_in_pyspark(call: &Call) -> bool {
    call.args.iter().any(|arg| arg.span.language == Language::PySpark)
}

macro_rules! fixed_rules {
    ($($rule:ident => $ty:ident),*) => {$(
        pub(super) fn $rule(_: &mut Typing) -> Result<Type> {
            Ok(Type::$ty)
        }
    )*};
}

fixed_rules!(boolean => Boolean, int => Int, bigint => BigInt, double => Double, string => String, date => Date, timestamp => Timestamp);

/// The type of the first argument.
pub(super) fn first(typing: &mut Typing) -> Result<Type> {
    Ok(typing.ty(0))
}

/// The type in which all arguments meet.
pub(super) fn common(typing: &mut Typing) -> Result<Type> {
    typing.unify_from(0)
}
