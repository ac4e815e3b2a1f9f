//! The usual ways to get a window wrong: their names, and how each is done to a right solution.

use crate::language::rewrite::{self, Change};
use crate::plan::{Bound, Expr, Frame, FrameUnit, Plan, WindowCall};
use crate::value::{Type, Value};

pub(crate) struct Mistake {
    pub id: &'static str,
    /// The id of the lesson that teaches it.
    pub lesson: &'static str,
    /// They speak of behaviour, which is all that the grader has seen.
    pub words: &'static str,
}

pub(crate) const SORT_BEFORE_GROUP: &str = "sort-before-group";
pub(crate) const NO_TIEBREAKER: &str = "no-tiebreaker";

const fn mistake(id: &'static str, lesson: &'static str, words: &'static str) -> Mistake {
    Mistake { id, lesson, words }
}

#[rustfmt::skip]
static MISTAKES: [Mistake; 25] = [
    mistake("rank-for-row-number", "ties", "It behaves like `rank`, which gives tied rows one number. Here each row needs its own."),
    mistake("dense-rank-for-row-number", "ties", "It behaves like `dense_rank`, which gives tied rows one number. Here each row needs its own."),
    mistake("row-number-for-rank", "ties", "It behaves like `row_number`, which splits a tie. Here tied rows share a place."),
    mistake("dense-rank-for-rank", "ties", "It behaves like `dense_rank`, which counts values. Here each row of a tie uses up a place."),
    mistake("row-number-for-dense-rank", "ties", "It behaves like `row_number`, which splits a tie. Here equal values count once."),
    mistake("rank-for-dense-rank", "ties", "It behaves like `rank`, which skips numbers after a tie. Here none may be skipped."),
    mistake("percent-rank-for-cume-dist", "distribution", "It behaves like `percent_rank`, which leaves the row and its ties out of the share."),
    mistake("cume-dist-for-percent-rank", "distribution", "It behaves like `cume_dist`, which counts the row and its ties in the share."),
    mistake("lag-for-lead", "lag-and-lead", "It behaves like `lag`, which reads the row before, where the task needs the row after."),
    mistake("lead-for-lag", "lag-and-lead", "It behaves like `lead`, which reads the row after, where the task needs the row before."),
    mistake("first-for-last", "first-last-nth", "It behaves as if it read the frame's first row, where the task needs its last."),
    mistake("last-for-first", "first-last-nth", "It behaves as if it read the frame's last row, where the task needs its first."),
    mistake("default-frame", "default-frame", "It behaves as if no frame were written. The default one runs from the first row to the last that ties with this one."),
    mistake("rows-for-range", "default-frame", "It behaves like a ROWS frame, which stops at this row. Here the rows that tie with it count too."),
    mistake("rows-for-days", "value-ranges", "It behaves as if it counted rows, where the task measures values. They differ where values are missing or repeat."),
    mistake("off-by-one", "moving-windows", "It behaves as if a bound or an offset were off by one. A frame that ends at this row includes this row."),
    mistake("no-partition", "partitions", "It behaves as if a window had no partition, so rows of different groups are mixed."),
    mistake("missing-partition-key", "partitions", "It behaves as if a partition lacked one of its keys, so rows of different groups are mixed."),
    mistake("no-order", "running-totals", "It behaves as if a window had no order, so each row sees its whole partition."),
    mistake("ordered-total", "totals-and-shares", "It behaves as if an order had turned a total into a running total. A total needs no order."),
    mistake(NO_TIEBREAKER, "tiebreakers", "It behaves as if an order left rows tied that the task tells apart. Add a key that settles the tie."),
    mistake(SORT_BEFORE_GROUP, "latest-record", "An engine may reorder rows to group them or to drop duplicates, so a sort before that promises nothing."),
    mistake("wrong-direction", "order", "It behaves as if an order ran the wrong way."),
    mistake("nulls-order", "nulls", "It behaves as if NULL sorted at the wrong end. Spark and MySQL count it as the smallest value, and PostgreSQL as the largest."),
    mistake("no-final-order", "order", "The task asks for an order, and an engine promises one only after a final ORDER BY or `orderBy`."),
];

pub(crate) fn find(id: &str) -> Option<&'static Mistake> {
    MISTAKES.iter().find(|mistake| mistake.id == id)
}

/// One way to spoil a window call.
#[derive(Clone)]
pub(crate) struct Spoiler {
    pub mistake: String,
    pub changes: Vec<Change>,
    /// A guess at what a learner might add. It helps to name a mistake, but need not be one.
    pub is_guess: bool,
}

/// The commoner mistakes come first, and win where two behave alike.
pub(crate) fn spoilers(call: &WindowCall, input: &Plan) -> Vec<Spoiler> {
    let (spec, mut spoilers) = (&call.spec, Vec::new());
    let mut add = |mistake: &str, changes: Vec<Change>| {
        spoilers.push(Spoiler { mistake: mistake.to_owned(), changes, is_guess: mistake == "ordered-total" });
    };
    let own = call.call.entry.names[0];
    let args = || call.call.args.iter().filter(|arg| arg.span.is_known()).cloned().collect::<Vec<_>>();
    let families: [&[&str]; 4] =
        [&["row_number", "rank", "dense_rank"], &["percent_rank", "cume_dist"], &["lag", "lead"], &["first", "last"]];
    for other in families.into_iter().filter(|family| family.contains(&own)).flatten().filter(|other| **other != own) {
        add(&format!("{other}-for-{own}").replace('_', "-"), vec![Change::Function(other, args())]);
    }
    if !spec.partition.is_empty() {
        add("no-partition", vec![Change::Partition(Vec::new())]);
    }
    let columns: Option<Vec<_>> = spec.partition.iter().map(|key| key.column().cloned()).collect();
    let nameable = rewrite::nameable(input);
    if let Some(columns) = &columns.filter(|columns| columns.len() > 1) {
        for dropped in columns {
            let kept = nameable.iter().filter(|column| columns.contains(column) && *column != dropped);
            add("missing-partition-key", vec![Change::Partition(kept.cloned().collect())]);
        }
    }
    if call.uses_frame() && !spec.order.is_empty() {
        frames(call).into_iter().for_each(|(mistake, frame)| add(mistake, vec![Change::Frame(frame)]));
        add("no-order", vec![Change::KeepKeys(0), Change::Frame(None)]);
    }
    if spec.order.len() > 1 {
        add(NO_TIEBREAKER, vec![Change::KeepKeys(1)]);
    }
    if let Some(first) = spec.order.first() {
        add("wrong-direction", vec![Change::Direction]);
        if first.nulls_first.is_some() {
            add("nulls-order", vec![Change::Nulls]);
        }
    } else {
        nameable.into_iter().for_each(|column| add("ordered-total", vec![Change::AddKey(column)]));
    }
    if matches!(own, "lag" | "lead" | "nth_value") {
        let mut args = call.call.args.clone();
        args[1] = Expr::literal(Value::Int(call.call.constant(1).int() + 1), Type::Int, &Default::default());
        args.truncate(if call.call.args.get(2).is_some_and(|default| default.span.is_known()) { 3 } else { 2 });
        add("off-by-one", vec![Change::Function(own, args)]);
    }
    spoilers
}

fn frames(call: &WindowCall) -> Vec<(&'static str, Option<Frame<String>>)> {
    let (frame, mut frames) = (rewrite::spelt(&call.spec.frame), Vec::new());
    if call.spec.frame != Frame::implied(true) {
        frames.push(("default-frame", None));
    }
    if frame.unit == FrameUnit::Range && !frame.is_whole_partition() {
        let count = |bound: &Bound<String>| bound.try_map(|offset| number(offset).map(|n| n.to_string()).ok_or(()));
        let rows = count(&frame.start).and_then(|start| {
            Ok(Frame { unit: FrameUnit::Rows, start, end: count(&frame.end)?, exclusion: frame.exclusion })
        });
        let mistake = if frame.has_range_offset() { "rows-for-days" } else { "rows-for-range" };
        frames.extend(rows.ok().map(|rows| (mistake, Some(rows))));
    }
    for by in [1, -1] {
        let moved = |bound: &Bound<String>| {
            let offset = |offset: &String| {
                let size = number(offset).filter(|size| size + by >= 0).ok_or(())?;
                Ok::<_, ()>(offset.replacen(&size.to_string(), &(size + by).to_string(), 1))
            };
            bound.try_map(offset).ok().filter(|moved| moved != bound)
        };
        frames.extend(moved(&frame.start).map(|start| ("off-by-one", Some(Frame { start, ..frame.clone() }))));
        frames.extend(moved(&frame.end).map(|end| ("off-by-one", Some(Frame { end, ..frame.clone() }))));
    }
    frames
}

/// The whole number in an offset such as `2`, `INTERVAL 6 DAYS` or `INTERVAL '6 days'`.
fn number(offset: &str) -> Option<i64> {
    offset.split([' ', '\'']).find_map(|word| word.parse().ok())
}
