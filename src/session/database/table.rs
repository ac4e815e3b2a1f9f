//! A table with all that CREATE TABLE said of it.

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::engine::window::Keys;
use crate::plan::Stored;
use crate::plan::change::{Constraint, DeclaredColumn};
use crate::plan::dialect::{Dependence, Rules};
use crate::value::{Column, Field, Table};

#[derive(Clone, Debug)]
pub(in crate::session) struct DeclaredTable {
    pub(super) rows: Table,
    pub(super) columns: Vec<DeclaredColumn>,
    /// Each with its name. They name columns as those are declared, and a parent by its full name.
    pub(super) constraints: Vec<(String, Constraint)>,
    pub temporary: bool,
    keys: Vec<Vec<usize>>,
}

impl Stored for DeclaredTable {
    fn fields(&self) -> &[Field] {
        &self.rows.fields
    }

    fn height(&self) -> usize {
        self.rows.height()
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        self.rows.read(columns)
    }

    fn keys(&self) -> &[Vec<usize>] {
        &self.keys
    }
}

impl DeclaredTable {
    pub(super) fn of(rows: Table) -> Self {
        let column = |field: &Field| DeclaredColumn {
            name: field.name.clone(),
            ty: field.ty.clone(),
            nullable: true,
            length: None,
            default: None,
            on_update: None,
            span: Span::default(),
        };
        Self {
            columns: rows.fields.iter().map(column).collect(),
            rows,
            constraints: Vec::new(),
            temporary: false,
            keys: Vec::new(),
        }
    }

    /// Gives it these values, one for each of its columns.
    pub(super) fn set_columns(&mut self, values: &[Column], height: usize) {
        let fields = self.columns.iter().map(|column| Field::new(&column.name, column.ty.clone())).collect();
        self.rows = Table::new(fields, values, height);
    }

    pub(super) fn keep_rows(&mut self, rows: &[u32]) {
        self.set_columns(&self.rows.columns().iter().map(|column| column.take(rows)).collect_vec(), rows.len());
    }

    pub(super) fn position(&self, name: &str, rules: &Rules) -> Result<usize> {
        self.columns.iter().position(|column| rules.same_name(&column.name, name)).ok_or_else(|| {
            Diagnostic::new(format!("the table has no column `{name}`")).suggest(
                name,
                "columns",
                self.columns.iter().map(|column| column.name.as_str()),
            )
        })
    }

    /// The places of the columns that a constraint names.
    pub(super) fn places(&self, names: &[String]) -> Vec<usize> {
        names.iter().filter_map(|name| self.columns.iter().position(|column| column.name == *name)).collect()
    }

    pub(super) fn values(&self, names: &[String]) -> Vec<Column> {
        self.places(names).into_iter().map(|at| self.rows.column(at)).collect()
    }

    /// The columns of each key, with whether it is the primary one.
    pub(super) fn unique_keys(&self) -> impl Iterator<Item = (&[String], bool)> {
        self.constraints.iter().filter_map(|(_, constraint)| match constraint {
            Constraint::Key { columns, primary } => Some((&columns[..], *primary)),
            _ => None,
        })
    }

    /// With the keys that analysis may rely on.
    pub(super) fn with_keys(self, dependence: Dependence) -> Self {
        let is_full = |names: &[String]| self.places(names).iter().all(|at| !self.columns[*at].nullable);
        let keys = self
            .unique_keys()
            .filter(|(names, primary)| *primary || (dependence == Dependence::Inferred && is_full(names)));
        Self { keys: keys.map(|(names, _)| self.places(names)).collect(), ..self }
    }

    /// InnoDB keeps rows in that order, which shows in a query without ORDER BY.
    pub(super) fn sort_by_primary_key(&mut self) {
        let Some((names, _)) = self.unique_keys().find(|(_, primary)| *primary) else { return };
        let height = self.rows.height();
        self.keep_rows(&Keys { partition: self.values(names), order: Vec::new() }.first_rows(height, height));
    }
}
