//! Expressions after analysis: each name is a column, and each value has its type.

use std::sync::Arc;

use super::catalog::{Entry, Function, MathFunction, Operator};
use super::dialect::spark;
use super::{Attribute, ColumnId, Plan, SortKey, WindowCall};
use crate::diagnostic::{Result, Span};
use crate::value::{Notation, OnFault, Type, Value};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: Arc<ExprKind>,
    pub ty: Type,
    pub nullable: bool,
    pub span: Span,
    /// The number of nodes, counting a shared one each time.
    pub size: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Literal(Value),
    Column(Attribute),
    /// A function or an operator. An aggregate call stands only in `Op::Aggregate`.
    Call(Call),
    /// A cast to the expression's type.
    Cast(Expr, CastMode, Casting),
    Case {
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Expr>,
    },
    /// A struct's field, by position.
    Field(Expr, usize, Spelling),
    /// `x -> x + 1`, as an argument of a function such as `transform`.
    Lambda(Vec<Attribute>, Expr),
    Subquery(Subquery),
    /// A name given inside an expression, or a use of an alias from earlier in the same SELECT (`lateral`).
    Alias {
        expr: Expr,
        name: String,
        lateral: bool,
    },
    /// Stands only until analysis has moved it into `Op::Window`.
    Over(Box<WindowCall>),
}

/// A name in the letter case that it was typed in. That names a result, and does not tell two expressions apart.
#[derive(Clone, Debug)]
pub(crate) struct Spelling(pub String);

impl PartialEq for Spelling {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CastMode {
    /// Added by the type rules, not written.
    Implicit,
    Explicit,
    Try,
}

/// How a cast reads and writes text, and what it does about a value that does not fit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Casting {
    pub notation: Notation,
    pub on_fault: OnFault,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub entry: &'static Entry,
    /// The one of the entry's names that the user chose.
    pub name: &'static str,
    pub args: Vec<Expr>,
    pub distinct: bool,
    /// IGNORE NULLS or RESPECT NULLS, if one was asked for.
    pub ignore_nulls: Option<bool>,
    pub filter: Option<Expr>,
    pub within_group: Vec<SortKey>,
    /// The positions of the arguments that analysis has rewritten, with their names as they were written.
    pub written_names: Vec<(usize, String)>,
    pub user_function: Option<Arc<dyn super::UserFunction>>,
    pub on_fault: OnFault,
    /// For the casts that the call makes itself, as BETWEEN does.
    pub casting: Casting,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Subquery {
    pub kind: SubqueryKind,
    pub plan: Plan,
    /// What stands before IN.
    pub needles: Vec<Expr>,
    /// The columns of the enclosing query that the plan reads, and what gives each its value.
    pub outer: Vec<(ColumnId, Expr)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SubqueryKind {
    Scalar,
    Exists,
    In,
    /// Its rows as an array.
    Array,
}

impl Call {
    pub(crate) fn new(function: impl Into<Function>, args: Vec<Expr>) -> Self {
        let entry = spark::entry(function.into());
        Self {
            entry,
            name: entry.names[0],
            args,
            distinct: false,
            ignore_nulls: None,
            filter: None,
            within_group: Vec::new(),
            written_names: Vec::new(),
            user_function: None,
            on_fault: OnFault::default(),
            casting: Casting { notation: Notation::Spark, on_fault: OnFault::default() },
        }
    }

    pub(crate) fn function(&self) -> Function {
        self.entry.function
    }

    pub(crate) fn skips_nulls(&self) -> bool {
        self.ignore_nulls == Some(true)
    }

    /// The value of an argument that the catalog marks as constant.
    pub(crate) fn constant(&self, at: usize) -> &Value {
        self.args.get(at).and_then(Expr::literal_value).unwrap_or(&Value::Null)
    }

    pub(crate) fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.args.iter().chain(&self.filter).chain(self.within_group.iter().map(|key| &key.expr))
    }

    fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.args.iter_mut().chain(&mut self.filter).chain(self.within_group.iter_mut().map(|key| &mut key.expr))
    }
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        (self.function(), &self.args, self.distinct, self.skips_nulls(), &self.filter, &self.within_group)
            == (other.function(), &other.args, other.distinct, other.skips_nulls(), &other.filter, &other.within_group)
            && self.user_function == other.user_function
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.kind == other.kind
    }
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, ty: Type, nullable: bool, span: &Span) -> Self {
        let mut expr = Self { kind: Arc::new(kind), ty, nullable, span: span.clone(), size: 0 };
        expr.size = expr.children().iter().fold(1, |size, child| size.saturating_add(child.size));
        expr
    }

    pub(crate) fn literal(value: Value, ty: Type, span: &Span) -> Self {
        let nullable = value.is_null();
        Self::new(ExprKind::Literal(value), ty, nullable, span)
    }

    /// How a picture or a message names it.
    pub(crate) fn label(&self) -> String {
        match &*self.written().kind {
            _ if self.span.dialect.is_spark() => spark::naming::spell(self),
            ExprKind::Column(column) => column.name.clone(),
            _ => self.span.one_line(),
        }
    }

    /// A comparison or a connective of operands that already have the right types.
    pub(crate) fn condition(operator: Operator, args: Vec<Self>) -> Self {
        let span = args.iter().fold(Span::default(), |span, arg| span.to(&arg.span));
        Self::new(ExprKind::Call(Call::new(operator, args)), Type::Boolean, true, &span)
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self::condition(Operator::And, vec![self, other])
    }

    /// The conditions that AND joins.
    pub(crate) fn conjuncts(&self) -> Vec<&Self> {
        match self.call() {
            Some(call) if call.function() == Operator::And.into() => {
                call.args.iter().flat_map(Self::conjuncts).collect()
            }
            _ => vec![self],
        }
    }

    /// The expression without what the user did not write around it.
    pub(crate) fn written(&self) -> &Self {
        match &*self.kind {
            ExprKind::Cast(inner, CastMode::Implicit, _) => inner.written(),
            _ => self,
        }
    }

    pub(crate) fn literal_value(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &*self.kind { Some(value) } else { None }
    }

    pub(crate) fn column(&self) -> Option<&Attribute> {
        if let ExprKind::Column(column) = &*self.kind { Some(column) } else { None }
    }

    pub(crate) fn call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &*self.kind { Some(call) } else { None }
    }

    /// Whether its value depends on the place of the row among all rows.
    pub(crate) fn counts_rows(&self) -> bool {
        self.find(|part| part.call().is_some_and(|call| call.function() == MathFunction::RowId.into())).is_some()
    }

    pub(crate) fn is_aggregate(&self) -> bool {
        self.call().is_some_and(|call| matches!(call.function(), Function::Aggregate(_)))
    }

    pub(crate) fn on_fault(&self) -> OnFault {
        match &*self.kind {
            ExprKind::Call(call) => call.on_fault,
            ExprKind::Cast(.., casting) => casting.on_fault,
            _ => OnFault::default(),
        }
    }

    pub(crate) fn is_generator(&self) -> bool {
        self.call().is_some_and(|call| matches!(call.function(), Function::Generator(_)))
    }

    pub(crate) fn subquery(&self) -> Option<&Subquery> {
        if let ExprKind::Subquery(subquery) = &*self.kind { Some(subquery) } else { None }
    }

    pub(crate) fn window(&self) -> Option<&WindowCall> {
        if let ExprKind::Over(window) = &*self.kind { Some(window) } else { None }
    }

    pub(crate) fn is_window(&self) -> bool {
        self.window().is_some()
    }

    /// Whether it has one value for all rows, which analysis can work out.
    pub(crate) fn is_constant(&self) -> bool {
        let varies =
            |part: &Self| part.is_aggregate() || matches!(*part.kind, ExprKind::Over(_) | ExprKind::Subquery(_));
        self.find(varies).is_none() && !self.counts_rows() && self.columns().is_empty()
    }

    pub(crate) fn children(&self) -> Vec<&Self> {
        match &*self.kind {
            ExprKind::Literal(_) | ExprKind::Column(_) => Vec::new(),
            ExprKind::Call(call) => call.exprs().collect(),
            ExprKind::Cast(expr, ..)
            | ExprKind::Field(expr, ..)
            | ExprKind::Lambda(_, expr)
            | ExprKind::Alias { expr, .. } => vec![expr],
            ExprKind::Case { branches, otherwise } => {
                branches.iter().flat_map(|(when, then)| [when, then]).chain(otherwise).collect()
            }
            ExprKind::Subquery(subquery) => {
                subquery.needles.iter().chain(subquery.outer.iter().map(|(_, expr)| expr)).collect()
            }
            ExprKind::Over(window) => window.exprs().collect(),
        }
    }

    /// This expression and everything inside it, outermost first.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        let (mut parts, mut waiting) = (Vec::new(), vec![self]);
        while let Some(part) = waiting.pop() {
            parts.push(part);
            waiting.extend(part.children().into_iter().rev());
        }
        parts
    }

    pub(crate) fn find(&self, wanted: impl Fn(&Self) -> bool) -> Option<&Self> {
        if self.size == 1 {
            return Some(self).filter(|leaf| wanted(leaf));
        }
        self.parts().into_iter().find(|part| wanted(part))
    }

    /// The columns that it reads. A lambda's own parameters are not among them.
    pub(crate) fn columns(&self) -> Vec<&Attribute> {
        if let Some(column) = self.column() {
            return vec![column];
        }
        let (mut columns, mut parameters) = (Vec::new(), Vec::new());
        for part in self.parts() {
            match &*part.kind {
                ExprKind::Lambda(own, _) => parameters.extend(own),
                ExprKind::Column(column) if !parameters.contains(&column) && !columns.contains(&column) => {
                    columns.push(column)
                }
                _ => {}
            }
        }
        columns
    }

    /// The same expression with each child replaced.
    pub(crate) fn map_children(&self, mut replace: impl FnMut(&Self) -> Result<Self>) -> Result<Self> {
        let mut kind = ExprKind::clone(&self.kind);
        let children: Vec<&mut Self> = match &mut kind {
            ExprKind::Literal(_) | ExprKind::Column(_) => return Ok(self.clone()),
            ExprKind::Call(call) => call.exprs_mut().collect(),
            ExprKind::Cast(expr, ..)
            | ExprKind::Field(expr, ..)
            | ExprKind::Lambda(_, expr)
            | ExprKind::Alias { expr, .. } => vec![expr],
            ExprKind::Case { branches, otherwise } => {
                branches.iter_mut().flat_map(|(when, then)| [when, then]).chain(otherwise).collect()
            }
            ExprKind::Subquery(subquery) => {
                subquery.needles.iter_mut().chain(subquery.outer.iter_mut().map(|(_, expr)| expr)).collect()
            }
            ExprKind::Over(window) => {
                let WindowCall { call, spec, .. } = &mut **window;
                let order = spec.order.iter_mut().map(|key| &mut key.expr);
                call.exprs_mut().chain(&mut spec.partition).chain(order).collect()
            }
        };
        for child in children {
            *child = replace(child)?;
        }
        Ok(Self::new(kind, self.ty.clone(), self.nullable, &self.span))
    }
}
