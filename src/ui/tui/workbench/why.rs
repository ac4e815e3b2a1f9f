//! The tree that says why a cell has its value, or where a row goes.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::stepper::Stepper;
use crate::diagnostic::{Diagnostic, Result};
use crate::explain::lineage::{Answer, Tree};
use crate::explain::walk::sheet::shortened;
use crate::ui::tui::shell::{Action, Input};
use crate::ui::tui::widgets::{Canvas, Drawn, Menu, Pager, PagerLine, Target, theme, wrapped};
use crate::value::show::pad;

/// From this width each line's step stands in a column of its own.
const ROOM_FOR_PLACES: usize = 100;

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

    pub(super) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let title = [self.title, &self.answer().place].into_iter().filter(|part| !part.is_empty()).join(" ▸ ");
        let area = canvas.pane(area, &title);
        let (width, places) = (usize::from(area.width), self.tree.lines.iter().map(|line| line.answer.place.width()));
        let aside = if width < ROOM_FOR_PLACES { 0 } else { places.max().unwrap_or(0).min(width / 4) + 2 };
        let (mut rows, mut first) = (Vec::new(), 0);
        for at in 0..self.tree.lines.len() {
            first = if at == self.menu.chosen { rows.len() } else { first };
            rows.extend(self.rows(at, width, aside).map(|line| PagerLine { line, target: Some(Target::Line(at)) }));
        }
        Pager::default().draw(canvas, area, rows, first..first + usize::from(area.height) / 2);
    }

    /// A line of the tree, wrapped. `aside` is kept free for its step.
    fn rows(&self, at: usize, width: usize, aside: usize) -> impl Iterator<Item = Line<'static>> {
        let (line, is_chosen) = (&self.tree.lines[at], at == self.menu.chosen);
        let answer = &line.answer;
        // A deep line gives up its first strokes, not its words.
        let branches: String =
            self.tree.branches(at).chars().skip((2 * line.depth).saturating_sub(width / 6 * 2)).collect();
        let below = branches.replace('├', "│").replace('└', " ") + if line.is_open { "│ " } else { "  " };
        let sign = match (answer.is_notable, line.is_open || answer.children.is_empty()) {
            (true, _) => "! ",
            (_, false) => "+ ",
            _ => "",
        };
        let style = match (is_chosen, answer.is_notable, answer.name.is_empty()) {
            (true, ..) => theme::LIT,
            (_, true, _) => theme::WARNING.bold(),
            (.., true) => theme::CODE,
            _ if line.depth == 0 => theme::STRONG,
            _ => Style::new(),
        };
        let room = width.saturating_sub(2 + below.width() + aside).max(2);
        let texts = wrapped(&format!("{sign}{}", answer.line()), room as u16, Style::new());
        let with_place = if aside > 0 { 0 } else { texts.len().saturating_sub(1) };
        texts.into_iter().enumerate().map(move |(number, text)| {
            let mut row = Line::from_iter([
                Span::raw(if is_chosen && number == 0 { "▶ " } else { "  " }),
                Span::styled(if number == 0 { branches.clone() } else { below.clone() }, theme::FAINT),
                Span::styled(text.to_string(), style),
            ]);
            let left = width.saturating_sub(row.width());
            if number == with_place && (aside > 0 || answer.place.width() + 2 <= left) {
                let place = shortened(&answer.place, left.saturating_sub(2).max(1));
                row.push_span(Span::styled(pad(&place, left, true), theme::FAINT));
            }
            row
        })
    }
}
