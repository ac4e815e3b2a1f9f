//! The solution with one mistake made in it, and the rounding that a right answer may do otherwise.

use itertools::Itertools;

use super::mistakes::spoilers;
use super::program::Program;
use crate::course::Task;
use crate::diagnostic::{Language, Span};
use crate::language::rewrite;
use crate::plan::Expr;

pub(crate) struct Variation {
    pub mistake: String,
    /// The window that was spoilt, from 1. None for a guess, or if each window was.
    pub window: Option<usize>,
    pub program: Program,
}

fn program(task: &Task, like: &Program, text: &str) -> Option<Program> {
    Program::new(task, &like.source.form().source(text)).ok()
}

/// Those that Spark would refuse are left out.
pub(crate) fn variations<'a>(task: &'a Task, solution: &'a Program) -> impl Iterator<Item = Variation> + 'a {
    let windows = solution.query.plan.windows();
    let several = windows.len() > 1;
    let each = windows.into_iter().enumerate().flat_map(|(at, (node, call))| {
        spoilers(&call, &node.inputs[0]).into_iter().map(move |spoiler| (at, call.clone(), spoiler))
    });
    let alone = each.clone().filter_map(|(at, call, spoiler)| {
        let program = program(task, solution, &rewrite::apply_all(&call, &spoiler.changes).ok()?)?;
        Some(Variation { mistake: spoiler.mistake, window: (!spoiler.is_guess).then_some(at + 1), program })
    });
    // Someone who forgets the partition forgets it everywhere.
    let repeated = each.filter(move |_| several).map(|(_, _, spoiler)| spoiler.mistake).duplicates();
    alone.chain(repeated.filter_map(|mistake| {
        Some(Variation { program: everywhere(task, solution, &mistake)?, window: None, mistake })
    }))
}

fn everywhere(task: &Task, solution: &Program, mistake: &str) -> Option<Program> {
    let mut spoilt = program(task, solution, solution.source.text())?;
    for at in 0..solution.query.plan.windows().len() {
        let (node, call) = spoilt.query.plan.windows().into_iter().nth(at)?;
        if let Some(spoiler) = spoilers(&call, &node.inputs[0]).iter().find(|spoiler| spoiler.mistake == mistake) {
            spoilt = program(task, solution, &rewrite::apply_all(&call, &spoiler.changes).ok()?)?;
        }
    }
    Some(spoilt)
}

/// The solution with all that it rounds made a hair smaller, and a hair larger.
///
/// Where the two differ, a value lies on a rounding boundary. `100.0 * 23 / 80` is then 28.75, and `23 / 80 * 100` is
/// 28.749999999999996. Both are right, so such tables judge nobody.
pub(crate) fn nudged(task: &Task, solution: &Program) -> Option<[Program; 2]> {
    let nodes = solution.query.plan.nodes();
    let calls = nodes.iter().flat_map(|node| node.op.exprs()).flat_map(Expr::parts).filter_map(Expr::call);
    let arguments = calls.filter(|call| call.name == "round").map(|call| &call.args[0].span);
    let starts = arguments.filter(|span| span.language == Language::Sql && span.shares_source(&solution.source));
    // Found from the name, since an argument's own span leaves out the parentheses that it starts with.
    let text = solution.source.text();
    let after_name =
        |span: &Span| Some(text[..span.range().start].to_ascii_lowercase().rfind("round(")? + "round(".len());
    let starts: Vec<usize> = starts.filter_map(after_name).sorted().dedup().collect();
    let nudged = |by: &str| {
        let mut text = text.to_owned();
        starts.iter().rev().for_each(|start| text.insert_str(*start, by));
        program(task, solution, &text).filter(|_| !starts.is_empty())
    };
    Some([nudged("-1e-9 + ")?, nudged("1e-9 + ")?])
}
