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
use super::job::{NOTICEABLE, no_thread, progress};
use super::keys;
use super::terminal::Terminal;
use crate::diagnostic::{Diagnostic, Result};
use crate::ui::external_editor;
use crate::ui::tui::widgets::theme;

/// How often a waiting program looks whether it has been told to end.
const IDLE_TIMEOUT: Duration = Duration::from_millis(200);
/// The shortest wait for a key. With none at all, crossterm does not look.
const POLL_TIMEOUT: Duration = Duration::from_millis(1);

/// On Windows, keys with less than this between them are a paste.
const BURST_GAP: Duration = Duration::from_millis(4);

struct EventLoop {
    terminal: Terminal,
    cancel: Arc<AtomicBool>,
    turns: mpsc::Sender<(Turn, Rect)>,
    outcomes: mpsc::Receiver<Outcome>,
    /// As last drawn.
    picture: Buffer,
    /// What came while the app was busy.
    waiting: VecDeque<Event>,
}

/// What the app's thread is asked to do.
enum Turn {
    Event(Event),
    Tick,
    Settle,
    Edited(Result<String>),
}

struct Outcome {
    request: Option<Request>,
    /// No work waits for a pause.
    settled: bool,
    pace: Option<Duration>,
    picture: Buffer,
    cursor: Option<Position>,
}

pub(crate) fn run(app: &mut App) -> Result<()> {
    let cancel = app.context.session.engine.cancel.clone();
    let ((turns, asked), (reply, outcomes)) = (mpsc::channel(), mpsc::channel());
    std::thread::scope(|scope| {
        let serve = move || asked.iter().try_for_each(|(turn, area)| reply.send(take_turn(app, turn, area)).ok());
        let thread = crate::large_stack().spawn_scoped(scope, serve).map_err(|error| no_thread(&error))?;
        let ended = Terminal::enter().and_then(|terminal| {
            EventLoop { terminal, cancel, turns, outcomes, picture: Buffer::default(), waiting: VecDeque::new() }.run()
        });
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        ended.map_err(|error| {
            Diagnostic::new(format!("the terminal failed: {error}"))
                .help("`framewalk trace` prints the same walk as text")
        })
    })
}

fn take_turn(app: &mut App, turn: Turn, area: Rect) -> Outcome {
    app.context.now = crate::clock::seconds();
    let (mut request, mut settled, mut picture) = (None, false, Buffer::empty(area));
    match turn {
        Turn::Event(event) => request = app.update(&event),
        Turn::Tick => request = app.tick(),
        Turn::Settle => settled = !app.settle(),
        Turn::Edited(text) => app.edited(text),
    }
    let cursor = app.draw(&mut picture);
    Outcome { request, settled, pace: app.pace(), picture, cursor }
}

impl EventLoop {
    fn run(mut self) -> io::Result<()> {
        // A first look at the work saves drawing an empty screen for a moment.
        let (mut last, mut last_input) = (self.turn(Turn::Settle)?, Instant::now());
        while !self.terminal.is_told_to_end() {
            let due = last.pace.map(|pace| pace.saturating_sub(last_input.elapsed()));
            let idle = due.map_or(IDLE_TIMEOUT, |due| due.clamp(POLL_TIMEOUT, IDLE_TIMEOUT));
            let wait = if last.settled { idle } else { POLL_TIMEOUT };
            // Keys that are already waiting come before any other work, so fast typing is evaluated once.
            last = match self.next_event(wait)? {
                Some(event) => self.turn(Turn::Event(event))?,
                None if due.is_some_and(|due| due <= wait) => self.turn(Turn::Tick)?,
                None if last.settled => continue,
                None => {
                    last = self.turn(Turn::Settle)?;
                    continue;
                }
            };
            match last.request.take() {
                Some(Request::Quit) => break,
                Some(Request::Suspend) => self.terminal.suspend()?,
                Some(Request::Edit(text)) => {
                    let edited = self.terminal.lend(|| external_editor::edit(&text))?;
                    last = self.turn(Turn::Edited(edited))?;
                }
                None => {}
            }
            last_input = Instant::now();
        }
        Ok(())
    }

    fn next_event(&mut self, wait: Duration) -> io::Result<Option<Event>> {
        if self.waiting.is_empty() && event::poll(wait)? {
            self.waiting.extend(read_burst()?);
        }
        Ok(self.waiting.pop_front())
    }

    /// Lets the app work, and shows its screen afterwards.
    fn turn(&mut self, turn: Turn) -> io::Result<Outcome> {
        let (started, mut wait) = (Instant::now(), NOTICEABLE);
        // If the app's thread has gone, the wait below says so.
        self.turns.send((turn, self.terminal.area()?)).ok();
        let mut outcome = loop {
            match self.outcomes.recv_timeout(wait) {
                Ok(outcome) => break outcome,
                Err(mpsc::RecvTimeoutError::Timeout) => {
                    self.wait_with_progress(started.elapsed())
                        .inspect_err(|_| self.cancel.store(true, Ordering::Relaxed))?;
                    wait = NOTICEABLE / 3;
                }
                Err(gone) => return Err(io::Error::other(gone)),
            }
        };
        self.cancel.store(false, Ordering::Relaxed);
        self.picture = std::mem::take(&mut outcome.picture);
        self.show(outcome.cursor, None)?;
        Ok(outcome)
    }

    fn wait_with_progress(&mut self, elapsed: Duration) -> io::Result<()> {
        let mut cancel = self.terminal.is_told_to_end();
        while event::poll(POLL_TIMEOUT)? {
            for event in read_burst()? {
                match event {
                    // Before the notice has been up for a moment, the key was typed ahead and meant for the screen.
                    Event::Key(key) if elapsed > NOTICEABLE * 4 && keys::action(keys::WAITING, &key).is_some() => {
                        self.waiting.clear();
                        cancel = true;
                    }
                    event => self.waiting.push_back(event),
                }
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
            if let Some(cursor) = cursor {
                frame.set_cursor_position(cursor);
            }
        })
    }
}

/// The next event. Windows has no bracketed paste, so there it is all that come at once.
fn read_burst() -> io::Result<Vec<Event>> {
    let mut burst = vec![event::read()?];
    while cfg!(windows) && event::poll(BURST_GAP)? {
        burst.push(event::read()?);
    }
    Ok(super::windows_console::with_pastes(burst))
}
