//! Whether two results are the same, but for the rounding that comes of adding doubles in another order.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::quality::FixedState;
use polars_arrow::bitmap::Bitmap;

use crate::engine::Origin;
use crate::parallel::{self, BLOCK};
use crate::value::{Column, Storage, Table, Type, Value, double_order};

/// A table's rows, without their order or the last digits of a double.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Digest {
    pub height: usize,
    hash: u64,
}

impl Digest {
    pub(super) fn of(table: &Table) -> Self {
        Self::of_columns(&table.columns(), table.height())
    }

    pub(super) fn of_columns(columns: &[Column], height: usize) -> Self {
        let sums = parallel::map(parallel::blocks(height), |block| {
            let mut hashes = vec![0; block.len()];
            columns.iter().for_each(|column| add_column(&mut hashes, column, block.clone()));
            hashes.into_iter().fold(0, u64::wrapping_add)
        });
        Self { height, hash: sums.into_iter().fold(0, u64::wrapping_add) }
    }
}

/// A table with a hash of each row, from which the part of any column can be taken out again.
pub(super) struct RowHashes {
    table: Table,
    sums: Vec<i64>,
}

impl RowHashes {
    pub(super) fn of(table: Table) -> Self {
        let mut sums = vec![0; table.height()];
        (0..table.fields.len()).for_each(|at| mix_in(&mut sums, &table, at, i64::wrapping_add));
        Self { table, sums }
    }

    /// For each of `rows` earlier rows, the hash of the row that came from it, or else 0.
    pub(super) fn by_origin(&self, origin: &Origin, rows: usize) -> Vec<i64> {
        let mut hashes = vec![0; rows];
        self.sums.iter().enumerate().for_each(|(row, sum)| hashes[origin.of(row) as usize] = *sum);
        hashes
    }

    /// A column that tells the rows apart as all columns but these do.
    pub(super) fn without(&self, columns: impl Iterator<Item = usize>) -> Column {
        let mut sums = self.sums.clone();
        columns.for_each(|at| mix_in(&mut sums, &self.table, at, i64::wrapping_sub));
        Column::from_ints(&Type::BigInt, sums, None)
    }
}

fn mix_in(sums: &mut [i64], table: &Table, at: usize, mix: fn(i64, i64) -> i64) {
    let column = table.column(at);
    parallel::map(parallel::blocks(sums.len()).into_iter().zip(sums.chunks_mut(BLOCK)), |(block, sums)| {
        let mut hashes = vec![at as u64; block.len()];
        add_column(&mut hashes, &column, block);
        sums.iter_mut().zip(hashes).for_each(|(sum, hash)| *sum = mix(*sum, hash as i64));
    });
}

fn add_column(hashes: &mut [u64], column: &Column, rows: Range<usize>) {
    fn add<T: Hash>(hashes: &mut [u64], column: &Column, rows: Range<usize>, cell: impl Fn(usize) -> T) {
        let (state, valid) = (FixedState::default(), column.validity());
        for (hash, row) in hashes.iter_mut().zip(rows) {
            *hash = state.hash_one((*hash, valid.is_none_or(|valid| valid.get_bit(row)).then(|| cell(row))));
        }
    }
    match column.ty.storage() {
        Storage::Int => {
            let numbers = column.ints();
            add(hashes, column, rows, |row| numbers[row]);
        }
        Storage::Double => {
            let numbers = column.doubles();
            add(hashes, column, rows, |row| rough(numbers[row]));
        }
        Storage::Text => {
            let texts = column.texts();
            add(hashes, column, rows, |row| texts.value(row));
        }
        _ => add(hashes, column, rows, |row| Rough(column.get(row))),
    }
}

fn rough(number: f64) -> u64 {
    double_order(f64::from(number as f32))
}

struct Rough(Value);

impl Hash for Rough {
    fn hash<H: Hasher>(&self, state: &mut H) {
        fn feed(value: &Value, state: &mut impl Hasher) {
            match value {
                Value::Double(number) => rough(*number).hash(state),
                Value::List(items) => items.iter().for_each(|item| feed(item, state)),
                _ => value.hash(state),
            }
        }
        feed(&self.0, state);
    }
}

/// The rows in which two columns of one length differ.
pub(super) fn unlike(a: &Column, b: &Column) -> Bitmap {
    a.unlike(b, |x, y| (x - y).abs() <= 1e-9 * x.abs().max(y.abs()).clamp(1e-3, f64::MAX))
}
