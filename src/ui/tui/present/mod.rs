//! The list of demos.

pub(crate) mod presenter;
pub(crate) mod slide;

use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::shell::{Action, Binding, Context, Input, Next, Screen, keys};
use super::widgets::{Canvas, Item, Menu, cut_top, menu, wrapped};
use crate::course::{Pack, Shelf};
use crate::diagnostic::Result;
use presenter::Presenter;

pub(crate) struct Demos {
    pack: Arc<Pack>,
    menu: Menu,
}

impl Demos {
    /// Opens on the demo that was shown last.
    pub(crate) fn new(context: &mut Context) -> Result<Self> {
        let pack = context.pack()?;
        let last = context.last_slide.as_ref().map(|(id, _)| id);
        let chosen = pack.shelf(Shelf::Demos).iter().position(|demo| Some(&demo.id) == last).unwrap_or(0);
        Ok(Self { pack, menu: Menu { chosen } })
    }
}

impl Screen for Demos {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        [menu::KEYS, &[context.language_key(), keys::HELP, keys::QUIT]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        let demos = self.pack.shelf(Shelf::Demos);
        match input {
            Input::Action(Action::Quit) => return Ok(Next::Close),
            Input::Action(Action::Translate) => context.switch_language(),
            _ => {}
        }
        let chosen = self.menu.update(input, demos.len(), &context.drawn);
        Ok(chosen.map_or(Next::Stay, |at| Next::open(Presenter::open(demos[at].clone(), context))))
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, mut area: Rect) {
        let demos = self.pack.shelf(Shelf::Demos);
        canvas.heading(&mut area, "Demos for a room", "");
        let words = match demos {
            [] => "This pack has no demos. D in the workbench saves one.",
            _ => "Each sets a question, reveals a surprise, and shows why, and the fix.",
        };
        let lines = wrapped(words, area.width, Style::new());
        canvas.put_all(&mut area, lines);
        cut_top(&mut area, 1);
        self.menu.draw(demos.iter().map(|demo| Item::new(&demo.title, &demo.id)).collect(), canvas, area);
    }
}
