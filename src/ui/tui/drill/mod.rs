//! The Drill tab's first screen.

mod interview;
mod plan;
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

use super::learn::welcome::Welcome;
use super::shell::{Binding, Context, Input, Next, Screen};
use super::widgets::{Canvas, Item, Menu, TextScreen, menu};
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
    Bugs,
    Plan,
}

const ENTRIES: [MenuEntry; 7] = {
    use MenuEntry::*;
    [Review, Problems, Quick, Interview, Strengths, Bugs, Plan]
};

pub(crate) struct DrillMenu {
    pack: Arc<Pack>,
    menu: Menu,
    welcome: Welcome,
}

impl DrillMenu {
    pub(crate) fn new(context: &mut Context) -> Result<Self> {
        let chosen = if context.progress.due(context.now).is_empty() { MenuEntry::Problems } else { MenuEntry::Review };
        let pack = context.pack()?;
        if Unfinished::newest(&pack, context).is_some() {
            "Your last mock interview is unfinished. It can go on where it stopped.".clone_into(&mut context.notice);
        }
        Ok(Self { pack, menu: Menu { chosen: chosen as usize }, welcome: Welcome::default() })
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
            MenuEntry::Bugs => Item::new("Find the bug", "a query with one mistake, and the stepper to find it"),
            MenuEntry::Plan => Item::new(
                "Plan",
                progress.days_left(context.now).map_or_else(
                    || "a short list for each day before your interview".to_owned(),
                    |days| format!("{} to your interview", plural(days as usize, "day")),
                ),
            ),
            MenuEntry::Strengths => Item::new("Strengths", "by concept, and the mistakes that you repeat"),
        }
    }
}

impl MenuEntry {
    fn open(self, pack: &Arc<Pack>, context: &mut Context) -> Result<Next> {
        let nothing = || Diagnostic::new("Nothing is due. Try a problem, or some quick questions.");
        Ok(match self {
            Self::Review => Next::open(Quiz::review(context)?.ok_or_else(nothing)?),
            Self::Problems => Next::open(problems::Problems::new(pack.clone())),
            Self::Quick => Next::open(Quiz::quick(context.seed(), context)?),
            Self::Interview => Next::open(terms::TermsMenu::new(context)?),
            Self::Bugs => Next::open(Quiz::bugs(None, context.seed(), context)?),
            Self::Plan => Next::open(plan::PlanScreen::new(pack.clone(), context)),
            Self::Strengths => Next::open(TextScreen::new(review::strengths(pack, &context.progress, context.now))),
        })
    }
}

impl Screen for DrillMenu {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        menu::tab_keys(context)
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        if Welcome::is_due(context) {
            return self.welcome.update(input, context);
        }
        self.menu.update_screen(input, ENTRIES.len(), context, |at, context| ENTRIES[at].open(&self.pack, context))
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        if Welcome::is_due(context) {
            return self.welcome.draw(canvas, area);
        }
        canvas.introduce(&mut area, "Practise for an interview", "", "");
        self.menu.draw(ENTRIES.map(|entry| self.item(entry, context)).into(), canvas, area);
    }
}
