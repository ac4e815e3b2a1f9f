use crate::explain::pitfalls::columns::order_fixes;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::Expr;
use crate::plan::catalog::WindowFunction::{CumeDist, DenseRank, PercentRank, Rank};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "order-by-partition-key",
    explanation: "\
        A window sorts within each partition, where the partition's own keys never change. An order by one of them, \
        or by a constant, therefore orders nothing, and all the rows tie. Every rank is 1, a running total is the \
        whole total, and row_number, lag and first take the rows in whatever order they arrive. Order by the column \
        that says which row comes first.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let (spec, layout) = (&subject.call.spec, &subject.walk.layout);
    if spec.order.is_empty() || layout.places().any(|place| place.peers != place.partition) {
        return None;
    }
    let mut crowded = layout.partitions().filter(|partition| partition.len() > 1);
    let partition = crowded.next()?;
    // One partition whose rows all tie may be chance.
    let by_definition = spec.order.iter().all(|key| follows_from(&key.expr, &spec.partition));
    if !by_definition && crowded.next().is_none() {
        return None;
    }
    let first = layout.row(partition.start);
    let ranks = [Rank, DenseRank, PercentRank, CumeDist].into_iter().any(|function| subject.is(function));
    let (row, effect) = match subject.tie_difference() {
        Some(difference) => {
            let (row, now, other) = (difference.row, difference.now, difference.other);
            (
                row,
                format!(
                    "So {} gets {now} here, and {} could as well give it {other}",
                    subject.row_name(row),
                    subject.walk.dialect()
                ),
            )
        }
        None if ranks || subject.has_default_range() => {
            (first, format!("So they all get {}", subject.walk.value(partition.start)))
        }
        // Numbering copies of one row, say.
        None => return None,
    };
    let fix = order_fixes(subject)
        .or_else(|| subject.fix("Remove the order", &[Change::KeepKeys(0)]).filter(|_| subject.has_default_range()));
    Some(Evidence {
        row: Some(row),
        headline: format!("The order by {} orders nothing: all rows of a partition tie", subject.order_name()),
        message: format!(
            "The order by {} never changes within a partition: all {} rows of {} tie. {effect}.",
            subject.order_name(),
            layout.place(subject.walk.position(row)).partition.len(),
            subject.partition_name(row),
        ),
        fix,
        covers: if by_definition { &["default-range-ties", "missing-tiebreaker", "rank-gap"] } else { &[] },
    })
}

/// Whether rows that agree on `keys` must agree on `expr`.
fn follows_from(expr: &Expr, keys: &[Expr]) -> bool {
    let varies = expr.column().is_some() || expr.call().is_some_and(|call| call.args.is_empty());
    keys.contains(expr) || (!varies && expr.children().into_iter().all(|child| follows_from(child, keys)))
}
