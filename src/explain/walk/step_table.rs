//! The picture of a step that is not a window: its table, and which rows it dropped.

use std::ops::Range;

use itertools::Itertools;
use polars_arrow::bitmap::Bitmap;

use super::outline::{Step, StepKind};
use super::sheet::{Cell, Placement, Sheet, Tone};
use super::{Explanation, cell, label};
use crate::diagnostic::{Result, plural, printable};
use crate::engine::{Engine, first_occurrences};
use crate::plan::{Attribute, Expr, JoinKind, Op, Plan, SetKind};
use crate::value::{Column, Table, Type, Value};

pub(crate) struct StepTable {
    /// The rows that the step gives, together with those that it drops.
    pub table: Table,
    /// For a step that can drop rows: true for each that it keeps, and false or NULL for the others.
    verdicts: Option<Column>,
    /// The columns that the step reads or makes.
    acting: Vec<bool>,
    summary: String,
    /// A filter's condition as the user wrote it.
    condition: Option<String>,
}

impl StepTable {
    pub(crate) fn new(engine: &Engine, step: &Step) -> Result<Self> {
        let plan = &step.plan;
        let op = matches!(step.kind, StepKind::Operator).then_some(&plan.op);
        let (table, verdicts) = match op.map(|op| with_dropped(engine, plan, op)).transpose()?.flatten() {
            Some((table, verdicts)) => (table, Some(verdicts)),
            None => (engine.table(plan)?, None),
        };
        let read: Vec<&Attribute> = op.iter().flat_map(|op| op.exprs()).flat_map(Expr::columns).collect();
        let acts = |(at, column): (usize, &Attribute)| match op {
            Some(Op::Project(exprs)) => exprs[at].column().is_none(),
            Some(Op::Aggregate { keys, .. }) => at >= keys.len(),
            Some(Op::Explode { .. }) => !plan.inputs[0].columns.contains(column),
            _ => read.contains(&column),
        };
        let acting: Vec<bool> = plan.columns.iter().enumerate().map(acts).collect();
        let kept = verdicts.as_ref().map_or(table.height(), |verdicts| verdicts.truths().set_bits());
        let made = table
            .fields
            .iter()
            .zip(&acting)
            .filter(|(_, acts)| **acts)
            .map(|(field, _)| printable(&field.name))
            .join(", ");
        let summary = summary(engine, step, kept, table.height() - kept, &made)?;
        let condition = if let Some(Op::Filter { condition, .. }) = op {
            Some(printable(&condition.span.one_line()))
        } else {
            None
        };
        Ok(Self { table, verdicts, acting, summary, condition })
    }

    /// A table with nothing to say about it.
    pub(crate) fn plain(table: Table) -> Self {
        Self { acting: vec![false; table.fields.len()], table, verdicts: None, summary: String::new(), condition: None }
    }

    pub(crate) fn explain(&self, row: usize) -> Explanation {
        let verdict = self.verdicts.as_ref().zip(self.condition.as_ref()).filter(|_| row < self.table.height()).map(
            |(verdicts, condition)| {
                let outcome = match verdicts.get(row) {
                    Value::Bool(true) => "true, so it is kept",
                    Value::Bool(_) => "false, so it is dropped",
                    _ => "NULL, which is not true, so it is dropped",
                };
                format!("For row {}, {condition} is {outcome}.", row + 1)
            },
        );
        Explanation { arithmetic: verdict.unwrap_or_default(), ..Explanation::words(&self.summary) }
    }

    /// `cursor` is a row, and perhaps one of its cells.
    pub(crate) fn sheet(&self, rows: Range<usize>, cursor: (usize, Option<usize>)) -> Sheet {
        let mut sheet = Sheet::new(rows);
        let dropped = |row: usize| self.verdicts.as_ref().is_some_and(|verdicts| !verdicts.get(row).is_true());
        let arrow = |row: usize| Cell::new(if row == cursor.0 { " ▶" } else { "" }, Tone::Result);
        sheet.add_gutter(self.table.height(), arrow, |row| Cell::new((row + 1).to_string(), Tone::Faint));
        for (at, (field, values)) in self.table.fields.iter().zip(self.table.columns()).enumerate() {
            let (acts, chosen) = (self.acting[at], cursor.1 == Some(at));
            let make = |row: usize| match cell(&values, row) {
                text if chosen && row == cursor.0 => Cell::new(format!("[{text}]"), Tone::Current),
                text if dropped(row) => Cell::new(text, Tone::Struck),
                text if values.is_null(row) => Cell::new(text, Tone::Faint),
                text => Cell::new(text, if acts { Tone::Frame } else { Tone::Plain }),
            };
            let title = Cell::new(printable(&field.name), if acts { Tone::Key } else { Tone::Plain });
            sheet.add_values(
                title,
                if acts || chosen { Placement::Pinned } else { Placement::Scrolling },
                &values,
                make,
            );
        }
        if self.verdicts.is_some() {
            let verdict = |row: usize| {
                if dropped(row) { Cell::new("✗ dropped", Tone::Warning) } else { Cell::new("✓ kept", Tone::Result) }
            };
            sheet.add(Cell::default(), Placement::Pinned, false, verdict).width = 9;
        }
        sheet
    }
}

/// The rows that `op` looks at and its verdict on each, if it is an operator that drops rows.
fn with_dropped(engine: &Engine, plan: &Plan, op: &Op) -> Result<Option<(Table, Column)>> {
    let verdicts = |kept: Bitmap| Column::from_bools(kept, None);
    let complement = |op: Op| -> Result<(Table, Column)> {
        let parts = [engine.table(plan)?, engine.table(&plan.edited(|node| node.op = op))?];
        let both = Table::stack(&parts);
        let kept = verdicts((0..both.height()).map(|row| row < parts[0].height()).collect());
        Ok((both, kept))
    };
    Ok(Some(match op {
        Op::Filter { condition, .. } => {
            let (table, mut extra) = extended(engine, &plan.inputs[0], std::slice::from_ref(condition))?;
            (table, extra.remove(0))
        }
        Op::Distinct { keys, .. } => {
            let (table, keys) = extended(engine, &plan.inputs[0], keys)?;
            let kept = verdicts(first_occurrences(&keys, table.height(), None));
            (table, kept)
        }
        Op::Limit { offset, count } => {
            let table = engine.table(&plan.inputs[0])?;
            let kept = verdicts(
                (0..table.height())
                    .map(|row| row >= *offset && count.is_none_or(|count| row - offset < count))
                    .collect(),
            );
            (table, kept)
        }
        Op::Join { kind: JoinKind::Semi, condition } => {
            complement(Op::Join { kind: JoinKind::Anti, condition: condition.clone() })?
        }
        Op::Join { kind: JoinKind::Anti, condition } => {
            complement(Op::Join { kind: JoinKind::Semi, condition: condition.clone() })?
        }
        Op::Set { kind: SetKind::Intersect, all } => complement(Op::Set { kind: SetKind::Except, all: *all })?,
        Op::Set { kind: SetKind::Except, all } => complement(Op::Set { kind: SetKind::Intersect, all: *all })?,
        Op::Join { kind: kind @ (JoinKind::Inner | JoinKind::Left | JoinKind::Right), condition: Some(condition) } => {
            unmatched(engine, plan, *kind, condition)?
        }
        _ => return Ok(None),
    }))
}

/// The table of `plan`, and the values of `exprs` on its rows.
fn extended(engine: &Engine, plan: &Plan, exprs: &[Expr]) -> Result<(Table, Vec<Column>)> {
    let wide = engine.table(&with_columns(plan, exprs))?;
    let mut columns = wide.columns();
    let extra = columns.split_off(plan.columns.len());
    Ok((Table::new(plan.fields(), &columns, wide.height()), extra))
}

fn with_columns(plan: &Plan, exprs: &[Expr]) -> Plan {
    let own = plan.columns.iter().map(|column| (column.clone(), column.expr(&plan.span)));
    plan.project(own.chain(exprs.iter().map(|expr| (Attribute::of("", expr), expr.clone()))).collect(), &plan.span)
}

/// The join as a full one, in which a row counts as dropped if a side that it needs is missing.
fn unmatched(engine: &Engine, join: &Plan, kind: JoinKind, condition: &Expr) -> Result<(Table, Column)> {
    let present = Expr::literal(true.into(), Type::Boolean, &join.span);
    let sides: Vec<Plan> = join.inputs.iter().map(|side| with_columns(side, std::slice::from_ref(&present))).collect();
    let marks: Vec<Expr> =
        sides.iter().filter_map(|side| side.columns.last()).map(|mark| mark.expr(&join.span)).collect();
    let kept = match kind {
        JoinKind::Left => marks[0].clone(),
        JoinKind::Right => marks[1].clone(),
        _ => marks[0].clone().and(marks[1].clone()),
    };
    let full = Plan::new(
        Op::Join { kind: JoinKind::Full, condition: Some(condition.clone()) },
        sides,
        join.columns.clone(),
        &join.span,
    );
    extended(engine, &full, &[kept]).map(|(table, mut extra)| (table, extra.remove(0)))
}

fn summary(engine: &Engine, step: &Step, kept: usize, dropped: usize, made: &str) -> Result<String> {
    let (plan, title, rows) = (&step.plan, &step.title, plural(kept, "row"));
    let input = |side: usize| engine.count(&plan.inputs[side]).map(|count| plural(count, "row"));
    let keeps = format!("{title} keeps {kept} of {}", plural(kept + dropped, "row"));
    Ok(match (&step.kind, &plan.op) {
        (StepKind::Source, _) => format!("The query starts from this table, of {rows}."),
        (StepKind::Result, _) => format!("This is what the query gives: {rows}."),
        (_, Op::Filter { condition, .. }) => {
            let windows = plan.windows();
            let read = windows
                .iter()
                .find(|(_, call)| condition.columns().iter().any(|column| column.name == call.output.name));
            match (read, windows.is_empty()) {
                (Some((_, call)), _) => format!(
                    "{keeps}. It runs after the window, so it can test {}, which was computed on all of them.",
                    call.output.name
                ),
                (None, true) => format!("{keeps}. No later step, and no window, will see the dropped ones."),
                (None, false) => format!("{keeps}. The windows before it still saw the dropped ones."),
            }
        }
        (_, Op::Aggregate { keys, .. }) if keys.is_empty() => {
            format!("With no groups, the aggregates make one row of {}.", input(0)?)
        }
        (_, Op::Aggregate { keys, .. }) => {
            format!(
                "{title} makes {rows} of {}: one for each {}. Later steps, windows too, see only these.",
                input(0)?,
                keys.iter().map(label).join(" and ")
            )
        }
        (_, Op::Project(_)) => format!("{title} computes {made} for each row, from that row alone."),
        (_, Op::Sort(keys)) => format!(
            "{title} sorts the {rows} by {}. It changes no value.",
            keys.iter().map(|key| label(&key.expr)).join(", ")
        ),
        (_, Op::Distinct { .. }) => format!("{keeps}: one of each that are the same."),
        (
            _,
            Op::Join { kind: JoinKind::Semi | JoinKind::Anti, .. }
            | Op::Limit { .. }
            | Op::Set { kind: SetKind::Intersect | SetKind::Except, .. },
        ) => format!("{keeps}."),
        (_, Op::Join { .. }) if dropped > 0 => format!(
            "{title} pairs {} with {} and gives {rows}. It drops {dropped} that found no partner.",
            input(0)?,
            input(1)?
        ),
        (_, Op::Join { .. } | Op::Set { .. }) => format!("{title} makes {rows} of {} and {}.", input(0)?, input(1)?),
        (_, Op::Explode { .. }) => format!("explode makes a row of each element: {rows} of {}.", input(0)?),
        _ => format!("{title} gives {rows}."),
    })
}
