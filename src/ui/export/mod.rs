//! Handouts: a page that steps in a browser, a picture, or a worksheet.
//!
//! 1. A program, a lesson or a demo becomes a [`Handout`]: prose, tables, questions and walks.
//! 2. Each walk is recorded as a [`Tour`], whose slides hold the sheets and sentences that the stepper shows.
//! 3. `html`, `svg` or `markdown` writes that down. None of them computes anything, and nor does the page's script.

mod chart;
mod code;
mod document;
mod drawing;
mod exercises;
mod figure;
mod html;
mod markdown;
mod pick;
mod reasons;
mod site;
mod svg;
mod tour;
mod worksheet;

use std::path::Path;

pub(crate) use exercises::Exercises;
use itertools::Itertools;
pub(crate) use pick::Pick;
pub(crate) use site::site;
pub(crate) use tour::Tour;

use crate::course::{Listing, Shown};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::io::atomic_file::AtomicFile;
use crate::session::Prepared;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Medium {
    Page,
    Picture,
    Worksheet,
}

pub(crate) struct Handout {
    pub title: String,
    pub parts: Vec<Part>,
}

/// A handout is a page, with some more things that a part can be.
pub(crate) enum Part {
    Shown(Shown),
    /// What the reader should not see at once, under a label: folded on a page, and in the key of a worksheet.
    Answer(String, Vec<Part>),
    Tour(Tour),
    /// Where a page asks for a prediction: the answer, and whether only the numbers in it matter.
    Guess(String, bool),
}

impl Medium {
    pub(crate) fn of_file(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("html" | "htm") => Ok(Self::Page),
            Some("svg") => Ok(Self::Picture),
            Some("md") => Ok(Self::Worksheet),
            _ => Err(Diagnostic::new(format!("the name {} does not say what to write", path.display()))
                .help("end it in .html for a page, .svg for a picture, or .md for a worksheet")),
        }
    }
}

impl Handout {
    /// The walk through `queries`, which `program` shows, or for a worksheet the questions about them.
    pub(crate) fn of_program(program: &Span, queries: &[Prepared], pick: &Pick, medium: Medium) -> Result<Self> {
        let parts = match medium {
            Medium::Worksheet => worksheet::of_program(program, queries, pick)?,
            _ => vec![Part::Tour(Tour::record(queries, pick, medium == Medium::Page)?)],
        };
        let calls = queries.iter().flat_map(|query| query.plan.windows());
        let names = calls.map(|(_, call)| call.call.name).unique().collect_vec();
        let subject = match &names[..] {
            [] => "A query".to_owned(),
            [name] => format!("{name} over a window"),
            [most @ .., last] if most.len() < 3 => format!("{} and {last}", most.join(", ")),
            _ => "Window functions".to_owned(),
        };
        let title =
            format!("{subject}{}", if medium == Medium::Worksheet { ": a worksheet" } else { ", step by step" });
        Ok(Self { title, parts })
    }

    pub(crate) fn of_page(title: &str, shown: Vec<Shown>) -> Self {
        Self { title: title.to_owned(), parts: shown.into_iter().map(Part::Shown).collect() }
    }

    /// Replaces the file only with a complete new one.
    pub(crate) fn save(&self, medium: Medium, path: &Path) -> Result<()> {
        AtomicFile::write(path, self.written(medium)?)
    }

    pub(crate) fn html(&self) -> String {
        html::framed(&self.title, "", &html::parts(&self.parts, &|_| None))
    }

    pub(crate) fn written(&self, medium: Medium) -> Result<String> {
        Ok(match medium {
            Medium::Page => self.html(),
            Medium::Worksheet => markdown::worksheet(self),
            Medium::Picture => {
                let first =
                    self.parts.iter().find_map(|part| if let Part::Tour(tour) = part { Some(tour) } else { None });
                let none = || Diagnostic::new("there is no walk here to draw").help("export it as .html or .md");
                svg::picture(&self.title, first.ok_or_else(none)?)
            }
        })
    }
}

impl Part {
    fn text(text: &str) -> Self {
        Self::Shown(Shown::plain(text))
    }

    fn table(listing: Listing) -> Self {
        Self::Shown(Shown::Tables(vec![listing]))
    }

    fn shown(&self) -> Option<&Shown> {
        if let Self::Shown(shown) = self { Some(shown) } else { None }
    }

    /// Whether the two are items of one list.
    fn is_listed_with(&self, next: &Self) -> bool {
        [self, next].iter().all(|part| part.shown().is_some_and(Shown::is_item))
    }
}
