//! What a sheet shows beyond its cells' values: zeros before a code, cents, and one value for several rows.

use std::io::{Read, Seek};

use calamine::{Xlsx, XlsxError};
use foldhash::HashMap;

use super::workbook::Cells;

const CENTS: &str = "0.00";

/// Rows are counted from 1, and columns from 0.
#[derive(Default)]
pub(super) struct Styling {
    /// By row: the columns whose format is a pattern of zeros, such as `00000`, and that pattern.
    patterns: HashMap<usize, Vec<(usize, String)>>,
    /// By row: the columns in which a merged cell starts, and its last row.
    merges: HashMap<usize, Vec<(usize, usize)>>,
    /// The merged cells that reach the current row: each one's column, last row and value.
    open: Vec<(usize, usize, (String, bool))>,
    /// The first row that has got a value from above.
    pub first_filled: Option<usize>,
}

impl Styling {
    pub(super) fn read(workbook: &mut Xlsx<impl Read + Seek>, sheet: &str) -> Result<Self, XlsxError> {
        let mut styling = Self::default();
        for merge in workbook.merge_cells_by_sheet_name(sheet)?.iter().filter(|merge| merge.end.0 > merge.start.0) {
            let starting = styling.merges.entry(merge.start.0 as usize + 1).or_default();
            starting.push((merge.start.1 as usize, merge.end.0 as usize + 1));
        }
        let mut reader = workbook.worksheet_cells_reader(sheet)?;
        let patterns: Vec<Option<String>> =
            reader.styles().iter().map(|style| zeros(&style.number_format.as_ref()?.format_code)).collect();
        if patterns.iter().any(Option::is_some) {
            while let Some((row, column, style)) = reader.next_style_id()? {
                if let Some(pattern) = &patterns[style] {
                    styling.patterns.entry(row as usize + 1).or_default().push((column as usize, pattern.clone()));
                }
            }
        }
        Ok(styling)
    }

    /// Makes a row as the sheet shows it. The rows have to come in order.
    pub(super) fn apply(&mut self, row: usize, cells: &mut Cells) {
        for (column, pattern) in self.patterns.remove(&row).unwrap_or_default() {
            if let Some(cell) = cells.get_mut(column).filter(|(_, is_number)| *is_number)
                && let Some(shown) = padded(&cell.0, &pattern)
            {
                *cell = (shown, pattern == CENTS);
            }
        }
        self.open.retain(|(_, last, _)| *last >= row);
        for (column, _, value) in &self.open {
            if let Some(cell) = cells.get_mut(*column).filter(|(text, _)| text.is_empty()) {
                cell.clone_from(value);
                self.first_filled.get_or_insert(row);
            }
        }
        let starting = self.merges.remove(&row).unwrap_or_default().into_iter();
        self.open.extend(starting.filter_map(|(column, last)| {
            Some((column, last, cells.get(column).filter(|(text, _)| !text.is_empty())?.clone()))
        }));
    }
}

/// `00000-0000` for the format `00000\-0000`, and `0.00` for `$#,##0.00`.
fn zeros(format: &str) -> Option<String> {
    let pattern = format.replace(['\\', '"'], "");
    if pattern.contains(CENTS) && !pattern.contains("0.000") && !pattern.contains(['%', 'E']) {
        return Some(CENTS.to_owned());
    }
    (pattern.starts_with("00") && pattern.chars().all(|c| matches!(c, '0' | '-' | ' '))).then_some(pattern)
}

/// None unless `number` fits the pattern.
fn padded(number: &str, pattern: &str) -> Option<String> {
    if pattern == CENTS {
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        return (fraction.len() <= 2).then(|| format!("{whole}.{fraction:0<2}"));
    }
    let width = pattern.matches('0').count();
    let fits = number.len() <= width && number.bytes().all(|c| c.is_ascii_digit());
    let mut digits = std::iter::repeat_n('0', width.saturating_sub(number.len())).chain(number.chars());
    fits.then(|| pattern.chars().filter_map(|c| if c == '0' { digits.next() } else { Some(c) }).collect())
}
