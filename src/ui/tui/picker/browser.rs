//! Finds a file. The typed line is the whole state: it names a folder, and its last part narrows that folder's list.

use std::path::{Path, PathBuf, is_separator};

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::listing::{self, EntryKind, FolderEntry};
use crate::diagnostic::{Diagnostic, Result, printable};
use crate::explain::walk::sheet::shortened;
use crate::io::typed_path;
use crate::ui::tui::shell::keys::{self, bind};
use crate::ui::tui::shell::{Action, Binding, Input};
use crate::ui::tui::widgets::{Canvas, Editor, Pager, PagerLine, Target, code, cut_top, mistake_lines, theme, wrapped};
use crate::value::show::pad;

const UP: &str = "..";
const NO_TABLE: &str = " \nNo table here. Type a path, or paste a table as show(), psql or a spreadsheet gives it.";

pub(crate) struct Browser {
    start: PathBuf,
    line: Editor,
    /// The folder as it was typed, and what is in it.
    listed: (String, Result<Vec<FolderEntry>>),
    chosen: usize,
}

pub(crate) fn keys() -> Vec<Binding> {
    vec![
        bind("↑↓", "choose", "choose a file or a folder; typing narrows the list", keys::UPRIGHT_TYPING),
        bind("Enter", "open", "open it", &[keys::ENTER]),
        bind("Tab", "complete", "complete the path, also into a folder that is one table", &[keys::COMPLETE]),
        keys::PAGES_TYPING,
        keys::HELP_TYPING,
        keys::CLOSE_TYPING,
    ]
}

impl Browser {
    pub(crate) fn new(start: &Path) -> Self {
        let listed = (String::new(), list(start));
        let mut browser = Self { start: start.to_owned(), line: Editor::new(""), listed, chosen: 0 };
        browser.follow_line();
        browser
    }

    /// The typed folder, and the part of a name after it.
    fn typed(&self) -> (String, String) {
        let mut folder = self.line.text();
        let name = folder.split_off(folder.rfind(is_separator).map_or(0, |at| at + 1));
        (folder, name)
    }

    fn path(&self, typed: &str) -> PathBuf {
        self.start.join(typed_path(typed))
    }

    fn follow_line(&mut self) {
        let (folder, name) = self.typed();
        if folder != self.listed.0 {
            self.listed = (folder.clone(), list(&self.path(&folder)));
        }
        let shown = self.shown();
        let exact = shown.iter().position(|entry| entry.name == name);
        self.chosen = exact.or(shown.iter().position(|entry| entry.name != UP)).unwrap_or(0);
    }

    fn shown(&self) -> Vec<&FolderEntry> {
        let part = self.typed().1.to_lowercase();
        let is_hidden = |name: &str| name.starts_with('.') && name != UP && !part.starts_with('.');
        let entries = self.listed.1.iter().flatten();
        entries.filter(|entry| entry.name.to_lowercase().contains(&part) && !is_hidden(&entry.name)).collect()
    }

    /// The file, once one is chosen.
    pub(crate) fn update(&mut self, input: Input) -> Result<Option<PathBuf>> {
        let last = self.shown().len().saturating_sub(1);
        match input {
            Input::Action(Action::Up) => self.chosen = self.chosen.saturating_sub(1),
            Input::Action(Action::PageUp) => self.chosen = self.chosen.saturating_sub(10),
            Input::Action(Action::Down) => self.chosen = last.min(self.chosen + 1),
            Input::Action(Action::PageDown) => self.chosen = last.min(self.chosen + 10),
            Input::Action(Action::Complete) => self.complete(),
            Input::Action(Action::Accept) => return self.open(),
            Input::Click(Target::Line(at)) => {
                self.chosen = at;
                return self.open();
            }
            _ => {
                self.line.type_on_one_line(input);
                self.follow_line();
            }
        }
        Ok(None)
    }

    fn complete(&mut self) {
        let Some(entry) = self.shown().get(self.chosen).copied() else { return };
        let folder = self.typed().0;
        let last = folder.trim_end_matches(is_separator).rsplit(is_separator).next().unwrap_or_default();
        let text = match entry.kind {
            _ if entry.name == UP && !["", ".", UP, "~"].contains(&last) => {
                folder.trim_end_matches(is_separator).strip_suffix(last).unwrap_or_default().to_owned()
            }
            EntryKind::File(_) => folder + &entry.name,
            _ => format!("{folder}{}/", entry.name),
        };
        self.line.replace(&text);
        self.follow_line();
    }

    fn open(&mut self) -> Result<Option<PathBuf>> {
        // A file of another name, or one that was dropped on the terminal, is not in the list.
        let path = match self.shown().get(self.chosen) {
            Some(entry) => self.path(&self.typed().0).join(&entry.name),
            None => self.path(&self.line.text()),
        };
        match listing::kind(&path) {
            None => Err(Diagnostic::new(format!("There is no file {}", path.display())).help("check the path")),
            Some(kind) if kind == EntryKind::Folder || path.ends_with(UP) => {
                self.complete();
                Ok(None)
            }
            Some(_) => Ok(Some(path)),
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, mut area: Rect) {
        canvas.heading(&mut area, "Open a file", "CSV, Parquet, JSON, xlsx, SQL, PySpark, notebooks");
        code::prompt("Path: ", &self.line, canvas, &mut cut_top(&mut area, 2));
        cut_top(&mut area, 1);
        let (shown, width) = (self.shown(), usize::from(area.width).min(60) - 14);
        let row = |(at, entry): (usize, &&FolderEntry)| {
            let (slash, about) = match entry.kind {
                EntryKind::Folder => ("/", String::new()),
                EntryKind::Parts => ("/", "one table".to_owned()),
                EntryKind::File(bytes) => ("", indicatif::DecimalBytes(bytes).to_string()),
            };
            let usual = if entry.kind == EntryKind::Folder { theme::FAINT } else { theme::STRONG };
            let (cursor, style) = if at == self.chosen { ("▶ ", theme::LIT) } else { ("  ", usual) };
            let name = Span::styled(pad(&shortened(&(printable(&entry.name) + slash), width), width, false), style);
            let line = Line::from(vec![Span::raw(cursor), name, Span::styled(pad(&about, 12, true), theme::FAINT)]);
            PagerLine { line, target: Some(Target::Line(at)) }
        };
        let mut rows: Vec<PagerLine> = shown.iter().enumerate().map(row).collect();
        let below = match &self.listed.1 {
            Err(error) => mistake_lines(error, area.width),
            Ok(_) if shown.iter().any(|entry| entry.kind != EntryKind::Folder) => Vec::new(),
            Ok(_) => wrapped(NO_TABLE, area.width, theme::FAINT),
        };
        rows.extend(below.into_iter().map(PagerLine::from));
        Pager::default().draw(canvas, area, rows, self.chosen..self.chosen + 1);
    }
}

fn list(folder: &Path) -> Result<Vec<FolderEntry>> {
    let up = FolderEntry { name: UP.to_owned(), kind: EntryKind::Folder };
    Ok(std::iter::once(up).chain(listing::entries(folder)?).collect())
}
