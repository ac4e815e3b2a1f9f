//! The files of a table that is a folder, as Spark writes one: `orders/day=2026-01-31/part-00000.parquet`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use percent_encoding::percent_decode_str;

use super::unreadable;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::value::{Column, Field, Table, Type, Value, cast, datetime, decimal};

const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// Links can make folders go round in a circle.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub(crate) struct Search {
    /// Take the files of all folders below, and no columns from their names.
    pub recursive: bool,
    pub names: Option<glob::Pattern>,
    /// The folder below which names are columns, if it is above those that are read.
    pub base: Option<PathBuf>,
}

#[derive(Default)]
pub(crate) struct FolderFiles {
    pub files: Vec<PathBuf>,
    /// For each file, the names and values in its folders' names.
    keys: Vec<Vec<(String, Option<String>)>>,
}

/// Chooses the type of a column that is in folders' names, given its name and values. None leaves that to Spark's rule.
pub(crate) type Typist<'a> = &'a dyn Fn(&str, &[Option<&str>]) -> Option<Type>;

impl FolderFiles {
    pub(crate) fn of(paths: &[PathBuf], search: &Search) -> Result<Self> {
        let (mut listing, mut roots) = (Self::default(), Vec::new());
        for path in paths {
            let known = listing.files.len();
            let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
            let root = search.base.as_deref().unwrap_or(folder);
            listing.add(path, root, search, 0)?;
            roots.extend(listing.keys[known..].iter().any(|keys| !keys.is_empty()).then_some(root));
        }
        let names = |at: usize| listing.keys[at].iter().map(|(name, _)| name.to_lowercase()).collect_vec();
        if let Some(odd) = (0..listing.files.len()).find(|at| names(*at) != names(0)) {
            let (first, odd) = (listing.files[0].display(), listing.files[odd].display());
            return Err(Diagnostic::new(format!("the folders of {first} and {odd} do not name the same columns"))
                .help("read them one by one"));
        }
        if !roots.iter().all_equal() {
            return Err(Diagnostic::new("these are several tables, each with partitions of its own")
                .help("set the option basePath to the folder that holds them all")
                .kind(ErrorKind::FoldersDiffer));
        }
        Ok(listing)
    }

    fn add(&mut self, path: &Path, root: &Path, search: &Search, depth: usize) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name == "_delta_log" || name == "_spark_metadata" {
            return Err(Diagnostic::unsupported(format!("a table with a log of its files, {}", path.display()))
                .help("have Spark write its rows to a new folder as plain Parquet"));
        }
        let is_hidden =
            name.starts_with('.') || name.starts_with('_') && !name.contains('=') || name.ends_with("._COPYING_");
        if is_hidden && (depth > 0 || !path.is_dir()) {
            return Ok(());
        }
        if !path.is_dir() {
            if search.names.as_ref().is_none_or(|names| names.matches(&name)) {
                self.keys.push(if search.recursive { Vec::new() } else { keys(path, root)? });
                self.files.push(path.to_owned());
            }
            return Ok(());
        }
        if depth > MAX_DEPTH {
            let help = "look for a link to a folder above it";
            return Err(unreadable(path, "its folders are nested too deeply").help(help));
        }
        let entries =
            path.read_dir().and_then(|entries| entries.map_ok(|entry| entry.path()).collect::<Result<Vec<_>, _>>());
        let entries = entries.map_err(|error| unreadable(path, error).help("check the path"))?;
        entries.iter().sorted().try_for_each(|entry| self.add(entry, root, search, depth + 1))
    }

    /// The columns that are in the folders' names, with one row for each file.
    pub(crate) fn partitions(&self, typist: Typist) -> Result<Table> {
        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        for (at, (name, _)) in self.keys.first().into_iter().flatten().enumerate() {
            let texts = self.keys.iter().map(|keys| keys[at].1.as_deref()).collect_vec();
            let inferred = || texts.iter().flatten().map(|text| key_type(text)).fold(Type::Void, wider);
            let ty = typist(name, &texts).unwrap_or_else(inferred);
            let value =
                |text: &Option<&str>| cast::cast(&Value::from(*text), &Type::String, &ty).map_err(|fault| fault.error);
            columns.push(Column::from_values(&ty, &texts.iter().map(value).collect::<Result<Vec<_>>>()?));
            fields.push(Field::new(name, ty));
        }
        Ok(Table::new(fields, &columns, self.files.len()))
    }
}

fn keys(file: &Path, root: &Path) -> Result<Vec<(String, Option<String>)>> {
    let below = file.parent().and_then(|folder| folder.strip_prefix(root).ok());
    let below =
        below.ok_or_else(|| unreadable(file, format!("it is not below {}", root.display())).help("check basePath"))?;
    let key = |folder: &std::ffi::OsStr| {
        let folder = folder.to_string_lossy();
        let (name, value) = folder.split_once('=').ok_or_else(|| {
            Diagnostic::unsupported(format!("the folder `{folder}` inside the table {}", root.display()))
                .help("give that folder itself; in spark.read, recursiveFileLookup takes the files of all folders")
        })?;
        let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Ok((plain(name), (value != NULL_PARTITION).then(|| plain(value))))
    };
    below.iter().map(key).collect()
}

fn key_type(text: &str) -> Type {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let whole = decimal::parse(text).filter(|number| number.fractional_digit_count() <= 0 && !text.contains('_'));
    let digits = whole.map(|number| number.digits().saturating_add(number.fractional_digit_count().unsigned_abs()));
    let has_shape = |shape: &str| {
        text.len() >= shape.len()
            && text.bytes().zip(shape.bytes()).all(|(c, wanted)| c == wanted || wanted == b'0' && c.is_ascii_digit())
    };
    let has_seconds = text.len() == 19 || text.len() == 21 && text.get(19..20) == Some(".");
    let is_timestamp = has_seconds && has_shape("0000-00-00 00:00:00");
    match text {
        _ if text.parse::<i32>().is_ok() => Type::Int,
        _ if text.parse::<i64>().is_ok() => Type::BigInt,
        _ if let Some(digits @ ..=38) = digits => Type::Decimal(digits as u8, 0),
        _ if matches!(unsigned, "NaN" | "Infinity") => Type::Double,
        _ if !unsigned.starts_with(char::is_alphabetic) && cast::parse_double(text).is_some() => Type::Double,
        _ if text.len() == 10 && has_shape("0000-00-00") && datetime::parse_date(text).is_some() => Type::Date,
        _ if is_timestamp && matches!(datetime::parse_timestamp(text), Ok(Some(_))) => Type::Timestamp,
        _ => Type::String,
    }
}

/// The type that holds both without loss.
fn wider(a: Type, b: Type) -> Type {
    use Type::*;
    match (a, b) {
        (a, b) if a == b => a,
        (Void, other) => other,
        (Int, BigInt) | (BigInt, Int) => BigInt,
        (Int, Double) | (Double, Int) => Double,
        (Date, Timestamp) | (Timestamp, Date) => Timestamp,
        (Decimal(a, _), Decimal(b, _)) => Decimal(a.max(b), 0),
        (Decimal(digits, _), Int) | (Int, Decimal(digits, _)) => Decimal(digits, 0),
        (Decimal(digits, _), BigInt) | (BigInt, Decimal(digits, _)) => Decimal(digits.max(20), 0),
        _ => String,
    }
}
