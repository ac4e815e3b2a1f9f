//! The DataFrame methods that give another DataFrame, and the ways to name one of its columns.

use super::Grouped;
use super::column::{self, Column};
use crate::diagnostic::exception::ExceptionKind::IndexError;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span};
use crate::language::pyspark::exception::raise;
use crate::language::pyspark::object::{Facet, Object};
use crate::language::pyspark::stdlib::subscript;
use crate::language::pyspark::{Arg, Args, Machine, names};
use crate::language::sql;
use crate::plan::analysis::{Identities, renamed};
use crate::plan::catalog::refuse_map;
use crate::plan::syntax::{JoinOn, Query, QueryKind, Select, Term, TermKind};
use crate::plan::{Attribute, Expr, Hint, JoinKind, Op, Plan, Repartition, SetKind, SortKey, SubqueryKind, same_name};
use crate::value::Type;

impl Machine<'_> {
    /// `df.columns` and its kin, or else `df.amount`. A method hides a column of its name.
    pub(crate) fn frame_property(&mut self, plan: &Plan, name: &str, span: &Span) -> Result<Option<Object>> {
        let columns = plan.columns.iter();
        Ok(Some(match name {
            "columns" => Object::list(columns.map(|column| Object::text(&column.name))),
            "dtypes" => {
                Object::list(columns.map(|c| Object::tuple([c.name.clone(), c.ty.to_string()].map(Object::text))))
            }
            "schema" => Type::Struct(plan.fields().into()).into(),
            "na" => Object::Facet(Facet::Na, plan.clone()),
            "stat" => Object::Facet(Facet::Stat, plan.clone()),
            "write" => Object::Facet(Facet::Writer("error"), plan.clone()),
            "rdd" => Object::Rdd(self.rows(plan)?.into()),
            "sparkSession" => Object::native("spark"),
            "isStreaming" => Object::Bool(false),
            "writeStream" | "storageLevel" | "plot" | "executionInfo" | "is_cached" => {
                return Err(Diagnostic::unsupported(format!("`DataFrame.{name}`")));
            }
            _ if names::has("DataFrame", name) || !columns.clone().any(|column| column.name == name) => {
                return Ok(None);
            }
            _ => self.resolve(plan, Term::new(TermKind::Name(vec![name.to_owned()]), span))?.into(),
        }))
    }

    /// `df["amount"]`, `df[0]`, `df[condition]` or `df[["a", "b"]]`.
    pub(crate) fn frame_item(&mut self, plan: &Plan, key: &Arg, span: &Span) -> Result<Object> {
        match &key.object {
            Object::Str(name) if name.value == "*" => Ok(Term::new(TermKind::AllOf(plan.clone()), span).into()),
            Object::Str(name) => self.resolve(plan, column::named(&name.value, span)?).map(Object::from),
            Object::Int(_) => {
                Ok(Column::at(plan, subscript::position(key, plan.columns.len(), "column")?, span).into())
            }
            Object::Column(_) => self.analyzer().filter(plan, &key.column()?, span).map(Object::Frame),
            _ if key.is_collection() => self.select(plan, terms(&key.items()?)?, span).map(Object::Frame),
            _ => Err(key.wrong("a column's name, a condition or a list")),
        }
    }

    /// Ties a name to the column of `plan` that it means now.
    fn resolve(&self, plan: &Plan, name: Term) -> Result<Term> {
        if matches!(*name.kind, TermKind::Star { .. }) {
            return Ok(name);
        }
        let Some(Attribute { id, name: own, .. }) = self.analyzer().expr(plan, &name)?.column().cloned() else {
            return Ok(name);
        };
        Ok(Term::new(TermKind::ColumnOf { frame: plan.clone(), id, name: own }, &name.span))
    }

    pub(crate) fn frame_method(&mut self, plan: &Plan, mut args: Args) -> Result<Object> {
        let span = &args.span.clone();
        let set = |kind, all| self.analyzer().set(plan, args.one("other")?.plan()?, kind, all, span);
        let derived = match args.name.clone().as_str() {
            "select" => self.select(plan, terms(&args.spread()?)?, span)?,
            "selectExpr" => {
                let items = args.spread()?.iter().map(|text| sql::parse_term(&text.sql()?)).collect::<Result<_>>()?;
                self.select(plan, items, span)?
            }
            "withColumn" => self.with_columns(plan, &[args.two("colName", "col")?.into()], span)?,
            "withColumns" => self.with_columns(plan, &args.one("colsMap")?.pairs()?, span)?,
            "withColumnRenamed" => rename(plan, &[args.two("existing", "new")?.into()], span)?,
            "withColumnsRenamed" => rename(plan, &args.one("colsMap")?.pairs()?, span)?,
            "toDF" => {
                let made = renamed(plan, &args.all()?.iter().map(name).collect::<Result<Vec<_>>>()?, span)?;
                self.or_given(made, &args.whole)?
            }
            "drop" => self.drop(plan, args.all()?, span)?,
            "filter" | "where" => {
                let condition = args.one("condition")?;
                let term = match condition.object {
                    Object::Str(_) => sql::parse_term(&condition.sql()?)?,
                    _ => condition.column().map_err(column::unexpected_type)?,
                };
                self.analyzer().filter(plan, &term, span)?
            }
            "orderBy" | "sort" => self.analyzer().sort(plan, &sort_keys(plan, &mut args)?, span)?,
            "limit" => {
                plan.then(Op::Limit { offset: 0, count: Some(args.one("num")?.size()?), with_ties: false }, span)
            }
            "offset" => plan.then(Op::Limit { offset: args.one("num")?.size()?, count: None, with_ties: false }, span),
            "distinct" => args.none().and_then(|()| distinct(plan, None, span))?,
            "dropDuplicates" | "drop_duplicates" => distinct(plan, args.optional("subset")?, span)?,
            "alias" => plan.alias(args.one("alias")?.text()?, span),
            "join" => self.join(plan, &args)?,
            "crossJoin" => {
                self.analyzer().join(plan, args.one("other")?.plan()?, JoinKind::Cross, &JoinOn::Nothing, span)?
            }
            "union" | "unionAll" => set(SetKind::Union, true)?,
            "intersect" => set(SetKind::Intersect, false)?,
            "intersectAll" => set(SetKind::Intersect, true)?,
            "subtract" => set(SetKind::Except, false)?,
            "exceptAll" => set(SetKind::Except, true)?,
            "unionByName" => self.union_by_name(plan, &args)?,
            "fillna" | "dropna" | "replace" => self.repair(plan, &args)?,
            "unpivot" | "melt" => self.unpivot(plan, &args)?,
            "describe" | "summary" => self.summary(plan, &args)?,
            "groupBy" | "groupby" | "rollup" | "cube" => return Grouped::by(plan, &args),
            "agg" => return self.grouped_method(&Grouped::whole(plan, span), &args),
            "transform" if !args.positional.is_empty() => {
                let function = std::mem::replace(&mut args.positional[0], Arg::new(Object::Frame(plan.clone()), span));
                let result = function.part(self.call(&function.object, args)?);
                result.plan().map_err(|error| error.help("the function must return a DataFrame"))?.clone()
            }
            "scalar" => return Ok(subquery(plan, SubqueryKind::Scalar, Vec::new(), &args.whole).into()),
            "exists" => return Ok(subquery(plan, SubqueryKind::Exists, Vec::new(), &args.whole).into()),
            // These change where Spark keeps the rows, and not the rows.
            method @ ("cache" | "persist" | "unpersist") => {
                self.host.cache(plan, method != "unpersist");
                plan.clone()
            }
            "checkpoint" | "localCheckpoint" => plan.hinted(Hint::Other("a checkpoint")),
            "hint" => plan.hinted(match args.positional.first().and_then(|name| name.object.as_text()) {
                Some(name) if same_name(name, "broadcast") => Hint::Broadcast,
                _ => Hint::Other("a hint other than broadcast"),
            }),
            "coalesce" => plan.hinted(Hint::Coalesce(args.one("numPartitions")?.size()?)),
            method @ ("repartition" | "repartitionByRange") => {
                let mut repartition = Repartition { by_range: method != "repartition", ..Default::default() };
                for arg in &args.positional {
                    if let Ok(tasks) = arg.int() {
                        repartition.tasks = usize::try_from(tasks).ok().filter(|tasks| *tasks > 0);
                        continue;
                    }
                    for key in arg.one_or_many()? {
                        let key = key.sort_key()?;
                        repartition.keys.push(key.with(self.analyzer().expr(plan, &key.expr)?));
                    }
                }
                plan.tuned(|node| {
                    node.repartition = Some(repartition);
                    node.hints.retain(|hint| !matches!(hint, Hint::Coalesce(_)));
                })
            }
            _ => return self.action(plan, &args),
        };
        Ok(Object::Frame(derived))
    }

    pub(super) fn select(&self, plan: &Plan, items: Vec<Term>, span: &Span) -> Result<Plan> {
        self.analyzer().select(plan, &Select { items, ..Select::default() }, span)
    }

    /// The plan with new columns after its own, which need no analysis. None if they are more than an addition.
    fn widened(&self, plan: &Plan, columns: &[(Arg, Arg)], span: &Span) -> Option<Plan> {
        let item = |(name, column): &(Arg, Arg)| {
            let is_new = |name: &&str| !plan.columns.latest_first().any(|own| same_name(&own.name, name));
            let name = name.text().ok().filter(is_new)?;
            Some(column.column().ok()?.alias(name))
        };
        let added = self.select(plan, columns.iter().map(item).collect::<Option<_>>()?, span).ok()?;
        let (Op::Project(_), [input]) = (&added.op, &added.inputs[..]) else { return None };
        let items = added.made().map(|(column, expr)| (column.clone(), expr.clone()));
        input.columns.after(&plan.columns).map(|_| input.adding(&plan.columns, items.collect(), span))
    }

    /// A new column goes last, and one that has the name of an old one takes its place.
    fn with_columns(&self, plan: &Plan, columns: &[(Arg, Arg)], span: &Span) -> Result<Plan> {
        let names = columns.iter().filter_map(|(name, _)| name.object.as_text());
        if let Some(twice) = itertools::Itertools::duplicates_by(names, |name| name.to_lowercase()).next() {
            return Err(Diagnostic::new(format!("two of these columns are called `{twice}`"))
                .at(span)
                .help("letter case does not tell names apart: rename one")
                .kind(ErrorKind::DuplicateColumn));
        }
        if let Some(wider) = self.widened(plan, columns, span) {
            return Ok(wider);
        }
        let mut items = each_column(plan, span);
        for (name, column) in columns {
            let (name, term) = (name.text()?, column.column().map_err(column::unexpected_type)?);
            let places: Vec<usize> = positions(plan, name).collect();
            if places.is_empty() {
                items.push(term.clone().alias(name));
            }
            places.into_iter().for_each(|at| items[at] = term.clone().alias(name));
        }
        self.select(plan, items, span)
    }

    /// A column that is not there is no error.
    fn drop(&self, plan: &Plan, unwanted: &[Arg], span: &Span) -> Result<Plan> {
        let mut kept = plan.columns.to_vec();
        for arg in unwanted {
            if let Some(name) = arg.object.as_text() {
                kept.retain(|column| !same_name(&column.name, name));
                continue;
            }
            let term = arg.column().map_err(column::unexpected_type)?;
            let id = match (&*term.kind, self.analyzer().expr(plan, &term)) {
                (TermKind::ColumnOf { frame, id, .. }, _) => {
                    let known = Identities::new(plan, frame);
                    kept.iter().map(|column| column.id).find(|own| known.means(*id, *own) && !known.is_rolled_up(*own))
                }
                (_, Ok(expr)) => expr.column().map(|column| column.id),
                (_, Err(error)) if error.kind == Some(ErrorKind::UnknownColumn) => None,
                (_, Err(error)) => return Err(error),
            };
            kept.retain(|column| Some(column.id) != id);
        }
        Ok(plan.keep(&kept, span))
    }
}

pub(crate) fn terms(args: &[Arg]) -> Result<Vec<Term>> {
    args.iter().map(Arg::column_or_name).collect()
}

/// One of several names that are given as separate arguments.
pub(crate) fn name(arg: &Arg) -> Result<String> {
    let spread =
        |error: Diagnostic| if arg.is_collection() { error.help("spread the list with a star: *names") } else { error };
    arg.text().map(str::to_owned).map_err(spread)
}

pub(crate) fn each_column(plan: &Plan, span: &Span) -> Vec<Term> {
    (0..plan.columns.len()).map(|at| Column::at(plan, at, span)).collect()
}

pub(crate) fn subquery(plan: &Plan, kind: SubqueryKind, needles: Vec<Term>, span: &Span) -> Term {
    Term::new(TermKind::Subquery { kind, query: Query::new(QueryKind::Analysed(plan.clone()), span), needles }, span)
}

pub(crate) fn positions(plan: &Plan, name: &str) -> impl Iterator<Item = usize> {
    (0..plan.columns.len()).filter(move |at| same_name(&plan.columns[*at].name, name))
}

/// The positions of the columns that a `subset` argument names, or of all if there is none.
pub(crate) fn subset(plan: &Plan, names: Option<Arg>) -> Result<Vec<usize>> {
    let Some(names) = names else { return Ok((0..plan.columns.len()).collect()) };
    let mut found = Vec::new();
    for name in names.one_or_many()? {
        let (text, before) = (name.text()?.trim_matches('`'), found.len());
        found.extend(positions(plan, text));
        if found.len() == before {
            return Err(Diagnostic::new(format!("there is no column `{text}`"))
                .at(&name.span)
                .suggest(text, "columns here", plan.columns.iter().map(|column| column.name.as_str()))
                .unknown(ErrorKind::UnknownColumn, text));
        }
    }
    Ok(found)
}

fn distinct(plan: &Plan, names: Option<Arg>, span: &Span) -> Result<Plan> {
    if let Some(single) = names.as_ref().filter(|names| !names.is_collection()) {
        return Err(single.wrong("a list of names").help(format!("write [{}]", single.span.one_line())));
    }
    let unresolved =
        |error: Diagnostic| if error.kind.is_some() { error.kind(ErrorKind::UnmatchedColumn) } else { error };
    let keys: Vec<Expr> =
        subset(plan, names).map_err(unresolved)?.into_iter().map(|at| plan.columns[at].expr(span)).collect();
    for key in &keys {
        refuse_map(&key.ty, "dropping duplicates", span).map_err(|error| error.kind(ErrorKind::RefusedFeature))?;
    }
    Ok(plan.then(Op::Distinct { keys, closed: false }, span))
}

/// A name that no column has is no error.
fn rename(plan: &Plan, changes: &[(Arg, Arg)], span: &Span) -> Result<Plan> {
    let mut columns = plan.columns.to_vec();
    for (old, new) in changes {
        let (old, new) = (old.text()?, new.text()?);
        for column in columns.iter_mut().filter(|column| same_name(&column.name, old)) {
            *column = Attribute::new(new, column.ty.clone(), column.nullable);
        }
    }
    Ok(plan.project(columns.into_iter().zip(plan.columns.iter().map(|column| column.expr(span))).collect(), span))
}

fn sort_keys(plan: &Plan, args: &mut Args) -> Result<Vec<SortKey<Term>>> {
    let ascending = args.keyword("ascending");
    // PySpark ignores any other keyword here.
    args.keywords.clear();
    let mut keys = args.spread()?;
    if keys.is_empty() {
        return Err(args.missing("cols"));
    }
    for key in &mut keys {
        let Object::Int(ordinal) = key.object else { continue };
        let at = (ordinal.unsigned_abs() as usize).checked_sub(1).filter(|at| *at < plan.columns.len());
        let at =
            at.ok_or_else(|| raise(IndexError, format!("there is no column number {ordinal}")).help("count from 1"))?;
        let term = Column::at(plan, at, &key.span);
        key.object = if ordinal < 0 { column::directed(term, "desc", &key.span) } else { term.into() };
    }
    let directions: Vec<bool> = match ascending {
        Some(list) if list.is_collection() => list.objects()?.iter().map(Object::truth).collect::<Result<_>>()?,
        Some(all) => vec![all.int()? != 0; keys.len()],
        None => vec![true; keys.len()],
    };
    let key = |(key, ascending): (&Arg, bool)| match ascending {
        true => key.sort_key(),
        false => key.part(column::directed(key.column_or_name()?, "desc", &key.span)).sort_key(),
    };
    keys.iter().zip(directions).map(key).collect()
}
