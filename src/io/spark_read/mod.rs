//! `spark.read`: files by Spark's options and defaults, which guess nothing and forgive much.
//!
//! Where Spark's answer depends on more than the files, such as on the columns that a query uses, it is refused.

mod cell;
mod csv;
mod json;
mod options;
mod tokens;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use itertools::Itertools;
use options::{Format, Options};

use super::import::Loaded;
use super::parquet::Caveat;
use super::parquet::parts::{Parts, Schema};
use super::table_folder::FolderFiles;
use super::{Cancel, FileTable, inputs, text, unreadable};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::plan::same_name;
use crate::plan::syntax::Files;
use crate::value::{Column, Field, Table, Type, Value};

/// How many tables are kept.
const REMEMBERED: usize = 4;

const PIECE_BYTES: usize = 2 << 20;

/// Each file with its size and the time of its last change.
type Stamps = Vec<(PathBuf, Option<(u64, Option<SystemTime>)>)>;

/// The tables that were read last, since the workbench runs its program again at each key.
#[derive(Clone, Default)]
pub(crate) struct FileCache(Arc<Mutex<Vec<(Files, Stamps, Loaded)>>>);

/// The rows of some files, with how many each gave.
struct FileRows {
    fields: Vec<Field>,
    columns: Vec<Column>,
    heights: Vec<usize>,
    notes: Vec<String>,
}

impl FileCache {
    pub(crate) fn read(&self, request: &Files, cancel: Cancel) -> Result<Loaded> {
        let options = Options::new(request)?;
        let paths: Vec<Vec<PathBuf>> = request.paths.iter().map(|path| matching(path)).try_collect()?;
        paths.iter().flatten().for_each(|path| inputs::add(path));
        let listing = FolderFiles::of(&paths.concat(), &options.search()?)?;
        let stamp =
            |path: &PathBuf| (path.clone(), path.metadata().ok().map(|file| (file.len(), file.modified().ok())));
        let stamps: Stamps = listing.files.iter().map(stamp).collect();
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., loaded)) = known().iter().find(|(old, then, _)| old == request && *then == stamps) {
            return Ok(loaded.clone());
        }
        let loaded = read(request, &options, listing, cancel)?;
        let mut known = known();
        known.retain(|(old, ..)| old.paths != request.paths || old.options != request.options);
        known.insert(0, (request.clone(), stamps, loaded.clone()));
        known.truncate(REMEMBERED);
        Ok(loaded)
    }
}

/// A path without its `file:`.
pub(crate) fn local(path: &str) -> &str {
    path.strip_prefix("file://").or(path.strip_prefix("file:")).unwrap_or(path)
}

/// Counts a path that real Spark is to read among the inputs, as far as it is on this computer.
pub(crate) fn add_input(path: &str) {
    matching(path).iter().flatten().for_each(|path| inputs::add(path));
}

/// The files and folders that a path names. It may have wildcards.
fn matching(path: &str) -> Result<Vec<PathBuf>> {
    let local = local(path);
    if local.split_once(":/").is_some_and(|(scheme, _)| scheme.len() > 1 && scheme.chars().all(char::is_alphanumeric)) {
        return Err(Diagnostic::unsupported(format!("reading {path}, which is not on this computer"))
            .help("copy the file here, and give its path"));
    }
    if local.contains('{') || local.contains("**") {
        return Err(Diagnostic::unsupported(format!("braces or ** in the path {path}")).help("give a list of paths"));
    }
    let found: Vec<PathBuf> = match local.contains(['*', '?', '[']) {
        true => glob::glob(local).into_iter().flatten().flatten().collect(),
        false => Path::new(local).exists().then(|| local.into()).into_iter().collect(),
    };
    if found.is_empty() {
        let here = std::env::current_dir().unwrap_or_default();
        return Err(Diagnostic::new(format!("there is no file {path}"))
            .help(format!("check the path; one that is relative starts at {}", here.display()))
            .kind(ErrorKind::NoSuchPath));
    }
    Ok(found)
}

fn read(request: &Files, options: &Options, listing: FolderFiles, cancel: Cancel) -> Result<Loaded> {
    let notes = options.notes();
    if let Some(special) = listing.files.iter().find(|file| !file.is_file()) {
        return Err(unreadable(special, "it is not a plain file").help("save its contents to one"));
    }
    let given = request.schema.as_deref().map(|fields| fields.iter().map(nullable).collect_vec());
    given.iter().try_for_each(|fields| check_names(fields))?;
    let type_of = |name: &str| Some(given.as_ref()?.iter().find(|field| same_name(&field.name, name))?.ty.clone());
    let partitions = listing.partitions(&|name, _| type_of(name))?;
    if options.format == Format::Parquet {
        let inferred = if options.flag("mergeSchema")? { Schema::Merged } else { Schema::OfFirst };
        let parts = Parts::open(listing.files, partitions, given.map_or(inferred, Schema::Given))?;
        parts.caveats.iter().try_for_each(Caveat::refuse)?;
        return Ok(Loaded { table: Arc::new(parts.with_ints_for_voids()), notes });
    }
    let is_key = |field: &Field| partitions.fields.iter().any(|key| same_name(&key.name, &field.name));
    let schema = given.map(|fields| fields.into_iter().filter(|field| !is_key(field)).collect_vec());
    let corrupt = options.text("columnNameOfCorruptRecord").unwrap_or("_corrupt_record");
    if schema.iter().flatten().any(|field| field.name == corrupt) {
        return Err(Diagnostic::unsupported(format!("a column `{corrupt}` for malformed rows"))
            .help("leave it out of the schema; mode=\"FAILFAST\" names the first malformed row"));
    }
    let mut rows = match options.format {
        Format::Text if schema.is_some() => {
            return Err(Diagnostic::unsupported("a schema for a text file").help("leave it out"));
        }
        Format::Text => lines(&listing.files, options)?,
        _ if listing.files.is_empty() && schema.is_none() => {
            return Err(Diagnostic::new("there is no file to read there")
                .help("check the path")
                .kind(ErrorKind::NoSchemaInFiles));
        }
        Format::Json => json::read(&listing.files, schema.as_deref(), options, cancel)?,
        _ => csv::read(&listing.files, schema.as_deref(), options, cancel)?,
    };
    check_names(&rows.fields)?;
    let files = || rows.heights.iter().zip(0..).flat_map(|(height, file)| std::iter::repeat_n(file, *height));
    for (key, values) in partitions.fields.iter().zip(partitions.columns()) {
        let column = values.take(&files().collect_vec());
        match rows.fields.iter().position(|field| same_name(&field.name, &key.name)) {
            Some(at) => (rows.fields[at], rows.columns[at]) = (key.clone(), column),
            None => {
                rows.fields.push(key.clone());
                rows.columns.push(column);
            }
        }
    }
    let table = Table::new(rows.fields, &rows.columns, rows.heights.iter().sum());
    Ok(Loaded { table: Arc::new(FileTable(table)), notes: [notes, rows.notes].concat() })
}

/// Whatever a schema says, anything in a file can be NULL.
fn nullable(field: &Field) -> Field {
    let ty = match &field.ty {
        Type::Array(element) => Type::array(nullable(element).ty, true),
        Type::Struct(fields) => Type::Struct(fields.iter().map(nullable).collect()),
        other => other.clone(),
    };
    Field::new(&field.name, ty)
}

fn check_names(fields: &[Field]) -> Result<()> {
    fields.iter().duplicates_by(|field| field.name.to_lowercase()).next().map_or(Ok(()), |twice| {
        let error = Diagnostic::new(format!("the table would have two columns `{}`", twice.name));
        Err(error.help("give a schema in which the names differ").kind(ErrorKind::DuplicateColumn))
    })
}

/// Calls `work` with a file's text. Spark knows the mark of UTF-8, and no other.
fn with_text<T>(path: &Path, options: &Options, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let extension = path.extension().and_then(|end| end.to_str());
    if let Some(kind @ ("gz" | "bz2" | "zst" | "lz4" | "snappy" | "deflate")) = extension {
        let help = format!("unpack {} first", path.display());
        return Err(Diagnostic::unsupported(format!("reading .{kind} files")).help(help));
    }
    let bytes = super::read_bytes(path)?;
    let (text, is_damaged): (Cow<str>, _) = match options.is_latin1()? {
        true => (encoding_rs::mem::decode_latin1(&bytes), false),
        false => encoding_rs::UTF_8.decode_with_bom_removal(&bytes),
    };
    if is_damaged {
        let line = text::damaged_line(&text);
        let construct = format!("the bytes in line {line} of {}, which are not UTF-8", path.display());
        return Err(Diagnostic::unsupported(construct)
            .help("give encoding=\"ISO-8859-1\" if it is that, or else load it with --table and --encoding")
            .note("Spark would replace them with \u{fffd}"));
    }
    work(&text)
}

/// `spark.read.text`.
fn lines(files: &[PathBuf], options: &Options) -> Result<FileRows> {
    let column = |text: &str| Ok(Column::from_values(&Type::String, &text::lines(text).map(Value::from).collect_vec()));
    let parts: Vec<Column> = files.iter().map(|path| with_text(path, options, column)).try_collect()?;
    Ok(FileRows {
        fields: vec![Field::new("value", Type::String)],
        columns: vec![Column::concat(&Type::String, &parts)],
        heights: parts.iter().map(Column::len).collect(),
        notes: Vec::new(),
    })
}

/// The text in pieces of whole lines, for several cores.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let end = text.bytes().skip(PIECE_BYTES).position(|c| c == b'\n').map_or(text.len(), |at| PIECE_BYTES + at + 1);
        pieces.push(&text[..end]);
        text = &text[end..];
    }
    pieces
}
