//! The bank of problems, narrowed as the learner types.

use std::sync::Arc;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::course::progress::Progress;
use crate::course::{Document, Pack, Shelf};
use crate::diagnostic::Result;
use crate::ui::tui::learn::lesson::Lesson;
use crate::ui::tui::shell::keys::{self, bind};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::{Canvas, Editor, Item, Menu, cut_bottom};

const KEYS: [Binding; 7] = [
    bind("↑↓", "choose", "choose (also the wheel)", keys::UPRIGHT_TYPING),
    bind("Enter", "open", "open (also a click)", &[keys::ENTER]),
    bind(
        "←→",
        "pattern",
        "show only one pattern's problems",
        &[(keys::LEFT, Action::Left), (keys::RIGHT, Action::Right)],
    ),
    keys::PAGES_TYPING,
    keys::LANGUAGE_TYPING,
    keys::HELP_TYPING,
    keys::CLOSE_TYPING,
];

pub(crate) struct Problems {
    pack: Arc<Pack>,
    /// Each pattern, after None for all of them. The first is the one that is shown.
    patterns: Vec<Option<String>>,
    search: Editor,
    menu: Menu,
}

pub(crate) fn tally(pack: &Pack, progress: &Progress) -> String {
    let drills = pack.shelf(Shelf::Drills);
    let solved = drills.iter().filter(|drill| progress.drill(drill).is_some_and(|work| work.passed));
    format!("{} of {} solved", solved.count(), drills.len())
}

impl Problems {
    pub(crate) fn new(pack: Arc<Pack>) -> Self {
        let patterns = pack.shelf(Shelf::Drills).iter().flat_map(|drill| drill.about.patterns.clone());
        let patterns = [None].into_iter().chain(patterns.sorted().dedup().map(Some)).collect();
        Self { pack, patterns, search: Editor::new(""), menu: Menu::default() }
    }

    fn listed(&self) -> Vec<Arc<Document>> {
        let wanted = self.search.text().to_lowercase().replace('-', " ");
        let fits = |drill: &&Arc<Document>| {
            let about = &drill.about;
            let words =
                format!("{} {} {} {} {}", drill.title, about.asked_as, drill.id, about.level, about.patterns.join(" "));
            self.patterns[0].as_ref().is_none_or(|own| about.patterns.contains(own))
                && wanted.split_whitespace().all(|word| words.to_lowercase().contains(word))
        };
        self.pack.shelf(Shelf::Drills).iter().filter(fits).cloned().collect()
    }
}

impl Screen for Problems {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        KEYS.into()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        match input {
            Input::Action(Action::Left) => self.patterns.rotate_right(1),
            Input::Action(Action::Right) => self.patterns.rotate_left(1),
            Input::Action(Action::Back) if !self.search.text().is_empty() => {
                self.search = Editor::new("");
                return Ok(Next::Stay);
            }
            Input::Key(_) | Input::Paste(_) => {
                self.search.type_on_one_line(input);
                self.menu.chosen = 0;
            }
            _ => {}
        }
        let listed = self.listed();
        let open = |at: usize, context: &mut Context| Ok(Next::open(Lesson::open(&self.pack, &listed[at], context)));
        self.menu.update_screen(input, listed.len(), context, open)
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        let (title, listed) =
            (format!("Problems: {}", self.patterns[0].as_deref().unwrap_or("all patterns")), self.listed());
        let words = match self.search.text() {
            text if text.is_empty() => "Type to search, as in: second highest salary".to_owned(),
            text => format!("Search: {text}{}", if listed.is_empty() { "  (nothing has those words)" } else { "" }),
        };
        canvas.introduce(&mut area, &title, &tally(&self.pack, &context.progress), &words);
        if let Some(asked_as) =
            listed.get(self.menu.chosen).map(|drill| &drill.about.asked_as).filter(|words| !words.is_empty())
        {
            let mut foot = cut_bottom(&mut area, 1);
            canvas.put(&mut foot, Line::raw(format!("Also asked as: {}", crate::diagnostic::printable(asked_as))));
        }
        let item = |drill: Arc<Document>| {
            let (work, about) = (context.progress.drill(&drill), &drill.about);
            let known_as = if about.asked_as.is_empty() { about.patterns.join(", ") } else { about.asked_as.clone() };
            Item::new(drill.marked_title(), format!("{:<6}  {known_as}", about.level))
                .marked(work.is_some_and(|work| work.passed), work.is_some())
        };
        self.menu.draw(listed.into_iter().map(item).collect(), canvas, area);
    }
}
