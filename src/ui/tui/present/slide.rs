//! What the room sees of a demo's page, before or after its results are revealed.

use std::ops::Range;

use ratatui::layout::Rect;

use crate::course::quiz::question::{Expected, Question};
use crate::course::{Document, Focus, Moment, PageKind, Shown, Talk};
use crate::diagnostic::{Diagnostic, Result};
use crate::explain::walk::{Cell, Picture, Placement, Sheet, Stage, Tone, Walk};
use crate::ui::tui::shell::{Action, Context, Input, Screen};
use crate::ui::tui::widgets::{Canvas, Grid, Pager, PagerLine, Target, cut_top, shown};
use crate::ui::tui::workbench::{Role, Workbench};

/// Wider lines are hard to follow from the back.
const WIDEST: u16 = 84;

#[derive(Clone, Copy)]
pub(crate) struct Cue {
    /// Among the talk's.
    pub demo: usize,
    pub page: usize,
    pub revealed: bool,
}

pub(crate) struct Slide {
    words: Vec<Shown>,
    picture: Illustration,
    /// What a reveal adds under the picture.
    outcome: Vec<Shown>,
    revealed: bool,
    /// The same slide once it is revealed, which decides where this one stands.
    later: Option<Box<Self>>,
    /// The row that a Step's caption is about.
    telling_row: Option<usize>,
    reader: Pager,
}

enum Illustration {
    None,
    Rows(Box<Question>),
    Stepper(Box<Workbench>),
}

impl Cue {
    /// A page that has something to hide comes twice.
    pub(crate) fn all(talk: &Talk) -> Vec<Self> {
        let pages =
            talk.demos.iter().enumerate().flat_map(|(demo, own)| (0..own.pages.len()).map(move |page| (demo, page)));
        let places = pages.flat_map(|(demo, page)| [false, true].map(|revealed| Self { demo, page, revealed }));
        places.filter(|place| !place.revealed || talk.demos[place.demo].pages[place.page].hides_something()).collect()
    }
}

impl Slide {
    /// A page that fails shows its error, so that a fault costs only that page.
    pub(crate) fn new(demo: &Document, place: Cue, context: &Context) -> Self {
        let (page, form, revealed) = (&demo.pages[place.page], context.form(), place.revealed);
        let mut words = if revealed { demo.show(&page.blocks, form) } else { demo.pose(&page.blocks, form) };
        let mut outcome = demo.show(&page.why, form);
        let picture = match &page.kind {
            PageKind::Read => Ok(Illustration::None),
            PageKind::Predict(query, focus) => demo.question(page, query, focus, form).map(|question| {
                outcome.clone_from(&question.why);
                Illustration::Rows(Box::new(question))
            }),
            PageKind::Step(query, focus) => demo.moment(query, focus, form).map(|moment| {
                words.retain(|part| matches!(part, Shown::Prose { .. }));
                Illustration::Stepper(Box::new(Workbench::at(&moment, focus, Role::Page, Vec::new(), context)))
            }),
            PageKind::Exercise(task) => {
                outcome.splice(
                    0..0,
                    task.solution.iter().map(|solution| Shown::Code(task.solved(solution, demo.form(form)))),
                );
                Ok(Illustration::None)
            }
        };
        let picture = picture.unwrap_or_else(|fault| {
            words.push(Shown::Refusal(fault));
            Illustration::None
        });
        outcome.retain(|_| revealed);
        let later = (!revealed && page.hides_something())
            .then(|| Box::new(Self::new(demo, Cue { revealed: true, ..place }, context)));
        let telling_row =
            if let Illustration::Stepper(own) = &picture { own.row_and_map().map(|(row, _)| row) } else { None };
        Self { words, picture, outcome, revealed, later, telling_row, reader: Pager::default() }
    }

    /// What the reveal will show, for the speaker.
    pub(crate) fn answer(&self) -> Vec<Shown> {
        let Some(later) = &self.later else { return Vec::new() };
        let answer = match &later.picture {
            Illustration::Rows(question) => vec![Shown::plain(&question.answer())],
            _ => later
                .words
                .iter()
                .filter(|part| matches!(part, Shown::Tables(_) | Shown::Refusal(_)))
                .cloned()
                .collect(),
        };
        [answer, later.outcome.clone()].concat()
    }

    /// Opens on this slide's query and row, or on the nearest query.
    pub(crate) fn workbench(&self, demo: &Document, place: Cue, context: &Context) -> Result<Workbench> {
        let page = &demo.pages[place.page];
        let (moment, mut focus) = match &page.kind {
            PageKind::Predict(query, focus) | PageKind::Step(query, focus) => {
                (demo.moment(query, focus, context.form())?, focus.clone())
            }
            _ => {
                let solution = page.task().and_then(|task| task.solution.as_ref());
                let query = solution.filter(|_| place.revealed).or(demo.query_near(place.page));
                let query = query.ok_or_else(|| Diagnostic::new("This demo has no query."))?;
                (Moment::new(demo.session(query)?, demo.source(query, context.form())?), Focus::default())
            }
        };
        if let Illustration::Stepper(own) = &self.picture {
            let (row, has_map) = own.row_and_map().unwrap_or((moment.row, false));
            focus.view = focus.view.filter(|_| has_map);
            return Ok(Workbench::at(&Moment { row, ..moment }, &focus, Role::Visit, Vec::new(), context));
        }
        // The order stage shows no result.
        focus.stage = Some(if place.revealed { Stage::Frame } else { Stage::Order });
        Ok(Workbench::at(&moment, &focus, Role::Visit, Vec::new(), context))
    }

    /// Up, down or a click.
    pub(crate) fn point(&mut self, input: Input, context: &mut Context) -> Result<()> {
        match (&mut self.picture, input) {
            (Illustration::Stepper(workbench), Input::Action(_) | Input::Click(Target::Line(_))) => {
                workbench.update(input, context)?;
            }
            (_, Input::Action(action @ (Action::Up | Action::Down))) => self.reader.scroll(action, &context.drawn),
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        if let Illustration::Stepper(workbench) = &self.picture {
            let has_moved = workbench.row_and_map().map(|(row, _)| row) != self.telling_row;
            return workbench.draw_slide(if has_moved { &[] } else { &self.words }, context, canvas, area);
        }
        let (width, height) = (area.width.min(WIDEST), usize::from(area.height));
        let mut rows = self.rows(width);
        let whole = self.later.as_ref().map(|later| later.rows(width));
        let whole = whole.as_ref().unwrap_or(&rows);
        // It stands in the middle, and a reveal moves nothing.
        let margin = usize::from(area.width)
            .saturating_sub(whole.iter().chain(&rows).map(|row| row.line.width()).max().unwrap_or(0))
            as u16
            / 2;
        (area.x, area.width) = (area.x + margin, area.width - margin);
        let spare = height.saturating_sub(whole.len());
        cut_top(&mut area, spare.min(1).max(spare * 2 / 5));
        if whole.len() > height {
            rows.retain(|row| row.line.width() > 0);
        }
        let wanted = if self.revealed { rows.len()..rows.len() } else { 0..0 };
        self.reader.draw(canvas, area, rows, wanted);
    }

    fn rows(&self, width: u16) -> Vec<PagerLine> {
        let mut rows = shown::rows(&self.words, width);
        let mut add = |part: Vec<PagerLine>| {
            rows.extend((!rows.is_empty() && !part.is_empty()).then(PagerLine::default));
            rows.extend(part);
        };
        if let Illustration::Rows(question) = &self.picture
            && let Some((walk, stage)) = &question.rows
        {
            let sheet = |rows| self.sheet(question, walk, *stage, rows);
            let cursor = walk.index_of(*stage, question.moment.row);
            add(Grid::in_page(walk.height(), cursor, &sheet, width));
        }
        add(shown::rows(&self.outcome, width));
        rows
    }

    /// The values appear where the blanks were, so that nothing else moves.
    fn sheet(&self, question: &Question, walk: &Walk, stage: Stage, rows: Range<usize>) -> Sheet {
        let asked = question.moment.row;
        let picture = Picture { row: Some(asked), ..Picture::new(walk, stage) };
        if self.revealed && matches!(question.expected, Expected::Frame(_)) {
            return Picture { stage: Stage::Frame, ..picture }.sheet(rows);
        }
        let mut sheet = picture.sheet(rows);
        let title = sheet.columns.pop().map(|column| column.title).unwrap_or_default();
        sheet.add(title, Placement::Pinned, walk.values.ty.is_numeric(), |index| {
            let row = walk.row_at(stage, index);
            match (self.revealed, row == asked) {
                (true, true) => Cell::new(walk.value(walk.position(row)), Tone::Current),
                (true, false) => Cell::new(walk.value(walk.position(row)), Tone::Result),
                (false, true) => Cell::new(" ? ", Tone::Current),
                (false, false) => Cell::default(),
            }
        });
        sheet
    }
}
