//! A lesson, a drill or a demo, as it was written.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::course::{Emphasis, Moment, Query, Shelf, Task};
use crate::diagnostic::{Diagnostic, DialectName, Form, Language, Result, Span};
use crate::explain::walk::Stage;
use crate::session::{Prepared, Session};

pub(crate) struct Document {
    pub id: String,
    pub title: String,
    /// The title's place in the file.
    pub span: Span,
    pub shelf: Shelf,
    pub about: About,
    pub pages: Vec<Page>,
    /// Holds the file's tables. Each query runs on a copy.
    pub session: Session,
    /// The folder within which its images lie.
    pub root: Option<PathBuf>,
}

/// The settings under the title.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct About {
    pub level: Level,
    pub patterns: Vec<String>,
    pub concepts: Vec<String>,
    /// The problem in the general words by which candidates know it.
    pub asked_as: String,
    /// The engine that it is about. Learners of the others see it in this one's SQL.
    pub only: Option<DialectName>,
    /// How long a demo takes in a talk.
    pub minutes: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Easy,
    #[default]
    Medium,
    Hard,
}

pub(crate) struct Page {
    pub title: String,
    pub span: Span,
    pub kind: PageKind,
    pub blocks: Vec<Block>,
    /// Shown once the learner has answered.
    pub why: Vec<Block>,
    /// For the speaker.
    pub notes: Vec<Block>,
}

pub(crate) enum PageKind {
    Read,
    Predict(Query, Focus),
    Step(Query, Focus),
    Exercise(Box<Task>),
}

/// The place in a query that a page is about.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Focus {
    /// A SQL condition on the window's input.
    pub row: Option<String>,
    /// Counted from 1.
    pub window: Option<usize>,
    pub ask: Ask,
    pub stage: Option<Stage>,
    pub view: Option<View>,
    pub pitfall: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ask {
    #[default]
    Value,
    Frame,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum View {
    Compare,
    Map,
    Shuffle,
    Cost,
    End,
    Chart,
    Why,
    /// The first step that groups.
    Groups,
}

#[derive(Clone)]
pub(crate) enum Block {
    Prose(Prose),
    /// A table, by its name.
    Table(String, Span),
    Query(Query, Outcome),
    /// Fixed-width text that is not run.
    Text(String),
    /// A table of words, which no query reads.
    Grid(crate::value::Table),
    Image {
        words: String,
        address: String,
        span: Span,
    },
}

/// A paragraph, or an item of a list.
#[derive(Clone)]
pub(crate) struct Prose {
    /// An item's bullet or number.
    pub marker: String,
    pub pieces: Vec<(String, Emphasis)>,
    /// The engines whose learners see it. With none, all do.
    pub engines: Vec<DialectName>,
    /// Where its `{{...}}` get their values.
    pub query: Option<Query>,
    pub span: Span,
}

/// What is shown under a query.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Nothing,
    Result,
    Refusal,
}

impl Block {
    pub(crate) fn query(&self) -> Option<&Query> {
        if let Self::Query(query, _) = self { Some(query) } else { None }
    }
}

impl Document {
    /// A session with the file's tables, ready for `query`.
    pub(crate) fn session(&self, query: &Query) -> Result<Session> {
        let mut session = self.session.clone();
        query.on.iter().try_for_each(|name| session.set_current(name))?;
        Ok(session)
    }

    /// An image's place in the pack, and its bytes.
    pub(crate) fn image(&self, address: &str) -> Result<(PathBuf, Vec<u8>)> {
        let own = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
        let path = Path::new(self.span.source_name()).with_file_name(&*own);
        let root =
            self.root.as_deref().filter(|_| crate::course::page::media_type(address).is_some() && path.is_file());
        let root = root.ok_or_else(|| {
            Diagnostic::new(format!("the pack has no image `{address}`"))
                .help("give the path from this file to a PNG, JPEG, GIF, WebP or SVG")
        })?;
        let bytes = super::files::Content::Folder(root).bytes(&path)?;
        let within = path.canonicalize().ok().zip(root.canonicalize().ok());
        Ok((within.and_then(|(path, root)| Some(path.strip_prefix(root).ok()?.to_owned())).unwrap_or_default(), bytes))
    }

    /// The form in which a learner of `wanted` sees it.
    pub(crate) fn form(&self, wanted: Form) -> Form {
        self.about.only.filter(|only| *only != wanted.dialect()).map_or(wanted, |only| Form::of(Language::Sql, only))
    }

    /// Says so if it is about one engine alone.
    pub(crate) fn marked_title(&self) -> String {
        self.about.only.map_or_else(|| self.title.clone(), |only| format!("{} ({only} only)", self.title))
    }

    pub(crate) fn source(&self, query: &Query, form: Form) -> Result<Span> {
        Ok(query.source(self.form(form), &self.session(query)?))
    }

    pub(crate) fn prepare(&self, query: &Query, form: Form) -> Result<Prepared> {
        result_of(&mut self.session(query)?, &self.source(query, form)?)
    }

    pub(crate) fn moment(&self, query: &Query, focus: &Focus, form: Form) -> Result<Moment> {
        let at = |source: Span| Moment::new(self.session(query)?, source).focused(focus);
        match focus.view {
            Some(View::Cost) => at(query.written(Form::of(form.language(), DialectName::Spark))),
            // A translation may not have the window or the columns that the page names.
            _ => at(self.source(query, form)?).or_else(|_| at(query.written(form))),
        }
    }

    /// What the work on the exercise on this page is saved under. It outlasts changes to the other pages.
    pub(crate) fn key(&self, page: usize) -> String {
        let number = self.pages[..=page].iter().filter_map(Page::task).count();
        format!("{}/{}/{number}", self.shelf.noun(), self.id)
    }

    /// The indexes of the pages that are exercises.
    pub(crate) fn exercise_pages(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.pages.len()).filter(|page| self.pages[*page].task().is_some())
    }

    /// What it practises: a drill names its concepts, and a lesson is one.
    pub(crate) fn concepts(&self) -> Vec<String> {
        if self.shelf == Shelf::Course { vec![self.id.clone()] } else { self.about.concepts.clone() }
    }

    /// The query on this page, or else the nearest before it, or else the next.
    pub(crate) fn query_near(&self, page: usize) -> Option<&Query> {
        self.pages[..=page].iter().rev().chain(&self.pages[page..]).find_map(|page| match &page.kind {
            PageKind::Predict(query, _) | PageKind::Step(query, _) => Some(query),
            PageKind::Exercise(_) => None,
            PageKind::Read => page.blocks.iter().find_map(Block::query),
        })
    }

    /// The first exercise, which in a drill is the only one.
    pub(crate) fn exercise(&self) -> Option<(&Page, &Task)> {
        self.pages.iter().find_map(|page| Some((page, page.task()?)))
    }
}

impl Page {
    /// The title without the word for the page's kind.
    pub(crate) fn subject(&self) -> String {
        let rest = self.title.split_once(':').filter(|_| !matches!(self.kind, PageKind::Read));
        let mut letters = rest.map_or(&*self.title, |(_, rest)| rest.trim()).chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }

    /// Whether it has a result or an answer that a demo keeps back at first.
    pub(crate) fn hides_something(&self) -> bool {
        let runs = |block: &Block| matches!(block, Block::Query(_, Outcome::Result | Outcome::Refusal));
        match self.kind {
            PageKind::Read => !self.why.is_empty() || self.blocks.iter().any(runs),
            PageKind::Step(..) => false,
            PageKind::Predict(..) | PageKind::Exercise(_) => true,
        }
    }

    pub(crate) fn task(&self) -> Option<&Task> {
        if let PageKind::Exercise(task) = &self.kind { Some(task) } else { None }
    }
}

/// The last table that a program shows.
pub(crate) fn result_of(session: &mut Session, program: &Span) -> Result<Prepared> {
    let shown = |event| if let crate::session::Event::Show(query, _) = event { Some(query) } else { None };
    let last = session.events(program)?.into_iter().filter_map(shown).next_back();
    last.or_else(|| session.last_frame(program)).ok_or_else(|| {
        Diagnostic::new("this gives no table").help(program.language.pick("write a SELECT", "end it with a DataFrame"))
    })
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["easy", "medium", "hard"][*self as usize])
    }
}
