//! Estimates of the bytes that a step is about to allocate, for the bound on memory.

use crate::value::{Column, Storage};

/// To gather `rows` of the column's rows.
pub(super) fn gathered(column: &Column, rows: usize) -> usize {
    let each = match column.ty.storage() {
        // The elements are copied too. Texts share their characters.
        Storage::Nested => 16 + column.series().estimated_size() / column.len().max(1),
        storage => storage.bytes(),
    };
    each.saturating_mul(rows)
}

/// To sort or group `rows` by these keys.
pub(super) fn sorted<'a>(keys: impl IntoIterator<Item = &'a Column>, rows: usize) -> usize {
    // A key that is no number is ranked first, one such key at a time.
    let ranking = |key: &Column| match key.ty.storage() {
        Storage::Text | Storage::Decimal => 24 * rows,
        Storage::Nested => 4 * gathered(key, rows),
        _ => 0,
    };
    let rankings: Vec<usize> = keys.into_iter().map(ranking).filter(|bytes| *bytes > 0).collect();
    (20 + 4 * rankings.len()) * rows + rankings.into_iter().max().unwrap_or(0)
}
