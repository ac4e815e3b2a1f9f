use crate::explain::pitfalls::subject::cell;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::{Bound, FrameUnit};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "descending-range",
    explanation: "\
        PRECEDING means earlier in the window's order, not smaller. In a descending order the rows before this one \
        have larger keys, so RANGE 6 PRECEDING on a date covers the next six days, not the last six. Sort the window \
        ascending, and sort the result afterwards if it should be shown newest first.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let (spec, layout) = (&subject.call.spec, &subject.walk.layout);
    // Whoever looks only forwards in a descending order has thought about its direction.
    let looks_back = matches!(spec.frame.start, Bound::Preceding(_));
    if spec.frame.unit != FrameUnit::Range || !looks_back || !spec.order.first()?.descending {
        return None;
    }
    let key = &subject.keys().order[0].0;
    let ascending = subject.with_keys(|keys| keys.order[0].1.descending = false);
    let furthest = |row: usize| {
        let place = layout.place(subject.walk.position(row));
        subject
            .walk
            .frame(&place)
            .iter()
            .next()
            .filter(|first| *first < place.peers.start)
            .map(|first| layout.row(first))
    };
    let difference = subject.difference_where(&ascending, |row| furthest(row).is_some())?;
    let (row, name) = (difference.row, subject.key_name(0));
    let larger = if key.ty.is_datetime() { "later" } else { "larger" };
    Some(Evidence {
        row: Some(row),
        headline: format!("The order is descending, so PRECEDING means a {larger} {name}"),
        message: format!(
            "In a descending order, {} reaches to {larger} values: the frame of {} runs from {name} {} to {}, and gives \
             {}. In an ascending order it would give {}. {}",
            spec.frame.start,
            subject.row_name(row),
            cell(key, row),
            cell(key, furthest(row)?),
            difference.now,
            difference.other,
            difference.extent(),
        ),
        fix: subject.fix("Sort the window ascending", &[Change::Direction]),
        ..Evidence::default()
    })
}
