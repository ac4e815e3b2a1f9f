use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::{self, Change};
use crate::plan::{Bound, Frame};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "empty-frame",
    explanation: "\
        A frame that starts after it ends holds no rows, and the engine runs it without complaint: every sum is NULL and \
        every count is 0. The usual cause is a missing minus sign, since rowsBetween(2, 0) starts two rows after the \
        current one. A frame is also always empty if it lies further away than any partition reaches.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let (walk, frame) = (&subject.walk, &subject.call.spec.frame);
    if !subject.call.uses_frame()
        || walk.height() == 0
        || walk.layout.places().any(|place| !walk.bounds(&place).is_empty())
    {
        return None;
    }
    let (cause, meant) = match (&frame.start, &frame.end) {
        (Bound::Following(_), Bound::CurrentRow) | (Bound::CurrentRow, Bound::Preceding(_)) => {
            ("starts after it ends", looking_back(frame)?)
        }
        // A row that is alone in its partition has no neighbours, whatever the frame.
        _ if walk.layout.partition_count() == walk.height() => return None,
        (_, Bound::Preceding(_)) => ("reaches no row of this data", Frame { end: Bound::CurrentRow, ..frame.clone() }),
        _ => ("reaches no row of this data", Frame { start: Bound::CurrentRow, ..frame.clone() }),
    };
    let difference = subject.difference(&subject.with_frame(&meant))?;
    Some(Evidence {
        row: Some(difference.row),
        headline: format!("Every frame is empty, so every row gets {}", difference.now),
        message: format!(
            "The frame {frame} {cause}, so it is empty for every row, and {} gets {}. With {meant} it would get {}.",
            subject.row_name(difference.row),
            difference.now,
            difference.other,
        ),
        fix: subject.fix(format!("Use {meant}"), &[Change::Frame(Some(rewrite::spelt(&meant)))]),
        ..Evidence::default()
    })
}

/// The frame that reaches as far back as this one's offset, up to the current row.
fn looking_back(frame: &Frame) -> Option<Frame> {
    Some(Frame { start: Bound::Preceding(frame.offsets().next()?.clone()), end: Bound::CurrentRow, ..frame.clone() })
}
