//! Answers as lines that fold and unfold.

use std::collections::HashSet;

use super::{Answer, Identity, Why};

/// A tree opens by itself until it has about so many lines.
const OPENED_LINES: usize = 150;

pub(crate) struct Tree {
    pub lines: Vec<TreeLine>,
}

pub(crate) struct TreeLine {
    pub answer: Answer,
    pub depth: usize,
    pub is_open: bool,
}

impl Tree {
    /// A line for each of `roots`, of which the one at `opened` is unfolded. What has been said once stays folded.
    pub(crate) fn new(roots: &[Why], opened: usize) -> Self {
        let mut tree = Self::of_lines(roots.iter().map(|why| (0, why.answer())).collect());
        tree.unfold(opened);
        tree
    }

    pub(super) fn of_lines(lines: Vec<(usize, Answer)>) -> Self {
        Self { lines: lines.into_iter().map(|(depth, answer)| TreeLine { answer, depth, is_open: false }).collect() }
    }

    /// Opens a line and those below it, as far as there is room.
    pub(crate) fn unfold(&mut self, at: usize) {
        self.unfold_within(at, &mut HashSet::new(), self.lines.len() + OPENED_LINES);
    }

    /// Gives the line after all that are below it.
    fn unfold_within(&mut self, at: usize, seen: &mut HashSet<Identity>, most: usize) -> usize {
        let Some(children) = self.lines.get(at).map(|line| line.answer.children.clone()) else { return at };
        self.open(at);
        children.iter().fold(at + 1, |next, child| {
            let is_new = child.identity().is_none_or(|identity| seen.insert(identity));
            let answer = &mut self.lines[next].answer;
            if !is_new && !answer.children.is_empty() && !answer.value.is_empty() {
                (answer.text, answer.is_notable) = (format!("{}, as above", answer.value), false);
            }
            if is_new && self.lines.len() < most { self.unfold_within(next, seen, most) } else { next + 1 }
        })
    }

    pub(crate) fn open(&mut self, at: usize) {
        let line = &mut self.lines[at];
        if !line.is_open && !line.answer.children.is_empty() {
            line.is_open = true;
            let child = |why: &Why| TreeLine { answer: why.answer(), depth: line.depth + 1, is_open: false };
            let children: Vec<_> = line.answer.children.iter().map(child).collect();
            self.lines.splice(at + 1..at + 1, children);
        }
    }

    pub(crate) fn close(&mut self, at: usize) {
        let depth = self.lines[at].depth;
        let below = self.lines[at + 1..].iter().take_while(|line| line.depth > depth).count();
        if std::mem::take(&mut self.lines[at].is_open) {
            self.lines.drain(at + 1..at + 1 + below);
        }
    }

    pub(crate) fn parent(&self, at: usize) -> Option<usize> {
        self.lines[..at].iter().rposition(|line| line.depth < self.lines[at].depth)
    }

    /// The strokes that lead to a line, such as `│ └ `.
    pub(crate) fn branches(&self, at: usize) -> String {
        let goes_on = |depth: usize| {
            self.lines[at + 1..].iter().find(|line| line.depth <= depth).is_some_and(|line| line.depth == depth)
        };
        let own = self.lines[at].depth;
        (1..=own)
            .map(|depth| [["  ", "│ "], ["└ ", "├ "]][usize::from(depth == own)][usize::from(goes_on(depth))])
            .collect()
    }
}
