//! A mock interview: problems and follow-up questions against the clock, and then the debrief.

use std::sync::Arc;
use std::time::Duration;

use ratatui::layout::Rect;

use super::unfinished::{SavedRound, Stage, Unfinished};
use crate::course::progress::interview::{self, Round, Terms, minutes_and_seconds};
use crate::course::{Pack, Shown, page};
use crate::diagnostic::Result;
use crate::io;
use crate::io::data_folder::{DraftFile, Drafts};
use crate::ui::tui::learn::exercise::Exercise;
use crate::ui::tui::shell::keys::{self, bind, c};
use crate::ui::tui::shell::{Action, Binding, Context, Input, KeyPress, Next, Screen};
use crate::ui::tui::widgets::{Canvas, Code, Editor, Pager, TextScreen, cut_top, shown};

const SKIP: Binding =
    bind("Ctrl-N", "move on", "hand in the answer as it is", &[(KeyPress::Control('n'), keys::FORTH)]);
const EARLIER: Binding =
    bind("Ctrl-P", "change an answer", "go back to the problem before", &[(KeyPress::Control('p'), keys::BACK)]);
const SAY: Binding = bind("Enter", "go on", "hand in this answer, and go on", &[keys::ENTER]);
const SAVE: Binding =
    bind("E", "save as Markdown", "save the debrief in the current folder", &[(c('E'), Action::Save)]);

/// The most seconds that a closed terminal can put back on the clock.
const CLOCK_STEP: u32 = 5;

pub(crate) struct Interview {
    pack: Arc<Pack>,
    terms: Terms,
    rounds: Vec<Round>,
    at: usize,
    /// When the interview ends, and when this round began.
    deadline: i64,
    began: i64,
    /// Esc has been pressed once.
    leaving: bool,
    saved: bool,
    phase: Phase,
    drafts: Drafts<Unfinished>,
    /// As it was last written.
    kept: Option<Unfinished>,
}

enum Phase {
    Problem(Box<Exercise>),
    FollowUp(Vec<Shown>, Box<Editor>),
    Debrief(TextScreen),
}

impl Interview {
    pub(crate) fn new(terms: Terms, context: &mut Context) -> Result<Self> {
        let pack = context.pack()?;
        let rounds = terms.rounds(&pack)?;
        let phase = problem(&pack, &rounds[0], context);
        Ok(Self::starting(pack, terms, rounds, phase, context))
    }

    /// In its first round, with all its time left.
    fn starting(pack: Arc<Pack>, terms: Terms, rounds: Vec<Round>, phase: Phase, context: &Context) -> Self {
        let (began, deadline) = (context.now, context.now + i64::from(terms.minutes) * 60);
        let drafts = Unfinished::drafts(&pack, context);
        Self { pack, terms, rounds, at: 0, deadline, began, leaving: false, saved: false, phase, drafts, kept: None }
    }

    /// The clock goes on from where it stood.
    pub(super) fn resume(file: DraftFile, saved: &Unfinished, context: &mut Context) -> Result<Self> {
        let (pack, terms, at) = (context.pack()?, saved.terms, saved.at);
        context.set_form(saved.language);
        let rounds = saved.rounds.iter().map(|round| round.round(&pack, context)).collect::<Result<Vec<_>>>()?;
        let phase = match &saved.stage {
            Stage::Problem(text) => Phase::Problem(Box::new(exercise(&pack, &rounds[at], context).with_answer(text))),
            Stage::FollowUp(text) => Phase::FollowUp(follow_up(&rounds[at], context), Box::new(Editor::new(text))),
            Stage::Debrief => {
                Phase::Debrief(TextScreen::new(interview::debrief(terms, &rounds, &pack, saved.language)))
            }
        };
        let deadline = context.now + i64::from(saved.seconds_left);
        let began = context.now - i64::from(saved.seconds_in_round);
        let mut interview = Self { at, deadline, began, ..Self::starting(pack, terms, rounds, phase, context) };
        interview.drafts.turn_to(Some(file));
        Ok(interview)
    }

    /// Writes the interview down if an answer has changed, or the clock has moved on by a step.
    fn autosave(&mut self, context: &mut Context) {
        let seconds = |seconds: i64| u32::try_from(seconds).ok().filter(|_| self.is_running()).unwrap_or(0);
        let now = Unfinished {
            terms: self.terms,
            language: context.form(),
            rounds: self.rounds.iter().map(SavedRound::new).collect(),
            at: self.at,
            stage: match &self.phase {
                Phase::Problem(exercise) => Stage::Problem(exercise.answer().text().to_owned()),
                Phase::FollowUp(_, answer) => Stage::FollowUp(answer.text()),
                Phase::Debrief(_) => Stage::Debrief,
            },
            seconds_left: seconds(self.deadline - context.now),
            seconds_in_round: seconds(context.now.min(self.deadline) - self.began),
        };
        let is_fresh = |kept: &Unfinished| {
            (kept.at, &kept.stage) == (now.at, &now.stage) && kept.seconds_left.abs_diff(now.seconds_left) < CLOCK_STEP
        };
        if !self.kept.as_ref().is_some_and(is_fresh) {
            if let Some(news) = self.drafts.save(&now) {
                context.notice = news;
            }
            self.kept = Some(now);
        }
    }

    /// Hands in what is on the screen and goes on, or with `ending` goes to the debrief.
    fn hand_in(&mut self, ending: bool, context: &mut Context) -> Result<()> {
        let was_problem = matches!(self.phase, Phase::Problem(_));
        self.put_down(context)?;
        let (round, question) = (&self.rounds[self.at], follow_up(&self.rounds[self.at], context));
        if was_problem && !question.is_empty() && !ending {
            self.phase = Phase::FollowUp(question, Box::new(Editor::new(&round.follow_up)));
        } else if self.at + 1 < self.rounds.len() && !ending {
            self.go_to(self.at + 1, context);
        } else {
            for round in &self.rounds {
                let now = context.now.min(self.deadline);
                round.answer.iter().for_each(|(_, verdict)| {
                    context.progress.change(round.drill.outcome(round.page, verdict, true, now))
                });
            }
            self.phase = Phase::Debrief(TextScreen::new(self.debrief(context)));
        }
        Ok(())
    }

    /// Keeps what is on the screen. It counts only at the end, so it can still be changed.
    fn put_down(&mut self, context: &Context) -> Result<()> {
        let round = &mut self.rounds[self.at];
        round.seconds = context.now.min(self.deadline) - self.began;
        match &self.phase {
            Phase::Problem(exercise) => round.submit(exercise.answer(), &context.session.engine.cancel)?,
            Phase::FollowUp(_, answer) => round.follow_up = answer.text(),
            Phase::Debrief(_) => {}
        }
        Ok(())
    }

    fn go_to(&mut self, at: usize, context: &Context) {
        (self.at, self.began) = (at, context.now.min(self.deadline) - self.rounds[at].seconds);
        self.phase = problem(&self.pack, &self.rounds[at], context);
    }

    fn debrief(&self, context: &Context) -> Vec<Shown> {
        interview::debrief(self.terms, &self.rounds, &self.pack, context.form())
    }

    fn save(&mut self, context: &mut Context) -> Result<()> {
        let text = format!("# Mock interview\n\n{}", page::markdown(&self.debrief(context)));
        let path = io::atomic_file::write_new(&context.folder, &format!("interview-{}", self.terms.seed), "md", &text)?;
        context.notice = format!("Saved as {}.", std::path::absolute(&path).unwrap_or(path).display());
        self.saved = true;
        Ok(())
    }

    fn is_running(&self) -> bool {
        !matches!(self.phase, Phase::Debrief(_))
    }

    fn handle(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        if self.is_running() && context.now >= self.deadline {
            "Time is up. Your answer was handed in as it was.".clone_into(&mut context.notice);
            return self.hand_in(true, context).map(|()| Next::Stay);
        }
        let was_leaving = self.leaving;
        self.leaving &= matches!(input, Input::Tick);
        match self.pass_on(input, context)? {
            // Enter, held down to read on, must not throw the debrief away.
            Next::Done if !self.is_running() => {
                "That is all. E saves it, and Esc closes it.".clone_into(&mut context.notice)
            }
            Next::Done => self.hand_in(false, context)?,
            Next::Close if self.is_running() && was_leaving => self.hand_in(true, context)?,
            Next::Close if self.is_running() => {
                self.leaving = true;
                "Press Esc again to end the interview and see the debrief.".clone_into(&mut context.notice);
            }
            Next::Close if !was_leaving && !self.saved => {
                self.leaving = true;
                "The debrief is not saved. E saves it, and Esc again closes it.".clone_into(&mut context.notice);
            }
            next => return Ok(next),
        }
        Ok(Next::Stay)
    }

    /// Gives what the phase's own screen asks for. `Next::Done` hands it in.
    fn pass_on(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        Ok(match (&mut self.phase, input) {
            (Phase::Debrief(_), Input::Action(Action::Save)) => self.save(context).map(|()| Next::Stay)?,
            (Phase::Debrief(reading), _) => reading.update(input, context)?,
            (phase, Input::Action(keys::BACK)) => {
                let at = self.at.saturating_sub(matches!(phase, Phase::Problem(_)).into());
                self.put_down(context)?;
                self.go_to(at, context);
                Next::Stay
            }
            (_, Input::Action(Action::Page(_))) | (Phase::FollowUp(..), Input::Action(Action::Accept)) => Next::Done,
            (Phase::Problem(exercise), _) => exercise.update(input, context)?,
            (Phase::FollowUp(..), Input::Action(Action::Back)) => Next::Close,
            (Phase::FollowUp(_, answer), _) => {
                answer.type_on_one_line(input);
                Next::Stay
            }
        })
    }
}

fn exercise(pack: &Arc<Pack>, round: &Round, context: &Context) -> Exercise {
    Exercise::afresh(pack, &round.drill, round.page, context).for_interview()
}

fn problem(pack: &Arc<Pack>, round: &Round, context: &Context) -> Phase {
    let own = exercise(pack, round, context);
    Phase::Problem(Box::new(round.answer.iter().fold(own, |own, (answer, _)| own.with_answer(answer.text()))))
}

fn follow_up(round: &Round, context: &Context) -> Vec<Shown> {
    round.drill.exercise().map(|(_, task)| round.drill.show(&task.follow_up, context.form())).unwrap_or_default()
}

impl Screen for Interview {
    fn keys(&self, context: &Context) -> Vec<Binding> {
        match &self.phase {
            Phase::Problem(exercise) if exercise.is_typing() => exercise.keys(context),
            Phase::Problem(exercise) => keys::with(exercise.keys(context), vec![SKIP, EARLIER.hinted_if(self.at > 0)]),
            Phase::FollowUp(..) => vec![SAY, EARLIER, keys::HELP_TYPING, keys::CLOSE_TYPING.hinted("end")],
            Phase::Debrief(reading) => keys::with(reading.keys(context), vec![SAVE]),
        }
    }

    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next> {
        let next = self.handle(input, context);
        match (&next, input) {
            (Ok(Next::Close), _) => self.drafts.discard(),
            // Typing is saved at the next pause.
            (_, Input::Key(_)) => {}
            _ => self.autosave(context),
        }
        next
    }

    fn settle(&mut self, context: &mut Context) -> bool {
        self.autosave(context);
        false
    }

    fn draw(&self, context: &Context, canvas: &mut Canvas, mut area: Rect) {
        let count = format!("{} of {}", self.at + 1, self.rounds.len());
        match &self.phase {
            Phase::Problem(exercise) => {
                canvas.heading(&mut area, &self.rounds[self.at].drill.title, &count);
                exercise.draw(context, canvas, area);
            }
            Phase::FollowUp(question, answer) => {
                canvas.heading(&mut area, "The interviewer asks", &count);
                let how = Shown::words("Say it aloud, or note it here. The debrief has a model answer.");
                let rows = shown::rows(&[&question[..], &[how]].concat(), area.width);
                cut_top(&mut area, 1);
                let lines = (rows.len() + 1).min(usize::from(area.height) * 2 / 3);
                Pager::default().draw(canvas, cut_top(&mut area, lines), rows, 0..0);
                let (text, room) = (answer.text(), area.height.into());
                Code::plain(&text).draw(canvas, &mut area, room, answer.cursor(), true);
            }
            Phase::Debrief(reading) => {
                canvas.heading(&mut area, "Debrief", "");
                reading.draw(context, canvas, area);
            }
        }
    }

    fn facts(&self, context: &Context) -> Vec<String> {
        let clock = self.is_running().then(|| format!("{} left", minutes_and_seconds(self.deadline - context.now)));
        [context.form().to_string()].into_iter().chain(clock).collect()
    }

    fn pace(&self) -> Option<Duration> {
        self.is_running().then_some(Duration::from_millis(500))
    }
}
