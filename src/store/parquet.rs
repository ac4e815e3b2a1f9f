//! Parquet files. A column is read when a query first needs it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use polars::prelude::{DataType, ParquetReader, SerReader};

use super::{from_polars, row_groups, unreadable};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Stored;
use crate::value::{Column, Field};

#[derive(Debug)]
pub(crate) struct ParquetFile {
    path: PathBuf,
    fields: Vec<Field>,
    height: usize,
    columns: Vec<OnceLock<Column>>,
}

impl ParquetFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut reader = reader(path)?;
        let schema = reader.schema().map_err(|error| damaged(path, error))?;
        let field = |field: &polars::prelude::ArrowField| {
            let dtype = DataType::from_arrow_field(field);
            let ty = from_polars::spark_type(&dtype).ok_or_else(|| {
                Diagnostic::unsupported(format!(
                    "the type {dtype} of the column `{}` in {}",
                    field.name,
                    path.display()
                ))
                .help("save the table without that column")
            })?;
            Ok(Field::new(field.name.as_str(), ty))
        };
        let fields: Vec<Field> = schema.iter_values().map(field).collect::<Result<_>>()?;
        let height = reader.num_rows().map_err(|error| damaged(path, error))?;
        Ok(Self { path: path.to_owned(), columns: vec![OnceLock::new(); fields.len()], fields, height })
    }
}

impl Stored for ParquetFile {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn height(&self) -> usize {
        self.height
    }

    fn is_file(&self) -> bool {
        true
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        let missing: Vec<usize> = columns.iter().copied().filter(|at| self.columns[*at].get().is_none()).collect();
        if !missing.is_empty() {
            let mut reader = reader(&self.path)?;
            let schema = reader.schema().map_err(|error| damaged(&self.path, error))?;
            let metadata = reader.get_metadata().map_err(|error| damaged(&self.path, error))?;
            for (at, field) in missing.into_iter().map(|at| (at, &self.fields[at])) {
                let same = |stored: &&polars::prelude::ArrowField| {
                    metadata.num_rows == self.height
                        && from_polars::spark_type(&DataType::from_arrow_field(stored)).as_ref() == Some(&field.ty)
                };
                let stored = schema.get(&field.name).filter(same);
                let stored = stored.ok_or_else(|| {
                    unreadable(&self.path, "it has changed since it was opened").help("load it again")
                })?;
                let column = row_groups::column(&self.path, metadata, stored, &field.ty)?;
                self.columns[at].get_or_init(|| column);
            }
        }
        Ok(columns.iter().filter_map(|at| self.columns[*at].get().cloned()).collect())
    }
}

fn reader(path: &Path) -> Result<ParquetReader<File>> {
    File::open(path).map(ParquetReader::new).map_err(|error| unreadable(path, error).help("check the path"))
}

fn damaged(path: &Path, error: polars::error::PolarsError) -> Diagnostic {
    unreadable(path, error).help("give a whole Parquet file")
}
