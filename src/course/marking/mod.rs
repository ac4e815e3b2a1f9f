//! Marks a class's homework.
//!
//! 1. `submissions` finds each student's file for each problem.
//! 2. Each is graded on the hidden tables, within a time limit. Whatever goes wrong with one is only its own note.
//! 3. `reports` makes the gradebook and the feedback, `mistakes` the class's summary, and `gradescope` that site's.

pub(crate) mod gradescope;
pub(crate) mod hand_in;
pub(crate) mod mistakes;
pub(crate) mod reports;
pub(crate) mod submissions;

use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use itertools::Itertools;
use submissions::Folder;

use super::grader::{Cancel, Grader, Marked, Verdict};
use super::pack::check;
use super::{Document, Pack, Task};
use crate::diagnostic::{Diagnostic, DialectName, Form, Result, Span, plural};
use crate::parallel;

pub(crate) struct Homework<'a> {
    pub pack: &'a Pack,
    pub problems: Vec<(&'a Document, &'a Task)>,
    /// For all SQL, whatever its first line says.
    pub dialect: Option<DialectName>,
    /// How long one submission may take.
    pub limit: Duration,
}

pub(crate) struct Student {
    pub name: String,
    /// One for each problem.
    pub marks: Vec<Mark>,
    /// About the files that answer no problem.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Mark {
    pub score: f64,
    /// What the student or the instructor should know, beside the verdict.
    pub notes: Vec<String>,
    /// None if there was nothing to judge.
    pub judged: Option<(Marked, Verdict)>,
}

impl Mark {
    fn unjudged(reason: String) -> Self {
        Self { notes: vec![reason], ..Self::default() }
    }
}

impl<'a> Homework<'a> {
    /// Refuses a problem whose own solution would not pass.
    pub(crate) fn new(
        pack: &'a Pack,
        drills: &'a [Arc<Document>],
        dialect: Option<DialectName>,
        limit: Duration,
    ) -> Result<Self> {
        let problems = drills.iter().filter_map(|drill| Some((&**drill, drill.exercise()?.1))).collect_vec();
        if problems.is_empty() {
            return Err(Diagnostic::new("this pack has no problem to mark").help("put each in its `drills` folder"));
        }
        let sound = |(_, task): &(&Document, &Task)| {
            task.own_solution().map_err(|error| error.help("mark with the pack that it was made from"))?;
            check::solutions_pass(task, &Grader::new(task)?)
        };
        parallel::map_queries(&problems, sound).into_iter().try_collect::<_, (), _>()?;
        Ok(Self { pack, problems, dialect, limit })
    }

    pub(crate) fn ids(&self) -> Vec<&str> {
        self.problems.iter().map(|(drill, _)| drill.id.as_str()).collect()
    }

    /// `done` is called once for each student and problem.
    pub(crate) fn mark(&self, folders: Vec<Folder>, done: &(dyn Fn() + Sync)) -> Vec<Student> {
        let work = folders.iter().flat_map(|folder| folder.files.iter().zip(&self.problems)).collect_vec();
        let marks = parallel::map_queries(&work, |(files, (_, task))| {
            let mut marks = files.iter().map(|path| self.mark_file(task, path)).collect_vec();
            let best = marks.iter().position_min_by(|a, b| b.score.total_cmp(&a.score));
            let mut mark = best.map_or_else(|| Mark::unjudged("missing".to_owned()), |at| marks.swap_remove(at));
            if let Some(best) = best.filter(|_| files.len() > 1) {
                let name = files[best].file_name().unwrap_or_default().display();
                mark.notes.push(format!("{} were handed in, and the best counts: {name}", plural(files.len(), "file")));
            }
            done();
            mark
        });
        let mut marks = marks.into_iter();
        let student = |Folder { name, notes, .. }| Student {
            name,
            notes,
            marks: marks.by_ref().take(self.problems.len()).collect(),
        };
        folders.into_iter().map(student).collect()
    }

    fn mark_file(&self, task: &Task, path: &Path) -> Mark {
        let mut session = task.session(&task.examples());
        match self.dialect {
            Some(dialect) => session.force_dialect(dialect),
            None => session
                .choose_dialect(task.solution.as_ref().map(|own| own.written(Form::Sql).dialect).unwrap_or_default()),
        }
        let source = match submissions::read(path) {
            Ok(text) => session.source(&path.file_name().unwrap_or_default().to_string_lossy(), &text),
            Err(reason) => return Mark::unjudged(reason),
        };
        let (cancel, (finished, waiting)) = (Cancel::default(), mpsc::channel::<()>());
        let mark = std::thread::scope(|scope| {
            let cancel = &cancel;
            scope.spawn(move || {
                cancel
                    .store(waiting.recv_timeout(self.limit) == Err(mpsc::RecvTimeoutError::Timeout), Ordering::Relaxed)
            });
            let mark = Grader::new(task).map(|grader| self.judge(task, &grader.stopped_by(cancel), &source));
            drop(finished);
            mark
        });
        match mark {
            _ if cancel.load(Ordering::Relaxed) => {
                Mark::unjudged(format!("stopped after {}", plural(self.limit.as_secs() as usize, "second")))
            }
            mark => mark.unwrap_or_else(|fault| Mark::unjudged(fault.message.clone())),
        }
    }

    fn judge(&self, task: &Task, grader: &Grader, source: &Span) -> Mark {
        let (marked, verdict) =
            if self.dialect.is_none() { grader.in_any_dialect(source) } else { grader.submitted(source) };
        let dialect = marked.source.dialect;
        let notes = Vec::from_iter((dialect != source.dialect).then(|| format!("read as the SQL of {dialect}")));
        Mark { score: task.terms.score(&verdict), notes, judged: Some((marked, verdict)) }
    }
}
