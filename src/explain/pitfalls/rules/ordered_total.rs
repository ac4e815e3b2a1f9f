use crate::explain::pitfalls::subject::name;
use crate::explain::pitfalls::usage::{Usage, words};
use crate::explain::pitfalls::{Evidence, Fix, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::catalog::{AggregateFunction, Function, Operator, Reads};
use crate::plan::{Attribute, Call, Expr, Frame};
use crate::value::{Type, Value};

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
    let category = counted_category(subject);
    let counts = category.as_ref().map(|_| "This count has no partition".to_owned());
    let sign = divides_a_part(subject)
        .or_else(|| named_as_whole(subject))
        .or_else(|| follows_its_order(subject))
        .or(counts)?;
    let difference = subject.difference(&subject.with_frame(&Frame::whole_partition()))?;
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
        fix: Fix::either([
            // A list needs its order all the same.
            match subject.call.output.ty.element() {
                Some(_) => subject
                    .fix("Extend the frame to the whole partition", &[Change::Frame(Some(Frame::whole_partition()))]),
                None => subject.fix("Remove the order from this window", &[Change::KeepKeys(0)]),
            },
            category.and_then(|key| {
                subject
                    .fix(format!("Count for each {}", key.name), &[Change::KeepKeys(0), Change::Partition(vec![key])])
            }),
        ]),
        covers: &["default-range-ties", "nulls-sort-first"],
    })
}

fn is_running(subject: &Subject) -> bool {
    subject.usage.is_called(|word| RUNNING_WORDS.contains(&word))
}

/// `max(x)` in the order of `x` is only `x`, whatever its name. An average in that order is seldom meant either.
fn follows_its_order(subject: &Subject) -> Option<String> {
    let (call, key) = (&subject.call.call, subject.call.spec.order.first()?);
    let argument = call.args.first()?.written();
    let ranks_alike = |other: &crate::plan::WindowCall| {
        let is_ranking =
            matches!(other.call.function().reads(), Reads::Place(_)) && other.spec.shares_layout(&subject.call.spec);
        is_ranking && Usage::of(other, &subject.query.lineage).is(argument)
    };
    let (is_key, is_rank) = (argument == key.expr.written(), subject.query.calls().any(ranks_alike));
    let extreme = if key.descending && is_key { AggregateFunction::Min } else { AggregateFunction::Max };
    match () {
        () if subject.is(extreme) && (is_key || is_rank) => {
            Some(format!("This {} only gives {} back", call.name, name(argument)))
        }
        () if subject.is(AggregateFunction::Avg) && is_key && !is_running(subject) => {
            Some("This looks like a plain average".to_owned())
        }
        () => None,
    }
}

/// The words by which a count without a partition is ordered, if they repeat as those of a category do.
fn counted_category(subject: &Subject) -> Option<Attribute> {
    let ([key], [(values, _)]) = (&subject.call.spec.order[..], &subject.keys().order[..]) else { return None };
    let is_word = |value: Value| value.is_null() || value.text().starts_with(char::is_alphabetic);
    let is_category = subject.is(AggregateFunction::Count)
        && subject.call.spec.partition.is_empty()
        && !is_running(subject)
        && values.ty.is_text()
        && !matches!(values.ty, Type::Enum(_))
        && subject.walk.layout.has_ties()
        && values.values().all(is_word);
    let nameable = is_category.then(|| crate::language::rewrite::nameable(subject.input()))?;
    nameable.into_iter().find(|column| Some(column) == key.expr.column())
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
        (subject.call.output.ty.element().is_some()
            || words.iter().any(|word| AGGREGATE_WORDS.contains(&word.as_str())))
            && words.iter().any(|word| WHOLE_WORDS.contains(&word.as_str()) || keys.contains(word))
            && !words.iter().any(|word| word == "time")
    };
    let name =
        subject.usage.copies.iter().map(|column| &column.name).find(says_whole).filter(|_| !is_running(subject))?;
    Some(format!("The name {} says that this covers a whole partition", crate::diagnostic::printable(name)))
}
