//! Rankings: arithmetic on the bounds of a row's partition and peers.

use super::Place;
use crate::plan::Call;
use crate::plan::catalog::Ranking;
use crate::value::{Column, Type};

pub(super) fn evaluate(function: Ranking, call: &Call, ty: &Type, places: impl Iterator<Item = Place>) -> Column {
    match function {
        Ranking::Rank => whole(ty, places, rank),
        Ranking::DenseRank => whole(ty, places, dense_rank),
        Ranking::PercentRank => share(places, percent_rank),
        Ranking::CumeDist => share(places, cume_dist),
        Ranking::Ntile => {
            let buckets = call.constant(0).int() as usize;
            whole(ty, places, |place| ntile(place, buckets))
        }
        Ranking::RowNumber => whole(ty, places, row_number),
    }
}

fn whole(ty: &Type, places: impl Iterator<Item = Place>, rank: impl Fn(&Place) -> usize) -> Column {
    Column::from_ints(ty, places.map(|place| rank(&place) as i64).collect(), None)
}

fn share(places: impl Iterator<Item = Place>, fraction: impl Fn(&Place) -> (usize, usize)) -> Column {
    let shares = places.map(|place| fraction(&place)).map(|(part, all)| part as f64 / all.max(1) as f64);
    Column::from_doubles(&Type::Double, shares.collect(), None)
}

pub(crate) fn row_number(place: &Place) -> usize {
    place.position - place.partition.start + 1
}

pub(crate) fn rank(place: &Place) -> usize {
    place.peers.start - place.partition.start + 1
}

pub(crate) fn dense_rank(place: &Place) -> usize {
    place.groups_before + 1
}

/// The rows before this row's peers, out of all other rows.
pub(crate) fn percent_rank(place: &Place) -> (usize, usize) {
    (rank(place) - 1, place.partition.len() - 1)
}

/// The rows up to this row's last peer, out of all rows.
pub(crate) fn cume_dist(place: &Place) -> (usize, usize) {
    (place.peers.end - place.partition.start, place.partition.len())
}

/// The rows that do not divide evenly go one each to the first buckets.
pub(crate) fn ntile(place: &Place, buckets: usize) -> usize {
    let (size, larger) = (place.partition.len() / buckets, place.partition.len() % buckets);
    let (before, in_larger) = (row_number(place) - 1, larger * (size + 1));
    1 + if before < in_larger { before / (size + 1) } else { larger + (before - in_larger) / size }
}
