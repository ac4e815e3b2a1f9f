//! A lesson, a drill or a demo as a handout. The speaker's notes stay out of it.

use itertools::Itertools;

use super::pick::{MAX_ROWS, Pick, too_large};
use super::{Handout, Medium, Part, Tour, worksheet};
use crate::course::quiz::question::{Expected, Question};
use crate::course::{Ask, Document, Emphasis, Focus, Listing, Moment, Page, PageKind, Shelf, Shown, Task, View};
use crate::diagnostic::{Form, Result, plural};
use crate::engine::window::Ties;
use crate::explain::walk::{Picture, Stage, StepTable, Twin, Walk, outline};
use crate::plan::Op;

/// In characters.
const COST_WIDTH: usize = 76;
const MAP_WIDTH: usize = 20;

struct Author<'a> {
    document: &'a Document,
    form: Form,
    medium: Medium,
    /// A demo keeps each result back until the reader has thought about it.
    hides_results: bool,
}

impl Handout {
    pub(crate) fn of_document(document: &Document, form: Form, medium: Medium) -> Result<Self> {
        let author = Author { document, form, medium, hides_results: document.shelf == Shelf::Demos };
        let pages = document.pages.iter().enumerate().map(|(at, page)| {
            let asked = at.checked_sub(1).is_some_and(|at| matches!(document.pages[at].kind, PageKind::Predict(..)));
            author.page(page, asked).map_err(|error| error.placed(&page.span))
        });
        Ok(Self { title: document.title.clone(), parts: pages.flatten_ok().try_collect()? })
    }
}

impl Author<'_> {
    /// `asked` says that the page before it is a question.
    fn page(&self, page: &Page, asked: bool) -> Result<Vec<Part>> {
        let heading = (page.title != self.document.title).then(|| Part::Shown(Shown::Heading(page.title.clone())));
        let shown = self.document.show(&page.blocks, self.form);
        let body = match &page.kind {
            PageKind::Read => self.parts(shown)?,
            PageKind::Exercise(task) => self.exercise(page, task)?,
            PageKind::Predict(query, focus) => {
                let mut parts = self.parts(shown)?;
                parts.extend(self.prediction(page, &self.document.moment(query, focus, self.form)?, focus)?);
                parts
            }
            PageKind::Step(query, focus) => {
                // The walk shows the query itself.
                let caption = shown.into_iter().filter(|shown| !matches!(shown, Shown::Code(_))).collect();
                let mut parts = self.parts(caption)?;
                parts.push(step(&self.document.moment(query, focus, self.form)?, focus)?);
                if self.medium == Medium::Worksheet || (self.medium == Medium::Page && (asked || self.hides_results)) {
                    // Even its heading may give the answer away.
                    return Ok(vec![Part::Answer("See why, step by step".to_owned(), parts)]);
                }
                parts
            }
        };
        Ok(heading.into_iter().chain(body).collect())
    }

    fn prediction(&self, page: &Page, moment: &Moment, focus: &Focus) -> Result<Vec<Part>> {
        let question = Question::about(moment.clone(), focus.ask, focus.stage)?;
        let (mut parts, mut answer) = (Vec::new(), Vec::new());
        let verdict = match &question.rows {
            None => {
                let result = moment.query()?.table()?;
                parts.push(Part::text("How many rows does it give?"));
                answer.push(Part::table(listing("", &result)?));
                plural(result.height(), "row")
            }
            Some((walk, _)) if walk.height() > MAX_ROWS => return Err(too_large("this window", walk.height())),
            Some((walk, stage)) => {
                let rows = (0..walk.height()).map(|index| walk.row_at(*stage, index)).collect_vec();
                let filled = worksheet::answered(walk, &rows);
                let (blank, asked) = (vec![filled.table.fields.len() - 1], Some(walk.index_of(*stage, moment.row)));
                let blank = Listing { blank, asked, ..filled.clone() };
                let (words, verdict) = match &question.expected {
                    Expected::Frame(rows) => (
                        "Which rows are in the frame of",
                        format!("Rows {}", rows.iter().map(|row| walk.row_number(*row)).join(", ")),
                    ),
                    _ => ("What is the value of", question.answer()),
                };
                parts
                    .extend([Part::table(blank), Part::text(&format!("{words} row {}?", walk.row_number(moment.row)))]);
                answer.push(Part::table(filled));
                verdict
            }
        };
        parts.push(Part::Guess(verdict.clone(), focus.ask != Ask::Value));
        answer.insert(0, Part::Shown(Shown::pieces("", [("Answer: ", Emphasis::Plain), (&verdict, Emphasis::Strong)])));
        answer.extend(self.parts(self.document.show(&page.why, self.form))?);
        parts.push(Part::Answer("The answer".to_owned(), answer));
        Ok(parts)
    }

    fn exercise(&self, page: &Page, task: &Task) -> Result<Vec<Part>> {
        let (document, form) = (self.document, self.form);
        let mut parts = self.parts(document.statement(page, task, form))?;
        for (number, hint) in (1..).zip(&task.hints).filter(|_| self.medium == Medium::Page) {
            parts.push(Part::Answer(format!("Hint {number}"), self.parts(document.show(hint, form))?));
        }
        let mut solution = document.solution(page, task, form);
        solution.extend(document.titled("Follow-up", &task.follow_up, form));
        solution.extend(document.titled("A model answer", &task.model_answer, form));
        if !solution.is_empty() {
            parts.push(Part::Answer("The solution".to_owned(), self.parts(solution)?));
        }
        Ok(parts)
    }

    fn parts(&self, shown: Vec<Shown>) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for shown in shown {
            match shown {
                Shown::Tables(tables) => {
                    for table in tables {
                        let listing = Listing { is_prose: table.is_prose, ..listing(&table.caption, &table.table)? };
                        match self.medium {
                            _ if !self.hides_results || !table.caption.is_empty() || table.is_prose => {
                                parts.push(Part::table(listing))
                            }
                            Medium::Worksheet => parts.extend(worksheet::blank_result(listing)),
                            _ => parts.push(Part::Answer("The result".to_owned(), vec![Part::table(listing)])),
                        }
                    }
                }
                shown => parts.push(Part::Shown(shown.demoted())),
            }
        }
        Ok(parts)
    }
}

fn listing(name: &str, table: &crate::value::Table) -> Result<Listing> {
    if table.height() > MAX_ROWS {
        return Err(too_large("a table on this page", table.height()).help("show fewer rows, as with LIMIT"));
    }
    Ok(Listing::new(name, table.clone()))
}

/// What the stepper shows at this moment.
fn step(moment: &Moment, focus: &Focus) -> Result<Part> {
    let query = moment.query()?;
    let steps = outline::steps(&query.plan);
    let whole = || {
        Tour::record(
            std::slice::from_ref(&query),
            &Pick::default(),
            matches!(focus.view, Some(View::Why | View::Groups)),
        )
    };
    if focus.view == Some(View::Cost) {
        let lines = crate::explain::cost::model(&query.plan, &query.engine)?.lines(COST_WIDTH, false);
        return Ok(Part::Shown(Shown::Text(lines.join("\n"))));
    }
    if let Some(last) = steps.last().filter(|_| focus.view == Some(View::End)) {
        let mut tour = match whole() {
            Err(_) if last.window().is_none() => Tour::still_table(last, &StepTable::new(&query.lineage(), last)?, 0)?,
            tour => tour?,
        };
        tour.start = tour.slides.len() - 1;
        return Ok(Part::Tour(tour));
    }
    let (input, call) = moment.call(&query)?;
    let at =
        steps.iter().position(|step| step.window().is_some_and(|own| own.output.id == call.output.id)).unwrap_or(0);
    let walk = Walk::new(&query.engine, &input, &call)?.carrying(&query.lineage(), &steps[at].plan);
    let stage = focus.stage.unwrap_or(Stage::Frame);
    let picture = Picture { row: Some(moment.row), ..Picture::new(&walk, stage) };
    Ok(Part::Tour(match focus.view {
        Some(View::Map) => Tour::each_row(&steps[at], Picture { map: MAP_WIDTH, revealed: true, ..picture })?,
        Some(View::Chart) => Tour::each_row(&steps[at], Picture { chart: true, revealed: true, ..picture })?,
        Some(View::Groups) => whole()?.opened_at(
            steps.iter().position(|step| matches!(step.plan.op, Op::Aggregate { .. })).unwrap_or(at),
            stage,
            moment.row,
        ),
        Some(View::Shuffle) => {
            let shuffled = Moment { ties: Ties::Reversed, ..moment.clone() }.walk()?;
            let unshuffled = (shuffled.height() == walk.height()).then_some(&walk);
            Tour::each_row(&steps[at], Picture { walk: &shuffled, unshuffled, revealed: true, ..picture })?
        }
        Some(View::Compare) => {
            let twins = Twin::telling(&query.engine, &input, &walk)?;
            Tour::each_row(&steps[at], Picture { twin: twins.first(), ..picture })?
        }
        // A table that is too large to step through still gets the picture of its telling row.
        _ => whole().map(|tour| tour.opened_at(at, stage, moment.row)).or_else(|_| Tour::still(&steps[at], picture))?,
    }))
}
