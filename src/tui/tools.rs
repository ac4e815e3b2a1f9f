//! What the workbench can do to a window: compare it, turn its knobs, shuffle its ties, and read about it.

use std::path::Path;

use super::cells::CellEditor;
use super::editor::Editor;
use super::keys::Action;
use super::saving::Saving;
use super::view::{Drawn, Reader};
use super::workbench::{Mode, Question, Workbench};
use crate::cost::{self, Cost};
use crate::diagnostic::{Diagnostic, Result, Span, plural};
use crate::pitfalls::Finding;
use crate::session::Session;
use crate::walk::compare::Twin;
use crate::walk::{Stage, Walk};
use crate::{rewrite, translate};

/// A screen of text.
pub(crate) enum Page {
    Pitfalls,
    Cost(Cost),
    Translation(Span),
}

/// A window to start from on the current table.
pub(crate) fn example(session: &Session) -> String {
    if let Some(sample) = session.tables.sample(session.current()) {
        return sample.example().to_owned();
    }
    let first =
        session.table(session.current()).ok().and_then(|plan| plan.columns.first().map(|column| column.name.clone()));
    let plain = |name: &str| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let key = first.map(|name| if plain(&name) { name } else { format!("`{}`", name.replace('`', "``")) });
    key.map_or("count(*) OVER ()".to_owned(), |key| format!("row_number() OVER (ORDER BY {key})"))
}

impl Workbench {
    pub(super) fn use_tool(&mut self, action: Action) -> Result<()> {
        if self.mistake.is_some()
            && matches!(action, Action::Turn(_) | Action::Fix | Action::Translate | Action::Save | Action::SaveDemo)
        {
            return Err(Diagnostic::new("The text has a mistake. Press e to mend it, or u to undo."));
        }
        if matches!(action, Action::Fix | Action::Pitfalls) {
            self.await_pitfalls()?;
        }
        match action {
            Action::Compare => self.compare()?,
            Action::CompareWith => {
                let call = self.stepper_mut()?.window()?.0.call.span.one_line();
                self.mode = Mode::Answering(Question::CompareWith, Box::new(Editor::new(&call)));
            }
            Action::Map => {
                let stepper = self.stepper_mut()?;
                let (walk, _) = stepper.window()?;
                if !walk.call.uses_frame() && !walk.picks_a_row() {
                    return Err(Diagnostic::new(format!(
                        "{} uses no frame, so there is none to map.",
                        walk.call.call.name
                    )));
                }
                (stepper.map, stepper.stage) = (!stepper.map || stepper.stage != Stage::Frame, Stage::Frame);
            }
            Action::Shuffle => {
                let stepper = self.stepper_mut()?;
                let changed = stepper.shuffle()?;
                stepper.stage = Stage::Frame;
                self.notice = match changed {
                    0 => "The ties are in another order, and no result changed. Esc puts them back.".to_owned(),
                    _ => format!(
                        "Spark may order the ties like this too, and that changes {}. Esc puts them back.",
                        plural(changed, "result")
                    ),
                };
            }
            Action::Turn(knob) => {
                let (walk, input) = self.stepper_mut()?.window()?;
                let text = rewrite::turn(&walk.call, input, knob)?;
                self.rewrite(&text)?;
            }
            Action::Fix => {
                let fix = self.findings().into_iter().find_map(|finding| finding.fix.as_ref());
                let (label, text) = fix
                    .map(|fix| (fix.label.clone(), fix.text.clone()))
                    .ok_or_else(|| Diagnostic::new("There is no fix to apply here."))?;
                self.rewrite(&text)?;
                self.notice = format!("Done: {label}. Press u to undo.");
            }
            Action::Pitfalls if self.findings().is_empty() => {
                self.notice = "These rows show no pitfall in this query.".to_owned()
            }
            Action::Pitfalls => self.mode = Mode::Reading(Page::Pitfalls, Reader::default()),
            Action::Save => self.ask_for_file(Saving::Handout)?,
            Action::SaveDemo => self.ask_for_file(Saving::Demo)?,
            Action::Cells => self.mode = Mode::Cells(CellEditor::new(self.stepper_mut()?)?),
            Action::Cost => {
                let query = self.stepper_mut()?.query();
                self.mode = Mode::Reading(Page::Cost(cost::model(&query.plan, &query.engine)?), Reader::default());
            }
            Action::Translate => {
                let source = self.source();
                let language = source.language.other();
                let text = translate::program(&self.session.clone().events(&source)?, language)?;
                self.mode = Mode::Reading(Page::Translation(Span::source("", &text, language)), Reader::default());
            }
            _ => {}
        }
        Ok(())
    }

    /// The pitfalls of the current query, those of the current window first.
    pub(super) fn findings(&self) -> Vec<&Finding> {
        let Some(stepper) = &self.stepper else { return Vec::new() };
        let checked =
            self.findings.iter().filter(|(query, _)| *query == stepper.steps[stepper.at].0 && self.mistake.is_none());
        let mut findings: Vec<&Finding> = checked.flat_map(|(_, findings)| findings).collect();
        findings.sort_by_key(|finding| stepper.walk().is_none_or(|walk| walk.call.output.id != finding.window));
        findings
    }

    /// Replaces the text, unless Spark would refuse the new one.
    fn rewrite(&mut self, text: &str) -> Result<()> {
        self.change(|workbench| workbench.editor = Editor::new(text));
        if let Some(mistake) = self.mistake.clone() {
            self.undo()?;
            return Err(mistake);
        }
        let stepper = self.stepper_mut()?;
        if matches!(stepper.stage, Stage::Partition | Stage::Input) {
            stepper.stage = Stage::Frame;
        }
        Ok(())
    }

    /// Starts comparing, or goes on to the next twin, or after the last one stops.
    fn compare(&mut self) -> Result<()> {
        let stepper = self.stepper_mut()?;
        if stepper.twins.is_empty() {
            let (walk, input) = stepper.window()?;
            stepper.twins = Twin::telling(&stepper.engine(), input, walk)?;
            if stepper.twins.is_empty() {
                return Err(Diagnostic::new("This window has no obvious twin. Press C to type one."));
            }
        } else {
            stepper.twins.remove(0);
        }
        self.show_twin()
    }

    pub(super) fn compare_with(&mut self, text: &str) -> Result<()> {
        // The text may use the program's own variables.
        let mut session = self.session.clone();
        session.queries(&self.source()).ok();
        let stepper = self.stepper_mut()?;
        let (walk, input) = stepper.window()?;
        let other = Walk::new(&stepper.engine(), input, &session.window_call(text, input)?)?;
        stepper.twins = vec![Twin::typed(walk, other)];
        self.show_twin()
    }

    fn show_twin(&mut self) -> Result<()> {
        let stepper = self.stepper_mut()?;
        stepper.stage = Stage::Frame;
        stepper.row = stepper.twins.first().and_then(|twin| twin.first_difference).unwrap_or(stepper.row);
        Ok(())
    }

    pub(super) fn act_choosing(&mut self, action: Action, chosen: usize) -> Result<()> {
        let names = self.session.table_names();
        match action {
            Action::Back => {}
            Action::Accept => {
                let mut session = self.session.clone();
                session.set_current(&names[chosen])?;
                self.start_new_draft();
                self.change(|workbench| {
                    (workbench.editor, workbench.session, workbench.stepper) =
                        (Editor::new(&example(&session)), session, None)
                });
                "This is an example on that table. u brings back the text that was here.".clone_into(&mut self.notice);
            }
            Action::Up => self.mode = Mode::Choosing(chosen.saturating_sub(1)),
            _ => self.mode = Mode::Choosing((chosen + usize::from(action == Action::Down)).min(names.len() - 1)),
        }
        Ok(())
    }

    pub(super) fn act_answering(
        &mut self,
        action: Action,
        mut question: Question,
        mut answer: Box<Editor>,
        folder: &Path,
    ) -> Result<()> {
        let text = answer.text();
        let done = match (action, &mut question) {
            (Action::Accept, Question::GoTo) => self.stepper_mut().and_then(|stepper| stepper.search(text.trim())),
            (Action::Accept, Question::CompareWith) => self.compare_with(&text),
            (Action::Accept, Question::Cell(cells)) => self.set_cell(cells, &text),
            (Action::Accept, Question::File(saving, warned)) => self.save(*saving, folder, text.trim(), warned),
            (Action::Back, _) => Ok(()),
            _ => {
                if action == Action::Complete {
                    answer.complete(&self.session);
                }
                self.mode = Mode::Answering(question, answer);
                return Ok(());
            }
        };
        // A wrong answer stays, to be mended.
        self.mode = match question {
            _ if done.is_err() => Mode::Answering(question, answer),
            Question::Cell(cells) => Mode::Cells(cells),
            _ => Mode::Stepping,
        };
        done
    }

    pub(super) fn act_reading(&mut self, action: Action, page: Page, mut reader: Reader, drawn: &Drawn) {
        match (action, &page) {
            (Action::Accept, Page::Translation(program)) => {
                self.change(|workbench| workbench.editor = Editor::new(program.text().trim_end()));
            }
            (Action::Back | Action::Accept, _) => {}
            _ => {
                reader.scroll(action, drawn);
                self.mode = Mode::Reading(page, reader);
            }
        }
    }
}
