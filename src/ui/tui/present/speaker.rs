//! The speaker's own screen, in a second terminal. It follows the talk through a file in the data folder.

use std::time::Duration;

use ratatui::layout::Rect;
use serde::{Deserialize, Serialize};

use crate::course::{Shown, page};
use crate::diagnostic::Result;
use crate::io::data_folder::{Saved, Versioned};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen, keys};
use crate::ui::tui::widgets::{Canvas, Pager, shown};

const PACE: Duration = Duration::from_millis(250);

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Prompt {
    pub title: String,
    /// Such as `3/12`.
    pub count: String,
    /// When the talk was opened, in seconds since 1970.
    pub began: i64,
    /// The minutes between which this demo is planned.
    pub planned: Option<(u64, u64)>,
    pub lines: Vec<Line>,
}

/// A part of a page, which the follower wraps to its own width.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Line {
    Heading(String),
    Words(String),
    Text(String),
}

impl Versioned for Prompt {
    const VERSION: u64 = 1;
}

impl Prompt {
    pub(crate) fn open(context: &Context) -> Saved<Self> {
        Saved::open(context.home.as_ref().map(|home| home.join("speaker.json")))
    }

    /// Nothing if there are no parts.
    pub(crate) fn add(&mut self, heading: &str, parts: &[Shown]) {
        let line = |part: &Shown| match (part, page::text(std::slice::from_ref(part))) {
            (Shown::Prose { .. }, text) => Line::Words(text),
            (_, text) => Line::Text(textwrap::dedent(&text)),
        };
        self.lines.extend((!parts.is_empty()).then(|| Line::Heading(heading.to_owned())));
        self.lines.extend(parts.iter().map(line));
    }
}

pub(crate) struct Follower {
    prompt: Prompt,
    reader: Pager,
}

impl Follower {
    pub(crate) fn new(context: &Context) -> Self {
        Self { prompt: Prompt::open(context).clone(), reader: Pager::default() }
    }
}

impl Screen for Follower {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        [keys::SCROLLING, &[keys::HELP, keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match input {
            Input::Action(Action::Back) => return Ok(Next::Close),
            Input::Action(action) => self.reader.scroll(action, &context.drawn),
            _ => {
                let now = Self::new(context);
                if now.prompt != self.prompt {
                    *self = now;
                }
            }
        }
        Ok(Next::Stay)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        let Prompt { title, count, began, planned, lines } = &self.prompt;
        if count.is_empty() {
            let words =
                "Start `framewalk present` in another terminal. Its notes, answers and next slide will show here.";
            let lines = shown::lines(&Shown::words(words), area.width);
            return canvas.put_all(&mut area, lines);
        }
        let planned = planned.map(|(from, to)| format!(", planned {from} to {to}")).unwrap_or_default();
        canvas.heading(
            &mut area,
            title,
            &format!("{count} · minute {}{planned}", context.now.saturating_sub(*began).max(0) / 60),
        );
        let part = |line: &Line| match line {
            Line::Heading(words) => Shown::Heading(words.clone()),
            Line::Words(words) => Shown::plain(words),
            Line::Text(text) => Shown::Text(text.clone()),
        };
        self.reader.draw(canvas, area, shown::rows(&lines.iter().map(part).collect::<Vec<_>>(), area.width), 0..0);
    }

    fn pace(&self) -> Option<Duration> {
        Some(PACE)
    }
}
