//! The tree that says why a cell has its value, or where a row goes.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::stepper::Stepper;
use crate::diagnostic::{Diagnostic, Result};
use crate::explain::lineage::{Answer, Tree};
use crate::explain::walk::sheet::shortened;
use crate::ui::tui::shell::{Action, Input};
use crate::ui::tui::widgets::{Canvas, Drawn, Menu, Pager, PagerLine, Target, cut_bottom, theme, wrapped};
use crate::value::show::pad;

/// The chosen line stands in full under the tree, in so many lines.
const DETAIL_LINES: usize = 4;

pub(super) struct WhyPage {
    title: &'static str,
    tree: Tree,
    pub menu: Menu,
}

fn no_row() -> Diagnostic {
    Diagnostic::new("There is no row here to follow.")
}

impl WhyPage {
    /// A line for each cell of the cursor's row. That of `choice` is unfolded, or else the last.
    pub(super) fn of_cell(stepper: &Stepper, choice: Option<usize>) -> Result<Self> {
        let (lineage, cells) = (stepper.lineage(), stepper.cells());
        lineage.prepare();
        let roots: Vec<_> = cells.iter().flatten().map(|(plan, at, row)| lineage.why(plan, *at, *row)).collect();
        let chosen = choice.map_or(roots.len().checked_sub(1).ok_or_else(no_row)?, |choice| {
            cells.iter().take(choice).flatten().count()
        });
        let chosen = chosen.min(roots.len() - 1);
        Ok(Self { title: "Why this value?", tree: Tree::new(&roots, chosen), menu: Menu { chosen } })
    }

    pub(super) fn of_row(stepper: &Stepper) -> Result<Self> {
        let tree = stepper.lineage().fate(&[stepper.subject().ok_or_else(no_row)?])?;
        Ok(Self { title: "Where does this row go?", menu: Menu { chosen: tree.lines.len() - 1 }, tree })
    }

    pub(super) fn answer(&self) -> &Answer {
        &self.tree.lines[self.menu.chosen].answer
    }

    pub(super) fn has_notable(&self) -> bool {
        self.tree.lines.iter().any(|line| line.answer.is_notable)
    }

    pub(super) fn act(&mut self, action: Action, drawn: &Drawn) {
        let (chosen, count) = (self.menu.chosen, self.tree.lines.len());
        let is_open = self.tree.lines[chosen].is_open;
        match action {
            Action::Right if is_open => self.menu.chosen += 1,
            Action::Right => self.tree.open(chosen),
            Action::Left if is_open => self.tree.close(chosen),
            Action::Left => self.menu.chosen = self.tree.parent(chosen).unwrap_or(chosen),
            Action::Why => {
                self.tree.close(chosen);
                self.tree.unfold(chosen);
            }
            Action::Pitfalls => {
                let mut later = (1..=count).map(|ahead| (chosen + ahead) % count);
                self.menu.chosen = later.find(|at| self.tree.lines[*at].answer.is_notable).unwrap_or(chosen);
            }
            _ => _ = self.menu.update(Input::Action(action), count, drawn),
        }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, mut area: Rect) {
        let (answer, detail) = (self.answer(), cut_bottom(&mut area, DETAIL_LINES + 2));
        let mut detail = canvas.pane(detail, if answer.place.is_empty() { "this line" } else { &answer.place });
        let lines = wrapped(&answer.line(), detail.width, Style::new());
        canvas.put_all(&mut detail, lines);

        let area = canvas.pane(area, self.title);
        let (width, places) = (usize::from(area.width), self.tree.lines.iter().map(|line| line.answer.place.width()));
        let aside = if width < 100 { 0 } else { places.max().unwrap_or(0).min(width / 4) + 2 };
        let row = |(at, line): (usize, &crate::explain::lineage::TreeLine)| {
            let (answer, is_chosen) = (&line.answer, at == self.menu.chosen);
            // A deep line gives up its first strokes, not its words.
            let branches: String =
                self.tree.branches(at).chars().skip((2 * line.depth).saturating_sub(width / 6 * 2)).collect();
            let sign = match (answer.is_notable, line.is_open || answer.children.is_empty()) {
                (true, _) => "! ",
                (_, false) => "+ ",
                _ => "",
            };
            let room = width.saturating_sub(2 + branches.width() + aside).max(2);
            let style = match (is_chosen, answer.is_notable, answer.name.is_empty()) {
                (true, ..) => theme::LIT,
                (_, true, _) => theme::WARNING.bold(),
                (.., true) => theme::CODE,
                _ if line.depth == 0 => theme::STRONG,
                _ => Style::new(),
            };
            let text = shortened(&format!("{sign}{}", answer.line()), room);
            let left = room + aside - text.width();
            let place = Some(&answer.place)
                .filter(|place| aside > 0 || place.width() + 2 <= left)
                .map(|place| shortened(place, left.saturating_sub(2).max(1)));
            let pieces = [
                Span::raw(if is_chosen { "▶ " } else { "  " }),
                Span::styled(branches, theme::FAINT),
                Span::styled(text, style),
                Span::styled(pad(&place.unwrap_or_default(), left, true), theme::FAINT),
            ];
            PagerLine { line: Line::from_iter(pieces), target: Some(Target::Line(at)) }
        };
        let wanted = self.menu.chosen..self.menu.chosen + usize::from(area.height) * 2 / 3;
        Pager::default().draw(canvas, area, self.tree.lines.iter().enumerate().map(row).collect(), wanted);
    }
}
