//! The one plan that both languages lower to.
//!
//! A front end builds [`syntax`], in which names are still text. [`analysis`] turns that into a [`Plan`] of
//! [`Expr`]s, in which each name is a column, each value has its type, and nothing is left implied.

pub(crate) mod analysis;
pub(crate) mod catalog;
pub(crate) mod change;
mod columns;
pub(crate) mod condition;
pub(crate) mod dialect;
mod expr;
pub(crate) mod limits;
pub(crate) mod syntax;
mod tuning;
mod user_function;
mod window;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use columns::{Chain, Columns, Projection};
pub(crate) use expr::{Call, CastMode, Casting, Expr, ExprKind, Spelling, Subquery, SubqueryKind};
pub(crate) use tuning::{Hint, Tuning};
pub(crate) use user_function::UserFunction;
pub(crate) use window::{
    Bound, Clauses, Direction, Exclusion, Frame, FrameUnit, NullOrder, Offset, SortKey, WindowCall, WindowSpec,
    comma_between_keys,
};

use crate::diagnostic::{Result, Span};
pub(crate) use crate::value::OnFault;
use crate::value::{Column, Field, Table, Type};

/// A relation: one operator over its inputs. Cloning is cheap, and a clone [`Plan::is`] its original.
#[derive(Clone, Debug)]
pub(crate) struct Plan(Arc<Node>);

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub inputs: Vec<Plan>,
    pub columns: Columns,
    /// The keys that a USING join merged. They can still be named with their table, as `orders.id`.
    pub merged_keys: Vec<Attribute>,
    /// A `repartition` of these rows. It changes what they cost, and never an answer.
    pub repartition: Option<Repartition>,
    pub hints: Vec<Hint>,
    pub span: Span,
    pub depth: usize,
    /// The operators that run, counting a shared one each time.
    pub size: usize,
    /// Whether this operator or one below it is a join or gives a column a new id, so that a table may meet itself.
    pub renumbers: bool,
    /// It gives new ids to the columns of a DataFrame's view, where Spark keeps them.
    pub reads_frame_view: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Repartition {
    pub keys: Vec<SortKey>,
    pub tasks: Option<usize>,
    pub by_range: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// A stored table, column for column.
    Scan(Arc<dyn Stored>),
    /// `range(start, end, step)`.
    Range {
        start: i64,
        end: i64,
        step: i64,
    },
    /// One expression for each column. A column that only passes through keeps its id.
    Project(Projection),
    Filter {
        condition: Expr,
        clause: FilterClause,
    },
    /// A row for each group: its keys, then its aggregate calls. ROLLUP and its kin group once for each of `sets`,
    /// by the keys at those positions; a plain GROUP BY has none.
    Aggregate {
        keys: Vec<Expr>,
        calls: Vec<Expr>,
        sets: Vec<Vec<usize>>,
        /// A set without keys has its row even if the input has none.
        total_of_nothing: bool,
    },
    /// The input's columns, then one for each call. The calls share a partition and an order.
    Window(Vec<WindowCall>),
    Sort(Vec<SortKey>),
    Limit {
        offset: usize,
        count: Option<usize>,
        /// Also the rows that tie with the last one. The input is then a sort.
        with_ties: bool,
    },
    /// The first row for each value of the keys. After SELECT DISTINCT, which is `closed`, no dropped column
    /// can be named.
    Distinct {
        keys: Vec<Expr>,
        closed: bool,
    },
    Join {
        kind: JoinKind,
        condition: Option<Expr>,
    },
    /// Two inputs of the same types, matched by position.
    Set {
        kind: SetKind,
        all: bool,
    },
    /// The input's columns, then each element of the array, after its position if that is asked for.
    Explode {
        array: Expr,
        outer: bool,
        position: bool,
    },
    /// The input, column for column, under another qualifier and perhaps under new ids.
    Alias,
    /// The input, unchanged. The name is that of a table, a CTE or a Python variable.
    Named(String),
    /// WITH RECURSIVE: the first input, then the second again and again on the rows that it last gave.
    Recursion(Recursion),
    /// Those rows, inside the second input of the recursion with this id.
    PreviousRows(ColumnId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Recursion {
    pub id: ColumnId,
    /// UNION without ALL: a row that was there before is dropped.
    pub distinct: bool,
    /// The engine's own limit on rounds, if it has one.
    pub max_rounds: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FilterClause {
    Where,
    Having,
    Qualify,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JoinKind {
    Inner,
    Cross,
    Left,
    Right,
    Full,
    Semi,
    Anti,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SetKind {
    Union,
    Intersect,
    Except,
}

/// A table whose columns are read only when a query needs them.
pub(crate) trait Stored: fmt::Debug + Send + Sync {
    fn fields(&self) -> &[Field];
    fn height(&self) -> usize;
    fn read(&self, columns: &[usize]) -> Result<Vec<Column>>;

    fn is_file(&self) -> bool {
        false
    }

    /// Its rows as tables of their own, if it is quicker to read them one after another.
    fn parts(&self) -> Vec<Arc<dyn Stored>> {
        Vec::new()
    }

    /// The sets of columns whose values tell each row from all others.
    fn keys(&self) -> &[Vec<usize>] {
        &[]
    }

    /// Whether the rows stand in the query, as VALUES.
    fn is_inline(&self) -> bool {
        false
    }

    fn whole(&self) -> Result<Table> {
        let columns = self.read(&Vec::from_iter(0..self.fields().len()))?;
        Ok(Table::new(self.fields().to_vec(), &columns, self.height()))
    }
}

impl Stored for Table {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn height(&self) -> usize {
        self.height()
    }

    fn read(&self, columns: &[usize]) -> Result<Vec<Column>> {
        Ok(columns.iter().map(|at| self.column(*at)).collect())
    }

    fn parts(&self) -> Vec<Arc<dyn Stored>> {
        let pieces = crate::parallel::pieces(self.height(), 4 * crate::parallel::BLOCK);
        pieces.into_iter().map(|rows| Arc::new(self.slice(rows)) as _).collect()
    }
}

/// Tells a column from all others of the same name. Later columns have larger ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ColumnId(u64);

impl ColumnId {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A column of a plan, such as `s.amount`. Two are equal when they are the same column, however it is spelt.
#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub id: ColumnId,
    pub qualifier: Option<String>,
    pub name: String,
    pub ty: Type,
    pub nullable: bool,
}

impl Attribute {
    pub(crate) fn new(name: impl Into<String>, ty: Type, nullable: bool) -> Self {
        Self { id: ColumnId::fresh(), qualifier: None, name: name.into(), ty, nullable }
    }

    /// A new column that holds `expr`.
    pub(crate) fn of(name: impl Into<String>, expr: &Expr) -> Self {
        Self::new(name, expr.ty.clone(), expr.nullable)
    }

    pub(crate) fn field(&self) -> Field {
        Field { name: self.name.clone(), ty: self.ty.clone(), nullable: self.nullable }
    }

    pub(crate) fn expr(&self, span: &Span) -> Expr {
        Expr::new(ExprKind::Column(self.clone()), self.ty.clone(), self.nullable, span)
    }
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// Whether two names are the same but for letter case.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

impl Plan {
    pub(crate) fn new(op: Op, inputs: Vec<Self>, columns: impl Into<Columns>, span: &Span) -> Self {
        let merged_keys = match op {
            Op::Join { kind: JoinKind::Semi | JoinKind::Anti, .. } => inputs[0].merged_keys.clone(),
            Op::Join { .. } => inputs.iter().flat_map(|input| input.merged_keys.clone()).collect(),
            _ if op.keeps_rows_open() => inputs[0].merged_keys.clone(),
            _ => Vec::new(),
        };
        let depth = 1 + inputs.iter().map(|input| input.depth).max().unwrap_or(0);
        let subquery =
            |part: &Expr| if let ExprKind::Subquery(subquery) = &*part.kind { subquery.plan.size } else { 0 };
        let subqueries = op.parts().map(subquery);
        let size = inputs.iter().map(|input| input.size).chain(subqueries).fold(1, usize::saturating_add);
        let columns: Columns = columns.into();
        let renumbers = matches!(op, Op::Join { .. })
            || inputs.iter().any(|input| input.renumbers || (matches!(op, Op::Alias) && input.columns != columns));
        Self(Arc::new(Node {
            op,
            inputs,
            columns,
            merged_keys,
            repartition: None,
            hints: Vec::new(),
            span: span.clone(),
            depth,
            size,
            renumbers,
            reads_frame_view: false,
        }))
    }

    pub(crate) fn scan(table: Arc<dyn Stored>, span: &Span) -> Self {
        let column = |field: &Field| Attribute::new(&field.name, field.ty.clone(), field.nullable);
        let columns: Vec<Attribute> = table.fields().iter().map(column).collect();
        Self::new(Op::Scan(table), Vec::new(), columns, span)
    }

    /// An operator over this plan that leaves its columns as they are.
    pub(crate) fn then(&self, op: Op, span: &Span) -> Self {
        Self::new(op, vec![self.clone()], self.columns.clone(), span)
    }

    pub(crate) fn named(&self, name: &str) -> Self {
        self.then(Op::Named(name.to_owned()), &self.span)
    }

    pub(crate) fn project(&self, items: Vec<(Attribute, Expr)>, span: &Span) -> Self {
        let (columns, exprs): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        Self::new(Op::Project(exprs.into()), vec![self.clone()], columns, span)
    }

    /// `kept`, with which this plan's columns start, and then `items`.
    pub(crate) fn adding(&self, kept: &Columns, items: Vec<(Attribute, Expr)>, span: &Span) -> Self {
        let (columns, exprs): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        Self::new(Op::Project(Projection::after(kept, exprs, span)), vec![self.clone()], kept.extended(columns), span)
    }

    /// The columns of a select list with their expressions, but for those that it hands on as a whole.
    pub(crate) fn made(&self) -> impl Iterator<Item = (&Attribute, &Expr)> {
        let (columns, exprs): (&[Attribute], &[Expr]) = match &self.op {
            Op::Project(list) if list.only_adds() => (self.columns.added(), &list.made),
            Op::Project(list) => (&self.columns, list),
            _ => (&[], &[]),
        };
        columns.iter().zip(exprs)
    }

    /// The rows from which a select list or a GROUP BY first made `column`, and its expression there.
    pub(crate) fn maker(&self, column: &Attribute) -> Option<(&Self, &Expr)> {
        let (input, place) = (self.inputs.first()?, || self.columns.iter().position(|own| own == column));
        match (&self.op, self.made().find(|(own, _)| *own == column)) {
            (_, Some((_, expr))) => expr.column().map_or(Some((input, expr)), |source| input.maker(source)),
            (Op::Aggregate { keys, calls, .. }, _) => Some((input, keys.iter().chain(calls).nth(place()?)?)),
            (Op::Alias, _) => input.maker(&input.columns[place()?]),
            _ if self.keeps_places() => input.maker(column),
            _ => self.inputs.iter().find(|input| input.columns.contains(column))?.maker(column),
        }
    }

    /// Whether its rows are those of its input, one for one and in the same place.
    pub(crate) fn keeps_places(&self) -> bool {
        match &self.op {
            Op::Project(list) => !list.counts_rows(),
            op => matches!(op, Op::Alias | Op::Named(_) | Op::Window(_)),
        }
    }

    /// Only these columns of this plan.
    pub(crate) fn keep(&self, columns: &[Attribute], span: &Span) -> Self {
        if *self.columns == *columns {
            return self.clone();
        }
        self.project(columns.iter().map(|column| (column.clone(), column.expr(span))).collect(), span)
    }

    /// `AS qualifier`.
    pub(crate) fn alias(&self, qualifier: &str, span: &Span) -> Self {
        let qualify = |column: &Attribute| Attribute { qualifier: Some(qualifier.to_owned()), ..column.clone() };
        Self::new(Op::Alias, vec![self.clone()], self.columns.iter().map(qualify).collect::<Vec<_>>(), span)
    }

    /// The same rows, with a new id for each column that `clashes`: a table can then meet itself in a join.
    pub(crate) fn renumbered(&self, clashes: impl Fn(&Attribute) -> bool) -> Self {
        let renumber = |column: &Attribute| Attribute {
            id: if clashes(column) { ColumnId::fresh() } else { column.id },
            ..column.clone()
        };
        Self::new(Op::Alias, vec![self.clone()], self.columns.iter().map(renumber).collect::<Vec<_>>(), &self.span)
    }

    /// A copy of this node with some parts changed.
    pub(crate) fn edited(&self, edit: impl FnOnce(&mut Node)) -> Self {
        let mut node = Node::clone(self);
        edit(&mut node);
        Self(Arc::new(node))
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The same for a clone, and for no other plan while this one lives.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn fields(&self) -> Vec<Field> {
        self.columns.iter().map(Attribute::field).collect()
    }

    /// Each window call, with the node that computes it, in the order in which they were written.
    pub(crate) fn windows(&self) -> Vec<(Self, WindowCall)> {
        let calls = |node: Self| match &node.op {
            Op::Window(calls) => calls.iter().map(|call| (node.clone(), call.clone())).collect(),
            _ => Vec::new(),
        };
        let mut windows: Vec<_> = self.nodes().into_iter().flat_map(calls).collect();
        windows.sort_by_key(|(_, call)| call.output.id);
        windows.dedup_by_key(|(_, call)| call.output.id);
        windows
    }

    /// Each node once, after its inputs. The plans of subqueries come before the node that uses them.
    pub(crate) fn nodes(&self) -> Vec<Self> {
        fn visit(plan: &Plan, seen: &mut foldhash::HashSet<*const Node>, nodes: &mut Vec<Plan>) {
            if seen.insert(Arc::as_ptr(&plan.0)) {
                plan.inputs.iter().for_each(|input| visit(input, seen, nodes));
                for expr in plan.op.parts() {
                    if let ExprKind::Subquery(subquery) = &*expr.kind {
                        visit(&subquery.plan, seen, nodes);
                    }
                }
                nodes.push(plan.clone());
            }
        }
        let mut nodes = Vec::new();
        visit(self, &mut Default::default(), &mut nodes);
        nodes
    }
}

impl std::ops::Deref for Plan {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        self.is(other)
    }
}

impl Op {
    /// Each part of its expressions, but for the columns that are only handed on.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expr> {
        let exprs = if let Self::Project(list) = self { list.made.iter().collect() } else { self.exprs() };
        exprs.into_iter().filter(|expr| expr.column().is_none()).flat_map(Expr::parts)
    }

    pub(crate) fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Project(list) => list.iter().collect(),
            Self::Distinct { keys, .. } => keys.iter().collect(),
            Self::Filter { condition: expr, .. } | Self::Explode { array: expr, .. } => vec![expr],
            Self::Aggregate { keys, calls, .. } => keys.iter().chain(calls).collect(),
            Self::Window(calls) => calls.iter().flat_map(WindowCall::exprs).collect(),
            Self::Sort(keys) => keys.iter().map(|key| &key.expr).collect(),
            Self::Join { condition, .. } => condition.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a later filter or sort may name a column that this operator's one input has and its output lacks.
    pub(crate) fn keeps_rows_open(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Project(_)
                | Filter { .. }
                | Window(_)
                | Sort(_)
                | Limit { .. }
                | Explode { .. }
                | Named(_)
                | Distinct { closed: false, .. }
        )
    }
}

impl Plan {
    /// Whether a table of one of these names is among its inputs.
    pub(crate) fn reads(&self, tables: &[String]) -> bool {
        let is_one = |node: &Self| matches!(&node.op, Op::Named(name) if tables.iter().any(|own| same_name(own, name)));
        self.nodes().iter().any(is_one)
    }
}
