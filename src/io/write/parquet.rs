//! A table as Parquet. Polars encodes and compresses, and each core takes a column of a row group at a time.

use std::io::{self, Write};

use itertools::Itertools;
use polars::prelude::*;
use polars_parquet::parquet::compression::compress;
use polars_parquet::write::{
    CompressedPage, CompressionOptions, Compressor, Encoding, Page, ParquetType, Version, WriteOptions,
    array_to_columns, get_dtype_encoding,
};

use super::{check_names, to_polars};
use crate::diagnostic::Result;
use crate::parallel;
use crate::value::Table;

pub(crate) const ROW_GROUP_ROWS: usize = 1 << 17;
/// So many row groups are in memory at a time.
const BATCH: usize = 8;

/// The table in the row groups of a Parquet file, of which there is at least one.
pub(crate) fn row_groups(table: &Table) -> Result<impl Iterator<Item = Table> + use<>> {
    check_names(table)?;
    let table = to_polars::storable(table)?;
    Ok(parallel::pieces(table.height(), ROW_GROUP_ROWS).into_iter().map(move |rows| table.slice(rows)))
}

pub(crate) fn write_parquet(groups: impl Iterator<Item = Table>, out: &mut dyn Write) -> io::Result<()> {
    let mut groups = groups.peekable();
    let Some(empty) = groups.peek().map(|first| first.slice(0..0)) else { return Ok(()) };
    let write = || {
        let schema = to_polars::schema(&empty)?;
        let mut writer = ParquetWriter::new(out).batched(&schema)?;
        let types = writer.parquet_schema().fields().to_vec();
        for batch in &groups.filter(|group| group.height() > 0).chunks(BATCH) {
            let (heights, columns): (Vec<_>, Vec<_>) = batch.map(|group| (group.height(), group.columns())).unzip();
            let columns = columns.into_iter().flat_map(|columns| columns.into_iter().zip(&types));
            let encode =
                |(column, ty): (crate::value::Column, _)| pages(&to_polars::series(column.series(), &column.ty)?, ty);
            let mut encoded = parallel::map(columns, encode).into_iter();
            for height in heights {
                let leaves: Vec<_> = encoded.by_ref().take(types.len()).flatten_ok().collect::<PolarsResult<_>>()?;
                writer.write_row_group(height as u64, &leaves)?;
            }
        }
        writer.finish().map(drop)
    };
    write().map_err(|error: PolarsError| io::Error::other(error.to_string()))
}

/// For each leaf of the column. Snappy is Spark's own choice too.
fn pages(series: &Series, ty: &ParquetType) -> PolarsResult<Vec<Vec<CompressedPage>>> {
    let compression = CompressionOptions::Snappy;
    let options = WriteOptions {
        statistics: StatisticsOptions::default(),
        compression,
        version: Version::V1,
        data_page_size: None,
    };
    let array = series.rechunk().to_arrow(0, CompatLevel::newest());
    let mut encodings = get_dtype_encoding(array.dtype());
    if !suits_a_dictionary(series) {
        encodings.fill(Encoding::Plain);
    }
    let leaf = |pages| -> PolarsResult<_> {
        let pages: Vec<Page> = Iterator::collect::<PolarsResult<_>>(pages)?;
        let compression = if shrinks(&pages) { compression } else { CompressionOptions::Uncompressed };
        Ok(Compressor::new_from_vec(pages.into_iter().map(Ok), compression, Vec::new()).try_collect()?)
    };
    array_to_columns(array, ty.clone(), options, &encodings)?.into_iter().map(leaf).collect()
}

/// Whether compression is worth its time. It is not for hashes or for random doubles, as a sample of each page shows.
fn shrinks(pages: &[Page]) -> bool {
    const SAMPLE: usize = 16 << 10;
    let is_smaller = |page: &Page| {
        let bytes: &[u8] = match page {
            Page::Data(page) => page.buffer(),
            Page::Dict(page) => &page.buffer,
        };
        let (sample, mut compressed) = (bytes[bytes.len() / 2..].get(..SAMPLE)?, Vec::new());
        compress(CompressionOptions::Snappy, sample, &mut compressed).ok().map(|()| compressed.len() < SAMPLE / 10 * 9)
    };
    pages.iter().filter_map(is_smaller).max().unwrap_or(true)
}

/// Making one takes a hash of each value. It is not worth that for measures, for text in runs, which compress well,
/// or for text that seldom repeats.
fn suits_a_dictionary(series: &Series) -> bool {
    // Where half of a row group's texts are distinct, so many of them have about 32 repeats.
    const SAMPLE: usize = 2048;
    match series.str() {
        Ok(texts) => {
            let starts = texts.iter().take(SAMPLE).dedup().collect_vec();
            starts.len() > SAMPLE / 4 && starts.len() - foldhash::HashSet::from_iter(&starts).len() >= 32
        }
        Err(_) => series.dtype().is_integer() || series.dtype().is_date() || series.dtype().is_nested(),
    }
}
