//! A computation on one value that has no result.

use super::{Type, Value};
use crate::diagnostic::Diagnostic;

/// Such as a division by zero: an error in ANSI mode, and often a NULL outside it.
#[derive(Debug)]
pub(crate) struct Fault {
    pub error: Diagnostic,
    /// What Spark gives in place of the error when ANSI mode is off.
    pub lenient: Option<Value>,
}

impl Fault {
    /// An error in ANSI mode, and NULL outside it.
    pub(crate) fn ansi(error: Diagnostic) -> Self {
        Self { error, lenient: Some(Value::Null) }
    }

    pub(crate) fn or(mut self, lenient: impl Into<Value>) -> Self {
        self.lenient = Some(lenient.into());
        self
    }

    /// `exact` does not fit the integer type `ty`. Outside ANSI mode it wraps around.
    pub(crate) fn overflow(exact: i128, ty: &Type) -> Self {
        let wider = if *ty == Type::BigInt { "DECIMAL(38,0)" } else { "BIGINT" };
        let error = Diagnostic::new(format!("{exact} does not fit in {}", ty.sql()))
            .help(format!("cast to {wider} before the calculation"));
        let error = match ty {
            Type::Interval(..) => error.class("INTERVAL_ARITHMETIC_OVERFLOW"),
            // Spark has two names for these, by the operator.
            Type::TinyInt | Type::SmallInt => error,
            _ => error.class("ARITHMETIC_OVERFLOW"),
        };
        Self::ansi(error).or(ty.wrap(exact))
    }

    /// The value to go on with, or the error.
    pub(crate) fn settle(self, ansi: bool) -> Result<Value, Diagnostic> {
        match self.lenient {
            Some(value) if !ansi => Ok(value),
            Some(Value::Null) => Err(self
                .error
                .note("ANSI mode is on, as in Spark 4. With spark.sql.ansi.enabled set to false, this gives NULL")),
            _ => Err(self.error),
        }
    }
}

/// An error in either mode.
impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Self {
        Self { error, lenient: None }
    }
}

impl Value {
    /// An exact result as a value of the integer type `ty`.
    pub(crate) fn checked_int(exact: i128, ty: &Type) -> Result<Self, Fault> {
        match i64::try_from(exact) {
            Ok(number) if ty.int_range().contains(&number) => Ok(Self::Int(number)),
            _ => Err(Fault::overflow(exact, ty)),
        }
    }
}
