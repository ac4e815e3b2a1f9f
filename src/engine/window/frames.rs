//! Each row's frame, as a range of positions.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Keys, Layout, Place};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::parallel;
use crate::plan::{Bound, Direction, Exclusion, Frame, FrameUnit, Offset};
use crate::value::datetime::DAY;
use crate::value::{Column, Fault, OnFault, Period, Storage, Type, Value, datetime, double_order, numeric, order};

/// From one position to the next, neither end of the frame moves backwards.
pub(crate) struct Frames {
    start: Edge,
    end: Edge,
    exclusion: Exclusion,
}

/// Some consecutive frames, as plain lists for an aggregate to read. Neither list ever falls.
pub(crate) struct Bounds {
    pub starts: Vec<u32>,
    pub ends: Vec<u32>,
    /// Under EXCLUDE these lists have the first part of each frame, and here are its later parts.
    pub later: Vec<Bounds>,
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
    pub(crate) fn new(frame: &Frame, keys: &Keys, layout: &Layout) -> Result<Self> {
        let edge = |bound: &Bound, end: End| -> Result<Edge> {
            Ok(match (frame.unit, bound) {
                (_, Bound::UnboundedPreceding | Bound::UnboundedFollowing) => Edge::Partition,
                (FrameUnit::Rows, _) => Edge::Rows(bound.rows().unwrap_or_default() + i64::from(end == End::Past)),
                (FrameUnit::Range | FrameUnit::Groups, Bound::CurrentRow) => Edge::Peers,
                (FrameUnit::Groups, _) => {
                    let groups = bound.rows().unwrap_or_default() + i64::from(end == End::Past);
                    Edge::Listed(parallel::fill(layout.rows().len(), |block, edges: &mut [u32]| {
                        edges
                            .iter_mut()
                            .zip(layout.places_in(block))
                            .for_each(|(edge, place)| *edge = layout.groups_on(&place, groups) as u32);
                    }))
                }
                (FrameUnit::Range, _) => Edge::Listed(range_edges(bound, end, keys, layout)?),
            })
        };
        Ok(Self {
            start: edge(&frame.start, End::First)?,
            end: edge(&frame.end, End::Past)?,
            exclusion: frame.exclusion,
        })
    }

    /// What EXCLUDE leaves of the frame: the rows before those that it takes out, the current row if it stays, the rest.
    pub(crate) fn parts(&self, place: &Place) -> [Range<usize>; 3] {
        let (frame, own) = (self.at(place), place.position..place.position + 1);
        let within =
            |range: Range<usize>| range.start.clamp(frame.start, frame.end)..range.end.clamp(frame.start, frame.end);
        let hole = match self.exclusion {
            Exclusion::NoOthers => frame.end..frame.end,
            Exclusion::CurrentRow => within(own.clone()),
            Exclusion::Group | Exclusion::Ties => within(place.peers.clone()),
        };
        let kept = if self.exclusion == Exclusion::Ties { within(own) } else { hole.start..hole.start };
        [frame.start..hole.start, kept, hole.end..frame.end]
    }

    /// The frame between its bounds, whatever EXCLUDE takes out of it.
    pub(crate) fn at(&self, place: &Place) -> Range<usize> {
        let start = self.start.at(place, End::First);
        start..self.end.at(place, End::Past).max(start)
    }

    /// The frames of these positions.
    pub(crate) fn bounds(&self, layout: &Layout, positions: Range<usize>) -> Bounds {
        if self.exclusion != Exclusion::NoOthers {
            let part =
                |at: usize| Bounds::of(layout.places_in(positions.clone()).map(|place| self.parts(&place)[at].clone()));
            return Bounds { later: vec![part(1), part(2)], ..part(0) };
        }
        let starts = self.start.list(layout, positions.clone(), End::First);
        let mut ends = self.end.list(layout, positions, End::Past);
        ends.iter_mut().zip(&starts).for_each(|(end, start)| *end = (*end).max(*start));
        Bounds { starts, ends, later: Vec::new() }
    }
}

impl Bounds {
    pub(crate) fn of(frames: impl Iterator<Item = Range<usize>>) -> Self {
        let (starts, ends) = frames.map(|frame| (frame.start as u32, frame.end as u32)).unzip();
        Self { starts, ends, later: Vec::new() }
    }

    /// The positions in each frame.
    pub(crate) fn positions(&self) -> impl Iterator<Item = impl DoubleEndedIterator<Item = usize>> {
        let part =
            |part: Option<&Self>, at: usize| part.map_or(0..0, |part| part.starts[at] as usize..part.ends[at] as usize);
        self.iter()
            .enumerate()
            .map(move |(at, first)| first.chain(part(self.later.first(), at)).chain(part(self.later.get(1), at)))
    }

    /// The positions from the start of the first frame to the end of the last.
    pub(crate) fn reach(&self) -> Range<usize> {
        self.starts
            .first()
            .zip(self.later.last().unwrap_or(self).ends.last())
            .map_or(0..0, |(start, end)| *start as usize..*end as usize)
    }

    pub(crate) fn renumber(&mut self, number: impl Fn(u32) -> u32) {
        let later = self.later.iter_mut().flat_map(|part| [&mut part.starts, &mut part.ends]);
        for edges in [&mut self.starts, &mut self.ends].into_iter().chain(later) {
            edges.iter_mut().for_each(|edge| *edge = number(*edge));
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.iter().zip(&self.ends).map(|(start, end)| *start as usize..*end as usize)
    }
}

impl Edge {
    fn list(&self, layout: &Layout, positions: Range<usize>, end: End) -> Vec<u32> {
        parallel::fill(positions.len(), |block, edges: &mut [u32]| {
            let block = positions.start + block.start..positions.start + block.end;
            let cells = edges.iter_mut().zip(layout.places_in(block.clone()));
            // Each kind of edge gets a loop of its own.
            match self {
                Self::Partition => cells.for_each(|(edge, place)| *edge = end.of(&place.partition) as u32),
                Self::Peers => cells.for_each(|(edge, place)| *edge = end.of(&place.peers) as u32),
                Self::Rows(rows) => cells.for_each(|(edge, place)| *edge = rows_on(&place, *rows) as u32),
                Self::Listed(listed) => edges.copy_from_slice(&listed[block]),
            }
        })
    }

    fn at(&self, place: &Place, end: End) -> usize {
        let Place { position, partition, peers, .. } = place;
        match self {
            Self::Partition => end.of(partition),
            Self::Peers => end.of(peers),
            Self::Rows(rows) => rows_on(place, *rows),
            Self::Listed(edges) => edges[*position] as usize,
        }
    }
}

fn rows_on(place: &Place, rows: i64) -> usize {
    place.position.saturating_add_signed(rows as isize).max(place.partition.start).min(place.partition.end)
}

impl End {
    fn of(self, range: &Range<usize>) -> usize {
        if self == Self::First { range.start } else { range.end }
    }
}

/// The key at which `bound` lies for a row whose key is `key`. In a descending order, PRECEDING means larger.
pub(crate) fn range_limit(key: &Value, ty: &Type, bound: &Bound, descending: bool) -> Result<Value, Fault> {
    let Some(offset) = bound.offset() else { return Ok(key.clone()) };
    let sign = if matches!(bound, Bound::Following(_)) == descending { -1 } else { 1 };
    let amount = || i128::from(sign) * offset.value.exact_digits();
    if offset.ty == Type::Period {
        let period = Period::of(&offset.value);
        let period = if sign < 0 { period.negated() } else { period };
        return match ty {
            _ if key.is_null() => Ok(Value::Null),
            Type::Period => Period::of(key).plus(period).value(),
            Type::Time => Ok((key.int() + period.micros).into()),
            Type::Date => Ok(period.after(datetime::midnight(key.int())?)?.div_euclid(DAY).into()),
            _ => period.after(key.int()).map(Value::Int),
        };
    }
    match key {
        Value::Text(_) => {
            numeric::fit(&numeric::add(&numeric::of(key, ty), &(numeric::of(&offset.value, &offset.ty) * sign)), ty)
        }
        Value::Int(key) if offset.open_ended => Ok(key.saturating_add(amount() as i64).into()),
        Value::Double(key) => Ok(ty.narrow(key + f64::from(sign) * offset.value.double()).into()),
        Value::Decimal(key) => Ok(Value::Decimal(key.saturating_add(amount()))),
        Value::Int(key) => match (ty, offset.ty.is_year_month()) {
            (Type::Date, true) => datetime::add_months(*key, amount() as i64).map(Value::Int),
            (Type::Timestamp | Type::TimestampNtz, true) => {
                datetime::add_months_to_timestamp(*key, amount() as i64).map(Value::Int)
            }
            (Type::Date, false) if offset.ty.is_interval() => {
                Ok((key + (amount() / i128::from(datetime::DAY)) as i64).into())
            }
            _ => Value::checked_int(i128::from(*key) + amount(), ty),
        },
        _ => Ok(Value::Null),
    }
}

/// Sweeps a pointer through each partition, keeping it at the edge for the current row.
fn range_edges(bound: &Bound, end: End, keys: &Keys, layout: &Layout) -> Result<Vec<u32>> {
    let ((key, direction), pieces) = (&keys.order[0], layout.pieces(|_| false));
    let mut edges = vec![0; layout.rows().len()];
    let sweep = |(piece, edges): (&Range<usize>, &mut [u32])| {
        let key = key.take(&layout.rows()[piece.clone()]);
        Sweep { layout, positions: piece.clone(), key: &key, direction: *direction, bound, end }.edges(edges)
    };
    let swept = parallel::map(pieces.iter().zip(parallel::split(&mut edges, pieces.iter().map(Range::len))), sweep);
    swept.into_iter().collect::<Result<()>>().map(|()| edges)
}

/// One end of the frames in some whole partitions.
struct Sweep<'a> {
    layout: &'a Layout,
    positions: Range<usize>,
    /// The order key at those positions.
    key: &'a Column,
    direction: Direction,
    bound: &'a Bound,
    end: End,
}

impl Sweep<'_> {
    fn edges(&self, edges: &mut [u32]) -> Result<()> {
        let ty = &self.key.ty;
        let offset = self.bound.offset();
        match ty.storage() {
            _ if !ty.sorts_as_stored() => {
                let key = |value: Value| order::key(&value, ty);
                self.run(edges, |at| key(self.key.get(at)), |at| self.limit(at, self.key.get(at)).map(key))
            }
            Storage::Int if ty.is_integer() && offset.is_some_and(|offset| offset.open_ended) => {
                let (numbers, distance) = (self.key.ints(), i128::from(self.limit(0, Value::Int(0))?.int()));
                self.run(edges, |at| i128::from(numbers[at]), |at| Ok(i128::from(numbers[at]) + distance))
            }
            Storage::Double => {
                let numbers = self.key.doubles();
                let limit = |at: usize| Ok(double_order(self.limit(at, numbers[at].into())?.double()));
                self.run(edges, |at| double_order(numbers[at]), limit)
            }
            Storage::Decimal => {
                let digits = self.key.digits();
                self.run(edges, |at| digits[at], |at| Ok(self.limit(at, Value::Decimal(digits[at]))?.digits()))
            }
            _ => {
                // But for months, an offset is the same distance from every key.
                let has_months = |offset: &Offset| {
                    offset.ty.is_year_month() || (offset.ty == Type::Period && Period::of(&offset.value).months != 0)
                };
                let even = offset.is_some_and(|offset| !has_months(offset));
                let signed = if ty.is_unsigned() { &Type::BigInt } else { ty };
                let distance = range_limit(&Value::Int(0), signed, self.bound, self.direction.descending).ok();
                let distance = distance.filter(|_| even).map(|distance| distance.int());
                let (numbers, range) = (self.key.ints(), ty.int_range());
                let limit = |at: usize| match distance.and_then(|distance| numbers[at].checked_add(distance)) {
                    Some(limit) if range.contains(&limit) => Ok(limit),
                    _ => Ok(self.limit(at, numbers[at].into())?.int()),
                };
                self.run(edges, |at| numbers[at], limit)
            }
        }
    }

    fn limit(&self, at: usize, key: Value) -> Result<Value> {
        let ty = &self.key.ty;
        range_limit(&key, ty, self.bound, self.direction.descending).map_err(|fault| {
            let beyond = format!("beyond what {} can hold", ty.sql());
            let lenient = self.bound.offset().is_some_and(|offset| offset.on_fault == OnFault::Lenient);
            // There Spark's sum wraps around, and its frames mean nothing.
            let error = match ty {
                _ if fault.error.unsupported => fault.error,
                _ if *ty == Type::Date || lenient => Diagnostic::unsupported(format!("a frame's bound {beyond}")),
                Type::Unsigned(_) => {
                    let error =
                        Diagnostic::new("the frame's bound lies below 0, and its key is unsigned, as a rank is")
                            .kind(ErrorKind::IntegerOverflow);
                    return error.help("order by CAST(... AS SIGNED)");
                }
                Type::Int | Type::BigInt => {
                    Diagnostic::new(format!("the frame's bound lies {beyond}")).kind(ErrorKind::IntegerOverflow)
                }
                _ => Diagnostic::new(format!("the frame's bound lies {beyond}")),
            };
            error
                .help("use a smaller offset, make the bound unbounded, or cast the order key to a wider type")
                .in_row(Some(self.layout.row(self.positions.start + at)))
        })
    }

    /// `key` and `limit` count from the first of the positions.
    fn run<T: Ord>(
        &self,
        edges: &mut [u32],
        key: impl Fn(usize) -> T,
        limit: impl Fn(usize) -> Result<T>,
    ) -> Result<()> {
        let (valid, first, direction) = (self.key.validity(), self.positions.start, self.direction);
        let is_null = |position: usize| valid.is_some_and(|valid| !valid.get_bit(position - first));
        let null_side = if direction.nulls_first { Ordering::Less } else { Ordering::Greater };
        let last_passed = if self.end == End::Past { Ordering::Equal } else { Ordering::Less };
        let mut pointer = 0;
        for (edge, place) in edges.iter_mut().zip(self.layout.places_in(self.positions.clone())) {
            pointer = pointer.max(place.partition.start);
            if is_null(place.position) {
                // NULL is no distance from NULL, and every distance from anything else.
                pointer = self.end.of(&place.peers);
            } else if place.position == place.peers.start {
                let limit = limit(place.position - first)?;
                let side = |position: usize| match (is_null(position), direction.descending) {
                    (true, _) => null_side,
                    (false, false) => key(position - first).cmp(&limit),
                    (false, true) => limit.cmp(&key(position - first)),
                };
                while pointer < place.partition.end && side(pointer) <= last_passed {
                    pointer += 1;
                }
            }
            *edge = pointer as u32;
        }
        Ok(())
    }
}
