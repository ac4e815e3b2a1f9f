//! The workbench's state, and what each event does to it.

use std::sync::Arc;
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::cells::CellEditor;
use super::editor::{Editor, unix_lines};
use super::keys::{self, Action, Binding};
use super::stepper::Stepper;
use super::theme::Look;
use super::tools::Page;
use super::view::{self, Drawn, Target};
use crate::diagnostic::{Diagnostic, Result, Span, plural};
use crate::pitfalls::Finding;
use crate::session::Session;
use crate::value::Table;
use crate::walk::Stage;
use crate::window::Ties;

/// The time between steps at each speed of play, in milliseconds.
const PACES: [u64; 6] = [4000, 2500, 1500, 800, 400, 120];

/// What only the terminal's owner can do.
#[derive(Debug, PartialEq)]
pub enum Request {
    Quit,
    Suspend,
}

pub struct Workbench {
    /// The text always runs on a copy of this.
    pub(super) session: Session,
    pub(super) editor: Editor,
    /// The last picture that worked. It stays while the text has a mistake.
    pub(super) stepper: Option<Stepper>,
    pub(super) mistake: Option<Diagnostic>,
    /// The pitfalls of the query with this index.
    pub(super) findings: Option<(usize, Vec<Finding>)>,
    pub(super) mode: Mode,
    /// One line in answer to the last key.
    pub(super) notice: String,
    pub(super) playing: bool,
    pub(super) look: Look,
    speed: usize,
    /// The text has changed since it last ran.
    stale: bool,
    /// It was pasted, so it waits for a key before it runs.
    held: bool,
    history: Vec<Snapshot>,
    drawn: Drawn,
}

pub(super) enum Mode {
    Stepping,
    Editing,
    Choosing(usize),
    Answering(Question, Box<Editor>),
    Cells(CellEditor),
    Reading(Page, usize),
}

/// What a one-line answer is for.
pub(super) enum Question {
    GoTo,
    CompareWith,
    Cell(CellEditor),
}

/// All that undo brings back.
struct Snapshot {
    text: String,
    table: String,
    edits: Vec<(Table, Arc<Table>)>,
}

impl Workbench {
    pub fn new(session: Session, program: Option<Span>, look: Look) -> Self {
        let program = program.unwrap_or_else(|| session.source("", &super::tools::example(&session)));
        let mut workbench = Self {
            editor: Editor::new(program.text().trim_end()),
            session,
            stepper: None,
            mistake: None,
            findings: None,
            mode: Mode::Stepping,
            notice: String::new(),
            playing: false,
            look,
            speed: 2,
            stale: false,
            held: false,
            history: Vec::new(),
            drawn: Drawn::default(),
        };
        workbench.run(&workbench.source().in_language(program.language));
        workbench
    }

    pub fn draw(&mut self, frame: &mut ratatui::Frame) {
        self.drawn = view::draw(self, frame);
        self.look.apply(frame.buffer_mut());
    }

    pub(super) fn source(&self) -> Span {
        self.session.source("", &self.editor.text())
    }

    pub(super) fn bindings(&self) -> &'static [Binding] {
        match self.mode {
            Mode::Stepping => keys::STEPPING,
            Mode::Editing => keys::EDITING,
            Mode::Choosing(_) => keys::CHOOSING,
            Mode::Answering(..) => keys::ANSWERING,
            Mode::Cells(_) => keys::CELLS,
            Mode::Reading(..) => keys::READING,
        }
    }

    /// Does one piece of the work that waits for a pause in the typing. False if there was none.
    pub fn settle(&mut self) -> bool {
        if self.stale && !self.held {
            self.run(&self.source());
            return true;
        }
        let Some(stepper) = self.stepper.as_ref().filter(|_| !matches!(self.mode, Mode::Editing)) else { return false };
        let index = stepper.steps[stepper.at].0;
        if self.findings.as_ref().is_some_and(|(checked, _)| *checked == index) {
            return false;
        }
        // A query that fails has no pitfalls to show; the step at which it fails shows the error.
        let query = stepper.query();
        self.findings = Some((index, crate::pitfalls::check(&query.plan, &query.engine).unwrap_or_default()));
        true
    }

    fn run(&mut self, program: &Span) {
        (self.stale, self.held) = (false, false);
        match self.session.clone().queries(program).and_then(|queries| Stepper::new(queries, self.stepper.as_ref())) {
            Ok(stepper) => (self.stepper, self.mistake, self.findings) = (Some(stepper), None, None),
            Err(mistake) => self.mistake = Some(mistake),
        }
    }

    /// Makes a change that `u` can undo, and runs the text again.
    pub(super) fn change(&mut self, change: impl FnOnce(&mut Self)) {
        self.remember();
        change(self);
        self.run(&self.source());
    }

    fn remember(&mut self) {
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
        self.run(&self.source());
        Ok(())
    }

    /// How long until the next step, while playing.
    pub fn pace(&self) -> Option<Duration> {
        self.playing.then(|| Duration::from_millis(PACES[self.speed]))
    }

    pub fn tick(&mut self) {
        self.playing = self.playing && self.stepper.as_mut().is_some_and(Stepper::forwards);
    }

    pub fn update(&mut self, event: &Event) -> Option<Request> {
        let action = match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => None,
            Event::Key(KeyEvent { code: KeyCode::Char('z'), modifiers: KeyModifiers::CONTROL, .. }) => {
                return Some(Request::Suspend);
            }
            Event::Key(key) => self.press(*key),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Paste(text) => {
                self.paste(text);
                None
            }
            _ => None,
        }?;
        if action == Action::Quit {
            return Some(Request::Quit);
        }
        self.notice.clear();
        if let Err(error) = self.act(action) {
            self.notice = error.help.first().map_or(error.message.clone(), |help| format!("{}: {help}", error.message));
        }
        None
    }

    /// The key's action. A key that has none is typed, where there is a text to type in.
    fn press(&mut self, key: KeyEvent) -> Option<Action> {
        let action = keys::action(self.bindings(), &key);
        self.held = false;
        match &mut self.mode {
            _ if action.is_some() => {}
            Mode::Editing => {
                self.notice.clear();
                self.stale |= self.editor.press(key);
            }
            Mode::Answering(_, answer) => drop(answer.press(key)),
            _ => {}
        }
        action
    }

    fn paste(&mut self, text: &str) {
        match &mut self.mode {
            Mode::Answering(_, answer) => return answer.insert(&unix_lines(text).replace('\n', " ")),
            Mode::Editing => self.editor.insert(text),
            _ => {
                self.remember();
                (self.editor, self.mode, self.playing) = (Editor::new(text), Mode::Editing, false);
            }
        }
        let lines = unix_lines(text).lines().count();
        (self.stale, self.held, self.mistake) = (true, lines > 1, None);
        if self.held {
            self.notice = format!("Pasted {}. Press Esc to run them.", plural(lines, "line"));
        }
    }

    fn point(&mut self, mouse: &MouseEvent) -> Option<Action> {
        match (mouse.kind, self.drawn.target(Position::new(mouse.column, mouse.row))) {
            (MouseEventKind::ScrollUp, _) => Some(Action::Up),
            (MouseEventKind::ScrollDown, _) => Some(Action::Down),
            (MouseEventKind::ScrollLeft, _) => Some(Action::Scroll(-1)),
            (MouseEventKind::ScrollRight, _) => Some(Action::Scroll(1)),
            (MouseEventKind::Down(MouseButton::Left), Some(target)) => self.click(target),
            _ => None,
        }
    }

    fn click(&mut self, target: Target) -> Option<Action> {
        match (target, &mut self.mode, &mut self.stepper) {
            (Target::Action(action), ..) => return Some(action),
            (Target::Text(offset), Mode::Stepping | Mode::Editing, _) => {
                self.editor.move_to(offset);
                return Some(Action::Edit);
            }
            (Target::Line(index), Mode::Choosing(chosen), _) => {
                *chosen = index;
                return Some(Action::Accept);
            }
            (Target::Line(index), Mode::Cells(cells), _) => cells.row = index,
            (Target::Line(index), _, Some(stepper)) => stepper.go_to_index(index),
            (Target::Step(at), Mode::Stepping, Some(stepper)) => stepper.go_to_step(at),
            _ => {}
        }
        None
    }

    fn act(&mut self, action: Action) -> Result<()> {
        match std::mem::replace(&mut self.mode, Mode::Stepping) {
            Mode::Stepping => return self.act_stepping(action),
            Mode::Editing => self.act_editing(action),
            Mode::Choosing(chosen) => return self.act_choosing(action, chosen),
            Mode::Answering(question, answer) => return self.act_answering(action, question, answer),
            Mode::Cells(cells) => return self.act_on_cells(action, cells),
            Mode::Reading(Page::Pitfalls, _) if action == Action::Fix => return self.use_tool(action),
            Mode::Reading(page, scroll) => {
                self.act_reading(action, page, scroll.min(self.drawn.last_scroll), self.drawn.page_height)
            }
        }
        Ok(())
    }

    fn act_editing(&mut self, action: Action) {
        let before = self.editor.text();
        if matches!(action, Action::Accept | Action::Back) && self.stale {
            self.run(&self.source());
        }
        // One line that is not whole yet, such as `SELECT *`, is probably the first of several.
        let finished = !before.contains('\n') && self.mistake.is_none();
        match action {
            Action::Back => return,
            Action::Accept if finished => return,
            Action::Accept | Action::NewLine => self.editor.insert("\n"),
            Action::Complete => self.editor.complete(&self.session),
            Action::Clear => self.editor.clear(),
            Action::Up => drop(self.editor.press(KeyCode::Up.into())),
            Action::Down => drop(self.editor.press(KeyCode::Down.into())),
            _ => {}
        }
        self.stale |= self.editor.text() != before;
        self.mode = Mode::Editing;
    }

    fn act_stepping(&mut self, action: Action) -> Result<()> {
        let was_playing = std::mem::take(&mut self.playing);
        match action {
            Action::Edit => {
                self.remember();
                self.mode = Mode::Editing;
            }
            Action::Help => self.mode = Mode::Reading(Page::Help, 0),
            Action::Tables => {
                self.mode = Mode::Choosing(
                    self.session.table_names().iter().position(|name| name == self.session.current()).unwrap_or(0),
                )
            }
            Action::GoTo => self.mode = Mode::Answering(Question::GoTo, Box::new(Editor::new(""))),
            Action::Undo => self.undo()?,
            Action::Speed(by) => {
                (self.speed, self.playing) = (self.speed.saturating_add_signed(by).min(PACES.len() - 1), was_playing);
                self.notice = format!(
                    "Speed {} of {}: a step every {} s.",
                    self.speed + 1,
                    PACES.len(),
                    PACES[self.speed] as f64 / 1000.0
                );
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
            _ => return self.navigate(action),
        }
        Ok(())
    }

    pub(super) fn stepper_mut(&mut self) -> Result<&mut Stepper> {
        self.stepper.as_mut().ok_or_else(|| Diagnostic::new("Nothing has run yet. Press e to edit the text."))
    }

    fn navigate(&mut self, action: Action) -> Result<()> {
        let hidden_columns = self.drawn.hidden_columns;
        let stepper = self.stepper_mut()?;
        match action {
            Action::Right if !stepper.forwards() => {
                self.notice =
                    "That was the last step. Press e to try another window, or t for another table.".to_owned()
            }
            Action::Right => {}
            Action::Left => stepper.backwards(),
            Action::Up => stepper.go_to_index(stepper.index().saturating_sub(1)),
            Action::Down => stepper.go_to_index(stepper.index() + 1),
            Action::PageUp => stepper.go_to_partition(-1),
            Action::PageDown => stepper.go_to_partition(1),
            Action::Home => stepper.go_to_index(0),
            Action::End => stepper.go_to_index(usize::MAX),
            Action::Stage(stage) => {
                if stepper.walk().is_none() {
                    stepper.go_to_window(1);
                }
                stepper.stage = stage;
            }
            Action::Step(by) => stepper.go_to_step(stepper.at.saturating_add_signed(by)),
            Action::Window(by) => stepper.go_to_window(by),
            Action::Scroll(by) if by < 0 || hidden_columns > 0 => {
                stepper.scroll = stepper.scroll.saturating_add_signed(by)
            }
            Action::Scroll(_) => {}
            Action::Back if !stepper.twins.is_empty() => stepper.twins.clear(),
            Action::Back if stepper.is_shuffled() => stepper.deal(Ties::InputOrder),
            Action::Back => stepper.map = false,
            _ => return self.use_tool(action),
        }
        Ok(())
    }
}
