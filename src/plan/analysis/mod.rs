//! Analysis decides meaning once: which column a name is, each value's type and casts, the default frame.
//!
//! What the real engine refuses before it runs a query is refused here, with the reason and the way out.

mod call;
mod combine;
mod correlation;
mod extract;
mod generator;
mod grouping;
mod having;
mod identity;
mod membership;
mod query;
mod reach;
mod recursion;
mod scope;
mod select;
mod standard;
mod term;
mod unpivot;
mod window;

pub(crate) use combine::with_types;
pub(crate) use identity::Identities;
pub(crate) use query::{range, renamed};
use std::sync::Arc;

use scope::Scope;

use super::dialect::Dialect;
use super::syntax::Term;
use super::{Attribute, Expr, Plan, UserFunction};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Type, Value};

/// What analysis needs from the session.
pub(crate) trait Environment {
    fn table(&self, name: &str) -> Option<Plan>;
    /// The same for a name that can only be a table's, and so is worth looking for in a cluster's catalog too.
    fn look_up(&self, name: &str) -> Result<Option<Plan>> {
        Ok(self.table(name))
    }
    fn table_names(&self) -> Vec<String>;
    /// A function that the program has registered.
    fn user_function(&self, name: &str) -> Option<Arc<dyn UserFunction>>;
    fn dialect(&self) -> &'static dyn Dialect;

    /// Whether it is a task's table, to which an answer's typed-in rows give way.
    fn is_given(&self, _name: &str) -> bool {
        false
    }

    /// Whether it is a view that `createTempView` has made.
    fn is_frame_view(&self, _name: &str) -> bool {
        false
    }

    /// MySQL's `@name`, or the setting `@@name`.
    fn variable(&self, _name: &str) -> Option<(Value, Type)> {
        None
    }

    /// What CREATE TYPE has made.
    fn named_type(&self, _name: &str) -> Option<Type> {
        None
    }

    /// Whether MySQL's ONLY_FULL_GROUP_BY is off.
    fn allows_ungrouped_columns(&self) -> bool {
        false
    }
    /// The value of an expression that reads no column.
    fn fold(&self, expr: &Expr) -> Result<Value>;
}

pub(crate) struct Analyzer<'a> {
    environment: &'a dyn Environment,
    dialect: &'static dyn Dialect,
    /// The CTEs in scope, innermost last.
    ctes: Vec<(String, Plan)>,
    /// The queries around a subquery, innermost last, each with those of its columns that the subquery has named.
    enclosing: Vec<(Scope, Vec<Attribute>)>,
    /// The parameters of the lambdas around the current term.
    parameters: Vec<Attribute>,
    in_aggregate: bool,
    depth: usize,
}

impl<'a> Analyzer<'a> {
    pub(crate) fn new(environment: &'a dyn Environment) -> Self {
        Self {
            environment,
            dialect: environment.dialect(),
            ctes: Vec::new(),
            enclosing: Vec::new(),
            parameters: Vec::new(),
            in_aggregate: false,
            depth: 0,
        }
    }

    /// The same analyzer, under other settings of its dialect.
    pub(crate) fn under(self, dialect: &'static dyn Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// The same analyzer, for which `name` means `plan`.
    pub(crate) fn with_table(mut self, name: &str, plan: Plan) -> Self {
        self.ctes.push((name.to_owned(), plan));
        self
    }

    /// What a condition of `clause` means on the rows of `plan`.
    pub(crate) fn row_condition(&mut self, plan: &Plan, term: &Term, clause: &str) -> Result<Expr> {
        select::row_condition(self.condition(term, &Scope::of(plan), clause)?, clause)
    }

    /// What `term` means on the rows of `plan`.
    pub(crate) fn expr(&mut self, plan: &Plan, term: &Term) -> Result<Expr> {
        self.term(term, &Scope::of(plan))
    }

    /// The literal that a term without columns comes to.
    pub(crate) fn constant(&mut self, term: &Term) -> Result<Expr> {
        self.constant_in(term, &Scope::default())
    }

    /// The same where columns are in sight, so that the error for one says why it cannot be used.
    fn constant_in(&mut self, term: &Term, scope: &Scope) -> Result<Expr> {
        let expr = self.term(term, scope)?;
        self.folded(&expr)
    }

    fn folded(&self, expr: &Expr) -> Result<Expr> {
        if expr.literal_value().is_some() {
            return Ok(expr.clone());
        }
        if !expr.is_constant() && self.dialect.rules().standard {
            let error = Diagnostic::unsupported("a value here that is not the same for every row");
            return Err(error.at(&expr.span).help("write a literal value"));
        }
        if !expr.is_constant() {
            return Err(Diagnostic::new("this must be a constant, the same for every row")
                .at(&expr.span)
                .help("write a literal value here"));
        }
        Ok(Expr::literal(self.environment.fold(expr)?, expr.ty.clone(), &expr.span))
    }

    /// Runs one level of a recursive descent.
    fn nested<T>(&mut self, descend: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        super::limits::check_depth(self.depth + 1)?;
        self.depth += 1;
        let result = descend(self);
        self.depth -= 1;
        result
    }
}
