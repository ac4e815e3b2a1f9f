//! A step before a room: the query, the picture and one explanation. The rows come first where lines are few.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::scene::{Parts, Scenery, sentences};
use super::text;
use crate::course::Shown;
use crate::explain::walk::Explanation;
use crate::ui::tui::widgets::{chart, cut_top, shown};

/// Wider lines are hard to follow from the back.
const WIDEST: u16 = 84;
const LEAST_ROWS: usize = 4;
/// The explanation has so many lines even if it needs fewer, so that the picture holds still.
const STEADY_WORDS: usize = 4;

/// The middle of a wide screen.
pub(super) fn stage(area: Rect) -> Rect {
    let width = area.width.min(WIDEST);
    Rect { x: area.x + (area.width - width) / 2, width, ..area }
}

impl Scenery<'_, '_> {
    /// A `caption` takes the place of the stepper's own sentence.
    pub(super) fn slide(self, caption: &[Shown], parts: Parts) {
        let Self { workbench, canvas, mut area, look, .. } = self;
        let mut words: Vec<Line> = caption.iter().flat_map(|part| shown::lines(part, area.width)).collect();
        let own = if caption.is_empty() { parts.explanation.words } else { String::new() };
        words.extend(sentences(&Explanation { words: own, caution: String::new(), ..parts.explanation }, area.width));

        let mut free = usize::from(area.height);
        let mut take = |wanted: usize, in_part: bool| {
            let got = if wanted <= free || in_part { wanted.min(free) } else { 0 };
            free -= got;
            got
        };
        let [least_chart, most_chart] = parts.chart.as_ref().map_or([0; 2], |(chart, _)| chart::heights(chart));
        let is_asked = parts.chart.as_ref().is_some_and(|(_, is_asked)| *is_asked);
        let (wanted_rows, implied) = (parts.grid.whole_height(area.width), text::implied(workbench, area.width));
        let mut rows = take(LEAST_ROWS.min(wanted_rows), true);
        let said = take(words.len(), true);
        let mut drawn = take(if is_asked { least_chart } else { 0 }, false);
        let mut code = take(1, true);
        rows += take(wanted_rows - rows, true);
        code += take(text::height(workbench, area.width).saturating_sub(code), true);
        let has_implied = take(implied.len(), false) > 0;
        let has_number_line = take(parts.number_line.len(), false) > 0;
        let gaps = [(); 3].map(|()| take(1, false));
        take(STEADY_WORDS.saturating_sub(said), true);
        let has_chart = is_asked || take(least_chart.max(most_chart / 2), false) > 0;
        drawn = if is_asked { drawn } else { usize::from(has_chart) * least_chart.max(most_chart / 2) };
        drawn += take(usize::from(has_chart) * (most_chart - drawn), true);

        cut_top(&mut area, gaps[2] + take(usize::MAX, true) / 2);
        text::code(workbench, canvas, &mut area, code);
        canvas.put_all(&mut area, if has_implied { implied } else { Vec::new() });
        cut_top(&mut area, gaps[1]);
        parts.grid.draw(canvas, &mut area, rows, None);
        canvas.put_all(&mut area, if has_number_line { parts.number_line } else { Vec::new() });
        if let Some((chart, _)) = parts.chart.filter(|_| drawn > 0) {
            let gap = cut_top(&mut area, usize::from(!is_asked)).height;
            chart::draw(&chart, canvas, cut_top(&mut area, drawn - usize::from(gap)), look.ascii);
        }
        cut_top(&mut area, gaps[0]);
        canvas.put_all(&mut area, words);
    }
}
