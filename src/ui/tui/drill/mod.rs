//! The Drill tab's first screen.

mod interview;
mod problems;
mod quiz;
mod terms;
mod unfinished;

use std::sync::Arc;

use interview::Interview;
pub(crate) use quiz::Quiz;
use ratatui::layout::Rect;
pub(crate) use terms::start_interview;
use unfinished::Unfinished;

use super::shell::{Action, Binding, Context, Input, Next, Screen, keys};
use super::widgets::{Canvas, Item, Menu, TextScreen, cut_top, menu};
use crate::course::Pack;
use crate::course::progress::review;
use crate::diagnostic::{Diagnostic, Result, plural};

#[derive(Clone, Copy)]
enum MenuEntry {
    Review,
    Problems,
    Quick,
    Interview,
    Strengths,
}

const ENTRIES: [MenuEntry; 5] =
    [MenuEntry::Review, MenuEntry::Problems, MenuEntry::Quick, MenuEntry::Interview, MenuEntry::Strengths];

pub(crate) struct DrillMenu {
    pack: Arc<Pack>,
    menu: Menu,
}

impl DrillMenu {
    pub(crate) fn new(context: &mut Context) -> Result<Self> {
        let chosen = if context.progress.due(context.now).is_empty() { MenuEntry::Problems } else { MenuEntry::Review };
        let pack = context.pack()?;
        if Unfinished::newest(&pack, context).is_some() {
            "Your last mock interview is unfinished. It can go on where it stopped.".clone_into(&mut context.notice);
        }
        Ok(Self { pack, menu: Menu { chosen: chosen as usize } })
    }

    fn item(&self, entry: MenuEntry, context: &Context) -> Item {
        let progress = &context.progress;
        match entry {
            MenuEntry::Review => {
                let next = progress.concepts.values().map(|concept| concept.due).min();
                let aside = match (progress.due(context.now).len(), next) {
                    (_, None) => "what you miss comes back here".to_owned(),
                    (0, Some(next)) => format!("nothing is due; the next is {}", review::when(next, context.now)),
                    (due, _) => format!("{} due", plural(due, "concept")),
                };
                Item::new("Review", aside)
            }
            MenuEntry::Problems => Item::new("Problems", problems::tally(&self.pack, progress)),
            MenuEntry::Quick => Item::new("Quick questions", "a few seconds each, and they never run out"),
            MenuEntry::Interview => Item::new("Mock interview", "against the clock, with a debrief"),
            MenuEntry::Strengths => Item::new("Strengths", "by concept, and the mistakes that you repeat"),
        }
    }

    fn open(&self, entry: MenuEntry, context: &mut Context) -> Result<Next> {
        let nothing = || Diagnostic::new("Nothing is due. Try a problem, or some quick questions.");
        Ok(match entry {
            MenuEntry::Review => Next::open(Quiz::review(context)?.ok_or_else(nothing)?),
            MenuEntry::Problems => Next::open(problems::Problems::new(self.pack.clone())),
            MenuEntry::Quick => Next::open(Quiz::quick(context.seed(), context)?),
            MenuEntry::Interview => Next::open(terms::TermsMenu::new(context)?),
            MenuEntry::Strengths => {
                Next::open(TextScreen::new(review::strengths(&self.pack, &context.progress, context.now)))
            }
        })
    }
}

impl Screen for DrillMenu {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        [menu::KEYS, &[context.language_key(), keys::HELP, keys::QUIT]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match input {
            Input::Action(Action::Quit) => return Ok(Next::Close),
            Input::Action(Action::Translate) => context.switch_language(),
            _ => {}
        }
        let chosen = self.menu.update(input, ENTRIES.len(), &context.drawn);
        chosen.map_or(Ok(Next::Stay), |at| self.open(ENTRIES[at], context))
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        canvas.heading(&mut area, "Practise for an interview", "");
        cut_top(&mut area, 1);
        self.menu.draw(ENTRIES.map(|entry| self.item(entry, context)).into(), canvas, area);
    }
}
