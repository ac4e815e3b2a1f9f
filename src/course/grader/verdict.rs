//! What the grader found, and how the learner is told.

use itertools::Itertools;

use super::mistakes;
use super::reason::Reason;
use super::repair::Repair;
use crate::course::{Document, Listing, Moment, Pack, Shelf, Shown, Task};
use crate::diagnostic::{Diagnostic, Form, Result, Span};
use crate::engine::window::Ties;
use crate::value::{Table, Value};

/// What fits beside the editor.
const EDIT_WIDTH: usize = 52;

pub(crate) enum Verdict {
    Passed {
        tables: usize,
    },
    /// It does not run on the example, or its columns cannot be the right ones.
    Refused(Diagnostic),
    /// The right rows, in an order that Spark does not promise.
    Unsorted,
    Failed(Box<Counterexample>),
}

/// Tables on which an answer fails, and from which no row can be taken.
pub(crate) struct Counterexample {
    pub tables: Vec<Table>,
    pub ties: Ties,
    pub expected: Table,
    pub actual: Result<Table>,
    /// The rows of `expected` and of `actual` that the other lacks.
    pub marked: [Vec<usize>; 2],
    /// With the ties in another order, the answer is right on these tables.
    pub by_luck: bool,
    pub right_on_example: bool,
    pub mistake: Option<String>,
    /// Which of the task's wrong answers it behaves like.
    pub wrong: Option<usize>,
    pub answer: Span,
    pub repair: Option<Repair>,
    pub reason: Option<Reason>,
}

/// How much a learner is told, who should still have to think.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Telling {
    Line,
    Reason,
    Repair,
}

impl Verdict {
    pub(crate) fn passed(&self) -> bool {
        matches!(self, Self::Passed { .. })
    }

    pub(crate) fn counterexample(&self) -> Option<&Counterexample> {
        if let Self::Failed(counterexample) = self { Some(counterexample) } else { None }
    }

    pub(crate) fn mistake(&self) -> Option<&str> {
        match self {
            Self::Unsorted => Some("no-final-order"),
            Self::Failed(found) => found.mistake.as_deref().or_else(|| Some(&found.repair.as_ref()?.kind)),
            _ => None,
        }
    }

    /// Where the answer is at fault.
    pub(crate) fn place(&self) -> Option<&Span> {
        match self {
            Self::Refused(refusal) => Some(&refusal.span).filter(|span| span.is_typed()),
            _ => self.counterexample()?.repair.as_ref()?.places.first(),
        }
    }

    /// The id of the lesson that teaches the mistake.
    pub(crate) fn lesson(&self) -> Option<&'static str> {
        Some(mistakes::find(self.mistake()?)?.lesson)
    }

    pub(crate) fn show(
        &self,
        pack: &Pack,
        document: &Document,
        task: &Task,
        form: Form,
        telling: Telling,
    ) -> Vec<Shown> {
        let headline = match self {
            Self::Passed { tables } if task.solution.is_none() => {
                format!("Right, on the example and on {} practice tables. Marking uses others.", tables - 1)
            }
            Self::Passed { tables } => format!("Right, on the example and on {} hidden tables.", tables - 1),
            Self::Refused(refusal) => return vec![Shown::Refusal(refusal.clone())],
            Self::Unsorted => "The rows are right, but their order is unspecified.".to_owned(),
            Self::Failed(found) => found.headline(form) + &found.whereabouts(),
        };
        let mut shown = vec![Shown::Verdict(self.passed(), headline)];
        let found = self.counterexample();
        let explained = found.and_then(|found| found.wrong).map(|at| &task.wrong[at].words);
        let usual = found.map_or(self.mistake(), |found| found.mistake.as_deref()).and_then(mistakes::find);
        let foreseen = match explained.filter(|words| !words.is_empty()) {
            Some(words) => document.show(words, form),
            None => Vec::from_iter(usual.map(|mistake| Shown::words(mistake.words))),
        };
        // Without a line to think about, there is nothing to keep back.
        let is_due =
            |found: &&Counterexample| telling >= Telling::Reason || (found.repair.is_none() && foreseen.is_empty());
        let reason =
            found.filter(is_due).and_then(|found| found.reason.as_ref()).map(|reason| Shown::plain(&reason.words));
        shown.extend(foreseen.into_iter().chain(reason));
        shown.extend(found.filter(|_| telling == Telling::Repair).and_then(Counterexample::edit).map(Shown::Text));
        shown.extend(self.counterexample().into_iter().flat_map(|found| found.show(task)));
        let lesson = self.lesson().filter(|lesson| *lesson != document.id);
        if let Some(lesson) = lesson.and_then(|lesson| pack.find(Shelf::Course, lesson).ok()) {
            shown.push(Shown::words(&format!("See the lesson \"{}\" (`{}`).", lesson.title, lesson.id)));
        }
        shown
    }
}

impl Counterexample {
    /// A usual mistake is one edit of the solution, even where the answer's own text needs more.
    pub(super) fn is_one_edit_away(&self) -> bool {
        self.repair.as_ref().is_some_and(|repair| repair.places.len() == 1)
            || self.mistake.as_deref().and_then(mistakes::find).is_some()
    }

    fn headline(&self, form: Form) -> String {
        match (&self.actual, self.by_luck, self.right_on_example) {
            (Err(_), ..) => "It runs on the example, but stops with an error on these rows.".to_owned(),
            (_, true, _) => {
                format!("Right only by luck: {} may meet these rows in another order, as here.", form.dialect())
            }
            (_, _, true) => "Right on the example, but not on these rows.".to_owned(),
            _ => "Not right yet. These few rows show it.".to_owned(),
        }
    }

    fn whereabouts(&self) -> String {
        let places = self.repair.iter().flat_map(|repair| &repair.places).map(Span::place).unique().join(" and ");
        if places.is_empty() { places } else { format!(" Look at {places}.") }
    }

    /// What the learner can be told after `told`.
    pub(crate) fn more(&self, told: Telling) -> Option<Telling> {
        self.repair.as_ref()?;
        match told {
            Telling::Line if self.reason.is_some() => Some(Telling::Reason),
            Telling::Line | Telling::Reason => Some(Telling::Repair),
            Telling::Repair => None,
        }
    }

    fn edit(&self) -> Option<String> {
        Some(edit(&self.answer, &self.repair.as_ref()?.mended))
    }

    pub(crate) fn show(&self, task: &Task) -> Vec<Shown> {
        let input = task.data.iter().zip(&self.tables).map(|(rules, table)| Listing::new(&rules.name, table.clone()));
        let mut results = vec![Listing::new("expected", self.expected.clone()).marking(self.marked[0].clone())];
        results.extend(self.actual.clone().map(|actual| Listing::new("yours", actual).marking(self.marked[1].clone())));
        let error = self.actual.clone().err().map(Shown::Refusal);
        [Shown::Tables(input.collect()), Shown::Tables(results)].into_iter().chain(error).collect()
    }

    /// The answer on these tables, for the stepper: at the fault, or else at the row that is most like the first wrong one.
    pub(crate) fn moment(&self, task: &Task) -> Moment {
        let place = self.reason.as_ref().and_then(|reason| reason.place);
        let moment = Moment { ties: self.ties, place, ..Moment::new(task.session(&self.tables), self.answer.clone()) };
        let sides = self.actual.iter().zip([&self.marked[1]]).chain([(&self.expected, &self.marked[0])]);
        let wrong = sides.filter_map(|(table, marked)| table.rows().nth(*marked.first()?)).next().unwrap_or_default();
        let likeness = |row: Vec<Value>| row.iter().filter(|value| wrong.contains(value)).count();
        let row = moment.walk().ok().and_then(|walk| walk.input.table().rows().map(likeness).position_max());
        Moment { row: row.unwrap_or(0), ..moment }
    }
}

/// The lines that a repair takes out and puts in.
pub(crate) fn edit(answer: &Span, mended: &Span) -> String {
    let [old, new] = [answer, mended].map(|text| text.text().lines().collect_vec());
    let changes = similar::utils::diff_slices(similar::Algorithm::Myers, &old, &new);
    let changed = changes.into_iter().filter(|(tag, _)| *tag != similar::ChangeTag::Equal);
    let lines = changed.flat_map(|(tag, lines)| {
        lines.iter().filter(|line| !line.trim().is_empty()).map(move |line| format!("{tag} {}", line.trim()))
    });
    lines.map(|line| textwrap::fill(&line, textwrap::Options::new(EDIT_WIDTH).subsequent_indent("    "))).join("\n")
}
