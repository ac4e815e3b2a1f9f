//! Parquet files. A column is read when a query first needs it.

pub(crate) mod calendar;
pub(crate) mod from_polars;
pub(crate) mod guard;
pub(crate) mod parts;
pub(crate) mod row_groups;
pub(crate) mod schema;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use polars::prelude::{ArrowField, ParquetReader, SerReader};
use polars_parquet::read::FileMetadata;

use super::import::quoted;
use super::{inputs, unreadable};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Stored, same_name};
use crate::value::{Column, Field};
use schema::Decoding;

#[derive(Debug)]
pub(crate) struct ParquetFile {
    path: PathBuf,
    fields: Vec<Field>,
    pub caveats: Vec<Caveat>,
    height: usize,
    columns: Vec<OnceLock<Column>>,
}

/// Where the table is not all that the file holds, or not what Spark would make of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Caveat {
    /// A column that is left out: its name, and its type in words.
    NoType(String, &'static str),
    /// A column that Spark reads in another way, or refuses.
    UnlikeSpark(String, &'static str),
    /// An index that pandas has saved only as its start and its step. Spark does not see it either.
    Index(String),
}

impl Caveat {
    pub(crate) fn name(&self) -> &str {
        let (Self::NoType(name, _) | Self::UnlikeSpark(name, _) | Self::Index(name)) = self;
        name
    }

    /// For a reader that has to give the columns that Spark would.
    pub(crate) fn refuse(&self) -> Result<()> {
        let (Self::NoType(name, kind) | Self::UnlikeSpark(name, kind)) = self else { return Ok(()) };
        Err(Diagnostic::unsupported(format!("{kind}, as in the column `{name}`"))
            .help("save the column as text, or give spark.read a schema without it"))
    }
}

/// What the user is told of a table. Without a column, rows can seem equal that are not, so each that has no type
/// has to be among those that the user has `left_out`.
pub(crate) fn notes(path: &Path, caveats: &[Caveat], left_out: &[String]) -> Result<Vec<String>> {
    let has_no_type =
        |name: &str| caveats.iter().any(|it| matches!(it, Caveat::NoType(own, _) if same_name(own, name)));
    if let Some(name) = left_out.iter().find(|name| !has_no_type(name)) {
        let reason = format!("it has no column `{name}` that lacks a type");
        return Err(unreadable(path, reason).help("leave out that --type"));
    }
    let (mut notes, mut lacking) = (Vec::new(), Vec::new());
    let is_left_out = |name: &str| left_out.iter().any(|known| same_name(known, name));
    let reset = "call reset_index() before to_parquet()";
    for caveat in caveats {
        match caveat {
            Caveat::NoType(name, kind) if !is_left_out(name) => lacking.push((name, kind)),
            Caveat::Index(name) => notes.push(format!("the index `{name}` is no column of this file; {reset}")),
            _ => {}
        }
    }
    let Some((name, kind)) = lacking.first() else { return Ok(notes) };
    let options = lacking.iter().map(|(name, _)| format!("--type {}", quoted(&format!("{name}=none")))).join(" ");
    Err(Diagnostic::unsupported(format!("{kind}, as in the column `{name}` of {}", path.display()))
        .help(format!("save such columns as text, or leave them out with {options}")))
}

impl ParquetFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        inputs::add(path);
        let Footer { columns, metadata } = Footer::of(path)?;
        let (mut fields, mut caveats) = (Vec::new(), Vec::new());
        for (name, decoding) in columns {
            match decoding {
                Ok((stored, ty)) => {
                    let unlike = schema::unlike_spark(&stored.dtype);
                    caveats.extend(unlike.map(|kind| Caveat::UnlikeSpark(name.clone(), kind)));
                    fields.push(Field::new(name, ty));
                }
                Err(kind) => caveats.push(Caveat::NoType(name, kind)),
            }
        }
        caveats.iter().filter(|_| fields.is_empty()).try_for_each(Caveat::refuse)?;
        caveats.extend(schema::range_index(&metadata).map(Caveat::Index));
        let columns = vec![OnceLock::new(); fields.len()];
        Ok(Self { path: path.to_owned(), columns, fields, caveats, height: metadata.num_rows })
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
            let footer = self.footer()?;
            for at in missing {
                let column = footer.column(&self.path, &self.fields[at], 0..footer.metadata.row_groups.len())?;
                self.columns[at].get_or_init(|| column);
            }
        }
        Ok(columns.iter().filter_map(|at| self.columns[*at].get().cloned()).collect())
    }

    /// An error is left for [`Self::read`] to report.
    fn parts(&self) -> Vec<Arc<dyn Stored>> {
        let Ok(footer) = self.footer() else { return Vec::new() };
        let file = Arc::new((self.path.clone(), self.fields.clone(), footer));
        let groups = file.2.metadata.row_groups.iter().positions(|group| group.num_rows() > 0);
        groups.map(|at| Arc::new(RowGroup { file: file.clone(), at }) as _).collect()
    }
}

impl ParquetFile {
    fn footer(&self) -> Result<Footer> {
        Some(Footer::of(&self.path)?)
            .filter(|footer| footer.metadata.num_rows == self.height)
            .ok_or_else(|| changed(&self.path))
    }
}

/// One part of a file. What is read of it is not kept.
#[derive(Debug)]
struct RowGroup {
    file: Arc<(PathBuf, Vec<Field>, Footer)>,
    at: usize,
}

impl Stored for RowGroup {
    fn fields(&self) -> &[Field] {
        &self.file.1
    }

    fn height(&self) -> usize {
        self.file.2.metadata.row_groups[self.at].num_rows()
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        let (path, fields, footer) = &*self.file;
        columns.iter().map(|at| footer.column(path, &fields[*at], self.at..self.at + 1)).collect()
    }
}

/// What a file says of itself.
#[derive(Debug)]
struct Footer {
    columns: Vec<(String, Decoding)>,
    metadata: Arc<FileMetadata>,
}

impl Footer {
    fn column(&self, path: &Path, field: &Field, groups: std::ops::Range<usize>) -> Result<Column> {
        let mut known = self.columns.iter().filter_map(|(_, decoding)| decoding.as_ref().ok());
        let stored = known.find(|(stored, ty)| stored.name == field.name.as_str() && *ty == field.ty);
        row_groups::column(path, &self.metadata, groups, &stored.ok_or_else(|| changed(path))?.0, &field.ty)
    }
    fn of(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| unreadable(path, error).help("check the path"))?;
        guard::decode(path, || {
            let mut reader = ParquetReader::new(file);
            let schema = reader.schema().map_err(|error| damaged(path, error))?;
            let metadata = reader.get_metadata().map_err(|error| damaged(path, error))?.clone();
            let arrow: Vec<ArrowField> = schema.iter_values().cloned().collect();
            Ok(Self { columns: schema::columns(&metadata, &arrow), metadata })
        })
    }
}

fn damaged(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    unreadable(path, reason).help("give a whole Parquet file")
}

fn changed(path: &Path) -> Diagnostic {
    unreadable(path, "it has changed since it was opened").help("load it again")
}
