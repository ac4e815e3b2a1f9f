//! The output that a page expects, and how a result differs from it.
//!
//! Its cells stay text, since a page declares no types for them. Each is read in the type of the result's column.

use itertools::Itertools;

use super::super::date::{self, Order};
use super::super::number;
use super::blocks::Row;
use super::types::NULLS;
use crate::diagnostic::plural;
use crate::plan::same_name;
use crate::value::datetime::DAY;
use crate::value::{Column, Field, Notation, Table, Type, Value};

/// A site prints a fraction that does not end to about so many places.
const ROUNDED_PLACES: usize = 5;
/// The rows of a longer result are not compared.
const MAX_ROWS: usize = 5_000;

#[derive(Clone)]
pub(crate) struct Expected {
    pub table: Table,
    dates: Option<Order>,
}

pub(crate) struct Comparison {
    /// The rows that the other side lacks.
    pub missing: Vec<usize>,
    pub extra: Vec<usize>,
    pub is_same: bool,
    pub words: String,
}

impl Expected {
    pub(super) fn new(rows: &[Row], dates: Option<Order>) -> Self {
        let fields = rows[0].1.iter().map(|name| Field::new(name, Type::String)).collect();
        let cell = |cell: &String| Value::from(Some(cell.as_str()).filter(|cell| !NULLS.contains(cell)));
        let rows = rows[1..].iter().map(|(_, cells)| cells.iter().map(cell).collect()).collect_vec();
        Self { table: Table::from_rows(fields, &rows), dates }
    }

    /// The rows may come in any order, and so may the columns if they have the page's names.
    pub(crate) fn compare(&self, result: &Table, notation: Notation) -> Comparison {
        let unlike = |words| Comparison { missing: Vec::new(), extra: Vec::new(), is_same: false, words };
        let (own, given) = (&self.table.fields, &result.fields);
        if own.len() != given.len() {
            return unlike(format!(
                "The result has {}, and the page expects {}.",
                plural(given.len(), "column"),
                own.len()
            ));
        }
        if result.height() > MAX_ROWS.max(self.table.height()) {
            return unlike(format!(
                "The result has {} rows, and the page expects {}.",
                result.height(),
                self.table.height()
            ));
        }
        let named = |field: &Field| given.iter().position(|other| same_name(&other.name, &field.name));
        let by_name = own.iter().map(named).collect::<Option<Vec<_>>>().filter(|places| places.iter().all_unique());
        let columns =
            (0..own.len()).map(|at| result.column(by_name.as_ref().map_or(at, |places| places[at]))).collect_vec();
        let mut extra = (0..result.height()).collect_vec();
        let is_missing = |cells: Vec<Value>| {
            let is_it = |row: &usize| {
                cells.iter().zip(&columns).all(|(cell, column)| self.is_same(cell, column, *row, notation))
            };
            extra.iter().position(is_it).map(|at| extra.remove(at)).is_none()
        };
        let missing = self.table.rows().positions(is_missing).collect_vec();
        let words = match (missing.len(), extra.len()) {
            (0, 0) if by_name.is_some() => "The result has the expected rows.".to_owned(),
            (0, 0) => format!(
                "The result has the expected rows. The page calls the columns {}.",
                own.iter().map(|field| &field.name).join(", ")
            ),
            (0, extra) => format!("The result has {} too many.", plural(extra, "row")),
            (missing, 0) => format!("The result lacks {}.", plural(missing, "expected row")),
            (missing, extra) => {
                format!("The result lacks {}, and has {}.", plural(missing, "expected row"), plural(extra, "other"))
            }
        };
        Comparison { is_same: missing.is_empty() && extra.is_empty(), missing, extra, words }
    }

    fn is_same(&self, cell: &Value, column: &Column, row: usize, notation: Notation) -> bool {
        let (value, ty) = (column.get(row), &column.ty);
        if cell.is_null() || value.is_null() {
            let is_the_word = ty.is_text() && !value.is_null() && NULLS.contains(&value.text());
            return is_the_word || (value.is_null() && (cell.is_null() || cell.text().is_empty()));
        }
        let (cell, printed) = (cell.text(), notation.print(&value, ty));
        let is_moment = |micros: i64| {
            let orders = self.dates.map_or(vec![Order::Mdy, Order::Dmy], |order| vec![order]);
            orders.into_iter().any(|order| date::read(cell, order).is_some_and(|(read, _)| read == micros))
        };
        let is_truth = |truth: bool| {
            (if truth { ["true", "t", "1"] } else { ["false", "f", "0"] }).contains(&&*cell.to_lowercase())
        };
        cell == printed.trim()
            || match ty {
                Type::Boolean => is_truth(value.is_true()),
                Type::Date => is_moment(value.int() * DAY),
                _ if ty.is_timestamp() => is_moment(value.int()),
                _ if ty.is_numeric() => {
                    is_number(cell, &printed) || (["0", "1"].contains(&&*printed) && is_truth(printed == "1"))
                }
                _ => false,
            }
    }
}

fn is_number(cell: &str, printed: &str) -> bool {
    let amount =
        number::without_unit(cell, number::unit(cell).filter(|unit| number::is_currency(unit)).unwrap_or_default());
    let Some(plain) = number::plain(&amount, number::Mark::Point) else { return false };
    let (Ok(wanted), Ok(given)) = (plain.parse::<f64>(), printed.parse::<f64>()) else { return false };
    if !plain.contains(['.', 'e', 'E']) && !printed.contains(['.', 'e', 'E']) {
        return *plain == *printed;
    }
    let places = number::digits(&plain).map_or(0, |(_, fraction)| fraction.len());
    let rounding = if places >= ROUNDED_PLACES { 0.51 * 0.1f64.powi(places as i32) } else { 0.0 };
    (wanted - given).abs() <= rounding + 1e-9 + wanted.abs() * 1e-13
}
