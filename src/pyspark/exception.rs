//! Python's exceptions. One travels as a [`Diagnostic`] whose message starts with its class, as Python prints it.

use std::fmt::Display;

use super::names;
use super::object::Object;
use crate::diagnostic::Diagnostic;

/// Spark's errors that are no `AnalysisException`, by the start of their names.
const SPARK_CLASSES: [(&str, &str); 10] = [
    ("DIVIDE_BY_ZERO", "ArithmeticException"),
    ("REMAINDER_BY_ZERO", "ArithmeticException"),
    ("ARITHMETIC_OVERFLOW", "ArithmeticException"),
    ("CAST_OVERFLOW", "ArithmeticException"),
    ("NUMERIC_VALUE_OUT_OF_RANGE", "ArithmeticException"),
    ("CAST_INVALID_INPUT", "NumberFormatException"),
    ("CANNOT_PARSE", "DateTimeException"),
    ("DATETIME_", "DateTimeException"),
    ("INVALID_ARRAY_INDEX", "ArrayIndexOutOfBoundsException"),
    ("PARSE_", "ParseException"),
];

pub(crate) const NONE_HELP: &str =
    "show(), printSchema() and a function without `return` give None: assign first, and call show() on its own line";

pub(crate) fn raise(class: &str, message: impl Display) -> Diagnostic {
    Diagnostic::new(format!("{class}: {message}"))
}

pub(crate) fn type_error(message: impl Display) -> Diagnostic {
    raise("TypeError", message)
}

pub(crate) fn value_error(message: impl Display) -> Diagnostic {
    raise("ValueError", message)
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
        Object::Facet(super::object::Facet::Pandas, _) => super::spark::no_pandas(),
        Object::None => type_error(message).help(NONE_HELP),
        _ => type_error(message),
    }
}

pub(crate) fn is_class(name: &str) -> bool {
    let builtin = names::has("builtins", name) && name.ends_with("Error");
    builtin || name.ends_with("Exception") || name.starts_with("PySpark") || name == "StopIteration"
}

/// The class of an error, and its text without the class.
pub(crate) fn classify(error: &Diagnostic) -> (&str, &str) {
    match error.message.split_once(": ").unwrap_or((&error.message, "")) {
        (class, text) if is_class(class) && !class.contains(' ') => (class, text),
        _ => {
            let known =
                SPARK_CLASSES.iter().find(|(start, _)| error.class.is_some_and(|class| class.starts_with(start)));
            (known.map_or("AnalysisException", |(_, class)| class), &error.message)
        }
    }
}

/// Whether `except handler:` catches an exception of `class`.
pub(crate) fn catches(handler: &str, class: &str) -> bool {
    match handler {
        "Exception" | "BaseException" => true,
        "PySparkException" => !names::has("builtins", class),
        "AnalysisException" => ["AnalysisException", "ParseException"].contains(&class),
        "ArithmeticError" => ["ArithmeticError", "ZeroDivisionError", "OverflowError"].contains(&class),
        "LookupError" => ["LookupError", "KeyError", "IndexError"].contains(&class),
        "NameError" => ["NameError", "UnboundLocalError"].contains(&class),
        "ImportError" => ["ImportError", "ModuleNotFoundError"].contains(&class),
        _ => handler.strip_prefix("PySpark").unwrap_or(handler) == class,
    }
}
