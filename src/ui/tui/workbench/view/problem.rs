//! The result beside the output that a problem's page expects.

use ratatui::text::Line;

use crate::course::page::Shown;
use crate::ui::assist::problem::{inputs, side_by_side};
use crate::ui::tui::widgets::shown;
use crate::ui::tui::workbench::Workbench;

/// Nothing while the text has a mistake, since the result is then an earlier text's.
pub(super) fn verdict(workbench: &Workbench, width: u16) -> Vec<Line<'static>> {
    let judged = workbench.run.judged.as_ref().filter(|_| workbench.run.mistake.is_none());
    let verdict = judged.map(|(_, comparison)| Shown::Verdict(comparison.is_same, comparison.words.clone()));
    verdict.iter().flat_map(|part| shown::lines(part, width)).collect()
}

/// Empty without a problem.
pub(super) fn lines(workbench: &Workbench, width: u16) -> Vec<Line<'static>> {
    let Some((posed, expected)) = workbench.session.posed.as_ref().and_then(|posed| Some((posed, posed.expected()?)))
    else {
        return Vec::new();
    };
    let results = shown::lines(&side_by_side(expected, workbench.run.judged.as_ref()), width);
    let inputs = shown::lines(&inputs(&posed.problem.examples[posed.example]), width);
    [verdict(workbench, width), results, vec![Line::default()], inputs].concat()
}
