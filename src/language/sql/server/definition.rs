//! CREATE and ALTER.

use std::sync::Arc;

use itertools::Itertools;

use super::cursor::Cursor;
use super::statement::whole_path;
use super::types;
use crate::diagnostic::{DialectName, Result, Span};
use crate::language::sql::Lowering;
use crate::language::sql::mistakes::foreign;
use crate::plan::change::{Action, Alteration, Change, ColumnDefault, Constraint, DeclaredColumn, Length, Place};
use crate::plan::syntax::{Existing, Query, QueryKind, Statement, TableKind, Term};
use crate::value::{Collation, Labels, Type};

/// What can follow a column's type, and so ends its DEFAULT.
const COLUMN_OPTIONS: [&str; 15] = [
    "NOT NULL",
    "NULL",
    "PRIMARY",
    "UNIQUE",
    "CHECK",
    "REFERENCES",
    "CONSTRAINT",
    "GENERATED",
    "COLLATE",
    "AUTO_INCREMENT",
    "COMMENT",
    "ON UPDATE",
    "FIRST",
    "AFTER",
    "KEY",
];

/// A column, and the constraints that stand with it.
type Column = (DeclaredColumn, Vec<Alteration>, Option<Place>);

impl Lowering<'_> {
    pub(super) fn create(&mut self, mut words: Cursor) -> Result<Statement> {
        let is_mysql = self.dialect() == DialectName::MySql;
        let replaces = words.eat("OR REPLACE");
        if words.sees_any(&["ALGORITHM", "DEFINER", "SQL SECURITY"]) {
            words.until(&["VIEW", "PROCEDURE", "FUNCTION", "TRIGGER"]);
        }
        words.eat_any(&["LOCAL", "GLOBAL", "UNLOGGED"]);
        let temporary = words.eat("TEMPORARY") || (!is_mysql && words.eat("TEMP"));
        let (start, is_materialized, unique) =
            (words.clone(), !is_mysql && words.eat("MATERIALIZED"), words.eat("UNIQUE"));
        let kind = words.word().to_lowercase();
        let existing = if words.eat("IF NOT EXISTS") {
            Existing::Keep
        } else if replaces {
            Existing::Replace
        } else {
            Existing::Refuse
        };
        let change = match kind.as_str() {
            "table" if replaces => {
                return Err(foreign("CREATE OR REPLACE TABLE", "write DROP TABLE IF EXISTS first", &start.span()));
            }
            "table" => self.server_table(words, existing, temporary)?,
            "view" if is_materialized => self.server_table(words, existing, false)?,
            "view" if temporary && is_mysql => {
                return Err(foreign(
                    "temporary views",
                    "write CREATE VIEW",
                    &self.tokens.span(start.at - 1..start.at + 1),
                ));
            }
            "view" => {
                let (name, columns, ()) = (words.path()?, words.optional_names()?, words.expect("AS")?);
                let query = self.query_in(&words.until(&["WITH CHECK", "WITH CASCADED", "WITH LOCAL"]))?;
                return Ok(Statement::Define {
                    name,
                    kind: if temporary { TableKind::TempView } else { TableKind::View },
                    existing,
                    columns,
                    query,
                });
            }
            "index" if unique => {
                let name = (!words.sees("ON")).then(|| words.word());
                words.expect("ON")?;
                let table = words.path()?;
                words.until(&["("]);
                let constraint = Constraint::Key { columns: words.names()?, primary: false };
                if !words.is_done() {
                    return Err(words.unsupported(" in a unique index"));
                }
                Change::Alter { name: table, if_exists: false, alterations: vec![Alteration::Add { name, constraint }] }
            }
            "index" | "fulltext" => Change::Nothing,
            "database" if !is_mysql => Change::Nothing,
            "database" | "schema" => {
                let name = words.name()?;
                let collation = if is_mysql { self.options(&mut words)?.0 } else { None };
                self.collations.extend(collation.map(|collation| (name.to_lowercase(), collation)));
                return Ok(Statement::CreateDatabase { name, existing });
            }
            "type"
                if words.clone().path().is_ok()
                    && self.tokens.find(words.range(), "AS ENUM").is_some()
                    && !is_mysql =>
            {
                let (name, ()) = (words.path()?, words.expect("AS ENUM")?);
                Change::CreateEnum(labels(name, &mut words)?)
            }
            "sequence" if !is_mysql => {
                let (name, (next, step)) = (words.path()?, counter(&mut words)?);
                Change::SetSequence { name, next, step: Some(step) }
            }
            "temp" => {
                return Err(foreign("TEMP", "write CREATE TEMPORARY TABLE", &self.tokens.span(start.at..start.at + 1)));
            }
            _ => return Err(start.unsupported(" after CREATE")),
        };
        Ok(Statement::Change(Box::new(change)))
    }

    fn server_table(&mut self, mut words: Cursor, existing: Existing, temporary: bool) -> Result<Change> {
        let name = words.path()?;
        let body = (words.sees("(") && !self.tokens.begins_query(words.at)).then(|| words.group()).transpose()?;
        let like = words.sees("LIKE").then(|| words.until(&[]));
        words.eat_any(&["ON COMMIT PRESERVE ROWS", "WITHOUT OIDS"]);
        let (collation, start) = self.options(&mut words)?;
        let database = name.split_once('.').map_or(self.database.as_str(), |(database, _)| database);
        let collation = collation.or(self.collations.get(&database.to_lowercase()).copied());
        self.collations.extend(collation.map(|collation| (format!(".{}", name.to_lowercase()), collation)));
        let has_as = words.eat("AS");
        let query = (has_as || !words.is_done())
            .then(|| self.query_in(&words.until(&["WITH DATA", "WITH NO DATA"])))
            .transpose()?;
        if let Some(query) = query.as_ref().filter(|_| !has_as && self.dialect() == DialectName::Postgres) {
            return Err(foreign(
                "CREATE TABLE ... SELECT",
                "put AS before the query, or end the statement with `;`",
                &query.span,
            ));
        }
        let none = |input: Query| QueryKind::Limit {
            count: Some(Term::integer(0, &input.span)),
            offset: None,
            with_ties: false,
            input,
        };
        let query = query
            .map(|query| if words.sees("WITH NO DATA") { Query::new(none(query.clone()), &query.span) } else { query });
        let (mut elements, mut names) = (Vec::new(), Vec::new());
        for mut part in body.into_iter().chain(like).flat_map(|mut body| body.list()) {
            if query.is_some() && self.dialect() == DialectName::Postgres {
                names.push(part.name().and_then(|name| part.finish().map(|()| name))?);
            } else if part.eat("LIKE") {
                let table = part.path()?;
                elements.push(Alteration::Like {
                    table,
                    with_constraints: self.dialect() == DialectName::MySql || part.sees("INCLUDING ALL"),
                });
            } else {
                elements.extend(self.element(part, &name, false)?);
            }
        }
        if elements.is_empty() && query.is_none() {
            return Err(words.unexpected("the columns in parentheses, or AS and a query"));
        }
        // A key can be named before its columns.
        elements.sort_by_key(|element| match element {
            Alteration::Add { constraint, .. } => 1 + u8::from(matches!(constraint, Constraint::Reference { .. })),
            _ => 0,
        });
        elements.extend(start.map(Alteration::CountFrom));
        Ok(Change::CreateTable { name, existing, temporary, elements, rows: query.map(|query| (query, names)) })
    }

    /// A column or a constraint of `table`.
    fn element(&mut self, mut words: Cursor, table: &str, if_missing: bool) -> Result<Vec<Alteration>> {
        let is_mysql = self.dialect() == DialectName::MySql;
        if is_mysql
            && words.sees_any(&["KEY", "INDEX", "FULLTEXT", "SPATIAL"])
            && self.tokens.find(words.range(), "(").is_some()
        {
            return Ok(Vec::new());
        }
        let openings = ["PRIMARY KEY", "UNIQUE", "CHECK", "FOREIGN KEY"];
        let is_named = words.eat("CONSTRAINT");
        if !is_named && !words.sees_any(&openings) {
            let (column, constraints, place) = self.server_column(words, table)?;
            return Ok([Alteration::AddColumn { column, if_missing, place }].into_iter().chain(constraints).collect());
        }
        let mut name = (!words.sees_any(&openings)).then(|| words.name()).transpose()?;
        let constraint = if words.eat("CHECK") {
            Constraint::Check(self.term_in(&words.group()?)?)
        } else {
            let (primary, is_reference) = (words.eat("PRIMARY KEY"), words.eat("FOREIGN KEY"));
            if !primary && !is_reference {
                words.expect("UNIQUE")?;
                words.eat_any(&["KEY", "INDEX"]);
            }
            if is_mysql && !words.sees("(") {
                name = name.or(Some(words.name()?));
            }
            let columns = words.names()?;
            if is_reference {
                words.expect("REFERENCES").and_then(|()| reference(columns, &mut words))?
            } else {
                Constraint::Key { columns, primary }
            }
        };
        words.eat_any(&["USING BTREE", "NOT DEFERRABLE", "ENFORCED"]);
        if !words.is_done() && !words.sees_any(&openings) && !words.sees("CONSTRAINT") {
            return Err(words.unsupported(" after a constraint"));
        }
        words.finish().map(|()| vec![Alteration::Add { name, constraint }])
    }

    fn server_column(&mut self, mut words: Cursor, table: &str) -> Result<Column> {
        let (is_mysql, span) = (self.dialect() == DialectName::MySql, words.span());
        let name = words.name()?;
        let mut column = self.typed_column(name, &mut words, table, &span)?;
        let (mut constraints, mut place, mut label) = (Vec::new(), None, None);
        let key = |primary| Constraint::Key { columns: vec![column.name.clone()], primary };
        let (primary, unique) = (key(true), key(false));
        if is_mysql && matches!(column.default, Some(ColumnDefault::AutoIncrement(_))) {
            constraints.push(Alteration::Add { name: None, constraint: unique.clone() });
        }
        while !words.is_done() {
            let mut add = |constraint| constraints.push(Alteration::Add { name: label.take(), constraint });
            let here = self.tokens.span(words.at..words.at + 1);
            match () {
                () if words.eat("NOT NULL") => column.nullable = false,
                () if words.eat("NULL") => {}
                () if words.eat("PRIMARY KEY") || (is_mysql && words.eat("KEY")) => add(primary.clone()),
                () if words.eat_any(&["UNIQUE KEY", "UNIQUE"]) => add(unique.clone()),
                () if words.eat("CHECK") => add(Constraint::Check(self.term_in(&words.group()?)?)),
                // MySQL reads this, and does nothing.
                () if words.eat("REFERENCES") => Some(reference(vec![column.name.clone()], &mut words)?)
                    .filter(|_| !is_mysql)
                    .into_iter()
                    .for_each(add),
                () if words.eat("CONSTRAINT") => label = Some(words.name()?),
                () if words.eat("DEFAULT") => column.default = Some(self.default(&mut words)?),
                () if words.sees("AUTO_INCREMENT") && !is_mysql => {
                    return Err(foreign("AUTO_INCREMENT", "declare the column as SERIAL", &here));
                }
                () if words.eat("AUTO_INCREMENT") => {
                    (column.default, column.nullable) =
                        (Some(ColumnDefault::AutoIncrement(sequence(table, &column.name))), false)
                }
                () if words.sees("IDENTITY") => {
                    return Err(foreign(
                        "IDENTITY(...)",
                        self.dialect().pick("", "declare the column as SERIAL", "write AUTO_INCREMENT"),
                        &here,
                    ));
                }
                () if words.sees("GENERATED") || (is_mysql && words.sees("AS")) => {
                    column.default = Some(self.generated(&mut words, sequence(table, &column.name))?);
                    column.nullable &= matches!(column.default, Some(ColumnDefault::Generated(_)));
                }
                () if words.eat_any(&["COLLATE", "CHARACTER SET", "CHARSET"]) => {
                    let collation = types::collation(&words.path().unwrap_or_else(|_| words.word()), &here)?;
                    if column.ty.collation().is_some() && (is_mysql || collation == Collation::BYTES) {
                        column.length = column.length.or(if let Type::Varchar(Some(most)) = column.ty {
                            Some(Length::Characters(most as usize))
                        } else {
                            None
                        });
                        column.ty = Type::Text(collation);
                    }
                }
                () if is_mysql && words.eat("COMMENT") => words.at += 1,
                () if is_mysql && words.eat("ON UPDATE") => column.on_update = Some(self.term_in(&value(&mut words))?),
                () if is_mysql && words.eat("FIRST") => place = Some(Place::First),
                () if is_mysql && words.eat("AFTER") => place = Some(Place::After(words.name()?)),
                () if words.sees_any(&["DEFERRABLE", "NOT", "INVISIBLE", "NULLS", "BINARY"]) => {
                    return Err(words.unsupported(" in a column"));
                }
                () => return Err(words.unexpected("a comma")),
            }
        }
        Ok((column, constraints, place))
    }

    /// A column with its type, and with nothing else.
    fn typed_column(&self, name: String, words: &mut Cursor, table: &str, span: &Span) -> Result<DeclaredColumn> {
        let (dialect, sequence) = (self.dialect(), sequence(table, &name));
        let mut column = DeclaredColumn {
            name,
            ty: Type::Int,
            nullable: true,
            length: None,
            default: None,
            on_update: None,
            span: span.clone(),
        };
        let serial = [
            ("SERIAL", Type::Int),
            ("BIGSERIAL", Type::BigInt),
            ("SMALLSERIAL", Type::SmallInt),
            ("SERIAL4", Type::Int),
            ("SERIAL8", Type::BigInt),
        ];
        if dialect == DialectName::MySql && words.eat("SERIAL") {
            (column.ty, column.nullable, column.default) =
                (Type::Unsigned(64), false, Some(ColumnDefault::AutoIncrement(sequence)));
        } else if dialect == DialectName::MySql && words.eat("ENUM") {
            column.ty = Type::Enum(labels("enum".to_owned(), words)?);
        } else if let Some((_, ty)) =
            serial.into_iter().find(|(word, _)| dialect == DialectName::Postgres && words.eat(word))
        {
            (column.ty, column.nullable, column.default) =
                (ty, false, Some(ColumnDefault::Counter { sequence, start: 1, step: 1, always: false }));
        } else if dialect == DialectName::Postgres && words.eat("UUID") {
            // Its text, in small letters, sorts as it does.
            (column.ty, column.length) = (Type::Text(Collation::BYTES), Some(Length::Uuid));
        } else if words.is_done() || !self.tokens.is_word(words.at) {
            return Err(words.unexpected("a type"));
        } else {
            let span = words.type_name().span();
            // A size that only rounds is no part of the type.
            let (text, lower) = (span.text(), span.one_line().to_lowercase());
            let places =
                lower.split(['(', ')']).nth(1).and_then(|sizes| sizes.rsplit(',').next()?.trim().parse::<u8>().ok());
            (column.ty, column.length) =
                match places.filter(|_| dialect == DialectName::Postgres && lower.starts_with("time")) {
                    Some(places) => (
                        types::declared(&lower.replace(&format!("({places})"), " "), &span)?.0,
                        Some(Length::Places(places)),
                    ),
                    None => types::declared(text, &span)?,
                };
        }
        let inherited = self.collations.get(&format!(".{}", table.to_lowercase()));
        if let (Type::Text(own), Some(collation)) = (&mut column.ty, inherited) {
            *own = *collation;
        }
        Ok(column)
    }

    fn default(&mut self, words: &mut Cursor) -> Result<ColumnDefault> {
        let term = self.term_in(&value(words))?;
        Ok(term.sequence().map_or_else(|| ColumnDefault::Value(term.clone()), ColumnDefault::Sequence))
    }

    fn generated(&mut self, words: &mut Cursor, sequence: String) -> Result<ColumnDefault> {
        let always = !words.eat("GENERATED BY DEFAULT");
        words.eat("GENERATED ALWAYS");
        words.expect("AS")?;
        if self.dialect() == DialectName::Postgres && words.eat("IDENTITY") {
            let (start, step) = if words.sees("(") { counter(&mut words.group()?)? } else { (1, 1) };
            return Ok(ColumnDefault::Counter { sequence, start, step, always });
        }
        let term = self.term_in(&words.group()?)?;
        words.eat_any(&["STORED", "VIRTUAL"]);
        Ok(ColumnDefault::Generated(term))
    }

    pub(super) fn alter(&mut self, mut words: Cursor) -> Result<Change> {
        if words.eat("SEQUENCE") && self.tokens.find(words.range(), "RESTART").is_some() {
            let (name, ()) = (words.path()?, words.expect("RESTART")?);
            words.eat("WITH");
            return Ok(Change::SetSequence {
                name,
                next: if words.is_done() { 1 } else { words.number()? },
                step: None,
            });
        }
        if ["OWNER TO", "OWNED BY"].iter().any(|owner| self.tokens.find(words.range(), owner).is_some()) {
            return Ok(Change::Nothing);
        }
        if !words.eat("TABLE") {
            return Err(words.unsupported(" after ALTER"));
        }
        let (if_exists, _only) = (words.eat("IF EXISTS"), words.eat("ONLY"));
        let name = words.path()?;
        let alterations =
            words.list().into_iter().map(|part| self.alteration(part, &name)).flatten_ok().try_collect()?;
        Ok(Change::Alter { name, if_exists, alterations })
    }

    fn alteration(&mut self, mut words: Cursor, table: &str) -> Result<Vec<Alteration>> {
        let (is_mysql, span) = (self.dialect() == DialectName::MySql, words.span());
        Ok(vec![match () {
            () if words.eat_any(&["ADD COLUMN", "ADD"]) => {
                let if_missing = !is_mysql && words.eat("IF NOT EXISTS");
                let parts = if is_mysql && words.sees("(") { words.group()?.list() } else { vec![words] };
                return parts.into_iter().map(|part| self.element(part, table, if_missing)).flatten_ok().collect();
            }
            () if words.sees_any(&["MODIFY", "CHANGE"]) && !is_mysql => {
                return Err(foreign("MODIFY or CHANGE", "write ALTER COLUMN name TYPE ...", &span));
            }
            () if words.sees_any(&["MODIFY", "CHANGE"]) => {
                let (renames, _column) = (words.word().eq_ignore_ascii_case("change"), words.eat("COLUMN"));
                let name = if renames { words.name()? } else { words.clone().name()? };
                let (column, constraints, place) = self.server_column(words, table)?;
                return Ok([Alteration::Redeclare { name, column, place }].into_iter().chain(constraints).collect());
            }
            () if words.eat_any(&["ALTER COLUMN", "ALTER"]) => self.column_alteration(words, table)?,
            () if words.eat("DROP PRIMARY KEY") => {
                Alteration::DropConstraint { name: "PRIMARY".to_owned(), if_exists: false }
            }
            () if words.eat_any(&["DROP INDEX", "DROP KEY"]) => {
                Alteration::DropConstraint { name: words.name()?, if_exists: true }
            }
            () if words.eat_any(&["DROP CONSTRAINT", "DROP FOREIGN KEY", "DROP CHECK"]) => {
                Alteration::DropConstraint { if_exists: words.eat("IF EXISTS"), name: words.name()? }
            }
            () if words.eat_any(&["DROP COLUMN", "DROP"]) => {
                Alteration::DropColumn { if_exists: !is_mysql && words.eat("IF EXISTS"), name: words.name()? }
            }
            () if words.eat_any(&["RENAME TO", "RENAME AS"]) => Alteration::Rename(whole_path(words)?),
            () if words.eat("RENAME COLUMN") || (!is_mysql && words.eat("RENAME")) => {
                let (old, ()) = (words.name()?, words.expect("TO")?);
                Alteration::RenameColumn(old, words.name()?)
            }
            () if words.eat("RENAME") => Alteration::Rename(whole_path(words)?),
            () if words.sees_any(&["DISABLE KEYS", "ENABLE KEYS", "ENGINE"]) => return Ok(Vec::new()),
            () if is_mysql && words.eat_any(&["AUTO_INCREMENT =", "AUTO_INCREMENT"]) => {
                Alteration::CountFrom(words.number()?)
            }
            () => return Err(words.unsupported(" in ALTER TABLE")),
        }])
    }

    fn column_alteration(&mut self, mut words: Cursor, table: &str) -> Result<Alteration> {
        let (span, name) = (words.span(), words.name()?);
        Ok(match () {
            () if words.eat("SET DEFAULT") => Alteration::SetDefault(name, Some(self.default(&mut words)?)),
            () if words.eat("DROP DEFAULT") => Alteration::SetDefault(name, None),
            () if self.dialect() == DialectName::MySql => {
                return Err(foreign(
                    "such ALTER COLUMN",
                    "write MODIFY, the column's name, and all of its definition",
                    &span,
                ));
            }
            () if words.eat("SET NOT NULL") => Alteration::SetNullable(name, false),
            () if words.eat("DROP NOT NULL") => Alteration::SetNullable(name, true),
            () if words.eat("ADD") => {
                Alteration::SetDefault(name.clone(), Some(self.generated(&mut words, sequence(table, &name))?))
            }
            () if words.eat_any(&["SET DATA TYPE", "TYPE"]) => {
                let column = self.typed_column(name, &mut words, table, &span)?;
                Alteration::Retype { column, using: words.eat("USING").then(|| self.term_in(&words)).transpose()? }
            }
            () if words.sees_any(&["SET", "DROP", "RESTART"]) => return Err(words.unsupported(" in ALTER COLUMN")),
            () => return Err(words.unexpected("TYPE, SET or DROP")),
        })
    }
}

/// The name of the sequence that numbers a column.
fn sequence(table: &str, column: &str) -> String {
    format!("{table}_{column}_seq")
}

/// The value of a DEFAULT, which can be NULL.
fn value<'a>(words: &mut Cursor<'a>) -> Cursor<'a> {
    let start = words.at;
    words.at = words.tokens.skip_parentheses(start).max(start + 1);
    Cursor::new(words.tokens, start..words.until(&COLUMN_OPTIONS).end.min(words.end))
}

fn labels(name: String, words: &mut Cursor) -> Result<Arc<Labels>> {
    let label = |mut part: Cursor| {
        let is_text = part.range().len() == 1 && part.span().text().starts_with(['\'', '"']);
        if is_text { Ok(part.word()) } else { Err(part.unexpected("a text in quotes")) }
    };
    Ok(Arc::new(Labels { name, values: words.group()?.list().into_iter().map(label).try_collect()? }))
}

/// The start and the step of a sequence.
fn counter(words: &mut Cursor) -> Result<(i64, i64)> {
    let (mut start, mut least, mut step) = (None, 1, 1);
    while !words.is_done() {
        match () {
            () if words.eat_any(&["START WITH", "START"]) => start = Some(words.number()?),
            () if words.eat_any(&["INCREMENT BY", "INCREMENT"]) => step = words.number()?,
            () if words.eat_any(&["NO MINVALUE", "NO CYCLE"]) => {}
            () if words.eat("MINVALUE") => least = words.number()?,
            () if words.sees("CYCLE") => return Err(words.unsupported(" in a sequence")),
            () => words.at += 1,
        }
    }
    Ok((start.unwrap_or(if step < 0 { -1 } else { least }), step))
}

/// What follows REFERENCES.
fn reference(columns: Vec<String>, words: &mut Cursor) -> Result<Constraint> {
    let (parent, parent_columns) = (words.path()?, words.optional_names()?);
    let mut actions = [Action::Refuse; 2];
    words.eat("MATCH SIMPLE");
    while let Some(at) = ["ON DELETE", "ON UPDATE"].iter().position(|event| words.eat(event)) {
        actions[at] = match () {
            () if words.eat("CASCADE") => Action::Cascade,
            () if words.eat("SET NULL") => Action::SetNull,
            () if words.eat_any(&["RESTRICT", "NO ACTION"]) => Action::Refuse,
            () => return Err(words.unsupported(" in a foreign key")),
        };
    }
    Ok(Constraint::Reference { columns, parent, parent_columns, on_delete: actions[0], on_update: actions[1] })
}
