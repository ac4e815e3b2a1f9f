//! A page as the learner sees it: in one language, with its queries run and its values filled in.

use std::sync::Arc;

use itertools::Itertools;

use super::pack::document::{Block, Document, Outcome, PageKind, Prose, View, result_of};
use super::pack::markdown::placeholders;
use super::{Emphasis, Listing, Query, Shown};
use crate::diagnostic::{Diagnostic, DialectName, Form, Language, Result, plural};
use crate::explain::walk::{Picture, Stage, Walk};
use crate::value::print;

const PRINTED_ROWS: usize = 40;

impl Document {
    /// A block that fails shows its error, so that a fault in a pack costs only that block.
    pub(crate) fn show(&self, blocks: &[Block], form: Form) -> Vec<Shown> {
        let shown = |block| self.show_block(block, form).unwrap_or_else(|error| vec![Shown::Refusal(error)]);
        let mut all = Vec::new();
        for part in blocks.iter().flat_map(shown) {
            match (all.last_mut(), part) {
                (Some(Shown::Tables(before)), Shown::Tables(more)) => before.extend(more),
                (_, part) => all.push(part),
            }
        }
        all
    }

    /// All pages, each with its answers, to be read without a terminal.
    pub(crate) fn whole(&self, form: Form) -> Result<Vec<Shown>> {
        let mut shown = vec![Shown::Heading(self.marked_title())];
        for page in &self.pages {
            shown.extend((self.pages.len() > 1).then(|| Shown::Heading(page.title.clone())));
            match &page.kind {
                PageKind::Read => shown.extend([self.show(&page.blocks, form), self.show(&page.why, form)].concat()),
                PageKind::Predict(query, focus) => {
                    let question = self.question(page, query, focus, form)?;
                    let answer = Shown::plain(&format!("The answer: {}.", question.answer()));
                    let rows = question.rows.map(|(walk, stage)| picture(&walk, stage.max(Stage::Partition), None));
                    shown.extend(question.prompt.into_iter().chain(rows).chain([answer]).chain(question.why));
                }
                PageKind::Step(query, focus) => {
                    shown.extend(self.show(&page.blocks, form));
                    let moment = self.moment(query, focus, form)?;
                    shown.push(match focus.view {
                        Some(View::End | View::Groups) => Shown::table("", moment.query()?.table()?),
                        _ => picture(&moment.walk()?, focus.stage.unwrap_or(Stage::Frame), Some(moment.row)),
                    });
                }
                PageKind::Exercise(task) => {
                    shown.extend(self.statement(page, task, form));
                    shown.extend(task.hints.iter().flat_map(|hint| self.titled("Hint", hint, form)));
                    shown.extend([self.solution(page, task, form), self.follow_up(task, None, form)].concat());
                }
            }
            if !page.notes.is_empty() {
                let label = Shown::pieces("", [("NOTES", Emphasis::Strong)]);
                shown.extend([label].into_iter().chain(self.show(&page.notes, form)));
            }
        }
        Ok(shown)
    }

    /// Like [`Self::show`], without the queries' results and the paragraphs that quote them.
    pub(crate) fn pose(&self, blocks: &[Block], form: Form) -> Vec<Shown> {
        let mut hidden = false;
        let posed = blocks.iter().filter_map(|block| match block {
            Block::Query(query, outcome) => {
                hidden |= *outcome != Outcome::Nothing;
                Some(Block::Query(query.clone(), Outcome::Nothing))
            }
            Block::Prose(prose) if hidden && prose.pieces.iter().any(|(text, _)| text.contains("{{")) => None,
            _ => Some(block.clone()),
        });
        self.show(&posed.collect_vec(), form)
    }

    pub(super) fn show_block(&self, block: &Block, form: Form) -> Result<Vec<Shown>> {
        Ok(match block {
            Block::Prose(prose) => Vec::from_iter(self.prose(prose, form).map_err(|error| error.at(&prose.span))?),
            Block::Text(text) => vec![Shown::Text(text.clone())],
            Block::Grid(table) => {
                vec![Shown::Tables(vec![Listing { is_prose: true, ..Listing::new("", table.clone()) }])]
            }
            Block::Image { words, address, .. } => {
                let bytes = self.image(address).ok().map(|(_, bytes)| bytes);
                vec![Shown::Image(super::page::Image { words: words.clone(), address: address.clone(), bytes })]
            }
            Block::Table(name, span) => {
                let plan = self.session.table(name).map_err(|error| error.at(span))?;
                vec![Shown::table(name, self.session.prepare(plan).table()?)]
            }
            Block::Query(query, outcome) => {
                let source = self.source(query, form)?;
                let result = || result_of(&mut self.session(query)?, &source)?.table();
                let under = match outcome {
                    Outcome::Nothing => None,
                    Outcome::Result => Some(Shown::table("", result()?)),
                    Outcome::Refusal => result().err().map(Shown::Refusal),
                };
                let is_foreign = query.is_pinned || source.dialect != self.form(form).dialect();
                let label = is_foreign.then(|| Shown::Heading(format!("In {}", source.form())));
                label.into_iter().chain([Shown::Code(source)]).chain(under).collect()
            }
        })
    }

    fn prose(&self, prose: &Prose, form: Form) -> Result<Option<Shown>> {
        let form = self.form(form);
        let is_for_others = !prose.engines.is_empty() && !prose.engines.contains(&form.dialect());
        if is_for_others || prose.pieces[0].0.starts_with(form.language().pick("In PySpark", "In SQL")) {
            return Ok(None);
        }
        let mut pieces = prose.pieces.clone();
        for (text, _) in &mut pieces {
            for range in placeholders(text).collect_vec().into_iter().rev() {
                let query =
                    prose.query.as_ref().ok_or_else(|| Diagnostic::new("no query stands above this {{...}}"))?;
                let value = self.value(query, &text[range.clone()], form).map_err(|error| {
                    let fault = Diagnostic::new(format!("{{{{{}}}}}: {}", &text[range.clone()], error.message));
                    error.help.iter().fold(fault, Diagnostic::help)
                })?;
                text.replace_range(range.start - 2..range.end + 2, &value);
            }
        }
        Ok(Some(Shown::Prose { marker: prose.marker.clone(), pieces }))
    }

    /// `wanted` is `EXPRESSION` or `EXPRESSION where CONDITION`, on the result of `query`.
    fn value(&self, query: &Query, wanted: &str, form: Form) -> Result<String> {
        let mut session = self.session.clone();
        let result = self.prepare(query, form)?;
        session.supply("result", Arc::new(result.table()?));
        let wanted = wanted.replace('\n', " ");
        let (expression, condition) =
            wanted.split_at(wanted.to_ascii_lowercase().find(" where ").unwrap_or(wanted.len()));
        let select = format!("SELECT DISTINCT {expression} FROM result {condition}");
        // In its own dialect a value keeps its digits, but the author may have written Spark's SQL.
        let run = |dialect| result_of(&mut session.clone(), &Form::of(Language::Sql, dialect).source(&select))?.table();
        let found = run(result.dialect.rules().name).or_else(|_| run(DialectName::Spark))?;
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
