//! When two results are the same answer.

use itertools::Itertools;

use crate::plan::same_name;
use crate::value::{Column, Field, Table, Type, Value, decimal, print};

/// An average of decimals has six digits after the point, where the same average of doubles has more.
const TOLERANCE: f64 = 1e-6;
/// MySQL gives a quotient four more digits than its dividend, and no engine gives fewer.
const QUOTIENT_DIGITS: usize = 4;
/// How many orders of an answer's columns are tried.
const MOST_ORDERS: usize = 720;

/// A result without its types: each number or truth is a double, and each other value its text. With it comes how far
/// off each column's numbers may be.
#[derive(Clone)]
pub(crate) struct Plain(Vec<Vec<Value>>, Vec<f64>);

/// As much as ten rounded quotients can be off in their sum.
fn tolerance(column: &Column) -> f64 {
    let is_decimal = column.ty.is_numeric() && !column.ty.is_floating() && !column.ty.is_integer();
    let digits = |value: Value| Some(print::cell(&value, &column.ty).split_once('.')?.1.len());
    let digits =
        column.values().take_while(|_| is_decimal).filter_map(digits).filter(|digits| *digits >= QUOTIENT_DIGITS).min();
    digits.map_or(TOLERANCE, |digits| TOLERANCE.max(5.0 / 10_f64.powi(digits as i32)))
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
        Self(table.rows().map(row).collect(), table.columns().iter().map(tolerance).collect())
    }

    pub(crate) fn same(&self, other: &Self, ordered: bool) -> bool {
        self.0.len() == other.0.len()
            && self.0.first().map(Vec::len) == other.0.first().map(Vec::len)
            && self.unmatched(other, ordered).is_empty()
    }

    /// How many of its cells `other` has in the same column, and how many whole rows, less the rows too many or too few.
    pub(super) fn likeness(&self, other: &Self, ordered: bool) -> isize {
        let found = |own: &Self, other: &Self, ordered| own.0.len() - own.unmatched(other, ordered).len();
        let cells: usize =
            (0..self.1.len().min(other.1.len())).map(|at| found(&self.column(at), &other.column(at), false)).sum();
        let spare = self.0.len().abs_diff(other.0.len()) * self.1.len();
        (cells + found(self, other, false) + found(self, other, ordered)) as isize - spare as isize
    }

    fn column(&self, at: usize) -> Self {
        Self(self.0.iter().map(|row| vec![row[at].clone()]).collect(), vec![self.1[at]])
    }

    fn mapped(&self, at: usize, change: impl Fn(&Value) -> Value) -> Self {
        let mut rows = self.0.clone();
        rows.iter_mut().for_each(|row| row[at] = change(&row[at]));
        Self(rows, self.1.clone())
    }

    pub(super) fn without_repeats(&self) -> Self {
        let first = |(at, row): &(usize, &Vec<Value>)| !self.0[..*at].contains(row);
        Self(self.0.iter().enumerate().filter(first).map(|(_, row)| row.clone()).collect(), self.1.clone())
    }

    /// The one column without which the two are the same, and words for how it differs.
    pub(super) fn only_difference(&self, expected: &Self) -> Option<(usize, &'static str)> {
        let agree =
            |at, change: &dyn Fn(&Value) -> Value| self.mapped(at, change).same(&expected.mapped(at, change), false);
        let at = (0..self.1.len()).filter(|at| agree(*at, &|_| Value::Null)).exactly_one().ok()?;
        let rounded = |digits: i32| {
            move |value: &Value| match value {
                Value::Double(number) => Value::Double((number * 10_f64.powi(digits)).round() / 10_f64.powi(digits)),
                other => other.clone(),
            }
        };
        let is_rounded =
            |own: &Self, other: &Self| (0..5).any(|digits| own.mapped(at, rounded(digits)).same(other, false));
        Some((
            at,
            match () {
                () if agree(at, &|value| if value.is_null() { Value::Double(0.0) } else { value.clone() }) => {
                    ": one has NULL where the other has 0"
                }
                () if is_rounded(self, expected) || is_rounded(expected, self) => ", and only in its rounding",
                () => "",
            },
        ))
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
