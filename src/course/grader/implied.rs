//! The settings of a task that gives none: what its example and its solution take for granted.
//!
//! The learner is told them like any others.

use indexmap::IndexMap;
use itertools::Itertools;

use super::rules::RuleSettings;
use crate::diagnostic::Result;
use crate::plan::{Op, Plan, WindowCall, same_name};
use crate::session::Prepared;
use crate::value::Table;

/// Whoever writes these has thought of ties.
const MADE_FOR_TIES: [&str; 4] = ["rank", "dense_rank", "percent_rank", "cume_dist"];

/// For each table that `solution` reads. One that others refer to comes before them.
pub(crate) fn settings(solution: &Prepared) -> Result<IndexMap<String, RuleSettings>> {
    let stored = |node: &Plan| match &node.op {
        Op::Named(name) if matches!(node.inputs[0].op, Op::Scan(_)) => Some((name.clone(), node.clone())),
        _ => None,
    };
    let read = solution.plan.nodes().iter().filter_map(stored).collect_vec();
    let read = read.into_iter().unique_by(|(name, _)| name.to_lowercase());
    let mut tables: Vec<(String, Table)> =
        read.map(|(name, plan)| solution.engine.table(&plan).map(|table| (name, table))).try_collect()?;
    let all = tables.clone();
    tables.sort_by_key(|(name, table)| {
        all.iter().filter(|other| other.0 != *name && reference(table, other).is_some()).count()
    });
    let windows = solution.plan.windows();
    let own = |(at, own): (usize, &(String, Table))| {
        let (name, table) = own;
        let is_target = tables[at + 1..].iter().any(|(_, later)| reference(later, own).is_some());
        let first = table.fields[0].name.to_lowercase();
        let identifier =
            (is_target || first == "id" || first.ends_with("_id")).then(|| vec![table.fields[0].name.clone()]);
        let keys = identifier.into_iter().chain(windows.iter().filter_map(|(_, call)| keys(call)));
        let has_null = |at: &usize| table.column(*at).values().any(|value| value.is_null());
        let settings = RuleSettings {
            unique: keys.filter(|key| is_unique(table, key)).unique().collect(),
            nullable: (0..table.fields.len()).filter(has_null).map(|at| table.fields[at].name.clone()).collect(),
            references: tables[..at].iter().filter_map(|earlier| reference(table, earlier)).collect(),
            ..RuleSettings::default()
        };
        (name.clone(), settings)
    };
    Ok(tables.iter().enumerate().map(own).collect())
}

/// The columns on which rows tie in this window.
fn keys(WindowCall { call, spec, .. }: &WindowCall) -> Option<Vec<String>> {
    let exprs = spec.partition.iter().chain(spec.order.iter().map(|key| &key.expr));
    let names = exprs.flat_map(|expr| expr.columns()).map(|column| column.name.clone()).unique();
    (!spec.order.is_empty() && !MADE_FOR_TIES.contains(&call.name)).then(|| names.collect())
}

fn is_unique(table: &Table, names: &[String]) -> bool {
    let position = |name: &String| table.fields.iter().position(|field| same_name(&field.name, name));
    let columns: Option<Vec<usize>> = names.iter().map(position).collect();
    columns.is_some_and(|columns| {
        !columns.is_empty() && table.rows().map(|row| super::rules::key(&row, &columns)).all_unique()
    })
}

/// The column of `table` that is named after the first of `target`, and holds only its values.
fn reference(table: &Table, (name, target): &(String, Table)) -> Option<(String, String)> {
    let (key, values) = (&target.fields[0], target.column(0).values().collect_vec());
    let is_named_so = |own: &str| match own.to_lowercase().trim_end_matches("_id") {
        "id" => false,
        stem => same_name(own, &key.name) || name.to_lowercase().starts_with(stem),
    };
    let refers = |at: &usize| {
        let field = &table.fields[*at];
        field.ty == key.ty
            && is_named_so(&field.name)
            && table.column(*at).values().all(|value| value.is_null() || values.contains(&value))
    };
    let at = (0..table.fields.len()).find(refers).filter(|_| values.iter().all_unique())?;
    Some((table.fields[at].name.clone(), format!("{name}.{}", key.name)))
}
