//! Common values written straight into a buffer, as `print` spells them. Each gives None for one that is not common.

use chrono::Datelike;

use super::datetime::{self, DAY, SECOND};
use super::{Column, Storage, Type};

/// Adds the value of a row that is not NULL.
pub(crate) type Writer<'a> = Box<dyn Fn(usize, &mut Vec<u8>) -> Option<()> + 'a>;

/// For whole numbers, decimals, dates and timestamps.
pub(crate) fn writer(column: &Column) -> Option<Writer<'_>> {
    let numbers = if column.ty.storage() == Storage::Int { column.ints() } else { &[] };
    Some(match &column.ty {
        ty if ty.is_integer() => Box::new(move |row, bytes| {
            bytes.extend(itoa::Buffer::new().format(numbers[row]).as_bytes());
            Some(())
        }),
        Type::Date => Box::new(move |row, bytes| date(numbers[row], bytes)),
        ty if ty.is_timestamp() => Box::new(move |row, bytes| timestamp(numbers[row], bytes)),
        Type::Decimal(_, scale) => {
            let digits = column.digits();
            Box::new(move |row, bytes| decimal(digits[row], *scale, bytes))
        }
        _ => return None,
    })
}

fn two_digits(number: u32) -> [u8; 2] {
    [b'0' + (number / 10) as u8, b'0' + (number % 10) as u8]
}

fn date(days: i64, bytes: &mut Vec<u8>) -> Option<()> {
    let date = datetime::date(days).ok()?;
    let year = u32::try_from(date.year()).ok().filter(|year| *year <= 9999)?;
    let [[a, b], [c, d], [e, f], [g, h]] = [year / 100, year % 100, date.month(), date.day()].map(two_digits);
    bytes.extend([a, b, c, d, b'-', e, f, b'-', g, h]);
    Some(())
}

fn timestamp(micros: i64, bytes: &mut Vec<u8>) -> Option<()> {
    let seconds = (micros % SECOND == 0).then(|| (micros.rem_euclid(DAY) / SECOND) as u32)?;
    date(micros.div_euclid(DAY), bytes)?;
    let [[a, b], [c, d], [e, f]] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(two_digits);
    bytes.extend([b' ', a, b, b':', c, d, b':', e, f]);
    Some(())
}

fn decimal(digits: i128, scale: u8, bytes: &mut Vec<u8>) -> Option<()> {
    let mut buffer = itoa::Buffer::new();
    let text = buffer.format(u64::try_from(digits.unsigned_abs()).ok()?).as_bytes();
    let (whole, fraction) = text.split_at(text.len().saturating_sub(scale.into()));
    bytes.extend((digits < 0).then_some(b'-'));
    bytes.extend(if whole.is_empty() { b"0" } else { whole });
    if scale > 0 {
        bytes.push(b'.');
        bytes.extend(std::iter::repeat_n(b'0', usize::from(scale) - fraction.len()));
        bytes.extend(fraction);
    }
    Some(())
}
