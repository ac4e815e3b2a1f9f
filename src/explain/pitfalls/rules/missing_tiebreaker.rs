use crate::explain::pitfalls::columns::Tiebreakers;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::Frame;
use crate::plan::catalog::AggregateFunction;

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "missing-tiebreaker",
    explanation: "\
        An engine may put rows that tie on every order key in any order, and in another one on the next run. row_number, \
        ntile, lag, lead, first, last and ROWS frames all depend on that order, so the answer can change with the \
        cluster, the files or the day. Add keys until no two rows that differ are tied: an id is the usual one.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    // These promise no order in the first place.
    if subject.is(AggregateFunction::AnyValue) || subject.is(AggregateFunction::CollectSet) {
        return None;
    }
    let difference = subject.tie_difference()?;
    let (layout, row) = (&subject.walk.layout, difference.row);
    let place = layout.place(subject.walk.position(row));
    let ties = layout.places().filter(|other| other.peers.len() > 1 && other.partition == place.partition);
    let peers = ties.min_by_key(|other| other.position.abs_diff(place.position))?.peers;
    let (first, second) = (layout.row(peers.start), layout.row(peers.end - 1));
    let rows = match peers.len() {
        2 => format!("{} and {}", subject.row_name(first), subject.row_name(second)),
        count => format!("{count} rows, among them {} and {}", subject.row_name(first), subject.row_name(second)),
    };
    let tiebreakers = Tiebreakers::of(subject);
    let (cause, label, frame) = if subject.call.spec.order.is_empty() {
        // An order would bring the default frame with it.
        let frame = Change::Frame(Some(Frame::whole_partition()));
        (format!("The window has no order, so nothing orders {rows}"), "Order by", Some(frame))
    } else {
        (format!("There is a tie on {} between {rows}", subject.order_values(first)), "Break the ties by", None)
    };
    Some(Evidence {
        row: Some(row),
        headline: format!(
            "Nothing orders a tie: row {} may get {} or {}",
            subject.walk.row_number(row),
            difference.now,
            difference.other
        ),
        message: format!(
            "{cause}. {} may take them in any order. Here row {} gets {}, and in another order it would get {}.",
            subject.walk.dialect(),
            subject.walk.row_number(row),
            difference.now,
            difference.other,
        ),
        fix: tiebreakers.names().and_then(|names| subject.fix(format!("{label} {names}"), &tiebreakers.after(frame))),
        ..Evidence::default()
    })
}
