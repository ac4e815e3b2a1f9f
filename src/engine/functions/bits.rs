//! The bits of whole numbers.

use super::Args;
use crate::plan::catalog::BitFunction;
use crate::value::{Type, Value};

pub(crate) fn apply(function: BitFunction, args: &Args) -> Value {
    use BitFunction::*;
    let [number, other] = [0, 1].map(|at| args.get(at).map_or(0, |value| value.int() + i64::from(value.is_true())));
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
        Hex if *args.ty(0) == Type::String => hex::encode_upper(args[0].text()).into(),
        Hex => format!("{number:X}").into(),
    }
}
