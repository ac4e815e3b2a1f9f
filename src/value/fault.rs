//! A computation on one value that has no result.

use super::{Type, Value};
use crate::diagnostic::{Diagnostic, ErrorKind};

/// Such as a division by zero. What comes of it is up to the plan's [`OnFault`].
#[derive(Debug)]
pub(crate) struct Fault {
    pub error: Diagnostic,
    /// What a lenient computation gives in place of the error.
    pub lenient: Option<Value>,
}

/// What a call or a cast does about a [`Fault`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum OnFault {
    #[default]
    Raise,
    /// The note is added where a lenient computation gives NULL, and says how to ask for that.
    RaiseWithNote(&'static str),
    /// Go on with NULL, or with an integer that has wrapped around.
    Lenient,
}

impl Fault {
    /// One that a lenient computation turns into NULL.
    pub(crate) fn or_null(error: Diagnostic) -> Self {
        Self { error, lenient: Some(Value::Null) }
    }

    pub(crate) fn or(mut self, lenient: impl Into<Value>) -> Self {
        self.lenient = Some(lenient.into());
        self
    }

    /// `exact` does not fit the integer type `ty`. A lenient computation wraps it around.
    pub(crate) fn overflow(exact: i128, ty: &Type) -> Self {
        if ty.is_unsigned() && exact < 0 {
            let error = Diagnostic::new(format!("this gives {exact}, and an unsigned number cannot be negative"))
        .help("make each side signed first, as in CAST(rn AS SIGNED) - CAST(other AS SIGNED)")
        .note("ranks, row numbers, years and UNSIGNED columns are unsigned, and so is all that is worked out from one");
            return error.kind(ErrorKind::NegativeUnsigned).into();
        }
        if *ty == Type::Unsigned(64) {
            return Diagnostic::unsupported("unsigned numbers from 2^63 up").help("cast to DECIMAL(38,0)").into();
        }
        let wider = if *ty == Type::BigInt { "DECIMAL(38,0)" } else { "BIGINT" };
        let error = Diagnostic::new(format!("{exact} does not fit in {}", ty.sql()))
            .help(format!("cast to {wider} before the calculation"));
        let error = match ty {
            Type::Interval(..) => error.kind(ErrorKind::IntervalOverflow),
            // Spark has two names for these, by the operator.
            Type::TinyInt | Type::SmallInt => error,
            _ => error.kind(ErrorKind::IntegerOverflow),
        };
        Self::or_null(error).or(ty.wrap(exact))
    }

    /// The value to go on with, or the error.
    pub(crate) fn settle(self, on_fault: OnFault) -> Result<Value, Diagnostic> {
        match (self.lenient, on_fault) {
            (Some(value), OnFault::Lenient) => Ok(value),
            (Some(Value::Null), OnFault::RaiseWithNote(note)) => Err(self.error.note(note)),
            _ => Err(self.error),
        }
    }
}

/// An error for a lenient computation too.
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
