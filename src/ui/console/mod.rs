//! Plain output, for the command line and the REPL. Results go to standard output, all else to standard error.

pub(crate) mod compare;
pub(crate) mod cost;
pub(crate) mod engines;
pub(crate) mod lint;
pub(crate) mod printer;
pub(crate) mod progress;
pub(crate) mod trace;

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::diagnostic::{Diagnostic, ErrorKind, Result, printable};
use crate::io::import::{Loaded, Options};
use crate::plan::dialect;
use crate::session::Session;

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
