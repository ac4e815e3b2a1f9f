//! A column of Spark values, held in a Polars series.

use polars::prelude::*;
use polars_arrow::array::{ListArray, PrimitiveArray};
use polars_arrow::bitmap::{Bitmap, MutableBitmap};
use polars_arrow::offset::Offsets;

use super::picks::Picks;
use super::{Storage, Type, Value, double_order};
use crate::parallel;

/// In a list of rows to gather: no row, so NULL.
pub(crate) const NO_ROW: u32 = u32::MAX;

const WELL_FORMED: &str = "a column's series is built from its type";

/// The series is in one chunk, and of the Polars type that [`Type::storage`] names.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub ty: Type,
    held: Held,
    /// For text alone.
    pub(super) dictionary: Option<super::dictionary::Slot>,
}

#[derive(Clone, Debug)]
enum Held {
    Series(Series),
    Picks(Arc<Picks>),
}

impl Column {
    pub(crate) fn new(ty: Type, series: Series) -> Self {
        Self::holding(ty, Held::Series(if series.n_chunks() == 1 { series } else { series.rechunk() }))
    }

    pub(super) fn of_picks(ty: &Type, picks: Picks) -> Self {
        Self::holding(ty.clone(), Held::Picks(Arc::new(picks)))
    }

    fn holding(ty: Type, held: Held) -> Self {
        Self { dictionary: (ty.storage() == Storage::Text).then(Default::default), ty, held }
    }

    /// Unless its values lie side by side.
    pub(super) fn picks(&self) -> Option<&Picks> {
        if let Held::Picks(picks) = &self.held {
            Some(&**picks).filter(|picks| picks.gathered().is_none())
        } else {
            None
        }
    }

    /// A column that is quick to look through, and has each of its values and perhaps others.
    pub(crate) fn stock(&self) -> &Self {
        self.picks().map_or(self, |picks| picks.source.stock())
    }

    pub(crate) fn from_values(ty: &Type, values: &[Value]) -> Self {
        fn cells<'a, T>(values: &'a [Value], read: impl Fn(&'a Value) -> T) -> impl Iterator<Item = Option<T>> {
            values.iter().map(move |value| (!value.is_null()).then(|| read(value)))
        }
        let validity = || Some(values.iter().map(|value| !value.is_null()).collect::<Bitmap>());
        let series = match (ty, ty.storage()) {
            (Type::Struct(fields), _) => {
                let field = |(at, field): (usize, &super::Field)| {
                    let cells: Vec<Value> = values.iter().map(|row| row.list().get(at).cloned().into()).collect();
                    Self::from_values(&field.ty, &cells).series().clone().with_name(at.to_string().into())
                };
                let fields: Vec<Series> = fields.iter().enumerate().map(field).collect();
                let rows = StructChunked::from_series(PlSmallStr::EMPTY, values.len(), fields.iter());
                rows.expect(WELL_FORMED).with_outer_validity(validity()).into_series()
            }
            (Type::Array(element), _) => {
                let items: Vec<Value> = values.iter().flat_map(Value::list).cloned().collect();
                let items = Self::from_values(&element.ty, &items).series().chunks()[0].clone();
                let offsets =
                    Offsets::try_from_lengths(values.iter().map(|value| value.list().len())).expect(WELL_FORMED);
                let dtype = ListArray::<i64>::default_datatype(items.dtype().clone());
                let lists = ListArray::<i64>::new(dtype, offsets.into(), items, validity());
                Series::from_arrow(PlSmallStr::EMPTY, Box::new(lists)).expect(WELL_FORMED)
            }
            (Type::Map(_), _) => Self::from_values(&ty.as_entries(), values).series().clone(),
            (_, Storage::Bool) => cells(values, Value::is_true).collect::<BooleanChunked>().into_series(),
            (_, Storage::Double) => cells(values, Value::double).collect::<Float64Chunked>().into_series(),
            (_, Storage::Decimal) => cells(values, Value::digits).collect::<Int128Chunked>().into_series(),
            (_, Storage::Text) => cells(values, Value::text).collect::<StringChunked>().into_series(),
            _ => cells(values, Value::int).collect::<Int64Chunked>().into_series(),
        };
        Self::new(ty.clone(), series)
    }

    pub(crate) fn from_ints(ty: &Type, numbers: Vec<i64>, validity: Option<Bitmap>) -> Self {
        Self::new(ty.clone(), Int64Chunked::from_vec_validity(PlSmallStr::EMPTY, numbers, validity).into_series())
    }

    pub(crate) fn from_doubles(ty: &Type, numbers: Vec<f64>, validity: Option<Bitmap>) -> Self {
        Self::new(ty.clone(), Float64Chunked::from_vec_validity(PlSmallStr::EMPTY, numbers, validity).into_series())
    }

    pub(crate) fn from_digits(ty: &Type, digits: Vec<i128>, validity: Option<Bitmap>) -> Self {
        Self::new(ty.clone(), Int128Chunked::from_vec_validity(PlSmallStr::EMPTY, digits, validity).into_series())
    }

    pub(crate) fn from_bools(truths: Bitmap, validity: Option<Bitmap>) -> Self {
        let array = polars_arrow::array::BooleanArray::new(ArrowDataType::Boolean, truths, validity);
        Self::new(Type::Boolean, BooleanChunked::with_chunk(PlSmallStr::EMPTY, array).into_series())
    }

    /// A column of one row.
    pub(crate) fn single(ty: &Type, value: Value) -> Self {
        Self::from_values(ty, &[value])
    }

    /// The same values, under a type that is stored in the same way.
    pub(crate) fn with_type(self, ty: &Type) -> Self {
        if self.ty == *ty { self } else { Self { ty: ty.clone(), ..self } }
    }

    pub(crate) fn series(&self) -> &Series {
        match &self.held {
            Held::Series(series) => series,
            Held::Picks(picks) => picks.series(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.picks().map_or_else(|| self.series().len(), |picks| picks.rows().len())
    }

    pub(crate) fn get(&self, row: usize) -> Value {
        if self.is_null(row) {
            return Value::Null;
        }
        if let Some(picks) = self.picks() {
            return picks.source.get(picks.rows()[row] as usize);
        }
        match (&self.ty, self.ty.storage()) {
            (Type::Struct(fields), _) => {
                let parts = self.series().struct_().expect(WELL_FORMED).fields_as_series();
                Value::List(
                    fields.iter().zip(parts).map(|(field, part)| Self::new(field.ty.clone(), part).get(row)).collect(),
                )
            }
            (Type::Array(element), _) => {
                let items = self.series().list().expect(WELL_FORMED).get_as_series(row);
                items.map(|items| Self::new(element.ty.clone(), items).values().collect::<Vec<_>>()).into()
            }
            (Type::Map(_), _) => Self::new(self.ty.as_entries(), self.series().clone()).get(row),
            (_, Storage::Bool) => self.bools().get_bit(row).into(),
            (_, Storage::Double) => self.doubles()[row].into(),
            (_, Storage::Decimal) => Value::Decimal(self.digits()[row]),
            (_, Storage::Text) => self.texts().value(row).into(),
            _ => self.ints()[row].into(),
        }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = Value> + '_ {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Of a column of arrays: all their elements end to end, and where those of each row stand among them.
    pub(crate) fn elements(&self) -> (Self, Vec<std::ops::Range<u32>>) {
        let (offsets, items) = (self.array::<ListArray<i64>>().offsets(), self.series().list().expect(WELL_FORMED));
        let places = |row: usize| if self.is_null(row) { 0..0 } else { offsets[row] as u32..offsets[row + 1] as u32 };
        (Self::new(self.ty.parts()[0].ty.clone(), items.get_inner()), (0..self.len()).map(places).collect())
    }

    /// Which rows are not NULL, or None if that is all of them.
    pub(crate) fn validity(&self) -> Option<&Bitmap> {
        self.bits().filter(|validity| validity.unset_bits() > 0)
    }

    fn bits(&self) -> Option<&Bitmap> {
        match &self.held {
            Held::Series(series) => series.chunks()[0].validity(),
            Held::Picks(picks) => picks.validity.as_ref(),
        }
    }

    pub(crate) fn is_null(&self, row: usize) -> bool {
        self.bits().is_some_and(|valid| !valid.get_bit(row))
    }

    /// The stored numbers. Those of NULL rows are arbitrary, here and in the next four.
    pub(crate) fn ints(&self) -> &[i64] {
        self.array::<PrimitiveArray<i64>>().values()
    }

    pub(crate) fn doubles(&self) -> &[f64] {
        self.array::<PrimitiveArray<f64>>().values()
    }

    pub(crate) fn digits(&self) -> &[i128] {
        self.array::<PrimitiveArray<i128>>().values()
    }

    pub(crate) fn bools(&self) -> &Bitmap {
        self.array::<polars_arrow::array::BooleanArray>().values()
    }

    pub(crate) fn texts(&self) -> &polars_arrow::array::Utf8ViewArray {
        self.array()
    }

    fn array<A: 'static>(&self) -> &A {
        self.series().chunks()[0].as_any().downcast_ref().expect(WELL_FORMED)
    }

    /// The rows at which a condition holds: true, and not NULL.
    pub(crate) fn truths(&self) -> Bitmap {
        self.validity().map_or_else(|| self.bools().clone(), |validity| validity & self.bools())
    }

    /// The rows in which `other` has another value. Doubles that are `close` count as equal.
    pub(crate) fn unlike(&self, other: &Self, close: impl Fn(f64, f64) -> bool + Sync) -> Bitmap {
        let valid = [self, other].map(Self::validity);
        let where_valid = |differs: &(dyn Fn(usize) -> bool + Sync)| {
            parallel::bits(self.len(), |row| match valid.map(|valid| valid.is_none_or(|valid| valid.get_bit(row))) {
                [true, true] => differs(row),
                [own, others] => own != others,
            })
        };
        match [self, other].map(|column| column.ty.storage()) {
            [Storage::Int, Storage::Int] => {
                let (a, b) = (self.ints(), other.ints());
                where_valid(&|row| a[row] != b[row])
            }
            [Storage::Double, Storage::Double] => {
                let (a, b) = (self.doubles(), other.doubles());
                where_valid(&|row| double_order(a[row]) != double_order(b[row]) && !close(a[row], b[row]))
            }
            _ => where_valid(&|row| self.get(row) != other.get(row)),
        }
    }

    /// Some consecutive rows. Nothing is copied.
    pub(crate) fn slice(&self, rows: std::ops::Range<usize>) -> Self {
        match self.picks() {
            Some(picks) => Self::of_picks(&self.ty, picks.slice(rows)),
            None => Self::new(self.ty.clone(), self.series().slice(rows.start as i64, rows.len())),
        }
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (&self.held, &other.held) {
            // The same texts sort otherwise under another collation.
            _ if self.ty != other.ty => false,
            (Held::Series(own), Held::Series(other)) => Arc::ptr_eq(&own.0, &other.0),
            (Held::Picks(own), Held::Picks(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }

    /// Repeats a column of one row. A longer one is already that long.
    pub(crate) fn spread(self, rows: usize) -> Self {
        if self.len() == rows { self } else { self.take(&vec![0; rows]) }
    }

    /// The parts one after another. They all have the type `ty`.
    pub(crate) fn concat<'a>(ty: &Type, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let parts: Vec<&Self> = parts.into_iter().collect();
        if let Some(whole) = Self::concat_long(ty, &parts) {
            return whole;
        }
        let mut parts = parts.into_iter();
        let mut whole = parts.next().cloned().unwrap_or_else(|| Self::from_values(ty, &[])).series().clone();
        for part in parts {
            whole.append(part.series()).expect(WELL_FORMED);
        }
        Self::new(ty.clone(), whole)
    }
}

/// Numbers as a column stores them: a zero for each None, and which are not None.
pub(crate) fn with_validity<T: Default>(numbers: impl Iterator<Item = Option<T>>) -> (Vec<T>, Option<Bitmap>) {
    let mut nulls = Vec::new();
    let stored = |(row, number): (usize, Option<T>)| {
        number.unwrap_or_else(|| {
            nulls.push(row as u32);
            T::default()
        })
    };
    let numbers: Vec<T> = numbers.enumerate().map(stored).collect();
    let validity = (!nulls.is_empty()).then(|| {
        let mut validity = MutableBitmap::from_len_set(numbers.len());
        nulls.into_iter().for_each(|row| validity.set(row as usize, false));
        validity.freeze()
    });
    (numbers, validity)
}
