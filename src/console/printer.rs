//! What a program shows and prints, in each format.

use std::io::Write;
use std::path::Path;

use clap::ValueEnum;

use super::{emit, remark, unwritable};
use crate::diagnostic::{Diagnostic, Result, printable};
use crate::session::Event;
use crate::store::output;
use crate::value::show::ShowStyle;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// What Spark prints
    #[default]
    Text,
    /// One line for each table shown, and one for each print()
    Json,
    Csv,
    Markdown,
}

impl Format {
    pub fn of_file(path: &Path) -> Result<Self> {
        Ok(match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("json" | "jsonl") => Self::Json,
            Some("csv") => Self::Csv,
            Some("md") => Self::Markdown,
            Some(kind @ ("parquet" | "xlsx")) => {
                return Err(Diagnostic::unsupported(format!("writing .{kind} files")).help("write .csv or .json"));
            }
            _ => Self::Text,
        })
    }
}

/// Writes what a program does.
#[derive(Default)]
pub struct Printer {
    format: Format,
    raw_csv: bool,
    brief_titles: bool,
    tables: usize,
}

impl Printer {
    pub fn new(format: Format, raw_csv: bool) -> Self {
        Self { format, raw_csv, ..Self::default() }
    }

    /// Spark's name for an unnamed window is wider than most terminals. This printer cuts it, but not in `show()`.
    pub fn with_brief_titles(brief_titles: bool) -> Self {
        Self { brief_titles, ..Self::default() }
    }

    pub fn print(&mut self, event: Event, out: &mut dyn Write) -> Result<()> {
        match (event, self.format) {
            (Event::Show(query, style), format) => {
                let mut table = query.table()?;
                for field in table.fields.iter_mut().filter(|_| self.brief_titles && style == ShowStyle::FULL) {
                    if let Some((call, _)) = field.name.split_once(" OVER (") {
                        field.name = format!("{call} OVER ...");
                    }
                }
                self.tables += 1;
                emit(out, if self.tables > 1 && matches!(format, Format::Csv | Format::Markdown) { "\n" } else { "" })?;
                match format {
                    Format::Text => out.write_all(style.render(&table).as_bytes()),
                    Format::Json => output::write_json(&table, out),
                    Format::Csv => output::write_csv(&table, self.raw_csv, out),
                    Format::Markdown => output::write_markdown(&table, out),
                }
                .map_err(unwritable)?;
            }
            (Event::Print(text), Format::Text) => emit(out, harmless(&text))?,
            (Event::Print(text), Format::Json) => {
                emit(out, format_args!("{}\n", serde_json::json!({"text": text.strip_suffix('\n').unwrap_or(&text)})))?;
            }
            // It would spoil the tables.
            (Event::Print(text), Format::Csv | Format::Markdown) => remark(harmless(&text).trim_end()),
            (Event::Note(text), _) => remark(&format!("note: {}", printable(&text))),
            (Event::Collect(_), _) => {}
        }
        Ok(())
    }
}

/// Printed text keeps its lines and tabs, but no other control character.
fn harmless(text: &str) -> String {
    text.chars()
        .map(|c| if matches!(c, '\n' | '\t') { c.to_string() } else { printable(c.encode_utf8(&mut [0; 4])) })
        .collect()
}
