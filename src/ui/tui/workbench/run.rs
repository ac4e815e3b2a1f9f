//! Runs the workbench's text and looks for its pitfalls, in the background: typing never waits for either.

use std::sync::atomic::Ordering;

use itertools::Itertools;

use super::stepper::Stepper;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::explain::pitfalls::{self, Finding};
use crate::io::import::problem::Comparison;
use crate::session::Session;
use crate::ui::tui::shell::job::{self, NOTICEABLE};
use crate::ui::tui::shell::{Cancel, Job};
use crate::ui::tui::widgets::editor::with_mend_key;
use crate::value::Table;

type Outcome = (Stepper, Vec<String>, Option<(Table, Comparison)>);

#[derive(Default)]
pub(super) struct Run {
    /// The last picture that worked. It stays while the text has a mistake.
    pub stepper: Option<Stepper>,
    pub mistake: Option<Diagnostic>,
    /// In a lesson, the only pitfalls to show.
    pub subjects: Option<Vec<String>>,
    /// With a problem: the last result, and how it differs from what is expected.
    pub judged: Option<(Table, Comparison)>,
    /// What the last run said beside its tables, and whether the user has yet to see that.
    notes: (Vec<String>, bool),
    /// The pitfalls of the query with this index.
    findings: Option<(usize, Vec<Finding>)>,
    running: Option<(Span, Job<Outcome>)>,
    checking: Option<(usize, Job<Vec<Finding>>)>,
    /// Set when the user stops waiting.
    cancel: Cancel,
}

impl Run {
    /// Cancels any earlier run.
    pub(super) fn start(&mut self, session: &Session, program: Span) {
        (self.running, self.checking, self.cancel) = (None, None, session.engine.cancel.clone());
        let (mut session, text, bookmark) =
            (session.clone(), program.clone(), self.stepper.as_ref().map(Stepper::place));
        let job = Job::start(move |cancel| {
            session.engine.cancel = cancel;
            let before = session.clone();
            let outcome = session.queries_and_notes(&text).and_then(|(queries, notes)| {
                let judged = queries.last().map(|query| session.judge(query)).transpose()?.flatten();
                Ok((Stepper::new(queries, bookmark)?, notes, judged))
            });
            outcome.map_err(|error| match before.runs_in(&text, &error) {
                Some(other) => error.note(format!("this runs in {other}: F3 switches to it")),
                None => error,
            })
        });
        self.running = Some((program, job));
    }

    /// Takes the result if it is there. False if nothing was running.
    pub(super) fn poll(&mut self) -> bool {
        let Some((program, job)) = &self.running else { return false };
        match job.take() {
            None => return true,
            Some(Ok((mut stepper, notes, judged))) => {
                if notes != self.notes.0 {
                    self.notes = (notes, true);
                }
                self.judged = judged;
                // From now on it works while the user waits, so it is the user who cancels it.
                stepper.queries.iter_mut().for_each(|query| query.engine.cancel = self.cancel.clone());
                stepper.retrace();
                (self.stepper, self.mistake, self.findings) = (Some(stepper), None, None);
            }
            Some(Err(mistake)) => self.mistake = Some(with_mend_key(mistake, program)),
        }
        self.running = None;
        true
    }

    /// The notes, once. Those on samples come first, since they change what the answer means.
    pub(super) fn news(&mut self) -> Option<String> {
        let notes = self.notes.0.iter().rev().take(3).map(|note| format!("Note: {note}.")).join(" ");
        Some(notes).filter(|notes| std::mem::take(&mut self.notes.1) && !notes.is_empty())
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    pub(super) fn wait(&mut self) {
        while self.poll() {
            if self.is_cancelled() {
                self.stop();
            }
        }
    }

    /// False if nothing was running.
    pub(super) fn stop(&mut self) -> bool {
        let was_running = self.running.take().is_some();
        if was_running {
            self.mistake = Some(Diagnostic::cancelled().help("the tables are intact. Press e to edit, or u to undo"));
        }
        was_running
    }

    /// False once those of the current query are known.
    pub(super) fn poll_pitfalls(&mut self) -> bool {
        let Some(stepper) = &self.stepper else { return false };
        let index = stepper.steps[stepper.at].0;
        if self.findings.as_ref().is_some_and(|(checked, _)| *checked == index) {
            return false;
        }
        let (_, check) = self.checking.take().filter(|(checking, _)| *checking == index).unwrap_or_else(|| {
            let mut query = stepper.query().clone();
            let check = Job::start(move |cancel| {
                query.engine.cancel = cancel;
                pitfalls::check(&query.plan, &query.engine)
            });
            (index, check)
        });
        match check.take() {
            // A query that fails has no pitfalls to show; the step at which it fails shows the error.
            Some(findings) => self.findings = Some((index, findings.unwrap_or_default())),
            None => self.checking = Some((index, check)),
        }
        true
    }

    pub(super) fn wait_for_pitfalls(&mut self) -> Result<()> {
        while self.poll_pitfalls() {
            if self.is_cancelled() {
                return Err(Diagnostic::cancelled());
            }
        }
        Ok(())
    }

    /// The pitfalls of the current query, those of the current window first.
    pub(super) fn findings(&self) -> Vec<&Finding> {
        let Some(stepper) = self.stepper.as_ref().filter(|_| self.mistake.is_none()) else { return Vec::new() };
        let checked = self.findings.iter().filter(|(query, _)| *query == stepper.steps[stepper.at].0);
        let mut findings: Vec<&Finding> = checked.flat_map(|(_, findings)| findings).collect();
        findings
            .retain(|finding| self.subjects.as_ref().is_none_or(|subjects| subjects.iter().any(|id| id == finding.id)));
        findings.sort_by_key(|finding| stepper.walk().is_none_or(|walk| walk.call.output.id != finding.window));
        findings
    }

    pub(super) fn progress(&self) -> Option<String> {
        let run = self.running.as_ref().map(|(_, job)| ("running", job.elapsed()));
        let check = self.checking.as_ref().map(|(_, job)| ("checking", job.elapsed()));
        run.or(check).filter(|(_, elapsed)| *elapsed > NOTICEABLE).map(|(doing, elapsed)| job::progress(doing, elapsed))
    }
}
