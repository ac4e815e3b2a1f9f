//! Draws a window over time.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::{self, Axis, Dataset, GraphType, Widget};
use unicode_width::UnicodeWidthStr;

use super::{Canvas, cut_bottom, theme};
use crate::explain::walk::Tone;
use crate::explain::walk::chart::{Chart, ChartKind, Lane, Series, extent, tick};
use crate::explain::walk::sheet::shortened;
use crate::value::show::pad;

/// The least and the most lines that it is worth.
pub(crate) fn heights(chart: &Chart) -> [usize; 2] {
    match &chart.kind {
        ChartKind::Lines { .. } => [6, 16],
        ChartKind::Runs(lanes) => [3, 3 * lanes.len() + 1],
    }
}

pub(crate) fn draw(chart: &Chart, canvas: &mut Canvas, mut area: Rect, ascii: bool) {
    let mut foot = cut_bottom(&mut area, 1);
    let indent = match &chart.kind {
        ChartKind::Lines { series, frame } => lines(chart, series, *frame, canvas, area, ascii),
        ChartKind::Runs(lanes) => time_line(chart, lanes, canvas, area),
    };
    let [(_, first), (_, last)] = &chart.ends;
    let between = usize::from(foot.width).saturating_sub(indent + first.width() + last.width());
    let axis = if chart.axis.width() + 4 <= between { &chart.axis } else { "" };
    let middle = pad(&format!("{axis}{}", " ".repeat((between - axis.width()) / 2)), between, true);
    canvas.put(&mut foot, Line::styled(format!("{}{first}{middle}{last}", " ".repeat(indent)), theme::FAINT));
}

/// Gives the width of the labels on its left.
fn lines(
    chart: &Chart,
    series: &[Series; 2],
    frame: Option<[f64; 2]>,
    canvas: &mut Canvas,
    mut area: Rect,
    ascii: bool,
) -> usize {
    let ([input, result], [low, high]) = (series, extent(series));
    let (dots, line) = (theme::STRONG, theme::style(Tone::Result));
    let key = [
        (format!("• {}   ", input.name), dots),
        (format!("━ {}   ", result.name), line),
        ("◉ this row".to_owned(), line),
    ];
    canvas.put(&mut area, Line::from_iter(key.map(|(text, style)| Span::styled(text, style))));
    let indent = [low, high].map(|value| tick(value).width()).into_iter().max().unwrap_or(0) + 2;
    let plot = Rect { x: area.x + indent as u16, width: area.width.saturating_sub(indent as u16), ..area };
    if plot.is_empty() {
        return indent;
    }
    for at in 0..area.height {
        let label =
            [(0, high), (area.height - 1, low)].into_iter().find(|(line, _)| *line == at).map(|(_, value)| tick(value));
        canvas.put(
            &mut Rect { y: area.y + at, ..area },
            Line::styled(format!("{} │", pad(&label.unwrap_or_default(), indent - 2, true)), theme::FAINT),
        );
    }
    let shares = |series: &Series| series.points.iter().map(|(x, y)| (chart.share(*x), *y)).collect::<Vec<_>>();
    let (inputs, results) = (shares(input), shares(result));
    let marker = if ascii { Marker::Dot } else { Marker::HalfBlock };
    let datasets = vec![Dataset::default().marker(marker).graph_type(GraphType::Line).style(line).data(&results)];
    let axes = [Axis::default().bounds([0.0, 1.0]), Axis::default().bounds([low, high])];
    let [x_axis, y_axis] = axes;
    widgets::Chart::new(datasets).x_axis(x_axis).y_axis(y_axis).render(plot, canvas.buffer);

    let column = |share: f64| plot.x + (share.clamp(0.0, 1.0) * (f64::from(plot.width) - 0.5)) as u16;
    let mut mark = |(share, y): (f64, f64), glyph: &str, style: Style| {
        let line = plot.y + ((high - y) / (high - low) * (f64::from(plot.height) - 0.5)) as u16;
        canvas.buffer.cell_mut((column(share), line)).map(|cell| cell.set_symbol(glyph).set_style(style));
    };
    inputs.iter().for_each(|point| mark(*point, "•", dots));
    result.current.into_iter().for_each(|y| mark((chart.share(chart.cursor), y), "◉", line));
    if let Some([start, end]) = frame.map(|ends| ends.map(|x| column(chart.share(x)))) {
        canvas.shade(Rect { x: start, width: end.saturating_sub(start) + 1, ..plot });
    }
    indent
}

/// Gives the width of the names on its left.
fn time_line(chart: &Chart, lanes: &[Lane], canvas: &mut Canvas, mut area: Rect) -> usize {
    let indent = lanes
        .iter()
        .map(|lane| lane.name.width().min(14))
        .max()
        .filter(|widest| *widest > 0)
        .map_or(0, |widest| widest + 2);
    let width = usize::from(area.width).saturating_sub(indent).max(1);
    let column = |x: f64| (chart.share(x).clamp(0.0, 1.0) * (width - 1) as f64).round() as usize;
    let (room, is_spacious) = (usize::from(area.height / 2).max(1), usize::from(area.height) >= 3 * lanes.len());
    let first = lanes.iter().position(|lane| lane.has_cursor).map_or(0, |own| (own + 1).saturating_sub(room));
    for lane in lanes.iter().skip(first).take(room) {
        let [mut dots, mut names] = [(); 2].map(|()| vec![(' ', Style::new()); width]);
        let write = |line: &mut [(char, Style)], at: usize, text: &str, style: Style| {
            line.iter_mut().skip(at).zip(text.chars()).for_each(|(cell, c)| *cell = (c, style))
        };
        let mut before = None;
        for (at, run) in lane.runs.iter().enumerate() {
            let (start, end) = (column(run.points[0]), column(run.points[run.points.len() - 1]));
            let style = theme::style(Tone::Partition(at)).bold();
            if let Some(after) = before.replace(end).map(|end| end + 1).filter(|after| *after < start) {
                let gap = Some(format!(" {} later ", run.gap))
                    .filter(|gap| !run.gap.is_empty() && gap.width() <= start - after)
                    .unwrap_or_default();
                write(&mut dots, after, &format!("{gap:·^0$}", start - after), theme::FAINT);
            }
            write(&mut dots, start, &"━".repeat(end.saturating_sub(start)), style);
            run.points.iter().for_each(|x| write(&mut dots, column(*x), "●", style));
            let next = lane.runs.get(at + 1).map_or(width + run.name.width(), |next| column(next.points[0]));
            let name = match end.saturating_sub(start) + 1 {
                long if long >= run.name.width() + 4 => format!("└{:─^1$}┘", format!(" {} ", run.name), long - 2),
                _ if start + run.name.width() < next => run.name.clone(),
                _ => run
                    .name
                    .split(' ')
                    .find(|word| word.starts_with(|c: char| c.is_ascii_digit()))
                    .unwrap_or_default()
                    .to_owned(),
            };
            write(&mut names, start.min(width.saturating_sub(name.width())), &name, style);
        }
        if lane.has_cursor {
            write(&mut dots, column(chart.cursor), "◉", theme::style(Tone::Result));
        }
        for (name, cells) in [(shortened(&lane.name, 14), dots), (String::new(), names)] {
            let name = Span::styled(pad(&name, indent, false), theme::STRONG);
            canvas.put(
                &mut area,
                Line::from_iter(
                    [name].into_iter().chain(cells.into_iter().map(|(c, style)| Span::styled(c.to_string(), style))),
                ),
            );
        }
        super::cut_top(&mut area, is_spacious.into());
    }
    indent
}
