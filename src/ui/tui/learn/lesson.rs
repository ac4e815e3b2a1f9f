//! A lesson or a drill, page by page.

use std::sync::Arc;
use std::time::Duration;

use ratatui::layout::Rect;

use super::exercise::Exercise;
use super::question::Asking;
use crate::course::progress::Bookmark;
use crate::course::{Document, Focus, Moment, Pack, PageKind, Shelf, Shown};
use crate::diagnostic::{Diagnostic, Result};
use crate::explain::walk::Stage;
use crate::ui::tui::shell::keys::{self, BACK, FORTH, KeyPress::Control, LEFT, RIGHT, bind, c};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::{Canvas, TextScreen, cut_top};
use crate::ui::tui::workbench::{Role, Workbench};

const TURN: Binding = bind(
    "←→",
    "page",
    "the page before, the next page (also h l)",
    &[(LEFT, BACK), (c('h'), BACK), (RIGHT, FORTH), (c('l'), FORTH)],
);
/// For the pages on which the arrows step, or move in a text.
const TURN_ANYWHERE: Binding = bind(
    "Ctrl-B/N",
    "",
    "the page before, the next page (also F7 F8)",
    &[(Control('b'), BACK), (Control('n'), FORTH), (keys::f(7), BACK), (keys::f(8), FORTH)],
);

pub(crate) struct Lesson {
    pack: Arc<Pack>,
    document: Arc<Document>,
    page: usize,
    body: PageBody,
    /// A prediction has been answered since the lesson was opened.
    predicted: bool,
}

/// The screen inside a lesson or a quiz.
pub(crate) enum PageBody {
    Reading(TextScreen),
    Asking(Box<Asking>),
    Stepping(Box<Workbench>),
    Exercise(Box<Exercise>),
}

impl PageBody {
    /// A page that fails shows its error.
    fn new(pack: &Arc<Pack>, document: &Arc<Document>, at: usize, context: &Context) -> Self {
        let (page, form) = (&document.pages[at], context.form());
        let body = || {
            Ok(match &page.kind {
                PageKind::Read => Self::reading(document.show(&page.blocks, form)),
                // A prediction comes before its lesson, so a miss says nothing about what was learnt.
                PageKind::Predict(query, focus) => {
                    let question = document.question(page, query, focus, form)?;
                    Self::Asking(Box::new(Asking::new(question, Vec::new(), false)))
                }
                PageKind::Step(query, focus) => {
                    let moment = document.moment(query, focus, form)?;
                    let mut caption = document.show(&page.blocks, form);
                    caption.retain(|part| matches!(part, Shown::Prose { .. }));
                    let subjects = document.pages.iter().filter_map(|page| match &page.kind {
                        PageKind::Step(_, focus) | PageKind::Predict(_, focus) => focus.pitfall.clone(),
                        _ => None,
                    });
                    Self::Stepping(Box::new(
                        Workbench::at(&moment, focus, Role::Page, caption, context).warning_of(subjects.collect()),
                    ))
                }
                PageKind::Exercise(_) => Self::Exercise(Box::new(Exercise::new(pack, document, at, context))),
            })
        };
        body().unwrap_or_else(|fault| Self::reading(vec![Shown::Refusal(fault)]))
    }

    pub(crate) fn reading(parts: Vec<Shown>) -> Self {
        Self::Reading(TextScreen::new(parts))
    }

    pub(crate) fn screen(&self) -> &dyn Screen {
        match self {
            Self::Reading(screen) => screen,
            Self::Asking(screen) => screen.as_ref(),
            Self::Stepping(screen) => screen.as_ref(),
            Self::Exercise(screen) => screen.as_ref(),
        }
    }

    pub(crate) fn screen_mut(&mut self) -> &mut dyn Screen {
        match self {
            Self::Reading(screen) => screen,
            Self::Asking(screen) => screen.as_mut(),
            Self::Stepping(screen) => screen.as_mut(),
            Self::Exercise(screen) => screen.as_mut(),
        }
    }
}

impl Lesson {
    /// Opens where the learner stopped, if that was in this lesson.
    pub(crate) fn open(pack: &Arc<Pack>, document: &Arc<Document>, context: &mut Context) -> Self {
        let own = |bookmark: &&Bookmark| document.shelf == Shelf::Course && bookmark.lesson == document.id;
        let page = context.progress.bookmark.as_ref().filter(own).map(|bookmark| bookmark.page);
        let page = page.filter(|page| *page < document.pages.len()).unwrap_or(0);
        let body = PageBody::new(pack, document, page, context);
        let lesson = Self { pack: pack.clone(), document: document.clone(), page, body, predicted: false };
        lesson.leave_bookmark(context);
        lesson
    }

    fn leave_bookmark(&self, context: &mut Context) {
        if self.document.shelf == Shelf::Course {
            let bookmark = Bookmark { lesson: self.document.id.clone(), page: self.page };
            context.progress.change(move |progress| progress.bookmark = Some(bookmark.clone()));
        }
    }

    fn turn_to(&mut self, page: usize, context: &mut Context) -> Next {
        self.body.screen_mut().settle(context);
        self.predicted |= matches!(&self.body, PageBody::Asking(asking) if asking.was_right().is_some());
        if page == self.document.pages.len() {
            if self.document.shelf == Shelf::Course {
                self.finish(context);
            }
            return Next::Close;
        }
        (self.page, self.body) = (page, PageBody::new(&self.pack, &self.document, page, context));
        self.leave_bookmark(context);
        Next::Stay
    }

    /// What the learner has yet to do before the lesson counts as done.
    fn left_to_do(&self, context: &Context) -> Option<&'static str> {
        let mut exercises = self.document.exercise_pages().peekable();
        if exercises.peek().is_some() {
            let passed = exercises.all(|page| context.progress.has_passed(&self.document.key(page)));
            return (!passed).then_some("pass its exercise");
        }
        let asks = self.document.pages.iter().any(|page| matches!(page.kind, PageKind::Predict(..)));
        (asks && !self.predicted).then_some("answer a prediction")
    }

    fn finish(&self, context: &mut Context) {
        let id = self.document.id.clone();
        let next = self.pack.shelf(Shelf::Course).iter().skip_while(|lesson| lesson.id != id).nth(1);
        context.notice = match next {
            Some(next) => format!("That was \"{}\". Enter opens \"{}\".", self.document.title, next.title),
            None => "That was the last lesson. Ctrl-T goes to the drills.".to_owned(),
        };
        let left = self.left_to_do(context).filter(|_| !context.progress.finished.contains(&id));
        if let Some(left) = left {
            context.notice += &format!(" This lesson counts as done once you {left}.");
        }
        let bookmark = next.map(|next| Bookmark { lesson: next.id.clone(), page: 0 });
        context.progress.change(move |progress| {
            progress.finished.extend(left.is_none().then(|| id.clone()));
            progress.bookmark.clone_from(&bookmark);
        });
    }

    fn explore(&self, context: &Context) -> Result<Next> {
        let query = self.document.query_near(self.page).ok_or_else(|| Diagnostic::new("This lesson has no query."))?;
        let moment = Moment::new(self.document.session(query)?, self.document.source(query, context.form())?);
        let focus = Focus { stage: Some(Stage::Input), ..Focus::default() };
        Ok(Next::open(Workbench::at(&moment, &focus, Role::Visit, Vec::new(), context)))
    }

    fn own_keys(&self) -> Vec<Binding> {
        let turn = TURN.hinted_if(self.document.pages.len() > 1);
        match &self.body {
            PageBody::Reading(_) => vec![turn, keys::EXPLORE, keys::LANGUAGE, TURN_ANYWHERE],
            PageBody::Asking(asking) if asking.is_typing() => vec![TURN_ANYWHERE.hinted("page"), keys::LANGUAGE_TYPING],
            PageBody::Asking(_) => vec![turn, keys::LANGUAGE, TURN_ANYWHERE],
            PageBody::Stepping(workbench) if workbench.is_stepping() || workbench.is_reading() => {
                vec![TURN_ANYWHERE, keys::LANGUAGE.hinted("")]
            }
            PageBody::Exercise(exercise) if !exercise.is_typing() && self.document.pages.len() > 1 => {
                vec![turn, TURN_ANYWHERE]
            }
            _ => Vec::new(),
        }
    }
}

impl Screen for Lesson {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        let (keys, own) = (self.body.screen().keys(context), self.own_keys());
        // In the stepper its own keys fill the hint bar, and the lesson's only have to win over them.
        if matches!(self.body, PageBody::Stepping(_)) { [own, keys].concat() } else { keys::with(keys, own) }
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        Ok(match (input, &mut self.body) {
            (Input::Action(Action::Page(by)), _) => {
                self.page.checked_add_signed(by).map_or(Next::Stay, |page| self.turn_to(page, context))
            }
            (Input::Action(Action::Translate), PageBody::Reading(_) | PageBody::Asking(_) | PageBody::Stepping(_)) => {
                context.switch_form();
                self.turn_to(self.page, context)
            }
            (Input::Action(Action::Explore), PageBody::Reading(_)) => self.explore(context)?,
            (_, body) => match body.screen_mut().update(input, context)? {
                Next::Done => self.turn_to(self.page + 1, context),
                next => next,
            },
        })
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        let (pages, page) = (self.document.pages.len(), &self.document.pages[self.page]);
        match pages {
            1 => canvas.heading(&mut area, &self.document.title, &self.document.about.level.to_string()),
            _ => canvas.heading(&mut area, &page.title, &format!("{} of {pages}", self.page + 1)),
        }
        let spacious = area.height > 24 || matches!(self.body, PageBody::Reading(_));
        cut_top(&mut area, spacious.into());
        self.body.screen().draw(context, canvas, area);
    }

    fn facts(&self, context: &Context) -> Vec<String> {
        match &self.body {
            PageBody::Stepping(workbench) => workbench.facts(context),
            _ if self.document.pages.len() == 1 => vec![self.document.form(context.form()).to_string()],
            _ => vec![
                crate::diagnostic::printable(&self.document.marked_title()),
                self.document.form(context.form()).to_string(),
            ],
        }
    }

    fn help(&self, context: &Context) -> Vec<(&'static str, Vec<Binding>)> {
        let own = Some(("In a lesson", self.own_keys())).filter(|(_, keys)| !keys.is_empty());
        own.into_iter().chain(self.body.screen().help(context)).collect()
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        self.body.screen_mut().settle(context)
    }

    fn pace(&self) -> Option<Duration> {
        self.body.screen().pace()
    }
}
