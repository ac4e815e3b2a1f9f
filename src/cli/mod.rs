//! The command line. Results go to standard output and everything else to standard error.

mod input;
mod run;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::{Diagnostic, Result};

/// Step through Spark window functions: partitions, order, frames and ties.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Evaluate a query, a program or a bare expression
    Run(run::Run),
}

pub fn main() -> ExitCode {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let result = match Arguments::parse().command {
        Command::Run(command) => command.execute(&mut out),
    };
    match out.flush().map_err(unwritable).and(result) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.message.is_empty() => ExitCode::SUCCESS,
        Err(error) => {
            report(&error);
            ExitCode::FAILURE
        }
    }
}

pub fn report(error: &Diagnostic) {
    let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    remark(&error.render(colour));
}

/// Writes to standard error. If even that fails, there is nowhere left to say so.
pub fn remark(text: &str) {
    writeln!(io::stderr(), "{text}").ok();
}

/// A closed pipe, as after `| head`, becomes an error without a message, which ends the program quietly.
pub fn unwritable(error: io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Diagnostic::new(""),
        _ => Diagnostic::new(format!("cannot write the output: {error}")).help("check that the disk has room"),
    }
}

/// Writes `text` as it is.
pub fn emit(out: &mut dyn Write, text: impl std::fmt::Display) -> Result<()> {
    write!(out, "{text}").map_err(unwritable)
}
