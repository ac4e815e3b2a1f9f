//! The workbench: a text, and the steps of what it does. This file has its state and takes its input. What each key
//! does is in `actions`, and how it is drawn in `view`.

mod actions;
mod autosave;
mod bringing;
mod cells;
mod file;
mod motion;
mod run;
mod saving;
mod stepper;
mod view;
mod why;

use std::sync::Arc;
use std::time::Duration;

use autosave::Autosave;
use cells::CellEditor;
use crossterm::event::KeyEvent;
use itertools::Itertools;
use ratatui::layout::Rect;
use run::Run;
use saving::Saving;
use stepper::Stepper;

use super::picker::{self, Picked};
use super::shell::{Action, Binding, Context, Input, Next, Screen, keys};
use super::widgets::{Canvas, Editor, Pager, Target};
use crate::course::{Focus, Moment, Shown, View};
use crate::diagnostic::{Diagnostic, DialectName, Result, Span};
use crate::engine::window::Ties;
use crate::explain::cost::Cost;
use crate::explain::walk::Stage;
use crate::language::print;
use crate::plan::Op;
use crate::session::Session;
use crate::value::Table;

/// The time between steps at each speed of play, in milliseconds.
const PACES: [u64; 6] = [4000, 2500, 1500, 800, 400, 120];

const MOST_MENDS: usize = 100;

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
    session: Session,
    editor: Editor,
    run: Run,
    mode: Mode,
    /// An answer to the key that is being handled.
    notice: String,
    playing: bool,
    /// What to look for.
    caption: Vec<Shown>,
    picked: Option<Picked>,
    role: Role,
    speed: usize,
    /// The text has changed since it last ran.
    stale: bool,
    /// It was pasted, so it waits for a key before it runs.
    held: bool,
    history: Vec<Snapshot>,
    /// None in a lesson, a drill or a demo.
    autosave: Option<Autosave>,
    file: Option<file::OpenFile>,
    /// Since the text was read from that file.
    has_typed: bool,
    /// The tree from which the user has gone to a step.
    tree: Option<why::WhyPage>,
    motion: Option<motion::Motion>,
    /// The fix that was applied last, which may have another to take its place.
    fixed: Option<crate::explain::pitfalls::Fix>,
}

/// All that undo brings back.
#[derive(PartialEq)]
struct Snapshot {
    text: String,
    table: String,
    dialect: DialectName,
    edits: Vec<(Table, Arc<Table>)>,
}

/// A screen of text.
enum Page {
    Pitfalls,
    Expected,
    Cost(Cost),
    Translation(Span),
    /// The lines of a table, and paragraphs.
    Engines(Vec<String>, Vec<String>),
}

enum Mode {
    Stepping,
    Editing,
    Why(why::WhyPage),
    Choosing(usize),
    Windows(crate::ui::tui::widgets::Menu),
    Answering(Question, Box<Editor>),
    Cells(CellEditor),
    Reading(Page, Pager),
}

/// What a one-line answer is for.
enum Question {
    GoTo,
    CompareWith,
    Cell(CellEditor),
    /// Where to save the text, with the name of a file that the user has been told exists.
    Text(Option<String>),
    /// The same for a handout or a demo.
    File(Saving, Option<String>),
}

/// A window to start from on the current table.
fn example(session: &Session) -> String {
    if let Some(sample) = session.tables.sample(session.current()) {
        return sample.example().to_owned();
    }
    let key = session
        .table(session.current())
        .ok()
        .and_then(|plan| Some(print::sql::name_in(&plan.columns.first()?.name, session.chosen_dialect())));
    key.map_or("count(*) OVER ()".to_owned(), |key| format!("row_number() OVER (ORDER BY {key})"))
}

impl Workbench {
    /// Opens on `program`, or on the current table's example.
    pub(crate) fn new(session: Session, program: Option<Span>) -> Self {
        let program = program.unwrap_or_else(|| session.source("", &example(&session)));
        let mut workbench = Self {
            editor: Editor::new(program.text().trim_end()),
            session,
            run: Run::default(),
            mode: Mode::Stepping,
            notice: String::new(),
            playing: false,
            caption: Vec::new(),

            picked: None,
            role: Role::Own,
            speed: 2,
            stale: false,
            held: false,
            history: Vec::new(),
            autosave: None,
            file: None,
            has_typed: false,
            tree: None,
            motion: None,
            fixed: None,
        };
        workbench.run.start(&workbench.session, workbench.source().in_language(program.language));
        workbench
    }

    /// The Explore tab's own, whose work is kept. It offers earlier work in the notice.
    pub(crate) fn with_autosave(program: Option<Span>, context: &mut Context) -> Self {
        let file = program.as_ref().and_then(|program| file::OpenFile::at(program.source_name().as_ref()));
        let awaits_answer = program.is_none() && context.session.posed.is_some();
        let program = program.or_else(|| awaits_answer.then(|| context.session.source("", "")));
        let mut workbench = Self { file, ..Self::new(context.session.clone(), program) };
        workbench.autosave = Some(Autosave::new(workbench.snapshot(), context));
        workbench.offer_windows();
        if awaits_answer {
            workbench.mode = Mode::Editing;
        }
        workbench
    }

    /// Opens at one row of one window, in the stage and view of `focus`.
    pub(crate) fn at(moment: &Moment, focus: &Focus, role: Role, caption: Vec<Shown>, context: &Context) -> Self {
        let mut session = moment.session.clone();
        session.choose_dialect(moment.program.dialect);
        session.engine.cancel = context.session.engine.cancel.clone();
        let mut workbench = Self { role, caption, ..Self::new(session, Some(moment.program.clone())) };
        workbench.finish_run();
        let Some(stepper) = &mut workbench.run.stepper else { return workbench };
        stepper.go_to_written_window(moment.window);
        stepper.order_ties(moment.ties);
        let row = moment.row.min(stepper.height().saturating_sub(1));
        (stepper.stage, stepper.row) = (focus.stage.unwrap_or(Stage::Frame), row);
        moment.place.into_iter().for_each(|place| stepper.go_to_place(place));
        let action = match focus.view {
            None => return workbench,
            Some(View::End) => {
                stepper.go_to_step(stepper.steps.len() - 1);
                stepper.stage = Stage::Result;
                return workbench;
            }
            Some(View::Compare) => Action::Compare,
            Some(View::Map) => Action::Map,
            Some(View::Chart) => Action::Chart,
            Some(View::Why) => Action::Why,
            Some(View::Groups) => {
                let groups = stepper.steps.iter().position(|(_, step)| matches!(step.plan.op, Op::Aggregate { .. }));
                stepper.go_to_step(groups.unwrap_or(stepper.at));
                return workbench;
            }
            Some(View::Shuffle) => {
                // Unlike chance, this is sure to move the row that the caption is about.
                stepper.order_ties(Ties::Reversed);
                return workbench;
            }
            Some(View::Cost) => Action::Cost,
        };
        // A view that this window does not have leaves the plain one.
        workbench.use_tool(action).ok();
        workbench.notice.clear();
        if let Some(stepper) = workbench.run.stepper.as_mut().filter(|_| focus.row.is_some()) {
            stepper.row = row.min(stepper.height().saturating_sub(1));
        }
        workbench
    }

    /// Whether the keys step through the picture.
    pub(crate) fn is_stepping(&self) -> bool {
        matches!(self.mode, Mode::Stepping)
    }

    pub(crate) fn is_reading(&self) -> bool {
        matches!(self.mode, Mode::Reading(..))
    }

    /// The row that the cursor is on, and whether the frame map is on.
    pub(crate) fn row_and_map(&self) -> Option<(usize, bool)> {
        self.run.stepper.as_ref().map(|stepper| (stepper.row, stepper.map))
    }

    /// Shows no other pitfall, until the text is changed.
    pub(crate) fn warning_of(mut self, pitfalls: Vec<String>) -> Self {
        self.run.subjects = Some(pitfalls);
        self
    }

    pub(crate) fn pause(&mut self) {
        self.playing = false;
    }

    /// Sets another window beside the current one.
    pub(crate) fn compared_with(mut self, text: &str, caption: Vec<Shown>) -> Result<Self> {
        self.compare_with(text).map(|()| Self { caption, ..self })
    }

    fn source(&self) -> Span {
        self.session.source("", &self.editor.text())
    }

    fn start_if_stale(&mut self) {
        if std::mem::take(&mut self.stale) {
            (self.tree, self.run.subjects) = (None, None);
            self.run.start(&self.session, self.source());
        }
    }

    /// For a key that needs the result.
    fn finish_run(&mut self) {
        self.start_if_stale();
        self.run.wait();
    }

    fn stepper_mut(&mut self) -> Result<&mut Stepper> {
        self.finish_run();
        self.run.stepper.as_mut().ok_or_else(|| Diagnostic::new("Nothing has run yet. Press e to edit the text."))
    }

    fn snapshot(&self) -> Snapshot {
        let (text, edits) = (self.editor.text(), self.session.engine.edits.clone());
        Snapshot { text, table: self.session.current().to_owned(), dialect: self.session.chosen_dialect(), edits }
    }

    fn remember(&mut self) {
        self.history.push(self.snapshot());
    }

    /// Makes a change that `u` can undo, and runs the text again.
    fn change(&mut self, change: impl FnOnce(&mut Self)) {
        self.remember();
        change(self);
        // The run may be long.
        self.autosave(true);
        self.stale = true;
        self.finish_run();
    }

    fn undo(&mut self) -> Result<()> {
        let now = self.snapshot();
        let past = std::iter::from_fn(|| self.history.pop()).find(|past| *past != now);
        let past = past.ok_or_else(|| Diagnostic::new("There is nothing to undo."))?;
        (self.editor, self.session.engine.edits, self.stale) = (Editor::new(&past.text), past.edits, true);
        if past.dialect != self.session.chosen_dialect() {
            self.session.choose_dialect(past.dialect);
        }
        self.session.set_current(&past.table).map(|()| self.finish_run())
    }

    /// Saves what has changed, if the user has done something since the last try or has just now.
    fn autosave(&mut self, just_now: bool) {
        if self.autosave.as_mut().is_some_and(|autosave| std::mem::take(&mut autosave.due) || just_now) {
            let now = self.snapshot();
            if let Some(news) = self.autosave.as_mut().and_then(|autosave| autosave.save(now, &self.session)) {
                self.notice = news;
            }
        }
    }

    /// Comes before the whole text is replaced, so that the old one stays in the list.
    fn start_new_draft(&mut self) {
        self.autosave(true);
        self.autosave.iter_mut().for_each(Autosave::start_new_draft);
    }

    /// Types a key, where there is a text to type in.
    fn press(&mut self, key: KeyEvent) {
        match &mut self.mode {
            Mode::Editing if self.editor.press(key) => (self.stale, self.has_typed) = (true, true),
            Mode::Answering(_, answer) => answer.type_on_one_line(Input::Key(key)),
            _ => {}
        }
    }

    fn click(&mut self, target: Target) -> Option<Action> {
        match (target, &mut self.mode, &mut self.run.stepper) {
            (Target::Text(offset), Mode::Stepping | Mode::Editing, _) => {
                self.start_editing();
                self.editor.move_to(offset);
            }
            (Target::Line(index), Mode::Windows(menu), _) => {
                menu.chosen = index;
                return Some(Action::Accept);
            }
            (Target::Line(index), Mode::Choosing(chosen), _) => {
                *chosen = index;
                return Some(Action::Accept);
            }
            (Target::Line(index), Mode::Why(page), _) => {
                return (std::mem::replace(&mut page.menu.chosen, index) == index).then_some(Action::Accept);
            }
            (Target::Cell(index, choice), Mode::Stepping, Some(stepper)) if stepper.index() == index => {
                self.mode = why::WhyPage::of_cell(stepper, Some(choice)).map_or(Mode::Stepping, Mode::Why);
            }
            (Target::Line(index), Mode::Cells(cells), _) => cells.row = index,
            (Target::Line(index) | Target::Cell(index, _), _, Some(stepper)) => stepper.go_to_index(index),
            (Target::Step(at), Mode::Stepping, Some(stepper)) => stepper.go_to_step(at),
            _ => {}
        }
        None
    }

    fn start_editing(&mut self) {
        if !matches!(self.mode, Mode::Editing) {
            self.remember();
            self.run.mistake.iter().for_each(|mistake| self.editor.go_to(mistake));
        }
        (self.mode, self.playing) = (Mode::Editing, false);
    }

    fn mended(&self) -> Option<String> {
        crate::ui::tui::widgets::editor::mended(&self.source(), self.run.mistake.as_ref())
    }

    /// Goes on while the same mistake comes again, as it does in each INSERT of a dump.
    fn mend(&mut self) {
        let message = |workbench: &Self| workbench.run.mistake.as_ref().map(|mistake| mistake.message.clone());
        let first = message(self);
        self.change(|workbench| {
            for _ in 0..MOST_MENDS {
                let Some(text) = workbench.mended().filter(|_| message(workbench) == first) else { break };
                workbench.editor.replace(&text);
                workbench.stale = true;
                workbench.finish_run();
            }
        });
    }

    fn handle(&mut self, input: Input, context: &Context) -> Result<Next> {
        let is_answer = matches!((input, &self.mode), (Input::Paste(_), Mode::Answering(..)));
        if let Some((picker, picked)) = picker::open(input, &self.session, context).filter(|_| !is_answer) {
            (self.picked, self.playing) = (Some(picked), false);
            return Ok(picker);
        }
        let has_something_on =
            self.playing || self.tree.is_some() || self.run.stepper.as_ref().is_some_and(Stepper::has_view_on);
        self.held &= !matches!(input, Input::Key(_) | Input::Action(_));
        let mut action = None;
        match input {
            Input::Action(Action::Quit) => return Ok(Next::Close),
            Input::Action(Action::GoOn) => return Ok(Next::Done),
            Input::Action(Action::Back) if self.is_stepping() && self.role != Role::Own && !has_something_on => {
                return Ok(Next::Close);
            }
            Input::Action(Action::Restore) => {
                self.playing = false;
                let elsewhere = || Diagnostic::new("Earlier work is in the Explore tab.");
                return self.autosave.as_mut().ok_or_else(elsewhere)?.list();
            }
            Input::Action(Action::Mend) => self.mend(),
            Input::Action(Action::Write) => self.ask_where_to_save(),
            Input::Drag(offset) if matches!(self.mode, Mode::Editing) => self.editor.drag_to(offset),
            Input::Action(Action::Dialect) => self.switch_dialect(context)?,
            Input::Action(given) => action = Some(given),
            Input::Click(target) => action = self.click(target),
            Input::Key(key) => self.press(key),
            Input::Paste(text) => self.paste(text)?,
            Input::Tick => self.playing = self.playing && self.run.stepper.as_mut().is_some_and(Stepper::forwards),
            Input::Edited(_) | Input::Drag(_) => {}
        }
        action.map_or(Ok(()), |action| self.act(action, context)).map(|()| Next::Stay)
    }
}

impl Screen for Workbench {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        let own = match self.mode {
            Mode::Stepping => keys::STEPPING.to_vec(),
            Mode::Editing => keys::with(keys::EDITING.to_vec(), vec![keys::WRITE]),
            Mode::Windows(_) => [crate::ui::tui::widgets::menu::KEYS, &[keys::CLOSE]].concat(),
            Mode::Reading(Page::Expected, _) => [keys::SCROLLING, keys::COMPARING].concat(),
            Mode::Choosing(_) => keys::CHOOSING.to_vec(),
            Mode::Why(_) => keys::FOLLOWING.to_vec(),
            Mode::Answering(..) => keys::ANSWERING.to_vec(),
            Mode::Cells(_) => keys::CELLS.to_vec(),
            Mode::Reading(..) => [keys::SCROLLING, keys::READING].concat(),
        };
        let mut keys = view::hinted(self, own);
        if let Some(quit) = keys.last_mut().filter(|key| key.hint == keys::QUIT.hint && self.role != Role::Own) {
            *quit = keys::LEAVE;
        }
        if self.role == Role::Page
            && matches!(self.mode, Mode::Why(_) if self.history.is_empty() && !self.caption.is_empty())
        {
            keys.retain(|key| key.label != "Enter");
            keys.insert(0, keys::GO_ON);
        }
        if self.role == Role::Page && matches!(self.mode, Mode::Stepping | Mode::Reading(Page::Cost(_), _)) {
            keys.insert(0, keys::GO_ON);
        }
        if matches!(self.mode, Mode::Stepping | Mode::Editing) && self.mended().is_some() {
            keys.insert(0, keys::MEND);
        }
        keys
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        self.take_choice();
        let motion = self.motion.take();
        if matches!(input, Input::Tick) && (motion.is_some() || !self.playing) {
            self.motion = motion.and_then(motion::Motion::next);
            return self.follow_file().map(|()| Next::Stay);
        }
        let before = self
            .run
            .stepper
            .as_ref()
            .filter(|_| self.is_stepping() && context.look.motion)
            .map(|stepper| (stepper.at, stepper.stage));
        let next = self.handle(input, context);
        if let Some(stepper) = &mut self.run.stepper {
            let stages = before.filter(|(at, _)| *at == stepper.at).map(|(_, stage)| [stage, stepper.stage]);
            self.motion = stages.and_then(|stages| motion::Motion::between(stepper.walk()?, stages, &context.drawn));
            if let Some(number) = stepper.lost.take() {
                self.notice = format!("Row {number} does not come this far, so the cursor is on another.");
            }
        }
        // Typing is saved at the next pause. Any other key may be the last that this screen sees.
        match (input, &mut self.autosave) {
            (Input::Key(_), Some(autosave)) => autosave.due = true,
            _ => self.autosave(true),
        }
        context.notice = std::mem::take(&mut self.notice);
        let quitting = matches!(next, Ok(Next::Close));
        self.autosave.as_mut().map_or(Ok(()), |autosave| autosave.check_quit(quitting)).and(next)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, area: Rect) {
        view::draw(self, context, canvas, area);
    }

    fn facts(&self, _: &Context) -> Vec<String> {
        view::facts(self)
    }

    fn help(&self, _: &Context) -> Vec<(&'static str, Vec<Binding>)> {
        [
            ("Stepping", keys::STEPPING),
            ("Editing the text", keys::EDITING),
            ("In a tree", keys::FOLLOWING),
            ("Editing cells", keys::CELLS),
        ]
        .into_iter()
        .map(|(title, table)| (title, table.to_vec()))
        .sorted_by_key(|(title, _)| !(matches!(self.mode, Mode::Editing) && title.ends_with("text")))
        .collect()
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        let turned = self.take_choice();
        self.autosave(false);
        if let Some(news) = self.run.news().filter(|_| self.autosave.is_some()) {
            self.notice = news;
        }
        if !self.notice.is_empty() {
            context.notice = std::mem::take(&mut self.notice);
        }
        if !self.held {
            self.start_if_stale();
        }
        turned || self.run.poll() || (!matches!(self.mode, Mode::Editing) && self.run.poll_pitfalls())
    }

    fn pace(&self) -> Option<Duration> {
        let playing = self.playing.then(|| Duration::from_millis(PACES[self.speed]));
        self.motion.as_ref().map(|_| motion::FRAME_TIME).or(playing).or(self.file.as_ref().map(|_| file::FOLLOW_EVERY))
    }
}
