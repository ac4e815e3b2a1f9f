//! Which task gets each row: `pmod(hash(keys), 200)`.

use std::collections::BTreeMap;

use crate::diagnostic::Result;
use crate::engine::Engine;
use crate::engine::window::{Keys, Layout};
use crate::plan::{Attribute, Expr, Plan};
use crate::value::{hash, print};

#[derive(Clone, Default)]
pub(crate) struct Task {
    pub number: usize,
    pub rows: usize,
    /// How many different values of the keys it gets.
    pub keys: usize,
    /// The one with the most rows, as text.
    pub heaviest: String,
    heaviest_rows: usize,
}

/// The tasks that get any rows of `input` when it is shuffled by `keys` among `count` tasks.
pub(crate) fn hash_partition(input: &Plan, keys: &[Expr], count: usize, engine: &Engine) -> Result<Vec<Task>> {
    let items = keys.iter().map(|key| (Attribute::of("key", key), key.clone())).collect();
    let table = engine.table(&input.project(items, &input.span))?;
    let keys = Keys { partition: table.columns(), order: Vec::new() };
    let layout = Layout::new(&keys, table.height());
    let mut tasks = BTreeMap::new();
    for group in layout.partitions() {
        let values = || keys.partition.iter().map(|key| (key.get(layout.row(group.start)), &key.ty));
        let hash = values().fold(hash::SEED, |seed, (value, ty)| hash::murmur3(&value, ty, seed)) as i32;
        let number = i64::from(hash).rem_euclid(count as i64) as usize;
        let task = tasks.entry(number).or_insert_with(|| Task { number, ..Task::default() });
        task.rows += group.len();
        task.keys += 1;
        if group.len() > task.heaviest_rows {
            task.heaviest_rows = group.len();
            task.heaviest = values().map(|(value, ty)| print::cell(&value, ty)).collect::<Vec<_>>().join(", ");
        }
    }
    Ok(tasks.into_values().collect())
}
