//! How a query is written: reading SQL and PySpark into syntax, and writing or editing them.

pub(crate) mod lexer;
pub(crate) mod notebook;
pub(crate) mod print;
pub(crate) mod pyspark;
pub(crate) mod recognise;
pub(crate) mod rewrite;
pub(crate) mod sql;
