use crate::explain::pitfalls::columns::order_fixes;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "rows-without-order",
    explanation: "\
        A ROWS frame counts rows before and after this one, and only the window's own order says which those are. \
        Without one, the engine uses the rows as they happen to arrive. That looks right on a small table, and \
        changes on a cluster. Sorting the table first does not help: give the window an order.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let spec = &subject.call.spec;
    if !spec.order.is_empty() || spec.frame.is_whole_partition() {
        return None;
    }
    let difference = subject.tie_difference()?;
    Some(Evidence {
        row: Some(difference.row),
        headline: "ROWS without an order takes the rows as they happen to arrive".to_owned(),
        message: format!(
            "The frame is {}, but the window has no order to say which rows those are. Here {} gets {}. If the rows \
             arrived in another order it would get {}.",
            spec.frame,
            subject.row_name(difference.row),
            difference.now,
            difference.other,
        ),
        fix: order_fixes(subject),
        covers: &["missing-tiebreaker"],
    })
}
