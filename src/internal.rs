//! The crate's insides, for its own tests and benchmarks. Nothing here is stable, or meant for other programs.

mod knobs;

use std::time::Duration;

use crossterm::event::Event;
pub use knobs::Knob;

use crate::console::TextOrJson;
use crate::console::printer::{Format, Printer};
use crate::console::trace::{Selection, trace};
use crate::diagnostic::{Result, Span};
use crate::plan::catalog::FAMILIES;
use crate::tui::{self, Look, Request};
use crate::{on_large_stack, session, store};

/// Runs programs in this process. An error comes as the command line would print it.
#[derive(Clone)]
pub struct Session(session::Session);

impl Default for Session {
    fn default() -> Self {
        Self(session::Session::new())
    }
}

impl Session {
    /// What `run --format json` prints.
    pub fn run(&mut self, text: &str) -> Result<String, String> {
        let mut printer = Printer::new(Format::Json, false);
        self.capture(text, |session, program, out| session.run(program, &mut |event| printer.print(event, out)))
    }

    /// What `trace --format json` prints.
    pub fn trace(&mut self, text: &str) -> Result<String, String> {
        self.capture(text, |session, program, out| {
            trace(&session.queries(program)?, TextOrJson::Json, &Selection::default(), out)
        })
    }

    fn capture(
        &mut self,
        text: &str,
        command: impl FnOnce(&mut session::Session, &Span, &mut Vec<u8>) -> Result<()> + Send,
    ) -> Result<String, String> {
        let (program, mut out) = (self.0.source("<text>", text), Vec::new());
        on_large_stack(|| command(&mut self.0, &program, &mut out)).map_err(|error| error.render(false))?;
        Ok(String::from_utf8_lossy(&out).into_owned())
    }
}

/// The workbench without a terminal.
pub struct Workbench(tui::Workbench);

impl Workbench {
    pub fn new(session: Session, program: Option<&str>, ascii: bool, colour: bool) -> Self {
        let program = program.map(|text| session.0.source("<text>", text));
        Self(on_large_stack(|| tui::Workbench::new(session.0, program, Look { ascii, colour })))
    }

    /// Handles an event, and the work that waits for a pause. False if the user has quit.
    pub fn update(&mut self, event: &Event) -> bool {
        on_large_stack(|| {
            let request = self.0.update(event);
            while self.0.settle() {}
            request != Some(Request::Quit)
        })
    }

    pub fn pace(&self) -> Option<Duration> {
        self.0.pace()
    }

    pub fn tick(&mut self) {
        on_large_stack(|| self.0.tick());
    }

    pub fn draw(&mut self, frame: &mut ratatui::Frame) {
        self.0.draw(frame);
    }
}

/// Each sample's name and example.
pub fn samples() -> Vec<(&'static str, &'static str)> {
    store::samples::SAMPLES.iter().map(|sample| (sample.name, sample.example())).collect()
}

/// Every name in the function catalog.
pub fn function_names() -> Vec<&'static str> {
    FAMILIES.iter().flat_map(|(_, entries)| *entries).flat_map(|entry| entry.names).copied().collect()
}
