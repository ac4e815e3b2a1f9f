//! A tour as a picture: one slide, or all of them in turn. The animation is CSS, which also plays in an `img`.

use std::collections::HashMap;

use itertools::Itertools;

use super::drawing::{CELL, Drawing, LEAST_WIDTH, MARGIN, ROW, escaped, implied, width_of};
use super::figure::{INKS, PALETTE};
use super::tour::{Slide, Tour};
use crate::diagnostic::printable;
use crate::explain::walk::{Cell, Stage};

const CODE_LINES: usize = 12;

const STYLE: &str = "svg{font:15px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace}\
    text{white-space:pre}.prose{font-family:system-ui,Helvetica,Arial,sans-serif;font-size:16px}\
    .small{font-size:14px}.italic{font-style:italic}.frame,.twin,.result,.key,.strong,.current{font-weight:bold}\
    .struck{text-decoration:line-through}.key{text-decoration:underline}";

pub(crate) fn picture(title: &str, tour: &Tour) -> String {
    let cells = tour.slides.iter().map(|slide| width_of(&slide.sheet)).fold(LEAST_WIDTH, usize::max);
    let codes = tour.slides.iter().map(|slide| slide.code.wrapped(cells - 2).excerpt(CODE_LINES)).collect_vec();
    // Each part starts at the same height on every slide, so that only what changes moves.
    let panel = codes.iter().zip(&tour.slides).map(|(code, slide)| code.lines.len() + implied(slide, cells).len());
    let panel = panel.max().unwrap_or(0);
    let rows =
        tour.slides.iter().map(|slide| 1 + slide.sheet.rows.len() + slide.sheet.banners.len()).max().unwrap_or(0);
    let seconds = tour.slides.iter().map(seconds).collect_vec();
    let (total, animated) = (seconds.iter().sum::<f64>(), tour.slides.len() > 1 && !tour.is_still);
    // What shows where nothing plays.
    let poster = tour.slides.iter().position(|slide| matches!(slide.stage, Some((Stage::Frame, _)))).unwrap_or(0);

    let (mut body, mut frames, mut height, mut elapsed) = (String::new(), String::new(), 0, 0.0);
    let mut places = HashMap::new();
    for (at, (slide, code)) in tour.slides.iter().zip(&codes).enumerate() {
        let mut drawing = Drawing { y: if tour.is_still { height } else { 0 } + MARGIN, ..Drawing::default() };
        drawing.query(code, slide, panel, cells);
        drawing.whereabouts(tour, slide, cells);
        let bottom = drawing.y + rows * ROW;
        if at > 0 && (tour.is_still || tour.slides[at - 1].step != slide.step) {
            places.clear();
        }
        drawing.sheet(&slide.sheet, &mut places, at);
        drawing.y = bottom + 12;
        drawing.sentences(slide, cells);
        height = height.max(drawing.y + MARGIN - 6);
        let hidden = if at == poster || tour.is_still { "" } else { " opacity=\"0\"" };
        body += &format!("<g class=\"slide-{at}\"{hidden}>\n{}</g>\n", drawing.shapes);
        let [start, settled, end] = [0.0, 0.7, seconds[at]].map(|time| 100.0 * (elapsed + time) / total);
        frames += &format!(
            ".slide-{at}{{animation:slide-{at} {total:.1}s step-end infinite}}\
             @keyframes slide-{at}{{0%{{opacity:0}}{start:.3}%{{opacity:1}}{end:.3}%,100%{{opacity:0}}}}\
             .move-{at}{{animation:move-{at} {total:.1}s ease-in-out infinite}}\
             @keyframes move-{at}{{0%,{start:.3}%{{transform:translateY(var(--from))}}{settled:.3}%,100%{{transform:none}}}}\n"
        );
        elapsed += seconds[at];
    }
    let width = cells * CELL + 2 * MARGIN;
    // A still is for a slide, whose colours do not follow the viewer's settings.
    let moving = match animated {
        true => format!(
            "@media (prefers-color-scheme:dark){{{}}}\n@media (prefers-reduced-motion:no-preference){{\n{frames}}}\n",
            colours(true)
        ),
        false => String::new(),
    };
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         role=\"img\" xml:space=\"preserve\">\n<title>{}</title>\n<desc>{}</desc>\n<style>\n{STYLE}\n{}\n{moving}</style>\n\
         <rect class=\"paper\" x=\"0.5\" y=\"0.5\" width=\"{}\" height=\"{}\" rx=\"10\"/>\n{body}</svg>\n",
        escaped(&printable(title)),
        escaped(&tour.slides[poster].explanation.lines().join(" ")),
        colours(false),
        width - 1,
        height - 1,
    )
}

pub(crate) fn inline_chart(chart: &crate::explain::walk::chart::Chart) -> String {
    let mut drawing = Drawing::default();
    drawing.chart(chart, LEAST_WIDTH);
    inline(&drawing, LEAST_WIDTH * CELL)
}

/// For a page, whose style sheet colours it. The sentence under it says the same.
pub(crate) fn inline_number_line(name: &str, lines: &[Cell; 3]) -> String {
    let mut drawing = Drawing::default();
    let width = drawing.number_line(name, lines);
    inline(&drawing, width)
}

fn inline(drawing: &Drawing, width: usize) -> String {
    let size = format!("width=\"{width}\" height=\"{0}\" viewBox=\"{MARGIN} 0 {width} {0}\"", drawing.y);
    format!("<svg class=\"number-line\" {size} font-size=\"15\" aria-hidden=\"true\">{}</svg>", drawing.shapes)
}

fn colours(dark: bool) -> String {
    let palette: HashMap<_, _> =
        PALETTE.iter().map(|(name, day, night)| (*name, if dark { night } else { day })).collect();
    let fills = [("panel", "panel"), ("wash", "wash"), ("rule", "rule"), ("current", "paper"), ("paper", "paper")];
    let classes =
        INKS.iter().chain(&fills).map(|(class, colour)| format!(".{class}{{fill:{0};color:{0}}}", palette[colour]));
    format!("svg{{fill:{0};color:{0}}}{1}.paper{{stroke:{2}}}", palette["ink"], classes.format(""), palette["rule"])
}

/// Long enough to read the sentences.
fn seconds(slide: &Slide) -> f64 {
    let words = slide.explanation.lines().chain([&slide.pitfall]).map(|line| line.split(' ').count()).sum::<usize>();
    (1.0 + words as f64 / 8.0).clamp(2.5, 7.0)
}
