//! The file picker: first the [`browser`] finds a file, and then the [`review`] shows what it is read as.
//! A pasted table goes straight to the review.

mod browser;
pub(crate) mod listing;
mod recipe;
mod review;

use std::sync::mpsc::{self, Receiver, Sender};

use browser::Browser;
use ratatui::layout::Rect;
use recipe::Origin;
pub(crate) use recipe::Recipe;
use review::Review;

use super::shell::{Action, Binding, Context, Input, Next, Screen};
use super::widgets::Canvas;
use crate::diagnostic::{Result, plural};
use crate::io::import::{self, Loaded};
use crate::session::Session;

/// Brings the table that the user accepts, with its recipe, back to the workbench.
pub(crate) type Picked = Receiver<(Recipe, Loaded)>;

struct Picker {
    browser: Option<Browser>,
    /// In front of the browser.
    review: Option<Review>,
    accepted: Sender<(Recipe, Loaded)>,
}

/// The picker, if this input asks for it.
pub(crate) fn open(input: Input, context: &Context) -> Option<(Next, Picked)> {
    let (browser, review) = match input {
        Input::Action(Action::Open) => (Some(Browser::new(&context.folder)), None),
        Input::Paste(text) if import::is_table(text) => (None, Some(Review::pasted(text))),
        _ => return None,
    };
    let (accepted, picked) = mpsc::channel();
    Some((Next::open(Picker { browser, review, accepted }), picked))
}

/// What `--table` has printed is hidden behind the workbench.
pub(crate) fn greeting(session: &Session) -> Option<String> {
    let notes: usize =
        session.table_names().iter().filter_map(|name| session.loaded(name)).map(|loaded| loaded.notes.len()).sum();
    let summary = format!("{} has {}", session.current(), session.loaded(session.current())?.summary());
    Some(match notes {
        0 => summary,
        _ => format!("Press t for {} on how it was read. {summary}", plural(notes, "note")),
    })
}

impl Screen for Picker {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        self.review.as_ref().map_or_else(browser::keys, Review::keys)
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match (input, &mut self.review, &mut self.browser) {
            (Input::Action(Action::Back), Some(_), Some(_)) => self.review = None,
            (Input::Action(Action::Back), ..) => return Ok(Next::Close),
            (Input::Action(Action::Accept), Some(review), _) => {
                // The workbench under this screen is there to take it.
                self.accepted.send(review.accept()?).ok();
                return Ok(Next::Close);
            }
            (_, Some(review), _) => review.update(input, &context.drawn),
            (Input::Paste(text), ..) if import::is_table(text) => self.review = Some(Review::pasted(text)),
            (_, None, Some(browser)) => self.review = browser.update(input)?.map(Origin::File).map(Review::new),
            (_, None, None) => {}
        }
        Ok(Next::Stay)
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, area: Rect) {
        match (&self.review, &self.browser) {
            (Some(review), _) => review.draw(canvas, area),
            (None, Some(browser)) => browser.draw(canvas, area),
            (None, None) => {}
        }
    }

    fn facts(&self, _: &Context) -> Vec<String> {
        self.review.iter().filter_map(Review::progress).collect()
    }

    fn settle(&mut self, _: &mut Context) -> bool {
        self.review.as_mut().is_some_and(Review::settle)
    }
}
