//! How much a program may ask for. Each limit is far above real use, and well within memory and patience.

use crate::diagnostic::{Diagnostic, Result};

/// A limit: the most that is allowed, and of what.
#[derive(Clone, Copy)]
pub(crate) struct Limit(pub usize, &'static str);

pub(crate) const NESTING: Limit = Limit(200, "levels of nesting");
pub(crate) const CHAIN: Limit = Limit(10_000, "operators and calls in one chain");
/// A step is one statement or expression, or one item that is made or read.
pub(crate) const STEPS: Limit = Limit(20_000_000, "steps in a program");
pub(crate) const CALL_DEPTH: Limit = Limit(1_000, "calls within one another");
pub(crate) const ITEMS: Limit = Limit(1_000_000, "items in a Python value");
pub(crate) const TEXT_SIZE: Limit = Limit(16_000_000, "bytes in a string");
pub(crate) const DECIMAL_DIGITS: Limit = Limit(1_000, "digits in a Decimal");
pub(crate) const COLLECTED_ROWS: Limit = Limit(1_000_000, "rows in collect()");
pub(crate) const COLUMNS: Limit = Limit(crate::plan::limits::MAX_COLUMNS, "columns in a DataFrame");

impl Limit {
    pub(crate) fn check(self, amount: usize) -> Result<()> {
        if amount <= self.0 {
            return Ok(());
        }
        Err(Diagnostic::unsupported(format!("more than {} {}", self.0, self.1)).help(
            "look for a loop or a recursion that does not end, and leave large data to DataFrames and spark.range",
        ))
    }
}

/// Bounds a walk over a value, which may contain itself or the same part many times.
#[derive(Default)]
pub(crate) struct Traversal {
    depth: usize,
    steps: usize,
}

impl Traversal {
    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        STEPS.check(self.steps)
    }

    pub(crate) fn visit<T>(&mut self, descend: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(4)?;
        NESTING.check(self.depth)?;
        self.depth += 1;
        let result = descend(self);
        self.depth -= 1;
        result
    }
}
