//! The text that is being typed, with completion. It is drawn by `view::code`, which can highlight it.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui_textarea::{CursorMove, TextArea};

use crate::diagnostic::{Diagnostic, Span};
use crate::session::{Session, lookalikes};
use crate::ui::assist::complete::complete;
use crate::ui::tui::shell::{Action, Input};

pub(crate) struct Editor {
    area: TextArea<'static>,
    /// While Tab is pressed again and again: the choices, and which of them stands in the text.
    completing: Option<(Vec<String>, usize)>,
}

impl Editor {
    /// The cursor is at the end.
    pub(crate) fn new(text: &str) -> Self {
        let mut area = TextArea::new(unix_lines(text).split('\n').map(str::to_owned).collect());
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        Self { area, completing: None }
    }

    pub(crate) fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    /// In bytes from the start of the text.
    pub(crate) fn cursor(&self) -> usize {
        let (lines, cursor) = (self.area.lines(), self.area.cursor());
        let before: usize = lines[..cursor.0].iter().map(|line| line.len() + 1).sum();
        before + lines[cursor.0].chars().take(cursor.1).map(char::len_utf8).sum::<usize>()
    }

    pub(crate) fn move_to(&mut self, offset: usize) {
        let text = self.text();
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count());
        let clamp = |number: usize| u16::try_from(number).unwrap_or(u16::MAX);
        self.area.move_cursor(CursorMove::Jump(clamp(before.matches('\n').count()), clamp(column)));
    }

    /// Whether the key changed the text.
    pub(crate) fn press(&mut self, key: KeyEvent) -> bool {
        self.completing = None;
        let changed = self.area.input(key);
        // A selection is not drawn, so it must not linger and swallow the next key.
        self.area.cancel_selection();
        changed
    }

    /// Any action but those of `keys::EDITING` and the wheel's does nothing.
    pub(crate) fn act(&mut self, action: Action, session: &Session) {
        match action {
            Action::Accept | Action::NewLine => self.insert("\n"),
            Action::Complete => self.complete(session),
            Action::Clear => self.clear(),
            Action::Up => drop(self.press(KeyCode::Up.into())),
            Action::Down => drop(self.press(KeyCode::Down.into())),
            _ => {}
        }
    }

    pub(crate) fn insert(&mut self, text: &str) {
        self.completing = None;
        self.area.insert_str(unix_lines(text));
    }

    /// Takes a key or a paste, but no new line.
    pub(crate) fn type_on_one_line(&mut self, input: Input) {
        match input {
            Input::Key(key) if self.press(key) && self.area.lines().len() > 1 => drop(self.area.undo()),
            Input::Paste(text) => self.insert(&unix_lines(text).replace('\n', " ")),
            _ => {}
        }
    }

    /// Unlike a new editor, this can be undone.
    pub(crate) fn replace(&mut self, text: &str) {
        self.clear();
        self.insert(text);
    }

    fn clear(&mut self) {
        self.completing = None;
        self.area.clear();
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
        let (typed, choices, chosen) = match self.completing.take() {
            Some((choices, chosen)) => (choices[chosen].chars().count(), choices.clone(), (chosen + 1) % choices.len()),
            None => {
                let (text, cursor) = (self.text(), self.cursor());
                let (start, choices) = complete(session, &text, cursor);
                if text[..cursor].rsplit('\n').next().is_some_and(|line| line.trim().is_empty()) && text.contains('\n')
                {
                    return self.insert("    ");
                }
                (text[start..cursor].chars().count(), choices, 0)
            }
        };
        if let Some(choice) = choices.get(chosen) {
            (0..typed).for_each(|_| self.area.move_cursor(CursorMove::Back));
            self.area.delete_str(typed);
            self.area.insert_str(choice);
            self.completing = Some((choices, chosen));
        }
    }
}

/// Names the key that mends `text`, if there is something to mend.
pub(crate) fn with_mend_key(mistake: Diagnostic, text: &Span) -> Diagnostic {
    if lookalikes::mended(text).is_some() { mistake.note("Ctrl-F mends the whole text") } else { mistake }
}

/// Terminals paste a line's end as a carriage return.
pub(crate) fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
