//! A submission's own DataFrame of one of the task's tables gives way to that table.

use itertools::Itertools;

use crate::diagnostic::{Result, Span};
use crate::language::lexer::is_word_character;
use crate::language::pyspark::{Machine, Object};
use crate::plan::syntax::Files;
use crate::plan::{Attribute, Op, Plan, same_name};

impl Machine<'_> {
    /// The `plan` made by the call at `call`, unless it has a given table's columns, or its name and most of them.
    pub(super) fn or_given(&self, plan: Plan, call: &Span) -> Result<Plan> {
        if self.host.given().is_empty() || plan.reads(self.host.given()) {
            return Ok(plan);
        }
        let names = plan.columns.iter().map(|column| column.name.clone()).collect_vec();
        let shared = |table: &Plan| table.columns.iter().filter(|column| is_among(column, &names)).count();
        let named = self.given_named(variable_before(call), call)?.filter(|table| shared(table) * 2 > names.len());
        // An empty one is the start of a union.
        let is_empty = matches!(&plan.op, Op::Scan(rows) if rows.height() == 0);
        let found = named.or(self.given_with(&names, call)?.filter(|_| !is_empty));
        Ok(found.map_or(plan, |table| arranged(table, &names, call)))
    }

    pub(super) fn frame_or_given(&self, made: Object, call: &Span) -> Result<Object> {
        if let Object::Frame(plan) = made { self.or_given(plan, call).map(Object::Frame) } else { Ok(made) }
    }

    /// The given table that `spark.read` means: by the file's name, the variable's, the schema, or being the only one.
    pub(super) fn given_for(&self, files: &Files, call: &Span) -> Result<Option<Plan>> {
        let names = files.schema.iter().flat_map(|fields| fields.iter()).map(|field| field.name.clone()).collect_vec();
        let file =
            files.paths.iter().filter_map(|path| path.rsplit(['/', '\\']).find(|part| !part.is_empty())).join(" ");
        let only = self.host.given().iter().exactly_one().ok().filter(|_| files.format.as_deref() != Some("text"));
        let found = (self.given_named(&file, call)?)
            .or(self.given_named(variable_before(call), call)?)
            .or(self.given_with(&names, call)?)
            .or(self.given_named(only.map_or("", String::as_str), call)?);
        Ok(found.map(|table| arranged(table, &names, call)))
    }

    fn given_named(&self, words: &str, call: &Span) -> Result<Option<Plan>> {
        let named = self.host.given().iter().filter(|name| words.to_lowercase().contains(&name.to_lowercase()));
        named.max_by_key(|name| name.len()).map(|name| self.analyzer().table(name, call)).transpose()
    }

    fn given_with(&self, names: &[String], call: &Span) -> Result<Option<Plan>> {
        let tables: Vec<Plan> = self.host.given().iter().map(|name| self.analyzer().table(name, call)).try_collect()?;
        Ok(tables.into_iter().filter(|table| has_just(table, names)).exactly_one().ok())
    }
}

fn is_among(column: &Attribute, names: &[String]) -> bool {
    names.iter().any(|name| same_name(name, &column.name))
}

fn has_just(table: &Plan, names: &[String]) -> bool {
    table.columns.len() == names.len() && table.columns.iter().all(|column| is_among(column, names))
}

/// With its columns in the submission's order, on which a union depends.
fn arranged(table: Plan, names: &[String], call: &Span) -> Plan {
    if !has_just(&table, names) {
        return table;
    }
    let columns =
        table.columns.iter().sorted_by_key(|column| names.iter().position(|name| same_name(name, &column.name)));
    table.project(columns.map(|column| (column.clone(), column.expr(call))).collect(), call)
}

/// The `sales` of `sales = (spark.read...`, or nothing.
fn variable_before(call: &Span) -> &str {
    let before =
        call.whole_text()[..call.range().start].trim_end_matches(|c: char| c.is_whitespace() || "(\\".contains(c));
    let target = before.strip_suffix('=').unwrap_or_default().trim_end();
    target.rsplit(|c| !is_word_character(c)).next().unwrap_or_default()
}
