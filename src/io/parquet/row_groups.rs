//! Decodes one column of a Parquet file. Each core takes a row group at a time, and reads no other column's bytes.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use polars::prelude::{ArrowField, PolarsError, PolarsResult, Series};
use polars_parquet::read::{BasicDecompressor, FileMetadata, PageReader, RowGroupMetadata, column_iter_to_arrays};

use super::calendar::Calendar;
use super::{from_polars, guard};
use crate::diagnostic::Result;
use crate::io::unreadable;
use crate::parallel;
use crate::value::{Column, NO_ROW, Type};

/// `metadata` and `field` are those of the file, and `ty` is the field's type.
pub(crate) fn column(
    path: &Path,
    metadata: &FileMetadata,
    groups: Range<usize>,
    field: &ArrowField,
    ty: &Type,
) -> Result<Column> {
    let groups: Vec<&RowGroupMetadata> =
        metadata.row_groups[groups].iter().filter(|group| group.num_rows() > 0).collect();
    // A row group is decoded in one go, however long its texts and arrays are.
    let sizes = groups.iter().map(|group| {
        let chunks = group.columns_under_root_iter(&field.name).into_iter().flatten();
        chunks.map(|chunk| chunk.uncompressed_size().max(0) as usize).fold(0, usize::saturating_add)
    });
    crate::memory::check(sizes.max().unwrap_or(0).saturating_mul(2))?;
    let damaged = |error: PolarsError| super::damaged(path, error);
    if metadata.row_groups.iter().try_fold(0usize, |rows, group| rows.checked_add(group.num_rows()))
        != Some(metadata.num_rows)
    {
        return Err(damaged(malformed("its row groups do not add up to its rows")));
    }
    if metadata.num_rows >= NO_ROW as usize {
        return Err(unreadable(path, "it has more than four billion rows").help("give a part of the table"));
    }
    let pieces = parallel::consecutive(groups.iter().map(|group| group.num_rows()));
    let calendar = Calendar::of(metadata);
    Column::read_in_pieces(ty, &pieces, &|at| {
        guard::decode(path, || from_polars::column(&decode(path, groups[at], field).map_err(damaged)?, ty, calendar))
    })
}

fn decode(path: &Path, group: &RowGroupMetadata, field: &ArrowField) -> PolarsResult<Series> {
    let mut file = File::open(path)?;
    let (size, mut leaves, mut types) = (file.metadata()?.len(), Vec::new(), Vec::new());
    // A struct is stored as one chunk for each of its leaves.
    for chunk in group.columns_under_root_iter(&field.name).ok_or_else(|| malformed("a row group lacks a column"))? {
        let Range { start, end } = chunk.byte_range();
        if start > end || end > size {
            return Err(malformed("a column lies beyond its end"));
        }
        let mut bytes = Vec::with_capacity((end - start) as usize);
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(end - start).read_to_end(&mut bytes)?;
        let pages = PageReader::new(Cursor::new(bytes.into()), chunk, Vec::new(), usize::MAX);
        leaves.push(BasicDecompressor::new(pages, Vec::new()));
        types.push(&chunk.descriptor().descriptor.primitive_type);
    }
    let (arrays, _) = column_iter_to_arrays(leaves, types, field.clone(), None)?;
    let series = Series::try_from((field, arrays))?;
    if series.len() == group.num_rows() { Ok(series) } else { Err(malformed("a column has the wrong number of rows")) }
}

fn malformed(reason: &'static str) -> PolarsError {
    PolarsError::ComputeError(reason.into())
}
