//! Work on all cores, a block of rows at a time. One block is done on the spot, so a small table starts no thread.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, OnceLock};

use polars_arrow::bitmap::Bitmap;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A few columns of so many rows fit in one core's cache. A debug build cuts far finer, and every size that chooses
/// between two methods follows this one, so that tests reach all of them on tables which they can check row by row.
pub(crate) const BLOCK: usize =
    if cfg!(debug_assertions) && option_env!("FRAMEWALK_FULL_BLOCKS").is_none() { 1 << 7 } else { 1 << 15 };

const OWN: &str = "each task is run once, by one thread";

pub(crate) const STACK_BYTES: usize = 16 << 20;

/// The program's one pool. It is not rayon's global one, whose threads have small stacks.
static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("the system can start a thread"));

thread_local! {
    /// This thread does its tasks by itself.
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// [`OnceLock::get_or_init`] for a `make` that works on all cores, any of which may want the same value.
pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    if let Some(value) = cell.get() {
        return value;
    }
    // Whoever holds the cell must not wait for the pool, whose threads may be waiting for the cell.
    if rayon::current_thread_index().is_none() {
        let value = make();
        return cell.get_or_init(|| value);
    }
    let was_alone = IS_ALONE.replace(true);
    let value = cell.get_or_init(make);
    IS_ALONE.set(was_alone);
    value
}

/// `0..rows` in pieces of `size`. There is at least one, which may be empty.
pub(crate) fn pieces(rows: usize, size: usize) -> Vec<Range<usize>> {
    (0..rows.max(1)).step_by(size.max(1)).map(|start| start..rows.min(start + size.max(1))).collect()
}

/// Pieces of these lengths, one after another from 0.
pub(crate) fn consecutive(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)).collect()
}

pub(crate) fn blocks(rows: usize) -> Vec<Range<usize>> {
    pieces(rows, BLOCK)
}

/// One piece for each core, for work that keeps a table of its own. None is shorter than `least`, but for the last.
pub(crate) fn shares(rows: usize, least: usize) -> Vec<Range<usize>> {
    let least = least.max(BLOCK);
    pieces(rows, if rows <= least { least } else { rows.div_ceil(POOL.current_num_threads()).max(least) })
}

/// The result of each task, in the order of the tasks.
pub(crate) fn map<T: Send, R: Send>(tasks: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let tasks: Vec<T> = tasks.into_iter().collect();
    if tasks.len() <= 1 || IS_ALONE.get() {
        return tasks.into_iter().map(work).collect();
    }

    let cells: Vec<_> = tasks.into_iter().map(|task| Mutex::new((Some(task), None))).collect();
    run(cells.len(), &|at| {
        let (task, result) = &mut *cells[at].lock().expect(OWN);
        *result = task.take().map(&work);
    });
    cells.into_iter().map(|cell| cell.into_inner().expect(OWN).1.expect(OWN)).collect()
}

/// The same for tasks that run whole queries. They need large stacks, and must leave the pool free for their blocks.
pub(crate) fn map_queries<T: Sync, R: Send>(tasks: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let results: Vec<Mutex<Option<R>>> = tasks.iter().map(|_| Mutex::default()).collect();
    let waiting = Mutex::new(tasks.iter().zip(&results));
    let worker = || {
        while let Some((task, result)) = { waiting.lock().expect(OWN).next() } {
            *result.lock().expect(OWN) = Some(work(task));
        }
    };
    std::thread::scope(|scope| {
        // This thread works too, so one that cannot start is no loss.
        (1..POOL.current_num_threads().min(4)).for_each(|_| drop(crate::large_stack().spawn_scoped(scope, worker)));
        worker();
    });
    results.into_iter().map(|result| result.into_inner().expect(OWN).expect(OWN)).collect()
}

/// Not generic, so that rayon is compiled once and not for each caller.
fn run(tasks: usize, work: &(dyn Fn(usize) + Sync)) {
    POOL.install(|| (0..tasks).into_par_iter().with_max_len(1).for_each(work));
}

/// Consecutive parts of `items` with these lengths, which different threads can write.
pub(crate) fn split<T>(
    mut items: &mut [T],
    lengths: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.into_iter().map(move |length| items.split_off_mut(..length).expect("the parts fit in the whole"))
}

/// A list of `rows` items, of which `write` gives one block at a time.
pub(crate) fn fill<T: Clone + Default + Send>(rows: usize, write: impl Fn(Range<usize>, &mut [T]) + Sync) -> Vec<T> {
    let mut items = vec![T::default(); rows];
    if rows <= BLOCK {
        write(0..rows, &mut items);
    } else {
        map(blocks(rows).into_iter().zip(items.chunks_mut(BLOCK)), |(block, items)| write(block, items));
    }
    items
}

/// `convert` of each item.
pub(crate) fn convert<T: Sync, R: Clone + Default + Send>(items: &[T], convert: impl Fn(&T) -> R + Sync) -> Vec<R> {
    fill(items.len(), |block, results| {
        results.iter_mut().zip(&items[block]).for_each(|(result, item)| *result = convert(item));
    })
}

/// Whether `holds` for each item.
pub(crate) fn bitmap<T: Sync>(items: &[T], holds: impl Fn(&T) -> bool + Sync) -> Bitmap {
    bits(items.len(), |at| holds(&items[at]))
}

/// Whether `holds` for each of `0..rows`.
pub(crate) fn bits(rows: usize, holds: impl Fn(usize) -> bool + Sync) -> Bitmap {
    let bytes = fill(rows.div_ceil(8), |block, bytes: &mut [u8]| {
        for (byte, start) in bytes.iter_mut().zip(block.map(|at| at * 8)) {
            *byte = (start..rows.min(start + 8)).rfold(0, |byte, row| byte << 1 | u8::from(holds(row)));
        }
    });
    Bitmap::from_u8_vec(bytes, rows)
}

/// The indexes of the items for which `holds`, and then the number of items.
pub(crate) fn starts<T: Sync>(items: &[T], holds: impl Fn(&T) -> bool + Sync) -> Vec<u32> {
    let counts =
        map(items.chunks(BLOCK), |block| block.iter().map(|item| u32::from(holds(item))).sum::<u32>() as usize);
    let mut found = vec![0; counts.iter().sum::<usize>() + 1];
    map(blocks(items.len()).into_iter().zip(split(&mut found, counts)), |(block, found)| {
        // Each index is written, and kept only by moving on: there is no branch to mispredict.
        let mut next = 0;
        for (index, item) in (block.start as u32..).zip(&items[block]) {
            let Some(slot) = found.get_mut(next) else { break };
            *slot = index;
            next += usize::from(holds(item));
        }
    });
    if let Some(last) = found.last_mut() {
        *last = items.len() as u32;
    }
    found
}
