//! Moves window calls and generators out of a select list, into operators of their own.

use super::select::Item;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::catalog::{Function, Generator};
use crate::plan::{Attribute, Expr, ExprKind, Op, Plan, WindowCall};
use crate::value::Type;

/// Adds an `Op::Window` for each layout that `items` need, innermost calls first, and makes them read its columns.
pub fn windows(mut plan: Plan, items: &mut [Item]) -> Result<Plan> {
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
            let columns: Vec<Attribute> =
                plan.columns.iter().chain(sharing.iter().map(|call| &call.output)).cloned().collect();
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
            calls.push(WindowCall { output: output.clone(), ..window.clone() });
            Ok(output.expr(&expr.span))
        }
        _ => expr.map_children(|child| take_innermost(child, None, calls)),
    }
}

fn generator(expr: &Expr) -> Option<(Generator, &Expr)> {
    let call = expr.call()?;
    if let Function::Generator(generator) = call.function() { Some((generator, &call.args[0])) } else { None }
}

/// Adds an `Op::Explode` for each item that is a generator, and replaces the item with the columns that it makes.
pub fn generators(mut plan: Plan, items: &mut Vec<Item>) -> Result<Plan> {
    for item in std::mem::take(items) {
        if generator(&item.expr).is_none() && item.aliases.len() <= 1 {
            refuse_generator(&item.expr)?;
            items.push(item);
            continue;
        }
        let before = plan.columns.len();
        plan = explode(&plan, &item.expr, false, &item.aliases)?;
        items.extend(plan.columns[before..].iter().map(|column| Item::plain(column.expr(&item.expr.span))));
    }
    Ok(plan)
}

/// `plan` with the rows and columns of the generator `expr`, under `names` if there are any.
pub fn explode(plan: &Plan, expr: &Expr, outer: bool, names: &[String]) -> Result<Plan> {
    let (function, array) = generator(expr).ok_or_else(|| {
        Diagnostic::new("this is not a function that makes rows")
            .at(&expr.span)
            .help("use explode or posexplode, and one alias for anything else")
    })?;
    refuse_generator(array)?;
    let outer = outer || matches!(function, Generator::ExplodeOuter | Generator::PosExplodeOuter);
    let position = matches!(function, Generator::PosExplode | Generator::PosExplodeOuter);
    let nullable = outer || array.ty.element().is_none_or(|element| element.nullable);
    let mut columns: Vec<Attribute> = position.then(|| Attribute::new("pos", Type::Int, outer)).into_iter().collect();
    columns.push(Attribute::new("col", expr.ty.clone(), nullable));
    if !names.is_empty() && names.len() != columns.len() {
        let message =
            format!("this makes {}, so it needs as many aliases", crate::diagnostic::plural(columns.len(), "column"));
        return Err(Diagnostic::new(message)
            .at(&expr.span)
            .help("name the position first, then the element")
            .class("UDTF_ALIAS_NUMBER_MISMATCH"));
    }
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(name));
    let columns: Vec<Attribute> = plan.columns.iter().cloned().chain(columns).collect();
    Ok(Plan::new(Op::Explode { array: array.clone(), outer, position }, vec![plan.clone()], columns, &expr.span))
}

pub fn refuse_generator(expr: &Expr) -> Result<()> {
    expr.find(|part| generator(part).is_some()).map_or(Ok(()), |part| {
        Err(Diagnostic::new("explode cannot stand inside another expression or clause")
            .at(&part.span)
            .help("explode into a column of its own first, and use that column")
            .class("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS"))
    })
}
