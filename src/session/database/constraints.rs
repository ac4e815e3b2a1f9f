//! NOT NULL, keys, CHECK and foreign keys.

use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;

use super::DeclaredTable;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::engine::first_occurrences;
use crate::plan::catalog::Operator;
use crate::plan::change::{Action, Constraint};
use crate::plan::dialect::Meeting;
use crate::plan::{Expr, FilterClause, Op, Plan};
use crate::session::runner::Runner;
use crate::value::{Column, NO_ROW, Value, order};

/// A foreign key, seen from its child.
pub(super) struct Reference {
    pub columns: Vec<String>,
    pub parent_columns: Vec<String>,
    pub on_delete: Action,
    pub on_update: Action,
}

impl Runner<'_> {
    pub(super) fn check_constraints(&self, name: &str, table: &DeclaredTable) -> Result<()> {
        for (column, values) in table.columns.iter().zip(table.rows.columns()) {
            if !column.nullable && values.validity().is_some() {
                if self.is_mysql() && !self.session.settings.is_strict() {
                    return Err(Diagnostic::unsupported(format!(
                        "NULL in the NOT NULL column `{}`, outside strict mode",
                        column.name
                    )));
                }
                let error = Diagnostic::new(format!("`{}` cannot be NULL", column.name))
                    .note("it is declared NOT NULL, or is part of the primary key");
                return Err(error.help("give it a value in each row, or a DEFAULT").kind(ErrorKind::NullInColumn));
            }
        }
        for (_, constraint) in &table.constraints {
            match constraint {
                Constraint::Key { columns, primary } => {
                    let Some(row) = duplicates(&table.values(columns), table.rows.height()).next() else { continue };
                    let kind = if *primary { "the primary key" } else { "UNIQUE" };
                    return Err(Diagnostic::new(format!(
                        "two rows of `{name}` would have {}",
                        self.describe(table, columns, row)
                    ))
                    .help(format!(
                        "change one of them, or remove the key: {} {kind}",
                        if columns.len() == 1 { "this column is" } else { "together they are" }
                    ))
                    .kind(ErrorKind::DuplicateKey));
                }
                Constraint::Check(term) => {
                    let all = self.scan(name, table);
                    let condition = Expr::condition(
                        Operator::Not,
                        vec![self.strict_analyzer().row_condition(&all, term, "CHECK")?],
                    );
                    let broken = self
                        .session
                        .engine
                        .table(&all.then(Op::Filter { condition, clause: FilterClause::Where }, &term.span))?;
                    if broken.height() > 0 {
                        let names = broken.fields.iter().map(|field| field.name.clone()).take(8).collect_vec();
                        return Err(Diagnostic::new(format!(
                            "a row of `{name}` breaks CHECK ({})",
                            term.span.one_line()
                        ))
                        .note(format!("it has {}", self.describe(&DeclaredTable::of(broken), &names, 0)))
                        .help("mend the row, or the CHECK")
                        .kind(ErrorKind::BrokenCheck));
                    }
                }
                Constraint::Reference { .. } => {}
            }
        }
        Ok(())
    }

    pub(super) fn scan(&self, name: &str, table: &DeclaredTable) -> Plan {
        Plan::scan(Arc::new(table.rows.clone()), &Span::default())
            .alias(name.rsplit('.').next().unwrap_or(name), &Span::default())
    }

    /// Such as `id = 3`.
    fn describe(&self, table: &DeclaredTable, names: &[String], row: usize) -> String {
        let notation = self.session.dialect.rules().notation;
        names
            .iter()
            .zip(table.values(names))
            .map(|(name, column)| format!("{name} = {}", notation.print(&column.get(row), &column.ty)))
            .join(", ")
    }

    /// Checks that each of these `rows` has its parents. If they are checked `in_turn`, one in the same table must come first.
    pub(super) fn check_parents(&self, name: &str, table: &DeclaredTable, rows: &[u32], in_turn: bool) -> Result<()> {
        for (_, constraint) in table.constraints.iter().filter(|_| self.session.settings.checks_references()) {
            let Constraint::Reference { columns, parent, parent_columns, .. } = constraint else { continue };
            let is_own = *parent == self.session.tables.full_name(name);
            let other = if is_own { table.clone() } else { self.declared(parent)? };
            let (own, theirs) = self.comparable(table.values(columns), other.values(parent_columns))?;
            let mut first_row = foldhash::HashMap::default();
            first_row.extend((0..other.rows.height()).rev().map(|row| (key(&theirs, row), row)));
            let comes_late = |row: usize, parent: usize| is_own && in_turn && parent > row;
            let is_orphan = |row: &usize| {
                key(&own, *row)
                    .is_some_and(|key| first_row.get(&Some(key)).is_none_or(|parent| comes_late(*row, *parent)))
            };
            if let Some(row) = rows.iter().map(|row| *row as usize).find(is_orphan) {
                let parent = parent.rsplit('.').next().unwrap_or(parent);
                return Err(Diagnostic::new(format!(
                    "a row of `{name}` has {}, which no row of `{parent}` has",
                    self.describe(table, columns, row)
                ))
                .help(format!("insert that row into `{parent}` first: a foreign key must name a row that exists"))
                .kind(ErrorKind::BrokenReference));
            }
        }
        Ok(())
    }

    /// The columns of a foreign key and of its parent, in the types in which they are compared.
    fn comparable(&self, own: Vec<Column>, theirs: Vec<Column>) -> Result<(Vec<Column>, Vec<Column>)> {
        let dialect = self.session.dialect;
        let pair = |(own, theirs): (Column, Column)| {
            let ty = dialect.meet(Meeting::Comparable, &own.ty, &theirs.ty).unwrap_or(theirs.ty.clone());
            let cast = |column: &Column| {
                let values = column
                    .values()
                    .map(|value| dialect.rules().notation.cast(&value, &column.ty, &ty).map_err(|fault| fault.error));
                values.collect::<Result<Vec<_>>>().map(|values| Column::from_values(&ty, &values))
            };
            Ok((cast(&own)?, cast(&theirs)?))
        };
        own.into_iter().zip(theirs).map(pair).collect()
    }

    /// The tables that refer to this one.
    pub(super) fn children(&self, name: &str) -> Vec<(String, Reference)> {
        let (tables, mut children) = (&self.session.tables, Vec::new());
        for (child, table) in tables.declared() {
            for (_, constraint) in &table.constraints {
                if let Constraint::Reference { columns, parent, parent_columns, on_delete, on_update } =
                    constraint.clone()
                    && parent == tables.full_name(name)
                {
                    children.push((child.clone(), Reference { columns, parent_columns, on_delete, on_update }));
                }
            }
        }
        children
    }

    /// Deals with the rows that refer to one which `before` had and the table no longer has.
    pub(super) fn follow_references(&mut self, name: &str, before: &DeclaredTable, deletes: bool) -> Result<()> {
        for (child, reference) in
            self.children(name).into_iter().filter(|_| self.session.settings.checks_references()).collect_vec()
        {
            let mut table = self.declared(&child)?;
            let keys_of = |parent: &DeclaredTable| {
                let (own, theirs) =
                    self.comparable(table.values(&reference.columns), parent.values(&reference.parent_columns))?;
                Ok::<_, Diagnostic>((
                    own,
                    (0..parent.rows.height()).filter_map(|row| key(&theirs, row)).collect::<HashSet<_>>(),
                ))
            };
            let ((own, had), (_, has)) = (keys_of(before)?, keys_of(&self.declared(name)?)?);
            let is_orphan =
                |row: &u32| key(&own, *row as usize).is_some_and(|key| had.contains(&key) && !has.contains(&key));
            let (orphans, others): (Vec<u32>, Vec<u32>) = (0..table.rows.height() as u32).partition(is_orphan);
            let (Some(first), old) = (orphans.first(), table.clone()) else { continue };
            match if deletes { reference.on_delete } else { reference.on_update } {
                Action::Refuse => {
                    return Err(Diagnostic::new(format!(
                        "a row of `{child}` still has {}",
                        self.describe(&table, &reference.columns, *first as usize)
                    ))
                    .help("delete or change that row first, or declare its foreign key with ON DELETE CASCADE")
                    .kind(ErrorKind::StillReferenced));
                }
                Action::Cascade if !deletes => {
                    return Err(Diagnostic::unsupported("ON UPDATE CASCADE").help(format!("update `{child}` too")));
                }
                Action::Cascade => table.keep_rows(&others),
                Action::SetNull => {
                    let (mut values, height) = (table.rows.columns(), table.rows.height());
                    let kept = (0..height as u32).map(|row| if is_orphan(&row) { NO_ROW } else { row }).collect_vec();
                    table.places(&reference.columns).into_iter().for_each(|at| values[at] = values[at].take(&kept));
                    table.set_columns(&values, height);
                }
            }
            self.store(&child, table)?;
            self.follow_references(&child, &old, deletes)?;
        }
        Ok(())
    }
}

/// None if a part of it is NULL.
fn key(columns: &[Column], row: usize) -> Option<Vec<Value>> {
    columns.iter().map(|column| (!column.is_null(row)).then(|| order::key(&column.get(row), &column.ty))).collect()
}

/// The rows whose key an earlier row has. A key with a NULL is like no other.
pub(super) fn duplicates(columns: &[Column], height: usize) -> impl Iterator<Item = usize> + use<> {
    let (firsts, columns) = (first_occurrences(columns, height, None), columns.to_vec());
    (0..height).filter(move |row| !firsts.get_bit(*row) && columns.iter().all(|column| !column.is_null(*row)))
}
