//! Draws a sheet: as many rows as fit around the cursor, and as many columns as fit beside the pinned ones.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Canvas, PagerLine, Target, theme};
use crate::diagnostic::plural;
use crate::explain::walk::sheet::shortened;
use crate::explain::walk::{Cell, Placement, Sheet, SheetColumn, Tone};
use crate::value::show::pad;

/// A longer cell is cut, and sooner if the pinned columns would not fit otherwise.
const WIDEST_CELL: usize = 48;
const NARROWEST_CELL: usize = 6;
/// Kept free for the count of hidden columns.
const MORE_COLUMNS: usize = 5;
const LINES_IN_PAGE: usize = 40;

pub(crate) struct Grid<'a> {
    pub height: usize,
    pub cursor: usize,
    pub scroll: usize,
    pub sheet: &'a dyn Fn(Range<usize>) -> Sheet,
}

impl Grid<'_> {
    /// The lines that all its rows take. For a long table, only that it is more than any screen has.
    pub(crate) fn whole_height(&self, width: u16) -> usize {
        const TALLEST: usize = 200;
        self.lines(&(self.sheet)(0..self.height.min(TALLEST)), width).len()
    }
    /// Takes the lines that it needs off `area`, at most `room`.
    /// While rows move, `place` says where the one at an index is now, on its way to a line of the screen.
    pub(crate) fn draw(
        &self,
        canvas: &mut Canvas,
        area: &mut Rect,
        room: usize,
        place: Option<&dyn Fn(usize, u16) -> u16>,
    ) {
        let (sheet, whole) = (self.fitted(room), *area);
        let (columns, hidden) = choose_columns(&sheet, self.scroll, area.width.into());
        canvas.drawn.hidden_columns = hidden;
        for (at, row) in self.lines(&sheet, area.width).into_iter().enumerate() {
            let mut line = super::cut_top(area, 1);
            match (row.target, place) {
                (Some(Target::Line(index)), Some(place)) if !line.is_empty() => {
                    line.y = place(index, line.y).clamp(whole.y + 1, whole.bottom().max(whole.y + 2) - 1);
                    canvas.put_row(&mut line, row);
                }
                (Some(Target::Line(index)), None) => {
                    let mut rest = line;
                    for (column, width) in &columns {
                        let cell = Rect { width: (column.gap() + width) as u16, ..rest }.intersection(rest);
                        canvas.drawn.targets.extend(column.choice.map(|choice| (cell, Target::Cell(index, choice))));
                        (rest.x, rest.width) = (rest.x + cell.width, rest.width - cell.width);
                    }
                    canvas.put_row(&mut { line }, row);
                    if sheet.shaded.contains(&index) {
                        canvas.shade(Rect { width: (line.width - rest.width + 1).min(line.width), ..line });
                    }
                }
                (_, Some(_)) if at > 0 => {}
                _ => canvas.put_row(&mut line, row),
            }
        }
    }

    /// The lines of a grid that is part of a page, and scrolls with it.
    pub(crate) fn in_page(
        height: usize,
        cursor: usize,
        sheet: &dyn Fn(Range<usize>) -> Sheet,
        width: u16,
    ) -> Vec<PagerLine> {
        let grid = Grid { height, cursor, scroll: 0, sheet };
        grid.lines(&grid.fitted(LINES_IN_PAGE), width)
    }

    fn lines(&self, sheet: &Sheet, width: u16) -> Vec<PagerLine> {
        let ((columns, hidden), mut rows) = (choose_columns(sheet, self.scroll, width.into()), Vec::new());
        let cells = |cell: &dyn Fn(&SheetColumn) -> &Cell| -> Vec<Span<'static>> {
            let pieces = |(column, width): &(&SheetColumn, usize)| {
                let Cell { text, tone } = cell(column);
                let text = shortened(text, *width);
                let (space, text) =
                    (Span::raw(pad("", width - text.width(), false)), Span::styled(text, theme::style(*tone)));
                let gap = Span::raw(" ".repeat(column.gap()));
                if column.right { [gap, space, text] } else { [gap, text, space] }
            };
            columns.iter().flat_map(pieces).collect()
        };
        let more = match (self.scroll, hidden) {
            (0, 0) => String::new(),
            (_, 0) => " ‹".to_owned(),
            (scroll, _) => format!(" {}{hidden}›", if scroll > 0 { "‹" } else { "+" }),
        };
        let titles = cells(&|column| &column.title).into_iter().chain([Span::styled(more, theme::WARNING)]);
        rows.push(Line::from_iter(titles).style(theme::STRONG).into());
        let beyond = |rows: usize, arrow: &str, framed: usize, end: String| {
            let framed = if framed > 0 { format!(", {framed} in the frame, which {end}") } else { String::new() };
            let style = if framed.is_empty() { theme::FAINT } else { theme::KEY };
            PagerLine::from(Line::styled(format!("   {arrow} {}{framed}", plural(rows, "more row")), style))
        };
        if sheet.rows.start > 0 {
            let framed = sheet.frame.within(0..sheet.rows.start);
            rows.push(beyond(sheet.rows.start, "↑", framed.len(), format!("starts at {}", sheet.frame_ends[0])));
        }
        let lane: usize = columns.iter().take(sheet.arrow_lane).map(|(column, width)| column.gap() + width).sum();
        for (at, index) in (sheet.rows.start..=sheet.rows.end).enumerate() {
            for banner in sheet.banners.iter().filter(|banner| banner.before == index) {
                let arrow = match banner.arrow {
                    "" => String::new(),
                    arrow => format!("{} {arrow} ", " ".repeat(lane)),
                };
                let text = Span::styled(banner.text.text.clone(), theme::style(banner.text.tone));
                rows.push(Line::from(vec![Span::styled(arrow, theme::style(Tone::Result)), text]).into());
            }
            if index < sheet.rows.end {
                let line = cells(&|column| &column.cells[at]).into();
                rows.push(PagerLine { line, target: Some(Target::Line(index)) });
            }
        }
        if sheet.rows.end < self.height {
            let framed = sheet.frame.within(sheet.rows.end..usize::MAX);
            rows.push(beyond(
                self.height - sheet.rows.end,
                "↓",
                framed.len(),
                format!("ends at {}", sheet.frame_ends[1]),
            ));
        }
        rows
    }

    /// The most rows that fit in `room` lines with their banners. The whole frame is among them if it can be.
    fn fitted(&self, room: usize) -> Sheet {
        let mut count = room.saturating_sub(1).clamp(1, self.height.max(1)).min(self.height);
        let Sheet { frame, shaded, .. } = (self.sheet)(0..0);
        let frame = if frame.len() == 0 { shaded } else { frame };
        let own = self.cursor..self.cursor + 1;
        let wanted = frame.ends().map_or(own.clone(), |[first, last]| first.min(own.start)..own.end.max(last + 1));
        loop {
            let middle = if wanted.len() <= count { wanted.start.midpoint(wanted.end) } else { self.cursor };
            let start = middle.saturating_sub(count / 2).min(self.height - count);
            let sheet = (self.sheet)(start..start + count);
            let lines =
                1 + count + sheet.banners.len() + usize::from(start > 0) + usize::from(start + count < self.height);
            if lines <= room || count <= 1 {
                return sheet;
            }
            count -= ((lines - room) / 2).clamp(1, count - 1);
        }
    }
}

/// The columns to draw, each with its width, and how many more there are on the right.
fn choose_columns(sheet: &Sheet, scroll: usize, room: usize) -> (Vec<(&SheetColumn, usize)>, usize) {
    let scrolls = |column: &SheetColumn| column.kind == Placement::Scrolling;
    let total = |cap: usize, wanted: &dyn Fn(&SheetColumn) -> bool| -> usize {
        sheet.columns.iter().filter(|column| wanted(column)).map(|column| column.gap() + column.width.min(cap)).sum()
    };
    let reserve = if scroll == 0 && total(WIDEST_CELL, &|_| true) <= room { 0 } else { MORE_COLUMNS };
    let pinned = |cap: usize| total(cap, &|column| !scrolls(column)) + reserve;
    let cap = (NARROWEST_CELL..=WIDEST_CELL).rfind(|cap| pinned(*cap) <= room).unwrap_or(NARROWEST_CELL);
    let mut free = room.saturating_sub(pinned(cap));
    let (mut chosen, mut seen, mut hidden) = (Vec::new(), 0, 0);
    for column in &sheet.columns {
        let mut width = column.width.min(cap);
        if scrolls(column) {
            seen += 1;
            if seen <= scroll {
                continue;
            }
            // The first one is cut to fit, or a wide column could never be reached.
            if seen == scroll + 1 {
                width = width.min(free.saturating_sub(column.gap()).max(NARROWEST_CELL));
            }
            if hidden > 0 || column.gap() + width > free {
                hidden += 1;
                continue;
            }
            free -= column.gap() + width;
        }
        chosen.push((column, width));
    }
    (chosen, hidden)
}
