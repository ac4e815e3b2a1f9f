//! The parts of one slide, as SVG shapes.

use std::collections::HashMap;

use html_escape::encode_text;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::code::Code;
use super::figure::{self, Stroke};
use super::tour::{Slide, Tour};
use crate::explain::walk::sheet::shortened;
use crate::explain::walk::{Cell, Placement, Sheet, SheetColumn, Tone};
use crate::ui::console::prose;

/// The width of a character, and the heights of a line of text and of a table's row, in pixels.
pub(crate) const CELL: usize = 9;
const LINE: usize = 23;
pub(crate) const ROW: usize = 27;
pub(crate) const MARGIN: usize = 24;
/// In characters.
pub(crate) const LEAST_WIDTH: usize = 78;
const WIDEST_CELL: usize = 40;

/// Shapes, and how far down they have come.
#[derive(Default)]
pub(crate) struct Drawing {
    pub shapes: String,
    pub y: usize,
}

/// XML has no way to write the last two characters of a plane.
pub(crate) fn escaped(text: &str) -> String {
    encode_text(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

pub(crate) fn width_of(sheet: &Sheet) -> usize {
    sheet.columns.iter().map(|column| column.gap() + column.width.min(WIDEST_CELL)).sum::<usize>() + 1
}

pub(crate) fn implied(slide: &Slide, cells: usize) -> Vec<(String, bool)> {
    let lines = |(part, lit): &(String, bool)| {
        textwrap::wrap(part, prose(cells - 2)).into_iter().map(|line| (line.into_owned(), *lit)).collect_vec()
    };
    slide.implied.iter().flat_map(lines).collect()
}

impl Drawing {
    /// Text on the grid of cells, whatever the font's own width. `middle` is the height of its middle.
    fn mono(&mut self, x: usize, middle: usize, class: &str, text: &str) {
        let words = text.trim_matches(' ');
        if !words.is_empty() {
            let x = x + (text.len() - text.trim_start_matches(' ').len()) * CELL;
            let (y, length, words) = (middle + 5, words.width() * CELL, escaped(words));
            self.shapes +=
                &format!("<text x=\"{x}\" y=\"{y}\" textLength=\"{length}\" class=\"{class}\">{words}</text>");
        }
    }

    pub(super) fn prose(&mut self, (x, anchor): (usize, &str), middle: usize, class: &str, text: &str) {
        let (y, text) = (middle + 5, escaped(text));
        self.shapes +=
            &format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\" class=\"prose {class}\">{text}</text>");
    }

    pub(super) fn block(&mut self, class: &str, [x, y, width, height]: [usize; 4], radius: usize) {
        self.shapes += &format!(
            "<rect class=\"{class}\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\"/>"
        );
    }

    pub(super) fn path(&mut self, class: &str, width: usize, path: &str) {
        self.shapes += &format!(
            "<path class=\"{class}\" d=\"{path}\" style=\"fill:none\" stroke=\"currentColor\" stroke-width=\"{width}\"/>"
        );
    }

    /// The ground of a stretch of text that acts.
    fn light(&mut self, x: usize, cells: usize) {
        self.block("wash", [x - 2, self.y + 1, cells * CELL + 4, LINE - 2], 3);
        self.block("keyword", [x - 2, self.y + LINE - 3, cells * CELL + 4, 2], 0);
    }

    pub(crate) fn query(&mut self, code: &Code, slide: &Slide, lines: usize, cells: usize) {
        let (left, bottom) = (MARGIN + CELL, self.y + lines * LINE + 20);
        self.block("panel", [MARGIN - 4, self.y - 4, cells * CELL + 8, lines * LINE + 20], 8);
        self.y += 6;
        for line in &code.lines {
            let mut x = left;
            for stretch in line.chunk_by(|a, b| a.lit == b.lit) {
                if stretch[0].lit {
                    self.light(x, stretch.iter().map(|run| run.text.width()).sum());
                }
                for run in stretch {
                    self.mono(x, self.y + LINE / 2, run.style(), &run.text);
                    x += run.text.width() * CELL;
                }
            }
            self.y += LINE;
        }
        for (line, lit) in implied(slide, cells) {
            if lit {
                self.light(left, line.width());
            }
            self.mono(left, self.y + LINE / 2, if lit { "italic" } else { "italic faint" }, &line);
            self.y += LINE;
        }
        self.y = bottom + 10;
    }

    /// The query's step, the five stages with this one lit, and the row's place.
    pub(crate) fn whereabouts(&mut self, tour: &Tour, slide: &Slide, cells: usize) {
        let right = (MARGIN + cells * CELL, "end");
        if tour.steps.len() > 1 || slide.stage.is_none() {
            let title = shortened(&tour.steps[slide.step], cells / 2);
            self.prose((MARGIN, "start"), self.y + ROW / 2, "strong", &title);
            if tour.steps.len() > 1 {
                let count = format!("step {} of {}", slide.step + 1, tour.steps.len());
                self.prose(right, self.y + ROW / 2, "small faint", &count);
            }
            self.y += ROW + 4;
        }
        if let Some((stage, names)) = slide.stage {
            let mut x = MARGIN - 4;
            for (at, name) in names.iter().enumerate() {
                let (width, now) = (name.len() * 8 + 38, at == stage as usize);
                if now {
                    self.block("keyword", [x, self.y, width, ROW], ROW / 2);
                }
                let class = if now { "small current" } else { "small faint" };
                self.prose((x + width / 2, "middle"), self.y + ROW / 2, class, &format!("{} {name}", at + 1));
                x += width;
            }
            self.prose(right, self.y + ROW / 2, "small faint", &shortened(&slide.whereabouts, cells - 52));
        }
        if tour.slides.iter().any(|slide| slide.stage.is_some()) {
            self.y += ROW + 10;
        }
    }

    /// `places` holds the height at which each row last stood, from which it glides.
    pub(crate) fn sheet(&mut self, sheet: &Sheet, places: &mut HashMap<String, usize>, slide: usize) {
        let width = width_of(sheet) * CELL;
        self.row(sheet, |column| &column.title, "strong ");
        self.block("rule", [MARGIN, self.y - 1, width, 1], 0);
        let lane = MARGIN
            + CELL * sheet.columns[..sheet.arrow_lane].iter().map(|column| column.gap() + column.width).sum::<usize>();
        for (at, index) in (sheet.rows.start..=sheet.rows.end).enumerate() {
            for banner in sheet.banners.iter().filter(|banner| banner.before == index) {
                let (style, middle) = (figure::style(banner.text.tone), self.y + ROW / 2);
                let words = shortened(banner.text.text.trim_start_matches('▌'), LEAST_WIDTH - 8);
                if banner.arrow.is_empty() {
                    self.block(style, [MARGIN, middle - 7, 4, 16], 0);
                    self.mono(MARGIN + 12, middle + 1, style, &words);
                } else {
                    let elbow = Stroke::Elbow { down: banner.arrow.starts_with('╭'), head: false };
                    self.stroke(lane + CELL, "result", elbow);
                    self.mono(lane + 4 * CELL, middle, "frame italic", &words);
                }
                self.y += ROW;
            }
            if index == sheet.rows.end {
                break;
            }
            let before = places.insert(figure::row_number(sheet, at).to_owned(), self.y).unwrap_or(self.y);
            self.shapes += &match before as isize - self.y as isize {
                0 => "<g>".to_owned(),
                from => format!("<g class=\"move-{slide}\" style=\"--from:{from}px\">"),
            };
            if sheet.frame.contains(&index) || sheet.shaded.contains(&index) {
                self.block("wash", [MARGIN, self.y, width, ROW], 0);
            }
            self.row(sheet, |column| &column.cells[at], "");
            self.shapes += "</g>\n";
        }
    }

    fn row(&mut self, sheet: &Sheet, cell: impl Fn(&SheetColumn) -> &Cell, weight: &str) {
        let (mut x, middle) = (MARGIN, self.y + ROW / 2);
        for column in &sheet.columns {
            x += column.gap() * CELL;
            let (cell, width) = (cell(column), column.width.min(WIDEST_CELL));
            let (style, (stroke, words)) = (figure::style(cell.tone), figure::stroke(column.kind, cell));
            let words = shortened(words, width.max(1));
            let indent = match stroke {
                _ if column.right => width.saturating_sub(words.width()),
                Some(_) if column.kind == Placement::Mark => 2,
                _ => 0,
            };
            stroke.into_iter().for_each(|stroke| self.stroke(x, style, stroke));
            if cell.tone == Tone::Current {
                self.block("result", [x + indent * CELL - 5, self.y + 2, words.width() * CELL + 10, ROW - 4], 4);
            }
            self.mono(x + indent * CELL, middle, &format!("{weight}{style}"), &words);
            x += width * CELL;
        }
        self.y += ROW;
    }

    fn stroke(&mut self, x: usize, class: &str, stroke: Stroke) {
        let (top, middle, bottom) = (self.y, self.y + ROW / 2, self.y + ROW);
        match stroke {
            Stroke::Bracket { left, opens, closes } => {
                let (spine, tip) = if left { (x, x + 7) } else { (x + 7, x) };
                let start = if opens { format!("M{tip} {}H{spine}", top + 5) } else { format!("M{spine} {top}") };
                let end = if closes { format!("V{}H{tip}", bottom - 5) } else { format!("V{bottom}") };
                self.path(class, 2 + usize::from(left), &(start + &end));
            }
            Stroke::Elbow { down, .. } => {
                let (from, turn) = if down { (bottom, middle + 6) } else { (top, middle - 6) };
                self.path(class, 2, &format!("M{x} {from}V{turn}Q{x} {middle} {} {middle}h10", x + 6));
            }
            Stroke::Shaft => self.path(class, 2, &format!("M{x} {top}V{bottom}")),
            Stroke::Cursor => {}
        }
        if matches!(stroke, Stroke::Cursor | Stroke::Elbow { head: true, .. }) {
            self.shapes += &format!("<path class=\"{class}\" d=\"M{} {}l10 6l-10 6z\"/>", x + 10, middle - 6);
        }
    }

    /// Gives its width.
    pub(crate) fn number_line(&mut self, name: &str, [values, dots, frame]: &[Cell; 3]) -> usize {
        let name = shortened(name, 14);
        let left = MARGIN + (name.width() + 2) * CELL;
        let centre = |cell: usize| left + cell * CELL + CELL / 2;
        let [labels, axis, below] = [0, 1, 2].map(|line| self.y + line * 19 + 10);
        self.mono(MARGIN, labels, "strong", &name);
        self.mono(left, labels, "faint", &values.text);
        let last_dot = dots.text.chars().count().saturating_sub(1);
        self.path("faint", 1, &format!("M{} {axis}H{}", centre(0), centre(last_dot)));
        for (cell, dot) in dots.text.chars().enumerate().filter(|(_, dot)| *dot != '─') {
            let radius = if dot == '●' { 5 } else { 9 };
            self.shapes += &format!("<circle cx=\"{}\" cy=\"{axis}\" r=\"{radius}\"/>", centre(cell));
            if dot != '●' {
                self.mono(left + cell * CELL, axis, "current", &dot.to_string());
            }
        }
        let glyphs = frame.text.chars().collect_vec();
        let first = glyphs.iter().position(|glyph| "[‹━".contains(*glyph));
        let last = glyphs.iter().rposition(|glyph| "]›━".contains(*glyph));
        let cursor = glyphs.iter().position(|glyph| *glyph == '▲').unwrap_or(0);
        // The cursor's glyph hides an end of the frame that falls on its cell.
        let first = first.filter(|first| glyphs[*first] != '━' && glyphs[*first] != ']').unwrap_or(cursor);
        let last = last.unwrap_or(cursor);
        let (start, end) = (centre(first), centre(last).max(centre(first)));
        let tick = |x: usize, open: bool| if open { String::new() } else { format!("M{x} {}v12", below - 6) };
        let ticks = tick(start, glyphs.get(first) == Some(&'‹')) + &tick(end, glyphs.get(last) == Some(&'›'));
        self.path("frame", 3, &format!("M{start} {below}H{end}{ticks}"));
        self.shapes += &format!("<path class=\"result\" d=\"M{} {}l7 14h-14z\"/>", centre(cursor), below - 8);
        self.y += 66;
        left - MARGIN + (values.text.width().max(glyphs.len()).max(dots.text.width()) + 1) * CELL
    }

    pub(crate) fn sentences(&mut self, slide: &Slide, cells: usize) {
        if let Some((name, lines)) = &slide.number_line {
            self.number_line(name, lines);
        }
        slide.chart.iter().for_each(|chart| self.chart(chart, cells));
        let explanation = &slide.explanation;
        let pitfall = if slide.pitfall.is_empty() { String::new() } else { format!("! {}", slide.pitfall) };
        let parts = [
            (&slide.omitted, "small faint"),
            (&explanation.words, ""),
            (&explanation.arithmetic, "strong"),
            (&explanation.caution, "warning"),
            (&pitfall, "warning"),
        ];
        for (words, class) in parts.into_iter().filter(|(words, _)| !words.is_empty()) {
            // Bold digits are wider than a cell.
            for line in textwrap::wrap(words, prose(if class == "strong" { cells * 5 / 6 } else { cells })) {
                self.prose((MARGIN, "start"), self.y + LINE / 2, class, &line);
                self.y += LINE;
            }
            self.y += 3;
        }
    }
}
