//! One SELECT, in the order in which it runs: WHERE, GROUP BY, HAVING, windows, QUALIFY, the select list, DISTINCT.

use itertools::Itertools;

use super::grouping::Grouping;
use super::scope::Layer;
use super::{Analyzer, Scope, extract, reach};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Language, Result, Span};
use crate::plan::catalog::{AggregateFunction, refuse_map};
use crate::plan::syntax::{GroupBy, Select, Term, TermKind};
use crate::plan::{
    Attribute, Call, Expr, ExprKind, FilterClause, Op, Plan, SubqueryKind, WindowCall, limits, same_name,
};
use crate::value::{Type, Value};

/// One column of a select list.
#[derive(Clone)]
pub(crate) struct Item {
    pub name: String,
    pub expr: Expr,
    /// The names given with AS. Only a generator can have several.
    pub aliases: Vec<String>,
}

impl Item {
    fn unnamed(name: String, expr: Expr) -> Self {
        Self { name, expr, aliases: Vec::new() }
    }

    pub(crate) fn column(column: &Attribute, span: &Span) -> Self {
        Self::unnamed(column.name.clone(), column.expr(span))
    }

    pub(crate) fn aliased(name: String, expr: Expr) -> Self {
        Self { aliases: vec![name.clone()], name, expr }
    }

    /// A column that only passes through stays the same column, so that `df.amount` still finds it.
    pub(crate) fn output(self) -> (Attribute, Expr) {
        match self.expr.column() {
            Some(column) if self.aliases.is_empty() => (Attribute { name: self.name, ..column.clone() }, self.expr),
            _ => (Attribute::of(self.name, &self.expr), self.expr),
        }
    }
}

impl Analyzer<'_> {
    /// Applies `select` to `input`, which takes the place of its FROM.
    pub(crate) fn select(&mut self, input: &Plan, select: &Select, span: &Span) -> Result<Plan> {
        if self.dialect.rules().standard {
            return self.standard_select(input, select, (&[], &Span::default()), Default::default(), span);
        }
        let plan = self.rows_that_pass(input, select)?;
        let (mut plan, scope) = self.time_window(plan, select)?;
        let mut items = self.items(&select.items, &scope)?;
        for item in &mut items {
            refuse_text_of_percentile(&item.expr, &plan)?;
            item.expr = self.two_valued(&item.expr, Some(&plan))?;
        }
        let aggregates = items.iter().any(|item| item.expr.find(Expr::is_aggregate).is_some());
        let (mut grouping, mut late) = (None, None);
        if aggregates || select.group_by.is_some() || select.having.is_some() {
            let keys =
                select.group_by.as_ref().map(|group_by| self.group_keys(group_by, &items, &scope)).transpose()?;
            let keys = keys.iter().flatten().map(|key| self.two_valued(key, Some(&plan))).collect::<Result<_>>()?;
            let sets = select.group_by.as_ref().map_or(&[][..], |group_by| &group_by.sets);
            let groups = grouping.insert(Grouping::new(&plan, keys, sets, &items, self.dialect)?);
            let having =
                select.having.as_ref().map(|having| self.having(having, &items, groups, &scope)).transpose()?;
            for item in &mut items {
                groups.refuse_keys_in_window_aggregates(&item.expr)?;
                item.expr = groups.rewrite(&item.expr, Some(&item.name))?;
                refuse_correlation(&item.expr)?;
            }
            let condition = having.as_ref().map(|having| groups.rewrite(&having.condition, None)).transpose()?;
            plan = groups.plan(select.group_by.as_ref().map_or(span, |group_by| &group_by.span));
            if having.is_some_and(|having| having.is_late) {
                late = condition;
            } else if let Some(condition) = condition {
                plan = reach::filtered(&plan, condition.clone(), FilterClause::Having, &condition.span);
            }
        }

        let has_windows = items.iter().any(|item| item.expr.find(Expr::is_window).is_some());
        let window_inputs = has_windows.then(|| window_inputs(&items));
        plan = reach::providing(&plan, items.iter().map(|item| &item.expr));
        // Windows see the rows that `explode` makes, except after GROUP BY.
        if grouping.is_none() {
            let mut generators = items.iter().map(|item| &item.expr).filter(|expr| expr.is_generator());
            generators.try_for_each(super::generator::refuse_late_argument)?;
            plan = self.generators(plan, &mut items)?;
            plan = extract::windows(plan, &mut items)?;
        } else {
            items.extend(late.clone().map(|condition| Item::unnamed(String::new(), condition)));
            plan = extract::windows(plan, &mut items)?;
            if let Some(Item { expr, .. }) = items.pop_if(|_| late.is_some()) {
                plan = reach::filtered(&plan, expr.clone(), FilterClause::Having, &expr.span);
            }
            plan = self.generators(plan, &mut items)?;
        }
        if let Some(qualify) = &select.qualify {
            plan = self.qualify(plan, qualify, &items, window_inputs, grouping.as_ref(), &scope)?;
        }
        plan = plan.project(items.into_iter().map(Item::output).collect(), span);
        limits::check_plan(&plan)?;
        if select.distinct { distinct(&plan, span) } else { Ok(plan) }
    }

    /// WHERE.
    pub(super) fn rows_that_pass(&mut self, input: &Plan, select: &Select) -> Result<Plan> {
        let Some(filter) = &select.filter else { return Ok(input.clone()) };
        let scope = Scope { too_early: Some(("WHERE", alias_names(&select.items))), ..Scope::of(input) };
        let condition = self.condition(filter, &scope, "WHERE")?;
        Ok(reach::filtered(input, row_condition(condition, "WHERE")?, FilterClause::Where, &filter.span))
    }

    pub(super) fn items(&mut self, terms: &[Term], scope: &Scope) -> Result<Vec<Item>> {
        let mut scope = scope.clone();
        let standard = self.dialect.rules().standard;
        if standard {
            scope.too_early = Some(("the select list", alias_names(terms)));
        } else {
            scope.layers.push(Layer::Aliases { items: Vec::new(), lateral: true });
            scope.generated =
                terms.iter().flat_map(|term| super::generator::aliases(term, self.dialect)).cloned().collect();
        }
        let mut items = Vec::new();
        for term in terms {
            limits::check_width(items.len())?;
            // `s.k` as a name gives the column `k`, but `s["k"]` gives `s.k`.
            if let TermKind::Item(..) = &*term.kind
                && !standard
            {
                let expr = self.term(term, &scope)?;
                items.push(Item::unnamed(expr.label(), expr));
                continue;
            }
            let TermKind::Alias(inner, aliases) = &*term.kind else {
                let exprs = self.star(term, &scope)?.into_iter();
                items.extend(exprs.map(|expr| Item::unnamed(self.dialect.column_name(&expr), expr)));
                continue;
            };
            let item =
                Item { name: aliases[0].clone(), expr: unaliased(self.term(inner, &scope)?), aliases: aliases.clone() };
            if let Some(Layer::Aliases { items, .. }) = scope.layers.last_mut()
                && !item.expr.is_generator()
            {
                items.push((item.name.clone(), item.expr.clone()));
            }
            scope.earlier_aliases.extend(standard.then(|| (item.name.clone(), item.expr.clone())));
            items.push(item);
        }
        Ok(items)
    }

    pub(super) fn group_keys(&mut self, group_by: &GroupBy, items: &[Item], scope: &Scope) -> Result<Vec<Expr>> {
        if group_by.all {
            let adds_up = |part: &Expr| part.is_aggregate() || part.window().is_some_and(WindowCall::uses_frame);
            let mut keys = items.iter().map(|item| &item.expr).filter(|expr| expr.find(adds_up).is_none());
            if let Some(window) = keys.find_map(|key| key.find(Expr::is_window)) {
                return Err(Diagnostic::new(
                    "GROUP BY ALL takes this window function for a key, since it has no aggregate",
                )
                .at(&window.span)
                .help("list the keys after GROUP BY"));
            }
            let is_key = |expr: &&Expr| {
                !expr.is_constant() && expr.find(|part| part.is_aggregate() || part.is_window()).is_none()
            };
            return Ok(items.iter().map(|item| &item.expr).filter(is_key).cloned().collect());
        }
        let (rules, mut keys) = (self.dialect.rules(), Vec::new());
        let names = items.iter().filter(|item| !item.aliases.is_empty()).map(|item| (item.name.clone(), false));
        let rows = Scope { too_early: Some(("an expression of GROUP BY", names.collect())), ..scope.clone() };
        let mut scope = scope.clone();
        let is_named = |item: &&Item| rules.standard || !item.aliases.is_empty();
        let named = items.iter().filter(is_named).map(|item| (item.name.clone(), item.expr.clone()));
        scope.layers.push(Layer::Aliases { items: named.collect(), lateral: false });
        for term in &group_by.keys {
            match ordinal(term, items.len(), "GROUP BY")? {
                Some(at) => keys.push(items[at].expr.clone()),
                None if let Some(column) = scope.selected_column(term)? => keys.push(column),
                None if !rules.aliases_in_expressions && !matches!(*term.kind, TermKind::Name(_)) => {
                    keys.push(self.term(term, &rows)?)
                }
                // Among several columns of a name, MySQL takes the one that is selected.
                None if rules.having == crate::plan::dialect::HavingScope::SelectList
                    && let TermKind::Name(path) = &*term.kind
                    && self.term(term, &scope).is_err_and(|error| error.kind == Some(ErrorKind::AmbiguousColumn))
                    && let Ok(item) = items.iter().filter(|item| same_name(&item.name, &path[0])).exactly_one() =>
                {
                    keys.push(item.expr.clone())
                }
                None => keys.extend(self.star(term, &scope)?.into_iter().map(unaliased)),
            }
        }
        let plain = |key: Expr| {
            row_condition(key, "GROUP BY").map_err(|error| if rules.standard { error.without_kind() } else { error })
        };
        keys.into_iter().map(plain).collect()
    }

    fn qualify(
        &mut self,
        plan: Plan,
        term: &Term,
        items: &[Item],
        window_inputs: Option<Vec<Expr>>,
        groups: Option<&Grouping>,
        rows: &Scope,
    ) -> Result<Plan> {
        let mut scope = rows.clone();
        scope.layers.push(aliases(items.iter()));
        // Spark looks first among the columns that come out of the select list's windows: its items, and what they read.
        if let Some(inputs) = &window_inputs {
            scope.layers.insert(0, Layer::Aliases { items: with_inputs(items.iter(), inputs), lateral: false });
        }
        let condition = self.condition(term, &scope, "QUALIFY")?;
        if let Some(aggregate) = condition.find(Expr::is_aggregate) {
            return Err(Diagnostic::new("QUALIFY cannot contain an aggregate")
                .at(&aggregate.span)
                .help("give the aggregate an alias in the select list, and use that alias here"));
        }
        let input = rows.plan.as_ref().map_or(&[][..], |plan| &plan.columns);
        for part in condition.parts() {
            let Some(column) = part.column().filter(|column| input.contains(column)) else { continue };
            if groups.is_some() && !plan.columns.contains(column) {
                return Err(Diagnostic::new(format!(
                    "after GROUP BY, QUALIFY cannot see the table's `{}`",
                    column.name
                ))
                .at(&part.span)
                .help("use an alias from the select list, one that no column of the table has")
                .kind(ErrorKind::UnknownColumn));
            }
        }
        if window_inputs.is_none() && condition.find(Expr::is_window).is_none() {
            return Err(Diagnostic::new("QUALIFY needs a window function, in it or in the select list")
                .at(&term.span)
                .help("to filter without one, use WHERE")
                .kind(ErrorKind::QualifyWithoutWindow));
        }
        let mut condition = [Item::unnamed(String::new(), condition)];
        let plan = extract::windows(reach::providing(&plan, [&condition[0].expr]), &mut condition)?;
        let [condition] = condition;
        Ok(reach::filtered(&plan, condition.expr, FilterClause::Qualify, &term.span))
    }
}

/// The names of these items, and of the `inputs` of windows that are not among them.
pub(super) fn with_inputs<'i>(items: impl Iterator<Item = &'i Item> + Clone, inputs: &[Expr]) -> Vec<(String, Expr)> {
    let is_item = |input: &&Expr| items.clone().any(|item| item.aliases.is_empty() && item.expr == **input);
    let inputs = inputs.iter().filter(|input| !is_item(input)).map(|input| (input.label(), input.clone()));
    items.clone().map(|item| (item.name.clone(), item.expr.clone())).chain(inputs).collect()
}

/// The columns that the items with a window read as they are.
pub(super) fn window_inputs(items: &[Item]) -> Vec<Expr> {
    fn gather(expr: &Expr, found: &mut Vec<Expr>) {
        match expr.window() {
            Some(window) => {
                found.extend(window.exprs().map(Expr::written).filter(|input| input.column().is_some()).cloned())
            }
            None if expr.column().is_some() => found.push(expr.clone()),
            None => expr.children().into_iter().for_each(|child| gather(child, found)),
        }
    }
    let mut found = Vec::new();
    items
        .iter()
        .filter(|item| item.expr.find(Expr::is_window).is_some())
        .for_each(|item| gather(&item.expr, &mut found));
    found.into_iter().unique_by(|input| input.column().map(|column| column.id)).collect()
}

fn refuse_correlation(item: &Expr) -> Result<()> {
    let correlated = |part: &Expr| matches!(&*part.kind, ExprKind::Subquery(subquery) if subquery.kind == SubqueryKind::Scalar && !subquery.outer.is_empty());
    item.find(correlated).map_or(Ok(()), |subquery| {
        Err(Diagnostic::new("beside GROUP BY, a subquery in the select list cannot read this query's columns")
            .at(&subquery.span)
            .help("group in a CTE, and put the subquery in the query that reads it")
            .kind(ErrorKind::CorrelationBesideGroups))
    })
}

/// Such a percentile has a double's places until Spark stores it in a row, and its optimizer decides when that is.
fn refuse_text_of_percentile(item: &Expr, input: &Plan) -> Result<()> {
    let is_it = |part: &Expr| {
        let ExprKind::Cast(value, ..) = &*part.kind else { return false };
        let is_decimal = value.ty.is_decimal() || matches!(&value.ty, Type::Array(item) if item.ty.is_decimal());
        let made = || value.column().and_then(|column| input.maker(column)).map_or(value, |(_, made)| made);
        let is_percentile = |call: &Call| call.function() == AggregateFunction::PercentileApprox.into();
        part.ty.is_text() && is_decimal && made().call().is_some_and(is_percentile)
    };
    item.find(is_it).map_or(Ok(()), |cast| {
        Err(Diagnostic::unsupported("the text of an approximate percentile of decimals")
            .at(&cast.span)
            .help("round it first, to say how many places it has")
            .note("Spark writes 40.1 or 40.10, depending on its plan"))
    })
}

fn distinct(plan: &Plan, span: &Span) -> Result<Plan> {
    plan.columns.iter().try_for_each(|column| refuse_map(&column.ty, "DISTINCT", span))?;
    Ok(plan
        .then(Op::Distinct { keys: plan.columns.iter().map(|column| column.expr(span)).collect(), closed: true }, span))
}

pub(super) fn aliases<'i>(items: impl Iterator<Item = &'i Item>) -> Layer {
    let named = items.filter(|item| !item.aliases.is_empty());
    Layer::Aliases { items: named.map(|item| (item.name.clone(), item.expr.clone())).collect(), lateral: false }
}

pub(super) fn unaliased(expr: Expr) -> Expr {
    match &*expr.kind {
        ExprKind::Alias { expr, .. } => unaliased(expr.clone()),
        _ => expr,
    }
}

pub(super) fn has_window(term: &Term) -> bool {
    matches!(*term.kind, TermKind::Over(..)) || term.kind.children().into_iter().any(has_window)
}

/// The aliases of a select list, each with whether it names a window's result.
fn alias_names(terms: &[Term]) -> Vec<(String, bool)> {
    let alias = |term: &Term| match &*term.kind {
        TermKind::Alias(inner, names) => Some((names[0].clone(), has_window(inner))),
        _ => None,
    };
    terms.iter().filter_map(alias).collect()
}

/// The position that a number means in SQL's GROUP BY or ORDER BY.
pub(super) fn ordinal(term: &Term, columns: usize, clause: &str) -> Result<Option<usize>> {
    match &*term.kind {
        TermKind::Literal(Value::Int(number), Type::Int) if term.span.language == Language::Sql => {
            let at = usize::try_from(number - 1).ok().filter(|at| *at < columns);
            at.map(Some).ok_or_else(|| {
                Diagnostic::new(format!("{clause} {number} is not a position in the select list"))
                    .at(&term.span)
                    .help(format!("the positions run from 1 to {columns}"))
                    .kind(if clause == "GROUP BY" { ErrorKind::GroupByPosition } else { ErrorKind::OrderByPosition })
            })
        }
        TermKind::Literal(_, Type::String | Type::Void | Type::Decimal(..))
            if term.span.dialect == DialectName::Postgres =>
        {
            let error = Diagnostic::new(format!("{clause} cannot take this constant")).at(&term.span);
            Err(error
                .help("for an alias write double quotes, or none; a whole number is a position")
                .kind(ErrorKind::Syntax))
        }
        _ => Ok(None),
    }
}

/// Checks an expression that is computed on single rows, before any grouping or window.
pub(super) fn row_condition(expr: Expr, clause: &str) -> Result<Expr> {
    refuse_window(&expr, clause)?;
    let Some(aggregate) = expr.find(Expr::is_aggregate) else { return Ok(expr) };
    let help = match (clause, aggregate.span.language) {
        ("GROUP BY", _) => "group by the plain columns only".to_owned(),
        (_, Language::Sql) => {
            "to filter groups use HAVING; to compare each row with it, use a subquery or a window".to_owned()
        }
        (_, Language::PySpark) => format!(
            "add it as a column first, as in withColumn(\"total\", {}.over(w)), and filter on that",
            aggregate.span.one_line()
        ),
    };
    let error = Diagnostic::new(format!("{clause} cannot contain an aggregate"))
        .at(&aggregate.span)
        .label(format!("{clause} sees one row at a time"))
        .help(help);
    Err(if matches!(clause, "WHERE" | "filter") { error.kind(ErrorKind::AggregateInWhere) } else { error })
}

pub(super) fn refuse_window(expr: &Expr, clause: &str) -> Result<()> {
    let Some(window) = expr.find(Expr::is_window) else { return Ok(()) };
    let call = window.span.one_line();
    let help = match (clause, expr.span.language) {
        _ if !expr.span.dialect.is_spark() => {
            format!("select it in a CTE or a subquery, as in {call} AS n, and use n in the query around that")
        }
        ("WHERE" | "HAVING", Language::Sql) => format!("filter afterwards: QUALIFY {}", expr.span.one_line()),
        (_, Language::Sql) => format!("select it under an alias first, as in {call} AS n, and use the alias"),
        (_, Language::PySpark) => {
            format!("add it as a column first, as in withColumn(\"n\", {call}), and use F.col(\"n\")")
        }
    };
    let error = Diagnostic::new(format!("{clause} cannot contain a window function"))
        .at(&window.span)
        .label("windows are computed in the select list")
        .help(help);
    let filters = matches!(clause, "WHERE" | "HAVING" | "filter");
    Err(if filters { error.kind(ErrorKind::MisplacedWindow) } else { error })
}
