//! The workbench's work that typing must not wait for: running the text, and looking for pitfalls.

use super::editor::with_mend_key;
use super::job::{self, Job, NOTICEABLE};
use super::stepper::Stepper;
use super::workbench::Workbench;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::pitfalls::{self, Finding};

#[derive(Default)]
pub(crate) struct Background {
    run: Option<Job<Stepper>>,
    /// Of the query with this index.
    check: Option<(usize, Job<Vec<Finding>>)>,
}

impl Workbench {
    /// Cancels any earlier run.
    pub(super) fn start_run(&mut self, program: Span) {
        self.background = Background::default();
        let (mut session, place) = (self.session.clone(), self.stepper.as_ref().map(Stepper::place));
        let run = Job::start(move |cancel| {
            session.engine.cancel = cancel;
            Stepper::new(session.queries(&program)?, place)
        });
        self.background = Background { run: Some(run), check: None };
    }

    /// Takes the run's result if it is there. False if nothing was running.
    pub(super) fn look_at_run(&mut self) -> bool {
        let Some(run) = &self.background.run else { return false };
        match run.take() {
            None => return true,
            Some(Ok(mut stepper)) => {
                // From now on it works while the user waits, so it is the user who cancels it.
                stepper.queries.iter_mut().for_each(|query| query.engine.cancel = self.session.engine.cancel.clone());
                (self.stepper, self.mistake, self.findings) = (Some(stepper), None, None);
            }
            Some(Err(mistake)) => self.mistake = Some(with_mend_key(mistake, &self.source())),
        }
        self.background.run = None;
        true
    }

    pub(super) fn start_if_stale(&mut self) {
        if std::mem::take(&mut self.stale) {
            self.start_run(self.source());
        }
    }

    /// For a key that needs the result.
    pub(super) fn finish_run(&mut self) {
        self.start_if_stale();
        while self.look_at_run() {
            if self.session.engine.check_cancelled().is_err() {
                self.cancel_run();
            }
        }
    }

    /// False if nothing was running.
    pub(super) fn cancel_run(&mut self) -> bool {
        let was_running = self.background.run.take().is_some();
        if was_running {
            self.mistake = Some(Diagnostic::cancelled().help("the tables are intact. Press e to edit, or u to undo"));
        }
        was_running
    }

    /// False once those of the current query are known.
    pub(super) fn look_for_pitfalls(&mut self) -> bool {
        let Some(stepper) = &self.stepper else { return false };
        let index = stepper.steps[stepper.at].0;
        if self.findings.as_ref().is_some_and(|(checked, _)| *checked == index) {
            return false;
        }
        let (_, check) = self.background.check.take().filter(|(checking, _)| *checking == index).unwrap_or_else(|| {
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
            None => self.background.check = Some((index, check)),
        }
        true
    }

    /// For a key that needs them.
    pub(super) fn await_pitfalls(&mut self) -> Result<()> {
        while self.look_for_pitfalls() {
            self.session.engine.check_cancelled()?;
        }
        Ok(())
    }

    pub(super) fn progress(&self) -> Option<String> {
        let run = self.background.run.as_ref().map(|run| ("running", run.elapsed()));
        let check = self.background.check.as_ref().map(|(_, check)| ("checking", check.elapsed()));
        run.or(check).filter(|(_, elapsed)| *elapsed > NOTICEABLE).map(|(doing, elapsed)| job::progress(doing, elapsed))
    }
}
