//! A column that is put together from pieces whose lengths are not known beforehand. Each can be freed as it is added.

use polars_arrow::bitmap::BitmapBuilder;

use super::{Column, Numbering, Piece, Storage, Type};

pub(crate) struct Growing {
    ty: Type,
    values: Values,
    present: BitmapBuilder,
    numbering: Numbering,
}

enum Values {
    Ints(Vec<i64>),
    Doubles(Vec<f64>),
    Digits(Vec<i128>),
    /// With the numbers of their texts.
    Pieces(Vec<Piece>, Vec<u32>),
}

impl Growing {
    /// `rows` is a guess.
    pub(crate) fn new(ty: &Type, rows: usize) -> Self {
        let values = match ty.storage() {
            Storage::Int => Values::Ints(Vec::with_capacity(rows)),
            Storage::Double => Values::Doubles(Vec::with_capacity(rows)),
            Storage::Decimal => Values::Digits(Vec::with_capacity(rows)),
            Storage::Text => Values::Pieces(Vec::new(), Vec::with_capacity(rows)),
            Storage::Bool | Storage::Nested => Values::Pieces(Vec::new(), Vec::new()),
        };
        Self { ty: ty.clone(), values, present: BitmapBuilder::with_capacity(rows), numbering: Numbering::default() }
    }

    /// What any core can do to a piece as it makes it.
    pub(crate) fn prepare(&self, piece: Column) -> (Piece, Vec<u32>) {
        let mut numbers = vec![0; if self.ty.storage() == Storage::Text { piece.len() } else { 0 }];
        (self.numbering.add(piece, &mut numbers), numbers)
    }

    pub(crate) fn push(&mut self, (piece, own): (Piece, Vec<u32>)) {
        let piece = match (&mut self.values, piece) {
            (Values::Pieces(pieces, numbers), piece) => {
                numbers.extend(own);
                return pieces.push(piece);
            }
            (_, Piece::Plain(piece)) => piece,
            (_, Piece::Numbered { .. }) => unreachable!("only texts are numbered"),
        };
        match piece.validity() {
            Some(present) => self.present.extend_from_bitmap(present),
            None => self.present.extend_constant(piece.len(), true),
        }
        match &mut self.values {
            Values::Ints(numbers) => numbers.extend(piece.ints()),
            Values::Doubles(numbers) => numbers.extend(piece.doubles()),
            Values::Digits(digits) => digits.extend(piece.digits()),
            Values::Pieces(..) => {}
        }
    }

    pub(crate) fn finish(self) -> Column {
        let (ty, present) = (&self.ty, self.present.into_opt_validity());
        match self.values {
            Values::Ints(numbers) => Column::from_ints(ty, numbers, present),
            Values::Doubles(numbers) => Column::from_doubles(ty, numbers, present),
            Values::Digits(digits) => Column::from_digits(ty, digits, present),
            Values::Pieces(pieces, numbers) => self.numbering.column(ty, pieces, numbers),
        }
    }
}
