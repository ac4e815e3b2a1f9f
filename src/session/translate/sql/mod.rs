//! A program in SQL: a view for each table, then a statement for each query.

mod crossing;
mod expr;
mod query;

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Statement;
use super::data::Data;
use super::lower::Lowered;
use super::names::{Names, Qualifiers};
use super::select::Derived;
use super::text::{comment, indented};
use crate::diagnostic::Result;
use crate::language::print::sql::{finished, literal, names, narrowest, program_name, type_name};
use crate::value::Value;
pub(crate) use expr::counts_rows;

const INDENT: &str = "  ";

/// Writes one statement.
pub(crate) struct SqlWriter<'a> {
    lowered: &'a Lowered,
    pub scope: Qualifiers,
    /// The tables that it has read.
    pub tables: BTreeSet<usize>,
    taken: Names,
    /// Each CTE so far: its step, its name and its query.
    ctes: Vec<(*const Derived, String, String)>,
    /// The names of the recursive CTEs that are being written, and whether there has been one.
    recursions: Vec<String>,
    recursive: bool,
    /// The WINDOW clause of the current SELECT.
    windows: Vec<(String, Vec<String>)>,
    /// The names of columns that need their qualifier in the current clause.
    qualified: Vec<String>,
}

impl<'a> SqlWriter<'a> {
    pub(crate) fn new(lowered: &'a Lowered) -> Self {
        Self {
            lowered,
            scope: Qualifiers::default(),
            tables: BTreeSet::new(),
            taken: table_names(lowered),
            ctes: Vec::new(),
            recursions: Vec::new(),
            recursive: false,
            windows: Vec::new(),
            qualified: Vec::new(),
        }
    }

    fn name(&self, name: &str) -> Result<String> {
        crate::language::print::sql::program_name_in(name, self.lowered.to)
    }
}

fn table_names(lowered: &Lowered) -> Names {
    Names::of(lowered.tables.iter().map(|data| data.name.as_str()))
}

pub(super) fn program(lowered: &Lowered, statements: &[Statement]) -> Result<String> {
    let mut parts: Vec<String> = lowered
        .tables
        .iter()
        .map(|data| if lowered.crosses() { crossing::table(data, lowered.to) } else { view(data) })
        .try_collect()?;
    let mut taken = table_names(lowered);
    for statement in statements {
        parts.push(match statement {
            Statement::Comment(text) => comment("--", text),
            Statement::Ansi(on) => format!("SET {} = {on};", super::ANSI_SETTING),
            Statement::Show(select, _) => SqlWriter::new(lowered).statement(select)? + ";",
            Statement::Collect(select) => format!(
                "{}\nCREATE OR REPLACE TEMP VIEW {} AS\n{};",
                comment("--", "These rows went to Python. Later queries have the values that it took from them"),
                taken.take(&["collected"]),
                SqlWriter::new(lowered).statement(select)?
            ),
        });
    }
    Ok(finished(&parts.join("\n\n")) + "\n")
}

fn view(data: &Data) -> Result<String> {
    Ok(match remark(data)? {
        Some(remark) => comment("--", &remark),
        None => format!("CREATE OR REPLACE TEMP VIEW {} AS\n{};", program_name(&data.name)?, values(data)?),
    })
}

/// The first row fixes the types, to which Spark widens the others.
pub(crate) fn values(data: &Data) -> Result<String> {
    let mut rows = data.rows()?;
    let limit = if rows.is_empty() { "\nLIMIT 0" } else { "" };
    if rows.is_empty() {
        rows.push(vec![Value::Null; data.columns.len()]);
    }
    let row = |(at, row): (usize, &Vec<Value>)| {
        let spell = if at == 0 { literal } else { narrowest };
        let cells = row.iter().zip(&data.columns).map(|(value, column)| spell(value, &column.ty));
        cells.process_results(|mut cells| format!("{INDENT}({})", cells.join(", ")))
    };
    Ok(format!(
        "SELECT * FROM VALUES\n{}\nAS t({}){limit}",
        rows.iter().enumerate().map(row).process_results(|mut rows| rows.join(",\n"))?,
        names(data.columns.iter().map(|column| &column.name))?
    ))
}

/// What to say of a table whose rows are left out.
pub(crate) fn remark(data: &Data) -> Result<Option<String>> {
    let Some(reason) = data.left_out() else { return Ok(None) };
    Ok(Some(format!("`{}` {reason}, so load it under that name first, as ({})", data.name, schema(data)?.join(", "))))
}

/// Each column as in CREATE TABLE.
pub(crate) fn schema(data: &Data) -> Result<Vec<String>> {
    let column =
        |column: &crate::plan::Attribute| Ok(format!("{} {}", program_name(&column.name)?, type_name(&column.ty)?));
    data.columns.iter().map(column).map_ok(|text| finished(&text)).collect()
}

fn block(text: &str) -> String {
    format!("(\n{}\n)", indented(text, INDENT))
}
