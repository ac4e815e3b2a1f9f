//! A table in several Parquet files. As with one, a column is read when a query first needs it.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::{Caveat, ParquetFile};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::parallel;
use crate::plan::{Stored, same_name};
use crate::value::{Column, Field, Table, Type, Value};

/// Which columns the table has, where its files differ.
pub(crate) enum Schema {
    OfFirst,
    Merged,
    Given(Vec<Field>),
}

#[derive(Debug)]
pub(crate) struct Parts {
    /// Each with its height.
    files: Vec<(PathBuf, usize)>,
    /// The columns that are in the folders' names, with one row for each file.
    partitions: Table,
    fields: Vec<Field>,
    pub caveats: Vec<Caveat>,
    columns: Vec<OnceLock<Column>>,
}

impl Parts {
    pub(crate) fn open(paths: Vec<PathBuf>, partitions: Table, schema: Schema) -> Result<Self> {
        let mut fields = if let Schema::Given(fields) = &schema { fields.clone() } else { Vec::new() };
        let (mut files, mut caveats) = (Vec::new(), Vec::new());
        for path in paths {
            let file = ParquetFile::open(&path)?;
            let adds = matches!(schema, Schema::Merged) || matches!(schema, Schema::OfFirst) && files.is_empty();
            for field in file.fields() {
                match fields.iter_mut().find(|known| same_name(&known.name, &field.name)) {
                    None if adds => fields.push(field.clone()),
                    Some(known) if known.ty == Type::Void => known.ty = field.ty.clone(),
                    Some(known) if known.ty.to_string() != field.ty.to_string() && field.ty != Type::Void => {
                        let (name, found, wanted) = (&field.name, field.ty.sql(), known.ty.sql());
                        let construct =
                            format!("reading `{name}`, which is {found} in {}, as {wanted}", path.display());
                        return Err(Diagnostic::unsupported(construct)
                            .help("read the files as they are, one by one if they differ, and cast the column"));
                    }
                    _ => {}
                }
            }
            caveats.extend(file.caveats.iter().filter(|new| !caveats.contains(*new)).cloned().collect::<Vec<_>>());
            files.push((path, file.height()));
        }
        if files.is_empty() && fields.is_empty() {
            return Err(Diagnostic::new("there is no Parquet file in that folder")
                .help("check the path")
                .kind(ErrorKind::NoSchemaInFiles));
        }
        // NULL in place of what such a file holds would be wrong.
        let is_wanted = |name: &str| fields.iter().any(|field| same_name(&field.name, name));
        let is_lost = |caveat: &&Caveat| matches!(caveat, Caveat::NoType(name, _) if is_wanted(name));
        caveats.iter().filter(is_lost).try_for_each(Caveat::refuse)?;
        let is_given = matches!(schema, Schema::Given(_));
        caveats.retain(|caveat| !is_given || is_wanted(caveat.name()));
        Ok(Self { caveats, ..Self::new(files, partitions, fields, is_given) })
    }

    /// A column that is also in the folders' names takes its values from there. It keeps its place only if inferred.
    fn new(files: Vec<(PathBuf, usize)>, partitions: Table, mut fields: Vec<Field>, is_given: bool) -> Self {
        for key in &partitions.fields {
            fields.retain(|field| !is_given || !same_name(&field.name, &key.name));
            match fields.iter_mut().find(|field| same_name(&field.name, &key.name)) {
                Some(field) => *field = key.clone(),
                None => fields.push(key.clone()),
            }
        }
        Self { files, partitions, columns: vec![OnceLock::new(); fields.len()], fields, caveats: Vec::new() }
    }

    /// Spark reads a column that Arrow has saved without a type as INT.
    pub(crate) fn with_ints_for_voids(mut self) -> Self {
        let is_void = |field: &&mut Field| field.ty == Type::Void && !self.partitions.fields.contains(field);
        self.fields.iter_mut().filter(is_void).for_each(|field| field.ty = Type::Int);
        self
    }

    /// The file is opened afresh and let go, so that its columns are not held twice.
    fn part(&self, at: usize, field: &Field) -> Result<Column> {
        let (path, height) = &self.files[at];
        let place = |fields: &[Field]| {
            fields.iter().position(|known| same_name(&known.name, &field.name) && (known.ty != Type::Void))
        };
        if let Some(key) = place(&self.partitions.fields) {
            return Ok(self.partitions.column(key).take(&vec![at as u32; *height]));
        }
        let file = ParquetFile::open(path)?;
        let has_other_type = |column: usize| file.fields()[column].ty.to_string() != field.ty.to_string();
        match place(file.fields()) {
            Some(column) if file.height() != *height || has_other_type(column) => Err(super::changed(path)),
            Some(column) => Ok(file.read(&[column])?.remove(0)),
            None => Ok(Column::single(&field.ty, Value::Null).take(&vec![0; *height])),
        }
    }
}

impl Stored for Parts {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn height(&self) -> usize {
        self.files.iter().map(|(_, height)| height).sum()
    }

    fn is_file(&self) -> bool {
        true
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        let column = |at: &usize| {
            if let Some(column) = self.columns[*at].get() {
                return Ok(column.clone());
            }
            let field = &self.fields[*at];
            let pieces = parallel::consecutive(self.files.iter().map(|(_, height)| *height));
            let whole = Column::read_in_pieces(&field.ty, &pieces, &|file| self.part(file, field))?;
            Ok(self.columns[*at].get_or_init(|| whole).clone())
        };
        columns.iter().map(column).collect()
    }
}
