//! DISTINCT, ORDER BY and DISTINCT ON. A key that the select list lacks is added to it, and dropped after the sort.

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::plan::analysis::Analyzer;
use crate::plan::analysis::scope::{Layer, Scope, ambiguous};
use crate::plan::analysis::select::{Item, ordinal};
use crate::plan::syntax::{Select, Term, TermKind};
use crate::plan::{Expr, Op, Plan, SortKey};

/// Keys, as places in the select list.
pub(super) struct Ordering {
    order: Vec<SortKey<usize>>,
    distinct_on: Vec<usize>,
}

impl Ordering {
    pub(super) fn reads(&self, place: usize) -> bool {
        self.order.iter().any(|key| key.expr == place)
    }
}

impl Analyzer<'_> {
    pub(super) fn ordering(
        &mut self,
        items: &mut Vec<Item>,
        select: &Select,
        order: &[SortKey<Term>],
        rows: &Scope,
    ) -> Result<Ordering> {
        let shown = items.len();
        let aliases = items.iter().filter(|item| !item.aliases.is_empty());
        let mut scope = rows.clone();
        if self.dialect.rules().aliases_in_expressions {
            scope.layers.push(Layer::Aliases {
                items: aliases.map(|item| (item.name.clone(), item.expr.clone())).collect(),
                lateral: false,
            });
        } else {
            scope.too_early =
                Some(("an expression of ORDER BY", aliases.map(|item| (item.name.clone(), false)).collect()));
        }
        let mut ordering = Ordering { order: Vec::new(), distinct_on: Vec::new() };
        for key in order {
            let at = self.place(items, shown, &key.expr, &scope)?;
            if at >= shown {
                self.check_hidden_key(&items[at].expr, &items[..shown], select)?;
            }
            ordering.order.push(SortKey { null_order: self.dialect.rules().null_order, ..key.with(at) });
        }
        for term in &select.distinct_on {
            ordering.distinct_on.push(self.place(items, shown, term, &scope)?);
        }
        let leading = ordering.order.iter().take_while(|key| ordering.distinct_on.contains(&key.expr)).count();
        let missing = |at: &&usize| ordering.order[..leading].iter().all(|key| key.expr != **at);
        let missing: Vec<usize> = ordering.distinct_on.iter().filter(missing).copied().collect();
        if let Some(key) = ordering.order.get(leading).filter(|_| !missing.is_empty()) {
            let keys = select.distinct_on.iter().map(|term| term.span.one_line()).join(", ");
            return Err(Diagnostic::new("after DISTINCT ON, ORDER BY must start with the same keys")
                .at(&key.span)
                .help(format!(
                    "write ORDER BY {keys}, {}; for another final order, sort in a query around this one",
                    key.span.one_line()
                ))
                .kind(ErrorKind::NotInSelectList));
        }
        let null_order = self.dialect.rules().null_order;
        ordering.order.extend(
            missing.into_iter().map(|at| SortKey { null_order, ..SortKey::ascending(at, &items[at].expr.span) }),
        );
        Ok(ordering)
    }

    /// A number is a position, and a bare name means an item before it means a column.
    fn place(&mut self, items: &mut Vec<Item>, shown: usize, term: &Term, scope: &Scope) -> Result<usize> {
        if let Some(at) = ordinal(term, shown, "ORDER BY")? {
            return Ok(at);
        }
        if let TermKind::Name(path) = &*term.kind
            && let [name] = &path[..]
        {
            let rules = self.dialect.rules();
            let mut named: Vec<usize> =
                items[..shown].iter().positions(|item| rules.same_name(&item.name, name)).collect();
            if rules.aliases_in_expressions && named.iter().any(|at| items[*at].expr.column().is_none()) {
                named.retain(|at| items[*at].expr.column().is_none());
                named.truncate(1);
            }
            match named[..] {
                [] => {}
                [first, ..] if named.iter().all(|at| items[*at].expr == items[first].expr) => return Ok(first),
                _ => {
                    return Err(ambiguous(name, &term.span)
                        .help("put its table before it, or give the items different aliases"));
                }
            }
        }
        let expr = self.key(term, scope)?;
        Ok(items.iter().position(|item| item.expr == expr).unwrap_or_else(|| {
            items.push(Item::aliased(term.span.one_line(), expr));
            items.len() - 1
        }))
    }

    fn check_hidden_key(&self, key: &Expr, shown: &[Item], select: &Select) -> Result<()> {
        fn is_made_of(expr: &Expr, items: &[Item]) -> bool {
            items.iter().any(|item| item.expr == *expr)
                || (expr.column().is_none()
                    && !expr.is_aggregate()
                    && expr.children().iter().all(|part| is_made_of(part, items)))
        }
        let is_lenient = self.dialect.rules().aliases_in_expressions;
        let aggregates = |expr: &Expr| expr.find(Expr::is_aggregate).is_some();
        if is_lenient
            && aggregates(key)
            && select.group_by.is_none()
            && !shown.iter().any(|item| aggregates(&item.expr))
        {
            return Err(Diagnostic::new("ORDER BY has an aggregate, and the query has no groups")
                .at(&key.span)
                .help("add GROUP BY"));
        }
        if !select.distinct || (is_lenient && (is_made_of(key, shown) || self.environment.allows_ungrouped_columns())) {
            return Ok(());
        }
        let help = "select it too, under an alias, and order by that";
        if key.find(Expr::is_window).is_some() {
            return Err(Diagnostic::unsupported("a window in the ORDER BY of SELECT DISTINCT")
                .at(&key.span)
                .help(help));
        }
        let error = Diagnostic::new("after SELECT DISTINCT, ORDER BY can use only what is selected")
            .at(&key.span)
            .label("the rows that DISTINCT makes one may differ in this")
            .help(help);
        Err(if aggregates(key) && is_lenient { error } else { error.kind(ErrorKind::NotInSelectList) })
    }

    /// `plan` is the select list, of which so many columns are `shown`.
    pub(super) fn ordered(
        &self,
        plan: &Plan,
        shown: usize,
        select: &Select,
        ordering: &Ordering,
        order_span: &Span,
        span: &Span,
    ) -> Plan {
        let key = |at: usize, span: &Span| self.stored(plan.columns[at].expr(span));
        let mut sorted = plan.clone();
        if select.distinct {
            sorted =
                sorted.then(Op::Distinct { keys: (0..shown).map(|at| key(at, span)).collect(), closed: true }, span);
        }
        if !ordering.order.is_empty() {
            let keys = ordering.order.iter().map(|own| own.with(key(own.expr, &own.span))).collect();
            sorted = sorted.then(Op::Sort(keys), if order_span.is_known() { order_span } else { span });
        }
        if !ordering.distinct_on.is_empty() {
            let keys =
                ordering.distinct_on.iter().zip(&select.distinct_on).map(|(at, term)| key(*at, &term.span)).collect();
            sorted = sorted.then(Op::Distinct { keys, closed: false }, span);
        }
        sorted.keep(&plan.columns[..shown], span)
    }
}
