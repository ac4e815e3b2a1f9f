//! Functions that choose among their arguments.

use super::Args;
use crate::plan::catalog::ConditionalFunction;
use crate::value::{Fault, Type, Value, cast};

pub(crate) fn apply(function: ConditionalFunction, args: &Args) -> Result<Value, Fault> {
    use ConditionalFunction::*;
    let mut known = args.iter().filter(|value| !value.is_null());
    let zero = || cast::cast(&Value::Int(0), &Type::Int, args.result);
    Ok(match function {
        Coalesce | IfNull => known.next().cloned().into(),
        Nvl2 => args[if args[0].is_null() { 2 } else { 1 }].clone(),
        If => args[if args[0].is_true() { 1 } else { 2 }].clone(),
        Decode => {
            let case = args[1..].chunks(2).find(|case| case.len() == 1 || case[0] == args[0]);
            case.and_then(|case| case.last()).cloned().into()
        }
        NullIf if args[0] == args[1] => Value::Null,
        NullIf => cast::cast(&args[0], args.ty(0), args.result)?,
        NullIfZero if args[0] == zero()? => Value::Null,
        ZeroIfNull if args[0].is_null() => zero()?,
        NullIfZero | ZeroIfNull => args[0].clone(),
        Greatest => known.max().cloned().into(),
        Least => known.min().cloned().into(),
        EqualNull => (args[0] == args[1]).into(),
        IsNan => args[0].double().is_nan().into(),
        NanVl => args[usize::from(args[0].double().is_nan())].clone(),
    })
}
