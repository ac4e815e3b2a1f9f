//! `framewalk learn`, and what it shares with the other commands that read a pack.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use super::ScreenOptions;
use crate::course::{Pack, Shelf, page};
use crate::diagnostic::{DialectName, Form, Language, Result, printable};
use crate::session::Session;
use crate::ui::console::{TextOrJson, emit};
use crate::ui::tui::{self, Options, Start};

#[derive(Args)]
pub(crate) struct PackOptions {
    /// Use the pack in this folder, in place of the built-in one
    #[arg(long, value_name = "DIR", global = true)]
    pack: Option<PathBuf>,
    /// The language of the queries [default: the one last used on the screen; in print, sql]
    #[arg(long, global = true)]
    lang: Option<Form>,
    /// The same, for the SQL of this engine
    #[arg(long, global = true, conflicts_with = "lang")]
    dialect: Option<DialectName>,
    #[command(flatten)]
    screen: ScreenOptions,
}

#[derive(Args)]
pub(crate) struct Learn {
    #[command(subcommand)]
    command: Option<LearnCommand>,
    /// Open this lesson
    id: Option<String>,
    #[command(flatten)]
    options: PackOptions,
}

#[derive(Subcommand)]
enum LearnCommand {
    /// Print each lesson's id and title
    List(List),
    /// Print a lesson, with its answers
    Show { id: String },
}

#[derive(Args)]
pub(crate) struct List {
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

impl PackOptions {
    pub(crate) fn pack(&self) -> Result<Pack> {
        Pack::open(self.pack.as_deref())
    }

    pub(crate) fn chosen_form(&self) -> Option<Form> {
        self.lang.or(self.dialect.map(|dialect| Form::of(Language::Sql, dialect)))
    }

    pub(crate) fn form(&self) -> Form {
        self.chosen_form().unwrap_or_default()
    }

    pub(crate) fn open(&self, start: Start) -> Result<()> {
        self.open_with(self.pack()?, start)
    }

    pub(crate) fn open_with(&self, pack: Pack, start: Start) -> Result<()> {
        let options = Options { pack: Some(pack), form: self.chosen_form(), ..self.screen.options() };
        tui::open(Session::new(), start, options)
    }
}

impl List {
    pub(crate) fn execute(&self, pack: &Pack, shelf: Shelf, out: &mut dyn Write) -> Result<()> {
        let documents = pack.shelf(shelf);
        let width = documents.iter().map(|document| document.id.chars().count()).max().unwrap_or(0);
        documents.iter().try_for_each(|document| {
            let (id, title, about) = (&document.id, &document.title, &document.about);
            let line = match (self.format, shelf) {
                (TextOrJson::Json, Shelf::Drills) => {
                    json!({"id": id, "title": title, "level": about.level, "patterns": about.patterns, "asked_as": about.asked_as}).to_string()
                }
                (TextOrJson::Json, _) => json!({"id": id, "title": title}).to_string(),
                (_, Shelf::Drills) => {
                    printable(&format!("{id:<width$}  {:<6}  {title} ({})", about.level, about.patterns.join(", ")))
                }
                _ => printable(&format!("{id:<width$}  {}", document.marked_title())),
            };
            emit(out, line + "\n")
        })
    }
}

impl Learn {
    pub(crate) fn execute(self, out: &mut dyn Write) -> Result<()> {
        match self.command {
            None => self.options.open(Start::Learn(self.id)),
            Some(LearnCommand::List(list)) => list.execute(&self.options.pack()?, Shelf::Course, out),
            Some(LearnCommand::Show { id }) => {
                emit(out, page::text(&self.options.pack()?.find(Shelf::Course, &id)?.whole(self.options.form())?))
            }
        }
    }
}
