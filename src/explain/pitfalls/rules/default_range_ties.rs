use crate::explain::pitfalls::columns::Tiebreakers;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::{Frame, FrameUnit, Op};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "default-range-ties",
    explanation: "\
        An aggregate with an order and no frame gets RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW. Under RANGE, \
        the current row stands for all the rows that tie with it, so a running total jumps by the whole tie at once \
        and the tied rows show one value. For one step per row, write a ROWS frame and add a key that breaks the \
        ties. If tied rows should share a value, write the RANGE frame out to say so.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let layout = &subject.walk.layout;
    if !subject.has_default_range() || !layout.has_ties() {
        return None;
    }
    // Whoever settles this very tie in another window knows of it. A count that goes into a share is "how many at most".
    let order = &subject.call.spec.order;
    let settles = |other: &crate::plan::WindowCall| {
        let same_key = |(own, others): (&crate::plan::SortKey, &crate::plan::SortKey)| {
            own.expr.column().is_some() && own.expr.column() == others.expr.column()
        };
        other.call.name == subject.call.call.name
            && other.spec.order.len() > order.len()
            && order.iter().zip(&other.spec.order).all(same_key)
    };
    if subject.query.calls().any(settles) || (subject.call.call.name == "count" && !subject.usage.is_only_copied()) {
        return None;
    }
    let by_rows = subject.with_frame(&Frame::running(FrameUnit::Rows));
    let difference = subject.difference(&by_rows)?;
    // DISTINCT over a running total leans on the tied rows being equal.
    let merges = subject.query.nodes.iter().any(|node| matches!(node.op, Op::Distinct { .. }));
    if merges && subject.height_with(&by_rows).is_some_and(|height| height > subject.query.height()) {
        return None;
    }
    let row = difference.row;
    let last_peer = layout.row(layout.place(subject.walk.position(row)).peers.end - 1);
    let tiebreakers = Tiebreakers::of(subject);
    Some(Evidence {
        row: Some(row),
        headline: format!(
            "Tied rows share one {}: with ROWS, {} would be {}",
            subject.call.call.name, difference.now, difference.other
        ),
        message: format!(
            "With an order and no frame, the frame is RANGE, which takes in all of a tie at once. So {} already counts {}, \
             which also has {}, and gets {}. With ROWS it would get {}. {}",
            subject.row_name(row),
            subject.row_name(last_peer),
            subject.order_values(row),
            difference.now,
            difference.other,
            difference.extent(),
        ),
        fix: subject.fix(
            format!("Use a ROWS frame{}", tiebreakers.suffix()),
            &tiebreakers.after([Change::Frame(Some(Frame::running(FrameUnit::Rows)))]),
        ),
        ..Evidence::default()
    })
}
