//! Dates and times, always in UTC.

use super::signature::*;

catalog! { DateFunction in Date;
    /// The number of days from `start` to `end`.
    DateDiff "datediff" | "date_diff" (end: DATE, start: DATE) -> int;
}
