//! What a program shows and prints, in each format.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::ValueEnum;

use super::progress::Progress;
use super::{emit, remark, unwritable};
use crate::diagnostic::{Diagnostic, Result, printable};
use crate::io::write;
use crate::plan::dialect::Dialect;
use crate::session::Event;
use crate::value::Table;
use crate::value::show::ShowStyle;

/// The box of `show()` is laid out in memory, to find its widths.
const MAX_SHOWN_ROWS: usize = 1_000_000;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Format {
    /// What Spark, psql or mysql prints
    #[default]
    Text,
    /// One line for each table shown, and one for each print()
    Json,
    /// One object for each row
    Jsonl,
    Csv,
    Markdown,
    /// One table, to a file
    Parquet,
}

impl Format {
    /// The format that was asked for, or else that of the file, or else `usual`.
    pub(crate) fn choose(asked: Option<Self>, file: Option<&Path>, usual: Self) -> Result<Self> {
        match asked.map(Ok).or(file.map(Self::of_file)).transpose()?.unwrap_or(usual) {
            Self::Parquet if file.is_none() => {
                Err(Diagnostic::new("Parquet is not text to print").help("give --output PATH"))
            }
            format => Ok(format),
        }
    }

    fn of_file(path: &Path) -> Result<Self> {
        Ok(match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("json") => Self::Json,
            Some("jsonl" | "ndjson") => Self::Jsonl,
            Some("csv") => Self::Csv,
            Some("md") => Self::Markdown,
            Some("parquet" | "pq") => Self::Parquet,
            Some(kind @ ("xlsx" | "xls" | "tsv" | "gz" | "orc" | "avro")) => {
                return Err(Diagnostic::unsupported(format!("writing .{kind} files"))
                    .help("write .csv, .parquet, .json or .jsonl"));
            }
            _ => Self::Text,
        })
    }
}

/// Writes what a program does.
#[derive(Default)]
pub(crate) struct Printer {
    format: Format,
    raw_csv: bool,
    brief_titles: bool,
    tables: usize,
    has_printed: bool,
    progress: Option<Progress>,
    /// Whether the tables go to the terminal that shows the progress.
    shares_terminal: bool,
}

impl Printer {
    pub(crate) fn new(format: Format, raw_csv: bool) -> Self {
        Self { format, raw_csv, ..Self::default() }
    }

    /// Spark's name for an unnamed window is wider than most terminals. This printer cuts it, but not in `show()`.
    pub(crate) fn with_brief_titles(brief_titles: bool) -> Self {
        Self { brief_titles, ..Self::default() }
    }

    /// A file must not be replaced with nothing.
    pub(crate) fn finish(&self) -> Result<()> {
        if self.tables > 0 || self.has_printed && matches!(self.format, Format::Text | Format::Json) {
            return Ok(());
        }
        Err(Diagnostic::new("this program shows no table to save").help("end it with a SELECT or with show()"))
    }

    /// Shows that the program is running for as long as the printer lasts.
    pub(crate) fn with_progress(self, to_standard_output: bool) -> Self {
        // A pipe may lead to a pager, which has the terminal then.
        let shares_terminal = to_standard_output && io::stdout().is_terminal();
        let progress = (shares_terminal || !to_standard_output).then(|| Progress::start("running"));
        Self { progress, shares_terminal, ..self }
    }

    pub(crate) fn print(&mut self, event: Event, out: &mut dyn Write) -> Result<()> {
        self.has_printed |= matches!(&event, Event::Print(text) if !text.trim().is_empty());
        match (event, self.format) {
            (Event::Show(query, style), _) => {
                let table = if self.format == Format::Text { query.shown(style)? } else { query.table_to_write()? };
                self.tables += 1;
                if self.format == Format::Csv
                    && !self.raw_csv
                    && let Some(name) = write::column_with_formula(&table)
                {
                    let note = format!(
                        "in `{name}`, text that a spreadsheet would run gets a ' before it; --raw-csv leaves it as it is"
                    );
                    self.print(Event::Note(note), out)?;
                }
                self.to_output(out, |out| self.write_table(table, query.dialect, style, out))?;
            }
            (Event::Print(text), Format::Text) => {
                // The line of progress would wipe out a line that is not ended.
                self.progress.take_if(|_| self.shares_terminal && !text.ends_with('\n'));
                self.to_output(out, |out| emit(out, harmless(&text)))?;
            }
            (Event::Print(text), Format::Json) => {
                let line = serde_json::json!({"text": text.strip_suffix('\n').unwrap_or(&text)});
                self.to_output(out, |out| emit(out, format_args!("{line}\n")))?;
            }
            // It would spoil the tables.
            (Event::Print(text), _) => self.aside(|| remark(harmless(&text).trim_end())),
            (Event::Note(text), _) => self.aside(|| remark(&format!("note: {}", printable(&text)))),
            (Event::Setting(answer), _) => self.print(Event::Show(answer, ShowStyle::FULL), out)?,
            (Event::Collect(_), _) => {}
        }
        Ok(())
    }

    fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.progress {
            Some(progress) => progress.aside(write),
            None => write(),
        }
    }

    fn to_output(&self, out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        if self.shares_terminal {
            return self.aside(|| write(out).and_then(|()| out.flush().map_err(unwritable)));
        }
        write(out)
    }

    fn write_table(
        &self,
        mut table: Table,
        dialect: &'static dyn Dialect,
        style: ShowStyle,
        out: &mut dyn Write,
    ) -> Result<()> {
        let format = self.format;
        if format == Format::Text && table.height().min(style.rows) > MAX_SHOWN_ROWS {
            let error = Diagnostic::unsupported(format!("more than {MAX_SHOWN_ROWS} rows in show()"));
            return Err(error.help("show fewer, or write them all with --format csv"));
        }
        for field in table.fields.iter_mut().filter(|_| self.brief_titles && style == ShowStyle::FULL) {
            if let Some((call, _)) = field.name.split_once(" OVER (") {
                field.name = format!("{call} OVER ...");
            }
        }
        emit(out, if self.tables > 1 && matches!(format, Format::Csv | Format::Markdown) { "\n" } else { "" })?;
        match format {
            Format::Text if !dialect.rules().name.is_spark() => {
                out.write_all(write::client::grid(&table, dialect.rules().notation).as_bytes())
            }
            Format::Text => out.write_all(style.render(&table).as_bytes()),
            Format::Json => write::write_json(&table, dialect, out),
            Format::Jsonl => write::check_names(&table).map(|()| write::write_json_lines(&table, out))?,
            Format::Csv => write::write_csv(&table, self.raw_csv, out),
            Format::Markdown => write::write_markdown(&table, out),
            Format::Parquet if self.tables > 1 => {
                return Err(Diagnostic::new("a Parquet file holds one table, and this program shows more")
                    .help("keep only the SELECT or the show() that is to be saved"));
            }
            Format::Parquet => write::write_parquet(write::row_groups(&table)?, out),
        }
        .map_err(unwritable)
    }
}

/// Printed text keeps its lines and tabs, but no other control character.
fn harmless(text: &str) -> String {
    text.chars()
        .map(|c| if matches!(c, '\n' | '\t') { c.to_string() } else { printable(c.encode_utf8(&mut [0; 4])) })
        .collect()
}
