//! A table: a Polars DataFrame with Spark's names and types.

use polars::prelude::{DataFrame, IntoColumn};

use super::{Column, Field, Value};

/// Spark allows two columns of one name and Polars does not, so the frame's columns are named by position.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub fields: Vec<Field>,
    frame: DataFrame,
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields && self.rows().eq(other.rows())
    }
}

impl Table {
    pub(crate) fn new(fields: Vec<Field>, columns: &[Column], height: usize) -> Self {
        let named =
            |(at, column): (usize, &Column)| column.series().clone().with_name(at.to_string().into()).into_column();
        let frame = DataFrame::new(height, columns.iter().enumerate().map(named).collect());
        Self { fields, frame: frame.expect("a table's columns have one length") }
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
        self.frame.height()
    }

    pub(crate) fn column(&self, at: usize) -> Column {
        Column::new(self.fields[at].ty.clone(), self.frame.columns()[at].as_materialized_series().clone())
    }

    pub(crate) fn columns(&self) -> Vec<Column> {
        (0..self.fields.len()).map(|at| self.column(at)).collect()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Vec<Value>> + use<> {
        let columns = self.columns();
        (0..self.height()).map(move |row| columns.iter().map(|column| column.get(row)).collect())
    }
}
