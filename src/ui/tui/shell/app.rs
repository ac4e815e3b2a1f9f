//! The shell around the screens: tabs, each with a stack of screens, and the way from an event to the one on top.

use std::time::Duration;

use crossterm::event::{Event, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::help::Help;
use super::keys::{self, Action};
use super::screen::{Context, Input, Next, Screen};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ui::tui::drill::DrillMenu;
use crate::ui::tui::learn::Contents;
use crate::ui::tui::present::Demos;
use crate::ui::tui::widgets::{self, Target};
use crate::ui::tui::workbench::Workbench;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tab {
    Explore,
    Learn,
    Drill,
    Demos,
}

/// What only the terminal's owner can do.
pub(crate) enum Request {
    Quit,
    Suspend,
    /// Run the user's editor on this text, and give the result to [`App::edited`].
    Edit(Span),
}

pub(crate) struct App {
    pub context: Context,
    tab: Tab,
    /// That of the current tab is never empty.
    stacks: [Vec<Box<dyn Screen>>; Tab::ALL.len()],
}

impl Tab {
    pub(crate) const ALL: [Self; 4] = [Self::Explore, Self::Learn, Self::Drill, Self::Demos];

    fn first_screen(self, context: &mut Context) -> Result<Box<dyn Screen>> {
        Ok(match self {
            Self::Explore => Box::new(Workbench::with_autosave(None, context)),
            Self::Learn => Box::new(Contents::new(context)?),
            Self::Demos => Box::new(Demos::new(context)?),
            Self::Drill => Box::new(DrillMenu::new(context)?),
        })
    }
}

impl App {
    /// Opens on `tab`, with `screen` over its first one. A workbench stands in place of Explore's own.
    pub(crate) fn new(mut context: Context, tab: Tab, screen: Option<Box<dyn Screen>>) -> Result<Self> {
        let first = (tab != Tab::Explore || screen.is_none()).then(|| tab.first_screen(&mut context)).transpose()?;
        let mut app = Self { context, tab, stacks: Default::default() };
        app.stacks[tab as usize].extend(first.into_iter().chain(screen));
        app.pass_on_news();
        Ok(app)
    }

    fn screen(&self) -> &dyn Screen {
        self.stacks[self.tab as usize].last().expect("the current tab has a screen").as_ref()
    }

    fn parts(&mut self) -> (&mut dyn Screen, &mut Context) {
        (self.stacks[self.tab as usize].last_mut().expect("the current tab has a screen").as_mut(), &mut self.context)
    }

    /// Gives the place of the text cursor, if there is one.
    pub(crate) fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let (drawn, cursor) = widgets::draw(self.tab, self.screen(), &self.context, buffer);
        self.context.drawn = drawn;
        self.context.look.apply(buffer);
        cursor
    }

    pub(crate) fn settle(&mut self) -> bool {
        let (screen, context) = self.parts();
        let worked = screen.settle(context);
        self.pass_on_news();
        worked
    }

    pub(crate) fn pace(&self) -> Option<Duration> {
        self.screen().pace()
    }

    pub(crate) fn tick(&mut self) -> Option<Request> {
        self.handle(Input::Tick)
    }

    pub(crate) fn edited(&mut self, text: Result<String>) {
        match text {
            Ok(text) => drop(self.handle(Input::Edited(&text))),
            Err(error) => self.tell(&error),
        }
    }

    pub(crate) fn update(&mut self, event: &Event) -> Option<Request> {
        let input = match event {
            #[cfg(feature = "internal")]
            Event::Key(key) if key.code.is_function_key(12) => panic!("F12 asks for a panic, to test what follows one"),
            #[cfg(feature = "internal")]
            Event::Key(key) if key.code.is_function_key(11) => {
                // More than any system gives, to test what follows a refusal.
                std::hint::black_box(Vec::<u8>::with_capacity(isize::MAX as usize));
                return None;
            }
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                let bindings = [&self.screen().keys(&self.context), keys::EVERYWHERE].concat();
                let key = super::windows_console::without_alt_graph(key);
                keys::action(&bindings, &key).map_or(Input::Key(key), Input::Action)
            }
            Event::Mouse(mouse) => self.point(mouse)?,
            Event::Paste(text) => Input::Paste(text),
            _ => return None,
        };
        self.context.notice.clear();
        self.handle(input)
    }

    fn point(&self, mouse: &MouseEvent) -> Option<Input<'static>> {
        Some(match (mouse.kind, self.context.drawn.target(Position::new(mouse.column, mouse.row))) {
            (MouseEventKind::ScrollUp, _) => Input::Action(Action::Up),
            (MouseEventKind::ScrollDown, _) => Input::Action(Action::Down),
            (MouseEventKind::ScrollLeft, _) => Input::Action(Action::Scroll(-1)),
            (MouseEventKind::ScrollRight, _) => Input::Action(Action::Scroll(1)),
            (MouseEventKind::Down(MouseButton::Left), Some(Target::Action(action))) => Input::Action(action),
            (MouseEventKind::Down(MouseButton::Left), Some(target)) => Input::Click(target),
            (MouseEventKind::Drag(MouseButton::Left), Some(Target::Text(offset))) => Input::Drag(offset),
            _ => return None,
        })
    }

    fn handle(&mut self, input: Input) -> Option<Request> {
        if matches!(input, Input::Action(Action::Suspend | Action::Tab(_) | Action::NextTab | Action::Help)) {
            // What was typed just before is saved, since the screen may never be on top again.
            self.settle();
        }
        let next = match input {
            Input::Action(Action::Suspend) => return Some(Request::Suspend),
            Input::Action(Action::Tab(tab)) => self.go_to(tab),
            Input::Action(Action::NextTab) => self.go_to(Tab::ALL[(self.tab as usize + 1) % Tab::ALL.len()]),
            Input::Action(Action::Help) => Ok(Next::open(Help::new(self.screen().help(&self.context)))),
            _ => {
                let (screen, context) = self.parts();
                screen.update(input, context)
            }
        };
        self.pass_on_news();
        let stack = &mut self.stacks[self.tab as usize];
        match next {
            Ok(Next::Stay) => {}
            Ok(Next::Open(screen)) => stack.push(screen),
            Ok(Next::Close | Next::Done) if stack.len() == 1 => return Some(Request::Quit),
            Ok(Next::Close | Next::Done) => drop(stack.pop()),
            Ok(Next::Edit(text)) => return Some(Request::Edit(text)),
            Err(error) => self.tell(&error),
        }
        None
    }

    fn go_to(&mut self, tab: Tab) -> Result<Next> {
        if self.stacks[tab as usize].is_empty() {
            self.stacks[tab as usize].push(tab.first_screen(&mut self.context)?);
        }
        self.tab = tab;
        Ok(Next::Stay)
    }

    fn tell(&mut self, error: &Diagnostic) {
        self.context.notice =
            error.help.first().map_or(error.message.clone(), |help| format!("{}: {help}", error.message));
    }

    fn pass_on_news(&mut self) {
        if let Some(news) = self.context.progress.news() {
            self.context.notice = news;
        }
    }
}
