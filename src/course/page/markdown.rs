//! A page as Markdown.

use itertools::Itertools;

use super::{Emphasis, Listing, Shown, joined, safe_lines};
use crate::diagnostic::printable;
use crate::io::write::{markdown_table, markdown_text};
use crate::plan::dialect;

pub(crate) fn markdown(parts: &[Shown]) -> String {
    joined(parts, |part| match part {
        Shown::Heading(title) => format!("## {}", line(title)),
        Shown::Prose { marker, pieces } => marker.clone() + &pieces.iter().map(piece).join(""),
        Shown::Verdict(_, words) => format!("**{}**", markdown_text(words)),
        Shown::Code(code) => fenced(code.language.pick("sql", "python"), &safe_lines(code.text().trim_end())),
        Shown::Text(text) => fenced("text", &safe_lines(text)),
        Shown::Tables(listings) => listings.iter().map(table).join("\n\n"),
        Shown::Image(image) => match image.embedded() {
            Some(address) => format!("![{}]({address})", markdown_text(&image.words)),
            None => markdown(&[image.described()]),
        },
        Shown::Refusal(error) => fenced("text", &dialect::render(error, false)),
    })
}

fn piece(piece @ (text, emphasis): &(String, Emphasis)) -> String {
    match emphasis {
        Emphasis::Link(address) if super::is_web_address(address) => {
            format!("[{}](<{}>)", markdown_text(text), markdown_text(address))
        }
        Emphasis::Link(_) => markdown_text(&super::spelt(piece)),
        Emphasis::Plain => markdown_text(text),
        Emphasis::Strong => format!("**{}**", markdown_text(text)),
        Emphasis::Code => {
            let (ticks, space) = (ticks(text, 1), if text.contains('`') { " " } else { "" });
            format!("{ticks}{space}{}{space}{ticks}", printable(text))
        }
    }
}

/// Text that stays text also at the start of a line, or at the end of a heading.
pub(crate) fn line(text: &str) -> String {
    let text = markdown_text(text).replace('#', "\\#");
    if text.starts_with(['-', '+', '=']) { format!("\\{text}") } else { text }
}

pub(crate) fn fenced(language: &str, code: &str) -> String {
    format!("{0}{language}\n{code}\n{0}", ticks(code, 3))
}

/// More backticks than stand together anywhere in `text`.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn table(listing: &Listing) -> String {
    let name = (!listing.caption.is_empty()).then(|| format!("**{}**\n", markdown_text(&listing.caption)));
    name.into_iter().chain(markdown_table(&listing.table.fields, listing.rows())).join("\n")
}
