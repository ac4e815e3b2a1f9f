//! A column that is put together from pieces whose lengths are not known beforehand. Each can be freed as it is added.

use polars_arrow::bitmap::BitmapBuilder;

use super::texts::GrowingTexts;
use super::{Column, Storage, Type};

pub(crate) struct Growing {
    ty: Type,
    values: Values,
    present: BitmapBuilder,
}

enum Values {
    Ints(Vec<i64>),
    Doubles(Vec<f64>),
    Digits(Vec<i128>),
    Texts(GrowingTexts),
    Pieces(Vec<Column>),
}

impl Growing {
    /// `rows` is a guess.
    pub(crate) fn new(ty: &Type, rows: usize) -> Self {
        let values = match ty.storage() {
            Storage::Int => Values::Ints(Vec::with_capacity(rows)),
            Storage::Double => Values::Doubles(Vec::with_capacity(rows)),
            Storage::Decimal => Values::Digits(Vec::with_capacity(rows)),
            Storage::Text => Values::Texts(GrowingTexts::with_capacity(rows)),
            Storage::Bool | Storage::Nested => Values::Pieces(Vec::new()),
        };
        Self { ty: ty.clone(), values, present: BitmapBuilder::with_capacity(rows) }
    }

    pub(crate) fn push(&mut self, piece: &Column) {
        match piece.validity() {
            Some(present) => self.present.extend_from_bitmap(present),
            None => self.present.extend_constant(piece.len(), true),
        }
        match &mut self.values {
            Values::Ints(numbers) => numbers.extend(piece.ints()),
            Values::Doubles(numbers) => numbers.extend(piece.doubles()),
            Values::Digits(digits) => digits.extend(piece.digits()),
            Values::Texts(texts) => texts.push(piece.texts()),
            Values::Pieces(pieces) => pieces.push(piece.clone()),
        }
    }

    pub(crate) fn finish(self) -> Column {
        let (ty, present) = (&self.ty, self.present.into_opt_validity());
        match self.values {
            Values::Ints(numbers) => Column::from_ints(ty, numbers, present),
            Values::Doubles(numbers) => Column::from_doubles(ty, numbers, present),
            Values::Digits(digits) => Column::from_digits(ty, digits, present),
            Values::Texts(texts) => texts.finish(ty, present),
            Values::Pieces(pieces) => Column::concat(ty, &pieces),
        }
    }
}
