//! Lays out the workbench.

mod bars;
mod pages;
mod problem;
mod scene;
mod text;

pub(super) use bars::{facts, hinted};
use ratatui::layout::Rect;

use super::{Mode, Page, Workbench};
use crate::ui::tui::shell::Context;
use crate::ui::tui::widgets::{Canvas, SIDE_BY_SIDE, cut_left, cut_top, shown};

pub(super) fn draw(workbench: &Workbench, context: &Context, canvas: &mut Canvas, mut area: Rect) {
    if matches!(workbench.mode, Mode::Stepping | Mode::Reading(Page::Cost(_), _)) {
        let caption = workbench.caption.iter().flat_map(|part| shown::lines(part, area.width));
        let caption = caption.take(usize::from(area.height) / 4).collect();
        canvas.put_all(&mut area, caption);
    }
    match &workbench.mode {
        Mode::Reading(page, reader) => pages::page(workbench, page, reader, context, canvas, area),
        Mode::Choosing(chosen) => pages::tables(workbench, *chosen, canvas, area),
        Mode::Windows(menu) => pages::windows(workbench, menu, canvas, area),
        _ => main_screen(workbench, context, canvas, area),
    }
}

fn main_screen(workbench: &Workbench, context: &Context, canvas: &mut Canvas, mut area: Rect) {
    let editing = matches!(workbench.mode, Mode::Editing);
    let beside = area.width >= SIDE_BY_SIDE;
    bars::question(workbench, canvas, &mut area);
    if !editing {
        let verdict = problem::verdict(workbench, area.width);
        canvas.put_all(&mut crate::ui::tui::widgets::cut_bottom(&mut area, verdict.len()), verdict);
    }
    // On a low screen the row's own sentences come before a pitfall, which the hints still point to.
    if !beside && area.height >= 20 && context.notice.is_empty() {
        bars::pitfall(workbench, canvas, &mut area);
    }
    if beside {
        cut_top(&mut area, 1);
        let width = area.width * 2 / 5 - 3;
        let mut side = cut_left(canvas, &mut area, width);
        let room = usize::from(side.height) * 2 / 3;
        text::panel(workbench, canvas, &mut side, room);
        cut_top(&mut side, 1);
        let lines = pages::beside(workbench, side.width);
        canvas.put_all(&mut side, lines);
    } else {
        let room = if editing { usize::from(area.height).saturating_sub(2) } else { usize::from(area.height) / 6 };
        text::panel(workbench, canvas, &mut area, room.max(2));
    }
    match problem::lines(workbench, area.width) {
        lines if !lines.is_empty() && (editing || workbench.run.stepper.is_none()) => canvas.put_all(&mut area, lines),
        _ => scene::draw(workbench, canvas, area),
    }
}
