//! An exercise: the task, the learner's answer under it, and what running or checking that gave.

use std::ops::Range;
use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span as Piece};

use crate::course::grader::{Grader, Telling, Verdict};
use crate::course::quiz::bug::Bug;
use crate::course::{Document, Focus, Moment, Pack, Page, Shown, Task};
use crate::diagnostic::{Diagnostic, Form, Result, Span};
use crate::session::Session;
use crate::ui::tui::shell::keys::{self, KeyPress::Control, bind, c};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::code::completions;
use crate::ui::tui::widgets::editor::{mended, with_mend_key};
use crate::ui::tui::widgets::{
    Canvas, Code, Editor, Pager, PagerLine, SIDE_BY_SIDE, Target, cut_bottom, cut_left, shown, theme,
};
use crate::ui::tui::workbench::{Role, Workbench};

const WRITE: Binding = bind("Enter", "write", "write your answer (also e)", &[(keys::ENTER.0, Action::Edit)]);
const EDIT: Binding = bind("e", "edit", "edit your answer", &[(c('e'), Action::Edit)]);
const CHECK: Binding = bind("Ctrl-S", "submit", "submit your answer", &[(Control('s'), Action::Check)]);
const RUN_TYPING: Binding = bind(
    "Ctrl-R",
    "run",
    "run your answer on the example (also Ctrl-G)",
    &[(Control('r'), Action::Run), (Control('g'), Action::Run)],
);
const RUN: Binding = bind(
    "r",
    "run",
    "run your answer on the example (also Ctrl-R)",
    &[(c('r'), Action::Run), (Control('r'), Action::Run), (Control('g'), Action::Run)],
);
const EXPLORE_TYPING: Binding = bind("Ctrl-O", "", keys::EXPLORE.help, &[(Control('o'), Action::Explore)]);
const HINT: Binding = bind("!", "hint", "show the next hint", &[(c('!'), Action::Hint)]);
const SOLUTION: Binding = bind("S", "solution", "show the solution", &[(c('S'), Action::Solution)]);
const WHY: Binding = bind(
    "y",
    "",
    "say what goes wrong there, and then the edit (also F5)",
    &[(c('y'), Action::Why), (keys::f(5), Action::Why)],
);
const WHY_TYPING: Binding =
    bind("F5", "", "say what goes wrong there, and then the edit", &[(keys::f(5), Action::Why)]);
const OWN_EDITOR: Binding = bind("V", "$EDITOR", "write in your own editor", &[(c('V'), Action::OwnEditor)]);

pub(crate) struct Exercise {
    pack: Arc<Pack>,
    document: Arc<Document>,
    page: usize,
    /// In an interview there is no help, nothing is saved, and submitting is `Next::Done`.
    in_interview: bool,
    form: Form,
    /// Holds the example tables.
    session: Session,
    editor: Editor,
    editing: bool,
    unsaved: bool,
    statement: Vec<Shown>,
    feedback: Vec<Shown>,
    /// What the feedback is about, for the stepper, and the words for it in the hint bar.
    subject: Option<(Moment, &'static str)>,
    hints: usize,
    /// The last one, while the feedback is about it, and how much of it has been told.
    verdict: Option<(Verdict, Telling)>,
    /// It starts from someone else's answer, which is not the learner's to keep.
    is_borrowed: bool,
    /// Only the first verdict counts towards a review, and none once the solution has been seen.
    counts: bool,
    first_try: Option<bool>,
    /// It has passed, or the solution has been seen.
    through: bool,
    /// By the last key.
    asked_for_solution: bool,
    /// Nothing has been typed since the feedback came, so it may take the editor's room.
    is_fresh: bool,
    reader: Pager,
}

impl Exercise {
    /// `page` is an exercise's. The answer is as the learner left it.
    pub(crate) fn new(pack: &Arc<Pack>, document: &Arc<Document>, page: usize, context: &Context) -> Self {
        let exercise = Self::afresh(pack, document, page, context);
        let work = context.progress.exercises.get(&document.key(page));
        match work.and_then(|work| work.drafts.get(&exercise.form)) {
            Some(draft) => exercise.with_answer(draft),
            None => exercise,
        }
    }

    pub(crate) fn afresh(pack: &Arc<Pack>, document: &Arc<Document>, page: usize, context: &Context) -> Self {
        let (form, (own_page, task)) = (document.form(context.form()), parts(document, page));
        let mut session = task.session(&task.examples());
        session.engine.cancel = context.session.engine.cancel.clone();
        session.choose_dialect(form.dialect());
        Self {
            editor: Editor::new(&task.starter_text(form)),
            statement: document.statement(own_page, task, form),
            pack: pack.clone(),
            document: document.clone(),
            page,
            in_interview: false,
            form,
            session,
            editing: false,
            unsaved: false,
            feedback: Vec::new(),
            subject: None,
            hints: 0,
            verdict: None,
            is_borrowed: false,
            counts: true,
            first_try: None,
            through: false,
            asked_for_solution: false,
            is_fresh: false,
            reader: Pager::default(),
        }
    }

    /// The stepper opens on the rows that show the bug, but not at the bug.
    pub(crate) fn with_bug(pack: &Arc<Pack>, bug: &Bug, context: &Context) -> Self {
        let mut exercise = Self::afresh(pack, &bug.drill, bug.page, context).with_answer(bug.answer.text());
        let (task, words) = (
            parts(&bug.drill, bug.page).1,
            "The answer below has one bug, which these rows show. `w` steps through them.",
        );
        if let Some(found) = bug.verdict.counterexample() {
            exercise.statement.retain(|part| matches!(part, Shown::Prose { .. }));
            exercise.statement.extend([Shown::words(words)].into_iter().chain(found.show(task)));
            exercise.subject = Some((Moment { place: None, ..found.moment(task) }, "step through these rows"));
        }
        Self { is_borrowed: true, ..exercise }
    }

    pub(crate) fn for_interview(self) -> Self {
        Self { in_interview: true, ..self }
    }

    pub(crate) fn with_answer(self, text: &str) -> Self {
        Self { editor: Editor::new(text), ..self }
    }

    pub(crate) fn is_typing(&self) -> bool {
        self.editing
    }

    /// Whether the first verdict was a pass.
    pub(crate) fn was_right(&self) -> Option<bool> {
        self.first_try
    }

    pub(crate) fn answer(&self) -> Span {
        self.session.source("", &self.editor.text())
    }

    fn save(&mut self, context: &mut Context) -> bool {
        let due = std::mem::take(&mut self.unsaved) && !self.in_interview && !self.is_borrowed;
        if due {
            let (key, form, text) = (self.document.key(self.page), self.form, self.editor.text());
            context.progress.change(move |progress| drop(progress.work(&key).drafts.insert(form, text.clone())));
        }
        due
    }

    fn tell(&mut self, feedback: Vec<Shown>, subject: Option<(Moment, &'static str)>) {
        let feedback = match &feedback[..] {
            [Shown::Refusal(refusal)] => vec![Shown::Refusal(with_mend_key(refusal.clone(), &self.answer()))],
            _ => feedback,
        };
        if let [Shown::Refusal(refusal)] = &feedback[..] {
            self.editor.go_to(refusal);
        }
        (self.is_fresh, self.verdict) = (subject.is_some(), None);
        (self.feedback, self.subject, self.reader) = (feedback, subject, Pager::default());
    }

    fn refusal(&self) -> Option<&Diagnostic> {
        if let [Shown::Refusal(refusal)] = &self.feedback[..] { Some(refusal) } else { None }
    }

    /// False if it is refused.
    fn run(&mut self) -> Result<bool> {
        let (_, task) = parts(&self.document, self.page);
        let trial = Grader::new(task)?.stopped_by(&self.session.engine.cancel).try_on_example(&self.answer());
        let ran = trial.is_ok();
        self.tell(trial.unwrap_or_else(|refusal| vec![Shown::Refusal(refusal)]), None);
        Ok(ran)
    }

    fn check(&mut self, context: &mut Context) -> Result<()> {
        let ((_, task), answer) = (parts(&self.document, self.page), self.answer());
        let grader = Grader::new(task)?.stopped_by(&self.session.engine.cancel);
        let verdict = grader.tutor(&grader.marked(&answer).source);
        if !matches!(verdict, Verdict::Refused(_)) {
            let counts = std::mem::take(&mut self.counts);
            self.first_try = self.first_try.or(Some(counts && verdict.passed()));
            if !self.is_borrowed {
                context.progress.change(self.document.outcome(self.page, &verdict, counts, context.now));
            }
        }
        self.through |= verdict.passed();
        self.editing &= !verdict.passed();
        verdict
            .counterexample()
            .and(verdict.place())
            .into_iter()
            .for_each(|place| self.editor.move_to(place.range().start));
        self.tell_verdict(verdict, Telling::Line);
        Ok(())
    }

    fn tell_verdict(&mut self, verdict: Verdict, telling: Telling) {
        let (_, task) = parts(&self.document, self.page);
        let mut feedback = verdict.show(&self.pack, &self.document, task, self.form, telling);
        feedback.extend(verdict.passed().then(|| self.explanation()).into_iter().flatten());
        let subject = verdict.counterexample().map(|found| (found.moment(task), "step through these rows"));
        self.tell(feedback, subject);
        self.verdict = Some((verdict, telling));
    }

    /// What more there is to tell of the last verdict.
    fn more(&self) -> Option<Telling> {
        self.verdict.as_ref().and_then(|(verdict, told)| verdict.counterexample()?.more(*told))
    }

    fn hint(&mut self) -> Result<()> {
        let hints = &parts(&self.document, self.page).1.hints;
        if hints.is_empty() {
            let way_on = if self.has_solution() { " S shows the solution." } else { "" };
            return Err(Diagnostic::new(format!("This exercise has no hints.{way_on}")));
        }
        self.hints = (self.hints + 1).min(hints.len());
        let hint = |(at, blocks): (usize, &Vec<_>)| {
            self.document.titled(&format!("Hint {} of {}", at + 1, hints.len()), blocks, self.form)
        };
        self.tell(hints[..self.hints].iter().enumerate().flat_map(hint).collect(), None);
        Ok(())
    }

    fn explanation(&self) -> Vec<Shown> {
        let (page, task) = parts(&self.document, self.page);
        [self.document.solution(page, task, self.form), self.document.follow_up(task, None, self.form)].concat()
    }

    fn has_solution(&self) -> bool {
        parts(&self.document, self.page).1.solution.is_some()
    }

    fn solution(&mut self) -> Result<()> {
        let (_, task) = parts(&self.document, self.page);
        let moment = Moment::new(self.session.clone(), task.solved(task.own_solution()?, self.form));
        (self.counts, self.through) = (false, true);
        self.tell(self.explanation(), Some((moment, "step through it")));
        Ok(())
    }

    fn switch_form(&mut self, context: &mut Context) {
        self.save(context);
        context.switch_form();
        let Self { statement, editor, form, session, .. } = Self::new(&self.pack, &self.document, self.page, context);
        (self.statement, self.editor, self.form, self.session) = (statement, editor, form, session);
        self.tell(Vec::new(), None);
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Next> {
        let asked_before = std::mem::replace(&mut self.asked_for_solution, action == Action::Solution);
        match action {
            Action::Back if self.editing => self.editing = false,
            Action::Back => return Ok(Next::Close),
            Action::GoOn if context.drawn.has_more_below() => self.reader.scroll(Action::PageDown, &context.drawn),
            Action::GoOn => return Ok(Next::Done),
            Action::Edit => self.editing = true,
            Action::OwnEditor => return Ok(Next::Edit(self.answer())),
            Action::Run => drop(self.run()?),
            Action::Check if self.in_interview => return Ok(if self.run()? { Next::Done } else { Next::Stay }),
            Action::Check => self.check(context)?,
            Action::Mend => {
                mended(&self.answer(), self.refusal()).iter().for_each(|text| self.editor.replace(text));
                self.tell(Vec::new(), None);
            }
            Action::Hint => self.hint()?,
            Action::Why => self
                .more()
                .zip(self.verdict.take())
                .into_iter()
                .for_each(|(more, (verdict, _))| self.tell_verdict(verdict, more)),
            // It may be the first letter of a SELECT, typed before the editor was open.
            Action::Solution if !self.through && !asked_before && self.has_solution() => {
                "Press S again to see the solution, or Enter to write your own.".clone_into(&mut context.notice);
            }
            Action::Solution => self.solution()?,
            Action::Translate => self.switch_form(context),
            Action::Explore => {
                let own = Moment::new(self.session.clone(), self.answer());
                let moment = self.subject.as_ref().map_or(&own, |(moment, _)| moment);
                return Ok(Next::open(Workbench::at(moment, &Focus::default(), Role::Visit, Vec::new(), context)));
            }
            _ if self.editing && !matches!(action, Action::PageUp | Action::PageDown) => {
                self.editor.act(action, &self.session);
            }
            _ => self.reader.scroll(action, &context.drawn),
        }
        Ok(Next::Stay)
    }

    /// The statement and the feedback, and which of those lines are the feedback.
    fn rows(&self, width: u16, room: usize) -> (Vec<PagerLine>, Range<usize>) {
        let mut rows = shown::rows(&self.statement, width);
        if self.feedback.is_empty() {
            return (rows, 0..0);
        }
        let mut feedback = shown::rows(&self.feedback, width);
        if feedback.len() > room && !self.through {
            feedback.retain(|row| row.line.width() > 0);
        }
        let start = rows.len() + 1;
        rows.extend([PagerLine::default()].into_iter().chain(feedback));
        let wanted = start..rows.len();
        (rows, wanted)
    }

    /// Takes at most `room` lines off the bottom, or with none given all of `area`.
    fn draw_answer(&self, canvas: &mut Canvas, area: &mut Rect, room: Option<usize>) {
        let answer = self.answer();
        let mut code = Code::new(&answer).numbered();
        if self.editing {
            code.mark_cursor(&self.editor, answer.language);
        }
        if let Some(refusal) = self.refusal() {
            code.mark(&refusal.span, theme::MISTAKE);
        }
        let lines = room.map_or(area.height.into(), |room| (code.rows(area.width).len() + 1).min(room));
        let mut own = cut_bottom(area, lines);
        let mut title = completions(&self.editor, &self.session);
        if !self.editing || title.width() == 0 {
            let style = if self.editing { theme::KEY } else { theme::FAINT };
            title = Line::from(Piece::styled(format!("── your answer {}", "─".repeat(own.width.into())), style));
        }
        canvas.put(&mut own, title);
        let room = own.height.into();
        code.draw(
            canvas,
            &mut own,
            room,
            if self.editing || self.verdict.is_some() || self.refusal().is_some() { self.editor.cursor() } else { 0 },
            self.editing,
        );
    }
}

fn parts(document: &Document, page: usize) -> (&Page, &Task) {
    let page = &document.pages[page];
    (page, page.task().expect("an exercise is opened on a page that has a task"))
}

fn typing_keys() -> Vec<Binding> {
    let editing = keys::EDITING.iter().map(|key| key.hinted_if(["Tab", "F1", "Esc"].contains(&key.label)));
    [CHECK, RUN_TYPING, keys::PAGES_TYPING].into_iter().chain(editing).collect()
}

impl Screen for Exercise {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        let mut keys = if self.editing {
            typing_keys()
        } else {
            let first = if self.through { [keys::GO_ON, EDIT] } else { [WRITE, EDIT.hinted("")] };
            [&first, &[CHECK, RUN], keys::SCROLLING, &[OWN_EDITOR, keys::HELP, keys::CLOSE]].concat()
        };
        let subject = self.subject.as_ref().map_or("", |(_, words)| words);
        match (self.in_interview, self.editing) {
            (true, _) => {}
            (_, true) => drop(keys.splice(1..1, [EXPLORE_TYPING.hinted(subject), keys::LANGUAGE_TYPING.hinted("")])),
            (_, false) => {
                let (hint, solution) =
                    (HINT.hinted_if(!self.through), SOLUTION.hinted_if(!self.through && self.has_solution()));
                keys.splice(2..2, [keys::EXPLORE.hinted(subject), hint, solution]);
                keys.insert(keys.len() - 2, keys::LANGUAGE);
            }
        }
        if let Some(more) = self.more() {
            let hint = if more == Telling::Reason { "what goes wrong" } else { "the edit" };
            keys.insert(1, if self.editing { WHY_TYPING } else { WHY }.hinted(hint));
        }
        if mended(&self.answer(), self.refusal()).is_some() {
            keys.insert(0, keys::MEND);
        }
        keys
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        let (before, form) = (self.editor.text(), self.form);
        let mut next = Ok(Next::Stay);
        match input {
            Input::Action(action) => next = self.act(action, context),
            Input::Key(key) if self.editing => drop(self.editor.press(key)),
            Input::Key(_) if !self.through => {
                self.asked_for_solution = false;
                "Press Enter first, to write your answer.".clone_into(&mut context.notice);
            }
            Input::Paste(text) if self.editing => self.editor.insert(text),
            Input::Paste(text) | Input::Edited(text) => {
                self.editor.replace(text.trim_end());
                self.editing = matches!(input, Input::Paste(_));
            }
            Input::Drag(offset) => self.editor.drag_to(offset),
            Input::Click(Target::Text(offset)) => {
                self.editor.move_to(offset);
                self.editing = true;
            }
            _ => {}
        }
        self.is_fresh &= self.editor.text() == before;
        self.unsaved |= self.editor.text() != before && self.form == form;
        // Typing is saved at the next pause. Any other key may be the last that this screen sees.
        if !matches!(input, Input::Key(_)) {
            self.save(context);
        }
        next
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, mut area: Rect) {
        if area.width >= SIDE_BY_SIDE {
            let mut right = area;
            area = cut_left(canvas, &mut right, area.width / 2);
            self.draw_answer(canvas, &mut right, None);
            let (rows, wanted) = self.rows(area.width, usize::from(area.height).saturating_sub(1));
            return self.reader.draw(canvas, area, rows, wanted);
        }
        let height = usize::from(area.height);
        let (rows, wanted) = self.rows(area.width, height * 3 / 4);
        let least = match (self.editing, self.feedback.is_empty()) {
            (true, true) => height * 4 / 5,
            (true, false) => height * 2 / 5,
            (false, _) => height / 4,
        };
        let least = if self.is_fresh { least.min(height.saturating_sub(wanted.len() + 1)) } else { least };
        self.draw_answer(canvas, &mut area, Some(least.max(height.saturating_sub(rows.len() + 1)).max(2)));
        self.reader.draw(canvas, area, rows, wanted);
    }

    fn help(&self, context: &Context) -> Vec<(&'static str, Vec<Binding>)> {
        vec![("On this screen", self.keys(context)), ("While you write", typing_keys())]
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        self.save(context)
    }
}
