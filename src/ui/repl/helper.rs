//! What rustyline asks while a line is typed: its colours, its completions, and whether it is finished.

use std::borrow::Cow;

use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};

use super::commands::COMMANDS;
use crate::diagnostic::{Language, printable};
use crate::session::Session;
use crate::ui::assist::complete::complete;
use crate::ui::assist::highlight::{Class, classes};

use itertools::Itertools;

pub(crate) struct Helper {
    pub session: Session,
    pub colour: bool,
    /// The line answers a question, and is no code.
    pub is_asking: bool,
}

impl rustyline::Helper for Helper {}

impl Hinter for Helper {
    type Hint = Unfinished;

    /// rustyline has no second prompt, and a bare empty line looks like a hang.
    fn hint(&self, entry: &str, cursor: usize, _: &rustyline::Context) -> Option<Unfinished> {
        (entry.ends_with('\n') && cursor == entry.len()).then_some(Unfinished)
    }
}

pub(crate) struct Unfinished;

impl Hint for Unfinished {
    fn display(&self) -> &str {
        "  (go on, or press Enter to run it)"
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &rustyline::Context) -> rustyline::Result<(usize, Vec<String>)> {
        let starting = |start: usize, names: Vec<String>| {
            (start, names.into_iter().filter(|name| name.starts_with(&line[start..cursor])).collect())
        };
        let word = line[..cursor].rfind(' ').map_or(0, |space| space + 1);
        Ok(match line[..cursor].split_once(' ') {
            None if line.starts_with(':') => {
                starting(0, COMMANDS.iter().map(|(name, ..)| format!(":{name}")).dedup().collect())
            }
            Some((":use", _)) => starting(word, self.session.table_names()),
            Some((":help", _)) => {
                starting(word, self.session.chosen_dialect().rules().function_names().map(str::to_owned).collect())
            }
            Some((":load", _)) => {
                let (start, paths) = FilenameCompleter::new().complete_path(line, cursor)?;
                (start, paths.into_iter().map(|path| path.replacement).collect())
            }
            _ => complete(&self.session, line, cursor),
        })
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        // What is shown must be as wide as what was typed, so a character that turns text round is left out.
        let is_shown = |c: &char| c.is_ascii() || printable(c.encode_utf8(&mut [0; 4])).starts_with(*c);
        let line: String = line.chars().filter(is_shown).collect();
        if !self.colour || line.starts_with(':') {
            return Cow::Owned(line);
        }
        let (mut painted, mut done) = (String::new(), 0);
        for (range, class) in classes(&line, self.session.source("", &line).language) {
            painted +=
                &format!("{}\x1b[38;5;{}m{}\x1b[0m", &line[done..range.start], class.colour(), &line[range.clone()]);
            done = range.end;
        }
        Cow::Owned(painted + &line[done..])
    }

    fn highlight_char(&self, line: &str, _: usize, kind: CmdKind) -> bool {
        (self.colour || !line.is_ascii()) && kind != CmdKind::MoveCursor
    }
}

impl Validator for Helper {
    /// Enter on an empty line always ends the entry, so a missing `;` never traps anyone.
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let entry = context.input();
        let source = self.session.source("", entry);
        let complete = match source.language {
            _ if entry.trim().is_empty() || entry.starts_with(':') || entry.trim_end_matches(' ').ends_with('\n') => {
                true
            }
            _ if crate::io::import::is_table(entry) || self.session.is_page(entry) || self.is_asking => true,
            _ if super::habits::command(entry).is_some() => true,
            Language::Sql => crate::language::sql::is_complete(entry, source.dialect),
            Language::PySpark => is_complete_python(entry),
        };
        Ok(if complete { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

/// Nothing is left open: no bracket, string, continued line or block. A block ends with an empty line.
pub(crate) fn is_complete_python(entry: &str) -> bool {
    let (mut code, mut done) = (String::new(), 0);
    for (range, class) in classes(entry, Language::PySpark)
        .into_iter()
        .filter(|(_, class)| matches!(class, Class::Literal | Class::Comment))
    {
        let text = &entry[range.clone()];
        if class == Class::Literal
            && ["\"\"\"", "'''"]
                .iter()
                .any(|quotes| text.strip_prefix(quotes).is_some_and(|rest| !rest.ends_with(quotes)))
        {
            return false;
        }
        code += &entry[done..range.start];
        code += if class == Class::Literal { "0" } else { "" };
        done = range.end;
    }
    code += &entry[done..];
    let open = code.matches(['(', '[', '{']).count() > code.matches([')', ']', '}']).count();
    let statement = code.lines().rfind(|line| !line.is_empty() && !line.starts_with([' ', '\t', ')', ']', '}']));
    let in_block = statement.is_some_and(|line| line.trim_end().ends_with(':')) && !entry.ends_with('\n');
    !open && !in_block && !code.trim_end().ends_with(['\\', ':'])
}
