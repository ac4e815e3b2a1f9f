//! One question after another: quick ones or bugs without end, or a review of what is due.

use std::sync::Arc;

use ratatui::layout::Rect;

use crate::course::progress::review::{self, Practice};
use crate::course::quiz::{bug, quick};
use crate::course::{Document, Pack, Shelf, Shown};
use crate::diagnostic::Result;
use crate::ui::tui::learn::exercise::Exercise;
use crate::ui::tui::learn::lesson::PageBody;
use crate::ui::tui::learn::question::Asking;
use crate::ui::tui::shell::keys::{self, bind};
use crate::ui::tui::shell::{Action, Binding, Context, Input, KeyPress, Next, Screen};
use crate::ui::tui::widgets::Canvas;

const SKIP: Binding = bind("Ctrl-N", "skip", "skip to the next one", &[(KeyPress::Control('n'), keys::FORTH)]);

enum Supply {
    Quick,
    Due(Vec<Practice>),
    /// From these drills.
    Bugs(Vec<Arc<Document>>),
}

pub(crate) struct Quiz {
    pack: Arc<Pack>,
    supply: Supply,
    seed: u64,
    at: usize,
    /// For each one before this that was answered.
    rights: Vec<bool>,
    title: String,
    /// What is only read is the summary at the end.
    body: PageBody,
}

impl Quiz {
    pub(crate) fn quick(seed: u64, context: &mut Context) -> Result<Self> {
        Self::new(Supply::Quick, seed, context)
    }

    pub(crate) fn bugs(id: Option<&str>, seed: u64, context: &mut Context) -> Result<Self> {
        let pack = context.pack()?;
        let named = id.map(|id| pack.find(Shelf::Drills, id)).transpose()?;
        Self::new(Supply::Bugs(named.map_or(pack.shelf(Shelf::Drills), std::slice::from_ref).to_vec()), seed, context)
    }

    /// None if nothing is due.
    pub(crate) fn review(context: &mut Context) -> Result<Option<Self>> {
        let due = review::due(&*context.pack()?, &context.progress, context.now);
        (!due.is_empty()).then(|| Self::new(Supply::Due(due), context.seed(), context)).transpose()
    }

    fn new(supply: Supply, seed: u64, context: &mut Context) -> Result<Self> {
        let (title, body) = (String::new(), PageBody::reading(Vec::new()));
        let mut quiz = Self { pack: context.pack()?, supply, seed, at: 0, rights: Vec::new(), title, body };
        quiz.ask(context)?;
        Ok(quiz)
    }

    fn ask(&mut self, context: &Context) -> Result<()> {
        let seed = self.seed.wrapping_add(self.at as u64);
        let practice = match &self.supply {
            Supply::Quick => Some(Practice::Quick(None)),
            Supply::Due(due) => due.get(self.at).cloned(),
            Supply::Bugs(drills) => {
                let bug = bug::bug(drills, context.form(), seed)?;
                self.title = bug.drill.title.clone();
                self.body = PageBody::Exercise(Box::new(Exercise::with_bug(&self.pack, &bug, context)));
                return Ok(());
            }
        };
        (self.title, self.body) = match practice {
            Some(Practice::Quick(concept)) => {
                let quick = quick::question(seed, concept.as_deref(), context.form())?;
                let asking = Asking::new(quick.question, vec![quick.concept.to_owned()], true);
                (self.pack.concept_title(quick.concept).to_owned(), PageBody::Asking(Box::new(asking)))
            }
            Some(Practice::Exercise(document, page)) => {
                let exercise = Exercise::afresh(&self.pack, &document, page, context);
                (document.title.clone(), PageBody::Exercise(Box::new(exercise)))
            }
            None => {
                let score = Shown::Verdict(self.rights.iter().all(|right| *right), format!("{}.", self.score()));
                let parts = [vec![score], review::strengths(&self.pack, &context.progress, context.now)].concat();
                ("done".to_owned(), PageBody::reading(parts))
            }
        };
        Ok(())
    }

    fn was_right(&self) -> Option<bool> {
        match &self.body {
            PageBody::Asking(asking) => asking.was_right(),
            PageBody::Exercise(exercise) => exercise.was_right(),
            _ => None,
        }
    }

    fn score(&self) -> String {
        let rights: Vec<bool> = self.rights.iter().copied().chain(self.was_right()).collect();
        format!("{} of {} right", rights.iter().filter(|right| **right).count(), rights.len())
    }

    fn next(&mut self, context: &mut Context) -> Result<Next> {
        if matches!(self.body, PageBody::Reading(_)) {
            return Ok(Next::Close);
        }
        self.settle(context);
        self.rights.extend(self.was_right());
        (self.at, self.body) = (self.at + 1, PageBody::reading(Vec::new()));
        self.ask(context).map(|()| Next::Stay)
    }
}

impl Screen for Quiz {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        let own = match &self.body {
            PageBody::Asking(asking) if asking.is_typing() => vec![SKIP, keys::LANGUAGE_TYPING],
            PageBody::Asking(asking) if asking.was_right().is_none() => vec![SKIP, keys::LANGUAGE],
            PageBody::Asking(_) => vec![SKIP.hinted("")],
            PageBody::Exercise(exercise) if !exercise.is_typing() => vec![SKIP],
            _ => Vec::new(),
        };
        keys::with(self.body.screen().keys(context), own)
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match (input, &self.body) {
            (Input::Action(Action::Page(_)), _) => self.next(context),
            (Input::Action(Action::Translate), body)
                if matches!(body, PageBody::Asking(_)) || matches!(self.supply, Supply::Bugs(_)) =>
            {
                context.switch_form();
                self.ask(context).map(|()| Next::Stay)
            }
            _ => match self.body.screen_mut().update(input, context)? {
                Next::Done => self.next(context),
                next => Ok(next),
            },
        }
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        let (title, aside) = match &self.supply {
            Supply::Bugs(_) => (format!("Find the bug: {}", self.title), self.score()),
            Supply::Due(due) => {
                (format!("Review: {}", self.title), format!("{} of {}", due.len().min(self.at + 1), due.len()))
            }
            // The concept would give the answer away.
            Supply::Quick if self.was_right().is_none() => (format!("Question {}", self.at + 1), self.score()),
            Supply::Quick => (format!("Question {}: {}", self.at + 1, self.title), self.score()),
        };
        canvas.heading(&mut area, &title, &aside);
        self.body.screen().draw(context, canvas, area);
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        self.body.screen_mut().settle(context)
    }
}
