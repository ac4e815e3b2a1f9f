//! Keeps the workbench's text, tables and edited cells as they change, and brings them back from the [`list`].
//! docs/workbench.md describes the file.

mod list;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Snapshot, example};
use crate::diagnostic::{Diagnostic, DialectName, Result, printable};
use crate::explain::walk::sheet::shortened;
use crate::io::data_folder::{DraftFile, Drafts, SavedTable, Versioned};
use crate::session::Session;
use crate::ui::tui::picker::Recipe;
use crate::ui::tui::shell::{Context, Next};
use crate::ui::tui::widgets::Editor;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Draft {
    text: String,
    /// The current one.
    table: String,
    dialect: DialectName,
    /// Those that were pasted or opened on the screen.
    tables: Vec<Recipe>,
    /// The names of those that came from the command line or the REPL.
    given: Vec<String>,
    /// Each table whose cells were edited, before and after.
    edits: Vec<[SavedTable; 2]>,
}

impl Versioned for Draft {
    const VERSION: u64 = 1;
}

pub(super) struct Autosave {
    drafts: Drafts<Draft>,
    tables: Vec<Recipe>,
    /// The last state that needs no saving. None after a failure, or when a table has come.
    saved: Option<Snapshot>,
    /// The user has done something since the last try.
    pub due: bool,
    /// Earlier work waits, and none has been done here.
    pub offering: bool,
    /// The last key was a `q` that would have lost the work.
    warned: bool,
    chosen: Option<Receiver<(DraftFile, Draft)>>,
}

impl Draft {
    fn title(&self) -> String {
        printable(&self.text.split_whitespace().take(40).join(" "))
    }
}

impl Autosave {
    /// Offers earlier work in the notice. `start` needs no saving.
    pub(super) fn new(start: Snapshot, context: &mut Context) -> Self {
        let drafts = Drafts::new(context.home.as_ref().map(|home| home.join("workbench")));
        let newest = drafts.others().first().map(DraftFile::read::<Draft>);
        let offer = newest.as_ref().map(|draft| match draft {
            Ok(draft) => format!("Press R for your last work: {}\n", shortened(&draft.title(), 48)),
            Err(_) => "Your last work cannot be opened. Press R to see why.\n".to_owned(),
        });
        context.notice.insert_str(0, &offer.unwrap_or_default());
        let (saved, offering) = (Some(start), newest.is_some());
        Self { drafts, tables: Vec::new(), saved, due: false, offering, warned: false, chosen: None }
    }

    /// Saves `now` if it is new. Gives what the user should hear of that.
    pub(super) fn save(&mut self, now: Snapshot, session: &Session) -> Option<String> {
        if self.saved.as_ref() == Some(&now) {
            return None;
        }
        let has_own_data = !self.tables.is_empty() || !now.edits.is_empty();
        let is_first_change = !self.drafts.has_file();
        let has_own_text = !(now.text.trim().is_empty() || (is_first_change && now.text == example(session)));
        if !has_own_data && !has_own_text {
            self.saved = Some(now);
            return None;
        }
        let is_picked = |name: &str| self.tables.iter().any(|table| table.name == name);
        let mut given = session.table_names();
        given.retain(|name| session.tables.sample(name).is_none() && !is_picked(name));
        let edits = now.edits.iter().map(|(before, after)| [SavedTable::new(before), SavedTable::new(after)]).collect();
        let draft = Draft {
            text: now.text.clone(),
            table: now.table.clone(),
            dialect: now.dialect,
            tables: self.tables.clone(),
            given,
            edits,
        };
        let news = self.drafts.save(&draft);
        (self.saved, self.offering) = ((!self.drafts.is_failing()).then_some(now), false);
        news
    }

    pub(super) fn start_new_draft(&mut self) {
        self.drafts.turn_to(None);
        self.due = true;
    }

    pub(super) fn keep_table(&mut self, table: Recipe) {
        self.tables.retain(|other| other.name != table.name);
        self.tables.push(table);
        self.saved = None;
    }

    /// Refuses the first of two `q`s that would lose work.
    pub(super) fn check_quit(&mut self, quitting: bool) -> Result<()> {
        let would_lose = quitting && self.drafts.is_failing();
        let was_warned = std::mem::replace(&mut self.warned, would_lose);
        if would_lose && !was_warned {
            return Err(Diagnostic::new("Your work could not be saved. Press q again to quit without it."));
        }
        Ok(())
    }

    pub(super) fn list(&mut self) -> Result<Next> {
        let files = self.drafts.others();
        if files.is_empty() {
            return Err(Diagnostic::new("There is no earlier work."));
        }
        let (choose, chosen) = mpsc::channel();
        self.chosen = Some(chosen);
        Ok(Next::open(list::List::new(files, choose)))
    }

    /// The work that was chosen in the list, if there is any.
    pub(super) fn take_chosen(&mut self) -> Option<(DraftFile, Draft)> {
        self.chosen.take()?.try_recv().ok()
    }

    /// Brings back the tables. Gives the text, and a sentence for each part that did not come back.
    pub(super) fn restore(&mut self, (file, draft): (DraftFile, Draft), session: &mut Session) -> (Editor, String) {
        let mut missing = Vec::new();
        session.choose_dialect(draft.dialect);
        session.leave_problem();
        for table in draft.tables {
            let engine = &session.engine;
            match table.read(&|| engine.check_cancelled()) {
                Ok(problem) => {
                    session.pose(problem.into(), 0);
                    self.keep_table(table);
                }
                Err(error) => missing.push(format!("Your table `{}` is not loaded: {}.", table.name, error.message)),
            }
        }
        for name in draft.given {
            if session.tables.sample(&name).is_some() || session.table(&name).is_err() {
                missing.push(format!("Your table `{name}` is not loaded now: give it with --table, or press o."));
            }
        }
        let edit = |[before, after]: &[SavedTable; 2]| Some((before.table()?, Arc::new(after.table()?)));
        session.engine.edits = draft.edits.iter().filter_map(edit).collect();
        if session.engine.edits.len() < draft.edits.len() {
            missing.push("The edited cells are damaged, and were left out.".to_owned());
        }
        // A table that is not there has its sentence already.
        session.set_current(&draft.table).ok();
        let (editor, table) = (Editor::new(&draft.text), session.current().to_owned());
        // Work that came back in part keeps its file.
        self.drafts.turn_to(missing.is_empty().then_some(file));
        (self.saved, self.offering) = (
            Some(Snapshot { text: editor.text(), table, dialect: draft.dialect, edits: session.engine.edits.clone() }),
            false,
        );
        (editor, missing.join(" "))
    }
}
