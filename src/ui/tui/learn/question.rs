//! One question: the learner commits to an answer, and then sees the engine's.

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::course::quiz::question::{Choice, Expected, Question, Reply};
use crate::course::{Focus, Shown};
use crate::diagnostic::{Diagnostic, Result};
use crate::explain::walk::{Cell, Picture, Placement, Sheet, Stage, Tone, Walk};
use crate::ui::tui::shell::keys::{self, Action::Choose, bind, c};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::{Canvas, Editor, Grid, Pager, PagerLine, Target, code, shown, theme};
use crate::ui::tui::workbench::{Role, Workbench};

const ANSWER: Binding = bind("Enter", "answer", "commit to this answer", &[keys::ENTER]);
const MARK: Binding = bind("space", "mark", "put this row into the frame, or take it out", &[(c(' '), Action::Mark)]);
const CHOOSE: Binding = bind(
    "1-4",
    "",
    "go to a choice",
    &[(c('1'), Choose(0)), (c('2'), Choose(1)), (c('3'), Choose(2)), (c('4'), Choose(3))],
);

pub(crate) struct Asking {
    question: Question,
    /// Those that the answer counts towards, once.
    concepts: Vec<String>,
    typed: Editor,
    /// A line of the picture, or a choice.
    cursor: usize,
    marked: Vec<usize>,
    meant_no_row: bool,
    reply: Option<Reply>,
    /// Enter goes on to the stepper after a miss, not straight to the next question.
    explains_a_miss: bool,
    reader: Pager,
}

impl Asking {
    pub(crate) fn new(question: Question, concepts: Vec<String>, explains_a_miss: bool) -> Self {
        let cursor = match (&question.expected, &question.rows) {
            (Expected::Frame(_), Some((walk, stage))) => walk.index_of(*stage, question.moment.row),
            _ => 0,
        };
        let (marked, reply, reader) = Default::default();
        let typed = Editor::new("");
        Self { question, concepts, typed, cursor, marked, meant_no_row: false, reply, explains_a_miss, reader }
    }

    /// None until it is answered.
    pub(crate) fn was_right(&self) -> Option<bool> {
        self.reply.as_ref().map(|reply| self.question.accepts(reply))
    }

    pub(crate) fn is_typing(&self) -> bool {
        self.reply.is_none() && matches!(self.question.expected, Expected::Values(_))
    }

    fn answer(&mut self, context: &mut Context) -> Result<()> {
        let (typed, refuse) = (self.typed.text(), |words: &str| Err(Diagnostic::new(words)));
        let reply = match self.question.expected {
            Expected::Values(_) if typed.trim().is_empty() => {
                return refuse("Type your answer first. A guess is fine, and NULL is an answer too.");
            }
            Expected::Values(_) if !self.question.could_be(&typed) => {
                return refuse("Type a number for each ?, or NULL.");
            }
            Expected::Values(_) => Reply::Typed(typed),
            Expected::Frame(_) if self.marked.is_empty() && !std::mem::replace(&mut self.meant_no_row, true) => {
                return refuse("Mark each row of the frame with space. If it is empty, press Enter again.");
            }
            Expected::Frame(_) => Reply::Marked(self.marked.clone()),
            Expected::Choice { .. } => Reply::Chosen(self.cursor),
        };
        let (right, concepts, now) = (self.question.accepts(&reply), self.concepts.clone(), context.now);
        context.progress.change(move |progress| concepts.iter().for_each(|id| progress.answered(id, right, now)));
        (self.reply, self.reader) = (Some(reply), Pager::default());
        self.explains_a_miss &= !right;
        Ok(())
    }

    fn point_at(&mut self, index: usize) {
        let count = match (&self.question.expected, &self.question.rows) {
            (Expected::Choice { options, .. }, _) => options.len(),
            (_, rows) => rows.as_ref().map_or(1, |(walk, _)| walk.height()),
        };
        (self.cursor, self.reader) = (index.min(count - 1), Pager::default());
    }

    fn mark(&mut self) {
        if let (Expected::Frame(_), Some((walk, stage))) = (&self.question.expected, &self.question.rows) {
            let row = walk.row_at(*stage, self.cursor);
            match self.marked.iter().position(|marked| *marked == row) {
                Some(at) => drop(self.marked.remove(at)),
                None => self.marked.push(row),
            }
        }
    }

    /// A wrong choice is set beside the right one.
    fn stepper(&mut self, context: &Context) -> Result<Next> {
        self.explains_a_miss = false;
        let focus = Focus { view: self.question.view, ..Focus::default() };
        let mut workbench = Workbench::at(&self.question.moment, &focus, Role::Page, Vec::new(), context);
        if let (Expected::Choice { options, .. }, Some(false)) = (&self.question.expected, self.was_right()) {
            let caption = vec![Shown::words("The right window, and beside it your choice.")];
            workbench = workbench.compared_with(options[self.cursor].window.text(), caption)?;
        }
        Ok(Next::open(workbench))
    }

    /// The rows with blanks where the results would be, or once answered the stepper's own picture.
    fn sheet(&self, walk: &Walk, stage: Stage, rows: std::ops::Range<usize>) -> Sheet {
        let asked = self.question.moment.row;
        if self.reply.is_some() {
            return Picture { row: Some(asked), revealed: true, ..Picture::new(walk, Stage::Frame) }.sheet(rows);
        }
        let marking = matches!(self.question.expected, Expected::Frame(_));
        let row = if marking { walk.row_at(stage, self.cursor) } else { asked };
        let mut sheet = Picture { row: Some(row), ..Picture::new(walk, stage) }.sheet(rows);
        sheet.columns.pop();
        let is_asked = |index: usize| walk.row_at(stage, index) == asked;
        if let Expected::Values(values) = &self.question.expected {
            for (name, _) in values {
                let blank = |index| if is_asked(index) { Cell::new(" ? ", Tone::Current) } else { Cell::default() };
                sheet.add(Cell::new(name, Tone::Result), Placement::Pinned, true, blank);
            }
        } else if marking {
            sheet.add(Cell::new("in frame", Tone::Result), Placement::Pinned, false, |index| {
                match self.marked.contains(&walk.row_at(stage, index)) {
                    true => Cell::new("[x]", Tone::Frame),
                    false => Cell::new("[ ]", Tone::Faint),
                }
            });
            let pointer = |index| Cell::new(if is_asked(index) { "← whose frame" } else { "" }, Tone::Warning);
            sheet.add(Cell::default(), Placement::Mark, false, pointer);
        }
        sheet
    }

    fn options(&self, options: &[Choice], right: usize, width: u16) -> Vec<PagerLine> {
        let option = |(at, option): (usize, &Choice)| {
            let (sign, style) = match &self.reply {
                Some(_) if at == right => ('✓', theme::RIGHT),
                Some(_) if at == self.cursor => ('✗', theme::WARNING),
                None if at == self.cursor => ('▶', theme::LIT),
                _ => (' ', theme::STRONG),
            };
            shown::lines(&option.label, width - 4).into_iter().enumerate().map(move |(number, mut line)| {
                let lead = (number == 0).then(|| Span::styled(format!("{sign} {}", at + 1), style));
                line.spans.splice(0..0, [lead.unwrap_or("   ".into()), " ".into()]);
                PagerLine { line, target: Some(Target::Line(at)) }
            })
        };
        options.iter().enumerate().flat_map(option).collect()
    }
}

impl Screen for Asking {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        let moving = |hint| bind("↑↓", hint, "move the cursor (also k j, a click)", keys::UPRIGHT);
        let own = match self.question.expected {
            _ if self.reply.is_some() => {
                let go_on = if self.explains_a_miss { keys::GO_ON.hinted("see why") } else { keys::GO_ON };
                [&[go_on, keys::EXPLORE], keys::SCROLLING].concat()
            }
            Expected::Values(_) => return vec![ANSWER, keys::PAGES_TYPING, keys::HELP_TYPING, keys::CLOSE_TYPING],
            Expected::Frame(_) => vec![moving("row"), MARK, ANSWER, keys::PAGES_TYPING],
            Expected::Choice { .. } => vec![moving("choose"), CHOOSE, ANSWER, keys::PAGES_TYPING],
        };
        [&own[..], &[keys::HELP, keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        let pointing = self.reply.is_none() && !self.is_typing();
        match input {
            Input::Action(Action::Back) => return Ok(Next::Close),
            Input::Action(Action::GoOn) if context.drawn.has_more_below() => {
                self.reader.scroll(Action::PageDown, &context.drawn);
            }
            Input::Action(Action::GoOn) if !self.explains_a_miss => return Ok(Next::Done),
            Input::Action(Action::GoOn | Action::Explore) => return self.stepper(context),
            Input::Action(Action::Accept) => self.answer(context)?,
            Input::Action(Action::Mark) => self.mark(),
            Input::Action(Action::Choose(index)) => self.point_at(index),
            Input::Action(Action::Up) if pointing => self.point_at(self.cursor.saturating_sub(1)),
            Input::Action(Action::Down) if pointing => self.point_at(self.cursor + 1),
            Input::Action(action) => self.reader.scroll(action, &context.drawn),
            Input::Click(Target::Line(index)) if pointing => {
                self.point_at(index);
                self.mark();
            }
            _ if self.is_typing() => self.typed.type_on_one_line(input),
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, mut area: Rect) {
        let question = &self.question;
        let mut rows = shown::rows(&question.prompt, area.width);
        let mut add = |part: Vec<PagerLine>| {
            rows.push(PagerLine::default());
            rows.extend(part);
        };
        let mut in_sight = None;
        if let Some((walk, stage)) = &question.rows {
            let sheet = |rows| self.sheet(walk, *stage, rows);
            let marking = matches!(question.expected, Expected::Frame(_));
            let stage = if self.reply.is_some() { Stage::Frame } else { *stage };
            let cursor =
                if marking && self.reply.is_none() { self.cursor } else { walk.index_of(stage, question.moment.row) };
            add(Grid::in_page(walk.height(), cursor, &sheet, area.width));
            in_sight = Some(cursor);
        }
        if let Expected::Choice { options, right } = &question.expected {
            add(self.options(options, *right, area.width));
            in_sight = Some(self.cursor);
        }
        let wanted = match &self.reply {
            Some(reply) => {
                let outcome = shown::rows(&[&[question.verdict(reply)], &question.why[..]].concat(), area.width);
                let length = outcome.len();
                add(outcome);
                rows.len() - length..rows.len()
            }
            None => {
                let is_it =
                    |row: &PagerLine| matches!(row.target, Some(Target::Line(index)) if Some(index) == in_sight);
                rows.iter().rposition(is_it).map_or(0..0, |line| line..line + 1)
            }
        };
        if let (Expected::Values(values), None) = (&question.expected, &self.reply) {
            area.height = area.height.min((rows.len() + 2).try_into().unwrap_or(u16::MAX));
            let prompt = if values.len() > 1 { "All of them, with spaces between: " } else { "Your answer: " };
            code::prompt(prompt, &self.typed, canvas, &mut area);
        }
        self.reader.draw(canvas, area, rows, wanted);
    }
}
