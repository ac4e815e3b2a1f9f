//! A picture as a grid of texts, each with its meaning. A front end only has to draw it.

use std::ops::Range;

use itertools::Itertools;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::cell;
use crate::value::Column;
use crate::value::show::pad;

/// Widths are measured on so many rows from the top as well, so that they hold still while the rows scroll.
const MEASURED_ROWS: usize = 50;

/// What a text means, which a front end shows by colour and weight. The glyphs say the same without them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Faint,
    /// What acts in this stage.
    Key,
    /// In the current row's frame.
    Frame,
    /// The same, for the second window of a comparison.
    Twin,
    Result,
    /// The current row's result.
    Current,
    Warning,
    /// A row that a step drops, or a value that is skipped.
    Struck,
    /// The tint of the partition with this number.
    Partition(usize),
}

#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub text: String,
    pub tone: Tone,
}

impl Cell {
    pub(crate) fn new(text: impl Into<String>, tone: Tone) -> Self {
        Self { text: text.into(), tone }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    /// Brackets, arrows and the row's number, which stand close together on the left.
    Gutter,
    /// Stays in place when a wide table scrolls sideways.
    Pinned,
    /// Like `Pinned`, but stands close to the column before it.
    Mark,
    Scrolling,
}

pub(crate) struct SheetColumn {
    pub title: Cell,
    pub kind: Placement,
    pub right: bool,
    pub width: usize,
    /// One for each row of the sheet.
    pub cells: Vec<Cell>,
    /// Which of its step's columns it is, for one whose cells can be asked why.
    pub choice: Option<usize>,
}

/// A line between rows: a partition's heading, or the row that an offset looks for in vain.
pub(crate) struct Banner {
    /// The index of the row that it stands before.
    pub before: usize,
    /// Drawn in the gutter, in the lane of the arrow.
    pub arrow: &'static str,
    pub text: Cell,
}

/// Some of the rows of a picture.
pub(crate) struct Sheet {
    /// The indexes of those rows, in the order of the picture.
    pub rows: Range<usize>,
    pub columns: Vec<SheetColumn>,
    pub banners: Vec<Banner>,
    /// Which of the columns holds the cursor and the arrows.
    pub arrow_lane: usize,
    /// The indexes that the current frame covers, also beyond `rows`.
    pub frame: super::Positions,
    /// Its first and its last row in words, for when they are out of sight.
    pub frame_ends: [String; 2],
    /// The indexes that belong with the current row: its frame, the row that it reads, or its group.
    pub shaded: super::Positions,
}

impl Sheet {
    pub(crate) fn new(rows: Range<usize>) -> Self {
        Self {
            rows,
            columns: Vec::new(),
            banners: Vec::new(),
            arrow_lane: 0,
            frame: Default::default(),
            frame_ends: Default::default(),
            shaded: Default::default(),
        }
    }

    /// Adds a column, with the cell that `make` gives for each index.
    pub(crate) fn add(
        &mut self,
        title: Cell,
        kind: Placement,
        right: bool,
        make: impl Fn(usize) -> Cell,
    ) -> &mut SheetColumn {
        let cells = self.rows.clone().map(make).collect_vec();
        let width = cells.iter().chain([&title]).map(|cell| cell.text.width()).max().unwrap_or(0);
        self.columns.push_mut(SheetColumn { title, kind, right, width, cells, choice: None })
    }

    /// Adds a column that shows `values`.
    pub(crate) fn add_values(
        &mut self,
        title: Cell,
        kind: Placement,
        values: &Column,
        make: impl Fn(usize) -> Cell,
    ) -> &mut SheetColumn {
        let widest = (0..values.len().min(MEASURED_ROWS)).map(|row| cell(values, row).width()).max().unwrap_or(0);
        let column = self.add(title, kind, values.ty.is_numeric(), make);
        column.width = column.width.max(widest);
        column
    }

    /// Adds the cursor, and the number that each row keeps.
    pub(crate) fn add_gutter(&mut self, height: usize, arrow: impl Fn(usize) -> Cell, number: impl Fn(usize) -> Cell) {
        self.arrow_lane = self.columns.len();
        self.add(Cell::default(), Placement::Gutter, false, arrow).width = 2;
        let numbers = self.add(Cell::new("#", Tone::Faint), Placement::Gutter, true, number);
        numbers.width = numbers.width.max(height.to_string().len());
    }

    /// The sheet without tones, however wide that is.
    pub(crate) fn text(&self) -> String {
        let line = |cell: &dyn Fn(&SheetColumn) -> &Cell| {
            self.columns
                .iter()
                .map(|column| " ".repeat(column.gap()) + &pad(&cell(column).text, column.width, column.right))
                .join("")
                .trim_end()
                .to_owned()
        };
        let rows = self.rows.clone().enumerate().flat_map(|(at, index)| {
            let banners = self
                .banners
                .iter()
                .filter(move |banner| banner.before == index)
                .map(|banner| format!(" {}", banner.text.text));
            banners.chain([line(&|column| &column.cells[at])])
        });
        [line(&|column| &column.title)].into_iter().chain(rows).map(|line| line + "\n").collect()
    }
}

impl SheetColumn {
    /// The space before it.
    pub(crate) fn gap(&self) -> usize {
        if matches!(self.kind, Placement::Gutter | Placement::Mark) { 1 } else { 2 }
    }
}

/// The piece of a bracket for a row, from whether the row before, the row itself and the row after are inside it.
/// `glyphs` are those for the top, the middle, the bottom and a row alone.
pub(crate) fn bracket([before, own, after]: [bool; 3], glyphs: [&'static str; 4]) -> &'static str {
    match (before, own, after) {
        (_, false, _) => "",
        (false, _, true) => glyphs[0],
        (true, _, true) => glyphs[1],
        (true, _, false) => glyphs[2],
        (false, _, false) => glyphs[3],
    }
}

/// `text` cut to `width` cells, with `…` for the rest.
pub(crate) fn shortened(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut kept: String = text
        .chars()
        .scan(0, |used, c| {
            *used += c.width().unwrap_or(0);
            (*used < width).then_some(c)
        })
        .collect();
    // A sequence such as an emoji's can be wider than its characters.
    while kept.width() >= width && kept.pop().is_some() {}
    kept + "…"
}
