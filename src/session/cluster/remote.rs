//! A table that Spark reads. Analysis needs only its schema.

use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Stored;
use crate::value::{Column, Field};

#[derive(Debug)]
pub(crate) struct Remote {
    /// The driver's number for its DataFrame.
    pub id: usize,
    pub fields: Vec<Field>,
    /// Its rows on this machine, which only `--verify` needs.
    pub copy: OnceLock<Arc<dyn Stored>>,
}

impl Stored for Remote {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn height(&self) -> usize {
        self.copy.get().map_or(0, |copy| copy.height())
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        let refusal = || Diagnostic::unsupported("a table of the cluster's here").help("write the value out");
        self.copy.get().ok_or_else(refusal)?.read(columns)
    }
}
