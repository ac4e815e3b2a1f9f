//! INSERT.

use itertools::Itertools;

use super::DeclaredTable;
use super::constraints::duplicates;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span, plural};
use crate::plan::change::{Change, ColumnDefault, DeclaredColumn, Insert, InsertSource};
use crate::plan::syntax::{Select, Statement, Term, TermKind};
use crate::session::runner::Runner;
use crate::session::tables::refuse_twice;
use crate::value::{Column, Field, Table, Type, Value};

/// A value with its type and its place, or None for the column's default.
type Cell = Option<((Value, Type), Span)>;

impl Runner<'_> {
    /// Makes one INSERT of many that [`fill_one_table`], as a dump has them, since each checks the whole table.
    /// False if they have to run one by one, to find the one that fails or because a row may need an earlier one.
    pub(in crate::session) fn insert_together(&mut self, statements: &[(Statement, Span)]) -> bool {
        let inserts = statements.iter().filter_map(|(statement, _)| plain_insert(statement));
        let Some((first, _)) = inserts.clone().next() else { return false };
        let tables = &self.session.tables;
        if self.children(&first.name).iter().any(|(child, _)| tables.full_name(child) == tables.full_name(&first.name))
        {
            return false;
        }
        let source = InsertSource::Rows(inserts.flat_map(|(_, rows)| rows).cloned().collect());
        let settings = self.session.settings.clone();
        let inserted = self.change(Change::Insert(Insert { source, ..first.clone() }), &statements[0].1);
        inserted.map_err(|_| self.session.settings = settings).is_ok()
    }

    pub(super) fn insert_rows(&mut self, insert: &Insert, span: &Span) -> Result<()> {
        let (name, mut table) = (&insert.name, self.declared(&insert.name)?);
        let rules = self.session.dialect.rules();
        refuse_twice(insert.columns.iter().filter(|_| !rules.case_sensitive), "INSERT cannot fill")?;
        let listed = insert
            .columns
            .iter()
            .map(|name| table.position(name, rules).map_err(|error| error.kind(ErrorKind::UnknownColumn)));
        let listed: Vec<usize> =
            if insert.columns.is_empty() { (0..table.columns.len()).collect() } else { listed.try_collect()? };
        let given = self.given_rows(name, &insert.source)?;
        let mut rows = Vec::new();
        for cells in &given {
            // Without a list of columns, PostgreSQL fills the rest with their defaults.
            let may_be_short =
                insert.columns.is_empty() && (cells.is_empty() || (!self.is_mysql() && cells.len() == given[0].len()));
            if cells.len() > listed.len() || (cells.len() < listed.len() && !may_be_short) {
                let own = cells.iter().flatten().fold(Span::default(), |all, (_, span)| all.to(span));
                return Err(Diagnostic::new(format!(
                    "this gives {} for {}",
                    plural(cells.len(), "value"),
                    plural(listed.len(), "column")
                ))
                .at(&own)
                .help("give one value for each column, or list the columns after the table's name")
                .kind(ErrorKind::InsertWidthMismatch));
            }
            let cell = |at: usize| listed.iter().position(|own| *own == at).and_then(|at| cells.get(at)?.as_ref());
            let row =
                table.columns.iter().enumerate().map(|(at, column)| self.inserted(cell(at), column, insert.overrides));
            rows.push(row.collect::<Result<Vec<Value>>>()?);
        }
        self.reserve_as_mysql_does(&table, insert, &listed, rows.len())?;
        let old_height = table.rows.height();
        table.rows =
            self.session.engine.stack(&[table.rows.clone(), Table::from_rows(table.rows.fields.clone(), &rows)])?;
        self.generate(name, &mut table)?;
        if let Some(conflict) = &insert.skips_duplicates {
            skip_duplicates(&mut table, conflict)?;
        }
        let new = (old_height as u32..table.rows.height() as u32).collect_vec();
        let checked =
            self.check_constraints(name, &table).and_then(|()| self.check_parents(name, &table, &new, self.is_mysql()));
        if let (Err(error), true) = (&checked, self.is_mysql() && insert.skips_duplicates.is_some()) {
            return Err(Diagnostic::unsupported("INSERT IGNORE of a row that breaks anything but a key")
                .note(error.message.clone()));
        }
        checked.and_then(|()| self.store(name, table)).map_err(|error| error.at(span))
    }

    fn given_rows(&mut self, table: &str, source: &InsertSource) -> Result<Vec<Vec<Cell>>> {
        match source {
            InsertSource::Rows(rows) => {
                let mut cell = |term: &Term| {
                    let value = match term.sequence().map(|name| self.session.tables.full_name(&name)) {
                        Some(sequence) => (self.session.settings.next_value(&sequence)?.into(), Type::BigInt),
                        None => self.value_of(term, true)?,
                    };
                    Ok((value, term.span.clone()))
                };
                rows.iter()
                    .map(|row| row.iter().map(|term| term.as_ref().map(&mut cell).transpose()).collect())
                    .collect()
            }
            InsertSource::Query(query) => {
                let rows = self
                    .session
                    .engine
                    .table(&self.strict_analyzer().rows_to_store(query, super::update::reads(query, table))?)?;
                self.session.engine.check_memory(rows.height() * rows.fields.len() * 2 * size_of::<Cell>())?;
                let cell = |(value, field): (Value, &Field)| Some(((value, field.ty.clone()), query.span.clone()));
                Ok(rows.rows().map(|row| row.into_iter().zip(&rows.fields).map(cell).collect()).collect())
            }
        }
    }

    fn inserted(
        &mut self,
        cell: Option<&((Value, Type), Span)>,
        column: &DeclaredColumn,
        overrides: bool,
    ) -> Result<Value> {
        let Some((given, span)) = cell else { return self.default_value(column) };
        let value = self.stored(given, column, span)?;
        match &column.default {
            Some(ColumnDefault::AutoIncrement(sequence)) => match value {
                Value::Int(number) if number != 0 || self.session.settings.has_mode("NO_AUTO_VALUE_ON_ZERO") => {
                    self.session.settings.raise(sequence, number.saturating_add(1)).map(|()| value)
                }
                _ => self.default_value(column),
            },
            Some(ColumnDefault::Counter { always: true, .. }) if overrides => Ok(value),
            Some(ColumnDefault::Counter { always: true, .. } | ColumnDefault::Generated(_)) => {
                Err(always_generated(column).at(span))
            }
            _ => Ok(value),
        }
    }

    /// For the rows of a query, MySQL takes 1 number, then 2, then 4, and loses those that are left over.
    fn reserve_as_mysql_does(
        &mut self,
        table: &DeclaredTable,
        insert: &Insert,
        listed: &[usize],
        rows: usize,
    ) -> Result<()> {
        for (at, column) in table.columns.iter().enumerate() {
            if let (Some(ColumnDefault::AutoIncrement(sequence)), InsertSource::Query(_), false) =
                (&column.default, &insert.source, listed.contains(&at))
            {
                let next = self.session.settings.next_value(sequence)?;
                self.session.settings.restart(
                    sequence,
                    next + ((rows + 1).next_power_of_two() - 1 - rows) as i64,
                    None,
                )?;
            }
        }
        Ok(())
    }

    /// Works out the generated columns.
    pub(super) fn generate(&self, name: &str, table: &mut DeclaredTable) -> Result<()> {
        for (at, column) in table.columns.clone().iter().enumerate() {
            let Some(ColumnDefault::Generated(term)) = &column.default else { continue };
            let mut values = table.rows.columns();
            values[at] = self.stored_column(&self.computed(name, table, term)?, column, &term.span)?;
            table.set_columns(&values, table.rows.height());
        }
        Ok(())
    }

    /// The value of `term` in each row.
    pub(super) fn computed(&self, name: &str, table: &DeclaredTable, term: &Term) -> Result<Column> {
        let select = Select { items: vec![term.clone()], ..Select::default() };
        Ok(self
            .session
            .engine
            .table(&self.strict_analyzer().select(&self.scan(name, table), &select, &term.span)?)?
            .column(0))
    }
}

/// An INSERT whose rows read no table, and those rows.
fn plain_insert(statement: &Statement) -> Option<(&Insert, &[Vec<Option<Term>>])> {
    let Statement::Change(change) = statement else { return None };
    let Change::Insert(insert @ Insert { source: InsertSource::Rows(rows), skips_duplicates: None, .. }) = &**change
    else {
        return None;
    };
    let is_plain =
        |term: &Term| term.sequence().is_none() && !term.has(&|kind| matches!(kind, TermKind::Subquery { .. }));
    rows.iter().flatten().flatten().all(is_plain).then_some((insert, rows))
}

/// Whether both statements add plain rows to the same columns.
pub(in crate::session) fn fill_one_table(a: &Statement, b: &Statement) -> bool {
    let pair = plain_insert(a).zip(plain_insert(b));
    pair.is_some_and(|((a, _), (b, _))| (&a.name, &a.columns, a.overrides) == (&b.name, &b.columns, b.overrides))
}

pub(super) fn always_generated(column: &DeclaredColumn) -> Diagnostic {
    Diagnostic::new(format!("`{}` is always generated, and takes no value", column.name))
        .help("leave the column out, or write DEFAULT")
}

/// Drops each row that has an earlier row's value in the `conflict` key, or in any key if that names none.
fn skip_duplicates(table: &mut DeclaredTable, conflict: &[String]) -> Result<()> {
    let keys =
        table.unique_keys().filter(|(own, _)| conflict.is_empty() || own.iter().sorted().eq(conflict.iter().sorted()));
    let keys: Vec<Vec<String>> = keys.map(|(own, _)| own.to_vec()).collect();
    if keys.is_empty() && !conflict.is_empty() {
        return Err(
            Diagnostic::new("ON CONFLICT names columns that are no key").help("declare them UNIQUE, or leave them out")
        );
    }
    // One at a time, since a row that is dropped stands in no later row's way.
    while let Some(first) =
        keys.iter().filter_map(|key| duplicates(&table.values(key), table.rows.height()).next()).min()
    {
        table.keep_rows(&(0..table.rows.height() as u32).filter(|row| *row as usize != first).collect_vec());
    }
    Ok(())
}
