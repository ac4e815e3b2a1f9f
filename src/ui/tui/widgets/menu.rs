//! A list to choose from.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Canvas, Drawn, Pager, PagerLine, Target, theme};
use crate::diagnostic::{Result, printable};
use crate::explain::walk::sheet::shortened;
use crate::ui::tui::shell::keys::{self, bind};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next};
use crate::value::show::pad;

pub(crate) static KEYS: &[Binding] = &[
    bind("↑↓", "choose", "choose (also k j, the wheel)", keys::UPRIGHT),
    bind("Enter", "open", "open (also a click)", &[keys::ENTER]),
    bind("PgUp PgDn", "", "move by a page", keys::PAGES),
    bind("Home End", "", "go to the first, the last", keys::ENDS),
];

/// For a tab's first screen.
pub(crate) fn tab_keys(context: &Context) -> Vec<Binding> {
    [KEYS, &[context.form_key(), keys::HELP, keys::QUIT]].concat()
}

pub(crate) struct Item {
    /// Such as a tick.
    pub sign: Span<'static>,
    pub title: String,
    pub aside: String,
}

#[derive(Default)]
pub(crate) struct Menu {
    pub chosen: usize,
}

impl Item {
    pub(crate) fn new(title: impl Into<String>, aside: impl Into<String>) -> Self {
        Self { sign: Span::raw(" "), title: title.into(), aside: aside.into() }
    }

    /// Marks it as done, or else as begun.
    pub(crate) fn marked(self, done: bool, begun: bool) -> Self {
        let sign = match (done, begun) {
            (true, _) => Span::styled("✓", theme::RIGHT),
            (_, true) => Span::styled("…", theme::WARNING),
            _ => self.sign,
        };
        Self { sign, ..self }
    }
}

impl Menu {
    /// The index of the item, if the input opens one of the `count`.
    pub(crate) fn update(&mut self, input: Input, count: usize, drawn: &Drawn) -> Option<usize> {
        let chosen = match input {
            Input::Action(Action::Up) => self.chosen.saturating_sub(1),
            Input::Action(Action::Down) => self.chosen + 1,
            Input::Action(Action::PageUp) => self.chosen.saturating_sub(drawn.page_height),
            Input::Action(Action::PageDown) => self.chosen + drawn.page_height,
            Input::Action(Action::Home) => 0,
            Input::Action(Action::End) => count,
            Input::Click(Target::Line(index)) => index,
            _ => self.chosen,
        };
        self.chosen = chosen.min(count.checked_sub(1)?);
        matches!(input, Input::Action(Action::Accept) | Input::Click(Target::Line(_))).then_some(self.chosen)
    }

    /// For a screen that is all menu, and can be left or switched to the other language.
    pub(crate) fn update_screen(
        &mut self,
        input: Input,
        count: usize,
        context: &mut Context,
        open: impl FnOnce(usize, &mut Context) -> Result<Next>,
    ) -> Result<Next> {
        match input {
            Input::Action(Action::Back | Action::Quit) => return Ok(Next::Close),
            Input::Action(Action::Translate) => context.switch_form(),
            _ => {}
        }
        self.update(input, count, &context.drawn).map_or(Ok(Next::Stay), |at| open(at, context))
    }

    pub(crate) fn draw(&self, items: Vec<Item>, canvas: &mut Canvas, area: Rect) {
        let widest = items.iter().map(|item| item.title.width()).max().unwrap_or(0);
        let width = widest.min(usize::from(area.width) * 2 / 3);
        let row = |(at, item): (usize, Item)| {
            let (cursor, style) = if at == self.chosen { ("▶ ", theme::LIT) } else { ("  ", Style::new()) };
            let title = Span::styled(pad(&shortened(&printable(&item.title), width), width, false), style);
            let aside = shortened(&printable(&item.aside), usize::from(area.width) - width - 6);
            let line =
                vec![cursor.into(), item.sign, " ".into(), title, Span::styled(format!("  {aside}"), theme::FAINT)];
            PagerLine { line: Line::from(line), target: Some(Target::Line(at)) }
        };
        let wanted = self.chosen..self.chosen + usize::from(area.height) / 2;
        Pager::default().draw(canvas, area, items.into_iter().enumerate().map(row).collect(), wanted);
    }
}
