//! Partitions without a sort. Where the partition keys take few bits, those bits are an index into a table. Wider
//! keys are numbered by hashing, if they have few values.

use std::sync::Arc;

use foldhash::HashMap;

use super::key::PackedKey;
use crate::parallel::{self, BLOCK};
use crate::value::Column;

/// The slot of each row. Rows share one if they share a partition, and some slots may have no rows.
pub(crate) struct Slots {
    /// None if there are no keys, and so all rows are in slot 0.
    of_rows: Option<Arc<Vec<u32>>>,
    pub rows: usize,
    pub count: usize,
}

impl Slots {
    /// None if the table would be too long to be of use.
    pub(crate) fn new(keys: &[Column], rows: usize) -> Option<Self> {
        let key = PackedKey::ascending(keys);
        if key.bits > (rows / 4).max(16).ilog2() {
            return Self::hashed(&key, rows);
        }
        Some(Self { of_rows: (key.bits > 0).then(|| key.narrow(rows).into()), rows, count: 1 << key.bits })
    }

    /// Each core numbers the keys of its share as it meets them, and the shares' numbers are then made to agree.
    fn hashed(key: &PackedKey, rows: usize) -> Option<Self> {
        /// A larger table has left the cache, and is slower than the sort.
        const MAX_HASHED: usize = 8 * BLOCK;
        fn number(numbers: &mut HashMap<u64, u32>, key: u64) -> u32 {
            let next = numbers.len() as u32;
            *numbers.entry(key).or_insert(next)
        }
        if key.bits > u64::BITS {
            return None;
        }
        let (shares, mut slots) = (parallel::shares(rows, 0), vec![0; rows]);
        let lengths = || shares.iter().map(|share| share.len());
        let seen = parallel::map(shares.iter().zip(parallel::split(&mut slots, lengths())), |(share, slots)| {
            let mut numbers = HashMap::default();
            for (start, slots) in share.clone().step_by(BLOCK).zip(slots.chunks_mut(BLOCK)) {
                key.scan(0..key.bits, start..start + slots.len(), |rows, keys| {
                    let cells = slots[rows.start - start..].iter_mut().zip(keys);
                    cells.for_each(|(slot, key)| *slot = number(&mut numbers, *key));
                });
                if numbers.len() > MAX_HASHED {
                    return None;
                }
            }
            Some(numbers)
        });
        let mut all = HashMap::default();
        let agreed = |own: Option<HashMap<u64, u32>>| {
            let mut agreed = vec![0; own.as_ref()?.len()];
            own?.into_iter().for_each(|(key, own)| agreed[own as usize] = number(&mut all, key));
            Some(agreed)
        };
        let agreed: Vec<Vec<u32>> = seen.into_iter().map(agreed).collect::<Option<_>>()?;
        parallel::map(parallel::split(&mut slots, lengths()).zip(agreed), |(slots, agreed)| {
            slots.iter_mut().for_each(|slot| *slot = agreed[*slot as usize]);
        });
        Some(Self { of_rows: Some(slots.into()), rows, count: all.len() })
    }

    pub(super) fn one(rows: usize) -> Self {
        Self { of_rows: None, rows, count: 1 }
    }

    pub(crate) fn of_rows(&self) -> Option<&[u32]> {
        self.of_rows.as_ref().map(|slots| &slots[..])
    }

    pub(crate) fn of(&self, row: usize) -> usize {
        self.of_rows().map_or(0, |slots| slots[row] as usize)
    }

    /// The first row of each partition, in the order of the rows.
    pub(crate) fn first_rows(&self) -> Vec<u32> {
        let Some(slots) = self.of_rows() else { return Vec::from_iter((self.rows > 0).then_some(0)) };
        let mut seen = vec![false; self.count];
        let firsts = (0..).zip(slots).filter(|(_, slot)| !std::mem::replace(&mut seen[**slot as usize], true));
        firsts.map(|(row, _)| row).collect()
    }

    /// Gives each row the value of its slot.
    pub(crate) fn spread(&self, values: Column) -> Column {
        match &self.of_rows {
            Some(slots) if slots.len() > BLOCK && !values.ty.is_text() => values.take_later(slots),
            Some(slots) => values.take(slots),
            None => values.spread(self.rows),
        }
    }

    /// Rows, in their own order, among which are all that have a rank of at most `limit` by `key`, or with `dense`
    /// a dense rank. Ranked among themselves those get the same numbers, and the others still get larger ones.
    ///
    /// None if the limit is too high for this to be cheaper than the sort.
    pub(super) fn top_k(&self, key: &PackedKey, limit: usize, dense: bool) -> Option<Vec<u32>> {
        const MAX_LIMIT: usize = 100;
        let table = (1..=MAX_LIMIT).contains(&limit).then(|| self.count * limit).filter(|table| *table <= self.rows)?;
        // Keys that differ only in later bits count as tied, which keeps more rows and never fewer.
        let leading = 0..key.bits.min(u64::BITS);
        let top_rows = parallel::map(parallel::shares(self.rows, 4 * table), |share| {
            // Each slot's lowest keys so far, in order.
            let mut lowest = vec![u64::MAX; table];
            key.scan(leading.clone(), share.clone(), |rows, keys| {
                for (row, key) in rows.zip(keys) {
                    let lowest = &mut lowest[self.of(row) * limit..][..limit];
                    if *key < lowest[limit - 1] && !(dense && lowest.contains(key)) {
                        let at = lowest.partition_point(|lower| lower <= key);
                        lowest.copy_within(at..limit - 1, at + 1);
                        lowest[at] = *key;
                    }
                }
            });
            let mut top_rows = Vec::new();
            key.scan(leading.clone(), share, |rows, keys| {
                let leading = rows.zip(keys).filter(|(row, key)| **key <= lowest[self.of(*row) * limit + limit - 1]);
                top_rows.extend(leading.map(|(row, _)| row as u32));
            });
            top_rows
        });
        Some(top_rows.concat())
    }
}
