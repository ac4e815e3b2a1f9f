//! A mock interview: which problems it has, and the debrief.

use std::sync::Arc;

use itertools::Itertools;

use crate::course::grader::{Grader, Telling, Verdict};
use crate::course::{Document, Level, Pack, Shelf, Shown};
use crate::diagnostic::{Diagnostic, Form, Result, Span};

#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub(crate) struct Terms {
    pub minutes: u32,
    /// With none, the problems grow harder.
    pub level: Option<Level>,
    pub seed: u64,
}

/// One problem, and what the candidate made of it.
pub(crate) struct Round {
    pub drill: Arc<Document>,
    /// The exercise's.
    pub page: usize,
    /// None if the candidate wrote nothing, or did not get this far.
    pub answer: Option<(Span, Verdict)>,
    pub follow_up: String,
    pub seconds: i64,
}

impl Terms {
    pub(crate) const USUAL_MINUTES: u32 = 45;

    /// As many problems as the time allows, and at least one. No two start from the same pattern.
    pub(crate) fn rounds(self, pack: &Pack) -> Result<Vec<Round>> {
        let mut drills = pack.shelf(Shelf::Drills).iter().filter(|drill| drill.exercise().is_some()).collect_vec();
        drills.retain(|drill| self.level.is_none_or(|level| drill.about.level == level));
        fastrand::Rng::with_seed(self.seed).shuffle(&mut drills);
        let (mut rounds, mut minutes) = (Vec::new(), self.minutes);
        for wanted in [Level::Easy, Level::Medium, Level::Hard].into_iter().cycle() {
            let in_time = |drill: &Document| rounds.is_empty() || allowance(drill) <= minutes;
            let fitting = drills.iter().copied().filter(|drill| in_time(drill));
            let Some(drill) = fitting.min_by_key(|drill| drill.about.level != wanted) else { break };
            minutes = minutes.saturating_sub(allowance(drill));
            let pattern = drill.about.patterns.first();
            drills
                .retain(|other| other.id != drill.id && (pattern.is_none() || other.about.patterns.first() != pattern));
            let (drill, page) = (drill.clone(), drill.exercise_pages().next().unwrap_or(0));
            rounds.push(Round { drill, page, answer: None, follow_up: String::new(), seconds: 0 });
        }
        rounds.sort_by_key(|round| round.drill.about.level);
        if rounds.is_empty() {
            return Err(Diagnostic::new("this pack has no drill for such an interview").help("choose another level"));
        }
        Ok(rounds)
    }
}

/// The minutes for a problem and its follow-up.
fn allowance(drill: &Document) -> u32 {
    [10, 15, 20][drill.about.level as usize]
}

/// As a clock shows them.
pub(crate) fn minutes_and_seconds(seconds: i64) -> String {
    format!("{}:{:02}", seconds.max(0) / 60, seconds.max(0) % 60)
}

impl Round {
    pub(crate) fn submit(&mut self, answer: Span, cancel: &crate::course::grader::Cancel) -> Result<()> {
        let Some((_, task)) = self.drill.exercise() else { return Ok(()) };
        self.answer = None;
        if answer.text().trim() != task.starter_text(answer.form()) && !answer.text().trim().is_empty() {
            let grader = Grader::new(task)?.stopped_by(cancel);
            let verdict = grader.tutor(&grader.marked(&answer).source);
            self.answer = Some((answer, verdict));
        }
        Ok(())
    }

    fn passed(&self) -> bool {
        self.answer.as_ref().is_some_and(|(_, verdict)| verdict.passed())
    }

    fn debrief(&self, number: usize, pack: &Pack, form: Form) -> Vec<Shown> {
        let (drill, time) = (&self.drill, minutes_and_seconds(self.seconds));
        let mut shown = vec![Shown::Heading(format!("{number}. {} ({}, {time})", drill.title, drill.about.level))];
        let Some((page, task)) = drill.exercise() else { return shown };
        shown.extend(drill.show(&page.blocks, form).into_iter().filter(|part| matches!(part, Shown::Prose { .. })));
        match &self.answer {
            Some((answer, verdict)) => {
                shown.extend([Shown::words("Your answer:"), Shown::Code(answer.clone())]);
                shown.extend(verdict.show(pack, drill, task, form, Telling::Repair));
            }
            None => shown.push(Shown::Verdict(false, "Not answered.".to_owned())),
        }
        let mut answers = drill.solution(page, task, form);
        let own = Some(self.follow_up.trim()).filter(|own| !own.is_empty());
        answers.extend(drill.follow_up(task, own.map(|own| Shown::plain(&format!("You said: {own}"))), form));
        shown.extend(answers.into_iter().map(Shown::demoted));
        shown
    }
}

pub(crate) fn debrief(terms: Terms, rounds: &[Round], pack: &Pack, form: Form) -> Vec<Shown> {
    let (passed, all) = (rounds.iter().filter(|round| round.passed()).count(), rounds.len());
    let used = minutes_and_seconds(rounds.iter().map(|round| round.seconds).sum());
    let level = terms.level.map(|level| format!(" --level {level}")).unwrap_or_default();
    let again = format!("framewalk drill mock --minutes {}{level} --seed {}", terms.minutes, terms.seed);
    let mut shown = vec![
        Shown::Verdict(passed == all, format!("{passed} of {all} right, in {used} of {} minutes.", terms.minutes)),
        Shown::words(&format!("The same interview again: `{again}`")),
    ];
    let weak = rounds.iter().filter(|round| !round.passed()).flat_map(|round| {
        let mistake = round.answer.as_ref().and_then(|(_, verdict)| verdict.lesson());
        mistake.into_iter().chain(round.drill.about.concepts.iter().map(String::as_str))
    });
    let lessons = weak.unique().filter_map(|id| pack.find(Shelf::Course, id).ok());
    let study = lessons.map(|lesson| Shown::item("- ", &format!("{}: `framewalk learn {}`", lesson.title, lesson.id)));
    let study = study.collect_vec();
    shown.extend((!study.is_empty()).then(|| Shown::Heading("What to study".to_owned())).into_iter().chain(study));
    shown.extend((1..).zip(rounds).flat_map(|(number, round)| round.debrief(number, pack, form)));
    shown
}
