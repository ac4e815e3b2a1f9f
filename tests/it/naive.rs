//! Window functions by their definition, one row at a time. It is slow, and shares no code with the engine.

use std::cmp::Ordering;

use itertools::Itertools;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub enum Cell {
    Null,
    Int(i64),
    Double(f64),
    Text(&'static str),
}

pub type Row = Vec<Cell>;

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub column: usize,
    pub descending: bool,
    /// Unless it is written, NULL is the smallest value.
    pub nulls_first: Option<bool>,
}

#[derive(Clone, Copy, Debug)]
pub enum Bound {
    Unbounded,
    CurrentRow,
    /// Negative for PRECEDING.
    Offset(i64),
}

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub range: bool,
    pub start: Bound,
    pub end: Bound,
    /// With `range`: an offset counts groups of peers.
    pub groups: bool,
    /// What follows EXCLUDE.
    pub exclude: Option<&'static str>,
}

impl Frame {
    pub fn new(range: bool, start: Bound, end: Bound) -> Self {
        Self { range, start, end, groups: false, exclude: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Function {
    Ranking(&'static str),
    Ntile(usize),
    /// lag or lead, with its offset and default.
    Shift(&'static str, i64, Option<i64>),
    /// first_value or last_value.
    Edge(&'static str),
    Nth(usize),
    Aggregate(&'static str),
    Percentile(f64),
}

#[derive(Clone, Debug)]
pub struct Window {
    pub function: Function,
    pub argument: usize,
    pub ignore_nulls: bool,
    /// `FILTER (WHERE column > 0)`.
    pub filter: Option<usize>,
    pub partition: Vec<usize>,
    pub order: Vec<Key>,
    pub frame: Option<Frame>,
}

impl Cell {
    fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    fn number(&self) -> f64 {
        match self {
            Self::Int(number) => *number as f64,
            Self::Double(number) => *number,
            _ => panic!("{self:?} is not a number"),
        }
    }

    /// NULL is below all else and NaN above, and each equals itself.
    fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Double(a), Self::Double(b)) => a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan())),
            _ => other.is_null().cmp(&self.is_null()),
        }
    }

    fn json(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Int(number) => json!(number),
            Self::Text(text) => json!(text),
            Self::Double(number) if number.is_finite() => json!(number),
            Self::Double(number) => json!(number.to_string().replace("inf", "Infinity")),
        }
    }
}

impl Key {
    fn compare(self, a: &Cell, b: &Cell) -> Ordering {
        let reversed =
            if a.is_null() || b.is_null() { !self.nulls_first.unwrap_or(!self.descending) } else { self.descending };
        if reversed { b.compare(a) } else { a.compare(b) }
    }
}

impl Window {
    /// The rows of each partition, in order.
    pub fn partitions(&self, table: &[Row]) -> Vec<Vec<usize>> {
        let keys = self.partition.iter().map(|column| Key { column: *column, descending: false, nulls_first: None });
        let keys = keys.collect_vec();
        let sorted = (0..table.len())
            .sorted_by(|a, b| compare(&keys, &table[*a], &table[*b]).then(compare(&self.order, &table[*a], &table[*b])))
            .collect_vec();
        sorted.chunk_by(|a, b| compare(&keys, &table[*a], &table[*b]).is_eq()).map(<[usize]>::to_vec).collect()
    }

    /// Each row's value, in the order of the table.
    pub fn values(&self, table: &[Row]) -> Vec<Value> {
        let mut values = vec![Value::Null; table.len()];
        for rows in self.partitions(table) {
            let partition = Partition { window: self, rows: rows.iter().map(|row| &table[*row]).collect() };
            for (at, row) in rows.iter().enumerate() {
                values[*row] = partition.value(at, &partition.reach(at).unwrap_or_default());
            }
        }
        values
    }

    /// For each row in window order, the line that `trace --format json` should print.
    pub fn trace(&self, table: &[Row]) -> Vec<Value> {
        let mut lines = Vec::new();
        for (number, rows) in self.partitions(table).iter().enumerate() {
            let partition = Partition { window: self, rows: rows.iter().map(|row| &table[*row]).collect() };
            let numbers = |positions: Vec<usize>| positions.into_iter().map(|position| rows[position]).collect_vec();
            lines.extend(rows.iter().enumerate().map(|(at, row)| {
                let reach = partition.reach(at);
                let value = partition.value(at, reach.as_deref().unwrap_or_default());
                let peers = numbers(partition.those(at, Ordering::Equal));
                json!({"window": 0, "partition": number, "row": row, "peers": peers, "frame": reach.map(numbers), "value": value})
            }));
        }
        lines
    }
}

fn compare(keys: &[Key], a: &Row, b: &Row) -> Ordering {
    keys.iter().fold(Ordering::Equal, |so_far, key| so_far.then_with(|| key.compare(&a[key.column], &b[key.column])))
}

/// The rows of one partition, in order.
struct Partition<'a> {
    window: &'a Window,
    rows: Vec<&'a Row>,
}

impl Partition<'_> {
    /// The positions that sort before, with or after the row at `at`.
    fn those(&self, at: usize, side: Ordering) -> Vec<usize> {
        self.rows.iter().positions(|row| compare(&self.window.order, row, self.rows[at]) == side).collect()
    }

    fn argument(&self, position: usize) -> &Cell {
        &self.rows[position][self.window.argument]
    }

    fn is_ignored(&self, position: usize) -> bool {
        self.window.ignore_nulls && self.argument(position).is_null()
    }

    /// Whether `other` lies before, on or after a bound of the frame of `at`.
    fn side(&self, other: usize, at: usize, range: bool, bound: Bound) -> Ordering {
        let group = |position: usize| self.ranking("dense_rank", position).as_i64().unwrap();
        match (bound, range) {
            (Bound::Offset(offset), _) if self.window.frame.is_some_and(|frame| frame.groups) => {
                group(other).cmp(&(group(at) + offset))
            }
            (Bound::Unbounded, _) => Ordering::Equal,
            (Bound::CurrentRow, false) => other.cmp(&at),
            (Bound::CurrentRow, true) => compare(&self.window.order, self.rows[other], self.rows[at]),
            (Bound::Offset(offset), false) => (other as i64).cmp(&(at as i64 + offset)),
            (Bound::Offset(offset), true) => {
                let key = self.window.order[0];
                let offset = if key.descending { -offset } else { offset };
                let edge = match self.rows[at][key.column] {
                    Cell::Int(number) => Cell::Int(number + offset),
                    Cell::Double(number) => Cell::Double(number + offset as f64),
                    _ => Cell::Null,
                };
                key.compare(&self.rows[other][key.column], &edge)
            }
        }
    }

    /// The frame, or the row that lag or lead reads.
    fn reach(&self, at: usize) -> Option<Vec<usize>> {
        let all = 0..self.rows.len();
        match self.window.function {
            Function::Ranking(_) | Function::Ntile(_) => None,
            Function::Shift(_, 0, _) => Some(vec![at]),
            Function::Shift(name, offset, _) => {
                let backwards = (name == "lag") == (offset > 0);
                let path = if backwards { (0..at).rev().collect_vec() } else { all.skip(at + 1).collect() };
                let mut path = path.into_iter().filter(|position| !self.is_ignored(*position));
                Some(path.nth(offset.unsigned_abs() as usize - 1).into_iter().collect())
            }
            _ => {
                // Without an order all rows are peers, so this is then the whole partition.
                let implied = Frame::new(true, Bound::Unbounded, Bound::CurrentRow);
                let Frame { range, start, end, exclude, .. } = self.window.frame.unwrap_or(implied);
                let inside = |other: &usize| {
                    self.side(*other, at, range, start).is_ge() && self.side(*other, at, range, end).is_le()
                };
                let is_peer = |other: usize| self.side(other, at, true, Bound::CurrentRow).is_eq();
                let stays = |other: &usize| match exclude {
                    Some("CURRENT ROW") => *other != at,
                    Some("GROUP") => !is_peer(*other),
                    Some("TIES") => *other == at || !is_peer(*other),
                    _ => true,
                };
                Some(all.filter(inside).filter(stays).collect())
            }
        }
    }

    fn value(&self, at: usize, reach: &[usize]) -> Value {
        let passes = |position: usize| {
            self.window.filter.is_none_or(|column| matches!(self.rows[position][column], Cell::Int(1..)))
        };
        let kept = reach.iter().filter(|position| passes(**position) && !self.is_ignored(**position));
        let cells = kept.map(|position| self.argument(*position)).collect_vec();
        let present = cells.iter().copied().filter(|cell| !cell.is_null()).collect_vec();
        let nth = |index: usize| cells.get(index).map_or(Value::Null, |cell| cell.json());
        match self.window.function {
            Function::Ranking(name) => self.ranking(name, at),
            Function::Ntile(buckets) => {
                // Dealing the rows out like cards gives each bucket its size.
                json!((0..self.rows.len()).map(|card| card % buckets + 1).sorted().nth(at))
            }
            Function::Shift(_, _, default) if reach.is_empty() => json!(default),
            Function::Edge("last_value") => nth(cells.len().wrapping_sub(1)),
            Function::Shift(..) | Function::Edge(_) => nth(0),
            Function::Nth(number) => nth(number - 1),
            Function::Aggregate("count") => json!(present.len()),
            Function::Aggregate("collect_list") => present.iter().map(|cell| cell.json()).collect(),
            _ if present.is_empty() => Value::Null,
            Function::Aggregate(name) => aggregate(name, &present).json(),
            Function::Percentile(fraction) => percentile(fraction, &present).json(),
        }
    }

    fn ranking(&self, name: &str, at: usize) -> Value {
        let (before, size) = (self.those(at, Ordering::Less), self.rows.len());
        let is_peer = |a: &usize, b: &usize| compare(&self.window.order, self.rows[*a], self.rows[*b]).is_eq();
        match name {
            "row_number" => json!(at + 1),
            "rank" => json!(before.len() + 1),
            "dense_rank" => json!(before.chunk_by(is_peer).count() + 1),
            "percent_rank" => json!(before.len() as f64 / (size - 1).max(1) as f64),
            "cume_dist" => json!((size - self.those(at, Ordering::Greater).len()) as f64 / size as f64),
            _ => panic!("{name} is not a ranking"),
        }
    }
}

/// There is at least one cell, and none is NULL.
fn aggregate(name: &str, cells: &[&Cell]) -> Cell {
    let (numbers, count) = (|| cells.iter().map(|cell| cell.number()), cells.len() as f64);
    let squares = || {
        let mean = numbers().sum::<f64>() / count;
        numbers().map(|number| (number - mean).powi(2)).sum::<f64>()
    };
    match name {
        "min" => (*cells.iter().min_by(|a, b| a.compare(b)).unwrap()).clone(),
        "max" => (*cells.iter().max_by(|a, b| a.compare(b)).unwrap()).clone(),
        "sum" if matches!(cells[0], Cell::Int(_)) => Cell::Int(numbers().sum::<f64>() as i64),
        "sum" => Cell::Double(numbers().sum()),
        "avg" => Cell::Double(numbers().sum::<f64>() / count),
        "var_pop" => Cell::Double(squares() / count),
        "variance" | "stddev" if cells.len() == 1 => Cell::Null,
        "variance" => Cell::Double(squares() / (count - 1.0)),
        "stddev" => Cell::Double((squares() / (count - 1.0)).sqrt()),
        _ => panic!("{name} is not an aggregate"),
    }
}

fn percentile(fraction: f64, cells: &[&Cell]) -> Cell {
    let sorted = cells.iter().sorted_by(|a, b| a.compare(b)).map(|cell| cell.number()).collect_vec();
    let place = fraction * (sorted.len() - 1) as f64;
    let (low, high) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    Cell::Double(if low == high || place.fract() == 0.0 {
        low
    } else {
        (1.0 - place.fract()) * low + place.fract() * high
    })
}
