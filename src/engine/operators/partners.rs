//! The right rows that each left row of a join may go with: those with equal keys and, where the condition bounds a
//! value of the one side by the other, only those within the bounds.

use std::ops::Range;

use crate::parallel::{self, BLOCK};

pub(super) struct Partners<'a> {
    /// The right rows, by their keys and then by their bounded value.
    rights: Vec<u32>,
    /// Where a left row's partners start and end among those: for each left row, or for each of `keys`.
    places: Vec<(u32, u32)>,
    /// The code of each left row, where nothing else decides on its partners.
    keys: Option<&'a [u32]>,
    /// How many pairs each block of left rows has.
    totals: Vec<usize>,
    /// Whether each row's partners stand in the order of the input.
    in_order: bool,
}

/// Codes that compare as their values do.
pub(super) struct Band {
    /// Of each right row.
    pub values: Vec<u64>,
    /// Of each left row. A bound counts as included.
    pub low: Option<Vec<u64>>,
    pub high: Option<Vec<u64>>,
}

impl<'a> Partners<'a> {
    /// The keys of the left rows and the right ones are codes below `count`. Only the `eligible` right rows are partners.
    pub(super) fn new(
        [lefts, own]: [&'a [u32]; 2],
        count: usize,
        eligible: impl Fn(usize) -> bool,
        band: Option<Band>,
    ) -> Self {
        let mut rights: Vec<u32> = (0..own.len() as u32).filter(|row| eligible(*row as usize)).collect();
        if let Some(band) = &band {
            rights.sort_by_key(|row| band.values[*row as usize]);
        }
        let mut ends = vec![0u32; count + 1];
        rights.iter().for_each(|row| ends[own[*row as usize] as usize + 1] += 1);
        crate::engine::window::exclusive_prefix_sum(&mut ends);
        for row in rights.clone() {
            let end = &mut ends[own[row as usize] as usize + 1];
            rights[*end as usize] = row;
            *end += 1;
        }
        let Some(Band { values, low, high }) = band else {
            let places = ends.array_windows().map(|[start, end]| (*start, *end)).collect();
            return Self { rights, places, keys: Some(lefts), totals: Vec::new(), in_order: true }.counted();
        };
        let place = |left: usize| {
            let (start, end) = (ends[lefts[left] as usize], ends[lefts[left] as usize + 1]);
            let below = |holds: &dyn Fn(u64) -> bool| {
                start + rights[start as usize..end as usize].partition_point(|row| holds(values[*row as usize])) as u32
            };
            let first = low.as_ref().map_or(start, |low| below(&|value| value < low[left]));
            (first, high.as_ref().map_or(end, |high| below(&|value| value <= high[left])).max(first))
        };
        let places = parallel::fill(lefts.len(), |block, places| {
            places.iter_mut().zip(block).for_each(|(own, left)| *own = place(left))
        });
        Self { rights, places, keys: None, totals: Vec::new(), in_order: false }.counted()
    }

    fn counted(self) -> Self {
        let total = |block: Range<usize>| block.map(|left| self.place(left).len()).sum();
        Self { totals: parallel::map(parallel::blocks(self.height()), total), ..self }
    }

    /// That of the left side.
    fn height(&self) -> usize {
        self.keys.map_or(self.places.len(), <[_]>::len)
    }

    #[inline]
    fn place(&self, left: usize) -> Range<usize> {
        let (start, end) = self.places[self.keys.map_or(left, |keys| keys[left] as usize)];
        start as usize..end as usize
    }

    /// The same pairs, with the sides exchanged. `height` is that of the side that becomes the left.
    pub(super) fn mirrored(&self, height: usize) -> Self {
        let of = |left: usize| &self.rights[self.place(left)];
        let mut starts = vec![0; height];
        (0..self.height()).flat_map(of).for_each(|row| starts[*row as usize] += 1);
        crate::engine::window::exclusive_prefix_sum(&mut starts);
        let (mut rights, mut places) =
            (vec![0; self.total()], Vec::from_iter(starts.into_iter().map(|start| (start, start))));
        for partner in 0..self.height() {
            for row in of(partner) {
                let (_, end) = &mut places[*row as usize];
                rights[*end as usize] = partner as u32;
                *end += 1;
            }
        }
        Self { rights, places, keys: None, totals: Vec::new(), in_order: true }.counted()
    }

    pub(super) fn only_first(mut self) -> Self {
        self.places.iter_mut().for_each(|(start, end)| *end = (*end).min(*start + 1));
        self.counted()
    }

    pub(super) fn total(&self) -> usize {
        self.totals.iter().sum()
    }

    /// The pairs of the left rows from `lefts.start` on, until there are `size` or more. Moves that start on.
    pub(super) fn next_batch(&self, lefts: &mut Range<usize>, size: usize) -> (Vec<u32>, Vec<u32>) {
        // Each is some left rows within one block, with the number of their pairs.
        let (mut pieces, mut found) = (Vec::new(), 0);
        while found < size && lefts.start < lefts.end {
            let (start, block, before) = (lefts.start, lefts.start / BLOCK, found);
            let end = lefts.end.min((block + 1) * BLOCK);
            if start % BLOCK == 0 && found + self.totals[block] <= size {
                (lefts.start, found) = (end, found + self.totals[block]);
            }
            while found < size && lefts.start < end {
                found += self.place(lefts.start).len();
                lefts.start += 1;
            }
            pieces.push((start..lefts.start, found - before));
        }
        let (mut left, mut right) = (vec![0; found], vec![0; found]);
        let lengths = || pieces.iter().map(|(_, pairs)| *pairs);
        let tasks = parallel::split(&mut left, lengths()).zip(parallel::split(&mut right, lengths())).zip(&pieces);
        parallel::map(tasks, |((left, right), (rows, _))| {
            let mut next = 0;
            for row in rows.clone() {
                let first = next;
                for partner in &self.rights[self.place(row)] {
                    (left[next], right[next]) = (row as u32, *partner);
                    next += 1;
                }
                if !self.in_order {
                    right[first..next].sort_unstable();
                }
            }
        });
        (left, right)
    }
}
