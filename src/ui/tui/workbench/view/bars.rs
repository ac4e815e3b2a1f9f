//! The lines that frame the picture: the facts, the query's steps, the stages, the status and the hints.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::{plural, printable};
use crate::explain::walk::Stage;
use crate::language::rewrite::Knob;
use crate::plan::Op;
use crate::ui::tui::shell::{Action, Binding};
use crate::ui::tui::widgets::{Canvas, Target, theme, wrapped};
use crate::ui::tui::workbench::stepper::Stepper;
use crate::ui::tui::workbench::{Mode, Page, Question, Workbench};

pub(in crate::ui::tui::workbench) fn facts(workbench: &Workbench) -> Vec<String> {
    let mut facts = vec![workbench.source().dialect.to_string()];
    let examples = workbench.session.posed.as_ref().map(|posed| (posed.example + 1, posed.problem.examples.len()));
    facts
        .extend(examples.filter(|(_, count)| *count > 1).map(|(number, count)| format!("example {number} of {count}")));
    if let Some(stepper) = &workbench.run.stepper {
        let table = stepper
            .step()
            .plan
            .nodes()
            .into_iter()
            .find_map(|node| if let Op::Named(name) = &node.op { Some(printable(name)) } else { None });
        facts.extend(
            (stepper.queries.len() > 1)
                .then(|| format!("query {} of {}", stepper.steps[stepper.at].0 + 1, stepper.queries.len())),
        );
        facts.extend(table);
        facts.extend((!workbench.session.engine.edits.is_empty()).then(|| "edited".to_owned()));
        facts.extend(stepper.is_shuffled().then(|| "ties shuffled".to_owned()));
        let rows = if let Ok(crate::ui::tui::workbench::stepper::Scene::Table(table)) = &stepper.scene {
            table.rows_out()
        } else {
            stepper.height()
        };
        facts.push(plural(rows, "row"));
    }
    let doing = match &workbench.mode {
        Mode::Editing => Some("editing"),
        Mode::Cells(_) | Mode::Answering(Question::Cell(_), _) => Some("editing cells"),
        _ => workbench.playing.then_some("playing"),
    };
    facts.into_iter().chain(doing.map(str::to_owned)).chain(workbench.run.progress()).collect()
}

/// The steps of the current query, scrolled so that the current one shows.
pub(super) fn strip(stepper: &Stepper, canvas: &mut Canvas, area: &mut Rect) {
    let query = stepper.steps[stepper.at].0;
    let own: Vec<usize> = (0..stepper.steps.len()).filter(|at| stepper.steps[*at].0 == query).collect();
    if own.len() == 1 {
        return;
    }
    let chip = |at: usize, first: bool| {
        let step = &stepper.steps[at].1;
        let opens = step.part_of.as_ref().filter(|_| first || stepper.steps[at - 1].1.part_of != step.part_of);
        let closes = !first && step.part_of.is_none() && stepper.steps[at - 1].1.part_of.is_some();
        let separator = if first {
            ""
        } else if opens.is_some() || closes {
            " │ "
        } else {
            " ▸ "
        };
        let (title, style) = match (at == stepper.at, step.window()) {
            (true, _) => (format!("[{}]", step.title), theme::LIT),
            (_, Some(_)) => (step.title.clone(), theme::KEY),
            _ => (step.title.clone(), Style::new()),
        };
        let group = Span::styled(
            format!("{separator}{}", opens.map_or(String::new(), |name| format!("{name}: "))),
            theme::FAINT,
        );
        [(group, None), (Span::styled(title, style), Some(Target::Step(at)))]
    };
    let chips = |from: usize, to: usize| (from..=to).flat_map(move |at| chip(at, at == from));
    let (first, last) = (own[0], own[own.len() - 1]);
    let fits = |from: &usize| {
        chips(*from, (stepper.at + 1).min(last)).map(|(piece, _)| piece.width()).sum::<usize>() + 4 <= area.width.into()
    };
    let from = (stepper.at.saturating_sub(40).max(first)..stepper.at).find(fits).unwrap_or(stepper.at);
    let earlier = (from > first).then(|| (Span::styled("… ", theme::FAINT), None));
    let pieces: Vec<_> = earlier.into_iter().chain(chips(from, last.min(from + 80))).collect();
    let overflows = pieces.iter().map(|(piece, _)| piece.width()).sum::<usize>() > area.width.into();
    let row = canvas.put_targets(area, pieces);
    if overflows {
        canvas.put(&mut Rect { x: row.right() - 2, width: 2, ..row }, Line::styled(" …", theme::FAINT));
    }
}

pub(super) fn stages(stepper: &Stepper, canvas: &mut Canvas, area: &mut Rect) {
    let Some(walk) = stepper.walk() else { return };
    let name = |stage: Stage| match stage {
        Stage::Frame if !walk.call.uses_frame() => "Each row".to_owned(),
        _ => format!("{stage:?}"),
    };
    let chip = |(number, stage): (usize, Stage)| {
        let piece = match stage == stepper.stage {
            true => Span::styled(format!("[{number} {}]", name(stage)), theme::LIT),
            false if area.width < 60 => Span::styled(format!(" {number} "), theme::FAINT),
            false => Span::styled(format!(" {number} {} ", name(stage)), theme::FAINT),
        };
        (piece, Some(Target::Action(Action::Stage(stage))))
    };
    let chips: Vec<_> = (1..).zip(Stage::ALL).map(chip).collect();
    let free = usize::from(area.width).saturating_sub(chips.iter().map(|(piece, _)| piece.width()).sum::<usize>() + 1);
    let mut row = canvas.put_targets(area, chips);
    if walk.height() > 0 && stepper.stage == Stage::Frame {
        let place = walk.layout.place(walk.position(stepper.row));
        let count = format!("{} of {}", place.position - place.partition.start + 1, place.partition.len());
        let whereabouts =
            [format!("{}, {count}", walk.whereabouts(&place)), count].into_iter().find(|text| text.width() <= free);
        canvas.put(&mut row, Line::raw(whereabouts.unwrap_or_default()).right_aligned());
    }
}

/// Takes the last lines, if there is a question.
pub(super) fn question(workbench: &Workbench, canvas: &mut Canvas, area: &mut Rect) {
    if let Mode::Answering(question, answer) = &workbench.mode {
        let prompt = match question {
            Question::GoTo => "Row number, partition key or largest: ",
            Question::CompareWith => "Compare with: ",
            Question::File(saving, _) => saving.prompt(),
            Question::Cell(_) => "New value: ",
            Question::Text(_) => "Save the text as: ",
        };
        crate::ui::tui::widgets::code::prompt(prompt, answer, canvas, area);
    }
}

/// The first pitfall, if it is due.
pub(super) fn pitfall(workbench: &Workbench, width: u16) -> Vec<Line<'static>> {
    let findings = workbench.run.findings();
    // A pitfall is shown once the walk has come to the results that it is about.
    let due = |stepper: &&Stepper| {
        let is_it = |at: usize| stepper.steps[at].1.window().is_some_and(|call| call.output.id == findings[0].window);
        match stepper.walk() {
            Some(_) => stepper.stage >= Stage::Frame && is_it(stepper.at),
            None => (0..stepper.at).any(is_it),
        }
    };
    let text = match findings.first() {
        Some(finding)
            if matches!(workbench.mode, Mode::Stepping) && workbench.run.stepper.as_ref().filter(due).is_some() =>
        {
            let here = workbench.run.stepper.as_ref().and_then(|stepper| Some((stepper.walk()?, stepper.row)));
            match (finding.row, here) {
                (Some(row), Some((walk, own))) if row != own && row < walk.height() => {
                    format!("! At row {}: {}", walk.row_number(row), finding.headline)
                }
                (Some(_), None) => format!("! In an earlier window: {}", finding.headline),
                _ => format!("! {}", finding.headline),
            }
        }
        _ => String::new(),
    };
    wrapped(&text, width, theme::WARNING).into_iter().take(3).collect()
}

/// The bindings, each with the hint that is true now.
pub(in crate::ui::tui::workbench) fn hinted(workbench: &Workbench, mut bindings: Vec<Binding>) -> Vec<Binding> {
    // What answers the screen's own question comes straight after the arrows.
    bindings.sort_by_key(|binding| {
        !(binding.hint.is_empty() || binding.label.starts_with(['←', '↑']) || ["r", "O", "N"].contains(&binding.label))
    });
    bindings.iter().map(|binding| binding.hinted(hint(workbench, binding).unwrap_or(""))).collect()
}

/// The word for a key, or None if it does nothing now.
fn hint(workbench: &Workbench, binding: &Binding) -> Option<&'static str> {
    let stepper = workbench.run.stepper.as_ref();
    let walk = stepper.and_then(Stepper::walk);
    let stepping = matches!(workbench.mode, Mode::Stepping);
    let at_results = stepper.is_some_and(|stepper| walk.is_none() || stepper.stage >= Stage::Frame);
    let works = match binding.actions().next() {
        Some(Action::Play) if workbench.playing => return Some("pause"),
        Some(Action::Speed(_)) if workbench.playing => return Some("speed"),
        Some(Action::Back) if stepping && workbench.tree.is_some() => return Some("back to the tree"),
        Some(Action::Back) if stepping => {
            return stepper.filter(|stepper| !stepper.twins.is_empty() || stepper.is_shuffled()).map(|_| "back");
        }
        Some(Action::Pitfalls) if let Mode::Why(page) = &workbench.mode => page.has_notable(),
        Some(Action::Pitfalls) => return (at_results && !workbench.run.findings().is_empty()).then_some("pitfall"),
        Some(Action::Why) if stepping => stepper.is_some_and(|stepper| stepper.height() > 0),
        Some(Action::Fate) => {
            return stepper
                .filter(|stepper| walk.is_none() && stepper.at + 1 < stepper.steps.len())
                .map(|_| "where to");
        }
        Some(Action::Chart) => {
            at_results && stepper.zip(walk).is_some_and(|(stepper, walk)| walk.chart(stepper.row).is_some())
        }
        Some(Action::Fix) => {
            let in_sight = (stepping && at_results) || matches!(workbench.mode, Mode::Reading(Page::Pitfalls, _));
            return (in_sight && workbench.run.findings().iter().any(|finding| finding.fix.is_some())).then_some("fix");
        }
        Some(Action::Accept) if matches!(workbench.mode, Mode::Reading(..)) => {
            matches!(workbench.mode, Mode::Reading(Page::Translation(_), _))
        }
        Some(Action::Expected) => workbench.session.posed.is_some(),
        Some(Action::NextExample) => {
            workbench.session.posed.as_ref().is_some_and(|posed| posed.problem.examples.len() > 1)
        }
        Some(Action::Windows) => {
            stepper.is_some_and(|stepper| stepper.queries.len() > 1 && stepper.windows().nth(1).is_some())
        }
        Some(Action::Restore) => workbench.autosave.as_ref().is_some_and(|autosave| autosave.offering),
        Some(Action::Window(_)) => stepper.is_some_and(|stepper| stepper.windows().any(|at| at != stepper.at)),
        Some(Action::Turn(Knob::Unit | Knob::StartEarlier | Knob::EndEarlier) | Action::Map) => {
            walk.is_some_and(|walk| walk.call.uses_frame())
        }
        Some(Action::Shuffle) => walk.is_some_and(|walk| walk.layout.has_ties()),
        Some(Action::Turn(_) | Action::Compare | Action::Stage(_)) => walk.is_some(),
        Some(Action::Left | Action::Up | Action::Play | Action::GoTo | Action::Cells | Action::Cost) if stepping => {
            stepper.is_some()
        }
        _ => true,
    };
    Some(binding.hint).filter(|hint| works && !hint.is_empty())
}
