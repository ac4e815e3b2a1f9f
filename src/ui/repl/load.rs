//! `:load`, and tables that are pasted at the prompt.

use std::path::Path;

use super::Repl;
use crate::diagnostic::{Diagnostic, Result};
use crate::io::import::{self, Options, PASTED};
use crate::io::{self};
use crate::ui::console::{self, remarks};

impl Repl<'_> {
    /// `[NAME=]PATH [OPTIONS]`. The path `-` is the table that was pasted last.
    pub(super) fn load(&mut self, entry: &str) -> Result<()> {
        let (what, options) = Options::after_path(entry)?;
        let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let named = what.split_once(['=', ' ']).filter(|(name, _)| is_name(name) && !Path::new(what).exists());
        let path = io::typed_path(named.map_or(what, |(_, path)| path.trim_start_matches([' ', '='])));
        if path.extension().is_some_and(|extension| extension == "sql" || extension == "py") {
            return self.evaluate(&self.session.source(&path.display().to_string(), &io::read_text(&path)?));
        }
        if path == Path::new("-") {
            return self.load_pasted(named.map_or(PASTED, |(name, _)| name), &options);
        }
        let name = named.map_or_else(|| import::table_name(&path), |(name, _)| name.to_owned());
        console::load(&mut self.session, &name, &path, &options)?;
        self.announce(&name)
    }

    pub(super) fn paste(&mut self, text: &str) -> Result<()> {
        self.pasted = Some(text.to_owned());
        self.load_pasted(PASTED, &Options::default())
    }

    fn load_pasted(&mut self, name: &str, options: &Options) -> Result<()> {
        let nothing = || Diagnostic::new("no table has been pasted").help("paste one at the prompt first");
        let loaded = import::pasted(self.pasted.as_ref().ok_or_else(nothing)?, options);
        self.session.adopt(name, loaded.map_err(|error| error.note("`:load -` reads the paste again, with options"))?);
        self.announce(name)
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
