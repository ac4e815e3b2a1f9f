//! A mock interview as it is saved, so that it can go on after the terminal was closed.

use serde::{Deserialize, Serialize};

use crate::course::progress::interview::{Round, Terms, minutes_and_seconds};
use crate::course::{Pack, Shelf};
use crate::diagnostic::{Diagnostic, Form, Result};
use crate::io::data_folder::{DraftFile, Drafts, Versioned};
use crate::ui::tui::shell::Context;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
pub(super) struct Unfinished {
    pub terms: Terms,
    pub language: Form,
    pub rounds: Vec<SavedRound>,
    /// The round that is on the screen.
    pub at: usize,
    pub stage: Stage,
    /// Of the whole interview, and of this round.
    pub seconds_left: u32,
    pub seconds_in_round: u32,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(super) struct SavedRound {
    drill: String,
    answer: Option<(Form, String)>,
    follow_up: String,
    seconds: u32,
}

/// With the text that is being typed.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    Problem(String),
    FollowUp(String),
    #[default]
    Debrief,
}

impl Versioned for Unfinished {
    const VERSION: u64 = 1;
}

impl Unfinished {
    pub(super) fn drafts(pack: &Pack, context: &Context) -> Drafts<Self> {
        let name = pack.name.as_ref().map_or("interviews".to_owned(), |pack| format!("interviews-{pack}"));
        Drafts::new(context.home.as_ref().map(|home| home.join(name)))
    }

    /// The newest that can go on. If there are only others, the notice says why the newest cannot.
    pub(super) fn newest(pack: &Pack, context: &mut Context) -> Option<(DraftFile, Self)> {
        let mut refusal = None;
        for file in Self::drafts(pack, context).others() {
            match file.read::<Self>().and_then(|saved| saved.check(pack).map(|()| saved)) {
                Ok(saved) => return Some((file, saved)),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        if let Some(error) = refusal {
            context.notice = format!("An unfinished interview cannot go on: {}.", error.message);
        }
        None
    }

    fn check(&self, pack: &Pack) -> Result<()> {
        if self.at >= self.rounds.len() {
            return Err(Diagnostic::new("its file is damaged"));
        }
        self.rounds.iter().try_for_each(|round| round.unanswered(pack).map(drop))
    }

    pub(super) fn whereabouts(&self) -> String {
        let left = minutes_and_seconds(self.seconds_left.into());
        match self.stage {
            Stage::Debrief => "at its debrief".to_owned(),
            _ => format!("problem {} of {}, {left} left", self.at + 1, self.rounds.len()),
        }
    }
}

impl SavedRound {
    pub(super) fn new(round: &Round) -> Self {
        Self {
            drill: round.drill.id.clone(),
            answer: round.answer.as_ref().map(|(answer, _)| (answer.form(), answer.text().to_owned())),
            follow_up: round.follow_up.clone(),
            seconds: round.seconds.try_into().unwrap_or(0),
        }
    }

    /// The answer is graded again.
    pub(super) fn round(&self, pack: &Pack, context: &Context) -> Result<Round> {
        let mut round = self.unanswered(pack)?;
        if let Some((form, text)) = &self.answer {
            round.submit(form.source(text), &context.session.engine.cancel)?;
        }
        context.session.engine.check_cancelled().map(|()| round)
    }

    fn unanswered(&self, pack: &Pack) -> Result<Round> {
        let drill = pack.find(Shelf::Drills, &self.drill)?.clone();
        let page = drill.exercise_pages().next();
        let page = page.ok_or_else(|| Diagnostic::new(format!("`{}` has no exercise", self.drill)))?;
        Ok(Round { drill, page, answer: None, follow_up: self.follow_up.clone(), seconds: self.seconds.into() })
    }
}
