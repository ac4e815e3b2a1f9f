//! Python's own types, operators, built-ins and modules: as much as surrounds a PySpark query.

pub(crate) mod arithmetic;
mod builtins;
pub(crate) mod calendar;
pub(crate) mod collection;
pub(crate) mod compare;
pub(crate) mod format;
mod iteration;
pub(crate) mod library;
pub(crate) mod number;
pub(crate) mod repr;
mod statistics;
mod strptime;
pub(crate) mod subscript;
pub(crate) mod text;
