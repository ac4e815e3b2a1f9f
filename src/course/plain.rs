//! A page as plain text, and as Markdown.

use itertools::Itertools;

use super::{Emphasis, Listing, Shown};
use crate::diagnostic::printable;
use crate::plan::dialect;
use crate::store::output::{markdown_text, write_markdown};
use crate::value::show::ShowStyle;

const WIDTH: usize = 80;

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

pub(crate) fn text(parts: &[Shown]) -> String {
    joined(parts, |part| match part {
        Shown::Heading(title) => format!("{}\n{}", printable(title), "-".repeat(title.chars().count())),
        Shown::Prose { marker, pieces } => {
            let words: String = pieces.iter().map(|(text, _)| printable(text)).collect();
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
        Shown::Refusal(error) => dialect::render(error, false),
    })
}

pub(crate) fn markdown(parts: &[Shown]) -> String {
    joined(parts, |part| match part {
        Shown::Heading(title) => format!("## {}", markdown_text(title)),
        Shown::Prose { marker, pieces } => {
            let piece = |(text, emphasis): &(String, Emphasis)| match emphasis {
                Emphasis::Code if !text.contains('`') => format!("`{}`", printable(text)),
                Emphasis::Strong => format!("**{}**", markdown_text(text)),
                _ => markdown_text(text),
            };
            marker.clone() + &pieces.iter().map(piece).join("")
        }
        Shown::Verdict(_, words) => format!("**{}**", markdown_text(words)),
        Shown::Code(code) => fenced(code.language.pick("sql", "python"), code.text()),
        Shown::Text(text) => fenced("text", text),
        Shown::Tables(listings) => {
            let table = |listing: &Listing| {
                let mut rows = Vec::new();
                write_markdown(&listing.table, &mut rows).expect("a vector takes any bytes");
                format!("{}\n\n{}", markdown_text(&listing.caption), String::from_utf8_lossy(&rows)).trim().to_owned()
            };
            listings.iter().map(table).join("\n\n")
        }
        Shown::Refusal(error) => fenced("text", &dialect::render(error, false)),
    })
}

/// The fence is longer than any run of backticks inside it.
fn fenced(language: &str, code: &str) -> String {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", safe_lines(code))
}
