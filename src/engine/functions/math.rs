//! Arithmetic and rounding.

use super::Args;
use crate::plan::catalog::MathFunction;
use crate::value::{Fault, Value};

pub fn apply(function: MathFunction, args: &Args) -> Result<Value, Fault> {
    use MathFunction::*;
    Ok(match function {
        Sqrt => args[0].double().sqrt().into(),
    })
}
