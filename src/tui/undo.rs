//! Undoing changes to the workbench's text, table and cells.

use std::sync::Arc;

use super::editor::Editor;
use super::workbench::Workbench;
use crate::diagnostic::{Diagnostic, Result};
use crate::value::Table;

/// All that undo brings back.
#[derive(PartialEq)]
pub(crate) struct Snapshot {
    pub text: String,
    pub table: String,
    pub edits: Vec<(Table, Arc<Table>)>,
}

impl Workbench {
    /// Makes a change that `u` can undo, and runs the text again.
    pub(super) fn change(&mut self, change: impl FnOnce(&mut Self)) {
        self.remember();
        change(self);
        // The run may be long.
        self.note_input();
        self.autosave();
        self.run();
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot {
            text: self.editor.text(),
            table: self.session.current().to_owned(),
            edits: self.session.engine.edits.clone(),
        }
    }

    pub(super) fn remember(&mut self) {
        self.history.push(self.snapshot());
    }

    pub(super) fn undo(&mut self) -> Result<()> {
        let now = self.snapshot();
        let past = std::iter::from_fn(|| self.history.pop())
            .find(|past| *past != now)
            .ok_or_else(|| Diagnostic::new("There is nothing to undo."))?;
        (self.editor, self.session.engine.edits) = (Editor::new(&past.text), past.edits);
        self.session.set_current(&past.table)?;
        self.run();
        Ok(())
    }
}
