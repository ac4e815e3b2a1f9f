//! The page that lists a screen's keys.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::keys::{self, Action, Binding};
use super::screen::{Context, Input, Next, Screen};
use crate::diagnostic::Result;
use crate::ui::tui::widgets::{Canvas, Pager, PagerLine, theme, wrapped};
use crate::value::show::pad;

const KEYS_WIDTH: usize = 11;

pub(crate) struct Help {
    sections: Vec<(&'static str, Vec<Binding>)>,
    reader: Pager,
}

impl Help {
    pub(crate) fn new(mut sections: Vec<(&'static str, Vec<Binding>)>) -> Self {
        sections.push(("Everywhere", keys::EVERYWHERE.to_vec()));
        Self { sections, reader: Pager::default() }
    }
}

impl Screen for Help {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        [keys::SCROLLING, &[keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match input {
            Input::Action(Action::Back) => return Ok(Next::Close),
            Input::Action(action) => self.reader.scroll(action, &context.drawn),
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn facts(&self, _: &Context) -> Vec<String> {
        Vec::new()
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, mut area: Rect) {
        canvas.heading(&mut area, "Keys", "");
        let binding = |binding: &Binding| {
            let labels = [binding.label].into_iter().chain(std::iter::repeat(""));
            let line = |(label, words): (&str, Line<'static>)| {
                Line::from_iter([Span::styled(pad(label, KEYS_WIDTH, false), theme::KEY)].into_iter().chain(words))
            };
            labels.zip(wrapped(binding.help, area.width - KEYS_WIDTH as u16, Style::new())).map(line).collect_vec()
        };
        let lines = self.sections.iter().flat_map(|(title, bindings)| {
            let title = Line::styled(*title, theme::STRONG);
            [Line::default(), title].into_iter().chain(bindings.iter().flat_map(binding))
        });
        self.reader.draw(canvas, area, lines.map(PagerLine::from).collect(), 0..0);
    }
}
