//! Gathers and joins columns of text on all cores. Only the 16-byte views move, and the characters stay where they are.

use std::ops::Range;

use polars::prelude::{ArrowDataType, IntoSeries, PlSmallStr, StringChunked};
use polars_arrow::array::{Utf8ViewArray, View};
use polars_arrow::bitmap::Bitmap;

use super::gather::{Maker, gather, joined_validity};
use super::{Column, Dictionary, Type};
use crate::diagnostic::Result;
use crate::parallel;

impl Column {
    pub(super) fn take_texts(&self, rows: &[u32], validity: Option<Bitmap>) -> Self {
        let repeats = |known: &Dictionary| known.values.len() <= rows.len() / 2;
        let Some(known) = self.known_dictionary().filter(|known| repeats(known) || self.picks().is_some()) else {
            let (texts, views) = (self.texts(), gather(self.texts().views(), rows));
            // SAFETY: each view is empty or one of `texts`, whose buffers go with it.
            return of_array(&self.ty, unsafe {
                Utf8ViewArray::new_unchecked_unknown_md(
                    ArrowDataType::Utf8View,
                    views.into(),
                    texts.data_buffers().clone(),
                    validity,
                    Some(texts.total_buffer_len()),
                )
            });
        };
        let (values, codes) = (known.values.clone(), gather(&known.codes, rows));
        match repeats(&known) {
            true => Self::of_dictionary(&self.ty, Dictionary { values, codes: codes.into() }, validity),
            false => values.take_texts(&codes, validity).with_type(&self.ty),
        }
    }

    /// The views of each piece are copied into place as it is made.
    pub(super) fn join_texts(ty: &Type, pieces: &[Range<usize>], make: Maker) -> Result<Self> {
        let mut views = vec![View::default(); pieces.last().map_or(0, |last| last.end)];
        let lengths = || pieces.iter().map(Range::len);
        let copy = |(at, views): (usize, &mut [View])| {
            let piece = make(at)?;
            views.copy_from_slice(piece.texts().views());
            Ok((characters(piece.texts()), piece.validity().cloned()))
        };
        let copied = parallel::map(parallel::split(&mut views, lengths()).enumerate(), copy);
        let (characters, validities): (Vec<_>, Vec<_>) = copied.into_iter().collect::<Result<_>>()?;
        let buffers = parallel::consecutive(characters.iter().map(|own| own.data_buffers().len()));
        parallel::map(parallel::split(&mut views, lengths()).zip(buffers), |(views, own)| {
            views.iter_mut().filter(|_| !own.is_empty()).for_each(|view| *view = moved(view, own.start))
        });
        let buffers = characters.iter().flat_map(|piece| piece.data_buffers().iter().cloned()).collect();
        let validity = joined_validity(pieces, validities);
        // SAFETY: each view is a piece's own, and names its buffer by that buffer's place among those of all pieces.
        Ok(of_array(ty, unsafe {
            Utf8ViewArray::new_unchecked_unknown_md(ArrowDataType::Utf8View, views.into(), buffers, validity, None)
        }))
    }
}

fn moved(view: &View, buffers_before: usize) -> View {
    let by = if view.is_inline() { 0 } else { buffers_before as u32 };
    View { buffer_idx: view.buffer_idx.wrapping_add(by), ..*view }
}

/// The buffers alone, so that the views can be freed.
fn characters(texts: &Utf8ViewArray) -> Utf8ViewArray {
    let mut own = Utf8ViewArray::new_empty(ArrowDataType::Utf8View);
    *own.data_buffers_mut() = texts.data_buffers().clone();
    own
}

pub(crate) fn of_array(ty: &Type, texts: Utf8ViewArray) -> Column {
    Column::new(ty.clone(), StringChunked::with_chunk(PlSmallStr::EMPTY, texts).into_series())
}

/// How many bytes all the texts start with. An empty one does not count, since that is the text of a NULL.
pub(crate) fn shared_start<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    let mut present = texts.filter(|text| !text.is_empty());
    let first = present.next().unwrap_or_default().as_bytes();
    present
        .fold(first.len(), |shared, text| first[..shared].iter().zip(text.bytes()).take_while(|(a, b)| *a == b).count())
}

/// The eight bytes after the first `skipped`, as a number that sorts as they do.
pub(crate) fn word_after(text: &str, skipped: usize) -> u64 {
    let rest = text.as_bytes().get(skipped..).unwrap_or_default();
    rest.iter().zip((0..8).rev()).fold(0, |word, (byte, place)| word | u64::from(*byte) << (8 * place))
}
