//! Time zones, as Java reads their names.

use chrono::{Datelike, Offset, TimeZone};

use super::Fault;
use super::datetime::{self, DAY, HOUR, MINUTE, SECOND};
use crate::diagnostic::Diagnostic;

/// Names that Java reads otherwise than the zone database does, or that only one of them has.
const JAVA_NAMES: &str = "ACT AET AGT ART AST BET BST CAT CNT CTT EAT ECT IET MIT NET NST PLT PNT PRT ROC SST VST";

pub(crate) enum Zone {
    /// So many microseconds ahead of UTC.
    Fixed(i64),
    Named(chrono_tz::Tz),
}

impl Zone {
    /// Reads a zone such as `Z`, `+02:00`, `UTC-5` or `Asia/Tokyo`. No name at all is UTC.
    pub(crate) fn named(name: &str) -> Result<Option<Self>, Fault> {
        let name = match name {
            "EST" => "-05:00",
            "MST" => "-07:00",
            "HST" => "-10:00",
            "CST" => "America/Chicago",
            "PST" => "America/Los_Angeles",
            "IST" => "Asia/Kolkata",
            "JST" => "Asia/Tokyo",
            other => other,
        };
        if JAVA_NAMES.split(' ').any(|short| short == name) {
            return Err(Diagnostic::unsupported(format!("the time zone '{name}'"))
                .help("write one such as 'America/New_York' or '-05:00'")
                .into());
        }
        let offset = ["UTC", "GMT", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        Ok(match (offset.strip_prefix('+'), offset.strip_prefix('-')) {
            _ if offset.is_empty() || name == "Z" => Some(Self::Fixed(0)),
            (Some(digits), _) => distance(digits).map(Self::Fixed),
            (_, Some(digits)) => distance(digits).map(|micros| Self::Fixed(-micros)),
            _ => name.parse().ok().map(Self::Named),
        })
    }

    /// In PostgreSQL an abbreviation stands for one offset all year.
    pub(crate) fn abbreviated(name: &str) -> Option<Self> {
        let hours = match name.to_uppercase().as_str() {
            "UTC" | "GMT" => 0,
            "EDT" => -4,
            "EST" | "CDT" => -5,
            "CST" | "MDT" => -6,
            "MST" | "PDT" => -7,
            "PST" => -8,
            _ => return None,
        };
        Some(Self::Fixed(hours * HOUR))
    }

    /// How far its clocks are ahead of UTC at an instant.
    pub(crate) fn offset_at(&self, instant: i64) -> Result<i64, Fault> {
        let zone = match self {
            Self::Fixed(offset) => return Ok(*offset),
            Self::Named(zone) => zone,
        };
        let moment = datetime::timestamp(instant)?;
        if moment.year() > 2099 {
            return Err(Diagnostic::unsupported("named time zones after the year 2099").into());
        }
        Ok(i64::from(zone.offset_from_utc_datetime(&moment).fix().local_minus_utc()) * SECOND)
    }

    /// The same when its clocks show this. A time that they skip, or show twice, takes the offset from before the change.
    pub(crate) fn offset_of_clock(&self, clock: i64) -> Result<i64, Fault> {
        let (before, after) = (self.offset_at(clock.saturating_sub(DAY))?, self.offset_at(clock.saturating_add(DAY))?);
        let fits = |offset: i64| self.offset_at(clock.saturating_sub(offset)).map(|actual| actual == offset);
        Ok(if !fits(before)? && fits(after)? { after } else { before })
    }
}

/// The microseconds in `2`, `02`, `2:30`, `0230` or `02:30:15`.
fn distance(digits: &str) -> Option<i64> {
    let parts: Vec<&str> = match digits.len() {
        _ if digits.contains(':') => digits.split(':').collect(),
        1 | 2 => vec![digits],
        4 | 6 => (0..digits.len()).step_by(2).map(|at| digits.get(at..at + 2)).collect::<Option<_>>()?,
        _ => return None,
    };
    let amount = |(part, size): (&&str, i64)| {
        datetime::number(part, 1..=2).filter(|count| *count < 60).map(|count| i64::from(count) * size)
    };
    let micros = parts.iter().zip([HOUR, MINUTE, SECOND]).map(amount).sum::<Option<i64>>()?;
    (parts.len() <= 3 && micros <= 18 * HOUR).then_some(micros)
}
