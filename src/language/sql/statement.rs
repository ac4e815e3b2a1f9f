//! Statements: queries, and the few that set tables up in memory.

use std::ops::Range;

use sqlparser::ast::{self, ColumnOption};
use sqlparser::parser::Parser;

use super::table::object_name;
use super::{Lowering, mistakes, types};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::same_name;
use crate::plan::syntax::{ColumnDefinition, Existing, Statement, TableKind, global_view};
use crate::value::Field;

/// The words that begin a statement of Spark SQL. Anything else is a bare expression.
pub(crate) const STATEMENT_WORDS: [&str; 23] = [
    "SELECT", "WITH", "VALUES", "CREATE", "INSERT", "DROP", "SET", "TRUNCATE", "USE", "ALTER", "UPDATE", "DELETE",
    "MERGE", "SHOW", "DESCRIBE", "EXPLAIN", "CACHE", "UNCACHE", "DECLARE", "BEGIN", "RESET", "TABLE", "FROM",
];

/// The other statements. Their first words are also the names of columns.
const RARE_OPENINGS: [&str; 8] = [
    "EXECUTE IMMEDIATE",
    "REFRESH TABLE",
    "ANALYZE TABLE",
    "COMMENT ON",
    "CLEAR CACHE",
    "MSCK REPAIR",
    "REPLACE TABLE",
    "DESC TABLE",
];

impl Lowering<'_> {
    pub(super) fn statement(&mut self, range: Range<usize>) -> Result<Statement> {
        let span = self.tokens.span(range.clone());
        if self.is_spark() { self.statement_kind(range) } else { self.server_statement(range) }
            .map_err(|error| error.at(&span))
    }

    pub(super) fn bare_expressions(&mut self, range: Range<usize>) -> Result<Statement> {
        let items = self.tokens.parse(range, |parser| parser.parse_comma_separated(Parser::parse_select_item))?;
        items.iter().map(|item| self.item(item)).collect::<Result<_>>().map(Statement::Columns)
    }

    fn statement_kind(&mut self, range: Range<usize>) -> Result<Statement> {
        let tokens = self.tokens;
        mistakes::refuse_misread(tokens, range.clone())?;
        let is_rare = RARE_OPENINGS.iter().any(|words| tokens.spells(range.start, words))
            || range.len() == 2 && tokens.spells(range.start, "DESC");
        if !tokens.begins_statement(range.start) && !is_rare {
            return self.bare_expressions(range);
        }
        let opening = tokens.span(range.start..range.end.min(range.start + 2));
        let unsupported = || {
            let error = Diagnostic::unsupported(format!("`{} ...`", opening.one_line())).at(&opening);
            let begins = |word: &str| tokens.spells(range.start, word);
            error.help(match () {
                () if ["SHOW", "DESCRIBE", "DESC"].into_iter().any(begins) => {
                    "in the REPL, :tables lists the tables and their columns"
                }
                () if begins("EXPLAIN") => "`framewalk cost`, or :cost in the REPL, shows Spark's shuffles and sorts",
                () => "it runs queries, CREATE TABLE, CREATE VIEW, INSERT, DROP, USE and SET",
            })
        };
        if tokens.spells(range.start, "SET") {
            let setting = tokens.span(range.start + 1..range.end);
            let (key, value) = setting.text().split_once('=').ok_or_else(unsupported)?;
            return Ok(Statement::Set { key: key.trim().to_owned(), value: value.trim().to_owned() });
        }
        if let Some(statement) = self.housekeeping(range.clone()) {
            return Ok(statement);
        }
        if !["(", "SELECT", "FROM", "WITH", "VALUES", "TABLE", "CREATE", "INSERT", "DROP"]
            .iter()
            .any(|word| tokens.spells(range.start, word))
        {
            return Err(unsupported());
        }
        let partitioning =
            tokens.find(range.clone(), "PARTITIONED BY (").map_or(0..0, |at| at..tokens.skip_parentheses(at + 2));
        let global = tokens.find(range.clone(), "GLOBAL").filter(|at| {
            tokens.spells(range.start, "CREATE") && *at <= range.start + 3 && tokens.spells(at + 2, "VIEW")
        });
        let skipped = global.map_or(partitioning.clone(), |at| at..at + 1);
        match tokens.parse_without(range.clone(), skipped, Parser::parse_statement)? {
            ast::Statement::CreateTable(table) if !partitioning.is_empty() => {
                let created = self.create_table(&table)?;
                self.partitioned(created, partitioning)
            }
            ast::Statement::Query(query) => self.query(&query).map(Statement::Query),
            ast::Statement::CreateView(view) if !view.materialized => Ok(Statement::Define {
                name: if global.is_some() { global_view(&object_name(&view.name)) } else { object_name(&view.name) },
                kind: if view.temporary { TableKind::TempView } else { TableKind::View },
                existing: existing(view.or_replace, view.if_not_exists),
                columns: view.columns.iter().map(|column| column.name.value.clone()).collect(),
                query: self.query(&view.query)?,
            }),
            ast::Statement::CreateTable(table) => self.create_table(&table),
            ast::Statement::Insert(ast::Insert {
                table: ast::TableObject::TableName(name),
                source: Some(query),
                columns,
                overwrite,
                by_name: false,
                partitioned: None,
                on: None,
                returning: None,
                ..
            }) => {
                let columns = columns.iter().map(object_name).collect();
                Ok(Statement::Insert { name: object_name(&name), columns, query: self.query(&query)?, overwrite })
            }
            ast::Statement::Drop {
                object_type: ast::ObjectType::Table | ast::ObjectType::View,
                if_exists,
                names,
                ..
            } if names.len() == 1 => Ok(Statement::Drop { name: object_name(&names[0]), if_exists }),
            _ => Err(unsupported()),
        }
    }

    /// The statements that are a few fixed words and a name.
    fn housekeeping(&self, range: Range<usize>) -> Option<Statement> {
        let name_after = |openings: &[&str]| {
            let words = openings.iter().find(|words| self.tokens.spells(range.start, words))?;
            let name = self
                .tokens
                .parse(range.start + words.split(' ').count()..range.end, |parser| parser.parse_object_name(false));
            name.ok().map(|name| object_name(&name))
        };
        let create = |existing| move |name| Statement::CreateDatabase { name, existing };
        (name_after(&["CREATE DATABASE IF NOT EXISTS", "CREATE SCHEMA IF NOT EXISTS"]).map(create(Existing::Keep)))
            .or_else(|| name_after(&["CREATE DATABASE", "CREATE SCHEMA"]).map(create(Existing::Refuse)))
            .or_else(|| name_after(&["USE DATABASE", "USE SCHEMA", "USE"]).map(Statement::Use))
            .or_else(|| {
                name_after(&["CACHE TABLE", "CACHE LAZY TABLE", "UNCACHE TABLE", "REFRESH TABLE"]).map(Statement::Cache)
            })
    }

    /// All that shows of PARTITIONED BY, whose tokens are `clause`, is that its columns come last.
    fn partitioned(&self, table: Statement, clause: Range<usize>) -> Result<Statement> {
        let unsupported = || {
            Diagnostic::unsupported("this form of PARTITIONED BY")
                .at(&self.tokens.span(clause.clone()))
                .help("leave the clause out")
        };
        let Statement::CreateTable { name, existing, mut columns } = table else { return Err(unsupported()) };
        for key in self
            .tokens
            .parse(clause.start + 3..clause.end - 1, |parser| parser.parse_comma_separated(Parser::parse_identifier))
            .map_err(|_| unsupported())?
        {
            let at =
                columns.iter().position(|column| same_name(&column.field.name, &key.value)).ok_or_else(unsupported)?;
            columns[at..].rotate_left(1);
        }
        Ok(Statement::CreateTable { name, existing, columns })
    }

    fn create_table(&mut self, table: &ast::CreateTable) -> Result<Statement> {
        let name = object_name(&table.name);
        let storage = table.hive_formats.as_ref().and_then(|format| format.storage.as_ref());
        let provider = if let Some(ast::HiveIOFormat::Using { format }) = storage {
            Some(format.value.to_lowercase())
        } else {
            None
        };
        let located =
            table.location.is_some() || table.hive_formats.as_ref().is_some_and(|format| format.location.is_some());
        let options = matches!(table.table_options, ast::CreateTableOptions::Options(_));
        if located || options || table.like.is_some() || table.hive_distribution != ast::HiveDistributionStyle::NONE {
            let error = Diagnostic::unsupported("LOCATION, OPTIONS, LIKE and CLUSTERED BY in CREATE TABLE");
            return Err(error.help("tables live in memory: leave the clause out, and load a file with --table"));
        }
        // Delta tables, as on Databricks, take what Spark's own do not.
        let delta = provider.as_deref() == Some("delta");
        let is_constraint = |option: &ast::ColumnOptionDef| {
            !matches!(
                option.option,
                ColumnOption::Null | ColumnOption::NotNull | ColumnOption::Comment(_) | ColumnOption::Default(_)
            )
        };
        let constrained =
            !table.constraints.is_empty() || table.columns.iter().flat_map(|column| &column.options).any(is_constraint);
        let refusals = [
            (table.temporary, "temporary tables", "write CREATE TABLE, or CREATE TEMP VIEW name AS ..."),
            (
                table.or_replace && !delta,
                "CREATE OR REPLACE TABLE for its own tables",
                "write DROP TABLE IF EXISTS first, or use CREATE OR REPLACE TEMP VIEW",
            ),
            (
                constrained && !delta,
                "keys or constraints on its own tables",
                "remove PRIMARY KEY, UNIQUE, REFERENCES, CHECK and AUTO_INCREMENT",
            ),
        ];
        if let Some((_, what, help)) = refusals.into_iter().find(|(applies, ..)| *applies) {
            let error = Diagnostic::new(format!("Spark has no {what}")).at(&self.place(&table.name)).help(help);
            return Err(if table.temporary { error } else { error.kind(ErrorKind::RefusedFeature) });
        }
        let existing = existing(table.or_replace, table.if_not_exists);
        match &table.query {
            Some(query) if table.columns.is_empty() => Ok(Statement::Define {
                name,
                kind: TableKind::Table,
                existing,
                columns: Vec::new(),
                query: self.query(query)?,
            }),
            Some(_) => Err(Diagnostic::new("CREATE TABLE ... AS takes its columns from the query")
                .help("remove the list of columns")),
            None => Ok(Statement::CreateTable {
                name,
                existing,
                columns: table.columns.iter().map(|column| self.column(column)).collect::<Result<_>>()?,
            }),
        }
    }

    fn column(&self, column: &ast::ColumnDef) -> Result<ColumnDefinition> {
        let span = self.tokens.widen(&self.tokens.token(column.name.span), 0, 1);
        if column.options.iter().any(|option| matches!(option.option, ColumnOption::Default(_))) {
            return Err(Diagnostic::unsupported("a column's DEFAULT").at(&span).help("give the value in each INSERT"));
        }
        let length = types::length(&column.data_type);
        Ok(ColumnDefinition {
            field: Field::new(&column.name.value, types::lower(&column.data_type).map_err(|error| error.at(&span))?),
            max_length: length.map(|(length, _)| length),
            padded: length.is_some_and(|(_, padded)| padded),
        })
    }
}

fn existing(or_replace: bool, if_not_exists: bool) -> Existing {
    match (or_replace, if_not_exists) {
        (true, _) => Existing::Replace,
        (_, true) => Existing::Keep,
        _ => Existing::Refuse,
    }
}
