//! What to do about a concept that is due, and the page of strengths.

use std::sync::Arc;

use itertools::Itertools;

use super::{DAY, FULL_STRENGTH, Progress};
use crate::course::grader::mistakes;
use crate::course::quiz::quick;
use crate::course::{Document, Pack, Shelf, Shown};
use crate::diagnostic::plural;
use crate::explain::walk::sheet::shortened;
use crate::value::show::pad;

/// For so long after an exercise has passed, its answer is only remembered.
const REST: i64 = DAY / 2;

#[derive(Clone)]
pub(crate) enum Practice {
    /// A quick question, on a concept or on any.
    Quick(Option<String>),
    /// The exercise on this page.
    Exercise(Arc<Document>, usize),
}

/// One thing for each concept that is due: the exercise that was missed, or else a quick question, or else the
/// concept's drill that has not been passed yet.
pub(crate) fn due(pack: &Pack, progress: &Progress, now: i64) -> Vec<Practice> {
    let documents = pack.shelf(Shelf::Drills).iter().chain(pack.shelf(Shelf::Course));
    let exercises = documents.flat_map(|document| document.exercise_pages().map(move |page| (document, page)));
    let exercises = exercises.filter(|(document, page)| {
        progress
            .exercises
            .get(&document.key(*page))
            .is_none_or(|work| !work.passed || now.saturating_sub(work.passed_at) >= REST)
    });
    let practice = |concept: &str| {
        let own = exercises.clone().filter(|(document, _)| document.concepts().iter().any(|own| own == concept));
        let work = |(document, page): &(&Arc<Document>, usize)| {
            progress.exercises.get(&document.key(*page)).map_or((false, false), |work| (work.missed, work.passed))
        };
        match own.min_by_key(|exercise| (!work(exercise).0, work(exercise).1)) {
            Some(exercise) if work(&exercise).0 || !quick::covers(concept, progress.language.unwrap_or_default()) => {
                Some(Practice::Exercise(exercise.0.clone(), exercise.1))
            }
            _ => quick::covers(concept, progress.language.unwrap_or_default())
                .then(|| Practice::Quick(Some(concept.to_owned()))),
        }
    };
    let name = |practice: &Practice| match practice {
        Practice::Quick(concept) => concept.clone(),
        Practice::Exercise(document, page) => Some(document.key(*page)),
    };
    progress.due(now).into_iter().filter_map(practice).unique_by(name).collect()
}

/// Such as `now` or `in 3 days`.
pub(crate) fn when(due: i64, now: i64) -> String {
    let hours = due.saturating_sub(now).max(0).unsigned_abs().div_ceil(DAY as u64 / 24) as usize;
    match hours {
        0 => "now".to_owned(),
        1..24 => format!("in {}", plural(hours, "hour")),
        _ => format!("in {}", plural(hours.div_ceil(24), "day")),
    }
}

pub(crate) fn strengths(pack: &Pack, progress: &Progress, now: i64) -> Vec<Shown> {
    const TITLE: usize = 36;
    let mut shown = vec![Shown::Heading("Strength by concept".to_owned())];
    if progress.concepts.is_empty() {
        shown.push(Shown::words("Nothing yet. Each exercise, problem and quick question that you answer shows here."));
        return shown;
    }
    let weakest_first = progress.concepts.iter().sorted_by_key(|(_, concept)| (concept.strength, concept.due));
    let lines = weakest_first.map(|(id, concept)| {
        let (title, strength) = (shortened(pack.concept_title(id), TITLE), concept.strength.min(FULL_STRENGTH));
        let bar = "█".repeat(strength) + &"·".repeat(FULL_STRENGTH - strength);
        let (right, wrong, due) = (concept.right, concept.wrong, when(concept.due, now));
        format!("{}  {bar}    {right:>5}  {wrong:>5}  {due}", pad(&title, TITLE, false))
    });
    let titles = format!("{}  strength  right  wrong  due", " ".repeat(TITLE));
    shown.push(Shown::Text([titles].into_iter().chain(lines).join("\n")));
    shown.push(Shown::words("A concept gains strength each time you know it when it is due. A miss starts it anew."));
    let repeated = progress.mistakes.iter().filter(|(_, count)| **count > 1);
    let repeated = repeated.sorted_by_key(|(_, count)| std::cmp::Reverse(**count)).map(|(id, count)| {
        Shown::item("- ", &format!("`{id}`, {count} times. {}", mistakes::find(id).map_or("", |mistake| mistake.words)))
    });
    shown.push(Shown::Heading("Mistakes that you repeat".to_owned()));
    shown.extend(repeated.pad_using(1, |_| Shown::words("None so far.")));
    shown
}
