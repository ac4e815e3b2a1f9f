//! The bits of whole numbers.

use super::Args;
use crate::plan::catalog::BitFunction;
use crate::value::{Type, Value};

pub(crate) fn apply(function: BitFunction, args: &Args) -> Value {
    use BitFunction::*;
    let [number, other] = match &args[0] {
        Value::Text(text) => return hex::encode_upper(text).into(),
        Value::Bool(truth) => [i64::from(*truth), 0],
        number => [number.int(), args.get(1).map_or(0, Value::int)],
    };
    // As in Java, a shift takes its distance modulo the width.
    let distance = || other & if *args.result == Type::BigInt { 63 } else { 31 };
    match function {
        And => (number & other).into(),
        Or => (number | other).into(),
        Xor => (number ^ other).into(),
        Not => (!number).into(),
        ShiftLeft => args.result.wrap((number << distance()).into()).into(),
        ShiftRight => (number >> distance()).into(),
        Count => number.count_ones().into(),
        Binary => format!("{number:b}").into(),

        Hex => format!("{number:X}").into(),
    }
}
