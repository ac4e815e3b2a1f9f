//! PySpark to plan: a small interpreter over Python's syntax tree. It never starts Python.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::Plan;
use crate::plan::analysis::Environment;
use crate::plan::syntax::{Existing, TableKind, Term};
use crate::value::Table;
use crate::value::show::ShowStyle;

/// What a program can do beyond computing with its own values.
pub trait Host: Environment {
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
    fn define(&mut self, name: &str, plan: &Plan, kind: TableKind, existing: Existing) -> Result<()>;
    /// Whether there was such a table.
    fn drop_table(&mut self, name: &str) -> bool;
    fn set_config(&mut self, key: &str, value: &str) -> Result<()>;
    fn config(&self, key: &str) -> Option<String>;
    /// Fails once the user has pressed Ctrl-C.
    fn check_cancelled(&self) -> Result<()>;
}

/// What a program's last statement left, if that was an expression.
pub enum Last {
    Nothing,
    Column(Term),
    Frame(Plan),
    /// The `repr` of any other value but `None`.
    Other(String),
}

/// The variables of a program, or of a REPL session.
#[derive(Clone, Default)]
pub struct Interpreter {}

impl Interpreter {
    pub fn run(&mut self, _program: &Span, _host: &mut dyn Host) -> Result<Last> {
        Err(Diagnostic::unsupported("PySpark"))
    }

    /// The DataFrame that the last `run` made last.
    pub fn last_frame(&self) -> Option<Plan> {
        None
    }

    /// The global variables that the user has set, each with its plan if it is a DataFrame.
    pub fn variables(&self) -> Vec<(String, Option<Plan>)> {
        Vec::new()
    }
}

/// Whether `text` is well-formed Python.
pub fn parses(_text: &str) -> bool {
    false
}
