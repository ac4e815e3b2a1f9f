//! Runs one text in each dialect.

use super::Session;
use crate::diagnostic::{Diagnostic, DialectName, ErrorKind, Language, Result, Span};
use crate::explain::engines::Answer;

/// With a larger table, an error does not wait to learn whether another dialect would answer.
const QUICK_ROWS: usize = 100_000;

impl Session {
    /// What each engine gives for the last query of `program`.
    pub(crate) fn on_each_engine(&self, program: &Span) -> Result<Vec<(DialectName, Result<Answer>)>> {
        if program.language != Language::Sql {
            return Err(Diagnostic::new("only Spark runs PySpark").help("translate it to SQL first"));
        }
        let outcomes = DialectName::ALL.map(|dialect| (dialect, self.answer(program, dialect)));
        self.engine.check_cancelled().map(|()| outcomes.into())
    }

    /// The first other dialect in which `program` runs, after it has failed in its own with `error`.
    pub(crate) fn runs_in(&self, program: &Span, error: &Diagnostic) -> Option<DialectName> {
        let is_about_the_text = error.span.is_known() && error.kind != Some(ErrorKind::EndlessRecursion);
        let is_quick = self.loaded.values().all(|loaded| loaded.table.height() <= QUICK_ROWS);
        // Whoever has chosen a server, and met a gap of ours, does not want another engine's answer.
        (program.dialect.is_spark() || !error.unsupported).then_some(())?;
        (program.language == Language::Sql && is_about_the_text && is_quick).then_some(())?;
        let others = [program.dialect.next(), program.dialect.next().next()];
        others.into_iter().find(|dialect| self.answer(program, *dialect).is_ok())
    }

    fn answer(&self, program: &Span, dialect: DialectName) -> Result<Answer> {
        let query = self.clone().queries(&program.clone().in_dialect(dialect))?.pop();
        let query = query.ok_or_else(|| Diagnostic::new("this text shows no table").help("end it with a SELECT"))?;
        Ok(Answer { dialect, table: query.table()?, plan: query.plan, engine: query.engine })
    }
}
