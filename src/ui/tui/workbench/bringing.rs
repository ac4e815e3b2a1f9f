//! What comes to the workbench from outside: a paste, a file, a table, a problem's page, earlier work.

use std::path::Path;
use std::sync::Arc;

use super::autosave::Autosave;
use super::file::OpenFile;
use super::{Mode, Workbench, example};
use crate::diagnostic::{Result, plural};
use crate::io::import::problem::Problem;
use crate::io::notebook;
use crate::language::lexer::is_word_character;
use crate::plan::same_name;
use crate::ui::tui::picker::{Choice, Recipe};
use crate::ui::tui::shell::screen::Input;
use crate::ui::tui::widgets::Editor;
use crate::ui::tui::widgets::editor::unix_lines;

impl Workbench {
    /// Turns to what was picked or the earlier work that was chosen, if there is any.
    pub(super) fn take_choice(&mut self) -> bool {
        match self.picked.take().and_then(|picked| picked.try_recv().ok()) {
            Some(Choice::Tables(recipe, problem)) => self.take_tables(recipe, problem),
            Some(Choice::Program(path, text)) => self.open_file(&path, &text),
            None if let Some(chosen) = self.autosave.as_mut().and_then(Autosave::take_chosen) => {
                self.start_new_draft();
                self.remember();
                if let Some(autosave) = &mut self.autosave {
                    (self.editor, self.notice) = autosave.restore(chosen, &mut self.session);
                }
                (self.run.stepper, self.stale, self.mode, self.file) = (None, true, Mode::Stepping, None);
            }
            None => return false,
        }
        true
    }

    fn take_tables(&mut self, recipe: Recipe, problem: Problem) {
        let (text, first) = (self.editor.text(), &problem.examples[0]);
        let is_read = |(name, _): &(String, _)| text.split(|c| !is_word_character(c)).any(|word| same_name(word, name));
        let (keeps_text, is_posed) = (first.tables.iter().any(is_read), first.expected.is_some());
        if !keeps_text {
            self.start_new_draft();
            self.file = None;
        }
        self.change(|workbench| {
            workbench.session.pose(Arc::new(problem), 0);
            if let Some(autosave) = &mut workbench.autosave {
                autosave.keep_table(recipe);
            }
            workbench.run.stepper = None;
            if !keeps_text {
                workbench.editor = Editor::new(&if is_posed { String::new() } else { example(&workbench.session) });
            }
        });
        self.mode = if is_posed { Mode::Editing } else { Mode::Stepping };
        if is_posed {
            self.notice =
                format!("Type or paste your answer. It runs in {}; F3 changes that.", self.session.chosen_dialect());
        }
    }

    fn open_file(&mut self, path: &Path, text: &str) {
        self.start_new_draft();
        self.change(|workbench| (workbench.editor, workbench.run.stepper) = (Editor::new(text.trim_end()), None));
        (self.file, self.mode) = (OpenFile::at(path), Mode::Stepping);
        self.offer_windows();
    }

    /// Lists a notebook's windows, if there is a choice.
    pub(super) fn offer_windows(&mut self) {
        if crate::language::notebook::is_notebook(&self.editor.text()) {
            self.finish_run();
            if self.run.stepper.as_ref().is_some_and(|stepper| stepper.distinct_windows().len() > 1) {
                self.mode = Mode::Windows(Default::default());
            }
        }
    }

    /// Takes the file's text if another editor has saved it. What was typed here stays among the earlier work.
    pub(super) fn follow_file(&mut self) -> Result<()> {
        let Some(text) = self.file.as_mut().and_then(OpenFile::changed).transpose()? else { return Ok(()) };
        if unix_lines(text.trim_end()) != self.editor.text() {
            if self.has_typed {
                self.start_new_draft();
            }
            self.change(|workbench| workbench.editor.replace(text.trim_end()));
            self.has_typed = false;
            self.notice = format!(
                "{} was saved, and is read again. u undoes that.",
                self.file.as_ref().map(OpenFile::name).unwrap_or_default()
            );
        }
        Ok(())
    }

    pub(super) fn paste(&mut self, text: &str) -> Result<()> {
        if let Mode::Answering(_, answer) = &mut self.mode {
            answer.type_on_one_line(Input::Paste(text));
            return Ok(());
        }
        let text = notebook::of_text("the paste", &unix_lines(text))?;
        if matches!(self.mode, Mode::Editing) {
            self.editor.insert(&text);
        } else {
            self.start_new_draft();
            self.remember();
            (self.editor, self.mode, self.playing) = (Editor::new(&text), Mode::Editing, false);
            // The picture is of another text, and must not pass for this one's.
            (self.run.stepper, self.file) = (None, None);
        }
        let lines = text.lines().count();
        (self.stale, self.held, self.run.mistake, self.run.judged, self.has_typed) =
            (true, lines > 1, None, None, true);
        if self.held {
            self.notice = format!("Pasted {}. Press Esc to run them.", plural(lines, "line"));
        }
        Ok(())
    }
}
