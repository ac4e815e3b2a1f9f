//! The plan for the days before an interview.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::terms::TermsMenu;
use crate::course::Pack;
use crate::course::progress::DAY;
use crate::course::progress::plan::{self, Entry, LONGEST};
use crate::diagnostic::{Result, plural};
use crate::ui::tui::learn::lesson::Lesson;
use crate::ui::tui::shell::keys::{self, bind};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::{Canvas, Item, Menu, menu};

const DAYS: Binding = bind("←→", "days", "move the interview a day nearer, or further off (also h l)", keys::SIDEWAYS);
const USUAL_DAYS: u32 = 5;

pub(super) struct PlanScreen {
    pack: Arc<Pack>,
    days: u32,
    /// Each with its day. They hold still while the learner works through them.
    entries: Vec<(usize, Entry)>,
    menu: Menu,
}

impl PlanScreen {
    pub(super) fn new(pack: Arc<Pack>, context: &mut Context) -> Self {
        let mut screen = Self { pack, days: 0, entries: Vec::new(), menu: Menu::default() };
        screen.set_days(context.progress.days_left(context.now).unwrap_or(USUAL_DAYS), context);
        screen
    }

    fn set_days(&mut self, days: u32, context: &mut Context) {
        self.days = days.clamp(1, LONGEST);
        let day = context.now.div_euclid(DAY) + i64::from(self.days);
        context.progress.change(move |progress| progress.interview = Some(day));
        let lists = plan::plan(&self.pack, &context.progress, self.days, context.now).into_iter().enumerate();
        self.entries = lists.flat_map(|(day, list)| list.into_iter().map(move |entry| (day, entry))).collect();
    }
}

impl Screen for PlanScreen {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        [menu::KEYS, &[DAYS, context.form_key(), keys::HELP, keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match input {
            Input::Action(Action::Left) => self.set_days(self.days - 1, context),
            Input::Action(Action::Right) => self.set_days(self.days + 1, context),
            _ => {}
        }
        self.menu.update_screen(input, self.entries.len(), context, |at, context| {
            Ok(match &self.entries[at].1 {
                Entry::Lesson(document) | Entry::Problem(document) => {
                    Next::open(Lesson::open(&self.pack, document, context))
                }
                Entry::Mock => Next::open(TermsMenu::new(context)?),
            })
        })
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        let title = format!("My interview is in {}", plural(self.days as usize, "day"));
        canvas.introduce(&mut area, &title, "", "The commonest patterns come first, and so does what you miss.");
        let item = |(at, (day, entry)): (usize, &(usize, Entry))| {
            let is_first = at == 0 || self.entries[at - 1].0 != *day;
            let title = format!("{:<11}{}", if is_first { plan::day_name(*day) } else { String::new() }, entry.title());
            let Entry::Problem(drill) = entry else { return Item::new(title, "") };
            let work = context.progress.drill(drill);
            Item::new(title, format!("{:<6}  {}", drill.about.level, drill.about.asked_as))
                .marked(work.is_some_and(|work| work.passed), work.is_some())
        };
        self.menu.draw(self.entries.iter().enumerate().map(item).collect(), canvas, area);
    }
}
