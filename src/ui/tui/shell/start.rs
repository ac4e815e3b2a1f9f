//! The screen that each command opens on.

use super::app::{App, Tab};
use super::screen::{Context, Screen};
use crate::course::Shelf;
use crate::course::progress::interview::Terms;
use crate::diagnostic::{Result, Span};
use crate::ui::tui::drill::{Quiz, start_interview};
use crate::ui::tui::learn::lesson::Lesson;
use crate::ui::tui::present::presenter::Presenter;
use crate::ui::tui::workbench::Workbench;

pub(crate) enum Start {
    /// On this program, or on the current table's example.
    Workbench(Option<Span>),
    /// The lesson with this id, or the contents.
    Learn(Option<String>),
    /// The problem with this id, or what is due, or the menu.
    Drill(Option<String>),
    Quick(Option<u64>),
    /// In the problem with this id or in any, by a seed.
    Bugs(Option<String>, Option<u64>),
    Interview(Terms),
    /// The demo or the talk with this id, or the list.
    Present(Option<String>),
    /// The speaker's notes for the talk in another terminal.
    Follow,
}

impl Start {
    pub(crate) fn without_a_terminal(&self) -> &'static str {
        match self {
            Self::Workbench(_) => "`framewalk run` prints a result and `framewalk trace` the walk",
            Self::Learn(_) => "`framewalk learn list` names the lessons and `framewalk learn show ID` prints one",
            Self::Present(_) | Self::Follow => {
                "`framewalk present list` names the demos and `framewalk present notes ID` prints one"
            }
            _ => "use `framewalk drill list`, `show`, `solution` and `grade`",
        }
    }

    pub(crate) fn app(self, mut context: Context) -> Result<App> {
        fn boxed(screen: impl Screen + 'static) -> Box<dyn Screen> {
            Box::new(screen)
        }
        let mut document = |shelf: Shelf, id: &str| -> Result<_> {
            let pack = context.pack()?;
            Ok(Some(boxed(Lesson::open(&pack, pack.find(shelf, id)?, &mut context))))
        };
        let (tab, screen) = match self {
            Self::Learn(None) => (Tab::Learn, None),
            Self::Learn(Some(id)) => (Tab::Learn, document(Shelf::Course, &id)?),
            Self::Drill(Some(id)) => (Tab::Drill, document(Shelf::Drills, &id)?),
            Self::Drill(None) => (Tab::Drill, Quiz::review(&mut context)?.map(boxed)),
            Self::Quick(seed) => (Tab::Drill, Some(boxed(Quiz::quick(seed.unwrap_or(context.seed()), &mut context)?))),
            Self::Bugs(id, seed) => {
                (Tab::Drill, Some(boxed(Quiz::bugs(id.as_deref(), seed.unwrap_or(context.seed()), &mut context)?)))
            }
            Self::Interview(terms) => (Tab::Drill, Some(start_interview(terms, &mut context)?)),
            Self::Present(None) => (Tab::Demos, None),
            Self::Present(Some(id)) => {
                let talk = context.pack()?.talk(&id)?;
                (Tab::Demos, Some(boxed(Presenter::open(talk, &mut context))))
            }
            Self::Follow => (Tab::Demos, Some(boxed(crate::ui::tui::present::speaker::Follower::new(&context)))),
            Self::Workbench(program) => {
                let is_new = context.progress.finished.is_empty();
                let tip = match &context.progress.bookmark {
                    _ if program.is_some() => "",
                    Some(_) => "Ctrl-T goes on with the course where you stopped.",
                    None if is_new => "Press → to step. New to windows? Ctrl-T opens the course.",
                    None => "",
                };
                context.notice = crate::ui::tui::picker::greeting(&context.session).unwrap_or_else(|| tip.to_owned());
                (Tab::Explore, Some(boxed(Workbench::with_autosave(program, &mut context))))
            }
        };
        App::new(context, tab, screen)
    }
}
