//! A program as questions: each window's rows with its column left blank, and then the query's result.

use itertools::Itertools;

use super::Part;
use super::pick::{MAX_ROWS, Pick, too_many_rows};
use crate::course::{Emphasis, Listing, Shown};
use crate::diagnostic::{Result, Span, printable};
use crate::explain::walk::{Stage, Step, StepKind, Walk};
use crate::plan::Plan;
use crate::session::Prepared;
use crate::value::{Column, Field, NO_ROW, Table, Type};

pub(crate) fn of_program(program: &Span, queries: &[Prepared], pick: &Pick) -> Result<Vec<Part>> {
    let mut parts = vec![Part::Shown(Shown::Code(program.clone()))];
    let mut questions = 0;
    let mut heading = |subject: &str| {
        questions += 1;
        Part::Shown(Shown::Heading(format!("{questions}. {subject}")))
    };
    for (query, steps) in pick.steps(queries)? {
        let listing = |step: &Step, plan: &Plan, name: &str| match query.engine.table(plan)? {
            table if table.height() > MAX_ROWS => Err(too_many_rows(&step.title, table.height(), queries)),
            table => Ok(Listing::new(name, table)),
        };
        for (at, step) in steps.iter().enumerate() {
            if let Some(call) = step.window() {
                let walk = Walk::new(&query.engine, &step.plan.inputs[0], call)?;
                parts.push(heading(&step.title));
                parts.extend(window(&walk, &step.plan.inputs[0], pick)?);
            } else if at + 1 == steps.len() {
                let result = listing(step, &query.plan, "")?;
                parts.extend([heading("The result"), Part::text("Write down the rows that the query gives.")]);
                parts.extend(blank_result(result));
            } else if matches!(step.kind, StepKind::Source) && steps[at + 1].window().is_none() {
                // A window's question shows its input anyway.
                parts.push(Part::table(listing(step, &step.plan, step.title.trim_start_matches("FROM "))?));
            }
        }
    }
    Ok(parts)
}

/// An empty table to fill in, and the answer. Spare lines keep it from giving away how many rows there are.
pub(crate) fn blank_result(result: Listing) -> [Part; 2] {
    let lines = vec![NO_ROW; (result.table.height() + 1).next_multiple_of(5)];
    let columns = result.table.columns().iter().map(|column| column.take(&lines)).collect_vec();
    let table = Table::new(result.table.fields.clone(), &columns, lines.len());
    let blank = Listing { table, blank: (0..columns.len()).collect(), ..result.clone() };
    [Part::table(blank), Part::Answer("The result".to_owned(), vec![Part::table(result)])]
}

fn window(walk: &Walk, input: &Plan, pick: &Pick) -> Result<Vec<Part>> {
    let asked = pick.positions(walk)?;
    // One row's value cannot be worked out without the rest of its partition.
    let shown = pick.selection.row.map_or(asked.clone(), |row| walk.layout.place(walk.position(row)).partition);
    if shown.len() > MAX_ROWS {
        let error = super::pick::too_large("this row's partition", shown.len());
        return Err(error.help("filter the rows first, or export the row as .html or .svg"));
    }
    let rows = shown.map(|position| walk.layout.row(position)).collect_vec();
    let name = printable(&walk.call.output.name);
    let mut blank = answered(walk, &rows.iter().copied().sorted().collect_vec());
    let earlier = from_windows(input);
    blank.blank = earlier.iter().map(|at| at + 1).chain([blank.table.fields.len() - 1]).collect();

    let which = pick.selection.row.map_or("each row".to_owned(), |row| format!("row {}", walk.row_number(row)));
    let carry = if earlier.is_empty() { "" } else { " The other empty columns come from earlier windows." };
    let (call, rest) = (walk.call.span.one_line(), format!(" for {which}.{carry}"));
    let task = Shown::pieces("", [("Work out ", Emphasis::Plain), (&call, Emphasis::Code), (&rest, Emphasis::Plain)]);
    let reason = |position: usize| {
        let row = walk.layout.row(position);
        let lines = walk.explain(Stage::Frame, row).lines().join(" ");
        let result = format!("Row {}: {}.", walk.row_number(row), walk.value(position));
        Part::Shown(Shown::pieces("- ", [(&result, Emphasis::Strong), (&format!(" {lines}"), Emphasis::Plain)]))
    };
    let key = [Part::table(answered(walk, &rows))].into_iter().chain(asked.map(reason)).collect();
    Ok(vec![Part::Shown(task), Part::table(blank), Part::Answer(name, key)])
}

/// These rows of a window's input, between their numbers and their results.
pub(crate) fn answered(walk: &Walk, rows: &[usize]) -> Listing {
    let (input, rows) = (walk.input.table(), rows.iter().map(|row| *row as u32).collect_vec());
    let numbers =
        Column::from_ints(&Type::BigInt, rows.iter().map(|row| walk.row_number(*row as usize) as i64).collect(), None);
    let own = input.columns().into_iter().chain([walk.by_row()]).map(|column| column.take(&rows));
    let fields = [vec![Field::new("#", Type::BigInt)], input.fields.clone(), vec![walk.call.output.field()]].concat();
    Listing::new("", Table::new(fields, &[numbers].into_iter().chain(own).collect_vec(), rows.len()))
}

/// The places of the columns of `plan` that no step before its windows has: they would give earlier answers away.
fn from_windows(plan: &Plan) -> Vec<usize> {
    let given = plan.nodes().into_iter().filter(|node| node.windows().is_empty()).collect_vec();
    let is_given = |name: &str| given.iter().any(|node| node.columns.iter().any(|column| column.name == name));
    plan.columns.iter().positions(|column| !is_given(&column.name)).collect()
}
