//! Spark's functions: their names, parameters, result types and one line of help, a family in each file.

mod aggregate;
mod array;
mod bits;
mod conditional;
mod date;
mod generator;
mod json;
mod lambda;
mod map;
mod math;
mod operator;
mod rules;
mod text;
pub(super) mod unknown;
mod window;

use crate::plan::catalog::Entry;

/// The families in the order of the reference page, each with its title.
pub(crate) static FAMILIES: [(&str, &[Entry]); 13] = [
    ("Window functions", window::ENTRIES),
    ("Aggregates", aggregate::ENTRIES),
    ("Operators", operator::ENTRIES),
    ("Conditionals and NULL handling", conditional::ENTRIES),
    ("Arithmetic and rounding", math::ENTRIES),
    ("Bits", bits::ENTRIES),
    ("Dates and times", date::ENTRIES),
    ("Text", text::ENTRIES),
    ("Arrays and structs", array::ENTRIES),
    ("Maps", map::ENTRIES),
    ("JSON", json::ENTRIES),
    ("Functions with a lambda", lambda::ENTRIES),
    ("Functions that make rows", generator::ENTRIES),
];
