//! The loop between the terminal and the app. The app works on a second thread, so that this one can say that the
//! work is taking long, and cancel it.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};

use super::app::{App, Request};
use super::job::{NOTICEABLE, progress};
use super::keys;
use super::terminal::Terminal;
use super::theme;
use crate::store;

/// How often a waiting program looks whether it has been told to end.
const PATIENCE: Duration = Duration::from_millis(200);
/// The shortest wait for a key. With none at all, crossterm does not look.
const GLANCE: Duration = Duration::from_millis(1);

struct Conversation {
    terminal: Terminal,
    cancel: Arc<AtomicBool>,
    /// As last drawn.
    picture: Buffer,
    /// What came while the app was busy.
    waiting: VecDeque<Event>,
}

pub(crate) fn converse(app: &mut App) -> io::Result<()> {
    let cancel = app.context.session.engine.cancel.clone();
    let mut talk =
        Conversation { terminal: Terminal::enter()?, cancel, picture: Buffer::default(), waiting: VecDeque::new() };
    // A first look at the work saves drawing an empty screen for a moment.
    talk.turn(app, App::settle)?;
    let (mut last_turn, mut settled) = (Instant::now(), false);
    while !talk.terminal.is_told_to_end() {
        let due = app.pace().map(|pace| pace.saturating_sub(last_turn.elapsed()));
        let wait = if settled { due.map_or(PATIENCE, |due| due.clamp(GLANCE, PATIENCE)) } else { GLANCE };
        // Keys that are already waiting come before any other work, so fast typing is evaluated once.
        let request = match talk.next_event(wait)? {
            Some(event) => talk.turn(app, |app| app.update(&event))?,
            None if due.is_some_and(|due| due <= wait) => talk.turn(app, App::tick)?,
            None => {
                settled = settled || !talk.turn(app, App::settle)?;
                continue;
            }
        };
        match request {
            Some(Request::Quit) => break,
            Some(Request::Suspend) => talk.terminal.suspend()?,
            Some(Request::Edit(text)) => {
                let edited = talk.terminal.lend(|| store::editor::edit(&text))?;
                talk.turn(app, |app| app.edited(edited))?;
            }
            None => {}
        }
        (last_turn, settled) = (Instant::now(), false);
    }
    Ok(())
}

impl Conversation {
    fn next_event(&mut self, wait: Duration) -> io::Result<Option<Event>> {
        match self.waiting.pop_front() {
            None if event::poll(wait)? => event::read().map(Some),
            event => Ok(event),
        }
    }

    /// Lets the app work, and shows its screen afterwards.
    fn turn<T: Send>(&mut self, app: &mut App, work: impl FnOnce(&mut App) -> T + Send) -> io::Result<T> {
        let (area, started) = (self.terminal.area()?, Instant::now());
        app.context.now = store::seconds();
        let (outcome, picture, cursor) = std::thread::scope(|scope| {
            let (working, done) = mpsc::channel::<()>();
            let thread = crate::large_stack().spawn_scoped(scope, move || {
                let (_working, outcome, mut picture) = (working, work(app), Buffer::empty(area));
                let cursor = app.draw(&mut picture);
                (outcome, picture, cursor)
            })?;
            let mut wait = NOTICEABLE;
            while done.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout) {
                self.keep_company(started.elapsed()).inspect_err(|_| self.cancel.store(true, Ordering::Relaxed))?;
                wait = NOTICEABLE / 3;
            }
            io::Result::Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        self.cancel.store(false, Ordering::Relaxed);
        self.picture = picture;
        self.show(cursor, None)?;
        Ok(outcome)
    }

    fn keep_company(&mut self, elapsed: Duration) -> io::Result<()> {
        let mut cancel = self.terminal.is_told_to_end();
        while event::poll(GLANCE)? {
            match event::read()? {
                // Before the notice has been up for a moment, the key was typed ahead and meant for the screen.
                Event::Key(key) if elapsed > NOTICEABLE * 4 && keys::action(keys::WAITING, &key).is_some() => {
                    self.waiting.clear();
                    cancel = true;
                }
                event => self.waiting.push_back(event),
            }
        }
        let way_out = if self.cancel.fetch_or(cancel, Ordering::Relaxed) { "stopping" } else { "Esc cancel" };
        self.show(None, Some(format!(" {}   {way_out}", progress("working", elapsed).replace('·', "."))))
    }

    fn show(&mut self, cursor: Option<Position>, notice: Option<String>) -> io::Result<()> {
        self.terminal.draw(|frame| {
            let area = frame.area();
            // The window may have changed its size meanwhile.
            for place in area.intersection(self.picture.area).positions() {
                frame.buffer_mut()[place] = self.picture[place].clone();
            }
            if let Some(notice) = notice {
                let last = Rect { y: area.bottom().saturating_sub(1), height: 1, ..area }.intersection(area);
                Clear.render(last, frame.buffer_mut());
                Line::styled(notice, theme::STRONG).render(last, frame.buffer_mut());
            }
            cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
        })
    }
}
