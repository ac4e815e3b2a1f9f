//! The list of earlier work, with the text of the chosen piece under it.

use std::sync::mpsc::Sender;

use itertools::Itertools;
use ratatui::layout::Rect;

use super::Draft;
use crate::course::Shown;
use crate::diagnostic::{Diagnostic, Result, plural};
use crate::io::data_folder::DraftFile;
use crate::ui::tui::shell::keys::{self, bind, c};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::{Canvas, Item, Menu, Pager, cut_top, menu, shown};

const DELETE: Binding = bind("x", "delete", "delete this work", &[(c('x'), Action::RemoveRow)]);

pub(super) struct List {
    entries: Vec<(DraftFile, Result<Draft>)>,
    menu: Menu,
    /// The last key was the first of the two that delete.
    deleting: bool,
    choose: Sender<(DraftFile, Draft)>,
}

impl List {
    /// There is at least one file.
    pub(super) fn new(files: Vec<DraftFile>, choose: Sender<(DraftFile, Draft)>) -> Self {
        let entries = files.into_iter().map(|file| (file.clone(), file.read())).collect();
        Self { entries, menu: Menu::default(), deleting: false, choose }
    }

    fn delete(&mut self, confirmed: bool) -> Result<Next> {
        let (file, draft) = &self.entries[self.menu.chosen];
        draft.as_ref().map_err(Clone::clone)?;
        if !confirmed {
            self.deleting = true;
            return Err(Diagnostic::new("Press x again to delete it for good."));
        }
        file.remove()?;
        drop(self.entries.remove(self.menu.chosen));
        self.menu.chosen = self.menu.chosen.min(self.entries.len().saturating_sub(1));
        Ok(if self.entries.is_empty() { Next::Close } else { Next::Stay })
    }
}

impl Screen for List {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        [menu::KEYS, &[DELETE, keys::HELP, keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        let confirmed = std::mem::take(&mut self.deleting);
        match input {
            Input::Action(Action::Back) => return Ok(Next::Close),
            Input::Action(Action::RemoveRow) => return self.delete(confirmed),
            _ => {}
        }
        let Some(at) = self.menu.update(input, self.entries.len(), &context.drawn) else { return Ok(Next::Stay) };
        self.entries[at].1.as_ref().map_err(Clone::clone)?;
        let (file, draft) = self.entries.remove(at);
        // The workbench under this screen is there to take it.
        self.choose.send((file, draft?)).ok();
        Ok(Next::Close)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        canvas.heading(&mut area, "Your earlier work", "");
        cut_top(&mut area, 1);
        let item = |(file, draft): &(DraftFile, Result<Draft>)| {
            Item::new(
                draft.as_ref().map_or("(cannot be opened)".to_owned(), Draft::title),
                ago(context.now - file.seconds()),
            )
        };
        let lines = self.entries.len().min(usize::from(area.height) / 2);
        let list = cut_top(&mut area, lines);
        cut_top(&mut area, 1);
        let parts = match &self.entries[self.menu.chosen].1 {
            Ok(draft) => preview(draft, context),
            Err(error) => vec![Shown::Refusal(error.clone())],
        };
        Pager::default().draw(canvas, area, shown::rows(&parts, area.width), 0..0);
        self.menu.draw(self.entries.iter().map(item).collect(), canvas, list);
    }

    fn facts(&self, _: &Context) -> Vec<String> {
        Vec::new()
    }
}

fn preview(draft: &Draft, context: &Context) -> Vec<Shown> {
    let tables = draft.tables.iter().map(|table| format!("the table {}", table.name));
    let with = tables.chain((!draft.edits.is_empty()).then(|| "edited cells".to_owned())).join(", ");
    let with = (!with.is_empty()).then(|| Shown::plain(&format!("With {with}.")));
    with.into_iter().chain([Shown::Code(context.session.source("", &draft.text))]).collect()
}

fn ago(seconds: i64) -> String {
    let units = [(24 * 60 * 60, "day"), (60 * 60, "hour"), (60, "minute")];
    match units.into_iter().find(|(length, _)| seconds >= *length) {
        Some((length, unit)) => format!("{} ago", plural((seconds / length) as usize, unit)),
        None => "just now".to_owned(),
    }
}
