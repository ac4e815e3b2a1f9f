use crate::explain::pitfalls::usage::{Usage, words};
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::catalog::{AggregateFunction, Function, Operator};
use crate::plan::{Call, Expr, Frame};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "ordered-total",
    explanation: "\
        An aggregate over a window without an order covers the whole partition. Give the window an order, and the \
        same aggregate covers only the rows so far. This often happens when one window is reused for a ranking and \
        for a total: each share is then divided by a running total, and the first row gets 100%. Give the total a \
        window without an order.",
    check,
};

const RUNNING_WORDS: [&str; 16] = [
    "running",
    "run",
    "cum",
    "cumul",
    "cumulative",
    "cumsum",
    "rolling",
    "moving",
    "far",
    "to",
    "ytd",
    "mtd",
    "qtd",
    "acc",
    "balance",
    "peak",
];
const AGGREGATE_WORDS: [&str; 9] = ["total", "sum", "avg", "average", "mean", "count", "size", "max", "min"];
const WHOLE_WORDS: [&str; 6] = ["grand", "overall", "all", "whole", "group", "partition"];

fn check(subject: &Subject) -> Option<Evidence> {
    let positional = subject.is(AggregateFunction::First) || subject.is(AggregateFunction::Last);
    if !subject.has_default_range() || positional || !matches!(subject.call.call.function(), Function::Aggregate(_)) {
        return None;
    }
    let sign = divides_a_part(subject).or_else(|| named_as_whole(subject))?;
    let difference = subject.difference(&subject.with_frame(&Frame::whole_partition())?)?;
    let name = subject.call.call.name;
    Some(Evidence {
        row: Some(difference.row),
        headline: format!("The order makes this a running {name}: {}, not {}", difference.now, difference.other),
        message: format!(
            "{sign}, but its window is ordered by {}, so it covers only the rows so far: {} gets {}. Over all of {} it \
             would get {}. {}",
            subject.order_name(),
            subject.row_name(difference.row),
            difference.now,
            subject.partition_name(difference.row),
            difference.other,
            difference.extent(),
        ),
        fix: subject.fix("Remove the order from this window", &[Change::KeepKeys(0)]),
        covers: &["default-range-ties", "nulls-sort-first"],
    })
}

fn is_running(subject: &Subject) -> bool {
    subject.usage.is_called(|word| RUNNING_WORDS.contains(&word))
}

/// `x / sum(x)`, or a running `sum(x)` over this one.
fn divides_a_part(subject: &Subject) -> Option<String> {
    let call = subject.call;
    let summed = call.call.args.first().filter(|_| subject.is(AggregateFunction::Sum))?.columns();
    let twins = subject
        .query
        .calls()
        .filter(|other| other.output != call.output && other.call == call.call && other.spec.shares_layout(&call.spec));
    let twins = twins
        .filter(|twin| twin.spec.frame.start == call.spec.frame.start && twin.spec.frame.end == call.spec.frame.end);
    let twins: Vec<Usage> = twins.map(|twin| Usage::of(twin, &subject.query.lineage)).collect();
    let is_part = |part: &Expr| {
        let own_value = part.columns().iter().any(|column| summed.iter().any(|known| known.name == column.name));
        (own_value && !is_running(subject)) || twins.iter().any(|twin| twin.feeds(part))
    };
    let is_whole = |whole: &Expr| matches!(whole.columns()[..], [only] if subject.usage.copies.contains(only));
    let divides = |call: &&Call| call.function() == Operator::Divide.into() || call.name == "try_divide";
    let mut divisions = subject.query.parts().filter_map(Expr::call).filter(divides);
    divisions
        .any(|division| is_part(&division.args[0]) && is_whole(&division.args[1]))
        .then(|| "This sum is the total that a share is divided by".to_owned())
}

/// `grand_total`, or `region_avg` over a partition by region. A bare `total` may well mean a running one.
fn named_as_whole(subject: &Subject) -> Option<String> {
    let keys: Vec<String> =
        subject.call.spec.partition.iter().flat_map(Expr::columns).flat_map(|column| words(&column.name)).collect();
    let says_whole = |name: &&String| {
        let words = words(name);
        words.iter().any(|word| AGGREGATE_WORDS.contains(&word.as_str()))
            && words.iter().any(|word| WHOLE_WORDS.contains(&word.as_str()) || keys.contains(word))
            && !words.iter().any(|word| word == "time")
    };
    let name =
        subject.usage.copies.iter().map(|column| &column.name).find(says_whole).filter(|_| !is_running(subject))?;
    Some(format!("The name {} says that this covers a whole partition", crate::diagnostic::printable(name)))
}
