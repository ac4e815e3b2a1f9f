//! A function that the program defines, such as a Python UDF.

use std::fmt;

use crate::diagnostic::Result;
use crate::value::{Column, Type};

pub(crate) trait UserFunction: Send + Sync {
    fn name(&self) -> &str;
    fn result(&self) -> &Type;
    /// Its value in each of `height` rows.
    fn apply(&self, arguments: &[Column], height: usize) -> Result<Column>;
}

impl fmt::Debug for dyn UserFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl PartialEq for dyn UserFunction {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self, other)
    }
}
