//! The sorted order of a window's rows, with the bounds of its partitions and peers.

use std::ops::Range;

use super::Slots;
use super::key::PackedKey;
use super::sort::{self, NEW_PARTITION, NEW_PEERS, Sorted};
use crate::parallel;
use crate::plan::Direction;
use crate::value::{Column, inverse};

/// The values of a window's PARTITION BY and ORDER BY, in the order of the input.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    pub partition: Vec<Column>,
    pub order: Vec<(Column, Direction)>,
}

/// Peers are rows of one partition that tie on every order key. They keep the order of the input.
#[derive(Clone)]
pub(crate) struct Layout {
    /// The row at each position.
    rows: Vec<u32>,
    /// The position at which each partition starts, and then the number of rows.
    partitions: Vec<u32>,
    /// The same for each group of peers.
    peers: Vec<u32>,
}

/// A position, and the partition and peers around it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub position: usize,
    pub partition: Range<usize>,
    pub peers: Range<usize>,
    pub partition_number: usize,
    /// How many groups of peers come before this one in its partition.
    pub groups_before: usize,
}

/// The order among peers, which Spark leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Ties {
    #[default]
    InputOrder,
    Reversed,
    /// Shuffled from this seed.
    Shuffled(u64),
}

impl Keys {
    /// All keys, as those of one sort.
    fn all(&self) -> impl Iterator<Item = (&Column, Direction)> {
        let order = self.order.iter().map(|(column, direction)| (column, *direction));
        self.partition.iter().map(|column| (column, Direction::ASCENDING)).chain(order)
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &Column> {
        self.all().map(|(column, _)| column)
    }

    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        Self {
            partition: self.partition.iter().map(|column| column.take(rows)).collect(),
            order: self.order.iter().map(|(column, direction)| (column.take(rows), *direction)).collect(),
        }
    }

    /// Whether both have the very same columns in the same directions, wherever their partition keys end.
    pub(crate) fn sorts_as(&self, other: &Self) -> bool {
        self.all().count() == other.all().count()
            && self.all().zip(other.all()).all(|(own, other)| own.0.is(other.0) && own.1 == other.1)
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.partition.len() == other.partition.len() && self.sorts_as(other)
    }

    /// At least the first `wanted` of the rows, in order. To find a few, as for LIMIT, the others are not sorted.
    pub(crate) fn first_rows(&self, rows: usize, wanted: usize) -> Vec<u32> {
        let key = PackedKey::new(self.all());
        let Some(top_rows) = Slots::one(rows).top_k(&key, wanted, false) else {
            return sort::sort(&key, 0, rows).rows;
        };
        let sorted = sort::sort(&PackedKey::new(self.take(&top_rows).all()), 0, top_rows.len());
        parallel::convert(&sorted.rows, |at| top_rows[*at as usize])
    }

    /// See [`Slots::top_k`]. None also if the partitions are too many.
    pub(crate) fn top_k(&self, rows: usize, limit: usize, dense: bool) -> Option<Vec<u32>> {
        let slots = Slots::new(&self.partition, rows)?;
        slots.top_k(&PackedKey::new(self.order.iter().map(|(column, direction)| (column, *direction))), limit, dense)
    }
}

impl Layout {
    pub(crate) fn new(keys: &Keys, rows: usize) -> Self {
        let Sorted { rows, marks } = {
            let partition = PackedKey::ascending(&keys.partition);
            let partition_bits = partition.bits;
            let key = keys.order.iter().fold(partition, |key, (column, direction)| key.then(column, *direction));
            sort::sort(&key, partition_bits, rows)
        };
        let partitions = parallel::starts(&marks, |mark| *mark == NEW_PARTITION);
        Self { rows, partitions, peers: parallel::starts(&marks, |mark| *mark >= NEW_PEERS) }
    }

    /// Another layout that Spark would be as free to use.
    pub(crate) fn with_ties(mut self, ties: Ties) -> Self {
        let groups = self.peers.array_windows().map(|[start, end]| *start as usize..*end as usize);
        match ties {
            Ties::InputOrder => {}
            Ties::Reversed => groups.for_each(|peers| self.rows[peers].reverse()),
            Ties::Shuffled(seed) => {
                let mut random = fastrand::Rng::with_seed(seed);
                groups.for_each(|peers| random.shuffle(&mut self.rows[peers]));
            }
        }
        self
    }

    pub(crate) fn has_ties(&self) -> bool {
        self.peers.len() <= self.rows.len()
    }

    pub(crate) fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub(crate) fn into_rows(self) -> Vec<u32> {
        self.rows
    }

    pub(crate) fn row(&self, position: usize) -> usize {
        self.rows[position] as usize
    }

    /// The position of each row.
    pub(crate) fn positions(&self) -> Vec<u32> {
        inverse(&self.rows)
    }

    pub(crate) fn partition_count(&self) -> usize {
        self.partitions.len() - 1
    }

    pub(crate) fn partition(&self, number: usize) -> Range<usize> {
        between(&self.partitions, number)
    }

    pub(crate) fn partitions(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.partition_count()).map(|number| self.partition(number))
    }

    /// Any one place, by binary search.
    pub(crate) fn place(&self, position: usize) -> Place {
        let (partition_number, group) = (containing(&self.partitions, position), containing(&self.peers, position));
        let partition = self.partition(partition_number);
        let groups_before = group - containing(&self.peers, partition.start);
        Place { position, partition, peers: between(&self.peers, group), partition_number, groups_before }
    }

    /// Where the group of peers starts that lies so many groups on from this place's, within its partition.
    pub(crate) fn groups_on(&self, place: &Place, groups: i64) -> usize {
        let group = containing(&self.peers, place.position).saturating_add_signed(groups as isize);
        (self.peers[group.min(self.peers.len() - 1)] as usize).clamp(place.partition.start, place.partition.end)
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = Place> {
        self.places_in(0..self.rows.len())
    }

    /// Each of these places in turn, in constant time.
    pub(crate) fn places_in(&self, positions: Range<usize>) -> impl Iterator<Item = Place> {
        let (mut place, mut group) = match positions.is_empty() {
            true => Default::default(),
            false => (self.place(positions.start), containing(&self.peers, positions.start)),
        };
        positions.map(move |position| {
            if position == place.peers.end {
                group += 1;
                place.peers = position..self.peers[group + 1] as usize;
                place.groups_before += 1;
                if position == place.partition.end {
                    place.partition_number += 1;
                    place.partition = self.partition(place.partition_number);
                    place.groups_before = 0;
                }
            }
            Place { position, ..place.clone() }
        })
    }

    /// The positions in pieces of about a block. A piece ends inside a partition only at a place that `may_cut`.
    pub(crate) fn pieces(&self, may_cut: impl Fn(&Place) -> bool) -> Vec<Range<usize>> {
        let cut = |block: &Range<usize>| {
            let place = self.place(block.start);
            if may_cut(&place) { place.position } else { place.partition.start }
        };
        let mut cuts: Vec<usize> = parallel::blocks(self.rows.len())[1..].iter().map(cut).collect();
        cuts.push(0);
        cuts.sort_unstable();
        cuts.dedup();
        cuts.push(self.rows.len());
        cuts.array_windows().map(|[start, end]| *start..*end).collect()
    }
}

fn containing(starts: &[u32], position: usize) -> usize {
    starts.partition_point(|start| *start as usize <= position) - 1
}

fn between(starts: &[u32], number: usize) -> Range<usize> {
    starts[number] as usize..starts[number + 1] as usize
}
