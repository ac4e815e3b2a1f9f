use crate::explain::pitfalls::columns::groupings;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::{Expr, Op, Plan};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "no-partition",
    explanation: "\
        Spark gives all the rows of a partition to one task. A window without a partition has only one, so a single \
        core sorts and walks the whole table while the rest of the cluster waits, and Spark logs a warning. \
        Partition by a key if the question allows it. For a grand total, aggregate and join the result back. For the \
        first few rows, use ORDER BY with LIMIT.",
    check,
};

/// One task gets through fewer rows than this in a moment.
const SLOW_ROWS: usize = 100_000;

fn check(subject: &Subject) -> Option<Evidence> {
    subject.walk.dialect().is_spark().then_some(())?;
    let (height, partition) = (subject.walk.height(), &subject.call.spec.partition);
    if height < 2 || !partition.iter().all(Expr::is_constant) || (height < SLOW_ROWS && is_reduced(subject.input())) {
        return None;
    }
    let grouping = groupings(subject).into_iter().next();
    // As in `ORDER BY flat, week`, where the first key may have been meant as the partition.
    let is_sorted_into_groups = matches!(&subject.call.spec.order[..], [first, _, ..] if first.expr.ty.is_text());
    // A few rows with nothing to partition by are one series.
    if height < SLOW_ROWS && partition.is_empty() && grouping.is_none() && !is_sorted_into_groups {
        return None;
    }
    let cause = if partition.is_empty() { "has no partition" } else { "is partitioned by a constant" };
    let weight = if height < SLOW_ROWS { "That is harmless at this size, but on a large table" } else { "So" };
    let fix = grouping.and_then(|(column, _)| {
        subject.fix(
            format!("Partition by {0}, which starts afresh for each {0}", column.name),
            &[Change::Partition(vec![column])],
        )
    });
    Some(Evidence {
        headline: format!("No partition: Spark sends all {height} rows to one task"),
        message: format!(
            "The window {cause}, so Spark sends all {height} rows to one task. {weight} one core does all the work, \
             however large the cluster is."
        ),
        fix,
        ..Evidence::default()
    })
}

/// Whether the rows are groups or a top few, which stay few as the table grows.
fn is_reduced(plan: &Plan) -> bool {
    let mut step = plan;
    while let [input] = &step.inputs[..] {
        if matches!(step.op, Op::Aggregate { .. } | Op::Limit { count: Some(_), .. } | Op::Distinct { .. }) {
            return true;
        }
        step = input;
    }
    false
}
