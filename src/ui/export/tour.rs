//! A walk, recorded: each step that the stepper would show, as a slide. The writers only draw these.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::code::Code;
use super::pick::{MAX_ROWS, Pick, too_many_rows};
use crate::diagnostic::{Diagnostic, Result, Span, plural};
use crate::explain::pitfalls::{self, Finding};
use crate::explain::walk::{Cell, Explanation, Picture, Sheet, Stage, Step, StepTable, Walk, label};
use crate::session::Prepared;

use super::reasons::Reasons;
use crate::explain::lineage::{Answer, Lineage};

/// How many bytes of text the tables of all slides may hold.
const MAX_TEXT: usize = 4 << 20;
const MAX_SLIDES: usize = 1000;
const CODE_LINES: usize = 30;
const NUMBER_LINE_CELLS: usize = 54;
/// How many rows are shown around one that is picked from a larger table.
const NEIGHBOURS: usize = 12;

#[derive(Default)]
pub(crate) struct Tour {
    /// The titles of the query's steps.
    pub steps: Vec<String>,
    /// There is at least one.
    pub slides: Vec<Slide>,
    /// The slide to open at.
    pub start: usize,
    /// As a picture, its slides stand one below the other.
    pub is_still: bool,
    pub reasons: Reasons,
    text: usize,
}

pub(crate) struct Slide {
    /// An index into the tour's steps.
    pub step: usize,
    pub code: Rc<Code>,
    /// What the user did not write, and whether it acts now.
    pub implied: Vec<(String, bool)>,
    /// In a window, the stage and the names of all five.
    pub stage: Option<(Stage, [&'static str; 5])>,
    /// The row that the cursor is on.
    pub row: Option<usize>,
    /// Such as `north, 1 of 4`.
    pub whereabouts: String,
    pub sheet: Sheet,
    /// Says how many rows the sheet leaves out.
    pub omitted: String,
    /// The order key's name, and its values on a line.
    pub number_line: Option<(String, [Cell; 3])>,
    pub explanation: Explanation,
    pub pitfall: String,
    pub chart: Option<crate::explain::walk::chart::Chart>,
    /// For each row of the sheet and each column's choice, its place among the tour's reasons.
    pub reasons: Vec<Vec<Option<usize>>>,
}

/// What a step's slides were made from.
enum Shown {
    Table(StepTable),
    Window(Box<Walk>),
}

impl Tour {
    /// The steps that `pick` leaves of these queries. A page has charts, and cells that can be asked why.
    pub(crate) fn record(queries: &[Prepared], pick: &Pick, is_page: bool) -> Result<Self> {
        let is_still = pick.selection.row.is_some() || pick.stage.is_some_and(|stage| stage != Stage::Frame);
        let mut tour = Self { is_still, ..Self::default() };
        for (query, steps) in pick.steps(queries)? {
            let (lineage, mut findings, mut shown) = (query.lineage(), None, Vec::new());
            for step in &steps {
                let Some(call) = step.window() else {
                    let table = StepTable::new(&lineage, step)?;
                    if table.height() > MAX_ROWS {
                        return Err(too_many_rows(&step.title, table.height(), queries));
                    }
                    tour.add_table(
                        step,
                        &table,
                        (table.height() > 0 && !table.explain(0).arithmetic.is_empty()).then_some(0),
                    )?;
                    shown.push(Shown::Table(table));
                    continue;
                };
                let walk = Walk::new(&query.engine, &step.plan.inputs[0], call)?.carrying(&lineage, &step.plan);
                let positions = pick.positions(&walk)?;
                // The step at which a query fails gives the error, if that step is wanted.
                let findings =
                    findings.get_or_insert_with(|| pitfalls::check(&query.plan, &query.engine).unwrap_or_default());
                let finding = findings.iter().find(|finding| finding.window == call.output.id);
                tour.add_window(step, &walk, positions, pick, is_page || pick.chart, finding)?;
                shown.push(Shown::Window(Box::new(walk)));
            }
            if is_page && pick.is_everything() {
                tour.add_reasons(&lineage, &steps, &shown);
            }
        }
        Ok(tour)
    }

    /// For the last of its steps, which are these. The result's cells come first, since there may be no room for all.
    fn add_reasons(&mut self, lineage: &Lineage, steps: &[Step], shown: &[Shown]) {
        let first = self.steps.len() - steps.len();
        let places =
            self.slides.iter().map(|slide| (slide.step, slide.stage.map(|(stage, _)| stage), slide.row)).collect_vec();
        let locate = |answer: &Answer| {
            let (plan, row, call) = answer.target.as_ref()?;
            let at = crate::explain::walk::outline::step_of(steps.iter(), plan, *call)?;
            let (wanted, lines) = match &shown[at] {
                Shown::Table(table) => (None, table.company(table.line_of(plan, *row)?).collect()),
                Shown::Window(walk) if call.is_some() => (Some(*row), vec![walk.position(*row)]),
                Shown::Window(_) => (None, vec![lineage.follow(plan, *row, &steps[at].plan)?]),
            };
            let is_it = |(step, stage, row): &(usize, _, _)| {
                *step == first + at && (wanted.is_none() || (*stage == Some(Stage::Frame) && *row == wanted))
            };
            Some((places.iter().position(is_it)?, lines))
        };
        for slide in self.slides.iter_mut().rev().take_while(|slide| slide.step >= first) {
            let (at, stage) = (slide.step - first, slide.stage.map_or(Stage::Input, |(stage, _)| stage));
            let mut reasons = |line: usize| {
                let cells = match &shown[at] {
                    Shown::Table(table) => table.cells(line),
                    Shown::Window(walk) => walk.cells(&steps[at].plan, walk.row_at(stage, line)),
                };
                cells
                    .into_iter()
                    .map(|cell| {
                        cell.and_then(|(plan, at, row)| self.reasons.add(&lineage.why(&plan, at, row), &locate))
                    })
                    .collect()
            };
            slide.reasons = slide.sheet.rows.clone().map(&mut reasons).collect();
        }
    }

    /// One picture of a window, just as it is.
    pub(crate) fn still(step: &Step, picture: Picture) -> Result<Self> {
        let mut tour = Self { steps: vec![step.title.clone()], ..Self::default() };
        let rows = around(picture.walk, picture.stage, picture.row.unwrap_or(0));
        tour.add_picture(Rc::new(code(step, picture.stage)), picture, picture.sheet(rows), None)?;
        Ok(tour)
    }

    /// One picture of a step that is not a window.
    pub(crate) fn still_table(step: &Step, table: &StepTable, row: usize) -> Result<Self> {
        let mut tour = Self::default();
        tour.add_table(step, table, Some(row))?;
        Ok(tour)
    }

    /// `picture` with the cursor on each row in turn. It opens at the picture's own row.
    pub(crate) fn each_row(step: &Step, picture: Picture) -> Result<Self> {
        let walk = picture.walk;
        if !(1..=MAX_ROWS).contains(&walk.height()) {
            return Self::still(step, picture);
        }
        let start = walk.position(picture.row.unwrap_or(walk.layout.row(0)));
        let mut tour = Self { steps: vec![step.title.clone()], start, ..Self::default() };
        let code = Rc::new(code(step, Stage::Frame));
        for position in 0..walk.height() {
            let picture = Picture { row: Some(walk.layout.row(position)), stage: Stage::Frame, ..picture };
            tour.add_picture(code.clone(), picture, picture.sheet(0..walk.height()), None)?;
        }
        Ok(tour)
    }

    /// Opens at this stage of a step, on this row if the stage has a slide for each.
    pub(crate) fn opened_at(self, step: usize, stage: Stage, row: usize) -> Self {
        let is_it = |slide: &Slide| {
            slide.step == step
                && slide.stage.is_none_or(|(own, _)| own == stage && (own != Stage::Frame || slide.row == Some(row)))
        };
        Self { start: self.slides.iter().position(is_it).unwrap_or(0), ..self }
    }

    /// Where a slide stands, in words.
    pub(crate) fn title(&self, slide: &Slide) -> String {
        let step = (self.steps.len() > 1 || slide.stage.is_none()).then(|| self.steps[slide.step].as_str());
        let stage = slide.stage.map(|(stage, names)| names[stage as usize]);
        step.into_iter().chain(stage).chain([&*slide.whereabouts]).filter(|part| !part.is_empty()).join(" · ")
    }

    fn add_table(&mut self, step: &Step, table: &StepTable, row: Option<usize>) -> Result<()> {
        let (height, cursor) = (table.height(), row.unwrap_or(usize::MAX));
        let rows = if height > MAX_ROWS { neighbours(cursor, 0..height) } else { 0..height };
        self.steps.push(step.part_of.iter().chain([&step.title]).join(": "));
        self.add(Slide {
            step: self.steps.len() - 1,
            code: Rc::new(code(step, Stage::Result)),
            implied: Vec::new(),
            stage: None,
            row,
            whereabouts: String::new(),
            omitted: omitted(rows.len(), height),
            sheet: table.sheet(rows, cursor),
            number_line: None,
            explanation: table.explain(cursor),
            pitfall: String::new(),
            chart: None,
            reasons: Vec::new(),
        })
    }

    fn add_window(
        &mut self,
        step: &Step,
        walk: &Walk,
        positions: Range<usize>,
        pick: &Pick,
        chart: bool,
        finding: Option<&Finding>,
    ) -> Result<()> {
        self.steps.push(step.part_of.iter().chain([&step.title]).join(": "));
        let rows = positions.clone().map(|position| walk.layout.row(position)).collect_vec();
        for stage in pick.stages() {
            let code = Rc::new(code(step, stage));
            // The cursor stays with the row that the walk will come to first.
            let visits = if stage == Stage::Frame { rows.len().max(1) } else { 1 };
            for row in (0..visits).map(|visit| rows.get(visit).copied()) {
                let picture = Picture { row, chart, ..Picture::new(walk, stage) };
                let sheet = match pick.selection.row {
                    Some(row) => picture.sheet(around(walk, stage, row)),
                    None if stage == Stage::Input => scattered(picture, &rows),
                    None => picture.sheet(positions.clone()),
                };
                let shows = |finding: &&Finding| stage == Stage::Frame && finding.row == row;
                self.add_picture(code.clone(), picture, sheet, finding.filter(shows))?;
            }
        }
        Ok(())
    }

    fn add_picture(&mut self, code: Rc<Code>, picture: Picture, sheet: Sheet, pitfall: Option<&Finding>) -> Result<()> {
        let Picture { walk, stage, .. } = picture;
        let row = picture.row.filter(|row| *row < walk.height());
        let place = row.filter(|_| stage == Stage::Frame).map(|row| walk.layout.place(walk.position(row)));
        let whereabouts = place.as_ref().map(|place| {
            let number = place.position - place.partition.start + 1;
            format!("{}, {number} of {}", walk.whereabouts(place), place.partition.len())
        });
        let number_line = place.filter(|_| picture.twin.is_none()).and_then(|place| {
            Some((label(&walk.call.spec.order.first()?.expr), walk.number_line(&place, NUMBER_LINE_CELLS)?))
        });
        let implied = |(acts, part): (Stage, String)| (part.clone(), acts == stage && part.starts_with("implied"));
        self.add(Slide {
            step: self.steps.len() - 1,
            code,
            implied: walk.implied().into_iter().map(implied).collect(),
            stage: Some((stage, Stage::ALL.map(|stage| walk.stage_name(stage)))),
            row,
            whereabouts: whereabouts.unwrap_or_default(),
            omitted: omitted(sheet.rows.len(), walk.height()),
            sheet,
            number_line,
            explanation: match picture.twin.zip(row) {
                Some((twin, row)) => twin.explain(walk, row),
                None => walk.explain(stage, row.unwrap_or(0)),
            },
            pitfall: pitfall.map(|finding| finding.headline.clone()).unwrap_or_default(),
            chart: row.filter(|_| picture.chart && stage == Stage::Frame).and_then(|row| walk.chart(row)),
            reasons: Vec::new(),
        })
    }

    fn add(&mut self, slide: Slide) -> Result<()> {
        // An empty cell costs markup too.
        let cells = slide.sheet.columns.iter().flat_map(|column| &column.cells);
        self.text += cells.map(|cell| cell.text.len() + 1).sum::<usize>();
        self.slides.push(slide);
        let excess = match () {
            () if self.slides.len() > MAX_SLIDES => format!("{MAX_SLIDES} steps"),
            () if self.text > MAX_TEXT => format!("{} MiB of text in its tables", MAX_TEXT >> 20),
            () => return Ok(()),
        };
        Err(Diagnostic::new(format!("this handout would have more than {excess}"))
            .help("pick a window with --window N, a partition with --partition N, or a row with --row N"))
    }
}

fn code(step: &Step, stage: Stage) -> Code {
    let acting = step.acting(stage);
    let spans = step.plan.nodes().into_iter().rev().map(|node| node.span.clone());
    let focus = acting.iter().chain([&step.span]).cloned().chain(spans).find(Span::is_known).unwrap_or_default();
    let lit = acting.iter().filter(|span| span.shares_source(&focus)).map(Span::range).collect_vec();
    Code::new(&focus, &lit).excerpt(CODE_LINES)
}

/// The indexes to show with `row`: all if they are few, else those of its partition, else its neighbours.
fn around(walk: &Walk, stage: Stage, row: usize) -> Range<usize> {
    if walk.height() <= 2 * NEIGHBOURS {
        return 0..walk.height();
    }
    let partition = walk.layout.place(walk.position(row)).partition;
    match stage {
        Stage::Input => neighbours(row, 0..walk.height()),
        _ if partition.len() <= 2 * NEIGHBOURS => partition,
        _ => neighbours(walk.index_of(stage, row), partition),
    }
}

fn neighbours(index: usize, all: Range<usize>) -> Range<usize> {
    let start = index.saturating_sub(NEIGHBOURS / 2).clamp(all.start, all.end - NEIGHBOURS);
    start..start + NEIGHBOURS
}

/// The input stage's sheet of these rows, which need not stand together.
fn scattered(picture: Picture, rows: &[usize]) -> Sheet {
    let mut sheet = picture.sheet(0..0);
    for row in rows.iter().sorted() {
        for (column, one) in sheet.columns.iter_mut().zip(picture.sheet(*row..row + 1).columns) {
            column.width = column.width.max(one.width);
            column.cells.extend(one.cells);
        }
    }
    Sheet { rows: 0..rows.len(), ..sheet }
}

fn omitted(shown: usize, height: usize) -> String {
    if shown < height { format!("{shown} of {} are shown.", plural(height, "row")) } else { String::new() }
}
