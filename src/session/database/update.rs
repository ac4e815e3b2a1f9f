//! UPDATE and DELETE. Each is a query for the numbers of its rows, and for their new values.

use std::sync::Arc;

use itertools::Itertools;

use super::DeclaredTable;
use super::insert::always_generated;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::change::{ColumnDefault, ROW_ID, Target};
use crate::plan::syntax::{Query, QueryKind, Select, Term, TermKind};
use crate::plan::{Plan, same_name};
use crate::session::runner::Runner;
use crate::value::{Column, Field, Table, Type};

impl Runner<'_> {
    pub(super) fn delete(&mut self, target: &Target) -> Result<()> {
        let before = self.declared(&target.table)?;
        let mut stays = vec![true; before.rows.height()];
        self.chosen(target, &before, Vec::new())?
            .column(0)
            .values()
            .filter(|row| !row.is_null())
            .for_each(|row| stays[row.int() as usize] = false);
        let mut table = before.clone();
        table.keep_rows(&stays.iter().positions(|stays| *stays).map(|row| row as u32).collect_vec());
        self.store(&target.table, table)?;
        self.follow_references(&target.table, &before, true)
    }

    pub(super) fn update(&mut self, target: &Target, assignments: &[(String, Option<Term>)]) -> Result<()> {
        let (before, rules) = (self.declared(&target.table)?, self.session.dialect.rules());
        let places = assignments
            .iter()
            .map(|(name, _)| before.position(name, rules).map_err(|error| error.kind(ErrorKind::UnknownColumn)));
        let places: Vec<usize> = places.try_collect()?;
        let terms = self.new_values(target, assignments, |at| &before.columns[places[at]].ty)?;
        let chosen = self.chosen(target, &before, terms.iter().flatten().cloned().collect())?;
        let (mut rows, mut changed) = (before.rows.rows().collect_vec(), indexmap::IndexSet::new());
        for found in chosen.rows().filter(|found| !found[0].is_null()) {
            // Of several matches in a join, the first counts.
            let (row, mut given) = (found[0].int() as usize, found.iter().zip(&chosen.fields).skip(1));
            if !changed.insert(row as u32) {
                continue;
            }
            let old = rows[row].clone();
            for (column, term) in places.iter().zip(&terms) {
                let declared = &before.columns[*column];
                rows[row][*column] = match term.as_ref().and_then(|term| Some((term, given.next()?))) {
                    Some((term, _))
                        if matches!(
                            declared.default,
                            Some(ColumnDefault::Generated(_) | ColumnDefault::Counter { always: true, .. })
                        ) =>
                    {
                        return Err(always_generated(declared).at(&term.span));
                    }
                    Some((term, (value, field))) => {
                        self.stored(&(value.clone(), field.ty.clone()), declared, &term.span)?
                    }
                    None => self.default_value(declared)?,
                };
            }
            let is_other = rows[row] != old;
            for (at, column) in before.columns.iter().enumerate().filter(|(at, _)| is_other && !places.contains(at)) {
                if let Some(term) = &column.on_update {
                    rows[row][at] = self.stored(&self.value_of(term, true)?, column, &term.span)?;
                }
            }
        }
        let (mut table, changed) = (before.clone(), Vec::from_iter(changed));
        table.rows = Table::from_rows(before.rows.fields.clone(), &rows);
        self.generate(&target.table, &mut table)?;
        self.check_parents(&target.table, &table, &changed, false)?;
        if !self.is_mysql() {
            // PostgreSQL writes a changed row anew, after the others.
            let moved: foldhash::HashSet<&u32> = changed.iter().collect();
            table.keep_rows(
                &(0..rows.len() as u32).filter(|row| !moved.contains(row)).chain(changed.iter().copied()).collect_vec(),
            );
        }
        self.store(&target.table, table)?;
        self.follow_references(&target.table, &before, false)
    }

    /// In MySQL each value sees the columns as the assignments before it have left them.
    fn new_values<'t>(
        &self,
        target: &Target,
        assignments: &[(String, Option<Term>)],
        type_of: impl Fn(usize) -> &'t Type,
    ) -> Result<Vec<Option<Term>>> {
        let mut terms: Vec<Option<Term>> = Vec::new();
        for (_, term) in assignments {
            let place = |path: &[String]| {
                let (name, table) = path.split_last().filter(|_| self.is_mysql())?;
                table.last().is_none_or(|table| same_name(table, &target.alias)).then_some(())?;
                assignments[..terms.len()].iter().rposition(|(own, _)| same_name(own, name))
            };
            let is_open = |kind: &TermKind| {
                let is_join = matches!(*target.from.kind, QueryKind::Join { .. });
                matches!(kind, TermKind::Name(path) if place(path).is_some_and(|at| is_join || terms[at].is_none()))
            };
            if let Some(term) = term.as_ref().filter(|term| term.has(&is_open)) {
                return Err(Diagnostic::unsupported(
                    "reading a column that this UPDATE has set in a join, or to DEFAULT",
                )
                .at(&term.span)
                .help("set it last if its old value is meant, and else repeat its new one"));
            }
            let earlier = |path: &[String]| {
                let (at, term) = place(path).and_then(|at| Some((at, terms[at].clone()?)))?;
                Some(Term::new(
                    TermKind::Cast { term: term.clone(), to: type_of(at).clone(), or_null: false },
                    &term.span,
                ))
            };
            terms.push(term.as_ref().map(|term| term.with_names_replaced(&earlier)));
        }
        Ok(terms)
    }

    /// For each row that the statement is about: its number, and then the values of `items`.
    fn chosen(&self, target: &Target, table: &DeclaredTable, items: Vec<Term>) -> Result<Table> {
        let span = &target.from.span;
        let reads_target =
            |kind: &TermKind| matches!(kind, TermKind::Subquery { query, .. } if reads(query, &target.table));
        if let Some(term) = items.iter().chain(&target.filter).find(|term| self.is_mysql() && term.has(&reads_target)) {
            return Err(Diagnostic::new(format!(
                "in MySQL, a subquery cannot read `{}` while the statement changes it",
                target.table
            ))
            .at(&term.span)
            .help("wrap it once more, as in IN (SELECT id FROM (SELECT ...) AS t)")
            .kind(ErrorKind::ReadsItsTarget));
        }
        if let Some(term) = items.iter().find(|term| term.has(&|kind| matches!(kind, TermKind::Over(..)))) {
            let error = Diagnostic::new("SET cannot contain a window function").at(&term.span);
            return Err(error
                .help("compute it in a subquery with the table's key, and join that to the table")
                .kind(ErrorKind::MisplacedWindow));
        }
        let (height, mut fields, mut columns) = (table.rows.height(), table.rows.fields.clone(), table.rows.columns());
        fields.push(Field::new(ROW_ID, Type::BigInt));
        columns.push(Column::from_ints(&Type::BigInt, (0..height as i64).collect(), None));
        let numbered = Plan::scan(Arc::new(Table::new(fields, &columns, height)), span);
        let number = Term::new(TermKind::Name(vec![target.alias.clone(), ROW_ID.to_owned()]), span);
        let items =
            [number].into_iter().chain(items).enumerate().map(|(at, item)| item.alias(&format!(" {at}"))).collect();
        let select =
            Select { items, from: Some(target.from.clone()), filter: target.filter.clone(), ..Select::default() };
        let mut query = Query::new(QueryKind::Select(Box::new(select)), span);
        if !target.order.is_empty() {
            query = Query::new(QueryKind::Sort(query, target.order.clone()), span);
        }
        if target.limit.is_some() {
            query = Query::new(
                QueryKind::Limit { input: query, count: target.limit.clone(), offset: None, with_ties: false },
                span,
            );
        }
        let query =
            Query::new(QueryKind::With { ctes: target.ctes.clone(), recursive: target.recursive, body: query }, span);
        self.session
            .engine
            .table(&self.strict_analyzer().with_table(&target.table, numbered).rows_to_store(&query, false)?)
    }
}

/// Whether the table stands in the query's own FROM, and not inside a derived table.
pub(super) fn reads(query: &Query, table: &str) -> bool {
    match &*query.kind {
        QueryKind::Select(select) => select.from.iter().flat_map(Query::tables).any(|(_, own)| same_name(&own, table)),
        QueryKind::Sort(input, _) | QueryKind::Limit { input, .. } | QueryKind::With { body: input, .. } => {
            reads(input, table)
        }
        QueryKind::Set { left, right, .. } => reads(left, table) || reads(right, table),
        _ => false,
    }
}
