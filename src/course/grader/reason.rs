//! What goes wrong on a counterexample, in its own values. Each sentence is a fact about those rows.

use itertools::Itertools;

use super::Counterexample;
use super::compare::Plain;
use crate::diagnostic::{Result, plural};
use crate::explain::lineage::Lineage;
use crate::explain::walk::{Step, StepKind, outline};
use crate::plan::{Op, Plan};
use crate::session::Prepared;

pub(crate) struct Reason {
    pub words: String,
    /// The step among those of the answer's query, and the plan and the row there, by the step's own plan or an input's.
    pub place: Option<Place>,
}

/// A row at one step of a query.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub step: usize,
    /// Which input of the step has the row. None for the step's own rows.
    pub side: Option<usize>,
    pub row: usize,
}

/// The first step at which the answer and its repair part. None if they do not have the same steps up to there.
pub(super) fn parting(own: &Prepared, mended: &Prepared) -> Result<Option<Reason>> {
    let lineages = [own.lineage(), mended.lineage()];
    for (number, (step, other)) in outline::steps(&own.plan).iter().zip(&outline::steps(&mended.plan)).enumerate() {
        if std::mem::discriminant(&step.plan.op) != std::mem::discriminant(&other.plan.op)
            || step.part_of != other.part_of
        {
            break;
        }
        if let Some((words, side, row)) = fates(&lineages, [&step.plan, &other.plan])?
            .map_or_else(|| cells(&lineages, [step, other]), |found| Ok(Some(found)))?
        {
            return Ok(Some(Reason { words, place: Some(Place { step: number, side, row }) }));
        }
    }
    Ok(None)
}

type Found = Option<(String, Option<usize>, usize)>;

/// A row that the two keep, drop or repeat differently.
fn fates(lineages: &[Lineage; 2], plans: [&Plan; 2]) -> Result<Found> {
    let (lineage, plan) = (&lineages[0], plans[0]);
    let sides = match plan.op {
        Op::Filter { .. } | Op::Limit { .. } => 1,
        Op::Join { .. } => 2,
        _ => 0,
    };
    for (side, input) in plan.inputs.iter().enumerate().take(sides) {
        let height = lineage.rows(input)?.height();
        for row in
            (0..height).filter(|_| lineages[1].rows(&plans[1].inputs[side]).is_ok_and(|rows| rows.height() == height))
        {
            let (own, other) = (lineage.onward(plan, side, row)?, lineages[1].onward(plans[1], side, row)?);
            if own.len() != other.len() {
                let mended = match other.len() {
                    0 => "is dropped".to_owned(),
                    1 if own.is_empty() => "stays".to_owned(),
                    1 => "comes once".to_owned(),
                    times => format!("comes {times} times"),
                };
                let what = lineage.what_becomes(plan, side, row, &own)?.unwrap_or_default();
                let words = format!(
                    "Take the row {}. {what} After the repair it {mended} here.",
                    lineage.cells_of(input, row)?
                );
                return Ok(Some((words, Some(side), row)));
            }
        }
    }
    Ok(None)
}

/// The first cell that differs, or else the number of rows.
fn cells(lineages: &[Lineage; 2], steps: [&Step; 2]) -> Result<Found> {
    let ([lineage, other], [plan, mended], title) = (lineages, steps.map(|step| &step.plan), &steps[0].title);
    let (height, wanted) = (lineage.rows(plan)?.height(), other.rows(mended)?.height());
    if height != wanted {
        return Ok(Some((
            format!("{title} gives {}. After the repair it gives {wanted}.", plural(height, "row")),
            None,
            0,
        )));
    }
    let place = |step: &Step| {
        step.plan.columns.iter().position(|column| step.window().is_some_and(|call| call.output == *column))
    };
    let pairs = match (&steps[0].kind, place(steps[0]).zip(place(steps[1]))) {
        (StepKind::Window(_), pair) => Vec::from_iter(pair),
        _ if plan.columns.len() == mended.columns.len() => (0..plan.columns.len()).map(|at| (at, at)).collect(),
        _ => Vec::new(),
    };
    for (row, (at, mate)) in (0..height).cartesian_product(pairs) {
        let own = lineage.text(plan, &plan.columns[at].expr(&plan.span), row)?;
        let repaired = other.text(mended, &mended.columns[mate].expr(&mended.span), row)?;
        if own == repaired || own.parse::<f64>().is_ok_and(|own| repaired.parse() == Ok(own)) {
            continue;
        }
        let words = match &plan.op {
            Op::Project(_) | Op::Window(_) => format!(
                "Take the row {}. It gets {}. After the repair it gets {repaired}.",
                lineage.cells_of(&plan.inputs[0], lineage.origin(plan, 0, row)?.unwrap_or(row))?,
                lineage.why(plan, at, row).answer().line().trim_end_matches('.')
            ),
            _ => format!(
                "{title} gives {} where, after the repair, it gives {}.",
                lineage.cells_of(plan, row)?,
                other.cells_of(mended, row)?
            ),
        };
        return Ok(Some((words, None, row)));
    }
    Ok(None)
}

/// Where the result's cell is computed, and how. None if it is a copy of a stored one.
fn computed(own: &Prepared, mut at: usize, mut row: usize) -> Result<Option<Reason>> {
    let (lineage, mut plan) = (own.lineage(), own.plan.clone());
    loop {
        let copied = match &plan.op {
            Op::Project(exprs) => exprs[at].column(),
            Op::Alias | Op::Named(_) => plan.inputs[0].columns.get(at),
            _ => Some(&plan.columns[at]),
        };
        let place = |input: &Plan| input.columns.iter().position(|column| Some(column) == copied);
        let Some((side, below)) = plan.inputs.iter().enumerate().find_map(|(side, input)| Some((side, place(input)?)))
        else {
            break;
        };
        let Some(origin) = lineage.origin(&plan, side, row)? else { return Ok(None) };
        (plan, at, row) = (plan.inputs[side].clone(), below, origin);
    }
    let computes =
        |step: &Step| step.plan.is(&plan) && step.window().is_none_or(|call| call.output == plan.columns[at]);
    let Some((number, step)) = outline::steps(&own.plan).into_iter().find_position(computes) else { return Ok(None) };
    let span = match &plan.op {
        Op::Project(exprs) => &exprs[at].span,
        Op::Window(_) => &step.span,
        _ => return Ok(None),
    };
    let words = format!(
        "It is computed on {}, where the row {} gets {}.",
        span.place(),
        lineage.cells_of(&plan.inputs[0], lineage.origin(&plan, 0, row)?.unwrap_or(row))?,
        lineage.why(&plan, at, row).answer().line().trim_end_matches('.')
    );
    Ok(span.is_typed().then_some(Reason { words, place: Some(Place { step: number, side: None, row }) }))
}

/// What the two results alone show. `columns` has the answer's column for each expected one.
pub(super) fn difference(found: &Counterexample, own: &Prepared, columns: &[usize]) -> Result<Reason> {
    let said = |words: String| Ok(Reason { words, place: None });
    let Ok(actual) = &found.actual else { return said(String::new()) };
    let (expected, given) = (Plain::new(&found.expected), Plain::new(actual));
    let (lost, extra) = (expected.unmatched(&given, false), given.unmatched(&expected, false));
    let (words, drops) = match (lost.len(), extra.len()) {
        (0, 0) => return said("The rows are right, and only their order differs.".to_owned()),
        (lost, 0) => (format!("Your rows are right, but {} lost.", counted(lost)), true),
        (0, extra) if given.without_repeats().unmatched(&expected, false).is_empty() => {
            (format!("Your rows are right, but {} repeated.", counted(extra)), false)
        }
        (0, extra) => return said(format!("Each expected row is there, and {} too many.", counted(extra))),
        _ => {
            let Some((at, how)) = given.only_difference(&expected) else { return said(String::new()) };
            let words = format!("Only {} differs{how}.", found.expected.fields[at].name);
            return match computed(own, columns[at], extra[0])? {
                Some(cell) => Ok(Reason { words: format!("{words} {}", cell.words), ..cell }),
                None => said(words),
            };
        }
    };
    let lineage = own.lineage();
    for (number, step) in outline::steps(&own.plan).iter().enumerate() {
        let (plan, is_join) = (&step.plan, matches!(step.plan.op, Op::Join { .. }));
        if !matches!(step.kind, StepKind::Operator)
            || !(is_join || matches!(plan.op, Op::Filter { .. } | Op::Limit { .. }))
        {
            continue;
        }
        for row in 0..lineage.rows(&plan.inputs[0])?.height() {
            let rows = lineage.onward(plan, 0, row)?;
            if if drops { rows.is_empty() } else { rows.len() > 1 } {
                let words = format!(
                    "{words} The first step that {} a row is on {}, with {}: {}",
                    if drops { "drops" } else { "repeats" },
                    step.span.place(),
                    lineage.cells_of(&plan.inputs[0], row)?,
                    lineage.what_becomes(plan, 0, row, &rows)?.unwrap_or_default()
                );
                return Ok(Reason { words, place: Some(Place { step: number, side: Some(0), row }) });
            }
        }
    }
    said(words)
}

fn counted(rows: usize) -> String {
    format!("{} {}", plural(rows, "row"), if rows == 1 { "is" } else { "are" })
}
