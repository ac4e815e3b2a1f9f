//! A page that is only read.

use ratatui::layout::Rect;

use super::{Canvas, Pager, shown};
use crate::course::Shown;
use crate::diagnostic::Result;
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen, keys};

pub(crate) struct TextScreen {
    parts: Vec<Shown>,
    reader: Pager,
}

impl TextScreen {
    pub(crate) fn new(parts: Vec<Shown>) -> Self {
        Self { parts, reader: Pager::default() }
    }
}

impl Screen for TextScreen {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        [&[keys::GO_ON], keys::SCROLLING, &[keys::HELP, keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match input {
            Input::Action(Action::Back) => return Ok(Next::Close),
            Input::Action(Action::GoOn) if !context.drawn.has_more_below() => return Ok(Next::Done),
            Input::Action(Action::GoOn) => self.reader.scroll(Action::PageDown, &context.drawn),
            Input::Action(action) => self.reader.scroll(action, &context.drawn),
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, area: Rect) {
        self.reader.draw(canvas, area, shown::rows(&self.parts, area.width), 0..0);
    }
}
