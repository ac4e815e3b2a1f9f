//! Screens of text: pitfalls, cost, a translation, and the list of tables.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::diagnostic::{plural, printable};
use crate::explain::pitfalls::Finding;
use crate::ui::tui::shell::Context;
use crate::ui::tui::widgets::{Canvas, Code, Item, Menu, Pager, PagerLine, Target, cut_top, theme, wrapped};
use crate::ui::tui::workbench::{Page, Workbench};
use crate::value::show::pad;

pub(super) fn page(
    workbench: &Workbench,
    page: &Page,
    reader: &Pager,
    context: &Context,
    canvas: &mut Canvas,
    mut area: Rect,
) {
    let width = area.width.min(120);
    let (title, lines) = match page {
        Page::Expected => ("The page's output, and yours", super::problem::lines(workbench, area.width)),
        Page::Pitfalls => ("Pitfalls on these rows", pitfalls(workbench, width)),
        Page::Cost(cost) => (
            "What it costs in Spark",
            cost.lines(width.into(), context.look.ascii).iter().map(|line| Line::raw(printable(line))).collect(),
        ),
        Page::Engines(grid, words) => {
            let table = grid.iter().map(|line| {
                Line::styled(line.clone(), if line.contains(" *") { theme::WARNING } else { Style::new() })
            });
            let words =
                words.iter().flat_map(|text| wrapped(text, width, Style::new()).into_iter().chain([Line::default()]));
            ("On all three engines", words.chain(table).collect())
        }
        Page::Translation(program) => {
            let code = Code::new(program);
            let lines = code.rows(area.width).into_iter().map(|row| code.pieces(row).map(|(_, piece)| piece).collect());
            (program.language.pick("The same in SQL", "The same in PySpark"), lines.collect())
        }
    };
    canvas.heading(&mut area, title, "");
    cut_top(&mut area, 1);
    reader.draw(canvas, area, lines.into_iter().map(PagerLine::from).collect(), 0..0);
}

fn pitfalls(workbench: &Workbench, width: u16) -> Vec<Line<'static>> {
    let findings = workbench.run.findings();
    let is_shuffled = !findings.is_empty() && workbench.run.stepper.as_ref().is_some_and(|own| own.is_shuffled());
    let heading = is_shuffled.then(|| Line::styled("Before the shuffle:", theme::FAINT));
    let first_fix = findings.iter().position(|finding| finding.fix.is_some());
    let finding = |(at, finding): (usize, &&Finding)| {
        let key = if first_fix == Some(at) { "Press a to fix it" } else { "The fix" };
        let fix = finding.fix.as_ref().map_or(String::new(), |fix| format!("{key}: {}", fix.label));
        let parts = [
            (format!("! {}", finding.headline), theme::WARNING.bold()),
            (finding.message.clone(), Style::new()),
            (fix, theme::KEY),
            (
                finding.fix.iter().flat_map(|fix| &fix.other).map(|other| format!("Or: {}", other.label)).collect(),
                theme::KEY,
            ),
            (finding.explanation.to_owned(), theme::FAINT),
        ];
        parts.into_iter().flat_map(|(text, style)| wrapped(&text, width, style)).chain([Line::default()]).collect_vec()
    };
    heading.into_iter().chain(findings.iter().enumerate().flat_map(finding)).collect()
}

/// What a wide screen shows under the text: the function, the columns at hand, and the pitfalls in full.
pub(super) fn beside(workbench: &Workbench, width: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    if let Some(walk) = workbench.run.stepper.as_ref().and_then(|stepper| stepper.walk()) {
        let call = &walk.call.call;
        let columns = walk.input.table().fields.iter().map(|field| format!("{} {}", field.name, field.ty)).join(", ");
        for (title, text) in [(call.entry.usage(call.name), call.entry.summary), ("Columns".to_owned(), &columns)] {
            lines.extend(
                [Line::styled(title, theme::STRONG)]
                    .into_iter()
                    .chain(wrapped(text, width, Style::new()))
                    .chain([Line::default()]),
            );
        }
    }
    lines.extend(pitfalls(workbench, width));
    lines
}

pub(super) fn tables(workbench: &Workbench, chosen: usize, canvas: &mut Canvas, mut area: Rect) {
    let session = &workbench.session;
    let names = session.table_names();
    canvas.put(&mut area, Line::styled("Tables", theme::KEY));
    cut_top(&mut area, 1);
    let columns = session
        .table(&names[chosen])
        .map(|plan| plan.columns.iter().map(|column| format!("{} {}", column.name, column.ty)).join(", "));
    let about = session.tables.sample(&names[chosen]).map_or("", |sample| sample.description());
    let notes = session.loaded(&names[chosen]).map_or(String::new(), |loaded| loaded.notes.join("\n"));
    let details = [(about, Style::new()), (&columns.unwrap_or_default(), theme::FAINT), (&notes, theme::WARNING)]
        .map(|(text, style)| wrapped(text, area.width, style))
        .concat();
    let room = usize::from(area.height).saturating_sub(6.max(details.len() + 1)).max(3);
    let first = (chosen + 1).saturating_sub(room);
    for (at, name) in names.iter().enumerate().skip(first).take(room) {
        let (cursor, style) = if at == chosen { ("▶ ", theme::LIT) } else { ("  ", theme::STRONG) };
        let about = session.tables.sample(name).map_or("your own", |sample| sample.description());
        let brief = about.split_inclusive(['.', ',', ':']).next().unwrap_or(about).trim_end_matches(['.', ',', ':']);
        let line = vec![
            Span::raw(cursor),
            Span::styled(pad(&printable(name), 10, false), style),
            Span::styled(format!("  {brief}"), theme::FAINT),
        ];
        canvas.put_row(&mut area, PagerLine { line: line.into(), target: Some(Target::Line(at)) });
    }
    cut_top(&mut area, 1);
    canvas.put_all(&mut area, details);
}

pub(super) fn windows(workbench: &Workbench, menu: &Menu, canvas: &mut Canvas, mut area: Rect) {
    let Some(stepper) = &workbench.run.stepper else { return };
    let item = |at: &usize| {
        let step = &stepper.steps[*at].1;
        Item::new(
            crate::explain::walk::sheet::shortened(&step.title, 24),
            format!("{}: {}", step.span.place(), step.span.one_line()),
        )
    };
    let windows = stepper.distinct_windows();
    canvas.introduce(&mut area, "Choose a window", &plural(windows.len(), "window"), "");
    menu.draw(windows.iter().map(item).collect(), canvas, area);
}
