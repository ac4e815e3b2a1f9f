//! A page as plain text.

use itertools::Itertools;

use super::{Listing, Shown, joined, safe_lines};
use crate::diagnostic::printable;
use crate::plan::dialect;
use crate::value::show::ShowStyle;

const WIDTH: usize = 80;

pub(crate) fn text(parts: &[Shown]) -> String {
    joined(parts, |part| match part {
        Shown::Heading(title) => format!("{}\n{}", printable(title), "-".repeat(title.chars().count())),
        Shown::Prose { marker, pieces } => {
            let words: String = pieces.iter().map(super::spelt).collect();
            let indent = " ".repeat(marker.len());
            let options = textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
            textwrap::fill(&words, options.initial_indent(marker).subsequent_indent(&indent))
        }
        Shown::Verdict(_, words) => printable(words),
        Shown::Code(code) => textwrap::indent(&safe_lines(code.text()), "    "),
        Shown::Text(text) => textwrap::indent(&safe_lines(text), "    "),
        Shown::Tables(listings) => {
            let table = |listing: &Listing| {
                format!("{}\n{}", printable(&listing.caption), ShowStyle::FULL.render(&listing.table))
            };
            listings.iter().map(|listing| table(listing).trim().to_owned()).join("\n\n")
        }
        Shown::Image(image) => text(&[image.described()]),
        Shown::Refusal(error) => dialect::render(error, false),
    })
}
