//! PySpark's classes and functions.

mod action;
pub(crate) mod column;
mod combine;
mod convert;
mod create;
mod frame;
mod functions;
mod given;
mod grouped;
mod java_map;
mod pandas;
mod rdd;
mod reader;
mod repair;
mod row;
pub(crate) mod session;
mod sql;
mod summary;
pub(crate) mod types;
mod udf;
pub(crate) mod window;

pub(crate) use column::Column;
pub(crate) use grouped::Grouped;
pub(crate) use row::Row;
pub(crate) use udf::Udf;

use crate::diagnostic::Diagnostic;

pub(crate) fn no_pandas() -> Diagnostic {
    Diagnostic::unsupported("pandas").help("use show() to see a DataFrame, and collect() for its rows")
}
