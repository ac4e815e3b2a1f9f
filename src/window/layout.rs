//! The sorted order of a window's rows, with the bounds of its partitions and peers.

use std::ops::Range;

use super::codes::{self, Codes};
use crate::plan::Direction;
use crate::value::Column;

/// The values of a window's PARTITION BY and ORDER BY, in the order of the input.
#[derive(Clone, Default)]
pub struct Keys {
    pub partition: Vec<Column>,
    pub order: Vec<(Column, Direction)>,
}

/// Peers are rows of one partition that tie on every order key. They keep the order of the input.
pub struct Layout {
    /// The row at each position.
    rows: Vec<u32>,
    /// The position at which each partition starts, and then the number of rows.
    partitions: Vec<u32>,
    /// The same for each group of peers.
    peers: Vec<u32>,
}

/// A position, and the partition and peers around it.
#[derive(Clone, Debug)]
pub struct Place {
    pub position: usize,
    pub partition: Range<usize>,
    pub peers: Range<usize>,
    pub partition_number: usize,
    /// How many groups of peers come before this one in its partition.
    pub groups_before: usize,
}

/// The order among peers, which Spark leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ties {
    #[default]
    InputOrder,
    Reversed,
    /// Shuffled from this seed.
    Dealt(u64),
}

impl Layout {
    pub fn new(keys: &Keys, rows: usize) -> Self {
        let mut partition = Codes::of_keys(keys.partition.iter().map(|column| (column, Direction::ASCENDING)), rows);
        let order = Codes::of_keys(keys.order.iter().map(|(column, direction)| (column, *direction)), rows);
        let row_bits = codes::bits(rows as u64);
        if partition.bits + order.bits + row_bits > u128::BITS {
            partition = partition.dense();
        }
        if partition.bits + order.bits + row_bits <= u64::BITS {
            Self::sorted(partition, order, row_bits, |packed| packed as u64)
        } else {
            Self::sorted(partition, order, row_bits, |packed| packed)
        }
    }

    /// Sorts integers that hold the partition, the order and the row, from the high bits down.
    fn sorted<T: Copy + Ord + Send + Into<u128>>(
        partition: Codes,
        order: Codes,
        row_bits: u32,
        narrow: impl Fn(u128) -> T,
    ) -> Self {
        let order_bits = order.bits;
        let pack = |((partition, order), row): ((u64, u64), u32)| {
            narrow((u128::from(partition) << order_bits | u128::from(order)) << row_bits | u128::from(row))
        };
        let mut packed: Vec<T> = partition.values.into_iter().zip(order.values).zip(0..).map(pack).collect();
        codes::sort(&mut packed);
        let mut layout = Self { rows: Vec::with_capacity(packed.len()), partitions: Vec::new(), peers: Vec::new() };
        let mut previous = None;
        for (position, packed) in (0..).zip(packed) {
            let key = packed.into() >> row_bits;
            layout.rows.push((packed.into() ^ key << row_bits) as u32);
            if previous != Some(key) {
                layout.peers.push(position);
                if previous.is_none_or(|previous| previous >> order_bits != key >> order_bits) {
                    layout.partitions.push(position);
                }
            }
            previous = Some(key);
        }
        layout.peers.push(layout.rows.len() as u32);
        layout.partitions.push(layout.rows.len() as u32);
        layout
    }

    /// Another layout that Spark would be as free to use.
    pub fn with_ties(mut self, ties: Ties) -> Self {
        let groups = self.peers.array_windows().map(|[start, end]| *start as usize..*end as usize);
        match ties {
            Ties::InputOrder => {}
            Ties::Reversed => groups.for_each(|peers| self.rows[peers].reverse()),
            Ties::Dealt(seed) => {
                let mut random = fastrand::Rng::with_seed(seed);
                groups.for_each(|peers| random.shuffle(&mut self.rows[peers]));
            }
        }
        self
    }

    pub fn has_ties(&self) -> bool {
        self.peers.len() <= self.rows.len()
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn row(&self, position: usize) -> usize {
        self.rows[position] as usize
    }

    /// The position of each row.
    pub fn positions(&self) -> Vec<u32> {
        let mut positions = vec![0; self.rows.len()];
        self.rows.iter().zip(0..).for_each(|(row, position)| positions[*row as usize] = position);
        positions
    }

    pub fn partition_count(&self) -> usize {
        self.partitions.len() - 1
    }

    pub fn partition(&self, number: usize) -> Range<usize> {
        between(&self.partitions, number)
    }

    pub fn partitions(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.partition_count()).map(|number| self.partition(number))
    }

    /// Any one place, by binary search.
    pub fn place(&self, position: usize) -> Place {
        let containing =
            |starts: &[u32], position: usize| starts.partition_point(|start| *start as usize <= position) - 1;
        let (partition_number, group) = (containing(&self.partitions, position), containing(&self.peers, position));
        let partition = self.partition(partition_number);
        let groups_before = group - containing(&self.peers, partition.start);
        Place { position, partition, peers: between(&self.peers, group), partition_number, groups_before }
    }

    /// Every place in turn, each in constant time.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        let (mut partition_number, mut group, mut first_group) = (0, 0, 0);
        (0..self.rows.len()).map(move |position| {
            group += usize::from(self.peers[group + 1] as usize == position);
            if self.partitions[partition_number + 1] as usize == position {
                (partition_number, first_group) = (partition_number + 1, group);
            }
            let (partition, peers) = (self.partition(partition_number), between(&self.peers, group));
            Place { position, partition, peers, partition_number, groups_before: group - first_group }
        })
    }
}

fn between(starts: &[u32], number: usize) -> Range<usize> {
    starts[number] as usize..starts[number + 1] as usize
}
