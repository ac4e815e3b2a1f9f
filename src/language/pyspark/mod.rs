//! PySpark to plan: a small interpreter over Python's syntax tree. It never starts Python.
//!
//! 1. [`parse`] turns the text into a syntax tree, within the [`limits`].
//! 2. The [`interpreter`] walks that tree. Its values are [`object`]s.
//! 3. What Python itself does with an object is in [`stdlib`], and what PySpark does is in [`api`].
//!    A `Column` is only syntax, as in PySpark. Each DataFrame method is analysed at once, so that an error points
//!    at its line.

mod api;
mod arguments;
mod exception;
mod interpreter;
mod limits;
mod names;
mod object;
mod parse;
mod stdlib;

use std::sync::Arc;

use indexmap::IndexMap;

use arguments::{Arg, Args};
use interpreter::Machine;
use object::Object;

use crate::diagnostic::{Language, Result, Span};
use crate::plan::analysis::Environment;
use crate::plan::syntax::{Existing, Files, TableKind, Term};
use crate::plan::{Plan, Stored, UserFunction};
use crate::value::Table;
use crate::value::show::ShowStyle;

/// What a program can do beyond computing with its own values.
pub(crate) trait Host: Environment {
    /// Runs a plan for `collect()` and its kin.
    fn collect(&mut self, plan: &Plan) -> Result<Table>;
    /// `df.count()`, which computes no column.
    fn count(&mut self, plan: &Plan) -> Result<usize>;
    fn show(&mut self, plan: &Plan, style: ShowStyle) -> Result<()>;
    /// One `print()`, with its final newline.
    fn print(&mut self, text: &str) -> Result<()>;
    /// A remark for standard error, such as that a line was skipped.
    fn note(&mut self, text: &str);
    /// `spark.sql`. A statement that is not a query gives a plan without columns.
    fn sql(&mut self, statement: &Span) -> Result<Plan>;
    /// `spark.read`.
    fn read(&mut self, files: &Files) -> Result<Arc<dyn Stored>>;
    /// The names of a task's tables.
    fn given(&self) -> &[String];
    fn define(&mut self, name: &str, plan: &Plan, kind: TableKind, existing: Existing) -> Result<()>;
    fn register(&mut self, function: Arc<dyn UserFunction>);

    /// A notebook's code was skipped, and may have made tables.
    fn doubt_names_in(&mut self, skipped: &Span);
    /// Whether there was such a table.
    fn drop_table(&mut self, name: &str) -> bool;
    /// `cache()`, or else `unpersist()`. Neither changes an answer.
    fn cache(&mut self, plan: &Plan, keep: bool);
    fn set_config(&mut self, key: &str, value: &str) -> Result<()>;
    fn config(&self, key: &str) -> Option<String>;
    /// Fails once the user has pressed Ctrl-C.
    fn check_cancelled(&self) -> Result<()>;
}

/// What a program's last statement left, if that was an expression.
pub(crate) enum Last {
    Nothing,
    Column(Term),
    Frame(Plan),
    /// What `toPandas()` gave.
    Pandas(Plan),
    /// The `repr` of any other value but `None`.
    Other(String),
}

/// The variables of a program, or of a REPL session.
#[derive(Default)]
pub(crate) struct Interpreter {
    globals: IndexMap<String, Object>,
    last_frame: Option<Plan>,
}

impl Interpreter {
    pub(crate) fn run(&mut self, program: &Span, host: &mut dyn Host) -> Result<Last> {
        self.forget_last_frame();
        self.execute(program, host, false)
    }

    /// Unlike a program, a notebook's cell may have plots and the like, which are skipped.
    pub(crate) fn run_cell(&mut self, cell: &Span, host: &mut dyn Host) -> Result<Last> {
        self.execute(cell, host, true)
    }

    pub(crate) fn forget_last_frame(&mut self) {
        self.last_frame = None;
    }

    pub(crate) fn define(&mut self, name: &str, plan: Plan) {
        self.globals.insert(name.to_owned(), Object::Frame(plan));
    }

    fn execute(&mut self, program: &Span, host: &mut dyn Host, is_in_notebook: bool) -> Result<Last> {
        let program = program.clone().in_language(Language::PySpark);
        let statements = parse::program(&program)?;
        let mut machine = Machine::new(&mut self.globals, host, &program);
        machine.is_in_notebook = is_in_notebook;
        let last = machine.program(&statements);
        self.last_frame = machine.last_frame.or(self.last_frame.take());
        let Some(last) = last? else { return Ok(Last::Nothing) };
        Ok(match &last.object {
            Object::None => Last::Nothing,
            Object::Column(_) => Last::Column(last.column()?),
            Object::Frame(plan) => Last::Frame(plan.clone()),
            Object::Facet(object::Facet::Pandas, plan) => Last::Pandas(plan.clone()),
            other => Last::Other(other.repr().unwrap_or_else(|_| format!("<{}>", other.type_name()))),
        })
    }

    /// Drops a variable that holds a DataFrame, so that its name means the table again.
    pub(crate) fn forget(&mut self, name: &str) {
        self.globals.retain(|variable, object| variable != name || object.plan().is_none());
    }

    /// The DataFrame that the last `run` made last.
    pub(crate) fn last_frame(&self) -> Option<Plan> {
        self.last_frame.clone()
    }

    /// The global variables that the user has set, each with its plan if it is a DataFrame.
    pub(crate) fn variables(&self) -> Vec<(String, Option<Plan>)> {
        let own = self.globals.iter().filter(|(_, object)| !matches!(object, Object::Native(_)));
        own.map(|(name, object)| (name.clone(), object.plan().cloned())).collect()
    }
}

/// A clone has its own lists and dicts, so that trying a program on it leaves the original as it was.
impl Clone for Interpreter {
    fn clone(&self) -> Self {
        Self { globals: interpreter::Copier::default().variables(&self.globals), last_frame: self.last_frame.clone() }
    }
}

/// Whether `text` is well-formed Python.
pub(crate) fn parses(text: &str) -> bool {
    parse::program(&Span::source("", text, Language::PySpark)).is_ok()
}

/// Imports do not count.
pub(crate) fn is_one_statement(program: &Span) -> bool {
    let is_work = |statement: &&ruff_python_ast::Stmt| !statement.is_import_stmt() && !statement.is_import_from_stmt();
    parse::program(program).is_ok_and(|statements| statements.iter().filter(is_work).count() <= 1)
}

/// A program's statements, those under `if __name__ == "__main__"` among them, each with the variable that it sets.
/// Of several variables only `wanted` counts.
pub(crate) fn statements(program: &Span, wanted: &str) -> Vec<(Span, Option<String>)> {
    use ruff_python_ast::{Stmt, visitor::Visitor};
    use ruff_text_size::Ranged;

    let opened = |statement: Stmt| match statement {
        Stmt::If(main) if program.slice(main.test.range().into()).text().contains("__name__") => main.body.to_vec(),
        other => vec![other],
    };
    let described = |statement: Stmt| {
        let mut set = interpreter::Locals::default();
        set.visit_stmt(&statement);
        let variable = match &statement {
            _ if set.own.contains(wanted) => Some(wanted.to_owned()),
            Stmt::Assign(_) if set.own.len() == 1 => set.own.into_iter().next(),
            _ => None,
        };
        (program.slice(statement.range().into()), variable)
    };
    parse::program(program).unwrap_or_default().into_iter().flat_map(opened).map(described).collect()
}
