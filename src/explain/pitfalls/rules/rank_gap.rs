use crate::diagnostic::plural;
use crate::engine::window::Place;
use crate::explain::pitfalls::columns::Tiebreakers;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::catalog::{Function, Operator, WindowFunction};
use crate::plan::{Expr, Op};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "rank-gap",
    explanation: "\
        rank gives tied rows one number and then skips: 1, 1, 3. A filter for rank 2 then finds nothing, and a \
        filter for rank 1 finds two rows. For the rows with the second value, use dense_rank, which does not skip. \
        For an exact number of rows, use row_number with a key that breaks the ties.",
    check,
};

/// The ranks that a filter keeps.
#[derive(Clone, Copy)]
enum Wanted {
    Exactly(usize),
    UpTo(usize),
}

fn check(subject: &Subject) -> Option<Evidence> {
    if !subject.is(WindowFunction::Rank) || !subject.walk.layout.has_ties() {
        return None;
    }
    let conditions = subject.query.nodes.iter().flat_map(|node| match &node.op {
        Op::Filter { condition, .. } => condition.conjuncts(),
        _ => Vec::new(),
    });
    conditions
        .filter_map(|condition| wanted(subject, condition))
        .find_map(|wanted| skipped(subject, wanted).or_else(|| shared(subject, wanted)))
}

fn wanted(subject: &Subject, condition: &Expr) -> Option<Wanted> {
    let call = condition.call()?;
    let (Function::Operator(operator), [left, right]) = (call.function(), &call.args[..]) else { return None };
    let (number, rank_first) = [(left, right, true), (right, left, false)]
        .into_iter()
        .find_map(|(rank, number, first)| subject.usage.is(rank).then_some((number.written(), first)))?;
    let number = usize::try_from(number.literal_value().filter(|_| number.ty.is_integer())?.int()).ok()?;
    match (operator, rank_first) {
        (Operator::Equal, _) => Some(Wanted::Exactly(number)),
        (Operator::LessOrEqual, true) | (Operator::GreaterOrEqual, false) => Some(Wanted::UpTo(number)),
        (Operator::Less, true) | (Operator::Greater, false) => number.checked_sub(1).map(Wanted::UpTo),
        _ => None,
    }
}

/// In each partition, the row that comes in place `number`, counted from 1.
fn in_place<'s>(subject: &'s Subject, number: usize) -> impl Iterator<Item = Place> + 's {
    let layout = &subject.walk.layout;
    layout
        .partitions()
        .filter_map(move |mut partition| partition.nth(number.checked_sub(1)?))
        .map(|at| layout.place(at))
}

fn rank(place: &Place) -> usize {
    place.peers.start - place.partition.start + 1
}

/// `2 rows tie on salary = 7200 and share rank 1`.
fn tie(subject: &Subject, place: &Place) -> String {
    let row = |position| subject.walk.layout.row(position);
    format!(
        "In {}, {} rows tie on {} and share rank {}: {} {} {}",
        subject.partition_name(row(place.position)),
        place.peers.len(),
        subject.order_values(row(place.position)),
        rank(place),
        subject.row_name(row(place.peers.start)),
        if place.peers.len() == 2 { "and" } else { "to" },
        subject.row_name(row(place.peers.end - 1)),
    )
}

fn skipped(subject: &Subject, wanted: Wanted) -> Option<Evidence> {
    let Wanted::Exactly(number) = wanted else { return None };
    let layout = &subject.walk.layout;
    // Without so many distinct values, no reading has a row to offer.
    let has_dense = |place: &Place| layout.place(place.partition.end - 1).groups_before + 1 >= number;
    let place = in_place(subject, number).find(|place| rank(place) != number && has_dense(place))?;
    subject.difference(&subject.with_function(WindowFunction::DenseRank))?;
    let found =
        layout.row(layout.places_in(place.partition.clone()).find(|own| own.groups_before + 1 == number)?.position);
    Some(Evidence {
        row: Some(layout.row(place.position)),
        headline: format!("A tie skips rank {number} in {}", subject.partition_name(found)),
        message: format!(
            "{}. No row there gets rank {number}, so the filter finds none. With dense_rank it would find {}.",
            tie(subject, &place),
            subject.row_name(found),
        ),
        fix: subject.fix("Use dense_rank, which skips no number", &[Change::Function("dense_rank", Vec::new())]),
        ..Evidence::default()
    })
}

/// A tie straddles the place that the filter asks for.
fn shared(subject: &Subject, wanted: Wanted) -> Option<Evidence> {
    // Tied rows share a place, and whoever calls it that knows so.
    if subject.usage.is_called(|word| word == "place") {
        return None;
    }
    let (Wanted::Exactly(number) | Wanted::UpTo(number)) = wanted;
    let kept = |place: &Place| match wanted {
        Wanted::Exactly(_) => (if rank(place) == number { place.peers.len() } else { 0 }, 1),
        Wanted::UpTo(_) => (place.peers.end - place.partition.start, number),
    };
    let place = in_place(subject, number).find(|place| kept(place).0 != kept(place).1)?;
    subject.difference(&subject.with_function(WindowFunction::RowNumber))?;
    let (row, (found, asked)) = (subject.walk.layout.row(place.position), kept(&place));
    let tiebreakers = Tiebreakers::of(subject);
    Some(Evidence {
        row: Some(row),
        headline: format!("A tie makes the filter keep {found} rows, not {asked}, in {}", subject.partition_name(row)),
        message: format!(
            "{}. So the filter keeps {found} rows there. With row_number it would keep {}.",
            tie(subject, &place),
            plural(asked, "row"),
        ),
        fix: subject.fix(
            format!("Use row_number{}", tiebreakers.suffix()),
            &tiebreakers.after([Change::Function("row_number", Vec::new())]),
        ),
        ..Evidence::default()
    })
}
