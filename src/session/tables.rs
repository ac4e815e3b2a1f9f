//! The tables that have names: a program's own, then those that were loaded, then the samples.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span, plural};
use crate::io::samples;
use crate::memory;
use crate::plan::syntax::{ColumnDefinition, Existing, Query};
use crate::plan::{Expr, Op, Plan, Stored, same_name};
use crate::value::{Table, Value};

#[derive(Clone, Default)]
pub(crate) struct Tables {
    /// By [`Tables::key`].
    own: IndexMap<String, Own>,
    supplied: IndexMap<String, Plan>,
    /// The names of those among them that a task has given.
    pub(super) given: Vec<String>,
    /// In a task, each query whose rows went into a table, after that table's name.
    pub(super) fillings: Vec<(String, Plan)>,
    /// For each name, the SQL views that have read it. Some may since have been dropped or replaced.
    readers: HashMap<String, IndexSet<String>>,
    /// The databases that the program has created, in lower case.
    databases: Vec<String>,
    /// The one that it uses, if that is not `default`.
    current: Option<String>,
    /// The schemas in which PostgreSQL looks after that one.
    path: Vec<String>,
    /// The names that must not find a sample, in lower case, each with the reason.
    hidden: HashMap<String, String>,
    /// The dialect in which tables are made and read.
    pub(super) dialect: DialectName,
}

/// What a program has created.
#[derive(Clone)]
pub(super) struct Own {
    pub plan: Plan,
    pub definition: Definition,
    pub dialect: DialectName,
}

#[derive(Clone)]
pub(super) enum Definition {
    Table(Arc<Table>, Vec<ColumnDefinition>),
    /// A SQL view follows the tables that it reads, so its query is kept, with the names for its columns.
    View(View),
    DataFrame,
    /// One of PostgreSQL's or MySQL's.
    Declared(Arc<super::database::DeclaredTable>),
}

#[derive(Clone)]
pub(crate) struct View {
    pub query: Query,
    pub columns: Vec<String>,
    pub temporary: bool,
}

impl Definition {
    pub(super) fn is_temporary(&self) -> bool {
        matches!(self, Self::DataFrame | Self::View(View { temporary: true, .. }))
            || matches!(self, Self::Declared(table) if table.temporary)
    }
}

const DEFAULT_DATABASE: &str = "default";

impl Tables {
    /// A name as its dialect compares it, with its database only if that is not the one in use.
    fn key(&self, name: &str) -> String {
        let name = if self.dialect.rules().case_sensitive { name.to_owned() } else { name.to_lowercase() };
        let name = name.strip_prefix("spark_catalog.").unwrap_or(&name);
        let (database, short) =
            name.split_once('.').map_or((None, name), |(database, short)| (Some(self.database(database)), short));
        match database {
            Some(database) if database != self.current.as_deref().unwrap_or(DEFAULT_DATABASE) => {
                format!("{database}.{short}")
            }
            _ => short.to_owned(),
        }
    }

    /// PostgreSQL's name for the default database is `public`.
    fn database(&self, name: &str) -> String {
        if self.dialect == DialectName::Postgres && name == "public" {
            DEFAULT_DATABASE.to_owned()
        } else {
            name.to_lowercase()
        }
    }

    /// The key of the table that a name means, which may lie further along the search path.
    fn found(&self, name: &str) -> String {
        let key = self.key(name);
        let mut further = self
            .path
            .iter()
            .filter(|_| !name.contains('.') && !self.own.contains_key(&key))
            .map(|schema| self.key(&format!("{schema}.{name}")));
        further.find(|key| self.own.contains_key(key)).unwrap_or(key)
    }

    /// A name that means the same whichever database is in use.
    pub(super) fn full_name(&self, name: &str) -> String {
        let key = self.found(name);
        if key.contains('.') { key } else { format!("{}.{key}", self.current.as_deref().unwrap_or(DEFAULT_DATABASE)) }
    }

    pub(super) fn search(&mut self, path: &[String]) -> Result<()> {
        self.path = path.iter().filter(|schema| self.has_database(schema)).cloned().collect();
        self.path.first().cloned().map_or(Ok(()), |first| self.use_database(&first))
    }

    pub(super) fn drop_database(&mut self, name: &str, if_exists: bool) -> Result<()> {
        if !if_exists {
            self.require_database(name)?;
        }
        let (name, keys) = (self.database(name), self.own.keys().cloned().collect_vec());
        for key in keys.iter().filter(|key| self.full_name(key).starts_with(&format!("{name}."))).collect_vec() {
            self.own.shift_remove(key);
        }
        self.databases.retain(|own| *own != name);
        Ok(())
    }

    /// Those of PostgreSQL or MySQL, each with its name.
    pub(super) fn declared(&self) -> impl Iterator<Item = (&String, &super::database::DeclaredTable)> {
        self.own.iter().filter_map(|(key, own)| {
            if let Definition::Declared(table) = &own.definition { Some((key, &**table)) } else { None }
        })
    }

    fn has_database(&self, name: &str) -> bool {
        self.database(name) == DEFAULT_DATABASE || self.databases.contains(&self.database(name))
    }

    pub(super) fn create_database(&mut self, name: &str, existing: Existing) -> Result<()> {
        if self.has_database(name)
            && existing == Existing::Refuse
            && (self.dialect.is_spark() || self.database(name) != DEFAULT_DATABASE)
        {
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
        let name = &self.database(name);
        let old = self.current.clone().unwrap_or(DEFAULT_DATABASE.to_owned());
        if !same_name(&old, name) && self.own.values().any(|own| matches!(own.definition, Definition::View(..))) {
            return Err(Diagnostic::unsupported("changing the database after CREATE VIEW")
                .help("put USE first, or write database.table"));
        }
        self.current = Some(name.to_lowercase());
        for (key, own) in std::mem::take(&mut self.own) {
            let in_old = !own.definition.is_temporary()
                && matches!(own.definition, Definition::Table(..) | Definition::Declared(_))
                && !key.contains('.');
            self.own.insert(self.key(&if in_old { format!("{old}.{key}") } else { key }), own);
        }
        Ok(())
    }
    pub(crate) fn get(&self, name: &str) -> Option<Plan> {
        let plan = match self.own(name) {
            Some(own) if own.dialect == self.dialect => return Some(own.plan.clone()),
            Some(own) => own.plan.clone(),
            None => self
                .supplied
                .get(&self.given(name).cloned().unwrap_or_else(|| self.key(name)).to_lowercase())
                .cloned()
                .or_else(|| Some(self.sample(name)?.plan()))?,
        };
        Some(super::adopt::adopted(&plan, crate::plan::dialect::named(self.dialect)))
    }

    pub(super) fn hide_samples(&mut self, reason: &str) {
        self.hidden.extend(samples::SAMPLES.iter().map(|sample| (sample.name.to_owned(), reason.to_owned())));
    }

    pub(super) fn show_samples(&mut self) {
        self.hidden.clear();
    }

    /// After code that was skipped, forgets each table that it may have made or changed.
    pub(super) fn doubt_names_in(&mut self, skipped: &Span) {
        let text = skipped.text().to_lowercase();
        if ["view", "table", "insert"].iter().any(|word| text.contains(word)) {
            let reason = format!("{} was skipped, and may have made it", skipped.place());
            for word in text.split(|c| !crate::language::lexer::is_word_character(c)) {
                self.remove(word);
                self.hidden.insert(word.to_owned(), reason.clone());
            }
        }
    }

    /// For a name that has found no table.
    pub(super) fn check_not_hidden(&self, name: &str) -> Result<()> {
        self.hidden.get(&name.to_lowercase()).map_or(Ok(()), |reason| {
            Err(Diagnostic::new(format!("there is no table `{name}`"))
                .label(reason)
                .help("make it in SQL or PySpark, or give it with --table"))
        })
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let name = |plan: &Plan| if let Op::Named(name) = &plan.op { Some(name.clone()) } else { None };
        let known = self.own.values().map(|own| &own.plan).chain(self.supplied.values()).filter_map(name);
        let samples = samples::SAMPLES.iter().filter(|sample| !self.hidden.contains_key(sample.name));
        known.chain(samples.map(|sample| sample.name.to_owned())).unique_by(|name| name.to_lowercase()).collect()
    }

    /// The sample of this name, unless another table has taken its place.
    pub(crate) fn sample(&self, name: &str) -> Option<&'static samples::Sample> {
        samples::find(name).filter(|sample| {
            !self.hidden.contains_key(sample.name)
                && self.own(name).is_none()
                && !self.supplied.contains_key(&self.key(name).to_lowercase())
        })
    }

    pub(super) fn supply(&mut self, name: &str, table: Arc<dyn Stored>) {
        self.remove(name);
        self.supplied.insert(self.key(name).to_lowercase(), Plan::scan(table, &Span::default()).named(name));
    }

    pub(super) fn own(&self, name: &str) -> Option<&Own> {
        self.own.get(&self.found(name))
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
        let key = if existing == Existing::Replace { self.found(name) } else { self.key(name) };
        self.own.insert(key, Own { plan: plan.named(name), definition, dialect: self.dialect });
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
        if self.dialect != DialectName::Postgres && plan.nodes().iter().any(is_temporary) {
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
        self.own.shift_remove(&self.found(name)).is_some()
    }

    /// The SQL views that read `name`, directly or not, in the order in which they were made.
    pub(super) fn views_over(&self, name: &str) -> Vec<(String, View)> {
        let key = self.found(name);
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

    /// MySQL cannot open a temporary table twice in one query.
    pub(super) fn check_reads(&self, plan: &Plan) -> Result<()> {
        fn reads(plan: &Plan, table: &Plan) -> usize {
            let subqueries = plan
                .op
                .exprs()
                .into_iter()
                .flat_map(Expr::parts)
                .filter_map(Expr::subquery)
                .map(|subquery| &subquery.plan);
            usize::from(plan.is(table))
                + plan.inputs.iter().chain(subqueries).map(|input| reads(input, table)).sum::<usize>()
        }
        let mut temporary =
            self.own.iter().filter(|(_, own)| own.dialect == DialectName::MySql && own.definition.is_temporary());
        temporary.find(|(_, own)| reads(plan, &own.plan) > 1).map_or(Ok(()), |(name, _)| {
            let error = Diagnostic::new(format!("MySQL cannot read the temporary table `{name}` twice in one query"));
            Err(error.help("make it a plain table, or a CTE"))
        })
    }

    fn names_read(&self, plan: &Plan) -> Vec<String> {
        let name = |node: &Plan| if let Op::Named(name) = &node.op { Some(self.found(name)) } else { None };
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
