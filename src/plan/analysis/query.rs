//! A SQL query, from its tables outwards.

use std::sync::Arc;

use itertools::Itertools;

use super::standard::Destination;
use super::{Analyzer, Scope};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result, Span, plural};
use crate::plan::dialect::Meeting;
use crate::plan::syntax::{CallTerm, Cte, Query, QueryKind, Select, Term, TermKind};
use crate::plan::{Attribute, ColumnId, Expr, Op, Plan, Recursion, SetKind, SortKey, Stored, limits, same_name};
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
        self.query_for(query, Destination::Result)
    }

    pub(super) fn query_for(&mut self, query: &Query, destination: Destination) -> Result<Plan> {
        let plan = self.nested(|analyzer| analyzer.query_kind(query, destination));
        plan.and_then(|plan| limits::check_plan(&plan).map(|()| plan)).map_err(|error| error.at(&query.span))
    }

    fn rows_of(&mut self, select: &Select, span: &Span) -> Result<Plan> {
        select.from.as_ref().map_or_else(|| Ok(one_row(span)), |from| self.query(from))
    }

    fn query_kind(&mut self, query: &Query, destination: Destination) -> Result<Plan> {
        let (span, standard) = (&query.span, self.dialect.rules().standard);
        match &*query.kind {
            QueryKind::Table(name) => self.table(name, span),
            QueryKind::Analysed(plan) => Ok(plan.clone()),
            QueryKind::Values(rows) => self.values(rows, span),
            QueryKind::Function(call) => self.table_function(call, span),
            QueryKind::Select(select) => {
                let input = self.rows_of(select, span)?;
                if standard {
                    self.standard_select(&input, select, (&[], &Span::default()), destination, span)
                } else {
                    self.select(&input, select, span)
                }
            }
            QueryKind::Sort(input, keys) if standard && let QueryKind::Select(select) = &*input.kind => {
                let rows = self.rows_of(select, &input.span)?;
                self.standard_select(&rows, select, (keys, span), destination, &input.span)
                    .map_err(|error| error.at(&input.span))
            }
            QueryKind::Join { left, right, kind, on } => {
                let (left, right) = (self.query(left)?, self.query(right)?);
                let plan = self.join(&left, &right, *kind, on, span);
                if standard {
                    self.check_join(plan.as_ref().unwrap_or(&left), &left, &right, span)?;
                }
                plan
            }
            QueryKind::Set { left, right, kind, all } => {
                let (left, right) =
                    (self.query_for(left, Destination::Operand)?, self.query_for(right, Destination::Operand)?);
                self.set(&left, &right, *kind, *all, span)
            }
            QueryKind::Alias { input, name, columns } => {
                let is_values = matches!(*input.kind, QueryKind::Values(_));
                let plan = self.derived_table(input, columns, span);
                Ok(plan
                    .map_err(|error| {
                        if is_values && error.kind == Some(ErrorKind::WrongAliasCount) {
                            error.without_kind()
                        } else {
                            error
                        }
                    })?
                    .alias(name, span))
            }
            QueryKind::With { ctes, recursive, body } => {
                if let Some(twice) = ctes.iter().duplicates_by(|cte| cte.name.to_lowercase()).next() {
                    let error = Diagnostic::new(format!("this WITH has two CTEs named `{}`", twice.name));
                    return Err(error.at(&twice.query.span).help("rename one").kind(ErrorKind::DuplicateCte));
                }
                let outside = self.ctes.len();
                let plan = ctes
                    .iter()
                    .try_for_each(|cte| self.define(cte, *recursive))
                    .and_then(|()| self.query_for(body, destination));
                self.ctes.truncate(outside);
                plan
            }
            QueryKind::Sort(input, keys) => {
                let is_computed = |key: &&SortKey<Term>| {
                    !matches!(&*key.expr.kind, TermKind::Literal(..))
                        && !matches!(&*key.expr.kind, TermKind::Name(path) if path.len() == 1)
                };
                let takes_only_names = standard
                    && !self.dialect.rules().aliases_in_expressions
                    && matches!(*input.kind, QueryKind::Set { .. });
                if let Some(key) = keys.iter().find(is_computed).filter(|_| takes_only_names) {
                    let error =
                        Diagnostic::new("after UNION, ORDER BY takes only the result's column names").at(&key.span);
                    return Err(error.help("put the UNION in a subquery, and sort in the query around it"));
                }
                let input = self.query(input)?;
                self.sort(&input, keys, span)
            }
            QueryKind::Limit { input, count, offset, with_ties } => {
                let is_null = |count: &Term| matches!(*count.kind, TermKind::Literal(Value::Null, _));
                if *with_ties && (!matches!(*input.kind, QueryKind::Sort(..)) || count.as_ref().is_some_and(is_null)) {
                    return Err(Diagnostic::new("WITH TIES needs an order and a number of rows")
                        .help("write ORDER BY ... FETCH FIRST 3 ROWS WITH TIES"));
                }
                let input = self.query_for(
                    input,
                    if matches!(destination, Destination::Result | Destination::Operand | Destination::Assigned { .. })
                    {
                        destination
                    } else {
                        Destination::Stored
                    },
                )?;
                let is_given = |count: &&Term| !standard || !is_null(count);
                let count = count.as_ref().filter(is_given).map(|count| self.row_count(count, &input)).transpose()?;
                let offset = offset.as_ref().map_or(Ok(0), |offset| self.row_count(offset, &input))?;
                let limited = |rows: &Plan| rows.then(Op::Limit { offset, count, with_ties: *with_ties }, span);
                match (&input.op, &input.inputs[..]) {
                    _ if !with_ties || matches!(input.op, Op::Sort(_)) => Ok(limited(&input)),
                    // The keys that are not selected must last until the ties are known.
                    (Op::Project(_), [sorted]) if matches!(sorted.op, Op::Sort(_)) => {
                        Ok(input.edited(|node| node.inputs = vec![limited(sorted)]))
                    }
                    _ => Err(Diagnostic::unsupported("WITH TIES after DISTINCT ON")
                        .help("keep the rows whose rank() is at most that number")),
                }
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
        let cte = self
            .ctes
            .iter()
            .rfind(|(known, _)| self.dialect.rules().same_name(known, name))
            .map(|(_, plan)| plan.clone());
        let is_frame_view = cte.is_none() && self.environment.is_frame_view(name);
        let found = if cte.is_some() { cte } else { self.environment.look_up(name).map_err(|error| error.at(span))? };
        let plan = found.ok_or_else(|| {
            let tables = self.environment.table_names();
            Diagnostic::new(format!("there is no table `{name}`"))
                .at(span)
                .suggest(name, "tables", self.ctes.iter().map(|(name, _)| name).chain(&tables).map(String::as_str))
                .note(format!(
                    "your own table can come from {} before the query, or from a file",
                    if span.dialect.is_spark() { "CREATE TEMP VIEW ... AS VALUES" } else { "CREATE TABLE and INSERT" }
                ))
                .kind(ErrorKind::UnknownTable)
        })?;
        Ok(plan
            .renumbered(|_| true)
            .edited(|node| node.reads_frame_view = is_frame_view)
            .alias(name.rsplit('.').next().unwrap_or(name), span))
    }

    fn define(&mut self, cte: &Cte, recursive: bool) -> Result<()> {
        let plan = self.cte_rows(cte, recursive).map_err(|error| match error.kind {
            // MySQL lets any number of parts read it.
            Some(ErrorKind::UnknownTable) if recursive && same_name(error.span.text(), &cte.name) => {
                let help = "start with a part that does not read the CTE, and read it only after the last UNION";
                match self.dialect.name() {
                    DialectName::MySql => Diagnostic::unsupported("a CTE that is read before its last part"),
                    _ => Diagnostic::new(format!("`{}` cannot read itself here", cte.name)),
                }
                .at(&error.span)
                .help(help)
            }
            _ => error,
        })?;
        let is_table = |node: &Plan| matches!(node.op, Op::Named(_));
        if !self.environment.is_given(&cte.name) || plan.nodes().iter().any(is_table) {
            self.ctes.push((cte.name.clone(), plan.named(&cte.name)));
        }
        Ok(())
    }

    fn cte_rows(&mut self, cte: &Cte, recursive: bool) -> Result<Plan> {
        let span = &cte.query.span;
        Ok(match &*cte.query.kind {
            QueryKind::Set { left, right, kind: SetKind::Union, all } if recursive && self.dialect.rules().standard => {
                self.standard_recursion(cte, (left, right), *all)?
            }
            QueryKind::Limit { input, .. }
                if recursive
                    && self.dialect.name() == DialectName::MySql
                    && matches!(*input.kind, QueryKind::Set { .. }) =>
            {
                return Err(Diagnostic::unsupported("LIMIT in a recursive CTE")
                    .at(span)
                    .help("end the recursion with WHERE"));
            }
            QueryKind::Set { left, right, kind: SetKind::Union, all } if recursive => {
                let start = renamed(&self.query(left)?, &cte.columns, span)?;
                self.recursion(&cte.name, &start, right, *all, span)?
            }
            _ => self.derived_table(&cte.query, &cte.columns, span)?,
        })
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
        super::recursion::check_references(&union.inputs[1], &previous, DialectName::Spark)?;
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
        Ok(Plan::new(
            Op::Recursion(Recursion { id, distinct: false, max_rounds: Some(100) }),
            union.inputs.clone(),
            columns(),
            span,
        ))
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
                _ => self.dialect.name().pick(
                    format!("col{}", at + 1),
                    format!("column{}", at + 1),
                    format!("column_{at}"),
                ),
            };
            fields.push(Field { name, ty, nullable });
        }
        let value = |expr: &Expr| Ok(self.folded(expr)?.literal_value().cloned().into());
        let rows: Vec<Vec<Value>> = rows.iter().map(|row| row.iter().map(value).collect()).collect::<Result<_>>()?;
        let table = Table::from_rows(fields, &rows);
        Ok(Plan::scan(if self.dialect.rules().standard { Arc::new(table) } else { Arc::new(Inline(table)) }, span))
    }

    fn table_function(&mut self, call: &CallTerm, span: &Span) -> Result<Plan> {
        if self.dialect.rules().standard {
            let (made, name) = (self.plain_call(call, &Scope::default(), span)?, call.name.clone());
            if !made.is_generator() {
                return Ok(one_row(span).project(vec![(Attribute::of(name, &made), made)], span));
            }
            return self.explode(&one_row(span), &made, false, &[name]);
        }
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
        let mut count = self.constant_in(term, &Scope::of(input))?;
        let standard = self.dialect.rules().standard;
        if standard && self.dialect.assignable(&count.ty, &Type::BigInt) {
            count = self.folded(&self.dialect.cast(count, &Type::BigInt))?;
        }
        match count.literal_value() {
            Some(Value::Int(rows @ 0..)) if count.ty == Type::Int || (standard && count.ty.is_integer()) => {
                Ok(*rows as usize)
            }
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
    Ok(Plan::new(Op::Range { start, end, step }, Vec::new(), vec![Attribute::new("id", Type::BigInt, false)], span))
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
