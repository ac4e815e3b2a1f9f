//! What happens in each stage, and why one row got its value, in that row's own values.

mod counter;
mod frame;
mod rankings;
mod steps;

use itertools::Itertools;

use super::{Stage, Walk, cell, label};
use crate::diagnostic::{DialectName, plural, printable};
use crate::engine::window::Place;
use crate::plan::catalog::{Function, Reads, WindowFunction};
use crate::plan::{FrameUnit, SortKey};
use crate::value::Type;

#[derive(Default)]
pub(crate) struct Explanation {
    pub words: String,
    /// Such as `100 + 150 = 250`.
    pub arithmetic: String,
    /// Says that the engine may give another answer, where that is so.
    pub caution: String,
}

impl Explanation {
    pub(crate) fn words(words: impl Into<String>) -> Self {
        Self { words: words.into(), ..Self::default() }
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &String> {
        [&self.words, &self.arithmetic, &self.caution].into_iter().filter(|line| !line.is_empty())
    }
}

impl Walk {
    /// What `stage` shows while the cursor is on `row`.
    pub(crate) fn explain(&self, stage: Stage, row: usize) -> Explanation {
        let (name, rows) = (self.call.call.name, plural(self.height(), "row"));
        if self.height() == 0 {
            return Explanation::words(format!("No rows reach this window, so {name} has nothing to do."));
        }
        let place = self.layout.place(self.position(row));
        let promise = format!(
            "Here they are in the window's order, but only a final ORDER BY makes {} promise an order.",
            self.dialect()
        );
        Explanation::words(match stage {
            Stage::Input => format!(
                "{name} gives each row a value of its own, and drops none. Why does row {} get {}? The next steps show why.",
                self.row_number(row),
                self.value(place.position)
            ),
            Stage::Partition => self.partition_words(&place),
            Stage::Order => self.order_words(&place),
            Stage::Frame => return self.explain_row(&place),
            Stage::Result => format!(
                "{rows} in, {rows} out, with the new column {}. {}",
                printable(&self.call.output.name),
                match (&self.call.spec.partition[..], &self.call.spec.order[..]) {
                    ([], []) => "GROUP BY would have left one row.",
                    _ => &promise,
                }
            ),
        })
    }

    /// What the user did not write, each with the stage in which it acts.
    pub(crate) fn implied(&self) -> Vec<(Stage, String)> {
        let spec = &self.call.spec;
        let unplaced = spec
            .order
            .iter()
            .zip(&self.input.keys.order)
            .filter(|(key, (values, _))| key.nulls_first.is_none() && values.validity().is_some());
        let nulls = unplaced.map(|(key, (_, direction))| {
            let end = if direction.nulls_first { "FIRST" } else { "LAST" };
            // MySQL has no such words.
            let words = if self.dialect() == DialectName::MySql {
                format!("has its NULLs {}", end.to_lowercase())
            } else {
                format!("NULLS {end}")
            };
            (Stage::Order, format!("implied: {} {words}", label(&key.expr)))
        });
        let frame = match self.call.uses_frame() {
            true => spec.frame_implied.then(|| format!("implied: {}", spec.frame)),
            false => Some(format!("{} uses no frame", self.call.call.name)),
        };
        nulls.chain(frame.map(|frame| (Stage::Frame, frame))).collect()
    }

    /// A partition by its keys' values, such as `north`.
    pub(crate) fn whereabouts(&self, place: &Place) -> String {
        let row = self.layout.row(place.partition.start);
        match &self.input.keys.partition[..] {
            [] => "the table".to_owned(),
            [key] if key.ty.is_text() && !key.get(row).text().is_empty() => cell(key, row),
            _ => format!("partition {}", self.partition_name(place.partition_number)),
        }
    }

    /// The number that a row keeps as it moves.
    pub(crate) fn number(&self, position: usize) -> usize {
        self.row_number(self.layout.row(position))
    }

    fn order_names(&self) -> String {
        self.call.spec.order.iter().map(|key| label(&key.expr)).join(" and ")
    }

    fn partition_words(&self, place: &Place) -> String {
        let keys = self.call.spec.partition.iter().map(label).join(" and ");
        if keys.is_empty() {
            return "This window has no partition keys, so the whole table is one partition.".to_owned();
        }
        let row = self.layout.row(place.position);
        let null = self.input.keys.partition.iter().any(|key| key.is_null(row));
        format!(
            "Rows with the same {keys} are gathered into {}. Row {} is {} with {}, and the function sees no others.{}",
            plural(self.layout.partition_count(), "partition"),
            self.row_number(row),
            if place.partition.len() == 1 {
                "the only row".to_owned()
            } else {
                format!("one of the {} rows", place.partition.len())
            },
            self.partition_name(place.partition_number),
            if null { " NULL keys make a partition like any other." } else { "" }
        )
    }

    fn order_words(&self, place: &Place) -> String {
        if self.call.spec.order.is_empty() {
            return "This window has no order, so nothing is sorted, and no row of a partition comes before another."
                .to_owned();
        }
        let key = |key: &SortKey| {
            let ends = match key.expr.ty {
                Type::Enum(_) => ["in the order of its ENUM", "against the order of its ENUM"],
                ref ty if ty.is_text() => ["A to Z, as text", "Z to A, as text"],
                ref ty if ty.is_datetime() => ["earliest first", "latest first"],
                _ => ["smallest first", "largest first"],
            };
            format!("{} ({})", label(&key.expr), ends[usize::from(key.descending)])
        };
        let mut words =
            format!("Each partition is sorted by {}.", self.call.spec.order.iter().map(key).join(", then by "));
        let nullable = self
            .call
            .spec
            .order
            .iter()
            .zip(&self.input.keys.order)
            .find(|(_, (values, _))| values.validity().is_some());
        if let Some((key, (_, direction))) = nullable {
            words +=
                &format!(" A NULL {} goes {}.", label(&key.expr), if direction.nulls_first { "first" } else { "last" });
        }
        let ties = match place.peers.len() {
            1 if self.layout.has_ties() => {
                format!("Row {} ties with no other; the brackets show rows that do.", self.number(place.position))
            }
            1 => "No two rows tie.".to_owned(),
            _ => format!(
                "{} have the same {}: they tie, and {} may put them in any order.",
                self.name_rows(place.peers.clone()),
                self.order_names(),
                self.dialect()
            ),
        };
        format!("{words} {ties}")
    }

    /// `Rows 1 and 3`, or just their count if they are many.
    fn name_rows(&self, positions: std::ops::Range<usize>) -> String {
        match positions.len() {
            1 => format!("Row {}", self.number(positions.start)),
            2..=4 => format!(
                "Rows {} and {}",
                (positions.start..positions.end - 1).map(|at| self.number(at)).join(", "),
                self.number(positions.end - 1)
            ),
            many => format!("{many} rows"),
        }
    }

    pub(crate) fn explain_row(&self, place: &Place) -> Explanation {
        let mut explanation = match self.call.call.function().reads() {
            Reads::Offset => self.explain_offset(place),
            Reads::LastValue => self.explain_counter(place),
            Reads::Place(ranking) => self.explain_ranking(ranking, place),
            Reads::Frame => Explanation {
                arithmetic: self.arithmetic(place),
                ..Explanation::words(self.frame_words(place) + &self.excluded_words(place) + &self.skipped_words(place))
            },
        };
        if let Some(carried) = &self.carried {
            let before = (place.position > place.partition.start).then(|| self.layout.row(place.position - 1));
            carried.add_to(&mut explanation, self.layout.row(place.position), before);
        }
        if self.leans_on_tie(place) {
            let value = self.value(place.position);
            explanation.caution = match self.call.call.function() {
                Function::Window(WindowFunction::RowNumber | WindowFunction::Ntile) => {
                    let rows = if place.peers.len() == 2 { "either row" } else { "any of those rows" };
                    format!("? Nothing orders the tie: {} may give {rows} the {value}.", self.dialect())
                }
                _ => "? Nothing orders the tie: in another order, other rows would be read.".to_owned(),
            };
        }
        explanation
    }

    /// Whether another order of tied rows would make this row's value come from other rows.
    pub(super) fn leans_on_tie(&self, place: &Place) -> bool {
        let tied = |position: usize| self.layout.place(position).peers.len() > 1;
        let splits_tie = |edge: usize| edge < self.height() && self.layout.place(edge).peers.start != edge;
        let frame = &self.call.spec.frame;
        match self.call.call.function() {
            Function::Window(WindowFunction::RowNumber) => tied(place.position),
            Function::Window(WindowFunction::Ntile) => {
                self.bucket(place.peers.start) != self.bucket(place.peers.end - 1)
            }
            _ if let Some(reader) = &self.reader => {
                let mut ends = [place.position].into_iter().chain(self.source(place));
                reader.looks_from(place.position) && ends.any(|at| reader.has_readable_peer(&self.layout.place(at)))
            }
            _ if !self.call.uses_frame() || self.call.spec.order.is_empty() => false,
            _ if self.picks_a_row() && self.source(place).is_some_and(tied) => true,
            _ if frame.unit != FrameUnit::Rows || !(frame.start.is_bounded() || frame.end.is_bounded()) => false,
            _ => tied(place.position) || splits_tie(self.bounds(place).start) || splits_tie(self.bounds(place).end),
        }
    }

    pub(super) fn bucket(&self, position: usize) -> i64 {
        self.values.get(position).int()
    }

    fn explain_offset(&self, place: &Place) -> Explanation {
        let call = &self.call.call;
        let (name, column, value) = (call.name, label(&call.args[0]), self.value(place.position));
        let step = self.reader.as_ref().map_or(0, |reader| reader.step);
        let counting = if call.skips_nulls() { ", counting only rows that are not NULL" } else { "" };
        let looks = match step {
            0 => format!("With an offset of 0, {name} reads this row itself"),
            _ => format!(
                "{name} looks {} {}{counting}",
                plural(step.unsigned_abs() as usize, "row"),
                if step < 0 { "back" } else { "ahead" }
            ),
        };
        let has_default = call.args[2].written().literal_value().is_none_or(|default| !default.is_null());
        Explanation::words(match self.source(place) {
            Some(source) if has_default && self.values.is_null(place.position) => {
                format!(
                    "{looks}, to row {}, whose {column} is NULL. The default is only for a missing row, so the result is NULL.",
                    self.number(source)
                )
            }
            Some(source) => format!("{looks}, to row {}, and copies its {column}: {value}.", self.number(source)),
            None => {
                let result =
                    if has_default { format!("it gives the default, {value}") } else { "it gives NULL".to_owned() };
                format!(
                    "{looks}, but {} has no row that {}, so {result}.",
                    self.whereabouts(place),
                    if step < 0 { "early" } else { "late" }
                )
            }
        })
    }
}

/// `1st`, `2nd`, `11th`.
pub(crate) fn ordinal(number: usize) -> String {
    let suffix = match (number % 10, number % 100) {
        (_, 11..=13) | (0 | 4.., _) => "th",
        (last, _) => ["st", "nd", "rd"][last - 1],
    };
    format!("{number}{suffix}")
}
