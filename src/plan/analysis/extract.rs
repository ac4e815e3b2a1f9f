//! Moves window calls out of a select list, into operators of their own.

use super::select::Item;
use crate::diagnostic::Result;
use crate::plan::{Attribute, Expr, ExprKind, Op, Plan, WindowCall};

/// Adds an `Op::Window` for each layout that `items` need, innermost calls first, and makes them read its columns.
pub(crate) fn windows(mut plan: Plan, items: &mut [Item]) -> Result<Plan> {
    loop {
        let mut calls = Vec::new();
        for item in items.iter_mut() {
            let name = item.aliases.first().filter(|_| item.expr.is_window());
            item.expr = take_innermost(&item.expr, name, &mut calls)?;
        }
        if calls.is_empty() {
            return Ok(plan);
        }
        while let Some(first) = calls.first().cloned() {
            let (sharing, others): (Vec<_>, _) =
                calls.into_iter().partition(|call| call.spec.shares_layout(&first.spec));
            let columns = plan.columns.extended(sharing.iter().map(|call| call.output.clone()));
            plan = Plan::new(Op::Window(sharing), vec![plan], columns, &first.span);
            calls = others;
        }
    }
}

fn take_innermost(expr: &Expr, name: Option<&String>, calls: &mut Vec<WindowCall>) -> Result<Expr> {
    match &*expr.kind {
        ExprKind::Over(window) if window.exprs().all(|inner| inner.find(Expr::is_window).is_none()) => {
            // A lateral alias or a Python variable repeats a call that was written once.
            let repeats = |known: &&WindowCall| {
                known.span.contains(&window.span)
                    && window.span.contains(&known.span)
                    && (&known.call, &known.spec) == (&window.call, &window.spec)
            };
            if let Some(known) = calls.iter().find(repeats) {
                return Ok(known.output.expr(&expr.span));
            }
            let output = Attribute { name: name.unwrap_or(&window.output.name).clone(), ..window.output.clone() };
            calls.push(WindowCall { output: output.clone(), ..WindowCall::clone(window) });
            Ok(output.expr(&expr.span))
        }
        _ => expr.map_children(|child| take_innermost(child, None, calls)),
    }
}
