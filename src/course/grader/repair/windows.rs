//! Edits of one window call as a whole: its function together with its frame, or a window of its own for a shared one.

use super::edits::Editor;
use super::text::{Run, Text};

/// A frame in SQL and in PySpark.
type Frame = [&'static str; 2];

const BEFORE: Frame =
    [" ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING", ".rowsBetween(Window.unboundedPreceding, -1)"];
const AFTER: Frame =
    [" ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING", ".rowsBetween(1, Window.unboundedFollowing)"];
const SO_FAR: Frame = [" ROWS UNBOUNDED PRECEDING", ".rowsBetween(Window.unboundedPreceding, 0)"];
const IMPLIED: Frame = ["", ""];

/// What is written, what may be meant, and the frame that it then needs.
const MEANT: [(&[&str], &[&str], Frame); 4] = [
    (&["lag"], &["max", "min", "sum", "avg"], BEFORE),
    (&["lead"], &["max", "min", "sum"], AFTER),
    (&["lag"], &["first_value", "max", "min"], SO_FAR),
    (&["max", "min", "first", "first_value", "last", "last_value"], &["lag", "lead"], IMPLIED),
];

/// The parts of a window as they are written. Each may be empty.
struct Keys<'s> {
    partition: &'s str,
    order: &'s str,
}

impl<'s> Keys<'s> {
    /// Of the window that stands in `window`, or that is named there.
    fn of(text: &Text<'s>, window: Run) -> Option<Self> {
        let defined = |name: &str| {
            let after = text.language.pick("as (", "= Window");
            let at = text.places().find(|at| text.is(*at, name) && text.phrase(at + 1, after).is_some())?;
            if text.is_python() { Some(text.operand(at + 2)) } else { text.inside(at + 2) }
        };
        let window = if window.len() == 1 { defined(text.token(window.start))? } else { window };
        let part =
            |word: &str| match text.level(window.start).take_while(|at| *at < window.end).find(|at| text.is(*at, word))
            {
                Some(at) if text.is_python() => text.of(&(at.saturating_sub(1)..text.mate(at + 1) + 1)),
                Some(at) => text.of(&(at..text.until(at + 1, &["order", "rows", "range", "groups"]).end)),
                None => "",
            };
        let [partition, order] = text.language.pick(["partition", "order"], ["partitionBy", "orderBy"]).map(part);
        Some(Self { partition, order })
    }
}

impl Editor<'_> {
    pub(super) fn edit_window_call(&mut self, at: usize) {
        let text = self.text;
        let Some(inside) = text.arguments(at) else { return };
        let over = inside.end + text.language.pick(1, 2);
        let window = text.inside(over + 1).unwrap_or(over + 1..over + 2);
        let Some(keys) = text.is(over, "over").then(|| Keys::of(text, window.clone())).flatten() else { return };
        let end = text.mate(over + 1) + 1;
        let written = |order: &str, [sql, pyspark]: Frame| match text.is_python() {
            true if keys.partition.is_empty() && order.is_empty() => ".over(Window.partitionBy())".to_owned(),
            true => format!(".over(Window{}{order}{pyspark})", keys.partition),
            false => format!(" OVER ({})", format!("{} {order}{sql}", keys.partition).trim()),
        };
        if let Some(value) = text.split(inside.clone(), ",").first().map(|value| text.of(value)) {
            for (_, functions, frame) in MEANT.iter().filter(|(own, ..)| text.is_any(at, own)) {
                for function in *functions {
                    self.replace("function", at..end, format!("{function}({value}){}", written(keys.order, *frame)));
                }
            }
        }
        if window.len() == 1 && !keys.order.is_empty() {
            let call = text.of(&(at..inside.end + 1));
            self.replace("ordered-total", at..end, format!("{call}{}", written("", IMPLIED)));
            for frame in [BEFORE, SO_FAR, IMPLIED] {
                self.replace("frame", at..end, format!("{call}{}", written(keys.order, frame)));
            }
        }
    }
}
