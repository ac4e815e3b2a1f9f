//! The values that an operator of a query works on, for a sentence about one of its rows.

use crate::engine::Engine;
use crate::plan::catalog::{Function, Operator};
use crate::plan::{Attribute, Expr, Op, Plan};
use crate::value::{Column, Value};

/// One use of a binary operator, with its operands as they are written and its result, for each row that reaches it.
pub(crate) struct Operation {
    pub expr: Expr,
    pub left: Column,
    pub right: Column,
    pub result: Column,
}

impl Operation {
    /// The uses of `operator` in `nodes` that are `wanted`. One that fails on some row, as under a CASE, is left out.
    pub(crate) fn find(
        nodes: &[Plan],
        engine: &Engine,
        operator: Operator,
        wanted: impl Fn(&Expr, &Expr, &Expr) -> bool,
    ) -> Vec<Self> {
        let evaluated = |node: &Plan, expr: &Expr| {
            let call = expr.call().filter(|call| call.function() == Function::Operator(operator))?;
            let [left, right] = &call.args[..] else { return None };
            let (input, parts) = (node.inputs.first()?, [left.written(), right.written(), expr]);
            let is_plain = expr.find(|part| part.subquery().is_some() || part.is_aggregate()).is_none()
                && expr.columns().iter().all(|column| input.columns.contains(column));
            (is_plain && wanted(expr, parts[0], parts[1]) && super::pitfalls::stands_alone(input)).then_some(())?;
            let items = parts.iter().map(|part| (Attribute::of("", part), (*part).clone())).collect();
            let table = engine.table(&input.project(items, &expr.span)).ok()?;
            Some(Self { expr: expr.clone(), left: table.column(0), right: table.column(1), result: table.column(2) })
        };
        let nodes = nodes.iter().filter(|node| node.inputs.len() == 1 && !matches!(node.op, Op::Explode { .. }));
        let uses = nodes.flat_map(|node| node.op.parts().map(move |part| (node, part)));
        uses.filter_map(|(node, part)| evaluated(node, part)).collect()
    }

    /// For whole numbers: the first row in which the division leaves a remainder, and that also is `wanted`.
    pub(crate) fn with_remainder(&self, wanted: impl Fn(i64) -> bool) -> Option<(i64, i64, i64)> {
        (0..self.result.len()).find_map(|row| match [&self.left, &self.right, &self.result].map(|side| side.get(row)) {
            [Value::Int(left), Value::Int(right), Value::Int(result)] if wanted(result) => {
                (left.checked_rem(right)? != 0).then_some((left, right, result))
            }
            _ => None,
        })
    }
}
