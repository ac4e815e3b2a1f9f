//! A handout as a worksheet: the questions, and after a page break their key.

use itertools::Itertools;

use super::{Handout, Listing, Part, Tour, Words};
use crate::store::output::markdown_text;

pub(crate) fn worksheet(handout: &Handout) -> String {
    let (mut sheet, mut key) = (vec![format!("# {}", line(&handout.title))], Vec::new());
    let mut heading = None;
    for part in &handout.parts {
        if let Part::Heading(title) = part {
            heading = Some(title);
        }
        if matches!(part, Part::Answer(..) | Part::Tour(_)) {
            key.extend(heading.take().map(|title| format!("## {}", line(title))));
            key.push(block(part));
        } else {
            sheet.push(block(part));
        }
    }
    if !key.is_empty() {
        sheet.extend(["<div style=\"break-before: page\"></div>", "# Answer key"].map(str::to_owned));
    }
    sheet.into_iter().chain(key).filter(|block| !block.is_empty()).join("\n\n") + "\n"
}

fn block(part: &Part) -> String {
    match part {
        Part::Heading(title) => format!("## {}", line(title)),
        Part::Paragraph(words) => prose(words),
        Part::List(false, items) => items.iter().map(|item| format!("- {}", prose(item))).join("\n"),
        Part::List(true, items) => {
            (1..).zip(items).map(|(number, item)| format!("{number}. {}", prose(item))).join("\n")
        }
        Part::Code(code, language) => fenced(&code.text(), language),
        Part::Verbatim(text) => fenced(text, "text"),
        Part::Table(listing) => table(listing),
        Part::Answer(_, parts) => parts.iter().map(block).join("\n\n"),
        Part::Tour(tour) => opening(tour),
    }
}

/// Paper cannot step, so it gets the slide that the tour opens at.
fn opening(tour: &Tour) -> String {
    let slide = &tour.slides[tour.start];
    let picture = fenced(slide.sheet.text().trim_end(), "text");
    [picture].into_iter().chain(slide.explanation.lines().map(|words| line(words))).join("\n\n")
}

fn prose(words: &[Words]) -> String {
    let piece = |words: &Words| match words {
        Words::Plain(text) => markdown_text(text),
        Words::Strong(text) => format!("**{}**", markdown_text(text)),
        Words::Code(text) => {
            let (ticks, space) = (ticks(text, 1), if text.contains('`') { " " } else { "" });
            format!("{ticks}{space}{text}{space}{ticks}")
        }
    };
    words.iter().map(piece).collect()
}

/// Text that stays text also at the start of a line, or at the end of a heading.
fn line(text: &str) -> String {
    let text = markdown_text(text).replace('#', "\\#");
    if text.starts_with(['-', '+', '=']) { format!("\\{text}") } else { text }
}

fn fenced(text: &str, language: &str) -> String {
    let fence = ticks(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// More backticks than stand together anywhere in `text`.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn table(listing: &Listing) -> String {
    let row =
        |cells: &mut dyn Iterator<Item = &String>| format!("| {} |", cells.map(|cell| markdown_text(cell)).join(" | "));
    let name = (!listing.name.is_empty()).then(|| format!("**{}**\n", markdown_text(&listing.name)));
    let rule = listing.columns.iter().map(|(_, numeric)| if *numeric { "---:" } else { "---" }).join("|");
    name.into_iter()
        .chain([row(&mut listing.columns.iter().map(|(title, _)| title)), format!("|{rule}|")])
        .chain(listing.rows.iter().map(|cells| row(&mut cells.iter())))
        .join("\n")
}
