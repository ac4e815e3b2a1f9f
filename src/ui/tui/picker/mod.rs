//! The file picker: first the [`browser`] finds a file, and then the [`review`] shows what it is read as.
//! A pasted table or page goes straight to the review.

mod browser;
pub(crate) mod listing;
mod recipe;
mod review;

use std::sync::mpsc::{self, Receiver, Sender};

use browser::Browser;
use itertools::Itertools;
use ratatui::layout::Rect;
use recipe::Origin;
use review::Review;

use super::shell::{Action, Binding, Context, Input, Next, Screen};
use super::widgets::Canvas;
use crate::diagnostic::{Result, plural};
use crate::io::import::{self};
use crate::session::Session;

pub(crate) use recipe::Recipe;

pub(crate) enum Choice {
    Tables(Recipe, crate::io::import::problem::Problem),
    /// With its text.
    Program(std::path::PathBuf, String),
}

/// Brings what the user accepts back to the workbench.
pub(crate) type Picked = Receiver<Choice>;

struct Picker {
    browser: Option<Browser>,
    /// In front of the browser.
    review: Option<Review>,
    accepted: Sender<Choice>,
    /// The names of the tables that a paste must not replace.
    taken: Vec<String>,
}

/// The picker, if this input asks for it.
pub(crate) fn open(input: Input, session: &Session, context: &Context) -> Option<(Next, Picked)> {
    let taken = session.table_names().into_iter().filter(|name| session.tables.sample(name).is_none()).collect_vec();
    let (browser, review) = match input {
        Input::Action(Action::Open) => (Some(Browser::new(&context.folder)), None),
        Input::Paste(text) if import::is_table(text) || session.is_page(text) => {
            (None, Some(Review::pasted(text, &taken)))
        }
        _ => return None,
    };
    let (accepted, picked) = mpsc::channel();
    Some((Next::open(Picker { browser, review, accepted, taken }), picked))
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
                let (recipe, problem) = review.accept(&self.taken)?;
                self.accepted.send(Choice::Tables(recipe, problem)).ok();
                return Ok(Next::Close);
            }
            (_, Some(review), _) => review.update(input, &context.drawn),
            (Input::Paste(text), ..) if import::is_table(text) || context.session.is_page(text) => {
                self.review = Some(Review::pasted(text, &self.taken))
            }
            (_, None, Some(browser)) => match browser.update(input)? {
                Some(path) if crate::io::notebook::is_program_file(&path) => {
                    let text = crate::io::notebook::read(&path)?;
                    self.accepted.send(Choice::Program(path, text)).ok();
                    return Ok(Next::Close);
                }
                path => self.review = path.map(|path| Review::new(import::table_name(&path), Origin::File(path))),
            },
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
