//! The options of `spark.read` that framewalk has. Any other is refused.

use crate::diagnostic::{Diagnostic, ErrorKind, Result, closest};
use crate::io::table_folder::Search;
use crate::plan::syntax::Files;

const OF_ANY: &str = "path recursiveFileLookup pathGlobFilter basePath";
const OF_TEXTS: &str = "mode multiLine encoding charset dateFormat timestampFormat columnNameOfCorruptRecord";
const OF_CSV: &str = "header inferSchema sep delimiter quote escape comment nullValue nanValue positiveInf \
                      negativeInf ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace preferDate";
/// Tutorials give these for any format, and only one format heeds them.
const HABITUAL: [&str; 6] = ["header", "inferSchema", "sep", "delimiter", "multiLine", "mergeSchema"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Csv,
    Json,
    Parquet,
    Text,
}

pub(crate) struct Options<'a> {
    pub format: Format,
    request: &'a Files,
}

impl<'a> Options<'a> {
    pub(crate) fn new(request: &'a Files) -> Result<Self> {
        let format = match request.format.as_deref().unwrap_or("parquet").to_lowercase().as_str() {
            "csv" | "com.databricks.spark.csv" => Format::Csv,
            "json" | "org.apache.spark.sql.json" => Format::Json,
            "parquet" | "org.apache.spark.sql.parquet" => Format::Parquet,
            "text" => Format::Text,
            other => {
                return Err(Diagnostic::unsupported(format!("the format `{other}`"))
                    .help("read csv, json, parquet or text; --table also loads xlsx"));
            }
        };
        let options = Self { format, request };
        let known = options.known();
        let is_known = |name: &str| known.iter().chain(&HABITUAL).any(|known| known.eq_ignore_ascii_case(name));
        let Some((name, _)) = request.options.iter().find(|(name, _)| !is_known(name)) else { return Ok(options) };
        let meant = closest(name, known.clone()).map(|meant| format!("did you mean `{meant}`?"));
        let help = meant.unwrap_or_else(|| format!("leave it out; the options are {}", known.join(", ")));
        Err(Diagnostic::unsupported(format!("the option `{name}` for this format")).help(help))
    }

    fn known(&self) -> Vec<&'static str> {
        let lists: &[&str] = match self.format {
            Format::Csv => &[OF_CSV, OF_TEXTS, OF_ANY],
            Format::Json => &["primitivesAsString", OF_TEXTS, OF_ANY],
            Format::Parquet => &["mergeSchema", OF_ANY],
            Format::Text => &[OF_ANY],
        };
        lists.iter().flat_map(|list| list.split_whitespace()).collect()
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let idle = HABITUAL.iter().filter(|name| !self.known().contains(name) && self.text(name).is_some());
        idle.map(|name| format!("the option `{name}` does nothing for this format, in Spark or here")).collect()
    }

    pub(crate) fn text(&self, name: &str) -> Option<&'a str> {
        self.request.option(name)
    }

    pub(crate) fn flag(&self, name: &str) -> Result<bool> {
        self.flag_or(name, false)
    }

    pub(crate) fn flag_or(&self, name: &str, default: bool) -> Result<bool> {
        self.text(name)
            .map_or(Ok(default), |value| value.to_lowercase().parse().map_err(|_| wrong(name, value, "True or False")))
    }

    /// An empty value means that there is none.
    pub(crate) fn character(&self, name: &str, default: Option<char>) -> Result<Option<char>> {
        self.text(name).map_or(Ok(default), |value| match value.parse() {
            _ if matches!(value, "" | "\0") => Ok(None),
            parsed => parsed.map(Some).map_err(|_| wrong(name, value, "one character")),
        })
    }

    pub(crate) fn separator(&self) -> Result<String> {
        let typed = self.text("sep").or(self.text("delimiter")).unwrap_or(",");
        match typed.replace("\\t", "\t") {
            separator if separator.is_empty() => Err(wrong("sep", typed, "at least one character")),
            separator if separator.contains(['\\', '\r', '\n']) => {
                Err(Diagnostic::unsupported(format!("the separator `{typed}`")).help("write the characters themselves"))
            }
            separator => Ok(separator),
        }
    }

    pub(crate) fn is_latin1(&self) -> Result<bool> {
        let name = self.text("encoding").or(self.text("charset")).unwrap_or("UTF-8");
        match name.to_lowercase().as_str() {
            "utf-8" => Ok(false),
            "iso-8859-1" => Ok(true),
            "us-ascii" | "utf-16" | "utf-16be" | "utf-16le" | "utf-32" => {
                Err(Diagnostic::unsupported(format!("the encoding {name} in spark.read"))
                    .help("load the file with --table"))
            }
            _ => Err(wrong("encoding", name, "UTF-8 or ISO-8859-1, or load the file with --table and --encoding")
                .kind(ErrorKind::BadArgument)),
        }
    }

    pub(crate) fn search(&self) -> Result<Search> {
        let pattern = |text: &str| {
            let pattern = glob::Pattern::new(text).ok().filter(|_| !text.contains(['{', '\\', '^']));
            pattern.ok_or_else(|| {
                Diagnostic::unsupported(format!("the pathGlobFilter `{text}`")).help("use only *, ? and [abc]")
            })
        };
        Ok(Search {
            recursive: self.flag("recursiveFileLookup")?,
            names: self.text("pathGlobFilter").map(pattern).transpose()?,
            base: self.text("basePath").map(Into::into),
        })
    }

    /// Does what `mode` asks for when a row is malformed. Spark keeps the row by default, and then this is a note.
    pub(crate) fn malformed(&self, fault: &str, outcome: &str) -> Result<String> {
        match self.text("mode").unwrap_or_default().to_uppercase().as_str() {
            "FAILFAST" => {
                Err(Diagnostic::new(fault).help("mend the file or the schema, or leave out mode=\"FAILFAST\""))
            }
            "DROPMALFORMED" => Err(Diagnostic::unsupported(format!("DROPMALFORMED where {fault}"))
                .help("leave out the mode, and filter out the rows with NULL")
                .note("which rows Spark drops depends on the columns that each query uses")),
            _ => Ok(format!("{fault}, so {outcome}, as in Spark")),
        }
    }
}

fn wrong(name: &str, value: &str, wanted: &str) -> Diagnostic {
    Diagnostic::new(format!("the option `{name}` cannot be `{value}`")).help(format!("give {wanted}"))
}
