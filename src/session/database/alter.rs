//! CREATE TABLE and ALTER TABLE. A new table is an empty one to which its columns and constraints are added.

use itertools::Itertools;

use super::DeclaredTable;
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result};
use crate::plan::analysis::renamed;
use crate::plan::change::{Alteration, ColumnDefault, Constraint, DeclaredColumn, Place};
use crate::plan::dialect::Meeting;
use crate::plan::same_name;
use crate::plan::syntax::{Existing, Query, Term, TermKind};
use crate::session::runner::Runner;
use crate::session::tables::refuse_twice;
use crate::value::{Column, Table, Type, Value};

impl Runner<'_> {
    pub(super) fn create_table(
        &mut self,
        name: &str,
        existing: Existing,
        temporary: bool,
        elements: Vec<Alteration>,
        rows: Option<(Query, Vec<String>)>,
    ) -> Result<()> {
        if let Some(old) = self.session.tables.own(name) {
            return match existing {
                _ if old.definition.is_temporary() != temporary => {
                    Err(Diagnostic::unsupported(format!("a temporary table and another that are both named `{name}`"))
                        .help("rename one"))
                }
                Existing::Keep => Ok(()),
                _ => Err(Diagnostic::new(format!("`{name}` already exists"))
                    .help("write DROP TABLE IF EXISTS first")
                    .kind(ErrorKind::DuplicateTable)),
            };
        }
        let mut table = DeclaredTable::of(match &rows {
            Some((query, _)) if !elements.is_empty() => {
                return Err(Diagnostic::unsupported("columns or keys beside CREATE TABLE's query")
                    .at(&query.span)
                    .help("make the table, then INSERT ... SELECT"));
            }
            Some((query, names)) => self.rows_of_query(query, names)?,
            None => Table::new(Vec::new(), &[], 0),
        });
        table.temporary = temporary;
        elements.into_iter().try_for_each(|element| self.alter(name, &mut table, element))?;
        self.finish(name, table)
    }

    fn rows_of_query(&self, query: &Query, names: &[String]) -> Result<Table> {
        let (plan, dialect) = (self.strict_analyzer().query(query)?, self.session.dialect);
        let plan = renamed(&plan, names, &query.span)?;
        let types = plan.columns.iter().map(|column| {
            if column.ty == Type::Void { dialect.resolved_type(&Type::String) } else { column.ty.as_stored() }
        });
        self.session.engine.table(&crate::plan::analysis::with_types(&plan, &types.collect_vec(), dialect))
    }

    pub(super) fn alter_table(&mut self, mut name: String, alterations: Vec<Alteration>) -> Result<()> {
        let mut table = self.declared(&name)?;
        for alteration in alterations {
            let reshapes = !matches!(
                alteration,
                Alteration::Add { .. }
                    | Alteration::SetDefault(..)
                    | Alteration::SetNullable(..)
                    | Alteration::CountFrom(_)
                    | Alteration::DropConstraint { .. }
            );
            let renames = matches!(
                alteration,
                Alteration::Rename(_) | Alteration::RenameColumn(..) | Alteration::DropColumn { .. }
            );
            let has_star =
                |view: &(String, crate::session::tables::View)| renames || view.1.query.span.text().contains('*');
            let view = self
                .session
                .tables
                .views_over(&name)
                .into_iter()
                .find(|view| reshapes && has_star(view))
                .map(|(view, _)| view);
            let is_parent = |(_, reference): &(String, super::constraints::Reference)| match &alteration {
                Alteration::RenameColumn(column, _) | Alteration::DropColumn { name: column, .. } => {
                    reference.parent_columns.iter().any(|own| same_name(own, column))
                }
                _ => renames,
            };
            if let Some(other) = view.or(self.children(&name).into_iter().find(is_parent).map(|(child, _)| child)) {
                return Err(Diagnostic::unsupported(format!("this change to `{name}` while `{other}` depends on it"))
                    .help(format!("make `{other}` afterwards")));
            }
            let Alteration::Rename(new) = alteration else {
                self.alter(&name, &mut table, alteration)?;
                continue;
            };
            if self.session.tables.own(&new).is_some() {
                return Err(Diagnostic::new(format!("`{new}` already exists"))
                    .help("drop it first")
                    .kind(ErrorKind::DuplicateTable));
            }
            self.session.tables.remove(&name);
            name = match name.rsplit_once('.').filter(|_| !self.is_mysql()) {
                Some((schema, _)) => format!("{schema}.{new}"),
                None => new,
            };
        }
        self.finish(&name, table)
    }

    fn finish(&mut self, name: &str, mut table: DeclaredTable) -> Result<()> {
        if !self.session.dialect.rules().case_sensitive || !table.columns.iter().map(|column| &column.name).all_unique()
        {
            refuse_twice(table.columns.iter().map(|column| &column.name), "a table cannot have")?;
        }
        let counts = |column: &&DeclaredColumn| matches!(column.default, Some(ColumnDefault::AutoIncrement(_)));
        if let Some(column) = table.columns.iter().find(counts).filter(|_| table.unique_keys().next().is_none()) {
            return Err(Diagnostic::new(format!("`{}` has AUTO_INCREMENT, and so must be a key", column.name))
                .at(&column.span)
                .help("add PRIMARY KEY"));
        }
        self.generate(name, &mut table)?;
        self.store(name, table)
    }

    fn alter(&mut self, name: &str, table: &mut DeclaredTable, alteration: Alteration) -> Result<()> {
        let (rules, height, mut values) = (self.session.dialect.rules(), table.rows.height(), table.rows.columns());
        let place_of = |table: &DeclaredTable, place: Option<Place>, otherwise: usize| match place {
            Some(Place::First) => Ok(0),
            Some(Place::After(other)) => table.position(&other, rules).map(|at| at + 1),
            None => Ok(otherwise),
        };
        match alteration {
            Alteration::AddColumn { column, if_missing: true, .. } if table.position(&column.name, rules).is_ok() => {}
            Alteration::AddColumn { column, place, .. } => {
                let (column, at) = (self.declare(column)?, place_of(table, place, values.len())?);
                let filled: Vec<Value> = (0..height).map(|_| self.first_value(&column)).try_collect()?;
                values.insert(at, Column::from_values(&column.ty, &filled));
                table.columns.insert(at, column);
            }
            Alteration::Redeclare { name: old, column, place } => {
                let (mut column, from) = (self.declare(column)?, table.position(&old, rules)?);
                let converted = self.stored_column(&values.remove(from), &column, &column.span)?;
                if let (Some(ColumnDefault::AutoIncrement(sequence)), true) = (&column.default, column.ty.is_integer())
                {
                    self.session.settings.raise(
                        sequence,
                        converted.values().map(|value| value.int()).max().unwrap_or(0).saturating_add(1),
                    )?;
                }
                rename(table, from, &column.name);
                column.nullable &= !table.unique_keys().any(|(names, primary)| primary && names.contains(&column.name));
                table.columns.remove(from);
                let at = place_of(table, place, from)?;
                values.insert(at, converted);
                table.columns.insert(at, column);
            }
            Alteration::Retype { column, using } => {
                let (column, at) = (self.declare(column.clone())?, table.position(&column.name, rules)?);
                let source = using.map_or_else(|| Ok(values[at].clone()), |term| self.computed(name, table, &term))?;
                values[at] = self
                    .stored_column(&source, &column, &column.span)
                    .map_err(|error| error.help("USING says how, as in USING name::integer"))?;
                (table.columns[at].ty, table.columns[at].length) = (column.ty, column.length);
            }
            Alteration::SetDefault(column, default) => {
                let at = table.position(&column, rules)?;
                table.columns[at] = self.declare(DeclaredColumn { default, ..table.columns[at].clone() })?;
            }
            Alteration::SetNullable(column, nullable) => {
                table.position(&column, rules).map(|at| table.columns[at].nullable = nullable)?
            }
            Alteration::DropColumn { name, if_exists: true } if table.position(&name, rules).is_err() => {}
            Alteration::DropColumn { name, .. } => {
                let at = table.position(&name, rules)?;
                let (column, _) = (table.columns.remove(at), values.remove(at));
                table.constraints.retain(|(_, constraint)| match constraint {
                    Constraint::Key { columns, .. } | Constraint::Reference { columns, .. } => {
                        !columns.contains(&column.name)
                    }
                    Constraint::Check(term) => !mentions(term, &column.name),
                });
            }
            Alteration::RenameColumn(old, new) => rename(table, table.position(&old, rules)?, &new),
            Alteration::Add { name: label, constraint } => self.add_constraint(name, table, label, constraint)?,
            Alteration::DropConstraint { name, if_exists } => {
                match table.constraints.iter().position(|(own, _)| same_name(own, &name)) {
                    Some(at) => drop(table.constraints.remove(at)),
                    None if if_exists => {}
                    None => {
                        return Err(Diagnostic::unsupported(format!(
                            "dropping `{name}`, which is no constraint that it knows by name"
                        )));
                    }
                }
            }
            Alteration::Like { table: other, with_constraints } => {
                let other = self.declared(&other)?;
                for mut column in other.columns {
                    column.default = column.default.filter(|_| with_constraints);
                    if let Some(ColumnDefault::AutoIncrement(sequence)) = &mut column.default {
                        *sequence = format!("{name}_{}_seq", column.name);
                        column = self.declare(column)?;
                    }
                    values.push(Column::from_values(&column.ty, &[]));
                    table.columns.push(column);
                }
                let is_copied = |(_, constraint): &(String, Constraint)| {
                    with_constraints && !matches!(constraint, Constraint::Reference { .. })
                };
                table.constraints.extend(other.constraints.into_iter().filter(is_copied));
            }
            Alteration::CountFrom(next) => {
                for column in &table.columns {
                    if let Some(ColumnDefault::AutoIncrement(sequence)) = &column.default {
                        let highest = table.values(std::slice::from_ref(&column.name))[0]
                            .values()
                            .filter_map(|value| if let Value::Int(own) = value { Some(own) } else { None })
                            .max();
                        self.session.settings.restart(
                            sequence,
                            next.max(highest.unwrap_or(0).saturating_add(1)),
                            None,
                        )?;
                    }
                }
            }
            Alteration::Rename(_) => unreachable!("the caller renames a table"),
        }
        table.set_columns(&values, height);
        Ok(())
    }

    /// Looks its type up, checks its default and starts its counter.
    fn declare(&mut self, mut column: DeclaredColumn) -> Result<DeclaredColumn> {
        column.ty = self.session.analyzer().declared_type(&column.ty).map_err(|error| error.at(&column.span))?;
        match &mut column.default {
            Some(
                ColumnDefault::Counter { sequence, .. }
                | ColumnDefault::AutoIncrement(sequence)
                | ColumnDefault::Sequence(sequence),
            ) => {
                *sequence = self.session.tables.full_name(sequence);
            }
            // One such as gen_random_uuid() matters only if it is used.
            Some(ColumnDefault::Value(_)) => self
                .default_value(&column)
                .map(drop)
                .or_else(|error| if error.unsupported { Ok(()) } else { Err(error) })?,
            _ => {}
        }
        column.default.iter().for_each(|default| self.session.settings.start(default));
        Ok(column)
    }

    /// What a new column has in the rows that are there already. For NOT NULL, MySQL makes up a zero.
    fn first_value(&mut self, column: &DeclaredColumn) -> Result<Value> {
        match self.default_value(column)? {
            Value::Null if self.is_mysql() && !column.nullable && column.ty.is_text() => Ok("".into()),
            Value::Null if self.is_mysql() && !column.nullable && !column.ty.is_datetime() => {
                self.stored(&(0.into(), Type::Int), column, &column.span)
            }
            value => Ok(value),
        }
    }

    fn add_constraint(
        &mut self,
        name: &str,
        table: &mut DeclaredTable,
        label: Option<String>,
        mut constraint: Constraint,
    ) -> Result<()> {
        let (dialect, short) = (self.session.dialect, name.rsplit('.').next().unwrap_or(name));
        let as_declared = |table: &DeclaredTable, names: &mut Vec<String>| {
            names.iter_mut().try_for_each(|name| {
                table.position(name, dialect.rules()).map(|at| name.clone_from(&table.columns[at].name))
            })
        };
        let usual_label = match &mut constraint {
            Constraint::Key { primary: true, .. } if table.unique_keys().any(|(_, primary)| primary) => {
                return Err(Diagnostic::new(format!("`{name}` cannot have two primary keys"))
                    .help("for one key of several columns, write PRIMARY KEY (a, b)"));
            }
            Constraint::Key { columns, primary } => {
                as_declared(table, columns)?;
                table.places(columns).into_iter().for_each(|at| table.columns[at].nullable &= !*primary);
                match primary {
                    true => dialect.name().pick(String::new(), format!("{short}_pkey"), "PRIMARY".to_owned()),
                    false => dialect.name().pick(
                        String::new(),
                        format!("{short}_{}_key", columns.join("_")),
                        columns[0].clone(),
                    ),
                }
            }
            Constraint::Check(_) => String::new(),
            Constraint::Reference { columns, parent, parent_columns, .. } => {
                as_declared(table, columns)?;
                let is_own = self.session.tables.full_name(parent) == self.session.tables.full_name(name);
                if self.session.settings.checks_references() {
                    // A sample is no table of the program's.
                    let known = is_own
                        || self.session.tables.sample(parent).is_none() && self.session.tables.get(parent).is_some();
                    if !known {
                        return Err(Diagnostic::new(format!(
                            "the foreign key names `{parent}`, and there is no such table yet"
                        ))
                        .help("create it first")
                        .kind(ErrorKind::UnknownTable));
                    }
                    let other = if is_own { table.clone() } else { self.declared(parent)? };
                    as_declared(&other, parent_columns)?;
                    let fits = |(own, primary): &(&[String], bool)| {
                        if parent_columns.is_empty() {
                            *primary
                        } else {
                            own.iter().sorted().eq(parent_columns.iter().sorted())
                        }
                    };
                    let key = other
                        .unique_keys()
                        .find(fits)
                        .map(|(own, _)| own.to_vec())
                        .filter(|key| key.len() == columns.len())
                        .ok_or_else(|| {
                            Diagnostic::new(format!("the foreign key names columns that are no key of `{parent}`"))
                                .help("make them its PRIMARY KEY, or UNIQUE")
                        })?;
                    parent_columns.extend(parent_columns.is_empty().then_some(key).into_iter().flatten());
                    let types = table
                        .values(columns)
                        .into_iter()
                        .zip(other.values(parent_columns))
                        .map(|(own, theirs)| (own.ty, theirs.ty));
                    let differ = |(own, theirs): (Type, Type)| match dialect.name() {
                        DialectName::MySql => own != theirs && (own.is_integer() || theirs.is_integer()),
                        _ => dialect.meet(Meeting::Comparable, &own, &theirs).is_none(),
                    };
                    if { types }.any(differ) {
                        return Err(Diagnostic::new(format!(
                            "the foreign key has other types than the key of `{parent}`"
                        ))
                        .help("declare both alike"));
                    }
                }
                *parent = self.session.tables.full_name(parent);
                format!("{short}_{}_fkey", columns.join("_"))
            }
        };
        let is_reference = matches!(constraint, Constraint::Reference { .. });
        table.constraints.push((label.unwrap_or(usual_label), constraint));
        if is_reference {
            self.check_parents(name, table, &Vec::from_iter(0..table.rows.height() as u32), false)
        } else {
            Ok(())
        }
    }
}

fn mentions(term: &Term, column: &str) -> bool {
    term.has(&|kind| matches!(kind, TermKind::Name(path) if same_name(&path[path.len() - 1], column)))
}

fn rename(table: &mut DeclaredTable, at: usize, new: &str) {
    let old = std::mem::replace(&mut table.columns[at].name, new.to_owned());
    let generated = table.columns.iter_mut().filter_map(|column| {
        if let Some(ColumnDefault::Generated(term)) = &mut column.default { Some(term) } else { None }
    });
    let renamed = |term: &mut Term| {
        let name = Term::new(TermKind::Name(vec![new.to_owned()]), &term.span);
        *term = term.with_names_replaced(&|path| same_name(&path[path.len() - 1], &old).then(|| name.clone()));
    };
    generated.for_each(renamed);
    for (_, constraint) in &mut table.constraints {
        match constraint {
            Constraint::Key { columns, .. } | Constraint::Reference { columns, .. } => {
                columns.iter_mut().filter(|name| **name == old).for_each(|name| new.clone_into(name))
            }
            Constraint::Check(term) => renamed(term),
        }
    }
}
