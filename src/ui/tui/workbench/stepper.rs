//! The place in a program's steps, and how it moves. Right is always the next step, and Left the one before.

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Engine;
use crate::engine::window::Ties;
use crate::explain::walk::{Stage, Step, StepTable, Twin, Walk, outline};
use crate::plan::Plan;
use crate::session::Prepared;
use crate::ui::tui::shell::Action;

use crate::explain::lineage::{Answer, Lineage};

/// How many shuffles are tried in search of one that changes a result.
const SHUFFLE_TRIES: u64 = 8;

pub(crate) struct Stepper {
    pub queries: Vec<Prepared>,
    /// The steps of all queries, each with its query's index. There is at least one.
    pub steps: Vec<(usize, Step)>,
    pub at: usize,
    pub stage: Stage,
    /// The row of the step's table that the cursor is on. It stays with that row through the stages.
    pub row: usize,
    pub scene: Result<Scene>,
    /// How many of a wide table's columns are scrolled out to the left.
    pub scroll: usize,
    pub map: bool,
    /// The other windows to compare with. The first is shown.
    pub twins: Vec<Twin>,
    ties: Ties,
    pub chart: bool,
    /// That of the current query, under those ties.
    lineage: Lineage,
    /// The row that the user last chose, and the step and the line to which it has been followed.
    followed: Option<((Plan, usize), [usize; 2])>,
    /// The number of that row, if the last step could not find it.
    pub lost: Option<usize>,
}

pub(crate) enum Scene {
    /// A window and, while its ties are shuffled, the same window as it was.
    Window(Box<Walk>, Option<Box<Walk>>),
    Table(StepTable),
}

/// Enough of a stepper's place to find the like of it in a changed program.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    at: usize,
    steps: usize,
    on_window: bool,
    windows_before: usize,
    stage: Stage,
    row: usize,
    map: bool,
    chart: bool,
}

impl Stepper {
    /// Opens on the first window, or at the place `previous`.
    pub(crate) fn new(queries: Vec<Prepared>, previous: Option<Bookmark>) -> Result<Self> {
        let outlines = queries
            .iter()
            .enumerate()
            .flat_map(|(index, query)| outline::steps(&query.plan).into_iter().map(move |step| (index, step)));
        let steps: Vec<(usize, Step)> = outlines.collect();
        if steps.is_empty() {
            return Err(Diagnostic::new("there is no table to show yet")
                .help("type a window expression, a SELECT, or a PySpark program"));
        }
        let windows: Vec<usize> = (0..steps.len()).filter(|at| steps[*at].1.window().is_some()).collect();
        let at = match previous {
            Some(previous) if !previous.on_window && previous.steps == steps.len() => previous.at,
            Some(previous) => {
                windows.get(previous.windows_before).or(windows.last()).copied().unwrap_or(steps.len() - 1)
            }
            None => windows.first().copied().unwrap_or(steps.len() - 1),
        };
        let (stage, row, map) =
            previous.map_or((Stage::Input, 0, false), |previous| (previous.stage, previous.row, previous.map));
        let (query, chart) = (&queries[steps[at].0], previous.is_some_and(|previous| previous.chart));
        let lineage = query.lineage();
        let scene = Ok(scene(&query.engine, &lineage, &steps[at].1, Ties::InputOrder)?);
        let mut stepper = Self {
            queries,
            steps,
            at,
            stage,
            row,
            scene,
            scroll: 0,
            map,
            twins: Vec::new(),
            ties: Ties::InputOrder,
            chart,
            lineage,
            followed: None,
            lost: None,
        };
        stepper.row = row.min(stepper.height().saturating_sub(1));
        Ok(stepper)
    }

    pub(crate) fn place(&self) -> Bookmark {
        let Self { at, stage, row, map, chart, .. } = *self;
        let windows_before = self.windows().take_while(|window| *window < at).count();
        Bookmark {
            at,
            steps: self.steps.len(),
            on_window: self.walk().is_some(),
            windows_before,
            stage,
            row,
            map,
            chart,
        }
    }

    /// Goes to the last query's window with this number, as they are written.
    pub(crate) fn go_to_written_window(&mut self, number: usize) {
        let wanted = self.queries.last().and_then(|query| Some(query.plan.windows().get(number)?.1.output.id));
        let at =
            self.steps.iter().rposition(|(_, step)| step.window().is_some_and(|call| Some(call.output.id) == wanted));
        self.go_to_step(at.unwrap_or(self.at));
    }

    pub(crate) fn step(&self) -> &Step {
        &self.steps[self.at].1
    }

    pub(crate) fn query(&self) -> &Prepared {
        &self.queries[self.steps[self.at].0]
    }

    /// The indexes of the steps that are windows.
    pub(crate) fn windows(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(|at| self.steps[*at].1.window().is_some())
    }

    /// The same, but each window once, though later queries show it again.
    pub(crate) fn distinct_windows(&self) -> Vec<usize> {
        self.windows().unique_by(|at| self.steps[*at].1.window().map(|call| call.output.id)).collect()
    }

    pub(crate) fn walk(&self) -> Option<&Walk> {
        if let Ok(Scene::Window(walk, _)) = &self.scene { Some(walk) } else { None }
    }

    /// The current window and the plan that it reads, for a key that needs a window.
    pub(crate) fn window(&self) -> Result<(&Walk, &Plan)> {
        let walk = self.walk().ok_or_else(|| Diagnostic::new("This step is not a window. Tab goes to one."))?;
        Ok((walk, &self.step().plan.inputs[0]))
    }

    /// The engine with the ties as they are shuffled now.
    pub(crate) fn engine(&self) -> Engine {
        with_ties(&self.query().engine, self.ties)
    }

    pub(crate) fn is_shuffled(&self) -> bool {
        self.ties != Ties::InputOrder
    }

    pub(crate) fn height(&self) -> usize {
        match &self.scene {
            Ok(Scene::Window(walk, _)) => walk.height(),
            Ok(Scene::Table(table)) => table.height(),
            Err(_) => 0,
        }
    }

    /// The cursor's line in the picture.
    pub(crate) fn index(&self) -> usize {
        self.walk().filter(|walk| walk.height() > 0).map_or(self.row, |walk| walk.index_of(self.stage, self.row))
    }

    pub(crate) fn go_to_index(&mut self, index: usize) {
        if let Some(last) = self.height().checked_sub(1) {
            self.row = self.walk().map_or(index.min(last), |walk| walk.row_at(self.stage, index.min(last)));
        }
    }

    pub(crate) fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    /// Starts the lineage afresh, for another query, other ties or another flag to cancel by.
    pub(crate) fn retrace(&mut self) {
        self.lineage = Prepared { engine: self.engine(), ..self.query().clone() }.lineage();
    }

    /// The row that the cursor is on.
    pub(crate) fn subject(&self) -> Option<(Plan, usize)> {
        match self.scene.as_ref().ok().filter(|_| self.row < self.height())? {
            Scene::Window(..) => Some((self.step().plan.inputs[0].clone(), self.row)),
            Scene::Table(table) => table.subject(self.row),
        }
    }

    /// Its cells, in the order of their columns' choices.
    pub(crate) fn cells(&self) -> Vec<Option<(Plan, usize, usize)>> {
        match &self.scene {
            Ok(Scene::Window(walk, _)) => walk.cells(&self.step().plan, self.row),
            Ok(Scene::Table(table)) => table.cells(self.row),
            Err(_) => Vec::new(),
        }
    }

    /// The cursor keeps its row. Through a GROUP BY and back, it comes to the same one again.
    pub(crate) fn go_to_step(&mut self, at: usize) {
        let unmoved = self.followed.take().filter(|(_, place)| *place == [self.at, self.row]);
        self.go_with(at, unmoved.map(|(subject, _)| subject).or_else(|| self.subject()));
    }

    fn go_with(&mut self, at: usize, subject: Option<(Plan, usize)>) {
        if at != self.at && at < self.steps.len() {
            let is_other_query = self.steps[at].0 != self.steps[self.at].0;
            (self.at, self.scroll, self.twins) = (at, 0, Vec::new());
            if is_other_query {
                self.retrace();
            }
            self.scene = scene(&self.query().engine, &self.lineage, self.step(), self.ties);
        }
        let found = subject.as_ref().and_then(|(plan, row)| match self.scene.as_ref().ok()? {
            Scene::Window(..) => self.lineage.follow(plan, *row, &self.step().plan.inputs[0]),
            Scene::Table(table) => table.line_of(plan, *row),
        });
        let was_dropped = |(plan, _): &&(Plan, usize)| {
            found.is_none() && self.scene.is_ok() && self.step().plan.nodes().contains(plan)
        };
        self.lost = subject.as_ref().filter(was_dropped).and_then(|(plan, row)| self.lineage.number(plan, *row).ok());
        self.row = found.unwrap_or(0).min(self.height().saturating_sub(1));
        self.followed = subject.filter(|_| self.lost.is_none()).map(|subject| (subject, [self.at, self.row]));
    }

    /// Goes to the step that a line of a tree is about. False if it has none.
    pub(crate) fn go_to_answer(&mut self, answer: &Answer) -> bool {
        let first = self.steps.partition_point(|(query, _)| *query < self.steps[self.at].0);
        let Some((plan, row, call)) = &answer.target else { return false };
        let Some(at) = outline::step_of(self.steps[first..].iter().map(|(_, step)| step), plan, *call) else {
            return false;
        };
        self.stage = if call.is_some() { Stage::Frame } else { Stage::Input };
        self.go_with(first + at, Some(answer.origin.clone().unwrap_or((plan.clone(), *row))));
        true
    }

    /// Goes to a row of a step of the last query.
    pub(crate) fn go_to_place(&mut self, place: crate::course::grader::Place) {
        let at = self.steps.partition_point(|(query, _)| query + 1 < self.queries.len()) + place.step;
        let Some((_, step)) = self.steps.get(at) else { return };
        let plan = place.side.and_then(|side| step.plan.inputs.get(side)).unwrap_or(&step.plan).clone();
        self.go_with(at, None);
        if self.lineage.rows(&plan).is_ok_and(|rows| place.row < rows.height()) {
            self.go_with(at, Some((plan, place.row)));
        }
        self.lost = None;
    }

    /// The next or the previous window, in the same stage.
    pub(crate) fn go_to_window(&mut self, by: isize) {
        let (before, after): (Vec<usize>, Vec<usize>) =
            self.windows().filter(|at| *at != self.at).partition(|at| *at < self.at);
        let target = if by > 0 { after.first().or(before.first()) } else { before.last().or(after.last()) };
        self.go_to_step(target.copied().unwrap_or(self.at));
    }

    /// Whether Esc has a view to turn off.
    pub(crate) fn has_view_on(&self) -> bool {
        !self.twins.is_empty() || self.is_shuffled() || self.map || self.chart
    }

    /// False for an action that does not move through the steps.
    pub(crate) fn navigate(&mut self, action: Action, hidden_columns: usize) -> bool {
        match action {
            Action::Left => self.backwards(),
            Action::Up => self.go_to_index(self.index().saturating_sub(1)),
            Action::Down => self.go_to_index(self.index() + 1),
            Action::PageUp => self.go_to_partition(-1),
            Action::PageDown => self.go_to_partition(1),
            Action::Home => self.go_to_index(0),
            Action::End => self.go_to_index(usize::MAX),
            Action::Stage(stage) => {
                if self.walk().is_none() {
                    self.go_to_window(1);
                }
                self.stage = stage;
            }
            Action::Step(by) => self.go_to_step(self.at.saturating_add_signed(by)),
            Action::Window(by) => self.go_to_window(by),
            Action::Scroll(by) if by < 0 || hidden_columns > 0 => self.scroll = self.scroll.saturating_add_signed(by),
            Action::Scroll(_) => {}
            Action::Back if !self.twins.is_empty() => self.twins.clear(),
            Action::Back if self.is_shuffled() => self.order_ties(Ties::InputOrder),
            Action::Back => (self.map, self.chart) = (false, false),
            _ => return false,
        }
        true
    }

    /// False at the very end.
    pub(crate) fn forwards(&mut self) -> bool {
        match self.walk().map(|_| self.stage) {
            Some(Stage::Frame) if self.index() + 1 < self.height() => self.go_to_index(self.index() + 1),
            Some(stage) if stage < Stage::Result => {
                self.stage = Stage::ALL[stage as usize + 1];
                if self.stage == Stage::Frame {
                    self.go_to_index(0);
                }
            }
            _ if self.at + 1 == self.steps.len() => return false,
            _ => {
                self.stage = Stage::Input;
                self.go_to_step(self.at + 1);
            }
        }
        true
    }

    pub(crate) fn backwards(&mut self) {
        match self.walk().map(|_| self.stage) {
            Some(Stage::Frame) if self.index() > 0 => self.go_to_index(self.index() - 1),
            Some(stage) if stage > Stage::Input => {
                self.stage = Stage::ALL[stage as usize - 1];
                if self.stage == Stage::Frame {
                    self.go_to_index(usize::MAX);
                }
            }
            _ if self.at == 0 => {}
            _ => {
                self.stage = Stage::Result;
                self.go_to_step(self.at - 1);
            }
        }
    }

    /// The first row of the next or the previous partition. Without partitions, ten rows on.
    pub(crate) fn go_to_partition(&mut self, by: isize) {
        match self.walk().filter(|walk| walk.layout.partition_count() > 1) {
            Some(walk) => {
                let number = walk.layout.place(walk.position(self.row)).partition_number.saturating_add_signed(by);
                let start = walk.layout.partition(number.min(walk.layout.partition_count() - 1)).start;
                self.row = walk.row_at(self.stage.max(Stage::Partition), start);
            }
            None => self.go_to_index(self.index().saturating_add_signed(10 * by)),
        }
    }

    /// Goes to the row with this number, to the `largest` partition, or else to the one with this key. `=7` is always a key.
    pub(crate) fn search(&mut self, wanted: &str) -> Result<()> {
        let numbered = |number: usize| match self.scene.as_ref().ok()? {
            Scene::Window(walk, _) => [number.wrapping_sub(1)]
                .into_iter()
                .chain(0..walk.height())
                .find(|row| *row < walk.height() && walk.row_number(*row) == number),
            Scene::Table(table) => table.line_numbered(number),
        };
        if let Some(row) = wanted.trim_start_matches('#').parse().ok().and_then(numbered) {
            self.row = row;
            return Ok(());
        }
        let key = wanted.rsplit('=').next().unwrap_or(wanted).trim();
        let found = self.walk().and_then(|walk| {
            let number = if wanted.eq_ignore_ascii_case("largest") {
                walk.largest_partition()
            } else {
                walk.find_partition(key)
            };
            number.map(|number| walk.first_row(number))
        });
        self.row = found
            .ok_or_else(|| Diagnostic::new(format!("No row has that number, and no partition has the key {key}.")))?;
        Ok(())
    }

    /// Shuffles the ties anew, if it can in a way that changes a result. Gives how many results now differ.
    pub(crate) fn shuffle(&mut self) -> Result<usize> {
        let (walk, _) = self.window()?;
        if !walk.layout.has_ties() {
            return Err(Diagnostic::new(
                "No rows tie here, so the engine has no choice of order. Press i to edit a cell and make a tie.",
            ));
        }
        let shown = walk.by_row();
        let first_seed = if let Ties::Shuffled(seed) = self.ties { seed + 1 } else { 1 };
        self.twins.clear();
        // Chance may leave a lone pair as it was, but reversing moves every tie.
        for ties in (first_seed..first_seed + SHUFFLE_TRIES).map(Ties::Shuffled).chain([Ties::Reversed]) {
            self.order_ties(ties);
            if !self.changed().is_empty() && self.walk().is_some_and(|walk| walk.by_row().values().ne(shown.values())) {
                break;
            }
        }
        let changed = self.changed();
        self.row = changed.first().copied().filter(|_| !changed.contains(&self.row)).unwrap_or(self.row);
        Ok(changed.len())
    }

    /// The rows whose results the shuffle has changed.
    fn changed(&self) -> Vec<usize> {
        let Ok(Scene::Window(walk, Some(before))) = &self.scene else { return Vec::new() };
        walk.by_row().values().zip(before.by_row().values()).positions(|(now, before)| now != before).collect()
    }

    pub(crate) fn order_ties(&mut self, ties: Ties) {
        self.ties = ties;
        self.retrace();
        self.scene = scene(&self.query().engine, &self.lineage, self.step(), ties);
        self.row = self.row.min(self.height().saturating_sub(1));
    }
}

fn with_ties(engine: &Engine, ties: Ties) -> Engine {
    let mut engine = engine.clone();
    engine.ties = ties;
    engine
}

fn scene(engine: &Engine, lineage: &Lineage, step: &Step, ties: Ties) -> Result<Scene> {
    let Some(call) = step.window() else { return StepTable::new(lineage, step).map(Scene::Table) };
    let walk = |ties| Walk::new(&with_ties(engine, ties), &step.plan.inputs[0], call);
    let (shuffled, before) = (
        Box::new(walk(ties)?.carrying(lineage, &step.plan).for_stepping()),
        (ties != Ties::InputOrder).then(|| walk(Ties::InputOrder)).transpose()?,
    );
    // An earlier window's shuffle can change which rows get here, and then there is no row to set beside each.
    let before = before.filter(|before| before.height() == shuffled.height()).map(Box::new);
    Ok(Scene::Window(shuffled, before))
}
