//! What a student has written in the program, as the files that `mark` reads.

use itertools::Itertools;

use crate::course::grader::Grader;
use crate::course::pack::task::marked_with_dialect;
use crate::course::progress::Progress;
use crate::course::{Pack, Shelf};
use crate::diagnostic::{Diagnostic, Result};
use crate::io::output_folder::Files;

/// The files, and a line about each problem. Of answers in several forms, one that passes is taken.
pub(crate) fn hand_in(pack: &Pack, progress: &Progress) -> Result<(Files, Vec<String>)> {
    let (mut files, mut lines) = (Files::new(), Vec::new());
    for (drill, (_, task)) in pack.shelf(Shelf::Drills).iter().filter_map(|drill| Some((drill, drill.exercise()?))) {
        let drafts =
            progress.drill(drill).into_iter().flat_map(|work| &work.drafts).filter(|(_, text)| !text.trim().is_empty());
        let mut answers = Vec::new();
        for (form, text) in drafts {
            let (mut session, grader) = (task.session(&task.examples()), Grader::new(task)?);
            session.choose_dialect(form.dialect());
            let answer = session.source("", text);
            let passes = grader.passes(&grader.marked(&answer).source).unwrap_or(false);
            answers.push(((passes, *text != task.starter_text(*form), progress.language == Some(*form)), answer));
        }
        let Some(((passes, ..), answer)) = answers.into_iter().sorted_by_key(|(rank, _)| *rank).next_back() else {
            lines.push(format!("{}: no answer yet", drill.id));
            continue;
        };
        let name = format!("{}.{}", drill.id, answer.language.pick("sql", "py"));
        lines.push(format!("{name}: {}", if passes { "passes" } else { "does not pass yet" }));
        files.insert(name.into(), marked_with_dialect(&answer, format!("{}\n", answer.text().trim_end())).into_bytes());
    }
    if files.is_empty() {
        return Err(Diagnostic::new("you have written no answer to this pack's problems")
            .help("open them with `framewalk drill --pack DIR`"));
    }
    Ok((files, lines))
}
