//! A page as the learner sees it: in one language, with its queries run and its values filled in.

use std::sync::Arc;

use itertools::Itertools;

use super::document::{Block, Document, Outcome, PageKind, Prose, Query, View, result_of};
use super::markdown::placeholders;
use crate::diagnostic::{Diagnostic, Language, Result, Span, plural};
use crate::value::{Table, print};
use crate::walk::picture::Picture;
use crate::walk::{Stage, Walk};

const PRINTED_ROWS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Emphasis {
    Plain,
    Strong,
    Code,
}

/// A part of a page. The terminal, plain text and Markdown each have one way to draw it.
#[derive(Clone)]
pub(crate) enum Shown {
    Heading(String),
    /// A paragraph or, with a marker, an item of a list.
    Prose {
        marker: String,
        pieces: Vec<(String, Emphasis)>,
    },
    /// A verdict: good or bad.
    Verdict(bool, String),
    Code(Span),
    Text(String),
    /// Side by side, where they fit.
    Tables(Vec<Listing>),
    Refusal(Diagnostic),
}

#[derive(Clone)]
pub(crate) struct Listing {
    pub caption: String,
    pub table: Table,
    /// The rows that differ from those of the table beside it.
    pub marked: Vec<usize>,
}

impl Listing {
    pub(crate) fn new(caption: impl Into<String>, table: Table) -> Self {
        Self { caption: caption.into(), table, marked: Vec::new() }
    }
}

impl Shown {
    /// A paragraph in which backticks mark code.
    pub(crate) fn words(text: &str) -> Self {
        Self::item("", text)
    }

    /// A paragraph of the user's own, in which nothing is markup.
    pub(crate) fn plain(text: &str) -> Self {
        Self::Prose { marker: String::new(), pieces: vec![(text.split_whitespace().join(" "), Emphasis::Plain)] }
    }

    pub(crate) fn item(marker: &str, text: &str) -> Self {
        let emphases = [Emphasis::Plain, Emphasis::Code].into_iter().cycle();
        Self::Prose { marker: marker.to_owned(), pieces: text.split('`').map(str::to_owned).zip(emphases).collect() }
    }

    pub(crate) fn is_item(&self) -> bool {
        matches!(self, Self::Prose { marker, .. } if !marker.is_empty())
    }

    pub(crate) fn table(caption: &str, table: Table) -> Self {
        Self::Tables(vec![Listing::new(caption, table)])
    }
}

impl Document {
    /// A block that fails shows its error, so that a fault in a pack costs only that block.
    pub(crate) fn show(&self, blocks: &[Block], language: Language) -> Vec<Shown> {
        let shown = |block| self.show_block(block, language).unwrap_or_else(|error| vec![Shown::Refusal(error)]);
        let join = |first, second| match (first, second) {
            (Shown::Tables(first), Shown::Tables(second)) => Ok(Shown::Tables([first, second].concat())),
            apart => Err(apart),
        };
        blocks.iter().flat_map(shown).coalesce(join).collect()
    }

    /// All pages, each with its answers, to be read without a terminal.
    pub(crate) fn whole(&self, language: Language) -> Result<Vec<Shown>> {
        let mut shown = vec![Shown::Heading(self.title.clone())];
        for page in &self.pages {
            shown.extend((self.pages.len() > 1).then(|| Shown::Heading(page.title.clone())));
            match &page.kind {
                PageKind::Read => shown.extend(self.show(&page.blocks, language)),
                PageKind::Predict(query, focus) => {
                    let question = self.question(page, query, focus, language)?;
                    let answer = Shown::plain(&format!("The answer: {}.", question.answer()));
                    let rows = question.rows.map(|(walk, stage)| picture(&walk, stage.max(Stage::Partition), None));
                    shown.extend(question.prompt.into_iter().chain(rows).chain([answer]).chain(question.why));
                }
                PageKind::Step(query, focus) => {
                    shown.extend(self.show(&page.blocks, language));
                    let moment = self.moment(query, focus, language)?;
                    shown.push(match focus.view {
                        Some(View::End) => Shown::table("", moment.query()?.table()?),
                        _ => picture(&moment.walk()?, focus.stage.unwrap_or(Stage::Frame), Some(moment.row)),
                    });
                }
                PageKind::Exercise(task) => {
                    shown.extend(self.statement(page, task, language));
                    shown.extend(task.hints.iter().flat_map(|hint| self.titled("Hint", hint, language)));
                    shown.extend([self.solution(page, task, language), self.follow_up(task, None, language)].concat());
                }
            }
            if !page.notes.is_empty() {
                let label =
                    Shown::Prose { marker: String::new(), pieces: vec![("NOTES".to_owned(), Emphasis::Strong)] };
                shown.extend([label].into_iter().chain(self.show(&page.notes, language)));
            }
        }
        Ok(shown)
    }

    /// Like [`Self::show`], without the queries' results and the paragraphs that quote them.
    pub(crate) fn pose(&self, blocks: &[Block], language: Language) -> Vec<Shown> {
        let mut hidden = false;
        let posed = blocks.iter().filter_map(|block| match block {
            Block::Query(query, outcome) => {
                hidden |= *outcome != Outcome::Nothing;
                Some(Block::Query(query.clone(), Outcome::Nothing))
            }
            Block::Prose(prose) if hidden && prose.pieces.iter().any(|(text, _)| text.contains("{{")) => None,
            _ => Some(block.clone()),
        });
        self.show(&posed.collect_vec(), language)
    }

    pub(super) fn show_block(&self, block: &Block, language: Language) -> Result<Vec<Shown>> {
        Ok(match block {
            Block::Prose(prose) => Vec::from_iter(self.prose(prose, language).map_err(|error| error.at(&prose.span))?),
            Block::Text(text) => vec![Shown::Text(text.clone())],
            Block::Table(name, span) => {
                let plan = self.session.table(name).map_err(|error| error.at(span))?;
                vec![Shown::table(name, self.session.prepare(plan).table()?)]
            }
            Block::Query(query, outcome) => {
                let result = || self.prepare(query, language)?.table();
                let under = match outcome {
                    Outcome::Nothing => None,
                    Outcome::Result => Some(Shown::table("", result()?)),
                    Outcome::Refusal => result().err().map(Shown::Refusal),
                };
                [Shown::Code(query.source(language))].into_iter().chain(under).collect()
            }
        })
    }

    fn prose(&self, prose: &Prose, language: Language) -> Result<Option<Shown>> {
        if prose.pieces[0].0.starts_with(language.pick("In PySpark", "In SQL")) {
            return Ok(None);
        }
        let mut pieces = prose.pieces.clone();
        for (text, _) in &mut pieces {
            for range in placeholders(text).collect_vec().into_iter().rev() {
                let query =
                    prose.query.as_ref().ok_or_else(|| Diagnostic::new("no query stands above this {{...}}"))?;
                let value = self.value(query, &text[range.clone()], language).map_err(|error| {
                    let fault = Diagnostic::new(format!("{{{{{}}}}}: {}", &text[range.clone()], error.message));
                    error.help.iter().fold(fault, Diagnostic::help)
                })?;
                text.replace_range(range.start - 2..range.end + 2, &value);
            }
        }
        Ok(Some(Shown::Prose { marker: prose.marker.clone(), pieces }))
    }

    /// `wanted` is `EXPRESSION` or `EXPRESSION where CONDITION`, on the result of `query`.
    fn value(&self, query: &Query, wanted: &str, language: Language) -> Result<String> {
        let mut session = self.session.clone();
        session.supply("result", Arc::new(self.prepare(query, language)?.table()?));
        let wanted = wanted.replace('\n', " ");
        let (expression, condition) =
            wanted.split_at(wanted.to_ascii_lowercase().find(" where ").unwrap_or(wanted.len()));
        let select = Span::source("", &format!("SELECT DISTINCT {expression} FROM result {condition}"), Language::Sql);
        let found = result_of(&mut session, &select)?.table()?;
        if found.height() != 1 {
            return Err(Diagnostic::new(format!("this finds {}", plural(found.height(), "value")))
                .help("give a condition that leaves one"));
        }
        Ok(print::cell(&found.column(0).get(0), &found.fields[0].ty))
    }
}

fn picture(walk: &Walk, stage: Stage, row: Option<usize>) -> Shown {
    let picture = Picture { row, revealed: row.is_some(), ..Picture::new(walk, stage) };
    Shown::Text(picture.sheet(0..walk.height().min(PRINTED_ROWS)).text())
}
