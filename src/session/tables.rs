//! The tables that have names: a program's own, then those that were loaded, then the samples.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span, plural};
use crate::io::samples;
use crate::memory;
use crate::plan::syntax::{ColumnDefinition, Existing, Query};
use crate::plan::{Op, Plan, Stored, same_name};
use crate::value::{Table, Value};

#[derive(Clone, Default)]
pub(crate) struct Tables {
    /// By [`Tables::key`].
    own: IndexMap<String, Own>,
    supplied: IndexMap<String, Plan>,
    /// For each name, the SQL views that have read it. Some may since have been dropped or replaced.
    readers: HashMap<String, IndexSet<String>>,
    /// The databases that the program has created, in lower case.
    databases: Vec<String>,
    /// The one that it uses, if that is not `default`.
    current: Option<String>,
}

/// What a program has created.
#[derive(Clone)]
pub(crate) struct Own {
    pub plan: Plan,
    pub definition: Definition,
}

#[derive(Clone)]
pub(crate) enum Definition {
    Table(Arc<Table>, Vec<ColumnDefinition>),
    /// A SQL view follows the tables that it reads, so its query is kept, with the names for its columns.
    View(View),
    DataFrame,
}

#[derive(Clone)]
pub(crate) struct View {
    pub query: Query,
    pub columns: Vec<String>,
    pub temporary: bool,
}

impl Definition {
    fn is_temporary(&self) -> bool {
        matches!(self, Self::DataFrame | Self::View(View { temporary: true, .. }))
    }
}

const DEFAULT_DATABASE: &str = "default";

impl Tables {
    /// A name in lower case, with its database only if that is not the one in use.
    fn key(&self, name: &str) -> String {
        let name = name.to_lowercase();
        let name = name.strip_prefix("spark_catalog.").unwrap_or(&name);
        let database = self.current.as_deref().unwrap_or(DEFAULT_DATABASE);
        name.strip_prefix(database).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name).to_owned()
    }

    fn has_database(&self, name: &str) -> bool {
        same_name(name, DEFAULT_DATABASE) || self.databases.contains(&name.to_lowercase())
    }

    pub(super) fn create_database(&mut self, name: &str, existing: Existing) -> Result<()> {
        if self.has_database(name) && existing == Existing::Refuse {
            return Err(Diagnostic::new(format!("the database `{name}` already exists"))
                .help("add IF NOT EXISTS")
                .kind(ErrorKind::DuplicateDatabase));
        }
        self.databases.push(name.to_lowercase());
        Ok(())
    }

    fn require_database(&self, name: &str) -> Result<()> {
        if self.has_database(name) {
            return Ok(());
        }
        Err(Diagnostic::new(format!("there is no database `{name}`"))
            .help("make it with CREATE DATABASE")
            .kind(ErrorKind::UnknownDatabase))
    }

    pub(super) fn use_database(&mut self, name: &str) -> Result<()> {
        self.require_database(name)?;
        let old = self.current.clone().unwrap_or(DEFAULT_DATABASE.to_owned());
        if !same_name(&old, name) && self.own.values().any(|own| matches!(own.definition, Definition::View(..))) {
            return Err(Diagnostic::unsupported("changing the database after CREATE VIEW")
                .help("put USE first, or write database.table"));
        }
        self.current = Some(name.to_lowercase());
        for (key, own) in std::mem::take(&mut self.own) {
            let in_old = matches!(own.definition, Definition::Table(..)) && !key.contains('.');
            self.own.insert(self.key(&if in_old { format!("{old}.{key}") } else { key }), own);
        }
        Ok(())
    }
    pub(crate) fn get(&self, name: &str) -> Option<Plan> {
        let key = self.key(name);
        let sample = || samples::find(name).map(samples::Sample::plan);
        self.own.get(&key).map(|own| own.plan.clone()).or_else(|| self.supplied.get(&key).cloned()).or_else(sample)
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let name = |plan: &Plan| if let Op::Named(name) = &plan.op { Some(name.clone()) } else { None };
        let known = self.own.values().map(|own| &own.plan).chain(self.supplied.values()).filter_map(name);
        known
            .chain(samples::SAMPLES.iter().map(|sample| sample.name.to_owned()))
            .unique_by(|name| name.to_lowercase())
            .collect()
    }

    /// The sample of this name, unless another table has taken its place.
    pub(crate) fn sample(&self, name: &str) -> Option<&'static samples::Sample> {
        let key = self.key(name);
        samples::find(name).filter(|_| !self.own.contains_key(&key) && !self.supplied.contains_key(&key))
    }

    pub(super) fn supply(&mut self, name: &str, table: Arc<dyn Stored>) {
        self.remove(name);
        self.supplied.insert(self.key(name), Plan::scan(table, &Span::default()).named(name));
    }

    pub(super) fn own(&self, name: &str) -> Option<&Own> {
        self.own.get(&self.key(name))
    }

    pub(super) fn define(&mut self, name: &str, plan: &Plan, definition: Definition, existing: Existing) -> Result<()> {
        let temporary = definition.is_temporary();
        if !temporary {
            self.check_lasting(name, plan)?;
        }
        match (self.own(name), existing) {
            (Some(old), Existing::Refuse | Existing::Keep) if old.definition.is_temporary() != temporary => {
                return Err(Diagnostic::unsupported(format!(
                    "a temporary view and a table that are both named `{name}`"
                ))
                .help("rename one"));
            }
            (Some(_), Existing::Keep) => return Ok(()),
            (Some(_), Existing::Refuse) => {
                return Err(Diagnostic::new(format!("`{name}` already exists"))
                    .help("drop it first, or for a view write CREATE OR REPLACE")
                    .kind(if temporary { ErrorKind::DuplicateTempView } else { ErrorKind::DuplicateTable }));
            }
            _ => {}
        }
        if let Definition::View(..) = definition {
            for read in self.names_read(plan) {
                let view = self.key(name);
                self.readers.entry(read).or_default().insert(view);
            }
        }
        self.own.insert(self.key(name), Own { plan: plan.named(name), definition });
        Ok(())
    }

    /// A table or a lasting view needs its database, and cannot read what lasts only for the session.
    fn check_lasting(&self, name: &str, plan: &Plan) -> Result<()> {
        if let Some((database, _)) = self.key(name).split_once('.') {
            self.require_database(database)?;
        }
        let is_temporary = |node: &Plan| match &node.op {
            Op::Named(read) => self.own(read).is_some_and(|own| own.definition.is_temporary() && own.plan.is(node)),
            _ => false,
        };
        if plan.nodes().iter().any(is_temporary) {
            return Err(Diagnostic::new(format!("the view `{name}` would outlast a temporary view that it reads"))
                .help("write CREATE TEMP VIEW")
                .kind(ErrorKind::ViewReadsTempView));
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
        refuse_twice(table.fields.iter().map(|field| &field.name), "a table cannot have")?;
        memory::check_kept()?;
        let table = Arc::new(table);
        self.define(name, &Plan::scan(table.clone(), span), Definition::Table(table, columns), existing)
    }

    pub(super) fn remove(&mut self, name: &str) -> bool {
        self.own.shift_remove(&self.key(name)).is_some()
    }

    /// The SQL views that read `name`, directly or not, in the order in which they were made.
    pub(super) fn views_over(&self, name: &str) -> Vec<(String, View)> {
        let key = self.key(name);
        let view = |own: &Own| match (&own.plan.op, &own.definition) {
            (Op::Named(view), Definition::View(definition))
                if self.key(view) != key && self.names_read(&own.plan).contains(&key) =>
            {
                Some((view.clone(), definition.clone()))
            }
            _ => None,
        };
        let readers = self.readers.get(&key).into_iter().flatten().filter_map(|reader| self.own.get_index_of(reader));
        readers.sorted().filter_map(|at| view(&self.own[at])).collect()
    }

    fn names_read(&self, plan: &Plan) -> Vec<String> {
        let name = |node: &Plan| if let Op::Named(name) = &node.op { Some(self.key(name)) } else { None };
        plan.nodes().iter().filter_map(name).collect()
    }
}

/// `holder` begins the message, as in "a table cannot have".
pub(super) fn refuse_twice<'a>(names: impl Iterator<Item = &'a String>, holder: &str) -> Result<()> {
    names.map(|name| name.to_lowercase()).duplicates().next().map_or(Ok(()), |twice| {
        Err(Diagnostic::new(format!("{holder} two columns `{twice}`"))
            .help("rename one")
            .kind(ErrorKind::DuplicateColumn))
    })
}

/// Checks that the texts of `new` have the lengths that their columns allow.
pub(super) fn check_lengths(new: &Table, definitions: &[ColumnDefinition]) -> Result<()> {
    for (definition, column) in definitions.iter().zip(new.columns()) {
        let Some(limit) = definition.max_length else { continue };
        for text in column.values().filter(|value| !value.is_null()) {
            check_length(&text, limit, definition)?;
        }
    }
    Ok(())
}

fn check_length(value: &Value, limit: usize, definition: &ColumnDefinition) -> Result<()> {
    let (text, name) = (value.text(), &definition.field.name);
    match text.chars().count() {
        length if length > limit => {
            Err(Diagnostic::new(format!("'{text}' is longer than the {} of `{name}`", plural(limit, "character")))
                .help("declare the column as STRING")
                .kind(ErrorKind::TextTooLong))
        }
        length if length < limit && definition.padded => {
            Err(Diagnostic::unsupported(format!("the padding of '{text}' to CHAR({limit})"))
                .help(format!("declare `{name}` as VARCHAR({limit}) or STRING")))
        }
        _ => Ok(()),
    }
}
