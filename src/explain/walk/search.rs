//! Finds a partition by its key or its size.

use std::cmp::Reverse;

use super::{Walk, cell};
use crate::parallel;
use crate::value::Type;

impl Walk {
    /// The first partition that has `key` as its first key, or else as any key, or else as the start of one.
    pub(crate) fn find_partition(&self, key: &str) -> Option<usize> {
        self.with_first_key(key).or_else(|| {
            let key = key.to_lowercase();
            let closest = parallel::map(parallel::blocks(self.layout.partition_count()), |numbers| {
                let keys = numbers.flat_map(|number| self.input.keys.partition.iter().map(move |keys| (keys, number)));
                let texts = keys.map(|(keys, number)| (cell(keys, self.first_row(number)).to_lowercase(), number));
                texts.filter(|(text, _)| text.starts_with(&key)).map(|(text, number)| (text != key, number)).min()
            });
            closest.into_iter().flatten().min().map(|(_, number)| number)
        })
    }

    /// The partitions are sorted by that key, so this takes no time however many they are.
    fn with_first_key(&self, text: &str) -> Option<usize> {
        let (keys, count) = (self.input.keys.partition.first()?, self.layout.partition_count());
        let wanted = self.dialect().rules().notation.cast(&text.into(), &Type::String, &keys.ty).ok()?;
        let number = first_where(0..count, |number| keys.get(self.first_row(number)) >= wanted);
        (number < count && cell(keys, self.first_row(number)) == text).then_some(number)
    }

    /// Of several, the first.
    pub(crate) fn largest_partition(&self) -> Option<usize> {
        let largest = parallel::map(parallel::blocks(self.layout.partition_count()), |numbers| {
            numbers.map(|number| (Reverse(self.layout.partition(number).len()), number)).min()
        });
        largest.into_iter().flatten().min().map(|(_, number)| number)
    }

    pub(crate) fn first_row(&self, partition: usize) -> usize {
        self.layout.row(self.layout.partition(partition).start)
    }
}

/// Binary search for the first index at which `holds`, or the end.
pub(super) fn first_where(mut indexes: std::ops::Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while !indexes.is_empty() {
        let middle = indexes.start.midpoint(indexes.end);
        if holds(middle) { indexes.end = middle } else { indexes.start = middle + 1 }
    }
    indexes.start
}
