//! The user's own text: highlighted, with the clause that acts lit and a mistake underlined.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Canvas, Target, cut_bottom, cut_top, mistake_lines};
use crate::assist::highlight::classes;
use crate::diagnostic::{self, printable};
use crate::session::{Session, lookalikes};
use crate::tui::editor::Editor;
use crate::tui::theme;
use crate::tui::workbench::{Mode, Workbench};
use crate::walk::Stage;
use crate::walk::sheet::shortened;

/// A text with styles laid over parts of it.
pub(crate) struct Code<'a> {
    text: &'a str,
    classes: Vec<(Range<usize>, Style)>,
    marks: Vec<(Range<usize>, Style)>,
}

impl<'a> Code<'a> {
    pub(crate) fn new(source: &'a diagnostic::Span) -> Self {
        let text = source.whole_text();
        let styled = classes(text, source.language)
            .into_iter()
            .map(|(range, class)| (range, Style::new().fg(Color::Indexed(class.colour()))));
        Self { text, classes: styled.collect(), marks: Vec::new() }
    }

    /// Without highlighting.
    pub(crate) fn plain(text: &'a str) -> Self {
        Self { text, classes: Vec::new(), marks: Vec::new() }
    }

    /// The bytes of each line on the screen. Long lines break after a space or before a `.`, where they can.
    pub(crate) fn rows(&self, width: u16) -> Vec<Range<usize>> {
        let (mut rows, mut start, mut used, mut break_at) = (Vec::new(), 0, 0, None);
        for (at, c) in self.text.char_indices() {
            if c == '\n' {
                rows.push(start..at);
                (start, used, break_at) = (at + 1, 0, None);
                continue;
            }
            break_at = if c == '.' && self.text[..at].ends_with(')') { Some(at) } else { break_at };
            // The last cell stays free for the cursor.
            if used + glyph(c).width() >= usize::from(width) && at > start {
                let end = break_at.take().filter(|end| *end > start).unwrap_or(at);
                rows.push(start..end);
                (start, used) = (end, self.text[end..at].chars().map(|c| glyph(c).width()).sum());
            }
            used += glyph(c).width();
            break_at = if c == ' ' { Some(at + 1) } else { break_at };
        }
        rows.push(start..self.text.len());
        rows
    }

    /// Lays `style` over `span`, if that is a part of this text.
    pub(crate) fn mark(&mut self, span: &diagnostic::Span, style: Style) {
        self.marks.extend((span.is_known() && span.whole_text() == self.text).then(|| (span.range(), style)));
    }

    /// Draws at most `room` lines around the byte `anchor`, and puts the text cursor there if the user is `typing`.
    pub(crate) fn draw(&self, canvas: &mut Canvas, area: &mut Rect, room: usize, anchor: usize, typing: bool) {
        let rows = self.rows(area.width);
        let anchor_row = rows.iter().rposition(|row| row.start <= anchor).unwrap_or(0);
        let above = if typing { room / 2 } else { room.saturating_sub(1) / 3 };
        let top = anchor_row.saturating_sub(above).min(rows.len().saturating_sub(room));
        for (number, row) in rows.iter().enumerate().skip(top).take(room) {
            if typing && number == anchor_row && area.height > 0 {
                let column: usize = self.pieces(row.start..anchor.min(row.end)).map(|(_, piece)| piece.width()).sum();
                canvas.cursor = Some(Position::new(area.x + column as u16, area.y));
            }
            let pieces = self.pieces(row.clone()).map(|(at, piece)| (piece, Some(Target::Text(at))));
            let line = canvas.put_targets(area, pieces.collect());
            canvas.drawn.targets.push((line, Target::Text(row.end)));
            let more = [(number == top && top > 0, "↑"), (number + 1 == top + room && number + 1 < rows.len(), "↓")];
            for (_, arrow) in more.into_iter().filter(|(more, _)| *more) {
                canvas.put(&mut Rect { x: line.right() - 1, width: 1, ..line }, Line::styled(arrow, theme::FAINT));
            }
        }
    }

    /// Each character of a row, with its place in the text.
    pub(crate) fn pieces(&self, row: Range<usize>) -> impl Iterator<Item = (usize, Span<'static>)> {
        self.text[row.clone()].char_indices().map(move |(offset, c)| {
            let at = row.start + offset;
            let class = self.classes.get(self.classes.partition_point(|(range, _)| range.end <= at));
            let styles = class.into_iter().chain(&self.marks).filter(|(range, _)| range.contains(&at));
            (at, Span::styled(glyph(c), styles.fold(Style::new(), |all, (_, style)| all.patch(*style))))
        })
    }
}

fn glyph(c: char) -> String {
    match c {
        '\t' => "    ".to_owned(),
        _ if lookalikes::is_invisible(c) => c.escape_unicode().to_string(),
        _ => printable(c.encode_utf8(&mut [0; 4])),
    }
}

/// The parts of the text that act in the current step. The first is the one to keep in sight.
fn acting(workbench: &Workbench) -> Vec<diagnostic::Span> {
    let Some(stepper) = &workbench.stepper else { return Vec::new() };
    let spans = match (stepper.step().window(), stepper.stage) {
        (Some(call), Stage::Partition) => vec![&call.spec.clauses.partition],
        (Some(call), Stage::Order) => vec![&call.spec.clauses.order],
        (Some(call), Stage::Frame) => vec![&call.spec.clauses.frame, &call.function_span],
        (Some(_), Stage::Input) => Vec::new(),
        _ => vec![&stepper.step().span],
    };
    spans.into_iter().filter(|span| span.is_known()).cloned().collect()
}

/// Draws at most `room` lines of the text, and under them what is implied, a mistake, or completions.
pub(crate) fn panel(workbench: &Workbench, canvas: &mut Canvas, area: &mut Rect, room: usize) {
    let editing = matches!(workbench.mode, Mode::Editing);
    let own = workbench.source();
    let lit = if editing || workbench.mistake.is_some() { Vec::new() } else { acting(workbench) };
    let step = workbench.stepper.as_ref().map(|stepper| &stepper.step().span).filter(|span| span.is_known());
    let focus = lit.first().or(step).filter(|_| !editing && workbench.mistake.is_none());
    // In the REPL a step may have been typed in an earlier entry, which is then the text to show.
    let source = focus.filter(|span| span.whole_text() != own.text()).unwrap_or(&own);
    let mut code = Code::new(source);
    let here = |span: &&diagnostic::Span| span.is_known() && span.whole_text() == source.whole_text();
    lit.iter().for_each(|span| code.mark(span, theme::LIT));
    let wrong = workbench.mistake.as_ref().map(|mistake| &mistake.span).filter(here);
    wrong.into_iter().for_each(|span| code.mark(span, theme::MISTAKE));

    let cursor = editing.then(|| workbench.editor.cursor());
    let anchor = cursor.or(wrong.or(focus).map(|span| span.range().start)).unwrap_or(usize::MAX);
    code.draw(canvas, area, room, anchor, editing);
    under_the_text(workbench, canvas, area, editing);
}

/// Takes the last lines for an answer of one line.
pub(crate) fn prompt(prompt: &str, answer: &Editor, canvas: &mut Canvas, area: &mut Rect) {
    let source = diagnostic::Span::source("", &answer.text(), diagnostic::Language::Sql);
    let (code, prompt) = (Code::new(&source), shortened(prompt, usize::from(area.width) * 3 / 4));
    let indent = prompt.width() as u16;
    let lines = cut_bottom(area, code.rows(area.width - indent).len().min(2));
    canvas.put(&mut { lines }, Span::styled(prompt, theme::KEY));
    code.draw(
        canvas,
        &mut Rect { x: lines.x + indent, width: lines.width - indent, ..lines },
        2,
        answer.cursor(),
        true,
    );
}

/// One line with what Tab would put in.
pub(crate) fn completions(editor: &Editor, session: &Session) -> Line<'static> {
    let (choices, chosen) = editor.choices(session);
    let first = chosen.map_or(0, |chosen| chosen.saturating_sub(2));
    let choice = |(at, choice): (usize, &String)| {
        [Span::styled(printable(choice), if chosen == Some(at) { theme::LIT } else { theme::FAINT }), Span::raw("  ")]
    };
    let offered = choices.iter().enumerate().skip(first).take(20).flat_map(choice);
    Line::from_iter((!choices.is_empty()).then(|| Span::styled("Tab ", theme::KEY)).into_iter().chain(offered))
}

fn under_the_text(workbench: &Workbench, canvas: &mut Canvas, area: &mut Rect, editing: bool) {
    if editing {
        canvas.put(area, completions(&workbench.editor, &workbench.session));
    }
    if let Some(mistake) = &workbench.mistake {
        let lines = mistake_lines(mistake, area.width);
        canvas.put_all(&mut cut_top(area, lines.len().min(5)), lines);
    } else if let Some((stepper, walk)) =
        workbench.stepper.as_ref().and_then(|stepper| Some((stepper, stepper.walk()?)))
    {
        let mut line = Line::default();
        for (stage, part) in walk.implied() {
            let style = if stage == stepper.stage && part.starts_with("implied") { theme::LIT } else { theme::FAINT };
            for piece in textwrap::wrap(&format!("‹{part}›"), usize::from(area.width)) {
                if line.width() > 0 && line.width() + piece.width() > area.width.into() {
                    canvas.put(area, std::mem::take(&mut line));
                }
                line.extend([Span::styled(piece.into_owned(), style), Span::raw(" ")]);
            }
        }
        if line.width() > 0 {
            canvas.put(area, line);
        }
    }
}
