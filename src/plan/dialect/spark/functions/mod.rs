//! Spark's functions: their names, parameters, result types and one line of help, a family in each file.

/// Declares the entries of a family.
///
/// ```text
/// /// The line of help.
/// Variant "name" | "other_name" (parameter: PARAM, ...) -> typing_rule, Nulls [spelt spelling];
/// ```
macro_rules! entries {
    ($enum:ident in $family:ident; $(
        #[doc = $summary:literal]
        $variant:ident $($name:literal)|+ ($($parameter:ident: $param:expr),*) -> $rule:path
        $(, $nulls:ident)? $([spelt $spelling:expr])?;
    )*) => {
        pub(super) static ENTRIES: &[Entry] = &[$(Entry {
            function: crate::plan::catalog::Function::$family($enum::$variant),
            names: &[$($name),+],
            params: &[$($param.named(stringify!($parameter))),*],
            typing: $rule,
            nulls: entries!(@either $(Nulls::$nulls,)? Nulls::Strict),
            spelling: entries!(@either $(Some($spelling),)? None),
            summary: $summary.trim_ascii(),
        }),*];
    };
    (@either $first:expr $(, $second:expr)?) => { $first };
}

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
