//! Scalar functions, one file for each family of the catalog. Each computes one row's value.

mod array;
mod conditional;
mod date;
mod math;
mod operator;
mod text;

use super::Settings;
use crate::plan::Call;
use crate::plan::catalog::{Function, Nulls};
use crate::value::{Fault, Type, Value};

/// One row's arguments. Each has the type that the catalog entry asked for.
pub struct Args<'a> {
    pub values: &'a [Value],
    pub call: &'a Call,
    /// The type of the result.
    pub result: &'a Type,
    pub settings: &'a Settings,
}

impl Args<'_> {
    pub fn ty(&self, at: usize) -> &Type {
        &self.call.args[at].ty
    }
}

impl std::ops::Deref for Args<'_> {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.values
    }
}

pub fn apply(args: &Args) -> Result<Value, Fault> {
    if matches!(args.call.entry.nulls, Nulls::Strict | Nulls::Fallible) && args.iter().any(Value::is_null) {
        return Ok(Value::Null);
    }
    match args.call.function() {
        Function::Operator(operator) => operator::apply(operator, args),
        Function::Conditional(function) => conditional::apply(function, args),
        Function::Math(function) => math::apply(function, args),
        Function::Date(function) => date::apply(function, args),
        Function::Text(function) => text::apply(function, args),
        Function::Array(function) => array::apply(function, args),
        Function::Window(_) | Function::Aggregate(_) | Function::Lambda(_) | Function::Generator(_) => {
            let error = crate::diagnostic::Diagnostic::new(format!("`{}` cannot stand here", args.call.name));
            Err(error.help("give it a column of its own in a select list").into())
        }
    }
}
