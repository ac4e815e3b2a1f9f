//! The user's own text, with the clause that acts lit and a mistake underlined.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::diagnostic;
use crate::ui::tui::widgets::code::completions;
use crate::ui::tui::widgets::{Canvas, Code, cut_top, mistake_lines, theme};
use crate::ui::tui::workbench::{Mode, Workbench};

/// Draws at most `room` lines of the text, and under them what is implied, a mistake, or completions.
pub(super) fn panel(workbench: &Workbench, canvas: &mut Canvas, area: &mut Rect, room: usize) {
    code(workbench, canvas, area, room);
    under_the_text(workbench, canvas, area, matches!(workbench.mode, Mode::Editing));
}

pub(super) fn height(workbench: &Workbench, width: u16) -> usize {
    Code::new(&workbench.source()).numbered().rows(width).len()
}

pub(super) fn code(workbench: &Workbench, canvas: &mut Canvas, area: &mut Rect, room: usize) {
    let editing = matches!(workbench.mode, Mode::Editing);
    let own = workbench.source();
    let stepper = workbench.run.stepper.as_ref().filter(|_| !editing && workbench.run.mistake.is_none());
    let lit = stepper.map(|stepper| stepper.step().acting(stepper.stage)).unwrap_or_default();
    let step = workbench.run.stepper.as_ref().map(|stepper| &stepper.step().span).filter(|span| span.is_known());
    let focus = lit.first().or(step).filter(|_| !editing && workbench.run.mistake.is_none());
    // In the REPL a step may have been typed in an earlier entry, which is then the text to show.
    let source = focus.filter(|span| span.whole_text() != own.text()).unwrap_or(&own);
    let mut code = Code::new(source).numbered();
    if editing {
        code.mark_cursor(&workbench.editor, own.language);
    }
    let here = |span: &&diagnostic::Span| span.is_known() && span.whole_text() == source.whole_text();
    lit.iter().for_each(|span| code.mark(span, theme::LIT));
    let wrong = workbench.run.mistake.as_ref().map(|mistake| &mistake.span).filter(here);
    if let Some(span) = wrong {
        code.mark(span, theme::MISTAKE);
    }

    let cursor = editing.then(|| workbench.editor.cursor());
    let anchor = cursor.or(wrong.or(focus).map(|span| span.range().start)).unwrap_or(usize::MAX);
    // A mistake's lines come before the last of a long text.
    let room = if editing && workbench.run.mistake.is_some() {
        room.min(usize::from(area.height).saturating_sub(5)).max(2)
    } else {
        room
    };
    code.draw(canvas, area, room, anchor, editing);
}

fn under_the_text(workbench: &Workbench, canvas: &mut Canvas, area: &mut Rect, editing: bool) {
    if editing {
        canvas.put(area, completions(&workbench.editor, &workbench.session));
    }
    if let Some(mistake) = workbench
        .run
        .mistake
        .as_ref()
        .filter(|_| workbench.session.posed.is_none() || !workbench.editor.text().trim().is_empty())
    {
        let lines = mistake_lines(mistake, area.width);
        let most = if area.width < 70 { 12 } else { 5 };
        canvas.put_all(&mut cut_top(area, lines.len().min(most)), lines);
    } else {
        canvas.put_all(area, implied(workbench, area.width));
    }
}

/// What the user did not write.
pub(super) fn implied(workbench: &Workbench, width: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    if let Some((stepper, walk)) = workbench.run.stepper.as_ref().and_then(|stepper| Some((stepper, stepper.walk()?))) {
        let mut line = Line::default();
        for (stage, part) in walk.implied() {
            let style = if stage == stepper.stage && part.starts_with("implied") { theme::LIT } else { theme::FAINT };
            for piece in textwrap::wrap(&format!("‹{part}›"), usize::from(width)) {
                if line.width() > 0 && line.width() + piece.width() > width.into() {
                    lines.push(std::mem::take(&mut line));
                }
                line.extend([Span::styled(piece.into_owned(), style), Span::raw(" ")]);
            }
        }
        lines.extend((line.width() > 0).then_some(line));
    }
    lines
}
