//! The calendar of a Parquet file. Spark 2, and any Spark in its LEGACY mode, counts days before 15 October 1582 by
//! the Julian calendar. Spark reads such a day as the one with the same year, month and number in today's calendar.

use chrono::NaiveDate;
use polars_parquet::parquet::schema::types::PhysicalType;
use polars_parquet::read::FileMetadata;

use super::schema::entry;
use crate::diagnostic::{Diagnostic, Result};
use crate::value::Type;
use crate::value::datetime::{self, DAY};

/// 1582-10-15 and 1900-01-01, in days from 1970.
const FIRST_GREGORIAN_DAY: i64 = -141_427;
const FIRST_DAY_OF_1900: i64 = -25_567;

#[derive(Clone, Copy)]
pub(super) struct Calendar {
    julian_dates: bool,
    julian_timestamps: bool,
    /// Before 1900 the old Spark also had other offsets for a zone, which are not known here.
    is_zoned: bool,
}

impl Calendar {
    pub(super) fn of(metadata: &FileMetadata) -> Self {
        let is_legacy = |key: &str, first_modern: &str| {
            entry(metadata, "org.apache.spark.version")
                .is_some_and(|version| version < first_modern || entry(metadata, key).is_some())
        };
        let mut leaves = metadata.schema().columns().iter().map(|leaf| leaf.descriptor.primitive_type.physical_type);
        let has_int96 = leaves.any(|leaf| leaf == PhysicalType::Int96);
        let julian_dates = is_legacy("org.apache.spark.legacyDateTime", "3.0.0");
        let zone = entry(metadata, "org.apache.spark.timeZone");
        let julian_int96 = is_legacy("org.apache.spark.legacyINT96", "3.1.0");
        let is_zoned = zone.is_some_and(|zone| !["UTC", "Etc/UTC", "GMT", "Z", "+00:00"].contains(&zone));
        Self { julian_dates, julian_timestamps: if has_int96 { julian_int96 } else { julian_dates }, is_zoned }
    }

    pub(super) fn moves(self, ty: &Type) -> bool {
        *ty == Type::Date && self.julian_dates || *ty == Type::Timestamp && self.julian_timestamps
    }

    /// The days or microseconds of a type that it [`moves`](Self::moves).
    pub(super) fn rebase(self, count: i64, ty: &Type) -> Result<i64> {
        let unit = if *ty == Type::Date { 1 } else { DAY };
        let day = count.div_euclid(unit);
        if *ty == Type::Timestamp && self.is_zoned && day < FIRST_DAY_OF_1900 {
            return Err(Diagnostic::unsupported("a time before 1900 that Spark wrote in LEGACY mode outside UTC")
                .help("have Spark write the file again with its usual settings"));
        }
        let start = gregorian(day).and_then(|day| day.checked_mul(unit));
        Ok(start.ok_or_else(|| datetime::out_of_range().error)? + count.rem_euclid(unit))
    }
}

fn gregorian(day: i64) -> Option<i64> {
    if day >= FIRST_GREGORIAN_DAY {
        return Some(day);
    }
    // Counted from 1 March of the Julian year 0, each fourth year ends with its leap day.
    let since = day + 719_470;
    let year = (4 * since + 3).div_euclid(1461);
    let in_year = since - (1461 * year).div_euclid(4);
    // The months from March on are the same in both. A 29 February that only the Julian has becomes 1 March.
    Some(datetime::days(NaiveDate::from_ymd_opt(year.try_into().ok()?, 3, 1)?) + in_year)
}
