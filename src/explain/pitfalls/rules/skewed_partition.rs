use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use crate::engine::window::{Keys, Layout};
use crate::explain::pitfalls::columns::groupings;
use crate::explain::pitfalls::{Evidence, Fix, Pitfall, Subject};
use crate::language::rewrite::{self, Change};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "skewed-partition",
    explanation: "\
        Spark cannot split a window's partition among tasks. If a few keys hold most of the rows, their tasks run \
        long after the others have finished, and adaptive execution does not help as it does for joins. The heavy \
        key is often NULL or a placeholder, which can be filtered out first. Otherwise add a key to the partition, \
        if the question allows it.",
    check,
};

const LARGE_TABLE: usize = 10_000;
const FEW_KEYS: usize = 3;
/// How many times the size of the average other partition a heavy one is.
const HEAVY: usize = 4;

fn check(subject: &Subject) -> Option<Evidence> {
    subject.walk.dialect().is_spark().then_some(())?;
    let (layout, height) = (&subject.walk.layout, subject.walk.height());
    let heavy = (height >= LARGE_TABLE).then(|| heavy_partitions(layout))??;
    let name = |partition: &Range<usize>| subject.partition_name(layout.row(partition.start));
    let held: usize = heavy.iter().map(Range::len).sum();
    let others = layout.partition_count() - heavy.len();
    Some(Evidence {
        row: Some(layout.row(heavy[0].start)),
        headline: format!("One task gets {}% of the rows: {}", heavy[0].len() * 100 / height, name(&heavy[0])),
        message: format!(
            "Of {height} rows, {}. The other partitions average {}. A partition cannot be split, so the whole job waits \
             for the task that gets {}.",
            heavy.iter().map(|partition| format!("{} have {}", partition.len(), name(partition))).join(" and "),
            crate::diagnostic::plural((height - held) / others, "row"),
            name(&heavy[0]),
        ),
        fix: split(subject),
        ..Evidence::default()
    })
}

/// The few partitions that hold most of the rows, if they dwarf the others. The largest first.
fn heavy_partitions(layout: &Layout) -> Option<Vec<Range<usize>>> {
    let height = layout.rows().len();
    let largest = layout.partitions().k_smallest_by_key(FEW_KEYS, |partition| Reverse(partition.len())).collect_vec();
    let is_heavy = |few: &&[Range<usize>]| {
        let (held, others) = (few.iter().map(Range::len).sum::<usize>(), layout.partition_count() - few.len());
        others > 0 && held * 2 > height && few[few.len() - 1].len() * others >= HEAVY * (height - held)
    };
    (1..=largest.len()).map(|count| &largest[..count]).find(is_heavy).map(<[_]>::to_vec)
}

/// One more key that evens the partitions out.
fn split(subject: &Subject) -> Option<Fix> {
    let nameable = rewrite::nameable(subject.input());
    let keys = subject
        .call
        .spec
        .partition
        .iter()
        .map(|key| nameable.iter().find(|known| key.column() == Some(known)).cloned());
    let mut keys = keys.collect::<Option<Vec<_>>>()?;
    let (column, _) = groupings(subject).into_iter().find(|(_, values)| {
        let partition = subject.keys().partition.iter().chain([values]).cloned().collect();
        heavy_partitions(&Layout::new(&Keys { partition, order: Vec::new() }, subject.walk.height())).is_none()
    })?;
    let label = format!("Also partition by {0}, which starts afresh for each {0}", column.name);
    keys.push(column);
    subject.fix(label, &[Change::Partition(keys)])
}
