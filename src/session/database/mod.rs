//! Carries out the statements of PostgreSQL and MySQL that set tables up and change them.
//!
//! A statement works on a copy of the tables, which takes their place only if all of it succeeds.

mod alter;
mod constraints;
mod insert;
mod settings;
mod table;
mod update;
mod values;

pub(super) use insert::fill_one_table;
pub(super) use settings::Settings;
pub(super) use table::DeclaredTable;

use std::sync::Arc;

use itertools::Itertools;

use super::runner::Runner;
use super::tables::Definition;
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span};
use crate::memory;
use crate::plan::Plan;
use crate::plan::analysis::Analyzer;
use crate::plan::change::{Change, Constraint};
use crate::plan::dialect::mysql::MYSQL_STRICT;
use crate::plan::syntax::{Existing, Query, QueryKind, Select, Term, TermKind};
use crate::value::{Field, Table, Type, Value};

impl Runner<'_> {
    /// The plan of the row with which the server answers, if it does.
    pub(super) fn change(&mut self, change: Change, span: &Span) -> Result<Option<Plan>> {
        let before = self.session.tables.clone();
        self.apply(change, span).inspect_err(|_| self.session.tables = before)
    }

    fn apply(&mut self, change: Change, span: &Span) -> Result<Option<Plan>> {
        let defines = matches!(
            change,
            Change::CreateTable { .. } | Change::Alter { .. } | Change::Drop { .. } | Change::Truncate { .. }
        );
        if defines && self.is_mysql() {
            self.session.settings.saved = None;
        }
        let (tables, settings) = (&mut self.session.tables, &mut self.session.settings);
        match change {
            Change::CreateTable { name, existing, temporary, elements, rows } => {
                self.create_table(&name, existing, temporary, elements, rows)?
            }
            Change::Alter { name, if_exists: true, .. } if tables.get(&name).is_none() => {}
            Change::Alter { name, alterations, .. } => self.alter_table(name, alterations)?,
            Change::Insert(insert) => self.insert_rows(&insert, span)?,
            Change::Update { target, assignments } => self.update(&target, &assignments)?,
            Change::Delete(target) => self.delete(&target)?,
            Change::Truncate { names, restart, cascade } => self.truncate(names, restart, cascade)?,
            Change::Drop { names, if_exists, cascade } => self.drop_tables(&names, if_exists, cascade)?,
            Change::DropDatabase { name, if_exists } => tables.drop_database(&name, if_exists)?,
            Change::CreateEnum(labels) => {
                drop(settings.types.insert(tables.full_name(&labels.name), Type::Enum(labels)))
            }
            Change::DropEnum(name) => drop(settings.types.remove(&tables.full_name(&name))),
            Change::SetSequence { name, next, step } => settings.restart(&tables.full_name(&name), next, step)?,
            Change::SetValue { name, value, is_used } => {
                settings.restart(&tables.full_name(&name), value, None)?;
                is_used.then(|| settings.next_value(&tables.full_name(&name))).transpose()?;
                // A dump's own calls are set-up, and show nothing.
                if !span.text().contains("pg_catalog") {
                    let shown = Table::from_rows(vec![Field::new("setval", Type::BigInt)], &[vec![value.into()]]);
                    return Ok(Some(Plan::scan(Arc::new(shown), span)));
                }
            }
            Change::Assign(assignments) => {
                let values: Vec<_> = assignments.iter().map(|(_, term)| self.value_of(term, false)).try_collect()?;
                assignments
                    .iter()
                    .zip(values)
                    .try_for_each(|((name, _), value)| self.session.settings.assign(name, value))?;
            }
            // A dump empties the path for its own sake, and the queries after it are meant for a new connection.
            Change::SearchPath(path) if path.is_empty() && span.text().contains("set_config") => {}
            Change::SearchPath(path) => tables.search(&path)?,
            Change::Begin => settings.saved = Some(Box::new(tables.clone())),
            Change::Commit => settings.saved = None,
            Change::Rollback if settings.saved.is_none() && !settings.commits_each() => {
                return Err(Diagnostic::unsupported("ROLLBACK without START TRANSACTION"));
            }
            Change::Rollback => settings.saved.take().into_iter().for_each(|saved| *tables = *saved),
            Change::Nothing => {}
        }
        Ok(None)
    }

    fn is_mysql(&self) -> bool {
        self.session.dialect.name() == DialectName::MySql
    }

    /// For the queries inside a change, in which MySQL lets no fault pass.
    fn strict_analyzer(&self) -> Analyzer<'_> {
        let is_strict = self.is_mysql() && self.session.settings.is_strict();
        self.session.analyzer().under(if is_strict { MYSQL_STRICT } else { self.session.dialect })
    }

    /// An expression that reads no column, but may have a subquery.
    fn value_of(&self, term: &Term, strict: bool) -> Result<(Value, Type)> {
        if let TermKind::Literal(value, ty) = &*term.kind {
            return Ok((value.clone(), ty.clone()));
        }
        let select = Select { items: vec![term.clone()], ..Select::default() };
        let mut analyzer = if strict { self.strict_analyzer() } else { self.session.analyzer() };
        let column = self
            .session
            .engine
            .table(&analyzer.rows_to_store(&Query::new(QueryKind::Select(Box::new(select)), &term.span), false)?)?
            .column(0);
        Ok((column.values().next().unwrap_or_default(), column.ty.clone()))
    }

    /// The table to be changed. One that was loaded becomes the program's own.
    fn declared(&self, name: &str) -> Result<DeclaredTable> {
        match self
            .session
            .tables
            .own(name)
            .filter(|own| own.dialect == self.session.dialect.name())
            .map(|own| &own.definition)
        {
            Some(Definition::Declared(table)) => Ok(DeclaredTable::clone(table)),
            Some(Definition::View(_)) => {
                Err(Diagnostic::unsupported(format!("changing the view `{name}`")).help("change its table"))
            }
            _ => Ok(DeclaredTable::of(
                self.session.engine.table(&self.session.analyzer().table(name, &Span::default())?)?,
            )),
        }
    }

    /// Checks the table's own constraints, and puts it in place.
    fn store(&mut self, name: &str, mut table: DeclaredTable) -> Result<()> {
        self.check_constraints(name, &table)?;
        if self.is_mysql() {
            table.sort_by_primary_key();
        }
        memory::check_kept()?;
        let table = Arc::new(table.with_keys(self.session.dialect.rules().dependence));
        self.session.tables.define(
            name,
            &Plan::scan(table.clone(), &Span::default()),
            Definition::Declared(table),
            Existing::Replace,
        )?;
        self.refresh_views(name);
        Ok(())
    }

    fn drop_tables(&mut self, names: &[String], if_exists: bool, cascade: bool) -> Result<()> {
        let (cascade, keys) =
            (cascade && !self.is_mysql(), names.iter().map(|name| self.session.tables.full_name(name)).collect_vec());
        for name in names {
            let is_kept = |other: &String| !keys.contains(&self.session.tables.full_name(other));
            let views =
                self.session.tables.views_over(name).into_iter().map(|(view, _)| view).filter(is_kept).collect_vec();
            let children = self.children(name).into_iter().map(|(child, _)| child).filter(is_kept).collect_vec();
            let child = children.first().filter(|_| self.session.settings.checks_references());
            if let Some(other) = child.or(views.first().filter(|_| !self.is_mysql())).filter(|_| !cascade) {
                let help = if self.is_mysql() {
                    format!("drop `{other}` first")
                } else {
                    format!("drop `{other}` first, or add CASCADE")
                };
                return Err(
                    Diagnostic::new(format!("`{name}` cannot be dropped, since `{other}` depends on it")).help(help)
                );
            }
            for child in children.iter().filter(|_| cascade) {
                let (mut table, tables) = (self.declared(child)?, &self.session.tables);
                table.constraints.retain(|(_, own)| !matches!(own, Constraint::Reference { parent, .. } if *parent == tables.full_name(name)));
                self.store(child, table)?;
            }
            for view in &views {
                self.session.tables.remove(view);
            }
            if !self.session.tables.remove(name) && !if_exists {
                let error = Diagnostic::new(format!("this program has made no table or view `{name}`"));
                return Err(error.help("write DROP ... IF EXISTS").kind(ErrorKind::UnknownTable));
            }
        }
        Ok(())
    }

    fn truncate(&mut self, mut names: Vec<String>, restart: bool, cascade: bool) -> Result<()> {
        let mut at = 0;
        while let Some(name) = names.get(at).cloned() {
            for (child, _) in self.children(&name).into_iter().filter(|_| self.session.settings.checks_references()) {
                if names
                    .iter()
                    .any(|known| self.session.tables.full_name(known) == self.session.tables.full_name(&child))
                {
                    continue;
                }
                if !cascade {
                    let error = Diagnostic::new(format!("`{name}` cannot be truncated, since `{child}` refers to it"));
                    return Err(error.help(format!("write DELETE FROM {name}")));
                }
                names.push(child);
            }
            let mut table = self.declared(&name)?;
            for default in table.columns.iter().filter_map(|column| column.default.as_ref()).filter(|_| restart) {
                self.session.settings.start(default);
            }
            table.keep_rows(&[]);
            self.store(&name, table)?;
            at += 1;
        }
        Ok(())
    }
}
