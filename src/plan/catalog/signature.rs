//! The parts of a catalog entry, and the typing rules that many entries share.

use itertools::Itertools;

use super::{AggregateFunction, DateFunction, Function};
use crate::diagnostic::{Diagnostic, Language, Result};
use crate::plan::{Call, Expr, coerce, naming};
use crate::value::{Type, Value};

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

    pub(crate) const fn name_or_literal(self) -> Self {
        Self { python: PythonArgument::NameOrLiteral, ..self }
    }
}

impl Accepts {
    /// The type to which an argument of type `given` is cast, or None if Spark refuses it.
    pub(crate) fn target(self, given: &Type) -> Option<Type> {
        let untyped = matches!(given, Type::Void | Type::String);
        let wanted = match self {
            Self::Any | Self::Lambda => return Some(given.clone()),
            Self::Map | Self::Collection if matches!(given, Type::Map(_)) => return Some(given.clone()),
            Self::Map => return None,
            Self::Array | Self::Collection if *given == Type::Void => return Some(Type::array(Type::Void, true)),
            Self::Array | Self::Collection => return given.element().map(|_| given.clone()),
            Self::Quantity if given.is_interval() => return Some(given.clone()),
            Self::Number | Self::Quantity if given.is_numeric() => return Some(given.clone()),
            Self::Timestamp if *given == Type::TimestampNtz => return Some(given.clone()),
            Self::ExactInt if !untyped && (!given.is_integer() || *given == Type::BigInt) => return None,
            Self::Boolean => Type::Boolean,
            Self::Int | Self::ExactInt => Type::Int,
            Self::BigInt => Type::BigInt,
            Self::Double | Self::Number | Self::Quantity => Type::Double,
            Self::Text => Type::String,
            Self::Date => Type::Date,
            Self::Timestamp => Type::Timestamp,
        };
        (untyped || coerce::assignable(given, &wanted)).then_some(wanted)
    }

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
    /// The parameter that takes the argument at this position.
    pub(crate) fn param(&self, at: usize) -> Option<&Param> {
        self.params.get(at).or(self.params.last().filter(|param| param.presence == Presence::Repeated))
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

/// A call whose type is being decided.
pub(crate) struct Typing<'a> {
    pub call: &'a mut Call,
    pub ansi: bool,
}

impl Typing<'_> {
    pub(crate) fn ty(&self, at: usize) -> Type {
        self.call.args[at].ty.clone()
    }

    pub(crate) fn cast(&mut self, at: usize, to: &Type) {
        self.call.args[at] = self.call.args[at].clone().cast(to);
    }

    /// Replaces an argument, and leaves the name of an unaliased call as it was.
    pub(crate) fn rewrite(&mut self, at: usize, arg: Expr) {
        self.call.written_names.push((at, naming::spell(&self.call.args[at])));
        self.call.args[at] = arg;
    }

    /// Casts an argument as a parameter that `accepts` this would.
    pub(crate) fn accept(&mut self, at: usize, accepts: Accepts) -> Result<()> {
        let target = accepts.target(&self.ty(at)).ok_or_else(|| self.mismatch(at, accepts.describe()))?;
        self.cast(at, &target);
        Ok(())
    }

    /// Checks the type of an argument that Spark does not cast. A bare NULL passes.
    pub(crate) fn insist(&self, at: usize, wanted: &str, holds: impl Fn(&Type) -> bool) -> Result<()> {
        let ty = self.ty(at);
        if ty == Type::Void || holds(&ty) { Ok(()) } else { Err(self.mismatch(at, wanted)) }
    }

    /// Casts an argument to the type in which it is compared with the first. The first stays as it is, since it has
    /// other uses, and the engine casts it for each comparison.
    pub(crate) fn compare_with_first(&mut self, at: usize) -> Result<()> {
        let (ansi, mut first) = (self.ansi, self.call.args[0].clone());
        let pair = [&mut first, &mut self.call.args[at]];
        coerce::unify(pair, |a, b| coerce::comparable(a, b, ansi), "a comparison").map(drop)
    }

    /// Casts the arguments from `first` on to their common type.
    pub(crate) fn unify_from(&mut self, first: usize) -> Result<Type> {
        let ansi = self.ansi;
        coerce::unify(&mut self.call.args[first..], |a, b| coerce::common(a, b, ansi), self.call.name)
    }

    /// The error for an argument that is not `wanted`, as in "a date".
    pub(crate) fn mismatch(&self, at: usize, wanted: &str) -> Diagnostic {
        let error = mismatch(self.call.name, &self.call.args[at], wanted);
        // Spark tries to make a TIME of a date for the percentiles, and fails on its own workings for a pattern.
        match self.call.function() {
            Function::Aggregate(AggregateFunction::Median | AggregateFunction::Percentile)
            | Function::Date(DateFunction::ToTimestamp) => error,
            _ => error.class("DATATYPE_MISMATCH"),
        }
    }

    /// Checks a constant argument.
    pub(crate) fn require(&self, at: usize, wanted: &str, holds: impl Fn(&Value) -> bool) -> Result<()> {
        if !self.call.constant(at).is_null() && holds(self.call.constant(at)) {
            return Ok(());
        }
        let parameter = self.call.entry.params[at].name;
        Err(Diagnostic::new(format!("the `{parameter}` of {} must be {wanted}", self.call.name))
            .at(&self.call.args[at].span)
            .help(format!("give {wanted} here")))
    }
}

fn mismatch(function: &str, arg: &Expr, wanted: &str) -> Diagnostic {
    let help = match &arg.written().ty {
        Type::Boolean if wanted.contains("number") => "to count a condition, use count_if, or cast it to INT",
        Type::BigInt if wanted.contains("INT") => {
            arg.span.language.pick("write CAST(... AS INT)", "add .cast(\"int\")")
        }
        _ => "cast it, or give another column",
    };
    Diagnostic::new(format!("`{function}` needs {wanted} here"))
        .at(&arg.span)
        .label(format!("this is {}", arg.written().ty.sql()))
        .help(help)
}

/// The spelling of a call that Spark prints under another name.
pub(crate) fn renamed(name: &str, args: &[String]) -> Option<String> {
    Some(format!("{name}({})", args.join(", ")))
}

/// A few of PySpark's functions differ from their namesakes in SQL.
pub(crate) fn written_in_pyspark(call: &Call) -> bool {
    call.args.iter().any(|arg| arg.span.language == Language::PySpark)
}

macro_rules! fixed_rules {
    ($($rule:ident => $ty:ident),*) => {$(
        pub(crate) fn $rule(_: &mut Typing) -> Result<Type> {
            Ok(Type::$ty)
        }
    )*};
}

fixed_rules!(boolean => Boolean, int => Int, bigint => BigInt, double => Double, string => String, date => Date, timestamp => Timestamp);

/// The type of the first argument.
pub(crate) fn first(typing: &mut Typing) -> Result<Type> {
    Ok(typing.ty(0))
}

/// The type in which all arguments meet.
pub(crate) fn common(typing: &mut Typing) -> Result<Type> {
    typing.unify_from(0)
}
