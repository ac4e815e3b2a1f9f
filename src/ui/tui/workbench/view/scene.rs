//! The picture of the current step, and the sentences under it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::bars;
use crate::explain::walk::{Cell, Explanation, Picture, Placement, Stage, StepTable, Tone, Walk, label};
use crate::ui::tui::widgets::{Canvas, Grid, cut_top, mistake_lines, theme, wrapped};
use crate::ui::tui::workbench::cells::CellEditor;
use crate::ui::tui::workbench::stepper::{Scene, Stepper};
use crate::ui::tui::workbench::{Mode, Question, Workbench};

/// The table keeps at least so many lines, however much there is to say.
const LEAST_GRID: usize = 5;
/// A table that scrolls leaves so many lines for the sentences even if they are fewer, so that it holds still.
const STEADY_SENTENCES: usize = 4;
/// From this width the frame map is always there.
const ROOM_FOR_MAP: u16 = 108;

pub(super) fn draw(workbench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
    let Some(stepper) = &workbench.run.stepper else { return };
    if let Mode::Cells(cells) | Mode::Answering(Question::Cell(cells), _) = &workbench.mode {
        return edited_table(workbench, stepper, cells, canvas, area);
    }
    if area.height > 16 && area.y > 2 {
        cut_top(&mut area, 1);
    }
    bars::strip(stepper, canvas, &mut area);
    bars::stages(stepper, canvas, &mut area);
    match &stepper.scene {
        Err(error) => {
            cut_top(&mut area, 1);
            let lines = mistake_lines(error, area.width);
            canvas.put_all(&mut area, lines);
        }
        Ok(Scene::Table(table)) => {
            let grid = Grid {
                height: stepper.height(),
                cursor: stepper.row,
                scroll: stepper.scroll,
                sheet: &|rows| table.sheet(rows, (stepper.row, None)),
            };
            compose(canvas, area, &grid, sentences(&table.explain(stepper.row), area.width));
        }
        Ok(Scene::Window(walk, unshuffled)) => window(workbench, stepper, walk, unshuffled.as_deref(), canvas, area),
    }
}

fn window(
    workbench: &Workbench,
    stepper: &Stepper,
    walk: &Walk,
    unshuffled: Option<&Walk>,
    canvas: &mut Canvas,
    area: Rect,
) {
    let twin = stepper.twins.first().filter(|_| stepper.stage == Stage::Frame);
    let mapped = stepper.map || twin.is_some() || area.width >= ROOM_FOR_MAP;
    let picture = Picture {
        row: Some(stepper.row),
        revealed: matches!(workbench.mode, Mode::Editing) || stepper.map,
        map: if mapped { usize::from(area.width) / if twin.is_some() { 8 } else { 4 } } else { 0 },
        twin,
        unshuffled,
        ..Picture::new(walk, stepper.stage)
    };
    let mut below = Vec::new();
    if stepper.stage == Stage::Frame && twin.is_none() && walk.height() > 0 {
        below.extend(number_line(walk, stepper.row, area.width));
    }
    let explanation =
        twin.map_or_else(|| walk.explain(stepper.stage, stepper.row), |twin| twin.explain(walk, stepper.row));
    below.extend(sentences(&explanation, area.width));
    compose(
        canvas,
        area,
        &Grid {
            height: walk.height(),
            cursor: stepper.index(),
            scroll: stepper.scroll,
            sheet: &|rows| picture.sheet(rows),
        },
        below,
    );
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

fn sentences(explanation: &Explanation, width: u16) -> Vec<Line<'static>> {
    let parts = [
        (&explanation.words, Style::new()),
        (&explanation.arithmetic, theme::STRONG),
        (&explanation.caution, theme::WARNING),
    ];
    parts.into_iter().flat_map(|(text, style)| wrapped(text, width.min(110), style)).collect()
}

/// The grid, and `below` straight under it. Blank lines go between the parts only where there is room.
fn compose(canvas: &mut Canvas, mut area: Rect, grid: &Grid, below: Vec<Line>) {
    let room = |area: Rect| usize::from(area.height).saturating_sub(below.len().max(STEADY_SENTENCES));
    let spacious = |area: Rect| room(area) > 18 || room(area) > grid.height + 4;
    if spacious(area) {
        cut_top(&mut area, 1);
    }
    let lines = room(area).saturating_sub(usize::from(room(area) > 14)).max(LEAST_GRID);
    grid.draw(canvas, &mut area, lines);
    if usize::from(area.height) > below.len() {
        cut_top(&mut area, 1);
    }
    canvas.put_all(&mut area, below);
}

/// The table under the cell cursor, with the window's result beside it where each row has one.
fn edited_table(workbench: &Workbench, stepper: &Stepper, cells: &CellEditor, canvas: &mut Canvas, area: Rect) {
    let Ok(table) = cells.table(&workbench.session.engine).map(StepTable::plain) else { return };
    let height = table.table.height();
    let walk =
        stepper.walk().filter(|walk| cells.row_for_row && walk.height() == height && workbench.run.mistake.is_none());
    let sheet = |rows| {
        let mut sheet = table.sheet(rows, (cells.row, Some(cells.column)));
        if let Some(walk) = walk {
            let title = Cell::new(crate::diagnostic::printable(&walk.call.output.name), Tone::Result);
            sheet.add_values(title, Placement::Pinned, &walk.values, |row| {
                Cell::new(walk.value(walk.position(row)), Tone::Result)
            });
        }
        sheet
    };
    let words = Explanation::words(
        "Give two rows the same order key to make a tie, or change one to break it. Edits last until you quit, and touch no file.",
    );
    compose(canvas, area, &Grid { height, cursor: cells.row, scroll: 0, sheet: &sheet }, sentences(&words, area.width));
}
