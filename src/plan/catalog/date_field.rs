//! The fields and units that functions of dates are given by name.

use crate::value::Unit;

/// What `extract` takes from a date or a timestamp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DateField {
    Unit(Unit),
    Quarter,
    Week,
    /// The year to which the ISO week belongs.
    YearOfWeek,
    DayOfWeek,
    IsoDayOfWeek,
    DayOfYear,
}

impl DateField {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().as_str() {
            "year" | "years" | "y" | "yr" | "yrs" => Self::Unit(Unit::Year),
            "month" | "months" | "mon" | "mons" => Self::Unit(Unit::Month),
            "day" | "days" | "d" => Self::Unit(Unit::Day),
            "hour" | "hours" | "h" | "hr" | "hrs" => Self::Unit(Unit::Hour),
            "minute" | "minutes" | "m" | "min" | "mins" => Self::Unit(Unit::Minute),
            "second" | "seconds" | "s" | "sec" | "secs" => Self::Unit(Unit::Second),
            "quarter" | "qtr" => Self::Quarter,
            "week" | "weeks" | "w" => Self::Week,
            "yearofweek" => Self::YearOfWeek,
            "dayofweek" | "dow" => Self::DayOfWeek,
            "dayofweek_iso" | "dow_iso" => Self::IsoDayOfWeek,
            "doy" => Self::DayOfYear,
            _ => return None,
        })
    }
}

/// The unit that `timestampadd` and `timestampdiff` count in, and the months or microseconds in one step.
pub(crate) fn time_step(name: &str) -> Option<(Unit, i64)> {
    match name.to_lowercase().as_str() {
        "quarter" => Some((Unit::Month, 3)),
        "dayofyear" => Unit::named("day"),
        plural if plural.ends_with('s') => None,
        name => Unit::named(name),
    }
}
