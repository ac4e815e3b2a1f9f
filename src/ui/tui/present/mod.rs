//! The list of demos.

pub(crate) mod presenter;
pub(crate) mod slide;
pub(crate) mod speaker;

use std::sync::Arc;

use ratatui::layout::Rect;

use super::shell::{Binding, Context, Input, Next, Screen};
use super::widgets::{Canvas, Item, Menu, menu};
use crate::course::{Pack, Shelf};
use crate::diagnostic::Result;
use presenter::Presenter;

pub(crate) struct Demos {
    pack: Arc<Pack>,
    /// The title and the id of each demo, and then of each talk.
    items: Vec<(String, String)>,
    menu: Menu,
}

impl Demos {
    /// Opens on the demo that was shown last.
    pub(crate) fn new(context: &mut Context) -> Result<Self> {
        let pack = context.pack()?;
        let last = context.last_slide.as_ref().map(|(id, _)| id);
        let demos = pack.shelf(Shelf::Demos).iter().map(|demo| (demo.title.clone(), demo.id.clone()));
        let talks = pack
            .talks
            .keys()
            .filter_map(|id| pack.talk(id).ok())
            .map(|talk| (format!("A talk: {}", talk.title), talk.id));
        let items: Vec<_> = demos.chain(talks).collect();
        let chosen = items.iter().position(|(_, id)| Some(id) == last).unwrap_or(0);
        Ok(Self { pack, items, menu: Menu { chosen } })
    }
}

impl Screen for Demos {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        menu::tab_keys(context)
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        let open = |at: usize, context: &mut Context| {
            Ok(Next::open(Presenter::open(self.pack.talk(&self.items[at].1)?, context)))
        };
        self.menu.update_screen(input, self.items.len(), context, open)
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, mut area: Rect) {
        let words = match self.items[..] {
            [] => "This pack has no demos. D in the workbench saves one.",
            _ => "Each asks the room, reveals the answer, and shows why.",
        };
        canvas.introduce(&mut area, "Demos for a room", "", words);
        self.menu.draw(self.items.iter().map(|(title, id)| Item::new(title, id)).collect(), canvas, area);
    }
}
