//! Dates and times.

use super::Args;
use crate::plan::catalog::DateFunction;
use crate::value::{Fault, Value};

pub fn apply(function: DateFunction, args: &Args) -> Result<Value, Fault> {
    use DateFunction::*;
    Ok(match function {
        DateDiff => (args[0].int() - args[1].int()).into(),
    })
}
