//! The clauses of a query in which the servers differ from Spark, and from each other.

use sqlparser::ast::{self, SelectItem, TableFactor};

use super::{mistakes, words};
use crate::diagnostic::{Diagnostic, DialectName, Result, Span};
use crate::language::sql::Lowering;
use crate::language::sql::mistakes::{USE_LIMIT, foreign, syntax};
use crate::plan::syntax::{CallTerm, Query, QueryKind, Select, Term, TermKind, WindowTerm};

impl Lowering<'_> {
    pub(in crate::language::sql) fn check_name(&self, name: &ast::Ident) -> Result<()> {
        if name.quote_style.is_some() { Ok(()) } else { mistakes::check_name(&self.tokens.token(name.span)) }
    }

    pub(in crate::language::sql) fn check_table_alias(&self, alias: &ast::TableAlias) -> Result<()> {
        std::iter::once(&alias.name)
            .chain(alias.columns.iter().map(|column| &column.name))
            .try_for_each(|name| self.check_name(name))
    }

    pub(in crate::language::sql) fn check_alias(&self, alias: &ast::Ident) -> Result<()> {
        let (span, has_as) =
            (self.tokens.token(alias.span), self.tokens.spells(self.tokens.index(alias.span).wrapping_sub(1), "AS"));
        match self.dialect() {
            DialectName::Postgres if !has_as && words::needs_as(span.text()) => Err(syntax(
                format!("as an alias, {} needs AS before it", span.text()),
                &span,
                &format!("write AS {}", span.text()),
            )),
            DialectName::Postgres => Ok(()),
            _ => self.check_name(alias),
        }
    }

    pub(in crate::language::sql) fn check_server_select(&self, select: &ast::Select, keyword: &Span) -> Result<()> {
        let is_mysql = self.dialect() == DialectName::MySql;
        let late_star = select.projection.iter().skip(1).find(|item| matches!(item, SelectItem::Wildcard(_)));
        Err(if select.top.is_some() {
            foreign("SELECT TOP", USE_LIMIT, &self.tokens.widen(keyword, 0, 1))
        } else if select.qualify.is_some() {
            let help =
                "give the window an alias in a CTE or a subquery, and filter on that with WHERE in the query around it";
            let error = foreign("QUALIFY", help, &self.word_after(keyword, "QUALIFY"));
            if is_mysql { error.without_kind() } else { error }
        } else if is_mysql && matches!(select.distinct, Some(ast::Distinct::On(_))) {
            foreign(
                "DISTINCT ON",
                "number each key's rows with row_number() in a CTE, and keep number 1",
                &self.tokens.widen(keyword, 0, 2),
            )
        } else if let Some(star) = late_star.filter(|_| is_mysql) {
            syntax(
                "in MySQL a bare `*` must come first".to_owned(),
                &self.place(star),
                "move it to the front, or write table.*",
            )
        } else if matches!(select.group_by, ast::GroupByExpr::All(_)) {
            foreign("GROUP BY ALL", "list the keys", &self.word_after(keyword, "GROUP BY"))
        } else if select.into.is_some() || select.projection.is_empty() {
            Diagnostic::unsupported("this form of SELECT")
                .at(keyword)
                .help("for a new table, write CREATE TABLE name AS SELECT ...")
        } else {
            return Ok(());
        })
    }

    /// The count and the offset of LIMIT or FETCH FIRST.
    pub(in crate::language::sql) fn server_limit(
        &mut self,
        query: &ast::Query,
        body: &Span,
    ) -> Result<(Option<Term>, Option<Term>)> {
        let is_mysql = self.dialect() == DialectName::MySql;
        let (mut count, offset) = match &query.limit_clause {
            Some(ast::LimitClause::LimitOffset { limit, offset, .. }) => {
                (limit.as_ref(), offset.as_ref().map(|offset| &offset.value))
            }
            Some(ast::LimitClause::OffsetCommaLimit { offset, limit }) if is_mysql => (Some(limit), Some(offset)),
            Some(clause) => {
                return Err(foreign("LIMIT with a comma", "write LIMIT count OFFSET skipped", &self.place(clause)));
            }
            None => (None, None),
        };
        if let Some(fetch) = &query.fetch {
            let span = self.word_after(body, "FETCH");
            if is_mysql || fetch.percent {
                return Err(foreign(if is_mysql { "FETCH FIRST" } else { "PERCENT" }, USE_LIMIT, &span));
            }
            count = fetch.quantity.as_ref();
        }
        let one = query.fetch.as_ref().map(|_| Term::integer(1, &self.word_after(body, "FETCH")));
        let (count, offset) = (
            count.map(|count| self.term(count)).transpose()?.or(one),
            offset.map(|offset| self.term(offset)).transpose()?,
        );
        let is_computed = |term: &&Term| !term.span.text().bytes().all(|c| c.is_ascii_digit());
        match (count.iter().chain(&offset).find(is_computed), &count, &offset) {
            (Some(term), ..) if is_mysql => Err(syntax(
                "LIMIT takes only plain numbers in MySQL".to_owned(),
                &term.span,
                "write the number, or filter on row_number()",
            )),
            (_, None, Some(offset)) if is_mysql => {
                Err(foreign("OFFSET without LIMIT", "put a large LIMIT before it", &offset.span))
            }
            // 18446744073709551615 is how people write "all the rest".
            _ => Ok((count.filter(|count| !is_mysql || count.span.text().len() < 19), offset)),
        }
    }

    /// A function that gives rows. Its one column has the name of its alias. None for any other table.
    pub(in crate::language::sql) fn rows_of_function(&mut self, table: &TableFactor) -> Result<Option<Query>> {
        let (name, args, alias, ordinality) = match table {
            TableFactor::Table { name, args: Some(call), alias, with_ordinality, .. } => {
                (name, self.arguments(&call.args, &self.place(name))?, alias, with_ordinality)
            }
            TableFactor::Function { name, args, alias, with_ordinality, .. } => {
                (name, self.arguments(args, &self.place(name))?, alias, with_ordinality)
            }
            TableFactor::UNNEST { array_exprs, alias, with_ordinality, .. } => {
                (&ast::Ident::new("unnest").into(), self.terms(array_exprs)?, alias, with_ordinality)
            }
            _ => return Ok(None),
        };
        let name = crate::language::sql::table::object_name(name).trim_start_matches("pg_catalog.").to_owned();
        let span = args.first().map_or_else(|| self.place(table), |first| self.tokens.enclosing(&first.span, 1));
        if self.dialect() == DialectName::MySql {
            return Err(foreign("functions in FROM", "make the rows with a recursive CTE", &span));
        }
        alias.iter().try_for_each(|alias| self.check_table_alias(alias))?;
        let (own, mut columns) = alias.as_ref().map_or((name.clone(), Vec::new()), crate::language::sql::table::names);
        columns.extend(columns.is_empty().then(|| own.clone()));
        let mut input = Query::new(QueryKind::Function(CallTerm { name, args, ..CallTerm::default() }), &span);
        if *ordinality {
            let number =
                Term::new(TermKind::Over(Term::call("row_number", Vec::new(), &span), WindowTerm::default()), &span);
            let select = Select {
                items: vec![Term::star(&span), number.alias("ordinality")],
                from: Some(input),
                ..Select::default()
            };
            input = Query::new(QueryKind::Select(Box::new(select)), &span);
        }
        Ok(Some(Query::new(QueryKind::Alias { input, name: own, columns }, &span)))
    }
}
