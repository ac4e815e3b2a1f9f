//! The crate's insides, for its own tests and benchmarks. Nothing here is stable, or meant for other programs.

mod app;
mod knobs;
pub mod quick;

pub use app::{App, Setting, Start};
pub use knobs::Knob;

use super::console::printer::{Format, Printer};
use super::console::trace::{Selection, trace};
use super::console::{TextOrJson, emit};
use crate::diagnostic::{DialectName, Result, Span};
use crate::plan::catalog::Function;
pub use crate::plan::limits::Limits;
use crate::plan::{Expr, dialect};
use crate::session::{self, translate};
use crate::{io, on_large_stack};

/// Runs programs in this process. An error comes as the command line would print it.
#[derive(Clone)]
pub struct Session(session::Session);

impl Default for Session {
    fn default() -> Self {
        Self(session::Session::new())
    }
}

impl Session {
    pub fn in_dialect(flag: &str) -> Self {
        let mut session = Self::default();
        session.0.force_dialect(dialect_named(flag));
        session
    }

    pub fn limited(mut self, limits: Limits) -> Self {
        self.0.engine.limits = limits;
        self
    }

    /// What `run --format json` prints.
    pub fn run(&mut self, text: &str) -> Result<String, String> {
        self.run_as("<text>", text)
    }

    /// The same for a file of this name, whose extension gives the language.
    pub fn run_as(&mut self, name: &str, text: &str) -> Result<String, String> {
        let mut printer = Printer::new(Format::Json, false);
        self.capture_as(name, text, |session, program, out| {
            session.run(program, &mut |event| printer.print(event, out))
        })
    }

    /// What `translate` prints for a file of this name: the program in the other language.
    pub fn translate(&mut self, name: &str, text: &str) -> Result<String, String> {
        self.capture_as(name, text, |session, program, out| {
            emit(
                out,
                translate::program(
                    &session.events(program)?,
                    crate::diagnostic::Form::of(program.language.other(), DialectName::Spark),
                )?,
            )
        })
    }

    /// What `translate --to` prints.
    pub fn translate_to(&mut self, name: &str, text: &str, form: &str) -> Result<String, String> {
        let form = clap::ValueEnum::from_str(form, false)?;
        self.capture_as(name, text, |session, program, out| {
            emit(out, translate::program(&session.events(program)?, form)?)
        })
    }

    /// The functions and operators in the queries that a program shows, each by all its names.
    pub fn calls(&mut self, name: &str, text: &str) -> Vec<&'static str> {
        let program = self.0.source(name, text);
        let mut names = Vec::new();
        on_large_stack(|| {
            for node in self.0.queries(&program).iter().flatten().flat_map(|query| query.plan.nodes()) {
                let parts = node.op.exprs().into_iter().flat_map(Expr::parts);
                let windows = node.windows().into_iter().map(|(_, window)| window.call.entry);
                names.extend(
                    parts.filter_map(|part| Some(part.call()?.entry)).chain(windows).flat_map(|entry| entry.names),
                );
            }
        });
        names
    }

    /// What `trace --format json` prints.
    pub fn trace(&mut self, text: &str) -> Result<String, String> {
        self.capture(text, |session, program, out| {
            trace(&session.queries(program)?, TextOrJson::Json, &Selection::default(), out)
        })
    }

    /// What `why --format json` prints.
    pub fn why(&mut self, text: &str, row: usize, column: &str) -> Result<String, String> {
        self.capture(text, |session, program, out| {
            crate::ui::console::why::why(&session.queries(program)?, row, column, TextOrJson::Json, out)
        })
    }

    fn capture(
        &mut self,
        text: &str,
        command: impl FnOnce(&mut session::Session, &Span, &mut Vec<u8>) -> Result<()> + Send,
    ) -> Result<String, String> {
        self.capture_as("<text>", text, command)
    }

    fn capture_as(
        &mut self,
        name: &str,
        text: &str,
        command: impl FnOnce(&mut session::Session, &Span, &mut Vec<u8>) -> Result<()> + Send,
    ) -> Result<String, String> {
        let text = io::notebook::of_text(name, text).map_err(|error| dialect::render(&error, false))?;
        let (program, mut out) = (self.0.source(name, &text), Vec::new());
        on_large_stack(|| command(&mut self.0, &program, &mut out)).map_err(|error| dialect::render(&error, false))?;
        Ok(String::from_utf8_lossy(&out).into_owned())
    }
}

/// Each sample's name and example.
pub fn samples() -> Vec<(&'static str, &'static str)> {
    io::samples::SAMPLES.iter().map(|sample| (sample.name, sample.example())).collect()
}

/// Every name in the function catalog.
pub fn function_names() -> Vec<&'static str> {
    DialectName::Spark.rules().entries().flat_map(|entry| entry.names).copied().collect()
}

fn dialect_named(flag: &str) -> DialectName {
    clap::ValueEnum::from_str(flag, false).expect("it is a value of --dialect")
}

/// Each name that an error can give as this engine's.
pub fn error_classes(dialect: &str) -> Vec<&'static str> {
    crate::diagnostic::ERROR_KINDS.iter().copied().filter_map(dialect_named(dialect).rules().error_class).collect()
}

/// Those of the functions that make rows.
pub fn generator_names() -> Vec<&'static str> {
    let generates = |name: &&str| {
        dialect::spark::find(name).is_some_and(|(entry, _)| matches!(entry.function, Function::Generator(_)))
    };
    function_names().into_iter().filter(generates).collect()
}

/// What the full-screen program makes of keys that come at once on Windows.
pub fn with_pastes(burst: Vec<crossterm::event::Event>) -> Vec<crossterm::event::Event> {
    crate::ui::tui::shell::windows_console::with_pastes(burst)
}
