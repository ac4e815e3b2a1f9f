//! `df.na`: `fillna`, `dropna` and `replace`. The first two take NaN for missing, as they do NULL.

use itertools::Itertools;

use super::column::{Column, cast, combined};
use super::frame::{each_column, subset};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::language::pyspark::exception::value_error;
use crate::language::pyspark::{Arg, Args, Machine, Object};
use crate::plan::Plan;
use crate::plan::syntax::{Term, TermKind};
use crate::value::{Type, Value};

impl Machine<'_> {
    pub(crate) fn repair(&self, plan: &Plan, args: &Args) -> Result<Plan> {
        match args.name.as_str() {
            "fill" | "fillna" => self.select(plan, filled(plan, args)?, &args.span),
            "drop" | "dropna" => self.analyzer().filter(plan, &complete(plan, args)?, &args.span),
            _ => self.select(plan, replaced(plan, args)?, &args.span),
        }
    }
}

/// [`subset`], for a method that looks each name up. Without names, it may look up `all` columns by theirs.
fn unambiguous(plan: &Plan, names: Option<Arg>, all: bool) -> Result<Vec<usize>> {
    let (is_by_name, places) = (all || names.is_some(), subset(plan, names)?);
    let columns = places.iter().map(|at| &plan.columns[*at]).unique_by(|column| column.id);
    match columns.duplicates_by(|column| column.name.to_lowercase()).next().filter(|_| is_by_name) {
        Some(twice) => Err(Diagnostic::new(format!("`{}` could be more than one column", twice.name))
            .help("rename or drop one of them first, or give a subset without it")
            .kind(ErrorKind::AmbiguousColumn)),
        None => Ok(places),
    }
}

/// Whether a column of this type is one that `value` is meant for.
fn suits(value: &Arg, ty: &Type) -> Result<bool> {
    match value.object {
        Object::Bool(_) => Ok(*ty == Type::Boolean),
        Object::Int(_) | Object::Float(_) => Ok(ty.is_numeric()),
        Object::Str(_) => Ok(*ty == Type::String),
        _ => Err(value.wrong("a number, a string or a bool").help("for anything else, use F.coalesce or F.when")),
    }
}

/// The column at `at`, with NULL for NaN.
fn without_nan(plan: &Plan, at: usize, span: &Span) -> Term {
    let (column, ty) = (Column::at(plan, at, span), &plan.columns[at].ty);
    if !ty.is_floating() {
        return column;
    }
    let branch = (Term::call("isnan", vec![column.clone()], span), Term::literal(Value::Null, ty.clone(), span));
    Term::new(TermKind::Case { branches: vec![branch], otherwise: Some(column) }, span)
}

fn filled(plan: &Plan, args: &Args) -> Result<Vec<Term>> {
    let ([value], [names]) = args.bind(["value"], ["subset"])?;
    let mut fills = Vec::new();
    if matches!(value.object, Object::Dict(_)) {
        for (name, value) in value.pairs()? {
            suits(&value, &Type::Void)?;
            fills.extend(unambiguous(plan, Some(name), false)?.into_iter().map(|at| (at, value.clone())));
        }
    } else {
        for at in unambiguous(plan, names, false)? {
            fills.extend(suits(&value, &plan.columns[at].ty)?.then(|| (at, value.clone())));
        }
    }
    let mut items = each_column(plan, &args.span);
    for (at, value) in fills {
        let choices = vec![without_nan(plan, at, &args.span), cast(value.column_or_literal()?, &plan.columns[at].ty)];
        items[at] = Term::call("coalesce", choices, &args.span).alias(&plan.columns[at].name);
    }
    Ok(items)
}

/// The condition on the rows that `dropna` keeps.
fn complete(plan: &Plan, args: &Args) -> Result<Term> {
    let ([], [how, least, names]) = args.bind([], ["how", "thresh", "subset"])?;
    let span = &args.span;
    let present = unambiguous(plan, names, true)?
        .into_iter()
        .map(|at| Term::call("isnotnull", vec![without_nan(plan, at, span)], span));
    let how = how.map_or(Ok("any".to_owned()), |how| how.object.str())?;
    match (how.as_str(), least) {
        ("any" | "all", Some(least)) => {
            let add = |sum, one| Term::call("+", vec![sum, cast(one, &Type::Int)], span);
            let count = present.fold(Term::integer(0, span), add);
            Ok(Term::call(">=", vec![count, Term::integer(least.int()?, span)], span))
        }
        ("any", None) => Ok(combined("and", present.collect(), span)),
        ("all", None) => Ok(combined("or", present.collect(), span)),
        _ => Err(value_error(format!("`how` must be \"any\" or \"all\", not {how}"))
            .help("to name columns, write dropna(subset=[...])")),
    }
}

fn replaced(plan: &Plan, args: &Args) -> Result<Vec<Term>> {
    let mut slots = args.slots(&["to_replace", "value", "subset"])?.into_iter();
    let (old, new, names) = (slots.next().flatten(), slots.next().flatten(), slots.next().flatten());
    let pairs = match (old.ok_or_else(|| args.missing("to_replace"))?, new) {
        (old, _) if matches!(old.object, Object::Dict(_)) => old.pairs()?,
        (old, Some(new)) if new.is_collection() => {
            if old.one_or_many()?.len() != new.items()?.len() {
                return Err(value_error("the two lists differ in length").help("give a new value for each old one"));
            }
            old.one_or_many()?.into_iter().zip(new.items()?).collect()
        }
        (old, Some(new)) => old.one_or_many()?.into_iter().map(|old| (old, new.clone())).collect(),
        (_, None) => return Err(args.missing("value")),
    };
    let values = || pairs.iter().flat_map(|(old, new)| [old, new]).filter(|value| !value.object.is_none());
    let all_suit = |ty: &Type| values().try_fold(true, |all, value| suits(value, ty).map(|suits| suits && all));
    if !all_suit(&Type::Boolean)? && !all_suit(&Type::Double)? && !all_suit(&Type::String)? {
        return Err(value_error("the old and new values must be all numbers, all strings or all bools")
            .help("replace one kind at a time")
            .kind(ErrorKind::MixedReplacements));
    }
    let (span, mut items) = (&args.span, each_column(plan, &args.span));
    for at in unambiguous(plan, names.filter(|names| !names.object.is_none()), false)? {
        let (column, ty) = (Column::at(plan, at, span), &plan.columns[at].ty);
        if pairs.is_empty() || !all_suit(ty)? {
            continue;
        }
        let branch = |(old, new): &(Arg, Arg)| {
            let is_old = Term::call("=", vec![column.clone(), old.column_or_literal()?], span);
            Ok((is_old, cast(new.column_or_literal()?, ty)))
        };
        let branches = pairs.iter().map(branch).collect::<Result<_>>()?;
        items[at] = Term::new(TermKind::Case { branches, otherwise: Some(column) }, span).alias(&plan.columns[at].name);
    }
    Ok(items)
}
