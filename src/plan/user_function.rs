//! A function that the program defines, such as a Python UDF.
//!
//! Spark runs UDFs in a step of their own, before the expression that holds them. So no condition guards one.

use std::fmt;

use super::catalog::{ConditionalFunction, Function, Operator};
use super::{Expr, ExprKind, Op, Plan};
use crate::diagnostic::Result;
use crate::value::{Column, Type, Value};

pub(crate) trait UserFunction: Send + Sync {
    fn name(&self) -> &str;
    fn result(&self) -> &Type;
    /// Its value in each of `height` rows.
    fn apply(&self, arguments: &[Column], height: usize) -> Result<Column>;
}

impl fmt::Debug for dyn UserFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl PartialEq for dyn UserFunction {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self, other)
    }
}

impl Expr {
    fn is_user_call(&self) -> bool {
        self.call().is_some_and(|call| call.user_function.is_some())
    }

    pub(crate) fn has_user_call(&self) -> bool {
        self.find(Self::is_user_call).is_some()
    }

    /// The outermost calls of UDFs inside it, less those that a constant rules out, as Spark's optimizer drops them.
    pub(crate) fn user_calls(&self, fold: &dyn Fn(&Self) -> Option<Value>) -> Vec<&Self> {
        use ConditionalFunction::{Coalesce, If, IfNull};
        let constant = |expr: &Self| (expr.is_constant() && !expr.has_user_call()).then(|| fold(expr)).flatten();
        let live = match (&*self.kind, self.call().map(|call| (call.function(), &call.args[..]))) {
            (ExprKind::Lambda(..), _) => Vec::new(),
            (ExprKind::Case { branches, otherwise }, _) => {
                reachable(branches.iter().map(|(when, then)| (when, then)), otherwise.as_ref(), constant)
            }
            (_, Some((Function::Conditional(If), [when, then, otherwise]))) => {
                reachable([(when, then)], Some(otherwise), constant)
            }
            (_, Some((Function::Conditional(Coalesce | IfNull), args))) => {
                let last = args.iter().position(|arg| !arg.nullable).unwrap_or(args.len());
                args.iter().take(last + 1).collect()
            }
            (_, Some((Function::Operator(operator @ (Operator::And | Operator::Or)), [left, _])))
                if constant(left) == Some(Value::Bool(operator == Operator::Or)) =>
            {
                Vec::new()
            }
            _ => self.children(),
        };
        live.into_iter().flat_map(|part| if part.is_user_call() { vec![part] } else { part.user_calls(fold) }).collect()
    }
}

/// The parts of a CASE that some row may reach.
fn reachable<'e>(
    branches: impl IntoIterator<Item = (&'e Expr, &'e Expr)>,
    otherwise: Option<&'e Expr>,
    constant: impl Fn(&Expr) -> Option<Value>,
) -> Vec<&'e Expr> {
    let mut parts = Vec::new();
    for (when, then) in branches {
        match constant(when) {
            Some(Value::Bool(true)) => return parts.into_iter().chain([then]).collect(),
            Some(_) => {}
            None => parts.extend([when, then]),
        }
    }
    parts.into_iter().chain(otherwise).collect()
}

impl Plan {
    /// A filter on this plan and those just below it, as Spark runs them if they call UDFs: first each condition
    /// that calls none, then all the others as one. With the plan that they read.
    pub(crate) fn with_user_calls_last(&self, conditions: &[&Expr]) -> Option<(&Self, Vec<Expr>)> {
        let (mut input, mut below, mut all) = (self, self, conditions.to_vec());
        loop {
            match &below.op {
                Op::Named(_) => {}
                Op::Filter { condition, .. } if !condition.counts_rows() => {
                    if !condition.has_user_call() && !all.iter().any(|condition| condition.has_user_call()) {
                        break;
                    }
                    all.splice(0..0, condition.conjuncts());
                    input = &below.inputs[0];
                }
                _ => break,
            }
            below = &below.inputs[0];
        }
        if all.iter().any(|condition| condition.counts_rows()) {
            return None;
        }
        let (calling, plain): (Vec<Expr>, Vec<Expr>) = all.into_iter().cloned().partition(Expr::has_user_call);
        let last = calling.into_iter().reduce(Expr::and)?;
        Some((input, plain.into_iter().chain([last]).collect()))
    }
}
