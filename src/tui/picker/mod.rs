//! The file picker: first the [`browser`] finds a file, and then the [`review`] shows what it is read as.
//! A pasted table goes straight to the review.

mod browser;
mod recipe;
mod review;

use std::sync::mpsc::{self, Receiver, Sender};

use browser::Browser;
use ratatui::layout::Rect;
pub(crate) use recipe::Recipe;
use recipe::Source;
use review::Review;

use super::editor::Editor;
use super::keys::{Action, Binding};
use super::screen::{Context, Input, Next, Screen};
use super::tools::example;
use super::view::Canvas;
use super::workbench::{Mode, Workbench};
use crate::diagnostic::{Result, plural};
use crate::session::Session;
use crate::store::load::{self, Loaded};

/// Brings the table that the user accepts, with its recipe, back to the workbench.
pub(crate) type Picked = Receiver<(Recipe, Loaded)>;

struct Picker {
    browser: Option<Browser>,
    /// In front of the browser.
    review: Option<Review>,
    accepted: Sender<(Recipe, Loaded)>,
}

impl Workbench {
    /// The picker, if this input asks for it.
    pub(super) fn picker(&mut self, input: Input, context: &Context) -> Option<Next> {
        let (browser, review) = match input {
            Input::Action(Action::Open) => (Some(Browser::new(&context.folder)), None),
            Input::Paste(text) if !matches!(self.mode, Mode::Answering(..)) && load::is_table(text) => {
                (None, Some(Review::new(Source::Paste(text.to_owned()))))
            }
            _ => return None,
        };
        let (accepted, picked) = mpsc::channel();
        (self.picked, self.playing) = (Some(picked), false);
        Some(Next::open(Picker { browser, review, accepted }))
    }

    /// Turns to the table that was picked, if there is one.
    pub(super) fn take_picked(&mut self) -> bool {
        let Some((recipe, loaded)) = self.picked.take().and_then(|picked| picked.try_recv().ok()) else { return false };
        self.start_new_draft();
        self.change(|workbench| {
            workbench.session.adopt(&recipe.name, loaded);
            workbench.keep_table(recipe);
            (workbench.editor, workbench.stepper) = (Editor::new(&example(&workbench.session)), None);
        });
        self.mode = Mode::Stepping;
        true
    }
}

/// What `--table` has printed is hidden behind the workbench.
pub(crate) fn greeting(session: &Session) -> Option<String> {
    let notes: usize =
        session.table_names().iter().filter_map(|name| session.loaded(name)).map(|loaded| loaded.notes.len()).sum();
    session.loaded(session.current()).map(|loaded| match notes {
        0 => format!("{} has {}", session.current(), loaded.summary()),
        _ => format!(
            "Press t for {} on how it was read. {} has {}",
            plural(notes, "note"),
            session.current(),
            loaded.summary()
        ),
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
            (Input::Paste(text), ..) if load::is_table(text) => {
                self.review = Some(Review::new(Source::Paste(text.to_owned())))
            }
            (_, None, Some(browser)) => {
                self.review = browser.update(input)?.map(|path| Review::new(Source::File(path)))
            }
            (_, None, None) => {}
        }
        Ok(Next::Stay)
    }

    fn draw(&self, _: &Context, canvas: &mut Canvas, area: Rect) {
        match (&self.review, &self.browser) {
            (Some(review), _) => review.draw(canvas, area),
            (None, browser) => browser.iter().for_each(|browser| browser.draw(canvas, area)),
        }
    }

    fn facts(&self, _: &Context) -> Vec<String> {
        self.review.iter().filter_map(Review::progress).collect()
    }

    fn settle(&mut self, _: &mut Context) -> bool {
        self.review.as_mut().is_some_and(Review::settle)
    }
}
