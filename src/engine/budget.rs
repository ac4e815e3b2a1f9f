//! What one computed column may cost. The limits on rows do not bound this: a row can hold a long array.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::footprint;
use crate::diagnostic::{Diagnostic, Result};
use crate::memory;
use crate::plan::limits::Limits;
use crate::value::{Column, Storage, Value};

/// So much growth in each row is not counted, and so ordinary work on a long table never meets the limit.
const FREE_GROWTH: usize = 256;
const LONG_ARRAY: usize = 1_000;

pub(crate) struct Budget {
    limits: Limits,
    growth: AtomicUsize,
    runs: AtomicUsize,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limits, growth: AtomicUsize::new(0), runs: AtomicUsize::new(0) }
    }

    /// Pays for `result`, which a function made of arguments that were there already.
    pub(crate) fn grow<'a>(&self, result: &Value, arguments: impl Iterator<Item = &'a Value>) -> Result<()> {
        let Some(excess) = result.bytes().checked_sub(FREE_GROWTH) else { return Ok(()) };
        // A block of long values can be too much by itself, and each is copied on its way into the column.
        self.limits.check_memory(excess + size_of_val(result.contents().1))?;
        let growth = excess.saturating_sub(arguments.map(Value::bytes).sum());
        check_growth(self.growth.fetch_add(growth, Relaxed) + growth, &self.limits)
    }

    pub(crate) fn run_subquery(&self) -> Result<()> {
        let most = self.limits.subquery_runs;
        if self.runs.fetch_add(1, Relaxed) < most {
            return Ok(());
        }
        Err(Diagnostic::unsupported(format!("a correlated subquery over more than {most} distinct values"))
            .help("write it as a window function or a join"))
    }
}

/// Checks that the rows of `column` can be repeated until there are `height` of them.
pub(crate) fn check_copies(column: &Column, height: usize) -> Result<()> {
    if height <= column.len() {
        return Ok(());
    }
    if matches!(column.ty.storage(), Storage::Text | Storage::Nested) {
        let each = column.series().estimated_size() / column.len().max(1);
        check_growth(each.saturating_sub(FREE_GROWTH).saturating_mul(height - column.len()), &Limits::default())?;
    }
    memory::check(footprint::gathered(column, height))
}

/// Checks that a window could give the longest array of `column` to each row, as `first` does.
pub(crate) fn check_longest(column: &Column) -> Result<()> {
    if column.ty.element().is_none() {
        return Ok(());
    }
    let longest = column.elements().1.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
    check_growth(longest.saturating_sub(LONG_ARRAY).saturating_mul(8 * column.len()), &Limits::default())
}

fn check_growth(bytes: usize, limits: &Limits) -> Result<()> {
    if bytes <= limits.growth {
        return Ok(());
    }
    Err(Diagnostic::unsupported(format!(
        "making more than {} MB of long texts or arrays in one column",
        limits.growth / 1_000_000
    ))
    .help("make them shorter, or drop them before a join or an explode repeats them"))
}
