//! What framewalk says about a query: why each row got its value, what may be a mistake, and what it costs.

pub(crate) mod cost;
pub(crate) mod engines;
pub(crate) mod lineage;
mod operands;
pub(crate) mod pitfalls;
pub(crate) mod walk;
