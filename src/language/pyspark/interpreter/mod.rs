//! Walks Python's syntax tree: statements, expressions, variables and calls.

mod aside;
mod attribute;
mod call;
mod class;
mod copy;
mod expression;
mod function;
mod import;
mod iterator;
mod precedence;
mod statement;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

pub(crate) use class::{Instance, Partial};
pub(crate) use copy::Copier;
pub(crate) use function::Function;
pub(crate) use function::Locals;
pub(crate) use iterator::{Iter, State};

use super::arguments::Arg;
use super::exception::raise;
use super::object::{Object, Shared};
use super::{Host, limits, names};
use crate::diagnostic::exception::ExceptionKind::{NameError, UnboundLocalError};
use crate::diagnostic::{Diagnostic, Result, Span, closest};
use crate::plan::analysis::Analyzer;
use crate::plan::{Op, Plan};

/// One run of a program.
pub(crate) struct Machine<'a> {
    pub host: &'a mut dyn Host,
    pub last_frame: Option<Plan>,
    pub globals: &'a mut IndexMap<String, Object>,
    /// The text of the code that is running. A function from an earlier REPL entry brings its own.
    source: Span,
    scope: Option<Arc<Scope>>,
    steps: usize,
    depth: usize,
    calls: usize,
    /// The exception that an `except` block is handling.
    handling: Option<Diagnostic>,
    /// The latest DataFrames that a statement made and did not keep, each with that statement.
    discarded: Vec<(Plan, Span)>,
    noted: Vec<String>,
    /// `os.environ`, which starts empty.
    environ: Object,
    pub is_in_notebook: bool,
    has_skipped: bool,
}

/// The variables of one call or comprehension.
struct Scope {
    variables: Shared<HashMap<String, Object>>,
    locals: Arc<Locals>,
    parent: Option<Arc<Scope>>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(globals: &'a mut IndexMap<String, Object>, host: &'a mut dyn Host, source: &Span) -> Self {
        Self {
            host,
            last_frame: None,
            globals,
            source: source.clone(),
            scope: None,
            steps: 0,
            depth: 0,
            calls: 0,
            handling: None,
            discarded: Vec::new(),
            noted: Vec::new(),
            is_in_notebook: false,
            has_skipped: false,
            environ: Object::Dict(Shared::new(Default::default())),
        }
    }

    /// Runs a program, and gives the value of its last statement if that is an expression.
    pub(crate) fn program(&mut self, statements: &[Stmt]) -> Result<Option<Arg>> {
        let result = match statements.split_last() {
            Some((statement @ Stmt::Expr(last), before)) => self.top_level(before).and_then(|()| {
                self.arg(&last.value).map(Some).or_else(|error| self.skip_aside(statement, error).map(|()| None))
            }),
            _ => self.top_level(statements).map(|()| None),
        };
        result.map_err(|error| self.recall_discarded(error))
    }

    pub(crate) fn analyzer(&self) -> Analyzer<'_> {
        Analyzer::new(&*self.host)
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        crate::memory::check(0)?;
        self.steps = self.steps.saturating_add(steps);
        limits::STEPS.check(self.steps)
    }

    /// A remark that a loop must not repeat.
    pub(crate) fn note_once(&mut self, text: &str) {
        if !self.noted.iter().any(|known| known == text) {
            self.noted.push(text.to_owned());
            self.host.note(text);
        }
    }

    /// A name that no other part of the program has.
    pub(crate) fn unique(&self, name: &str) -> String {
        format!("{name}_{}", self.steps)
    }

    /// Pays for an object that has just been made.
    fn made(&mut self, object: Object) -> Result<Object> {
        match &object {
            Object::Str(text) => limits::TEXT_SIZE.check(text.value.len())?,
            Object::Range(..) => {}
            Object::Column(column) => crate::plan::limits::check_expression(column.term.size)?,
            Object::Frame(plan) => crate::plan::limits::check_plan(plan)?,
            other => limits::ITEMS.check(other.len().unwrap_or(0))?,
        }
        self.spend(object.weight())?;
        Ok(object)
    }

    fn span(&self, node: &impl Ranged) -> Span {
        self.source.slice(node.range().into())
    }

    /// Runs code from `source` with the variables of `scope`.
    fn within<T>(&mut self, scope: Arc<Scope>, source: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.scope.replace(scope), std::mem::replace(&mut self.source, source));
        let result = work(self);
        (self.scope, self.source) = outer;
        result
    }

    /// The scope that holds `name`, or None if it is global.
    fn owner(&self, name: &str) -> Option<&Arc<Scope>> {
        let scopes = std::iter::successors(self.scope.as_ref(), |scope| scope.parent.as_ref());
        scopes.take_while(|scope| !scope.locals.global.contains(name)).find(|scope| scope.locals.own.contains(name))
    }

    fn load(&self, name: &str) -> Result<Object> {
        let Some(scope) = self.owner(name) else {
            return match self.globals.get(name) {
                Some(Object::Skipped(error)) => Err(error.clone()),
                known => known.cloned().or_else(|| self.ready(name)).ok_or_else(|| self.undefined(name)),
            };
        };
        scope.variables.lock().get(name).cloned().ok_or_else(|| {
            raise(UnboundLocalError, format!("the local variable '{name}' has no value yet"))
                .label("a function that assigns to a name has its own variable of that name")
                .help(format!("pass `{name}` to the function as an argument"))
        })
    }

    fn store(&mut self, name: &str, object: Object) {
        let object = match object {
            Object::Frame(plan) if !matches!(plan.op, Op::Named(_)) && !plan.columns.is_empty() => {
                Object::Frame(self.last_frame.insert(plan.named(name)).clone())
            }
            other => other,
        };
        self.bind(name, Some(object));
    }

    /// Sets a variable, or deletes it.
    fn bind(&mut self, name: &str, object: Option<Object>) {
        match (self.owner(name).cloned(), object) {
            (Some(scope), Some(object)) => scope.variables.lock().insert(name.to_owned(), object),
            (Some(scope), None) => scope.variables.lock().remove(name),
            (None, Some(object)) => self.globals.insert(name.to_owned(), object),
            (None, None) => self.globals.shift_remove(name),
        };
    }

    /// What a name means before the program has defined it: what a notebook has ready, and the usual imports.
    fn ready(&self, name: &str) -> Option<Object> {
        let member = |module: &str| names::has(module, name).then(|| import::member(module, name));
        match name {
            "__name__" => Some(Object::text("__main__")),
            "spark" | "sqlContext" => Some(Object::native("spark")),
            "sc" | "dbutils" => Some(Object::native(name)),
            "display" => Some(Object::native("IPython.display.display")),
            "F" => Some(Object::native("pyspark.sql.functions")),
            "countDistinct" => Some(import::member("pyspark.sql.functions", name)),
            _ => member("builtins")
                .or_else(|| member("pyspark.sql"))
                .or_else(|| self.host.table(name).map(Object::Frame))
                .or_else(|| member("pyspark.sql.functions"))
                .or_else(|| member("pyspark.sql.types")),
        }
    }

    fn undefined(&self, name: &str) -> Diagnostic {
        if ["displayHTML", "get_ipython"].contains(&name) || name.starts_with("__") {
            return Diagnostic::unsupported(format!("`{name}`"));
        }
        let tables = self.host.table_names();
        let is_column = |object: &Object| object.plan().is_some_and(|plan| plan.columns.iter().any(|c| c.name == name));
        let help = match name {
            "null" | "NULL" => "Python's NULL is None".to_owned(),
            "true" | "false" => "Python writes True and False".to_owned(),
            "f" | "func" | "fn" | "sf" => format!("import pyspark.sql.functions as {name}"),
            "W" => "from pyspark.sql import Window as W".to_owned(),
            "date" | "datetime" | "timedelta" => format!("from datetime import {name}"),
            "Decimal" => "from decimal import Decimal".to_owned(),
            "sys" | "math" => format!("import {name}"),
            "df" => format!("make it with spark.createDataFrame, or use a table: {}", tables.join(", ")),
            _ if self.globals.values().any(is_column) => format!("for the column, write F.col(\"{name}\")"),
            _ => {
                let own = self.globals.keys().chain(&tables).map(String::as_str);
                let ready = ["pyspark.sql", "pyspark.sql.functions", "builtins"].into_iter().flat_map(names::all);
                let meant =
                    closest(name, own.chain(["spark"]).chain(ready)).map(|known| format!("did you mean `{known}`?"));
                meant.unwrap_or("assign or import it first; a column's name goes in quotes".to_owned())
            }
        };
        raise(NameError, format!("name '{name}' is not defined")).help(help)
    }

    /// Adds the likely cause to an error about a column that only a discarded DataFrame had.
    fn recall_discarded(&self, error: Diagnostic) -> Diagnostic {
        let had_it = |plan: &Plan| plan.columns.iter().any(|column| error.unknown.as_ref() == Some(&column.name));
        let Some((_, statement)) = self.discarded.iter().rfind(|(plan, _)| had_it(plan)) else { return error };
        let text = statement.one_line();
        let variable = text.split(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty());
        let variable = variable.filter(|name| *name != "spark").unwrap_or("df");
        error.help(format!("a DataFrame never changes, so keep the new one that has the column: {variable} = {text}"))
    }
}
