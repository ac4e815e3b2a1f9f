//! A practice site's problem in a session: its tables, and what it expects.

use std::sync::Arc;

use super::{Prepared, Session};
use crate::diagnostic::{Language, Result, Span};
use crate::io::import::problem::{self, Comparison, Expected, Problem};
use crate::language::{pyspark, sql};
use crate::value::Table;

/// A problem, and the example whose tables are loaded.
#[derive(Clone)]
pub(crate) struct Posed {
    pub problem: Arc<Problem>,
    pub example: usize,
}

impl Posed {
    pub(crate) fn expected(&self) -> Option<&Expected> {
        self.problem.examples[self.example].expected.as_ref()
    }
}

impl Session {
    /// Loads an example's tables. The samples are then out of sight, so that a mistyped name finds none of them.
    pub(crate) fn pose(&mut self, problem: Arc<Problem>, example: usize) {
        for (name, loaded) in problem.examples[example].tables.iter().rev() {
            self.adopt(name, loaded.clone());
        }
        if problem.examples[example].expected.is_some() {
            let names = problem.examples[example].tables.iter().map(|(name, _)| name.as_str());
            self.tables.hide_samples(&format!("the page's tables are {}", itertools::join(names, ", ")));
            self.posed = Some(Posed { problem, example });
        }
    }

    /// Its tables stay.
    pub(crate) fn leave_problem(&mut self) {
        self.posed = None;
        self.tables.show_samples();
    }

    /// The result of `query`, and how it differs from the page's output, if there is one.
    pub(crate) fn judge(&self, query: &Prepared) -> Result<Option<(Table, Comparison)>> {
        let Some(expected) = self.posed.as_ref().and_then(Posed::expected) else { return Ok(None) };
        let result = query.table()?;
        let comparison = expected.compare(&result, query.dialect.rules().notation);
        Ok(Some((result, comparison)))
    }

    /// A program may have a page in a comment.
    pub(crate) fn is_page(&self, text: &str) -> bool {
        let as_sql = |dialect| Span::source("", text, Language::Sql).in_dialect(dialect);
        let is_program = || {
            pyspark::parses(text)
                || crate::diagnostic::DialectName::ALL.into_iter().any(|dialect| sql::parse(&as_sql(dialect)).is_ok())
        };
        problem::is_page(text) && !text.trim_start().starts_with("/*") && !text.contains(">>> ") && !is_program()
    }
}
