//! Queries: WITH, SELECT, set operations, ORDER BY and LIMIT.

use sqlparser::ast::{self, SelectItem, SetExpr};

use super::Lowering;
use super::mistakes::{USE_LIMIT, foreign};
use crate::diagnostic::{Diagnostic, DialectName, Result, Span};
use crate::plan::syntax::{Cte, GroupBy, MAX_GROUPING_SETS, Query, QueryKind, Select, Term, TermKind};
use crate::plan::{SetKind, same_name};

impl Lowering<'_> {
    pub(super) fn query(&mut self, query: &ast::Query) -> Result<Query> {
        let mut lowered = self.body(&query.body)?;
        if query.fetch.is_some() && self.is_spark() {
            return Err(foreign("FETCH FIRST", USE_LIMIT, &self.word_after(&lowered.span, "FETCH")));
        }

        if (!query.locks.is_empty() && self.is_spark()) || query.for_clause.is_some() {
            return Err(foreign("FOR clause", "remove it", &self.word_after(&lowered.span, "FOR")));
        }
        if let Some(ast::OrderBy { kind: ast::OrderByKind::Expressions(keys), .. }) = &query.order_by {
            let outer = std::mem::take(&mut self.windows);
            match &*query.body {
                _ if self.is_spark() => self.windows.clone_from(&outer),
                SetExpr::Select(select) => self.define_server_windows(&select.named_window)?,
                _ => {}
            }
            let keys = self.sort_keys(keys)?;
            self.windows = outer;
            let span = self.tokens.widen(&keys.iter().fold(Span::default(), |span, key| span.to(&key.span)), 2, 0);
            lowered = Query::new(QueryKind::Sort(lowered, keys), &span);
        }
        let (count, offset) = match &query.limit_clause {
            _ if !self.is_spark() => self.server_limit(query, &lowered.span)?,
            Some(ast::LimitClause::LimitOffset { limit, offset, .. }) => (
                limit.as_ref().map(|count| self.term(count)).transpose()?,
                offset.as_ref().map(|offset| self.term(&offset.value)).transpose()?,
            ),
            Some(clause) => {
                return Err(foreign("LIMIT with a comma", "write LIMIT count OFFSET skipped", &self.place(clause)));
            }
            None => (None, None),
        };
        if query.limit_clause.is_some() || count.is_some() {
            let span = count
                .iter()
                .chain(&offset)
                .fold(Span::default(), |span, term| span.to(&self.tokens.widen(&term.span, 1, 0)));
            let span = if span.is_known() { span } else { lowered.span.clone() };
            let with_ties = query.fetch.as_ref().is_some_and(|fetch| fetch.with_ties);
            lowered = Query::new(QueryKind::Limit { input: lowered, count, offset, with_ties }, &span);
        }
        lowered = query.pipe_operators.iter().try_fold(lowered, |input, step| self.pipe(input, step))?;
        let Some(with) = &query.with else { return Ok(lowered) };
        let ctes = with.cte_tables.iter().map(|cte| self.cte(cte)).collect::<Result<_>>()?;
        Ok(Query::new(
            QueryKind::With { ctes, recursive: with.recursive, body: lowered },
            &self.tokens.token(with.with_token.0.span),
        ))
    }

    pub(super) fn cte(&mut self, cte: &ast::Cte) -> Result<Cte> {
        self.check_table_alias(&cte.alias)?;
        let (name, columns) = super::table::names(&cte.alias);
        Ok(Cte { name, columns, query: self.query(&cte.query)? })
    }

    /// The first `words` after the start of `span`, at its level of parentheses.
    pub(super) fn word_after(&self, span: &Span, words: &str) -> Span {
        let found = self.tokens.find(self.tokens.range(span).start..self.tokens.all().end, words);
        found.map_or(span.clone(), |at| self.tokens.span(at..at + words.split(' ').count()))
    }

    fn body(&mut self, body: &SetExpr) -> Result<Query> {
        self.nested(|lowering| match body {
            SetExpr::Select(select) => {
                // Only in Spark can a subquery in FROM use the windows of the query around it.
                let own = if lowering.is_spark() { lowering.windows.clone() } else { Vec::new() };
                let outer = std::mem::replace(&mut lowering.windows, own);
                let select = lowering.select(select);
                lowering.windows = outer;
                select
            }
            SetExpr::Query(query) => lowering.query(query),
            SetExpr::Values(values) if lowering.dialect() == DialectName::MySql && !values.explicit_row => {
                Err(foreign(
                    "VALUES without ROW",
                    "write VALUES ROW(1, 2), ROW(3, 4), or SELECT ... UNION ALL SELECT ...",
                    &lowering.place(values),
                ))
            }
            SetExpr::Values(values) => {
                let rows = values.rows.iter().map(|row| lowering.terms(&row.content)).collect::<Result<_>>()?;
                let first = values
                    .rows
                    .first()
                    .map_or_else(Span::default, |row| lowering.tokens.token(row.opening_token.0.span));
                Ok(Query::new(QueryKind::Values(rows), &lowering.tokens.widen(&first, 1, 0)))
            }
            SetExpr::SetOperation { left, op, set_quantifier, right } => {
                lowering.set_operation(left, op, set_quantifier, right)
            }
            _ => Err(Diagnostic::unsupported(format!("the query `{body}`"))),
        })
    }

    fn set_operation(
        &mut self,
        left: &SetExpr,
        operator: &ast::SetOperator,
        quantifier: &ast::SetQuantifier,
        right: &SetExpr,
    ) -> Result<Query> {
        let (left, right) = (self.body(left)?, self.body(right)?);
        let all = *quantifier == ast::SetQuantifier::All;
        let span = self.word_after(&left.span, &format!("{operator}{}", if all { " ALL" } else { "" }));
        if !matches!(quantifier, ast::SetQuantifier::All | ast::SetQuantifier::Distinct | ast::SetQuantifier::None) {
            return Err(foreign(
                "BY NAME in a set operation",
                "list the columns in the same order on both sides",
                &span,
            ));
        }
        let kind = match operator {
            ast::SetOperator::Union => SetKind::Union,
            ast::SetOperator::Intersect => SetKind::Intersect,
            ast::SetOperator::Except | ast::SetOperator::Minus => SetKind::Except,
        };
        Ok(Query::new(QueryKind::Set { left, right, kind, all }, &span))
    }

    fn select(&mut self, select: &ast::Select) -> Result<Query> {
        let keyword = self.tokens.token(select.select_token.0.span);
        if select.flavor == ast::SelectFlavor::FromFirstNoSelect {
            return self.from(select)?.ok_or_else(|| Diagnostic::new("FROM needs a table").help("name one"));
        }
        if self.is_spark() {
            self.refuse_foreign_clauses(select, &keyword)?;
            self.define_windows(&select.named_window)?;
        } else {
            self.check_server_select(select, &keyword)?;
            self.define_server_windows(&select.named_window)?;
        }
        let items: Vec<Term> = select.projection.iter().map(|item| self.item(item)).collect::<Result<_>>()?;
        let span = items.iter().fold(keyword, |span, item| span.to(&item.span));
        let named_windows = self.windows.iter().map(|(_, window)| window.clone()).collect();
        let distinct_on =
            if let Some(ast::Distinct::On(keys)) = &select.distinct { self.terms(keys)? } else { Vec::new() };
        let mut clause = |expr: &Option<ast::Expr>| expr.as_ref().map(|expr| self.term(expr)).transpose();
        let lowered = Select {
            named_windows,
            distinct: select.distinct == Some(ast::Distinct::Distinct),
            distinct_on,
            filter: clause(&select.selection)?,
            having: clause(&select.having)?,
            qualify: clause(&select.qualify)?,
            group_by: self.group_by(&select.group_by, &span)?,
            from: self.from(select)?,
            items,
        };
        Ok(Query::new(QueryKind::Select(Box::new(lowered)), &span))
    }

    fn refuse_foreign_clauses(&self, select: &ast::Select, keyword: &Span) -> Result<()> {
        let next = |words| self.tokens.widen(keyword, 0, words);
        Err(if select.top.is_some() {
            foreign("SELECT TOP", USE_LIMIT, &next(1))
        } else if matches!(select.distinct, Some(ast::Distinct::On(_))) {
            foreign(
                "DISTINCT ON",
                "keep one row of each key with QUALIFY row_number() OVER (PARTITION BY key ORDER BY ...) = 1",
                &next(2),
            )
            .without_kind()
        } else if select.into.is_some() {
            foreign("SELECT INTO", "write CREATE TEMP VIEW name AS SELECT ...", &self.word_after(keyword, "INTO"))
        } else if !select.connect_by.is_empty() {
            foreign("CONNECT BY", "use WITH RECURSIVE", &self.word_after(keyword, "CONNECT"))
        } else if !select.sort_by.is_empty() || !select.cluster_by.is_empty() || !select.distribute_by.is_empty() {
            Diagnostic::unsupported("SORT BY, CLUSTER BY and DISTRIBUTE BY")
                .at(keyword)
                .help("their order depends on the cluster; use ORDER BY")
        } else {
            return Ok(());
        })
    }

    fn group_by(&mut self, group_by: &ast::GroupByExpr, select: &Span) -> Result<Option<GroupBy>> {
        // Without the clause, the search for its words would read all the rest of the program.
        if matches!(group_by, ast::GroupByExpr::Expressions(exprs, _) if exprs.is_empty()) {
            return Ok(None);
        }
        let span = self.word_after(select, "GROUP BY");
        let (exprs, modifiers) = match group_by {
            ast::GroupByExpr::All(_) => {
                return Ok(Some(GroupBy { all: true, span: self.tokens.widen(&span, 0, 1), ..GroupBy::default() }));
            }
            ast::GroupByExpr::Expressions(exprs, modifiers) => (exprs, modifiers),
        };
        let each = || exprs.iter().map(|expr| vec![expr.clone()]).collect();
        let elements = match &modifiers[..] {
            [] if self.is_spark() => exprs.clone(),
            [] => exprs.iter().flat_map(server_element).collect(),
            [ast::GroupByWithModifier::Rollup] => vec![ast::Expr::Rollup(each())],
            [ast::GroupByWithModifier::Cube] => vec![ast::Expr::Cube(each())],
            _ => {
                return Err(Diagnostic::unsupported("this form of GROUP BY")
                    .at(&span)
                    .help("write GROUP BY GROUPING SETS (...) without keys before it"));
            }
        };
        // Each element offers some sets of keys, and the query groups by each way to take one from each.
        let (mut keys, mut sets, mut plain) = (Vec::new(), vec![Vec::new()], true);
        for element in &elements {
            let single = [vec![element.clone()]];
            let (lists, choices) = match element {
                ast::Expr::Rollup(lists) => (&lists[..], GroupBy::rollup(lists.len())),
                ast::Expr::Cube(lists) => (&lists[..], GroupBy::cube(lists.len())),
                ast::Expr::GroupingSets(lists) => (&lists[..], (0..lists.len()).map(|at| vec![at]).collect()),
                _ => (&single[..], vec![vec![0]]),
            };
            plain &= lists == single;
            let mut positions = Vec::new();
            for list in lists {
                positions.push(keys.len()..keys.len() + list.len());
                keys.extend(self.terms(list)?);
            }
            let extend = |(set, choice): (&Vec<usize>, &Vec<usize>)| {
                set.iter().copied().chain(choice.iter().flat_map(|at| positions[*at].clone())).collect()
            };
            sets = itertools::iproduct!(&sets, &choices).take(MAX_GROUPING_SETS + 1).map(extend).collect();
        }
        let span = keys.iter().fold(span, |span, key: &Term| span.to(&key.span));
        Ok(Some(GroupBy { keys, all: false, sets: if plain { Vec::new() } else { sets }, span }))
    }

    pub(super) fn item(&mut self, item: &SelectItem) -> Result<Term> {
        let (expr, aliases) = match item {
            SelectItem::UnnamedExpr(expr) => return self.term(expr),
            SelectItem::ExprWithAlias { expr, alias } => (expr, std::slice::from_ref(alias)),
            SelectItem::ExprWithAliases { expr, aliases } => (expr, &aliases[..]),
            SelectItem::Wildcard(options) => return Ok(self.star(None, options)),
            SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::ObjectName(table), options) => {
                return Ok(self.star(Some(super::table::object_name(table)), options));
            }
            SelectItem::QualifiedWildcard(..) => {
                return Err(Diagnostic::unsupported(format!("`{item}`")).at(&self.place(item)));
            }
        };
        aliases.iter().try_for_each(|alias| self.check_alias(alias))?;
        let term = self.term(expr)?;
        let span = aliases.iter().fold(term.span.clone(), |span, alias| span.to(&self.tokens.token(alias.span)));
        Ok(Term::new(TermKind::Alias(term, aliases.iter().map(|alias| alias.value.clone()).collect()), &span))
    }

    fn star(&self, qualifier: Option<String>, options: &ast::WildcardAdditionalOptions) -> Term {
        let names = options
            .opt_except
            .iter()
            .flat_map(|except| [&except.first_element].into_iter().chain(&except.additional_elements));
        let except: Vec<Term> = names.map(|name| self.name(std::slice::from_ref(name))).collect();
        let star = self.tokens.widen(
            &self.tokens.token(options.wildcard_token.0.span),
            2 * usize::from(qualifier.is_some()),
            0,
        );
        let span = except.last().map_or(star.clone(), |last| star.to(&self.tokens.widen(&last.span, 0, 1)));
        Term::new(TermKind::Star { qualifier, except }, &span)
    }
}

/// PostgreSQL's `(a, b)` is two keys, and MySQL's `ROLLUP (a, b)` is read as a call.
fn server_element(element: &ast::Expr) -> Vec<ast::Expr> {
    match element {
        ast::Expr::Tuple(keys) if keys.is_empty() => vec![ast::Expr::GroupingSets(vec![Vec::new()])],
        ast::Expr::Tuple(keys) => keys.clone(),
        ast::Expr::Function(ast::Function { name, args: ast::FunctionArguments::List(list), .. })
            if same_name(&name.to_string(), "rollup") =>
        {
            let key = |arg: &ast::FunctionArg| {
                if let ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Expr(key)) = arg {
                    vec![key.clone()]
                } else {
                    Vec::new()
                }
            };
            vec![ast::Expr::Rollup(list.args.iter().map(key).collect())]
        }
        _ => vec![element.clone()],
    }
}
