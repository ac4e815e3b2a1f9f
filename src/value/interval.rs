//! Intervals: a count of months or of microseconds, with the units that the type names.

use bigdecimal::ToPrimitive;

use super::datetime::{DAY, HOUR, MINUTE, SECOND, fraction_micros};
use super::{Type, Unit, decimal};

const UNITS: [Unit; 6] = [Unit::Year, Unit::Month, Unit::Day, Unit::Hour, Unit::Minute, Unit::Second];

impl Unit {
    /// The months or microseconds in one of this unit.
    pub(crate) fn size(self) -> i64 {
        match self {
            Self::Year => 12,
            Self::Month => 1,
            Self::Day => DAY,
            Self::Hour => HOUR,
            Self::Minute => MINUTE,
            Self::Second => SECOND,
        }
    }

    /// The unit that a word such as `DAYS` or `week` counts in, and the size of one such.
    pub(crate) fn named(word: &str) -> Option<(Self, i64)> {
        let word = word.to_lowercase();
        match word.strip_suffix('s').unwrap_or(&word) {
            "week" => Some((Self::Day, 7 * DAY)),
            "millisecond" => Some((Self::Second, 1000)),
            "microsecond" => Some((Self::Second, 1)),
            word => UNITS.into_iter().find(|unit| unit.to_string() == word).map(|unit| (unit, unit.size())),
        }
    }

    /// What stands before this unit in `1-2` or `1 02:03:04`.
    fn separator(self) -> char {
        match self {
            Self::Month => '-',
            Self::Hour => ' ',
            _ => ':',
        }
    }
}

/// Reads counts and units in turn, as in `1 day 2 hours`.
pub(crate) fn parse_units(text: &str) -> Result<(i64, Type), String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let (mut total, mut units) = (0i64, Vec::new());
    for pair in words.chunks(2) {
        let [count, word] = pair else { return Err(format!("`{}` needs a number and a unit", pair[0])) };
        let (unit, size) = Unit::named(word).ok_or(format!("`{word}` is not a unit of an interval"))?;
        let number = decimal::parse(count).filter(|_| size == SECOND || !count.contains('.'));
        let amount = (number.ok_or(format!("`{count}` is not a whole number"))? * size).to_i64();
        total = amount.and_then(|amount| total.checked_add(amount)).ok_or("the interval is too long")?;
        units.push(unit);
    }
    match (units.iter().min(), units.iter().max()) {
        (Some(first), Some(last)) if (*first < Unit::Day) == (*last < Unit::Day) => {
            Ok((total, Type::Interval(*first, *last)))
        }
        (Some(_), _) => Err("one interval cannot mix months or years with days or shorter units".into()),
        _ => Err("the interval is empty".into()),
    }
}

/// Reads the text of `INTERVAL '1 02:03' DAY TO MINUTE`.
pub(crate) fn parse_fields(text: &str, first: Unit, last: Unit) -> Option<i64> {
    let text = text.trim();
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mut rest, fraction) = unsigned.split_once('.').filter(|_| last == Unit::Second).unwrap_or((unsigned, ""));
    let mut total = i64::from(fraction_micros(fraction)?);
    for unit in UNITS.into_iter().rev().filter(|unit| (first..=last).contains(unit)) {
        let digits;
        (rest, digits) = if unit == first { ("", rest) } else { rest.rsplit_once(unit.separator())? };
        let amount = i64::from(digits.parse::<u32>().ok()?).checked_mul(unit.size())?;
        if unit != first && amount >= UNITS[unit as usize - 1].size() {
            return None;
        }
        total = total.checked_add(amount)?;
    }
    Some(if text.starts_with('-') { -total } else { total })
}

/// Spark's text, such as `INTERVAL '1 02' DAY TO HOUR`.
pub(crate) fn print(amount: i64, first: Unit, last: Unit) -> String {
    let mut text = String::from(if amount < 0 { "-" } else { "" });
    let mut rest = amount.unsigned_abs();
    for unit in UNITS.into_iter().filter(|unit| (first..=last).contains(unit)) {
        if unit != first {
            text.push(unit.separator());
        }
        let (count, width) = (rest / unit.size() as u64, if unit > Unit::Day { 2 } else { 1 });
        text += &format!("{count:0width$}");
        rest %= unit.size() as u64;
    }
    if last == Unit::Second && rest > 0 {
        text += format!(".{rest:06}").trim_end_matches('0');
    }
    Type::Interval(first, last).sql().replacen(' ', &format!(" '{text}' "), 1)
}

/// The interval in plain words, such as `1 day 2 hours`.
pub(crate) fn words(amount: i64, ty: &Type) -> String {
    let mut rest = amount.unsigned_abs();
    let mut parts = Vec::new();
    for unit in UNITS.into_iter().filter(|unit| (*unit < Unit::Day) == ty.is_year_month()) {
        let size = unit.size() as u64;
        let count = if unit == Unit::Second { rest as f64 / size as f64 } else { (rest / size) as f64 };
        rest %= size;
        if count > 0.0 {
            parts.push(format!(
                "{}{count} {unit}{}",
                if amount < 0 { "-" } else { "" },
                if count == 1.0 { "" } else { "s" }
            ));
        }
    }
    match ty {
        Type::Interval(_, last) if parts.is_empty() => format!("0 {last}s"),
        _ => parts.join(" "),
    }
}
