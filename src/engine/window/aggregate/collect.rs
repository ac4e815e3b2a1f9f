//! Aggregates that keep a frame's values, or a tally of them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::FrameIter;
use super::fold::step;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::window::{Bounds, Codes, Context};
use crate::plan::{Call, Direction};
use crate::value::{Column, Type, Value, hash};

/// The distinct codes in a frame, each with how often it occurs and one position at which it does.
struct Tally<'a> {
    context: Context<'a>,
    held: std::ops::Range<usize>,
    codes: BTreeMap<u64, (usize, usize)>,
}

impl<'a> Tally<'a> {
    fn new(context: Context<'a>) -> Self {
        Self { context, held: 0..0, codes: BTreeMap::new() }
    }

    /// Moves to `frame`, and reports each code's old and new count on the way.
    fn advance(&mut self, frame: std::ops::Range<usize>, codes: &[u64], mut changed: impl FnMut(u64, usize, usize)) {
        let (leaving, entering) = step(&mut self.held, frame);
        let changes = leaving.map(|position| (position, -1)).chain(entering.map(|position| (position, 1)));
        for (position, by) in self.context.until_cancelled(changes) {
            let code = codes[position];
            let (old, example) = self.codes.remove(&code).unwrap_or((0, position));
            let new = old.saturating_add_signed(by);
            self.codes.extend((new > 0).then_some((code, (new, example))));
            changed(code, old, new);
        }
    }
}

/// One value for each list of positions, within the limit on how much is collected.
fn gather(
    ty: &Type,
    lists: impl Iterator<Item = Vec<usize>>,
    context: Context,
    make: impl Fn(Vec<usize>) -> Value,
) -> Result<Column> {
    let (mut total, most) = (0, context.limits.collected);
    let value = |positions: Vec<usize>| {
        let (count, made) = (positions.len(), make(positions));
        // A long text or an array counts as several values.
        total += count.max(made.bytes() / 32);
        if total > most {
            let error = Diagnostic::unsupported(format!("collecting more than {most} values in one column"));
            return Err(error.help("use a narrower frame, or GROUP BY to get one row for each partition"));
        }
        // They are all copied once more, on their way into the column.
        context.limits.check_memory(2 * total * size_of::<Value>()).map(|()| made)
    };
    Ok(Column::from_values(ty, &lists.map(value).collect::<Result<Vec<_>>>()?))
}

/// The positions in each frame, in the order that the call asks for.
fn ordered(
    order: &[(Column, Direction)],
    rows: usize,
    frames: &Bounds,
    context: Context,
) -> impl Iterator<Item = Vec<usize>> {
    let codes = Codes::of_keys(order.iter().map(|(key, direction)| (key, *direction)), rows);
    context
        .until_cancelled(frames.positions())
        .map(move |frame| frame.sorted_by_key(|position| codes.values[*position]).collect())
}

pub(crate) fn list(
    values: &Column,
    ty: &Type,
    order: &[(Column, Direction)],
    frames: &Bounds,
    is_null_if_empty: bool,
    context: Context,
) -> Result<Column> {
    gather(ty, ordered(order, values.len(), frames, context), context, |positions| match positions[..] {
        [] if is_null_if_empty => Value::Null,
        _ => Value::List(positions.into_iter().map(|position| values.get(position)).collect()),
    })
}

pub(crate) fn set(values: &Column, ty: &Type, frames: FrameIter, context: Context) -> Result<Column> {
    let (codes, mut tally) = (Codes::of(values, Direction::ASCENDING), Tally::new(context));
    let distinct = frames.map(|frame| {
        tally.advance(frame, &codes.values, |_, _, _| {});
        tally.codes.values().map(|(_, example)| *example).collect()
    });
    gather(ty, distinct, context, |positions| {
        Value::List(positions.into_iter().map(|position| values.get(position)).collect())
    })
}

/// The call's constants are the delimiter and, if it has one, the most bytes.
pub(crate) fn joined(
    values: &Column,
    call: &Call,
    ty: &Type,
    order: &[(Column, Direction)],
    frames: &Bounds,
    context: Context,
) -> Result<Column> {
    let most = if call.args.len() > 2 { call.constant(2).int() as usize } else { usize::MAX };
    gather(ty, ordered(order, values.len(), frames, context), context, |positions| {
        let mut text = positions.iter().map(|position| values.texts().value(*position)).join(call.constant(1).text());
        text.truncate(text.floor_char_boundary(most));
        (!positions.is_empty()).then_some(text).into()
    })
}

/// A position of the most frequent value. Of a tie, that of the value that sorts first.
pub(crate) fn mode(
    values: &Column,
    descending: bool,
    frames: FrameIter,
    context: Context,
) -> impl Iterator<Item = Option<usize>> {
    let codes = Codes::of(values, Direction { descending, nulls_first: true });
    let (mut tally, mut ranking) = (Tally::new(context), BTreeSet::new());
    frames.map(move |frame| {
        tally.advance(frame, &codes.values, |code, old, new| {
            ranking.remove(&(Reverse(old), code));
            ranking.extend((new > 0).then_some((Reverse(new), code)));
        });
        ranking.first().map(|(_, code)| tally.codes[code].1)
    })
}

/// HyperLogLog++ as far as it counts linearly: from how many of its registers the values' hashes fall into.
pub(crate) fn approximate_count(
    values: &Column,
    deviation: &Value,
    frames: FrameIter,
    context: Context,
) -> Result<Column> {
    /// The estimates up to which it does so, for 4 to 18 bits of register.
    const LINEAR_UP_TO: [u32; 15] =
        [10, 20, 40, 80, 220, 400, 900, 1800, 3100, 6500, 11500, 20000, 50000, 120000, 350000];
    let deviation = if deviation.is_null() { 0.05 } else { deviation.double() };
    let bits = (2.0 * (1.106 / deviation).log2()).ceil() as usize;
    let limit = LINEAR_UP_TO
        .get(bits.wrapping_sub(4))
        .ok_or_else(|| Diagnostic::unsupported("an rsd outside 0.003 to 0.39"))?;
    let registers: Vec<u64> = context
        .until_cancelled(values.values())
        .map(|value| hash::xxhash64(&value, &values.ty, hash::SEED) >> (64 - bits))
        .collect();
    context.check_cancelled()?;
    let (mut tally, size) = (Tally::new(context), f64::from(1 << bits));
    let estimate = |frame| {
        tally.advance(frame, &registers, |_, _, _| {});
        let estimate = size * (size / (size - tally.codes.len() as f64)).ln();
        if estimate > f64::from(*limit) {
            let error =
                Diagnostic::unsupported(format!("approx_count_distinct of more than about {limit} distinct values"));
            return Err(error.help("count exactly, with count(DISTINCT x) or size(collect_set(x))"));
        }
        Ok(estimate.round() as i64)
    };
    Ok(Column::from_ints(&Type::BigInt, frames.map(estimate).collect::<Result<_>>()?, None))
}
