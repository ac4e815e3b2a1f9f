//! A function call: its catalog entry, its arguments and their casts, and its type.

use super::{Analyzer, Scope};
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Language, Result, Span, plural};
use crate::plan::catalog::{
    self, Accepts, AggregateFunction, ArrayFunction, Entry, Function, Generator, Nulls, Presence, Typing,
    WindowFunction,
};
use crate::plan::syntax::{CallTerm, Term, TermKind};
use crate::plan::{Attribute, Call, Expr, ExprKind, Op, Plan};
use crate::value::{OnFault, Type, Value};

impl Analyzer<'_> {
    /// A call without OVER.
    pub(super) fn plain_call(&mut self, term: &CallTerm, scope: &Scope, span: &Span) -> Result<Expr> {
        let aggregates = self.entry(term).is_some_and(|(entry, _)| matches!(entry.function, Function::Aggregate(_)));
        let outside = self.in_aggregate;
        self.in_aggregate |= aggregates;
        let expr = self.call(term, scope, aggregates && scope.is_grouped, span);
        self.in_aggregate = outside;
        let expr = expr?;
        match expr.call() {
            Some(call) if matches!(call.function(), Function::Window(_)) => Err(needs_over(call, scope, span)),
            Some(call) if self.dialect.rules().standard && matches!(call.name, "first_value" | "last_value") => {
                Err(needs_over(call, scope, span))
            }
            Some(call) if call.function() == Generator::TimeWindow.into() => {
                super::generator::time_window_column(&expr, scope)
            }
            Some(call) if aggregates => {
                refuse_nesting(call).and(self.check_outer_aggregate(&expr))?;
                // MySQL finds the extreme of an ENUM by its text, and then makes an ENUM of it again.
                let labels = call.args.first().map(|arg| &arg.written().ty).filter(|ty| matches!(ty, Type::Enum(_)));
                let labels = labels.filter(|_| matches!(call.name, "min" | "max"));
                Ok(labels.map_or(expr.clone(), |ty| self.dialect.cast(expr.clone(), ty)))
            }
            _ => Ok(expr),
        }
    }

    fn entry(&self, term: &CallTerm) -> Option<(&'static Entry, &'static str)> {
        if term.is_internal { crate::plan::dialect::spark::find(&term.name) } else { self.dialect.function(&term.name) }
    }

    /// The arguments of a window function, or of an aggregate of groups, are `stored` before it reads them.
    pub(super) fn call(&mut self, term: &CallTerm, scope: &Scope, stored: bool, span: &Span) -> Result<Expr> {
        // A Python `Column` names Spark's own function, even if the program has registered one of that name.
        let registered = || {
            self.environment
                .user_function(&term.name)
                .filter(|_| span.language == Language::Sql && span.dialect.is_spark())
        };
        let user_function = term.user_function.clone().or_else(registered);
        let (entry, name) = match user_function {
            Some(_) => (&catalog::USER_FUNCTION, catalog::USER_FUNCTION.names[0]),
            None => self.entry(term).ok_or_else(|| self.dialect.unknown_function(&term.name))?,
        };
        check_modifiers(term, entry.function, name)?;
        let mut args = self.arguments(term, entry.function, scope)?;
        if self.dialect.name() == DialectName::MySql {
            self.read_times(entry.function, &mut args, scope, span);
        }
        let call = Call {
            name,
            args: if stored { args.into_iter().map(|arg| self.stored(arg)).collect() } else { args },
            casting: self.dialect.casting(),
            distinct: term.distinct,
            ignore_nulls: term.ignore_nulls,
            filter: term.filter.as_ref().map(|filter| self.condition(filter, scope, "FILTER")).transpose()?,
            within_group: self.sort_keys(&term.within_group, scope)?,
            written_names: Vec::new(),
            user_function,
            entry,
            on_fault: self.dialect.on_fault(),
        };
        self.typed(call, span)
    }

    fn arguments(&mut self, call: &CallTerm, function: Function, scope: &Scope) -> Result<Vec<Expr>> {
        use WindowFunction::{DenseRank, PercentRank, Rank};
        let (mut args, is_strict) = (Vec::new(), self.dialect.rules().standard && !call.is_internal);
        for term in &call.args {
            match (&*term.kind, function) {
                // Spark accepts rank(x), and ranks by the window's order all the same.
                (_, Function::Window(Rank | DenseRank | PercentRank)) if !is_strict => drop(self.term(term, scope)?),
                (
                    TermKind::Star { qualifier: None, .. } | TermKind::AllOf(_),
                    Function::Aggregate(AggregateFunction::Count),
                ) if !call.distinct => {
                    args.push(Expr::literal(Value::Int(1), Type::Int, &term.span));
                }
                (TermKind::Star { qualifier: Some(_), .. }, _)
                    if is_strict && self.dialect.name() == DialectName::Postgres =>
                {
                    return Err(Diagnostic::unsupported("a whole row as an argument").help("name one of its columns"));
                }
                (TermKind::Star { .. }, _) if is_strict => {
                    let error = Diagnostic::new(format!("`{}` cannot take `*` here", call.name));
                    return Err(error.help("name a column; only count(*) takes a star"));
                }
                (TermKind::Star { qualifier: Some(table), .. }, Function::Aggregate(AggregateFunction::Count))
                    if call.args.len() == 1 && scope.has_table(table) =>
                {
                    return Err(Diagnostic::new(format!("Spark does not take count({table}.*)"))
                        .help(format!(
                            "write count(*) for all rows, or count({table}.column) for those in which it is not NULL"
                        ))
                        .kind(ErrorKind::CountOfTableStar));
                }
                (TermKind::Lambda(..), Function::Array(ArrayFunction::ArraySort)) => {
                    return Err(Diagnostic::unsupported("a comparator in array_sort")
                        .help("sort structs whose first field is the key"));
                }
                (TermKind::Star { .. } | TermKind::AllOf(_), _) => args.extend(self.star(term, scope)?),
                (TermKind::Lambda(names, body), Function::Lambda(function)) => {
                    args.push(self.lambda(names, body, function.parameter_types(&args), scope, &term.span)?);
                }
                _ => args.push(self.term(term, scope)?),
            }
        }
        Ok(args)
    }

    /// Fills in defaults, casts each argument as its parameter asks, and applies the entry's typing rule.
    pub(super) fn typed(&self, mut call: Call, span: &Span) -> Result<Expr> {
        let nests = self.dialect.rules().standard && !matches!(call.function(), Function::Aggregate(_));
        call.args.iter().filter(|arg| arg.is_generator() && !nests).try_for_each(super::generator::refuse_generator)?;
        let entry = call.entry;
        (call.on_fault, call.casting) = (self.dialect.on_fault(), self.dialect.casting());
        entry.check_form(call.name, call.args.len(), self.dialect.rules().standard)?;
        if !entry.takes(call.args.len()) {
            return Err(Diagnostic::new(format!(
                "`{}` cannot take {}",
                call.name,
                plural(call.args.len(), "argument")
            ))
            .help(format!("write {}", entry.usage(call.name)))
            .kind(ErrorKind::WrongArgumentCount));
        }
        for param in entry.params.iter().skip(call.args.len()) {
            let (value, ty) = match param.presence {
                Presence::OrInt(number) => (number.into(), Type::Int),
                Presence::OrText(text) => (text.into(), Type::String),
                Presence::OrTrue => (true.into(), Type::Boolean),
                Presence::OrNull => (Value::Null, Type::Void),
                _ => break,
            };
            call.args.push(Expr::literal(value, ty, &Span::default()));
        }
        let mut typing = Typing { call: &mut call, dialect: self.dialect };
        for (at, param) in (0..typing.call.args.len()).filter_map(|at| Some((at, entry.param(at)?))) {
            let is_lambda = matches!(*typing.call.args[at].kind, ExprKind::Lambda(..));
            if param.accepts == Accepts::Lambda && !is_lambda {
                return Err(Diagnostic::unsupported("a plain value in place of a lambda")
                    .at(&typing.call.args[at].span)
                    .help("write a lambda, as in x -> x + 1"));
            }
            let target = self
                .dialect
                .argument_type(param.accepts, &typing.ty(at))
                .filter(|_| is_lambda == (param.accepts == Accepts::Lambda));
            let target = target.ok_or_else(|| typing.mismatch(at, param.accepts.describe()))?;
            typing.cast(at, &target);
            if param.constant {
                typing.rewrite(at, self.folded(&typing.call.args[at])?);
            }
        }
        catalog::check_map_arguments(typing.call)?;
        let ty = (entry.typing)(&mut typing)?;
        let nullable = match entry.nulls {
            Nulls::Strict | Nulls::IfAny => call.args.iter().any(|arg| arg.nullable),
            Nulls::Checked => call.on_fault == OnFault::Lenient || call.args.iter().any(|arg| arg.nullable),
            Nulls::IfFirst => call.args.first().is_some_and(|arg| arg.nullable),
            Nulls::IfAll => call.args.iter().all(|arg| arg.nullable),
            Nulls::Fallible | Nulls::Handled => true,
            Nulls::Never => false,
        };
        Ok(Expr::new(ExprKind::Call(call), ty, nullable, span))
    }

    /// The columns that `*` stands for.
    pub(super) fn star(&mut self, term: &Term, scope: &Scope) -> Result<Vec<Expr>> {
        if let TermKind::AllOf(frame) = &*term.kind {
            let scope = scope.taking_the_left(&term.span);
            return frame
                .columns
                .iter()
                .map(|column| scope.column_of(frame, column.id, &column.name, &term.span))
                .collect();
        }
        let TermKind::Star { qualifier, except } = &*term.kind else { return Ok(vec![self.term(term, scope)?]) };
        let span = &term.span;
        let (visible, merged) =
            scope.plan.as_ref().map_or((&[][..], &[][..]), |plan| (&plan.columns, &plan.merged_keys));
        let mut columns: Vec<Expr> = match qualifier {
            None => visible.iter().map(|column| column.expr(span)).collect(),
            Some(table) => {
                let all = merged.iter().filter(|key| !visible.contains(key)).chain(visible);
                let own = all.filter(|column| {
                    column.qualifier.as_ref().is_some_and(|own| self.dialect.rules().same_name(own, table))
                });
                let mut own: Vec<&Attribute> = own.collect();
                // USING has moved its keys to the front, which only Spark shows here.
                if let Some(plan) = scope.plan.as_ref().filter(|_| self.dialect.rules().standard && !merged.is_empty())
                {
                    own.sort_by_cached_key(|column| place_in_table(plan, column));
                }
                own.into_iter().map(|column| column.expr(span)).collect()
            }
        };
        if self.dialect.rules().standard {
            columns.retain(|expr| expr.column().is_none_or(|column| column.name != crate::plan::change::ROW_ID));
            if visible.is_empty() {
                return Err(Diagnostic::new("`*` needs a table").at(span).help("name one with FROM"));
            }
        }
        if let (Some(name), []) = (qualifier, &columns[..]) {
            let parent = self.name(std::slice::from_ref(name), scope, span)?.map(|(parent, _)| parent);
            let Some((Type::Struct(fields), parent)) = parent.map(|parent| (parent.ty.clone(), parent)) else {
                let tables =
                    itertools::Itertools::unique(visible.iter().filter_map(|column| column.qualifier.as_deref()));
                let error = Diagnostic::new(format!("there is no table `{name}` in this query")).at(span);
                return Err(error.suggest(name, "tables here", tables).kind(ErrorKind::StarOfUnknownTable));
            };
            columns = fields
                .iter()
                .map(|field| super::term::field(parent.clone(), &field.name, span))
                .collect::<Result<_>>()?;
        }
        for unwanted in except {
            let unwanted = self.term(unwanted, scope)?;
            if qualifier.is_none()
                && visible.iter().any(|column| unwanted.column() == Some(column))
                && !columns.contains(&unwanted)
            {
                return Err(Diagnostic::new(format!("EXCEPT names `{}` twice", unwanted.span.text()))
                    .at(&unwanted.span)
                    .help("remove one")
                    .kind(ErrorKind::ExceptedTwice));
            }
            columns.retain(|column| *column != unwanted);
        }
        Ok(columns)
    }
}

/// Refuses DISTINCT, FILTER, IGNORE NULLS and WITHIN GROUP on a function that does not take them.
fn check_modifiers(call: &CallTerm, function: Function, name: &str) -> Result<()> {
    use AggregateFunction::*;
    use WindowFunction::*;
    let aggregate = if let Function::Aggregate(aggregate) = function { Some(aggregate) } else { None };
    let picks_a_row =
        matches!(function, Function::Window(Lag | Lead | NthValue) | Function::Aggregate(First | Last | AnyValue));
    if call.ignore_nulls == Some(false) && matches!(aggregate, Some(CollectList | CollectSet)) {
        return Err(Diagnostic::unsupported(format!("RESPECT NULLS on `{name}`")));
    }
    let (modifier, help) =
        if call.ignore_nulls.is_some() && !picks_a_row && !matches!(aggregate, Some(CollectList | CollectSet)) {
            ("IGNORE NULLS", "remove it: aggregates skip NULLs anyway. It is for lag, lead, first, last and nth_value")
        } else if call.distinct
            && aggregate.is_none_or(|aggregate| matches!(aggregate, PercentileCont | PercentileLinear | PercentileDisc))
        {
            ("DISTINCT", "remove it: it is for aggregates such as count and sum")
        } else if call.filter.is_some() && aggregate.is_none() {
            ("FILTER", "remove it: it is for aggregates such as count and sum")
        } else if !call.within_group.is_empty() && !aggregate.is_some_and(AggregateFunction::takes_within_group) {
            ("WITHIN GROUP", "put the order in the window, or sort the result with sort_array")
        } else {
            return Ok(());
        };
    let of_order = modifier == "DISTINCT" && aggregate.is_some();
    let kind = if of_order { ErrorKind::BadWithinGroup } else { ErrorKind::MisplacedClause };
    Err(Diagnostic::new(format!("`{name}` does not take {modifier}")).help(help).kind(kind))
}

fn refuse_nesting(call: &Call) -> Result<()> {
    let Some(inner) = call.exprs().find_map(|arg| arg.find(|part| part.is_aggregate() || part.is_window())) else {
        return Ok(());
    };
    let kind = if inner.is_window() { "a window function" } else { "another aggregate" };
    let help = inner.span.language.pick(
        "compute the inner one in a subquery or CTE, and aggregate its column",
        "add the inner one as a column first, and aggregate that column",
    );
    let error =
        Diagnostic::new(format!("the aggregate `{}` cannot contain {kind}", call.name)).at(&inner.span).help(help);
    let in_argument = call.args.iter().any(|arg| arg.find(Expr::is_aggregate).is_some());
    Err(if in_argument && !inner.is_window() { error.kind(ErrorKind::NestedAggregate) } else { error })
}

fn needs_over(call: &Call, scope: &Scope, span: &Span) -> Diagnostic {
    let (text, key) = (span.one_line(), super::window::example_key(scope));
    let mended =
        span.language.pick(format!("{text} OVER (ORDER BY {key})"), format!("{text}.over(Window.orderBy(\"{key}\"))"));
    Diagnostic::new(format!("`{}` needs a window", call.name))
        .label("nothing says in which order the rows stand")
        .help(format!("give it one, as in {mended}"))
        .kind(ErrorKind::MissingOver)
}

/// Where `column` stands in the table of a FROM clause that it comes from.
fn place_in_table(plan: &Plan, column: &Attribute) -> Option<usize> {
    match plan.op {
        Op::Alias => plan.columns.iter().position(|own| own == column),
        _ => plan.inputs.iter().find_map(|input| place_in_table(input, column)),
    }
}
