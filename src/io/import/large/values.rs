//! One column of one piece of a large file, from cells in their type's plain spelling.

use polars_arrow::array::MutableBinaryViewArray;
use polars_arrow::bitmap::BitmapBuilder;

use crate::io::import::number::{self, Mark};
use crate::value::datetime::{DAY, parse_iso};
use crate::value::{Column, Type, texts};

const MONEY: Type = Type::Decimal(18, 2);

pub(super) struct Values<'a> {
    pub ty: &'a Type,
    list: List,
    present: BitmapBuilder,
}

enum List {
    Whole(Vec<i64>),
    Cents(Vec<i128>),
    /// With whether it is clear that a point is no thousands mark.
    Doubles(Vec<f64>, bool),
    Days(Vec<i64>),
    Moments(Vec<i64>),
    Truths(BitmapBuilder),
    Texts(MutableBinaryViewArray<str>),
}

impl<'a> Values<'a> {
    /// With `has_points`, the file's format says that a point stands before a fraction.
    pub(super) fn new(ty: &'a Type, rows: usize, has_points: bool) -> Option<Self> {
        let list = match ty {
            Type::Int | Type::BigInt => List::Whole(Vec::with_capacity(rows)),
            ty if *ty == MONEY => List::Cents(Vec::with_capacity(rows)),
            Type::Double => List::Doubles(Vec::with_capacity(rows), has_points),
            Type::Date => List::Days(Vec::with_capacity(rows)),
            Type::Timestamp => List::Moments(Vec::with_capacity(rows)),
            Type::Boolean => List::Truths(BitmapBuilder::with_capacity(rows)),
            Type::String => List::Texts(MutableBinaryViewArray::with_capacity(rows)),
            _ => return None,
        };
        Some(Self { ty, list, present: BitmapBuilder::with_capacity(rows) })
    }

    pub(super) fn len(&self) -> usize {
        self.present.len()
    }

    /// NULL leaves a value that its bit then hides.
    pub(super) fn push(&mut self, cell: Option<&str>) -> Option<()> {
        fn or_zero<T: Default>(cell: Option<&str>, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
            cell.map_or(Some(T::default()), read)
        }
        match &mut self.list {
            List::Texts(texts) => texts.push_value(cell.unwrap_or_default()),
            List::Whole(numbers) => numbers.push(or_zero(cell, |cell| digits(cell, 0))?),
            List::Cents(cents) => cents.push(or_zero(cell, |cell| digits(cell, 2))?.into()),
            List::Doubles(numbers, is_clear) => numbers.push(or_zero(cell, |cell| double(cell, is_clear))?),
            List::Days(days) => days.push(or_zero(cell, |cell| parse_iso(cell).filter(|_| cell.len() == 10))? / DAY),
            List::Moments(moments) => moments.push(or_zero(cell, parse_iso)?),
            List::Truths(truths) => truths.push(or_zero(cell, |cell| {
                Some(["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell))? == 1)
            })?),
        }
        self.present.push(cell.is_some());
        Some(())
    }

    pub(super) fn finish(self) -> Option<Column> {
        let (ty, present) = (self.ty, self.present.into_opt_validity());
        Some(match self.list {
            List::Whole(numbers) | List::Days(numbers) | List::Moments(numbers) => {
                Column::from_ints(ty, numbers, present)
            }
            List::Cents(cents) => Column::from_digits(ty, cents, present),
            List::Doubles(numbers, is_clear) => {
                // A few rows at the end, or a stretch of whole numbers, leave the question to the other pieces.
                (is_clear || numbers.len() < 16 || numbers.iter().all(|number| number.fract() == 0.0)).then_some(())?;
                Column::from_doubles(ty, numbers, present)
            }
            List::Truths(truths) => Column::from_bools(truths.freeze(), present),
            List::Texts(own) => texts::of_array(ty, own.freeze().with_validity(present)),
        })
    }
}

fn double(cell: &str, is_clear: &mut bool) -> Option<f64> {
    let is_plain = match number::digits(cell) {
        Some((whole, fraction)) => {
            *is_clear |= ![0, 3].contains(&fraction.len());
            // 1.10 may be a version beside 1.1.
            let is_padded = fraction.ends_with('0') && fraction.len() > 1;
            digits(whole, 0).is_some() && !is_padded && !cell.ends_with('.') && number::fits_double(cell)
        }
        // Programs write extreme numbers as 1e-05 and 1e+20. 1E5 may be a code.
        None => {
            cell.split_once(['e', 'E']).is_some_and(|(_, exponent)| exponent.starts_with(['-', '+']))
                && !number::is_identifier(cell)
                && number::plain(cell, Mark::Point).is_some()
        }
    };
    is_plain.then(|| cell.parse().ok())?
}

/// The digits of a number with just so many `places` after its point, and no zero at its start.
fn digits(cell: &str, places: usize) -> Option<i64> {
    let body = cell.strip_prefix('-').unwrap_or(cell).as_bytes();
    let (whole, fraction) = body.split_at(body.len().checked_sub(places + usize::from(places > 0))?);
    let fraction = if places == 0 { fraction } else { fraction.strip_prefix(b".")? };
    (matches!(whole, [_] | [b'1'..=b'9', ..]) && whole.len() + places <= 18).then_some(())?;
    let number = whole
        .iter()
        .chain(fraction)
        .try_fold(0, |number, digit| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0')))?;
    Some(if body.len() < cell.len() { -number } else { number })
}
