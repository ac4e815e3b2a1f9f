//! Which statement a text is, and those that are a few words long.

use std::ops::Range;

use itertools::Itertools;
use sqlparser::parser::Parser;

use super::cursor::Cursor;
use super::words::is_in;
use super::{mistakes, types};
use crate::diagnostic::{Diagnostic, DialectName, Result};
use crate::language::sql::Lowering;
use crate::language::sql::mistakes::foreign;
use crate::language::sql::tokens::Tokens;
use crate::plan::SubqueryKind;
use crate::plan::change::{Alteration, Change};
use crate::plan::syntax::{Existing, Query, Statement, Term, TermKind};
use crate::value::{Collation, Type};

/// Statements that change no answer.
const HARMLESS: [&str; 13] = [
    "LOCK TABLES",
    "LOCK TABLE",
    "UNLOCK TABLES",
    "GRANT",
    "REVOKE",
    "COMMENT ON",
    "ANALYZE",
    "VACUUM",
    "DROP INDEX",
    "CREATE EXTENSION",
    "ALTER SCHEMA",
    "SET NAMES",
    "SET CHARACTER SET",
];

/// The other words that can begin one, and are also the names of columns.
const OPENINGS: [&str; 13] = [
    "START TRANSACTION",
    "COMMIT",
    "ROLLBACK",
    "RENAME TABLE",
    "REPLACE INTO",
    "COPY",
    "DELIMITER",
    "CALL",
    "DO",
    "PREPARE",
    "LOAD DATA",
    "REFRESH MATERIALIZED",
    "DESC",
];

/// PostgreSQL's settings that change no answer.
const IGNORED_SETTINGS: &str = "statement_timeout lock_timeout idle_in_transaction_session_timeout transaction_timeout \
    client_encoding check_function_bodies xmloption client_min_messages row_security default_tablespace \
    default_table_access_method default_with_oids escape_string_warning work_mem";

impl Tokens {
    /// Cuts a statement where a line plainly begins the next, as in a practice site's schema, which has no `;`.
    pub(in crate::language::sql) fn split_at_lines(&self, range: Range<usize>) -> Vec<Range<usize>> {
        const ALWAYS: [&str; 7] = [
            "CREATE TABLE",
            "INSERT INTO",
            "TRUNCATE TABLE",
            "DROP TABLE",
            "ALTER TABLE",
            "DELETE FROM",
            "CREATE VIEW",
        ];
        let (mut parts, mut start, mut at, mut is_set_up) = (Vec::new(), range.start, range.start, false);
        while at < range.end {
            let begins = |choices: &[&str]| choices.iter().any(|words| self.spells(at, words));
            let has_query = self.spells(start, "WITH") && self.find(start..at, "SELECT").is_none();
            if at > start
                && self.starts_line(at)
                && ((begins(&ALWAYS) && !has_query)
                    || (is_set_up
                        && begins(&["SELECT", "WITH", "UPDATE"])
                        && !begins(&["WITH ("])
                        && !self.spells(at - 1, "KEY")
                        && !self.spells(at - 1, "DO")))
            {
                parts.push(std::mem::replace(&mut start, at)..at);
            }
            // After its rows or its columns, such a statement cannot go on with a query.
            is_set_up = match () {
                () if at == start => begins(&["TRUNCATE", "DROP"]),
                () if begins(&["AS"]) => false,
                () => {
                    is_set_up
                        || (begins(&["VALUES"]) && self.spells(start, "INSERT"))
                        || // In MySQL, a query after the columns fills the table.
(begins(&["("]) && self.dialect() != DialectName::MySql && self.spells(start, "CREATE TABLE") && !self.spells(at - 1, "AS"))
                }
            };
            at = self.skip_parentheses(at).max(at + 1);
        }
        parts.push(start..range.end);
        parts
    }
}

impl<'a> Lowering<'a> {
    pub(in crate::language::sql) fn server_statement(&mut self, range: Range<usize>) -> Result<Statement> {
        mistakes::refuse_misread(self.tokens, range.clone())?;
        let (mut words, is_mysql) = (Cursor::new(self.tokens, range.clone()), self.dialect() == DialectName::MySql);
        let mut after_ctes = words.clone();
        if words.sees("WITH") {
            after_ctes.until(&["SELECT", "INSERT", "UPDATE", "DELETE"]);
        }
        let change = match () {
            () if words.sees_any(&HARMLESS) => Change::Nothing,
            () if after_ctes.sees_any(&["INSERT", "UPDATE", "DELETE"]) => {
                self.row_change(range.start..after_ctes.at, after_ctes)?
            }
            () if words.sees("COPY") && !is_mysql => self.copy(words)?,
            () if words.sees("SELECT pg_catalog . setval (") || words.sees("SELECT setval (") => self.setval(words)?,
            () if words.sees("SELECT pg_catalog . set_config ( 'search_path' , '' , false )") => {
                Change::SearchPath(Vec::new())
            }
            () if words.sees_any(&["SELECT", "WITH", "VALUES", "("]) => return self.select_or_into(words),
            () if words.eat("CREATE") => return self.create(words),
            () if words.eat("ALTER") => self.alter(words)?,
            () if words.eat("DROP") => drop_statement(words)?,
            () if words.eat("TRUNCATE") => {
                words.eat("TABLE");
                let names = words
                    .until(&["RESTART", "CONTINUE", "CASCADE", "RESTRICT"])
                    .list()
                    .into_iter()
                    .map(whole_path)
                    .try_collect()?;
                Change::Truncate {
                    names,
                    restart: is_mysql || words.eat("RESTART IDENTITY"),
                    cascade: words.sees("CASCADE"),
                }
            }
            () if words.eat("RENAME TABLE") => {
                let (name, ()) = (words.path()?, words.expect("TO")?);
                Change::Alter { name, if_exists: false, alterations: vec![Alteration::Rename(whole_path(words)?)] }
            }
            () if words.eat("SET") => if is_mysql { self.assignments(words) } else { postgres_setting(words) }?,
            () if words.sees("USE") && !is_mysql => {
                return Err(foreign("USE", "for a schema, write SET search_path = name", &words.span()));
            }
            () if words.eat("USE") => {
                let name = whole_path(words)?;
                self.database.clone_from(&name);
                return Ok(Statement::Use(name));
            }
            () if words.sees_any(&["BEGIN", "START TRANSACTION"]) => Change::Begin,
            () if words.sees("COMMIT") => Change::Commit,
            () if words.sees("ROLLBACK") && !words.sees("ROLLBACK TO") => Change::Rollback,
            () if self.tokens.begins_statement(range.start) || words.sees_any(&OPENINGS) => {
                return Err(words
                    .unsupported("")
                    .help("it runs queries, CREATE, ALTER, DROP, INSERT, UPDATE, DELETE and SET"));
            }
            () => return self.bare_expressions(range),
        };
        Ok(Statement::Change(Box::new(change)))
    }

    pub(super) fn query_in(&mut self, words: &Cursor) -> Result<Query> {
        self.query(&*self.tokens.parse(words.range(), Parser::parse_query)?)
    }

    pub(super) fn term_in(&mut self, words: &Cursor) -> Result<Term> {
        self.term(&self.tokens.parse(words.range(), Parser::parse_expr)?)
    }

    /// A query, or PostgreSQL's `SELECT ... INTO name FROM ...`, or MySQL's `SELECT ... INTO @x`.
    fn select_or_into(&mut self, words: Cursor) -> Result<Statement> {
        let mut into = words.clone();
        let start = into.until(&["INTO"]).end;
        if !into.eat("INTO") {
            return self.query_in(&words).map(Statement::Query);
        }
        let temporary = into.eat_any(&["TEMPORARY", "TEMP"]);
        into.eat("TABLE");
        let name = into.path()?;
        if name.starts_with('@') && into.sees(",") {
            return Err(Diagnostic::unsupported("several variables after INTO")
                .at(&self.tokens.span(start..into.at))
                .help("set each by itself, as in SET @a = (SELECT ...)"));
        }
        let query = self.query(&*self.tokens.parse_without(words.range(), start..into.at, Parser::parse_query)?)?;
        Ok(Statement::Change(Box::new(match self.dialect() {
            DialectName::Postgres => Change::CreateTable {
                name,
                existing: Existing::Refuse,
                temporary,
                elements: Vec::new(),
                rows: Some((query, Vec::new())),
            },
            _ if name.starts_with('@') => {
                let value = TermKind::Subquery { kind: SubqueryKind::Scalar, query, needles: Vec::new() };
                Change::Assign(vec![(name.to_lowercase(), Term::new(value, &words.span()))])
            }
            _ => {
                return Err(foreign(
                    "SELECT INTO a table",
                    "write CREATE TABLE name AS SELECT ...",
                    &self.tokens.span(start..into.at),
                )
                .without_kind());
            }
        })))
    }

    fn setval(&mut self, mut words: Cursor) -> Result<Change> {
        words.until(&["("]);
        let mut args = words.group()?.list();
        let is_plain = |arg: &Cursor| arg.range().len() == 1;
        if !(2..=3).contains(&args.len()) || !args.iter().all(is_plain) || !words.is_done() {
            return Err(Diagnostic::unsupported("`setval` of anything but a name and a number"));
        }
        let is_used = args.get(2).is_none_or(|arg| arg.sees("true"));
        Ok(Change::SetValue { name: args[0].word().replace('"', ""), value: args[1].number()?, is_used })
    }

    /// `SET @x = 1, SESSION sql_mode = ''`.
    fn assignments(&mut self, mut words: Cursor) -> Result<Change> {
        let mut assignments = Vec::new();
        for mut part in words.list() {
            let is_global = part.eat_any(&["GLOBAL", "PERSIST", "@@GLOBAL ."]);
            part.eat_any(&["SESSION", "LOCAL", "@@SESSION ."]);
            let name = part.word().to_lowercase();
            if !part.eat_any(&["=", ":="]) {
                return Err(part.unsupported(" after SET"));
            }
            let is_variable = name.starts_with('@') && !name.starts_with("@@");
            let is_word =
                part.range().len() == 1 && self.tokens.is_word(part.at) && !self.tokens.word(part.at).starts_with('@');
            let value = if is_word && !is_variable {
                Term::literal(part.clone().word(), Type::String, &part.span())
            } else {
                self.term_in(&part)?
            };
            // A global setting counts only for later connections.
            assignments.extend(
                (!is_global)
                    .then(|| (if is_variable { name } else { format!("@@{}", name.trim_start_matches('@')) }, value)),
            );
        }
        Ok(Change::Assign(assignments))
    }

    /// The collation that the options of a table or a database give it, and the start of AUTO_INCREMENT.
    pub(super) fn options(&self, words: &mut Cursor) -> Result<(Option<Collation>, Option<i64>)> {
        let (mut by_set, mut collation, mut start) = (None, None, None);
        while !words.is_done() && !words.sees_any(&["AS", "SELECT", "WITH", "("]) {
            if words.eat_any(&["DEFAULT", ","]) {
                continue;
            }
            let is_set = words.eat_any(&["CHARACTER SET", "CHARSET"]);
            if self.dialect() == DialectName::Postgres && words.eat("TABLESPACE pg_default") {
                continue;
            }
            if !is_set
                && (self.dialect() != DialectName::MySql
                    || !is_in(
                        "collate auto_increment engine comment row_format encryption",
                        self.tokens.word(words.at),
                    ))
            {
                return Err(if self.tokens.is_word(words.at) {
                    words.unsupported(" here")
                } else {
                    words.unexpected("the end of the statement")
                });
            }
            let option = if is_set { String::new() } else { words.word().to_lowercase() };
            words.eat("=");
            let span = self.tokens.span(words.at..words.at + 1);
            match option.as_str() {
                "" => by_set = Some(types::collation(&words.word(), &span)?),
                "collate" => collation = Some(types::collation(&words.word(), &span)?),
                "auto_increment" => start = Some(words.number()?),
                _ => words.at += 1,
            }
        }
        Ok((collation.or(by_set), start))
    }
}

pub(super) fn whole_path(mut words: Cursor) -> Result<String> {
    words.eat("ONLY");
    words.path().and_then(|path| words.finish().map(|()| path))
}

fn drop_statement(mut words: Cursor) -> Result<Change> {
    words.eat_any(&["TEMPORARY", "MATERIALIZED"]);
    let start = words.clone();
    let (kind, if_exists) = (words.word().to_lowercase(), words.eat("IF EXISTS"));
    if !is_in("table tables view database schema type sequence", &kind) {
        return if if_exists { Ok(Change::Nothing) } else { Err(start.unsupported(" after DROP")) };
    }
    let mut names: Vec<String> =
        words.until(&["CASCADE", "RESTRICT"]).list().into_iter().map(whole_path).try_collect()?;
    Ok(match kind.as_str() {
        "database" if words.tokens.dialect() == DialectName::Postgres => Change::Nothing,
        "database" | "schema" => Change::DropDatabase { name: names.remove(0), if_exists },
        "type" => Change::DropEnum(names.remove(0)),
        "sequence" => Change::Nothing,
        _ => Change::Drop { names, if_exists, cascade: words.sees("CASCADE") },
    })
}

fn postgres_setting(mut words: Cursor) -> Result<Change> {
    words.eat_any(&["SESSION", "LOCAL"]);
    let all = words.span();
    let name = if words.eat("TIME ZONE") { "timezone".to_owned() } else { words.word().to_lowercase() };
    words.eat_any(&["=", "TO"]);
    let values: Vec<String> = words.list().into_iter().map(|mut part| part.word()).collect();
    match (name.as_str(), values.join(",").to_lowercase().replace(' ', "").as_str()) {
        ("search_path" | "schema", _) => {
            Ok(Change::SearchPath(values.into_iter().filter(|name| !name.starts_with('$')).collect()))
        }
        ("timezone", "utc" | "gmt" | "etc/utc")
        | ("datestyle", "iso" | "iso,mdy" | "mdy")
        | ("standard_conforming_strings", "on") => Ok(Change::Nothing),
        _ if is_in(IGNORED_SETTINGS, &name) || name.starts_with("enable_") => Ok(Change::Nothing),
        _ => Err(Diagnostic::unsupported(format!("the setting {}", all.one_line()))
            .at(&all)
            .help("framewalk works under the default settings, in UTC")),
    }
}
