//! What a step that is not a window does, to all its rows and to one.

use itertools::Itertools;

use super::super::step_table::Shape;
use super::super::{Explanation, Step, StepKind, StepTable};
use crate::diagnostic::{Result, plural};
use crate::plan::{Op, SetKind};
use crate::value::NO_ROW;

/// Of more computed columns, the others show their work in the tree.
const MOST_EQUATIONS: usize = 4;

impl StepTable {
    pub(in crate::explain::walk) fn summary(&self, step: &Step) -> Result<String> {
        let (plan, title, lineage) = (&step.plan, &step.title, &self.lineage);
        let (kept, dropped) = (self.rows_out(), self.outputs.iter().filter(|row| **row == NO_ROW).count());
        let input = |side: usize| lineage.rows(&plan.inputs[side]).map(|rows| plural(rows.height(), "row"));
        let (rows, keeps) = (plural(kept, "row"), format!("{title} keeps {kept} of {}", plural(self.height(), "row")));
        let names =
            |exprs: &mut dyn Iterator<Item = &crate::plan::Expr>| exprs.map(|expr| lineage.names(expr)).collect_vec();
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
            (_, Op::Aggregate { keys, sets, .. }) => {
                let totals = if sets.is_empty() { "" } else { ", and for the totals over them" };
                format!(
                    "{title} folds {} into {rows}: one for each {}{totals}. Later steps, windows too, see only these.",
                    input(0)?,
                    names(&mut keys.iter()).join(" and ")
                )
            }
            (_, Op::Project(_)) => format!(
                "{title} computes {} for each row.",
                self.made_columns().map(|(at, _)| self.title(&self.sides[0], at)).join(", ")
            ),
            (_, Op::Sort(keys)) => format!(
                "{title} sorts the {rows} by {}. It changes no value.",
                names(&mut keys.iter().map(|key| &key.expr)).join(", ")
            ),
            (_, Op::Distinct { .. }) => format!("{keeps}: one of those that are the same."),
            _ if matches!(self.shape, Shape::Sieve) => format!("{keeps}."),
            (_, Op::Join { .. }) if dropped > 0 => format!(
                "{title} pairs {} with {} and gives {rows}. It drops {dropped} that found no partner.",
                input(0)?,
                input(1)?
            ),
            (_, Op::Set { kind: SetKind::Union, all: false }) => {
                format!(
                    "{title} stacks {} on {}, and keeps one of those that are the same: {rows}.",
                    input(0)?,
                    input(1)?
                )
            }
            (_, Op::Join { .. }) => format!("{title} pairs {} with {} and gives {rows}.", input(0)?, input(1)?),
            (_, Op::Set { .. }) => format!("{title} stacks {} on {} and gives {rows}.", input(0)?, input(1)?),
            (_, Op::Explode { .. }) => format!("explode makes a row of each element: {rows} from {}.", input(0)?),
            _ => format!("{title} gives {rows}."),
        })
    }

    /// The columns that the step computes, with their values.
    fn made_columns(&self) -> impl Iterator<Item = (usize, &crate::value::Column)> {
        self.sides
            .last()
            .into_iter()
            .flat_map(|side| &side.columns)
            .filter(|(.., acts)| *acts)
            .map(|(at, values, _)| (*at, values))
    }

    pub(in crate::explain::walk) fn explain_line(&self, line: usize) -> Result<Explanation> {
        let (plan, lineage, output) = (&self.plan, &self.lineage, self.outputs[line] as usize);
        let outputs = (self.outputs[line] != NO_ROW).then_some(output).into_iter().collect_vec();
        let what_becomes = |side: usize, outputs: &[usize]| match self.sides[side].row(line) {
            Some(row) => lineage.what_becomes(plan, side, row, outputs),
            None => Ok(None),
        };
        let (words, lines): (Option<String>, Vec<String>) = match (&self.shape, &plan.op) {
            (Shape::Plain, Op::Project(exprs)) => {
                let below = lineage.origin(plan, 0, output)?.unwrap_or(output);
                let (mut notes, mut equations) = (Vec::new(), Vec::new());
                for (at, values) in self.made_columns().take(MOST_EQUATIONS) {
                    let work = lineage.work(&plan.inputs[0], &exprs[at], below, &values.get(output), false);
                    let name =
                        Some(self.title(&self.sides[0], at)).filter(|name| crate::language::lexer::is_identifier(name));
                    equations.push(work.equation(&name.unwrap_or_default()));
                    notes.extend(work.notes);
                }
                (Some(notes.join(" ")), equations)
            }
            (Shape::Fold(_), Op::Aggregate { keys, .. }) => {
                let calls = self.made_columns().filter(|(at, _)| *at >= keys.len()).take(MOST_EQUATIONS);
                let equation = |(at, _)| {
                    Ok(format!(
                        "{}: {}",
                        self.title(&self.sides[1], at),
                        crate::explain::lineage::without_common_day(&lineage.group_arithmetic(plan, at, output)?)
                    ))
                };
                (what_becomes(0, &outputs)?, calls.map(equation).collect::<Result<_>>()?)
            }
            (Shape::Sieve | Shape::Fold(_), _) => (None, what_becomes(0, &outputs)?.into_iter().collect()),
            (Shape::Pairs, _) if self.sides.iter().all(|side| side.row(line).is_some()) => {
                let pairs = self.company(line).map(|line| self.outputs[line] as usize).collect_vec();
                (what_becomes(0, &pairs)?.filter(|_| pairs.len() > 1), vec![lineage.pairing(plan, output)?])
            }
            (Shape::Pairs, _) => {
                (None, what_becomes(0, &outputs)?.or(what_becomes(1, &outputs)?).into_iter().collect())
            }
            (Shape::Made, _) => {
                (None, self.made_from(line).map(|from| format!("This row comes from {from}.")).into_iter().collect())
            }
            (Shape::Plain, _) => (None, Vec::new()),
        };
        Ok(Explanation { arithmetic: lines.join("\n"), ..Explanation::words(words.unwrap_or_default()) })
    }
}
