//! What a dialect says of one function: its names, its parameters and its typing rule.

use itertools::Itertools;

use super::{Function, Typing};
use crate::diagnostic::{Diagnostic, Result, plural};
use crate::plan::Call;
use crate::value::Type;

#[derive(Debug)]
pub(crate) struct Entry {
    pub function: Function,
    pub names: &'static [&'static str],
    pub params: &'static [Param],
    /// Gives the result's type, once each argument has been cast as its parameter asks. It may cast them further.
    pub typing: fn(&mut Typing) -> Result<Type>,
    pub nulls: Nulls,
    /// Spark's name for an unaliased call, from the names of its arguments, where that is not `name(arguments)`.
    pub spelling: Option<Spelling>,
    pub summary: &'static str,
}

pub(crate) type Spelling = fn(&Call, &[String]) -> Option<String>;

/// What a function makes of NULL arguments, and so whether `printSchema` calls its result nullable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Nulls {
    /// A NULL argument gives NULL, and nothing else does. The implementation never sees one.
    Strict,
    /// Like `Strict`, but a bad argument is an error in ANSI mode and NULL outside it.
    Checked,
    /// Like `Strict`, but other arguments can give NULL too.
    Fallible,
    /// The implementation sees NULLs, as in the variants below, and can give NULL for any arguments.
    Handled,
    /// It gives NULL only if some argument is NULL.
    IfAny,
    /// It gives NULL only if its first argument is NULL.
    IfFirst,
    /// It gives NULL only if all arguments are NULL.
    IfAll,
    Never,
}

/// A parameter. Its name is PySpark's keyword for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Param {
    pub name: &'static str,
    pub accepts: Accepts,
    pub presence: Presence,
    /// The argument must be the same for all rows. Analysis turns it into a literal.
    pub constant: bool,
    pub python: PythonArgument,
}

/// The type to which an argument is cast, where Spark's implicit casts allow it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Accepts {
    Any,
    Boolean,
    Int,
    /// INT or narrower. A BIGINT is refused and not cast.
    ExactInt,
    BigInt,
    Double,
    /// Any numeric type, left as it is. Text is read as DOUBLE.
    Number,
    /// The same, or an interval.
    Quantity,
    Text,
    Date,
    Timestamp,
    Array,
    Map,
    /// An array or a map.
    Collection,
    Lambda,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Presence {
    Required,
    Optional,
    /// Optional, and filled in when it is left out. So are the next three.
    OrInt(i64),
    OrText(&'static str),
    OrTrue,
    OrNull,
    /// Any number of arguments, or none.
    Repeated,
}

/// What PySpark's function makes of an argument that is not a `Column`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PythonArgument {
    /// A string names a column, and anything else is refused.
    Name,
    /// It is a literal, also if it is a string.
    Literal,
    /// The same, and only Spark Connect takes a `Column` there.
    Plain,
    /// A string names a column, and anything else is a literal.
    NameOrLiteral,
}

pub(crate) const ANY: Param = Param::new(Accepts::Any);
pub(crate) const BOOLEAN: Param = Param::new(Accepts::Boolean);
pub(crate) const INT: Param = Param::new(Accepts::Int);
pub(crate) const EXACT_INT: Param = Param::new(Accepts::ExactInt);
pub(crate) const BIGINT: Param = Param::new(Accepts::BigInt);
pub(crate) const DOUBLE: Param = Param::new(Accepts::Double);
pub(crate) const NUMBER: Param = Param::new(Accepts::Number);
pub(crate) const QUANTITY: Param = Param::new(Accepts::Quantity);
pub(crate) const TEXT: Param = Param::new(Accepts::Text);
pub(crate) const DATE: Param = Param::new(Accepts::Date);
pub(crate) const TIMESTAMP: Param = Param::new(Accepts::Timestamp);
pub(crate) const ARRAY: Param = Param::new(Accepts::Array);
pub(crate) const MAP: Param = Param::new(Accepts::Map);
pub(crate) const COLLECTION: Param = Param::new(Accepts::Collection);
pub(crate) const LAMBDA: Param = Param::new(Accepts::Lambda);

impl Param {
    const fn new(accepts: Accepts) -> Self {
        Self { name: "", accepts, presence: Presence::Required, constant: false, python: PythonArgument::Name }
    }

    pub(crate) const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(crate) const fn optional(self) -> Self {
        Self { presence: Presence::Optional, ..self }
    }

    pub(crate) const fn or(self, default: i64) -> Self {
        Self { presence: Presence::OrInt(default), ..self }
    }

    pub(crate) const fn or_text(self, default: &'static str) -> Self {
        Self { presence: Presence::OrText(default), ..self }
    }

    pub(crate) const fn or_true(self) -> Self {
        Self { presence: Presence::OrTrue, ..self }
    }

    pub(crate) const fn or_null(self) -> Self {
        Self { presence: Presence::OrNull, ..self }
    }

    pub(crate) const fn repeated(self) -> Self {
        Self { presence: Presence::Repeated, ..self }
    }

    pub(crate) const fn constant(self) -> Self {
        Self { constant: true, python: PythonArgument::Literal, ..self }
    }

    pub(crate) const fn literal(self) -> Self {
        Self { python: PythonArgument::Literal, ..self }
    }

    pub(crate) const fn plain(self) -> Self {
        Self { python: PythonArgument::Plain, ..self }
    }

    pub(crate) const fn by_name(self) -> Self {
        Self { python: PythonArgument::Name, ..self }
    }

    pub(crate) const fn name_or_literal(self) -> Self {
        Self { python: PythonArgument::NameOrLiteral, ..self }
    }
}

impl Accepts {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Boolean => "a condition",
            Self::Int | Self::BigInt => "a whole number",
            Self::ExactInt => "an INT",
            Self::Double | Self::Number => "a number",
            Self::Quantity => "a number or an interval",
            Self::Text => "text",
            Self::Date => "a date",
            Self::Timestamp => "a timestamp",
            Self::Array => "an array",
            Self::Map => "a map",
            Self::Collection => "an array or a map",
            Self::Lambda => "a lambda",
        }
    }
}

impl Entry {
    /// For a computation that another entry's typing rule picks, and has already typed.
    pub(crate) const fn unnamed(function: Function) -> Self {
        Self {
            function,
            names: &[""],
            params: &[],
            typing: |typing| Ok(typing.ty(0)),
            nulls: Nulls::Fallible,
            spelling: None,
            summary: "",
        }
    }
    /// The parameter that takes the argument at this position.
    pub(crate) fn param(&self, at: usize) -> Option<&Param> {
        self.params.get(at).or(self.params.last().filter(|param| param.presence == Presence::Repeated))
    }

    /// Refuses a number of arguments that the catalog does not list and the engine may take.
    pub(crate) fn check_form(&self, name: &str, count: usize, standard: bool) -> Result<()> {
        const IN_SPARK: [(&str, usize); 6] = [
            ("max_by", 3),
            ("min_by", 3),
            ("array_sort", 2),
            ("levenshtein", 3),
            ("to_json", 2),
            ("make_timestamp", 7),
        ];
        const LONGER: [&str; 7] = ["regexp_", "date_trunc", "unnest", "generate_", "format", "array_to", "string_to"];
        let has_form = || match standard {
            true if count > self.params.len() && LONGER.iter().any(|start| name.starts_with(start)) => true,
            true => ["unix_timestamp", "width_bucket"].contains(&name),
            false => IN_SPARK.contains(&(name, count)),
        };
        if self.takes(count) || !has_form() {
            return Ok(());
        }
        Err(Diagnostic::unsupported(format!("`{name}` with {}", plural(count, "argument")))
            .help(format!("write {}", self.usage(name))))
    }

    pub(crate) fn takes(&self, count: usize) -> bool {
        let required = self.params.iter().filter(|param| param.presence == Presence::Required).count();
        count >= required && (count == 0 || self.param(count - 1).is_some())
    }

    /// Such as `lag(col[, offset][, default])`.
    pub(crate) fn usage(&self, name: &str) -> String {
        let param = |(at, param): (usize, &Param)| {
            let comma = if at == 0 { "" } else { ", " };
            match param.presence {
                Presence::Required => format!("{comma}{}", param.name),
                Presence::Repeated => format!("{comma}{}...", param.name),
                _ => format!("[{comma}{}]", param.name),
            }
        };
        format!("{name}({})", self.params.iter().enumerate().map(param).join(""))
    }
}
