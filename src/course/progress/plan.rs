//! A short list for each day before an interview: the commonest patterns first, weighted by what the learner misses.

use std::sync::Arc;

use itertools::Itertools;

use super::{DAY, Progress};
use crate::course::{Document, Pack, Shelf};

pub(crate) const LONGEST: u32 = 30;
const PROBLEMS_A_DAY: usize = 4;
/// A pattern that the learner always misses weighs so many times more.
const WEIGHT_OF_MISSES: f64 = 4.0;

#[derive(Clone)]
pub(crate) enum Entry {
    /// On a concept that the learner misses more often than not.
    Lesson(Arc<Document>),
    Problem(Arc<Document>),
    Mock,
}

impl Progress {
    /// How many days are left to practise, today among them. None once the interview is past.
    pub(crate) fn days_left(&self, now: i64) -> Option<u32> {
        let days = self.interview?.saturating_sub(now.div_euclid(DAY));
        (days >= 0).then(|| days.clamp(1, LONGEST.into()) as u32)
    }

    /// From 0 for a concept that is always known, to nearly 1.
    fn miss_rate(&self, concept: &str) -> f64 {
        self.concepts.get(concept).map_or(0.0, |own| own.wrong as f64 / (own.wrong as f64 + own.right as f64 + 1.0))
    }

    /// What was solved today stays on today's list.
    fn solved_before_today(&self, drill: &Document, now: i64) -> bool {
        self.drill(drill).is_some_and(|work| work.passed && work.passed_at.div_euclid(DAY) < now.div_euclid(DAY))
    }
}

/// The first list is today's, and the last ends in a mock interview.
pub(crate) fn plan(pack: &Pack, progress: &Progress, days: u32, now: i64) -> Vec<Vec<Entry>> {
    let pattern = |drill: &Document| drill.about.patterns.first().cloned().unwrap_or_default();
    let drills = pack.shelf(Shelf::Drills);
    // A pack has the most problems on what is asked most.
    let sizes = drills.iter().counts_by(|drill| pattern(drill));
    let is_known = |drill: &&Arc<Document>| {
        progress.solved_before_today(drill, now) && progress.drill(drill).is_none_or(|work| !work.missed)
    };
    let (known, mut open): (Vec<_>, Vec<_>) = drills.iter().partition(is_known);
    let (mut practised, mut taught) = (known.into_iter().counts_by(|drill| pattern(drill)), Vec::new());
    let day = |number: u32| {
        let mut entries = Vec::new();
        for _ in 0..if number == days { PROBLEMS_A_DAY / 2 } else { PROBLEMS_A_DAY } {
            let weight = |drill: &Document| {
                let misses = drill.about.concepts.iter().map(|concept| progress.miss_rate(concept)).fold(0.0, f64::max);
                let done = practised.get(&pattern(drill)).copied().unwrap_or(0);
                sizes[&pattern(drill)] as f64 * (1.0 + WEIGHT_OF_MISSES * misses) / (1 + 2 * done) as f64
            };
            // The shelf has the easier ones first, and the first of equals is taken.
            let Some(at) = open.iter().position_min_by(|a, b| weight(b).total_cmp(&weight(a))) else { break };
            let drill = open.remove(at);
            *practised.entry(pattern(drill)).or_default() += 1;
            let weak = drill
                .about
                .concepts
                .iter()
                .find(|concept| progress.miss_rate(concept) > 0.5 && !taught.contains(concept));
            taught.extend(weak);
            entries.extend(weak.and_then(|concept| pack.find(Shelf::Course, concept).ok()).cloned().map(Entry::Lesson));
            entries.push(Entry::Problem(drill.clone()));
        }
        entries.extend((number == days).then_some(Entry::Mock));
        entries
    };
    (1..=days).map(day).collect()
}

/// The first is day 0.
pub(crate) fn day_name(day: usize) -> String {
    ["Today", "Tomorrow"].get(day).map_or_else(|| format!("In {day} days"), |name| (*name).to_owned())
}

impl Entry {
    pub(crate) fn title(&self) -> String {
        match self {
            Self::Lesson(lesson) => format!("Lesson: {}", lesson.title),
            Self::Problem(drill) => drill.title.clone(),
            Self::Mock => "A mock interview".to_owned(),
        }
    }

    /// What opens it.
    pub(crate) fn command(&self) -> String {
        match self {
            Self::Lesson(lesson) => format!("framewalk learn {}", lesson.id),
            Self::Problem(drill) => format!("framewalk drill {}", drill.id),
            Self::Mock => "framewalk drill mock".to_owned(),
        }
    }
}
