//! Apache Spark 4.3.

mod casts;
mod errors;
mod functions;
pub(crate) mod naming;

pub(crate) use functions::unknown::unsupported_function;

use super::{Dialect, Meeting};
use crate::diagnostic::{Diagnostic, DialectName};
use crate::plan::catalog::{Accepts, Entry, Function, USER_FUNCTION};
use crate::plan::dialect::Rules;
use crate::plan::{CastMode, Expr, NullOrder, OnFault};
use crate::value::{Notation, Type, Unit};

/// The setting that chooses between [`SPARK`] and [`SPARK_WITHOUT_ANSI`].
pub(crate) const ANSI_SETTING: &str = "spark.sql.ansi.enabled";

/// With its default settings, under which an overflow, a division by zero or a bad cast is an error.
pub(crate) static SPARK: &dyn Dialect = &Spark { ansi: true };
/// As Spark 3 was by default.
pub(crate) static SPARK_WITHOUT_ANSI: &dyn Dialect = &Spark { ansi: false };

struct Spark {
    ansi: bool,
}

static RULES: Rules = Rules {
    name: DialectName::Spark,
    notation: Notation::Spark,
    null_order: NullOrder::Smallest,
    families: &functions::FAMILIES,
    error_class: errors::error_class,
    standard: false,
    case_sensitive: false,
    aliases_in_expressions: true,
    having: super::HavingScope::Both,
    dependence: super::Dependence::None,
    distinct_column_names: false,
    open_ended_ranges: false,
};

impl Dialect for Spark {
    fn rules(&self) -> &'static Rules {
        &RULES
    }

    fn resolved_type(&self, ty: &Type) -> Type {
        ty.clone()
    }

    fn native_type(&self, ty: &Type) -> Type {
        match ty {
            Type::Unsigned(_) => Type::BigInt,
            Type::Numeric(_) => Type::Decimal(38, 16),
            Type::Array(element) => Type::array(self.native_type(&element.ty), element.nullable),
            _ if ty.is_text() || matches!(ty, Type::Time | Type::Period) => Type::String,
            _ => ty.clone(),
        }
    }

    fn type_name(&self, ty: &Type) -> String {
        ty.sql()
    }

    fn range_types(&self, key: &Type, offset: &Expr) -> Option<(Type, Type)> {
        let fits = match (key, &offset.ty) {
            (_, offset) if key.is_numeric() => {
                *offset != Type::Boolean && self.has_cast(offset, key, CastMode::Implicit)
            }
            (Type::Date, offset) => {
                matches!(offset, Type::Int | Type::Interval(Unit::Day, Unit::Day)) || offset.is_year_month()
            }
            (Type::Interval(..), offset) => offset.is_interval() && key.is_year_month() == offset.is_year_month(),
            (_, offset) => key.is_timestamp() && offset.is_interval(),
        };
        fits.then(|| (key.clone(), if key.is_numeric() { key } else { &offset.ty }.clone()))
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

    fn column_name(&self, expr: &Expr) -> String {
        naming::column_name(expr)
    }
}

pub(crate) fn find(name: &str) -> Option<(&'static Entry, &'static str)> {
    RULES.function(name)
}

/// The entry for a call that nobody typed.
pub(crate) fn entry(function: Function) -> &'static Entry {
    let mut all = RULES.entries().chain([&USER_FUNCTION]);
    all.find(|entry| entry.function == function).expect("a function that has no entry is reported as never made")
}
