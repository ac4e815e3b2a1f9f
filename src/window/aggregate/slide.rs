//! Moves an aggregate from one frame to the next in constant time, however wide the frames are.

use std::ops::Range;

/// A frame of at most this many rows is added from left to right, as Spark adds every frame.
const SHORT_FRAME: usize = 32;
/// So is each frame of a table of at most this many rows.
const SMALL_TABLE: usize = 2_000;

/// An aggregate whose states can be merged. Nothing is ever subtracted: one NaN would spoil every later frame.
pub trait Fold {
    type State: Copy + Default;
    /// Whether the order of the additions can change the last digits.
    const ROUNDS: bool;

    fn rows(&self) -> usize;
    fn add(&self, state: Self::State, position: usize) -> Self::State;
    fn merge(&self, left: Self::State, right: Self::State) -> Self::State;
}

/// The state of each frame, or None for an empty one, with the frame's length.
///
/// The frame is held in two parts. `suffixes` has the state of each suffix of the positions before `middle`, longest
/// last, and `tail` that of the rest. A new row joins the tail, and a row that leaves pops a suffix.
pub fn slide<F: Fold>(
    fold: F,
    frames: impl Iterator<Item = Range<usize>>,
) -> impl Iterator<Item = Option<(F::State, usize)>> {
    let (mut suffixes, mut tail) = (Vec::<F::State>::new(), F::State::default());
    let (mut held, mut middle) = (0..0, 0);
    frames.map(move |frame| {
        if frame.is_empty() {
            return None;
        }
        debug_assert!(held.start <= frame.start && held.end <= frame.end, "frames only move forwards");
        let in_order = F::ROUNDS && (frame.len() <= SHORT_FRAME || fold.rows() <= SMALL_TABLE);
        if frame.start >= held.end || (in_order && (frame.start != held.start || !suffixes.is_empty())) {
            suffixes.clear();
            (tail, middle, held.end) = (F::State::default(), frame.start, frame.start);
        } else if frame.start > middle {
            suffixes.clear();
            for position in frame.clone().rev() {
                let own = fold.add(F::State::default(), position);
                suffixes.push(suffixes.last().map_or(own, |rest| fold.merge(own, *rest)));
            }
            (tail, middle, held.end) = (F::State::default(), frame.end, frame.end);
        }
        suffixes.truncate(middle - frame.start);
        tail = (held.end..frame.end).fold(tail, |state, position| fold.add(state, position));
        held = frame;
        let state = match suffixes.last() {
            Some(head) if middle == held.end => *head,
            Some(head) => fold.merge(*head, tail),
            None => tail,
        };
        Some((state, held.len()))
    })
}

/// For aggregates that can take a row out again: the positions that leave, and those that enter.
pub fn step(held: &mut Range<usize>, frame: Range<usize>) -> (Range<usize>, Range<usize>) {
    let changes = (held.start..frame.start.min(held.end), frame.start.max(held.end)..frame.end);
    *held = frame;
    changes
}
