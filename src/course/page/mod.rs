//! A page: what lessons, verdicts, debriefs and handouts are made of.

pub(crate) mod markdown;
mod text;

pub(crate) use markdown::markdown;
pub(crate) use text::text;

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Span, printable};
use crate::explain::walk::cell;
use crate::value::Table;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Emphasis {
    Plain,
    Strong,
    Code,
    /// With its address.
    Link(String),
}

#[derive(Clone)]
pub(crate) struct Image {
    pub words: String,
    pub address: String,
    /// None if the pack does not have it.
    pub bytes: Option<Vec<u8>>,
}

impl Image {
    /// All of it, as an address that needs no other file.
    pub(crate) fn embedded(&self) -> Option<String> {
        let bytes = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, self.bytes.as_ref()?);
        Some(format!("data:image/{};base64,{bytes}", media_type(&self.address)?))
    }

    /// For where it cannot be drawn.
    pub(crate) fn described(&self) -> Shown {
        Shown::plain(&format!("[Image {}: {}]", self.address, self.words).replace(": ]", "]"))
    }
}

pub(crate) fn media_type(address: &str) -> Option<&'static str> {
    let types =
        [("png", "png"), ("jpg", "jpeg"), ("jpeg", "jpeg"), ("gif", "gif"), ("webp", "webp"), ("svg", "svg+xml")];
    let extension = address.rsplit_once('.')?.1;
    types.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(extension)).map(|(_, name)| name)
}

/// Whether a link to it can run no code.
pub(crate) fn is_web_address(address: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| address.to_lowercase().starts_with(scheme))
}

/// A piece's text, for where a link cannot be followed.
pub(crate) fn spelt((text, emphasis): &(String, Emphasis)) -> String {
    match emphasis {
        Emphasis::Link(address) if address.trim_start_matches("mailto:") != text => {
            printable(&format!("{text} ({address})"))
        }
        _ => printable(text),
    }
}

/// A part of a page. The terminal, plain text, Markdown and HTML each have one way to draw it.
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
    Image(Image),
}

#[derive(Clone)]
pub(crate) struct Listing {
    pub caption: String,
    pub table: Table,
    /// The rows that differ from those of the table beside it.
    pub marked: Vec<usize>,
    /// The columns that the reader is to fill in, and the row of the last of them that a question asks for.
    pub blank: Vec<usize>,
    pub asked: Option<usize>,
    /// It is the author's words, and no result to keep back.
    pub is_prose: bool,
}

impl Listing {
    pub(crate) fn new(caption: impl Into<String>, table: Table) -> Self {
        Self { caption: caption.into(), table, marked: Vec::new(), blank: Vec::new(), asked: None, is_prose: false }
    }

    pub(crate) fn marking(self, marked: Vec<usize>) -> Self {
        Self { marked, ..self }
    }

    /// The text of each cell.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        let columns = self.table.columns();
        let text = move |row: usize, at: usize| match self.blank.contains(&at) {
            true if self.asked == Some(row) && self.blank.last() == Some(&at) => "?".to_owned(),
            true => String::new(),
            false => cell(&columns[at], row),
        };
        (0..self.table.height()).map(move |row| (0..self.table.fields.len()).map(|at| text(row, at)).collect())
    }
}

impl Shown {
    /// A paragraph in which backticks mark code.
    pub(crate) fn words(text: &str) -> Self {
        Self::item("", text)
    }

    pub(crate) fn pieces<const N: usize>(marker: &str, pieces: [(&str, Emphasis); N]) -> Self {
        let pieces = pieces.map(|(text, emphasis)| (text.to_owned(), emphasis));
        Self::Prose { marker: marker.to_owned(), pieces: pieces.into() }
    }

    /// A paragraph of the user's own, in which nothing is markup.
    pub(crate) fn plain(text: &str) -> Self {
        Self::pieces("", [(&text.split_whitespace().join(" "), Emphasis::Plain)])
    }

    pub(crate) fn item(marker: &str, text: &str) -> Self {
        let emphases = [Emphasis::Plain, Emphasis::Code].into_iter().cycle();
        Self::Prose { marker: marker.to_owned(), pieces: text.split('`').map(str::to_owned).zip(emphases).collect() }
    }

    /// A heading as strong words, to stand under another heading.
    pub(crate) fn demoted(self) -> Self {
        if let Self::Heading(words) = self { Self::pieces("", [(&words, Emphasis::Strong)]) } else { self }
    }

    pub(crate) fn is_item(&self) -> bool {
        matches!(self, Self::Prose { marker, .. } if !marker.is_empty())
    }

    pub(crate) fn table(caption: &str, table: Table) -> Self {
        Self::Tables(vec![Listing::new(caption, table)])
    }
}

fn safe_lines(text: &str) -> String {
    text.lines().map(|line| printable(&line.replace('\t', "    "))).join("\n")
}

/// The parts with a blank line between them, but not between the items of a list.
fn joined(parts: &[Shown], write: impl Fn(&Shown) -> String) -> String {
    let written = parts.iter().enumerate().map(|(at, part)| {
        let gap = parts.get(at + 1).is_some_and(|next| !(part.is_item() && next.is_item()));
        format!("{}\n{}", write(part).trim_end(), if gap { "\n" } else { "" })
    });
    written.collect()
}
