//! What the user can say about a file where the file itself does not. One table serves the command line, `:load`
//! and the file picker.

use std::ops::RangeInclusive;

use encoding_rs::Encoding;

use super::Reading;
use super::date::Order;
use super::number::Mark;
use crate::diagnostic::{Diagnostic, Language, Result, Span};
use crate::value::Type;

/// Each option's name, its value and its help.
pub(crate) const OPTIONS: [(&str, &str, &str); 14] = [
    ("read-as", "text|json|xlsx|parquet", "The kind of file, where its extension does not say"),
    ("encoding", "NAME", "The encoding of a file that has no byte-order mark and is not UTF-8, such as windows-1252"),
    ("separator", "CHAR", "What stands between the cells: one character, or tab"),
    ("quote", "CHAR|none", "What encloses a cell that has a separator in it"),
    ("sheet", "NAME", "The sheet of a workbook, or the key that holds the rows in JSON"),
    ("header", "LINE|none", "The line with the column names"),
    ("skip", "LINES", "Lines to leave out, such as 2 or 1-3,17"),
    ("ragged", "pad|skip", "Fill short rows with NULL, or leave out the rows of another length"),
    ("totals", "keep|drop", "Whether a last row that is labelled as a total counts as data"),
    ("names", "tidy|keep", "Whether `Sale Date` becomes sale_date"),
    ("decimal", "point|comma", "The mark before a fraction. The other one marks thousands"),
    ("dates", "dmy|mdy|ymd", "The order of day, month and year in 03/04/25"),
    ("null", "TEXT", "Another spelling of NULL. Can be repeated"),
    ("type", "COLUMN=TYPE", "A column's type, such as zip=string or price=decimal(8,2). Can be repeated"),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileFormat {
    Text,
    Json,
    Workbook,
    Parquet,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Header {
    Line(usize),
    Absent,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ragged {
    Pad,
    Skip,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Options {
    pub(super) kind: Option<FileFormat>,
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) separator: Option<u8>,
    quote: Option<Option<u8>>,
    pub(super) sheet: Option<String>,
    pub(super) header: Option<Header>,
    skip: Vec<RangeInclusive<usize>>,
    pub(super) ragged: Option<Ragged>,
    pub(super) keep_totals: Option<bool>,
    pub(super) keep_names: bool,
    pub(super) decimal: Option<Mark>,
    pub(super) dates: Option<Order>,
    pub(super) nulls: Vec<String>,
    pub(super) types: Vec<(String, Type)>,
    /// The columns of a Parquet file whose type is given as `none`.
    pub(super) left_out: Vec<String>,
    /// The names of those that were set.
    given: Vec<String>,
}

impl Options {
    /// Whether none is given but those that only say where the cells and the names are.
    pub(super) fn are_plain(&self) -> bool {
        self.given.iter().all(|name| ["read-as", "separator", "names"].contains(&name.as_str()))
    }
    /// The path and the options in `my orders.csv --dates dmy --null '?'`.
    pub(crate) fn after_path(text: &str) -> Result<(&str, Self)> {
        let is_option = |(at, _): &(usize, &str)| text[at + 3..].starts_with(char::is_alphabetic);
        let (path, options) = text.split_at(text.match_indices(" --").find(is_option).map_or(text.len(), |(at, _)| at));
        Ok((path.trim(), Self::parse(options)?))
    }

    /// The names and the options in `orders --dates dmy`.
    pub(crate) fn after_names(text: &str) -> Result<(Vec<String>, Self)> {
        let spaced = format!(" {text}");
        let (names, options) = Self::after_path(&spaced)?;
        let name = |name: &str| match crate::language::lexer::is_identifier(name) {
            true => Ok(name.to_owned()),
            false => Err(Diagnostic::new(format!("`{name}` is no name for a table"))
                .help("write one word, and start an option with --")),
        };
        Ok((names.split_whitespace().map(name).collect::<Result<_>>()?, options))
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let words = shlex::split(text)
            .ok_or_else(|| Diagnostic::new("a quote in the options is not closed").help("close it"))?;
        let (mut options, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let word = word.trim_start_matches('-');
            let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value.into())));
            let Some((_, wanted, _)) = OPTIONS.iter().find(|(known, ..)| *known == name) else {
                let known = OPTIONS.map(|(name, ..)| format!("--{name}"));
                let error = Diagnostic::new(format!("there is no option `--{name}`"));
                return Err(error.suggest(&format!("--{name}"), "options", known.iter().map(String::as_str)));
            };
            let value = value.or_else(|| words.next()).ok_or_else(|| {
                Diagnostic::new(format!("--{name} needs a value")).help(format!("write --{name} {wanted}"))
            })?;
            let refusal = |help| Diagnostic::new(format!("--{name} cannot be `{value}`")).help(help);
            options.set(name, &value).map_err(refusal)?;
        }
        Ok(options)
    }

    /// The options that a message offers, as they would be typed.
    pub(crate) fn named_in(message: &str) -> Vec<String> {
        let option = |rest: &str| {
            let mut words = shlex::Shlex::new(rest);
            let (name, value) = (words.next()?, words.next()?);
            // A comma or a semicolon after a word is the sentence's own.
            let is_quoted = rest.get(name.len() + 1..)?.starts_with(['\'', '"']);
            let value = if is_quoted { &value } else { value.trim_end_matches([',', ';']) };
            Self::default().set(&name, value).ok().map(|()| format!("--{name} {}", quoted(value)))
        };
        message.split("--").skip(1).filter_map(option).collect()
    }

    /// Sets one of [`OPTIONS`], or says what its value has to be.
    pub(crate) fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let word = value.to_lowercase();
        match (name, word.as_str()) {
            ("read-as", "text" | "csv" | "tsv") => self.kind = Some(FileFormat::Text),
            ("read-as", "json" | "jsonl") => self.kind = Some(FileFormat::Json),
            ("read-as", "xlsx") => self.kind = Some(FileFormat::Workbook),
            ("read-as", "parquet") => self.kind = Some(FileFormat::Parquet),
            ("encoding", _) => {
                let help = "give a name such as windows-1252, latin1, macintosh, shift_jis, gbk or utf-16le";
                self.encoding = Some(Encoding::for_label_no_replacement(value.as_bytes()).ok_or(help)?);
            }
            ("separator", _) => self.separator = Some(character(value)?),
            ("quote", "none") => self.quote = Some(None),
            ("quote", _) => self.quote = Some(Some(character(value)?)),
            ("sheet", _) => self.sheet = Some(value.to_owned()),
            ("header", "none") => self.header = Some(Header::Absent),
            ("header", _) => self.header = Some(Header::Line(line(value).ok_or("give a line's number, or none")?)),
            ("skip", _) => {
                for lines in value.split(',') {
                    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
                    let lines = line(first).zip(line(last)).filter(|(first, last)| first <= last);
                    self.skip.push(lines.map(|(first, last)| first..=last).ok_or("give numbers such as 2 or 1-3,17")?);
                }
            }
            ("ragged", "pad") => self.ragged = Some(Ragged::Pad),
            ("ragged", "skip") => self.ragged = Some(Ragged::Skip),
            ("totals", "keep" | "drop") => self.keep_totals = Some(word == "keep"),
            ("names", "keep" | "tidy") => self.keep_names = word == "keep",
            ("decimal", "point" | ".") => self.decimal = Some(Mark::Point),
            ("decimal", "comma" | ",") => self.decimal = Some(Mark::Comma),
            ("dates", "dmy") => self.dates = Some(Order::Dmy),
            ("dates", "mdy") => self.dates = Some(Order::Mdy),
            ("dates", "ymd") => self.dates = Some(Order::Ymd),
            ("null", _) => self.nulls.push(value.trim().to_owned()),
            ("type", _) if let Some(column) = value.strip_suffix("=none") => {
                self.left_out.push(column.trim().to_owned());
                return Ok(());
            }
            ("type", _) => self.types.push(typed_column(value)?),
            _ => {
                let wanted = OPTIONS.iter().find(|(known, ..)| *known == name).map_or("", |(_, wanted, _)| wanted);
                return Err(format!("give {}", wanted.replace('|', " or ")));
            }
        }
        self.given.push(name.to_owned());
        Ok(())
    }

    /// Refuses an option that could do nothing to a file of this kind.
    pub(super) fn check(&self, kind: FileFormat, reading: &Reading) -> Result<()> {
        let (what, idle): (_, &[&str]) = match kind {
            FileFormat::Text => ("a text file", &["sheet"]),
            FileFormat::Json => ("JSON", &["separator", "quote", "header", "ragged", "totals"]),
            FileFormat::Workbook => ("a workbook", &["encoding", "separator", "quote"]),
            FileFormat::Parquet => ("Parquet", &OPTIONS.map(|(name, ..)| name)[1..]),
        };
        let none = (kind != FileFormat::Parquet && !self.left_out.is_empty()).then_some("type COLUMN=none");
        let idle = self.given.iter().map(String::as_str).find(|name| idle.contains(name));
        let Some(name) = idle.or(none) else { return Ok(()) };
        let error = reading.error(format!("--{name} does not apply to {what}"));
        Err(error.help("leave it out, or put it after the --table that it is for"))
    }

    pub(super) fn quote(&self) -> Option<u8> {
        self.quote.unwrap_or(Some(b'"'))
    }

    pub(super) fn skips(&self, line: usize) -> bool {
        self.skip.iter().any(|lines| lines.contains(&line))
    }
}

fn line(number: &str) -> Option<usize> {
    number.trim().parse().ok().filter(|line| *line > 0)
}

fn character(value: &str) -> Result<u8, &'static str> {
    match value.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [only] if !b"\r\n".contains(only) => Ok(*only),
        _ => Err("give one ASCII character, such as ';', or the word tab"),
    }
}

fn typed_column(value: &str) -> Result<(String, Type), &'static str> {
    let (column, ty) = value.rsplit_once('=').ok_or("write a column, = and a type, as in zip=string")?;
    let ty = crate::language::sql::parse_type(&Span::source("", ty, Language::Sql)).ok();
    ty.filter(|ty| ty.is_numeric() || ty.is_datetime() || matches!(ty, Type::String | Type::Boolean))
        .map(|ty| (column.trim().to_owned(), ty))
        .ok_or("the types are string, int, bigint, double, decimal(P,S), boolean, date and timestamp")
}

/// `text` as one word of a command line.
pub(crate) fn quoted(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-=./".contains(c));
    if is_plain { text.to_owned() } else { shlex::try_quote(text).unwrap_or(text.into()).into_owned() }
}
