//! The full-screen program without a terminal.

use std::path::PathBuf;
use std::time::Duration;

use crossterm::event::Event;

use super::Session;
use crate::course::Pack;
use crate::course::progress::interview::Terms;
use crate::on_large_stack;
use crate::plan::dialect;
use crate::ui::tui::{self, Context, Look, Request};

pub struct App(tui::App);

#[derive(Clone, Default)]
pub struct Setting {
    pub session: Session,
    pub ascii: bool,
    pub no_colour: bool,
    pub motion: bool,
    /// Otherwise a learner who has not chosen writes Spark's SQL.
    pub asks_form: bool,
    /// For progress, and for what is saved. Without one nothing is kept.
    pub home: Option<PathBuf>,
    pub pack: Option<PathBuf>,
    /// In seconds. It moves only when it is told to.
    pub now: i64,
}

#[derive(Clone, Copy)]
pub enum Start<'a> {
    Workbench(Option<&'a str>),
    Learn(Option<&'a str>),
    Drill(Option<&'a str>),
    Present(Option<&'a str>),
    Follow,
    Quick { seed: u64 },
    Bugs { id: Option<&'a str>, seed: u64 },
    Interview { minutes: u32, seed: u64 },
}

impl App {
    pub fn new(start: Start, setting: Setting) -> Self {
        let start = match start {
            Start::Workbench(text) => tui::Start::Workbench(text.map(|text| setting.session.0.source("<text>", text))),
            Start::Learn(id) => tui::Start::Learn(id.map(str::to_owned)),
            Start::Drill(id) => tui::Start::Drill(id.map(str::to_owned)),
            Start::Present(id) => tui::Start::Present(id.map(str::to_owned)),
            Start::Follow => tui::Start::Follow,
            Start::Bugs { id, seed } => tui::Start::Bugs(id.map(str::to_owned), Some(seed)),
            Start::Quick { seed } => tui::Start::Quick(Some(seed)),
            Start::Interview { minutes, seed } => tui::Start::Interview(Terms { minutes, level: None, seed }),
        };
        let app = on_large_stack(|| {
            let pack = setting.pack.map(|folder| Pack::open(Some(&folder))).transpose()?;
            let look = Look { ascii: setting.ascii, colour: !setting.no_colour, motion: setting.motion };
            let mut context = Context::new(setting.session.0, pack, setting.home.clone(), look, setting.now);
            context.folder = setting.home.unwrap_or_else(std::env::temp_dir);
            if !setting.asks_form && context.progress.language.is_none() && !matches!(start, tui::Start::Workbench(_)) {
                context.set_form(Default::default());
            }
            start.app(context)
        });
        Self(app.unwrap_or_else(|error| panic!("{}", dialect::render(&error, false))))
    }

    /// Handles an event, and the work that waits for a pause. False if the user has quit.
    pub fn update(&mut self, event: &Event) -> bool {
        on_large_stack(|| {
            let request = self.0.update(event);
            while self.0.settle() {}
            !matches!(request, Some(Request::Quit))
        })
    }

    pub fn pace(&self) -> Option<Duration> {
        self.0.pace()
    }

    /// Moves the clock on, and lets what is playing or timed take its turn.
    pub fn wait(&mut self, seconds: i64) {
        self.0.context.now += seconds;
        on_large_stack(|| self.0.tick());
    }

    pub fn draw(&mut self, frame: &mut ratatui::Frame) {
        self.0.draw(frame.buffer_mut());
    }
}
