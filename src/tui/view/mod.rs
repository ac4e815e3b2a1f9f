//! Draws the workbench. Nothing here changes its state: what scrolls is worked out from the cursor each time, so a
//! resize cannot lose the place.

mod bars;
mod code;
mod grid;
mod pages;
mod scene;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget, Wrap};

use super::keys::Action;
use super::theme;
use super::workbench::{Mode, Workbench};
use crate::console::prose;
use crate::diagnostic::{Diagnostic, printable};

const SMALLEST: (u16, u16) = (50, 18);
/// From this width the text stands beside the picture, not above it.
const SIDE_BY_SIDE: u16 = 150;

/// What a click can land on.
#[derive(Clone, Copy)]
pub enum Target {
    Action(Action),
    /// A line of the picture or of a list, by its index.
    Line(usize),
    Step(usize),
    /// A byte of the editor's text.
    Text(usize),
}

/// What the last drawing found out, which the next event may need.
#[derive(Default)]
pub struct Drawn {
    targets: Vec<(Rect, Target)>,
    /// How many columns did not fit on the right.
    pub hidden_columns: usize,
    pub last_scroll: usize,
    pub page_height: usize,
}

impl Drawn {
    pub fn target(&self, position: Position) -> Option<Target> {
        self.targets.iter().find(|(area, _)| area.contains(position)).map(|(_, target)| *target)
    }
}

struct Canvas<'a> {
    buffer: &'a mut Buffer,
    drawn: Drawn,
    cursor: Option<Position>,
}

impl Canvas<'_> {
    /// Writes a line at the top of `area`, and takes it off the area.
    fn put<'l>(&mut self, area: &mut Rect, line: impl Into<Line<'l>>) -> Rect {
        let row = cut_top(area, 1);
        line.into().render(row, self.buffer);
        row
    }

    fn put_all(&mut self, area: &mut Rect, lines: Vec<Line>) {
        for line in lines {
            self.put(area, line);
        }
    }

    /// Like `put`, for pieces that can be clicked.
    fn put_targets(&mut self, area: &mut Rect, pieces: Vec<(Span, Option<Target>)>) -> Rect {
        let mut x = area.x;
        for (piece, target) in &pieces {
            let width = piece.width().min(u16::MAX.into()) as u16;
            self.drawn
                .targets
                .extend(target.map(|target| (Rect::new(x, area.y, width, 1).intersection(*area), target)));
            x = x.saturating_add(width);
        }
        self.put(area, Line::from_iter(pieces.into_iter().map(|(piece, _)| piece)))
    }
}

fn cut_top(area: &mut Rect, height: usize) -> Rect {
    let top = Rect { height: height.min(area.height.into()) as u16, ..*area };
    (area.y, area.height) = (area.y + top.height, area.height - top.height);
    top
}

fn cut_bottom(area: &mut Rect, height: usize) -> Rect {
    let height = height.min(area.height.into()) as u16;
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

/// `text` as lines that fit `width`.
fn wrapped(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let lines = |line: &str| {
        textwrap::wrap(&printable(line), prose(usize::from(width).max(1)))
            .into_iter()
            .map(|line| Line::styled(line.into_owned(), style))
            .collect::<Vec<_>>()
    };
    text.lines().flat_map(lines).collect()
}

/// An error's reason and its way out.
fn mistake_lines(mistake: &Diagnostic, width: u16) -> Vec<Line<'static>> {
    let reason = if mistake.label.is_empty() { String::new() } else { format!(": {}", mistake.label) };
    let mut lines = wrapped(&format!("✗ {}{reason}", mistake.message), width, theme::ERROR);
    lines.extend(
        mistake.help.iter().take(1).chain(mistake.notes.first()).flat_map(|line| wrapped(line, width, Style::new())),
    );
    lines
}

pub fn draw(workbench: &Workbench, frame: &mut Frame) -> Drawn {
    let whole = frame.area();
    if whole.width < SMALLEST.0 || whole.height < SMALLEST.1 {
        let message =
            format!("framewalk needs at least {}x{}. Enlarge the window, or press q to quit.", SMALLEST.0, SMALLEST.1);
        frame.render_widget(Paragraph::new(message).wrap(Wrap { trim: true }), whole);
        return Drawn::default();
    }
    let mut canvas = Canvas { buffer: frame.buffer_mut(), drawn: Drawn::default(), cursor: None };
    let mut area = Rect { x: whole.x + 1, width: whole.width - 2, ..whole };
    bars::title(workbench, &mut canvas, &mut area);
    bars::hints(workbench, &mut canvas, cut_bottom(&mut area, 1));
    match &workbench.mode {
        Mode::Reading(page, scroll) => pages::page(workbench, page, *scroll, &mut canvas, area),
        Mode::Choosing(chosen) => pages::tables(workbench, *chosen, &mut canvas, area),
        _ => main_screen(workbench, &mut canvas, area),
    }
    let Canvas { drawn, cursor, .. } = canvas;
    cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
    drawn
}

fn main_screen(workbench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
    let beside = area.width >= SIDE_BY_SIDE;
    // On a low screen the row's own sentences come before a pitfall, which the hints still point to.
    let with_pitfall = !beside && area.height >= 20;
    bars::status(workbench, canvas, &mut area, with_pitfall);
    if beside {
        cut_top(&mut area, 1);
        let mut side = Rect { width: area.width * 2 / 5 - 3, ..area };
        (area.x, area.width) = (side.right() + 3, area.width - side.width - 3);
        let mut rule = Rect { x: side.right() + 1, width: 1, ..side };
        (0..rule.height).for_each(|_| _ = canvas.put(&mut rule, Line::styled("│", theme::FAINT)));
        let room = usize::from(side.height) * 2 / 3;
        code::panel(workbench, canvas, &mut side, room);
        cut_top(&mut side, 1);
        let lines = pages::beside(workbench, side.width);
        canvas.put_all(&mut side, lines);
    } else {
        let room = usize::from(area.height) / if matches!(workbench.mode, Mode::Editing) { 2 } else { 6 };
        code::panel(workbench, canvas, &mut area, room.max(2));
    }
    scene::draw(workbench, canvas, area);
}
