//! The SQL of the two database servers, PostgreSQL and MySQL, where it is not written as Spark's is.

pub(super) mod call;
mod change;
mod cursor;
mod definition;
pub(super) mod mistakes;
mod query;
pub(super) mod scan;
mod statement;
mod term;
mod types;
pub(crate) mod words;
