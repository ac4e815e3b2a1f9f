//! A column as some rows of another. Its values are gathered when they are first wanted side by side, and a slice of it
//! gathers only its own. So a long table can be sorted, joined and written with no copy of its texts.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use polars::prelude::Series;
use polars_arrow::bitmap::Bitmap;

use super::Column;
use crate::memory::Promise;
use crate::parallel;

#[derive(Debug)]
pub(super) struct Picks {
    pub source: Column,
    rows: Arc<Vec<u32>>,
    /// Which of `rows` these are.
    part: Range<usize>,
    pub validity: Option<Bitmap>,
    gathered: OnceLock<Series>,
    promise: Promise,
}

impl Picks {
    pub(super) fn new(source: Column, rows: Arc<Vec<u32>>, validity: Option<Bitmap>, promise: Promise) -> Self {
        Self { source, part: 0..rows.len(), rows, validity, gathered: OnceLock::new(), promise }
    }

    pub(super) fn rows(&self) -> &[u32] {
        &self.rows[self.part.clone()]
    }

    pub(super) fn slice(&self, rows: Range<usize>) -> Self {
        let validity = self.validity.clone().map(|valid| valid.sliced(rows.start, rows.len()));
        let part = self.part.start + rows.start..self.part.start + rows.end;
        Self { part, ..Self::new(self.source.clone(), self.rows.clone(), validity, Promise::default()) }
    }

    pub(super) fn gathered(&self) -> Option<&Series> {
        self.gathered.get()
    }

    pub(super) fn series(&self) -> &Series {
        parallel::once(&self.gathered, || {
            self.promise.keep();
            self.source.take_valid(self.rows(), self.validity.clone()).series().clone()
        })
    }
}
