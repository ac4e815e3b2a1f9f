//! Aggregates that add rows to a state. They slide from one frame to the next in constant time, however wide it is.

use std::ops::Range;

use polars_arrow::bitmap::Bitmap;

use crate::engine::window::{Bounds, Slots};

/// A frame of at most this many rows is added from left to right, as Spark adds every frame.
const SHORT_FRAME: usize = 32;
/// So is each frame of a table of at most this many rows.
const SMALL_TABLE: usize = 2_000;

/// An aggregate whose states can be merged. Nothing is ever subtracted: one NaN would spoil every later frame.
pub(crate) trait Fold {
    type State: Clone + Default;
    /// Whether the order of the additions can change the last digits.
    const ROUNDS: bool;

    fn add(&self, state: Self::State, position: usize) -> Self::State;
    fn merge(&self, left: Self::State, right: Self::State) -> Self::State;
}

/// A fold that only has its rows counted.
pub(crate) struct Counting;

impl Fold for Counting {
    type State = ();
    const ROUNDS: bool = false;

    fn add(&self, (): (), _: usize) {}

    fn merge(&self, (): (), (): ()) {}
}

/// Sets of positions, each of which gives one result.
pub(crate) trait Sets {
    /// The state and the size of each set, or None for an empty one.
    fn states<F: Fold>(self, fold: F) -> impl Iterator<Item = Option<(F::State, usize)>>;
}

/// Frames that move forwards, in a table of `height` rows.
pub(crate) struct InFrames<'a> {
    pub frames: &'a Bounds,
    pub height: usize,
}

impl Sets for InFrames<'_> {
    fn states<F: Fold>(self, fold: F) -> impl Iterator<Item = Option<(F::State, usize)>> {
        slide(fold, self.frames, self.height <= SMALL_TABLE)
    }
}

/// Frames that EXCLUDE has cut. Each part slides by itself, and their states are merged.
pub(crate) struct InParts<'a>(pub InFrames<'a>);

impl Sets for InParts<'_> {
    fn states<F: Fold>(self, fold: F) -> impl Iterator<Item = Option<(F::State, usize)>> {
        let InFrames { frames, height } = self.0;
        let part = |part: &Bounds| slide(&fold, part, height <= SMALL_TABLE).collect::<Vec<_>>();
        let merge = |(left, right): (Option<(F::State, usize)>, Option<_>)| {
            left.into_iter()
                .chain(right)
                .reduce(|(left, before), (right, more)| (fold.merge(left, right), before + more))
        };
        frames
            .later
            .iter()
            .fold(part(frames), |states, later| states.into_iter().zip(part(later)).map(merge).collect())
            .into_iter()
    }
}

impl<F: Fold> Fold for &F {
    type State = F::State;
    const ROUNDS: bool = F::ROUNDS;

    fn add(&self, state: F::State, position: usize) -> F::State {
        F::add(self, state, position)
    }

    fn merge(&self, left: F::State, right: F::State) -> F::State {
        F::merge(self, left, right)
    }
}

/// The counted rows of each slot. They are added in the order of the rows, which a stable sort would keep too.
pub(crate) struct InSlots<'a> {
    pub slots: &'a Slots,
    pub counted: Option<&'a Bitmap>,
}

impl Sets for InSlots<'_> {
    fn states<F: Fold>(self, fold: F) -> impl Iterator<Item = Option<(F::State, usize)>> {
        let mut states = vec![(F::State::default(), 0); self.slots.count];
        let add = |(state, size): (F::State, usize), row: usize| (fold.add(state, row), size + 1);
        match (self.slots.of_rows(), self.counted) {
            (None, None) => states[0] = (0..self.slots.rows).fold(Default::default(), add),
            (None, Some(counted)) => states[0] = counted.true_idx_iter().fold(Default::default(), add),
            (Some(slots), counted) => {
                for (row, slot) in slots.iter().enumerate() {
                    if counted.is_none_or(|counted| counted.get_bit(row)) {
                        states[*slot as usize] = add(std::mem::take(&mut states[*slot as usize]), row);
                    }
                }
            }
        }
        states.into_iter().map(|(state, size)| (size > 0).then_some((state, size)))
    }
}

/// The frame is held in two parts. `suffixes` has the state of each suffix of the positions before `middle`, longest
/// last, and `tail` that of the rest. A new row joins the tail, and a row that leaves pops a suffix.
fn slide<F: Fold>(fold: F, frames: &Bounds, small: bool) -> impl Iterator<Item = Option<(F::State, usize)>> {
    let (mut suffixes, mut tail) = (Vec::<F::State>::new(), F::State::default());
    let (mut held, mut middle) = (0..0, 0);
    frames.iter().map(move |frame| {
        if frame.is_empty() {
            return None;
        }
        debug_assert!(held.start <= frame.start && held.end <= frame.end, "frames only move forwards");
        let in_order = F::ROUNDS && (frame.len() <= SHORT_FRAME || small);
        if frame.start >= held.end || (in_order && (frame.start != held.start || !suffixes.is_empty())) {
            suffixes.clear();
            (tail, middle, held.end) = (F::State::default(), frame.start, frame.start);
        } else if frame.start > middle {
            suffixes.clear();
            let mut rest: Option<F::State> = None;
            suffixes.extend(frame.clone().rev().map(|position| {
                let own = fold.add(F::State::default(), position);
                let state = match rest.take() {
                    Some(rest) => fold.merge(own, rest),
                    None => own,
                };
                rest.insert(state).clone()
            }));
            (tail, middle, held.end) = (F::State::default(), frame.end, frame.end);
        }
        suffixes.truncate(middle - frame.start);
        tail = (held.end..frame.end).fold(std::mem::take(&mut tail), |state, position| fold.add(state, position));
        held = frame;
        let state = match suffixes.last() {
            Some(head) if middle == held.end => head.clone(),
            Some(head) => fold.merge(head.clone(), tail.clone()),
            None => tail.clone(),
        };
        Some((state, held.len()))
    })
}

/// For aggregates that can take a row out again: the positions that leave, and those that enter.
pub(crate) fn step(held: &mut Range<usize>, frame: Range<usize>) -> (Range<usize>, Range<usize>) {
    let changes = (held.start..frame.start.min(held.end), frame.start.max(held.end)..frame.end);
    *held = frame;
    changes
}
