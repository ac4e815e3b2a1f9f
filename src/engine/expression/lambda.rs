//! Functions with a lambda. The elements of all arrays are laid end to end, and the lambda runs on them as rows.

use super::Evaluator;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::functions::connect;
use crate::plan::catalog::LambdaFunction;
use crate::plan::{Call, Expr, ExprKind};
use crate::value::{Column, Type, Value};

/// A fold takes a round for each element of its longest array.
const MAX_FOLDED: usize = 100_000;

/// The elements of two arrays, side by side.
fn paired(left: &Value, right: &Value) -> Value {
    let pair = |at: usize| [left, right].map(|array| array.list().get(at).cloned().into()).to_vec().into();
    let pairs = (0..left.list().len().max(right.list().len())).map(pair);
    if left.is_null() || right.is_null() { Value::Null } else { Value::List(pairs.collect()) }
}

impl Evaluator<'_> {
    pub(crate) fn with_lambda(self, function: LambdaFunction, call: &Call, ty: &Type) -> Result<Column> {
        use LambdaFunction::*;
        let calls_udf = |arg: &&Expr| matches!(*arg.kind, ExprKind::Lambda(..)) && arg.has_user_call();
        if let Some(lambda) = call.args.iter().find(calls_udf) {
            return Err(Diagnostic::new("a lambda cannot call a UDF")
                .at(&lambda.span)
                .help("give the UDF the whole array, or explode the array first")
                .kind(ErrorKind::RefusedFeature));
        }
        let values = |at: usize| self.in_each_row(&call.args[at]).map(|column| column.values().collect());
        let mut arrays: Vec<Value> = values(0)?;
        match function {
            Aggregate => return self.fold(call, &arrays, ty),
            ZipWith => arrays = arrays.iter().zip(values(1)?).map(|(left, right)| paired(left, &right)).collect(),
            _ => {}
        }
        let parents: Vec<u32> =
            (0..).zip(&arrays).flat_map(|(row, array)| array.list().iter().map(move |_| row)).collect();
        let elements = || arrays.iter().flat_map(Value::list);
        let arguments = match function {
            ZipWith | MapFilter | TransformValues => {
                [0, 1].map(|at| elements().map(|pair| pair.list()[at].clone()).collect())
            }
            _ => [
                elements().cloned().collect(),
                arrays.iter().flat_map(|array| (0..array.list().len() as i64).map(Value::Int)).collect(),
            ],
        };
        let mut results = self.apply(&call.args[call.args.len() - 1], &parents, &arguments)?.into_iter();
        let result = |array: &Value| {
            let own: Vec<Value> = results.by_ref().take(array.list().len()).collect();
            let truths = own.iter().map(|value| (!value.is_null()).then(|| value.is_true()));
            match function {
                _ if array.is_null() => Value::Null,
                Filter | MapFilter => Value::List(
                    array
                        .list()
                        .iter()
                        .zip(&own)
                        .filter(|(_, keep)| keep.is_true())
                        .map(|(item, _)| item.clone())
                        .collect(),
                ),
                Exists | ForAll => connect(function == Exists, truths),
                TransformValues => {
                    Value::List(array.entries().zip(own).map(|((key, _), new)| vec![key.clone(), new].into()).collect())
                }
                Transform | ZipWith | Aggregate => own.into(),
            }
        };
        Ok(Column::from_values(ty, &arrays.iter().map(result).collect::<Vec<_>>()))
    }

    /// Folds all arrays at once: first their first elements, then their second ones.
    fn fold(self, call: &Call, arrays: &[Value], ty: &Type) -> Result<Column> {
        let mut states: Vec<Value> = self.in_each_row(&call.args[1])?.values().collect();
        let mut update = |lambda: &Expr, rows: Vec<u32>, element: Option<usize>| -> Result<()> {
            let before = rows.iter().map(|row| states[*row as usize].clone()).collect();
            let elements = element.map(|at| rows.iter().map(|row| arrays[*row as usize].list()[at].clone()).collect());
            let after = self.apply(lambda, &rows, &[before, elements.unwrap_or_default()])?;
            rows.iter().zip(after).for_each(|(row, state)| states[*row as usize] = state);
            Ok(())
        };
        let rows = |wanted: &dyn Fn(&Value) -> bool| {
            (0..).zip(arrays).filter(|(_, array)| wanted(array)).map(|(row, _)| row).collect()
        };
        let longest = arrays.iter().map(|array| array.list().len()).max().unwrap_or(0);
        if longest > MAX_FOLDED {
            return Err(Diagnostic::unsupported(format!("folding an array of more than {MAX_FOLDED} elements"))
                .help("explode it, and use an aggregate"));
        }
        for at in 0..longest {
            update(&call.args[2], rows(&|array| array.list().len() > at), Some(at))?;
        }
        if let Some(finish) = call.args.get(3) {
            update(finish, rows(&|array| !array.is_null()), None)?;
        }
        states.iter_mut().zip(arrays).filter(|(_, array)| array.is_null()).for_each(|(state, _)| *state = Value::Null);
        Ok(Column::from_values(ty, &states))
    }

    /// The lambda's result for each set of `arguments`. It sees the other columns of the row in `parents`.
    fn apply(self, lambda: &Expr, parents: &[u32], arguments: &[Vec<Value>]) -> Result<Vec<Value>> {
        let ExprKind::Lambda(parameters, body) = &*lambda.kind else {
            return self.evaluate(lambda).map(|column| column.values().collect());
        };
        for outer in lambda.columns().iter().filter_map(|column| (self.column)(column.id)) {
            crate::engine::budget::check_copies(&outer, parents.len())?;
        }
        let column = |id| match parameters.iter().zip(arguments).find(|(parameter, _)| parameter.id == id) {
            Some((parameter, values)) => Some(Column::from_values(&parameter.ty, values)),
            None => (self.column)(id).map(|column| column.spread(self.height).take(parents)),
        };
        let result = Evaluator { engine: self.engine, height: parents.len(), column: &column }
            .in_each_row(body)
            .map_err(|error| {
                let row = error.row.map(|at| parents[at] as usize);
                error.in_row(row)
            });
        Ok(result?.values().collect())
    }
}
