//! A window over time, as SVG shapes.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::drawing::{CELL, Drawing, MARGIN};
use crate::explain::walk::chart::{Chart, ChartKind, Lane, Series, extent, tick};
use crate::explain::walk::sheet::shortened;

/// In pixels.
const PLOT_HEIGHT: usize = 150;
const LANE_HEIGHT: usize = 54;
const LABELS: usize = 11 * CELL;

impl Drawing {
    pub(crate) fn chart(&mut self, chart: &Chart, cells: usize) {
        let (left, width) = (MARGIN + LABELS, cells * CELL - LABELS - 16);
        let x = |x: f64| left + (chart.share(x).clamp(0.0, 1.0) * width as f64) as usize;
        match &chart.kind {
            ChartKind::Lines { series, frame } => {
                self.lines(series, frame.map(|ends| ends.map(x)), x(chart.cursor), &x)
            }
            ChartKind::Runs(lanes) => lanes.iter().for_each(|lane| self.lane(lane, x(chart.cursor), &x)),
        }
        self.path("faint", 1, &format!("M{left} {}h{width}", self.y));
        let labels = [
            (left, "start", &chart.ends[0].1),
            (left + width / 2, "middle", &chart.axis),
            (left + width, "end", &chart.ends[1].1),
        ];
        labels
            .into_iter()
            .for_each(|(x, anchor, text)| self.prose((x, anchor), self.y + 14, "small faint", &shortened(text, 22)));
        self.y += 36;
    }

    fn dot(&mut self, class: &str, x: usize, y: usize, radius: usize) {
        self.shapes += &format!("<circle class=\"{class}\" cx=\"{x}\" cy=\"{y}\" r=\"{radius}\"/>");
    }

    fn lines(&mut self, series: &[Series; 2], frame: Option<[usize; 2]>, cursor: usize, x: &dyn Fn(f64) -> usize) {
        let ([input, result], [low, high], left) = (series, extent(series), MARGIN + LABELS);
        let name = format!("• {}", shortened(&input.name, 24));
        self.prose((left, "start"), self.y + 10, "small faint", &name);
        self.prose(
            (left + (name.width() + 3) * CELL, "start"),
            self.y + 10,
            "small result",
            &format!("━ {}", shortened(&result.name, 24)),
        );
        let top = self.y + 34;
        let y = |value: f64| top + ((high - value) / (high - low) * PLOT_HEIGHT as f64) as usize;
        frame.into_iter().for_each(|[start, end]| {
            self.block("wash", [start - 7, top - 8, end.saturating_sub(start) + 14, PLOT_HEIGHT + 16], 4)
        });
        [low, high].into_iter().for_each(|value| self.prose((left - 14, "end"), y(value), "small faint", &tick(value)));
        input.points.iter().for_each(|point| self.dot("faint", x(point.0), y(point.1), 3));
        if !result.points.is_empty() {
            self.path(
                "result",
                2,
                &format!("M{}", result.points.iter().map(|point| format!("{} {}", x(point.0), y(point.1))).join("L")),
            );
        }
        result.current.into_iter().for_each(|value| self.dot("result", cursor, y(value), 6));
        self.y = top + PLOT_HEIGHT + 10;
    }

    fn lane(&mut self, lane: &Lane, cursor: usize, x: &dyn Fn(f64) -> usize) {
        let (middle, mut before) = (self.y + 20, None);
        self.prose((MARGIN, "start"), middle, "small strong", &shortened(&lane.name, 9));
        for (at, run) in lane.runs.iter().enumerate() {
            let (class, start, end) =
                (["tint-a", "tint-b"][at % 2], x(run.points[0]), x(run.points[run.points.len() - 1]));
            if let Some(after) =
                before.replace(end).filter(|after| !run.gap.is_empty() && start > after + (run.gap.width() + 5) * CELL)
            {
                self.prose((start.midpoint(after), "middle"), middle, "small faint", &format!("{} later", run.gap));
            }
            self.path(class, 4, &format!("M{start} {middle}H{end}"));
            run.points.iter().for_each(|point| self.dot(class, x(*point), middle, 5));
            if lane.runs.get(at + 1).is_none_or(|next| x(next.points[0]) > start + run.name.width() * CELL) {
                let anchor = if at + 1 == lane.runs.len() && at > 0 { (end + 6, "end") } else { (start - 6, "start") };
                self.prose(anchor, middle + 20, &format!("small {class}"), &run.name);
            }
        }
        if lane.has_cursor {
            self.dot("result", cursor, middle, 8);
        }
        self.y += LANE_HEIGHT;
    }
}
