//! Python's exceptions. One travels as a [`Diagnostic`] that carries its kind.

use std::fmt::Display;

use super::object::Object;
use crate::diagnostic::exception::ExceptionKind::{self, *};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub(crate) const NONE_HELP: &str =
    "show(), printSchema() and a function without `return` give None: assign first, and call show() on its own line";

/// The message starts with the class, as Python prints it.
pub(crate) fn raise(kind: ExceptionKind, text: impl Display) -> Diagnostic {
    let text = text.to_string();
    Diagnostic::new(if text.is_empty() { kind.name().to_owned() } else { format!("{}: {text}", kind.name()) })
        .exception(kind)
}

pub(crate) fn type_error(message: impl Display) -> Diagnostic {
    raise(TypeError, message)
}

pub(crate) fn value_error(message: impl Display) -> Diagnostic {
    raise(ValueError, message)
}

pub(crate) fn overflow() -> Diagnostic {
    Diagnostic::unsupported("integers of more than 128 bits").help("use a float")
}

/// The error for an object that cannot do what is asked. Some kinds of object give the real mistake away.
pub(crate) fn misuse(object: &Object, message: impl Display) -> Diagnostic {
    match object {
        Object::Native(path) if !path.starts_with("pyspark.") && !path.starts_with("builtins.") => {
            Diagnostic::unsupported(format!("this use of `{path}`"))
        }
        Object::Native(path) => {
            let name = path.rsplit('.').next().unwrap_or_default();
            type_error(message).help(format!("`{name}` has not been called: add its parentheses, as in {name}(...)"))
        }
        Object::Method(method) => {
            let name = &method.name;
            let error = type_error(message).help(format!("`{name}` is a method: call it, as in .{name}()"));
            match &method.receiver {
                Object::Frame(plan) if plan.columns.iter().any(|column| column.name == *name) => {
                    error.help(format!("for the column of that name, write F.col(\"{name}\")"))
                }
                Object::Row(_) => error.help(format!("for the field of that name, write row[\"{name}\"]")),
                _ => error,
            }
        }
        Object::Facet(super::object::Facet::Pandas, _) => super::api::no_pandas(),
        Object::None => type_error(message).help(NONE_HELP),
        _ => type_error(message),
    }
}

/// The class that a path such as `builtins.KeyError` names.
pub(crate) fn class_at(path: &str) -> Option<ExceptionKind> {
    ExceptionKind::named(path.rsplit('.').next().unwrap_or_default())
}

/// What a program catches `error` as. An error to which PySpark gives a name of Spark's is of PySpark's own subclass.
pub(crate) fn kind(error: &Diagnostic) -> ExceptionKind {
    use ErrorKind::*;
    match (error.exception, error.kind) {
        (Some(AttributeError), Some(_)) => PySparkAttributeError,
        (Some(TypeError), Some(_)) => PySparkTypeError,
        (Some(ValueError), Some(_)) => PySparkValueError,
        (Some(kind), _) => kind,
        (None, Some(DivisionByZero | RemainderByZero | IntervalByZero)) => ArithmeticException,
        (None, Some(IntegerOverflow | IntervalOverflow | CastOverflow | DecimalOverflow)) => ArithmeticException,
        (None, Some(UnreadableText)) => NumberFormatException,
        (None, Some(UnreadableTimestamp | NoSuchDate | TimeOverflow)) => DateTimeException,
        (None, Some(NoSuchIndex | NoSuchElement)) => ArrayIndexOutOfBoundsException,
        (None, Some(Syntax | UnclosedQuote | UnclosedComment)) => ParseException,
        (None, _) => AnalysisException,
    }
}

/// The message without the class that [`raise`] put before it.
pub(crate) fn text(error: &Diagnostic) -> &str {
    let rest = error.exception.and_then(|kind| error.message.strip_prefix(kind.name()));
    rest.map_or(&error.message, |rest| rest.strip_prefix(": ").unwrap_or(rest))
}
