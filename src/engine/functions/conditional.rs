//! Functions that choose among their arguments.

use super::Args;
use crate::plan::catalog::ConditionalFunction;
use crate::value::{Fault, Type, Value, cast, order};

pub(crate) fn apply(function: ConditionalFunction, args: &Args) -> Result<Value, Fault> {
    use ConditionalFunction::*;
    let known = args.iter().filter(|value| !value.is_null());
    let zero = || cast::cast(&Value::Int(0), &Type::Int, args.result);
    Ok(match function {
        Coalesce | IfNull | Nvl2 | If | Decode | NullIf => {
            unreachable!("the evaluator works out only the chosen argument")
        }
        NullIfZero if args[0] == zero()? => Value::Null,
        ZeroIfNull if args[0].is_null() => zero()?,
        NullIfZero | ZeroIfNull => args[0].clone(),
        Greatest => known.min_by(|a, b| order::compare(b, a, args.result)).cloned().into(),
        Least => known.min_by(|a, b| order::compare(a, b, args.result)).cloned().into(),
        EqualNull => (args[0] == args[1]).into(),
        IsNan => args[0].double().is_nan().into(),
        NanVl => args[usize::from(args[0].double().is_nan())].clone(),
    })
}
