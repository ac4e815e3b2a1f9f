//! A SQL query, from its tables outwards.

use std::sync::Arc;

use itertools::Itertools;

use super::{Analyzer, Scope};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span, plural};
use crate::plan::dialect::Meeting;
use crate::plan::syntax::{CallTerm, Cte, Query, QueryKind, Term, TermKind};
use crate::plan::{Attribute, ColumnId, Expr, Op, Plan, SetKind, Stored, limits, same_name};
use crate::value::{Column, Field, Table, Type, Value};

/// The rows of VALUES.
#[derive(Debug)]
struct Inline(Table);

impl Stored for Inline {
    fn fields(&self) -> &[Field] {
        &self.0.fields
    }

    fn height(&self) -> usize {
        self.0.height()
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        self.0.read(columns)
    }

    fn is_inline(&self) -> bool {
        true
    }
}

impl Analyzer<'_> {
    pub(crate) fn query(&mut self, query: &Query) -> Result<Plan> {
        let plan = self.nested(|analyzer| analyzer.query_kind(query));
        plan.and_then(|plan| limits::check_plan(&plan).map(|()| plan)).map_err(|error| error.at(&query.span))
    }

    fn query_kind(&mut self, query: &Query) -> Result<Plan> {
        let span = &query.span;
        match &*query.kind {
            QueryKind::Table(name) => self.table(name, span),
            QueryKind::Analysed(plan) => Ok(plan.clone()),
            QueryKind::Values(rows) => self.values(rows, span),
            QueryKind::Function(call) => self.table_function(call, span),
            QueryKind::Select(select) => {
                let input = select.from.as_ref().map_or_else(|| Ok(one_row(span)), |from| self.query(from))?;
                self.select(&input, select, span)
            }
            QueryKind::Join { left, right, kind, on } => {
                let (left, right) = (self.query(left)?, self.query(right)?);
                self.join(&left, &right, *kind, on, span)
            }
            QueryKind::Set { left, right, kind, all } => {
                let (left, right) = (self.query(left)?, self.query(right)?);
                self.set(&left, &right, *kind, *all, span)
            }
            QueryKind::Alias { input, name, columns } => {
                let is_values = matches!(*input.kind, QueryKind::Values(_));
                let plan = renamed(&self.query(input)?, columns, span);
                Ok(plan.map_err(|error| if is_values { error.without_kind() } else { error })?.alias(name, span))
            }
            QueryKind::With { ctes, recursive, body } => {
                if let Some(twice) = ctes.iter().duplicates_by(|cte| cte.name.to_lowercase()).next() {
                    let error = Diagnostic::new(format!("this WITH has two CTEs named `{}`", twice.name));
                    return Err(error.at(&twice.query.span).help("rename one").kind(ErrorKind::DuplicateCte));
                }
                let outside = self.ctes.len();
                let plan = ctes.iter().try_for_each(|cte| self.define(cte, *recursive)).and_then(|()| self.query(body));
                self.ctes.truncate(outside);
                plan
            }
            QueryKind::Sort(input, keys) => {
                let input = self.query(input)?;
                self.sort(&input, keys, span)
            }
            QueryKind::Limit { input, count, offset } => {
                let input = self.query(input)?;
                let count = count.as_ref().map(|count| self.row_count(count, &input)).transpose()?;
                let offset = offset.as_ref().map_or(Ok(0), |offset| self.row_count(offset, &input))?;
                Ok(input.then(Op::Limit { offset, count }, span))
            }
            QueryKind::LateralView { input, generator, outer, name, columns } => {
                let input = self.query(input)?;
                let generator = self.expr(&input, generator)?;
                let exploded = self.explode(&input, &generator, *outer, columns)?;
                let qualify = |column: &Attribute| match input.columns.contains(column) {
                    true => column.clone(),
                    false => Attribute { qualifier: Some(name.clone()), ..column.clone() },
                };
                Ok(exploded.edited(|node| node.columns = node.columns.iter().map(qualify).collect()))
            }
            QueryKind::Unpivot(input, unpivot) => {
                let input = self.query(input)?;
                self.unpivot(&input, unpivot, span)
            }
            QueryKind::Pivot { input, aggregates, column, values } => {
                let input = self.query(input)?;
                self.pivot(&input, None, column, values, aggregates, span)
            }
        }
    }

    /// A CTE, a view or a table. Each use gets columns of its own, so that it can be joined to itself.
    pub(crate) fn table(&self, name: &str, span: &Span) -> Result<Plan> {
        let cte = self.ctes.iter().rfind(|(known, _)| same_name(known, name)).map(|(_, plan)| plan.clone());
        let found = if cte.is_some() { cte } else { self.environment.look_up(name).map_err(|error| error.at(span))? };
        let plan = found.ok_or_else(|| {
            let tables = self.environment.table_names();
            Diagnostic::new(format!("there is no table `{name}`"))
                .at(span)
                .suggest(name, "tables", self.ctes.iter().map(|(name, _)| name).chain(&tables).map(String::as_str))
                .note("your own table can come from CREATE TEMP VIEW ... AS VALUES before the query, or from a file")
                .kind(ErrorKind::UnknownTable)
        })?;
        Ok(plan.renumbered(|_| true).alias(name.rsplit('.').next().unwrap_or(name), span))
    }

    fn define(&mut self, cte: &Cte, recursive: bool) -> Result<()> {
        let span = &cte.query.span;
        let plan = match &*cte.query.kind {
            QueryKind::Set { left, right, kind: SetKind::Union, all } if recursive => {
                let start = renamed(&self.query(left)?, &cte.columns, span)?;
                self.recursion(&cte.name, &start, right, *all, span)?
            }
            _ => renamed(&self.query(&cte.query)?, &cte.columns, span)?,
        };
        self.ctes.push((cte.name.clone(), plan.named(&cte.name)));
        Ok(())
    }

    fn recursion(&mut self, name: &str, start: &Plan, step: &Query, all: bool, span: &Span) -> Result<Plan> {
        let id = ColumnId::fresh();
        let columns = || {
            start.columns.iter().map(|column| Attribute::new(&column.name, column.ty.clone(), true)).collect::<Vec<_>>()
        };
        let previous = Plan::new(Op::PreviousRows(id), Vec::new(), columns(), span);
        self.ctes.push((name.to_owned(), previous.clone()));
        let step = self.query(step);
        self.ctes.pop();
        let union = self.set(start, &step?, SetKind::Union, all, span)?;
        if !union.nodes().contains(&previous) {
            return Ok(union);
        }
        if !all {
            return Err(Diagnostic::new("a recursive CTE needs UNION ALL")
                .help("add ALL")
                .kind(ErrorKind::RecursionWithoutAll));
        }
        if !union.inputs[0].is(start) {
            return Err(Diagnostic::new("the recursive part gives wider types than the part that starts it")
                .help("cast the starting columns to the types that the recursion gives")
                .kind(ErrorKind::RecursionWidensType));
        }
        Ok(Plan::new(Op::Recursion(id), union.inputs.clone(), columns(), span))
    }

    fn values(&mut self, terms: &[Vec<Term>], span: &Span) -> Result<Plan> {
        let width = terms.first().map_or(0, Vec::len);
        let mut rows: Vec<Vec<Expr>> = Vec::new();
        for row in terms {
            if row.len() != width {
                return Err(Diagnostic::new(format!(
                    "this row has {}, and the first has {width}",
                    plural(row.len(), "value")
                ))
                .at(&row.iter().fold(Span::default(), |span, term| span.to(&term.span)))
                .help("give each row the same number of values; write NULL for a missing one")
                .kind(ErrorKind::BadValues));
            }
            rows.push(row.iter().map(|term| self.term(term, &Scope::default())).collect::<Result<_>>()?);
        }
        let mut fields = Vec::new();
        for at in 0..width {
            let nullable = rows.iter().any(|row| row[at].nullable);
            let ty = self
                .dialect
                .unify(rows.iter_mut().map(|row| &mut row[at]), Meeting::Wider, "a column of VALUES")
                .map_err(|error| error.kind(ErrorKind::BadValues))?;
            let name = match &*terms[0][at].kind {
                TermKind::Alias(_, names) => names[0].clone(),
                _ => format!("col{}", at + 1),
            };
            fields.push(Field { name, ty, nullable });
        }
        let value = |expr: &Expr| Ok(self.folded(expr)?.literal_value().cloned().into());
        let rows: Vec<Vec<Value>> = rows.iter().map(|row| row.iter().map(value).collect()).collect::<Result<_>>()?;
        Ok(Plan::scan(Arc::new(Inline(Table::from_rows(fields, &rows))), span))
    }

    fn table_function(&mut self, call: &CallTerm, span: &Span) -> Result<Plan> {
        if same_name(&call.name, "unnest") {
            return Err(Diagnostic::unsupported("`unnest` in FROM").help("use explode"));
        }
        if !same_name(&call.name, "range") {
            if self.dialect.function(&call.name).is_none() {
                return Err(self.dialect.unknown_function(&call.name).without_kind());
            }
            let generator = self.plain_call(call, &Scope::default(), span)?;
            return self.explode(&one_row(span), &generator, false, &[]);
        }
        let number = |term: &Term| {
            let cast = Term::new(TermKind::Cast { term: term.clone(), to: Type::BigInt, or_null: false }, &term.span);
            Ok(self.constant(&cast)?.literal_value().map_or(0, Value::int))
        };
        match call.args.iter().map(number).collect::<Result<Vec<i64>>>()?[..] {
            [end] => range(0, end, 1, span),
            [start, end] => range(start, end, 1, span),
            [start, end, step] | [start, end, step, _] => range(start, end, step, span),
            _ => Err(Diagnostic::new("`range` takes one to four numbers")
                .help("write range(start, end, step)")
                .kind(ErrorKind::WrongArgumentCount)),
        }
    }

    fn row_count(&mut self, term: &Term, input: &Plan) -> Result<usize> {
        let count = self.constant_in(term, &Scope::of(input))?;
        match count.literal_value() {
            Some(Value::Int(rows @ 0..)) if count.ty == Type::Int => Ok(*rows as usize),
            _ => Err(Diagnostic::new("a number of rows must be an INT, and not negative")
                .at(&term.span)
                .help("write a whole number, such as 10")
                .kind(ErrorKind::BadLimit)),
        }
    }
}

/// `range(start, end, step)`: a BIGINT column `id`, without `end`.
pub(crate) fn range(start: i64, end: i64, step: i64, span: &Span) -> Result<Plan> {
    if step == 0 {
        return Err(Diagnostic::new("the step of `range` cannot be 0")
            .at(span)
            .help("give a positive or a negative step"));
    }
    Ok(Plan::new(Op::Range { start, end, step }, Vec::new(), [Attribute::new("id", Type::BigInt, false)], span))
}

/// `plan` with its columns under `names`, or as it is if there are none.
pub(crate) fn renamed(plan: &Plan, names: &[String], span: &Span) -> Result<Plan> {
    if names.is_empty() {
        return Ok(plan.clone());
    }
    if names.len() != plan.columns.len() {
        return Err(Diagnostic::new(format!(
            "this gives {} for {}",
            plural(names.len(), "name"),
            plural(plan.columns.len(), "column")
        ))
        .at(span)
        .help("give one name for each column")
        .kind(ErrorKind::WrongAliasCount));
    }
    let rename = |(column, name): (&Attribute, &String)| Attribute::new(name, column.ty.clone(), column.nullable);
    let columns: Vec<Attribute> = plan.columns.iter().zip(names).map(rename).collect();
    Ok(match plan.op {
        // The rows of VALUES are simply born with these names.
        Op::Scan(_) => plan.edited(|node| node.columns = columns.into()),
        _ => plan.project(columns.into_iter().zip(plan.columns.iter().map(|column| column.expr(span))).collect(), span),
    })
}

/// What a SELECT without FROM reads.
fn one_row(span: &Span) -> Plan {
    Plan::scan(Arc::new(Table::new(Vec::new(), &[], 1)), span)
}
