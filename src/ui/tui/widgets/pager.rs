//! Lines that scroll.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{Canvas, Drawn, Target, cut_bottom, theme};
use crate::diagnostic::plural;
use crate::ui::tui::shell::Action;

/// A line, and what a click on it means.
#[derive(Default)]
pub(crate) struct PagerLine {
    pub line: Line<'static>,
    pub target: Option<Target>,
}

impl From<Line<'static>> for PagerLine {
    fn from(line: Line<'static>) -> Self {
        Self { line, target: None }
    }
}

#[derive(Default)]
pub(crate) struct Pager {
    /// The first line in sight, once the user has scrolled.
    top: Option<usize>,
}

impl Pager {
    /// Any action but those of `keys::SCROLLING` does nothing.
    pub(crate) fn scroll(&mut self, action: Action, drawn: &Drawn) {
        let page = drawn.page_height.saturating_sub(2).max(1);
        self.top = Some(match action {
            Action::Up => drawn.scroll.saturating_sub(1),
            Action::Down => drawn.scroll + 1,
            Action::PageUp => drawn.scroll.saturating_sub(page),
            Action::PageDown => drawn.scroll + page,
            Action::Home => 0,
            Action::End => usize::MAX,
            _ => return,
        });
    }

    /// Until the user scrolls, it scrolls just so far that `wanted` is in sight, or else the start of it.
    pub(crate) fn draw(&self, canvas: &mut Canvas, mut area: Rect, rows: Vec<PagerLine>, wanted: Range<usize>) {
        let count = rows.len();
        let scrolls = count > area.height.into();
        let mut foot = cut_bottom(&mut area, scrolls.into());
        let height = usize::from(area.height);
        let last = count.saturating_sub(height);
        let top = self.top.unwrap_or(wanted.end.saturating_sub(height).min(wanted.start)).min(last);
        (canvas.drawn.scroll, canvas.drawn.last_scroll, canvas.drawn.page_height) = (top, last, height);
        rows.into_iter().skip(top).take(height).for_each(|row| canvas.put_row(&mut area, row));
        let beyond = [("↑", top, "PgUp"), ("↓", last - top, "PgDn")].into_iter().filter(|(_, lines, _)| *lines > 0);
        let beyond = beyond.map(|(arrow, lines, key)| format!("  {arrow} {} ({key})", plural(lines, "more line")));
        let style = if top < last { theme::WARNING } else { theme::FAINT };
        canvas.put(&mut foot, Line::styled(beyond.collect::<String>(), style).right_aligned());
    }
}
