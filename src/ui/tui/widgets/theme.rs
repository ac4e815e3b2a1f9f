//! Colours and glyphs. Each colour is a middle tone that reads on light and dark backgrounds, the pairs that must
//! be told apart are blue and orange, and no meaning is carried by colour alone.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::explain::walk::Tone;

const BLUE: Color = Color::Indexed(32);
const ORANGE: Color = Color::Indexed(166);
const PURPLE: Color = Color::Indexed(133);
const GREEN: Color = Color::Indexed(29);
const GREY: Color = Color::Indexed(244);
const RED: Color = Color::Indexed(167);
const TINTS: [Color; 2] = [PURPLE, Color::Indexed(30)];

pub(crate) const FAINT: Style = Style::new().fg(GREY);
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const KEY: Style = Style::new().fg(BLUE).bold();
/// The clause that acts, or the chosen one of several.
pub(crate) const LIT: Style = Style::new().fg(BLUE).bold().reversed();
pub(crate) const CODE: Style = Style::new().fg(PURPLE);
pub(crate) const RIGHT: Style = Style::new().fg(GREEN).bold();
pub(crate) const WARNING: Style = Style::new().fg(ORANGE);
pub(crate) const ERROR: Style = Style::new().fg(RED).bold();
/// The place of an error in the user's text.
pub(crate) const MISTAKE: Style = ERROR.underlined();

/// Each glyph that the screens use, and what `--ascii` shows in its place.
const ASCII: [(&str, char); 14] = [
    ("┏┗┐┘╭╰╮╯┬├└", '+'),
    ("┃│▌", '|'),
    ("─−", '-'),
    ("━", '='),
    ("▶→›▸", '>'),
    ("←‹", '<'),
    ("↑▲", '^'),
    ("↓", 'v'),
    ("█", '#'),
    ("·…○░•", '.'),
    ("●", 'o'),
    ("◉", '@'),
    ("≠✗", 'x'),
    ("✓", '*'),
];

#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub ascii: bool,
    pub colour: bool,
    /// Rows are seen to move.
    pub motion: bool,
}

impl Look {
    /// Reduces a finished screen to what the user asked for.
    pub(crate) fn apply(self, screen: &mut Buffer) {
        for cell in &mut screen.content {
            if !self.colour {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
            if let Some((_, plain)) = ASCII.iter().find(|(glyphs, _)| self.ascii && glyphs.contains(cell.symbol())) {
                cell.set_char(*plain);
            }
        }
    }
}

/// Gives a cell a pale ground. It is the same on a dark screen as on a light one, so the text takes a dark ink.
pub(crate) fn shade(cell: &mut ratatui::buffer::Cell) {
    let inks = [(BLUE, 19), (ORANGE, 124), (PURPLE, 54), (GREEN, 22), (GREY, 240), (TINTS[1], 23)];
    cell.set_fg(Color::Indexed(inks.iter().find(|(own, _)| *own == cell.fg).map_or(16, |(_, dark)| *dark)))
        .set_bg(Color::Indexed(153));
}

/// A projector washes out grey, and green on a dark ground.
pub(crate) fn sharpen(screen: &mut Buffer) {
    screen.content.iter_mut().filter(|cell| [GREY, GREEN].contains(&cell.fg)).for_each(|cell| cell.fg = Color::Reset);
}

pub(crate) fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Faint => FAINT,
        Tone::Key => KEY.underlined(),
        Tone::Frame => KEY,
        Tone::Twin => Style::new().fg(ORANGE).bold(),
        Tone::Result => Style::new().fg(GREEN).bold(),
        Tone::Current => STRONG.reversed(),
        Tone::Warning => WARNING,
        Tone::Struck => FAINT.crossed_out(),
        Tone::Partition(number) => Style::new().fg(TINTS[number % TINTS.len()]),
    }
}
