//! The text that is being typed, with undo, a selection and completion. [`super::Code`] draws it.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui_textarea::{CursorMove, TextArea};

use crate::diagnostic::{Diagnostic, Span};
use crate::language::lexer::is_word_character;
use crate::session::{Session, lookalikes};
use crate::ui::assist::complete::complete;
use crate::ui::tui::shell::{Action, Input};

const INDENT: &str = "    ";
const UNDO_STEPS: usize = 200;

pub(crate) struct Editor {
    area: TextArea<'static>,
    /// While Tab is pressed again and again: the choices, and which of them stands in the text.
    completing: Option<(Vec<String>, usize)>,
    /// Earlier texts and undone ones, each with its cursor.
    past: Vec<(String, usize)>,
    future: Vec<(String, usize)>,
    /// The last key added to a word, which is undone whole.
    is_in_word: bool,
}

fn area(text: &str) -> TextArea<'static> {
    let mut area = TextArea::new(unix_lines(text).split('\n').map(str::to_owned).collect());
    area.set_max_histories(0);
    area.move_cursor(CursorMove::Bottom);
    area.move_cursor(CursorMove::End);
    area
}

impl Editor {
    /// The cursor is at the end.
    pub(crate) fn new(text: &str) -> Self {
        Self { area: area(text), completing: None, past: Vec::new(), future: Vec::new(), is_in_word: false }
    }

    pub(crate) fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    fn offset(&self, (row, column): (usize, usize)) -> usize {
        let lines = self.area.lines();
        let before: usize = lines[..row].iter().map(|line| line.len() + 1).sum();
        before + lines[row].chars().take(column).map(char::len_utf8).sum::<usize>()
    }

    /// In bytes from the start of the text.
    pub(crate) fn cursor(&self) -> usize {
        self.offset((self.area.cursor().0, self.area.cursor().1))
    }

    pub(crate) fn selection(&self) -> Option<Range<usize>> {
        self.area
            .selection_range()
            .map(|(start, end)| self.offset(start)..self.offset(end))
            .filter(|range| !range.is_empty())
    }

    pub(crate) fn move_to(&mut self, offset: usize) {
        self.area.cancel_selection();
        self.jump(offset);
    }

    /// Selects from where the mouse was pressed.
    pub(crate) fn drag_to(&mut self, offset: usize) {
        let anchor = match self.selection() {
            Some(selected) if selected.start == self.cursor() => selected.end,
            Some(selected) => selected.start,
            None => self.cursor(),
        };
        self.select(anchor, offset);
    }

    fn select(&mut self, anchor: usize, cursor: usize) {
        self.move_to(anchor);
        self.area.start_selection();
        self.jump(cursor);
    }

    fn jump(&mut self, offset: usize) {
        let text = self.text();
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count());
        let clamp = |number: usize| u16::try_from(number).unwrap_or(u16::MAX);
        self.area.move_cursor(CursorMove::Jump(clamp(before.matches('\n').count()), clamp(column)));
        (self.completing, self.is_in_word) = (None, false);
    }

    /// Makes one change that can be undone. False if the text is as before.
    fn edit(&mut self, is_in_word: bool, change: impl FnOnce(&mut Self)) -> bool {
        let (before, goes_on) = ((self.text(), self.cursor()), is_in_word && self.is_in_word);
        self.completing = None;
        change(self);
        let changed = self.text() != before.0;
        if changed {
            self.past.extend((!goes_on).then_some(before));
            self.past.drain(..self.past.len().saturating_sub(UNDO_STEPS));
            self.future.clear();
        }
        self.is_in_word = is_in_word && changed;
        changed
    }

    fn travel(&mut self, backwards: bool) {
        let now = (self.text(), self.cursor());
        let (from, to) =
            if backwards { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
        if let Some((text, cursor)) = from.pop() {
            to.push(now);
            self.area = area(&text);
            self.move_to(cursor);
        }
    }

    /// Whether the key changed the text.
    pub(crate) fn press(&mut self, key: KeyEvent) -> bool {
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let is_in_word = !is_control && key.code.as_char().is_some_and(is_word_character);
        self.edit(is_in_word, |editor| match key.code {
            KeyCode::Char('v') if is_control => drop(editor.area.paste()),
            KeyCode::BackTab => {
                editor.shift_lines(|line| line.strip_prefix(INDENT).unwrap_or(line.trim_start()).to_owned())
            }
            _ => drop(editor.area.input(key)),
        })
    }

    /// Any action but those of `keys::EDITING` and the wheel's does nothing.
    pub(crate) fn act(&mut self, action: Action, session: &Session) {
        match action {
            Action::Accept | Action::NewLine => {
                let line = self.line_so_far();
                let deeper = if line.trim_end().ends_with([':', '(']) && !line.trim_start().starts_with(['#', '-']) {
                    INDENT
                } else {
                    ""
                };
                self.insert(&format!("\n{}{deeper}", &line[..line.len() - line.trim_start().len()]));
            }
            Action::Complete if self.selection().is_some() => {
                self.edit(false, |editor| editor.shift_lines(|line| format!("{INDENT}{line}")));
            }
            Action::Complete if self.line_so_far().trim().is_empty() && self.text().contains('\n') => {
                self.insert(INDENT)
            }
            Action::Complete => self.complete(session),
            Action::Clear => self.replace(""),
            Action::Undo => self.travel(true),
            Action::Redo => self.travel(false),
            Action::Up => drop(self.press(KeyCode::Up.into())),
            Action::Down => drop(self.press(KeyCode::Down.into())),
            _ => {}
        }
    }

    fn line_so_far(&self) -> String {
        self.area.lines()[self.area.cursor().0].chars().take(self.area.cursor().1).collect()
    }

    /// Changes the indentation of the selected lines, or of the cursor's.
    fn shift_lines(&mut self, shifted: impl Fn(&str) -> String) {
        let (text, selection) = (self.text(), self.selection());
        let (from, to) = selection
            .as_ref()
            .map_or((self.cursor(), self.cursor()), |range| (range.start, text.floor_char_boundary(range.end - 1)));
        let start = text[..from].rfind('\n').map_or(0, |at| at + 1);
        let end = text[to..].find('\n').map_or(text.len(), |at| to + at);
        let lines = itertools::join(text[start..end].split('\n').map(shifted), "\n");
        self.area = area(&[&text[..start], &lines, &text[end..]].concat());
        match selection {
            Some(_) => self.select(start, start + lines.len()),
            None => self.move_to((from + lines.len()).saturating_sub(end - start).max(start)),
        }
    }

    pub(crate) fn insert(&mut self, text: &str) {
        self.edit(false, |editor| _ = editor.area.insert_str(unix_lines(text)));
    }

    /// Takes a key or a paste, but no new line.
    pub(crate) fn type_on_one_line(&mut self, input: Input) {
        match input {
            Input::Key(key) if self.press(key) && self.area.lines().len() > 1 => self.travel(true),
            Input::Paste(text) => self.insert(&unix_lines(text).replace('\n', " ")),
            _ => {}
        }
    }

    /// Unlike a new editor, this can be undone.
    pub(crate) fn replace(&mut self, text: &str) {
        self.edit(false, |editor| editor.area = area(text));
    }

    /// Puts the cursor on a mistake in this text.
    pub(crate) fn go_to(&mut self, mistake: &Diagnostic) {
        if mistake.span.is_known() && mistake.span.whole_text() == self.text() {
            self.move_to(mistake.span.range().end);
        }
    }

    /// What the word at the cursor could become, and which choice Tab has put in.
    pub(crate) fn choices(&self, session: &Session) -> (Vec<String>, Option<usize>) {
        if let Some((choices, chosen)) = &self.completing {
            return (choices.clone(), Some(*chosen));
        }
        let (text, cursor) = (self.text(), self.cursor());
        let (start, choices) = complete(session, &text, cursor);
        (if start < cursor && choices != [&text[start..cursor]] { choices } else { Vec::new() }, None)
    }

    pub(crate) fn complete(&mut self, session: &Session) {
        let cursor = self.cursor();
        let (start, choices, chosen) = match self.completing.take() {
            Some((choices, chosen)) => (cursor - choices[chosen].len(), choices.clone(), (chosen + 1) % choices.len()),
            None => {
                let (start, choices) = complete(session, &self.text(), cursor);
                (start, choices, 0)
            }
        };
        if let Some(choice) = choices.get(chosen) {
            self.edit(false, |editor| {
                editor.select(start, cursor);
                editor.area.insert_str(choice);
            });
            self.completing = Some((choices, chosen));
        }
    }
}

/// `text` with its characters from a web page replaced, or else with the certain mend of its `mistake`.
pub(crate) fn mended(text: &Span, mistake: Option<&Diagnostic>) -> Option<String> {
    lookalikes::mended(text).or_else(|| mistake?.mended_part(text))
}

/// Names the key that mends `text`, if there is something to mend.
pub(crate) fn with_mend_key(mistake: Diagnostic, text: &Span) -> Diagnostic {
    match mended(text, Some(&mistake)) {
        Some(_) if mistake.edits.is_empty() => mistake.note("Ctrl-F mends the whole text"),
        Some(_) => mistake.without_notes().note("Ctrl-F mends it"),
        None => mistake,
    }
}

/// Terminals paste a line's end as a carriage return.
pub(crate) fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
