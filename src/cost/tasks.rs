//! Which task gets each row: `pmod(hash(keys), 200)`.

use super::TASKS;
use crate::diagnostic::Result;
use crate::engine::Engine;
use crate::plan::{Attribute, Expr, Plan};
use crate::value::{hash, print};
use crate::window::{Keys, Layout};

#[derive(Clone, Default)]
pub struct Task {
    pub number: usize,
    pub rows: usize,
    /// How many different values of the keys it gets.
    pub keys: usize,
    /// The one with the most rows, as text.
    pub heaviest: String,
    heaviest_rows: usize,
}

/// The tasks that get any rows of `input` when it is shuffled by `keys`.
pub fn deal(input: &Plan, keys: &[Expr], engine: &Engine) -> Result<Vec<Task>> {
    let items = keys.iter().map(|key| (Attribute::of("key", key), key.clone())).collect();
    let table = engine.table(&input.project(items, &input.span))?;
    let keys = Keys { partition: table.columns(), order: Vec::new() };
    let layout = Layout::new(&keys, table.height());
    let mut tasks: Vec<Task> = (0..TASKS).map(|number| Task { number, ..Task::default() }).collect();
    for group in layout.partitions() {
        let values = || keys.partition.iter().map(|key| (key.get(layout.row(group.start)), &key.ty));
        let hash = values().fold(hash::SEED, |seed, (value, ty)| hash::murmur3(&value, ty, seed)) as i32;
        let task = &mut tasks[if keys.partition.is_empty() { 0 } else { hash.rem_euclid(TASKS as i32) as usize }];
        task.rows += group.len();
        task.keys += 1;
        if group.len() > task.heaviest_rows {
            task.heaviest_rows = group.len();
            task.heaviest = values().map(|(value, ty)| print::cell(&value, ty)).collect::<Vec<_>>().join(", ");
        }
    }
    tasks.retain(|task| task.rows > 0);
    Ok(tasks)
}
