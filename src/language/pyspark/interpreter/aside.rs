//! The statements of a notebook that cannot matter to its tables, such as a plot. They are skipped.

use std::collections::HashSet;

use ruff_python_ast::Stmt;
use ruff_python_ast::visitor::Visitor;

use super::Machine;
use super::function::Locals;
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::language::lexer::{Lexeme, lexemes};
use crate::language::pyspark::object::{Facet, Object};

/// What takes rows out of Spark.
const EXITS: [&str; 5] = ["toPandas", "plot", "collect", "pandas_api", "toLocalIterator"];
const NOTEBOOK_TOOLS: [&str; 5] = ["dbutils", "displayHTML", "get_ipython", "toPandas", "plot"];
const MUTATORS: [&str; 11] =
    ["append", "extend", "insert", "add", "update", "pop", "remove", "clear", "sort", "shuffle", "inplace"];

fn words(code: &Span) -> HashSet<&str> {
    let words = lexemes(code.text(), Language::PySpark).filter(|(_, lexeme)| *lexeme == Lexeme::Word);
    words.map(|(range, _)| &code.text()[range]).collect()
}

impl Machine<'_> {
    /// Passes over `statement`, which has failed, if it only uses another library. What it might have set is then an
    /// error to read.
    pub(super) fn skip_aside(&mut self, statement: &Stmt, error: Diagnostic) -> Result<()> {
        let own = self.span(statement);
        if !self.is_in_notebook
            || !error.unsupported
            || !(statement.is_function_def_stmt() || self.is_aside(&words(&own)))
        {
            return Err(error);
        }
        // It may have failed half-way through a function.
        let function = error.span.cell().filter(|_| !own.contains(&error.span)).map(|(_, cell)| cell);
        let mentioned = words(&own);
        let mutates = MUTATORS.iter().any(|word| mentioned.contains(word))
            || function.is_some()
            || own.text().replace(' ', "").contains("]=")
            || !matches!(statement, Stmt::Expr(_) | Stmt::Assign(_));
        let is_mutable = |name: &&str| {
            matches!(
                self.globals.get(*name),
                Some(Object::List(_) | Object::Dict(_) | Object::Set(_) | Object::Facet(Facet::Pandas, _))
            )
        };
        let mut set = Locals::default();
        set.visit_stmt(statement);
        set.own.extend(mentioned.into_iter().filter(|_| mutates).filter(is_mutable).map(str::to_owned));
        for name in set.own {
            let unknown = Diagnostic::unsupported(format!("what {} makes of `{name}`", own.place()));
            let unknown = unknown.note(error.message.clone()).help("make it with PySpark or plain Python");
            self.globals.insert(name, Object::Skipped(unknown));
        }
        function
            .iter()
            .chain([&own].into_iter().filter(|_| !statement.is_function_def_stmt()))
            .for_each(|code| self.host.doubt_names_in(code));
        if !std::mem::replace(&mut self.has_skipped, true) {
            self.host.note(&format!("skipped the code for plots or other libraries from {}", own.place()));
        }
        Ok(())
    }

    fn is_aside(&self, words: &HashSet<&str>) -> bool {
        let objects = || words.iter().filter_map(|word| self.globals.get(*word));
        let has = |wanted: &[&str]| wanted.iter().any(|word| words.contains(word));
        let is_foreign = |object: &Object| match object {
            Object::Native(path) => {
                !["pyspark", "spark", "sc", "builtins"].contains(&path.split('.').next().unwrap_or_default())
            }
            other => matches!(other, Object::Skipped(_) | Object::Facet(Facet::Pandas, _)),
        };
        let uses_spark = words.contains("spark") || objects().any(|object| object.plan().is_some());
        (has(&NOTEBOOK_TOOLS) || objects().any(is_foreign))
            && (!uses_spark || has(&EXITS))
            && !words.contains("createDataFrame")
    }
}
