//! A correlated subquery as one join, in place of a run for each row: EXISTS, and an aggregate that gives one value.
//!
//! A join works out its keys on rows that the subquery may never have met. So any error is dropped, and the subquery
//! then runs row by row.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use crate::engine::Engine;
use crate::plan::{Attribute, Expr, JoinKind, Op, Plan, Subquery, SubqueryKind};
use crate::value::{Column, Table, Type, Value, with_validity};

/// The value in each row, where `outer` has the columns that the subquery reads. `alone` runs it for one row.
pub(super) fn joined(
    engine: &Engine,
    subquery: &Subquery,
    outer: &[Column],
    alone: impl FnOnce(usize) -> Option<Value>,
) -> Option<Column> {
    if subquery.kind != SubqueryKind::Scalar {
        return as_join(engine, subquery, outer, alone);
    }
    // Rows with the same values have the same answer, and would only multiply the join's pairs.
    let height = outer.iter().map(Column::len).max()?;
    engine.check_memory(height * (outer.len() + 2) * size_of::<Value>()).ok()?;
    let outer = outer.iter().map(|column| column.clone().spread(height)).collect_vec();
    let (mut known, mut firsts) = (HashMap::default(), Vec::new());
    let pick = |row: usize| {
        *known.entry(outer.iter().map(|column| column.get(row)).collect_vec()).or_insert_with(|| {
            firsts.push(row as u32);
            firsts.len() as u32 - 1
        })
    };
    let picks = (0..height).map(pick).collect_vec();
    let distinct: Vec<Column> = outer.iter().map(|column| engine.take(column, &firsts)).try_collect().ok()?;
    engine.take(&as_join(engine, subquery, &distinct, |row| alone(firsts[row] as usize))?, &picks).ok()
}

fn as_join(
    engine: &Engine,
    subquery: &Subquery,
    outer: &[Column],
    alone: impl FnOnce(usize) -> Option<Value>,
) -> Option<Column> {
    let (span, height) = (&subquery.plan.span, outer.iter().map(Column::len).max()?);
    let is_outer = |column: &&Attribute| subquery.outer.iter().any(|(id, _)| *id == column.id);
    let is_own = |expr: &&Expr| {
        !expr.columns().iter().any(is_outer)
            && expr.find(|part| part.subquery().is_some() || part.counts_rows()).is_none()
    };
    let (mut above, mut filter) = (Vec::new(), &subquery.plan);
    while matches!(filter.op, Op::Project(_) | Op::Alias | Op::Aggregate { .. }) && filter.op.exprs().iter().all(is_own)
    {
        above.push(filter);
        filter = &filter.inputs[0];
    }
    let Op::Filter { condition, .. } = &filter.op else { return None };
    let inner = &filter.inputs[0];
    let stands_alone = inner.nodes().iter().all(|node| node.op.exprs().iter().all(is_own));
    (stands_alone && condition.find(|part| part.subquery().is_some()).is_none()).then_some(())?;

    let number = Attribute::new("row", Type::BigInt, false);
    let (mut attributes, mut columns) =
        (vec![number.clone()], vec![Column::from_ints(&Type::BigInt, (0..height as i64).collect(), None)]);
    for attribute in condition.columns().into_iter().filter(is_outer) {
        let at = subquery.outer.iter().position(|(id, _)| *id == attribute.id)?;
        // A table that the subquery reads again could have the same ids.
        (!inner.columns.contains(attribute)).then_some(())?;
        attributes.push(attribute.clone());
        columns.push(outer[at].clone().spread(height));
    }
    let table = Table::new(attributes.iter().map(Attribute::field).collect(), &columns, height);
    let rows = Plan::new(Op::Scan(Arc::new(table)), Vec::new(), attributes, span);
    let join = |kind, columns: Vec<Attribute>| {
        Plan::new(
            Op::Join { kind, condition: Some(condition.clone()) },
            vec![rows.clone(), inner.clone()],
            columns,
            span,
        )
    };

    let aggregates = above.iter().positions(|node| matches!(node.op, Op::Aggregate { .. })).collect_vec();
    match (subquery.kind, &aggregates[..], above.last().map(|node| &node.op)) {
        (SubqueryKind::Exists, [], _) => {
            let found =
                engine.unsorted_table(&join(JoinKind::Semi, rows.columns.to_vec()).keep(&[number], span)).ok()?;
            let mut exists = vec![false; height];
            found.column(0).ints().iter().for_each(|row| exists[*row as usize] = true);
            Some(Column::from_bools(exists.into_iter().collect(), None))
        }
        (SubqueryKind::Scalar, [_], Some(Op::Aggregate { keys, calls, sets, .. }))
            if keys.is_empty() && sets.is_empty() =>
        {
            let pairs = join(JoinKind::Inner, [&rows.columns[..], &inner.columns[..]].concat());
            let op = Op::Aggregate {
                keys: vec![number.expr(span)],
                calls: calls.clone(),
                sets: Vec::new(),
                total_of_nothing: false,
            };
            let key = Attribute::new("row", Type::BigInt, false);
            let mut grouped = above.pop()?.edited(|node| {
                (node.op, node.inputs, node.columns) =
                    (op, vec![pairs], [std::slice::from_ref(&key), &node.columns[..]].concat().into())
            });
            let groups = engine.unsorted_table(&grouped).ok()?;
            grouped = Plan::new(Op::Scan(Arc::new(groups.clone())), Vec::new(), grouped.columns.clone(), span);
            let values = engine
                .table(&above.iter().rfold(grouped, |input, node| node.edited(|node| node.inputs = vec![input])))
                .ok()?
                .column(0);
            let mut picks = vec![None; height];
            groups.column(0).ints().iter().zip(0u32..).for_each(|(row, group)| picks[*row as usize] = Some(group));
            // The rows without a partner all get the same, such as a count of 0.
            let lonely = match picks.iter().position(Option::is_none) {
                Some(row) => alone(row)?,
                None => Value::Null,
            };
            let (picks, _) = with_validity(picks.into_iter().map(|pick| pick.or(Some(values.len() as u32))));
            engine.take(&Column::concat(&values.ty, [&values, &Column::single(&values.ty, lonely)]), &picks).ok()
        }
        _ => None,
    }
}
