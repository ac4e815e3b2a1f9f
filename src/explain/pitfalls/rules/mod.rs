//! One file for each pitfall.

mod constant_key;
mod date_minus_number;
mod default_range_ties;
mod descending_range;
mod empty_frame;
mod fill_keeps_nulls;
mod frame_length;
mod integer_share;
mod last_value_frame;
mod missing_tiebreaker;
mod nan_is_not_null;
mod no_partition;
mod nulls_sort_first;
mod order_by_partition_key;
mod ordered_total;
mod rank_gap;
mod repeat_splits_island;
mod rows_are_not_days;
mod rows_without_order;
mod running_without_order;
mod skewed_partition;
mod text_order;
mod unsigned_difference;

pub(super) use unsigned_difference::unsigned_difference;

use super::Pitfall;

/// The most important first: a wrong answer, then one that may change, then a slow one.
pub(super) const PITFALLS: [Pitfall; 24] = [
    constant_key::PITFALL,
    frame_length::DAYS_ON_SECONDS,
    empty_frame::PITFALL,
    integer_share::PITFALL,
    date_minus_number::PITFALL,
    order_by_partition_key::PITFALL,
    text_order::PITFALL,
    ordered_total::PITFALL,
    running_without_order::PITFALL,
    fill_keeps_nulls::PITFALL,
    last_value_frame::PITFALL,
    nan_is_not_null::PITFALL,
    repeat_splits_island::PITFALL,
    frame_length::ONE_TOO_LONG,
    descending_range::PITFALL,
    rows_without_order::PITFALL,
    default_range_ties::PITFALL,
    rank_gap::PITFALL,
    missing_tiebreaker::PITFALL,
    nulls_sort_first::PITFALL,
    nulls_sort_first::DESCENDING,
    rows_are_not_days::PITFALL,
    skewed_partition::PITFALL,
    no_partition::PITFALL,
];
