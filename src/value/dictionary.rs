//! A column of text as its distinct values, and a number for each row.
//!
//! It is made when a key or a function first wants it, and follows the rows as they are gathered. So each text is
//! hashed once in a query, however often it is sorted, grouped or joined.

use std::sync::{Arc, OnceLock};

use super::Column;

#[derive(Debug)]
pub(crate) struct Dictionary {
    /// In the order of their bytes, and without NULL. Some may be in no row.
    pub values: Column,
    /// The index of each row's value. That of a NULL row is arbitrary.
    pub codes: Vec<u32>,
}

/// A column's clones share it. None inside says that the values are too many.
pub(super) type Slot = Arc<OnceLock<Option<Arc<Dictionary>>>>;

impl Column {
    /// `make` is called unless that has been done before.
    pub(crate) fn dictionary(&self, make: impl FnOnce() -> Option<Dictionary>) -> Option<Arc<Dictionary>> {
        let slot = self.dictionary.as_ref()?;
        // `make` works on all cores, and one of them may come here too, so the slot is not held meanwhile.
        if slot.get().is_none() {
            slot.set(make().map(Arc::new)).ok();
        }
        self.known_dictionary()
    }

    pub(super) fn known_dictionary(&self) -> Option<Arc<Dictionary>> {
        self.dictionary.as_ref()?.get()?.clone()
    }
}
