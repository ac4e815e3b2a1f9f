//! Scalar functions, one file for each family of the catalog. Each computes one row's value.

mod array;
mod bits;
mod cache;
mod calendar;
mod conditional;
mod date;
pub(crate) mod date_pattern;
mod date_specifiers;
mod date_template;
mod json;
mod map;
mod math;
mod number_format;
mod number_template;
mod numeric;
mod operator;
mod period;
mod regex;
mod search;
mod text;
mod url;

pub(crate) use operator::connect;

use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::plan::Call;
use crate::plan::catalog::{Function, Generator, Nulls};
use crate::value::{Fault, Type, Value};

/// One row's arguments. Each has the type that the catalog entry asked for.
pub(crate) struct Args<'a> {
    pub values: &'a [Value],
    pub call: &'a Call,
    /// The type of the result.
    pub result: &'a Type,
    pub now: i64,
}

impl Args<'_> {
    pub(crate) fn ty(&self, at: usize) -> &Type {
        &self.call.args[at].ty
    }
}

impl std::ops::Deref for Args<'_> {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.values
    }
}

pub(crate) fn apply(args: &Args) -> Result<Value, Fault> {
    if matches!(args.call.entry.nulls, Nulls::Strict | Nulls::Checked | Nulls::Fallible)
        && args.iter().any(Value::is_null)
    {
        return Ok(Value::Null);
    }
    let value = computed(args)?;
    if !value.is_finite() && !args.call.casting.notation.overflows_to_infinity() && args.iter().all(Value::is_finite) {
        return Err(Diagnostic::new("the result is too large for a double")
            .help("check for a wrong unit or a missing division")
            .kind(ErrorKind::IntegerOverflow)
            .into());
    }
    Ok(value)
}

fn computed(args: &Args) -> Result<Value, Fault> {
    match args.call.function() {
        Function::Numeric(function) => numeric::apply(function, args),
        Function::Calendar(function) => calendar::apply(function, args),
        Function::Search(function) => search::apply(function, args),
        Function::Operator(operator) => operator::apply(operator, args),
        Function::Conditional(function) => conditional::apply(function, args),
        Function::Math(function) => math::apply(function, args),
        Function::Bit(function) => Ok(bits::apply(function, args)),
        Function::Date(function) => date::apply(function, args),
        Function::Text(function) => text::apply(function, args),
        Function::Array(function) => array::apply(function, args),
        Function::Map(function) => map::apply(function, args),
        Function::Json(function) => json::apply(function, args),
        Function::Generator(Generator::TimeWindow) => date::stretches(args),
        Function::Window(_)
        | Function::Aggregate(_)
        | Function::Lambda(_)
        | Function::Generator(_)
        | Function::User => {
            let error = Diagnostic::new(format!("`{}` cannot stand here", args.call.name));
            Err(error.help("give it a column of its own in a select list").into())
        }
    }
}

/// What a `try_` function makes of a fault that a lenient computation would get past.
fn or_null(result: Result<Value, Fault>) -> Result<Value, Fault> {
    result.or_else(|fault| if fault.lenient.is_some() { Ok(Value::Null) } else { Err(fault) })
}

/// The length of a text or an array that is about to be made, unless one slip would fill the memory.
fn bounded_length(length: i128) -> Result<usize, Fault> {
    if length > 10_000_000 {
        let error = Diagnostic::unsupported("one value of more than 10,000,000 characters or elements");
        return Err(error.help("use a smaller count or a larger step; range(n) makes many rows").into());
    }
    let length = length.max(0) as usize;
    crate::memory::check(length * size_of::<Value>())?;
    Ok(length)
}
