//! Why a row got its rank, its share or its bucket.

use super::{Explanation, ordinal};
use crate::diagnostic::plural;
use crate::engine::window::{Place, ranking};
use crate::explain::walk::Walk;
use crate::plan::catalog::Ranking;

impl Walk {
    /// Without a tie the three rankings agree. Inside an expression, the subject is what that makes of one.
    pub(crate) fn compares_rankings(&self) -> bool {
        self.layout.has_ties() && self.carried.is_none()
    }
    pub(super) fn explain_ranking(&self, function: Ranking, place: &Place) -> Explanation {
        let (whereabouts, value, size) = (self.whereabouts(place), self.value(place.position), place.partition.len());
        let (rank, dense_rank, keys) = (ranking::rank(place), ranking::dense_rank(place), self.order_names());
        let it = if place.peers.len() > 1 { "this row's tie" } else { "this row" };
        let before = match rank - 1 {
            0 => format!("No row of {whereabouts} comes before {it}"),
            1 => format!("1 row of {whereabouts} comes before {it}"),
            rows => format!("{rows} rows of {whereabouts} come before {it}"),
        };
        let (words, arithmetic) = match function {
            Ranking::RowNumber => {
                let ties = if place.peers.len() > 1 {
                    format!(" {} tie, yet get different numbers.", self.name_rows(place.peers.clone()))
                } else {
                    String::new()
                };
                (
                    format!(
                        "This row comes {} in {whereabouts}, so row_number is {value}.{ties}",
                        ordinal(ranking::row_number(place))
                    ),
                    String::new(),
                )
            }
            Ranking::PercentRank if size == 1 => {
                (format!("This is the only row of {whereabouts}, so percent_rank is 0."), String::new())
            }
            Ranking::PercentRank => (
                format!("{before}, out of {}.", plural(size - 1, "other row")),
                format!("(rank - 1) / (rows - 1) = {} / {} = {value}", rank - 1, size - 1),
            ),
            Ranking::CumeDist => {
                let upto = ranking::cume_dist(place).0;
                let last = if place.peers.len() > 1 { "the last row that ties with this one" } else { "this one" };
                (
                    format!(
                        "Counting from the start of {whereabouts} to {last} gives {}, out of {size}.",
                        plural(upto, "row")
                    ),
                    format!("{upto} / {size} = {value}"),
                )
            }
            Ranking::Ntile => (self.ntile_words(place), String::new()),
            Ranking::Rank | Ranking::DenseRank => {
                let distinct = match dense_rank - 1 {
                    0 => "Both rankings start there, so dense_rank is 1 too".to_owned(),
                    1 => format!("1 distinct {keys} does, so dense_rank is 2"),
                    values => format!("{values} distinct values of {keys} do, so dense_rank is {dense_rank}"),
                };
                let ties = if place.peers.len() > 1 {
                    format!(" {} tie, and share their rank.", self.name_rows(place.peers.clone()))
                } else {
                    String::new()
                };
                let words = match function {
                    _ if self.compares_rankings() => format!("{before}, so rank is {rank}. {distinct}.{ties}"),
                    Ranking::DenseRank if rank != dense_rank => {
                        format!(
                            "{before}, with {}, so dense_rank is {value}.{ties}",
                            match dense_rank - 1 {
                                1 => format!("1 distinct {keys}"),
                                values => format!("{values} distinct values of {keys}"),
                            }
                        )
                    }
                    _ => format!("{before}, so {} is {value}.{ties}", self.call.call.name),
                };
                (words, String::new())
            }
        };
        Explanation { words, arithmetic, caution: String::new() }
    }

    fn ntile_words(&self, place: &Place) -> String {
        let (rows, buckets) = (place.partition.len(), self.call.call.constant(0).int() as usize);
        let (size, spare) = (rows / buckets, rows % buckets);
        let sizes = match (size, spare) {
            (0, _) => "with fewer rows than buckets, each row gets its own".to_owned(),
            (_, 0) => format!("{size} in each"),
            (_, 1) => format!("{size} in each, and the 1 left over goes to the first, which holds {}", size + 1),
            _ => format!("{size} in each, and the {spare} left over go to the first {spare}, which hold {}", size + 1),
        };
        let (number, whereabouts) = (ranking::row_number(place), self.whereabouts(place));
        format!(
            "ntile splits the {} of {whereabouts} into {}: {sizes}. This row comes {}, so it is in bucket {}.",
            plural(rows, "row"),
            plural(buckets, "bucket"),
            ordinal(number),
            self.value(place.position)
        )
    }
}
