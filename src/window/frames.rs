//! Each row's frame, as a range of positions.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Keys, Layout, Place};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Bound, Frame, FrameUnit};
use crate::value::{Fault, Storage, Type, Value, datetime, double_order};

/// From one position to the next, neither end of the frame moves backwards.
pub struct Frames {
    start: Edge,
    end: Edge,
}

/// Where one end of the frames lies.
enum Edge {
    Partition,
    Peers,
    /// So many positions on from the current one, within the partition.
    Rows(i64),
    /// Worked out for each position, as for a RANGE offset.
    Listed(Vec<u32>),
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    First,
    /// One past the frame's last position.
    Past,
}

impl Frames {
    pub fn new(frame: &Frame, keys: &Keys, layout: &Layout) -> Result<Self> {
        let edge = |bound: &Bound, end: End| -> Result<Edge> {
            Ok(match (frame.unit, bound.rows()) {
                (_, None) => Edge::Partition,
                (FrameUnit::Rows, Some(rows)) => Edge::Rows(rows + i64::from(end == End::Past)),
                (FrameUnit::Range, _) if *bound == Bound::CurrentRow => Edge::Peers,
                (FrameUnit::Range, _) => Edge::Listed(range_edges(bound, end, keys, layout)?),
            })
        };
        Ok(Self { start: edge(&frame.start, End::First)?, end: edge(&frame.end, End::Past)? })
    }

    pub fn at(&self, place: &Place) -> Range<usize> {
        let start = self.start.at(place, End::First);
        start..self.end.at(place, End::Past).max(start)
    }

    pub fn all<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = Range<usize>> + 'a {
        layout.places().map(|place| self.at(&place))
    }
}

impl Edge {
    fn at(&self, place: &Place, end: End) -> usize {
        let Place { position, partition, peers, .. } = place;
        match self {
            Self::Partition => end.of(partition),
            Self::Peers => end.of(peers),
            Self::Rows(rows) => position.saturating_add_signed(*rows as isize).clamp(partition.start, partition.end),
            Self::Listed(edges) => edges[*position] as usize,
        }
    }
}

impl End {
    fn of(self, range: &Range<usize>) -> usize {
        if self == Self::First { range.start } else { range.end }
    }
}

/// The key at which `bound` lies for a row whose key is `key`. In a descending order, PRECEDING means larger.
pub fn range_limit(key: &Value, ty: &Type, bound: &Bound, descending: bool) -> Result<Value, Fault> {
    let Some(offset) = bound.offset() else { return Ok(key.clone()) };
    let sign = if matches!(bound, Bound::Following(_)) == descending { -1 } else { 1 };
    let amount = i128::from(sign) * i128::from(offset.value.int());
    match key {
        Value::Double(key) => Ok(ty.narrow(key + f64::from(sign) * offset.value.double()).into()),
        Value::Decimal(key) => Ok(Value::Decimal(key.saturating_add(i128::from(sign) * offset.value.digits()))),
        Value::Int(key) => match (ty, offset.ty.is_year_month()) {
            (Type::Date, true) => datetime::add_months(*key, amount as i64).map(Value::Int),
            (Type::Timestamp | Type::TimestampNtz, true) => {
                datetime::add_months_to_timestamp(*key, amount as i64).map(Value::Int)
            }
            (Type::Date, false) if offset.ty.is_interval() => {
                Ok((key + (amount / i128::from(datetime::DAY)) as i64).into())
            }
            _ => Value::checked_int(i128::from(*key) + amount, ty),
        },
        _ => Ok(Value::Null),
    }
}

/// Sweeps a pointer through each partition, keeping it at the edge for the current row.
fn range_edges(bound: &Bound, end: End, keys: &Keys, layout: &Layout) -> Result<Vec<u32>> {
    let (key, direction) = &keys.order[0];
    let key = key.take(layout.rows());
    let limit = |position: usize, value: Value| {
        range_limit(&value, &key.ty, bound, direction.descending).map_err(|fault| {
            let error = Diagnostic::new(format!("the frame's bound lies beyond what {} can hold", key.ty.sql()));
            let error =
                error.help("use a smaller offset, make the bound unbounded, or cast the order key to a wider type");
            if fault.error.unsupported { fault.error } else { error.class("ARITHMETIC_OVERFLOW") }
                .in_row(Some(layout.row(position)))
        })
    };
    let sweep = Sweep {
        layout,
        end,
        descending: direction.descending,
        nulls_first: direction.nulls_first,
        valid: key.validity(),
    };
    match key.ty.storage() {
        Storage::Double => {
            let numbers = key.doubles();
            sweep.run(|at| double_order(numbers[at]), |at| Ok(double_order(limit(at, numbers[at].into())?.double())))
        }
        Storage::Decimal => {
            let digits = key.digits();
            sweep.run(|at| digits[at], |at| Ok(limit(at, Value::Decimal(digits[at]))?.digits()))
        }
        _ => {
            let numbers = key.ints();
            sweep.run(|at| numbers[at], |at| Ok(limit(at, numbers[at].into())?.int()))
        }
    }
}

struct Sweep<'a> {
    layout: &'a Layout,
    end: End,
    descending: bool,
    nulls_first: bool,
    valid: Option<&'a polars_arrow::bitmap::Bitmap>,
}

impl Sweep<'_> {
    fn run<T: Ord>(&self, key: impl Fn(usize) -> T, limit: impl Fn(usize) -> Result<T>) -> Result<Vec<u32>> {
        let is_null = |position: usize| self.valid.is_some_and(|valid| !valid.get_bit(position));
        let mut edges = Vec::with_capacity(self.layout.rows().len());
        let mut pointer = 0;
        for place in self.layout.places() {
            pointer = pointer.max(place.partition.start);
            if is_null(place.position) {
                // NULL is no distance from NULL, and every distance from anything else.
                pointer = self.end.of(&place.peers);
            } else if place.position == place.peers.start {
                let limit = limit(place.position)?;
                let side = |position: usize| match (is_null(position), self.descending) {
                    (true, _) => {
                        if self.nulls_first {
                            Ordering::Less
                        } else {
                            Ordering::Greater
                        }
                    }
                    (false, false) => key(position).cmp(&limit),
                    (false, true) => limit.cmp(&key(position)),
                };
                let passes = |side: Ordering| side.is_lt() || (side.is_eq() && self.end == End::Past);
                while pointer < place.partition.end && passes(side(pointer)) {
                    pointer += 1;
                }
            }
            edges.push(pointer as u32);
        }
        Ok(edges)
    }
}
