//! Parquet files. A column is read when a query first needs it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use polars::prelude::{ArrowField, ParquetReader, SerReader};
use polars_parquet::read::FileMetadata;

use super::{parquet_schema, row_groups, unreadable};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Stored;
use crate::value::{Column, Field};

#[derive(Debug)]
pub(crate) struct ParquetFile {
    path: PathBuf,
    fields: Vec<Field>,
    pub omissions: Vec<Omission>,
    height: usize,
    columns: Vec<OnceLock<Column>>,
}

/// Something in a file that does not become a column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Omission {
    /// A column's name, and its type in words.
    Type(String, &'static str),
    /// An index that pandas has saved only as its start and its step. Spark does not see it either.
    Index(String),
}

impl Omission {
    /// For a reader that has to give all the columns that Spark would.
    pub(crate) fn refuse(&self) -> Result<()> {
        let Self::Type(name, kind) = self else { return Ok(()) };
        Err(Diagnostic::unsupported(format!("{kind}, as in the column `{name}`"))
            .help("save the column as text, or leave it out"))
    }

    pub(crate) fn note(&self) -> String {
        match self {
            Self::Type(name, kind) => {
                format!("`{name}` is left out, since framewalk has no type for {kind}; save it as text")
            }
            Self::Index(name) => {
                format!("the index `{name}` is no column of this file; call reset_index() before to_parquet()")
            }
        }
    }
}

impl ParquetFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (stored, metadata) = footer(path)?;
        let (mut fields, mut omissions) = (Vec::new(), Vec::new());
        for field in stored {
            match parquet_schema::spark_type(&field, &metadata) {
                Ok(ty) => fields.push(Field::new(field.name.as_str(), ty)),
                Err(kind) => omissions.push(Omission::Type(field.name.to_string(), kind)),
            }
        }
        omissions.iter().filter(|_| fields.is_empty()).try_for_each(Omission::refuse)?;
        omissions.extend(parquet_schema::range_index(&metadata).map(Omission::Index));
        let columns = vec![OnceLock::new(); fields.len()];
        Ok(Self { path: path.to_owned(), columns, fields, omissions, height: metadata.num_rows })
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
            let (stored, metadata) = footer(&self.path)?;
            for (at, field) in missing.into_iter().map(|at| (at, &self.fields[at])) {
                let same = |stored: &&ArrowField| {
                    metadata.num_rows == self.height
                        && parquet_schema::spark_type(stored, &metadata).as_ref() == Ok(&field.ty)
                };
                let stored = stored.iter().find(|stored| stored.name == field.name.as_str()).filter(same);
                let stored = stored.ok_or_else(|| {
                    unreadable(&self.path, "it has changed since it was opened").help("load it again")
                })?;
                let column = row_groups::column(&self.path, &metadata, stored, &field.ty)?;
                self.columns[at].get_or_init(|| column);
            }
        }
        Ok(columns.iter().filter_map(|at| self.columns[*at].get().cloned()).collect())
    }
}

/// The columns as they are to be decoded, and all else that the file says of itself.
fn footer(path: &Path) -> Result<(Vec<ArrowField>, Arc<FileMetadata>)> {
    let file = File::open(path).map_err(|error| unreadable(path, error).help("check the path"))?;
    let mut reader = ParquetReader::new(file);
    let schema = reader.schema().map_err(|error| damaged(path, error))?;
    let metadata = reader.get_metadata().map_err(|error| damaged(path, error))?.clone();
    Ok((schema.iter_values().map(|field| parquet_schema::plain(field, &metadata)).collect(), metadata))
}

fn damaged(path: &Path, error: polars::error::PolarsError) -> Diagnostic {
    unreadable(path, error).help("give a whole Parquet file")
}
