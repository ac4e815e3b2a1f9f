use crate::explain::pitfalls::{Evidence, Fix, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::catalog::AggregateFunction;
use crate::plan::{Call, Frame, FrameUnit};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "fill-keeps-nulls",
    explanation: "\
        The last row of a frame that ends at the current row is that row itself, NULL or not. To carry the last known \
        value forwards, last has to ignore NULLs. PostgreSQL and MySQL cannot: there, number the stretches by a running \
        count of the column, and take the max of each stretch.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let (call, spec) = (&subject.call.call, &subject.call.spec);
    let is_written = spec.frame == Frame::running(FrameUnit::Rows) && !spec.order.is_empty();
    if !subject.is(AggregateFunction::Last)
        || call.skips_nulls()
        || call.filter.is_some()
        || !(is_written || subject.has_default_range())
    {
        return None;
    }
    let skipping = Call { ignore_nulls: Some(true), args: call.args[..1].to_vec(), ..call.clone() };
    let difference =
        subject.difference(&subject.reading(&skipping, &spec.frame, subject.keys(), Default::default()))?;
    let typed = &subject.call.function_span;
    let ignoring = typed
        .text()
        .strip_suffix(')')
        .filter(|open| typed.dialect.is_spark() && !open.contains(','))
        .map(|open| typed.language.pick(format!("{open}) IGNORE NULLS"), format!("{open}, ignorenulls=True)")));
    let fill = ignoring.and_then(|ignoring| subject.replacing("Ignore NULLs", typed, &ignoring));
    // Who wrote no frame may have meant the partition's last row instead.
    let whole =
        subject.fix("Extend the frame to the whole partition", &[Change::Frame(Some(Frame::whole_partition()))]);
    Some(Evidence {
        row: Some(difference.row),
        headline: format!("{} keeps the NULL: it gives {}, not {}", call.name, difference.now, difference.other),
        message: format!(
            "The frame ends at the current row, and {} takes that row even if it is NULL: {} gets {}. Ignoring NULLs, it would get {}. {}",
            call.name,
            subject.row_name(difference.row),
            difference.now,
            difference.other,
            difference.extent(),
        ),
        fix: Fix::either([fill, whole.filter(|_| !is_written)]),
        covers: &["last-value-frame", "default-range-ties"],
    })
}
