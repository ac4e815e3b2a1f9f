//! Compiled patterns, kept so that a million rows compile theirs once.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use crate::value::Fault;

/// Patterns can come from a column, so the cache starts afresh when it has this many.
const CAPACITY: usize = 256;

pub(crate) struct Cache<T>(RefCell<HashMap<String, Rc<T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Cache<T> {
    pub(crate) fn get(&self, pattern: &str, compile: impl FnOnce(&str) -> Result<T, Fault>) -> Result<Rc<T>, Fault> {
        let mut known = self.0.borrow_mut();
        if let Some(compiled) = known.get(pattern) {
            return Ok(compiled.clone());
        }
        if known.len() == CAPACITY {
            known.clear();
        }
        let compiled = Rc::new(compile(pattern)?);
        known.insert(pattern.to_owned(), compiled.clone());
        Ok(compiled)
    }
}
