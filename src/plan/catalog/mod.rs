//! Every function that framewalk knows: its names, parameters, result type and one line of help.
//!
//! The one catalog serves both languages, completion, `:help` and the reference page. Each family declares its
//! entries with `catalog!`, which also makes the enum that the family's implementation matches on.

/// Declares a family of functions.
///
/// ```text
/// /// The line of help.
/// Variant "name" | "other_name" (parameter: PARAM, ...) -> typing_rule, Nulls [spelt spelling];
/// ```
macro_rules! catalog {
    ($enum:ident in $family:ident; $(
        #[doc = $summary:literal]
        $variant:ident $($name:literal)|+ ($($parameter:ident: $param:expr),*) -> $rule:path
        $(, $nulls:ident)? $([spelt $spelling:expr])?;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $enum {
            $(#[doc = $summary] $variant,)*
        }

        pub(crate) static ENTRIES: &[super::Entry] = &[$(super::Entry {
            function: super::Function::$family($enum::$variant),
            names: &[$($name),+],
            params: &[$($param.named(stringify!($parameter))),*],
            typing: $rule,
            nulls: catalog!(@either $(super::Nulls::$nulls,)? super::Nulls::Strict),
            spelling: catalog!(@either $(Some($spelling),)? None),
            summary: $summary.trim_ascii(),
        }),*];

        impl From<$enum> for super::Function {
            fn from(function: $enum) -> Self {
                Self::$family(function)
            }
        }
    };
    (@either $first:expr $(, $second:expr)?) => { $first };
}

mod aggregate;
mod array;
mod bits;
mod conditional;
mod date;
mod foreign;
mod generator;
mod json;
mod lambda;
mod map;
mod math;
mod operator;
mod signature;
mod text;
mod window;

pub(crate) use aggregate::AggregateFunction;
pub(crate) use array::ArrayFunction;
pub(crate) use bits::BitFunction;
pub(crate) use conditional::ConditionalFunction;
pub(crate) use date::{DateField, DateFunction, time_step};
pub(crate) use foreign::{unknown_function, unsupported_function};
pub(crate) use generator::Generator;
pub(crate) use json::JsonFunction;
pub(crate) use lambda::LambdaFunction;
pub(crate) use map::{MapFunction, check_map_arguments, refuse_map};
pub(crate) use math::MathFunction;
pub(crate) use operator::Operator;
pub(crate) use signature::{Accepts, Entry, Nulls, Presence, PythonArgument, Typing};
pub(crate) use text::TextFunction;
pub(crate) use window::WindowFunction;

use crate::value::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    /// Works only with OVER.
    Window(WindowFunction),
    /// Works with GROUP BY and with OVER.
    Aggregate(AggregateFunction),
    Operator(Operator),
    Conditional(ConditionalFunction),
    Math(MathFunction),
    Bit(BitFunction),
    Date(DateFunction),
    Text(TextFunction),
    Array(ArrayFunction),
    Map(MapFunction),
    Json(JsonFunction),
    /// Takes a lambda.
    Lambda(LambdaFunction),
    /// Makes several rows of one.
    Generator(Generator),
    /// One that the program defines.
    User,
}

/// Stands for each function that a program defines. It has no name, and is not on the reference page.
pub(crate) static USER_FUNCTION: Entry = Entry {
    function: Function::User,
    names: &["udf"],
    params: &[signature::ANY.repeated()],
    typing: |typing| Ok(typing.call.user_function.as_ref().map_or(Type::Void, |function| function.result().clone())),
    nulls: Nulls::Handled,
    spelling: Some(|call, args| signature::renamed(call.user_function.as_ref()?.name(), args)),
    summary: "",
};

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

pub(crate) fn entries() -> impl Iterator<Item = &'static Entry> {
    FAMILIES.iter().flat_map(|(_, entries)| *entries)
}

/// The entry with this name, and the name as the catalog spells it.
pub(crate) fn find(name: &str) -> Option<(&'static Entry, &'static str)> {
    entries().find_map(|entry| {
        entry.names.iter().find(|known| known.eq_ignore_ascii_case(name)).map(|known| (entry, *known))
    })
}

/// The names that can be typed before a parenthesis.
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    let is_word = |name: &&str| name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    entries()
        .filter(|entry| !matches!(entry.function, Function::Operator(_)))
        .flat_map(|entry| entry.names)
        .copied()
        .filter(is_word)
}

impl Function {
    pub(crate) fn entry(self) -> &'static Entry {
        entries()
            .chain([&USER_FUNCTION])
            .find(|entry| entry.function == self)
            .expect("`catalog!` makes an entry for each variant")
    }
}
