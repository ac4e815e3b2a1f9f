//! Searches small edits of the learner's own text for one that passes. Such a repair is a reason that is known to be true.
//!
//! Each edit first meets a few tables on which the answer fails. The few edits that come closest there are edited again.

mod edits;
mod pyspark;
mod sql;
mod text;
mod windows;
mod words;

use std::cmp::Reverse;

use edits::Edit;
use itertools::Itertools;

use super::program::Program;
use super::{Answer, Case, Grader, ROW_ORDERS, RowOrder};
use crate::diagnostic::Span;
use crate::parallel;

/// A count and not a time, so that an answer gets the same reason on any machine.
const MOST_TRIALS: usize = 2_400;
/// A longer answer takes longer to try, so all trials together have at most so many characters.
const MOST_TEXT: usize = 700_000;
/// The edits are tried in batches, so that a likely one ends the search early.
const BATCH: usize = 64;
const PROBES: usize = 3;
const SECOND_ROUNDS: usize = 4;
const FINALISTS: usize = 24;
const FINAL_TABLES: usize = 24;

pub(crate) struct Repair {
    /// The id of the mistake that its first edit mends.
    pub kind: String,
    /// Where each edit is, in the answer.
    pub places: Vec<Span>,
    pub mended: Span,
}

struct Search<'s> {
    grader: &'s Grader<'s>,
    probes: Vec<(&'s Case, RowOrder)>,
    solutions: Vec<Span>,
    trials: usize,
}

/// How many of the probes an answer has right, and then how many of their cells.
type Closeness = (usize, isize);

/// An edit that runs, and how close it comes.
struct Trial {
    edit: Edit,
    answer: Answer,
    closeness: Closeness,
    fits: bool,
}

impl Grader<'_> {
    pub(super) fn repair(&self, answer: &Answer, telling: (&Case, RowOrder)) -> Option<(Repair, Answer)> {
        let failing = |answer: &Answer, count: usize| {
            self.cases
                .iter()
                .filter_map(|case| Some((case, self.failing_order(answer, case)?)))
                .take(count)
                .collect_vec()
        };
        let (source, form) = (&answer.program.source, answer.program.source.form());
        let mut search = Search {
            grader: self,
            probes: [telling].into_iter().chain(failing(answer, PROBES)).collect(),
            solutions: self.task.solutions().map(|solution| solution.written(form)).collect(),
            trials: MOST_TRIALS.min(MOST_TEXT / source.text().len().max(1)).max(8 * BATCH),
        };
        let place = |offset: usize| source.slice(offset..offset);
        let repair = |kind: String, places, answer: Answer| {
            (Repair { kind, places, mended: answer.program.source.clone() }, answer)
        };
        let closest = match search.round(answer) {
            Ok(trial) => {
                let places = vec![place(trial.edit.place(source.text()))];
                return Some(repair(trial.edit.kind, places, trial.answer));
            }
            Err(closest) => closest,
        };
        closest.into_iter().find_map(|first| {
            // The first tables may show only the mistake that is now mended.
            search.probes.truncate(1 + PROBES);
            search.probes.extend(failing(&first.answer, usize::from(first.fits)));
            let second = search.round(&first.answer).ok()?;
            let offsets = [
                first.edit.place(source.text()),
                first.edit.before(second.edit.place(first.answer.program.source.text())),
            ];
            Some(repair(first.edit.kind, offsets.map(place).into(), second.answer))
        })
    }
}

impl Search<'_> {
    /// The first edit that passes, or else those that come closer than `answer` does.
    fn round(&mut self, answer: &Answer) -> Result<Box<Trial>, Vec<Trial>> {
        let (grader, source) = (self.grader, &answer.program.source);
        let edits = edits::edits(source, &answer.program.query.plan, &self.solutions);
        let texts = edits.into_iter().map(|edit| (edit.applied_to(source.text()), edit));
        let texts = texts.unique_by(|(text, _)| text.clone()).take(self.trials).collect_vec();
        let (own, mut closer) = (self.closeness(answer).0, Vec::new());
        // Most edits change nothing on the smallest table that the answer fails on, and need meet no other.
        let failing = self.probes.iter().find(|(case, order)| !grader.agrees(answer, case, *order));
        let failing = failing.and_then(|(case, order)| Some((case, *order, answer.plain(case, *order)?)));
        let is_idle = |edited: &Answer| {
            failing.iter().any(|(case, order, own)| {
                edited.plain(case, *order).is_none_or(|plain| plain.same(own, grader.task.ordered))
            })
        };
        for batch in texts.chunks(BATCH).take_while(|_| answer.program.query.engine.check_cancelled().is_ok()) {
            self.trials -= batch.len();
            let trials = parallel::map_queries(batch, |(text, edit)| {
                let program = Program::stopped_by(grader.task, &source.form().source(text), &grader.cancel).ok()?;
                let edited =
                    Some(Answer { program, columns: answer.columns.clone() }).filter(|edited| !is_idle(edited))?;
                let (closeness, fits) = self.closeness(&edited);
                (fits || closeness > own).then(|| Trial { edit: edit.clone(), answer: edited, closeness, fits })
            });
            for trial in trials.into_iter().flatten() {
                if trial.fits && grader.passes(&trial.answer.program.source).unwrap_or(false) {
                    return Ok(Box::new(trial));
                }
                closer.push(trial);
            }
        }
        // Many edits suit a few tables by chance, so the best meet more. Of those in one place, only one is followed.
        let best = closer.into_iter().sorted_by_key(|trial| Reverse((trial.fits, trial.closeness))).take(FINALISTS);
        let (best, cases) = (best.collect_vec(), grader.cases.iter().take(FINAL_TABLES));
        let right = parallel::map_queries(&best, |trial| {
            cases.clone().filter(|case| grader.failing_order(&trial.answer, case).is_none()).count()
        });
        let closest = best.into_iter().zip(right).sorted_by_key(|(_, right)| Reverse(*right)).map(|(trial, _)| trial);
        Err(closest.unique_by(|trial| trial.edit.changes[0].0.start).take(SECOND_ROUNDS).collect())
    }

    /// With whether it is right on all probes and on the example.
    fn closeness(&self, answer: &Answer) -> (Closeness, bool) {
        let (mut tables, mut cells) = (0, 0);
        for (case, order) in &self.probes {
            let Some(plain) = answer.plain(case, *order) else { return ((0, isize::MIN), false) };
            cells += plain.likeness(&case.plain, self.grader.task.ordered);
            tables += usize::from(plain.same(&case.plain, self.grader.task.ordered));
        }
        (
            (tables, cells),
            tables == self.probes.len() && self.grader.agrees(answer, &self.grader.cases[0], ROW_ORDERS[0]),
        )
    }
}
