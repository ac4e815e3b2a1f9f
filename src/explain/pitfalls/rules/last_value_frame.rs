use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::catalog::{AggregateFunction, WindowFunction};
use crate::plan::{Frame, FrameUnit};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "last-value-frame",
    explanation: "\
        last, last_value and nth_value read the frame, not the partition. With an order and no frame, the frame ends \
        at the current row and its ties. So last gives each row its own value back, and nth_value gives NULL until \
        the frame has grown long enough. To read the whole partition, write a frame that ends at UNBOUNDED \
        FOLLOWING.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let (call, frame) = (&subject.call.call, &subject.call.spec.frame);
    // A last that skips rows is a forward fill, which has to stop at the current row.
    let last = subject.is(AggregateFunction::Last) && !call.skips_nulls() && call.filter.is_none();
    let copies_its_argument = last && *frame == Frame::running(FrameUnit::Rows) && !subject.call.spec.order.is_empty();
    if !copies_its_argument && !(subject.has_default_range() && (last || subject.is(WindowFunction::NthValue))) {
        return None;
    }
    let difference = subject.difference(&subject.with_frame(&Frame::whole_partition()))?;
    Some(Evidence {
        row: Some(difference.row),
        headline: format!(
            "{} stops at the current row: it gives {}, not {}",
            call.name, difference.now, difference.other
        ),
        message: format!(
            "The frame ends at the current row, so {} never sees the rows after it: {} gets {}. Over all of {} it would \
             get {}. {}",
            call.name,
            subject.row_name(difference.row),
            difference.now,
            subject.partition_name(difference.row),
            difference.other,
            difference.extent(),
        ),
        fix: subject.fix("Extend the frame to the whole partition", &[Change::Frame(Some(Frame::whole_partition()))]),
        covers: &["default-range-ties"],
    })
}
