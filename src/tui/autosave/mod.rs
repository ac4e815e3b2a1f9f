//! Keeps the workbench's text, tables and edited cells as they change, and brings them back from the [`list`].
//! docs/workbench.md describes the file.

mod list;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::picker::Recipe;
use super::screen::{Context, Next};
use super::tools::example;
use super::undo::Snapshot;
use super::workbench::{Mode, Workbench};
use crate::diagnostic::{Diagnostic, Result, Span, printable};
use crate::store::drafts::{DraftFile, Drafts};
use crate::store::saved::Versioned;
use crate::store::saved_table::SavedTable;
use crate::walk::sheet::shortened;

#[derive(Default, Deserialize, Serialize)]
struct Draft {
    text: String,
    /// The current one.
    table: String,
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
    due: bool,
    /// Earlier work waits, and none has been done here.
    offering: bool,
    /// The last key was a `q` that would have lost the work.
    warned: bool,
    chosen: Option<Receiver<(DraftFile, Draft)>>,
}

impl Draft {
    fn title(&self) -> String {
        printable(&self.text.split_whitespace().take(40).join(" "))
    }
}

impl Workbench {
    /// The Explore tab's own, whose work is kept. It offers earlier work in the notice.
    pub(crate) fn with_autosave(program: Option<Span>, context: &mut Context) -> Self {
        let mut workbench = Self::new(context.session.clone(), program);
        let drafts = Drafts::new(context.home.as_ref().map(|home| home.join("workbench")));
        let newest = drafts.others().first().map(DraftFile::read::<Draft>);
        let offer = newest.as_ref().map(|draft| match draft {
            Ok(draft) => format!("Press r for your last work: {}\n", shortened(&draft.title(), 48)),
            Err(_) => "Your last work cannot be opened. Press r to see why.\n".to_owned(),
        });
        context.notice.insert_str(0, &offer.unwrap_or_default());
        let (saved, offering) = (Some(workbench.snapshot()), newest.is_some());
        workbench.autosave =
            Some(Autosave { drafts, tables: Vec::new(), saved, due: false, offering, warned: false, chosen: None });
        workbench
    }

    pub(super) fn is_offering_work(&self) -> bool {
        self.autosave.as_ref().is_some_and(|autosave| autosave.offering)
    }

    pub(super) fn note_input(&mut self) {
        if let Some(autosave) = &mut self.autosave {
            autosave.due = true;
        }
    }

    /// Saves what has changed.
    pub(super) fn autosave(&mut self) {
        if !self.autosave.as_mut().is_some_and(|autosave| std::mem::take(&mut autosave.due)) {
            return;
        }
        let (now, session) = (self.snapshot(), &self.session);
        let Some(autosave) = self.autosave.as_mut().filter(|autosave| autosave.saved.as_ref() != Some(&now)) else {
            return;
        };
        let has_own_data = !autosave.tables.is_empty() || !now.edits.is_empty();
        let is_first_change = !autosave.drafts.has_file();
        let has_own_text = !(now.text.trim().is_empty() || (is_first_change && now.text == example(session)));
        if !has_own_data && !has_own_text {
            autosave.saved = Some(now);
            return;
        }
        let is_picked = |name: &str| autosave.tables.iter().any(|table| table.name == name);
        let mut given = session.table_names();
        given.retain(|name| session.tables.sample(name).is_none() && !is_picked(name));
        let edits = now.edits.iter().map(|(before, after)| [SavedTable::new(before), SavedTable::new(after)]).collect();
        let draft =
            Draft { text: now.text.clone(), table: now.table.clone(), tables: autosave.tables.clone(), given, edits };
        if let Some(news) = autosave.drafts.save(&draft) {
            self.notice = news;
        }
        (autosave.saved, autosave.offering) = ((!autosave.drafts.is_failing()).then_some(now), false);
    }

    /// Comes before the whole text is replaced, so that the old one stays in the list.
    pub(super) fn start_new_draft(&mut self) {
        self.note_input();
        self.autosave();
        if let Some(autosave) = &mut self.autosave {
            autosave.drafts.turn_to(None);
            autosave.due = true;
        }
    }

    pub(super) fn keep_table(&mut self, table: Recipe) {
        if let Some(autosave) = &mut self.autosave {
            autosave.tables.retain(|other| other.name != table.name);
            autosave.tables.push(table);
            autosave.saved = None;
        }
    }

    /// Refuses the first of two `q`s that would lose work.
    pub(super) fn check_quit(&mut self, quitting: bool) -> Result<()> {
        let Some(autosave) = &mut self.autosave else { return Ok(()) };
        let would_lose = quitting && autosave.drafts.is_failing();
        let was_warned = std::mem::replace(&mut autosave.warned, would_lose);
        if would_lose && !was_warned {
            return Err(Diagnostic::new("Your work could not be saved. Press q again to quit without it."));
        }
        Ok(())
    }

    pub(super) fn list_drafts(&mut self) -> Result<Next> {
        let autosave = self.autosave.as_mut().ok_or_else(|| Diagnostic::new("Earlier work is in the Explore tab."))?;
        let files = autosave.drafts.others();
        if files.is_empty() {
            return Err(Diagnostic::new("There is no earlier work."));
        }
        let (choose, chosen) = mpsc::channel();
        (autosave.chosen, self.playing) = (Some(chosen), false);
        Ok(Next::open(list::List::new(files, choose)))
    }

    /// Turns to the work that was chosen in the list, if there is any.
    pub(super) fn take_chosen_draft(&mut self) -> bool {
        let chosen = self.autosave.as_mut().and_then(|autosave| autosave.chosen.take()?.try_recv().ok());
        let Some((file, draft)) = chosen else { return false };
        self.start_new_draft();
        self.remember();
        let missing = self.restore(draft);
        let (now, is_whole) = (self.snapshot(), missing.is_empty());
        if let Some(autosave) = &mut self.autosave {
            // Work that came back in part keeps its file.
            autosave.drafts.turn_to(is_whole.then_some(file));
            (autosave.saved, autosave.offering) = (Some(now), false);
        }
        (self.notice, self.stepper, self.mode, self.stale) = (missing.join(" "), None, Mode::Stepping, true);
        true
    }

    /// Gives a sentence for each part that did not come back.
    fn restore(&mut self, draft: Draft) -> Vec<String> {
        let mut missing = Vec::new();
        for name in draft.given {
            if self.session.tables.sample(&name).is_some() || self.session.table(&name).is_err() {
                missing.push(format!("Your table `{name}` is not loaded now: give it with --table, or press o."));
            }
        }
        for table in draft.tables {
            let engine = &self.session.engine;
            match table.read(&|| engine.check_cancelled()) {
                Ok(loaded) => {
                    self.session.adopt(&table.name, loaded);
                    self.keep_table(table);
                }
                Err(error) => missing.push(format!("Your table `{}` is not loaded: {}.", table.name, error.message)),
            }
        }
        let edit = |[before, after]: &[SavedTable; 2]| Some((before.table()?, Arc::new(after.table()?)));
        self.session.engine.edits = draft.edits.iter().filter_map(edit).collect();
        if self.session.engine.edits.len() < draft.edits.len() {
            missing.push("The edited cells are damaged, and were left out.".to_owned());
        }
        // A table that is not there has its sentence already.
        self.session.set_current(&draft.table).ok();
        self.editor = Editor::new(&draft.text);
        missing
    }
}
