//! Whether two results are the same, but for the rounding that comes of adding doubles in another order.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::quality::FixedState;
use polars_arrow::bitmap::Bitmap;

use crate::parallel;
use crate::value::{Column, Storage, Table, Value, double_order};

/// A table's rows, without their order or the last digits of a double.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Digest {
    pub height: usize,
    hash: u64,
}

impl Digest {
    pub(super) fn of(table: &Table) -> Self {
        let columns = table.columns();
        let sums = parallel::map(parallel::blocks(table.height()), |block| {
            let mut hashes = vec![0; block.len()];
            columns.iter().for_each(|column| add_column(&mut hashes, column, block.clone()));
            hashes.into_iter().fold(0, u64::wrapping_add)
        });
        Self { height: table.height(), hash: sums.into_iter().fold(0, u64::wrapping_add) }
    }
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
