//! The FROM clause: tables, derived tables and joins.

use itertools::Itertools;
use sqlparser::ast::{self, JoinConstraint, JoinOperator, TableFactor};

use super::Lowering;
use super::mistakes::foreign;
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Result};
use crate::plan::syntax::{CallTerm, JoinOn, Query, QueryKind, Select, Term, TermKind, Unpivot};
use crate::plan::{JoinKind, SubqueryKind, same_name};

/// The name that Spark gives a derived table without one.
pub(crate) const UNNAMED: &str = "__auto_generated_subquery_name";

/// A name without its quotes.
pub(crate) fn object_name(name: &ast::ObjectName) -> String {
    name.0.iter().filter_map(ast::ObjectNamePart::as_ident).map(|part| &part.value).join(".")
}

impl Lowering<'_> {
    pub(super) fn tables(&mut self, tables: &[ast::TableWithJoins]) -> Result<Option<Query>> {
        let mut from: Option<Query> = None;
        for table in tables {
            if let Some(left) = &from
                && self.is_lateral(&table.relation)?
            {
                let joined = self.lateral(left.clone(), &table.relation, JoinKind::Inner, JoinOn::Nothing)?;
                from = Some(table.joins.iter().try_fold(joined, |left, join| self.join(left, join))?);
                continue;
            }
            let right = self.joins(table)?;
            from = Some(match from {
                Some(left) => Query::new(
                    QueryKind::Join { left, right: right.clone(), kind: JoinKind::Inner, on: JoinOn::Nothing },
                    &right.span,
                ),
                None => right,
            });
        }
        Ok(from)
    }

    /// In PostgreSQL a function reads the tables before it even without LATERAL.
    fn is_lateral(&mut self, table: &TableFactor) -> Result<bool> {
        let function = if self.is_spark() { None } else { self.rows_of_function(table)? };
        let mut query = function.as_ref();
        while let Some(kind) = query.map(|query| &*query.kind) {
            query = match kind {
                QueryKind::Function(call) => {
                    return Ok(call.args.iter().any(|arg| arg.has(&|kind| matches!(kind, TermKind::Name(_)))));
                }
                QueryKind::Alias { input, .. } => Some(input),
                QueryKind::Select(select) => select.from.as_ref(),
                _ => None,
            };
        }
        Ok(matches!(table, TableFactor::Derived { lateral: true, .. } | TableFactor::Function { lateral: true, .. }))
    }

    pub(super) fn from(&mut self, select: &ast::Select) -> Result<Option<Query>> {
        let is_dual = matches!(&select.from[..], [only] if self.dialect() == DialectName::MySql && same_name(&only.to_string(), "dual"));
        let mut from = if is_dual { None } else { self.tables(&select.from)? };
        for view in &select.lateral_views {
            let generator = self.term(&view.lateral_view)?;
            let span = self.tokens.widen(&generator.span, 2 + usize::from(view.outer), 0);
            let input =
                from.ok_or_else(|| Diagnostic::new("LATERAL VIEW needs a table").at(&span).help("add FROM before it"))?;
            let (name, columns) = (
                object_name(&view.lateral_view_name),
                view.lateral_col_alias.iter().map(|name| name.value.clone()).filter(|name| !name.is_empty()).collect(),
            );
            from =
                Some(Query::new(QueryKind::LateralView { input, generator, outer: view.outer, name, columns }, &span));
        }
        Ok(from)
    }

    fn joins(&mut self, table: &ast::TableWithJoins) -> Result<Query> {
        table.joins.iter().try_fold(self.table(&table.relation)?, |left, join| self.join(left, join))
    }

    pub(super) fn join(&mut self, left: Query, join: &ast::Join) -> Result<Query> {
        let right = self.table(&join.relation)?;
        let (kind, constraint) = match &join.join_operator {
            JoinOperator::Join(on) | JoinOperator::Inner(on) | JoinOperator::StraightJoin(on) => (JoinKind::Inner, on),
            JoinOperator::CrossJoin(on) => (JoinKind::Cross, on),
            JoinOperator::Left(on) | JoinOperator::LeftOuter(on) => (JoinKind::Left, on),
            JoinOperator::Right(on) | JoinOperator::RightOuter(on) => (JoinKind::Right, on),
            JoinOperator::FullOuter(on) => (JoinKind::Full, on),
            JoinOperator::Semi(on) | JoinOperator::LeftSemi(on) => (JoinKind::Semi, on),
            JoinOperator::Anti(on) | JoinOperator::LeftAnti(on) => (JoinKind::Anti, on),
            JoinOperator::AsOf { .. } => {
                return Err(Diagnostic::unsupported("ASOF JOIN")
                    .at(&right.span)
                    .help("join, then keep the latest row with row_number"));
            }
            _ if !self.is_spark() => {
                return Err(foreign(
                    "such join",
                    "use INNER, LEFT, RIGHT or CROSS JOIN, with LATERAL in place of APPLY",
                    &right.span,
                ));
            }
            _ => {
                return Err(foreign(
                    "such join",
                    "use INNER, LEFT, RIGHT, FULL, CROSS, LEFT SEMI or LEFT ANTI JOIN",
                    &right.span,
                ));
            }
        };
        let on = match constraint {
            JoinConstraint::On(condition) => JoinOn::Condition(self.term(condition)?),
            JoinConstraint::Using(names) => JoinOn::Using(names.iter().map(object_name).collect()),
            JoinConstraint::UsingAlias(..) => {
                return Err(Diagnostic::unsupported("an alias after USING (...)")
                    .at(&right.span)
                    .help("remove it, and name the keys without a table"));
            }
            JoinConstraint::Natural => JoinOn::Natural,
            JoinConstraint::None => JoinOn::Nothing,
        };
        let needs_condition =
            self.dialect().pick(false, kind != JoinKind::Cross, !matches!(kind, JoinKind::Cross | JoinKind::Inner));
        if needs_condition && matches!(on, JoinOn::Nothing) {
            return Err(super::mistakes::syntax(
                "this join has no condition".to_owned(),
                &right.span,
                "add ON, or write CROSS JOIN for every pair",
            ));
        }
        if self.is_lateral(&join.relation)? {
            return self.lateral(left, &join.relation, kind, on);
        }
        let table = self.tokens.widen(&right.span, 1, 0);
        let span = if let JoinOn::Condition(condition) = &on { table.to(&condition.span) } else { table };
        Ok(Query::new(QueryKind::Join { left, right, kind, on }, &span))
    }

    /// A table that reads the row on its left. Its rows for that row are gathered into an array, and spread again.
    fn lateral(&mut self, input: Query, table: &TableFactor, kind: JoinKind, on: JoinOn) -> Result<Query> {
        let right = self.table(table)?;
        let span = &right.span.clone();
        let filter = match (kind, on) {
            (JoinKind::Inner | JoinKind::Cross | JoinKind::Left, JoinOn::Nothing) => None,
            (JoinKind::Inner | JoinKind::Cross | JoinKind::Left, JoinOn::Condition(condition)) => Some(condition),
            _ => {
                return Err(Diagnostic::unsupported("this kind of LATERAL join")
                    .at(span)
                    .help("use an inner or a left join with ON"));
            }
        };
        let name = if let QueryKind::Alias { name, .. } = &*right.kind { name.clone() } else { UNNAMED.to_owned() };
        let rows = Term::internal_call(
            "collect_list",
            vec![Term::internal_call("struct", vec![Term::star(span)], span)],
            span,
        );
        let select = Select { items: vec![rows], from: Some(right), filter, ..Select::default() };
        let query = Query::new(QueryKind::Select(Box::new(select)), span);
        let array = Term::new(TermKind::Subquery { kind: SubqueryKind::Scalar, query, needles: Vec::new() }, span);
        let (generator, outer) = (Term::internal_call("inline", vec![array], span), kind == JoinKind::Left);
        Ok(Query::new(QueryKind::LateralView { input, generator, outer, name, columns: Vec::new() }, span))
    }

    fn table(&mut self, table: &TableFactor) -> Result<Query> {
        if !self.is_spark()
            && let Some(rows) = self.rows_of_function(table)?
        {
            return Ok(rows);
        }
        let (query, alias) = match table {
            TableFactor::Table { name, alias, args, with_hints, version: None, sample: None, .. }
                if with_hints.is_empty() =>
            {
                let (name, span) = (object_name(name), self.place(name));
                super::server::mistakes::check_name(&span)?;
                if name.split_once('.').is_some_and(|(format, path)| {
                    ["parquet", "csv", "json", "delta"].contains(&format) && path.contains(['/', '.'])
                }) {
                    return Err(Diagnostic::unsupported("a file's path in FROM")
                        .at(&span)
                        .help("load it with --table NAME=PATH"));
                }
                let kind = match args {
                    Some(call) => QueryKind::Function(CallTerm {
                        name,
                        args: self.arguments(&call.args, &span)?,
                        ..CallTerm::default()
                    }),
                    None => QueryKind::Table(name),
                };
                (Query::new(kind, &span), alias)
            }
            TableFactor::Function { name, args, alias, .. } => {
                let (name, span) = (object_name(name), self.place(name));
                let call = CallTerm { name, args: self.arguments(args, &span)?, ..CallTerm::default() };
                (Query::new(QueryKind::Function(call), &span), alias)
            }
            TableFactor::Derived { subquery, alias, sample: None, .. } => {
                let query = self.query(subquery)?;
                let span = if matches!(*query.kind, QueryKind::Values(_)) {
                    query.span.clone()
                } else {
                    self.tokens.enclosing(&query.span, 0)
                };
                if alias.is_none() && self.dialect() == DialectName::MySql {
                    let error = Diagnostic::new("in MySQL a subquery in FROM needs a name").at(&span);
                    return Err(error
                        .help("put one after its parenthesis, as in (SELECT ...) AS t")
                        .kind(ErrorKind::UnnamedSubquery));
                }
                alias.iter().try_for_each(|alias| self.check_table_alias(alias))?;
                let (name, columns) = alias.as_ref().map_or((UNNAMED.to_owned(), Vec::new()), names);
                return Ok(Query::new(QueryKind::Alias { input: query, name, columns }, &span));
            }
            TableFactor::NestedJoin { table_with_joins, alias } => (self.joins(table_with_joins)?, alias),
            TableFactor::Pivot {
                table,
                aggregate_functions,
                value_column,
                value_source: ast::PivotValueSource::List(values),
                default_on_null: None,
                alias,
            } if value_column.len() == 1 => {
                let (input, column) = (self.table(table)?, self.term(&value_column[0])?);
                let (aggregates, values) = (self.aliased(aggregate_functions)?, self.aliased(values)?);
                let span = self.tokens.enclosing(&column.span, 1);
                (Query::new(QueryKind::Pivot { input, aggregates, column, values }, &span), alias)
            }
            TableFactor::Unpivot {
                table,
                value: ast::Expr::Identifier(value),
                name,
                columns,
                null_inclusion,
                alias,
            } => {
                let keeps_nulls = *null_inclusion == Some(ast::NullInclusion::IncludeNulls);
                let unpivot = Unpivot {
                    ids: None,
                    values: self.aliased(columns)?,
                    name: name.value.clone(),
                    value: value.value.clone(),
                    keeps_nulls,
                };
                (
                    Query::new(
                        QueryKind::Unpivot(self.table(table)?, unpivot),
                        &self.tokens.enclosing(&self.tokens.token(value.span), 1),
                    ),
                    alias,
                )
            }
            TableFactor::UNNEST { .. } => {
                return Err(foreign("UNNEST", "write LATERAL VIEW explode(array) t AS item", &self.place(table)));
            }
            _ => {
                let construct = match table {
                    TableFactor::Unpivot { .. } => "UNPIVOT into several value columns",
                    TableFactor::Pivot { .. } => "this form of PIVOT",
                    _ => &format!("`{table}` in FROM"),
                };
                return Err(Diagnostic::unsupported(construct).at(&self.place(table)));
            }
        };
        alias.iter().try_for_each(|alias| self.check_table_alias(alias))?;
        Ok(match alias.as_ref().map(names) {
            Some((name, columns)) => Query::new(QueryKind::Alias { input: query.clone(), name, columns }, &query.span),
            None => query,
        })
    }

    pub(super) fn aliased(&mut self, items: &[ast::ExprWithAlias]) -> Result<Vec<Term>> {
        let item = |item: &ast::ExprWithAlias| {
            Ok(item.alias.iter().fold(self.term(&item.expr)?, |term, alias| term.alias(&alias.value)))
        };
        items.iter().map(item).collect()
    }
}

pub(super) fn names(alias: &ast::TableAlias) -> (String, Vec<String>) {
    (alias.name.value.clone(), alias.columns.iter().map(|column| column.name.value.clone()).collect())
}
