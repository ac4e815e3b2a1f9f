//! What a sheet's tones and glyphs become on a page, where lines can be drawn.

use crate::explain::walk::{Cell, Placement, Sheet, Tone};

/// One row's piece of a bracket or an arrow.
#[derive(Clone, Copy)]
pub(crate) enum Stroke {
    /// Around a frame it stands on the left of its rows, and around a tie or a bucket on the right.
    Bracket {
        left: bool,
        opens: bool,
        closes: bool,
    },
    /// Where an arrow turns: at the row that is read or, with a head, at the current row.
    Elbow {
        down: bool,
        head: bool,
    },
    Shaft,
    Cursor,
}

/// The stroke that a cell starts with, and the text after it. A user's text is never in such a column.
pub(crate) fn stroke(kind: Placement, cell: &Cell) -> (Option<Stroke>, &str) {
    let bracket =
        |left, glyph| Stroke::Bracket { left, opens: "┏[┐]".contains(glyph), closes: "┗[┘]".contains(glyph) };
    let mut characters = cell.text.trim_start().chars();
    let stroke = match (kind, characters.next()) {
        (Placement::Gutter, Some(glyph @ ('┏' | '┃' | '┗' | '['))) => bracket(true, glyph),
        (Placement::Mark, Some(glyph @ ('┐' | '│' | '┘' | ']'))) => bracket(false, glyph),
        (Placement::Gutter, Some(glyph @ ('╭' | '╰'))) => {
            Stroke::Elbow { down: glyph == '╭', head: characters.next() == Some('▶') }
        }
        (Placement::Gutter, Some('│')) => Stroke::Shaft,
        (Placement::Gutter, Some('▶')) => Stroke::Cursor,
        _ => return (None, &cell.text),
    };
    (Some(stroke), characters.as_str().trim_start())
}

/// The number that the sheet's row `at` keeps as it moves.
pub(crate) fn row_number(sheet: &Sheet, at: usize) -> &str {
    &sheet.columns[sheet.arrow_lane + 1].cells[at].text
}

/// Its class in the style sheets.
pub(crate) fn style(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Faint => "faint",
        Tone::Key => "key",
        Tone::Frame => "frame",
        Tone::Twin => "twin",
        Tone::Result => "result",
        Tone::Current => "current",
        Tone::Warning => "warning",
        Tone::Struck => "struck",
        Tone::Partition(number) => ["tint-a", "tint-b"][number % 2],
    }
}

/// Each colour's name, and its value on a light and on a dark page.
pub(crate) const PALETTE: [(&str, &str, &str); 12] = [
    ("paper", "#ffffff", "#14171c"),
    ("panel", "#f4f5f7", "#1e232b"),
    ("rule", "#d5d9df", "#39414d"),
    ("ink", "#1c2128", "#e6e9ee"),
    ("grey", "#626b77", "#9aa4b2"),
    ("blue", "#0b5fc0", "#6cb2ff"),
    ("wash", "#e3effd", "#1a2f4b"),
    ("green", "#11703f", "#5fd394"),
    ("orange", "#ad4a00", "#ffa657"),
    ("purple", "#8340b5", "#d2a3f7"),
    ("teal", "#0a6e78", "#56cdd8"),
    ("red", "#b3261e", "#ff8a80"),
];

/// The colour of the text and strokes of each class.
pub(crate) const INKS: [(&str, &str); 13] = [
    ("faint", "grey"),
    ("struck", "grey"),
    ("key", "blue"),
    ("frame", "blue"),
    ("keyword", "blue"),
    ("result", "green"),
    ("literal", "green"),
    ("twin", "orange"),
    ("warning", "orange"),
    ("function", "purple"),
    ("tint-a", "purple"),
    ("tint-b", "teal"),
    ("error", "red"),
];
