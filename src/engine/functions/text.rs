//! Text.

use super::Args;
use crate::plan::catalog::TextFunction;
use crate::value::{Fault, Value};

pub fn apply(function: TextFunction, args: &Args) -> Result<Value, Fault> {
    use TextFunction::*;
    Ok(match function {
        Upper => args[0].text().to_uppercase().into(),
    })
}
