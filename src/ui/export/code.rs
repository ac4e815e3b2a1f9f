//! A query's text as lines of coloured runs, with the clause that acts lit.

use std::ops::Range;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::{Span, printable};
use crate::ui::assist::highlight::{Class, classes};

#[derive(Clone, PartialEq)]
pub(crate) struct Run {
    pub text: String,
    pub class: Option<Class>,
    pub lit: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Code {
    pub lines: Vec<Vec<Run>>,
    /// The line to keep in sight.
    focus: usize,
}

impl Run {
    /// Its class in the style sheets.
    pub(crate) fn style(&self) -> &'static str {
        match self.class {
            Some(Class::Keyword) => "keyword",
            Some(Class::Function) => "function",
            Some(Class::Literal) => "literal",
            Some(Class::Comment) => "faint",
            None => "",
        }
    }
}

impl Code {
    /// The whole text in which `focus` stands.
    pub(crate) fn new(focus: &Span, lit: &[Range<usize>]) -> Self {
        let text = focus.whole_text().trim_end();
        let classes = classes(text, focus.language);
        let mut lines = vec![Vec::new()];
        for (at, c) in text.char_indices().filter(|(at, _)| !text[*at..].starts_with("\r\n")) {
            let class = classes.get(classes.partition_point(|(range, _)| range.end <= at));
            let run = Run {
                text: if c == '\t' { "    ".to_owned() } else { printable(c.encode_utf8(&mut [0; 4])) },
                class: class.filter(|(range, _)| range.contains(&at)).map(|(_, class)| *class),
                lit: lit.iter().any(|range| range.contains(&at)),
            };
            match lines.last_mut() {
                Some(line) if !matches!(c, '\n' | '\r') => append(line, run),
                _ => lines.push(Vec::new()),
            }
        }
        Self { lines, focus: focus.whole_text()[..focus.range().start].matches('\n').count() }
    }

    /// At most `count` lines. A `…` stands for those that are left out.
    pub(crate) fn excerpt(mut self, count: usize) -> Self {
        let top = self.focus.saturating_sub(count / 3).min(self.lines.len().saturating_sub(count));
        let more_below = top + count < self.lines.len();
        self.lines = self.lines.drain(..).skip(top).take(count).collect();
        let gap = vec![Run { text: "…".to_owned(), class: Some(Class::Comment), lit: false }];
        for (at, cut) in [(0, top > 0), (count - 1, more_below)] {
            if cut {
                self.lines[at] = gap.clone();
            }
        }
        Self { focus: self.focus - top, ..self }
    }

    /// With long lines broken to `width` cells, after a space where there is one.
    pub(crate) fn wrapped(&self, width: usize) -> Self {
        let (mut lines, mut focus) = (Vec::new(), 0);
        for (number, line) in self.lines.iter().enumerate() {
            focus = if number == self.focus { lines.len() } else { focus };
            let mut rest =
                line.iter().flat_map(|run| run.text.chars().map(|c| Run { text: c.into(), ..*run })).collect_vec();
            loop {
                let mut used = 0;
                let overflow = rest.iter().position(|run| {
                    used += run.text.width();
                    used > width
                });
                let end = overflow.map_or(rest.len(), |at| {
                    rest[..at].iter().rposition(|run| run.text == " ").map_or(at.max(1), |space| space + 1)
                });
                let line = lines.push_mut(Vec::new());
                rest.drain(..end).for_each(|run| append(line, run));
                if rest.is_empty() {
                    break;
                }
            }
        }
        Self { lines, focus }
    }
}

fn append(line: &mut Vec<Run>, run: Run) {
    match line.last_mut() {
        Some(last) if (last.class, last.lit) == (run.class, run.lit) => last.text += &run.text,
        _ => line.push(run),
    }
}
