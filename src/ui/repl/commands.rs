//! The commands that start with a colon.

use itertools::Itertools;

use super::Repl;
use crate::diagnostic::{Diagnostic, Result, Span, printable};
use crate::io::data_folder;
use crate::session::{Prepared, Session, translate};
use crate::ui::assist::reference;
use crate::ui::console::TextOrJson;
use crate::ui::console::compare::compare;
use crate::ui::console::cost::cost;
use crate::ui::console::lint::lint;
use crate::ui::console::trace::{Selection, trace};
use crate::ui::tui;

/// Each command's name, arguments and help.
pub(crate) const COMMANDS: &[(&str, &str, &str)] = &[
    ("step", "[TEXT]", "step through the last query, and come back"),
    ("trace", "[TEXT]", "say why each row of the last query got its value"),
    ("why", "ROW COLUMN", "follow a cell of the last result back; rows count from 0"),
    ("why", "ROW from TABLE", "say where a stored row went, or what dropped it"),
    ("compare", "[WINDOW]", "set the last window beside its twin, or another"),
    ("lint", "[TEXT]", "explain the pitfalls that the last query's rows show"),
    ("translate", "[FORM]", "write the last query as sql, pyspark, postgres or mysql"),
    ("cost", "[TEXT]", "show what Spark would do to run the last query"),
    ("dialect", "[NAME]", "speak the SQL of spark, postgres or mysql"),
    ("engines", "[TEXT]", "run the last query on all three, and compare"),
    ("tables", "[TABLE]", "list the tables and their columns"),
    ("use", "TABLE", "choose the table for bare expressions, and show it"),
    ("load", "[NAME=]PATH", "load a table, with any --options; or run a program"),
    ("help", "[FUNCTION]", "show this list, or what a function does"),
    ("quit", "", "leave; so does Ctrl-D"),
];

impl Repl<'_> {
    pub(super) fn command(&mut self, line: &str) -> Result<()> {
        let (name, argument) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(name, argument)| (name, argument.trim()));
        match (name, argument) {
            ("quit" | "q" | "exit", _) => {
                self.done = true;
                Ok(())
            }
            ("help" | "h", "") => self.help(),
            ("help" | "h", function) => {
                self.say(reference::function(function.trim_end_matches(['(', ')']), self.session.chosen_dialect())?)
            }
            ("tables", "") => self.session.table_names().iter().try_for_each(|name| self.describe(name)),
            ("tables", name) => self.describe(name),
            ("use" | "load", "") => {
                Err(Diagnostic::new(format!("`:{name}` needs to know what"))
                    .help("write :use sales, or :load orders.csv"))
            }
            ("use", table) => {
                self.session.set_current(table)?;
                let shown = self.session.prepare(self.session.table(table)?).table()?;
                self.say(crate::value::show::ShowStyle::DEFAULT.render(&shown))
            }
            ("load", what) => self.load(what),
            ("step", text) => {
                let (session, program) = self.subject(text)?;
                tui::open(session, tui::Start::Workbench(Some(program)), tui::Options::new(self.look))
            }
            ("trace", text) => trace(&self.queries(text)?, TextOrJson::Text, &Selection::default(), self.out),
            ("compare", other) => {
                compare(&self.session, &self.queries("")?, Some(other).filter(|other| !other.is_empty()), self.out)
            }
            ("lint", text) => lint(&self.queries(text)?, TextOrJson::Text, true, self.out),
            ("dialect", name) => self.dialect(name),
            ("why", cell) => self.why(cell),
            ("engines", text) => {
                let (session, program) = self.subject(text)?;
                crate::ui::console::engines::engines(&session, &program, TextOrJson::Text, self.out)
            }
            ("translate", language) => self.translate(language),
            ("cost" | "explain", text) => cost(&self.queries(text)?, TextOrJson::Text, self.look.ascii, self.out),
            _ => Err(Diagnostic::new(format!("there is no command `:{name}`")).suggest(
                name,
                "commands",
                COMMANDS.iter().map(|(name, ..)| *name),
            )),
        }
    }

    /// What a command works on: the text after it, or else the last query. It runs on a copy of the session.
    fn subject(&self, text: &str) -> Result<(Session, Span)> {
        if !text.is_empty() {
            return Ok((self.session.clone(), self.session.source("<entry>", text)));
        }
        self.last.clone().ok_or_else(|| {
            Diagnostic::new("there is no query yet").help("enter one first, such as rank() OVER (ORDER BY amount)")
        })
    }

    fn queries(&self, text: &str) -> Result<Vec<Prepared>> {
        let (mut session, program) = self.subject(text)?;
        session.queries(&program)
    }

    fn why(&mut self, cell: &str) -> Result<()> {
        use crate::ui::console::why::{why, why_not};

        let usage =
            || Diagnostic::new("`:why` needs a row and a column").help("write :why 0 total, or :why 2 from sales");
        let (row, what) =
            cell.split_once(' ').and_then(|(row, what)| Some((row.parse().ok()?, what.trim()))).ok_or_else(usage)?;
        match what.strip_prefix("from ") {
            Some(table) => why_not(&self.queries("")?, row, table.trim(), TextOrJson::Text, self.out),
            None => why(&self.queries("")?, row, what, TextOrJson::Text, self.out),
        }
    }

    fn translate(&mut self, language: &str) -> Result<()> {
        let (mut session, program) = self.subject("")?;
        let to = match language {
            "" => crate::diagnostic::Form::of(program.language.other(), self.session.chosen_dialect()),
            _ => clap::ValueEnum::from_str(language, true).map_err(|_| {
                Diagnostic::new(format!("cannot translate to `{language}`"))
                    .help("write :translate sql, pyspark, postgres or mysql")
            })?,
        };
        self.say(translate::program(&session.events(&program)?, to)?)
    }

    fn dialect(&mut self, name: &str) -> Result<()> {
        if !name.is_empty() {
            let unknown =
                |_| Diagnostic::new(format!("there is no dialect `{name}`")).help("write spark, postgres or mysql");
            let dialect = clap::ValueEnum::from_str(name, true).map_err(unknown)?;
            self.session.choose_dialect(dialect);
            let home = data_folder::path().filter(|_| std::io::IsTerminal::is_terminal(&std::io::stdin()));
            home.iter().try_for_each(|home| data_folder::preferences::remember(home, dialect))?;
        }
        self.say(format_args!("SQL is read as {} reads it.\n", self.session.chosen_dialect()))
    }

    fn help(&mut self) -> Result<()> {
        let commands = COMMANDS
            .iter()
            .map(|(name, arguments, help)| format!("  {:<26}{help}\n", format!(":{name} {arguments}")))
            .join("");
        let current = printable(self.session.current());
        self.say(format_args!(
            "Enter SQL that ends with `;`, PySpark, or a bare expression.\n\
             A bare expression adds a column to {current}.\n\
             An empty line ends any entry. Tab completes, and Ctrl-C cancels.\n\n{commands}"
        ))
    }

    pub(super) fn describe(&mut self, name: &str) -> Result<()> {
        let columns =
            self.session.table(name)?.columns.iter().map(|column| format!("{} {}", column.name, column.ty)).join(", ");
        let mark = if name.eq_ignore_ascii_case(self.session.current()) { "*" } else { " " };
        let about =
            self.session.tables.sample(name).map_or(String::new(), |sample| format!("    {}\n", sample.description()));
        self.say(format_args!("{mark} {} ({})\n{about}", printable(name), printable(&columns)))
    }
}
