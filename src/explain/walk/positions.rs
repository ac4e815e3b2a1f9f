//! The positions of a frame. They are one run, unless EXCLUDE cuts a hole in it.

use std::ops::Range;

#[derive(Clone, Default)]
pub(crate) struct Positions(pub [Range<usize>; 3]);

impl From<Range<usize>> for Positions {
    fn from(run: Range<usize>) -> Self {
        Self([run, 0..0, 0..0])
    }
}

impl Positions {
    pub(crate) fn runs(&self) -> impl DoubleEndedIterator<Item = Range<usize>> + use<> {
        self.0.clone().into_iter().filter(|run| !run.is_empty())
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        self.runs().flatten()
    }

    pub(crate) fn len(&self) -> usize {
        self.runs().map(|run| run.len()).sum()
    }

    pub(crate) fn contains(&self, position: &usize) -> bool {
        self.0.iter().any(|run| run.contains(position))
    }

    /// The first and the last.
    pub(crate) fn ends(&self) -> Option<[usize; 2]> {
        Some([self.iter().next()?, self.iter().next_back()?])
    }

    pub(crate) fn within(&self, limits: Range<usize>) -> Self {
        Self(self.0.clone().map(|run| run.start.max(limits.start)..run.end.min(limits.end)))
    }
}
