//! What the learner has done, and when each concept is due again. docs/learning.md describes the file.

pub(crate) mod interview;
pub(crate) mod plan;
pub(crate) mod review;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Document;
use super::grader::Verdict;
use crate::diagnostic::Form;
use crate::io::data_folder::{Saved, Versioned};

pub(crate) const DAY: i64 = 24 * 60 * 60;
/// The days until a concept is due, by how often in a row it has been known when due.
const WAITS: [i64; 7] = [0, 1, 3, 7, 14, 30, 60];
pub(crate) const FULL_STRENGTH: usize = WAITS.len() - 1;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Progress {
    /// None until the learner has chosen.
    pub language: Option<Form>,
    /// The day of the interview for which there is a plan, in days since 1970.
    pub interview: Option<i64>,
    pub bookmark: Option<Bookmark>,
    /// The ids of the lessons that are done.
    pub finished: BTreeSet<String>,
    /// By the exercise's key, as in `lesson/ties/1` or `drill/kiln-average/1`.
    pub exercises: BTreeMap<String, Work>,
    /// By the id of the lesson that teaches each.
    pub concepts: BTreeMap<String, Concept>,
    /// How often each was made.
    pub mistakes: BTreeMap<String, usize>,
}

/// Where the learner stopped.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Bookmark {
    pub lesson: String,
    pub page: usize,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Work {
    /// The answer as it was left, in each form.
    pub drafts: BTreeMap<Form, String>,
    /// When it last passed, in seconds since 1970. 0 if that is not known.
    pub passed_at: i64,
    /// It has passed at some time.
    pub passed: bool,
    /// The first try failed, when it was last tried.
    pub missed: bool,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Concept {
    pub right: usize,
    pub wrong: usize,
    pub strength: usize,
    /// In seconds since 1970.
    pub due: i64,
}

impl Versioned for Progress {
    /// Version 1 lacks some fields and two of the forms, so it reads as it is.
    const VERSION: u64 = 2;
}

impl Progress {
    /// `pack` is None for the built-in one.
    pub(crate) fn open(home: Option<&Path>, pack: Option<&str>) -> Saved<Self> {
        let name = pack.map_or("progress.json".to_owned(), |pack| format!("progress-{pack}.json"));
        Saved::open(home.map(|home| home.join(name)))
    }

    pub(crate) fn work(&mut self, key: &str) -> &mut Work {
        self.exercises.entry(key.to_owned()).or_default()
    }

    pub(crate) fn drill(&self, drill: &Document) -> Option<&Work> {
        self.exercises.get(&drill.key(drill.exercise_pages().next()?))
    }

    pub(crate) fn has_passed(&self, key: &str) -> bool {
        self.exercises.get(key).is_some_and(|work| work.passed)
    }

    /// A right answer before the concept is due adds no strength, so that cramming does not put off a review.
    pub(crate) fn answered(&mut self, concept: &str, right: bool, now: i64) {
        let concept = self.concepts.entry(concept.to_owned()).or_default();
        let count = if right { &mut concept.right } else { &mut concept.wrong };
        *count = count.saturating_add(1);
        if !right || concept.due <= now {
            concept.strength = if right { concept.strength.saturating_add(1).min(FULL_STRENGTH) } else { 0 };
            concept.due = now + WAITS[concept.strength] * DAY;
        }
    }

    /// The weakest come first.
    pub(crate) fn due(&self, now: i64) -> Vec<&str> {
        let due = self.concepts.iter().filter(|(_, concept)| concept.due <= now);
        due.sorted_by_key(|(_, concept)| (concept.strength, concept.due)).map(|(id, _)| id.as_str()).collect()
    }
}

impl Document {
    /// What a verdict on the exercise on this page changes. Only one that `counts` moves a review.
    pub(crate) fn outcome(
        &self,
        page: usize,
        verdict: &Verdict,
        counts: bool,
        now: i64,
    ) -> impl Fn(&mut Progress) + use<> {
        let (key, passed, mistake) = (self.key(page), verdict.passed(), verdict.mistake().map(str::to_owned));
        let concepts = self.concepts();
        move |progress| {
            let work = progress.work(&key);
            work.passed |= passed;
            work.passed_at = if passed { now } else { work.passed_at };
            if counts {
                work.missed = !passed;
                concepts.iter().for_each(|concept| progress.answered(concept, passed, now));
                if let Some(mistake) = &mistake {
                    let count = progress.mistakes.entry(mistake.clone()).or_default();
                    *count = count.saturating_add(1);
                }
            }
        }
    }
}
