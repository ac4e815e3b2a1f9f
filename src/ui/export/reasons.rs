//! The answers to "why this value?" for the cells of a page. Its script only unfolds them.

use std::collections::HashMap;

use crate::explain::lineage::{Answer, Identity, Why};

/// A cell beyond these cannot be clicked.
const MAX_REASONS: usize = 4_000;

#[derive(serde::Serialize)]
pub(crate) struct Reason {
    text: String,
    place: String,
    notable: bool,
    children: Vec<usize>,
    /// The slide that shows it, and the lines to light there.
    slide: Option<usize>,
    lines: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Reasons {
    pub all: Vec<Reason>,
    known: HashMap<(Identity, String), usize>,
}

/// Finds the slide and the lines of an answer.
pub(crate) type Locate<'a> = &'a dyn Fn(&Answer) -> Option<(usize, Vec<usize>)>;

impl Reasons {
    /// The index of the answer, with all that lies below it.
    pub(crate) fn add(&mut self, why: &Why, locate: Locate) -> Option<usize> {
        (self.all.len() < MAX_REASONS).then(|| self.add_whole(why, locate))
    }

    fn add_whole(&mut self, why: &Why, locate: Locate) -> usize {
        let key = why.identity().map(|identity| (identity, why.heading()));
        if let Some(known) = key.as_ref().and_then(|key| self.known.get(key)) {
            return *known;
        }
        let answer = why.answer();
        let children = answer.children.iter().filter_map(|child| self.add(child, locate)).collect();
        let (slide, lines) = locate(&answer).unzip();
        self.all.push(Reason {
            text: answer.line(),
            place: answer.place,
            notable: answer.is_notable,
            children,
            slide,
            lines: lines.unwrap_or_default(),
        });
        self.known.extend(key.map(|key| (key, self.all.len() - 1)));
        self.all.len() - 1
    }
}
