//! PostgreSQL's interval, which keeps months, days and time apart.

use std::fmt;

use itertools::Itertools;

use super::datetime::{self, DAY, HOUR, MINUTE, SECOND};
use super::{Fault, Value, decimal};
use crate::diagnostic::Diagnostic;

/// Such as `1 mon 2 days 03:00:00`. In comparisons a month has 30 days, and a day 24 hours.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Period {
    pub months: i64,
    pub days: i64,
    pub micros: i64,
}

/// The names of each unit, with the months or else the microseconds in it.
const UNITS: [(&str, i64, i64); 12] = [
    ("microsecond microseconds us usec usecs", 0, 1),
    ("millisecond milliseconds ms msec msecs", 0, 1000),
    ("second seconds s sec secs", 0, SECOND),
    ("minute minutes m min mins", 0, MINUTE),
    ("hour hours h hr hrs", 0, HOUR),
    ("day days d", 0, DAY),
    ("week weeks w", 0, 7 * DAY),
    ("month months mon mons", 1, 0),
    ("year years y yr yrs", 12, 0),
    ("decade decades dec decs", 120, 0),
    ("century centuries c cent", 1_200, 0),
    ("millennium millennia mil mils", 12_000, 0),
];

/// The full name of a unit, with its months and microseconds.
pub(crate) fn unit(word: &str) -> Option<(&'static str, i64, i64)> {
    let (names, months, micros) =
        UNITS.iter().find(|(names, ..)| names.split(' ').any(|name| name.eq_ignore_ascii_case(word)))?;
    Some((names.split(' ').next()?, *months, *micros))
}

fn too_long() -> Fault {
    Diagnostic::unsupported("intervals of more than 100,000 years").into()
}

impl Period {
    /// Its length is in the high half of the digits, so that they sort as it does, and its months and days in the low half.
    pub(crate) fn of(value: &Value) -> Self {
        let digits = value.digits();
        let (months, days) = (i64::from((digits >> 32) as i32), i64::from(digits as i32));
        Self { months, days, micros: (digits >> 64) as i64 - (30 * months + days) * DAY }
    }

    pub(crate) fn value(self) -> Result<Value, Fault> {
        const MAX_DAYS: u64 = 35_000_000;
        let days = [self.months.saturating_mul(30), self.days, self.micros / DAY];
        if days.iter().any(|days| days.unsigned_abs() > MAX_DAYS) {
            return Err(too_long());
        }
        let low = i128::from(self.months as u32) << 32 | i128::from(self.days as u32);
        Ok(Value::Decimal(i128::from(self.length()) << 64 | low))
    }

    pub(crate) fn of_micros(micros: i64) -> Self {
        Self { micros, ..Self::default() }
    }

    /// With each 24 hours as a day, as the difference of two timestamps has them.
    pub(crate) fn in_days(micros: i64) -> Self {
        Self { months: 0, days: micros / DAY, micros: micros % DAY }
    }

    pub(crate) fn length(self) -> i64 {
        (30 * self.months + self.days) * DAY + self.micros
    }

    pub(crate) fn negated(self) -> Self {
        Self { months: -self.months, days: -self.days, micros: -self.micros }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            months: self.months.saturating_add(other.months),
            days: self.days.saturating_add(other.days),
            micros: self.micros.saturating_add(other.micros),
        }
    }

    /// The timestamp so much later.
    pub(crate) fn after(self, moment: i64) -> Result<i64, Fault> {
        let moment = if self.months == 0 { moment } else { datetime::add_months_to_timestamp(moment, self.months)? };
        moment.checked_add(self.days * DAY + self.micros).ok_or_else(datetime::out_of_range)
    }

    /// Multiplies or divides each part. A fraction of a month becomes days, and one of a day becomes time.
    pub(crate) fn scaled(self, scale: impl Fn(f64) -> f64) -> Result<Value, Fault> {
        let [months, days, micros] = [self.months, self.days, self.micros].map(|part| scale(part as f64));
        if [months, days, micros].iter().any(|part| !part.is_finite()) {
            return Err(too_long());
        }
        let tidy = |number: f64| (number * 1e6).round_ties_even() / 1e6;
        let spare_days = tidy(months.fract() * 30.0);
        let seconds = tidy((days.fract() + spare_days.fract()) * 86_400.0);
        Self {
            months: months as i64,
            days: (days as i64).saturating_add(spare_days as i64 + (seconds / 86_400.0) as i64),
            micros: (micros + seconds % 86_400.0 * 1e6).round_ties_even() as i64,
        }
        .value()
    }

    /// Reads `1 day 2 hours`, `1.5h`, `3 days 04:05:06` or `2 weeks ago`. A number without a unit counts `bare`s.
    pub(crate) fn parse(text: &str, bare: &str) -> Option<Self> {
        let is_number = |c: char| c.is_ascii_digit() || "+-.:".contains(c);
        let spaced = text.trim().trim_start_matches('@').replace(',', " ").replace("- ", "-").replace("+ ", "+");
        let runs = spaced.chars().chunk_by(|c| (is_number(*c), c.is_whitespace()));
        let runs = runs.into_iter().filter(|((_, is_space), _)| !is_space);
        let mut words: Vec<String> = runs.map(|(_, run)| run.collect()).collect();
        let ago = words.pop_if(|word| word.eq_ignore_ascii_case("ago")).is_some();
        let (mut total, mut rest, mut seen) = (Self::default(), &words[..], Vec::new());
        while let [count, more @ ..] = rest {
            if count.contains(':') {
                (total, rest) = (total.plus(Self::of_micros(clock(count)?)), more);
                seen.extend(["hour", "minute", "second"]);
                continue;
            }
            let word = more.first().filter(|word| !word.starts_with(is_number));
            let implied = if more.is_empty() { bare } else { "day" };
            let (name, months, micros) = unit(word.map_or(implied, String::as_str))?;
            let number = decimal::parse(count).and(count.parse::<f64>().ok()).filter(|number| number.abs() < 1e15)?;
            total = total.plus(Self::counted(number, months, micros));
            rest = &more[usize::from(word.is_some())..];
            seen.push(name);
        }
        (!seen.is_empty() && seen.iter().all_unique() && total.value().is_ok())
            .then(|| if ago { total.negated() } else { total })
    }

    fn counted(number: f64, months: i64, micros: i64) -> Self {
        let of_days =
            |days: f64| Self { months: 0, days: days as i64, micros: (days.fract() * DAY as f64).round() as i64 };
        match (months, micros) {
            (0, DAY..) => of_days(number * (micros / DAY) as f64),
            (0, _) => Self::of_micros((number * micros as f64).round() as i64),
            (1, _) => Self { months: number as i64, ..of_days(number.fract() * 30.0) },
            _ => Self { months: (number * months as f64).round_ties_even() as i64, ..Self::default() },
        }
    }
}

/// `-4:05` or `104:05:06.5`.
fn clock(text: &str) -> Option<i64> {
    let (whole, fraction) =
        text.trim_start_matches(['+', '-']).split_once('.').unwrap_or((text.trim_start_matches(['+', '-']), ""));
    let parts: Vec<i64> =
        whole.split(':').map(|part| datetime::number(part, 1..=9).map(i64::from)).collect::<Option<_>>()?;
    let micros = match parts[..] {
        [hours, minutes @ ..60] if fraction.is_empty() => hours * HOUR + minutes * MINUTE,
        [hours, minutes @ ..60, seconds @ ..=60] => hours * HOUR + minutes * MINUTE + seconds * SECOND,
        _ => return None,
    } + i64::from(datetime::fraction_micros(fraction)?);
    Some(if text.starts_with('-') { -micros } else { micros })
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut parts, mut after_negative) = (Vec::new(), false);
        let sign = |amount: i64, after_negative: bool| if after_negative && amount > 0 { "+" } else { "" };
        for (count, unit) in [(self.months / 12, "year"), (self.months % 12, "mon"), (self.days, "day")] {
            if count != 0 {
                parts.push(format!(
                    "{}{count} {unit}{}",
                    sign(count, after_negative),
                    if count == 1 { "" } else { "s" }
                ));
                after_negative = count < 0;
            }
        }
        if self.micros != 0 || parts.is_empty() {
            parts.push(format!("{}{}", sign(self.micros, after_negative), super::print::time(self.micros)));
        }
        f.write_str(&parts.join(" "))
    }
}
