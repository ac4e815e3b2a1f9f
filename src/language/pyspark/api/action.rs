//! The DataFrame methods that run it, print it or store it.

use super::{convert, types};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::language::pyspark::arguments::{Args, flag};
use crate::language::pyspark::exception::value_error;
use crate::language::pyspark::object::{Facet, Object};
use crate::language::pyspark::{Machine, limits};
use crate::plan::syntax::{Existing, TableKind, global_view};
use crate::plan::{Op, Plan, SetKind};
use crate::value::show::ShowStyle;
use crate::value::{Table, Value};

/// What one query counts for in the limit on steps.
pub(crate) const QUERY_STEPS: usize = 2_000;

impl Machine<'_> {
    pub(super) fn action(&mut self, plan: &Plan, args: &Args) -> Result<Object> {
        let span = &args.span;
        let mut define = |full_name: fn(&str) -> String, existing| {
            self.host.define(&full_name(args.one("name")?.text()?), plan, TableKind::TempView, existing)
        };
        match args.name.as_str() {
            "show" => self.show(plan, style(args)?)?,
            "display" => self.show(plan, ShowStyle::FULL)?,
            "printSchema" => {
                let levels = args.optional("level")?.map_or(Ok(0), |level| level.int())?;
                let levels = usize::try_from(levels).ok().filter(|levels| *levels > 0).unwrap_or(usize::MAX);
                self.host.print(&(types::tree(&plan.fields(), levels) + "\n"))?;
            }
            "explain" => {
                self.host.note("skipped explain(): `framewalk cost` shows the shuffles and sorts of Spark's plan")
            }
            "createTempView" => define(str::to_owned, Existing::Refuse)?,
            "createOrReplaceTempView" | "registerTempTable" => define(str::to_owned, Existing::Replace)?,
            "createGlobalTempView" => define(global_view, Existing::Refuse)?,
            "createOrReplaceGlobalTempView" => define(global_view, Existing::Replace)?,
            "collect" => return args.none().and_then(|()| self.rows(plan)).map(Object::list),
            "toLocalIterator" => return self.rows(plan).map(Object::iterator),
            "take" => return self.top(plan, args.one("num")?.size()?, span).map(Object::list),
            "first" | "head" => {
                return Ok(match args.optional("n")? {
                    Some(count) if args.name == "head" => Object::list(self.top(plan, count.size()?, span)?),
                    Some(count) => return Err(count.wrong("left out").help("for several rows, write head(n)")),
                    None => self.top(plan, 1, span)?.pop().unwrap_or(Object::None),
                });
            }
            "tail" => {
                let offset = self.count(plan)?.saturating_sub(args.one("num")?.size()?);
                return self
                    .rows(&plan.then(Op::Limit { offset, count: None, with_ties: false }, span))
                    .map(Object::list);
            }
            "count" => return args.none().and_then(|()| self.count(plan)).map(Object::count),
            "isEmpty" => return Ok(Object::Bool(self.count(plan)? == 0)),
            "toPandas" => return Ok(Object::Facet(Facet::Pandas, plan.clone())),
            _ => return self.statistic(plan, args),
        }
        Ok(Object::None)
    }

    pub(crate) fn show(&mut self, plan: &Plan, style: ShowStyle) -> Result<()> {
        self.spend(QUERY_STEPS)?;
        self.host.show(plan, style)
    }

    fn count(&mut self, plan: &Plan) -> Result<usize> {
        self.spend(QUERY_STEPS)?;
        self.host.count(plan)
    }

    pub(super) fn collect(&mut self, plan: &Plan) -> Result<Table> {
        self.spend(QUERY_STEPS)?;
        let table = self.host.collect(plan)?;
        limits::COLLECTED_ROWS.check(table.height()).map(|()| table)
    }

    pub(crate) fn rows(&mut self, plan: &Plan) -> Result<Vec<Object>> {
        fn weight(value: &Value) -> usize {
            let (bytes, items) = value.contents();
            1 + bytes / 16 + items.iter().map(weight).sum::<usize>()
        }
        let table = self.collect(plan)?;
        let names = convert::names(&table.fields);
        let row = |values: Vec<Value>| {
            self.spend(values.iter().map(weight).sum())?;
            convert::row(&values, &table.fields, &names)
        };
        table.rows().map(row).collect()
    }

    fn top(&mut self, plan: &Plan, count: usize, span: &Span) -> Result<Vec<Object>> {
        self.rows(&plan.then(Op::Limit { offset: 0, count: Some(count), with_ties: false }, span))
    }

    /// The methods of `df.write`. A table is kept in memory, whatever its format.
    pub(crate) fn write(&mut self, plan: &Plan, mode: &'static str, args: &Args) -> Result<Object> {
        let writer = |mode| Ok(Object::Facet(Facet::Writer(mode), plan.clone()));
        match args.name.as_str() {
            "mode" => writer(save_mode(args.one("saveMode")?.text()?)?),
            "format" | "option" | "options" => writer(mode),
            "saveAsTable" => {
                let ([name], [_, given]) = args.bind(["name"], ["format", "mode"])?;
                let (name, mode) = (name.text()?, given.map_or(Ok(mode), |mode| save_mode(mode.text()?))?);
                let old = if mode == "append" { self.host.look_up(name)? } else { None };
                let (plan, existing) = match (mode, old) {
                    ("append", Some(old)) if old.fields() != plan.fields() => {
                        return Err(Diagnostic::unsupported("appending to a table whose columns differ"));
                    }
                    ("append", Some(old)) => {
                        (self.analyzer().set(&old, plan, SetKind::Union, true, &args.span)?, Existing::Replace)
                    }
                    ("overwrite", _) => (plan.clone(), Existing::Replace),
                    ("ignore", _) => (plan.clone(), Existing::Keep),
                    _ => (plan.clone(), Existing::Refuse),
                };
                self.spend(QUERY_STEPS)?;
                self.host.define(name, &plan, TableKind::Table, existing).map(|()| Object::None)
            }
            // What a submission would write is a table that it gives.
            "csv" | "json" | "orc" | "parquet" | "save" if !self.host.given().is_empty() => {
                self.show(plan, ShowStyle::FULL).map(|()| Object::None)
            }
            _ => Err(Diagnostic::unsupported("writing files from a program")
                .help("show the DataFrame, and run framewalk with --output PATH")),
        }
    }
}

fn save_mode(mode: &str) -> Result<&'static str> {
    let modes = ["append", "overwrite", "ignore", "error", "errorifexists"];
    let known = modes.into_iter().find(|known| known.eq_ignore_ascii_case(mode));
    known.ok_or_else(|| value_error(format!("there is no save mode `{mode}`")).suggest(mode, "modes", modes))
}

fn style(args: &Args) -> Result<ShowStyle> {
    let ([], [rows, truncate, vertical]) = args.bind([], ["n", "truncate", "vertical"])?;
    let mut style = ShowStyle { vertical: flag(vertical)?, ..ShowStyle::DEFAULT };
    if let Some(rows) = rows {
        if matches!(rows.object, Object::Bool(_)) {
            return Err(rows.wrong("the number of rows").help("to see whole cells, write show(truncate=False)"));
        }
        style.rows = rows.int()?.try_into().unwrap_or(0);
    }
    if let Some(truncate) = truncate.filter(|truncate| !matches!(truncate.object, Object::Bool(true))) {
        style.truncate = truncate.int()?.try_into().unwrap_or(0);
    }
    Ok(style)
}
