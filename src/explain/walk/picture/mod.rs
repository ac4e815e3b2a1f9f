//! The picture of a window in each stage. Each family of functions has its own in stage 4.

mod results;

use std::ops::Range;

use super::compare::Twin;
use super::sheet::{Banner, Cell, Placement, Sheet, Tone, bracket};
use super::{Stage, Walk, cell, label};
use crate::diagnostic::{plural, printable};
use crate::engine::window::Place;
use crate::plan::{Direction, Expr};
use crate::value::Column;

const FRAME_BRACKET: [&str; 4] = ["┏", "┃", "┗", "["];

/// What to draw of a walk.
#[derive(Clone, Copy)]
pub(crate) struct Picture<'a> {
    pub walk: &'a Walk,
    pub stage: Stage,
    /// The row that the cursor is on. Without one, nothing is marked and each result shows.
    pub row: Option<usize>,
    /// Shows the results of the rows that the walk has not reached yet.
    pub revealed: bool,
    /// How many cells wide the frame map is. With 0 there is none.
    pub map: usize,
    pub twin: Option<&'a Twin>,
    /// The same window before its ties were shuffled.
    pub unshuffled: Option<&'a Walk>,
    /// Whether the window over time goes with it.
    pub chart: bool,
}

/// A column of the input or a key, and the parts that it plays in the window.
struct PictureColumn {
    title: String,
    values: Column,
    partition: bool,
    /// Its place among the order keys.
    order: Option<(usize, Direction)>,
    argument: bool,
    /// Its place in the input.
    choice: Option<usize>,
}

impl<'a> Picture<'a> {
    pub(crate) fn new(walk: &'a Walk, stage: Stage) -> Self {
        Self { walk, stage, row: None, revealed: false, map: 0, twin: None, unshuffled: None, chart: false }
    }

    /// The place of the row whose frame is shown.
    fn focus(&self) -> Option<Place> {
        let row = self.row.filter(|row| self.stage == Stage::Frame && *row < self.walk.height())?;
        Some(self.walk.layout.place(self.walk.position(row)))
    }

    fn row_at(&self, index: usize) -> usize {
        self.walk.row_at(self.stage, index)
    }

    pub(crate) fn sheet(&self, rows: Range<usize>) -> Sheet {
        let (walk, focus) = (self.walk, self.focus());
        let mut sheet = Sheet::new(rows);
        if let Some(place) = &focus {
            sheet.frame = walk.reach(place).filter(|_| walk.call.uses_frame()).unwrap_or_default();
            sheet.shaded = walk.reach(place).filter(|_| self.twin.is_none()).unwrap_or_default();
            if let Some(ends) = sheet.frame.ends() {
                sheet.frame_ends = ends.map(|position| self.landmark(position));
            }
            // Of two brackets, each has the colour of its column.
            self.add_frame_lane(&mut sheet, walk, if self.twin.is_some() { Tone::Result } else { Tone::Frame });
            self.twin.iter().for_each(|twin| self.add_frame_lane(&mut sheet, &twin.walk, Tone::Twin));
        }
        let tinted = (Stage::Partition..=Stage::Frame).contains(&self.stage);
        let number = |index: usize| {
            let tone = if tinted { Tone::Partition(walk.layout.place(index).partition_number) } else { Tone::Faint };
            Cell::new(walk.row_number(self.row_at(index)).to_string(), tone)
        };
        let arrow = self.arrow(focus.as_ref());
        sheet.add_gutter(walk.height(), |index| self.arrow_cell(index, arrow.as_ref()), number);
        let shown = self.shown();
        let sorted = matches!(self.stage, Stage::Order | Stage::Frame);
        let last_key =
            shown.iter().rposition(|shown| shown.order.is_some()).filter(|_| sorted && walk.layout.has_ties());
        for (at, shown) in shown.iter().enumerate() {
            self.add_input(&mut sheet, shown, focus.as_ref());
            if last_key == Some(at) {
                self.add_ties(&mut sheet);
            }
        }
        self.add_results(&mut sheet);
        if tinted {
            self.add_banners(&mut sheet, focus.as_ref(), arrow.as_ref());
        }
        sheet
    }

    /// A row by its number and its first order key, such as `row 7 (day = 3)`.
    fn landmark(&self, position: usize) -> String {
        let (walk, row) = (self.walk, self.walk.layout.row(position));
        match walk.call.spec.order.first().zip(walk.input.keys.order.first()) {
            Some((key, (values, _))) => {
                format!("row {} ({} = {})", walk.row_number(row), label(&key.expr), cell(values, row))
            }
            None => format!("row {}", walk.row_number(row)),
        }
    }

    /// The bracket around the rows that are in the current row's frame in `walk`.
    fn add_frame_lane(&self, sheet: &mut Sheet, walk: &Walk, tone: Tone) {
        let Some(row) = self.row.filter(|_| walk.call.uses_frame()) else { return };
        let frame = walk.frame(&walk.layout.place(walk.position(row)));
        let inside = |index: usize| index < walk.height() && frame.contains(&walk.position(self.row_at(index)));
        let glyph = |index: usize| {
            Cell::new(bracket([index.wrapping_sub(1), index, index + 1].map(inside), FRAME_BRACKET), tone)
        };
        sheet.add(Cell::default(), Placement::Gutter, false, glyph).width = 1;
    }

    /// The index that the arrow comes from, and the one it points at. It may come from just outside the partition.
    fn arrow(&self, focus: Option<&Place>) -> Option<(isize, isize)> {
        let place = focus.filter(|_| self.walk.picks_a_row())?;
        let beyond = self.walk.reader.as_ref().filter(|reader| reader.looks_from(place.position)).map(|reader| {
            if reader.step < 0 { place.partition.start as isize - 1 } else { place.partition.end as isize }
        });
        Some((self.walk.source(place).map(|source| source as isize).or(beyond)?, place.position as isize))
    }

    fn arrow_cell(&self, index: usize, arrow: Option<&(isize, isize)>) -> Cell {
        let (at, current) = (index as isize, self.row == Some(self.row_at(index)));
        let same_partition = |other: isize| self.walk.layout.place(index).partition.contains(&(other as usize));
        let glyph = match arrow.copied().filter(|(from, to)| from != to && same_partition(*to)) {
            Some((from, to)) if at == to => {
                if from < to {
                    "╰▶"
                } else {
                    "╭▶"
                }
            }
            Some((from, to)) if at == from => {
                if from < to {
                    "╭─"
                } else {
                    "╰─"
                }
            }
            Some((from, to)) if (from.min(to)..from.max(to)).contains(&at) => "│",
            _ if current => " ▶",
            _ => "",
        };
        Cell::new(glyph, Tone::Result)
    }

    fn shown(&self) -> Vec<PictureColumn> {
        let (call, input) = (&self.walk.call, &self.walk.input);
        let plain = |title: &str, values: &Column| PictureColumn {
            title: printable(title),
            values: values.clone(),
            partition: false,
            order: None,
            argument: false,
            choice: None,
        };
        let mut shown: Vec<PictureColumn> = input
            .table()
            .fields
            .iter()
            .zip(&input.table().columns())
            .map(|(field, values)| plain(&field.name, values))
            .collect();
        shown.iter_mut().enumerate().for_each(|(at, shown)| shown.choice = Some(at));
        let mut computed: Vec<Expr> = Vec::new();
        // A key that is not a column of the table gets a column of its own.
        let mut find = |shown: &mut Vec<PictureColumn>, expr: &Expr, values: &Column| {
            let own = self.walk.column_index(expr);
            own.or_else(|| Some(self.walk.input.columns.len() + computed.iter().position(|known| known == expr)?))
                .unwrap_or_else(|| {
                    computed.push(expr.clone());
                    shown.push(plain(&label(expr), values));
                    shown.len() - 1
                })
        };
        let in_window = (Stage::Partition..=Stage::Frame).contains(&self.stage);
        for (expr, values) in call.spec.partition.iter().zip(&input.keys.partition).filter(|_| in_window) {
            let at = find(&mut shown, expr, values);
            shown[at].partition = true;
        }
        for (rank, (key, (values, direction))) in call.spec.order.iter().zip(&input.keys.order).enumerate() {
            if in_window || key.expr.column().is_some() {
                let at = find(&mut shown, &key.expr, values);
                shown[at].order.get_or_insert((rank, *direction));
            }
        }
        let ordered = call
            .call
            .within_group
            .iter()
            .map(|key| &key.expr)
            .zip(input.arguments.within_group.iter().map(|(values, _)| values));
        let varying = call
            .call
            .args
            .iter()
            .enumerate()
            .filter(|(at, _)| call.call.entry.param(*at).is_some_and(|param| !param.constant));
        let arguments = varying
            .map(|(_, arg)| arg)
            .zip(&input.arguments.values)
            .chain(ordered)
            .chain(call.call.filter.iter().zip(&input.arguments.filter));
        for (expr, values) in arguments.filter(|(expr, _)| {
            !expr.is_constant() && (self.stage == Stage::Frame || expr.written().column().is_some())
        }) {
            let at = find(&mut shown, expr, values);
            shown[at].argument = true;
        }
        // Once the rows are gathered, each partition's heading says what its keys are.
        shown.retain(|shown| {
            !(self.stage > Stage::Partition && shown.partition && shown.order.is_none() && !shown.argument)
        });
        shown
    }

    fn add_input(&self, sheet: &mut Sheet, shown: &PictureColumn, focus: Option<&Place>) {
        let (walk, keys) = (self.walk, self.walk.call.spec.order.len());
        let sorted = shown.order.filter(|_| matches!(self.stage, Stage::Order | Stage::Frame));
        let title = match sorted {
            Some((rank, direction)) => {
                let rank = if keys > 1 { (rank + 1).to_string() } else { String::new() };
                format!("{} {}{rank}", shown.title, if direction.descending { "↓" } else { "↑" })
            }
            None => shown.title.clone(),
        };
        let acts = match self.stage {
            Stage::Partition => shown.partition,
            Stage::Order => sorted.is_some(),
            Stage::Frame => shown.argument || (sorted.is_some() && !walk.call.uses_frame() && !walk.picks_a_row()),
            _ => false,
        };
        let (reach, source) = (
            focus.and_then(|place| walk.reach(place)),
            focus.filter(|_| walk.picks_a_row()).map(|place| walk.source(place)),
        );
        let make = |index: usize| {
            let row = self.row_at(index);
            let read = shown.argument && reach.as_ref().is_some_and(|reach| reach.contains(&index));
            let excluded = !read
                && shown.argument
                && walk.call.uses_frame()
                && focus.is_some_and(|place| walk.bounds(place).contains(&index));
            let tone = match self.stage {
                _ if excluded => Tone::Struck,
                _ if read && !walk.counts(index) && walk.call.uses_frame() => Tone::Struck,
                _ if read && source.is_none_or(|source| source == Some(index)) => Tone::Frame,
                Stage::Partition if acts => Tone::Partition(walk.layout.place(index).partition_number),
                _ if focus.is_some_and(|place| !place.partition.contains(&index)) || shown.values.is_null(row) => {
                    Tone::Faint
                }
                _ => Tone::Plain,
            };
            Cell::new(cell(&shown.values, row), tone)
        };
        let kind = if shown.partition || shown.order.is_some() || shown.argument {
            Placement::Pinned
        } else {
            Placement::Scrolling
        };
        sheet
            .add_values(Cell::new(title, if acts { Tone::Key } else { Tone::Plain }), kind, &shown.values, make)
            .choice = shown.choice;
    }

    fn add_ties(&self, sheet: &mut Sheet) {
        let tie = |index: usize| {
            let peers = self.walk.layout.place(index).peers;
            Cell::new(
                bracket([index > peers.start, true, index + 1 < peers.end], ["┐ tie", "│", "┘", ""]),
                Tone::Warning,
            )
        };
        sheet.add(Cell::default(), Placement::Mark, false, tie).width = 5;
    }

    fn add_banners(&self, sheet: &mut Sheet, focus: Option<&Place>, arrow: Option<&(isize, isize)>) {
        let walk = self.walk;
        let missing = focus.zip(arrow).filter(|(place, (from, _))| !place.partition.contains(&(*from as usize)));
        let ghost = |before: usize, arrow: &'static str, place: &Place| Banner {
            before,
            arrow,
            text: Cell::new(format!("no row here: {}", walk.value(place.position)), Tone::Frame),
        };
        for index in sheet.rows.start..=sheet.rows.end {
            if let Some((place, _)) = missing.filter(|(place, (from, to))| from > to && place.partition.end == index) {
                sheet.banners.push(ghost(index, "╰─", place));
            }
            let Some(place) = (index < sheet.rows.end).then(|| walk.layout.place(index)) else { break };
            if place.partition.start == index || index == sheet.rows.start {
                let name = if walk.call.spec.partition.is_empty() {
                    "one partition".to_owned()
                } else {
                    walk.partition_name(place.partition_number)
                };
                let text = format!("▌{name} · {}", plural(place.partition.len(), "row"));
                sheet.banners.push(Banner {
                    before: index,
                    arrow: "",
                    text: Cell::new(text, Tone::Partition(place.partition_number)),
                });
            }
            if let Some((place, _)) = missing.filter(|(place, (from, to))| from < to && place.partition.start == index)
            {
                sheet.banners.push(ghost(index, "╭─", place));
            }
        }
    }
}
