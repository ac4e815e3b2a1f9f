//! INSERT, COPY, UPDATE and DELETE.

use std::ops::Range;

use itertools::Itertools;
use sqlparser::parser::Parser;

use super::cursor::Cursor;
use crate::diagnostic::{Diagnostic, DialectName, Result};
use crate::language::sql::Lowering;
use crate::language::sql::mistakes::foreign;
use crate::plan::change::{Change, Insert, InsertSource, Target};
use crate::plan::same_name;
use crate::plan::syntax::{Cte, Query, QueryKind, Term};
use crate::value::{Type, Value};

impl Lowering<'_> {
    /// `with` is the WITH clause before the statement, which may be empty.
    pub(super) fn row_change(&mut self, with: Range<usize>, mut words: Cursor) -> Result<Change> {
        let mut with = Cursor::new(self.tokens, with);
        let (has_ctes, recursive) = (with.eat("WITH"), with.eat("RECURSIVE"));
        let ctes = if has_ctes {
            self.tokens.parse(with.range(), |parser| parser.parse_comma_separated(Parser::parse_cte))?
        } else {
            Vec::new()
        };
        let ctes: Vec<Cte> = ctes.iter().map(|cte| self.cte(cte)).try_collect()?;
        if let Some(at) =
            ["RETURNING", "ON DUPLICATE", "DO UPDATE"].iter().find_map(|clause| self.tokens.find(words.range(), clause))
        {
            return Err(Cursor::new(self.tokens, at..words.end).unsupported(" in a change of rows"));
        }
        match words.word().to_lowercase().as_str() {
            "insert" => self.insert(words, ctes, recursive),
            "update" => self.update(words, ctes, recursive),
            _ => self.delete(words, ctes, recursive),
        }
    }

    fn insert(&mut self, mut words: Cursor, ctes: Vec<Cte>, recursive: bool) -> Result<Change> {
        let is_mysql = self.dialect() == DialectName::MySql;
        let mut skips_duplicates = (is_mysql && words.eat("IGNORE")).then(Vec::new);
        if !words.eat("INTO") && !is_mysql {
            return Err(words.unexpected("INTO"));
        }
        let name = words.path()?;
        let mut columns = if words.eat("( )") { Vec::new() } else { words.optional_names()? };
        let overrides = words.eat("OVERRIDING SYSTEM VALUE");
        let mut body = words.until(&["ON CONFLICT"]);
        if words.eat("ON CONFLICT") && !is_mysql {
            skips_duplicates = Some(words.optional_names()?);
            words.expect("DO NOTHING")?;
        }
        words.finish()?;
        let source = if body.eat("DEFAULT VALUES") {
            InsertSource::Rows(vec![Vec::new()])
        } else if body.eat("VALUES") || (is_mysql && body.eat("VALUE")) {
            InsertSource::Rows(body.list().into_iter().map(|row| self.row(row)).try_collect()?)
        } else if is_mysql && body.eat("SET") {
            let (names, row) =
                self.assigned(body)?.into_iter().map(|(mut path, value)| (path.remove(path.len() - 1), value)).unzip();
            columns = names;
            InsertSource::Rows(vec![row])
        } else {
            let body = self.query_in(&body)?;
            InsertSource::Query(if ctes.is_empty() {
                body
            } else {
                Query::new(QueryKind::With { ctes, recursive, body: body.clone() }, &body.span)
            })
        };
        Ok(Change::Insert(Insert { name, columns, source, skips_duplicates, overrides }))
    }

    fn row(&mut self, mut words: Cursor) -> Result<Vec<Option<Term>>> {
        words.eat("ROW");
        let mut cells = words.group()?;
        words.finish()?;
        if cells.is_done() {
            Ok(Vec::new())
        } else {
            cells.list().iter().map(|cell| self.value_or_default(cell)).collect()
        }
    }

    fn value_or_default(&mut self, words: &Cursor) -> Result<Option<Term>> {
        if words.sees("DEFAULT") && words.range().len() == 1 { Ok(None) } else { self.term_in(words).map(Some) }
    }

    /// `a = 1, t.b = DEFAULT`.
    fn assigned(&mut self, mut words: Cursor) -> Result<Vec<(Vec<String>, Option<Term>)>> {
        let assignment = |mut part: Cursor| {
            if part.sees("(") {
                return Err(part.unsupported(" after SET").help("give each column its own value"));
            }
            let mut path = vec![part.name()?];
            while part.eat(".") {
                path.push(part.name()?);
            }
            part.expect("=").and_then(|()| self.value_or_default(&part)).map(|value| (path, value))
        };
        words.list().into_iter().map(assignment).collect()
    }

    /// The rows of a dump, each cell between tabs.
    pub(super) fn copy(&mut self, mut words: Cursor) -> Result<Change> {
        let (start, _copy) = (words.clone(), words.word());
        let (name, columns) = (words.path()?, words.optional_names()?);
        let rows = self.tokens.rows_after(words.end).filter(|_| words.eat("FROM stdin") && words.is_done());
        let rows = rows.ok_or_else(|| {
            start.unsupported("").help("load a file with --table; the rows of a dump end with a line `\\.`")
        })?;
        let mut at = 0;
        let mut row = |line: &str| {
            let span = rows.slice(at..at + line.trim_end().len());
            at += line.len();
            let cell = |cell: &str| {
                Some(if cell == "\\N" {
                    Term::literal(Value::Null, Type::Void, &span)
                } else {
                    Term::literal(unescaped(cell), Type::String, &span)
                })
            };
            line.trim_end_matches(['\r', '\n']).split('\t').map(cell).collect()
        };
        let source = InsertSource::Rows(rows.text().split_inclusive('\n').map(&mut row).collect());
        Ok(Change::Insert(Insert { name, columns, source, skips_duplicates: None, overrides: true }))
    }

    fn update(&mut self, mut words: Cursor, ctes: Vec<Cte>, recursive: bool) -> Result<Change> {
        let (tables, ()) = (words.until(&["SET"]), words.expect("SET")?);
        let assigned = self.assigned(words.until(&["FROM", "WHERE", "ORDER BY", "LIMIT"]))?;
        let is_mysql = self.dialect() == DialectName::MySql;
        let others = (!is_mysql && words.eat("FROM")).then(|| words.until(&["WHERE"]));
        let alias = match assigned
            .iter()
            .filter_map(|(path, _)| path.len().checked_sub(2).map(|at| &path[at]))
            .unique()
            .collect_vec()[..]
        {
            [] => None,
            [alias, ..] if !is_mysql => {
                return Err(foreign(
                    "table's name before a column in SET",
                    &format!("leave out `{alias}.`"),
                    &tables.span(),
                )
                .without_kind());
            }
            [alias] => Some(alias.clone()),
            _ => return Err(Diagnostic::unsupported("one UPDATE of several tables").help("update each by itself")),
        };
        let target = self.target([tables].into_iter().chain(others).collect(), alias, words, (ctes, recursive))?;
        Ok(Change::Update {
            target,
            assignments: assigned.into_iter().map(|(mut path, value)| (path.remove(path.len() - 1), value)).collect(),
        })
    }

    fn delete(&mut self, mut words: Cursor, ctes: Vec<Cte>, recursive: bool) -> Result<Change> {
        let is_mysql = self.dialect() == DialectName::MySql;
        let mut alias = (is_mysql && !words.sees("FROM")).then(|| words.name()).transpose()?;
        words.eat(". *");
        words.expect("FROM")?;
        let ends = ["USING", "WHERE", "ORDER BY", "LIMIT"];
        let mut tables = vec![words.until(&ends[usize::from(alias.is_some())..])];
        if words.eat("USING") {
            if is_mysql {
                alias = Some(tables.remove(0).name()?);
            }
            tables.push(words.until(&ends[1..]));
        }
        self.target(tables, alias, words, (ctes, recursive)).map(Change::Delete)
    }

    /// Without an `alias`, the first of the tables is changed. `words` are the clauses from WHERE on.
    fn target(
        &mut self,
        lists: Vec<Cursor>,
        alias: Option<String>,
        mut words: Cursor,
        (ctes, recursive): (Vec<Cte>, bool),
    ) -> Result<Target> {
        let parse = |list: &Cursor| {
            self.tokens.parse(list.range(), |parser| parser.parse_comma_separated(Parser::parse_table_and_joins))
        };
        let tables: Vec<_> = lists.iter().map(parse).flatten_ok().try_collect()?;
        let from = self.tables(&tables)?.ok_or_else(|| words.unexpected("a table"))?;
        let named = from.tables();
        let found = named.iter().find(|(own, _)| alias.as_ref().is_none_or(|alias| same_name(own, alias)));
        let (alias, table) = found.filter(|(_, table)| !ctes.iter().any(|cte| same_name(&cte.name, table))).cloned().ok_or_else(|| {
            Diagnostic::new("only a table can be changed, and not a CTE or a subquery")
                .at(&lists[0].span())
                .help("find the keys of the rows in the CTE, and write DELETE FROM table WHERE id IN (SELECT id FROM ...)")
        })?;
        let is_mysql = self.dialect() == DialectName::MySql;
        let filter = words.eat("WHERE").then(|| self.term_in(&words.until(&["ORDER BY", "LIMIT"]))).transpose()?;
        let order = match is_mysql && words.eat("ORDER BY") {
            true => self.tokens.parse(words.until(&["LIMIT"]).range(), |parser| {
                parser.parse_comma_separated(Parser::parse_order_by_expr)
            })?,
            false => Vec::new(),
        };
        let limit = (is_mysql && words.eat("LIMIT")).then(|| self.term_in(&words.until(&[]))).transpose()?;
        words.finish()?;
        Ok(Target { table, alias, ctes, recursive, from, filter, order: self.sort_keys(&order)?, limit })
    }
}

fn unescaped(cell: &str) -> String {
    const CODES: [(&str, &str); 6] =
        [("\\n", "\n"), ("\\t", "\t"), ("\\r", "\r"), ("\\b", "\u{8}"), ("\\f", "\u{c}"), ("\\v", "\u{b}")];
    cell.split("\\\\")
        .map(|part| CODES.iter().fold(part.to_owned(), |part, (code, meant)| part.replace(code, meant)))
        .join("\\")
}
