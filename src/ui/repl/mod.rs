//! The line REPL: SQL and PySpark at one prompt.

mod commands;
mod habits;
mod helper;
mod hints;
mod load;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use helper::Helper;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor, ExternalPrinter};

use super::console::printer::Printer;
use super::console::{emit, remark, report, unwritable};
use super::tui::{Look, unix_lines};
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::session::{Event, Prepared, Session};

const HISTORY_ENTRIES: usize = 5_000;

struct Repl<'a> {
    session: Session,
    /// The last entry that made a table, and the session as it was before it.
    last: Option<(Session, Span)>,
    /// The last table that was pasted: its name and its text.
    pasted: Option<(String, String)>,
    /// A page that was pasted and shown, and is not yet accepted.
    page: Option<(String, Option<crate::io::import::problem::Problem>)>,
    /// What the last entry showed, until it is checked for pitfalls.
    unchecked: Vec<Prepared>,
    look: Look,
    out: &'a mut dyn Write,
    done: bool,
}

pub(crate) fn run(session: Session, look: Look, out: &mut dyn Write) -> Result<()> {
    let mut repl =
        Repl { session, last: None, pasted: None, page: None, unchecked: Vec::new(), look, out, done: false };
    if io::stdin().is_terminal() { repl.read_typed() } else { repl.read_piped() }
}

impl Repl<'_> {
    fn read_typed(&mut self) -> Result<()> {
        let broken = |error: ReadlineError| {
            Diagnostic::new(format!("cannot read from the terminal: {error}")).help("use `framewalk run` for a file")
        };
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .max_history_size(HISTORY_ENTRIES)
            .map_err(broken)?;
        let mut editor: Editor<Helper, FileHistory> = Editor::with_config(config.build()).map_err(broken)?;
        let mut history = history_file();
        if let Some(Err(error)) = history.as_ref().filter(|file| file.exists()).map(|file| editor.load_history(file)) {
            remark(&format!("note: the history cannot be read, so it is left as it is: {error}"));
            history = None;
        }
        // While an entry runs, Ctrl-C is a signal. At the prompt it is a key.
        let interrupt = signal_hook::flag::register(signal_hook::consts::SIGINT, self.session.engine.cancel.clone());
        interrupt.map_err(|error| broken(error.into()))?;
        remark("Type SQL (end it with ;), PySpark, or a bare window expression. :help lists the commands.");
        let mut check = None;
        while !self.done {
            editor.set_helper(Some(Helper {
                session: self.session.clone(),
                colour: self.look.colour,
                is_asking: self.page.is_some(),
            }));
            let entry = match editor.readline(&self.prompt()) {
                Ok(entry) => entry,
                Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => continue,
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(broken(error)),
            };
            let saved = editor
                .add_history_entry(entry.trim_end())
                .and_then(|_| history.iter().try_for_each(|file| editor.append_history(file)));
            if let Err(error) = saved {
                remark(&format!("note: the history cannot be saved: {error}"));
                history = None;
            }
            self.session.engine.cancel.store(false, Ordering::Relaxed);
            // Hints must not come under another entry's result.
            check.take_if(|_| !entry.trim().is_empty());
            self.enter(&entry).unwrap_or_else(|error| report(&error));
            if !self.unchecked.is_empty() {
                let above_prompt = editor.create_external_printer();
                let late = move |text: String| match above_prompt {
                    Ok(mut printer) => drop(printer.print(text + "\n")),
                    Err(_) => remark(&text),
                };
                check = Some(hints::Check::start(std::mem::take(&mut self.unchecked), late));
            }
        }
        Ok(())
    }

    /// Runs each entry of the input, also after one has failed. The status then says that one did.
    fn read_piped(&mut self) -> Result<()> {
        let input = io::read_to_string(io::stdin())
            .map_err(|error| Diagnostic::new(format!("cannot read standard input: {error}")).help("give UTF-8 text"))?;
        let lines: Vec<String> = unix_lines(&input).lines().map(str::to_owned).collect();
        let (mut entry, mut failures) = (String::new(), 0);
        let mut table_end = 0;
        for (at, line) in lines.iter().enumerate() {
            if entry.is_empty() {
                table_end = at + load::table_length(&lines[at..]);
            }
            entry += line;
            if at + 1 < table_end || at + 1 > table_end && !ends_before(&self.session, &entry, &lines[at + 1..]) {
                entry.push('\n');
                continue;
            }
            match self.enter(&std::mem::take(&mut entry)) {
                Err(error) if error.kind == Some(crate::diagnostic::ErrorKind::OutputClosed) => return Err(error),
                Err(error) => {
                    report(&error);
                    failures += 1;
                }
                Ok(()) if self.done => break,
                Ok(()) => hints::hints(&std::mem::take(&mut self.unchecked)).iter().for_each(|text| remark(text)),
            }
        }
        if failures == 0 { Ok(()) } else { Err(Diagnostic::new(format!("{failures} of the entries failed"))) }
    }

    fn prompt(&self) -> String {
        if self.page.is_some() {
            return "Enter takes it, n drops it; or type names or options> ".to_owned();
        }
        let engine = self.session.chosen_dialect().pick("", "postgres ", "mysql ");
        format!("{engine}{}> ", crate::diagnostic::printable(self.session.current()))
    }

    fn enter(&mut self, entry: &str) -> Result<()> {
        let result = match entry.trim() {
            answer if let Some(done) = self.answer_about_page(answer) => done,
            "" => Ok(()),
            command if command.starts_with(':') => self.command(&command[1..]),
            habit if let Some(command) = habits::command(habit) => self.command(&command),
            _ if crate::io::import::is_table(entry) => self.paste(entry),
            _ if self.session.is_page(entry) => self.show_page(entry.to_owned(), ""),
            _ => crate::io::notebook::of_text("the entry", entry)
                .and_then(|text| self.evaluate(&self.session.source("<entry>", &text))),
        };
        self.out.flush().map_err(unwritable).and(result)
    }

    fn evaluate(&mut self, entry: &Span) -> Result<()> {
        let (before, mut queries) = (self.session.clone(), Vec::new());
        let mut printer = Printer::with_brief_titles(io::stdin().is_terminal()).with_progress(true);
        self.session
            .run_entry(entry, &mut |event| {
                if let Event::Show(query, _) | Event::Collect(query) = &event {
                    queries.push(query.clone());
                }
                printer.print(event, self.out)?;
                self.out.flush().map_err(unwritable)
            })
            .map_err(|error| match before.runs_in(entry, &error) {
                Some(other) => error.note(format!("this runs in {other}: enter :dialect {}", other.flag())),
                None => error,
            })?;
        if !queries.is_empty() || (entry.language == Language::PySpark && self.session.made_frame()) {
            self.last = Some((before, entry.clone()));
        }
        let judged = queries.last().map_or(Ok(()), |query| crate::ui::console::judge(&self.session, Some(query)));
        self.unchecked = queries;
        judged
    }

    fn say(&mut self, text: impl std::fmt::Display) -> Result<()> {
        emit(self.out, text)
    }
}

/// Whether a piped entry is whole. Unlike at a terminal, the lines that follow can be looked at.
fn ends_before(session: &Session, entry: &str, rest: &[String]) -> bool {
    let Some(next) = rest.iter().find(|line| !line.trim().is_empty()) else { return true };
    if entry.trim().is_empty()
        || entry.trim_start().starts_with(':')
        || habits::command(entry).is_some()
        || (next.starts_with(':') && !next.starts_with("::"))
    {
        return true;
    }
    let continues = next.starts_with([' ', '\t'])
        || ["else", "elif", "except", "finally"].iter().any(|word| next.starts_with(word));
    let source = session.source("", entry);
    match source.language {
        Language::Sql => {
            crate::language::sql::is_complete(entry, source.dialect) && (!continues || entry.trim_end().ends_with(';'))
        }
        Language::PySpark => !continues && helper::is_complete_python(&format!("{entry}\n")),
    }
}

/// rustyline starts the file with its format's version.
fn history_file() -> Option<PathBuf> {
    let home = crate::io::data_folder::path()?;
    // If the folder cannot be made, saving the first entry says so.
    std::fs::create_dir_all(&home).ok();
    Some(home.join("history"))
}
