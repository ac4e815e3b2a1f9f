//! Writes what a program shows as a program in SQL or in PySpark, together with its data.
//!
//! 1. `lower` cuts each analysed plan into `Select`s. Python's loops and functions are long unrolled by then.
//! 2. `sql` or `pyspark` writes those, leaving out the casts, frames and NULL orders that Spark implies.
//! 3. The result is analysed in turn, and refused unless its tables have the same columns and types.

mod crossing;
mod data;
mod lower;
mod names;
mod pyspark;
mod rewrite;
mod select;
mod sql;
mod steps;
mod text;

use std::sync::Arc;

use itertools::Itertools;
use lower::Lowering;
use select::Select;

use super::{Event, Prepared, Session};
use crate::diagnostic::{Diagnostic, DialectName, Form, Language, Result, Span};
use crate::language::print;
use crate::plan::catalog::{AggregateFunction, Function, Generator, JsonFunction};
use crate::plan::dialect::spark::ANSI_SETTING;
use crate::plan::{Expr, OnFault, Plan, Stored};
use crate::value::show::ShowStyle;
use crate::value::{Table, Type};

pub(crate) use data::Data;

/// How much of a printed text a comment quotes.
const QUOTED_CHARACTERS: usize = 60;

enum Statement {
    Comment(String),
    Ansi(bool),
    Show(Select, ShowStyle),
    Collect(Select),
}

/// Refuses the calls that one language lacks, or whose plan no longer says what would have to be written.
fn refuse_opaque_calls(Prepared { plan, dialect, .. }: &Prepared) -> Result<()> {
    let opaque = |part: &Expr| {
        if dialect.rules().name.is_spark() && ![OnFault::default(), dialect.on_fault()].contains(&part.on_fault()) {
            let error = Diagnostic::unsupported("translating what was made before ANSI mode was changed");
            return Some(error.at(&part.span).help(format!("set {ANSI_SETTING} once, at the start")));
        }
        let what = match part.call()?.function() {
            Function::User => "a UDF",
            Function::Aggregate(AggregateFunction::Product) => "`product`",
            Function::Json(JsonFunction::From) => "`from_json`",
            Function::Generator(Generator::TimeWindow) => "`window(...)`",
            _ => return None,
        };
        Some(Diagnostic::unsupported(format!("translating {what}")).at(&part.span))
    };
    let in_node = |node: &Plan| node.op.exprs().into_iter().flat_map(Expr::parts).find_map(opaque);
    plan.nodes().iter().find_map(in_node).map_or(Ok(()), Err)
}

/// The value that Spark's setting must have for the written query to mean the same.
pub(crate) fn is_ansi(query: &Prepared) -> bool {
    query.dialect.on_fault() != OnFault::Lenient
}

/// One query as a SELECT of another engine, which reads the same tables by name.
pub(crate) fn query(query: &Prepared, to: DialectName) -> Result<String> {
    let (text, _) = crossing::program(&[query], to)?;
    let statements = crate::language::sql::parse(&Span::source("", &text, Language::Sql).in_dialect(to))?;
    let start = statements.last().map_or(0, |(_, span)| span.range().start);
    Ok(text[start..].trim_end().trim_end_matches(';').to_owned())
}

/// The program in `to` that shows the tables which these events show.
pub(crate) fn program(events: &[Event], to: Form) -> Result<String> {
    let shown = events
        .iter()
        .filter_map(|event| if let Event::Show(query, _) = event { Some(query) } else { None })
        .collect_vec();
    let from_spark = shown.iter().all(|query| query.dialect.rules().name.is_spark());
    match to {
        Form::Sql if from_spark => within_spark(events, Language::Sql),
        Form::PySpark if from_spark => within_spark(events, Language::PySpark),
        Form::Sql => Ok(crossing::program(&shown, DialectName::Spark)?.0),
        Form::Postgres => Ok(crossing::program(&shown, DialectName::Postgres)?.0),
        Form::MySql => Ok(crossing::program(&shown, DialectName::MySql)?.0),
        Form::PySpark => {
            let (text, mut session) = crossing::program(&shown, DialectName::Spark)?;
            within_spark(&session.events(&Span::source("translation", &text, Language::Sql))?, Language::PySpark)
        }
    }
}

fn nothing_shown() -> Diagnostic {
    Diagnostic::new("this program shows no table, so there is nothing to translate")
        .help("end it with a SELECT, or with show()")
}

fn within_spark(events: &[Event], to: Language) -> Result<String> {
    let shown = events.iter().filter_map(|event| if let Event::Show(query, _) = event { Some(query) } else { None });
    let mut session = Session::new();
    let (mut lowering, mut ansi) = (Lowering::new(to, session.engine.clone()), true);
    let mut statements = Vec::new();
    for event in events {
        let query = match event {
            Event::Show(query, _) | Event::Collect(query) => query,
            Event::Print(text) => {
                statements.push(Statement::Comment(printed(text)));
                continue;
            }
            Event::Setting(_) => continue,
            Event::Note(text) => {
                statements.push(Statement::Comment(format!("Note: {}", text.trim_end_matches('.'))));
                continue;
            }
        };
        refuse_opaque_calls(query)?;
        if is_ansi(query) != ansi {
            lowering.forget();
            ansi = !ansi;
            statements.push(Statement::Ansi(ansi));
        }
        let select = lowering.query(&query.plan, &query.engine)?;
        statements.push(match event {
            Event::Show(_, style) => Statement::Show(select, fitted(*style, query)),
            _ => Statement::Collect(steps::with_distinct_names(select)),
        });
    }
    if statements.is_empty() {
        return Err(nothing_shown());
    }
    let mut lowered = lowering.into_lowered();
    let mut taken = names::Names::default();
    // Tables that are read by name have the first claim on it.
    for data in lowered.tables.iter_mut().sorted_by_key(|data| data.left_out().is_none()) {
        data.name = taken.take(&[&data.name]);
    }
    let text = to.pick::<fn(_, _) -> _>(sql::program, pyspark::program)(&lowered, &statements[..])?;
    for data in lowered.tables.iter().filter(|data| data.left_out().is_some()) {
        session.supply(&data.name, empty(data));
    }
    check(&mut session, &Span::source("translation", &text, to), &shown.collect_vec())?;
    Ok(text)
}

/// One query as one SELECT for Spark to run. `view` makes a view of each table that it reads, and gives the name.
pub(crate) fn select(query: &Prepared, view: &mut dyn FnMut(&Data) -> Result<String>) -> Result<String> {
    refuse_opaque_calls(query)?;
    let mut lowering = Lowering::new(Language::Sql, query.engine.clone());
    lowering.lowered.portable = true;
    let select = lowering.query(&query.plan, &query.engine)?;
    let mut lowered = lowering.into_lowered();
    for data in &mut lowered.tables {
        data.name = view(data)?;
    }
    Ok(print::sql::finished(&sql::SqlWriter::new(&lowered).statement(&select)?))
}

/// A type as SQL spells it, with any names in quotes.
pub(crate) fn type_name(ty: &Type) -> Result<String> {
    print::sql::type_name(ty).map(|text| print::sql::finished(&text))
}

fn printed(text: &str) -> String {
    let text = text.trim();
    let start: String = text.lines().next().unwrap_or_default().chars().take(QUOTED_CHARACTERS).collect();
    format!("Not translated: a print of \"{start}{}\"", if start.len() < text.len() { " ..." } else { "" })
}

/// A SELECT shows many more rows than `show()` does, which needs saying only if there can be that many.
fn fitted(style: ShowStyle, query: &Prepared) -> ShowStyle {
    use crate::plan::Op;
    let few = query.plan.nodes().iter().all(|node| match &node.op {
        Op::Scan(stored) => query.engine.edited(stored).is_ok_and(|table| table.height() <= ShowStyle::DEFAULT.rows),
        op => node.inputs.len() == 1 && !matches!(op, Op::Explode { .. }),
    });
    if few && style == ShowStyle::FULL { ShowStyle { rows: ShowStyle::DEFAULT.rows, ..style } } else { style }
}

fn empty(data: &Data) -> Arc<dyn Stored> {
    Arc::new(Table::from_rows(data.columns.iter().map(|column| column.field()).collect(), &[]))
}

/// Refuses a translation that does not give the tables `shown` their columns and types.
fn check(session: &mut Session, translation: &Span, shown: &[&Prepared]) -> Result<()> {
    let language = translation.language.pick("SQL", "PySpark");
    let refusal = |reason: String| {
        Diagnostic::unsupported(format!("translating this program to {language}"))
            .note(reason)
            .help("translate it in parts, to find the one that has no such form")
    };
    let mut translated = Vec::new();
    let outcome = session.run(translation, &mut |event| {
        if let Event::Show(query, _) = event {
            translated.push(query.plan.fields());
        }
        Ok(())
    });
    outcome.map_err(|error| refusal(format!("`{}` would be refused: {}", error.span.one_line(), error.message)))?;
    for (query, fields) in shown.iter().zip(translated) {
        if let Some((old, new)) = query.plan.fields().into_iter().zip(fields).find(|(old, new)| old != new) {
            let [old, new] = [old, new].map(|field| format!("`{}` ({})", field.name, field.ty.sql()));
            return Err(refusal(format!("the column {old} would become {new}")));
        }
    }
    Ok(())
}
