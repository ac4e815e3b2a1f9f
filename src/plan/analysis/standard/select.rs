//! One SELECT with its ORDER BY, whose keys are computed along with the select list.

use super::Destination;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::analysis::grouping::Grouping;
use crate::plan::analysis::scope::{Layer, Scope};
use crate::plan::analysis::select::{Item, refuse_window};
use crate::plan::analysis::{Analyzer, extract, reach};
use crate::plan::dialect::HavingScope;
use crate::plan::syntax::{Select, Term, TermKind};
use crate::plan::{Attribute, CastMode, Expr, ExprKind, FilterClause, Plan, SortKey, same_name};
use crate::value::Type;

impl Analyzer<'_> {
    pub(in crate::plan::analysis) fn standard_select(
        &mut self,
        input: &Plan,
        select: &Select,
        (order, order_span): (&[SortKey<Term>], &Span),
        destination: Destination,
        span: &Span,
    ) -> Result<Plan> {
        let mut plan = self.rows_that_pass(input, select)?;
        let mut scope = Scope { is_grouped: select.group_by.is_some(), ..Scope::of(&plan) };
        if self.dialect.rules().aliases_in_expressions {
            scope.selected = select.items.iter().flat_map(|item| self.plain_columns(item, &scope)).collect();
        }
        let mut items = self.items(&select.items, &scope)?;
        items.iter_mut().for_each(|item| super::tables::name_as_defined(item, input));
        let keys = select.group_by.as_ref().map(|group_by| self.group_keys(group_by, &items, &scope)).transpose()?;
        let having = select
            .having
            .as_ref()
            .map(|having| self.standard_having(having, &items, keys.as_deref(), &scope))
            .transpose()?;
        let shown = items.len();
        let ordering = self.ordering(&mut items, select, order, &scope)?;

        let is_key = |item: &Item| keys.iter().flatten().any(|key| key.span.range() == item.expr.span.range());
        let are_keys: Vec<bool> = items.iter().map(is_key).collect();
        self.check_named_windows(select, &items, &scope)?;

        let has_aggregate = |expr: &Expr| expr.find(Expr::is_aggregate).is_some();
        let has_windows = items.iter().any(|item| item.expr.find(Expr::is_window).is_some());
        let filters_rows = self.dialect.rules().having == HavingScope::SelectList;
        let is_grouped = keys.is_some()
            || items.iter().any(|item| has_aggregate(&item.expr))
            || having.as_ref().is_some_and(|having| !filters_rows || has_aggregate(having));
        // An item is stored where its rows go through a temporary table. An aggregate is worked out after that.
        let is_sorted_join = !order.is_empty() && select.from.as_ref().is_some_and(|from| from.tables().len() > 1);
        let is_stored = |item: &Item| match destination {
            Destination::Result => false,
            Destination::Derived => is_grouped || has_windows || select.distinct || select.having.is_some(),
            Destination::Stored | Destination::Operand => true,
            Destination::Assigned { .. } if item.expr.is_constant() => false,
            Destination::Assigned { buffers } => {
                let is_buffered = buffers || is_grouped || is_sorted_join;
                has_windows || select.distinct || (is_buffered && !has_aggregate(&item.expr))
            }
        };
        let stored: Vec<bool> = items.iter().map(is_stored).collect();
        if has_windows {
            for item in
                items.iter_mut().filter(|item| item.expr.find(|part| part.is_window() || part.is_aggregate()).is_some())
            {
                item.expr = self.with_parts_stored(&item.expr)?;
            }
        }
        let mut having = having;
        if is_grouped {
            let sets = select.group_by.as_ref().map_or(&[][..], |group_by| &group_by.sets);
            let keys = keys.unwrap_or_default();
            let mut groups = Grouping::new(&plan, keys, sets, &items, self.dialect)?;
            groups.allow_dependent_columns(self.environment.allows_ungrouped_columns());
            for item in &mut items {
                item.expr = groups.rewrite(&item.expr, Some(&item.name))?;
            }
            having = having.map(|having| groups.rewrite_any_part(&having)).transpose()?;
            plan = groups.plan(select.group_by.as_ref().map_or(span, |group_by| &group_by.span));
        }
        if let Some(condition) = having {
            plan = reach::filtered(&plan, condition.clone(), FilterClause::Having, &condition.span);
        }
        plan = extract::windows(reach::providing(&plan, items.iter().map(|item| &item.expr)), &mut items)?;
        plan = self.nested_generator(plan, &mut items)?;

        let is_operand = matches!(destination, Destination::Operand | Destination::Assigned { .. });
        for (at, (item, is_stored)) in items.iter_mut().zip(stored).enumerate() {
            // A literal becomes text once it has been sorted or grouped by.
            let keeps_literal = is_operand && !select.distinct && !ordering.reads(at) && !are_keys[at];
            let ty = if keeps_literal && matches!(item.expr.ty, Type::String | Type::Void) {
                item.expr.ty.clone()
            } else {
                self.dialect.resolved_type(&item.expr.ty)
            };
            if ty.is_interval() {
                let error = Diagnostic::new("an INTERVAL is no value by itself here").at(&item.expr.span);
                return Err(error.help("add it to a date, or subtract it from one").kind(ErrorKind::Syntax));
            }
            item.expr = self.dialect.cast(item.expr.clone(), &if is_stored { ty.as_stored() } else { ty });
        }
        plan = plan.project(items.into_iter().map(Item::output).collect(), span);
        crate::plan::limits::check_plan(&plan)?;
        Ok(self.ordered(&plan, shown, select, &ordering, order_span, span))
    }

    fn check_named_windows(&mut self, select: &Select, items: &[Item], rows: &Scope) -> Result<()> {
        for window in &select.named_windows {
            let earlier_aliases = items.iter().map(|item| (item.name.clone(), item.expr.clone())).collect();
            let scope = Scope { earlier_aliases, ..rows.clone() };
            for key in window.partition.iter().chain(window.order.iter().map(|key| &key.expr)) {
                match self.window_key(key, &scope) {
                    Err(error) if error.kind == Some(ErrorKind::UnknownColumn) => return Err(error),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The columns that an item shows under their own names. An error is left for the item's own turn.
    fn plain_columns(&mut self, item: &Term, scope: &Scope) -> Vec<Attribute> {
        let plain = match &*item.kind {
            TermKind::Name(_) | TermKind::Star { .. } => item,
            TermKind::Alias(inner, names) => match &*inner.kind {
                TermKind::Name(path) if path.last().is_some_and(|name| same_name(name, &names[0])) => inner,
                _ => return Vec::new(),
            },
            _ => return Vec::new(),
        };
        self.star(plain, scope).unwrap_or_default().iter().filter_map(Expr::column).cloned().collect()
    }

    fn standard_having(&mut self, having: &Term, items: &[Item], keys: Option<&[Expr]>, rows: &Scope) -> Result<Expr> {
        let has_window = |item: &&Item| item.expr.find(Expr::is_window).is_some();
        let aliases =
            items.iter().filter(|item| !item.aliases.is_empty()).map(|item| (item.name.clone(), has_window(&item)));
        let mut scope = Scope { too_early: Some(("HAVING", aliases.collect())), ..rows.clone() };
        if self.dialect.rules().having == HavingScope::SelectList {
            let columns = |exprs: Vec<&Expr>| {
                Layer::Columns(exprs.into_iter().filter_map(|expr| expr.written().column().cloned()).collect())
            };
            let named =
                items.iter().filter(|item| !has_window(item)).map(|item| (item.name.clone(), item.expr.clone()));
            scope.ungrouped =
                rows.plan.as_ref().map(|plan| plan.columns.iter().chain(&plan.merged_keys).cloned().collect());
            scope.layers = vec![
                columns(keys.unwrap_or_default().iter().collect()),
                Layer::Aliases { items: named.collect(), lateral: false },
                columns(items.iter().map(|item| &item.expr).collect()),
            ];
        }
        let condition = self.condition(having, &scope, "HAVING")?;
        refuse_window(&condition, "HAVING").map(|()| condition)
    }

    /// The expression as it is once its value has been stored.
    pub(in crate::plan::analysis) fn stored(&self, expr: Expr) -> Expr {
        let ty = expr.ty.as_stored();
        self.dialect.cast(expr, &ty)
    }

    /// Beside a window, MySQL stores each aggregate and each part that has none, and so drops their hidden places.
    fn with_parts_stored(&self, expr: &Expr) -> Result<Expr> {
        let is_later = |part: &Expr| part.is_window() || part.is_aggregate();
        let is_cast = matches!(*expr.kind, ExprKind::Cast(_, CastMode::Implicit, _));
        if !expr.is_aggregate() && (is_cast || expr.find(is_later).is_some()) {
            return expr.map_children(|child| self.with_parts_stored(child));
        }
        Ok(if expr.is_constant() { expr.clone() } else { self.dialect.cast(self.stored(expr.clone()), &expr.ty) })
    }

    /// Adds the rows of a function such as `generate_series`, which may stand inside an expression.
    fn nested_generator(&self, plan: Plan, items: &mut [Item]) -> Result<Plan> {
        let mut found = items.iter().flat_map(|item| item.expr.parts()).filter(|part| part.is_generator());
        let Some(generator) = found.next().cloned() else { return Ok(plan) };
        if let Some(second) = found.find(|other| **other != generator) {
            let error = Diagnostic::unsupported("two functions that make rows in one select list");
            return Err(error.at(&second.span).help("move one into FROM"));
        }
        let name = generator.call().map_or("", |call| call.name).to_owned();
        let plan = self.explode(&plan, &generator, false, &[name])?;
        fn replaced(expr: &Expr, column: &Attribute) -> Result<Expr> {
            if expr.is_generator() {
                Ok(column.expr(&expr.span))
            } else {
                expr.map_children(|child| replaced(child, column))
            }
        }
        for item in items {
            item.expr = replaced(&item.expr, &plan.columns[plan.columns.len() - 1])?;
            item.aliases = vec![item.name.clone()];
        }
        Ok(plan)
    }
}
