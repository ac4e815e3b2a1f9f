//! Plain output, for the command line and the REPL. Results go to standard output, all else to standard error.

pub(crate) mod compare;
pub(crate) mod cost;
pub(crate) mod engines;
pub(crate) mod lint;
pub(crate) mod printer;
pub(crate) mod progress;
pub(crate) mod trace;
pub(crate) mod why;

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span, printable};
use crate::io::import::{Loaded, Options};
use crate::plan::dialect;
use crate::session::Session;
use crate::value::Table;

/// The width to which prose is wrapped.
pub(crate) const WIDTH: usize = 80;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum TextOrJson {
    Text,
    /// One object a line
    Json,
}

/// Lines break at spaces only, so that a date or a negative number stays whole.
pub(crate) fn prose<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
}

pub(crate) fn report(error: &Diagnostic) {
    remark(&dialect::render(error, io::stderr().is_terminal() && colour_allowed()));
}

/// Reads a file into the session. Standard input shows no progress, since the user may be typing it.
pub(crate) fn load(session: &mut Session, name: &str, path: &Path, options: &Options) -> Result<()> {
    let _progress = (path != Path::new("-")).then(|| progress::Progress::start(&format!("reading {}", path.display())));
    session.load(name, path, options)
}

/// Says which columns a table has got, and what was assumed on the way.
pub(crate) fn announce(name: &str, loaded: &Loaded) {
    remark(&printable(&format!("{name} has {}", loaded.summary())));
    remarks(&loaded.notes);
}

/// The tables that a program shows or collects. Its notes go to standard error.
pub(crate) fn queries(session: &mut Session, program: &Span) -> Result<Vec<crate::session::Prepared>> {
    let (queries, notes) = session.queries_and_notes(program)?;
    remarks(&notes);
    Ok(queries)
}

pub(crate) fn show_reading(problem: &crate::io::import::problem::Problem) {
    super::assist::problem::reading(problem).iter().for_each(|line| remark(&printable(line)));
}

/// Says whether `query` gives the rows that the session's problem expects. It is an error if not.
pub(crate) fn judge(session: &Session, query: Option<&crate::session::Prepared>) -> Result<()> {
    let Some(expected) = session.posed.as_ref().and_then(|posed| posed.expected()) else { return Ok(()) };
    let query = query
        .ok_or_else(|| Diagnostic::new("this shows no table to check").help("end it with a SELECT or with show()"))?;
    let Some((result, comparison)) = session.judge(query)? else { return Ok(()) };
    if comparison.is_same {
        remark(&printable(&comparison.words));
        return Ok(());
    }
    let sides = [
        ("expected, and not in the result", &expected.table, &comparison.missing),
        ("in the result, and not expected", &result, &comparison.extra),
    ];
    let error = Diagnostic::new("this is not the page's output").note(&comparison.words);
    Err(sides.into_iter().filter(|(.., rows)| !rows.is_empty()).fold(error, |error, (title, table, rows)| {
        let rows = table.rows().enumerate().filter(|(at, _)| rows.contains(at)).map(|(_, row)| row).collect_vec();
        let style = crate::value::show::ShowStyle { truncate: 0, ..crate::value::show::ShowStyle::DEFAULT };
        error.note(format!("{title}:\n{}", style.render(&Table::from_rows(table.fields.clone(), &rows)).trim_end()))
    }))
}

pub(crate) fn remarks(notes: &[String]) {
    notes.iter().for_each(|note| remark(&printable(&format!("note: {note}"))));
}

pub(crate) fn colour_allowed() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes to standard error. If even that fails, there is nowhere left to say so.
pub(crate) fn remark(text: &str) {
    writeln!(io::stderr(), "{text}").ok();
}

/// A closed pipe, as after `| head`, ends the program quietly.
pub(crate) fn unwritable(error: io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Diagnostic::new("the output was closed").kind(ErrorKind::OutputClosed),
        _ => Diagnostic::new(format!("cannot write the output: {error}")).help("check that the disk has room"),
    }
}

/// Writes `text` as it is.
pub(crate) fn emit(out: &mut dyn Write, text: impl std::fmt::Display) -> Result<()> {
    write!(out, "{text}").map_err(unwritable)
}
