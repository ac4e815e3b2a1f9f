//! The tables that have names: a program's own, then those that were loaded, then the samples.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result, Span, plural};
use crate::plan::syntax::{ColumnDefinition, Existing, Query};
use crate::plan::{Op, Plan, Stored, same_name};
use crate::store::samples;
use crate::value::{Table, Value};

#[derive(Clone, Default)]
pub struct Tables {
    /// By name in lower case.
    own: IndexMap<String, Own>,
    supplied: IndexMap<String, Plan>,
}

/// What a program has created.
#[derive(Clone)]
pub struct Own {
    pub plan: Plan,
    pub definition: Definition,
}

#[derive(Clone)]
pub enum Definition {
    Table(Arc<Table>, Vec<ColumnDefinition>),
    /// A SQL view follows the tables that it reads, so its query is kept, with the names for its columns.
    View(Query, Vec<String>),
    DataFrame,
}

impl Tables {
    pub fn get(&self, name: &str) -> Option<Plan> {
        let key = name.to_lowercase();
        let sample = || samples::find(name).map(samples::Sample::plan);
        self.own.get(&key).map(|own| own.plan.clone()).or_else(|| self.supplied.get(&key).cloned()).or_else(sample)
    }

    pub fn names(&self) -> Vec<String> {
        let name = |plan: &Plan| if let Op::Named(name) = &plan.op { Some(name.clone()) } else { None };
        let known = self.own.values().map(|own| &own.plan).chain(self.supplied.values()).filter_map(name);
        known
            .chain(samples::SAMPLES.iter().map(|sample| sample.name.to_owned()))
            .unique_by(|name| name.to_lowercase())
            .collect()
    }

    /// The sample of this name, unless another table has taken its place.
    pub fn sample(&self, name: &str) -> Option<&'static samples::Sample> {
        let key = name.to_lowercase();
        samples::find(name).filter(|_| !self.own.contains_key(&key) && !self.supplied.contains_key(&key))
    }

    pub(super) fn supply(&mut self, name: &str, table: Arc<dyn Stored>) {
        self.remove(name);
        self.supplied.insert(name.to_lowercase(), Plan::scan(table, &Span::default()).named(name));
    }

    pub(super) fn own(&self, name: &str) -> Option<&Own> {
        self.own.get(&name.to_lowercase())
    }

    pub(super) fn define(&mut self, name: &str, plan: &Plan, definition: Definition, existing: Existing) -> Result<()> {
        match existing {
            Existing::Keep if self.own(name).is_some() => {}
            Existing::Refuse if self.own(name).is_some() => {
                return Err(Diagnostic::new(format!("`{name}` already exists"))
                    .help("drop it first, or for a view write CREATE OR REPLACE")
                    .class("TABLE_OR_VIEW_ALREADY_EXISTS"));
            }
            _ => drop(self.own.insert(name.to_lowercase(), Own { plan: plan.named(name), definition })),
        }
        Ok(())
    }

    pub(super) fn define_table(
        &mut self,
        name: &str,
        table: Table,
        columns: Vec<ColumnDefinition>,
        existing: Existing,
        span: &Span,
    ) -> Result<()> {
        if let Some(twice) = table.fields.iter().map(|field| field.name.to_lowercase()).duplicates().next() {
            return Err(Diagnostic::new(format!("a table cannot have two columns `{twice}`"))
                .help("rename one")
                .class("COLUMN_ALREADY_EXISTS"));
        }
        let table = Arc::new(table);
        self.define(name, &Plan::scan(table.clone(), span), Definition::Table(table, columns), existing)
    }

    pub(super) fn remove(&mut self, name: &str) -> bool {
        self.own.shift_remove(&name.to_lowercase()).is_some()
    }

    /// The SQL views that read `name`, directly or not, in the order in which they were made.
    pub(super) fn views_over(&self, name: &str) -> Vec<(String, Query, Vec<String>)> {
        let is_it = |node: &Plan| matches!(&node.op, Op::Named(own) if same_name(own, name));
        let view = |own: &Own| match (&own.plan.op, &own.definition) {
            (Op::Named(view), Definition::View(query, columns))
                if !same_name(view, name) && own.plan.nodes().iter().any(is_it) =>
            {
                Some((view.clone(), query.clone(), columns.clone()))
            }
            _ => None,
        };
        self.own.values().filter_map(view).collect()
    }
}

/// The rows of `old`, and then those of `new`, which has the same types.
pub(super) fn appended(old: &Table, new: &Table, definitions: &[ColumnDefinition]) -> Result<Table> {
    for (definition, column) in definitions.iter().zip(new.columns()) {
        let Some(limit) = definition.max_length else { continue };
        for text in column.values().filter(|value| !value.is_null()) {
            check_length(&text, limit, definition)?;
        }
    }
    Ok(Table::stack(&[old.clone(), new.clone()]))
}

fn check_length(value: &Value, limit: usize, definition: &ColumnDefinition) -> Result<()> {
    let (text, name) = (value.text(), &definition.field.name);
    match text.chars().count() {
        length if length > limit => {
            Err(Diagnostic::new(format!("'{text}' is longer than the {} of `{name}`", plural(limit, "character")))
                .help("declare the column as STRING")
                .class("EXCEED_LIMIT_LENGTH"))
        }
        length if length < limit && definition.padded => {
            Err(Diagnostic::unsupported(format!("the padding of '{text}' to CHAR({limit})"))
                .help(format!("declare `{name}` as VARCHAR({limit}) or STRING")))
        }
        _ => Ok(()),
    }
}
