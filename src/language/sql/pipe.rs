//! Pipe syntax: `FROM sales |> WHERE amount > 100 |> SELECT rep`. Each step is a query over the one before.

use sqlparser::ast::{self, PipeOperator};

use super::Lowering;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::syntax::{GroupBy, Query, QueryKind, Select, Term, TermKind};

impl Lowering<'_> {
    pub(super) fn pipe(&mut self, input: Query, step: &PipeOperator) -> Result<Query> {
        let span = input.span.clone();
        let mut select = Select { items: vec![Term::star(&span)], ..Select::default() };
        match step {
            PipeOperator::Where { expr } => select.filter = Some(self.term(expr)?),
            PipeOperator::Select { exprs } => select.items = self.items(exprs)?,
            PipeOperator::Extend { exprs } => select.items.extend(self.items(exprs)?),
            PipeOperator::Drop { columns } => {
                let except = columns.iter().map(|name| self.name(std::slice::from_ref(name))).collect();
                select.items = vec![Term::new(TermKind::Star { qualifier: None, except }, &span)];
            }
            PipeOperator::Aggregate { full_table_exprs, group_by_expr } => {
                let mut terms = |items: &[ast::ExprWithAliasAndOrderBy]| {
                    self.aliased(&items.iter().map(|item| item.expr.clone()).collect::<Vec<_>>())
                };
                let keys = terms(group_by_expr)?;
                if let Some(ordinal) = keys.iter().find(|key| matches!(*key.kind, TermKind::Literal(..))) {
                    return Err(Diagnostic::unsupported("positions in AGGREGATE")
                        .at(&ordinal.span)
                        .help("name the column"));
                }
                select.items = [keys.clone(), terms(full_table_exprs)?].concat();
                select.group_by = Some(GroupBy { keys, span: span.clone(), ..GroupBy::default() });
            }
            PipeOperator::OrderBy { exprs } => {
                let keys = self.sort_keys(exprs)?;
                let span = keys.iter().fold(Span::default(), |span, key| span.to(&key.span));
                return Ok(Query::new(QueryKind::Sort(input, keys), &span));
            }
            PipeOperator::Limit { expr, offset } => {
                let (count, offset) = (self.term(expr)?, offset.as_ref().map(|offset| self.term(offset)).transpose()?);
                return Ok(Query::new(
                    QueryKind::Limit { input, count: Some(count.clone()), offset, with_ties: false },
                    &count.span,
                ));
            }
            PipeOperator::As { alias } => {
                let named = QueryKind::Alias { input, name: alias.value.clone(), columns: Vec::new() };
                return Ok(Query::new(named, &self.tokens.token(alias.span)));
            }
            PipeOperator::Join(join) => return self.join(input, join),
            _ => {
                return Err(Diagnostic::unsupported(format!("the step `|> {step}`"))
                    .at(&span)
                    .help("write it as a CTE"));
            }
        }
        let written = select.filter.iter().chain(select.items.iter().filter(|item| !span.contains(&item.span)));
        let own = written.fold(Span::default(), |own, term| own.to(&term.span));
        let select = Select { from: Some(input), ..select };
        Ok(Query::new(QueryKind::Select(Box::new(select)), if own.is_known() { &own } else { &span }))
    }

    fn items(&mut self, items: &[ast::SelectItem]) -> Result<Vec<Term>> {
        items.iter().map(|item| self.item(item)).collect()
    }
}
