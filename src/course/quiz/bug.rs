//! A query with one bug to find: one of a drill's wrong answers that a single edit repairs.

use std::sync::Arc;

use itertools::Itertools;

use crate::course::grader::{Grader, Verdict};
use crate::course::{Document, Task};
use crate::diagnostic::{Diagnostic, Form, Result, Span};

pub(crate) struct Bug {
    pub drill: Arc<Document>,
    pub page: usize,
    pub answer: Span,
    pub verdict: Verdict,
}

/// The same seed gives the same bug.
pub(crate) fn bug(drills: &[Arc<Document>], form: Form, seed: u64) -> Result<Bug> {
    let exercises =
        drills.iter().filter_map(|drill| Some((drill, drill.exercise_pages().next()?, drill.exercise()?.1)));
    let mut wrong = exercises
        .flat_map(|(drill, page, task)| task.wrong.iter().map(move |wrong| (drill, page, task, wrong)))
        .collect_vec();
    fastrand::Rng::with_seed(seed).shuffle(&mut wrong);
    let found = wrong.into_iter().find_map(|(drill, page, task, wrong)| {
        let (form, written) = (drill.form(form), wrong.query.written(drill.form(form)));
        let answer = match form == Form::PySpark && written.form() != form {
            true => in_pyspark(task, &written)?,
            false => Form::of(written.language, form.dialect()).source(written.text()),
        };
        Some(Bug { drill: drill.clone(), page, verdict: with_one_bug(task, &answer)?, answer })
    });
    found.ok_or_else(|| {
        Diagnostic::new(format!("no wrong answer here is one edit from a right one, in {form}"))
            .help("try another problem or form")
    })
}

fn with_one_bug(task: &Task, answer: &Span) -> Option<Verdict> {
    let verdict = Grader::new(task).ok()?.tutor(answer);
    let found = verdict.counterexample()?;
    (found.actual.is_ok() && found.repair.as_ref()?.places.len() == 1).then_some(verdict)
}

/// The translation without its imports and its tables, which an exercise has already. None if it leans on SQL.
fn in_pyspark(task: &Task, answer: &Span) -> Option<Span> {
    let events = task.session(&task.examples()).events(answer).ok()?;
    let program = crate::session::translate::program(&events, Form::PySpark).ok()?;
    let is_set_up =
        |paragraph: &&str| ["import ", "SparkSession", "createDataFrame"].iter().any(|word| paragraph.contains(word));
    let text = program.split("\n\n").filter(|paragraph| !is_set_up(paragraph)).join("\n");
    (!text.contains("F.expr(") && !text.contains("spark.sql(")).then(|| Form::PySpark.source(text.trim()))
}
