//! A table: columns with their names and types. Unlike in a Polars DataFrame, two may have one name.

use std::sync::Arc;

use super::{Column, Field, Value};

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub fields: Vec<Field>,
    columns: Arc<[Column]>,
    height: usize,
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields && self.rows().eq(other.rows())
    }
}

impl Table {
    pub(crate) fn new(fields: Vec<Field>, columns: &[Column], height: usize) -> Self {
        assert!(columns.iter().all(|column| column.len() == height), "a table's columns have one length");
        Self { fields, columns: columns.into(), height }
    }

    pub(crate) fn from_rows(fields: Vec<Field>, rows: &[Vec<Value>]) -> Self {
        let column = |(at, field): (usize, &Field)| {
            Column::from_values(&field.ty, &rows.iter().map(|row| row[at].clone()).collect::<Vec<_>>())
        };
        let columns: Vec<Column> = fields.iter().enumerate().map(column).collect();
        Self::new(fields, &columns, rows.len())
    }

    /// The rows of one or more tables of the same types, under the names of the first.
    pub(crate) fn stack(tables: &[Self]) -> Self {
        let column = |(at, field): (usize, &Field)| {
            Column::concat(&field.ty, &tables.iter().map(|table| table.column(at)).collect::<Vec<_>>())
        };
        let columns: Vec<Column> = tables[0].fields.iter().enumerate().map(column).collect();
        Self::new(tables[0].fields.clone(), &columns, tables.iter().map(Self::height).sum())
    }

    pub(crate) fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn column(&self, at: usize) -> Column {
        self.columns[at].clone().with_type(&self.fields[at].ty)
    }

    /// Some consecutive rows. Nothing is copied.
    pub(crate) fn slice(&self, rows: std::ops::Range<usize>) -> Self {
        Self::new(
            self.fields.clone(),
            &self.columns.iter().map(|column| column.slice(rows.clone())).collect::<Vec<_>>(),
            rows.len(),
        )
    }

    /// See [`Column::take_later`].
    pub(crate) fn take_later(&self, rows: Vec<u32>) -> Self {
        let rows = Arc::new(rows);
        Self::new(
            self.fields.clone(),
            &Vec::from_iter(self.columns.iter().map(|own| own.take_later(&rows))),
            rows.len(),
        )
    }

    pub(crate) fn columns(&self) -> Vec<Column> {
        (0..self.fields.len()).map(|at| self.column(at)).collect()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Vec<Value>> + use<> {
        let columns = self.columns();
        (0..self.height()).map(move |row| columns.iter().map(|column| column.get(row)).collect())
    }
}
