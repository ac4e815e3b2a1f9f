//! `:load`, and tables that are pasted at the prompt.

use std::path::Path;

use super::Repl;
use crate::diagnostic::{Diagnostic, Result};
use crate::io::import::{self, Options};
use crate::io::{self};
use crate::ui::console::{self, remarks};

impl Repl<'_> {
    /// `[NAME=]PATH [OPTIONS]`. The path `-` is the table that was pasted last.
    pub(super) fn load(&mut self, entry: &str) -> Result<()> {
        let (what, options) = Options::after_path(entry)?;
        let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let named = what.split_once(['=', ' ']).filter(|(name, _)| is_name(name) && !Path::new(what).exists());
        let path = io::typed_path(named.map_or(what, |(_, path)| path.trim_start_matches([' ', '='])));
        if io::notebook::is_program_file(&path) {
            return self.evaluate(&self.session.source(&path.display().to_string(), &io::notebook::read(&path)?));
        }
        if path == Path::new("-") {
            return self.load_pasted(named.map(|(name, _)| name), &options);
        }
        let name = named.map_or_else(|| import::table_name(&path), |(name, _)| name.to_owned());
        console::load(&mut self.session, &name, &path, &options)?;
        self.announce(&name)
    }

    pub(super) fn paste(&mut self, text: &str) -> Result<()> {
        let name = import::free_name(|name| self.session.tables.get(name).is_some());
        self.pasted = Some((name, text.to_owned()));
        self.load_pasted(None, &Options::default())
    }

    fn load_pasted(&mut self, name: Option<&str>, options: &Options) -> Result<()> {
        let nothing = || Diagnostic::new("no table has been pasted").help("paste one at the prompt first");
        let (own_name, text) = self.pasted.clone().ok_or_else(nothing)?;
        let (name, loaded) = (name.unwrap_or(&own_name), import::pasted(&text, options));
        self.session.adopt(name, loaded.map_err(|error| error.note("`:load -` reads the paste again, with options"))?);
        self.announce(name)
    }

    /// Says how a page is read with these names and options. It waits for the user's word.
    pub(super) fn show_page(&mut self, text: String, typed: &str) -> Result<()> {
        let read = Options::after_names(typed)
            .and_then(|(names, options)| import::problem::read("the page", &text, &names, &options));
        self.page = Some((text, read.as_ref().ok().cloned()));
        read.map(|problem| console::show_reading(&problem))
    }

    /// None if no page waits.
    pub(super) fn answer_about_page(&mut self, answer: &str) -> Option<Result<()>> {
        let (text, read) = self.page.take()?;
        Some(match (answer, read) {
            ("" | "y" | "yes", Some(problem)) => {
                self.session.pose(problem.into(), 0);
                Ok(())
            }
            ("" | "n" | "no", _) => Ok(()),
            (typed, read) if typed.starts_with("--") || !typed.contains([';', '(', '*', ':']) && read.is_some() => {
                self.show_page(text, typed)
            }
            // Whoever goes on with a query has taken the page.
            (_, read) => {
                read.into_iter().for_each(|problem| self.session.pose(problem.into(), 0));
                return None;
            }
        })
    }

    fn announce(&mut self, name: &str) -> Result<()> {
        self.session.loaded(name).inspect(|loaded| remarks(&loaded.notes));
        self.describe(name)
    }
}

/// How many of the piped `lines` are a table, if one starts there.
pub(super) fn table_length(lines: &[String]) -> usize {
    let length = lines.iter().take_while(|line| import::may_be_in_table(line)).count();
    if import::is_table(&lines[..length].join("\n")) { length } else { 0 }
}
