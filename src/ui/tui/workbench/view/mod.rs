//! Lays out the workbench.

mod bars;
mod pages;
mod problem;
mod scene;
mod slide;
mod text;

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::{Mode, Page, Workbench};
use crate::ui::tui::shell::Context;
use crate::ui::tui::widgets::{Canvas, SIDE_BY_SIDE, cut_bottom, cut_top, shown};

pub(super) use bars::{facts, hinted};

/// Beside the text in its pane: borders, padding, the lines' numbers and the cursor.
const TEXT_MARGINS: usize = 8;
const NARROWEST_TEXT: usize = 32;

pub(super) fn draw(workbench: &Workbench, context: &Context, canvas: &mut Canvas, mut area: Rect) {
    if matches!(workbench.mode, Mode::Stepping | Mode::Reading(Page::Cost(_), _) | Mode::Why(_)) {
        let caption = workbench.caption.iter().flat_map(|part| shown::lines(part, area.width));
        let caption = caption.take(usize::from(area.height) / 4).collect();
        canvas.put_all(&mut area, caption);
    }
    match &workbench.mode {
        Mode::Reading(page, reader) => pages::page(workbench, page, reader, context, canvas, area),
        Mode::Choosing(chosen) => pages::tables(workbench, *chosen, canvas, area),
        Mode::Why(page) => page.draw(canvas, area),
        Mode::Windows(menu) => pages::windows(workbench, menu, canvas, area),
        _ => main_screen(workbench, context, canvas, area),
    }
}

fn main_screen(workbench: &Workbench, context: &Context, canvas: &mut Canvas, mut area: Rect) {
    let (editing, is_paned) =
        (matches!(workbench.mode, Mode::Editing), area.width >= SIDE_BY_SIDE && area.height >= 16);
    bars::question(workbench, canvas, &mut area);
    let mut last = if editing { Vec::new() } else { problem::verdict(workbench, area.width) };
    // On a low screen the row's own sentences come before a pitfall, which the hints still point to.
    if !is_paned && area.height >= 20 && context.notice.is_empty() {
        last.extend(bars::pitfall(workbench, area.width));
    }
    canvas.put_all(&mut cut_bottom(&mut area, last.len()), last);
    let stepper = workbench.run.stepper.as_ref();
    if is_paned {
        if let Some(stepper) = stepper.filter(|stepper| stepper.steps.len() > 1) {
            bars::strip(stepper, canvas, &mut cut_bottom(&mut area, 1));
        }
        let widest = workbench.editor.text().lines().map(|line| line.width()).max().unwrap_or(0) + TEXT_MARGINS;
        let editing = editing || stepper.is_none();
        let most = if editing { area.width / 2 } else { area.width * 3 / 8 };
        let side = Rect {
            width: widest.clamp(if editing { most.into() } else { NARROWEST_TEXT }, most.into()) as u16,
            ..area
        };
        (area.x, area.width) = (side.right(), area.width - side.width);
        let mut side = canvas.pane(side, &workbench.file.as_ref().map_or("query".to_owned(), |file| file.name()));
        let room = usize::from(side.height).saturating_sub(3);
        text::panel(workbench, canvas, &mut side, room.max(2));
        if side.height >= 5
            && let lines @ [_, ..] = &pages::beside(workbench, side.width)[..]
        {
            cut_top(&mut side, 1);
            canvas.rule(&mut side, "about");
            canvas.put_all(&mut side, lines.to_vec());
        }
    } else {
        let height = usize::from(area.height);
        let room = if editing {
            height.saturating_sub(2)
        } else {
            height.saturating_sub(stepper.map_or(6, scene::height)).max(height / 6)
        };
        text::panel(workbench, canvas, &mut area, room.max(2));
    }
    if workbench.session.posed.is_some() && (editing || stepper.is_none()) {
        let mut area = if is_paned { canvas.pane(area, "problem") } else { area };
        let lines = problem::lines(workbench, area.width);
        return canvas.put_all(&mut area, lines);
    }
    scene::Scenery { workbench, canvas, area, look: context.look, is_paned, caption: None }.draw();
}

impl Workbench {
    /// For a room. Without a `caption`, the stepper explains.
    pub(crate) fn draw_slide(
        &self,
        caption: &[crate::course::Shown],
        context: &Context,
        canvas: &mut Canvas,
        area: Rect,
    ) {
        let mut area = slide::stage(area);
        if self.is_stepping() && self.run.stepper.is_some() {
            return scene::Scenery {
                workbench: self,
                canvas,
                area,
                look: context.look,
                is_paned: false,
                caption: Some(caption),
            }
            .draw();
        }
        let caption = caption.iter().flat_map(|part| shown::lines(part, area.width)).collect();
        canvas.put_all(&mut area, caption);
        draw(self, context, canvas, area);
    }
}
