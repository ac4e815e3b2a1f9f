//! Arrays and structs.

use super::Args;
use crate::plan::catalog::ArrayFunction;
use crate::value::{Fault, Value};

pub fn apply(function: ArrayFunction, args: &Args) -> Result<Value, Fault> {
    use ArrayFunction::*;
    Ok(match function {
        Array | Struct => args.to_vec().into(),
    })
}
