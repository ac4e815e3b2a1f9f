//! The equalities of a join as one code for each row of either side.

use itertools::Itertools;

use crate::engine::window::{Codes, PackedKey};
use crate::parallel::{self, BLOCK};
use crate::plan::Direction;
use crate::value::{Column, Type};

pub(super) struct JoinKey {
    /// Its values in the left rows and in the right ones.
    pub halves: [Column; 2],
    pub nulls_are_equal: bool,
}

/// For the left rows and then the right ones, which are `rows` together. Some codes may be in no row.
pub(super) fn codes(keys: &[JoinKey], rows: usize) -> Codes<u32> {
    let joint = |key: &JoinKey| key.ranks().ok_or_else(|| Column::concat(&key.halves[0].ty, &key.halves));
    let (mut ranks, others): (Vec<Vec<u32>>, Vec<Column>) = keys.iter().map(joint).partition_result();
    if ranks.len() == 1 && others.is_empty() {
        return Codes { values: ranks.remove(0) };
    }
    Codes::ranked(&ranks.into_iter().fold(PackedKey::ascending(&others), PackedKey::then_ranks), rows)
}

impl JoinKey {
    /// Whether this row of a side can equal any other.
    pub(super) fn can_match(&self, side: usize, row: usize) -> bool {
        self.nulls_are_equal || !self.halves[side].is_null(row)
    }

    /// Texts with dictionaries become numbers by a look at those alone. NULL is 0.
    fn ranks(&self) -> Option<Vec<u32>> {
        let ty = &self.halves[0].ty;
        // The text of a NULL is among the values, and a type such as NUMERIC could not read it.
        (matches!(ty, Type::String | Type::Text(_)) && self.halves.iter().any(|half| half.len() > BLOCK))
            .then_some(())?;
        let [left, right] = [self.halves[0].dictionary()?, self.halves[1].dictionary()?];
        let of_values = match ty.equals_as_stored() {
            true => merged_ranks(&left.values, &right.values),
            false => Codes::dense(&Column::concat(ty, [&left.values, &right.values]), Direction::ASCENDING).values,
        };
        let mut ranks = vec![0; left.codes.len() + right.codes.len()];
        let sides = itertools::izip!(
            <[_; 2]>::from(ranks.split_at_mut(left.codes.len())),
            <[_; 2]>::from(of_values.split_at(left.values.len())),
            [&left.codes, &right.codes],
            self.halves.each_ref().map(Column::validity)
        );
        for (ranks, of_values, codes, valid) in sides {
            parallel::map(parallel::blocks(ranks.len()).into_iter().zip(ranks.chunks_mut(BLOCK)), |(block, ranks)| {
                for ((row, code), rank) in block.clone().zip(&codes[block]).zip(ranks) {
                    if valid.is_none_or(|valid| valid.get_bit(row)) {
                        *rank = 1 + of_values[*code as usize];
                    }
                }
            });
        }
        Some(ranks)
    }
}

/// The rank of each left text and then of each right one, among those of both. Each side is in order, without repeats.
fn merged_ranks(left: &Column, right: &Column) -> Vec<u32> {
    let (mut own, mut others) = (Vec::new(), Vec::new());
    for (rank, sides) in (0..).zip(left.texts().values_iter().merge_join_by(right.texts().values_iter(), Ord::cmp)) {
        own.extend(sides.has_left().then_some(rank));
        others.extend(sides.has_right().then_some(rank));
    }
    [own, others].concat()
}
