//! Made-up orders. Each cell is a hash of the seed, its row and its column, so any part can be made by itself, and
//! a seed gives the same table on every machine.

use std::ops::Range;

use twox_hash::XxHash64;

use crate::parallel;
use crate::value::{Column, Field, Table, Type, Value};

const REGIONS: [&str; 4] = ["north", "south", "east", "west"];
/// 2025-01-01.
const FIRST_DAY: i64 = 20_089;
const DAYS: u64 = 365;
const LARGEST_AMOUNT: u64 = 1000;

pub(crate) struct Orders {
    pub customers: u32,
    /// The share of the rows that customer 1 gets. Without one, each customer is as likely as any other.
    pub skew: Option<f64>,
    pub seed: u64,
}

impl Orders {
    pub(crate) fn rows(&self, rows: Range<u64>) -> Table {
        let height = (rows.end - rows.start) as usize;
        let numbers = |ty: &Type, make: &(dyn Fn(u64) -> i64 + Sync)| {
            let fill = |block: Range<usize>, cells: &mut [i64]| {
                cells.iter_mut().zip(block).for_each(|(cell, at)| *cell = make(rows.start + at as u64))
            };
            Column::from_ints(ty, parallel::fill(height, fill), None)
        };
        let customers = numbers(&Type::Int, &|row| self.customer(row));
        let regions = customers.ints().iter().map(|customer| ((customer - 1) % 4) as u32).collect::<Vec<_>>();
        let columns = [
            numbers(&Type::BigInt, &|row| row as i64 + 1),
            customers,
            Column::from_values(&Type::String, &REGIONS.map(Value::from)).take(&regions),
            numbers(&Type::Date, &|row| FIRST_DAY + (self.draw(row, 2) % DAYS) as i64),
            numbers(&Type::Int, &|row| 1 + (self.draw(row, 3) % LARGEST_AMOUNT) as i64),
        ];
        let names = ["id", "customer", "region", "day", "amount"];
        let fields = names.into_iter().zip(&columns).map(|(name, column)| Field::new(name, column.ty.clone()));
        Table::new(fields.collect(), &columns, height)
    }

    fn customer(&self, row: u64) -> i64 {
        let (all, draw) = (u64::from(self.customers), self.draw(row, 0));
        match self.skew {
            Some(share) if all == 1 || (self.draw(row, 1) >> 11) as f64 / ((1u64 << 53) as f64) < share => 1,
            Some(_) => 2 + (draw % (all - 1)) as i64,
            None => 1 + (draw % all) as i64,
        }
    }

    fn draw(&self, row: u64, column: u8) -> u64 {
        XxHash64::oneshot(self.seed, &(u128::from(column) << 64 | u128::from(row)).to_le_bytes())
    }
}
