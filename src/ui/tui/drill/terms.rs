//! Choosing the length, level and language of a mock interview, or to go on with an unfinished one.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Interview;
use super::unfinished::Unfinished;
use crate::course::Level;
use crate::course::progress::interview::Terms;
use crate::diagnostic::Result;
use crate::io::data_folder::DraftFile;
use crate::ui::tui::shell::keys::{self, bind};
use crate::ui::tui::shell::{Action, Binding, Context, Input, Next, Screen};
use crate::ui::tui::widgets::{Canvas, Item, Menu, cut_top, menu, wrapped};

const CHANGE: Binding = bind("←→", "change", "change this setting (also h l)", keys::SIDEWAYS);

/// In each list the first is the chosen one.
pub(crate) struct TermsMenu {
    minutes: Vec<u32>,
    levels: Vec<Option<Level>>,
    /// That of the command line.
    seed: Option<u64>,
    unfinished: Option<(DraftFile, Unfinished)>,
    /// An interview has been open over this screen since `unfinished` was read.
    stale: bool,
    menu: Menu,
}

#[derive(Clone, Copy)]
enum Term {
    GoOn,
    Start,
    Length,
    Level,
    Language,
}

/// The interview, or first this menu if there is an unfinished one to offer.
pub(crate) fn start_interview(terms: Terms, context: &mut Context) -> Result<Box<dyn Screen>> {
    let mut menu = TermsMenu::new(context)?;
    if menu.unfinished.is_none() {
        return Ok(Box::new(Interview::new(terms, context)?));
    }
    menu.minutes = [terms.minutes].into_iter().chain(menu.minutes).unique().collect();
    menu.levels.sort_by_key(|level| *level != terms.level);
    Ok(Box::new(TermsMenu { seed: Some(terms.seed), ..menu }))
}

impl TermsMenu {
    pub(crate) fn new(context: &mut Context) -> Result<Self> {
        Ok(Self {
            minutes: vec![Terms::USUAL_MINUTES, 60, 15, 30],
            levels: vec![None, Some(Level::Easy), Some(Level::Medium), Some(Level::Hard)],
            seed: None,
            unfinished: Unfinished::newest(&*context.pack()?, context),
            stale: false,
            menu: Menu::default(),
        })
    }

    fn entries(&self) -> &'static [Term] {
        let all = &[Term::GoOn, Term::Start, Term::Length, Term::Level, Term::Language];
        if self.unfinished.is_some() { all } else { &all[1..] }
    }

    fn items(&self, context: &Context) -> Vec<Item> {
        let level = self.levels[0].map_or("from easy to hard".to_owned(), |level| level.to_string());
        let item = |entry: &Term| match (entry, &self.unfinished) {
            (Term::GoOn, Some((_, saved))) => Item::new("Go on with your interview", saved.whereabouts()),
            (Term::Start, Some(_)) => Item::new("Start a new one", "the unfinished one is kept"),
            (Term::GoOn | Term::Start, None) => Item::new("Start the clock", ""),
            (Term::Length, _) => Item::new(format!("Length:   {} minutes", self.minutes[0]), ""),
            (Term::Level, _) => Item::new(format!("Level:    {level}"), ""),
            (Term::Language, _) => Item::new(format!("Language: {}", context.form()), ""),
        };
        self.entries().iter().map(item).collect()
    }
}

fn turn<T>(choices: &mut [T], backwards: bool) {
    if backwards { choices.rotate_right(1) } else { choices.rotate_left(1) }
}

impl Screen for TermsMenu {
    fn keys(&self, _: &Context) -> Vec<Binding> {
        let is_setting = !matches!(self.entries()[self.menu.chosen], Term::GoOn | Term::Start);
        [menu::KEYS, &[CHANGE.hinted_if(is_setting), keys::HELP, keys::CLOSE]].concat()
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        self.settle(context);
        let opened = self.menu.update(input, self.entries().len(), &context.drawn).is_some();
        let backwards = match input {
            Input::Action(Action::Back) => return Ok(Next::Close),
            Input::Action(Action::Left) => true,
            Input::Action(Action::Right) => false,
            _ if opened => false,
            _ => return Ok(Next::Stay),
        };
        self.stale = opened;
        match (self.entries()[self.menu.chosen], &self.unfinished) {
            (Term::GoOn, Some((file, saved))) if opened => {
                return Interview::resume(file.clone(), saved, context).map(Next::open);
            }
            (Term::Start, _) if opened => {
                let seed = self.seed.take().unwrap_or(context.seed());
                let terms = Terms { minutes: self.minutes[0], level: self.levels[0], seed };
                return Interview::new(terms, context).map(Next::open);
            }
            (Term::GoOn | Term::Start, _) => {}
            (Term::Length, _) => turn(&mut self.minutes, backwards),
            (Term::Level, _) => turn(&mut self.levels, backwards),
            (Term::Language, _) => context.switch_form(),
        }
        self.stale = false;
        Ok(Next::Stay)
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        let stale = std::mem::take(&mut self.stale);
        if stale && let Ok(pack) = context.pack() {
            (self.unfinished, self.menu) = (Unfinished::newest(&pack, context), Menu::default());
        }
        stale
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        canvas.heading(&mut area, "Mock interview", "");
        let words = "There are no hints. You can run an answer on the example before you submit it, and a follow-up \
                     question comes after each problem. The verdicts wait for the debrief.";
        let lines = wrapped(words, area.width.min(96), Style::new());
        canvas.put_all(&mut area, lines);
        cut_top(&mut area, 1);
        self.menu.draw(self.items(context), canvas, area);
    }
}
