//! Apache Spark 4.3.

mod casts;
mod errors;
mod functions;
pub(crate) mod naming;

pub(crate) use errors::error_class;
pub(crate) use functions::FAMILIES;
pub(crate) use functions::unknown::unsupported_function;

use super::{Dialect, Meeting};
use crate::diagnostic::Diagnostic;
use crate::plan::catalog::{Accepts, Entry, Function, USER_FUNCTION};
use crate::plan::{CastMode, Expr, NullOrder, OnFault};
use crate::value::Type;

/// The setting that chooses between [`SPARK`] and [`SPARK_WITHOUT_ANSI`].
pub(crate) const ANSI_SETTING: &str = "spark.sql.ansi.enabled";

/// With its default settings, under which an overflow, a division by zero or a bad cast is an error.
pub(crate) static SPARK: &dyn Dialect = &Spark { ansi: true };
/// As Spark 3 was by default.
pub(crate) static SPARK_WITHOUT_ANSI: &dyn Dialect = &Spark { ansi: false };

struct Spark {
    ansi: bool,
}

impl Dialect for Spark {
    fn function(&self, name: &str) -> Option<(&'static Entry, &'static str)> {
        find(name)
    }

    fn unknown_function(&self, name: &str) -> Diagnostic {
        functions::unknown::unknown_function(name)
    }

    fn argument_type(&self, accepts: Accepts, given: &Type) -> Option<Type> {
        casts::argument_type(accepts, given)
    }

    fn meet(&self, meeting: Meeting, a: &Type, b: &Type) -> Option<Type> {
        match meeting {
            Meeting::Wider => casts::meet(a, b, self.ansi, false),
            Meeting::Common => casts::meet(a, b, self.ansi, true),
            Meeting::Comparable => casts::comparable(a, b, self.ansi),
            Meeting::Tightest => casts::tightest(a, b, self.ansi),
        }
    }

    fn assignable(&self, from: &Type, to: &Type) -> bool {
        casts::assignable(from, to)
    }

    fn has_cast(&self, from: &Type, to: &Type, mode: CastMode) -> bool {
        casts::exists(from, to, self.ansi || mode != CastMode::Explicit)
    }

    fn cast_adds_nulls(&self, from: &Type, to: &Type) -> bool {
        casts::adds_nulls(from, to)
    }

    fn is_condition(&self, ty: &Type, clause: &str) -> bool {
        let is_cast = matches!(clause, "HAVING" | "QUALIFY");
        match ty {
            Type::Boolean | Type::Void => true,
            Type::String => self.ansi || is_cast,
            _ => ty.is_numeric() && is_cast,
        }
    }

    fn on_fault(&self) -> OnFault {
        let note = "ANSI mode is on, as in Spark 4. With spark.sql.ansi.enabled set to false, this gives NULL";
        if self.ansi { OnFault::RaiseWithNote(note) } else { OnFault::Lenient }
    }

    fn null_order(&self) -> NullOrder {
        NullOrder::Smallest
    }

    fn column_name(&self, expr: &Expr) -> String {
        naming::column_name(expr)
    }
}

fn entries() -> impl Iterator<Item = &'static Entry> {
    FAMILIES.iter().flat_map(|(_, entries)| *entries)
}

pub(crate) fn find(name: &str) -> Option<(&'static Entry, &'static str)> {
    entries().find_map(|entry| {
        entry.names.iter().find(|known| known.eq_ignore_ascii_case(name)).map(|known| (entry, *known))
    })
}

/// The entry for a call that nobody typed.
pub(crate) fn entry(function: Function) -> &'static Entry {
    let mut all = entries().chain([&USER_FUNCTION]);
    all.find(|entry| entry.function == function).expect("a function that has no entry is reported as never made")
}

/// The names that can be typed before a parenthesis.
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    let is_word = |name: &&str| name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    let named = entries().filter(|entry| !matches!(entry.function, Function::Operator(_)));
    named.flat_map(|entry| entry.names).copied().filter(is_word)
}
