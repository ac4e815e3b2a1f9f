//! What a front end hands to analysis: the user's query, with names still as text and types not yet known.

use std::sync::Arc;

use super::{Clauses, ColumnId, Frame, JoinKind, Plan, SetKind, SortKey, SubqueryKind};
use crate::diagnostic::Span;
use crate::value::{Field, Type, Value};

/// An expression as written: a SQL expression, or a PySpark `Column`.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub kind: Arc<TermKind>,
    pub span: Span,
    /// The number of nodes outside its subqueries, counting a shared one each time.
    pub size: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum TermKind {
    Literal(Value, Type),
    /// `amount`, `s.amount` or `point.x`.
    Name(Vec<String>),
    /// `df.amount`: the column with this id in that DataFrame.
    ColumnOf {
        frame: Plan,
        id: ColumnId,
        name: String,
    },
    /// `*`, `s.*` or `* EXCEPT (rn)`.
    Star {
        qualifier: Option<String>,
        except: Vec<Term>,
    },
    /// `df["*"]`: the columns of that DataFrame, also after a join.
    AllOf(Plan),
    /// A function, or an operator under its symbol.
    Call(CallTerm),
    Over(Term, WindowTerm),
    Cast {
        term: Term,
        to: Type,
        or_null: bool,
    },
    Case {
        branches: Vec<(Term, Term)>,
        otherwise: Option<Term>,
    },
    /// `array[0]`, or a struct's field by name.
    Item(Term, Term),
    Lambda(Vec<String>, Term),
    Subquery {
        kind: SubqueryKind,
        query: Query,
        needles: Vec<Term>,
    },
    /// Several names are for a function that gives several columns, such as `posexplode`.
    Alias(Term, Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CallTerm {
    pub name: String,
    pub args: Vec<Term>,
    pub distinct: bool,
    pub ignore_nulls: Option<bool>,
    pub filter: Option<Term>,
    pub within_group: Vec<SortKey<Term>>,
    /// What is called, if that is not found by its name.
    pub user_function: Option<Arc<dyn super::UserFunction>>,
    /// The name is that of a function of Spark's, which the user did not type and the dialect may lack.
    pub is_internal: bool,
}

/// What follows OVER, or a PySpark `WindowSpec`.
#[derive(Clone, Debug, Default)]
pub(crate) struct WindowTerm {
    pub partition: Vec<Term>,
    pub order: Vec<SortKey<Term>>,
    pub frame: Option<Frame<Term>>,
    pub clauses: Clauses,
}

impl TermKind {
    pub(crate) fn children(&self) -> Vec<&Term> {
        match self {
            Self::Literal(..) | Self::Name(_) | Self::ColumnOf { .. } | Self::AllOf(_) => Vec::new(),
            Self::Star { except: terms, .. } | Self::Subquery { needles: terms, .. } => terms.iter().collect(),
            Self::Call(call) => {
                call.args.iter().chain(&call.filter).chain(call.within_group.iter().map(|key| &key.expr)).collect()
            }
            Self::Over(call, window) => {
                [call].into_iter().chain(&window.partition).chain(window.order.iter().map(|key| &key.expr)).collect()
            }
            Self::Cast { term, .. } | Self::Lambda(_, term) | Self::Alias(term, _) => vec![term],
            Self::Case { branches, otherwise } => {
                branches.iter().flat_map(|(when, then)| [when, then]).chain(otherwise).collect()
            }
            Self::Item(parent, key) => vec![parent, key],
        }
    }
}

impl Term {
    pub(crate) fn new(kind: TermKind, span: &Span) -> Self {
        let size = kind.children().iter().fold(1usize, |size, child| size.saturating_add(child.size));
        Self { kind: Arc::new(kind), span: span.clone(), size }
    }

    pub(crate) fn literal(value: impl Into<Value>, ty: Type, span: &Span) -> Self {
        Self::new(TermKind::Literal(value.into(), ty), span)
    }

    /// An integer literal: INT if it fits, and BIGINT if not.
    pub(crate) fn integer(number: i64, span: &Span) -> Self {
        Self::literal(number, if Type::Int.int_range().contains(&number) { Type::Int } else { Type::BigInt }, span)
    }

    pub(crate) fn star(span: &Span) -> Self {
        Self::new(TermKind::Star { qualifier: None, except: Vec::new() }, span)
    }

    pub(crate) fn call(name: &str, args: Vec<Self>, span: &Span) -> Self {
        Self::new(TermKind::Call(CallTerm { name: name.to_owned(), args, ..CallTerm::default() }), span)
    }

    /// See [`CallTerm::is_internal`].
    pub(crate) fn internal_call(name: &str, args: Vec<Self>, span: &Span) -> Self {
        Self::new(
            TermKind::Call(CallTerm { name: name.to_owned(), args, is_internal: true, ..CallTerm::default() }),
            span,
        )
    }

    /// Whether it, or a part of it outside any subquery, is `wanted`.
    pub(crate) fn has(&self, wanted: &dyn Fn(&TermKind) -> bool) -> bool {
        wanted(&self.kind) || self.kind.children().iter().any(|child| child.has(wanted))
    }

    pub(crate) fn alias(self, name: &str) -> Self {
        let span = self.span.clone();
        Self::new(TermKind::Alias(self, vec![name.to_owned()]), &span)
    }
}

/// A relation as written in SQL. PySpark needs none: each DataFrame method is analysed at once.
#[derive(Clone, Debug)]
pub(crate) struct Query {
    pub kind: Arc<QueryKind>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum QueryKind {
    Table(String),
    /// A DataFrame that is used as a subquery.
    Analysed(Plan),
    Values(Vec<Vec<Term>>),
    /// `FROM range(5)` or `FROM explode(...)`.
    Function(CallTerm),
    Select(Box<Select>),
    Join {
        left: Query,
        right: Query,
        kind: JoinKind,
        on: JoinOn,
    },
    Set {
        left: Query,
        right: Query,
        kind: SetKind,
        all: bool,
    },
    /// `AS name (columns)`. An unnamed derived table has no name, but is closed off all the same.
    Alias {
        input: Query,
        name: String,
        columns: Vec<String>,
    },
    With {
        ctes: Vec<Cte>,
        recursive: bool,
        body: Query,
    },
    Sort(Query, Vec<SortKey<Term>>),
    Limit {
        input: Query,
        count: Option<Term>,
        offset: Option<Term>,
        with_ties: bool,
    },
    /// `LATERAL VIEW explode(...) name AS columns`.
    LateralView {
        input: Query,
        generator: Term,
        outer: bool,
        name: String,
        columns: Vec<String>,
    },
    Pivot {
        input: Query,
        aggregates: Vec<Term>,
        column: Term,
        values: Vec<Term>,
    },
    Unpivot(Query, Unpivot),
}

/// `UNPIVOT (value FOR name IN (values))`.
#[derive(Clone, Debug)]
pub(crate) struct Unpivot {
    /// The columns to keep. SQL lists none, and keeps all others.
    pub ids: Option<Vec<Term>>,
    /// If there are none, all columns that are not kept.
    pub values: Vec<Term>,
    pub name: String,
    pub value: String,
    pub keeps_nulls: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Cte {
    pub name: String,
    pub columns: Vec<String>,
    pub query: Query,
}

#[derive(Clone, Debug)]
pub(crate) enum JoinOn {
    Nothing,
    Condition(Term),
    Using(Vec<String>),
    Natural,
}

/// One SELECT, or the same work asked for by `select` or `groupBy(...).agg(...)`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Select {
    pub distinct: bool,
    /// PostgreSQL's DISTINCT ON: the first row for each value of these.
    pub distinct_on: Vec<Term>,
    pub items: Vec<Term>,
    pub from: Option<Query>,
    pub filter: Option<Term>,
    pub group_by: Option<GroupBy>,
    pub having: Option<Term>,
    pub qualify: Option<Term>,
    /// PostgreSQL and MySQL check the keys of these even if no call names them.
    pub named_windows: Vec<WindowTerm>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct GroupBy {
    pub keys: Vec<Term>,
    /// GROUP BY ALL: the keys are the select items without aggregates.
    pub all: bool,
    /// For ROLLUP, CUBE and GROUPING SETS: each set of keys to group by, as positions in `keys`.
    pub sets: Vec<Vec<usize>>,
    pub span: Span,
}

impl GroupBy {
    /// The sets of `ROLLUP` over so many keys.
    pub(crate) fn rollup(keys: usize) -> Vec<Vec<usize>> {
        (0..=keys).rev().map(|kept| (0..kept).collect()).collect()
    }

    /// The sets of `CUBE`, but no more than analysis needs to see that they are too many.
    pub(crate) fn cube(keys: usize) -> Vec<Vec<usize>> {
        itertools::Itertools::powerset(0..keys).take(MAX_GROUPING_SETS + 1).collect()
    }
}

pub(crate) const MAX_GROUPING_SETS: usize = 4096;

impl Query {
    pub(crate) fn new(kind: QueryKind, span: &Span) -> Self {
        Self { kind: Arc::new(kind), span: span.clone() }
    }
}

/// One statement of a SQL program.
#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Query(Query),
    /// Bare expressions, each of which adds a column to the current table.
    Columns(Vec<Term>),
    /// CREATE VIEW, or CREATE TABLE ... AS.
    Define {
        name: String,
        kind: TableKind,
        existing: Existing,
        columns: Vec<String>,
        query: Query,
    },
    CreateTable {
        name: String,
        existing: Existing,
        columns: Vec<ColumnDefinition>,
    },
    Insert {
        name: String,
        columns: Vec<String>,
        query: Query,
        overwrite: bool,
    },
    Drop {
        name: String,
        if_exists: bool,
    },
    Set {
        key: String,
        value: String,
    },
    CreateDatabase {
        name: String,
        existing: Existing,
    },
    Use(String),
    /// CACHE TABLE and its kin, which change no answer.
    Cache(String),
    /// Anything but a query in PostgreSQL or MySQL.
    Change(Box<super::change::Change>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TableKind {
    Table,
    View,
    TempView,
}

/// The name by which a global temporary view is read.
pub(crate) fn global_view(name: &str) -> String {
    format!("global_temp.{name}")
}

/// What CREATE does when the name is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Existing {
    Refuse,
    Replace,
    Keep,
}

#[derive(Clone, Debug)]
pub(crate) struct ColumnDefinition {
    pub field: Field,
    /// The `n` of `VARCHAR(n)`.
    pub max_length: Option<usize>,
    /// `CHAR(n)` pads its values with spaces.
    pub padded: bool,
}

/// What `spark.read` has been asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Files {
    pub format: Option<String>,
    pub paths: Vec<String>,
    pub schema: Option<std::sync::Arc<[Field]>>,
    /// No two names differ in letter case alone.
    pub options: Vec<(String, String)>,
}

impl Files {
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}
