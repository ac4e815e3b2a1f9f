//! A table as Parquet. Polars encodes and compresses, and each core takes a column of a row group at a time.

use std::io::{self, Write};

use itertools::Itertools;
use polars::prelude::*;
use polars_parquet::write::{
    CompressedPage, CompressionOptions, Compressor, Encoding, ParquetType, Version, WriteOptions, array_to_columns,
    get_dtype_encoding,
};

use super::{check_names, to_polars};
use crate::diagnostic::Result;
use crate::parallel;
use crate::value::Table;

pub(crate) const ROW_GROUP_ROWS: usize = 1 << 17;
/// So many row groups are in memory at a time.
const BATCH: usize = 8;

/// The table in the row groups of a Parquet file, of which there is at least one.
pub(crate) fn row_groups(table: &Table) -> Result<impl Iterator<Item = DataFrame> + use<>> {
    check_names(table)?;
    let frame = to_polars::frame(table)?;
    Ok((0..frame.height().max(1)).step_by(ROW_GROUP_ROWS).map(move |start| frame.slice(start as i64, ROW_GROUP_ROWS)))
}

pub(crate) fn write_parquet(groups: impl Iterator<Item = DataFrame>, out: &mut dyn Write) -> io::Result<()> {
    let mut groups = groups.peekable();
    let Some(schema) = groups.peek().map(|first| first.schema().clone()) else { return Ok(()) };
    let write = || {
        let mut writer = ParquetWriter::new(out).batched(&schema)?;
        let types = writer.parquet_schema().fields().to_vec();
        for batch in &groups.filter(|group| group.height() > 0).chunks(BATCH) {
            let batch = batch.collect_vec();
            let columns = batch.iter().flat_map(|group| group.columns().iter().zip(&types));
            let mut encoded =
                parallel::map(columns, |(column, ty)| pages(column.as_materialized_series(), ty)).into_iter();
            for group in &batch {
                let leaves: Vec<_> = encoded.by_ref().take(types.len()).flatten_ok().collect::<PolarsResult<_>>()?;
                writer.write_row_group(group.height() as u64, &leaves)?;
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
    let leaf = |pages| {
        Iterator::collect::<Result<Vec<_>, _>>(Compressor::new_from_vec(
            Iterator::map(pages, |page: PolarsResult<_>| Ok(page?)),
            compression,
            Vec::new(),
        ))
    };
    array_to_columns(array, ty.clone(), options, &encodings)?.into_iter().map(|pages| Ok(leaf(pages)?)).collect()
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
