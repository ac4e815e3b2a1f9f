//! The columns on a picture's right: the results, what helps to read them, and the frame map.

use super::Picture;
use crate::diagnostic::printable;
use crate::engine::window::{Place, ranking};
use crate::explain::walk::sheet::{Cell, Placement, Sheet, Tone, bracket};
use crate::explain::walk::{Stage, Walk};
use crate::plan::catalog::{Function, WindowFunction};

impl Picture<'_> {
    /// Whether the walk has come to this row.
    fn reached(&self, index: usize) -> bool {
        match (self.stage, self.row) {
            _ if self.revealed || self.twin.is_some() || self.unshuffled.is_some() => true,
            (Stage::Partition | Stage::Order, _) => false,
            (Stage::Frame, Some(row)) => index <= self.walk.position(row),
            _ => true,
        }
    }

    pub(super) fn add_results(&self, sheet: &mut Sheet) {
        use WindowFunction::*;
        let walk = self.walk;
        let title = self.twin.map_or(&walk.call.output.name, |twin| &twin.own_label);
        let add_own = |sheet: &mut Sheet| self.add_result(sheet, walk, title, Tone::Result);
        let add_aid = |sheet: &mut Sheet, title: &str, text: &dyn Fn(&Place) -> String| {
            let make = |index: usize| {
                if self.reached(index) {
                    Cell::new(text(&walk.layout.place(index)), Tone::Plain)
                } else {
                    Cell::new("·", Tone::Faint)
                }
            };
            sheet.add(Cell::new(title, Tone::Faint), Placement::Pinned, true, make);
        };
        let fraction = |(part, all): (usize, usize)| format!("{part}/{all}");
        match walk.call.call.function() {
            _ if self.stage != Stage::Frame || self.twin.is_some() => add_own(sheet),
            // The other rankings cannot change, and would crowd out the rows that did.
            Function::Window(RowNumber) if self.unshuffled.is_some() => add_own(sheet),
            Function::Window(own @ (RowNumber | Rank | DenseRank)) if walk.compares_rankings() => {
                let rankings: [fn(&Place) -> usize; 3] = [ranking::row_number, ranking::rank, ranking::dense_rank];
                for (function, rank) in [RowNumber, Rank, DenseRank].into_iter().zip(rankings) {
                    let name = crate::plan::dialect::spark::entry(function.into()).names[0];
                    if function == own {
                        self.add_result(sheet, walk, name, Tone::Result)
                    } else {
                        add_aid(sheet, name, &|place| rank(place).to_string())
                    }
                    if function == RowNumber && self.unshuffled.is_none() {
                        let arbitrary = |index: usize| self.reached(index) && walk.layout.place(index).peers.len() > 1;
                        sheet
                            .add(Cell::default(), Placement::Mark, false, |index| {
                                Cell::new(if arbitrary(index) { "?" } else { "" }, Tone::Warning)
                            })
                            .width = 1;
                    }
                }
            }
            Function::Window(PercentRank) => {
                add_aid(sheet, "before/others", &|place| fraction(ranking::percent_rank(place)));
                add_own(sheet);
            }
            Function::Window(CumeDist) => {
                add_aid(sheet, "so far/all", &|place| fraction(ranking::cume_dist(place)));
                add_own(sheet);
            }
            Function::Window(Ntile) => {
                add_own(sheet);
                let bucket = |index: usize| {
                    let partition = walk.layout.place(index).partition;
                    let shares = |other: usize| partition.contains(&other) && walk.bucket(other) == walk.bucket(index);
                    let glyph = bracket([index.wrapping_sub(1), index, index + 1].map(shares), ["┐", "│", "┘", "]"]);
                    Cell::new(
                        if shares(index.wrapping_sub(1)) {
                            glyph.to_owned()
                        } else {
                            format!("{glyph} bucket {}", walk.bucket(index))
                        },
                        Tone::Frame,
                    )
                };
                sheet.add(Cell::default(), Placement::Mark, false, bucket);
            }
            _ => add_own(sheet),
        }
        self.add_carried(sheet);
        if let Some(twin) = self.twin {
            let differs =
                |index: usize| Cell::new(if twin.differs(self.row_at(index)) { "≠" } else { "" }, Tone::Warning);
            sheet.add(Cell::default(), Placement::Pinned, false, differs).width = 1;
            self.add_result(sheet, &twin.walk, &twin.label, Tone::Twin);
        }
    }

    /// The user's own column, and the brackets of its islands.
    fn add_carried(&self, sheet: &mut Sheet) {
        let walk = self.walk;
        let Some(carried) = walk.carried.as_ref().filter(|_| self.stage >= Stage::Frame && self.twin.is_none()) else {
            return;
        };
        let make = |index: usize| {
            if self.reached(index) {
                Cell::new(carried.text(self.row_at(index)), Tone::Twin)
            } else {
                Cell::new("·", Tone::Faint)
            }
        };
        sheet.add_values(Cell::new(&carried.title, Tone::Twin), Placement::Pinned, &carried.values, make).choice =
            Some(walk.input.columns.len() + 1);
        let island = |index: usize| {
            let (partition, own) = (walk.layout.place(index).partition, carried.values.get(self.row_at(index)));
            let shares = |other: usize| {
                partition.contains(&other) && self.reached(index) && carried.values.get(self.row_at(other)) == own
            };
            let glyph = bracket([index.wrapping_sub(1), index, index + 1].map(shares), ["┐", "│", "┘", "]"]);
            Cell::new(
                if glyph.is_empty() || shares(index.wrapping_sub(1)) {
                    glyph.to_owned()
                } else {
                    format!("{glyph} island")
                },
                Tone::Twin,
            )
        };
        if carried.is_island {
            sheet.add(Cell::default(), Placement::Mark, false, island).width = 8;
        }
    }

    /// The results of `walk`, after its frame map if that is on.
    fn add_result(&self, sheet: &mut Sheet, walk: &Walk, title: &str, tone: Tone) {
        let mapped = self.map > 0 && self.stage == Stage::Frame && (walk.call.uses_frame() || walk.picks_a_row());
        let title = Cell::new(printable(title), tone);
        if mapped {
            let tone = if tone == Tone::Twin { tone } else { Tone::Frame };
            let heading = if self.twin.is_some() {
                title.clone()
            } else {
                Cell::new(if walk.call.uses_frame() { "frames" } else { "reads" }, Tone::Faint)
            };
            sheet.add(heading, Placement::Pinned, false, |index| Cell::new(self.map_line(walk, index), tone));
        }
        let make = |index: usize| {
            let row = self.row_at(index);
            match self.reached(index) {
                true => {
                    Cell::new(walk.value(walk.position(row)), if self.row == Some(row) { Tone::Current } else { tone })
                }
                false => Cell::new("·", Tone::Faint),
            }
        };
        sheet
            .add_values(
                if mapped && self.twin.is_some() { Cell::default() } else { title },
                Placement::Pinned,
                &walk.values,
                make,
            )
            .choice = std::ptr::eq(walk, self.walk).then_some(walk.input.columns.len());
        if let Some(before) = self.unshuffled.filter(|_| std::ptr::eq(walk, self.walk)) {
            let was = |index: usize| {
                let row = self.row_at(index);
                let changed = before.values.get(before.position(row)) != walk.values.get(walk.position(row));
                Cell::new(
                    if changed { format!("≠ was {}", before.value(before.position(row))) } else { String::new() },
                    Tone::Warning,
                )
            };
            sheet.add(Cell::default(), Placement::Mark, false, was);
        }
    }

    /// A cell for each row of the partition, or for each run of rows if they are many, filled if it is in the frame.
    fn map_line(&self, walk: &Walk, index: usize) -> String {
        let same_partitions =
            self.twin.is_none_or(|twin| twin.walk.call.spec.partition == self.walk.call.spec.partition);
        let rows = if same_partitions { self.walk.layout.place(index).partition } else { 0..walk.height() };
        let reach = walk.reach(&walk.layout.place(walk.position(self.row_at(index)))).unwrap_or_default();
        let inside = |index: usize| reach.contains(&walk.position(self.row_at(index)));
        let first = reach.iter().next().map(|first| self.walk.position(walk.layout.row(first)));
        let cells = rows.len().min(self.map);
        let glyph = |cell: usize| {
            let run = rows.start + cell * rows.len() / cells..rows.start + (cell + 1) * rows.len() / cells;
            if inside(run.start) || inside(run.end - 1) || first.is_some_and(|first| run.contains(&first)) {
                '█'
            } else {
                '·'
            }
        };
        (0..cells).map(glyph).collect()
    }
}
