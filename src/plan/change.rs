//! The statements of PostgreSQL and MySQL that set tables up and change them.

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::plan::SortKey;
use crate::plan::syntax::{Cte, Existing, Query, QueryKind, Term, TermKind};
use crate::value::{Labels, Type, Value};

#[derive(Clone, Debug)]
pub(crate) enum Change {
    CreateTable {
        name: String,
        existing: Existing,
        temporary: bool,
        elements: Vec<Alteration>,
        rows: Option<(Query, Vec<String>)>,
    },
    Alter {
        name: String,
        if_exists: bool,
        alterations: Vec<Alteration>,
    },
    Insert(Insert),
    /// A value of None is the column's default.
    Update {
        target: Target,
        assignments: Vec<(String, Option<Term>)>,
    },
    Delete(Target),
    Truncate {
        names: Vec<String>,
        restart: bool,
        cascade: bool,
    },
    Drop {
        names: Vec<String>,
        if_exists: bool,
        cascade: bool,
    },
    DropDatabase {
        name: String,
        if_exists: bool,
    },
    CreateEnum(Arc<Labels>),
    DropEnum(String),
    /// `setval`. The value is the next one, unless it `is_used`.
    SetValue {
        name: String,
        value: i64,
        is_used: bool,
    },
    /// CREATE SEQUENCE, or ALTER SEQUENCE ... RESTART.
    SetSequence {
        name: String,
        next: i64,
        step: Option<i64>,
    },
    /// `SET @x = 1`. A setting's name starts with `@@`.
    Assign(Vec<(String, Term)>),
    SearchPath(Vec<String>),
    Begin,
    Commit,
    Rollback,
    /// One that changes no answer, such as CREATE INDEX.
    Nothing,
}

/// A part of CREATE TABLE or of ALTER TABLE.
#[derive(Clone, Debug)]
pub(crate) enum Alteration {
    AddColumn {
        column: DeclaredColumn,
        if_missing: bool,
        place: Option<Place>,
    },
    /// MySQL's MODIFY and CHANGE, which declare the column anew.
    Redeclare {
        name: String,
        column: DeclaredColumn,
        place: Option<Place>,
    },
    /// PostgreSQL's ALTER COLUMN ... TYPE, which keeps all else.
    Retype {
        column: DeclaredColumn,
        using: Option<Term>,
    },
    SetDefault(String, Option<ColumnDefault>),
    SetNullable(String, bool),
    DropColumn {
        name: String,
        if_exists: bool,
    },
    RenameColumn(String, String),
    Rename(String),
    Add {
        name: Option<String>,
        constraint: Constraint,
    },
    DropConstraint {
        name: String,
        if_exists: bool,
    },
    /// The columns and the keys of another table.
    Like {
        table: String,
        with_constraints: bool,
    },
    /// The next number of the AUTO_INCREMENT column.
    CountFrom(i64),
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    First,
    After(String),
}

#[derive(Clone, Debug)]
pub(crate) struct DeclaredColumn {
    pub name: String,
    pub ty: Type,
    pub nullable: bool,
    /// What its type does not say of the values that it takes.
    pub length: Option<Length>,
    pub default: Option<ColumnDefault>,
    /// What MySQL puts there when the row changes.
    pub on_update: Option<Term>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Length {
    Characters(usize),
    /// The same, for MySQL's CHAR, which drops the spaces at the end.
    Trimmed(usize),
    /// A number between these.
    Within(i64, i64),
    /// A time with so many places of a second.
    Places(u8),
    Uuid,
}

#[derive(Clone, Debug)]
pub(crate) enum ColumnDefault {
    Value(Term),
    /// SERIAL or an identity. Under `always`, INSERT gives no value of its own.
    Counter {
        sequence: String,
        start: i64,
        step: i64,
        always: bool,
    },
    /// MySQL's, which goes on from the highest value that the column has had, and also stands in for NULL and 0.
    AutoIncrement(String),
    Sequence(String),
    /// Worked out from the row's other columns.
    Generated(Term),
}

#[derive(Clone, Debug)]
pub(crate) enum Constraint {
    Key {
        columns: Vec<String>,
        primary: bool,
    },
    Check(Term),
    /// Without `parent_columns`, the parent's primary key is meant.
    Reference {
        columns: Vec<String>,
        parent: String,
        parent_columns: Vec<String>,
        on_delete: Action,
        on_update: Action,
    },
}

/// What becomes of a row when the row that it refers to goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Refuse,
    Cascade,
    SetNull,
}

#[derive(Clone, Debug)]
pub(crate) struct Insert {
    pub name: String,
    pub columns: Vec<String>,
    pub source: InsertSource,
    /// INSERT IGNORE, or ON CONFLICT DO NOTHING with the columns of its key.
    pub skips_duplicates: Option<Vec<String>>,
    /// OVERRIDING SYSTEM VALUE.
    pub overrides: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum InsertSource {
    /// None is the word DEFAULT.
    Rows(Vec<Vec<Option<Term>>>),
    Query(Query),
}

/// The rows that an UPDATE or a DELETE is about.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub table: String,
    /// Its name in `from`.
    pub alias: String,
    pub ctes: Vec<Cte>,
    pub recursive: bool,
    pub from: Query,
    pub filter: Option<Term>,
    pub order: Vec<SortKey<Term>>,
    pub limit: Option<Term>,
}

/// The column that numbers the rows of the table that a statement changes. PostgreSQL's users know it, and `*` leaves it out.
pub(crate) const ROW_ID: &str = "ctid";

impl Term {
    /// With a term in place of each name for which `replacement` gives one, outside subqueries and windows.
    pub(crate) fn with_names_replaced(&self, replacement: &dyn Fn(&[String]) -> Option<Self>) -> Self {
        let mut kind = TermKind::clone(&self.kind);
        let children: Vec<&mut Self> = match &mut kind {
            TermKind::Name(path) => return replacement(path).unwrap_or_else(|| self.clone()),
            TermKind::Call(call) => call.args.iter_mut().collect(),
            TermKind::Cast { term, .. } => vec![term],
            TermKind::Case { branches, otherwise } => {
                branches.iter_mut().flat_map(|(when, then)| [when, then]).chain(otherwise).collect()
            }
            _ => Vec::new(),
        };
        children.into_iter().for_each(|child| *child = child.with_names_replaced(replacement));
        Self::new(kind, &self.span)
    }
    /// The name in `nextval('name')`.
    pub(crate) fn sequence(&self) -> Option<String> {
        let TermKind::Call(call) = &*self.kind else { return None };
        match &*call.args.first().filter(|_| call.name == "nextval")?.kind {
            TermKind::Literal(Value::Text(name), _) => Some(name.replace('"', "")),
            _ => None,
        }
    }
}

impl Query {
    /// The stored tables of a FROM clause, each after the name that it has there.
    pub(crate) fn tables(&self) -> Vec<(String, String)> {
        match &*self.kind {
            QueryKind::Table(name) => vec![(name.rsplit('.').next().unwrap_or(name).to_owned(), name.clone())],
            QueryKind::Alias { input, name, .. } if let QueryKind::Table(table) = &*input.kind => {
                vec![(name.clone(), table.clone())]
            }
            QueryKind::Join { left, right, .. } => [left.tables(), right.tables()].concat(),
            _ => Vec::new(),
        }
    }
}
