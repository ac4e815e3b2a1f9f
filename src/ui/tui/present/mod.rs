//! The list of demos.

pub(crate) mod presenter;
pub(crate) mod slide;

use std::sync::Arc;

use ratatui::layout::Rect;

use super::shell::{Binding, Context, Input, Next, Screen};
use super::widgets::{Canvas, Item, Menu, menu};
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
        menu::tab_keys(context)
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        let demos = self.pack.shelf(Shelf::Demos);
        let open = |at: usize, context: &mut Context| Ok(Next::open(Presenter::open(demos[at].clone(), context)));
        self.menu.update_screen(input, demos.len(), context, open)
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, mut area: Rect) {
        let demos = self.pack.shelf(Shelf::Demos);
        let words = match demos {
            [] => "This pack has no demos. D in the workbench saves one.",
            _ => "Each sets a question, reveals a surprise, and shows why, and the fix.",
        };
        canvas.introduce(&mut area, "Demos for a room", "", words);
        self.menu.draw(demos.iter().map(|demo| Item::new(&demo.title, &demo.id)).collect(), canvas, area);
    }
}
