//! The gradebook, and each student's feedback.

use itertools::Itertools;

use super::{Homework, Mark, Student};
use crate::course::grader::{Telling, Verdict, hundredths};
use crate::course::{Document, Shown, Task};
use crate::diagnostic::printable;
use crate::value::{Field, Table, Type, Value};

impl Student {
    pub(crate) fn total(&self) -> f64 {
        hundredths(self.marks.iter().map(|mark| mark.score).sum())
    }
}

impl Mark {
    /// In a few words. Nothing for a plain pass.
    fn remarks(&self) -> Vec<String> {
        let verdict = self.judged.as_ref().and_then(|(_, verdict)| match (verdict, verdict.mistake()) {
            (Verdict::Passed { .. }, _) => None,
            (Verdict::Refused(refusal), _) if refusal.unsupported => {
                Some(format!("CHECK BY HAND: {}", refusal.message))
            }
            (Verdict::Refused(refusal), _) => Some(refusal.message.clone()),
            (_, mistake) => Some(mistake.map_or("wrong rows".to_owned(), |mistake| format!("wrong ({mistake})"))),
        });
        let doubt = self.judged.as_ref().and_then(|(marked, _)| marked.doubt.as_ref());
        verdict
            .into_iter()
            .chain(doubt.map(|doubt| format!("CHECK BY HAND: {doubt}")))
            .chain(self.notes.clone())
            .collect()
    }
}

impl Homework<'_> {
    pub(crate) fn points(&self) -> f64 {
        hundredths(self.problems.iter().map(|(_, task)| task.terms.points()).sum())
    }

    pub(crate) fn gradebook(&self, students: &[Student]) -> Table {
        let names = ["student"].into_iter().chain(self.ids()).chain(["total", "notes"]);
        let row = |student: &Student| {
            let scores =
                student.marks.iter().map(|mark| mark.score).chain([student.total()]).map(|score| score.to_string());
            let remarks = self
                .ids()
                .into_iter()
                .zip(student.marks.iter().map(Mark::remarks))
                .filter(|(_, remarks)| !remarks.is_empty());
            let notes = remarks
                .map(|(id, remarks)| format!("{id}: {}", remarks.join(", ")))
                .chain(student.notes.clone())
                .join("; ");
            let cells = [printable(&student.name)].into_iter().chain(scores).chain([printable(&notes)]);
            cells.map(|text| if text.is_empty() { Value::Null } else { text.into() }).collect()
        };
        Table::from_rows(
            names.map(|name| Field::new(name, Type::String)).collect(),
            &students.iter().map(row).collect_vec(),
        )
    }

    pub(crate) fn feedback(&self, student: &Student) -> Vec<Shown> {
        let mut shown =
            vec![Shown::plain(&format!("{}: {} of {} points.", self.pack.title, student.total(), self.points()))];
        shown.extend(student.notes.iter().map(|note| Shown::plain(&format!("{note}."))));
        for (problem @ (drill, task), mark) in self.problems.iter().zip(&student.marks) {
            shown.push(Shown::Heading(format!("{}: {} of {}", drill.title, mark.score, task.terms.points())));
            shown.extend(mark.judged.iter().map(|(marked, _)| Shown::Code(marked.source.clone())));
            shown.extend(self.told(*problem, mark));
        }
        shown
    }

    /// It never holds a solution, only an edit of the student's own answer.
    pub(super) fn told(&self, (drill, task): (&Document, &Task), mark: &Mark) -> Vec<Shown> {
        let mut shown = mark.notes.iter().map(|note| Shown::plain(&format!("{}: {note}.", drill.id))).collect_vec();
        if let Some((marked, verdict)) = &mark.judged {
            shown.extend(verdict.show(self.pack, drill, task, marked.source.form(), Telling::Repair));
            shown.extend(marked.sentence().map(|words| Shown::words(&words)));
        }
        shown
    }
}
