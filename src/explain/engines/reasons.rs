//! The rules on which the engines part. Each is named only if these rows meet it, and is told in their values.

use itertools::Itertools;

use super::Answer;
use crate::diagnostic::DialectName::{self, MySql, Postgres, Spark};
use crate::explain::operands::Operation;
use crate::explain::pitfalls::stands_alone;
use crate::explain::walk::{cell, label};
use crate::plan::catalog::Operator;
use crate::plan::{Attribute, Expr, FilterClause, Op, Plan};
use crate::value::{Column, order};

pub(super) fn all(answers: &[&Answer]) -> Vec<String> {
    let of = |dialect: DialectName| answers.iter().copied().find(|answer| answer.dialect == dialect);
    let (postgres, mysql) = (of(Postgres), of(MySql));
    let mut reasons = Vec::new();
    reasons.extend(postgres.and_then(null_order));
    reasons.extend(postgres.and_then(whole_division));
    reasons.extend(mysql.and_then(rounded_division));
    reasons.extend(mysql.and_then(letter_case));
    reasons.extend(of(Spark).and(postgres.or(mysql)).and_then(text_order));
    reasons.extend(mysql.and_then(deviation));
    reasons.extend(postgres.or(mysql).and(of(Spark)).and_then(late_having));
    reasons
}

/// A key by which rows are sorted or gathered, and its values.
struct Key {
    name: String,
    values: Column,
    /// If it sorts: whether NULLs come first, unless the user has said where they go.
    order: Option<Option<bool>>,
}

fn keys(answer: &Answer) -> impl Iterator<Item = Key> {
    answer.plan.nodes().into_iter().flat_map(|node| {
        let (gathering, sorting): (Vec<&Expr>, Vec<_>) = match &node.op {
            Op::Window(calls) => (
                calls.iter().flat_map(|call| &call.spec.partition).collect(),
                calls.iter().flat_map(|call| &call.spec.order).collect(),
            ),
            Op::Sort(keys) => (Vec::new(), keys.iter().collect()),
            Op::Aggregate { keys, .. } | Op::Distinct { keys, .. } => (keys.iter().collect(), Vec::new()),
            _ => Default::default(),
        };
        let sorting = sorting
            .into_iter()
            .map(|key| (&key.expr, Some(key.nulls_first.is_none().then(|| key.direction().nulls_first))));
        let key = |(expr, order): (&Expr, _)| {
            let input: &Plan = node.inputs.first().filter(|input| stands_alone(input))?;
            let table = answer.engine.table(&input.project(vec![(Attribute::of("", expr), expr.clone())], &expr.span));
            Some(Key { name: label(expr), values: table.ok()?.column(0), order })
        };
        gathering.into_iter().map(|expr| (expr, None)).chain(sorting).filter_map(key).collect_vec()
    })
}

fn null_order(postgres: &Answer) -> Option<String> {
    keys(postgres).find_map(|Key { name, values, order }| {
        let ends = if order?? { ["first", "last"] } else { ["last", "first"] };
        let row = values.values().position(|value| value.is_null())?;
        values.values().any(|value| !value.is_null()).then(|| {
            format!(
                "NULL order: {name} is NULL in row {} of those that are sorted. PostgreSQL counts NULL as the largest \
                 value and puts that row {}. Spark and MySQL count it as the smallest, and put it {}.",
                row + 1,
                ends[0],
                ends[1]
            )
        })
    })
}

fn whole_division(postgres: &Answer) -> Option<String> {
    let divisions = Operation::find(&postgres.plan.nodes(), &postgres.engine, Operator::Divide, |whole, _, _| {
        whole.ty.is_integer()
    });
    divisions.iter().find_map(|division| {
        let (left, right, result) = division.with_remainder(|_| true)?;
        Some(format!(
            "Division: PostgreSQL drops the fraction of two whole numbers, so in {} it makes {left} / {right} = {result}. \
             Spark and MySQL keep a fraction.",
            label(&division.expr)
        ))
    })
}

fn rounded_division(mysql: &Answer) -> Option<String> {
    let nodes = mysql.plan.nodes();
    let is_exact = |expr: &Expr| expr.ty.scale() >= 4;
    let rounds = |expr: &&Expr| is_exact(expr) && expr.call().is_some_and(|call| ["/", "avg"].contains(&call.name));
    let parts = nodes.iter().flat_map(|node| node.op.exprs()).flat_map(Expr::parts);
    let windows = mysql.plan.windows().into_iter().filter(|(_, window)| window.call.name == "avg");
    let places =
        parts.filter(rounds).map(|expr| expr.ty.scale()).chain(windows.map(|(_, window)| window.output.ty.scale()));
    let places = places.filter(|places| *places >= 4).collect_vec();
    // A cell that uses all its places shows the rounding.
    let shown = mysql.table.columns().into_iter().filter(|column| places.contains(&column.ty.scale()));
    let printed = |column: Column| {
        let values = column.values().filter(|value| !value.is_null());
        values.map(|value| MySql.rules().notation.print(&value, &column.ty)).find(|text| !text.ends_with('0'))
    };
    let example = shown.filter_map(printed).next()?;
    Some(format!(
        "Digits: MySQL shows a quotient or an average to four more places than its input has, as in {example}. Spark and PostgreSQL choose their digits otherwise."
    ))
}

/// The key's texts, each once, in the engine's order.
fn sorted_texts(key: &Key) -> Vec<usize> {
    let Key { values, .. } = key;
    let rows = (0..values.len()).filter(|row| values.ty.collation().is_some() && !values.is_null(*row));
    let rows = rows.unique_by(|row| values.get(*row).text().to_owned());
    rows.sorted_by_cached_key(|row| order::text_key(values.get(*row).text(), &values.ty)).collect()
}

fn letter_case(mysql: &Answer) -> Option<String> {
    keys(mysql).find_map(|key| {
        let equal = |(a, b): &(usize, usize)| order::equal(&key.values.get(*a), &key.values.get(*b), &key.values.ty);
        let (a, b) = sorted_texts(&key).into_iter().tuple_windows().find(equal)?;
        Some(format!(
            "Letter case: MySQL ignores case and accents, so '{}' and '{}' are the same {}. Spark and PostgreSQL keep them apart.",
            cell(&key.values, a), cell(&key.values, b), key.name
        ))
    })
}

fn text_order(server: &Answer) -> Option<String> {
    keys(server).filter(|key| key.order.is_some()).find_map(|key| {
        let parts = |(a, b): &(usize, usize)| {
            let (a, b) = (key.values.get(*a), key.values.get(*b));
            a.text() > b.text() && !order::equal(&a, &b, &key.values.ty)
        };
        let (a, b) = sorted_texts(&key).into_iter().tuple_windows().find(parts)?;
        let (a, b) = (cell(&key.values, a), cell(&key.values, b));
        Some(format!(
            "Text order: {} sorts {} as a dictionary does, with '{a}' before '{b}'. Spark goes by each character's code, and has '{b}' first.",
            server.dialect, key.name
        ))
    })
}

fn deviation(mysql: &Answer) -> Option<String> {
    let (nodes, windows) = (mysql.plan.nodes(), mysql.plan.windows());
    let calls = nodes.iter().flat_map(|node| node.op.exprs()).flat_map(Expr::parts).filter_map(Expr::call);
    let mut names = calls.chain(windows.iter().map(|(_, window)| &window.call)).map(|call| call.name);
    let (name, stem) =
        names.find_map(|name| [("stddev", "stddev"), ("variance", "var")].into_iter().find(|(own, _)| *own == name))?;
    Some(format!(
        "{name}: MySQL's is that of a population, and divides by n. Spark's and PostgreSQL's is that of a sample, and \
         divides by n - 1. {stem}_samp and {stem}_pop mean the same in all three."
    ))
}

fn late_having(spark: &Answer) -> Option<String> {
    spark.plan.nodes().iter().find_map(|node| {
        let Op::Filter { clause: FilterClause::Having, .. } = node.op else { return None };
        let input = Some(&node.inputs[0]).filter(|input| matches!(input.op, Op::Window(_)) && stands_alone(input))?;
        let (all, kept) = (spark.engine.count(input).ok()?, spark.engine.count(node).ok()?);
        (kept < all).then(|| {
            format!(
                "HAVING: after ROLLUP, CUBE or GROUPING SETS, Spark runs a HAVING that has no aggregate after the window, \
                 which then sees all {all} rows. PostgreSQL and MySQL run it first, and their window sees {kept}."
            )
        })
    })
}
