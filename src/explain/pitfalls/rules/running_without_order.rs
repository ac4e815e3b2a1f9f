use crate::explain::pitfalls::columns::order_fixes;
use crate::explain::pitfalls::usage::words;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::plan::catalog::Function;

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "running-without-order",
    explanation: "\
        Only an order makes an aggregate accumulate. Without one each row's frame is its whole partition, and each \
        gets the same value. Order the window by the column that says which row comes first.",
    check,
};

const WORDS: [&str; 6] = ["running", "cum", "cumul", "cumulative", "cumsum", "ytd"];

fn check(subject: &Subject) -> Option<Evidence> {
    let (call, layout) = (subject.call, &subject.walk.layout);
    if !call.spec.order.is_empty()
        || !call.spec.frame_implied
        || !matches!(call.call.function(), Function::Aggregate(_))
    {
        return None;
    }
    let says_so = |name: &&String| words(name).iter().any(|word| WORDS.contains(&word.as_str()));
    let name = crate::diagnostic::printable(subject.usage.copies.iter().map(|column| &column.name).find(says_so)?);
    let partition = layout.partitions().find(|partition| partition.len() > 1)?;
    let (row, value) = (layout.row(partition.start), subject.walk.value(partition.start));
    Some(Evidence {
        row: Some(row),
        headline: format!("Without an order nothing accumulates: each row gets {value}"),
        message: format!(
            "The name {name} says that this accumulates, but its window has no order, so each frame is the whole partition: all {} rows of {} get {value}.",
            partition.len(),
            subject.partition_name(row),
        ),
        fix: order_fixes(subject),
        covers: &["missing-tiebreaker"],
    })
}
