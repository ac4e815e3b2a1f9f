//! When two results are the same answer.

use itertools::Itertools;

use crate::plan::same_name;
use crate::value::{Field, Table, Type, Value, decimal, print};

/// An average of decimals has six digits after the point, where the same average of doubles has more.
const TOLERANCE: f64 = 1e-6;
/// MySQL gives a quotient four more digits than its dividend, and no engine gives fewer.
const QUOTIENT_DIGITS: u8 = 4;
/// How many orders of an answer's columns are tried.
const MOST_ORDERS: usize = 720;

/// A result without its types: each number or truth is a double, and each other value its text. With it comes how far
/// off each column's numbers may be.
pub(crate) struct Plain(Vec<Vec<Value>>, Vec<f64>);

fn tolerance(ty: &Type) -> f64 {
    match ty {
        Type::Decimal(..) if ty.scale() >= QUOTIENT_DIGITS => TOLERANCE.max(0.51 / 10_f64.powi(ty.scale().into())),
        _ => TOLERANCE,
    }
}

fn plain(value: Value, ty: &Type) -> Value {
    match value {
        Value::Null | Value::Double(_) => value,
        Value::Int(number) if ty.is_integer() => Value::Double(number as f64),
        Value::Bool(truth) => Value::Double(truth.into()),
        Value::Decimal(digits) => Value::Double(decimal::to_double(digits, ty.scale())),
        _ if ty.is_numeric() => print::cell(&value, ty).parse().map_or(value, Value::Double),
        // `date_trunc` gives a timestamp where `trunc` gives a date.
        _ if ty.is_timestamp() => print::cell(&value, ty).trim_end_matches(" 00:00:00").into(),
        _ => print::cell(&value, ty).into(),
    }
}

fn same_cell(a: &Value, b: &Value, tolerance: f64) -> bool {
    match (a, b) {
        (Value::Double(a), Value::Double(b)) if (a - b).abs() <= tolerance + a.abs().min(b.abs()) * 1e-12 => true,
        (a, b) => a == b,
    }
}

impl Plain {
    pub(crate) fn new(table: &Table) -> Self {
        let row = |row: Vec<Value>| {
            row.into_iter().zip(&table.fields).map(|(value, field)| plain(value, &field.ty)).collect()
        };
        Self(table.rows().map(row).collect(), table.fields.iter().map(|field| tolerance(&field.ty)).collect())
    }

    pub(crate) fn same(&self, other: &Self, ordered: bool) -> bool {
        self.0.len() == other.0.len()
            && self.0.first().map(Vec::len) == other.0.first().map(Vec::len)
            && self.unmatched(other, ordered).is_empty()
    }

    /// Its rows that `other` lacks, or has elsewhere if the order matters.
    pub(crate) fn unmatched(&self, other: &Self, ordered: bool) -> Vec<usize> {
        let same_row = |a: &[Value], b: &[Value]| {
            itertools::izip!(a, b, &self.1, &other.1).all(|(a, b, own, others)| same_cell(a, b, own.max(*others)))
        };
        let mut free: Vec<&Vec<Value>> = other.0.iter().collect();
        let lacks = |(at, row): (usize, &Vec<Value>)| match ordered {
            true => !other.0.get(at).is_some_and(|other| same_row(row, other)),
            false => free.iter().position(|other| same_row(row, other)).map(|at| free.swap_remove(at)).is_none(),
        };
        self.0.iter().enumerate().positions(lacks).collect()
    }
}

/// The ways to line an answer's columns up with the expected ones, the likeliest first: for each expected column,
/// the position of the answer's. Those in `names` must match by name.
pub(crate) fn column_orders(expected: &[Field], given: &[Field], names: &[String]) -> Vec<Vec<usize>> {
    let named = |field: &Field| given.iter().position(|other| same_name(&other.name, &field.name));
    let filled = |fixed: Vec<Option<usize>>| {
        let free = (0..given.len()).filter(|at| !fixed.contains(&Some(*at))).collect_vec();
        let count = fixed.iter().filter(|at| at.is_none()).count();
        free.into_iter()
            .permutations(count)
            .map(move |mut order| fixed.iter().map(|at| at.unwrap_or_else(|| order.remove(0))).collect_vec())
    };
    let required = |field: &Field| named(field).filter(|_| names.iter().any(|name| same_name(name, &field.name)));
    let by_name = filled(expected.iter().map(named).collect()).take(1);
    by_name.chain(filled(expected.iter().map(required).collect())).take(MOST_ORDERS).collect()
}

pub(crate) fn reordered(table: Table, order: &[usize]) -> Table {
    if order.len() != table.fields.len() {
        return table;
    }
    let (fields, columns): (Vec<_>, Vec<_>) =
        order.iter().map(|at| (table.fields[*at].clone(), table.column(*at))).unzip();
    Table::new(fields, &columns, table.height())
}
