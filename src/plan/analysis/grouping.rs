//! GROUP BY: rewrites expressions over rows into expressions over groups.

use super::select::{Item, row_condition, unaliased};
use super::{Analyzer, Scope, reach};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Language, Result, Span};
use crate::plan::catalog::{AggregateFunction, Function, Operator};
use crate::plan::dialect::Dialect;
use crate::plan::syntax::{MAX_GROUPING_SETS, Term};
use crate::plan::{Attribute, Call, CastMode, ColumnId, Expr, ExprKind, Op, Plan};
use crate::value::{Storage, Type, Value};

/// An `Op::Aggregate` in the making: each key and each call, with the column that holds it.
pub(crate) struct Grouping {
    dialect: &'static dyn Dialect,
    input: Plan,
    keys: Vec<(Attribute, Expr)>,
    calls: Vec<(Attribute, Expr)>,
    sets: Vec<Vec<usize>>,
    /// The other columns of the input that can be named, each for its value in the group's first row.
    dependent: foldhash::HashSet<ColumnId>,
}

impl Grouping {
    pub(crate) fn new(
        input: &Plan,
        keys: Vec<Expr>,
        sets: &[Vec<usize>],
        items: &[Item],
        dialect: &'static dyn Dialect,
    ) -> Result<Self> {
        if sets.len() > MAX_GROUPING_SETS {
            return Err(Diagnostic::unsupported(format!("more than {MAX_GROUPING_SETS} grouping sets"))
                .help("use fewer keys in CUBE"));
        }
        if let Some(key) = keys.iter().find(|key| key.ty.has_map()) {
            return Err(Diagnostic::unsupported("a map as a key of groups")
                .at(&key.span)
                .help("group by sort_array(map_entries(m))"));
        }
        let mut grouping = Self {
            dialect,
            input: reach::providing(input, &keys),
            keys: Vec::new(),
            calls: Vec::new(),
            sets: Vec::new(),
            dependent: Default::default(),
        };
        let mut positions = Vec::new();
        for key in keys {
            positions.push(grouping.keys.iter().position(|(_, known)| *known == key).unwrap_or_else(|| {
                let selected = items.iter().find(|item| item.expr == key);
                let name = selected.map_or_else(|| dialect.column_name(&key), |item| item.name.clone());
                let column = key.column().cloned().unwrap_or_else(|| Attribute::of(name, &key));
                grouping.keys.push((Attribute { nullable: column.nullable || !sets.is_empty(), ..column }, key));
                grouping.keys.len() - 1
            }));
        }
        grouping.sets =
            sets.iter().map(|set| set.iter().filter_map(|at| positions.get(*at).copied()).collect()).collect();
        Ok(grouping)
    }

    /// The grouping that an `Op::Aggregate` does, so that ORDER BY can add calls to it.
    pub(crate) fn of(plan: &Plan, dialect: &'static dyn Dialect) -> Option<Self> {
        let Op::Aggregate { keys, calls, sets, .. } = &plan.op else { return None };
        let mut pairs: Vec<_> = plan.columns.iter().cloned().zip(keys.iter().chain(calls).cloned()).collect();
        Some(Self {
            dialect,
            input: plan.inputs[0].clone(),
            calls: pairs.split_off(keys.len()),
            keys: pairs,
            sets: sets.clone(),
            dependent: Default::default(),
        })
    }

    /// Allows the columns that follow from the keys, or `all`.
    pub(super) fn allow_dependent_columns(&mut self, all: bool) {
        let in_each_set = |at: &usize| self.sets.iter().all(|set| set.contains(at));
        let keys = (0..self.keys.len()).filter(in_each_set).filter_map(|at| Some(self.keys[at].1.column()?.id));
        self.dependent = match all {
            true => self.input.columns.iter().chain(&self.input.merged_keys).map(|column| column.id).collect(),
            false => {
                super::standard::dependence::determined(&self.input, keys.collect(), self.dialect.rules().dependence)
            }
        };
    }

    pub(crate) fn input(&self) -> &Plan {
        &self.input
    }

    /// Whether it is a ROLLUP, a CUBE or GROUPING SETS.
    pub(super) fn has_sets(&self) -> bool {
        !self.sets.is_empty()
    }

    /// The keys that are plain columns.
    pub(crate) fn key_columns(&self) -> Vec<Attribute> {
        self.keys.iter().filter_map(|(_, key)| key.column().cloned()).collect()
    }

    /// Replaces each key and aggregate in `expr` with its column. `name` is for the column if `expr` is one call.
    pub(crate) fn rewrite(&mut self, expr: &Expr, name: Option<&str>) -> Result<Expr> {
        let finds_parts = self.dialect.rules().dependence != crate::plan::dialect::Dependence::Inferred;
        self.rewrite_part(expr, name, true, finds_parts)
    }

    /// The same, but a key is found anywhere in any dialect.
    pub(super) fn rewrite_any_part(&mut self, expr: &Expr) -> Result<Expr> {
        self.rewrite_part(expr, None, true, true)
    }

    /// MySQL finds a computed key only where it is a `whole` item, alias or key of a window. Others find `parts` too.
    fn rewrite_part(&mut self, expr: &Expr, name: Option<&str>, whole: bool, parts: bool) -> Result<Expr> {
        let keys = self.keys.iter().filter(|(_, key)| whole || parts || key.column().is_some());
        if let Some((column, _)) = keys.chain(&self.calls).find(|(_, known)| known == expr) {
            return Ok(column.expr(&expr.span));
        }
        if let Some(column) = expr.column().filter(|column| self.dependent.contains(&column.id)) {
            let first = Expr::new(
                ExprKind::Call(Call::new(AggregateFunction::AnyValue, vec![expr.clone()])),
                expr.ty.clone(),
                true,
                &expr.span,
            );
            return self.rewrite(&first, Some(&column.name));
        }
        if expr.is_aggregate() {
            self.check_grouping_call(expr)?;
            let column = Attribute::of(name.map_or_else(|| self.dialect.column_name(expr), str::to_owned), expr);
            self.calls.push((column.clone(), expr.clone()));
            return Ok(column.expr(&expr.span));
        }
        if expr.subquery().is_some() {
            return expr.map_children(|child| self.rewrite(child, None)).map_err(Diagnostic::without_kind);
        }
        match expr.column() {
            Some(column) if self.input.columns.contains(column) || self.input.merged_keys.contains(column) => {
                Err(self.ungrouped(expr))
            }
            _ => {
                let mut arguments = expr.window().map(|window| window.call.exprs().count());
                let inherits = match *expr.kind {
                    ExprKind::Alias { .. } => true,
                    ExprKind::Cast(_, CastMode::Implicit, _) => whole,
                    _ => false,
                };
                expr.map_children(|child| {
                    let is_key = arguments == Some(0);
                    arguments = arguments.map(|left| left.saturating_sub(1));
                    self.rewrite_part(child, None, is_key || inherits, parts)
                })
            }
        }
    }

    pub(crate) fn plan(&self, span: &Span) -> Plan {
        let exprs = |pairs: &[(Attribute, Expr)]| pairs.iter().map(|(_, expr)| expr.clone()).collect::<Vec<_>>();
        let (keys, calls) = (exprs(&self.keys), exprs(&self.calls));
        let input = reach::providing(&self.input, &calls);
        let columns: Vec<Attribute> = self.keys.iter().chain(&self.calls).map(|(column, _)| column.clone()).collect();
        let total_of_nothing = self.dialect.name() == DialectName::Postgres;
        Plan::new(Op::Aggregate { keys, calls, sets: self.sets.clone(), total_of_nothing }, vec![input], columns, span)
    }

    /// Among grouping sets, Spark does not look for keys inside an aggregate, even if that has a window.
    pub(super) fn refuse_keys_in_window_aggregates(&self, item: &Expr) -> Result<()> {
        fn bare<'e>(expr: &'e Expr, keys: &[(Attribute, Expr)]) -> Option<&'e Expr> {
            let is_key = keys.iter().any(|(_, key)| key == expr && !key.is_constant());
            let parts = expr.children().into_iter().filter(|_| !expr.is_aggregate());
            is_key.then_some(expr).or_else(|| { parts }.find_map(|part| bare(part, keys)))
        }
        let calls =
            item.parts().into_iter().filter(|_| self.has_sets()).filter_map(Expr::window).map(|window| &window.call);
        let mut arguments =
            calls.filter(|call| matches!(call.function(), Function::Aggregate(_))).flat_map(Call::exprs);
        arguments.find_map(|argument| bare(argument, &self.keys)).map_or(Ok(()), |key| {
            Err(Diagnostic::new(format!(
                "in Spark, a window's aggregate cannot read `{}`, a key of grouping sets",
                key.label()
            ))
            .at(&key.span)
            .help("group in a subquery or a CTE, and put the window in the query that reads it")
            .kind(ErrorKind::UngroupedColumn))
        })
    }

    fn check_grouping_call(&self, expr: &Expr) -> Result<()> {
        let is_key = |arg: &Expr| self.keys.iter().any(|(_, key)| key == arg);
        match expr.call().map(|call| (call.function(), call)) {
            Some((Function::Aggregate(function), call))
                if function.describes_set() && (self.sets.is_empty() || !call.args.iter().all(is_key)) =>
            {
                let error = Diagnostic::new(format!("`{}` needs keys of a ROLLUP, a CUBE or GROUPING SETS", call.name))
                    .at(&expr.span)
                    .help("write GROUP BY ROLLUP(region, rep), and grouping(region)");
                Err(if self.sets.is_empty() { error.kind(ErrorKind::GroupingWithoutSets) } else { error })
            }
            _ => Ok(()),
        }
    }

    fn ungrouped(&self, column: &Expr) -> Diagnostic {
        let (name, language) = (column.label(), column.span.language);
        if self.keys.is_empty() {
            let over = language.pick("OVER ()", ".over(Window.partitionBy())");
            return Diagnostic::new(format!(
                "`{name}` has a value for each row, but an aggregate here makes one row of them all"
            ))
            .at(&column.span)
            .help(format!("to keep the rows, give the aggregate a window: write {over} straight after it"))
            .help(language.pick(
                "to get a row for each group, add GROUP BY",
                "to get a row for each group, use groupBy(...).agg(...)",
            ))
            .kind(ErrorKind::MissingGroupBy);
        }
        let in_key = self.keys.iter().find(|(_, key)| key.columns().iter().any(|own| column.column() == Some(own)));
        let help = match language {
            Language::Sql if let Some((_, key)) = in_key.filter(|_| self.dialect.name() == DialectName::MySql) => {
                format!("MySQL knows {} only as a whole item: group in a CTE, and compute with its column", key.label())
            }
            Language::Sql => format!(
                "add it to GROUP BY, or aggregate it. A window runs on the groups, so there write sum(sum({name})) OVER (...)"
            ),
            Language::PySpark => format!("add it to groupBy, or aggregate it, as in F.sum(\"{name}\")"),
        };
        Diagnostic::new(format!("`{name}` is neither a key of the groups nor inside an aggregate"))
            .at(&column.span)
            .label("a group has many values of it")
            .help(help)
            .kind(ErrorKind::UngroupedColumn)
    }
}

impl Analyzer<'_> {
    /// A column for each of `values` and `aggregates`. Without `keys`, as in SQL, all other columns are the keys.
    pub(crate) fn pivot(
        &mut self,
        input: &Plan,
        keys: Option<&[Term]>,
        column: &Term,
        values: &[Term],
        aggregates: &[Term],
        span: &Span,
    ) -> Result<Plan> {
        let scope = Scope::of(input);
        let column = row_condition(self.term(column, &scope)?, "PIVOT")?;
        let aggregates = self.items(aggregates, &scope)?;
        let mut items = match keys {
            Some(keys) => self.items(keys, &scope)?,
            None => {
                let used: Vec<&Attribute> =
                    aggregates.iter().map(|item| &item.expr).chain([&column]).flat_map(Expr::columns).collect();
                input
                    .columns
                    .iter()
                    .filter(|column| !used.contains(column))
                    .map(|column| Item::column(column, span))
                    .collect()
            }
        };
        let mut groups =
            Grouping::new(input, items.iter().map(|item| item.expr.clone()).collect(), &[], &items, self.dialect)?;
        // Spark has a quicker way for numbers, which leaves NULL where a count of no rows would be 0.
        let null_when_absent =
            aggregates.iter().all(|item| item.expr.ty.is_numeric() || item.expr.ty.storage() == Storage::Bool);
        for value in self.items(values, &Scope::default())? {
            let literal = self.folded(&unaliased(value.expr.clone()))?;
            let text = literal.literal_value().map(|value| crate::value::print::text(value, &literal.ty));
            let title = value.aliases.first().cloned().or(text).unwrap_or_default();
            let matches =
                Expr::condition(Operator::NullSafeEqual, vec![column.clone(), self.dialect.cast(literal, &column.ty)]);
            for aggregate in &aggregates {
                let name = if aggregates.len() == 1 { title.clone() } else { format!("{title}_{}", aggregate.name) };
                let cell = restricted(&aggregate.expr, &matches)?;
                items.push(Item::aliased(name, if null_when_absent { if_any_row(cell, &matches)? } else { cell }));
            }
        }
        let output = |item: &Item| {
            let expr = groups.rewrite(&item.expr, Some(&item.name))?;
            let kept = expr.column().filter(|_| item.aliases.is_empty()).cloned();
            Ok((kept.unwrap_or_else(|| Attribute::of(&item.name, &expr)), expr))
        };
        let outputs = items.iter().map(output).collect::<Result<_>>()?;
        Ok(groups.plan(span).project(outputs, span))
    }
}

/// `expr` with each aggregate in it limited to the rows that meet `condition`.
fn restricted(expr: &Expr, condition: &Expr) -> Result<Expr> {
    let Some(call) = expr.call().filter(|_| expr.is_aggregate()) else {
        return expr.map_children(|child| restricted(child, condition));
    };
    let filter = Some(call.filter.iter().fold(condition.clone(), |both, own| both.and(own.clone())));
    Ok(Expr::new(ExprKind::Call(Call { filter, ..call.clone() }), expr.ty.clone(), expr.nullable, &expr.span))
}

/// NULL for a group in which no row meets `condition`, and else `cell`.
fn if_any_row(cell: Expr, condition: &Expr) -> Result<Expr> {
    if cell.is_aggregate() && cell.nullable {
        return Ok(cell);
    }
    let span = cell.span.clone();
    let number = |number| Expr::literal(Value::Int(number), Type::BigInt, &span);
    let count =
        Expr::new(ExprKind::Call(Call::new(AggregateFunction::Count, vec![number(1)])), Type::BigInt, false, &span);
    let present = Expr::condition(Operator::Greater, vec![restricted(&count, condition)?, number(0)]);
    let ty = cell.ty.clone();
    Ok(Expr::new(ExprKind::Case { branches: vec![(present, cell)], otherwise: None }, ty, true, &span))
}
