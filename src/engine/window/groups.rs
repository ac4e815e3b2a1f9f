//! The groups of GROUP BY, in the order of their first rows.

use super::aggregate::Aggregate;
use super::{Bounds, Keys, Layout, Slots};
use crate::diagnostic::Result;
use crate::value::{Column, NO_ROW};

pub(crate) struct Groups {
    pub first_rows: Vec<u32>,
    /// The slot or the partition that holds each group.
    places: Vec<u32>,
    found: Found,
}

enum Found {
    Slots(Slots),
    Sorted(Layout),
}

impl Groups {
    /// Without keys there is one group, even if it has no rows. `folds` says that each aggregate to come does.
    pub(crate) fn new(keys: &[Column], rows: usize, folds: bool) -> Self {
        let found = match folds.then(|| Slots::new(keys, rows)).flatten() {
            Some(slots) => Found::Slots(slots),
            None => Found::Sorted(Layout::new(&Keys { partition: keys.to_vec(), order: Vec::new() }, rows)),
        };
        let (first_rows, places) = match &found {
            _ if keys.is_empty() => (vec![0], vec![0]),
            Found::Slots(slots) => {
                slots.first_rows().into_iter().map(|row| (row, slots.of(row as usize) as u32)).unzip()
            }
            Found::Sorted(layout) => {
                let mut of_rows = vec![NO_ROW; rows];
                layout.partitions().zip(0..).for_each(|(group, place)| of_rows[layout.row(group.start)] = place);
                (0..).zip(of_rows).filter(|(_, place)| *place != NO_ROW).unzip()
            }
        };
        Self { first_rows, places, found }
    }

    /// The value in each group.
    pub(crate) fn evaluate(&self, aggregate: &Aggregate) -> Result<Column> {
        let values = match &self.found {
            Found::Slots(slots) => aggregate.over_slots(slots),
            Found::Sorted(layout) if layout.rows().is_empty() => {
                aggregate.over_frames(&[], Bounds::of(self.places.iter().map(|_| 0..0)))
            }
            Found::Sorted(layout) => aggregate.over_partitions(layout),
        };
        Ok(values?.take(&self.places))
    }
}
