//! The command line.

mod check;
mod cost;
mod course;
mod drill;
mod export;
mod files;
mod generate;
mod homework;
mod input;
mod lint;
mod manual;
mod new;
mod output;
mod present;
mod run;
mod site;
mod spark;
mod translate;
mod why;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use input::{Input, TableOptions};

use super::console::trace::{Selection, trace};
use super::console::{TextOrJson, colour_allowed, emit, remark, report, unwritable};
use super::tui::{self, Look, Options, Start};
use super::{assist, repl};
use crate::diagnostic::{DialectName, ErrorKind, Result};
use crate::io::data_folder;
use crate::plan::dialect;
use crate::session::Session;

const EXAMPLES: &str = "Examples:
  framewalk                        open the workbench
  framewalk learn                  take the course
  framewalk drill mock             sit a mock interview
  framewalk step -e 'rank() over (order by amount)'
  framewalk run tutorial.py        print what Spark prints
  framewalk run --table t=orders.csv -e 'SELECT * FROM t'";

/// Step through window functions in Spark, PostgreSQL and MySQL: partitions, order, frames and ties.
///
/// Without a command, the full-screen workbench opens.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    tables: TableOptions,
    #[command(flatten)]
    screen: ScreenOptions,
}

#[derive(Args)]
struct ScreenOptions {
    /// Draw with ASCII characters only
    #[arg(long, global = true)]
    ascii: bool,
    /// Do not show rows moving; so does setting FRAMEWALK_STILL
    #[arg(long, global = true)]
    still: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Type SQL and PySpark at one prompt
    Repl {
        #[command(flatten)]
        tables: TableOptions,
        #[command(flatten)]
        screen: ScreenOptions,
    },
    /// Open the stepper on a query, a program or a bare expression
    Step {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        screen: ScreenOptions,
    },
    /// Evaluate it, and print what the engine prints
    Run(run::Run),
    /// Print why each row got its value
    Trace {
        #[command(flatten)]
        input: Input,
        #[arg(long, default_value = "text")]
        format: TextOrJson,
        #[command(flatten)]
        selection: Selection,
    },
    /// Follow one cell of the result back to the stored rows, or one stored row forwards
    Why(why::Why),
    /// Run the same SQL as Spark, PostgreSQL and MySQL do, and say where they differ
    Engines {
        #[command(flatten)]
        input: Input,
        #[arg(long, default_value = "text")]
        format: TextOrJson,
    },
    /// Print the pitfalls that this data shows
    Lint(lint::Lint),
    /// Print the shuffles and sorts that Spark would need to run it
    Cost(cost::Cost),
    /// Print the same tables as a program in another language or dialect, with their data
    Translate(translate::Translate),
    /// Take the course
    Learn(course::Learn),
    /// Practise for an interview: problems, quick questions, reviews and mock interviews
    Drill(drill::Drill),
    /// Show a demo to a room
    Present(present::Present),
    /// Start a pack of your own, with a lesson, a drill, a demo and a dataset
    New(new::New),
    /// Run everything in a pack of lessons, drills and demos, and report its faults
    Check(check::Check),
    /// Write the students' edition of a pack, without its answers
    Assign(homework::Assign),
    /// Mark a class's homework: a gradebook, feedback, and the commonest mistakes
    Mark(homework::Mark),
    /// Write a Gradescope autograder for a pack
    Autograder(homework::Autograder),
    /// Write a whole pack as web pages that need no server
    Site(site::Site),
    /// Write a pack's exercises as a question sheet with its key, or as a notebook
    Sheet(site::Sheet),
    /// Write a table of made-up orders, of any size and with a chosen skew
    Generate(generate::Generate),
    /// Write the walk as a web page, a picture or a worksheet
    Export(export::Export),
    /// List the supported functions, or explain one
    Functions {
        name: Option<String>,
        #[arg(long, default_value = "spark")]
        dialect: DialectName,
    },
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

impl ScreenOptions {
    fn look(&self) -> Look {
        let motion = !self.still && std::env::var_os("FRAMEWALK_STILL").is_none();
        Look { ascii: self.ascii, colour: colour_allowed(), motion }
    }

    fn options(&self) -> Options {
        Options::new(self.look())
    }
}

pub(crate) fn main() -> ExitCode {
    let mut out = io::BufWriter::new(io::stdout());
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && report_without_tokens(&error.to_string()) => return ExitCode::from(2),
        Err(error) => error.exit(),
    };
    let result = execute(arguments, &mut out);
    match out.flush().map_err(unwritable).and(result) {
        Err(error) if error.kind != Some(ErrorKind::OutputClosed) => {
            if !report_without_tokens(&dialect::render(&error, false)) {
                report(&error);
            }
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// False if the message has no token in it, and was not printed.
fn report_without_tokens(message: &str) -> bool {
    let safe = crate::session::cluster::hide_tokens(message);
    if safe != message {
        remark(safe.trim_end());
    }
    safe != message
}

/// Where a person types, the engine is the one that they last chose, unless `--dialect` names one.
fn with_last_dialect(mut session: Session) -> Session {
    if let Some(home) = data_folder::path().filter(|_| !session.is_dialect_forced()) {
        session.choose_dialect(data_folder::preferences::dialect(&home));
    }
    session
}

fn execute(arguments: Arguments, out: &mut dyn Write) -> Result<()> {
    let Some(command) = arguments.command else {
        return tui::open(
            with_last_dialect(arguments.tables.session()?),
            Start::Workbench(None),
            arguments.screen.options(),
        );
    };
    match command {
        Command::Repl { tables, screen } if io::IsTerminal::is_terminal(&io::stdin()) => {
            repl::run(with_last_dialect(tables.session()?), screen.look(), out)
        }
        Command::Repl { tables, screen } => repl::run(tables.session()?, screen.look(), out),
        Command::Step { input, screen } => {
            let (session, program) = input.open()?;
            tui::open(with_last_dialect(session), Start::Workbench(Some(program)), screen.options())
        }
        Command::Run(command) => command.execute(out),
        Command::Learn(command) => command.execute(out),
        Command::Drill(command) => command.execute(out),
        Command::Check(command) => command.execute(out),
        Command::Assign(command) => command.execute(out),
        Command::Mark(command) => command.execute(out),
        Command::Autograder(command) => command.execute(out),
        Command::Site(command) => command.execute(out),
        Command::Sheet(command) => command.execute(out),
        Command::Generate(command) => command.execute(out),
        Command::Cost(command) => command.execute(out),
        Command::Lint(command) => command.execute(out),
        Command::Why(command) => command.execute(out),
        Command::Trace { input, format, selection } => {
            let (mut session, program) = input.open()?;
            trace(&super::console::queries(&mut session, &program)?, format, &selection, out)
        }
        Command::Engines { input, format } => {
            let (session, program) = input.open()?;
            super::console::engines::engines(&session, &program, format, out)
        }
        Command::Present(command) => command.execute(out),
        Command::New(command) => command.execute(out),
        Command::Export(command) => command.execute(),
        Command::Translate(command) => command.execute(out),
        Command::Completions { shell } => manual::completions(shell, Arguments::command(), out),
        Command::Man => manual::man(Arguments::command(), out),
        Command::Functions { name: Some(name), dialect } => emit(out, assist::reference::function(&name, dialect)?),
        Command::Functions { name: None, dialect } => emit(out, assist::reference::page(dialect)),
    }
}
