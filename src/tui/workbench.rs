//! The workbench's state, and what each event does to it.

use std::time::Duration;

use crossterm::event::KeyEvent;
use ratatui::layout::Rect;

use super::autosave::Autosave;
use super::background::Background;
use super::cells::CellEditor;
use super::editor::{Editor, unix_lines};
use super::keys::{self, Action, Binding};
use super::picker::Picked;
use super::saving::Saving;
use super::screen::{Context, Input, Next, Screen};
use super::stepper::Stepper;
use super::stepping::PACES;
use super::tools::Page;
use super::undo::Snapshot;
use super::view::{self, Canvas, Reader, Target};
use crate::course::{Focus, Moment, Shown, View};
use crate::diagnostic::{Diagnostic, Result, Span, plural};
use crate::pitfalls::Finding;
use crate::session::{Session, lookalikes};
use crate::walk::Stage;
use crate::window::Ties;

/// What a workbench is opened as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Own,
    /// From another screen, to which Esc goes back.
    Visit,
    /// A page among others: Enter goes on to the next.
    Page,
}

pub(crate) struct Workbench {
    /// The text always runs on a copy of this.
    pub(super) session: Session,
    pub(super) editor: Editor,
    /// The last picture that worked. It stays while the text has a mistake.
    pub(super) stepper: Option<Stepper>,
    pub(super) mistake: Option<Diagnostic>,
    /// The pitfalls of the query with this index.
    pub(super) findings: Option<(usize, Vec<Finding>)>,
    pub(super) mode: Mode,
    /// An answer to the key that is being handled.
    pub(super) notice: String,
    pub(super) playing: bool,
    /// What to look for.
    pub(super) caption: Vec<Shown>,
    pub(super) background: Background,
    pub(super) picked: Option<Picked>,
    pub(super) role: Role,
    pub(super) speed: usize,
    /// The text has changed since it last ran.
    pub(super) stale: bool,
    /// It was pasted, so it waits for a key before it runs.
    held: bool,
    pub(super) history: Vec<Snapshot>,
    /// None in a lesson, a drill or a demo.
    pub(super) autosave: Option<Autosave>,
}

pub(super) enum Mode {
    Stepping,
    Editing,
    Choosing(usize),
    Answering(Question, Box<Editor>),
    Cells(CellEditor),
    Reading(Page, Reader),
}

/// What a one-line answer is for.
pub(super) enum Question {
    GoTo,
    CompareWith,
    Cell(CellEditor),
    /// With the name of a file that the user has been told exists.
    File(Saving, Option<String>),
}

impl Workbench {
    /// Opens on `program`, or on the current table's example.
    pub(crate) fn new(session: Session, program: Option<Span>) -> Self {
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
            caption: Vec::new(),
            background: Background::default(),
            picked: None,
            role: Role::Own,
            speed: 2,
            stale: false,
            held: false,
            history: Vec::new(),
            autosave: None,
        };
        workbench.start_run(workbench.source().in_language(program.language));
        workbench
    }

    /// Opens at one row of one window, in the stage and view of `focus`.
    pub(crate) fn at(moment: &Moment, focus: &Focus, role: Role, caption: Vec<Shown>, context: &Context) -> Self {
        let mut session = moment.session.clone();
        session.engine.cancel = context.session.engine.cancel.clone();
        let mut workbench = Self { role, caption, ..Self::new(session, Some(moment.program.clone())) };
        workbench.finish_run();
        let Some(stepper) = &mut workbench.stepper else { return workbench };
        stepper.go_to_written_window(moment.window);
        stepper.deal(moment.ties);
        let row = moment.row.min(stepper.height().saturating_sub(1));
        (stepper.stage, stepper.row) = (focus.stage.unwrap_or(Stage::Frame), row);
        let action = match focus.view {
            None => return workbench,
            Some(View::End) => {
                stepper.go_to_step(stepper.steps.len() - 1);
                stepper.stage = Stage::Result;
                return workbench;
            }
            Some(View::Compare) => Action::Compare,
            Some(View::Map) => Action::Map,
            Some(View::Shuffle) => {
                // Unlike chance, this is sure to move the row that the caption is about.
                stepper.deal(Ties::Reversed);
                return workbench;
            }
            Some(View::Cost) => Action::Cost,
        };
        // A view that this window does not have leaves the plain one.
        workbench.use_tool(action).ok();
        workbench.notice.clear();
        if let Some(stepper) = workbench.stepper.as_mut().filter(|_| focus.row.is_some()) {
            stepper.row = row.min(stepper.height().saturating_sub(1));
        }
        workbench
    }

    pub(super) fn source(&self) -> Span {
        self.session.source("", &self.editor.text())
    }

    pub(super) fn run(&mut self) {
        self.stale = true;
        self.finish_run();
    }

    /// Types a key, where there is a text to type in.
    fn press(&mut self, key: KeyEvent) {
        match &mut self.mode {
            Mode::Editing => self.stale |= self.editor.press(key),
            Mode::Answering(_, answer) => answer.type_on_one_line(Input::Key(key)),
            _ => {}
        }
    }

    fn paste(&mut self, text: &str) {
        match &mut self.mode {
            Mode::Answering(_, answer) => return answer.type_on_one_line(Input::Paste(text)),
            Mode::Editing => self.editor.insert(text),
            _ => {
                self.start_new_draft();
                self.remember();
                (self.editor, self.mode, self.playing) = (Editor::new(text), Mode::Editing, false);
                // The picture is of another text, and must not pass for this one's.
                self.stepper = None;
            }
        }
        let lines = unix_lines(text).lines().count();
        (self.stale, self.held, self.mistake) = (true, lines > 1, None);
        if self.held {
            self.notice = format!("Pasted {}. Press Esc to run them.", plural(lines, "line"));
        }
    }

    fn click(&mut self, target: Target) -> Option<Action> {
        match (target, &mut self.mode, &mut self.stepper) {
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

    fn mend(&mut self) {
        if let Some(text) = lookalikes::mended(&self.source()) {
            self.change(|workbench| workbench.editor.replace(&text));
        }
    }

    fn handle(&mut self, input: Input, context: &Context) -> Result<Next> {
        if let Some(picker) = self.picker(input, context) {
            return Ok(picker);
        }
        let stepping = matches!(self.mode, Mode::Stepping);
        self.held &= !matches!(input, Input::Key(_) | Input::Action(_));
        let mut action = None;
        match input {
            Input::Action(Action::Quit) => return Ok(Next::Close),
            Input::Action(Action::GoOn) => return Ok(Next::Done),
            Input::Action(Action::Back) if stepping && self.role != Role::Own && !self.has_something_on() => {
                return Ok(Next::Close);
            }
            Input::Action(Action::Restore) => return self.list_drafts(),
            Input::Action(Action::Mend) => self.mend(),
            Input::Action(given) => action = Some(given),
            Input::Click(target) => action = self.click(target),
            Input::Key(key) => self.press(key),
            Input::Paste(text) => self.paste(text),
            Input::Tick => self.playing = self.playing && self.stepper.as_mut().is_some_and(Stepper::forwards),
            Input::Edited(_) => {}
        }
        action.map_or(Ok(()), |action| self.act(action, context)).map(|()| Next::Stay)
    }

    fn act(&mut self, action: Action, context: &Context) -> Result<()> {
        let drawn = &context.drawn;
        match std::mem::replace(&mut self.mode, Mode::Stepping) {
            Mode::Stepping => return self.act_stepping(action, drawn),
            Mode::Editing => self.act_editing(action),
            Mode::Choosing(chosen) => return self.act_choosing(action, chosen),
            Mode::Answering(question, answer) => return self.act_answering(action, question, answer, &context.folder),
            Mode::Cells(cells) => return self.act_on_cells(action, cells),
            Mode::Reading(Page::Pitfalls, _) if action == Action::Fix => return self.use_tool(action),
            Mode::Reading(page, reader) => self.act_reading(action, page, reader, drawn),
        }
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
        let finished = on_one_line && (self.mistake.is_none() || self.session.engine.check_cancelled().is_err());
        match action {
            Action::Back => return,
            Action::Accept if finished => return,
            _ => self.editor.act(action, &self.session),
        }
        self.stale |= self.editor.text() != before;
        self.mode = Mode::Editing;
    }
}

impl Screen for Workbench {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        let own = match self.mode {
            Mode::Stepping => keys::STEPPING.to_vec(),
            Mode::Editing => keys::EDITING.to_vec(),
            Mode::Choosing(_) => keys::CHOOSING.to_vec(),
            Mode::Answering(..) => keys::ANSWERING.to_vec(),
            Mode::Cells(_) => keys::CELLS.to_vec(),
            Mode::Reading(..) => [keys::SCROLLING, keys::READING].concat(),
        };
        let mut keys = view::workbench::hinted(self, own);
        if let Some(quit) = keys.last_mut().filter(|key| key.hint == keys::QUIT.hint && self.role != Role::Own) {
            *quit = keys::LEAVE;
        }
        if self.role == Role::Page && matches!(self.mode, Mode::Stepping | Mode::Reading(Page::Cost(_), _)) {
            keys.insert(0, keys::GO_ON);
        }
        if matches!(self.mode, Mode::Stepping | Mode::Editing) && lookalikes::mended(&self.source()).is_some() {
            keys.insert(0, keys::MEND);
        }
        keys
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        self.take_picked();
        self.take_chosen_draft();
        let next = self.handle(input, context);
        self.note_input();
        // Typing is saved at the next pause. Any other key may be the last that this screen sees.
        if !matches!(input, Input::Key(_)) {
            self.autosave();
        }
        context.notice = std::mem::take(&mut self.notice);
        self.check_quit(matches!(next, Ok(Next::Close))).and(next)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, area: Rect) {
        view::workbench::draw(self, context, canvas, area);
    }

    fn facts(&self, _: &Context) -> Vec<String> {
        view::workbench::facts(self)
    }

    fn help(&self, _: &Context) -> Vec<(&'static str, Vec<Binding>)> {
        [("Stepping", keys::STEPPING), ("Editing the text", keys::EDITING), ("Editing cells", keys::CELLS)]
            .map(|(title, table)| (title, table.to_vec()))
            .into()
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        let turned = self.take_picked() || self.take_chosen_draft();
        self.autosave();
        if !self.notice.is_empty() {
            context.notice = std::mem::take(&mut self.notice);
        }
        if !self.held {
            self.start_if_stale();
        }
        turned || self.look_at_run() || (!matches!(self.mode, Mode::Editing) && self.look_for_pitfalls())
    }

    fn pace(&self) -> Option<Duration> {
        self.playing.then(|| Duration::from_millis(PACES[self.speed]))
    }
}
