//! Functions that apply a lambda, such as `x -> x + 1`, to an array's elements.

use super::rules::*;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::Call;
use crate::plan::catalog::signature::*;
use crate::plan::catalog::{LambdaFunction, Typing};
use crate::value::Type;

entries! { LambdaFunction in Lambda;
    /// The lambda's result for each element. A second parameter is the position, from 0.
    Transform "transform" (col: ARRAY, f: LAMBDA) -> transform;
    /// The elements for which the lambda is true.
    Filter "filter" (col: ARRAY, f: LAMBDA) -> filter;
    /// Whether the lambda is true for some element.
    Exists "exists" (col: ARRAY, f: LAMBDA) -> test, Fallible;
    /// Whether the lambda is true for every element.
    ForAll "forall" (col: ARRAY, f: LAMBDA) -> test, Fallible;
    /// The lambda's result for the first elements of two arrays, then for the second ones. The shorter gives NULLs.
    ZipWith "zip_with" (left: ARRAY, right: ARRAY, f: LAMBDA) -> zipped;
    /// The entries of a map for whose key and value the lambda is true.
    MapFilter "map_filter" (col: MAP, f: LAMBDA) -> filter;
    /// A map with the lambda's result for each key and value as the new value.
    TransformValues "transform_values" (col: MAP, f: LAMBDA) -> new_values;
    /// Folds the elements into one value, from left to right.
    Aggregate "aggregate" | "reduce" (col: ARRAY, initialValue: ANY, merge: LAMBDA, finish: LAMBDA.optional()) -> fold, Fallible
        [spelt fold_name];
}

/// Spark supplies a `finish` that changes nothing, and prints it.
fn fold_name(call: &Call, args: &[String]) -> Option<String> {
    let finish = "lambdafunction(namedlambdavariable(), namedlambdavariable())";
    (args.len() == 3).then(|| format!("{}({}, {finish})", call.name, args.join(", ")))
}

fn transform(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(typing.ty(1), typing.call.args[1].nullable))
}

fn zipped(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(typing.ty(2), typing.call.args[2].nullable))
}

fn new_values(typing: &mut Typing) -> Result<Type> {
    Ok(Type::map(typing.ty(0).parts()[0].ty.clone(), typing.ty(1), typing.call.args[1].nullable))
}

fn filter(typing: &mut Typing) -> Result<Type> {
    test(typing)?;
    first(typing)
}

fn test(typing: &mut Typing) -> Result<Type> {
    if typing.ty(1) == Type::Boolean {
        Ok(Type::Boolean)
    } else {
        Err(typing.mismatch(1, "a lambda that gives a condition"))
    }
}

fn fold(typing: &mut Typing) -> Result<Type> {
    let (start, step) = (typing.ty(1), typing.ty(2));
    if start != step {
        return Err(Diagnostic::new(format!(
            "the start value is {}, but the lambda gives {}",
            start.sql(),
            step.sql()
        ))
        .at(&typing.call.args[1].span)
        .help(format!("cast the start value to {}", step.sql()))
        .kind(ErrorKind::TypeMismatch));
    }
    Ok(typing.ty(typing.call.args.len() - 1))
}
