//! `GroupedData`: `agg`, its short forms, and `pivot`. Also its inverse, `unpivot`.

use std::sync::Arc;

use super::column::{self, Column};
use super::frame::terms;
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::language::pyspark::{Arg, Args, Machine, Object, limits};
use crate::plan::syntax::{GroupBy, Select, Term, TermKind, Unpivot};
use crate::plan::{Plan, SortKey};

#[derive(Clone)]
pub(crate) struct Grouped {
    input: Plan,
    keys: Vec<Term>,
    /// The grouping sets of `rollup` and `cube`.
    sets: Vec<Vec<usize>>,
    /// The column to pivot on, and the values that become columns.
    pivot: Option<(Term, Vec<Term>)>,
    span: Span,
}

impl Grouped {
    /// One group of all rows.
    pub(crate) fn whole(plan: &Plan, span: &Span) -> Self {
        Self { input: plan.clone(), keys: Vec::new(), sets: Vec::new(), pivot: None, span: span.clone() }
    }

    pub(crate) fn by(plan: &Plan, args: &Args) -> Result<Object> {
        let key = |key: &Arg| match key.object {
            Object::Int(ordinal) if (1..=plan.columns.len() as i128).contains(&ordinal) => {
                Ok(Column::at(plan, ordinal as usize - 1, &key.span))
            }
            _ => key.column_or_name(),
        };
        let keys: Vec<Term> = args.spread()?.iter().map(key).collect::<Result<_>>()?;
        let sets = match args.name.as_str() {
            "rollup" => GroupBy::rollup(keys.len()),
            "cube" => GroupBy::cube(keys.len()),
            _ => Vec::new(),
        };
        Ok(Object::Grouped(Arc::new(Self { keys, sets, ..Self::whole(plan, &args.span) })))
    }
}

impl Machine<'_> {
    pub(crate) fn grouped_method(&mut self, groups: &Grouped, args: &Args) -> Result<Object> {
        let span = &args.span;
        let aggregates = match args.name.as_str() {
            "pivot" if groups.sets.is_empty() => return self.pivot(groups, args),
            "agg" => match args.all()? {
                [] => return Err(args.missing("exprs")),
                [only] if matches!(only.object, Object::Dict(_)) => by_column(only)?,
                all => all.iter().map(Arg::column).collect::<Result<_>>()?,
            },
            "count" => args.none().map(|()| vec![Term::call("count", vec![Term::star(span)], span).alias("count")])?,
            name @ ("sum" | "avg" | "mean" | "min" | "max") => {
                let call = |column| Term::call(if name == "mean" { "avg" } else { name }, vec![column], span);
                self.numeric_columns(&groups.input, args.all()?, span)?.into_iter().map(call).collect()
            }
            _ => return Err(args.unsupported("GroupedData")),
        };
        let Grouped { input, keys, pivot, .. } = groups;
        let plan = match pivot {
            Some((column, values)) => {
                if let Some(star) = aggregates.iter().find_map(star).filter(|_| args.name == "agg") {
                    return Err(Diagnostic::new("after `pivot`, Spark takes no `*` in `agg`")
                        .at(&star.span)
                        .help("write .count() in place of .agg(...), or F.count(F.lit(1))"));
                }
                limits::COLUMNS.check(values.len() * aggregates.len())?;
                self.analyzer().pivot(input, Some(keys), column, values, &aggregates, &groups.span.to(span))?
            }
            None => {
                let (sets, written) = (groups.sets.clone(), groups.span.clone());
                let group_by = Some(GroupBy { keys: keys.clone(), sets, span: written, all: false });
                let select = Select { items: [keys.clone(), aggregates].concat(), group_by, ..Select::default() };
                self.analyzer().select(input, &select, span)?
            }
        };
        Ok(Object::Frame(plan))
    }

    /// The named columns, which must be numeric, or else all that are.
    fn numeric_columns(&self, plan: &Plan, names: &[Arg], span: &Span) -> Result<Vec<Term>> {
        if names.is_empty() {
            let numeric = (0..plan.columns.len()).filter(|at| plan.columns[*at].ty.is_numeric());
            return Ok(numeric.map(|at| Column::at(plan, at, span)).collect());
        }
        for name in names {
            let text = name.text().map_err(|error| error.help("for a Column, write agg(F.sum(column))"))?;
            if !self.analyzer().expr(plan, &name.column_or_name()?)?.ty.is_numeric() {
                return Err(Diagnostic::new(format!("`{text}` is not a numeric column"))
                    .at(&name.span)
                    .help(format!("this short form takes numbers only: write agg(F.max(\"{text}\")) or the like")));
            }
        }
        terms(names)
    }

    /// Without a list of values, Spark runs a query for them.
    fn pivot(&mut self, groups: &Grouped, args: &Args) -> Result<Object> {
        let ([name], [values]) = args.bind(["pivot_col"], ["values"])?;
        let (column, span) = (name.column_or_name()?, &args.span);
        let values = match values {
            Some(values) => values.items()?.iter().map(Arg::column_or_literal).collect::<Result<_>>()?,
            None => {
                let select = Select { distinct: true, items: vec![column.clone().alias("value")], ..Select::default() };
                let distinct = self.analyzer().select(&groups.input, &select, span)?;
                let key = SortKey::ascending(Column::at(&distinct, 0, span), span);
                let sorted = self.analyzer().sort(&distinct, &[key], span)?;
                let found = self.collect(&sorted)?.column(0);
                limits::COLUMNS.check(found.len())?;
                found.values().map(|value| Term::literal(value, found.ty.clone(), span)).collect()
            }
        };
        Ok(Object::Grouped(Arc::new(Grouped { pivot: Some((column, values)), ..groups.clone() })))
    }

    /// A row for each of several columns.
    pub(super) fn unpivot(&self, plan: &Plan, args: &Args) -> Result<Plan> {
        let ([ids, values, name, value], []) =
            args.bind(["ids", "values", "variableColumnName", "valueColumnName"], [])?;
        let unpivot = Unpivot {
            ids: Some(terms(&ids.one_or_many()?)?),
            values: if values.object.is_none() { Vec::new() } else { terms(&values.one_or_many()?)? },
            name: name.text()?.to_owned(),
            value: value.text()?.to_owned(),
            keeps_nulls: true,
        };
        self.analyzer().unpivot(plan, &unpivot, &args.span)
    }
}

/// `agg({"amount": "sum"})`. The dict becomes a Java map, whose order is that of its hash buckets.
fn by_column(dict: &Arg) -> Result<Vec<Term>> {
    let mut calls = Vec::new();
    for (name, function) in dict.pairs()? {
        let called = match function.text()?.to_lowercase().as_str() {
            "mean" | "average" => "avg".to_owned(),
            "std" => "stddev".to_owned(),
            "size" => "count".to_owned(),
            other => other.to_owned(),
        };
        let call = Term::call(&called, vec![column::named(name.text()?, &name.span)?], &name.span.to(&function.span));
        calls.push((super::java_map::bucket(super::java_map::text_hash(name.text()?), 16), call));
    }
    if calls.len() > 4 {
        return Err(Diagnostic::unsupported("a dict of more than four aggregates")
            .help("Spark shuffles their order: write agg(F.sum(\"a\"), F.avg(\"b\"), ...)"));
    }
    calls.sort_by_key(|(bucket, _)| *bucket);
    Ok(calls.into_iter().map(|(_, call)| call).collect())
}

/// A `*` that was not written in SQL, where `count(*)` is read as `count(1)`.
fn star(term: &Term) -> Option<&Term> {
    let is_star = matches!(*term.kind, TermKind::Star { .. }) && term.span.language == Language::PySpark;
    if is_star { Some(term) } else { term.kind.children().into_iter().find_map(star) }
}
