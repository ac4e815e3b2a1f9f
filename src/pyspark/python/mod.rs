//! Python's own types, operators, built-ins and modules: as much as surrounds a PySpark query.

pub mod arithmetic;
mod builtins;
pub mod calendar;
pub mod collection;
pub mod compare;
pub mod format;
pub mod library;
pub mod number;
pub mod repr;
mod statistics;
pub mod subscript;
pub mod text;
