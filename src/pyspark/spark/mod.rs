//! PySpark's classes and functions.

mod action;
pub mod column;
mod combine;
mod convert;
mod create;
mod frame;
mod functions;
mod grouped;
mod java_map;
mod rdd;
mod reader;
mod repair;
mod reshape;
mod row;
pub mod session;
mod summary;
pub mod types;
mod udf;
pub mod window;

pub use column::Column;
pub use grouped::Grouped;
pub use row::Row;
pub use udf::Udf;

use crate::diagnostic::Diagnostic;

pub fn no_pandas() -> Diagnostic {
    Diagnostic::unsupported("pandas").help("use show() to see a DataFrame, and collect() for its rows")
}
