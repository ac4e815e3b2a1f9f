//! The picture of the current step, and the sentences about it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::bars;
use crate::explain::walk::chart::{Chart, ChartKind};
use crate::explain::walk::{Cell, Explanation, Picture, Placement, Stage, Tone, Walk, label};
use crate::ui::tui::widgets::{Canvas, Grid, Look, chart, cut_top, mistake_lines, theme, wrapped};
use crate::ui::tui::workbench::cells::CellEditor;
use crate::ui::tui::workbench::stepper::{Scene, Stepper};
use crate::ui::tui::workbench::{Mode, Question, Workbench};

/// The table keeps at least so many lines, however much there is to say.
const LEAST_GRID: usize = 5;
/// A table that scrolls leaves so many lines for the sentences even if they are fewer, so that it holds still.
const STEADY_SENTENCES: usize = 4;
/// From this width the frame map is always there.
const ROOM_FOR_MAP: u16 = 100;
/// A pane's border, and the space inside it.
const PANE_MARGINS: u16 = 4;

/// Where a scene is drawn, and how.
pub(super) struct Scenery<'a, 'b> {
    pub workbench: &'a Workbench,
    pub canvas: &'a mut Canvas<'b>,
    pub area: Rect,
    pub look: Look,
    pub is_paned: bool,
    /// On a slide, and only there.
    pub caption: Option<&'a [crate::course::Shown]>,
}

/// All that a scene has, from the top.
pub(super) struct Parts<'a> {
    pub grid: Grid<'a>,
    /// The lines that the grid would like.
    lines: usize,
    /// With whether the user has asked for it. Otherwise it only fills room that is left over.
    pub chart: Option<(Chart, bool)>,
    pub number_line: Vec<Line<'static>>,
    pub explanation: Explanation,
}

/// About how many lines the picture and its sentences take.
pub(super) fn height(stepper: &Stepper) -> usize {
    let own = stepper
        .walk()
        .map_or(2, |walk| walk.layout.partition_count() + 4 + 3 * usize::from(walk.call.spec.frame.has_range_offset()));
    stepper.height().saturating_add(own + STEADY_SENTENCES + 4 + 8 * usize::from(stepper.chart))
}

impl Scenery<'_, '_> {
    pub(super) fn draw(mut self) {
        let workbench = self.workbench;
        let Some(stepper) = &workbench.run.stepper else { return };
        if let Mode::Cells(cells) | Mode::Answering(Question::Cell(cells), _) = &workbench.mode {
            return self.edited_table(stepper, cells);
        }
        if !self.is_paned && self.caption.is_none() {
            bars::strip(stepper, self.canvas, &mut self.area);
        }
        match &stepper.scene {
            Err(error) => {
                cut_top(&mut self.area, 1);
                let lines = mistake_lines(error, self.area.width);
                self.canvas.put_all(&mut self.area, lines);
            }
            Ok(Scene::Table(table)) => {
                let grid = Grid {
                    height: stepper.height(),
                    cursor: stepper.row,
                    scroll: stepper.scroll,
                    sheet: &|rows| table.sheet(rows, stepper.row),
                };
                self.compose(
                    stepper,
                    Parts {
                        lines: grid.height + 1,
                        grid,
                        chart: None,
                        number_line: Vec::new(),
                        explanation: table.explain(stepper.row),
                    },
                );
            }
            Ok(Scene::Window(walk, unshuffled)) => self.window(stepper, walk, unshuffled.as_deref()),
        }
    }

    fn width(&self) -> u16 {
        self.area.width - if self.is_paned { PANE_MARGINS } else { 0 }
    }

    fn window(self, stepper: &Stepper, walk: &Walk, unshuffled: Option<&Walk>) {
        let (twin, width) = (stepper.twins.first().filter(|_| stepper.stage == Stage::Frame), self.width());
        let mapped = stepper.map || twin.is_some() || width >= ROOM_FOR_MAP;
        let picture = Picture {
            row: Some(stepper.row),
            revealed: matches!(self.workbench.mode, Mode::Editing) || stepper.map || stepper.chart,
            map: if mapped { usize::from(width) / if twin.is_some() { 8 } else { 4 } } else { 0 },
            twin,
            unshuffled,
            ..Picture::new(walk, stepper.stage)
        };
        let is_on_a_row = stepper.stage == Stage::Frame && twin.is_none() && walk.height() > 0;
        let parts = Parts {
            grid: Grid {
                height: walk.height(),
                cursor: stepper.index(),
                scroll: stepper.scroll,
                sheet: &|rows| picture.sheet(rows),
            },
            lines: walk.height() + walk.layout.partition_count() + 2,
            chart: (is_on_a_row && (stepper.chart || self.is_paned || self.caption.is_some()))
                .then(|| walk.chart(stepper.row))
                .flatten()
                .filter(|chart| stepper.chart || walk.call.uses_frame() || matches!(chart.kind, ChartKind::Runs(_)))
                .map(|chart| (chart, stepper.chart)),
            number_line: if is_on_a_row && !stepper.chart { number_line(walk, stepper.row, width) } else { Vec::new() },
            explanation: twin
                .map_or_else(|| walk.explain(stepper.stage, stepper.row), |twin| twin.explain(walk, stepper.row)),
        };
        self.compose(stepper, parts);
    }

    fn compose(self, stepper: &Stepper, parts: Parts) {
        if let Some(caption) = self.caption {
            return self.slide(caption, parts);
        }
        let mut words = sentences(&parts.explanation, self.width());
        let Self { workbench, canvas, mut area, look, is_paned, .. } = self;
        if is_paned {
            words.extend(bars::pitfall(workbench, area.width - PANE_MARGINS));
        }
        let (borders, bar) = (4 * usize::from(is_paned), usize::from(stepper.walk().is_some()));
        let free = usize::from(area.height)
            .saturating_sub(borders + bar + parts.number_line.len() + words.len().max(STEADY_SENTENCES));
        let chart = parts.chart.and_then(|(chart, is_asked)| {
            let ([least, most], spare) = (chart::heights(&chart), free.saturating_sub(parts.lines + 3));
            let wanted = if is_asked { spare.max(free / 2) } else { spare }.clamp(least, most);
            let room = free.saturating_sub(LEAST_GRID + 1).max(least).min(free);
            (is_asked || spare >= least.max(most / 2)).then(|| (chart, wanted.min(room)))
        });
        let free = free - chart.as_ref().map_or(0, |(_, lines)| *lines);
        // Blank lines go between the parts only where there is room.
        let gap = usize::from(free > 18 || free > parts.lines + 1);
        let lines = free.saturating_sub(2 * gap).max(if chart.is_some() { 0 } else { LEAST_GRID });
        let mut picture = area;
        if is_paned {
            let own = 2
                + bar
                + gap
                + lines.min(parts.lines)
                + parts.number_line.len()
                + chart.as_ref().map_or(0, |(_, lines)| lines + gap);
            let step = stepper.step();
            picture =
                canvas.pane(cut_top(&mut area, own), &itertools::join(step.part_of.iter().chain([&step.title]), " ▸ "));
        }
        bars::stages(stepper, canvas, &mut picture);
        cut_top(&mut picture, gap);
        let moving = workbench.motion.as_ref().zip(stepper.walk());
        let place = |index: usize, y: u16| {
            moving.map_or(y, |(motion, walk)| motion.place(walk.row_at(stepper.stage, index), y))
        };
        if lines >= 3 {
            parts.grid.draw(canvas, &mut picture, lines, moving.map(|_| &place as _));
        }
        canvas.put_all(&mut picture, parts.number_line);
        if let Some((chart, lines)) = chart {
            cut_top(&mut picture, gap);
            chart::draw(&chart, canvas, cut_top(&mut picture, lines), look.ascii);
        }
        let mut below = if is_paned { canvas.pane(area, "why") } else { picture };
        if !is_paned && usize::from(below.height) > words.len() {
            canvas.rule(&mut below, "why");
        }
        canvas.put_all(&mut below, words);
    }

    /// The table under the cell cursor, with the window's result beside it where each row has one.
    fn edited_table(self, stepper: &Stepper, cells: &CellEditor) {
        let Ok(table) = cells.table(&self.workbench.session.engine) else { return };
        let height = table.height();
        let walk = stepper
            .walk()
            .filter(|walk| cells.row_for_row && walk.height() == height && self.workbench.run.mistake.is_none());
        let sheet = |rows| {
            let mut sheet = cells.sheet(&table, rows);
            if let Some(walk) = walk {
                let title = Cell::new(crate::diagnostic::printable(&walk.call.output.name), Tone::Result);
                sheet.add_values(title, Placement::Pinned, &walk.values, |row| {
                    Cell::new(walk.value(walk.position(row)), Tone::Result)
                });
            }
            sheet
        };
        let explanation = Explanation::words(
            "Give two rows the same order key to make a tie, or change one to break it. Edits touch no file.",
        );
        let grid = Grid { height, cursor: cells.row, scroll: 0, sheet: &sheet };
        self.compose(stepper, Parts { grid, lines: height + 1, chart: None, number_line: Vec::new(), explanation });
    }
}

fn number_line(walk: &Walk, row: usize, width: u16) -> Vec<Line<'static>> {
    let name = walk
        .call
        .spec
        .order
        .first()
        .map(|key| label(&key.expr))
        .filter(|name| name.width() <= 14)
        .unwrap_or_else(|| "key".to_owned());
    let indent = name.width() + 2;
    let lines = walk.number_line(&walk.layout.place(walk.position(row)), (usize::from(width) - indent).min(100));
    let line = |(at, cell): (usize, Cell)| {
        let lead = crate::value::show::pad(if at == 0 { &name } else { "" }, indent, false);
        Line::from(vec![Span::styled(lead, theme::STRONG), Span::styled(cell.text, theme::style(cell.tone))])
    };
    lines.into_iter().flatten().enumerate().map(line).collect()
}

pub(super) fn sentences(explanation: &Explanation, width: u16) -> Vec<Line<'static>> {
    let parts = [
        (&explanation.words, Style::new()),
        (&explanation.arithmetic, theme::STRONG),
        (&explanation.caution, theme::WARNING),
    ];
    parts.into_iter().flat_map(|(text, style)| wrapped(text, width.min(110), style)).collect()
}
