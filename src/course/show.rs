//! A page as the learner sees it: in one language, with its queries run and its values filled in.

use std::sync::Arc;

use itertools::Itertools;

use super::pack::document::{Block, Document, Outcome, PageKind, Prose, Query, View, result_of};
use super::pack::markdown::placeholders;
use super::{Emphasis, Shown};
use crate::diagnostic::{Diagnostic, Language, Result, Span, plural};
use crate::explain::walk::{Picture, Stage, Walk};
use crate::value::print;

const PRINTED_ROWS: usize = 40;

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
                        Some(View::End | View::Groups) => Shown::table("", moment.query()?.table()?),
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
                let label = Shown::pieces("", [("NOTES", Emphasis::Strong)]);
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
