//! How the built-in engine's answer differs from Spark's.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::{EitherOrBoth, Itertools};

use crate::diagnostic::{Diagnostic, Result, plural};
use crate::explain::pitfalls;
use crate::plan::{Attribute, Op};
use crate::session::Prepared;
use crate::value::show::ShowStyle;
use crate::value::{Field, Storage, Table, Value};

/// Sums of floating-point numbers depend on the order in which they are added.
const TOLERANCE: f64 = 1e-9;
const SHOWN: ShowStyle = ShowStyle { rows: 10, ..ShowStyle::FULL };

type Row = Vec<Value>;

/// Spark's answer, if ours is the same.
pub(crate) fn agreed<T>(ours: Result<T>, sparks: Result<T>, compare: impl FnOnce(&T, &T) -> Result<()>) -> Result<T> {
    match (ours, sparks) {
        (Ok(ours), Ok(sparks)) => compare(&ours, &sparks).map(|()| sparks),
        (Err(error), _) if error.unsupported => Err(error.help("run it without --verify")),
        (Ok(_), Err(error)) => Err(error.note("the engines differ: the built-in one has an answer")),
        (Err(error), Ok(_)) => Err(error.note("the engines differ: Spark has an answer")),
        (Err(error), Err(sparks)) => Err(error.note(sparks.message.clone())),
    }
}

pub(crate) fn counts(ours: &usize, sparks: &usize) -> Result<()> {
    if ours == sparks {
        return Ok(());
    }
    Err(Diagnostic::new(format!("the engines differ: Spark counts {sparks}, and the built-in one {ours}")))
}

pub(crate) fn columns(ours: &[Field], sparks: &[Field]) -> Result<()> {
    if ours == sparks {
        return Ok(());
    }
    let listed = |fields: &[Field]| fields.iter().map(|field| format!("{} {}", field.name, field.ty)).join(", ");
    Err(Diagnostic::new("the engines differ in their columns")
        .note(format!("Spark has {}", listed(sparks)))
        .note(format!("the built-in engine has {}", listed(ours))))
}

pub(crate) fn tables(query: &Prepared, ours: &Table, sparks: &Table) -> Result<()> {
    let differ = |what: &str| Diagnostic::new(format!("the engines differ in {what}")).at(&query.plan.span);
    columns(&ours.fields, &sparks.fields).map_err(|error| error.at(&query.plan.span))?;
    let (fields, rows) = (&ours.fields, [ours, sparks].map(|table| table.rows().collect_vec()));
    let mut what = "their rows";
    let mut apart = unmatched(&rows[0], &rows[1], fields);
    if apart.iter().all(Vec::is_empty) {
        what = "the order of their rows";
        let in_run = |run: Range<usize>| unmatched(&rows[0][run.clone()], &rows[1][run], fields);
        match tied_runs(query, ours.height())?.into_iter().map(in_run).find(|apart| !apart[0].is_empty()) {
            Some(first) => apart = first,
            None => return Ok(()),
        }
    }
    let sides = ["the built-in engine", "Spark"].into_iter().zip(apart).filter(|(_, rows)| !rows.is_empty());
    let error = sides.fold(differ(what), |error, (engine, rows)| {
        let shown = SHOWN.render(&Table::from_rows(fields.clone(), &rows));
        error.note(format!("{} that only {engine} has there:\n{}", plural(rows.len(), "row"), shown.trim_end()))
    });
    let findings = pitfalls::check(&query.plan, &query.engine).unwrap_or_default();
    Err(error.help(match findings.iter().any(|finding| finding.id == "missing-tiebreaker") {
        true => "the answer depends on the order of tied rows, so both may be right: see `framewalk lint`",
        false => "look for what Spark leaves open: the clock, or an order under LIMIT, first or collect_list",
    }))
}

/// The rows of each side that the other lacks, in any order.
fn unmatched(ours: &[Row], sparks: &[Row], fields: &[Field]) -> [Vec<Row>; 2] {
    // The exact columns lead, so that a last digit cannot part two rows that belong together.
    let is_inexact = |at: &usize| matches!(fields[*at].ty.storage(), Storage::Double | Storage::Nested);
    let columns = (0..fields.len()).sorted_by_key(is_inexact).collect_vec();
    let order = |a: &Row, b: &Row, by: fn(&Value, &Value) -> Ordering| {
        columns.iter().map(|at| by(&a[*at], &b[*at])).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    let [ours, sparks] = [ours, sparks].map(|rows| rows.iter().sorted_by(|a, b| order(a, b, Value::cmp)));
    let mut apart = [Vec::new(), Vec::new()];
    for pair in ours.merge_join_by(sparks, |a, b| order(a, b, loosely)) {
        match pair {
            EitherOrBoth::Left(row) => apart[0].push(row.clone()),
            EitherOrBoth::Right(row) => apart[1].push(row.clone()),
            EitherOrBoth::Both(..) => {}
        }
    }
    apart
}

fn loosely(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Double(a), Value::Double(b)) if (a - b).abs() <= TOLERANCE * a.abs().min(b.abs()) => Ordering::Equal,
        (Value::List(a), Value::List(b)) => {
            a.iter().zip(b).map(|(a, b)| loosely(a, b)).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
        }
        _ => a.cmp(b),
    }
}

/// The stretches of the result within which its final ORDER BY promises no order. Without one there are none to check.
fn tied_runs(query: &Prepared, height: usize) -> Result<Vec<Range<usize>>> {
    let (mut plan, mut skipped) = (&query.plan, 0usize);
    let keys = loop {
        match &plan.op {
            Op::Sort(keys) => break keys,
            Op::Limit { offset, .. } => skipped = skipped.saturating_add(*offset),
            Op::Project(_) | Op::Named(_) | Op::Alias => {}
            _ => return Ok(Vec::new()),
        }
        plan = &plan.inputs[0];
    };
    let keys = keys.iter().map(|key| (Attribute::of("key", &key.expr), key.expr.clone())).collect();
    let keys = query.engine.table(&plan.project(keys, &plan.span))?;
    let are_tied = |a: &Row, b: &Row| a.iter().zip(b).all(|(a, b)| loosely(a, b).is_eq());
    let lengths = keys.rows().skip(skipped).take(height).dedup_by_with_count(are_tied);
    Ok(lengths.scan(0, |start, (length, _)| Some(std::mem::replace(start, *start + length)..*start)).collect())
}
