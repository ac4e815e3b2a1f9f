//! What each key does, in each of the workbench's modes.

use std::path::Path;

use super::cells::CellEditor;
use super::saving::Saving;
use super::{Mode, PACES, Page, Question, Role, Workbench, example};
use crate::course::Moment;
use crate::diagnostic::{Diagnostic, Language, Result, Span, plural};
use crate::explain::cost;
use crate::explain::walk::{Stage, Twin, Walk};
use crate::language::rewrite;
use crate::session::translate;
use crate::ui::tui::shell::{Action, Context};
use crate::ui::tui::widgets::{Drawn, Editor, Pager};
use crate::value::Value;

use super::why::WhyPage;
use crate::ui::tui::shell::screen::Input;

impl Workbench {
    pub(super) fn act(&mut self, action: Action, context: &Context) -> Result<()> {
        let drawn = &context.drawn;
        match std::mem::replace(&mut self.mode, Mode::Stepping) {
            Mode::Stepping => return self.act_stepping(action, drawn),
            Mode::Editing => self.act_editing(action),
            Mode::Choosing(chosen) => return self.act_choosing(action, chosen),
            Mode::Windows(_) | Mode::Why(_) if action == Action::Back => {}
            Mode::Why(page) if action == Action::Accept && self.stepper_mut()?.go_to_answer(page.answer()) => {
                self.tree = Some(page)
            }
            Mode::Why(mut page) => {
                page.act(action, drawn);
                self.mode = Mode::Why(page);
            }
            Mode::Windows(mut menu) => {
                let stepper = self.stepper_mut()?;
                let windows = stepper.distinct_windows();
                match menu.update(Input::Action(action), windows.len(), drawn) {
                    Some(chosen) => {
                        stepper.go_to_step(windows[chosen]);
                        (stepper.stage, stepper.row, stepper.lost) = (Stage::Input, 0, None);
                    }
                    None => self.mode = Mode::Windows(menu),
                }
            }
            Mode::Reading(Page::Expected, _) if action == Action::NextExample => {
                self.mode = Mode::Reading(Page::Expected, Pager::default());
                return self.next_example();
            }
            Mode::Reading(Page::Expected, _) if action == Action::LeaveProblem => {
                self.change(|workbench| workbench.session.leave_problem())
            }
            Mode::Answering(question, answer) => return self.act_answering(action, question, answer, &context.folder),
            Mode::Cells(cells) => return self.act_on_cells(action, cells),
            Mode::Reading(Page::Pitfalls, _) if action == Action::Fix => return self.use_tool(action),
            Mode::Reading(page, pager) => self.act_reading(action, page, pager, drawn),
        }
        Ok(())
    }

    fn ask(&mut self, question: Question, answer: &str) {
        self.mode = Mode::Answering(question, Box::new(Editor::new(answer)));
    }

    pub(super) fn ask_where_to_save(&mut self) {
        let usual = self.source().language.pick("query.sql", "program.py").to_owned();
        self.ask(Question::Text(None), &self.file.as_ref().map_or(usual, |file| file.name_to_save()));
    }

    fn save_text(&mut self, path: &Path, warned: &mut Option<String>) -> Result<()> {
        let name = path.display().to_string();
        if !self.file.as_ref().is_some_and(|file| file.is_as_read(path)) {
            super::saving::confirm_replacing(path, &name, warned)?;
        }
        (self.file, self.has_typed) = (super::file::OpenFile::save(path, &self.editor.text())?, false);
        self.notice = format!("Saved {name}.");
        Ok(())
    }

    fn next_example(&mut self) -> Result<()> {
        let posed = self.session.posed.clone().filter(|posed| posed.problem.examples.len() > 1);
        let posed = posed.ok_or_else(|| Diagnostic::new("There is no other example."))?;
        let next = (posed.example + 1) % posed.problem.examples.len();
        self.change(|workbench| workbench.session.pose(posed.problem, next));
        Ok(())
    }

    fn act_editing(&mut self, action: Action) {
        if action == Action::Clear {
            self.start_new_draft();
        }
        let before = self.editor.text();
        let on_one_line = !before.contains('\n');
        if action == Action::Accept && on_one_line {
            self.finish_run();
        }
        // One line that is not whole yet, such as `SELECT *`, is probably the first of several.
        let finished =
            on_one_line && self.session.posed.is_none() && (self.run.mistake.is_none() || self.run.is_cancelled());
        match action {
            Action::Back => return,
            Action::Accept if finished => return,
            _ => self.editor.act(action, &self.session),
        }
        self.stale |= self.editor.text() != before;
        self.mode = Mode::Editing;
    }

    fn act_stepping(&mut self, action: Action, drawn: &Drawn) -> Result<()> {
        let was_playing = std::mem::take(&mut self.playing);
        match action {
            Action::Edit => self.start_editing(),
            Action::Expected if self.session.posed.is_none() => {
                return Err(Diagnostic::new("Paste a problem's page, to check your result against its output."));
            }
            Action::Expected => self.mode = Mode::Reading(Page::Expected, Pager::default()),
            Action::NextExample => self.next_example()?,
            Action::Windows if self.stepper_mut()?.windows().next().is_some() => {
                self.mode = Mode::Windows(Default::default())
            }
            Action::Tables => {
                let current = self.session.table_names().iter().position(|name| name == self.session.current());
                self.mode = Mode::Choosing(current.unwrap_or(0));
            }
            Action::GoTo => self.ask(Question::GoTo, ""),
            Action::Back if self.run.stop() => {}
            Action::Back if let Some(page) = self.tree.take() => self.mode = Mode::Why(page),
            Action::Undo => self.undo()?,
            Action::Speed(by) => {
                (self.speed, self.playing) = (self.speed.saturating_add_signed(by).min(PACES.len() - 1), was_playing);
                let seconds = PACES[self.speed] as f64 / 1000.0;
                self.notice = format!("Speed {} of {}: a step every {seconds} s.", self.speed + 1, PACES.len());
            }
            Action::Play if was_playing => {}
            Action::Play => {
                let stepper = self.stepper_mut()?;
                if !stepper.forwards() {
                    stepper.go_to_step(0);
                    (stepper.stage, stepper.row) = (Stage::Input, 0);
                }
                self.playing = true;
            }
            Action::Right if self.stepper_mut()?.forwards() => {}
            Action::Right => {
                let way_on = match self.role {
                    Role::Own => "Press e to try another window, or t for another table.",
                    Role::Visit => "Esc goes back.",
                    Role::Page => "Enter goes on.",
                };
                self.notice = format!("That was the last step. {way_on}");
            }
            _ if self.stepper_mut()?.navigate(action, drawn.hidden_columns) => {}
            _ => return self.use_tool(action),
        }
        Ok(())
    }

    fn act_on_cells(&mut self, action: Action, mut cells: CellEditor) -> Result<()> {
        let (table, mut done) = (cells.table(&self.session.engine)?, Ok(()));
        match action {
            Action::Back => {
                let stepper = self.run.stepper.as_mut();
                if let Some(stepper) = stepper.filter(|stepper| cells.row_for_row && cells.row < stepper.height()) {
                    stepper.row = cells.row;
                }
                return Ok(());
            }
            Action::Accept if cells.row < table.height() => {
                let text = cells.text(&table);
                self.ask(Question::Cell(cells), &text);
                return Ok(());
            }
            Action::Undo => done = self.undo(),
            _ if let Some(rows) = cells.act(action, &table) => self.set_rows(&cells, &rows),
            _ => {}
        }
        cells.row = cells.row.min(cells.table(&self.session.engine)?.height().saturating_sub(1));
        self.mode = Mode::Cells(cells);
        done
    }

    fn set_rows(&mut self, cells: &CellEditor, rows: &[Vec<Value>]) {
        self.change(|workbench| cells.store(rows, &mut workbench.session.engine));
    }

    pub(super) fn use_tool(&mut self, action: Action) -> Result<()> {
        if self.run.mistake.is_some()
            && matches!(action, Action::Turn(_) | Action::Fix | Action::Translate | Action::Save | Action::SaveDemo)
        {
            return Err(Diagnostic::new("The text has a mistake. Press e to mend it, or u to undo."));
        }
        if matches!(action, Action::Fix | Action::Pitfalls) {
            self.run.wait_for_pitfalls()?;
        }
        match action {
            Action::Compare => self.compare()?,
            Action::Why => (self.mode, self.tree) = (Mode::Why(WhyPage::of_cell(self.stepper_mut()?, None)?), None),
            Action::Fate => (self.mode, self.tree) = (Mode::Why(WhyPage::of_row(self.stepper_mut()?)?), None),
            Action::Chart => {
                let stepper = self.stepper_mut()?;
                if stepper.window()?.0.chart(stepper.row).is_none() {
                    return Err(Diagnostic::new(
                        "A chart needs a window with an order, over numbers, islands or sessions.",
                    ));
                }
                (stepper.chart, stepper.stage) = (!stepper.chart || stepper.stage != Stage::Frame, Stage::Frame);
            }
            Action::CompareWith => {
                let call = self.stepper_mut()?.window()?.0.call.span.one_line();
                self.ask(Question::CompareWith, &call);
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
                        "{} may order the ties like this too, and that changes {}. Esc puts them back.",
                        self.source().dialect,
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
                let other =
                    self.fixed.take().filter(|last| last.text == self.editor.text()).and_then(|last| last.other);
                let first = || self.run.findings().into_iter().find_map(|finding| finding.fix.clone());
                let fix = other
                    .map(|other| *other)
                    .or_else(first)
                    .ok_or_else(|| Diagnostic::new("There is no fix to apply here."))?;
                self.rewrite(&fix.text)?;
                let other = fix.other.as_ref().map(|other| format!(" Or a again: {}.", other.label));
                self.notice = format!("Done: {}. Press u to undo.{}", fix.label, other.unwrap_or_default());
                self.fixed = Some(fix);
            }
            Action::Pitfalls if self.run.findings().is_empty() => {
                self.notice = "These rows show no pitfall in this query.".to_owned()
            }
            Action::Pitfalls => self.mode = Mode::Reading(Page::Pitfalls, Pager::default()),
            Action::Save => self.ask(Question::File(Saving::Handout, None), "walk.html"),
            Action::SaveDemo => self.ask(Question::File(Saving::Demo, None), "demo.md"),
            Action::Cells => self.mode = Mode::Cells(CellEditor::new(self.stepper_mut()?)?),
            Action::Cost => {
                let query = self.stepper_mut()?.query();
                self.mode = Mode::Reading(Page::Cost(cost::model(&query.plan, &query.engine)?), Pager::default());
            }
            Action::Engines => {
                let outcomes = self.session.on_each_engine(&self.source())?;
                // The narrowest usual screen, less its margins.
                let (grid, words) = crate::explain::engines::report(&outcomes, 78);
                self.mode = Mode::Reading(Page::Engines(grid, words), Pager::default());
            }
            Action::Translate => {
                let source = self.source();
                let language = source.language.other();
                let text = translate::program(
                    &self.session.clone().events(&source)?,
                    crate::diagnostic::Form::of(language, self.session.chosen_dialect()),
                )?;
                self.mode = Mode::Reading(Page::Translation(Span::source("", &text, language)), Pager::default());
            }
            _ => {}
        }
        Ok(())
    }

    /// Goes to the engine in which a text with a mistake runs, or else to the next.
    pub(super) fn switch_dialect(&mut self, context: &Context) -> Result<()> {
        self.finish_run();
        let source = self.source();
        if source.language == Language::PySpark {
            return Err(Diagnostic::new("Only Spark runs PySpark. Press T to translate it to SQL first."));
        }
        let runs_in = self.run.mistake.as_ref().and_then(|mistake| self.session.runs_in(&source, mistake));
        let dialect = runs_in.unwrap_or(source.dialect.next());
        self.change(|workbench| {
            let mut text = workbench.editor.text();
            if let Some((_, name)) = crate::language::recognise::named_dialect(&text) {
                // Only MySQL takes `#` for a comment.
                text.replace_range(name, dialect.flag());
                text = text.strip_prefix('#').map_or(text.clone(), |rest| format!("--{rest}"));
                workbench.editor.replace(&text);
            }
            workbench.session.choose_dialect(dialect);
        });
        // The picture is another engine's, and must not pass for this one's.
        self.run.stepper.take_if(|_| self.run.mistake.is_some());
        let mut home = context.home.iter().filter(|_| self.autosave.is_some());
        home.try_for_each(|home| crate::io::data_folder::preferences::remember(home, dialect))
    }

    /// Replaces the text, unless the engine would refuse the new one.
    fn rewrite(&mut self, text: &str) -> Result<()> {
        self.change(|workbench| workbench.editor = Editor::new(text));
        if let Some(mistake) = self.run.mistake.clone() {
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

    fn act_choosing(&mut self, action: Action, chosen: usize) -> Result<()> {
        let names = self.session.table_names();
        match action {
            Action::Back => {}
            Action::Accept => {
                let mut session = self.session.clone();
                session.set_current(&names[chosen])?;
                self.start_new_draft();
                self.change(|workbench| {
                    (workbench.editor, workbench.session, workbench.run.stepper) =
                        (Editor::new(&example(&session)), session, None)
                });
                "This is an example on that table. u brings back the text that was here.".clone_into(&mut self.notice);
            }
            Action::Up => self.mode = Mode::Choosing(chosen.saturating_sub(1)),
            _ => self.mode = Mode::Choosing((chosen + usize::from(action == Action::Down)).min(names.len() - 1)),
        }
        Ok(())
    }

    fn act_answering(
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
            (Action::Accept, Question::Cell(cells)) => {
                cells.with_cell(&text, &self.session.engine).map(|rows| self.set_rows(cells, &rows))
            }
            (Action::Accept, Question::File(saving, warned)) => {
                let moment = Moment::new(self.session.clone(), self.source());
                let saved = saving.save(self.stepper_mut()?, moment, folder, text.trim(), warned);
                saved.map(|notice| self.notice = notice)
            }
            (Action::Accept, Question::Text(warned)) => {
                self.save_text(&folder.join(crate::io::typed_path(&text)), warned)
            }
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

    fn act_reading(&mut self, action: Action, page: Page, mut reader: Pager, drawn: &Drawn) {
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
