//! The commonest mistakes of a class, each as a demo for the next lecture.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Homework, Student};
use crate::course::grader::{Marked, Place, Verdict, mistakes, verdict};
use crate::course::page::markdown;
use crate::course::{DemoDraft, Document, Moment, Shown, Task, View};
use crate::diagnostic::{Diagnostic, Result, Span, plural};
use crate::explain::walk::outline;
use crate::language::lexer::{Lexeme, lexemes_in};

const MOST_MISTAKES: usize = 12;
/// For the wrong answers whose mistake has no name.
const OTHER: &str = "other";

pub(crate) struct Summary {
    pub page: Vec<Shown>,
    /// Each file's name and text.
    pub demos: Vec<(String, String)>,
}

type Judged = (Marked, Verdict);

impl Homework<'_> {
    /// `folder` is where the demos will be.
    pub(crate) fn summary(&self, students: &[Student], folder: &str) -> Summary {
        let (mut page, mut groups) = (vec![Shown::Heading("The problems".to_owned())], Vec::new());
        for (at, (drill, task)) in self.problems.iter().enumerate() {
            let judged = students.iter().filter_map(|student| student.marks[at].judged.as_ref()).collect_vec();
            let ran =
                judged.iter().copied().filter(|(_, verdict)| !matches!(verdict, Verdict::Refused(_))).collect_vec();
            let (right, wrong): (Vec<&Judged>, Vec<_>) = ran.iter().partition(|(_, verdict)| verdict.passed());
            let counts = [right.len(), wrong.len(), judged.len() - ran.len(), students.len() - judged.len()];
            let counts = counts
                .iter()
                .zip(["right", "wrong", "that did not run or broke a rule", "missing or not marked"])
                .map(|(count, what)| format!("{count} {what}"));
            page.push(Shown::item("- ", &format!("`{}`: {}.", drill.id, { counts }.join(", "))));
            let by_mistake = wrong.into_iter().into_group_map_by(|(_, verdict)| verdict.mistake().unwrap_or(OTHER));
            groups.extend(by_mistake.into_iter().map(|(mistake, answers)| (*drill, *task, mistake, answers)));
        }
        groups.sort_by_key(|(drill, _, mistake, answers)| {
            (*mistake == OTHER, Reverse(answers.len()), &drill.id, *mistake)
        });
        let mut demos = Vec::new();
        for (number, (drill, task, mistake, mut answers)) in (1..).zip(groups).take(MOST_MISTAKES) {
            let title = format!("{}: {mistake}", drill.title);
            page.push(Shown::Heading(format!("{title}, {}", plural(answers.len(), "student"))));
            answers.sort_by_key(|(marked, _)| marked.source.text().len());
            let example = || {
                let reason = answers.iter().find_map(|(_, verdict)| verdict.counterexample()?.reason.as_ref());
                reason.map(|reason| Shown::plain(&format!("In one answer: {}", reason.words)))
            };
            page.extend(mistakes::find(mistake).map(|usual| Shown::words(usual.words)).or_else(example));
            let written =
                answers.iter().take(3).map(|answer| demo(drill, task, &title, answer)).find_or_first(Result::is_ok);
            match written.unwrap_or_else(|| Err(Diagnostic::new("nobody made it"))) {
                Ok(text) => {
                    let name = format!("{number:02}-{}-{mistake}", drill.id)
                        .replace(|c: char| !c.is_alphanumeric(), "-")
                        + ".md";
                    let path = format!("{folder}/{name}");
                    page.push(Shown::Text(format!(
                        "framewalk present {}",
                        shlex::try_quote(&path).unwrap_or_default()
                    )));
                    demos.push((name, text));
                }
                Err(error) => page.push(Shown::plain(&format!("It has no demo: {}.", error.message))),
            }
        }
        Summary { page, demos }
    }
}

/// The task, one student's answer on the rows that show its mistake, and what was expected.
fn demo(drill: &Document, task: &Task, title: &str, (marked, verdict): &Judged) -> Result<String> {
    let (found, form) = (verdict.counterexample(), marked.source.form());
    let moment = found
        .map_or_else(|| Moment::new(task.session(&task.examples()), marked.source.clone()), |found| found.moment(task));
    let moment = Moment { program: without_comments(&marked.source), ..moment };
    let steps = outline::steps(&moment.query()?.plan);
    let is_in_window = |place: Place| steps.get(place.step).is_none_or(|step| step.window().is_some());
    let view = match found {
        Some(found) if found.by_luck => Some(View::Shuffle),
        _ if moment.place.is_some_and(|place| !is_in_window(place)) => Some(View::End),
        _ => None,
    };
    let draft = DemoDraft { title, moment: &moment, view }.markdown()?;
    let statement = drill.exercise().map(|(page, _)| drill.show(&page.blocks, form)).unwrap_or_default();
    let statement = markdown(&statement.into_iter().filter(|part| matches!(part, Shown::Prose { .. })).collect_vec());
    let mut closing = vec![Shown::Heading("What the task expects".to_owned())];
    closing.extend(found.map(|found| Shown::table("", found.expected.clone())));
    let usual = verdict.mistake().and_then(mistakes::find).map(|usual| Shown::words(usual.words));
    // Without its comments, the answer has other line numbers.
    let reason = found.and_then(|found| found.reason.as_ref()).filter(|reason| !reason.words.contains(" line "));
    closing.extend(usual.or(reason.map(|reason| Shown::plain(&reason.words))));
    if let Some(repair) = found.and_then(|found| found.repair.as_ref()) {
        let edit = verdict::edit(&moment.program, &without_comments(&repair.mended));
        closing.extend([Shown::Heading("The repair".to_owned()), Shown::Text(edit)]);
    }
    let (title, pages) = draft.split_once("\n\n").unwrap_or((&draft, ""));
    Ok(format!("{title}\n\n{statement}\n{pages}\n{}", markdown(&closing)))
}

/// Students put their names there. The marks of a notebook's cells and of a dialect stay.
fn without_comments(source: &Span) -> Span {
    let text = source.text();
    let is_mark = |comment: &str| comment.starts_with(crate::diagnostic::CELL_MARK) && !comment.contains("markdown");
    let kept = lexemes_in(text, source.language, source.dialect).map(|(range, lexeme)| match lexeme {
        Lexeme::Comment if !is_mark(&text[range.clone()]) => {
            if text[range].ends_with('\n') {
                "\n"
            } else {
                " "
            }
        }
        _ => &text[range],
    });
    source.rewritten(&kept.collect::<String>().lines().map(str::trim_end).filter(|line| !line.is_empty()).join("\n"))
}
