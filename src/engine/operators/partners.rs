//! The right rows that each left row of a join may go with: those with equal keys and, where the condition bounds a
//! value of the one side by the other, only those within the bounds.

use std::ops::Range;

use crate::parallel;

pub(super) struct Partners {
    /// The right rows, by their keys and then by their bounded value.
    rights: Vec<u32>,
    /// For each left row, where its partners start and end among those.
    places: Vec<(u32, u32)>,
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

impl Partners {
    /// The keys of the left rows and the right ones are codes below `count`. Only the `eligible` right rows are partners.
    pub(super) fn new(
        [lefts, own]: [&[u64]; 2],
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
        let place = |left: usize| {
            let (start, end) = (ends[lefts[left] as usize], ends[lefts[left] as usize + 1]);
            let Some(Band { values, low, high }) = &band else { return (start, end) };
            let below = |holds: &dyn Fn(u64) -> bool| {
                start + rights[start as usize..end as usize].partition_point(|row| holds(values[*row as usize])) as u32
            };
            let first = low.as_ref().map_or(start, |low| below(&|value| value < low[left]));
            (first, high.as_ref().map_or(end, |high| below(&|value| value <= high[left])).max(first))
        };
        let places = parallel::fill(lefts.len(), |block, places| {
            places.iter_mut().zip(block).for_each(|(own, left)| *own = place(left))
        });
        Self { rights, places, in_order: band.is_none() }
    }

    /// The same pairs, with the sides exchanged. `height` is that of the side that becomes the left.
    pub(super) fn mirrored(&self, height: usize) -> Self {
        let of = |(start, end): &(u32, u32)| &self.rights[*start as usize..*end as usize];
        let mut starts = vec![0; height];
        self.places.iter().flat_map(of).for_each(|row| starts[*row as usize] += 1);
        crate::engine::window::exclusive_prefix_sum(&mut starts);
        let (mut rights, mut places) =
            (vec![0; self.total()], Vec::from_iter(starts.into_iter().map(|start| (start, start))));
        for (partner, place) in (0..).zip(&self.places) {
            for row in of(place) {
                let (_, end) = &mut places[*row as usize];
                rights[*end as usize] = partner;
                *end += 1;
            }
        }
        Self { rights, places, in_order: true }
    }

    pub(super) fn keep_only_first(&mut self) {
        self.places.iter_mut().for_each(|(start, end)| *end = (*end).min(*start + 1));
    }

    pub(super) fn total(&self) -> usize {
        self.places.iter().map(|(start, end)| (end - start) as usize).sum()
    }

    /// Adds the pairs of the left rows from `lefts.start` on, until there are `size` or more. Moves that start on.
    pub(super) fn next_batch(&self, lefts: &mut Range<usize>, size: usize) -> (Vec<u32>, Vec<u32>) {
        let (mut left, mut right) = (Vec::with_capacity(size), Vec::with_capacity(size));
        while left.len() < size
            && let Some(row) = lefts.next()
        {
            let (start, end) = self.places[row];
            for partner in &self.rights[start as usize..end as usize] {
                left.push(row as u32);
                right.push(*partner);
            }
            if !self.in_order {
                let from = right.len() - (end - start) as usize;
                right[from..].sort_unstable();
            }
        }
        (left, right)
    }
}
