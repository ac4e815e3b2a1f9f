//! Undoing changes to the workbench's text, table and cells.

use std::sync::Arc;

use super::editor::Editor;
use super::workbench::Workbench;
use crate::diagnostic::{Diagnostic, Result};
use crate::value::Table;

/// All that undo brings back.
pub(crate) struct Snapshot {
    text: String,
    table: String,
    edits: Vec<(Table, Arc<Table>)>,
}

impl Workbench {
    /// Makes a change that `u` can undo, and runs the text again.
    pub(super) fn change(&mut self, change: impl FnOnce(&mut Self)) {
        self.remember();
        change(self);
        self.run();
    }

    pub(super) fn remember(&mut self) {
        let snapshot = Snapshot {
            text: self.editor.text(),
            table: self.session.current().to_owned(),
            edits: self.session.engine.edits.clone(),
        };
        self.history.push(snapshot);
    }

    pub(super) fn undo(&mut self) -> Result<()> {
        let (text, session) = (self.editor.text(), &self.session);
        let differs = |past: &Snapshot| {
            past.text != text || past.table != session.current() || past.edits != session.engine.edits
        };
        let past = std::iter::from_fn(|| self.history.pop())
            .find(differs)
            .ok_or_else(|| Diagnostic::new("There is nothing to undo."))?;
        (self.editor, self.session.engine.edits) = (Editor::new(&past.text), past.edits);
        self.session.set_current(&past.table)?;
        self.run();
        Ok(())
    }
}
