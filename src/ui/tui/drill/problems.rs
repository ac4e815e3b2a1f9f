//! The bank of problems.

use std::sync::Arc;

use itertools::Itertools;
use ratatui::layout::Rect;

use crate::course::progress::{Progress, Work};
use crate::course::{Document, Pack, Shelf};
use crate::diagnostic::Result;
use crate::ui::tui::learn::lesson::Lesson;
use crate::ui::tui::shell::keys::{self, bind};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::{Canvas, Item, Menu, menu};

const PATTERN: Binding = bind("←→", "pattern", "show only one pattern's problems (also h l)", keys::SIDEWAYS);

pub(crate) struct Problems {
    pack: Arc<Pack>,
    /// Each pattern, after None for all of them. The first is the one that is shown.
    patterns: Vec<Option<String>>,
    menu: Menu,
}

fn work<'a>(drill: &Document, progress: &'a Progress) -> Option<&'a Work> {
    progress.exercises.get(&drill.key(drill.exercise_pages().next()?))
}

pub(crate) fn tally(pack: &Pack, progress: &Progress) -> String {
    let drills = pack.shelf(Shelf::Drills);
    let solved = drills.iter().filter(|drill| work(drill, progress).is_some_and(|work| work.passed));
    format!("{} of {} solved", solved.count(), drills.len())
}

impl Problems {
    pub(crate) fn new(pack: Arc<Pack>) -> Self {
        let patterns = pack.shelf(Shelf::Drills).iter().flat_map(|drill| drill.about.patterns.clone());
        let patterns = [None].into_iter().chain(patterns.sorted().dedup().map(Some)).collect();
        Self { pack, patterns, menu: Menu::default() }
    }

    fn listed(&self) -> Vec<Arc<Document>> {
        let fits =
            |drill: &&Arc<Document>| self.patterns[0].as_ref().is_none_or(|own| drill.about.patterns.contains(own));
        self.pack.shelf(Shelf::Drills).iter().filter(fits).cloned().collect()
    }
}

impl Screen for Problems {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        [menu::KEYS, &[PATTERN, context.form_key(), keys::HELP, keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match input {
            Input::Action(Action::Left) => self.patterns.rotate_right(1),
            Input::Action(Action::Right) => self.patterns.rotate_left(1),
            _ => {}
        }
        let listed = self.listed();
        let open = |at: usize, context: &mut Context| Ok(Next::open(Lesson::open(&self.pack, &listed[at], context)));
        self.menu.update_screen(input, listed.len(), context, open)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        let title = format!("Problems: {}", self.patterns[0].as_deref().unwrap_or("all patterns"));
        canvas.introduce(&mut area, &title, &tally(&self.pack, &context.progress), "");
        let item = |drill: Arc<Document>| {
            let (work, about) = (work(&drill, &context.progress), &drill.about);
            Item::new(&drill.title, format!("{:<6}  {}", about.level, about.patterns.join(", ")))
                .marked(work.is_some_and(|work| work.passed), work.is_some())
        };
        self.menu.draw(self.listed().into_iter().map(item).collect(), canvas, area);
    }
}
