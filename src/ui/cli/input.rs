//! The arguments that say what to run, and on which tables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::files::Files;
use crate::diagnostic::{Diagnostic, DialectName, Result, Span};
use crate::io;
use crate::session::Session;
use crate::session::cluster::SparkCluster;

#[derive(Args, Default)]
pub(crate) struct TableOptions {
    #[command(flatten)]
    files: Files,
    /// The table to which a bare expression adds its column [default: the last --table, or sales]
    #[arg(long, value_name = "NAME")]
    on: Option<String>,
    /// Whose SQL it is [default: what a first line such as `-- dialect: mysql` says, or spark]
    #[arg(long)]
    dialect: Option<DialectName>,
}

#[derive(Args)]
pub(crate) struct Input {
    #[command(flatten)]
    program: Program,
    #[command(flatten)]
    tables: TableOptions,
}

#[derive(Args)]
pub(crate) struct Program {
    /// A .sql or .py file, a notebook, or - for standard input
    #[arg(value_name = "INPUT", required_unless_present = "expression", conflicts_with = "expression")]
    file: Option<PathBuf>,
    /// The text to run, in place of a file
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    expression: Option<String>,
}

impl TableOptions {
    pub(crate) fn session(&self) -> Result<Session> {
        self.session_on(None)
    }

    fn session_on(&self, spark: Option<&Arc<SparkCluster>>) -> Result<Session> {
        let mut session = Session::new();
        self.dialect.into_iter().for_each(|name| session.force_dialect(name));
        session.cluster = spark.map(|spark| spark.clone() as _);
        match spark {
            Some(spark) => self.files.load_on(spark, &mut session)?,
            None => self.files.load(&mut session)?,
        }
        self.on.iter().try_for_each(|name| session.set_current(name))?;
        Ok(session)
    }
}

impl Input {
    pub(crate) fn open(&self) -> Result<(Session, Span)> {
        self.open_on(None)
    }

    pub(crate) fn open_on(&self, spark: Option<&Arc<SparkCluster>>) -> Result<(Session, Span)> {
        if self.program.file.as_deref() == Some(Path::new("-")) && self.tables.files.reads_input() {
            return Err(Diagnostic::new("standard input cannot be both the program and a table")
                .help("give the program with -e, or in a file"));
        }
        let session = self.tables.session_on(spark)?;
        let program = self.program.read(&session)?;
        if spark.is_some() && !program.dialect.is_spark() {
            return Err(Diagnostic::new(format!("Spark does not run the SQL of {}", program.dialect))
                .help("leave out --engine spark, or write it for Spark"));
        }
        Ok((session, program))
    }
}

impl Program {
    pub(crate) fn read(&self, session: &Session) -> Result<Span> {
        let (name, text) = match (&self.expression, self.file.as_deref()) {
            (Some(text), _) => ("<text>".to_owned(), io::notebook::of_text("the text", text)?),
            (_, Some(path)) if path != Path::new("-") => (path.display().to_string(), io::notebook::read(path)?),
            _ => {
                io::inputs::add_standard_input();
                let unreadable =
                    |error| Diagnostic::new(format!("cannot read standard input: {error}")).help("give UTF-8 text");
                let text = std::io::read_to_string(std::io::stdin()).map_err(unreadable)?;
                ("<stdin>".to_owned(), io::notebook::of_text("standard input", &text)?)
            }
        };
        Ok(session.source(&name, &text))
    }
}
