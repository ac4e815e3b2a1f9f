//! Code on the screen: highlighted, with styles laid over parts of it.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::editor::Editor;
use super::{Canvas, Target, cut_bottom, theme};
use crate::diagnostic::{self, printable};
use crate::explain::walk::sheet::shortened;
use crate::session::{Session, lookalikes};
use crate::ui::assist::highlight::classes;

/// A text with styles laid over parts of it.
pub(crate) struct Code<'a> {
    text: &'a str,
    classes: Vec<(Range<usize>, Style)>,
    marks: Vec<(Range<usize>, Style)>,
    /// The width of the lines' numbers, if it has them.
    gutter: u16,
}

impl<'a> Code<'a> {
    pub(crate) fn new(source: &'a diagnostic::Span) -> Self {
        let text = source.whole_text();
        let styled = classes(text, source.language)
            .into_iter()
            .map(|(range, class)| (range, Style::new().fg(Color::Indexed(class.colour()))));
        Self { text, classes: styled.collect(), marks: Vec::new(), gutter: 0 }
    }

    /// Without highlighting.
    pub(crate) fn plain(text: &'a str) -> Self {
        Self { text, classes: Vec::new(), marks: Vec::new(), gutter: 0 }
    }

    /// With a number for each line, if there are several.
    pub(crate) fn numbered(self) -> Self {
        let lines = self.text.split('\n').count();
        Self { gutter: if lines > 1 { lines.ilog10().max(1) as u16 + 2 } else { 0 }, ..self }
    }

    /// Marks the selection, and the bracket at the cursor with its partner.
    pub(crate) fn mark_cursor(&mut self, editor: &Editor, language: diagnostic::Language) {
        let (cursor, mut open) = (editor.cursor(), Vec::new());
        let mut pair = None;
        for (range, _) in crate::language::lexer::lexemes(self.text, language) {
            match &self.text[range.clone()] {
                "(" | "[" | "{" => open.push(range),
                ")" | "]" | "}"
                    if let Some(opener) = open.pop()
                        && (range.end == cursor
                            || (pair.is_none() && [opener.start, range.start].contains(&cursor))) =>
                {
                    pair = Some([opener, range]);
                }
                _ => {}
            }
        }
        self.marks.extend(pair.into_iter().flatten().map(|bracket| (bracket, theme::WARNING.bold().underlined())));
        self.marks.extend(editor.selection().map(|selected| (selected, Style::new().reversed())));
    }

    /// The bytes of each line on the screen. Long lines break after a space or before a `.`, where they can.
    pub(crate) fn rows(&self, width: u16) -> Vec<Range<usize>> {
        let width = width.saturating_sub(self.gutter);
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
            let line = (row.start == 0 || self.text[..row.start].ends_with('\n'))
                .then(|| self.text[..row.start].matches('\n').count() + 1);
            let digits = usize::from(self.gutter.saturating_sub(1));
            let gutter = (self.gutter > 0).then(|| {
                let number = format!("{:>digits$} ", line.map(|line| line.to_string()).unwrap_or_default());
                (Span::styled(number, theme::FAINT), Some(Target::Text(row.start)))
            });
            if typing && number == anchor_row && area.height > 0 {
                let column: usize = self.pieces(row.start..anchor.min(row.end)).map(|(_, piece)| piece.width()).sum();
                canvas.cursor = Some(Position::new(area.x + self.gutter + column as u16, area.y));
            }
            let pieces = self.pieces(row.clone()).map(|(at, piece)| (piece, Some(Target::Text(at))));
            let line = canvas.put_targets(area, gutter.into_iter().chain(pieces).collect());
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

/// Takes the last lines for an answer of one line.
pub(crate) fn prompt(prompt: &str, answer: &Editor, canvas: &mut Canvas, area: &mut Rect) {
    let source = diagnostic::Span::source("", &answer.text(), diagnostic::Language::Sql);
    let (code, prompt) = (Code::new(&source), shortened(prompt, usize::from(area.width) * 3 / 4));
    let indent = prompt.width() as u16;
    let lines = cut_bottom(area, code.rows(area.width - indent).len().min(2));
    canvas.put(&mut { lines }, Span::styled(prompt, theme::KEY));
    let mut beside = Rect { x: lines.x + indent, width: lines.width - indent, ..lines };
    code.draw(canvas, &mut beside, 2, answer.cursor(), true);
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
