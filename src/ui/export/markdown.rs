//! A handout as a worksheet: the questions, and after a page break their key.

use itertools::Itertools;

use super::{Handout, Part, Tour};
use crate::course::Shown;
use crate::course::page::markdown::{fenced, line, markdown};

pub(crate) fn worksheet(handout: &Handout) -> String {
    let (mut sheet, mut key) = (vec![format!("# {}", line(&handout.title))], Vec::new());
    let mut heading = None;
    for parts in handout.parts.chunk_by(Part::is_listed_with) {
        if let Part::Shown(Shown::Heading(title)) = &parts[0] {
            heading = Some(title);
        }
        if matches!(parts[0], Part::Answer(..) | Part::Tour(_)) {
            key.extend(heading.take().map(|title| format!("## {}", line(title))));
            key.push(block(parts));
        } else {
            sheet.push(block(parts));
        }
    }
    if !key.is_empty() {
        sheet.extend(["<div style=\"break-before: page\"></div>", "# Answer key"].map(str::to_owned));
    }
    sheet.into_iter().chain(key).filter(|block| !block.is_empty()).join("\n\n") + "\n"
}

/// One part, or the items of one list.
fn block(parts: &[Part]) -> String {
    match &parts[0] {
        Part::Shown(_) => markdown(&parts.iter().filter_map(Part::shown).cloned().collect_vec()).trim_end().to_owned(),
        Part::Answer(_, parts) => parts.chunk_by(Part::is_listed_with).map(block).join("\n\n"),
        Part::Tour(tour) => opening(tour),
        Part::Guess(..) => String::new(),
    }
}

/// Paper cannot step, so it gets the slide that the tour opens at.
fn opening(tour: &Tour) -> String {
    let slide = &tour.slides[tour.start];
    let picture = fenced("text", slide.sheet.text().trim_end());
    [picture].into_iter().chain(slide.explanation.lines().map(|words| line(words))).join("\n\n")
}
