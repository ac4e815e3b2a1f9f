//! Gathers and joins columns of text on all cores. Only the 16-byte views move, and the characters stay where they are.

use polars::prelude::{ArrowDataType, IntoSeries, PlSmallStr, StringChunked};
use polars_arrow::array::{Utf8ViewArray, View};
use polars_arrow::bitmap::Bitmap;

use super::{Column, Dictionary, Type};
use crate::parallel;

impl Column {
    pub(super) fn take_texts(&self, rows: &[u32], validity: Option<Bitmap>) -> Self {
        let Some(known) = self.known_dictionary().filter(|known| known.values.len() <= rows.len() / 2) else {
            let (texts, views) = (self.texts(), &self.texts().views()[..]);
            let views = parallel::convert(rows, |row| views.get(*row as usize).copied().unwrap_or_default());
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
        // Equal texts then share their characters, which stay in cache for whoever reads them next.
        let codes = parallel::convert(rows, |row| known.codes.get(*row as usize).copied().unwrap_or_default());
        let taken = Self::new(self.ty.clone(), known.values.series().clone()).take_texts(&codes, validity);
        taken.dictionary(|| Some(Dictionary { values: known.values.clone(), codes }));
        taken
    }

    pub(super) fn concat_texts(ty: &Type, parts: &[&Self], validity: Option<Bitmap>) -> Self {
        let mut views = vec![View::default(); parts.iter().map(|part| part.len()).sum()];
        let buffers = parallel::consecutive(parts.iter().map(|part| part.texts().data_buffers().len()));
        let places = parallel::split(&mut views, parts.iter().map(|part| part.len()));
        parallel::map(itertools::izip!(parts, buffers, places), |(part, buffers, places)| {
            for (place, view) in places.iter_mut().zip(part.texts().views().iter()) {
                let moved = if view.is_inline() { 0 } else { buffers.start as u32 };
                *place = View { buffer_idx: view.buffer_idx.wrapping_add(moved), ..*view };
            }
        });
        let buffers = parts.iter().flat_map(|part| part.texts().data_buffers().iter().cloned()).collect();
        // SAFETY: each view is a part's own, and names its buffer by that buffer's new place.
        of_array(ty, unsafe {
            Utf8ViewArray::new_unchecked_unknown_md(ArrowDataType::Utf8View, views.into(), buffers, validity, None)
        })
    }
}

pub(crate) fn of_array(ty: &Type, texts: Utf8ViewArray) -> Column {
    Column::new(ty.clone(), StringChunked::with_chunk(PlSmallStr::EMPTY, texts).into_series())
}
