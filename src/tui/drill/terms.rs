//! Choosing the length, level and language of a mock interview.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Interview;
use crate::course::Level;
use crate::course::interview::Terms;
use crate::diagnostic::Result;
use crate::tui::keys::{self, Action, Binding, bind};
use crate::tui::menu::{self, Item, Menu};
use crate::tui::screen::{Context, Input, Next, Screen};
use crate::tui::view::{Canvas, cut_top, wrapped};

const CHANGE: Binding = bind("←→", "change", "change this setting (also h l)", keys::SIDEWAYS);

/// In each list the first is the chosen one.
pub(crate) struct TermsMenu {
    minutes: [u32; 4],
    levels: [Option<Level>; 4],
    menu: Menu,
}

impl Default for TermsMenu {
    fn default() -> Self {
        let levels = [None, Some(Level::Easy), Some(Level::Medium), Some(Level::Hard)];
        Self { minutes: [Terms::USUAL_MINUTES, 60, 15, 30], levels, menu: Menu::default() }
    }
}

impl TermsMenu {
    fn items(&self, context: &Context) -> Vec<Item> {
        let level = self.levels[0].map_or("from easy to hard".to_owned(), |level| level.to_string());
        vec![
            Item::new("Start the clock", ""),
            Item::new(format!("Length:   {} minutes", self.minutes[0]), ""),
            Item::new(format!("Level:    {level}"), ""),
            Item::new(format!("Language: {}", context.language()), ""),
        ]
    }
}

impl Screen for TermsMenu {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        [menu::KEYS, &[CHANGE.hinted_if(self.menu.chosen > 0), keys::HELP, keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        let opened = self.menu.update(input, self.items(context).len(), &context.drawn).is_some();
        let turn = match input {
            Input::Action(Action::Back) => return Ok(Next::Close),
            Input::Action(Action::Left) => self.minutes.len() - 1,
            Input::Action(Action::Right) => 1,
            _ if opened => 1,
            _ => return Ok(Next::Stay),
        };
        match self.menu.chosen {
            0 if opened => {
                let terms = Terms { minutes: self.minutes[0], level: self.levels[0], seed: context.seed() };
                return Interview::new(terms, context).map(Next::open);
            }
            0 => {}
            1 => self.minutes.rotate_left(turn),
            2 => self.levels.rotate_left(turn),
            _ => context.switch_language(),
        }
        Ok(Next::Stay)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        canvas.heading(&mut area, "Mock interview", "");
        let words = "There are no hints. You can run an answer on the example before you submit it, and a follow-up \
                     question comes after each problem. The verdicts wait for the debrief.";
        let lines = wrapped(words, area.width.min(96), Style::new());
        canvas.put_all(&mut area, lines);
        cut_top(&mut area, 1);
        self.menu.draw(self.items(context), canvas, area);
    }
}
