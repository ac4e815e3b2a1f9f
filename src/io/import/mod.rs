//! Reads a table from a file as people really save it.
//!
//! 1. The file's kind decides who cuts it into a [`grid`] of text: [`delimited`], [`boxed`], [`records`] or
//!    [`workbook`]. [`header`] finds the row of names among titles.
//! 2. [`typing`] gives each column the type that all its cells have, in one [`spelling`], unless it has [`doubts`].
//!
//! The plain rows of a [`large`] file go straight to their types.
//!
//! Whatever is assumed or left out on the way becomes a note. Whatever could be meant in two ways is an error that
//! names its place, and the one of the [`options`] that settles it.

mod boxed;
mod date;
mod delimited;
mod doubts;
mod grid;
mod header;
mod large;
mod number;
mod options;
mod paste;
pub(crate) mod problem;
mod quotes;
mod records;
mod remarks;
mod spelling;
mod styling;
mod typing;
mod workbook;

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

pub(crate) use boxed::may_be_in_table;
use grid::Grid;
pub(crate) use grid::TOTALS;
use options::FileFormat;
pub(crate) use options::{OPTIONS, Options, quoted};
pub(crate) use paste::is_table;
pub(crate) use spelling::NULLS;
use typing::Content;

use super::parquet::{self, ParquetFile, parts};
use super::{Cancel, FileTable, inputs, table_folder, text, unreadable};
use crate::diagnostic::{Diagnostic, Result, plural, printable};
use crate::plan::Stored;
use crate::value::{Table, Type};

/// A name for a table that was pasted: `pasted`, then `pasted2`.
pub(crate) fn free_name(is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once("pasted".to_owned()).chain((2..).map(|number| format!("pasted{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

#[derive(Clone)]
pub(crate) struct Loaded {
    pub table: Arc<dyn Stored>,
    pub notes: Vec<String>,
}

impl Loaded {
    /// `6 rows: rep string, amount int`.
    pub(crate) fn summary(&self) -> String {
        let columns = self.table.fields().iter().map(|field| format!("{} {}", field.name, field.ty)).join(", ");
        format!("{}: {columns}", plural(self.table.height(), "row"))
    }
}

/// One file while it is read.
struct Reading<'a> {
    name: String,
    options: &'a Options,
    cancel: Cancel<'a>,
    /// What the file's lines are called: in a workbook they are rows.
    unit: &'static str,
    /// `1.234` is a fraction in a file of this kind, as it is between commas.
    has_points: bool,
    /// What stands between the cells, once a text has been found to have that.
    separator: Option<u8>,
    notes: Vec<String>,
}

/// Opens a file, a folder of Parquet files, or standard input if the path is `-`.
pub(crate) fn file(path: &Path, options: &Options, cancel: Cancel) -> Result<Loaded> {
    let is_input = path == Path::new("-");
    let name = if is_input { "standard input".to_owned() } else { path.display().to_string() };
    let mut reading = Reading::new(name, options, cancel);
    // Few Markdown files are tables, so they are read when asked for, and not offered.
    let markdown = path.extension().is_some_and(|extension| extension == "md").then_some(FileFormat::Text);
    inputs::add(path);
    let parts = text::csv_parts(path);
    let of_folder = if parts.is_some() { FileFormat::Text } else { FileFormat::Parquet };
    let kind = if path.is_dir() { Some(of_folder) } else { options.kind.or(kind(path)).or(markdown) };
    if kind.is_none() && path.extension().is_some() {
        return Err(reading
            .error("its name does not say what kind of file it is")
            .help("give a .csv, .tsv, .txt, .json, .jsonl, .xlsx or .parquet file, or say what it is with --read-as"));
    }
    if let Some((table, notes)) = kind.and_then(|kind| large::read(path, kind, &reading)) {
        return Ok(Loaded { table: Arc::new(FileTable(table)), notes });
    }
    let (grid, contents) = match kind {
        Some(FileFormat::Parquet) => {
            options.check(FileFormat::Parquet, &reading)?;
            return parquet(path, &options.left_out);
        }
        Some(FileFormat::Workbook) => workbook::read(path, &mut reading)?,
        _ => {
            let read = || if is_input { super::read_input() } else { super::read_bytes(path) };
            let bytes = parts.map_or_else(read, |parts| text::joined(&parts))?;
            let text = text::decode(&bytes, options.encoding.unwrap_or(encoding_rs::UTF_8)).map_err(|reason| {
                let error = reading.error(reason).help(
                    "give --encoding windows-1252 for a file from Excel in Western Europe or the Americas, or else \
                     another, such as utf-16le, macintosh or shift_jis",
                );
                if is_input { error.help("for Parquet or a workbook, give the path of the file") } else { error }
            })?;
            cut(&text, kind, &mut reading)?
        }
    };
    let table = typing::table(grid, contents, &mut reading)?;
    Ok(Loaded { table: Arc::new(FileTable(table)), notes: reading.notes })
}

/// Reads a table that was pasted.
pub(crate) fn pasted(text: &str, options: &Options) -> Result<Loaded> {
    let mut reading = Reading::new("the pasted table".to_owned(), options, &|| Ok(()));
    let (grid, contents) = cut(text, options.kind, &mut reading)?;
    let table: Table = typing::table(grid, contents, &mut reading)?;
    Ok(Loaded { table: Arc::new(table), notes: reading.notes })
}

/// Whether the file's name is that of a table.
pub(crate) fn is_table_file(path: &Path) -> bool {
    kind(path).is_some()
}

/// The name that a file's table gets when the user gives none.
pub(crate) fn table_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).join("_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("t{name}") }
}

fn kind(path: &Path) -> Option<FileFormat> {
    Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
        "csv" | "tsv" | "tab" | "psv" | "txt" => FileFormat::Text,
        "json" | "jsonl" | "ndjson" => FileFormat::Json,
        "xlsx" | "xlsm" => FileFormat::Workbook,
        "parquet" | "pq" => FileFormat::Parquet,
        _ => return None,
    })
}

fn parquet(path: &Path, left_out: &[String]) -> Result<Loaded> {
    if !path.is_dir() {
        let file = ParquetFile::open(path)?;
        return Ok(Loaded { notes: parquet::notes(path, &file.caveats, left_out)?, table: Arc::new(file) });
    }
    let listing = table_folder::FolderFiles::of(&[path.to_owned()], &table_folder::Search::default())?;
    let is_other = |file: &Path| file.extension().is_some() && kind(file) != Some(FileFormat::Parquet);
    if let Some(other) = listing.files.iter().find(|file| is_other(file)) {
        return Err(unreadable(path, format!("{} is not a Parquet file", other.display()))
            .help("give one file, or a folder of Parquet files; spark.read reads folders of CSV and JSON"));
    }
    // Spark would read `007` and `1e3` as numbers, but never writes a number so, nor both `1.1` and `1.10`.
    let is_text = |values: &[Option<&str>]| {
        let is_code = |value: &&str| number::is_identifier(value) || value.contains(char::is_lowercase);
        let fractions = values.iter().flatten().unique().filter(|value| value.contains('.'));
        values.iter().flatten().any(is_code) || !fractions.map(|value| value.trim_end_matches('0')).all_unique()
    };
    let partitions = listing.partitions(&|_, values| is_text(values).then_some(Type::String))?;
    let parts = parts::Parts::open(listing.files, partitions, parts::Schema::Merged)?;
    Ok(Loaded { notes: parquet::notes(path, &parts.caveats, left_out)?, table: Arc::new(parts) })
}

fn cut(text: &str, kind: Option<FileFormat>, reading: &mut Reading) -> Result<(Grid, Vec<Content>)> {
    if let Some(offset) = text.find('\0') {
        let line = 1 + text::line_ends(&text[..offset]);
        return Err(reading.error(format!("line {line} has a zero byte, which no text has")).help(
            "for UTF-16 without a byte-order mark give --encoding utf-16le or utf-16be; for another kind of file, --read-as",
        ));
    }
    let text = unfenced(text);
    let start = text.trim_start().trim_start_matches('[').trim_start();
    if kind == Some(FileFormat::Json) || kind.is_none() && start.starts_with('{') {
        reading.options.check(FileFormat::Json, reading)?;
        return records::read(text, reading);
    }
    reading.options.check(FileFormat::Text, reading)?;
    let boxed = reading.options.separator.is_none().then(|| boxed::read(text, reading)).flatten();
    let mut grid = boxed.unwrap_or_else(|| delimited::read(text, reading))?;
    grid.trim(reading)?;
    Ok((grid, Vec::new()))
}

/// A table that was copied from Markdown can have a line of backticks above and below. Its lines keep their numbers.
fn unfenced(text: &str) -> &str {
    let inside = text.strip_prefix("```").and_then(|rest| rest.trim_end().strip_suffix("```"));
    inside.and_then(|inside| Some(&inside[inside.find(['\r', '\n'])?..])).unwrap_or(text)
}

impl<'a> Reading<'a> {
    fn new(name: String, options: &'a Options, cancel: Cancel<'a>) -> Self {
        Self { name, options, cancel, unit: "line", has_points: true, separator: None, notes: Vec::new() }
    }

    fn error(&self, reason: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(format!("cannot read {}: {reason}", self.name))
    }

    fn empty(&self) -> Diagnostic {
        self.error("there is no table in it").help("give a file with a row of names, and rows below it")
    }

    fn place(&self, line: usize) -> String {
        format!("{} {line}", self.unit)
    }

    fn note(&mut self, note: String) {
        self.notes.push(note);
    }
}

/// The start of a cell, in quotes, for a message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 40;
    let dots = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("\"{}{dots}\"", printable(&text.chars().take(LONGEST).collect::<String>()))
}
