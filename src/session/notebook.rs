//! Runs a notebook's cells in turn. They share their variables and views.

use super::runner::Runner;
use super::{Event, Session, Sink};
use crate::diagnostic::{Diagnostic, DialectName, Language, Result, Span, plural};
use crate::language::notebook::{self, CellKind};
use crate::language::pyspark::Last;
use crate::value::show::ShowStyle;

/// With this setting a notebook shows a DataFrame's rows too.
const EAGER: &str = "spark.sql.repl.eagerEval.enabled";
/// SQL that only looks at the catalog.
const LOOKING: [&str; 4] = ["show", "describe", "desc", "explain"];

impl Session {
    pub(super) fn run_cells(&mut self, program: &Span, sink: Sink) -> Result<()> {
        let mut dialect = if self.is_dialect_forced() { self.chosen_dialect() } else { DialectName::Spark };
        let cells = notebook::cells(program.text());
        let markdown = cells.iter().filter(|cell| cell.kind == CellKind::Markdown).count();
        if markdown > 0 {
            sink(Event::Note(format!("skipped {}", plural(markdown, "Markdown cell"))))?;
        }
        for cell in cells {
            let code = program.slice(cell.range);
            let first_word = code.text().split_whitespace().next().unwrap_or_default().to_lowercase();
            let skipped = Event::Note(format!("skipped `{first_word}` in {}", code.place()));
            match cell.kind {
                CellKind::Markdown => {}
                CellKind::Python => self.run_python_cell(&code, sink)?,
                CellKind::Sql
                    if LOOKING.contains(&first_word.as_str())
                        && !code.text().trim_end().trim_end_matches(';').contains(';') =>
                {
                    sink(skipped)?;
                }
                CellKind::Sql => self.run_sql_cell(&code.in_language(Language::Sql).in_dialect(dialect), sink)?,
                CellKind::Connection if self.is_dialect_forced() => {}
                CellKind::Connection => dialect = connected(&first_word, &code)?,
                CellKind::Aside => sink(skipped)?,
                CellKind::Foreign => {
                    self.tables.doubt_names_in(&code);
                    sink(skipped)?;
                }
                CellKind::OtherNotebook => {
                    self.tables.hide_samples(&format!("`%run` in {} was skipped, and may have made it", code.place()));
                    sink(skipped)?;
                }
            }
        }
        Ok(())
    }

    fn run_sql_cell(&mut self, code: &Span, sink: Sink) -> Result<()> {
        let mut last = None;
        self.execute_plain(code, &mut |event| {
            if let Event::Show(query, _) = &event {
                last = Some(query.plan.clone());
            }
            sink(event)
        })?;
        // Databricks hands a SQL cell's result to Python under this name.
        if let Some(plan) = last {
            self.python.define("_sqldf", plan);
        }
        Ok(())
    }

    /// A notebook shows the value of a cell's last expression, but of a Spark DataFrame only the names.
    fn run_python_cell(&mut self, code: &Span, sink: Sink) -> Result<()> {
        self.speak(DialectName::Spark);
        let mut python = std::mem::take(&mut self.python);
        let last = python.run_cell(code, &mut Runner { session: self, sink });
        self.python = python;
        match last.map_err(|error| super::lookalikes::explain(code, error))? {
            Last::Pandas(plan) => sink(Event::Show(self.prepare(plan), ShowStyle::FULL)),
            Last::Frame(plan)
                if !plan.columns.is_empty()
                    && self.configuration.get(EAGER).is_some_and(|on| on.eq_ignore_ascii_case("true")) =>
            {
                sink(Event::Show(self.prepare(plan), ShowStyle::DEFAULT))
            }
            Last::Other(text) if !text.starts_with('<') => sink(Event::Print(text + "\n")),
            _ => Ok(()),
        }
    }
}

/// The error shows no part of the address but its scheme, since it may hold a password.
fn connected(address: &str, code: &Span) -> Result<DialectName> {
    let scheme = address.split(['+', ':']).next().unwrap_or_default();
    clap::ValueEnum::from_str(scheme, true).map_err(|_| {
        Diagnostic::unsupported(format!("the database that {} connects to", code.place()))
            .help("to run its SQL as another engine does, give --dialect spark, postgres or mysql")
    })
}
