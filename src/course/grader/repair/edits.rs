//! Small edits of an answer. They need not be valid: what does not run is thrown away.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use super::text::{Run, Text};
use crate::diagnostic::Span;
use crate::language::lexer::is_identifier;
use crate::plan::{Attribute, Plan};

/// A slip is seldom repeated more often.
const MOST_REPEATS: usize = 4;

#[derive(Clone)]
pub(super) struct Edit {
    /// The id of the mistake that it mends.
    pub kind: String,
    /// Stretches of the text, and what takes their place. The first is where the fault is.
    pub changes: Vec<(Range<usize>, String)>,
}

impl Edit {
    /// Where the fault is in `text`. What is taken out of a list starts with the end of the line before.
    pub(super) fn place(&self, text: &str) -> usize {
        let range = &self.changes[0].0;
        range.start + text[range.clone()].find(|c: char| !c.is_whitespace() && c != ',').unwrap_or(0)
    }

    /// Where an offset into the edited text was before the edit.
    pub(super) fn before(&self, mut offset: usize) -> usize {
        for (range, new) in self.changes.iter().sorted_by_key(|(range, _)| range.start) {
            if offset > range.start {
                offset = (offset + range.len()).saturating_sub(new.len()).max(range.start);
            }
        }
        offset
    }
    pub(super) fn applied_to(&self, text: &str) -> String {
        let (mut text, mut limit) = (text.to_owned(), usize::MAX);
        for (range, new) in self.changes.iter().sorted_by_key(|(range, _)| Reverse((range.start, range.end))) {
            if range.end <= limit {
                text.replace_range(range.clone(), new);
                limit = range.start;
            }
        }
        text
    }
}

/// Gathers the edits of one text. They are tried in the order in which they come, so the likelier ones come first.
pub(super) struct Editor<'e> {
    pub text: &'e Text<'e>,
    /// The task's solutions, from which numbers, frames and conditions are borrowed.
    pub solutions: &'e [Text<'e>],
    /// Those of every step of the answer.
    pub columns: &'e [Attribute],
    pub edits: Vec<Edit>,
}

impl Editor<'_> {
    pub(super) fn replace(&mut self, kind: &str, run: Run, new: impl Into<String>) {
        let new = new.into();
        if !self.text.of(&run).eq_ignore_ascii_case(&new) {
            self.edits.push(Edit { kind: kind.to_owned(), changes: vec![(self.text.bytes(&run), new)] });
        }
    }

    /// Just after the token before `at`.
    pub(super) fn insert(&mut self, kind: &str, at: usize, new: impl Into<String>) {
        self.replace(kind, at..at, new);
    }

    /// Takes one of a list's `items` out, with its separator.
    pub(super) fn without(items: &[Run], at: usize) -> Run {
        match items.get(at + 1) {
            Some(next) => items[at].start..next.start,
            None => items[at.saturating_sub(1)].end..items[at].end,
        }
    }

    /// Each column's name, once.
    pub(super) fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).unique().collect()
    }

    /// Those that can be NULL.
    pub(super) fn nullable_names(&self) -> Vec<String> {
        self.columns.iter().filter(|column| column.nullable).map(|column| column.name.clone()).unique().collect()
    }

    /// What `find` finds in the solutions that are written in the same language.
    pub(super) fn borrowed(&self, find: impl Fn(&Text, usize) -> Vec<Run>) -> Vec<String> {
        let own = self.solutions.iter().filter(|text| text.language == self.text.language);
        let found = own.flat_map(|text| text.places().flat_map(|at| find(text, at)).map(|run| text.of(&run)));
        found.map(|text| text.split_whitespace().join(" ")).unique().collect()
    }
}

pub(super) fn edits(answer: &Span, plan: &Plan, solutions: &[Span]) -> Vec<Edit> {
    let nodes = plan.nodes();
    let columns = nodes.iter().flat_map(|node| node.columns.iter()).filter(|column| is_identifier(&column.name));
    let columns = columns.unique_by(|column| (&column.qualifier, &column.name)).cloned().collect_vec();
    let (texts, solutions) = (Text::all(answer), solutions.iter().flat_map(Text::all).collect_vec());
    let mut edits = Vec::new();
    for text in &texts {
        let mut editor = Editor { text, solutions: &solutions, columns: &columns, edits: Vec::new() };
        editor.swap_words();
        if text.is_python() {
            editor.edit_pyspark()
        } else {
            editor.edit_sql()
        }
        editor.edit_values();
        text.places().for_each(|at| editor.edit_window_call(at));
        edits.extend(editor.edits);
    }
    // Someone who makes a slip makes it everywhere.
    let likeness =
        |edit: &&Edit| (edit.kind.clone(), &answer.text()[edit.changes[0].0.clone()], edit.changes[0].1.clone());
    let alike = edits.iter().filter(|edit| edit.changes.len() == 1).into_group_map_by(likeness);
    let repeated = alike
        .into_iter()
        .sorted_by(|a, b| a.0.cmp(&b.0))
        .filter(|(_, alike)| (2..=MOST_REPEATS).contains(&alike.len()));
    let repeated = repeated.map(|((kind, ..), alike)| Edit {
        kind,
        changes: alike.iter().flat_map(|edit| edit.changes.clone()).collect(),
    });
    let repeated = repeated.collect_vec();
    // What is added can make up for a fault elsewhere.
    let lateness =
        |edit: &Edit| ["missing-condition", super::words::LAST_RESORT].iter().position(|kind| edit.kind == *kind);
    [edits, repeated].concat().into_iter().sorted_by_key(lateness).collect()
}
