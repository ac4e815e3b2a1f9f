//! The typing rules and spellings that many entries share.

use crate::diagnostic::Language;
use crate::plan::catalog::Typing;
use crate::plan::{Call, OnFault};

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

pub(super) use crate::plan::dialect::typings::{bigint, boolean, common, date, double, first, int, string, timestamp};
