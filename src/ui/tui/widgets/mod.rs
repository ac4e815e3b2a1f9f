//! Draws the frame around each screen, and holds the parts that screens are drawn from.

pub(crate) mod chart;
pub(crate) mod code;
pub(crate) mod editor;
pub(crate) mod grid;
pub(crate) mod menu;
mod pager;
pub(crate) mod shown;
pub(crate) mod text_screen;
pub(crate) mod theme;

pub(crate) use code::Code;
pub(crate) use editor::Editor;
pub(crate) use grid::Grid;
pub(crate) use menu::{Item, Menu};
pub(crate) use pager::{Pager, PagerLine};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget, Wrap};
pub(crate) use text_screen::TextScreen;
pub(crate) use theme::Look;
use unicode_width::UnicodeWidthStr;

use super::shell::{Action, Context, Screen, Tab, chrome};
use crate::diagnostic::{Diagnostic, printable};
use crate::explain::walk::sheet::shortened;
use crate::ui::console::prose;

/// In a text of more lines, a mistake may be out of sight.
const LONG_TEXT: usize = 8;
const SMALLEST: (u16, u16) = (50, 18);
/// From this width the user's text stands beside the rest, not above or under it.
pub(crate) const SIDE_BY_SIDE: u16 = 108;

/// What a click can land on.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Action(Action),
    /// A line of the picture or of a list, by its index.
    Line(usize),
    Step(usize),
    /// A line of the picture, and the choice of one of its columns.
    Cell(usize, usize),
    /// A byte of the editor's text.
    Text(usize),
}

/// What the last drawing found out, which the next event may need.
#[derive(Default)]
pub(crate) struct Drawn {
    targets: Vec<(Rect, Target)>,
    /// How many columns did not fit on the right.
    pub hidden_columns: usize,
    /// The first line in sight of a text that scrolls.
    pub scroll: usize,
    pub last_scroll: usize,
    pub page_height: usize,
}

impl Drawn {
    /// The lines of the picture that were in sight, each with its place on the screen.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (usize, u16)> {
        self.targets
            .iter()
            .filter_map(|(area, target)| if let Target::Line(index) = target { Some((*index, area.y)) } else { None })
    }

    pub(crate) fn has_more_below(&self) -> bool {
        self.scroll < self.last_scroll
    }

    pub(crate) fn target(&self, position: Position) -> Option<Target> {
        self.targets.iter().find(|(area, _)| area.contains(position)).map(|(_, target)| *target)
    }
}

pub(crate) struct Canvas<'a> {
    buffer: &'a mut Buffer,
    pub drawn: Drawn,
    cursor: Option<Position>,
}

impl Canvas<'_> {
    /// Writes a line at the top of `area`, and takes it off the area. All text reaches the screen through here.
    pub(crate) fn put<'l>(&mut self, area: &mut Rect, line: impl Into<Line<'l>>) -> Rect {
        let row = cut_top(area, 1);
        let mut line = line.into();
        line.spans.iter_mut().for_each(|span| span.content = printable(&span.content).into());
        line.render(row, self.buffer);
        row
    }

    pub(crate) fn put_row(&mut self, area: &mut Rect, row: PagerLine) {
        let place = self.put(area, row.line);
        self.drawn.targets.extend(row.target.map(|target| (place, target)));
    }

    /// Draws a border with a quiet title, and gives what is inside it.
    pub(crate) fn pane(&mut self, area: Rect, title: &str) -> Rect {
        use ratatui::widgets::{Block, BorderType, Padding};

        let title = format!(" {} ", shortened(&printable(title), usize::from(area.width).saturating_sub(6).max(2)));
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(theme::FAINT)
            .padding(Padding::horizontal(1))
            .title(title);
        let inside = block.inner(area);
        block.render(area, self.buffer);
        inside
    }

    /// Where there is no room for a pane.
    pub(crate) fn rule(&mut self, area: &mut Rect, title: &str) {
        self.put(area, Line::styled(format!("─ {title} {}", "─".repeat(area.width.into())), theme::FAINT));
    }

    pub(crate) fn shade(&mut self, area: Rect) {
        area.intersection(self.buffer.area).positions().for_each(|place| theme::shade(&mut self.buffer[place]));
    }

    /// A page's title, with `aside` on the right.
    pub(crate) fn heading(&mut self, area: &mut Rect, title: &str, aside: &str) {
        let room = usize::from(area.width).saturating_sub(aside.width() + 2).max(2);
        let mut row = self.put(area, Line::styled(aside, theme::FAINT).right_aligned());
        self.put(&mut row, Span::styled(shortened(&printable(title), room), theme::KEY));
    }

    /// What stands above a menu: a heading, any `words`, and a blank line.
    pub(crate) fn introduce(&mut self, area: &mut Rect, title: &str, aside: &str, words: &str) {
        self.heading(area, title, aside);
        self.put_all(area, wrapped(words, area.width, Style::new()));
        cut_top(area, 1);
    }

    /// A title for the back of a room: a bar across the screen.
    pub(crate) fn banner(&mut self, area: &mut Rect, title: Span, aside: &str) {
        let style = title.style.bold().reversed();
        let room = usize::from(area.width).saturating_sub(aside.width() + 4);
        let words = crate::value::show::pad(&shortened(&printable(&title.content), room), room, false);
        self.put(area, Span::styled(format!(" {words}  {aside} "), style));
    }

    pub(crate) fn put_all(&mut self, area: &mut Rect, lines: Vec<Line>) {
        for line in lines {
            self.put(area, line);
        }
    }

    /// Like `put`, for pieces that can be clicked.
    pub(crate) fn put_targets(&mut self, area: &mut Rect, pieces: Vec<(Span, Option<Target>)>) -> Rect {
        let mut x = area.x;
        for (piece, target) in &pieces {
            let width = piece.width().min(u16::MAX.into()) as u16;
            let place = Rect::new(x, area.y, width, 1).intersection(*area);
            self.drawn.targets.extend(target.map(|target| (place, target)));
            x = x.saturating_add(width);
        }
        self.put(area, Line::from_iter(pieces.into_iter().map(|(piece, _)| piece)))
    }
}

pub(crate) fn cut_top(area: &mut Rect, height: usize) -> Rect {
    let top = Rect { height: height.min(area.height.into()) as u16, ..*area };
    (area.y, area.height) = (area.y + top.height, area.height - top.height);
    top
}

pub(crate) fn cut_bottom(area: &mut Rect, height: usize) -> Rect {
    let height = height.min(area.height.into()) as u16;
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

/// `text` as lines that fit `width`.
pub(crate) fn wrapped(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let lines = text.lines().map(printable).collect::<Vec<_>>();
    let pieces = lines.iter().flat_map(|line| textwrap::wrap(line, prose(usize::from(width).max(1))));
    pieces.map(|piece| Line::styled(piece.into_owned(), style)).collect()
}

/// An error's reason and its way out.
pub(crate) fn mistake_lines(mistake: &Diagnostic, width: u16) -> Vec<Line<'static>> {
    let reason = if mistake.label.is_empty() { String::new() } else { format!(": {}", mistake.label) };
    let is_long = mistake.span.whole_text().lines().nth(LONG_TEXT).is_some();
    let place = if is_long { format!("{}: ", mistake.span.place()) } else { String::new() };
    let mut lines = wrapped(&format!("✗ {place}{}{reason}", mistake.message), width, theme::ERROR);
    let more = [("help", mistake.help.first()), ("note", mistake.notes.first())];
    let more = more.into_iter().filter_map(|(kind, text)| Some(format!("{kind}: {}", text?)));
    lines.extend(more.flat_map(|line| wrapped(&line, width, Style::new())));
    lines
}

/// Takes `width` columns off the left, and draws a rule beside them.
pub(crate) fn cut_left(canvas: &mut Canvas, area: &mut Rect, width: u16) -> Rect {
    let side = Rect { width, ..*area };
    (area.x, area.width) = (side.right() + 3, area.width - width - 3);
    let mut rule = Rect { x: side.right() + 1, width: 1, ..side };
    (0..rule.height).for_each(|_| _ = canvas.put(&mut rule, Line::styled("│", theme::FAINT)));
    side
}

pub(crate) fn draw(tab: Tab, screen: &dyn Screen, context: &Context, buffer: &mut Buffer) -> (Drawn, Option<Position>) {
    let whole = buffer.area;
    if whole.width < SMALLEST.0 || whole.height < SMALLEST.1 {
        let message =
            format!("framewalk needs at least {}x{}. Enlarge the window, or press q to quit.", SMALLEST.0, SMALLEST.1);
        Paragraph::new(message).wrap(Wrap { trim: true }).render(whole, buffer);
        return (Drawn::default(), None);
    }
    let mut canvas = Canvas { buffer, drawn: Drawn::default(), cursor: None };
    let mut area = Rect { x: whole.x + 1, width: whole.width - 2, ..whole };
    if !screen.is_projected() {
        chrome::title(tab, screen.facts(context), &mut canvas, &mut area);
    }
    let hints = cut_bottom(&mut area, 1);
    let mut notice = wrapped(&context.notice, area.width, theme::WARNING);
    notice.truncate(3);
    canvas.put_all(&mut cut_bottom(&mut area, notice.len()), notice);
    screen.draw(context, &mut canvas, area);
    if screen.is_projected() {
        theme::sharpen(canvas.buffer);
    }
    chrome::hints(&screen.keys(context), &mut canvas, hints);
    (canvas.drawn, canvas.cursor)
}
